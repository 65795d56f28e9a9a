"""Looks up a channel's server and a member's rights, which a direct message does not carry."""

from dataclasses import replace
from functools import partial
from typing import Any

from async_lru import alru_cache
from discord import ChannelType, Permissions
from discord.http import Route

from bot.base.clock import Clock
from bot.chat.discord import markdown, permissions
from bot.chat.discord.channels import KEPT_SECONDS, MOST_KEPT, THREADS, Channels, kind_of
from bot.chat.discord.faults import DiscordRefusal, UnlessClosed
from bot.chat.discord.rest import DiscordApi
from bot.messages import Request

_MEMBER = "/guilds/{guild_id}/members/{user_id}"
_THREAD_MEMBER = "/channels/{channel_id}/thread-members/{user_id}"


class DiscordDirectory:
    """Discord's Directory. None of its requests needs a privileged intent."""

    def __init__(self, rest: DiscordApi, clock: Clock) -> None:
        self._rest = rest
        self._clock = clock
        # Refusals are kept too, since Discord bans a bot that gets many.
        self.workspace_of = alru_cache(MOST_KEPT, ttl=KEPT_SECONDS)(self._workspace_of)

    async def _workspace_of(self, channel: str) -> str:
        about = await self._get("/channels/{channel_id}", channel_id=channel)
        return str((about or {}).get("guild_id", ""))

    async def is_in(self, workspace: str, user: str) -> bool:
        if not markdown.is_id(workspace):
            return False
        return await self._get(_MEMBER, guild_id=workspace, user_id=user) is not None

    async def as_member(self, channel: str, request: Request) -> Request | None:
        with UnlessClosed():
            return await self._as_member(channel, request)
        return None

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
        """GET a path. Returns None if it is closed to Byline, and {} if a proxy lacks the route."""
        try:
            return await self._rest.request(Route("GET", path, **ids))
        except DiscordRefusal as refusal:
            if refusal.unrouted:
                return {}
            if refusal.closed:
                return None
            raise


async def _is_among(roles: list[str], role: str) -> bool:
    return role in roles
