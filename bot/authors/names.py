"""Names as the rest of Byline uses them: read from what was typed, compared and looked up."""

import re
from functools import lru_cache

from bot.authors.likeness import Likeness, compatible, contracted, likeness, spelt_out, stem
from bot.authors.name import Name, read_name
from bot.authors.spelling import GROUP_KINDS, SUFFIXES, tidy
from bot.errors import BadInput
from bot.text.folding import clip, fold, one_line

__all__ = ["Likeness", "Name", "compatible", "likeness", "lookup_keys", "parse_name"]

_TITLES = re.compile(
    r"^(?:(?:dr|prof|professor|mr|mrs|sir|dame|(?-i:Ms|ms))(?:\. ?| ))+(?=\w)", re.IGNORECASE
)
_DEGREES = re.compile(r"(?:,? ph\.? ?d|, m\.?d|,? frs)\.?$", re.IGNORECASE)
_ASIDES = re.compile(r"\([^()]*\)|<[^<> ]+@[^<> ]+>")
_QUOTED = re.compile(r"""["'“‘](.*)["'”’]""")


@lru_cache(maxsize=32_768)
def parse_name(typed: str) -> Name:
    """Takes "Percy Liang", "Liang, Percy" or "Prof. Percy Liang (Stanford)"."""
    text = one_line(typed)
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[1]
    text = _DEGREES.sub("", one_line(_ASIDES.sub(" ", text)))
    name = read_name(_TITLES.sub("", _given_first(text) if "," in text else text))
    if name is None:
        raise BadInput(f'There is no name in "{clip(one_line(typed), 60)}".')
    return name


def _given_first(text: str) -> str:
    parts = [part for part in map(str.strip, _TITLES.sub("", tidy(text)).split(",")) if part]
    suffixes = [part for part in parts[1:] if fold(part).rstrip(".") in SUFFIXES]
    names = [part for part in parts if part not in suffixes]
    if len(names) == 2:
        *given, last = names[1].split()
        if given and fold(last).rstrip(".") in SUFFIXES:  # Reed, Tom Jr.
            names[1] = " ".join(given)
            suffixes.append(last)
        names.reverse()
    return " ".join(names + suffixes)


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
    return tuple(dict.fromkeys(keys))
