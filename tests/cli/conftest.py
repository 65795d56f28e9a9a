import asyncio
import gc
import logging
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO, TextIOWrapper

import pytest

from bot.cli.main import main
from tests.standins.arxiv import ArxivStandIn, rss_document
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn


@dataclass
class Result:
    status: int
    out: str
    err: str

    def refusal(self, status):
        """The one line that a failure prints."""
        assert (self.status, self.out, self.err.count("\n")) == (status, "", 1), self
        return self.err


class Shell:
    """Calling it runs `byline` in this process; `start` and `process` use a real one."""

    def __init__(self, monkeypatch, capsys, folder):
        self._monkeypatch, self._capsys, self._folder = monkeypatch, capsys, folder
        self.started = []

    def set(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, str(value))

    async def __call__(self, *words, stdin=b""):
        def run():
            with pytest.raises(SystemExit) as exit:
                main()
            return exit.value.code

        self._monkeypatch.setattr(sys, "argv", ["byline", *map(str, words)])
        self._monkeypatch.setattr(sys, "stdin", TextIOWrapper(BytesIO(stdin)))
        return Result(await asyncio.to_thread(run), *self._capsys.readouterr())

    async def ok(self, *words, **options):
        result = await self(*words, **options)
        assert result.status == 0, result
        return result.out

    def feed(self, *papers):
        path = self._folder / "feed.xml"
        path.write_bytes(rss_document(papers, datetime.now(UTC).date()))
        return path

    async def start(self, *words, stdout=PIPE, stderr=PIPE, env=()):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", "from bot.cli.main import main; main()", *words),
            stdin=DEVNULL,
            stdout=stdout,
            stderr=stderr,
            env={**os.environ, "PYTHONUNBUFFERED": "", **dict(env)},
        )
        self.started.append(process)
        return process

    async def process(self, *words, **options):
        process = await self.start(*words, **options)
        out, err = await process.communicate()
        return Result(process.returncode, (out or b"").decode(), (err or b"").decode())


def loggers():
    named = logging.root.manager.loggerDict.values()
    return [logging.root, *(log for log in named if isinstance(log, logging.Logger))]


@pytest.fixture
async def byline(clean_environment, monkeypatch, capsys, tmp_path, database_url):
    monkeypatch.chdir(tmp_path)  # away from a developer's .env
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    # What an entry point may do to its own process must not reach other tests.
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(gc, "freeze", lambda: None)
    threshold, levels = gc.get_threshold(), {log: log.level for log in loggers()}
    shell = Shell(monkeypatch, capsys, tmp_path)
    shell.set(BYLINE_OFFLINE=1, BYLINE_DATABASE_URL=database_url)
    yield shell
    logging.captureWarnings(False)
    gc.set_threshold(*threshold)
    for log in loggers():
        if log.level != (level := levels.get(log, logging.NOTSET)):
            log.setLevel(level)  # which clears the cache of every logger
    for process in shell.started:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


@pytest.fixture
async def arxiv(byline):
    async with ArxivStandIn(today=datetime.now(UTC).date()) as arxiv:
        byline.set(BYLINE_OFFLINE=0, BYLINE_ARXIV_URL=arxiv.url, BYLINE_ARXIV_INTERVAL=0)
        yield arxiv


@pytest.fixture
async def slack(byline):
    async with SlackStandIn() as slack:
        byline.set(**slack.env)
        yield slack


@pytest.fixture
async def discord(byline):
    async with DiscordStandIn(validate=False) as discord:
        byline.set(**discord.env)
        yield discord
