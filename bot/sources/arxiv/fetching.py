"""Fetches one listing from arXiv, through the rate limiter and with retries."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.base.clock import Clock
from bot.base.ratelimit.fairness import Priority
from bot.base.ratelimit.limiter import RateLimited, RateLimiter
from bot.base.ratelimit.shared import EVERYTHING
from bot.base.ratelimit.waiting import waiter_for
from bot.sources.arxiv.document import too_large
from bot.sources.arxiv.endpoints import API, Endpoint, EndpointRequest
from bot.sources.arxiv.fields import quoted
from bot.sources.arxiv.limits import (
    FORBIDDEN_FOR,
    MAX_REPLY_BYTES,
    QUICK_REQUEST_SECONDS,
    QUICK_SILENCE_SECONDS,
    SOONEST_GATEWAY_TIMEOUT,
    Timeouts,
)
from bot.sources.arxiv.listing import (
    ArxivError,
    Forbidden,
    Listing,
    OaiRefusal,
    Offline,
    TooLarge,
    TooSlow,
    Unreadable,
    Unserved,
)
from bot.sources.arxiv.reading import read_listing
from bot.sources.http import Cause, Http, NoReply, retry_after
from storage.database import Database

log = logging.getLogger(__name__)

LIMITER_KEY = "arxiv gate"  # the name under which databases already hold its state
LONGEST_BACK_OFF = 8  # intervals
BACK_OFF_SECONDS = 72  # in all, for one listing
HEADERS = {
    "Accept": "application/atom+xml, application/rss+xml, text/xml, */*;q=0.1",
    "Accept-Encoding": "gzip",  # which the reader unpacks, within its limits
}


@dataclass(frozen=True)
class RetryPolicy:
    """The time and attempts that one call may spend, over all its requests."""

    turn: Priority
    asker: str
    attempts: int  # for each listing
    request_seconds: float
    no_wait_past: datetime  # the deadline for waits, by the Clock
    cut_off: float  # the deadline for sockets, by the event loop's time
    waits_out_holds: bool = True  # pointless where another service has the same answer
    waited_before: float = 0.0  # seconds that the asker had queued before this call

    @property
    def overtime(self) -> float:
        """Seconds added to both deadlines, because time in a queue is free for a waiting person."""
        return _waited(self.asker) - self.waited_before

    def allows_waiting(self, until: datetime) -> bool:
        return until < self.no_wait_past + timedelta(seconds=self.overtime)


def _waited(asker: str) -> float:
    waiter = waiter_for(asker)
    return waiter.waited if waiter else 0.0


class OnHold(ArxivError):
    """One of arXiv's services may not be asked yet."""


class ArxivRefusal(ArxivError):
    """An answer that asking again would not change: an HTTP status or an OAI-PMH error code."""

    def __init__(self, service: Endpoint, code: int | str, cause: str) -> None:
        super().__init__(_failed(service, cause))
        self.code = code


