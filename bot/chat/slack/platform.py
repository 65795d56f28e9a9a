"""Slack as a Platform. Bolt is loaded only for listening."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.base.abilities import Role
from bot.chat.slack import blocks
from bot.chat.slack.api import BRIEF_TIMEOUT, Json, SlackApi, call
from bot.chat.slack.faults import SlackRefusal, classify, lacking
from bot.chat.slack.setup import LATER_SCOPE, OLD_MANIFEST, SCOPES
from bot.messages import CLOCK_SKEW, Card, Desk, Fault, Post, SendError

if TYPE_CHECKING:
    from bot.chat.slack.connection import SocketConnection

Read = Callable[..., Awaitable[AsyncSlackResponse]]

MAX_HISTORY_PAGES = 50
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

    def __init__(self, bot_token: str, app_token: str | None, api_url: str | None = None) -> None:
        self._api = self.directory = SlackApi(bot_token, api_url)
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
        web = self._api.web
        oldest = f"{max(0, (since - CLOCK_SKEW).timestamp()):.6f}"
        if post.thread:
            replies = partial(web.conversations_replies, channel=channel, ts=post.thread)
            if found := await self._search(channel, replies, post.key, oldest):
                return found
        # A later message is here too when its thread could not be had.
        history = partial(web.conversations_history, channel=channel)
        return await self._search(channel, history, post.key, oldest)

    async def _search(self, channel: str, read: Read, key: str, oldest: str) -> str | None:
        try:
            try:
                return await _scan(read, key, oldest)
            except SlackRefusal as refusal:
                if refusal.code != "not_in_channel":
                    raise
            await self._api.join(channel)  # as `send` would, and would then post again
            return await _scan(read, key, oldest)
        except SlackRefusal as refusal:
            if refusal.fault is Fault.INSTALLATION and refusal.code != "missing_scope":
                raise  # a new token will see the same history
            return None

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

    async def advice(self) -> list[str]:
        with suppress(SendError):
            _, granted = await self._api.identify()
            if granted is not None and LATER_SCOPE not in granted:
                return [OLD_MANIFEST]
        return []

    async def verify(self) -> list[str]:
        try:
            _, granted = await self._api.identify()
            if self._app_token:
                await self._api.socket_url(self._app_token)
        except SendError as error:
            if error.fault is Fault.INSTALLATION:
                raise
            raise SendError(Fault.LATER, str(error), error.retry_after) from error
        problems = [
            f"{lacking(scope)}, so that Byline can {purpose}."
            for scope, purpose in SCOPES.items()
            if granted is not None and scope not in granted and scope != LATER_SCOPE
        ]
        return problems if self._app_token else [*problems, _NO_APP_TOKEN]

    async def listen(self, desk: Desk) -> None:
        """Answer commands, or just wait without an app token. Raises SendError for a bad token."""
        if not self._app_token:
            await asyncio.Event().wait()
            return
        from bot.chat.slack.connection import SocketConnection

        self._connection = SocketConnection(self._api, self._app_token, desk)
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


async def _scan(read: Read, key: str, oldest: str) -> str | None:
    cursor = None
    for _ in range(MAX_HISTORY_PAGES):
        page = await call(read(oldest=oldest, cursor=cursor, limit=200, include_all_metadata=True))
        for message in page.get("messages") or ():
            if _has_key(message, key):
                return str(message.get("ts", ""))
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            break
    return None


def _has_key(message: Json, key: str) -> bool:
    payload = (message.get("metadata") or {}).get("event_payload") or {}
    return payload.get("key") == key or any(
        block.get("block_id") == key for block in message.get("blocks") or ()
    )
