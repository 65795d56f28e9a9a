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
    from bot.commands.catalog import CALLABLE, COMMANDS
    from bot.commands.parsing import parse_command
    from bot.errors import BadInput
    from bot.features.reading_group.timetable import parse_meeting
    from bot.messages import Call
    from bot.papers.pages.outline import MAX_OUTLINE_BYTES, Outline, UnreadablePage
    from bot.papers.pages.reader import read_page
    from bot.papers.revisions.body import compare_bodies
    from bot.query import parse_query
    from bot.text.tex import readable
    from storage.records import Paper
    from tests.pages import page, prose, section, table, theorem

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
    call = checked(call, CALLABLE[call.command])
    assert Call.decode(call.encode()) == call


def pages(text):
    try:
        outline = read_page(text.encode(), UNTITLED)
    except UnreadablePage:
        return
    assert len(outline.pack()) <= MAX_OUTLINE_BYTES
    assert Outline.unpack(outline.pack()) == outline
    same = compare_bodies(outline, outline)
    assert not same or same.account() == ["text barely changed"]
    for body in filter(None, (compare_bodies(outline, OUTLINE), compare_bodies(OUTLINE, outline))):
        assert 0 <= body.as_json()["new_text"] <= 1
        assert body.account() and "\n" not in "".join(body.account())


UNTITLED = Paper("2611.00001", 1, "", "Ada Quill, Bo Fenn")  # so that any page passes for its own
BODY = section("1", "Tides", prose(1, 60), table(1, "Ebb", "1.5", "2,000"), theorem(1, "Ebb", 2))
FRONT = (
    '<div class="ltx_authors"><span class="ltx_personname">Ada Quill<sup>1</sup>, Bo Fenn<br>'
    '<sup>1</sup>Dept. of Tides, Harbour University, UK</span></div><p class="ltx_p">Our code is '
    '<a href="https://github.com/a/b">here</a> <cite class="ltx_cite"><a href="#bib.bib1" '
    'class="ltx_ref">1</a></cite>. <math alttext="x^2"></math></p><figure class="ltx_figure">'
    '<img class="ltx_graphics" src="x1.png"><figcaption>Ebb</figcaption></figure>'
    '<li id="bib.bib1" class="ltx_bibitem">C. Marsh. Caches. arXiv:2301.00001, doi:10.1000/x</li>'
)
OUTLINE = read_page(page(BODY), UNTITLED)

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
    pages: [page(part).decode() for part in (BODY, FRONT, FRONT + BODY)],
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
    longest = f"-max_len={4000 if target is pages else 400}"
    atheris.Setup([sys.argv[0], str(corpus), longest, "-seed=1", "-verbosity=0"], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
