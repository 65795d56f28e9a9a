"""One gateway session: its events go to the Desk, and its cache knows Byline's permissions."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from datetime import datetime, timedelta
from typing import Any

import discord
from discord.gateway import KeepAliveHandler

from bot.base.clock import Clock
from bot.base.logs import logged
from bot.chat.discord import permissions
from bot.chat.discord.greeting import Send, greet
from bot.chat.discord.interactions import Interactions
from bot.chat.discord.mentions import Mentions
from bot.chat.discord.rest import proxy_options
from bot.messages import Desk

log = logging.getLogger(__name__)

GRACE_SECONDS = 5.0
FRESH = timedelta(seconds=30)  # how long the permissions that an interaction reports are trusted

# Byline has no use for voice, and these would open every log with two warnings.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class SessionLost(Exception):
    """Discord wants a new IDENTIFY, which has to wait its turn."""


class Session(discord.Client):
    """A gateway connection for all servers, or for one `shard` (its number, and their count)."""

    def __init__(
        self,
        desk: Desk,
        interactions: Interactions,
        mentions: Mentions | None,
        send: Send,
        clock: Clock,
        identified: Callable[[], None],
        shard: tuple[int, int] | None,
    ) -> None:
        super().__init__(
            shard_id=shard[0] if shard else None,
            shard_count=shard[1] if shard else None,
            intents=discord.Intents(guilds=True, dm_messages=True, guild_messages=bool(mentions)),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=0.1,  # nothing here needs all the servers at once
            **proxy_options(),
        )
        self.connected = False
        self._desk = desk
        self._interactions = interactions
        self._mentions = mentions
        self._send = send
        self._clock = clock
        self._identified = identified
        self._answering: set[asyncio.Task[Any]] = set()
        self._in_order = asyncio.Lock()
        self._reported: dict[int, tuple[datetime, str | None]] = {}

    def known_obstacle(self, channel_id: int) -> str | None:
        """Return why Byline cannot post there, if so. Raises LookupError if that is not known."""
        reported = self._reported.get(channel_id)
        if reported and self._clock.now() - reported[0] < FRESH:
            return reported[1]
        return permissions.obstacle(*self.known_permissions(channel_id))

    def known_permissions(self, channel_id: int) -> tuple[discord.ChannelType, discord.Permissions]:
        """Return a channel's type and Byline's permissions. Raises LookupError if unknown."""
        channel = self.get_channel(channel_id)
        if not isinstance(channel, discord.abc.GuildChannel | discord.Thread):
            raise LookupError(channel_id)
        guild = channel.guild
        # The SDK makes up a member with no roles when Discord has not sent ours.
        if not (guild.default_role and guild.me and guild.me.joined_at):
            raise LookupError(channel_id)
        return channel.type, channel.permissions_for(guild.me)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        # Waiting here would not do: the SDK gives a connection a minute to get through.
        if not initial:
            raise SessionLost
        self._identified()

    async def close(self) -> None:
        """Close once the answers under way have had time to finish, since they use this client."""
        self.connected = False
        try:
            if self._answering:
                _, late = await asyncio.wait(self._answering, timeout=GRACE_SECONDS)
                for task in late:
                    task.cancel()
                await asyncio.gather(*late, return_exceptions=True)
        finally:
            self._stop_heartbeats()
            await super().close()

    def _stop_heartbeats(self) -> None:
        """Stop the heartbeat threads that the SDK leaves if a socket fails during IDENTIFY."""
        for thread in threading.enumerate():
            if isinstance(thread, KeepAliveHandler) and thread.ws._connection is self._connection:
                thread.stop()

    async def on_connect(self) -> None:
        self.connected = True
        log.info("Connected to Discord as %s", self.user)

    async def on_resumed(self) -> None:
        self.connected = True

    async def on_disconnect(self) -> None:
        self.connected = False

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._note_permissions(interaction)
        await self._answer(self._interactions.handle(interaction))

    async def on_message(self, message: discord.Message) -> None:
        if message.guild is None:
            await self._answer(self._interactions.direct_message(message))
        elif self._mentions and self.user:
            await self._answer(self._mentions.handle(message, self.user.id))

    async def _answer(self, answering: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(answering)
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)
        await task

    def _note_permissions(self, interaction: discord.Interaction) -> None:
        channel, granted, now = interaction.channel, interaction.app_permissions, self._clock.now()
        if channel and granted.value:  # the SDK gives 0 when Discord did not say
            self._reported = {
                c: reported for c, reported in self._reported.items() if now - reported[0] < FRESH
            }
            self._reported[channel.id] = now, permissions.obstacle(channel.type, granted)

    async def _permissions_changed(self, *_: object) -> None:
        self._reported.clear()

    on_guild_channel_update = on_guild_channel_delete = _permissions_changed
    on_guild_role_update = on_guild_role_delete = _permissions_changed

    async def _membership_changed(self, guild: discord.Guild) -> None:
        self._reported.clear()
        async with self._in_order:
            installed = self.get_guild(guild.id) is not None
            await self._desk.set_installed("discord", str(guild.id), installed)
        if installed:
            with logged(log, "Greeting a server"):
                await greet(guild, self._desk, self._send, self._clock.now())

    # A server that invited Byline back while it was down arrives as available, not as joined.
    on_guild_join = on_guild_available = on_guild_remove = _membership_changed
