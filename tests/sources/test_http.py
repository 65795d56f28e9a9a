import asyncio
from contextlib import aclosing
from datetime import UTC, datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.sources.http import Cause, Http, NoReply, retry_after


@pytest.fixture
async def server():
    async def answer(request):
        server.asked.append(request.raw_path)
        if request.path == "/moved":
            raise web.HTTPFound(request.query.get("to", "/moved"))
        if request.path == "/cut":
            request.transport.abort()
        while request.path == "/hang" and request.transport:
            await asyncio.sleep(0.01)
        return web.Response(text="[1, 2]")

    async with RawTestServer(answer) as server:
        server.asked, server.url = [], str(server.make_url("")).rstrip("/")
        yield server


async def get(url, seconds=30, most_bytes=100, **options):
    async with aclosing(Http({}, most_bytes, keeps_alive=False)) as http:
        return await http.request(url, seconds, **options)


async def test_a_body_over_the_limit_is_not_kept(server):
    assert (await get(server.url, most_bytes=6)).json == [1, 2]
    assert (await get(server.url, most_bytes=5)).body is None


async def test_an_address_is_sent_as_it_is_spelt(server):
    await get(f"{server.url}/a%2Fb?sig=%7e%2f")
    assert server.asked == ["/a%2Fb?sig=%7e%2f"]


async def test_only_allowed_redirects_are_followed_and_not_for_ever(server):
    def allowed(old, new):
        return new.path != "/closed"

    assert (await get(f"{server.url}/moved?to=/open")).status == 302
    assert (await get(f"{server.url}/moved?to=/closed", may_redirect=allowed)).status == 302
    assert len(server.asked) == 2
    assert (await get(f"{server.url}/moved?to=/open", may_redirect=allowed)).status == 200
    assert (await get(f"{server.url}/moved", may_redirect=allowed)).status == 302
    assert len(server.asked) == 7


@pytest.mark.parametrize(
    ("path", "seconds", "cause"), [("cut", 30, Cause.BROKE_OFF), ("hang", 0.2, Cause.TIMED_OUT)]
)
async def test_a_failure_does_not_carry_the_address(server, path, seconds, cause):
    with pytest.raises(NoReply) as caught:
        await get(f"{server.url}/{path}?key=secret", seconds)
    assert caught.value.cause is cause
    assert caught.value.__context__ is None
    assert "secret" not in f"{caught.value!r} {vars(caught.value)}"


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("1.5", 1.5),
        ("9" * 400, 86_400),
        ("Thu, 01 Jan 2026 00:00:40 GMT", 40),
        ("Wed, 31 Dec 2025 00:00:00 GMT", 0),
        *((header, None) for header in ("", "soon", "-1", "nan")),
    ],
)
def test_retry_after_is_a_number_or_a_date(header, seconds):
    assert retry_after({"Retry-After": header}, datetime(2026, 1, 1, tzinfo=UTC)) == seconds