class Fetcher:
    """Sends every request that this process makes to arXiv."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        base_url: str | None,
        interval: float,
        timeouts: Timeouts,
        why_offline: str,  # empty if arXiv may be contacted
    ) -> None:
        self.limiter = RateLimiter(database, clock, "arXiv", interval, LIMITER_KEY)
        self.timeouts = timeouts
        self._why_offline = why_offline
        self.requests = 0
        self._clock, self._interval = clock, interval
        self._base_url = base_url.rstrip("/") if base_url else None
        self._http = Http(HEADERS, MAX_REPLY_BYTES, not base_url, unpacks=False, keeps_alive=False)

    def policy(self, turn: Priority, seconds: float, attempts: int, asker: str = "") -> RetryPolicy:
        until = self._clock.now() + timedelta(seconds=seconds)
        cut_off = asyncio.get_running_loop().time() + seconds
        request = self.timeouts.request
        return RetryPolicy(turn, asker, attempts, request, until, cut_off, True, _waited(asker))

    async def fetch(self, query: EndpointRequest, policy: RetryPolicy) -> Listing:
        """Fetch and read a listing. Raises ArxivError; an Unserved error keeps its class."""
        if self._why_offline:
            raise Offline(f"arXiv is not contacted while {self._why_offline}.")
        failures: list[Unreadable] = []
        sent = self.requests
        try:
            async with asyncio.timeout_at(policy.cut_off + policy.overtime) as timeout:
                while True:
                    try:
                        return await self._attempt(query, policy, timeout)
                    except Unreadable as error:
                        failures.append(error)
                        log.info("Attempt %d: %s", len(failures), _failed(query.service, error))
                    if (wait := self._back_off(query, policy, failures)) is None:
                        break
                    await self._clock.sleep(wait.total_seconds())
        except TimeoutError:
            if self.requests == sent:
                failures.append(Unreadable("it timed out waiting for its turn"))
            failures = failures or [TooSlow("it timed out")]
        except OnHold as hold:
            if failures:
                raise ArxivError(f"{_failed(query.service, failures[-1])} {hold}") from None
            raise
        kind = type(failures[-1]) if isinstance(failures[-1], Unserved) else ArxivError
        raise kind(_failed(query.service, failures[-1]))

    def _back_off(
        self, query: EndpointRequest, policy: RetryPolicy, failures: list[Unreadable]
    ) -> timedelta | None:
        """Return the pause before another attempt, or None to give up."""
        waits = [min(2**n, LONGEST_BACK_OFF) * self._interval for n in range(len(failures))]
        wait = timedelta(seconds=waits[-1])
        spent = len(failures) >= policy.attempts or sum(waits) > BACK_OFF_SECONDS
        too_slow = query.splittable and [type(error) for error in failures[-2:]] == [TooSlow] * 2
        in_time = policy.allows_waiting(self._clock.now() + wait)
        too_long = query.service is API and isinstance(failures[-1], TooLarge)
        return wait if in_time and not (spent or too_slow or too_long) else None

    async def close(self) -> None:
        await self.limiter.close()
        await self._http.aclose()

    async def _attempt(
        self, query: EndpointRequest, policy: RetryPolicy, timeout: asyncio.Timeout
    ) -> Listing:
        body = await self._download(query, policy, timeout)
        read = query.read or partial(read_listing, limit=MAX_REPLY_BYTES)
        try:
            listing = await asyncio.to_thread(read, body)
        except OaiRefusal as error:
            raise ArxivRefusal(query.service, error.code, str(error)) from None
        except Unreadable as error:
            raise (error if isinstance(error, Unserved) else Unserved(str(error))) from None
        if listing.source is not query.service.source:
            raise Unreadable("it sent another kind of listing")
        if not listing.size and not query.may_be_empty(listing):
            raise Unreadable("it sent an empty page where it had promised papers")
        return listing

    async def _download(
        self, query: EndpointRequest, policy: RetryPolicy, timeout: asyncio.Timeout
    ) -> bytes:
        seconds = policy.request_seconds
        if not query.slow:
            seconds = min(seconds, QUICK_REQUEST_SECONDS)
        who = (query.service.name, policy.turn, policy.asker)
        while True:
            try:
                async with self.limiter.slot(*who, seconds=seconds, timeout=timeout):
                    return await self._request(query, seconds)
            except RateLimited as hold:
                if hold.everything:  # only a 403 causes that
                    raise _forbidden(hold.until) from None
                if not (policy.waits_out_holds and policy.allows_waiting(hold.until)):
                    until = _shown(hold.until)
                    raise OnHold(f"arXiv wants no such request before {until}.") from None
                await self._clock.sleep((hold.until - self._clock.now()).total_seconds())

    async def _request(self, query: EndpointRequest, seconds: float) -> bytes:
        service = query.service
        url = (self._base_url or service.host) + service.path + query.path
        self.requests += 1
        sent = self._clock.now()
        quick = min(self.timeouts.stall, QUICK_SILENCE_SECONDS)
        try:
            reply = await self._http.request(
                url,
                seconds,
                params=query.params,
                connect_seconds=quick,
                silent_seconds=self.timeouts.stall if query.slow else quick,
            )
        except NoReply as error:
            raise _unanswered(error, url) from None
        finally:
            if service.spacing:
                self.limiter.hold(service.name, timedelta(seconds=service.spacing * self._interval))
        if reply.status == 200:
            if reply.body is None:
                raise too_large(MAX_REPLY_BYTES)
            return reply.body
        wait = timedelta(seconds=retry_after(reply.headers, self._clock.now()) or 0)
        if reply.status == 403:
            ban = _forbidden(self.limiter.hold(EVERYTHING, max(FORBIDDEN_FOR, wait)))
            log.error("%s", ban)
            raise ban
        if wait:
            self.limiter.hold(service.name, wait)
        cause = f"it answered HTTP {reply.status}"
        # This is how arXiv's CDN says that it gave up waiting for the first byte.
        if reply.status == 504 or (reply.status, reply.headers.get("Retry-After")) == (503, "0"):
            waited = self._clock.now() - sent
            raise TooSlow(cause) if waited >= SOONEST_GATEWAY_TIMEOUT else Unserved(cause)
        if reply.status == 500:
            raise Unserved(cause)
        # arXiv throttles with 406 as well as with 429.
        if reply.status > 500 or reply.status in (406, 408, 429):
            raise Unreadable(cause)
        raise ArxivRefusal(service, reply.status, cause)


def _unanswered(error: NoReply, url: str) -> Unreadable:
    if error.host:
        return Unreadable(f"{error.host} cannot be reached ({quoted(error.detail)})")
    match error.cause:
        case Cause.TIMED_OUT:
            return TooSlow("it timed out")
        case Cause.CONNECTION_TIMED_OUT:
            return Unreadable("the connection timed out")
        case Cause.BAD_ADDRESS:
            return Unreadable(f"{url} is not a valid address")
    return Unreadable("the connection broke, leaving the reply truncated")


def _forbidden(until: datetime) -> Forbidden:
    return Forbidden(f"arXiv refused us (HTTP 403), so it is left alone until {_shown(until)}.")


def _shown(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def _failed(service: Endpoint, cause: object) -> str:
    return f"arXiv's {service.name} failed: {str(cause).rstrip('.')}."
