"""The local index: putting papers into it, and finding a person's papers and name there."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial

from bot.authors.lines import Author, parse_authors
from bot.authors.names import Name, compatible, group_keys, lookup_keys
from bot.authors.readings import initials_first
from bot.base.computing import compute
from bot.query.tokens import plain
from bot.text.accents import accented
from bot.text.folding import words
from storage.database import Database, Tx
from storage.papers import names, papers, search
from storage.records import IndexedPaper, Paper

NAMES_PER_WRITE = 5000
SPELLINGS_OFFERED = 3


def indexed(paper: Paper, authors: Sequence[Author]) -> IndexedPaper:
    """Add the names and folded words by which the index is to find a paper."""
    printed = {author.name.key: author.name.display for author in authors}
    folded = words(" ".join(printed.values()))
    for text in (paper.title, paper.abstract):
        if "\\" in text or not text.isascii():
            odd = " ".join(word for word in text.split() if "\\" in word or not word.isascii())
            folded += words(accented(odd))
        if "\\" in text:  # \textbf{R}etrieval is one word to a query
            folded += words(plain(" ".join(word for word in text.split() if "}" in word)))
    return IndexedPaper(paper, printed, " ".join(folded))


async def store(
    database: Database, found: Iterable[Paper], now: datetime, *, for_good: bool = True
) -> None:
    """Store papers in short writes. Authors are parsed first, since there may be thousands."""
    for batch in await compute(_in_batches, found):
        await database.write(_save, batch, now, for_good)


def remember(tx: Tx, found: Sequence[Paper], now: datetime, *, for_good: bool = True) -> None:
    """Store papers within a transaction. The baseline is left alone, so they can still be news."""
    _save(tx, [indexed(paper, parse_authors(paper.author_line)) for paper in found], now, for_good)


def _in_batches(found: Iterable[Paper]) -> list[list[IndexedPaper]]:
    batches: list[list[IndexedPaper]] = []
    room = 0
    for paper in found:
        if room <= 0:
            batches.append([])
            room = NAMES_PER_WRITE
        batches[-1].append(item := indexed(paper, parse_authors(paper.author_line)))
        room -= len(item.names)
    return batches


def _save(tx: Tx, batch: Sequence[IndexedPaper], now: datetime, for_good: bool) -> None:
    papers.store(tx, batch, now)
    if for_good:
        papers.keep(tx, (item.paper.id for item in batch))


def lists(paper: Paper, name: Name) -> bool:
    """Whether one of the paper's authors has a compatible name."""
    return any(compatible(name, author.name) for author in parse_authors(paper.author_line))


def papers_by(tx: Tx, name: Name, limit: int = 200) -> list[Paper]:
    """Return the stored papers that list a compatible name, newest first."""
    keys = {name.key, *lookup_keys(name), *group_keys(name)}
    for reading in filter(None, (name, initials_first(name))):
        if reading.given and reading.key == reading.block:
            keys |= {found.key for found in names.starting(tx, reading.block, 50)}
    found = papers.latest(tx, search.by_authors(tx, sorted(keys), limit)).values()
    return newest_first(
        paper for paper in found if _plainly_lists(paper, name) or lists(paper, name)
    )


def _plainly_lists(paper: Paper, name: Name) -> bool:
    """A quick `lists` that parses only the likely authors, and may miss the name."""
    pieces = paper.author_line.split(", ")
    if name.display in pieces:
        return True
    surname = name.parts[-1]
    near = (piece for piece in pieces if surname in piece.lower().split())
    return any(compatible(name, author.name) for piece in near for author in parse_authors(piece))


def newest_first(found: Iterable[Paper]) -> list[Paper]:
    return sorted(found, key=lambda paper: paper.order, reverse=True)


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


def bearers(tx: Tx, word: Name, limit: int = 3) -> list[str]:
    """Return the most published people with this word as a surname, given name or whole name."""
    found = _listed(tx, f"{word.key} ", limit)
    found = found or _listed(tx, f"{word.key} ", limit, given_first=True)
    # Typed without its space, as in "AdaQuill".
    splits = (f"{word.key[n:]} {word.key[:n]}" for n in range(2, min(len(word.key) - 1, 15)))
    found = found or [n for key in splits for n in _listed(tx, key, 1) if n.key == key]
    return [name.display for name in found[:limit]]


def is_subject(tx: Tx, phrase: str) -> bool:
    """Whether several stored titles have these words in a row."""
    wanted = words(phrase)
    found = papers.latest(tx, search.by_words(tx, wanted, 5)).values()
    return sum(f" {' '.join(wanted)} " in f" {' '.join(words(p.title))} " for p in found) > 1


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
