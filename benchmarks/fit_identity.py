"""Fit the identity model, and cross-validate the whole procedure by name block."""

import argparse
import json
import sys
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.identity_frequencies import MemoryFrequencies
from benchmarks.identity_replay import Case, Score, Step, load, replay, score, table
from bot.authors.namesakes import (
    AuthoredPaper,
    Decision,
    KnownPerson,
    NameFrequencies,
    Verdict,
    judge,
)
from bot.authors.namesakes.evidence import Signals, gather_in_steps
from bot.authors.namesakes.model import LogisticModel
from bot.authors.namesakes.verdicts import decide
from bot.errors import BadInput

WEIGHTS = Path(__file__).resolve().parents[1] / "bot/authors/namesakes/weights.json"
FOLDS = 5
ROUNDS = 2
RIDGE = 0.3
LONG = 8  # candidates
# Inside the targets (0.10, 0.35 and 0.95), since new people always do a little worse.
PLAIN_ASKED, NAMESAKES_ASKED, RECALL = 0.085, 0.33, 0.96

Example = tuple[Step, Signals]


def fit(cases: Sequence[Case], frequencies: NameFrequencies) -> LogisticModel:
    """Profiles grow from the model's own decisions, so fitting and replaying take turns."""
    model = None
    for _ in range(ROUNDS):
        answered, unanswered = (examples(cases, frequencies, model, each) for each in (True, False))
        model = with_thresholds(regression(answered + unanswered), answered)
    return model


def examples(
    cases: Sequence[Case], frequencies: NameFrequencies, model: LogisticModel | None, answers: bool
) -> list[Example]:
    """Each candidate with its evidence. Without a model, every paper is asked about."""
    seen: list[Signals | None] = []

    def verdict(profile: KnownPerson, work: AuthoredPaper) -> Verdict | Decision:
        signature = work.signature(profile.name)
        steps = gather_in_steps(profile, work, signature, frequencies) if signature else [None]
        *_, evidence = steps
        seen.append(evidence)
        return decide(evidence, model) if evidence and model else Decision.ASK

    steps = list(replay(cases, verdict, answers))
    return [(step, evidence) for step, evidence in zip(steps, seen, strict=True) if evidence]


def regression(examples: Sequence[Example]) -> dict[str, float]:
    """Ridge logistic regression by Newton's method. A long case counts for less than its papers."""
    rows = [evidence.features() for _, evidence in examples]
    x = np.array([list(row.values()) for row in rows], dtype=float)
    y = np.array([step.same for step, _ in examples], dtype=float)
    worth = np.array([min(1, (LONG / len(step.case.candidates)) ** 0.5) for step, _ in examples])
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (worth * p * (1 - p))) @ x + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (worth * (y - p)) - RIDGE * weights)
    return {term: round(float(weight), 3) for term, weight in zip(rows[0], weights, strict=True)}


def with_thresholds(weights: dict[str, float], examples: Sequence[Example]) -> LogisticModel:
    """The most cautious thresholds that keep within the aims for recall and for questions."""

    def outcome(model: LogisticModel, stratum: str) -> Score:
        chosen = ((step, seen) for step, seen in examples if step.case.stratum == stratum)
        return score(
            [step._replace(decision=decide(seen, model).decision) for step, seen in chosen]
        )

    model = LogisticModel(weights, sure_from=0.9, sure_alone_from=1.0, skip_below=0.0)
    for percent in range(99, 59, -1):
        model = replace(model, sure_alone_from=percent / 100)
        if outcome(model, "plain").asked <= PLAIN_ASKED:
            break
    for percent in range(30, -1, -1):
        model = replace(model, skip_below=percent / 100)
        if outcome(model, "namesakes").recall >= RECALL:
            break
    for percent in range(99, 69, -1):
        model = replace(model, sure_from=percent / 100)
        if outcome(model, "namesakes").asked <= NAMESAKES_ASKED:
            break
    return model


def fold_of(case: Case) -> int:
    return zlib.crc32(case.name.block.encode()) % FOLDS


def cross_validate(
    cases: Sequence[Case], frequencies: NameFrequencies
) -> dict[tuple[str, bool], list[Step]]:
    """Each fold is judged by weights and thresholds from the others, also with no index."""
    indexes = {"Full index": frequencies, "Empty index": MemoryFrequencies()}
    held_out: dict[tuple[str, bool], list[Step]] = defaultdict(list)
    for fold in range(FOLDS):
        model = fit([case for case in cases if fold_of(case) != fold], frequencies)
        unseen = [case for case in cases if fold_of(case) == fold]
        for answers, (heading, index) in product((False, True), indexes.items()):
            verdict = partial(judge, frequencies=index, model=model)
            held_out[heading, answers] += replay(unseen, verdict, answers)
    return held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cases.jsonl.gz and papers.jsonl.gz")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    try:
        cases, works = load(arguments.folder)
    except BadInput as error:
        parser.exit(2, f"{error}\n")
    frequencies = MemoryFrequencies(works)
    for (index, answers), steps in cross_validate(cases, frequencies).items():
        said = "every question answered" if answers else "no answers"
        print(f"{index}, {said}, cross-validated\n\n{table(steps, answers)}\n")
    text = json.dumps(asdict(fit(cases, frequencies)), indent=2)
    print(text)
    if arguments.write:
        WEIGHTS.write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
