"""Byline's speed against its targets. benchmarks/README.md explains the method.

With no SECTION, all of them run.
"""

import argparse
import platform
import sqlite3
import sys

import psutil

from benchmarks.timing import growth, large, polls, ranking, service
from benchmarks.timing.measuring import Size
from tests.support import DATA

SECTIONS = {
    "start": polls.start,
    "poll": polls.poll,
    "follows": polls.follows,
    "ranking": ranking.ranking,
    "growth": growth.growth,
    "sqlite": large.on_sqlite,
    "postgres": large.on_postgres,
    "acks": service.acknowledgements,
    "digests": service.digests,
    "idle": service.idle,
    "memory": service.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    full = Size()
    parser.add_argument("--papers", type=int, default=full.papers, help="in the large databases")
    parser.add_argument("--destinations", type=int, default=full.destinations, help="in a crowd")
    given = parser.parse_args()
    chosen, size = given.sections or SECTIONS, Size(given.papers, given.destinations)
    if size.papers < large.FEWEST or size.destinations < 2:
        parser.error(f"it takes at least {large.FEWEST:,} papers and 2 destinations")
    if unknown := set(chosen) - SECTIONS.keys():
        parser.error(f"there is no section called {unknown.pop()}")
    if not DATA.is_dir():
        sys.exit(f"The corpus is not in {DATA}.")
    print(
        f"{psutil.cpu_count()} cores ({platform.machine()}), load {psutil.getloadavg()[0]:.1f}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}\n"
    )
    print("| Work | Measured | Target | |\n|---|---|---|---|")
    for name in chosen:
        for row in SECTIONS[name](size):
            print(row, flush=True)


if __name__ == "__main__":
    main()
