"""Requests to OpenAlex: paced, within the day's credits, and quick to fail."""

import asyncio
from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode

from bot.base.clock import Clock
from bot.base.ratelimit.fairness import Priority
from bot.base.ratelimit.limiter import RateLimited, RateLimiter
from bot.base.ratelimit.shared import EVERYTHING
from bot.errors import Failure
from bot.settings import Settings
from bot.sources.openalex import credits
from bot.sources.openalex.credits import CreditAccount
from bot.sources.replies import Refused, json_of
from bot.text.folding import clip, one_line
from storage.database import Database
from storage.upkeep.faults import Failing

if TYPE_CHECKING:
    import aiohttp

HOST = "https://api.openalex.org"
INTERVAL = 0.12  # OpenAlex allows ten requests a second without a key
REQUEST_SECONDS = 12.0  # its own gateway gives up after nine
MAX_REPLY_BYTES = 32 * 1024 * 1024  # a page of a hundred works is about 0.5 MB
AFTER_A_FAULT = timedelta(seconds=30)
AFTER_BEING_SLOW = timedelta(minutes=10)
LONGEST_WAIT = 5  # seconds of Retry-After that are waited out
ATTEMPTS = 3
PROBE = "W2741809807"  # any record would do: one costs nothing, and its headers give the credits

_EXTRAS = "extras"  # the service, to the rate limiter, of requests that a caller can do without


class OpenAlexError(Failure):
    """OpenAlex gave no usable answer."""


class OutOfCredit(OpenAlexError):
    """This kind of request has to wait for midnight UTC. Single records are still free."""


class BadRequest(OpenAlexError, Refused):
    """OpenAlex refused this request, or its answer was of no use."""


class TooMuch(BadRequest):
    """OpenAlex timed out on this request, and may manage a smaller one."""


class _Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: Any  # None unless it was JSON


def connect(settings: Settings, database: Database, clock: Clock) -> "OpenAlex":
    return OpenAlex(database, clock, settings.openalex_url, settings.secret("OPENALEX_API_KEY"))


