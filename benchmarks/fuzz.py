"""Coverage-guided fuzzing of the parsers that Byline wrote. It needs atheris, from pip.

python -m benchmarks.fuzz TARGET [--minutes 10]

Minutes are CPU time. A parser may refuse its input with BadInput. Any other exception, a broken
property or an input that takes over two seconds is a finding: it is printed once for each place
that it comes from, the run goes on, and the exit status is 1.
"""

import argparse
import os
import sys
import time
import traceback
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import mkdtemp

import atheris

with atheris.instrument_imports(include=["bot"]):
    from bot.authors.lines import parse_authors
    from bot.authors.names import parse_name
    from bot.base.dates import parse_coming_day
    from bot.base.schedules import parse_period, parse_schedule
    from bot.commands.arguments import checked
    from bot.commands.catalog import COMMANDS
    from bot.commands.parsing import parse_command
    from bot.errors import BadInput
    from bot.features.reading_group.timetable import parse_meeting
    from bot.messages import Call
    from bot.query import parse_query
    from bot.text.tex import readable
    from storage.records import Paper

SLOW_SECONDS = 2
NOW = datetime(2026, 3, 28, 12, tzinfo=UTC)
PAPER = Paper("2611.00001", 1, r"$B \to K$ and Ly$\alpha$", "Ada Quill", "DES tides.", ("hep-ph",))


def authors(text):
    assert all(author.name.display.strip() for author in parse_authors(text))
    assert parse_name(text).display.strip()


def tex(text):
    assert "\n" not in readable(text)


def queries(text):
    for phrases in (False, True):
        with suppress(BadInput):
            query = parse_query(text, phrases=phrases)
            assert query.key
            if query.matches(PAPER):
                query.rank(PAPER)


def schedules(text):
    with suppress(BadInput):
        parse_period(text)
    with suppress(BadInput):
        assert parse_coming_day(text, date(2026, 3, 28)) > date(2026, 3, 28)
    with suppress(BadInput):
        parse_meeting(text, "UTC")
    schedule = parse_schedule(text, "Europe/Berlin")
    assert schedule.next_after(NOW) >= NOW
    assert parse_schedule(schedule.when, schedule.zone) == schedule


def commands(text):
    call = parse_command(text)
    call = checked(call, COMMANDS[call.command])
    assert Call.decode(call.encode()) == call


SEEDS = {
    authors: [
        r"Z. Mar\'en (1 and 2), Bo van Fenn Jr. and A. Quill, for the ARA Collaboration ((1) MIT)",
        "Quill, Ada B., PhD; {de la Cruz}, I. 0001 et al.",
    ],
    tex: [r"$z\sim5$, \ion{H}{ii} at $10^{-3}\,M_\odot$ \frac{a}{b} {\bf L\'evy} \url{a_b} ``x''"],
    queries: ['"test-time scaling" OR DES; au:Quill ti:f(R) cat:cs.CL -word -"two words" B→K'],
    schedules: [
        "weekdays 8:30am Europe/Berlin",
        "mon-fri noon",
        "every other thu 15:00",
        "5 Jan",
        "2w",
    ],
    commands: [command.example for command in COMMANDS.values()],
}


def main():
    targets = {target.__name__: target for target in SEEDS}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("target", choices=targets)
    parser.add_argument("--minutes", type=float, default=10)
    given = parser.parse_args()
    target, found, runs = targets[given.target], set(), 0

    def report(place, text):
        if place not in found:
            found.add(place)
            print(f"{place}: {text!r}", flush=True)

    def try_one(data):
        nonlocal runs
        text, began = data.decode(errors="ignore"), time.process_time()
        try:
            target(text)
        except BadInput:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            report(f"{type(error).__name__} at {frame.filename}:{frame.lineno}", text)
        if time.process_time() - began > SLOW_SECONDS:
            report("Slow", text)
        runs += 1
        if began > 60 * given.minutes:
            print(f"{given.target}: {runs:,} inputs, {len(found)} findings", flush=True)
            os._exit(bool(found))  # libFuzzer takes any other exit for a crash

    corpus = Path(mkdtemp(prefix="byline-fuzz-"))
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_text(seed, encoding="utf-8")
    atheris.Setup([sys.argv[0], str(corpus), "-max_len=400", "-seed=1", "-verbosity=0"], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
