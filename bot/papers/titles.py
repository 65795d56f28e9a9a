"""Telling which paper a title means. It may be misspelt, or have changed since."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import nlargest

from bot.authors.names import Name
from bot.papers.index import lists, papers_by
from bot.query import Query, sieves
from bot.query.document import Passage
from bot.query.parser import plain_words
from bot.query.tokens import plain
from bot.text.fillers import readings, trimmed
from bot.text.folding import words
from bot.text.tex import readable
from storage.database import Tx
from storage.papers import candidates, papers, search
from storage.papers.candidates import Sieve
from storage.records import Paper

MOST_COMPARED = 400  # the newest titles with all the words
FIRST_ASKED = 3  # words of a title
MISSPELT = 88  # per cent of its letters that a mistyped title still has right
ALIKE = 0.8  # the share of its words that a changed title keeps
ALIKE_UNDER_ONE_NAME = 0.4  # "BountyBench: …" keeps its name when its subtitle is rewritten


def stored_as(tx: Tx, typed: str) -> list[Paper]:
    """Return the stored papers that have, or had, this title or this name before their colon."""
    for text in filter(_letters, readings(typed)):
        sieve = sieves.broad(plain_words(text).clauses[0], title_only=True)
        numbers = _narrowed(tx, sieve)
        if found := named(text, [paper for _, paper in papers.numbered(tx, numbers)]):
            return list(papers.latest(tx, [paper.id for paper in found]).values())
    return []


def _narrowed(tx: Tx, sieve: Sieve) -> list[int]:
    """Ask for the longest words first. They mostly leave few titles, and each word costs time."""
    longest = nlargest(FIRST_ASKED, sieve.phrases, key=lambda choice: len("".join(choice[0])))
    numbers = candidates.numbers(tx, replace(sieve, phrases=longest), MOST_COMPARED)
    if len(numbers) == MOST_COMPARED and len(longest) < len(sieve.phrases):
        return candidates.numbers(tx, sieve, MOST_COMPARED)
    return numbers


def named(typed: str, found: Sequence[Paper]) -> list[Paper]:
    """Return the papers with this title, or else with this name, as "s1: Simple…" has "s1"."""
    wanted = _letters(typed)
    return [paper for paper in found if _letters(paper.title) == wanted] or [
        paper for paper in found if _letters(paper.title.partition(":")[0]) == wanted
    ]


def is_enough(typed: str, paper: Paper, least: int) -> bool:
    """Whether the text is the paper's title or name, or has `least` of its words in a row."""
    said, title = (words(plain(text)) for text in (trimmed(typed), paper.title))
    in_a_row = len(said) >= least and f" {' '.join(said)} " in f" {' '.join(title)} "
    return in_a_row or any(named(text, [paper]) for text in readings(typed))


def meant_by(typed: str, query: Query, found: Sequence[Paper], exact: bool) -> list[Paper]:
    """Return the search results with this title, or else with its words, or else nearly so.

    `exact` says that they match the query, and are not merely the nearest.
    """
    terms, matches = query.clauses[0].terms, found if exact else ()
    same = named(typed, matches)
    same = same or [p for p in matches if all(t.is_within(Passage(p.title)) for t in terms)]
    return same or [paper for paper in found if is_misspelt(typed, paper)]


def is_misspelt(typed: str, paper: Paper) -> bool:
    """Whether the text is the whole title but for a slip."""
    from rapidfuzz.fuzz import ratio

    wanted, title = _letters(typed), _letters(paper.title)
    # Another number is no slip: "Qwen2 Technical Report" is not Qwen3's.
    same_numbers = re.findall(r"\d", title) == re.findall(r"\d", wanted)
    return same_numbers and ratio(title, wanted) >= MISSPELT


def _letters(title: str) -> str:
    return "".join(words(plain(title)))


def resolve_titles(tx: Tx, name: Name, titles: Sequence[str]) -> dict[str, str]:
    """Return the id for each title that a stored paper by this author has, or once had."""
    if not titles:
        return {}
    ids = {paper.id for paper in papers_by(tx, name, 500)}
    ids.update(found for title in titles for found in search.by_words(tx, words(title)[:12], 3))
    theirs = [
        paper
        for versions in papers.versions_of(tx, ids).values()
        for paper in versions.values()
        if lists(paper, name)
    ]
    return {title: found for title in titles if (found := closest(title, theirs))}


def closest(title: str, among: Iterable[Paper]) -> str | None:
    """Return the id of the paper whose title is most like this one, if any is close."""
    from rapidfuzz.distance import Indel

    wanted = readable(title)
    best = (0.0, "")
    for paper in among:
        other = readable(paper.title)
        ratio = Indel.normalized_similarity(words(wanted), words(other))
        one_name = ":" in wanted and words(wanted.split(":")[0]) == words(other.split(":")[0])
        if ratio >= (ALIKE_UNDER_ONE_NAME if one_name else ALIKE):
            best = max(best, (ratio, paper.id))
    return best[1] or None
