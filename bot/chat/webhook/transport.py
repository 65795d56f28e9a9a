"""One POST to a webhook. No error quotes the address, its host, or what the receiver answered."""

from contextlib import aclosing
from typing import Any

from bot.chat.webhook.hooks import Hook
from bot.messages import Fault, SendError
from bot.sources.http import Cause, Http, NoReply, Response, retry_after

TIMEOUT = 30
_BUSY = (408, 409, 425, 429)  # 409: a request with this Idempotency-Key is still being handled
_CONTENT = (413, 422)
_NO_REPLY = {
    Cause.BAD_ADDRESS: (Fault.DESTINATION, "has an address that cannot be used"),
    Cause.BAD_CERTIFICATE: (Fault.DESTINATION, "has no valid TLS certificate"),
    Cause.UNKNOWN_HOST: (Fault.LATER, "cannot be reached: its host is unknown"),
    Cause.PROXY_REFUSES: (Fault.LATER, "cannot be reached: the proxy refuses"),
    Cause.UNREACHABLE: (Fault.LATER, "cannot be reached"),
    Cause.CONNECTION_TIMED_OUT: (Fault.LATER, "cannot be reached"),
    Cause.TIMED_OUT: (Fault.UNKNOWN, "did not answer in time"),
}


async def post(hook: Hook, body: dict[str, Any], key: str) -> None:
    """Post JSON under an idempotency key. Raises SendError."""
    http = Http({"Idempotency-Key": key, "User-Agent": "Byline"}, most_bytes=0, proxy=True)
    try:
        async with aclosing(http):
            reply = await http.request(hook.address, TIMEOUT, body, connect_seconds=TIMEOUT / 3)
    except NoReply as error:
        fault, what = _NO_REPLY.get(error.cause, (Fault.UNKNOWN, "broke off before it answered"))
        failure: SendError | None = SendError(fault, f"The webhook in {hook.variable} {what}.")
    else:
        failure = _refusal(hook, reply)
    if failure:
        raise failure


def _refusal(hook: Hook, reply: Response) -> SendError | None:
    status, wait = reply.status, retry_after(reply.headers)
    if 200 <= status < 300:
        return None
    said = f"The webhook in {hook.variable} answered HTTP {status}"
    if status in _BUSY:
        return SendError(Fault.LATER, f"{said}, and asks Byline to wait.", wait)
    if status >= 500:
        return SendError(Fault.UNKNOWN, f"{said}.", wait)
    if status < 400:
        advice = "Byline follows no redirect, so set the final address."
    elif status not in _CONTENT:
        # A 400 is among these: some services answer it for a deleted hook, whatever the message.
        advice = f"Check that it still exists, and that it takes the format {hook.format}."
    elif hook.format == "json":  # which has no smaller or plainer form to try
        advice = "Let the receiver accept a whole digest."
    else:
        return SendError(Fault.PAYLOAD, f"{said}: it refused the message.")
    return SendError(Fault.DESTINATION, f"{said}. {advice}")
