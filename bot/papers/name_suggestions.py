"""Suggesting authors' names: completions, the people behind a surname, and close spellings."""

from functools import partial

from bot.authors.names import Name, name_in
from bot.text.folding import words
from storage.database import Tx
from storage.papers import candidates, names, papers, search
from storage.papers.candidates import Sieve

NAMES_PER_WRITE = 5000
SPELLINGS_OFFERED = 3
SHORTEST_NICKNAME = 5  # letters: Ming is a name of its own, and not short for Mingyu

# Suggestions go by the harvest alone. Any other paper would tell who is followed or looked up.
_listed = partial(names.starting, listed=True)


def complete_name(tx: Tx, typed: str, limit: int = 25) -> list[str]:
    """Return names that begin as typed, from the given name or from the surname."""
    parts = words(typed.replace("-", "").replace("'", ""))
    if not parts:
        return []
    prefixes = {" ".join(parts[:1] + parts[1:][-1:]), f"{parts[0]} {''.join(parts[1:])}".strip()}
    found = {
        name
        for prefix in prefixes
        for given_first in (True, False)
        for name in _listed(tx, prefix, limit, given_first=given_first)
    }
    return [name.display for name in sorted(found, key=lambda n: (-n.papers, n.key))[:limit]]


def people_named(tx: Tx, word: Name, limit: int = 3) -> list[str]:
    """Return the most published people with this word as a surname, given name or whole name."""
    found = _listed(tx, f"{word.key} ", limit)
    found = found or _listed(tx, f"{word.key} ", limit, given_first=True)
    # Typed without its space, as in "AdaQuill".
    splits = (f"{word.key[n:]} {word.key[:n]}" for n in range(2, min(len(word.key) - 1, 15)))
    found = found or [n for key in splits for n in _listed(tx, key, 1) if n.key == key]
    return [name.display for name in found[:limit]]


def listed_as(tx: Tx, typed: str) -> str:
    """Return a name or surname as arXiv lists it. Empty if it does not, or if titles use it."""
    if (name := name_in(typed)) is None:
        return ""
    if name.given:
        begun = _listed(tx, name.key, 50)
        same = [found for found in begun if found.key == name.key]
        is_whole = same and set(words(typed)) <= set(words(same[0].display))
        if begun and len(name.given) == len(name.given[0]) == 1 and not titles_with(tx, typed):
            return typed  # an initial
        if not same and len(begun) == 1 and len(said := words(typed)) == 2:
            same, is_whole = begun, len(said[0]) >= SHORTEST_NICKNAME  # Chris for Christopher
        return same[0].display if is_whole and not is_subject(tx, typed) else ""
    found = _listed(tx, f"{name.key} ", 2)
    if not found or candidates.numbers(tx, Sieve([[(name.key,)]], title_only=True), 1):
        return ""
    return found[0].display if len(found) == 1 else typed


def nearly_listed_as(tx: Tx, typed: str) -> str:
    """Return the listed name that is one slip away from a whole name. Empty if there is none."""
    from rapidfuzz.distance import OSA

    if (name := name_in(typed)) is None or not name.given:
        return ""
    said = " ".join(words(typed))
    near = close_spellings(tx, name)
    return next((other for other in near if OSA.distance(said, " ".join(words(other))) == 1), "")


def is_subject(tx: Tx, phrase: str) -> bool:
    """Whether several stored titles have these words in a row."""
    return titles_with(tx, phrase) > 1


def titles_with(tx: Tx, phrase: str) -> int:
    """Count the titles with these words in a row, among the five best matches."""
    wanted = words(phrase)
    found = papers.latest(tx, search.by_words(tx, wanted, 5)).values()
    return sum(f" {' '.join(wanted)} " in f" {' '.join(words(p.title))} " for p in found)


def close_spellings(tx: Tx, name: Name) -> list[str]:
    """Return indexed names that are a typo away, in either the surname or the given name."""
    from rapidfuzz import fuzz, process

    surname, _, given = name.key.partition(" ")
    near = _listed(tx, surname[:4], 2000)
    if given:
        near += _listed(tx, f"{given} ", 2000, given_first=True)
    others = {other: other.key for other in near if other.key != name.key}
    close = process.extract(name.key, others, scorer=fuzz.ratio, score_cutoff=80, limit=None)
    close.sort(key=lambda found: (-found[1], -found[2].papers))
    return [other.display for _, _, other in close[:SPELLINGS_OFFERED]]
