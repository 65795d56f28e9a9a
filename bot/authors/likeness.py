"""Whether two spellings could name one author. Whether they do is decided in namesakes."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from bot.authors.name import Name, first_name_length
from bot.authors.readings import initials_first, romanised, spelt_out, without_second_surname
from bot.authors.romanisations import is_arabic
from bot.authors.short_forms import full_forms
from bot.authors.spelling import GROUP_KINDS, is_syllable

Words = tuple[str, ...]

SHORTEST_CUT = 4  # the fewest letters of a name cut short, as Kushagra is to Kush

_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{2,3}")
_SYLLABLE_END = re.compile(r"[aeiou]+ng")
_GROUP_FILLERS = frozenset({*GROUP_KINDS, "the", "scientific", "experiment", "observatory"})
_SPELT_OUT = re.compile(r"(?<=[aou])e(?=[^aeiou])")
_CLIPPED = re.compile(r"[^\W\d]{2,3}\.")


class Likeness(IntEnum):
    """How close two spellings are."""

    NONE = 0
    LOOSE = 1  # a short form, swapped order, or half of a double surname
    INITIAL = 2  # compatible through an initial, or another romanisation
    SAME = 3


def likeness(followed: Name, author: Name) -> Likeness:
    best = _near_likeness(followed, author)
    return best or (Likeness.LOOSE if _distantly_alike(followed, author) else Likeness.NONE)


def _near_likeness(followed: Name, author: Name) -> Likeness:
    """Compare two names, without the slow tests that can only give LOOSE."""
    if not followed.given or not author.given:
        return Likeness.SAME if _same_whole(followed, author) else Likeness.NONE
    if followed == author:
        return Likeness.SAME
    best = _as_printed(followed, author)
    if best < Likeness.INITIAL and _compatible_if_read_otherwise(followed, author):
        return Likeness.INITIAL
    return best


def _as_printed(a: Name, b: Name) -> Likeness:
    if _plainly_different(a, b):
        return Likeness.NONE
    best = _compare_people(a, b)
    if best < Likeness.SAME and not (a.display + b.display).isascii():
        best = max(best, _compare_people(spelt_out(a), spelt_out(b)))
    return best


def _distantly_alike(a: Name, b: Name) -> bool:
    if not (a.given and b.given):
        return False
    return (not _plainly_different(a, b) and _loosely_alike(a, b)) or _drops_a_surname(a, b)


def _compatible_if_read_otherwise(a: Name, b: Name) -> bool:
    """Whether they agree with trailing initials first, or once romanised alike."""
    for one, other in ((a, b), (b, a)):
        if (moved := initials_first(one)) and _as_printed(moved, other) >= Likeness.INITIAL:
            return True
    x, y = romanised(a), romanised(b)
    if x.surname != y.surname or (x, y) == (a, b):
        return False
    if is_arabic(a.surname) and a.surname != b.surname and a.given[0] != b.given[0]:
        return False  # Mohamad Ahmad and Mohamed Ahmed have nothing printed in common
    # An initial belongs to the spelling that was printed: Y. is not Evgeny.
    least = Likeness.INITIAL if a.given[0][0] == b.given[0][0] else Likeness.SAME
    return _compare_people(x, y) >= least


def _drops_a_surname(a: Name, b: Name) -> bool:
    """Whether one is the other less a second surname: Ines Diaz and Ines Diaz Soler."""
    for short, long in ((a, b), (b, a)):
        if short.parts[-1] in long.given[1:] and not is_abbreviated(short):
            cut = without_second_surname(long)
            if (
                cut
                and len(short.parts) <= len(cut.parts)
                and _compare_people(cut, short) is Likeness.SAME
            ):
                return True
    return False


def shares_half_a_surname(a: Name, b: Name) -> bool:
    """Whether they differ only in that one has a double surname, with or without a hyphen."""
    if not (a.given and b.given) or a.surname == b.surname:
        return False
    hyphenated = a.surname in b.surname.split("-") or b.surname in a.surname.split("-")
    return _loosely_alike(a, b) if hyphenated else _drops_a_surname(a, b)


def likest(followed: Name, authors: Sequence[Name]) -> tuple[Likeness, list[int]]:
    """Return the best likeness in an author list, and the positions that have it."""
    # Among thousands of authors, the usual spelling is worth trying first.
    filed = [n for n, author in enumerate(authors) if author.key == followed.key]
    if same := [n for n in filed if likeness(followed, authors[n]) is Likeness.SAME]:
        return Likeness.SAME, same
    found = [likeness(followed, author) for author in authors]
    best = max(found, default=Likeness.NONE)
    return best, [n for n, each in enumerate(found) if best and each is best]


@lru_cache(maxsize=8192)  # the same co-authors meet on paper after paper
def compatible(a: Name, b: Name) -> bool:
    return _near_likeness(a, b) >= Likeness.INITIAL


def contracted(word: str) -> str:
    """The word without the e of a written-out umlaut: Mueller as Muller, but Yuen as it is."""
    if "ae" not in word and "oe" not in word and "ue" not in word:
        return word
    short = _SPELT_OUT.sub("", word)
    return word if short == word or is_syllable(word) else short


def stem(name: Name) -> str:
    """All of a name in one word, less "Collaboration" and the like."""
    if name.collective:
        return "".join(word for word in name.parts if word not in GROUP_KINDS) or name.key
    return "".join(name.given) + name.surname.replace("-", "").replace(" ", "")


def group_name(name: Name) -> str:
    """A group's short name in one word: "ligo" for the LIGO Scientific Collaboration."""
    return "".join(word for word in name.parts if word not in _GROUP_FILLERS) or name.key


