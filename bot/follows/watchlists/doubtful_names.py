"""Telling people from the other capitalised lines of a pasted page, by the local index."""

from collections.abc import Iterable

from bot.authors.names import Name, parse_name
from bot.authors.vocabulary import ALSO_NAMES, PAGE_WORDS, SUBJECTS
from bot.papers.index import papers_by
from bot.papers.name_frequencies import IndexFrequencies
from storage.database import Tx

ORDINARY = 0.001  # the share of abstracts that makes a word an ordinary one


def doubtful_names(tx: Tx, typed: Iterable[str], among_other_text: bool) -> set[str]:
    """Return the texts that are probably not people. An indexed author is never one."""
    frequencies = IndexFrequencies(tx)
    names = ((text, parse_name(text)) for text in set(typed))
    return {
        text
        for text, name in names
        if _reads_as_words(frequencies, name, among_other_text) and not papers_by(tx, name, 1)
    }


def _reads_as_words(frequencies: IndexFrequencies, name: Name, among_other_text: bool) -> bool:
    parts = [word for word in name.parts if len(word) > 1]
    if not parts or not name.given:
        return name.collective and name.parts[-1] not in ("collaboration", "consortium", "team")
    if any(word in SUBJECTS or word in PAGE_WORDS for word in parts) or set(parts) <= ALSO_NAMES:
        return True
    if not among_other_text:  # a plain list may well name a student with no paper yet
        return False
    return any(
        frequencies.word_share(word) >= ORDINARY
        and not (frequencies.names_with_surname(word) or frequencies.names_with_given(word))
        for word in parts
    )
