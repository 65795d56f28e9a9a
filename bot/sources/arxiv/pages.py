"""Downloads papers' HTML pages: as robots.txt allows, at one pace, and within a daily budget.

Pages have a rate limiter of their own, so that a slow one keeps no harvest or look-up waiting.
"""

import logging
import math
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

from bot.base.clock import Clock
from bot.base.ratelimit import shared
from bot.base.ratelimit.fairness import Priority
from bot.base.ratelimit.limiter import RateLimited, RateLimiter
from bot.errors import Failure
from bot.sources.arxiv import fetching
from bot.sources.arxiv.limits import FORBIDDEN_FOR, MAX_HTML_BYTES, QUICK_SILENCE_SECONDS
from bot.sources.http import Http, NoReply, Response, retry_after
from storage.database import Database, Tx
from storage.papers.pages import PageId, Urgency
from storage.upkeep import state

if TYPE_CHECKING:
    from protego import Protego

log = logging.getLogger(__name__)

HOST = "https://arxiv.org"
AGENT = "Byline"
SPACING = 5  # intervals between two pages
ROBOTS_KEPT = timedelta(days=1)
MAX_ROBOTS_BYTES = 512_000
FAILURES_BEFORE_A_PAUSE = 5
FAILURES_BEFORE_AN_ALARM = 10
LONGEST_PAUSE = timedelta(hours=1)
# How much of the day's budget may be spent before each urgency stops. The rest is for the others.
SHARES = dict(zip(Urgency, (1.0, 0.95, 0.95, 0.9, 0.85), strict=True))

_LIMITER, _USAGE, _ROBOTS = "rate limit of pages", "pages.usage", "pages.robots"
_PAUSE = "pause"  # a hold that is no ban
_ANY_PAGE = "/html/2401.00001v1"
# arXiv also answers 403 where the author keeps the source private, and then says so.
_PRIVATE = re.compile(rb"source\b[^<]{0,80}\b(?:not public|private)", re.IGNORECASE)


class PagesStopped(Failure):
    """No page may be fetched just now."""


class NoPage(Failure):
    """arXiv offers no page for this version."""


class PageFailed(Failure):
    """The page did not arrive, and may do so later."""


class PageTooLarge(Failure):
    """The download was given up at the limit."""


@dataclass
class Usage:
    day: str  # in UTC
    spent: int = 0  # requests for pages
    failures: int = 0  # in a row


@dataclass(frozen=True)
class Availability:
    """Whether pages can be fetched now."""

    stopped: str  # why not, or empty
    alarming: bool  # a ban, a prohibition or a long outage, which the operator should hear of
    spent: int  # of today's budget
    pace: float  # seconds between two pages
    next_turn: float  # in POSIX seconds


