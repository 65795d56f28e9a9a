"""The Name type, and splitting a printed name into given names and a surname."""

import re
from typing import NamedTuple

from bot.authors import spelling
from bot.authors.honours import without_degrees, without_titles
from bot.authors.spelling import GROUP_KINDS, GROUP_WORDS, PARTICLES, SUFFIXES, is_syllable
from bot.text.folding import fold, one_line, words

_TWO_PLAIN_WORDS = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+").fullmatch
_SPECIAL = GROUP_WORDS | SUFFIXES | {"the"}
_PIECE = re.compile(r"([^\W_]+)([\W_]*)")
_APOSTROPHES = re.compile("['’‘ʼʻ]")
_MOST_WORDS = 12


class Name(NamedTuple):
    """The name of a person or a group, as shown and in the forms by which it is compared."""

    display: str
    surname: str  # folded, with particles and hyphens; all there is of a group or a single name
    given: tuple[str, ...]  # folded, split at spaces, dots and hyphens
    key: str  # "liang percy"; the same whatever the case, accents, hyphens or middle names
    collective: bool = False
    tied: int = 1  # how many given words hyphens tie into the first name: 2 for Jean-Luc

    @property
    def full_key(self) -> str:
        """The key with middle names: "liang paul pu"."""
        if not self.given:
            return self.key
        parts = self.parts
        start, end = first_name_length(parts), surname_start(parts)
        return " ".join((self.key, *parts[start:end]))

    @property
    def block(self) -> str:
        """Surname and initial: "liang p"."""
        return self.key[: self.key.index(" ") + 2] if self.given else self.key

    @property
    def parts(self) -> tuple[str, ...]:
        """Every word, in order."""
        return (*self.given, *self.surname.replace("-", " ").split())


def read_name(printed: str, collective: bool = False) -> Name | None:
    """Parse a name printed with the given names first. None if there is no letter in it."""
    if not collective and _TWO_PLAIN_WORDS(printed):
        first, last = printed.lower().split()
        if first not in _SPECIAL and last not in _SPECIAL:
            return Name(printed, last, (first,), f"{last} {first}")
    plain = (
        printed.isascii() and printed.replace(" ", "").replace("-", "").replace(".", "").isalpha()
    )
    display = one_line(printed) if plain else spelling.tidy(printed)
    if not any(map(str.isalpha, display)):
        return None
    found = words(display)
    introduced = display.lower().startswith(("for the ", "on behalf of "))
    if collective or introduced or (len(found) > 1 and not GROUP_WORDS.isdisjoint(found)):
        return _group(display)
    return _person(display)


def _group(display: str) -> Name | None:
    display = spelling.GROUP_LEAD.sub("", display).rstrip(".")
    found = words(display)
    # "Team Gemma" is "Gemma Team".
    key = "".join(sorted(found, key=GROUP_KINDS.__contains__))
    return Name(display, " ".join(found), (), key, collective=True) if key else None


def _person(display: str) -> Name | None:
    if " " in display:
        display = re.sub(r"(?<=[a-z]{2})\d{1,2}$|(?<=[a-z]{3})\.$", "", display)
    display = display.removeprefix(". ").removesuffix(" .")  # stands for a missing name
    pieces = _pieces(without_degrees(without_titles(display)))
    while len(pieces) > 2 and pieces[-1][0] in SUFFIXES:
        pieces.pop()
    parts = tuple(word for word, _ in pieces)
    if not parts:
        return None
    # Where the last run of hyphenated words begins.
    last = len(parts) - 1
    while last and pieces[last - 1][1]:
        last -= 1
    if last == 0 or len(parts) > _MOST_WORDS:
        return Name(display, "-".join(parts), (), "".join(parts))
    core = surname_start(parts)
    start = min(last, surname_start(parts[: last + 1]), core)
    surname = "".join(word + ("-" if hyphen else " ") for word, hyphen in pieces[start:])[:-1]
    tied = 1
    while tied < start and pieces[tied - 1][1]:
        tied += 1
    key = f"{''.join(parts[core:])} {''.join(parts[: first_name_length(parts)])}"
    return Name(display, surname, parts[:start], key, tied=tied)


def _pieces(display: str) -> list[tuple[str, bool]]:
    """Each folded word, and whether a hyphen follows it."""
    text = _APOSTROPHES.sub("", spelling.without_nickname(display))
    pieces = [(word, "-" in gap) for word, gap in _PIECE.findall(fold(text))]
    if len(pieces) > 1 and _is_run_of_initials(pieces[0][0], text):
        return [(letter, False) for letter in pieces[0][0]] + pieces[1:]
    return pieces


def _is_run_of_initials(word: str, text: str) -> bool:
    """Whether the word is initials, as in "RB Thorn". "Th. Rivinius" and "LI Wei" have none."""
    if not 2 <= len(word) <= 3 or not word.isascii() or word in ("md", "ng") or text[:2].istitle():
        return False
    if set(word).isdisjoint("aeiouy"):
        return True
    return len(word) == 2 and text[:2].isupper() and not text.isupper() and not is_syllable(word)


def first_name_length(parts: tuple[str, ...]) -> int:
    """How many words the first name has: two syllables in Fei Fei Li, and otherwise one."""
    return 2 if len(parts) == 3 and all(len(p) > 1 and is_syllable(p) for p in parts) else 1


def surname_start(parts: tuple[str, ...]) -> int:
    """Where the surname begins, with its particles. The Di of Xiao Di Wang is no particle."""
    start = len(parts) - 1
    while start > 1 and parts[start - 1] in PARTICLES and first_name_length(parts) == 1:
        start -= 1
    return start
