"""The local index: putting papers into it, and finding the papers under a name."""

from collections.abc import Iterable, Sequence
from datetime import datetime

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
