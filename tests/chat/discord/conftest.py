import asyncio
from contextlib import asynccontextmanager

import pytest

from bot.chat.discord.platform import DiscordPlatform
from bot.messages import Card, Reply, note
from tests.standins.discord import DiscordStandIn
from tests.support import FakeClock


class SmallDesk:
    """Notes what it is asked. `reply` and `names` are values, or coroutine functions."""

    def __init__(self):
        self.requests, self.completions, self.installs = [], [], []
        self.reply, self.names = Reply((note("Noted."),)), []

    async def answer(self, request):
        self.requests.append(request)
        return await self.reply() if callable(self.reply) else self.reply

    async def suggest(self, command, typed, destination):
        self.completions.append((command, typed, destination))
        return await self.names() if callable(self.names) else self.names

    async def preview(self, link):
        return None if link.endswith("99999") else Card(title="A paper", url=link)

    async def set_installed(self, platform, workspace, installed):
        self.installs.append((platform, workspace, installed))


@pytest.fixture
async def discord():
    async with DiscordStandIn() as discord:
        yield discord


@pytest.fixture
def lab(discord):
    return discord.add_channel("lab")


@pytest.fixture
def ann(discord):
    return discord.add_user("ann")


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def platform(discord, clock):
    platform = DiscordPlatform(discord.token, discord.api_url, discord.gateway_url, clock=clock)
    yield platform
    await platform.close()


@pytest.fixture
def small_desk():
    return SmallDesk()


@pytest.fixture
def listening(discord, small_desk):
    @asynccontextmanager
    async def listening(platform):
        task = asyncio.create_task(platform.listen(small_desk))
        try:
            await discord.wait_for(lambda: platform.connected)
            await discord.connected()
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])
        await discord.wait_for(lambda: not discord.sessions)

    return listening


@pytest.fixture
async def desk(platform, listening, small_desk, lab):
    """A desk that is being listened for."""
    async with listening(platform):
        yield small_desk
