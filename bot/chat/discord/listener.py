"""Keeps a gateway session open for each shard, within Discord's limits on connecting."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from datetime import datetime, timedelta
from functools import partial

import aiohttp
import discord
from discord.http import Route

from bot.base.clock import Clock
from bot.chat.discord import commands
from bot.chat.discord.faults import BAD_TOKEN
from bot.chat.discord.gateway import Session, SessionLost
from bot.chat.discord.greeting import Send
from bot.chat.discord.interactions import Interactions
from bot.chat.discord.mentions import Mentions
from bot.chat.discord.rest import DiscordApi
from bot.messages import Desk, Fault, SendError

log = logging.getLogger(__name__)

# Discord resets a token after 1,000 IDENTIFYs in a day. The longest gap allows 720.
IDENTIFY_GAPS = (5, 10, 20, 40, 80, 120)
SPARE_IDENTIFIES = 20
LONGEST_RETRY = 60
SETUP_RETRY = 900  # only a person can mend these faults
LOGIN_SECONDS = 60
BAD_TOKEN_CLOSE = 4004
WRONG_SHARDS_CLOSE = (4010, 4011)
TURN_SECONDS = 5  # Discord takes `max_concurrency` IDENTIFYs in this time


class DiscordListener:
    """Runs as many shards as Discord asks for. Each reconnects without disturbing the others."""

    def __init__(self, token: str, rest: DiscordApi, clock: Clock) -> None:
        self._token = token
        self._rest = rest
        self._clock = clock
        self._shards = self._concurrency = 1
        self._sessions: dict[int, Session] = {}
        # By shard. Those of the last hour, kept between calls of `listen`.
        self._identifies: dict[int, list[datetime]] = defaultdict(list)
        self._failures: dict[int, int] = defaultdict(int)
        # By rate-limit bucket: who may IDENTIFY next, and when the last one did.
        self._turns: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_turn: dict[int, datetime] = {}
        self._synced = False

    @property
    def connected(self) -> bool:
        return len(self.sessions()) == self._shards

    def sessions(self) -> list[Session]:
        """Return the sessions that are connected."""
        return [session for session in self._sessions.values() if session.connected]

    async def listen(
        self, desk: Desk, interactions: Interactions, mentions: Mentions | None, send: Send
    ) -> None:
        while True:
            with suppress(SendError, LookupError, TypeError):
                gateway = await self._rest.request(Route("GET", "/gateway/bot"))
                self._shards = max(1, gateway["shards"])
                self._concurrency = max(1, gateway["session_start_limit"]["max_concurrency"])
            new_session = partial(Session, desk, interactions, mentions, send, self._clock)
            shards = [
                asyncio.create_task(self._keep_connected(n, new_session))
                for n in range(self._shards)
            ]
            try:
                await asyncio.wait(shards, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for shard in shards:
                    shard.cancel()
                await asyncio.wait(shards)
            log.info("Discord asks for another number of shards")

    async def _keep_connected(self, shard: int, new_session: Callable[..., Session]) -> None:
        """Reconnect a shard whenever it drops. Returns when the number of shards has changed."""
        place = (shard, self._shards) if self._shards > 1 else None
        while True:
            try:
                await self._wait_to_identify(shard)
                await self._run_session(shard, partial(new_session, shard=place))
            except Exception as error:
                if isinstance(error, discord.ConnectionClosed) and error.code in WRONG_SHARDS_CLOSE:
                    return
                await self._clock.sleep(self._pause_after(error, shard))

    async def _run_session(self, shard: int, new_session: Callable[..., Session]) -> None:
        bucket = shard % self._concurrency
        syncing = None
        async with AsyncExitStack() as turn:  # held until the IDENTIFY has gone
            await turn.enter_async_context(self._turns[bucket])
            if self._shards > 1 and (last := self._last_turn.get(bucket)):
                await self._wait_out(last, TURN_SECONDS)

            def identified() -> None:
                self._identified(shard)
                turn.pop_all()
                self._turns[bucket].release()

            self._sessions[shard] = session = new_session(identified)
            try:
                async with asyncio.timeout(LOGIN_SECONDS):
                    await session.login(self._token)
                if shard == 0:
                    syncing = asyncio.create_task(self._sync(session.application_id or 0))
                await session.connect(reconnect=False)  # the SDK still resumes where it can
            finally:
                del self._sessions[shard]
                if syncing:
                    syncing.cancel()
                await session.close()

    async def _sync(self, application_id: int) -> None:
        """Register the commands, retrying until it works. The old ones work meanwhile."""
        pause = 1.0
        while not self._synced:
            try:
                await commands.sync(self._rest, application_id)
                self._synced = True
            except SendError as error:
                log.warning("/papers could not be registered with Discord: %s", error)
                await self._clock.sleep(error.retry_after or pause)
                pause = min(2 * pause, SETUP_RETRY)

    def _identified(self, shard: int) -> None:
        self._last_turn[shard % self._concurrency] = now = self._clock.now()
        recent = (at for at in self._identifies[shard] if now - at < timedelta(hours=1))
        self._identifies[shard], self._failures[shard] = [*recent, now], 0

    async def _wait_out(self, since: datetime, seconds: float) -> None:
        passed = (self._clock.now() - since).total_seconds()
        await self._clock.sleep(min(max(seconds - passed, 0), seconds))

    async def _wait_to_identify(self, shard: int) -> None:
        if earlier := self._identifies[shard]:
            gap = IDENTIFY_GAPS[min(len(earlier), len(IDENTIFY_GAPS)) - 1]
            await self._wait_out(earlier[-1], gap * self._shards)  # the allowance is for them all
        await self._rest.user_id()  # a bad token is better learnt here than at the gateway
        # A process that crashes and restarts forgets its count, but Discord keeps one.
        with suppress(SendError, LookupError, TypeError):
            limit = (await self._rest.request(Route("GET", "/gateway/bot")))["session_start_limit"]
            if limit["remaining"] < SPARE_IDENTIFIES:
                seconds = limit["reset_after"] / 1000
                log.error("Discord's daily connections are nearly spent; waiting %.0f s", seconds)
                await self._clock.sleep(seconds)

    def _pause_after(self, error: Exception, shard: int) -> float:
        match error:
            case SessionLost():
                log.info("Discord ended the session; starting a new one")
                return 0
            case discord.LoginFailure() | SendError(fault=Fault.INSTALLATION):
                log.error(BAD_TOKEN)
                return SETUP_RETRY
            case discord.ConnectionClosed(code=code) if code >= BAD_TOKEN_CLOSE:
                log.error(BAD_TOKEN if code == BAD_TOKEN_CLOSE else f"Discord refused us: {error}")
                return SETUP_RETRY
            case SendError() | discord.DiscordException() | aiohttp.ClientError() | OSError():
                log.warning("No connection to Discord: %s", str(error) or "it timed out")
            case _:
                log.error("The connection to Discord failed", exc_info=error)
        self._failures[shard] += 1
        return min(1 << (self._failures[shard] - 1), LONGEST_RETRY)
