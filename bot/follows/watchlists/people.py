"""Splitting a line of authors, and telling a name from a heading, a sentence or an institution."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import pairwise

from bot.authors import typed as reader
from bot.authors import vocabulary as known
from bot.authors.names import name_in, parse_name
from bot.authors.readings import initials_first
from bot.authors.typed import comma_parts
from bot.authors.vocabulary import HEADINGS, PROSE
from bot.errors import BadInput
from bot.messages import MAX_NAME
from bot.text.folding import words

INSTITUTION = "looks like an institution"
UNCLEAR = "\uffff"  # marks names whose splitting would be a guess; no text has this character

_MAX_TYPED = 20_000  # room for an author line, before it is split
_AND = re.compile(r",?\s(?:and|&)\s")
_BRACED = re.compile(r"\{[^{}]*\}")  # BibTeX's mark of an organisation
_NOT_IN_NAMES = re.compile(r"[:;/=!?@#$%<>_|+&¡-©¯±³¶¼-¿\ufffd]|\d")
_BETWEEN = re.compile(r"""[;…]|(?<=\S)\|(?=\S)|^\[['"]|['"], ['"]|['"]\]$""")  # or a Python list's
_AND_OTHERS = re.compile(r"(?:and )?others|\.{3}|[*_\s]*")
_INITIALS = r"(?:[A-ZÀ-ÞĀ-ž](?:[hua]\.)?[.\s-]{0,2}){1,4}(?:,? (?:[JS]r|I{2,3})\.?)?"
_INITIALS_LAST = re.compile(rf"([^,]*[^\W\d]{{2}}) ({_INITIALS})")
_PARTICLE = r"\b(Ma?c|D[aeiu]|Del|L[aeo]|Van|Fitz|El|Al)"
_ALSO_NAMES = {"are", "was", "with", "person", "reading", "roster", "staff"}
_GARBLED = re.compile(r"[ÃÅÄ][\x80-\xbf‚ƒ„…†‡ˆ‰‹•–—˜™›œŸ]")  # UTF-8 once read as Windows-1252
# By case and place, since You, To and The are also names. Vietnamese ones are all of one syllable.
_VIETNAMESE = r"(?: (?i:[^aeiouy ]{0,3}[aeiouy]{1,3}(?:ch?|n[gh]?|[mpt])?)){1,3}$"
_SMALL_WORDS = re.compile(rf"^(?:the|We|The(?!{_VIETNAMESE})) | (?:the|and|for|to|in|on|at|by) ")


def name_or_reason(typed: str, single: bool = False) -> tuple[str, str]:
    """Return a name as "Given Surname", and any reason against it. `single` allows one word."""
    if len(typed) > 5 * MAX_NAME:  # with its affiliations
        return "", f"a name has at most {MAX_NAME} characters"
    return _judged(typed, single)


@lru_cache(maxsize=4096)  # a library repeats its authors
def _judged(typed: str, single: bool) -> tuple[str, str]:
    name = reader.clean_name(typed)
    return name, _why_no_name(typed, name, single)


def is_name(typed: str) -> bool:
    return not name_or_reason(typed)[1]


def split_names(cell: str, split: Callable[[str], list[str]] = lambda text: [text]) -> list[str]:
    """Split at semicolons; and at "and", and then with `split`, where that gives names."""
    names: list[str] = []
    for piece in _BETWEEN.split(reader.separated(reader.unescaped(cell))):
        piece = reader.ET_AL.sub("", piece.strip().rstrip(","))
        whole = "\n" in piece or UNCLEAR in piece or _BRACED.fullmatch(piece)
        parts = [] if whole else [name for part in _AND.split(piece) for name in split(part)]
        names += parts if len(parts) == 1 or mostly(list(map(is_name, parts))) else [piece]
    return [name for name in names if not _AND_OTHERS.fullmatch(name)]


def mostly(votes: Sequence[object]) -> bool:
    return 2 * sum(map(bool, votes)) > len(votes)


def at_commas(text: str, pairs: bool) -> list[str]:
    """Split several names. With `pairs`, "Ada Quill, Bo Fenn" is two, and not a double surname."""
    names: list[str] = []
    for part in comma_parts(re.sub(r"(?<=[A-Z.]) (?:2nd|3rd|4th)\b", "", text)):
        initials = names and re.fullmatch(_INITIALS, part)  # older Scopus: "Reed, D., Thorn, R.B."
        names.append(f"{names.pop()}, {part}" if initials else part)
    by_initials = all(re.search(rf" {_INITIALS}$", name) for name in names)
    are_full = pairs and all(map(known.is_full_name, names))
    return names if len(names) > 2 or by_initials or are_full else [text]


def split_authors(lines: Sequence[str], may_pair: bool) -> list[list[str]]:
    """Split an export's author lines. What their commas mean shows in the export as a whole.

    Only with `may_pair` can one comma part two full names.
    """
    pieces = (piece for line in lines for piece in re.split(";| and ", line) if "," in piece)
    pairs = may_pair and mostly(list(map(known.is_full_name, pieces)))
    found = [split_names(it, partial(at_commas, pairs=pairs and ";" not in it)) for it in lines]
    if mostly([_INITIALS_LAST.fullmatch(name) for names in found for name in names]):
        return [list(map(_unmistakable, names)) for names in found]
    return found


def _unmistakable(name: str) -> str:
    """Invert "Diaz Soler MD" or "Wang YU", whose initials would be read as something else."""
    found = _INITIALS_LAST.fullmatch(name)
    if found and found[2].isupper() and is_name(name) and not initials_first(parse_name(name)):
        return " ".join([*(f"{letter}." for letter in found[2] if letter.isalpha()), found[1]])
    return name


def with_groups_marked(line: str) -> str:
    """Put braces around PubMed's groups, which unlike its people do not end in initials."""
    pieces = filter(None, map(str.strip, line.removesuffix(".").split(";")))
    return "; ".join(it if re.search(rf" {_INITIALS}(?:,|$)", it) else f"{{{it}}}" for it in pieces)


def unglued(line: str) -> str:
    """Part Springer's "Odile VarnickTam Oakes". If that is a guess, mark it for refusal."""
    marked = "".join(a + "\0" * (a.islower() and b.isupper()) for a, b in pairwise(line + " "))
    # A particle is part of a word that begins or ends a name: DeShawn Quill, Ada DeVries.
    marked = re.sub(rf"(?<![^\0]){_PARTICLE}\0|{_PARTICLE}\0(?![^ \0]* )", r"\1\2", marked)
    names = marked.replace("Mc\0", "Mc").split("\0")
    unclear = any(re.search(rf"{_PARTICLE}$|[A-Z]\.?[A-Z][a-z]{{2}}|^\S+$", it) for it in names)
    return line if re.search("[,;]", line) else line + UNCLEAR if unclear else "; ".join(names)


def is_proper_name(typed: str) -> bool:
    """Whether it is a name and is capitalised: a stricter test, for use among other text."""
    return is_name(typed) and not _lower_case_words(bare(typed))


def _lower_case_words(text: str) -> int:
    return sum(word.islower() and word not in known.LOWER_CASE_PARTICLES for word in text.split())


def bare(typed: str) -> str:
    """A line or cell without what surrounds its names."""
    if len(typed) > _MAX_TYPED:
        raise BadInput(f"a name has at most {MAX_NAME} characters")
    if _GARBLED.search(typed):  # half of such a letter may pass for a footnote mark
        return typed
    return reader.bare(typed) + ":" * typed.rstrip("*_ ").endswith(":")  # the mark of a heading


def is_heading(text: str) -> bool:
    """Whether it is certainly a heading, so that leaving it out loses no name."""
    found = set(words(text))
    fillers = {"lab", "list", "team", "my", "to", "of", "follow", "full", "co", "current"}
    return bool(found & HEADINGS) and found <= HEADINGS | fillers


def _why_no_name(typed: str, name: str, single: bool) -> str:
    found = set(words(name))
    if name.istitle() and len(found & (PROSE | HEADINGS | known.PAGE_WORDS)) == 1 < len(found):
        found -= _ALSO_NAMES
    if _GARBLED.search(typed):
        return "its accents are garbled: save the original as UTF-8"
    if UNCLEAR in typed and "," in typed:
        return 'one person or two: put braces around the surname, or "and" between people'
    if UNCLEAR in typed:
        return "its names run together: export BibTeX or RIS"
    if "\n" in typed and ("," in typed or any(map(is_name, typed.split("\n")))):
        return "the name runs over several lines: split the cell, or add a closing quote"
    if len(comma_parts(name)) > 2 or re.fullmatch(rf"\S+ {_INITIALS}, \S+ {_INITIALS}", typed):
        return "several commas: give one name, or put semicolons between names"
    if len(name) > MAX_NAME:
        return f"a name has at most {MAX_NAME} characters"
    if not (name and name_in(name)) or name.casefold() in ("n/a", "na", "none", "null"):
        return "no name here"
    if is_heading(name) or typed.rstrip("* ").endswith(":"):
        return "looks like a heading"
    is_prose = found & PROSE - {"the", "and", "for"} or len(name.split()) > 8
    if not is_prose and name.split()[-1].casefold() in known.COLLECTIVES and len(found) > 1:
        return "looks like a heading" if found & {"our", "my", "research", "lab"} else ""
    if not is_prose and found & known.INSTITUTIONS:
        return INSTITUTION
    if _BRACED.fullmatch(typed):
        return "is marked as an organisation: use follow if it is a person"
    sentence_case = name[0].isupper() and _lower_case_words(name) > 1
    if is_prose or found & HEADINGS or sentence_case or _SMALL_WORDS.search(name):
        return "looks like a sentence or a heading"
    if odd := _NOT_IN_NAMES.search(name):
        return f'a name has no "{odd[0]}"'
    # Chinese, Japanese and Korean names are written without a space.
    if single or re.search(r"[ .]\w", name) or unicodedata.east_asian_width(name[0]) == "W":
        return ""
    return "only one word: give the full name, or use follow for a one-word name"
