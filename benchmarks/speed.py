"""Byline's speed against its targets. docs/performance.md explains the method.

With no SECTION, all of them run.
"""

import argparse
import platform
import sqlite3
import sys

import psutil

from benchmarks.timing import large, polls, service
from tests.support import DATA

SECTIONS = {
    "start": polls.start,
    "poll": polls.poll,
    "follows": polls.follows,
    "sqlite": large.on_sqlite,
    "postgres": large.on_postgres,
    "acks": service.acknowledgements,
    "digests": service.digests,
    "idle": service.idle,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    chosen = parser.parse_args().sections or SECTIONS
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
        for row in SECTIONS[name]():
            print(row, flush=True)


if __name__ == "__main__":
    main()