class OpenAlex:
    """The connection. `Catalogue` has the questions to ask over it."""

    def __init__(
        self, database: Database, clock: Clock, base_url: str | None = None, key: str = ""
    ) -> None:
        self._database, self._clock, self._key = database, clock, key
        self._base_url = (base_url or HOST).rstrip("/")
        self._probe = f"{self._base_url}/works/{PROBE}?select=id"
        self._limiter = RateLimiter(database, clock, "OpenAlex", INTERVAL)
        self._session: aiohttp.ClientSession | None = None
        self.seconds = REQUEST_SECONDS

    async def account(self) -> CreditAccount:
        return await self._database.read(credits.load, self._clock.now(), bool(self._key))

    async def outage(self) -> Failing | None:
        return await self._database.read(credits.outage, bool(self._key))

    async def get(
        self,
        path: str,
        params: Mapping[str, str],
        cost: int,
        turn: Priority,
        asker: str = "",
        patience: float | None = None,
    ) -> dict[str, Any] | None:
        """None for a record that OpenAlex lacks. `path` is already percent-encoded.

        With `patience`, the caller can do without: it waits at most so many seconds, and after
        one such wait in vain nobody does for a while.
        """
        url = f"{self._base_url}{path}?{urlencode(params, safe=':,/')}".rstrip("?")
        limit = patience or (self.seconds if turn is Priority.LOOKUP else None)
        try:
            async with asyncio.timeout(limit):
                for attempts_left in reversed(range(ATTEMPTS)):
                    reply = await self._attempt(url, cost, turn, asker, patience, attempts_left)
                    if reply.status != 429:
                        break
                    await self._clock.sleep(_retry_after(reply))
                if reply.status == 500:
                    # One bad record causes this too. The probe raises if OpenAlex itself is down.
                    await self._attempt(self._probe, 0, turn, asker, patience, attempts_left=0)
                    raise BadRequest("OpenAlex is failing on one request (HTTP 500).")
        except TimeoutError:
            raise OpenAlexError("OpenAlex is slow to answer.") from None
        except RateLimited:
            outage = await self.outage()
            reason = outage.reason if outage else "OpenAlex is slow to answer."
            raise OpenAlexError(reason) from None
        return reply.body if reply.status == 200 else None

    async def _attempt(
        self,
        url: str,
        cost: int,
        turn: Priority,
        asker: str,
        patience: float | None,
        attempts_left: int,
    ) -> _Reply:
        """A record, a 404, or a 429 or 500 that is worth another request. The rest is raised."""
        service = _EXTRAS if patience else "api"
        async with self._limiter.slot(service, turn, asker, seconds=self.seconds):
            account, fault = await self.account(), None
            if not account.allows(cost, turn):
                raise _out_of_credit(account)
            try:
                # A look-up's own time-out would otherwise always come first, and record nothing.
                reply = await self._send(url, self.seconds * 0.9)
                if reply.status == 500 and url != self._probe and not patience:
                    return reply
                if reply.status != 429:  # whose headers give no credits left, whatever its reason
                    spent = cost if reply.status == 200 else 0
                    account.charge(spent, turn, reply.headers, self._clock.now())
                self._check(reply, account, attempts_left, is_list=bool(cost))
                fault = ""
                return reply
            except asyncio.CancelledError:
                if patience:
                    self._limiter.hold(_EXTRAS, AFTER_BEING_SLOW)
                raise
            except OutOfCredit:
                raise
            except OpenAlexError as error:
                fault = str(error)
                raise
            finally:
                await self._database.write(credits.save_outcome, account, fault, self._clock.now())

    def _check(
        self, reply: _Reply, account: CreditAccount, attempts_left: int, is_list: bool
    ) -> None:
        status, body = reply.status, reply.body if isinstance(reply.body, dict) else {}
        if isinstance(meta := body.get("meta"), dict) and meta.get("timed_out"):
            raise TooMuch("OpenAlex timed out, and listed only a part.")
        if (status == 200 and body) or (status == 404 and not is_list):
            return
        error = str(body.get("error", ""))
        if status == 429 and error != "Plan upgrade required":
            if _is_out_of_credit(reply, body.get("reason")):
                account.remaining = account.prepaid = 0
                raise _out_of_credit(account)
            if attempts_left and _retry_after(reply) <= LONGEST_WAIT:
                return
            pause = max(timedelta(seconds=_retry_after(reply)), AFTER_A_FAULT)
            raise self._down("OpenAlex asks us to slow down.", pause)
        if status == 401 or "key_not_activated" in body.values():
            if not self._key:
                raise self._down("OpenAlex asks for a key. Set OPENALEX_API_KEY.")
            how = "Check it" if status == 401 else "Open the link in OpenAlex's e-mail"
            raise self._down(f"OpenAlex refuses OPENALEX_API_KEY. {how}, or unset it.")
        if status == 504:
            raise TooMuch("OpenAlex timed out (HTTP 504).")
        if error and status in (400, 403, 429):
            said = one_line(f"{error} {body.get('message', '')}")
            said = said.replace(self._key, "…") if self._key else said
            raise BadRequest(f"OpenAlex refused a request: {clip(said, 120)}")
        if status == 200:
            raise self._down("OpenAlex's reply could not be read.")
        raise self._down(f"OpenAlex is failing (HTTP {status}).")

    def _down(self, reason: str, pause: timedelta = AFTER_A_FAULT) -> OpenAlexError:
        """For a while, requests fail at once instead of each finding out for itself."""
        self._limiter.hold(EVERYTHING, pause)
        self._limiter.hold(_EXTRAS, AFTER_BEING_SLOW)
        return OpenAlexError(reason)

    async def _send(self, url: str, seconds: float) -> _Reply:
        import aiohttp
        from yarl import URL

        if self._session is None:
            headers = {"User-Agent": "Byline (paper alerts for Slack and Discord)"}
            # The key also signs in to the website, so it stays out of addresses and their logs.
            headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
            self._session = aiohttp.ClientSession(headers=headers, trust_env=self._base_url == HOST)
        try:
            async with asyncio.timeout(seconds):
                target = URL(url, encoded=True)
                for _ in range(ATTEMPTS):
                    async with self._session.get(target, allow_redirects=False) as reply:
                        # A merged record may redirect to its survivor, but never to another host.
                        moved = target.join(URL(reply.headers.get("Location", "")))
                        if reply.status not in (301, 302) or moved.origin() != target.origin():
                            return _Reply(
                                reply.status, reply.headers, await json_of(reply, MAX_REPLY_BYTES)
                            )
                        target = moved
                raise self._down("OpenAlex redirects in a circle.")
        except TimeoutError:
            raise self._down("OpenAlex is slow to answer.") from None
        except (aiohttp.ClientError, OSError, ValueError):
            raise self._down("OpenAlex cannot be reached.") from None

    async def close(self) -> None:
        await self._limiter.close()
        if self._session:
            await self._session.close()


def _retry_after(reply: _Reply) -> int:
    seconds = reply.headers.get("Retry-After", "")
    return int(seconds[:6]) if seconds.isdecimal() else 1


def _is_out_of_credit(reply: _Reply, reason: object) -> bool:
    """Where a 429 gives no reason, only its long wait tells it from a per-second one."""
    if reason:
        return reason == "daily_budget"
    return reply.headers.get("X-RateLimit-Remaining") == "0" and _retry_after(reply) > LONGEST_WAIT


def _out_of_credit(account: CreditAccount) -> OutOfCredit:
    more = "" if account.keyed else " A free OPENALEX_API_KEY gives ten times as many."
    return OutOfCredit(f"OpenAlex's credits for this are spent until midnight UTC.{more}")
