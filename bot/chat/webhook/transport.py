"""One POST to a webhook. No error quotes the address, its host, or what the receiver answered."""

from typing import Any

import aiohttp
from yarl import URL

from bot.chat.webhook.hooks import Hook
from bot.messages import Fault, SendError

TIMEOUT = 30
_BUSY = (408, 409, 425, 429)  # 409: a request with this Idempotency-Key is still being handled
_CONTENT = (413, 422)


async def post(hook: Hook, body: dict[str, Any], key: str) -> None:
    """Raises SendError, with no cause attached: the HTTP library's errors hold the address."""
    headers = {"Idempotency-Key": key, "User-Agent": "Byline"}
    timeout = aiohttp.ClientTimeout(total=TIMEOUT, sock_connect=TIMEOUT / 3)
    try:
        # As it was given, since a signature may cover the exact spelling.
        url = URL(hook.address, encoded=hook.address.isascii())
        async with (
            aiohttp.ClientSession(timeout=timeout, trust_env=True) as session,
            session.post(url, json=body, headers=headers, allow_redirects=False) as response,
        ):
            failure = _refusal(hook, response.status, response.headers.get("Retry-After", ""))
    except (aiohttp.ClientError, OSError, ValueError) as error:
        failure = _mishap(hook, error)
    if failure:
        raise failure


def _refusal(hook: Hook, status: int, retry_after: str) -> SendError | None:
    if 200 <= status < 300:
        return None
    said = f"The webhook in {hook.variable} answered HTTP {status}"
    wait = float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else None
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


def _mishap(hook: Hook, error: Exception) -> SendError:
    subject = f"The webhook in {hook.variable}"
    match error:
        case aiohttp.ClientSSLError():
            return SendError(Fault.DESTINATION, f"{subject} has no valid TLS certificate.")
        case aiohttp.ClientConnectorDNSError():
            return SendError(Fault.LATER, f"{subject} cannot be reached: its host is unknown.")
        case aiohttp.ClientHttpProxyError():
            return SendError(Fault.LATER, f"{subject} cannot be reached: the proxy refuses.")
        case aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError():
            return SendError(Fault.LATER, f"{subject} cannot be reached.")
        case ValueError():
            return SendError(Fault.DESTINATION, f"{subject} has an address that cannot be used.")
        case TimeoutError():
            return SendError(Fault.UNKNOWN, f"{subject} did not answer in time.")
    return SendError(Fault.UNKNOWN, f"{subject} broke off before it answered.")