def rotations(name: Name) -> set[str]:
    parts = name.parts
    return {"".join(parts[n:] + parts[:n]) for n in range(1, len(parts))}


def is_abbreviated(name: Name) -> bool:
    """Whether the first name is an initial, or is clipped like Th. and Yu."""
    return _is_initial(name.given[0]) or _CLIPPED.match(name.display) is not None


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word < "\u0530"  # one Chinese character is a name, not an initial


def _same_whole(followed: Name, author: Name) -> bool:
    """Compares two names of which at least one is a group's or a single word."""
    if followed.key == author.key:
        return True
    if not author.collective:
        return bool(author.given) and followed.collective and followed.key == stem(author)
    # Typed alone, "ATLAS" or "Belle II" does not show that it is a group.
    kinds = {word for name in (followed, author) for word in name.parts if word in GROUP_KINDS}
    return len(kinds) < 2 and group_name(followed) == group_name(author)


def _plainly_different(a: Name, b: Name) -> bool:
    """Whether the surnames end in different letters, which settles most pairs quickly.

    Double surnames, swapped names and written-out umlauts may do so too, and are let through.
    """
    x, y = a.surname, b.surname
    return (
        x[-1] != y[-1]
        and not ("-" in x + y and (x in y or y in x))
        and ("e" not in (x[-1], y[-1]) or (a.display + b.display).isascii())
        and a.given[0] not in stem(b) * 2
    )


def _compare_people(a: Name, b: Name) -> Likeness:
    before = _before_shared_surname(a, b)
    return _given_names(a, b, *before) if before else Likeness.NONE


def _before_shared_surname(a: Name, b: Name) -> tuple[Words, Words] | None:
    """What precedes the surname in each, wherever spaces and hyphens fall within it."""
    x, y = a.parts, b.parts
    for i in range(len(x) - 1 - a.surname.rpartition(" ")[2].count("-"), 0, -1):
        ending = "".join(x[i:])
        for j in range(len(y) - 1 - b.surname.rpartition(" ")[2].count("-"), 0, -1):
            if ending == "".join(y[j:]):
                return x[:i], y[:j]
    return None


