"""Replay a folder of identity cases through Byline's judge, with the shipped weights."""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.identity_frequencies import MemoryFrequencies
from benchmarks.identity_replay import load, replay, table, with_fewer_affiliations
from bot.authors.namesakes import judge
from bot.errors import BadInput


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cases.jsonl.gz and papers.jsonl.gz")
    parser.add_argument("--decisions", type=Path, help="write one JSON line per candidate here")
    parser.add_argument(
        "--no-answers", action="store_true", help="reveal no label, and score what is posted"
    )
    parser.add_argument(
        "--without-affiliations",
        type=float,
        default=0.0,
        metavar="SHARE",
        help="take the affiliations off this share of the papers, from 0 to 1",
    )
    arguments = parser.parse_args()
    try:
        cases, works = load(arguments.folder)
    except BadInput as error:
        parser.exit(2, f"{error}\n")
    cases = with_fewer_affiliations(cases, arguments.without_affiliations)
    frequencies = MemoryFrequencies(works)
    answers = not arguments.no_answers
    steps = list(replay(cases, lambda profile, work: judge(profile, work, frequencies), answers))
    print(table(steps, answers))
    if arguments.decisions:
        field = "decision" if answers else "posted"
        rows = ({"case": s.case.id, "paper": s.work.id, field: getattr(s, field)} for s in steps)
        try:
            arguments.decisions.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        except OSError as error:
            parser.exit(2, f"Cannot write {arguments.decisions}: {error.strerror}\n")


if __name__ == "__main__":
    main()
