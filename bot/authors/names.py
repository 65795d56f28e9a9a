"""Names as the rest of Byline uses them: read from what was typed, compared and looked up."""

import re
from collections.abc import Iterable
from functools import lru_cache

from bot.authors.likeness import Likeness, compatible, contracted, group_name, likeness, stem
from bot.authors.name import Name, read_name
from bot.authors.readings import initials_first, spelt_out
from bot.authors.romanisations import spellings
from bot.authors.spelling import GROUP_KINDS
from bot.authors.typed import clean_name
from bot.errors import BadInput
from bot.text.folding import clip, one_line

__all__ = ["Likeness", "Name", "compatible", "likeness", "lookup_keys", "parse_name"]

_ASIDES = re.compile(r"\([^()]*\)|<[^<> ]+@[^<> ]+>")


@lru_cache(maxsize=16_384)
def parse_name(typed: str) -> Name:
    """Parse "Percy Liang", "Liang, Percy" or "Prof. Percy Liang (Stanford)"."""
    # An address may be stored as a follow, and must not stop the others from being matched.
    name = read_name(clean_name(typed)) or read_name(_ASIDES.sub(" ", one_line(typed)))
    if name is None:
        raise BadInput(f'There is no name in "{clip(one_line(typed), 60)}".')
    return name


def name_in(text: str) -> Name | None:
    """Parse a name, or return None for text such as a spreadsheet's "-" or "?"."""
    try:
        return parse_name(text)
    except BadInput:
        return None


def names_among(texts: Iterable[str]) -> list[Name]:
    return list(filter(None, map(name_in, texts)))


def lookup_keys(name: Name) -> tuple[str, ...]:
    """The keys under which compatible names are filed, this name's own first.

    The full names behind an initial cannot be listed: look for those by `block`.
    """
    whole = stem(name)
    if not name.given:
        kinds = GROUP_KINDS if whole == name.key else ()
        return tuple(dict.fromkeys((name.key, whole, *(whole + kind for kind in kinds))))
    keys = [name.key]
    for spelling in (name, spelt_out(name)):
        surname, first = spelling.key.split()
        given, parts = spelling.given, spelling.parts
        surnames = (surname, contracted(surname), parts[-1], "".join(parts[len(given) :]))
        firsts = [first, given[0], "".join(given[: spelling.tied]), first[0]]
        if len(given[0]) == 1 and len(given) > 1 and len(given[1]) > 1:
            firsts.append(given[1])
        keys += [f"{last} {word}" for last in surnames for word in firsts]
        keys += [f"{last} {word}" for last in spellings(surname) for word in spellings(first)]
    if reordered := initials_first(name):
        keys.append(reordered.key)
    return tuple(dict.fromkeys(keys))


def group_keys(name: Name) -> tuple[str, ...]:
    """The keys of the groups that a name such as "LIGO" or "Belle II" may stand for."""
    endings = (*GROUP_KINDS, "scientificcollaboration", "experiment", "observatory")
    return tuple(group_name(name) + ending for ending in endings)
