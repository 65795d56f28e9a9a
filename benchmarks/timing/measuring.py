"""Running real processes, and reporting what they cost."""

import asyncio
import json
import math
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

from benchmarks.timing.stores import CACHE

BYLINE = str(Path(sys.executable).with_name("byline"))
MB = 1_000_000
PROJECT = Path(__file__).parents[2]

# A child's peak memory starts at its parent's, so a small parent does the measuring.
_METER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
done = subprocess.run(sys.argv[2:], stdout=subprocess.PIPE, text=True)
assert str(done.returncode) in sys.argv[1].split(), done
output = done.stdout
wall = time.perf_counter() - began
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([wall, used.ru_utime + used.ru_stime, peak / 1e6, output]))
"""


class Size(NamedTuple):
    """The targets are for these defaults."""

    papers: int = 500_000
    destinations: int = 2000


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self):
        verdict = {None: "", True: "met", False: "MISSED"}[self.met]
        return f"| {self.work} | {self.measured} | {self.target} | {verdict} |"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.cpu:.2f} s CPU, {self.wall:.2f} s, {self.megabytes:.0f} MB"


def typical(costs):
    """The median times, and the highest memory."""
    wall, cpu, megabytes, output = zip(*costs, strict=True)
    return Cost(median(wall), median(cpu), max(megabytes), output[0])


def percentile(values, share):
    return sorted(values)[math.ceil(len(values) * share) - 1]


def cpu_seconds(process):
    used = process.cpu_times()
    return used.user + used.system


def _environment(url, settings):
    """None of the developer's own settings, and compiled modules, as an installation has."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    offline = {} if "BYLINE_ARXIV_URL" in settings else {"BYLINE_OFFLINE": "1"}
    ours = {"PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"), "BYLINE_DATABASE_URL": url}
    ours["BYLINE_RETENTION_DAYS"] = "36500"  # the large databases' papers are dated years back
    ours["PYTHONPATH"] = str(PROJECT)  # this checkout, whichever is installed
    return kept | ours | offline | settings


def served_by(arxiv):
    return {"BYLINE_ARXIV_URL": arxiv.url, "BYLINE_ARXIV_INTERVAL": "0"}


def run(*command, url="", statuses="0", **settings):
    metered = [sys.executable, "-c", _METER, statuses, *map(str, command)]
    env = _environment(url, settings)
    return Cost(*json.loads(subprocess.check_output(metered, env=env, cwd=CACHE, timeout=900)))


def poll(url, records, *files, new=True, **settings):
    """One `byline poll`, checked to have done the work that it is timed for."""
    cost = run(BYLINE, "poll", *files, url=url, **settings)
    changes = re.findall(r"([\d,]+) (?:new|withdrawn)", cost.output)
    assert f"Read {records:,} records" in cost.output, cost.output
    assert sum(int(n.replace(",", "")) for n in changes) == records * new, cost.output
    return cost


@asynccontextmanager
async def serving(url, **settings):
    """`byline run`, as a psutil.Process."""
    with TemporaryFile("w+") as log:
        env = _environment(url, settings)
        child = await asyncio.create_subprocess_exec(
            BYLINE, "run", env=env, cwd=CACHE, stdout=log, stderr=log
        )
        try:
            yield psutil.Process(child.pid)
        finally:
            if child.returncode is None:
                child.terminate()
            await child.wait()
            log.seek(0)
            sys.stderr.writelines([line for line in log if " info: " not in line][:20])
