"""Holding the gateway, one session after another, without using up Discord's patience."""

import asyncio
import logging
from contextlib import suppress
from datetime import datetime, timedelta

import aiohttp
import discord
from discord.http import Route

from bot.chat.discord import commands
from bot.chat.discord.faults import BAD_TOKEN
from bot.chat.discord.gateway import Session, SessionLost
from bot.chat.discord.interactions import Interactions
from bot.chat.discord.rest import Rest
from bot.clock import Clock
from bot.messages import Desk, Fault, SendError

log = logging.getLogger(__name__)

# Discord resets a token after 1,000 IDENTIFYs in a day. The longest gap allows 720.
IDENTIFY_GAPS = (5, 10, 20, 40, 80, 120)
SPARE_IDENTIFIES = 20
LONGEST_RETRY = 60
SETUP_RETRY = 900  # only a person can mend these faults
LOGIN_SECONDS = 60
BAD_TOKEN_CLOSE = 4004


class Listener:
    def __init__(self, token: str, rest: Rest, clock: Clock) -> None:
        self.session: Session | None = None
        self._token = token
        self._rest = rest
        self._clock = clock
        self._identifies: list[datetime] = []  # of the last hour, kept between calls of `listen`
        self._failures = 0
        self._synced = False

    async def listen(self, desk: Desk, interactions: Interactions) -> None:
        while True:
            try:
                await self._wait_to_identify()
                await self._hold(Session(desk, interactions, self._clock, self._identified))
            except Exception as error:
                await self._clock.sleep(self._pause_after(error))

    async def _hold(self, session: Session) -> None:
        self.session, syncing = session, None
        try:
            async with asyncio.timeout(LOGIN_SECONDS):
                await session.login(self._token)
            syncing = asyncio.create_task(self._sync(session.application_id or 0))
            await session.connect(reconnect=False)  # the SDK still resumes where it can
        finally:
            self.session = None
            if syncing:
                syncing.cancel()
            await session.close()

    async def _sync(self, application_id: int) -> None:
        """Beside the gateway, since the commands that Discord already has work meanwhile."""
        pause = 1.0
        while not self._synced:
            try:
                await commands.sync(self._rest, application_id)
                self._synced = True
            except SendError as error:
                log.warning("/papers could not be registered with Discord: %s", error)
                await self._clock.sleep(error.retry_after or pause)
                pause = min(2 * pause, SETUP_RETRY)

    def _identified(self) -> None:
        now = self._clock.now()
        self._identifies = [*(t for t in self._identifies if now - t < timedelta(hours=1)), now]
        self._failures = 0

    async def _wait_to_identify(self) -> None:
        if self._identifies:
            gap = IDENTIFY_GAPS[min(len(self._identifies), len(IDENTIFY_GAPS)) - 1]
            passed = (self._clock.now() - self._identifies[-1]).total_seconds()
            await self._clock.sleep(min(max(gap - passed, 0), gap))
        await self._rest.user_id()  # a bad token is better learnt here than at the gateway
        # A process that crashes and restarts forgets its count, but Discord keeps one.
        with suppress(SendError, LookupError, TypeError):
            limit = (await self._rest.request(Route("GET", "/gateway/bot")))["session_start_limit"]
            if limit["remaining"] < SPARE_IDENTIFIES:
                seconds = limit["reset_after"] / 1000
                log.error("Discord's daily connections are nearly spent; waiting %.0f s", seconds)
                await self._clock.sleep(seconds)

    def _pause_after(self, error: Exception) -> float:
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
        self._failures += 1
        return min(1 << (self._failures - 1), LONGEST_RETRY)
