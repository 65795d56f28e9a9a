"""Read a folder of identity cases, and replay them as a user would meet them."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from bot.authors.lines import Author
from bot.authors.names import Name, parse_name
from bot.authors.namesakes import AuthoredPaper, Decision, KnownPerson, Verdict
from bot.errors import BadInput


@dataclass(frozen=True)
class Case:
    id: str
    name: Name
    stratum: str  # for scoring only
    known: tuple[AuthoredPaper, ...]
    candidates: tuple[tuple[AuthoredPaper, bool], ...]


class Step(NamedTuple):
    case: Case
    profile: KnownPerson  # as it stood before this paper
    work: AuthoredPaper
    same: bool
    decision: Decision
    probable: bool = False

    @property
    def posted(self) -> bool:
        return self.decision is Decision.SURE or self.probable


class Score(NamedTuple):
    candidates: int
    precision: float  # of sure
    recall: float  # of sure and ask
    asked: float
    false_accepted: float  # share of other people's papers called sure


class Posted(NamedTuple):
    """What a channel sees: the papers that are sure or probable."""

    candidates: int
    precision: float
    recall: float
    probable: float  # share of those posted
    false_accepted: float  # share of other people's papers posted


def load(folder: Path) -> tuple[list[Case], list[AuthoredPaper]]:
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


def _work(row: Any) -> AuthoredPaper:
    authors, places = tuple(_authors(row["authors"])), tuple(row.get("affiliations") or ())
    return AuthoredPaper(row["id"], row["title"], row["abstract"] or "", authors, (), places)


def _authors(printed: Iterable[str]) -> Iterator[Author]:
    for text in printed:
        try:
            yield Author(parse_name(text), ())
        except BadInput:
            continue  # a stray mark in an author list is nobody


def _case(row: Any, works: Mapping[str, AuthoredPaper]) -> Case:
    known = tuple(works[paper] for paper in row["known"])
    candidates = tuple((works[each["paper"]], each["same"]) for each in row["candidates"])
    return Case(row["case"], parse_name(row["name"]), row.get("stratum", "all"), known, candidates)


def replay(
    cases: Iterable[Case],
    decide: Callable[[KnownPerson, AuthoredPaper], Verdict | Decision],
    answers: bool = True,
) -> Iterator[Step]:
    """A label reaches the profile only as the answer to a question; without `answers`, never."""
    for case in cases:
        profile = KnownPerson(case.name, case.known)
        for work, same in case.candidates:
            said = decide(profile, work)
            verdict = said if isinstance(said, Verdict) else Verdict(said, 0.0, "")
            yield Step(case, profile, work, same, verdict.decision, verdict.probable)
            if verdict.decision is not Decision.ASK or not answers:
                profile = replace(profile, others=(*profile.others, work))
            elif same:
                profile = replace(profile, known=(*profile.known, work))
            else:
                profile = replace(profile, rejected=(*profile.rejected, work))


def with_fewer_affiliations(cases: Iterable[Case], share: float) -> list[Case]:
    """Take the affiliations off this share of the papers, always the same ones."""

    def thinned(work: AuthoredPaper) -> AuthoredPaper:
        return replace(work, affiliations=()) if crc32(work.id.encode()) < share * 2**32 else work

    return [
        replace(
            case,
            known=tuple(map(thinned, case.known)),
            candidates=tuple((thinned(work), same) for work, same in case.candidates),
        )
        for case in cases
    ]


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else float("nan")


def score(steps: Sequence[Step]) -> Score:
    return Score(
        len(steps),
        _share([step.same for step in steps if step.decision is Decision.SURE]),
        _share([step.decision is not Decision.SKIP for step in steps if step.same]),
        _share([step.decision is Decision.ASK for step in steps]),
        _share([step.decision is Decision.SURE for step in steps if not step.same]),
    )


def score_posted(steps: Sequence[Step]) -> Posted:
    return Posted(
        len(steps),
        _share([step.same for step in steps if step.posted]),
        _share([step.posted for step in steps if step.same]),
        _share([step.probable for step in steps if step.posted]),
        _share([step.posted for step in steps if not step.same]),
    )


def table(steps: Sequence[Step], answers: bool = True) -> str:
    columns = (
        "Precision of sure | Recall of sure + ask | Share asked"
        if answers
        else 'Precision of posted | Recall of posted | Posted as "probably"'
    )
    lines = [f"| Stratum | Candidates | {columns} | False accepted |", "|---|---|---|---|---|---|"]
    for stratum in sorted({step.case.stratum for step in steps}):
        chosen = [step for step in steps if step.case.stratum == stratum]
        count, *shares = score(chosen) if answers else score_posted(chosen)
        cells = [stratum, str(count), *(f"{each:.3f}".replace("nan", "-") for each in shares)]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
