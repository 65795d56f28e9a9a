"""Byline with many workspaces, wired from its settings, in this process and on a fake clock."""

import asyncio
from contextlib import AsyncExitStack, suppress
from datetime import timedelta
from types import SimpleNamespace

import pytest

from bot.cli.wiring import App
from bot.commands.parsing import parse_command
from bot.harvest.poll import polling
from bot.messages import Request
from bot.service.health import serving
from bot.service.runner import Service
from bot.settings import Settings
from bot.sources.arxiv.reading import read_listing
from tests.standins.arxiv import rss_document
from tests.standins.postgres import free_port
from tests.standins.slack_workspaces import ManyWorkspaces
from tests.support import FakeClock


class Deployment:
    """One replica at a time, on one database."""

    def __init__(self, slack, clock, database_url, monkeypatch):
        self.slack, self.clock = slack, clock
        self._monkeypatch, self._stack = monkeypatch, AsyncExitStack()
        self._env = slack.hosting_env | {
            "BYLINE_DATABASE_URL": database_url,
            "BYLINE_OFFLINE": "1",
            "BYLINE_WORKSPACES": "any",
        }

    async def start(self, **env):
        """Start, in place of the one that runs. An empty value unsets a variable."""
        await self.stop()
        await self.slack.wait_for(lambda: not self.slack.sockets)
        with self._monkeypatch.context() as patch:
            for name, value in (self._env | env).items():
                patch.setenv(name, value)
            self.app = app = App(Settings())
        self._stack.push_async_callback(app.close)
        self.port, platform = free_port(), app.platform("slack")
        pages = platform.pages(app.desk, app.outbox.workspaces.admit) if app.hosts else []
        await self._stack.enter_async_context(serving(pages, "127.0.0.1", self.port, ""))
        self._stack.push_async_callback(_cancel, asyncio.create_task(platform.listen(app.desk)))
        periods = {"retention": timedelta(days=180), "arxiv_interval": timedelta(seconds=3)}
        self.service = Service(app.resources, app.outbox, app.desk, app.platforms(), **periods)
        await self.slack.connected()

    async def stop(self):
        await self._stack.aclose()

    async def join(self, team):
        """Returns a workspace that has installed Byline. Its ids are those of every other."""
        workspace = self.slack.add_workspace(team)
        workspace.lab = workspace.add_channel("lab")
        page = await self.slack.install(workspace, self.port)
        assert page.status == 200, page.html
        return workspace

    async def announce(self, *papers):
        async with polling(self.app.resources) as poll:
            await poll.read(read_listing(rss_document(papers, self.clock.now().date())))

    async def tick(self, **later):
        self.clock.advance(**later)
        await self.service.tick()
        await self.service.idle()

    async def in_terminal(self, command, to):
        return await self.app.say(Request(parse_command(command), to))


async def say(workspace, text):
    return await workspace.command(text, channel=workspace.lab, user=workspace.installer)


def links(workspace, channel=None):
    """The numbers of the papers that its channel's messages link to, as often as they do."""
    bodies = [str(message.body) for message in workspace.messages(channel or workspace.lab)]
    return [n for body in bodies for n in range(1, 10) if f"/abs/2611.0000{n}" in body]


async def _cancel(task):
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


@pytest.fixture
async def hosted(database, database_url, monkeypatch):
    clock = FakeClock()
    monkeypatch.setattr("bot.sources.resources.Clock", lambda: clock)
    async with ManyWorkspaces() as slack:
        slack.settle, slack.now = 0.01, lambda: clock.now().timestamp()
        monkeypatch.setattr("bot.chat.slack.api.time", SimpleNamespace(time=slack.now))
        deployment = Deployment(slack, clock, database_url, monkeypatch)
        await deployment.start()
        yield deployment
        await deployment.stop()
