"""Discord's REST API through discord.py: one attempt a request, and SendError for any failure."""

import asyncio
from datetime import datetime, timedelta
from typing import Any

import aiohttp
import discord
from aiohttp.helpers import get_env_proxy_for_url
from discord.http import HTTPClient, Route
from yarl import URL

from bot.base.clock import Clock
from bot.chat.discord.faults import BAD_TOKEN, DiscordRefusal
from bot.messages import Fault, SendError
from bot.sources.http import LONGEST_RETRY_AFTER, retry_after

# After a time-out the SDK may still wait out a rate-limit bucket, and both must fit in a minute.
TIMEOUT = 25.0
LONGEST_BUCKET_WAIT = 30.0
SHORT_WAIT = 5.0
TRIES_WHEN_LIMITED = 3


def proxy_options() -> dict[str, Any]:
    """The proxy that HTTPS_PROXY and NO_PROXY give for Discord. The SDK reads neither."""
    try:
        proxy, auth = get_env_proxy_for_url(URL(Route.BASE))
    except LookupError:
        return {}
    return {"proxy": str(proxy), "proxy_auth": auth}


class DiscordApi:
    def __init__(self, token: str, clock: Clock) -> None:
        self._token = token
        self._clock = clock
        self._http: HTTPClient | None = None
        self._user_id = ""
        self._logging_in = asyncio.Lock()
        self._all_limited_until: datetime | None = None

    async def user_id(self) -> str:
        """The bot's own id. Logs in if that is still to do."""
        await self._session()
        return self._user_id

    async def request(self, route: Route, **options: Any) -> Any:
        deadline = asyncio.get_running_loop().time() + TIMEOUT
        http = await self._session()
        try:
            async with asyncio.timeout_at(deadline):
                return await self._within_rate(http, route, options)
        except _FAILURES as error:
            raise _translate(error) from error

    async def close(self) -> None:
        http, self._http = self._http, None
        if http:
            await http.close()

    async def _within_rate(self, http: HTTPClient, route: Route, options: dict[str, Any]) -> Any:
        """Send a request, and retry a short 429: only then is it certain that nothing happened."""
        tries = 0
        while True:
            try:
                self._check_global_limit()
                return await http.request(route, **options)
            except DiscordRefusal as refusal:
                tries += 1
                wait = refusal.retry_after
                if wait is None or wait > SHORT_WAIT or tries == TRIES_WHEN_LIMITED:
                    raise
            await self._clock.sleep(wait)

    def _check_global_limit(self) -> None:
        if self._all_limited_until and self._all_limited_until > (now := self._clock.now()):
            raise DiscordRefusal(429, 0, "", (self._all_limited_until - now).total_seconds())

    async def _session(self) -> HTTPClient:
        try:
            async with asyncio.timeout(TIMEOUT), self._logging_in:
                self._http = self._http or await self._log_in()
                return self._http
        except (*_FAILURES, DiscordRefusal) as error:
            failure = _translate(error)
            if failure.fault is Fault.INSTALLATION:
                raise failure from None
            raise SendError(Fault.LATER, str(failure), failure.retry_after) from error

    async def _log_in(self) -> HTTPClient:
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise discord.LoginFailure
        self._check_global_limit()
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(self._forestall_retry)
        http = HTTPClient(
            asyncio.get_running_loop(),
            http_trace=trace,
            max_ratelimit_timeout=LONGEST_BUCKET_WAIT,
            **proxy_options(),
        )
        try:
            user: Any = await http.static_login(self._token)
            if not isinstance(user, dict) or "id" not in user:
                raise SendError(Fault.LATER, "What answered at Discord's address is not Discord.")
        except BaseException:
            await http.close()
            raise
        self._user_id = str(user["id"])
        return http

    async def _forestall_retry(
        self, _session: object, _context: object, end: aiohttp.TraceRequestEndParams
    ) -> None:
        """Raise before the SDK sees a 5xx or 429, as it has no switch for its own retries.

        It would repeat a post that may have landed, and if cancelled while waiting out a global
        limit it would block every later request for good.
        """
        response = end.response
        if response.status != 429 and response.status < 500:
            return
        async with response:
            if response.status != 429:
                raise DiscordRefusal(response.status, 0, "")
            try:
                body = await response.json(content_type=None)
                wait = float(body["retry_after"])
            except (ValueError, KeyError, TypeError):
                # Cloudflare's ban page, which bars all routes.
                asked = retry_after(response.headers, self._clock.now())
                body, wait = {"global": True}, 60.0 if asked is None else asked
        wait = min(wait, LONGEST_RETRY_AFTER) if wait > 0 else 0.0
        if body.get("global"):
            self._all_limited_until = self._clock.now() + timedelta(seconds=wait)
        raise DiscordRefusal(429, body.get("code", 0), "", wait)


# ValueError is a body that claims to be JSON and is not.
_FAILURES = (discord.DiscordException, aiohttp.ClientError, OSError, ValueError)


def _translate(error: BaseException) -> SendError:
    match error:
        case SendError():
            return error
        case discord.LoginFailure():
            return SendError(Fault.INSTALLATION, BAD_TOKEN)
        case discord.RateLimited():
            return DiscordRefusal(429, 0, "", error.retry_after)
        case discord.HTTPException():
            return DiscordRefusal(error.status, error.code, error.text)
        case aiohttp.ClientHttpProxyError():
            return SendError(Fault.LATER, f"The proxy refuses Discord (HTTP {error.status}).")
        case aiohttp.ClientConnectorError() | aiohttp.InvalidURL():
            return SendError(Fault.LATER, f"Discord cannot be reached ({error}).")
        case TimeoutError():
            return SendError(Fault.UNKNOWN, "Discord did not answer in time.")
    return SendError(Fault.UNKNOWN, "The connection to Discord broke before it answered.")
