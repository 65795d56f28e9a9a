"""Webhooks as a Sender. They cannot be read back, so a post in doubt is sent again."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from datetime import datetime
from typing import Any

from bot.chat.webhook import markdown
from bot.chat.webhook.hooks import Hook, read_hooks, variable_of
from bot.messages import Card, Fault, Post, SendError
from bot.settings import Settings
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


def connect(settings: Settings) -> "WebhookSender":
    return WebhookSender(read_hooks(settings.platform_variables))


class WebhookSender:
    """Posts to every webhook that the operator has set up. A channel is a webhook's name."""

    pace = 1.0

    def __init__(self, hooks: Mapping[str, Hook]) -> None:
        self._hooks = hooks

    def fits(self, cards: Sequence[Card]) -> bool:
        return markdown.fits(cards)

    async def send(self, channel: str, post: Post) -> str:
        if obstacle := await self.obstacle(channel):
            raise SendError(Fault.DESTINATION, obstacle)
        hook = self._hooks[variable_of(channel)]
        if body := _body(hook, channel, post):
            await _request(hook, body, post.key)
        return post.key

    async def find(self, channel: str, post: Post, since: datetime) -> str | None:
        return None

    async def obstacle(self, channel: str) -> str | None:
        """Check only that the address is set, since trying it would post in the channel."""
        if (variable := variable_of(channel)) in self._hooks:
            return None
        return f"{variable} is not set. Set it to the webhook's address."

    async def direct_channel(self, user: str) -> str:
        raise SendError(Fault.DESTINATION, "A webhook has no direct messages.")


def _body(hook: Hook, name: str, post: Post) -> dict[str, Any] | None:
    """Return the JSON to post. None for a JSON digest's later posts: its first holds it all."""
    if hook.format == "json" and post.entries is not None:
        return {"entries": list(post.entries)} if post.entries else None
    text = markdown.text(post.cards, post.headline, f"webhook:{name}")
    if hook.format == "json":
        return {"entries": [], "text": text}
    return {"text": text, "parseUrls": False}  # or Rocket.Chat previews every link


async def _request(hook: Hook, body: dict[str, Any], key: str) -> None:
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
