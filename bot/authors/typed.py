"""The one reader of names that people type, paste or import."""

import html
import re

from bot.authors.honours import MOST_AFTER_A_NAME, without_degrees, without_titles
from bot.authors.readings import are_initials
from bot.authors.spelling import SUFFIXES, tidy
from bot.authors.vocabulary import is_affiliation, is_full_name
from bot.text.folding import one_line

EMAIL = re.compile(r"<?(?:mailto:)?(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+>?")
ADDRESS = re.compile(r"<?\b(?:https?://|www\.)\S+")
ET_AL = re.compile(
    r"(?:^|,? )(?:et\.?[ ~]?al(?:ii)?\b\.?|and others\b)(?:,? [12]\d{3}$)?", re.IGNORECASE
)

_PLAIN_WORDS = re.compile(r"[A-Z][a-z]+(?:[ -][A-Z][a-z]+)+")
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,10});")
_HTML = re.compile(r"<sup>[^<]{0,20}</sup>|</?(?:a|b|i|u|p|em|strong|span|li|br)\b[^<>@]*>")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）|【[^【】]*】")
_EMOJI = re.compile(r"(?:[\u2600-\u27bf\u2b50\ufe0f\U0001f000-\U0001faff]\u200d?)+")
_QUOTED = re.compile(r"""^["'“‘]([^"“”]*)["'”’]$""")
_AROUND = "*†‡_`“”,; \u200c\u200d"
_REMARK = re.compile(r" [-–—|·]+ .*")
_INSPIRE_ID = re.compile(r"(?:[^\W\d][\w'-]*\.){2,}\d{1,3}")  # A.Quill.1
_OPENREVIEW_ID = re.compile(r"~([^\W\d][^\s\d]*_[^\s\d]+)\d{1,3}")  # ~Ada_Quill1
# DBLP's "Mei Tarn 0003", the footnotes of "Mei Tarn1,2", and the class of "Mei Tarn '27".
_NUMBER = re.compile(r"(?<=\S) 0\d{3}(?=,|$)|(?<=[a-z]{2})\d{1,2}(?:,\d{1,2})*$| ['’]\d\d$")
_LIST_MARKER = re.compile(r"^(?:[-–•]|\d{1,3}[.)]) (?=[^\W\d]\S* \S)")
_FULL_STOP = re.compile(r"(?<=[a-z]{3})\.$")
_SPEAKER = re.compile(
    r"(\S.{2,60}?),? \(?(?:for|on behalf of) (?:the )?(.{1,60} collaboration)\)?", re.IGNORECASE
)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_FULL_WIDTH |= str.maketrans("【】「」『』。\u3000", '[]"""". ')
_UNSPACED = r"[\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff]"  # Chinese, Japanese and Korean
_OWN = rf"(?:{_UNSPACED}|[\u0370-\u1cff](?![A-Za-z]))"  # a letter of a script that is not Latin
_OWN_NAME = rf"{_OWN}(?:[ .·-]{{0,2}}{_OWN}){{1,60}}+\.?"
_LATIN_NAME = r"[A-Za-zÀ-ɏ][A-Za-zÀ-ɏḀ-ỿ.,'’ -]{2,80}+"
_OWN_FIRST = re.compile(
    rf"^([\W\d]{{0,8}}){_OWN_NAME}[ /|–—-]*(?:\(({_LATIN_NAME})\)|({_LATIN_NAME}))"
)
_OWN_LAST = re.compile(rf"^( ?)({_LATIN_NAME})(?:[/|] ?)?{_OWN_NAME}$")
_ACRONYM = re.compile(r"[A-Z]{3,6}")


def clean_name(typed: str) -> str:
    """The name alone, given names first: "Quill, Prof. Ada, PhD (MIT)" is "Ada Quill".

    It refuses nothing, since stored follows pass through it. Empty if no name is left.
    """
    if _PLAIN_WORDS.fullmatch(typed):  # most names, and a list may have thousands
        return without_degrees(without_titles(typed))
    parts = name_parts(bare(typed))
    return bare(_given_first(*parts)) if len(parts) == 2 else ", ".join(parts)


