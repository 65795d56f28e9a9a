"""Discord as a Platform. Sending uses REST alone, and shares no connection with listening."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import discord
import yarl
from async_lru import alru_cache
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.base.abilities import ChannelInfo, Role
from bot.base.clock import Clock
from bot.chat.discord import forums, markdown, permissions, render, threads
from bot.chat.discord.channels import Channels, kind_of
from bot.chat.discord.crossposts import Crossposts
from bot.chat.discord.directory import DiscordDirectory
from bot.chat.discord.faults import NOT_EDITABLE, UNKNOWN_MESSAGE, DiscordRefusal, UnlessClosed
from bot.chat.discord.interactions import Interactions
from bot.chat.discord.listener import DiscordListener
from bot.chat.discord.mentions import Mentions
from bot.chat.discord.rest import DiscordApi
from bot.chat.discord.setup import invite_link
from bot.messages import CLOCK_SKEW, Card, Desk, Fault, Post, SendError

DELETED = "deleted"  # in place of the id of a message that was posted and is gone
HISTORY_PAGE, HISTORY_PAGES = 100, 20
OBSTACLE_SECONDS = 5

_API, _GATEWAY = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
_MESSAGES = "/channels/{channel_id}/messages"


class DiscordPlatform:
    pace = 1.0

    def __init__(
        self,
        token: str,
        api_url: str | None = None,
        gateway_url: str | None = None,
        *,
        clock: Clock | None = None,
        hears_mentions: bool = False,
    ) -> None:
        """To hear mentions, it has to be told of every message, so that is off without a model."""
        self._hears_mentions = hears_mentions
        # The SDK has these for the whole process only.
        Route.BASE = api_url.rstrip("/") if api_url else _API
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url) if gateway_url else _GATEWAY
        token, clock = token.strip(), clock or Clock()
        self._rest = DiscordApi(token, clock)
        self._listener = DiscordListener(token, self._rest, clock)
        self._clock = clock
        self._channels = Channels(self._rest, clock)
        self._threads = threads.Threads(self._rest, self._channels)
        self._crossposts = Crossposts(self._rest, clock)
        self.directory = DiscordDirectory(self._rest, clock)
        self._direct_channels = alru_cache(maxsize=10_000)(self._open_direct_channel)

    @property
    def connected(self) -> bool:
        return self._listener.connected

    def fits(self, cards: Sequence[Card]) -> bool:
        return render.fits(cards)

    async def send(self, channel: str, post: Post) -> str:
        """Post a message. A digest's later ones go into its thread, or after it if it has none.

        The id of a message in a thread or a forum post is THREAD/MESSAGE, since an edit needs both.
        """
        about = await self._channels.about(_checked(channel))
        in_forum = kind_of(about) is discord.ChannelType.forum
        thread = threads.forum_post_of(post) if in_forum else threads.thread_of(post)
        if thread and (in_forum or await self._has_thread(channel, post)):
            try:
                return f"{thread}/{await self._post(thread, post, in_forum)}"
            except DiscordRefusal as refusal:
                if refusal.fault is not Fault.DESTINATION:
                    raise
        if not in_forum:
            return await self._published(channel, post, await self._post(channel, post))
        try:
            return await forums.open_post(self._rest, about, post)
        except DiscordRefusal:
            self._channels.forget(channel)  # its tags may have changed
            raise

    async def _has_thread(self, channel: str, post: Post) -> bool:
        """Start the post's thread, unless that is sure to be refused: many refusals earn a ban."""
        forbidden = (await self.survey(channel)).advice == permissions.NO_THREADS
        return not forbidden and await self._threads.start(channel, post)

    async def _published(self, channel: str, post: Post, message: str) -> str:
        """Crossposts a digest's message, if it is in an announcement channel."""
        if post.entries is not None and message != DELETED:
            with suppress(SendError):
                if await self._channels.kind(channel) is discord.ChannelType.news:
                    await self._crossposts.publish(channel, message)
        return message

    async def _post(self, channel: str, post: Post, in_forum: bool = False) -> str:
        route = Route("POST", _MESSAGES, channel_id=channel)
        try:
            message = await self._rest.request(route, json=render.post_body(post, in_forum))
        except DiscordRefusal as refusal:
            if refusal.code == UNKNOWN_MESSAGE:  # the nonce is that of a message since deleted
                return DELETED
            raise
        return _id_of(message)

    async def edit(self, channel: str, message_id: str, post: Post) -> None:
        thread, _, message = message_id.rpartition("/")
        gone = SendError(Fault.PAYLOAD, "The message is gone, or can no longer be edited.")
        if message == DELETED:
            raise gone
        where = {"channel_id": _checked(thread or channel), "message_id": message}
        route = Route("PATCH", _MESSAGES + "/{message_id}", **where)
        in_forum = bool(thread) and await self._channels.kind(channel) is discord.ChannelType.forum
        try:
            await self._rest.request(route, json=render.edit_body(post, in_forum))
        except DiscordRefusal as refusal:
            # A locked or deleted thread is no fault of its channel.
            if refusal.code in NOT_EDITABLE or (thread and refusal.fault is Fault.DESTINATION):
                raise gone from refusal
            raise

    async def find(self, channel: str, post: Post, since: datetime) -> str | None:
        try:
            about = await self._channels.about(channel)
        except DiscordRefusal as refusal:
            if refusal.closed:
                return None
            raise
        thread = threads.forum_post_of(post) or threads.thread_of(post)
        if thread and (found := await self._search(thread, post, since)):
            return f"{thread}/{found}"
        if kind_of(about) is discord.ChannelType.forum:
            return await forums.find_post(self._rest, about, post, since)
        # A later message is here too when its thread could not be had.
        found = await self._search(channel, post, since)
        return found and await self._published(channel, post, found)

    async def _search(self, channel: str, post: Post, since: datetime) -> str | None:
        me, after = await self._rest.user_id(), discord.utils.time_snowflake(since - CLOCK_SKEW)
        route = Route("GET", _MESSAGES, channel_id=channel)
        with UnlessClosed():
            for _ in range(HISTORY_PAGES):
                query = {"limit": HISTORY_PAGE, "after": max(after, 0)}
                page = await self._rest.request(route, params=query)
                if not isinstance(page, list):
                    raise SendError(Fault.LATER, "Discord's answer could not be read.")
                for one in page:
                    if one.get("author", {}).get("id") == me and render.carries(one, post.key):
                        return _id_of(one)
                if len(page) < HISTORY_PAGE:
                    break
                after = max(int(message["id"]) for message in page)
        return None

    async def obstacle(self, channel: str) -> str | None:
        try:
            _checked(channel)
            for session in self._listener.sessions():
                with suppress(LookupError, discord.ClientException):
                    return session.known_obstacle(int(channel))
            async with asyncio.timeout(OBSTACLE_SECONDS):
                return await permissions.fetch_obstacle(self._rest, channel)
        except SendError as error:
            if error.fault in (Fault.DESTINATION, Fault.INSTALLATION):
                return str(error)
            raise
        except TimeoutError:
            raise SendError(Fault.LATER, "Discord did not answer in time.") from None
        except (LookupError, TypeError, ValueError) as error:
            raise SendError(Fault.LATER, "Discord's answer could not be read.") from error

    async def survey(self, channel: str) -> ChannelInfo:
        _checked(channel)
        for session in self._listener.sessions():
            with suppress(LookupError, discord.ClientException):
                return permissions.channel_info(*session.known_permissions(int(channel)))
        kind, granted = await self._channels.kind(channel), None
        if kind in (discord.ChannelType.text, discord.ChannelType.news):
            with suppress(SendError):  # a digest can go without a thread
                me = await self._rest.user_id()
                granted = await permissions.fetch_granted(self._channels, channel, me)
            if granted is None:
                return ChannelInfo(threads=False)
        return permissions.channel_info(kind, granted or discord.Permissions.none())

    async def roles(self, channel: str) -> list[Role]:
        channels = Channels(self._rest, self._clock)  # with nothing kept: the role may be new
        granted = await permissions.fetch_granted(
            channels, _checked(channel), await self._rest.user_id()
        )
        if granted is None:
            return []
        guild = (await channels.about(channel))["guild_id"]
        named = (role for role in await channels.roles(guild) if role["id"] != guild)
        return [permissions.role(role, granted) for role in named]

    async def direct_channel(self, user: str) -> str:
        return await self._direct_channels(user)

    async def _open_direct_channel(self, user: str) -> str:
        route, body = Route("POST", "/users/@me/channels"), {"recipient_id": _checked(user)}
        return _id_of(await self._rest.request(route, json=body))

    async def verify(self) -> list[str]:
        application_id, problems = await self._rest.user_id(), []
        with suppress(SendError, LookupError, TypeError):
            application = await self._rest.request(Route("GET", "/oauth2/applications/@me"))
            application_id = application["id"]
            if application["interactions_endpoint_url"]:
                problems.append(
                    "Discord sends commands to an Interactions Endpoint URL instead of to Byline. "
                    "Clear it under General Information in the Developer Portal."
                )
        with suppress(SendError):
            if await self._rest.request(Route("GET", "/users/@me/guilds?limit=1")) == []:
                problems.append(
                    f"The bot is in no server. Invite it: {invite_link(application_id)}"
                )
        return problems

    async def listen(self, desk: Desk) -> None:
        interactions = Interactions(desk, self.direct_channel, self._channels)
        mentions = Mentions(desk, self._channels, self.send) if self._hears_mentions else None
        await self._listener.listen(desk, interactions, mentions, self.send)

    async def close(self) -> None:
        await self._crossposts.close()
        await self._rest.close()


def _checked(snowflake: str) -> str:
    if not markdown.is_id(snowflake):
        raise SendError(
            Fault.DESTINATION,
            f"{snowflake!r} is not a Discord id. Turn on Developer Mode and use Copy Channel ID.",
        )
    return snowflake


def _id_of(answer: object) -> str:
    if not isinstance(answer, dict) or "id" not in answer:
        raise SendError(Fault.UNKNOWN, "Discord's answer could not be read.")
    return str(answer["id"])
