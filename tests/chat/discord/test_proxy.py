"""Discord is reached through the environment's proxy."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from bot.chat.discord.platform import DiscordPlatform
from bot.messages import Fault, Post, SendError, note

POST = Post("key", "Today", (note("Hello"),))


@pytest.fixture
async def proxied(discord, monkeypatch):
    """What passes through a proxy, which leads to the stand-in alone."""
    requests = []

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                requests.append(data.decode("latin-1"))
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        requests.append(head := (await reader.readuntil(b"\r\n\r\n")).decode())
        if head.startswith("CONNECT"):
            writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            writer.close()
            return
        answers, onward = await asyncio.open_connection("127.0.0.1", urlsplit(discord.api_url).port)
        onward.write(head.encode())
        await asyncio.gather(copy(reader, onward), copy(answers, writer))

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(
            name, f"http://ann:s3cr3t@127.0.0.1:{server.sockets[0].getsockname()[1]}"
        )
    yield requests
    server.close()


async def test_posts_and_the_gateway_go_through_it(proxied, discord, platform, lab, listening):
    await platform.send(lab, POST)
    assert proxied and "Proxy-Authorization: Basic" in proxied[0]
    async with listening(platform):
        assert any("upgrade: websocket" in request.lower() for request in proxied)


async def test_no_proxy_is_honoured(proxied, discord, platform, lab, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    await platform.send(lab, POST)
    assert (len(discord.messages(lab)), proxied) == (1, [])


async def test_a_refusing_https_proxy_is_named_without_its_password(proxied, discord, lab, clock):
    secure = discord.api_url.replace("http:", "https:")
    platform = DiscordPlatform(discord.token, secure, discord.gateway_url, clock=clock)
    with pytest.raises(SendError) as caught:
        await platform.send(lab, POST)
    await platform.close()
    assert proxied[0].startswith("CONNECT 127.0.0.1:")
    assert caught.value.fault is Fault.LATER
    assert str(caught.value) == "The proxy refuses Discord (HTTP 403)."
