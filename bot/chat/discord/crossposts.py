"""Publishing a digest in an announcement channel to the servers that follow that channel."""

import asyncio
import logging
from contextlib import suppress

from discord.http import Route

from bot.base.clock import Clock
from bot.chat.discord.faults import DiscordRefusal
from bot.chat.discord.rest import DiscordApi
from bot.messages import Fault, SendError

log = logging.getLogger(__name__)

ALREADY_PUBLISHED = 40033
FIRST_TRY_SECONDS = 3
PAUSES = (10, 60, 600, 3600)

_CROSSPOST = "/channels/{channel_id}/messages/{message_id}/crosspost"


class Crossposts:
    """Publishes in the background, since Discord rations that and no delivery should wait."""

    def __init__(self, rest: DiscordApi, clock: Clock) -> None:
        self._rest = rest
        self._clock = clock
        self._trying: set[asyncio.Task[None]] = set()

    async def publish(self, channel: str, message: str) -> None:
        """Waits a moment for the first attempt. Later ones are made while this process lasts."""
        tried = asyncio.Event()
        route = Route("POST", _CROSSPOST, channel_id=channel, message_id=message)
        task = asyncio.create_task(self._keep_trying(route, tried))
        self._trying.add(task)
        task.add_done_callback(self._trying.discard)
        with suppress(TimeoutError):
            await asyncio.wait_for(tried.wait(), FIRST_TRY_SECONDS)

    async def _keep_trying(self, route: Route, tried: asyncio.Event) -> None:
        for pause in (*PAUSES, None):
            try:
                await self._rest.request(route)
                return
            except SendError as error:
                if isinstance(error, DiscordRefusal) and error.code == ALREADY_PUBLISHED:
                    return
                if pause is None or error.fault not in (Fault.LATER, Fault.UNKNOWN):
                    log.warning("A digest in %s was not published. %s", route.channel_id, error)
                    return
                wait = max(error.retry_after or 0, pause)
            finally:
                tried.set()
            await self._clock.sleep(wait)

    async def close(self) -> None:
        if self._trying:
            log.warning("%d digests were posted, but not yet published", len(self._trying))
        for task in self._trying:
            task.cancel()
        await asyncio.gather(*self._trying, return_exceptions=True)
