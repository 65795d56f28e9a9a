"""Webhooks as a Sender. They cannot be read back, so a post in doubt is sent again."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from bot.chat.webhook import markdown, transport
from bot.chat.webhook.hooks import Hook, read_hooks, variable_of
from bot.messages import Card, Fault, Post, SendError
from bot.settings import Settings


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
            await transport.post(hook, body, post.key)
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
