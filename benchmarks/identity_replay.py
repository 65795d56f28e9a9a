"""Read a folder of identity cases, and replay them as a user would meet them."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from bot.authors.identity import Decision, Profile, Work
from bot.authors.lines import Author
from bot.authors.names import Name, parse_name
from bot.errors import BadInput


@dataclass(frozen=True)
class Case:
    id: str
    name: Name
    stratum: str  # for scoring only
    known: tuple[Work, ...]
    candidates: tuple[tuple[Work, bool], ...]


class Step(NamedTuple):
    case: Case
    profile: Profile  # as it stood before this paper
    work: Work
    same: bool
    decision: Decision


class Score(NamedTuple):
    candidates: int
    precision: float  # of sure
    recall: float  # of sure and ask
    asked: float
    false_accepted: float  # share of other people's papers called sure


def load(folder: Path) -> tuple[list[Case], list[Work]]:
    try:
        works = {row["id"]: _work(row) for row in _rows(folder / "papers.jsonl.gz")}
        cases = [_case(row, works) for row in _rows(folder / "cases.jsonl.gz")]
    except (OSError, EOFError, ValueError, TypeError) as error:
        raise BadInput(f"Cannot read the cases in {folder}: {error}") from error
    except KeyError as error:
        raise BadInput(f"Cannot read the cases in {folder}: {error} is missing") from error
    return cases, list(works.values())


def _rows(path: Path) -> Iterator[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def _work(row: Any) -> Work:
    return Work(row["id"], row["title"], row["abstract"] or "", tuple(_authors(row["authors"])))


def _authors(printed: Iterable[str]) -> Iterator[Author]:
    for text in printed:
        try:
            yield Author(parse_name(text), ())
        except BadInput:
            continue  # a stray mark in an author list is nobody


def _case(row: Any, works: Mapping[str, Work]) -> Case:
    known = tuple(works[paper] for paper in row["known"])
    candidates = tuple((works[each["paper"]], each["same"]) for each in row["candidates"])
    return Case(row["case"], parse_name(row["name"]), row.get("stratum", "all"), known, candidates)


def replay(cases: Iterable[Case], decide: Callable[[Profile, Work], Decision]) -> Iterator[Step]:
    """A label reaches the profile only as the answer to a question."""
    for case in cases:
        profile = Profile(case.name, case.known)
        for work, same in case.candidates:
            decision = decide(profile, work)
            yield Step(case, profile, work, same, decision)
            if decision is Decision.SURE:
                profile = replace(profile, presumed=(*profile.presumed, work))
            elif decision is Decision.ASK and same:
                profile = replace(profile, known=(*profile.known, work))
            elif decision is Decision.ASK:
                profile = replace(profile, rejected=(*profile.rejected, work))


def score(steps: Sequence[Step]) -> Score:
    def share(flags: list[bool]) -> float:
        return sum(flags) / len(flags) if flags else float("nan")

    return Score(
        len(steps),
        share([step.same for step in steps if step.decision is Decision.SURE]),
        share([step.decision is not Decision.SKIP for step in steps if step.same]),
        share([step.decision is Decision.ASK for step in steps]),
        share([step.decision is Decision.SURE for step in steps if not step.same]),
    )


def table(steps: Sequence[Step]) -> str:
    lines = [
        "| Stratum | Candidates | Precision of sure | Recall of sure + ask | Share asked "
        "| False accepted |",
        "|---|---|---|---|---|---|",
    ]
    for stratum in sorted({step.case.stratum for step in steps}):
        count, *shares = score([step for step in steps if step.case.stratum == stratum])
        cells = [stratum, str(count), *(f"{each:.3f}".replace("nan", "-") for each in shares)]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