def _given_names(a: Name, b: Name, x: Words, y: Words) -> Likeness:
    if x == y:
        return Likeness.SAME
    if not (_is_initial(x[0]) or _is_initial(y[0])):
        for i in range(a.tied, len(x) + 1):
            for j in range(b.tied, len(y) + 1):
                if "".join(x[:i]) == "".join(y[:j]) and _middles_agree(x[i:], y[j:]):
                    # The Ming of Wei Ming Li is more likely half a name than a middle name.
                    half = i < first_name_length(a.parts) or j < first_name_length(b.parts)
                    return Likeness.LOOSE if half and not (x[i:] and y[j:]) else Likeness.SAME
    return max(_through_initials(a, b, x, y), _through_initials(b, a, y, x))


def _through_initials(short: Name, full: Name, x: Words, y: Words) -> Likeness:
    """How well the given names x abbreviate y."""
    if _is_initial(x[0]) and x[1:] == y and not _is_initial(y[0]):
        return Likeness.INITIAL  # A. Feder Cooper goes by Feder
    if not _middles_agree(x[1:], y[1:]):
        return Likeness.NONE
    if not is_abbreviated(short):
        if x[0] == y[0] and len(x) > 1 and len(y) > 1 and _agree(x[1], y[1]):
            return Likeness.INITIAL  # Jean L. and Jean-Luc
        is_short_form = _is_short_for(x[0], y[0]) and short.tied == full.tied
        return Likeness.LOOSE if is_short_form else Likeness.NONE
    if not y[0].startswith(x[0]):
        return Likeness.NONE
    if len(x) > 1 and len(y) == 1 and not _is_initial(y[0]):
        if short.tied > 1:  # W.-M. may be Weiming, but not Wei
            return Likeness.INITIAL if x[1][0] in y[0][1:] else Likeness.NONE
        if len(short.given) > 1 and not _is_initial(x[1]):  # A. Feder Cooper and Alan Cooper
            return Likeness.LOOSE
    return Likeness.INITIAL


def _is_short_for(short: str, full: str) -> bool:
    """Whether it is a listed short form, or the start of a name that is much longer.

    Paul is therefore not short for Paula. Nor is a whole syllable, as Xiao is of Xiaoming.
    """
    if full in full_forms(short):
        return True
    cut = SHORTEST_CUT <= len(short) <= len(full) - 3 and full.startswith(short)
    # Jiaqi and Jiaqiang differ within a syllable, and are two names.
    return cut and not is_syllable(short) and not _SYLLABLE_END.fullmatch(full[len(short) :])


def _agree(a: str, b: str) -> bool:
    short, full = sorted((a, b), key=len)
    return a == b or (a[0] == b[0] and (_is_initial(short) or _abbreviates(short, full)))


def _abbreviates(short: str, full: str) -> bool:
    """Whether `short` is some of the name's consonants, as Th. is of Thomas."""
    letters = iter(full)
    return _CONSONANTS.fullmatch(short) is not None and all(c in letters for c in short)


def _middles_agree(x: Words, y: Words) -> bool:
    """Whether the middle names do not conflict. They may be missing or abbreviated."""
    fewer, more = sorted((x, y), key=len)
    rest = iter(more)
    return "".join(x) == "".join(y) or all(any(_agree(a, b) for b in rest) for a in fewer)


def _loosely_alike(a: Name, b: Name) -> bool:
    if stem(a) in rotations(b) and stem(b) in rotations(a):
        return True
    x, y = a.given, b.given
    if a.surname in b.surname.split("-") or b.surname in a.surname.split("-"):
        if a.surname != b.surname:
            return not _is_initial(x[0]) and _given_names(a, b, x, y) == Likeness.SAME
    elif contracted(a.surname) != contracted(b.surname):
        return False
    x, y = tuple(map(contracted, x)), tuple(map(contracted, y))
    return bool(_given_names(a, b, x, y))
