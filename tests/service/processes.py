"""Real `byline` processes that can reach nothing but the stand-ins."""

import asyncio
import os
import signal
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAIN = "from bot.cli.main import main; main()"


class Process:
    def __init__(self, process, log):
        self._process, self._log = process, log
        self.pid = process.pid

    @property
    def running(self):
        return self._process.returncode is None

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    async def status(self, timeout=120):
        return await asyncio.wait_for(self._process.wait(), timeout)

    def send_signal(self, number):
        with suppress(ProcessLookupError):
            if self.running:
                os.kill(self.pid, number)

    async def stop(self, number=signal.SIGTERM):
        self.send_signal(number)
        return await self.status()


class Processes:
    """Whatever still runs at the end is killed."""

    def __init__(self, folder, database_url, arxiv_url=None, **env):
        self.started = []
        self._folder = folder  # as the working directory, it keeps a developer's .env out
        self._numbers = count(1)
        self._env = {
            "PYTHONPATH": str(ROOT),
            "HOME": str(folder),
            "BYLINE_DATABASE_URL": database_url,
            **({"BYLINE_ARXIV_URL": arxiv_url} if arxiv_url else {"BYLINE_OFFLINE": "1"}),
            **({"BYLINE_ARXIV_INTERVAL": "0.01"} if arxiv_url else {}),
            **env,
        }

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await asyncio.gather(*(process.stop(signal.SIGKILL) for process in self.started))

    async def start(self, *arguments, prelude="", **env):
        """`prelude` is Python that runs first, to set a limit."""
        log = self._folder / f"process-{next(self._numbers)}.log"
        with log.open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-c", f"{prelude}\n{MAIN}", *arguments),
                env=self._env | env,
                cwd=self._folder,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.started.append(Process(process, log))
        return self.started[-1]

    async def run(self, *arguments, **options):
        """The exit status, and all that it printed."""
        process = await self.start(*arguments, **options)
        return await process.status(), process.output

    def tracebacks(self):
        return [process.output for process in self.started if "Traceback" in process.output]


async def until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        await asyncio.sleep(0.02)
