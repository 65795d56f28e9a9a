"""Telling a typed name from a heading, a sentence or an institution."""

import re
import unicodedata

from bot.authors import typed as reader
from bot.authors.names import parse_name
from bot.authors.typed import comma_parts
from bot.authors.vocabulary import (
    COLLECTIVES,
    HEADINGS,
    INSTITUTIONS,
    LOWER_CASE_PARTICLES,
    PAGE_WORDS,
    PROSE,
)
from bot.errors import BadInput
from bot.messages import MAX_NAME
from bot.text.folding import words

_MAX_TYPED = 20_000  # room for an author line, before it is split
_NOT_IN_NAMES = re.compile(r"[:;/=!?@#$%<>_|+&©§¶¼½¤¡±³\ufffd]|\d")
_GARBLED = re.compile(r"[ÃÅÄ][\x80-\xbf‚ƒ„…†‡ˆ‰‹•–—˜™›œŸ]")  # UTF-8 once read as Windows-1252
# By case and place, since You, To and The are also names.
_SMALL_WORDS = re.compile(r"^(?:[Tt]he|We) | (?:the|and|for|to|in|on|at|by) ")


def read_name(typed: str, *, single: bool = False) -> str:
    """One person as "Given Surname", or a collaboration. `single` allows a one-word name."""
    if len(typed) > 5 * MAX_NAME:  # with its affiliations
        raise BadInput(f"a name has at most {MAX_NAME} characters")
    if typed.rstrip("* ").endswith(":"):
        raise BadInput("looks like a heading")
    if _GARBLED.search(typed):
        raise BadInput("its accents are garbled: save the original as UTF-8")
    name = reader.clean_name(typed)
    if len(comma_parts(name)) > 2:
        raise BadInput("several commas: give one name, or put semicolons between names")
    if reason := _why_no_name(name, single):
        raise BadInput(reason)
    parse_name(name)
    return name


def is_name(typed: str) -> bool:
    try:
        read_name(typed)
    except BadInput:
        return False
    return True


def is_proper_name(typed: str) -> bool:
    """Whether it is a name and is capitalised: a stricter test, for use among other text."""
    return is_name(typed) and not _lower_case_words(bare(typed))


def _lower_case_words(text: str) -> int:
    return sum(word.islower() and word not in LOWER_CASE_PARTICLES for word in text.split())


def bare(typed: str) -> str:
    """A line or cell without what surrounds its names."""
    if len(typed) > _MAX_TYPED:
        raise BadInput(f"a name has at most {MAX_NAME} characters")
    return reader.bare(typed) + ":" * typed.rstrip("*_ ").endswith(":")  # the mark of a heading


def is_page_word(text: str) -> bool:
    """Whether it is only the label of a link, such as "Homepage" or "Google Scholar"."""
    return set(words(text)) <= PAGE_WORDS | {"google", "home", "page", "web", "cv", "dblp", "x"}


def is_heading(text: str) -> bool:
    """Whether it is certainly a heading, so that leaving it out loses no name."""
    found = set(words(text))
    fillers = {"lab", "list", "team", "my", "to", "of", "follow", "full", "co", "current"}
    return bool(found & HEADINGS) and found <= HEADINGS | fillers


def _why_no_name(name: str, single: bool) -> str:
    found = set(words(name))
    if len(name) > MAX_NAME:
        return f"a name has at most {MAX_NAME} characters"
    if not any(map(str.isalpha, name)) or name.casefold() in ("n/a", "na", "none", "null"):
        return "no name here"
    if is_heading(name):
        return "looks like a heading"
    if found & PROSE - {"the", "and", "for"} or len(name.split()) > 8:
        return "looks like a sentence or a heading"
    if name.split()[-1].casefold() in COLLECTIVES and len(found) > 1:
        return "looks like a heading" if found & {"our", "my", "research", "lab"} else ""
    if found & INSTITUTIONS:
        return "looks like an institution"
    sentence_case = name[0].isupper() and _lower_case_words(name) > 1
    if found & HEADINGS or sentence_case or _SMALL_WORDS.search(name):
        return "looks like a sentence or a heading"
    if odd := _NOT_IN_NAMES.search(name):
        return f'a name has no "{odd[0]}"'
    # Chinese, Japanese and Korean names are written without a space.
    if (
        not single
        and not re.search(r"[ .]\w", name)
        and unicodedata.east_asian_width(name[0]) != "W"
    ):
        return "only one word: give the full name, or use follow for a one-word name"
    return ""
