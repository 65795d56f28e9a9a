"""Fit the identity model, and cross-validate it by name block."""

import argparse
import json
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.common_names import HELD_OUT, PEOPLE, START, read_days
from benchmarks.identity_frequencies import MemoryFrequencies
from benchmarks.identity_replay import Case, Step, load, replay, table, with_fewer_affiliations
from bot.authors.names import parse_name
from bot.authors.namesakes import (
    AuthoredPaper,
    Decision,
    KnownPerson,
    NameFrequencies,
    likely_people,
    work_of,
)
from bot.authors.namesakes.evidence import Gatherer, Signals
from bot.authors.namesakes.model import LogisticModel, arxiv_odds, unfitted
from bot.authors.namesakes.verdicts import decide
from bot.errors import BadInput
from bot.identity.learning import PAPERS_PER_NAME

WEIGHTS = Path(__file__).resolve().parents[1] / "bot/authors/namesakes/weights.json"
FOLDS = 5
RIDGE = 0.3
LONG = 8  # candidates; a longer case counts for less than its papers
INDEXED_DAYS = (365, 90, 7)
ON_ARXIV = "arXiv"


class Example(NamedTuple):
    step: Step
    evidence: Signals | None  # None if no author has the name


def signals(
    profile: KnownPerson, work: AuthoredPaper, frequencies: NameFrequencies
) -> Signals | None:
    if not (signature := work.signature(profile.name)):
        return None
    gatherer = Gatherer(profile, frequencies)
    found = gatherer.signals(work, signature)
    return replace(found, subject=gatherer.subject(work), bridged=gatherer.bridged(work))


def examples(cases: Sequence[Case], frequencies: NameFrequencies, answers: bool) -> list[Example]:
    """With `answers`, a common name's papers that have no known co-author are asked about."""
    seen: list[Signals | None] = []

    def verdict(profile: KnownPerson, work: AuthoredPaper) -> Decision:
        seen.append(found := signals(profile, work, frequencies))
        return (
            Decision.ASK if found and found.common and not found.coauthors.links else Decision.SURE
        )

    steps = list(replay(cases, verdict, answers))
    return [Example(*pair) for pair in zip(steps, seen, strict=True)]


def arxiv_examples(path: Path, indexed_days: int) -> Iterator[Example]:
    """The replay of common_names.py, without a database and without the names held out."""
    first = START - timedelta(days=indexed_days)
    dated = [(day, work_of(paper)) for day, its in read_days(path).items() for paper in its]
    frequencies = MemoryFrequencies(work for day, work in dated if day >= first)
    for person in (each for each in PEOPLE if each["name"] not in HELD_OUT):
        name, told = parse_name(person["name"]), set(person["known"])
        its = [(day, work) for day, work in dated if name.key in work.full_names]
        seen = [work for day, work in its if first <= day < START or work.id in told]
        teams = (each.works for each in likely_people(name, seen, frequencies))
        known = tuple(work for team in teams if any(w.id in told for w in team) for work in team)
        case = Case(known[0].id, name, f"{ON_ARXIV}, {indexed_days} days", known, ())
        for work in (work for day, work in its if day >= START):
            seen.append(work)
            if work.id not in person["undecided"]:
                profile = KnownPerson(name, known, others=seen[-PAPERS_PER_NAME:])
                step = Step(case, profile, work, work.id in person["theirs"], Decision.ASK)
                yield Example(step, signals(profile, work, frequencies))


def fit(examples: Sequence[Example]) -> LogisticModel:
    """Fit the weights, on top of the terms set by hand."""
    steps, seen = zip(*(each for each in examples if each.evidence), strict=True)
    rows = [evidence.features() for evidence in seen]
    x = np.array([list(row.values()) for row in rows], dtype=float)
    y = np.array([step.same for step in steps], dtype=float)
    on_arxiv = np.array([step.case.stratum.startswith(ON_ARXIV) for step in steps])
    fixed = [unfitted(e) for e in seen] + on_arxiv * [arxiv_odds(e) for e in seen]
    worth = np.array([(LONG / max(LONG, len(step.case.candidates))) ** 0.5 for step in steps])
    weights = regress(x, y, fixed, worth)
    return LogisticModel({t: round(float(w), 3) for t, w in zip(rows[0], weights, strict=True)})


def regress(x, y, fixed=0.0, worth=1.0):
    """Ridge logistic regression by Newton's method."""
    weights = np.zeros(x.shape[1])
    for _ in range(15):
        p = 1 / (1 + np.exp(-x @ weights - fixed))
        curvature = (x.T * (worth * p * (1 - p))) @ x + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (worth * (y - p)) - RIDGE * weights)
    return weights


def fold_of(example: Example) -> int:
    return zlib.crc32(example.step.case.name.block.encode()) % FOLDS


def judged(example: Example, models: Sequence[LogisticModel]) -> Step:
    """Judge by the model that was fitted without this name's fold."""
    if not example.evidence:
        return example.step._replace(decision=Decision.SKIP)
    verdict = decide(example.evidence, models[fold_of(example)])
    return example.step._replace(decision=verdict.decision, probable=verdict.probable)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the identity set")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    try:
        cases, works = load(arguments.folder)
    except BadInput as error:
        parser.exit(2, f"{error}\n")
    frequencies = MemoryFrequencies(works)
    fewer, none = (with_fewer_affiliations(cases, share) for share in (0.25, 1))
    listings = arguments.folder / "common-names.jsonl.gz"
    unanswered = {
        "With affiliations": examples(cases, frequencies, False),
        "Without any": examples(none, frequencies, False),
        "Common names": [e for days in INDEXED_DAYS for e in arxiv_examples(listings, days)],
    }
    everything = [
        e for its in (*unanswered.values(), examples(fewer, frequencies, True)) for e in its
    ]
    unanswered["Without a quarter"] = examples(fewer, frequencies, False)
    unanswered["With an empty index"] = examples(cases, MemoryFrequencies(), False)
    models = [fit([e for e in everything if fold_of(e) != fold]) for fold in range(FOLDS)]
    for heading, its in unanswered.items():
        steps = [judged(example, models) for example in its]
        print(f"{heading}, no answers, cross-validated\n\n{table(steps, answers=False)}\n")
    text = json.dumps(fit(everything).weights, indent=2)
    print(text)
    if arguments.write:
        WEIGHTS.write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
