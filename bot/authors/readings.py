"""Other ways to read one printed name, under which its bearer may also publish."""

import re
from functools import lru_cache

from bot.authors.name import Name, read_name
from bot.authors.romanisations import usual_spelling
from bot.authors.spelling import SUFFIXES, is_syllable
from bot.authors.vocabulary import is_full_name
from bot.text.folding import words

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe"})
_INITIALS_LAST = re.compile(r"(.*?[^\W\d]{2}) ((?:[A-Z](?:\.? ?|\.?-)){1,3})(?: [JS]r\.?)?")
_CONNECTIVES = ("y", "i", "e")  # Ortega y Gasset


@lru_cache(maxsize=4096)
def spelt_out(name: Name) -> Name:
    """The name with its umlauts written out: Müller as Mueller."""
    if name.display.isascii():
        return name
    other = read_name(name.display.lower().translate(_UMLAUTS))
    return other if other and other.given else name


@lru_cache(maxsize=4096)
def romanised(name: Name) -> Name:
    """The name with each word in its usual Latin spelling: Lv, Lü and Lyu all as Lyu."""
    parts = spelt_out(name).parts
    usual = tuple(map(usual_spelling, parts))
    if usual == parts:
        return name
    spelt = dict(zip(parts, usual, strict=True))
    text = re.sub(r"\w+", lambda word: spelt.get(word[0], word[0]), _folded(spelt_out(name)))
    other = read_name(text)
    return other if other and other.given else name


def _folded(name: Name) -> str:
    first, middle = name.given[: name.tied], name.given[name.tied :]
    return " ".join(("-".join(first), *middle, name.surname))


def initials_first(name: Name) -> Name | None:
    """Read PubMed's "Varnick OB" as O. B. Varnick, or return None.

    It is only a second reading, because "Prathosh AP" and "Weinan E" are printed so on arXiv.
    """
    if not name.given or (name.display[-1].islower() and name.display[-2:] not in ("Jr", "Sr")):
        return None
    if not (found := _INITIALS_LAST.fullmatch(name.display)):
        return None
    surname, tail = found.groups()
    letters = re.sub(r"\W", "", tail)
    if not are_initials(tail.strip(), surname):
        return None
    if is_full_name(surname):  # all of it is the surname, and none a middle name
        surname = surname.replace(" ", "-")
    return read_name(" ".join([*(f"{letter}." for letter in letters), surname]))


def are_initials(capitals: str, beside: str) -> bool:
    """Whether the capitals are initials, and not a name as in "Wei LI" or "Bruce LEE"."""
    word = capitals.lower()
    if not capitals.isupper() or word in SUFFIXES:
        return False
    if len(word) == 1 or not word.isalpha():
        return True
    if len(word) == 3:
        return not (is_syllable(word) or beside.isupper() or word in ("kim", "lim", "lam", "lyu"))
    return not ((is_syllable(word) or word in ("lv", "ng")) and _is_syllables(beside))


def _is_syllables(text: str) -> bool:
    """Whether each word is one or two syllables of Chinese or Korean."""
    return all(
        any(
            is_syllable(w[:n]) and (n == len(w) or is_syllable(w[n:])) for n in range(1, len(w) + 1)
        )
        for w in words(text)
    )


@lru_cache(maxsize=4096)
def without_second_surname(name: Name) -> Name | None:
    """Read Ines Diaz Soler as Ines Diaz, since the middle word may be a surname."""
    kept = name.given[:-1] if name.given[-1:] and name.given[-1] in _CONNECTIVES else name.given
    if len(kept) <= name.tied or len(kept[-1]) < 3 or all(map(is_syllable, kept)):
        return None
    shorter = read_name(" ".join(("-".join(kept[: name.tied]), *kept[name.tied :])))
    return shorter if shorter and shorter.given else None