class PageClient:
    """Sends every request that this process makes for a page."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        base_url: str | None,
        interval: float,
        per_day: int,
        seconds: float = QUICK_SILENCE_SECONDS,  # for one whole page
    ) -> None:
        self.per_day = per_day
        self.host = (base_url or HOST).rstrip("/")
        self._database, self._clock = database, clock
        self._least_pace = self._pace = SPACING * interval
        self._seconds = min(seconds, QUICK_SILENCE_SECONDS)
        self._limiter = RateLimiter(database, clock, "arXiv", self._pace, _LIMITER)
        self._http = Http(
            {"Accept": "text/html, */*;q=0.1", "Accept-Encoding": "gzip"},
            MAX_HTML_BYTES,
            proxy=not base_url,
            reads_errors=True,
            keeps_alive=False,
        )

    def availability(self, tx: Tx, urgency: Urgency = Urgency.COMMAND) -> Availability:
        now, usage = self._clock.now().timestamp(), self._usage(tx)
        rules, is_fresh = self._robots(tx)
        asked = (rules and rules.crawl_delay(AGENT)) or 0
        pace = max(self._least_pace, min(asked, ROBOTS_KEPT.total_seconds()))
        ours, harvests = shared.load(tx, _LIMITER), shared.load(tx, fetching.LIMITER_KEY)
        for limiter in (ours, harvests):
            limiter.expire(now)
        ban = max(limiter.holds.get(shared.EVERYTHING, 0) for limiter in (ours, harvests))
        forbidden = bool(rules and is_fresh and not rules.can_fetch(_ANY_PAGE, AGENT))
        stopped = ""
        if ban:
            stopped = f"arXiv refused us (HTTP 403), so no page is read until {self._at(ban)}."
        elif pause := ours.holds.get(_PAUSE):
            stopped = f"arXiv is not serving pages, so none is read until {self._at(pause)}."
        elif forbidden:
            stopped = "arXiv's robots.txt forbids reading pages."
        elif usage.spent >= math.ceil(self.per_day * SHARES[urgency]):
            stopped = "Today's budget of pages is spent."
        alarming = bool(ban) or forbidden or usage.failures >= FAILURES_BEFORE_AN_ALARM
        return Availability(stopped, alarming, usage.spent, pace, ours.last_request + pace)

    @asynccontextmanager
    async def turn(self, urgency: Urgency, asker: str, by: datetime | None) -> AsyncIterator[None]:
        """Wait for the right to `download` one page.

        Raises PagesStopped, which it does at once if the turn cannot come `by` that time.
        """
        if not (await self._database.read(self._robots))[1]:
            async with self._slot(urgency, asker, by):
                await self._fetch_robots()
        async with self._slot(urgency, asker, by):
            yield

    async def download(self, page: PageId) -> bytes:
        """Return a page, within a `turn`. Raises NoPage, PageFailed or PageTooLarge."""
        path = f"/html/{page[0]}v{page[1]}"
        rules, _ = await self._database.read(self._robots)
        if not (rules and rules.can_fetch(path, AGENT)):
            raise NoPage("arXiv's robots.txt forbids reading that page.")
        await self._database.write(self._spend)
        reply = await self._get(path)
        if reply.status == 500:  # one file is unavailable
            raise PageFailed("arXiv answered HTTP 500.")
        if reply.status != 200:
            raise NoPage("arXiv has no HTML page for that version.")
        if reply.body is None:
            raise PageTooLarge("The page is too large to read.")
        return reply.body

    async def close(self) -> None:
        await self._limiter.close()
        await self._http.aclose()

    @asynccontextmanager
    async def _slot(self, urgency: Urgency, asker: str, by: datetime | None) -> AsyncIterator[None]:
        found = await self._require_available(urgency)
        if by and found.next_turn > by.timestamp():
            raise PagesStopped(f"arXiv allows only one page in {found.pace:.0f} seconds.")
        priority = Priority.LOOKUP if urgency is Urgency.COMMAND else Priority.BACKGROUND
        try:
            async with self._limiter.slot(_PAUSE, priority, asker, seconds=self._seconds):
                await self._require_available(urgency)
                yield
        except RateLimited as hold:
            raise PagesStopped(str(hold)) from None

    async def _require_available(self, urgency: Urgency) -> Availability:
        found = await self._database.read(self.availability, urgency)
        self._pace = found.pace
        self._limiter.set_interval(found.pace)
        if found.stopped:
            raise PagesStopped(found.stopped)
        return found

    async def _fetch_robots(self) -> None:
        if (await self._database.read(self._robots))[1]:  # another was quicker
            return
        try:
            reply = await self._get("/robots.txt")
            if reply.status != 200 and not 400 <= reply.status < 500:
                await self._back_off()
                raise PageFailed(f"arXiv answered HTTP {reply.status}.")
            if reply.body is None:
                raise PageFailed("It is too large.")
        except PageFailed as error:
            self._limiter.hold(_PAUSE, min(timedelta(seconds=40 * self._pace), LONGEST_PAUSE))
            raise PagesStopped(f"arXiv's robots.txt could not be read. {error}") from None
        # A site that has no robots.txt allows everything (RFC 9309).
        body = reply.body[:MAX_ROBOTS_BYTES] if reply.status == 200 else b""
        text = body.decode("utf-8-sig", errors="replace").replace("\0", "")
        stored = {"at": self._clock.now().isoformat(), "host": self.host, "text": text}
        await self._database.write(state.put, _ROBOTS, stored)

    async def _get(self, path: str) -> Response:
        """Send one request. Raises PageFailed if the whole site is at fault, and backs off."""
        try:
            reply = await self._http.request(
                self.host + path,
                self._seconds,
                may_redirect=lambda old, new: str(new) == f"{old}/",
            )
        except NoReply as error:
            await self._back_off()
            cause = "timed out" if error.timed_out else "could not be reached, or broke off"
            raise PageFailed(f"arXiv {cause}.") from None
        asked = timedelta(seconds=retry_after(reply.headers, self._clock.now()) or 0)
        if reply.status == 403 and not _PRIVATE.search(reply.body or b""):
            until = self._limiter.hold(shared.EVERYTHING, max(FORBIDDEN_FOR, asked))
            log.error("arXiv refused a page (HTTP 403), so none is read until %s.", until)
        elif reply.status in (406, 429):  # arXiv throttles with both
            await self._back_off(max(asked, timedelta(seconds=4 * self._pace)))
        elif reply.status > 500 or reply.status == 408:
            await self._back_off(asked)
        else:
            if reply.status != 500 and (await self._database.read(self._usage)).failures:
                await self._database.write(self._count_failure, False)
            return reply
        raise PageFailed(f"arXiv answered HTTP {reply.status}.")

    async def _back_off(self, at_least: timedelta = timedelta()) -> None:
        self._limiter.hold(_PAUSE, at_least)
        failures = await self._database.write(self._count_failure, True)
        if failures >= FAILURES_BEFORE_A_PAUSE:
            pause = timedelta(seconds=self._pace * 2 ** min(failures, 16))
            self._limiter.hold(_PAUSE, min(pause, LONGEST_PAUSE))

    def _usage(self, tx: Tx) -> Usage:
        today = self._clock.now().date().isoformat()
        stored = Usage(**state.get(tx, _USAGE) or {"day": today})
        return stored if stored.day == today else Usage(today, 0, stored.failures)

    def _spend(self, tx: Tx) -> None:
        usage = self._usage(tx)
        usage.spent += 1
        state.put(tx, _USAGE, asdict(usage))

    def _count_failure(self, tx: Tx, failed: bool) -> int:
        usage = self._usage(tx)
        usage.failures = usage.failures + 1 if failed else 0
        state.put(tx, _USAGE, asdict(usage))
        return usage.failures

    def _robots(self, tx: Tx) -> "tuple[Protego | None, bool]":
        """Return the stored rules, and whether they are recent enough to go by."""
        stored = state.get(tx, _ROBOTS)
        if not stored or stored["host"] != self.host:
            return None, False
        age = self._clock.now() - datetime.fromisoformat(stored["at"])
        return _parsed(stored["text"]), abs(age) < ROBOTS_KEPT

    def _at(self, timestamp: float) -> str:
        return f"{datetime.fromtimestamp(timestamp, self._clock.now().tzinfo):%Y-%m-%d %H:%M} UTC"


@lru_cache(maxsize=1)
def _parsed(robots: str) -> "Protego":
    from protego import Protego

    return Protego.parse(robots)
