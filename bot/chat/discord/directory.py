"""Asking Discord who is where, for what a direct message does not tell."""

from dataclasses import replace
from functools import partial
from typing import Any

from cachetools import TTLCache
from discord import ChannelType, Permissions
from discord.http import Route

from bot.base.clock import Clock
from bot.chat.discord import markdown, permissions
from bot.chat.discord.channels import KEPT_SECONDS, MOST_KEPT, THREADS, Channels, kind_of
from bot.chat.discord.faults import DiscordRefusal
from bot.chat.discord.rest import DiscordApi
from bot.messages import Request

_MEMBER = "/guilds/{guild_id}/members/{user_id}"
_THREAD_MEMBER = "/channels/{channel_id}/thread-members/{user_id}"


class DiscordDirectory:
    """A Directory. None of these requests needs a privileged intent."""

    def __init__(self, rest: DiscordApi, clock: Clock) -> None:
        self._rest = rest
        self._clock = clock
        # Refusals are kept too, since Discord bans a bot that gets many.
        self._servers = TTLCache[str, str](MOST_KEPT, KEPT_SECONDS, lambda: clock.now().timestamp())

    async def workspace_of(self, channel: str) -> str:
        if channel not in self._servers:
            about = await self._get("/channels/{channel_id}", channel_id=channel)
            self._servers[channel] = (about or {}).get("guild_id", "")
        return self._servers[channel]

    async def is_in(self, workspace: str, user: str) -> bool:
        if not markdown.is_id(workspace):
            return False
        return await self._get(_MEMBER, guild_id=workspace, user_id=user) is not None

    async def as_member(self, channel: str, request: Request) -> Request | None:
        try:
            return await self._as_member(channel, request)
        except DiscordRefusal as refusal:
            if refusal.closed:
                return None
            raise

    async def _as_member(self, channel: str, request: Request) -> Request | None:
        channels, user = Channels(self._rest, self._clock), request.user  # with nothing kept
        about = await channels.about(channel)
        guild, kind = about.get("guild_id"), kind_of(about)
        member = guild and await self._get(_MEMBER, guild_id=guild, user_id=user)
        if not member:
            return None
        roles = member.get("roles", [])
        held = await permissions.fetch_granted(channels, channel, user, roles) or Permissions.none()
        if held.administrator:
            held = Permissions.all()
        elif not (held.view_channel and held.manage_channels):
            server = await self._get("/guilds/{guild_id}", guild_id=guild) or {}
            held = Permissions.all() if server.get("owner_id") == user else held
        by_invitation = kind is ChannelType.private_thread and not held.manage_threads
        if not held.view_channel or (
            by_invitation
            and await self._get(_THREAD_MEMBER, channel_id=channel, user_id=user) is None
        ):
            return None
        return replace(
            request,
            admin=held.manage_channels,
            read_only=not permissions.writes(held, in_thread=kind in THREADS),
            has_role=partial(_is_among, roles),
        )

    async def _get(self, path: str, **ids: Any) -> Any:
        """None if it is gone or closed to Byline, and empty if a proxy lacks the route."""
        try:
            return await self._rest.request(Route("GET", path, **ids))
        except DiscordRefusal as refusal:
            if refusal.status in (404, 405) and not refusal.code:
                return {}
            if refusal.closed:
                return None
            raise


async def _is_among(roles: list[str], role: str) -> bool:
    return role in roles
