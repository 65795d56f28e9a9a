"""Telling people from the other capitalised lines of a pasted page, by the local index."""

from bot.authors.names import Name, parse_name
from bot.authors.vocabulary import ALSO_NAMES, HEADINGS, PAGE_WORDS, SUBJECTS
from bot.follows.watchlists.watchlist import FileFormat, Watchlist
from bot.papers.index import papers_by
from bot.papers.name_frequencies import IndexFrequencies
from bot.text.folding import words
from storage.database import Tx
from storage.records import Wish

ORDINARY = 0.001  # the share of abstracts that makes a word an ordinary one
_SELDOM_NAMES = HEADINGS | PAGE_WORDS | SUBJECTS
_ORDINARY_WORDS = ALSO_NAMES | _SELDOM_NAMES


def doubtful_names(tx: Tx, read: Watchlist) -> dict[str, Wish]:
    """Return a pasted page's lines that are probably not people. An indexed author is never one."""
    if read.form is not FileFormat.LIST or not _is_page(read):  # other formats mark their names
        return {}
    frequencies = IndexFrequencies(tx)
    wishes = {wish.name: wish for _, wish in read.wishes if not wish.orcid}
    odd = (text for text in wishes if _reads_as_words(frequencies, parse_name(text)))
    return {text: wishes[text] for text in odd if not papers_by(tx, parse_name(text), 1)}


def _is_page(read: Watchlist) -> bool:
    """Whether a list has so much besides names that it must be a pasted page."""
    ordinary = sum(set(words(wish.name)) <= _ORDINARY_WORDS for _, wish in read.wishes)
    count = len(read.wishes)
    return ordinary > max(1, count // 100) or len(read.refused) > max(1, count // 5)


def _reads_as_words(frequencies: IndexFrequencies, name: Name) -> bool:
    parts = [word for word in name.parts if len(word) > 1]
    if not parts or not name.given:
        return name.collective and name.parts[-1] not in ("collaboration", "consortium", "team")
    if set(parts) <= ALSO_NAMES or not _SELDOM_NAMES.isdisjoint(parts):
        return True
    common = (word for word in parts if frequencies.word_share(word) >= ORDINARY)
    counts = (frequencies.names_with_surname, frequencies.names_with_given)
    return any(not any(count(word) for count in counts) for word in common)
