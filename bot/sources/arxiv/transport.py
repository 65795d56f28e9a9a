"""One HTTP request, bounded in time and size."""

import os
from dataclasses import dataclass
from importlib import metadata

import aiohttp

from bot.sources.arxiv.document import too_large
from bot.sources.arxiv.fields import quoted
from bot.sources.arxiv.limits import MAX_REPLY_BYTES, QUICK_SILENCE_SECONDS
from bot.sources.arxiv.listing import TooSlow, Unreadable


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    retry_after: str
    body: bytes  # perhaps gzipped; empty unless the status is 200


class Transport:
    def __init__(self, stall: float, *, use_proxy: bool) -> None:
        self._stall = stall
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(force_close=True),
            headers={
                "User-Agent": f"Byline/{_version()} (paper alerts for Slack and Discord)",
                "Accept": "application/atom+xml, application/rss+xml, text/xml, */*;q=0.1",
                "Accept-Encoding": "gzip",
            },
            auto_decompress=False,  # the reader unpacks, within its limits
            trust_env=use_proxy,
        )
        # aiohttp repeats a GET at once if the connection drops, which would bypass the rate
        # limiter. It has no public switch for that.
        self._session._retry_connection = False

    async def get(
        self, url: str, params: dict[str, str], seconds: float, *, slow: bool = False
    ) -> Response:
        """Raises Unreadable when no whole reply arrives. A `slow` one may be silent for longer."""
        quick = min(self._stall, QUICK_SILENCE_SECONDS)
        silence = self._stall if slow else quick
        timeout = aiohttp.ClientTimeout(seconds, connect=quick, sock_read=silence)
        try:
            # A redirect would be a second request, and to an address that nobody chose.
            async with self._session.get(
                url, params=params, timeout=timeout, allow_redirects=False
            ) as reply:
                body = await _body(reply) if reply.status == 200 else b""
                return Response(reply.status, reply.headers.get("Retry-After", ""), body)
        except aiohttp.ConnectionTimeoutError:
            raise Unreadable("the connection timed out") from None
        except TimeoutError:
            raise TooSlow("it timed out") from None
        except aiohttp.ClientConnectorError as error:
            code = error.errno or 0
            plain = code > 0 and not isinstance(error, aiohttp.ClientSSLError)
            cause = os.strerror(code) if plain else quoted(str(error.os_error))
            raise Unreadable(f"{error.host} cannot be reached ({cause})") from None
        except aiohttp.InvalidURL:
            raise Unreadable(f"{url} is not a valid address") from None
        except (aiohttp.ClientError, OSError):
            raise Unreadable("the connection broke, leaving the reply truncated") from None

    async def close(self) -> None:
        await self._session.close()


async def _body(reply: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for piece in reply.content.iter_any():
        body += piece
        if len(body) > MAX_REPLY_BYTES:
            raise too_large(MAX_REPLY_BYTES)
    return bytes(body)


def _version() -> str:
    try:
        return metadata.version("byline")
    except metadata.PackageNotFoundError:
        return "dev"
