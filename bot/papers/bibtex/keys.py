"""Citation keys, such as `muennighoff2025s1`."""

import re
from collections.abc import Mapping

from bot.authors.lines import parse_authors
from bot.text.folding import words
from bot.text.tex import readable
from storage.database import Tx
from storage.records import Paper
from storage.sql import serialize
from storage.upkeep import state

_MINOR_WORDS = {"a", "an", "the", "on", "of", "in", "to", "for", "is", "are", "do", "towards"}


def stem(paper: Paper) -> str:
    """The first author's surname, the year and the title's first word. Others may share it."""
    authors = parse_authors(paper.author_line)
    surname = authors[0].name.surname if authors else ""
    # Keys are in people's files, so a power typed outside a formula stays no part of the word.
    title = re.sub(r"(\$[^$]*\$)|(?<!\\)\^(?!\{)", lambda found: found[1] or " ", paper.title)
    topic = next((w for w in words(readable(title)) if w.isascii() and w not in _MINOR_WORDS), "")
    return re.sub(r"[^a-z0-9]", "", f"{surname[:30]}{paper.year}{topic[:30]}")


def numbers(tx: Tx, stems: Mapping[str, str]) -> dict[str, int]:
    """For each paper id, its place among the papers ever cited here under its stem.

    The order is stored, so that a key stays one paper's whatever is harvested or forgotten later.
    """
    serialize(tx, "citation keys")
    found = {}
    for paper_id, shared in stems.items():
        cited = state.get(tx, f"bibtex.{shared}") or []
        if paper_id not in cited:
            cited.append(paper_id)
            state.put(tx, f"bibtex.{shared}", cited)
        found[paper_id] = cited.index(paper_id) + 1
    return found
