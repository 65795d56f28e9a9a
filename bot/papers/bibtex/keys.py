"""Citation keys, such as `muennighoff2025s1`."""

import re
from collections.abc import Iterable, Sequence

from bot.authors.lines import parse_authors
from bot.base.computing import compute
from bot.text.folding import words
from bot.text.tex import readable
from storage.database import Database, Tx
from storage.records import Paper
from storage.sql import batches, serialize
from storage.upkeep import state

KEYS_PER_WRITE = 200

_MINOR_WORDS = {"a", "an", "the", "on", "of", "in", "to", "for", "is", "are", "do", "towards"}


def stem(paper: Paper) -> str:
    """Join the first author's surname, the year and the title's first word. It is not unique."""
    authors = parse_authors(paper.author_line)
    surname = authors[0].name.surname if authors else ""
    # Keys are in people's files, so a power typed outside a formula stays no part of the word.
    title = re.sub(r"(\$[^$]*\$)|(?<!\\)\^(?!\{)", lambda found: found[1] or " ", paper.title)
    topic = next((w for w in words(readable(title)) if w.isascii() and w not in _MINOR_WORDS), "")
    return re.sub(r"[^a-z0-9]", "", f"{surname[:30]}{paper.year}{topic[:30]}")


async def numbers(database: Database, papers: Sequence[Paper]) -> dict[str, int]:
    """Return, by id, each paper's place among all that were ever cited under its stem.

    The order is stored, so that a key stays one paper's whatever is harvested or forgotten later.
    """
    stems = await compute(lambda: {paper.id: stem(paper) for paper in papers})
    found: dict[str, int] = {}
    for some in batches(stems.items(), KEYS_PER_WRITE):
        found |= await database.write(_assign_numbers, some)
    return found


def _assign_numbers(tx: Tx, stems: Iterable[tuple[str, str]]) -> dict[str, int]:
    serialize(tx, "citation keys")
    found = {}
    for paper_id, shared in stems:
        cited = state.get(tx, f"bibtex.{shared}") or []
        if paper_id not in cited:
            cited.append(paper_id)
            state.put(tx, f"bibtex.{shared}", cited)
        found[paper_id] = cited.index(paper_id) + 1
    return found