def bare(typed: str) -> str:
    """Remove titles, degrees, addresses, asides, markup and footnote marks. Commas stay."""
    text = _EMOJI.sub("", _HTML.sub("", one_line(unescaped(typed))))
    text = _in_latin(text.translate(_FULL_WIDTH))
    if _INSPIRE_ID.fullmatch(text):
        return " ".join(f"{word}." if len(word) == 1 else word for word in text.split(".")[:-1])
    if profile := _OPENREVIEW_ID.fullmatch(text):
        text = profile[1].replace("_", " ")
    text = _ASIDE.sub(" ", _ASIDE.sub(" ", text))  # an affiliation may hold brackets of its own
    text = one_line(ADDRESS.sub(" ", EMAIL.sub(" ", text))).strip(_AROUND)
    text = tidy(ET_AL.sub("", _QUOTED.sub(r"\1", text))).strip(_AROUND)
    text = _FULL_STOP.sub("", _LIST_MARKER.sub("", text))
    if " " in (before := _REMARK.sub("", text)):  # not "Jean - Luc Fenn"
        text = before
    return without_degrees(without_titles(_NUMBER.sub("", text) if " " in text else text))


def separated(text: str) -> str:
    """Turn the full-width marks between names into semicolons, and prefer Latin letters."""
    text = _ASIDE.sub(lambda aside: re.sub("[;；，、]", ",", aside[0]), text)
    if text.isascii():
        return text
    pieces = re.sub("[；、､] ?", "; ", text).split(";")
    for at, piece in enumerate(pieces):
        parts = [part.strip() for part in piece.split("，") if part.strip()]
        several = all(_is_full(part) or re.match(f"{_UNSPACED}{{2}}", part) for part in parts)
        pieces[at] = piece.replace("，", "; " if several else ", ")
    return ";".join(_in_latin(piece.translate(_FULL_WIDTH)) for piece in pieces)


def _in_latin(text: str) -> str:
    """Keep the Latin spelling, which arXiv prints, of a name that is given in two scripts."""

    def latin(found: re.Match[str]) -> str:
        name = found[found.lastindex or 0]
        return found[1] + name if _is_full(name.replace(",", "")) else found[0]

    return text if text.isascii() else _OWN_LAST.sub(latin, _OWN_FIRST.sub(latin, text))


def _is_full(name: str) -> bool:
    return is_full_name(name) and not is_affiliation(_ASIDE.sub("", name))


def unescaped(text: str) -> str:
    """Decode HTML entities. One that would separate cells or names becomes a space."""

    def character(entity: re.Match[str]) -> str:
        written = f"&{entity[1]};"
        found = html.unescape(written)
        if len(found) > 2:  # unknown, or only its beginning is known
            return entity[0]
        return " " if found in '",;|\t\r\n' else found

    return _ENTITY.sub(character, text)


def speaker_and_group(typed: str) -> list[str]:
    """The two authors in "A. Quill for the ARA Collaboration". Any other text is one name."""
    found = _SPEAKER.fullmatch(typed)
    return list(found.groups()) if found and not found[1].islower() else [typed]


def comma_parts(text: str) -> list[str]:
    """Split at commas, except the one in "Tom Reed, Jr."."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if parts and _is_suffix(part) and "," not in parts[-1]:
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return parts


def name_parts(text: str) -> list[str]:
    """Split at commas, and drop the institutions, roles and degrees that follow the name."""
    parts = comma_parts(text)
    for _ in range(MOST_AFTER_A_NAME):
        if len(parts) < 2 or not (is_affiliation(parts[-1]) or _ends_in_acronym(parts)):
            break
        parts = comma_parts(without_degrees(", ".join(parts[:-1])))
    return parts


def _ends_in_acronym(parts: list[str]) -> bool:
    """Whether an acronym follows the name: "Ada Quill, MIT", but not "Tolkien, JRR"."""
    named = len(parts) > 2 or is_full_name(parts[0])
    return named and _ACRONYM.fullmatch(parts[-1]) is not None and not parts[0].isupper()


def _given_first(surname: str, given: str) -> str:
    (surname, *before), (given, *after) = surname.split(", "), given.split(", ")
    *first, last = given.split()
    if first and _is_suffix(last):  # Reed, Tom Jr.
        given, after = " ".join(first), [last, *after]
    if given.isalpha() and len(given) == 2 and are_initials(given, surname):
        given = f"{given[0]}. {given[1]}."  # "JA Smith" would read as a name
    return " ".join([given, surname, *before, *after])


def _is_suffix(word: str) -> bool:
    return word.lower().rstrip(".") in SUFFIXES
