"""Fit the identity model, and cross-validate the whole procedure by name block."""

import argparse
import json
import sys
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.identity_replay import Case, Score, Step, load, replay, score, table
from bot.authors.identity import Census, Decision, MemoryCensus, Profile, Work, judge
from bot.authors.identity.evidence import Evidence, gather
from bot.authors.identity.model import Model
from bot.authors.identity.verdicts import decide
from bot.errors import BadInput

WEIGHTS = Path(__file__).resolve().parents[1] / "bot/authors/identity/weights.json"
FOLDS = 5
ROUNDS = 3
RIDGE = 0.1
# Inside the targets (0.10, 0.35 and 0.95), since new people always do a little worse.
PLAIN_ASKED, NAMESAKES_ASKED, RECALL = 0.085, 0.33, 0.96

Example = tuple[Step, Evidence]


def fit(cases: Sequence[Case], census: Census) -> Model:
    """Profiles grow from the model's own decisions, so fitting and replaying take turns."""
    steps = list(replay(cases, lambda profile, work: Decision.ASK))
    for round_ in range(ROUNDS):
        examples = [
            (step, gather(step.profile, step.work, signature, census))
            for step in steps
            if (signature := step.work.signature(step.profile.name))
        ]
        model = with_thresholds(regression(examples), examples)
        if round_ < ROUNDS - 1:
            steps = judged(cases, census, model)
    return model


def judged(cases: Sequence[Case], census: Census, model: Model) -> list[Step]:
    def decision(profile: Profile, work: Work) -> Decision:
        return judge(profile, work, census, model).decision

    return list(replay(cases, decision))


def regression(examples: Sequence[Example]) -> dict[str, float]:
    """Ridge logistic regression by Newton's method."""
    rows = [evidence.features() for _, evidence in examples]
    x = np.array([list(row.values()) for row in rows], dtype=float)
    y = np.array([step.same for step, _ in examples], dtype=float)
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (p * (1 - p))) @ x + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (y - p) - RIDGE * weights)
    return {term: round(float(weight), 3) for term, weight in zip(rows[0], weights, strict=True)}


def with_thresholds(weights: dict[str, float], examples: Sequence[Example]) -> Model:
    """The most cautious thresholds that keep within the aims for recall and for questions."""

    def outcome(model: Model, stratum: str) -> Score:
        chosen = ((step, seen) for step, seen in examples if step.case.stratum == stratum)
        return score(
            [step._replace(decision=decide(seen, model).decision) for step, seen in chosen]
        )

    model = Model(weights, sure_from=0.9, sure_alone_from=1.0, skip_below=0.0)
    for percent in range(99, 69, -1):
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


def cross_validate(cases: Sequence[Case], census: Census) -> dict[str, list[Step]]:
    """Each fold is judged by weights and thresholds from the others, also with no index."""
    held_out: dict[str, list[Step]] = {"Full index": [], "Empty index": []}
    for fold in range(FOLDS):
        model = fit([case for case in cases if fold_of(case) != fold], census)
        unseen = [case for case in cases if fold_of(case) == fold]
        held_out["Full index"] += judged(unseen, census, model)
        held_out["Empty index"] += judged(unseen, MemoryCensus(), model)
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
    census = MemoryCensus(works)
    for heading, steps in cross_validate(cases, census).items():
        print(f"{heading}, cross-validated\n\n{table(steps)}\n")
    text = json.dumps(asdict(fit(cases, census)), indent=2)
    print(text)
    if arguments.write:
        WEIGHTS.write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
