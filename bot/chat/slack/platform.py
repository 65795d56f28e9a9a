"""Slack as a Platform. Bolt is loaded only for listening."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from bot.base.abilities import Role
from bot.chat.slack import blocks, history
from bot.chat.slack.api import BRIEF_TIMEOUT, Json, SlackApi, call
from bot.chat.slack.faults import SlackRefusal, classify
from bot.chat.slack.setup import LATER_SCOPE, MENTIONS_SCOPE, NO_MENTIONS, OLD_MANIFEST
from bot.messages import Card, Desk, Fault, Post, SendError

if TYPE_CHECKING:
    from bot.chat.slack.connection import SocketConnection

_NO_THREAD = {
    "cannot_reply_to_message",
    "restricted_action_non_threadable_channel",
    "restricted_action_thread_locked",
    "thread_not_found",
}
_NO_APP_TOKEN = (
    "SLACK_APP_TOKEN is not set, so /papers and buttons get no answer. "
    "`byline setup slack` shows where to get it."
)


class SlackPlatform:
    pace = 1.0

    def __init__(
        self, bot: str | SlackApi, app_token: str | None, api_url: str | None = None
    ) -> None:
        """`bot` is the bot's token, or a client that finds its own."""
        api = SlackApi(bot, api_url) if isinstance(bot, str) else bot
        self._api = self.directory = self.socket_api = api
        self._app_token = app_token
        self._connection: SocketConnection | None = None

    @property
    def connected(self) -> bool:
        return not self._app_token or bool(self._connection and self._connection.connected)

    @property
    def posts_only(self) -> bool:
        return not self._app_token

    def fits(self, cards: Sequence[Card]) -> bool:
        return blocks.fits(cards)

    async def send(self, channel: str, post: Post) -> str:
        try:
            return await self._post(channel, post, post.thread)
        except SlackRefusal as refusal:
            if refusal.code == "not_in_channel":
                await self._api.join(channel)
                return await self._post(channel, post, post.thread)
            if refusal.code in _NO_THREAD and post.thread:
                return await self._post(channel, post, thread="")
            raise

    async def _post(self, channel: str, post: Post, thread: str) -> str:
        request = self._api.web.chat_postMessage(
            channel=channel, thread_ts=thread or None, **_message(post)
        )
        return str((await call(request)).get("ts", ""))

    async def edit(self, channel: str, message_id: str, post: Post) -> None:
        try:
            await self._update(channel, message_id, _message(post))
        except SlackRefusal as refusal:
            if refusal.code != "block_mismatch":
                raise
            await self._update(channel, message_id, _message(post, rich=True))

    async def _update(self, channel: str, message_id: str, message: Json) -> None:
        content = {part: message[part] for part in ("text", "blocks", "metadata", "parse")}
        await call(self._api.web.chat_update(channel=channel, ts=message_id, **content))

    async def find(self, channel: str, post: Post, since: datetime) -> str | None:
        return await history.find(self._api, channel, post, since)

    async def search(
        self, channel: str, post: Post, since: datetime, place: str, timed: bool
    ) -> str | None:
        return await history.find(self._api, channel, post, since, place, timed)

    async def obstacle(self, channel: str) -> str | None:
        if self._api.is_direct(channel):
            return None
        try:
            info = await call(self._api.web.conversations_info(channel=channel), BRIEF_TIMEOUT)
            about = info.get("channel") or {}
            if about.get("is_archived"):
                return str(classify(200, "is_archived"))
            if about.get("is_member") is False and not about.get("is_im"):
                await self._api.join(channel)
        except SendError as error:
            if error.fault is Fault.DESTINATION:
                return str(error)
            # Byline has no im:read, so this answer about direct messages says that they exist.
            if not (channel.startswith("D") and getattr(error, "code", "") == "missing_scope"):
                raise
        return None

    async def direct_channel(self, user: str) -> str:
        return await self._api.direct_channel(user)

    async def roles(self, channel: str) -> list[Role]:
        return await self._api.groups()

    async def advice(self, with_model: bool = False) -> list[str]:
        with suppress(SendError):
            _, granted = await self._api.identify()
            if granted is not None and LATER_SCOPE not in granted:
                return [OLD_MANIFEST]
            if granted is not None and with_model and MENTIONS_SCOPE not in granted:
                return [NO_MENTIONS]
        return []

    async def verify(self) -> list[str]:
        try:
            problems = await self._api.lacking_scopes()
            if self._app_token:
                await self._api.socket_url(self._app_token)
        except SendError as error:
            raise certain(error) from None
        return problems if self._app_token else [*problems, _NO_APP_TOKEN]

    async def own_workspace(self) -> str:
        """Return the workspace of SLACK_BOT_TOKEN. Raises SendError if Slack refuses that."""
        return (await self._api.identify())[0]

    async def api_of(self, workspace: str) -> SlackApi:
        """Return the client that answers a workspace. Raises SendError if none can."""
        return self._api

    async def uninstall(self, workspace: str, at: float) -> bool:
        """Drop what is kept of a workspace's token. False if it has added Byline again since."""
        return True

    async def listen(self, desk: Desk) -> None:
        """Answer commands, or just wait without an app token. Raises SendError for a bad token."""
        if not self._app_token:
            await asyncio.Event().wait()
            return
        from bot.chat.slack.connection import SocketConnection

        self._connection = SocketConnection(self, self._app_token, desk)
        await self._connection.run()

    async def close(self) -> None:
        """Close the socket. Requests each have their own connection, so nothing else is open."""
        if self._connection:
            await self._connection.hang_up()


def _message(post: Post, rich: bool = False) -> Json:
    content = blocks.render(post.cards, post.headline, rich=rich)
    if content:
        content[0]["block_id"] = post.key
    metadata = {"event_type": "byline_digest", "event_payload": {"key": post.key}}
    summary = post.headline.strip() or "Papers from Byline"
    return blocks.message(content, summary) | {"metadata": metadata}


def certain(error: SendError) -> SendError:
    """Return the error of a request that posts nothing, and so leaves no doubt."""
    if error.fault is Fault.INSTALLATION:
        return error
    return SendError(Fault.LATER, str(error), error.retry_after)
