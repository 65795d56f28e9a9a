"""One listing from arXiv: through the gate, tried again while patience lasts."""

import asyncio
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from bot.arxiv.fields import moment
from bot.arxiv.gate import Gate, OnHold, Turn, forbidden
from bot.arxiv.ledger import EVERYTHING
from bot.arxiv.limits import FORBIDDEN_FOR, MAX_REPLY_BYTES, MAX_RETRY_AFTER, Timeouts
from bot.arxiv.listing import ArxivError, Listing, OaiRefusal, Offline, Unreadable
from bot.arxiv.reading import read_listing
from bot.clock import Clock
from storage.database import Database
from storage.records import Source

if TYPE_CHECKING:
    from bot.arxiv.transport import Transport

log = logging.getLogger(__name__)

LONGEST_BACK_OFF = 8  # intervals


@dataclass(frozen=True)
class Service:
    name: str
    host: str
    path: str
    source: Source
    spacing: int = 0  # intervals between its own requests, where the gate's one is too few


OAI = Service("OAI-PMH service", "https://oaipmh.arxiv.org", "/oai", Source.OAI)
FEEDS = Service("daily feed", "https://rss.arxiv.org", "/rss/", Source.FEED)
API = Service("query API", "https://export.arxiv.org", "/api/query", Source.API)
AUTHORS = Service("author page", "https://arxiv.org", "/a/", Source.API, spacing=5)


@dataclass(frozen=True)
class Query:
    service: Service
    params: dict[str, str] = field(default_factory=dict)
    path: str = ""
    # Whether a page with no records can be believed.
    may_be_empty: Callable[[Listing], bool] = lambda listing: True


@dataclass(frozen=True)
class Patience:
    """What one call, of however many requests, may spend."""

    turn: Turn
    asker: str
    attempts: int  # for each listing
    request_seconds: float
    no_wait_past: datetime  # on the clock, which is what waits are measured on
    cut_off: float  # on the event loop, which is what sockets are measured on
    waits_out_holds: bool = True  # pointless where another service has the same answer


class Refused(ArxivError):
    """An answer that asking again would not change: an HTTP status or an OAI-PMH error code."""

    def __init__(self, service: Service, code: int | str, cause: str) -> None:
        super().__init__(_failed(service, cause))
        self.code = code


class Fetcher:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        base_url: str | None,
        interval: float,
        offline: bool,
        timeouts: Timeouts,
    ) -> None:
        self.gate = Gate(database, clock, interval, timeouts.request)
        self.timeouts = timeouts
        self.requests = 0
        self._clock, self._interval, self._offline = clock, interval, offline
        self._base_url = base_url.rstrip("/") if base_url else None
        self._transport: Transport | None = None

    def patience(self, turn: Turn, seconds: float, attempts: int, asker: str = "") -> Patience:
        until = self._clock.now() + timedelta(seconds=seconds)
        cut_off = asyncio.get_running_loop().time() + seconds
        return Patience(turn, asker, attempts, self.timeouts.request, until, cut_off)

    async def fetch(self, query: Query, patience: Patience) -> Listing:
        if self._offline:
            raise Offline("arXiv is not contacted while BYLINE_OFFLINE is set.")
        cause, sent = "", self.requests
        try:
            async with asyncio.timeout_at(patience.cut_off):
                for attempt in range(1, patience.attempts + 1):
                    try:
                        return await self._attempt(query, patience)
                    except Unreadable as error:
                        cause = str(error)
                    log.info("Attempt %d: %s", attempt, _failed(query.service, cause))
                    wait = min(2 ** (attempt - 1), LONGEST_BACK_OFF) * self._interval
                    retry = self._clock.now() + timedelta(seconds=wait)
                    if attempt == patience.attempts or retry >= patience.no_wait_past:
                        break
                    await self._clock.sleep(wait)
        except TimeoutError:
            busy = self.requests == sent
            cause = cause or ("it timed out waiting for its turn" if busy else "it timed out")
        except OnHold as hold:
            if cause:
                raise ArxivError(f"{_failed(query.service, cause)} {hold}") from None
            raise
        raise ArxivError(_failed(query.service, cause))

    async def close(self) -> None:
        await self.gate.close()
        if self._transport:
            transport, self._transport = self._transport, None
            await transport.close()

    async def _attempt(self, query: Query, patience: Patience) -> Listing:
        body = await self._download(query, patience)
        try:
            listing = await asyncio.to_thread(read_listing, body, MAX_REPLY_BYTES)
        except OaiRefusal as error:
            raise Refused(query.service, error.code, str(error)) from None
        if listing.source is not query.service.source:
            raise Unreadable("it sent another kind of listing")
        if not listing.size and not query.may_be_empty(listing):
            raise Unreadable("it sent an empty page where it had promised papers")
        return listing

    async def _download(self, query: Query, patience: Patience) -> bytes:
        while True:
            try:
                async with self.gate.passage(query.service.name, patience.turn, patience.asker):
                    return await self._request(query, patience.request_seconds)
            except OnHold as hold:
                if hold.until >= patience.no_wait_past or not patience.waits_out_holds:
                    raise
                await self._clock.sleep((hold.until - self._clock.now()).total_seconds())

    async def _request(self, query: Query, seconds: float) -> bytes:
        if not self._transport:
            from bot.arxiv.transport import Transport  # aiohttp is slow to import

            self._transport = Transport(self.timeouts.stall, use_proxy=not self._base_url)
        service = query.service
        url = (self._base_url or service.host) + service.path + query.path
        self.requests += 1
        try:
            reply = await self._transport.get(url, query.params, seconds)
        finally:
            if service.spacing:
                self.gate.hold(service.name, timedelta(seconds=service.spacing * self._interval))
        if reply.status == 200:
            return reply.body
        wait = retry_after(reply.retry_after, self._clock.now())
        if reply.status == 403:
            error = forbidden(self.gate.hold(EVERYTHING, max(FORBIDDEN_FOR, wait)))
            log.error("%s", error)
            raise error
        if wait:
            self.gate.hold(service.name, wait)
        cause = f"it answered HTTP {reply.status}"
        # arXiv throttles with 406 as well as with 429.
        if reply.status >= 500 or reply.status in (406, 408, 429):
            raise Unreadable(cause)
        raise Refused(service, reply.status, cause)


def retry_after(header: str, now: datetime) -> timedelta:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        seconds = float(header)
    else:
        seconds = ((moment(header) or now) - now).total_seconds()
    return timedelta(seconds=min(max(seconds, 0), MAX_RETRY_AFTER.total_seconds()))


def _failed(service: Service, cause: str) -> str:
    return f"arXiv's {service.name} failed: {cause.rstrip('.')}."
