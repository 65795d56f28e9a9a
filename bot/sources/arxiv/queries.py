"""The query API's search language. Whatever a user typed goes in as quoted plain words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from bot.authors.spelling import SUFFIXES
from bot.text.tex import readable

MAX_WORDS = 24  # of one name, title or search
MAX_WORD_LENGTH = 60
MAX_QUERY_BYTES = 1000  # three times that once percent-encoded; arXiv refuses about 4,000

# arXiv's index keeps "jean-luc", "doesn't" and "3.5" whole.
_WORD = re.compile(r"[^\W_]+(?:(?:['-]|(?<=\d)\.(?=\d))[^\W_]+)*")
# The index drops these from titles, so as a term of its own one would have to be in the abstract.
# Within a quoted title they do no harm.
_STOP_WORDS = frozenset({
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it",
    "no", "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these",
    "they", "this", "to", "was", "will", "with",
})  # fmt: skip


def by_authors(names: Iterable[str]) -> list[str]:
    return list(_any_of("au", map(_name, names)))


def by_coauthors(name: str, coauthors: Iterable[str]) -> list[str]:
    """Return one query for the name beside any of the first co-authors that fit in it."""
    pairs = zip(by_authors([name]), by_authors(coauthors), strict=False)
    return [f"{one} AND ({others})" for one, others in pairs]


def by_titles(titles: Iterable[str]) -> list[str]:
    return list(_any_of("ti", map(_words, titles)))


def by_words(text: str) -> list[str]:
    words = dict.fromkeys(_words(text))
    wanted = [word for word in words if word not in _STOP_WORDS] or words
    query = " AND ".join(f'all:"{word}"' for word in wanted)
    return [query] if query else []


def _words(text: str) -> list[str]:
    # In lower case, so that AND and OR are never operators.
    plain = unicodedata.normalize("NFC", readable(text)).replace("İ", "I").lower()
    words = _WORD.findall(plain.replace("’", "'"))
    return [word[:MAX_WORD_LENGTH] for word in words[:MAX_WORDS]]


def _name(name: str) -> list[str]:
    """Return the words to search a name by, without initials or suffixes that papers omit."""
    first, *rest = _words(name) or [""]
    needed = [first, *(word for word in rest if len(word) > 1 and word not in SUFFIXES)]
    return needed if sum(len(word) > 1 for word in needed) > 1 else [first, *rest]


def _any_of(field: str, phrases: Iterable[list[str]]) -> Iterator[str]:
    """Join the phrases with OR, in as few queries as the limit on length allows."""
    query = ""
    for phrase in dict.fromkeys(filter(None, map(" ".join, phrases))):
        term = f'{field}:"{phrase}"'
        if query and len(f"{query} OR {term}".encode()) > MAX_QUERY_BYTES:
            yield query
            query = ""
        query = f"{query} OR {term}" if query else term
    if query:
        yield query
