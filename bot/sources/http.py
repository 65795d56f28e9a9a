"""HTTP requests, bounded in time and size, whose errors quote no address, header or body."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from functools import cached_property, partial
from itertools import count
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # both are slow to import, and most commands make no request
    import aiohttp
    from yarl import URL

MOST_REDIRECTS = 2  # a further one is returned as the reply
LONGEST_RETRY_AFTER = 86_400.0  # seconds

_REDIRECTS = (301, 302, 303, 307, 308)


class Cause(Enum):
    """Why there was no reply. Only after the last two can the request have arrived."""

    BAD_ADDRESS = auto()
    UNKNOWN_HOST = auto()
    UNREACHABLE = auto()
    CONNECTION_TIMED_OUT = auto()
    BAD_CERTIFICATE = auto()
    PROXY_REFUSES = auto()
    TIMED_OUT = auto()
    BROKE_OFF = auto()


class NoReply(Exception):
    """No whole reply arrived.

    If a connection failed, `host` is the server or proxy, and `detail` is the system's reason.
    They are not in the message, since a webhook's host is a secret. Otherwise `detail` is the name
    of the library's error.
    """

    def __init__(self, cause: Cause, detail: str = "", host: str = "") -> None:
        super().__init__(cause.name)
        self.cause, self.detail, self.host = cause, detail, host

    @property
    def timed_out(self) -> bool:
        return self.cause in (Cause.TIMED_OUT, Cause.CONNECTION_TIMED_OUT)


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes | None  # None if it was too long, or not wanted

    @cached_property
    def json(self) -> Any:
        """The parsed body, or None if it is not JSON."""
        try:
            return json.loads(self.body or b"")
        except (ValueError, RecursionError):
            return None


def retry_after(headers: Mapping[str, str], now: datetime | None = None) -> float | None:
    """Return the seconds that Retry-After asks for, as a number or a date, up to a day."""
    header = headers.get("Retry-After", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        seconds = float(header)
    else:
        try:
            until = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return None
        until = until.replace(tzinfo=until.tzinfo or UTC)
        seconds = (until - (now or datetime.now(UTC))).total_seconds()
    return min(max(seconds, 0.0), LONGEST_RETRY_AFTER)


@dataclass(repr=False)  # the headers may hold a key
class Http:
    """A session with one service. It opens with the first request."""

    headers: Mapping[str, str]
    most_bytes: int  # of a reply's body; with 0, none is read
    proxy: bool | str = False  # its address, or True to go by HTTPS_PROXY and NO_PROXY
    reads_errors: bool = False  # whether a body is read when the status is not 200
    unpacks: bool = True  # whether a gzipped body is unpacked
    keeps_alive: bool = True  # False gives each request a new connection, and a single try

    def __post_init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    async def request(
        self,
        address: str,
        seconds: float,
        post: object = None,
        *,
        params: Mapping[str, str] | None = None,
        connect_seconds: float | None = None,
        silent_seconds: float | None = None,
        may_redirect: "Callable[[URL, URL], bool] | None" = None,
    ) -> Response:
        """GET, or POST `post` as JSON, in at most `seconds`. Raises NoReply.

        An ASCII address is sent exactly as it is spelt, since a signature may cover it. A redirect
        takes the headers along, so it is followed only if `may_redirect(old, new)`.
        """
        import aiohttp
        from yarl import URL

        self._session = self._session or self._open()
        send = partial(
            self._session.request,
            "GET" if post is None else "POST",
            json=post,
            proxy=self.proxy if isinstance(self.proxy, str) else None,
            timeout=aiohttp.ClientTimeout(connect=connect_seconds, sock_read=silent_seconds),
            allow_redirects=False,
        )
        try:
            url = URL(address, encoded=address.isascii())
            url = url.with_query(params) if params else url
            async with asyncio.timeout(seconds):
                for redirects in count():
                    async with send(url) as reply:
                        moved = reply.status in _REDIRECTS and reply.headers.get("Location")
                        if moved and may_redirect and redirects < MOST_REDIRECTS:
                            url = url.join(URL(moved))
                            if may_redirect(reply.url, url):
                                continue
                        return Response(reply.status, reply.headers, await self._body(reply))
        except (aiohttp.ClientError, OSError, ValueError) as error:
            failure = no_reply(error)
        raise failure  # out here, so that it does not carry the library's error and its address

    async def aclose(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def _open(self) -> "aiohttp.ClientSession":
        import aiohttp

        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(force_close=not self.keeps_alive),
            headers={"User-Agent": _user_agent(), **self.headers},
            auto_decompress=self.unpacks,
            trust_env=self.proxy is True,
        )
        # aiohttp repeats a GET at once if the connection drops, which would bypass a rate
        # limiter. It has no public switch for that.
        session._retry_connection = self.keeps_alive
        return session

    async def _body(self, reply: "aiohttp.ClientResponse") -> bytes | None:
        if not (self.most_bytes and (reply.status == 200 or self.reads_errors)):
            return None
        body = bytearray()
        async for piece in reply.content.iter_any():
            body += piece
            if len(body) > self.most_bytes:
                return None
        return bytes(body)


def no_reply(error: Exception) -> NoReply:
    """Classify one of aiohttp's errors."""
    import aiohttp

    if isinstance(error, aiohttp.ClientSSLError):
        return NoReply(Cause.BAD_CERTIFICATE, str(error.os_error), error.host)
    if isinstance(error, aiohttp.ClientConnectorError):
        unknown = isinstance(error, aiohttp.ClientConnectorDNSError)
        code = error.errno or 0
        detail = os.strerror(code) if code > 0 else str(error.os_error)
        return NoReply(Cause.UNKNOWN_HOST if unknown else Cause.UNREACHABLE, detail, error.host)
    causes = {
        aiohttp.ClientHttpProxyError: Cause.PROXY_REFUSES,
        aiohttp.ConnectionTimeoutError: Cause.CONNECTION_TIMED_OUT,
        TimeoutError: Cause.TIMED_OUT,
        ValueError: Cause.BAD_ADDRESS,
    }
    cause = next((its for kind, its in causes.items() if isinstance(error, kind)), Cause.BROKE_OFF)
    return NoReply(cause, type(error).__name__)


def _user_agent() -> str:
    from importlib import metadata

    try:
        version = metadata.version("byline")
    except metadata.PackageNotFoundError:
        version = "dev"
    return f"Byline/{version} (paper alerts for Slack and Discord)"
