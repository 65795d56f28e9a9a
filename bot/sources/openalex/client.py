"""Requests to OpenAlex: paced, within the day's credits, and quick to fail."""

import asyncio
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from bot.base.clock import Clock
from bot.base.ratelimit.fairness import Priority
from bot.base.ratelimit.limiter import RateLimited, RateLimiter
from bot.base.ratelimit.shared import EVERYTHING
from bot.errors import Failure
from bot.sources.http import Http, Response, retry_after
from bot.sources.json_api import JsonApi
from bot.sources.openalex import credits
from bot.sources.openalex.credits import CreditAccount
from bot.sources.replies import Refused
from storage.database import Database
from storage.upkeep.faults import Failing

HOST = "https://api.openalex.org"
INTERVAL = 0.12  # OpenAlex allows ten requests a second without a key
MAX_REPLY_BYTES = 32 * 1024 * 1024  # a page of a hundred works is about 0.5 MB
AFTER_A_FAULT = timedelta(seconds=30)
AFTER_BEING_SLOW = timedelta(minutes=10)
LONGEST_WAIT = 5  # seconds of Retry-After that are waited out
ATTEMPTS = 3
PROBE = "W2741809807"  # any record would do: one costs nothing, and its headers give the credits

_OPTIONAL = "extras"  # the name under which the rate limiter holds back optional requests


class OpenAlexError(Failure):
    """OpenAlex gave no usable answer."""


class OutOfCredit(OpenAlexError):
    """This kind of request has to wait for midnight UTC. Single records are still free."""


class BadRequest(OpenAlexError, Refused):
    """OpenAlex refused this request, or its answer was of no use."""


class TooMuch(BadRequest):
    """OpenAlex timed out on this request, and may manage a smaller one."""


class OpenAlex(JsonApi):
    """The connection to OpenAlex. `Catalogue` has the queries to send over it."""

    title = "OpenAlex"
    seconds = 12.0  # its own gateway gives up after nine
    may_redirect = True  # from a merged record to its survivor

    def __init__(
        self, database: Database, clock: Clock, base_url: str | None = None, key: str = ""
    ) -> None:
        self._database, self._clock = database, clock
        self._base_url = (base_url or HOST).rstrip("/")
        self._probe = f"{self._base_url}/works/{PROBE}?select=id"
        # The key also signs in to the website, so it stays out of addresses and their logs.
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        http = Http(headers, MAX_REPLY_BYTES, proxy=self._base_url == HOST, reads_errors=True)
        super().__init__(RateLimiter(database, clock, self.title, INTERVAL), http, key)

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
        """Return the reply's JSON, or None if there is no such record. `path` is percent-encoded.

        `patience` makes the request optional: it waits at most so many seconds, and after a
        time-out optional requests fail at once for ten minutes.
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
        return reply.json if reply.status == 200 else None

    async def _attempt(
        self,
        url: str,
        cost: int,
        turn: Priority,
        asker: str,
        patience: float | None,
        attempts_left: int,
    ) -> Response:
        """Send one request. Raises, unless it gets a record, a 404, or a 429 or 500 to retry."""
        service = _OPTIONAL if patience else "api"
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
                    self._limiter.hold(_OPTIONAL, AFTER_BEING_SLOW)
                raise
            except OutOfCredit:
                raise
            except OpenAlexError as error:
                fault = str(error)
                raise
            finally:
                await self._database.write(credits.save_outcome, account, fault, self._clock.now())

    def _check(
        self, reply: Response, account: CreditAccount, attempts_left: int, is_list: bool
    ) -> None:
        status, body = reply.status, reply.json if isinstance(reply.json, dict) else {}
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
            raise BadRequest(self._refusal(f"{error} {body.get('message', '')}"))
        raise self._unusable(status)

    def _down(self, reason: str, pause: timedelta = AFTER_A_FAULT) -> OpenAlexError:
        """Return the error, and make requests fail at once for a while, so that none waits."""
        self._limiter.hold(EVERYTHING, pause)
        self._limiter.hold(_OPTIONAL, AFTER_BEING_SLOW)
        return OpenAlexError(reason)


def _retry_after(reply: Response) -> float:
    seconds = retry_after(reply.headers)
    return 1 if seconds is None else seconds


def _is_out_of_credit(reply: Response, reason: object) -> bool:
    """Whether a 429 is for the day's credits. If it gives no reason, a long wait shows that."""
    if reason:
        return reason == "daily_budget"
    return reply.headers.get("X-RateLimit-Remaining") == "0" and _retry_after(reply) > LONGEST_WAIT


def _out_of_credit(account: CreditAccount) -> OutOfCredit:
    more = "" if account.keyed else " A free OPENALEX_API_KEY gives ten times as many."
    return OutOfCredit(f"OpenAlex's credits for this are spent until midnight UTC.{more}")
