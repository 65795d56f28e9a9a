import asyncio
from contextlib import suppress

import pytest

from bot.chat.slack.platform import SlackPlatform
from bot.messages import Card, Reply, line, note
from tests.chat.slack.hosted import hosted  # noqa: F401
from tests.standins.slack import SlackStandIn


class SmallDesk:
    """Records what it is asked, and gives the reply that a test has set."""

    def __init__(self):
        self.reply = Reply((note("Done."),))
        self.open = asyncio.Event()
        self.open.set()
        self.requests, self.previews, self.installed, self.moves = [], [], [], []

    async def answer(self, request):
        self.requests.append(request)
        await self.open.wait()
        if isinstance(self.reply, Exception):
            raise self.reply
        return self.reply

    async def preview(self, link):
        self.previews.append(link)
        if "/abs/" not in link:
            return None
        return Card("<!here> *Quiet* Graphs", tag="2511.01234", lines=(line("Ann Lee"),))

    async def set_installed(self, platform, workspace, installed):
        self.installed.append((platform, workspace, installed))

    async def move(self, old, new):
        self.moves.append((old, new))


@pytest.fixture
async def slack():
    async with SlackStandIn() as slack:
        slack.settle = 0.01
        yield slack


@pytest.fixture
def platform(slack):
    return SlackPlatform(slack.bot_token, slack.app_token, slack.api_url)


@pytest.fixture
def channel(slack):
    return slack.add_channel("papers")


@pytest.fixture
def user(slack):
    return slack.add_user("ann", timezone="Europe/Berlin")


@pytest.fixture
async def start(slack):
    """Starts a listener, and gives its platform, desk and task."""
    tasks = []

    async def start():
        platform, desk = SlackPlatform(slack.bot_token, slack.app_token, slack.api_url), SmallDesk()
        tasks.append(asyncio.create_task(platform.listen(desk)))
        await slack.wait_for(lambda: platform.connected or tasks[-1].done())
        return platform, desk, tasks[-1]

    yield start
    for task in tasks:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


@pytest.fixture
async def desk(start):
    return (await start())[1]


@pytest.fixture
def ask(slack, desk, channel, user):
    return lambda text, **more: slack.command(text, **{"channel": channel, "user": user, **more})
