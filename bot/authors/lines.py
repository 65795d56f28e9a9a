"""Split arXiv's author line into authors, each with their affiliations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from bot.authors.name import Name, read_name
from bot.authors.spelling import SUFFIXES, without_footnotes
from bot.text.accents import accented
from bot.text.folding import one_line
from bot.text.tex import brace_pairs, readable

# Anything that a plain list of names lacks.
_MARKS = re.compile(r"[():;&$^\\]")
_WORDS = re.compile(r" (?:et|others|[Ff]or|[Bb]ehalf|representing|Jr|Sr|I[IV]+|AND)\b")
_SEPARATOR = re.compile(
    r"((?<!\\)[,;:]|\\?&|(?<!\S)(?:and|AND)(?!\S)"
    r"|(?=\b(?i:for the|on behalf of) )|(?<= )(?:for|representing)(?= [^,]{1,60} [Cc]ollab))"
)
_FILLER = re.compile(
    r"(?:^| )et\.? ?al\b\.?|^(?:\d+ |many )?(?:others|(?:additional|other|more) authors.*)\.?$",
    re.IGNORECASE,
)
_GROUP_NOTE = re.compile(r"(?:for the|on behalf of) .*|[^,]* collaborations?\b", re.IGNORECASE)
_SHORT_GROUP = re.compile(r"(?i)(?:(?:for |on behalf of )?the )?\S+(?: Scientific| II)?")
_NUMBERS = re.compile(r"(?:[\d*,;& ]|and)+")
_ORGANISATION = re.compile(r"(?:^|(?<=, ))\{\{([^{}]+)\}\}(?=, |$)")  # on a journal paper
_NICKNAME = re.compile(r"[A-Z][a-z]+")

_PARENTHESIS = re.compile(r"[()]")
_LEGEND = re.compile(r"\((?= ?\(\d{1,3}\))|[,;)](?= ?\(1\) ?(?!and )[^\W\d])")
_LABEL = re.compile(r"\((\d{1,3})\)")
_END_OF_UNCLOSED = re.compile(r"[,;]|$")


class Author(NamedTuple):
    """A person or group on a paper, with the affiliations printed beside them."""

    name: Name
    affiliations: tuple[str, ...] = ()


@dataclass
class _Entry:
    text: str
    notes: list[str] = field(default_factory=list)
    collective: bool = False


# A paper with thousands of authors is in many digests, and takes more of the cache.
@cached(LRUCache(100_000, lambda authors: len(authors) + 300), lock=Lock())
def parse_authors(author_line: str) -> tuple[Author, ...]:
    if "{{" in author_line and len(parts := _ORGANISATION.split(author_line)) > 1:
        each = ([_author(p, True)] if n % 2 else parse_authors(p) for n, p in enumerate(parts))
        return tuple(author for some in each for author in some if author)
    line = accented(one_line(author_line))
    if not (_MARKS.search(line) or _WORDS.search(line) or "ollaborations" in line):
        return tuple(filter(None, map(_author, line.replace(" and ", ",").split(","))))
    line, numbered = _numbered_affiliations(without_footnotes(line))
    entries = _rejoined(_entries(_given_first(line)))
    authors, groups = [], []
    for entry in entries:
        affiliations: list[str] = []
        for note in entry.notes:
            if _NUMBERS.fullmatch(note):
                affiliations += [numbered[n] for n in re.findall(r"\d+", note) if n in numbered]
            elif group := _GROUP_NOTE.match(note):
                groups.append(group[0])
            elif not _FILLER.match(note):
                affiliations.append(note)
        if author := _author(entry.text, entry.collective):
            places = filter(None, map(readable, dict.fromkeys(affiliations)))
            authors.append(Author(author.name, tuple(places)) if affiliations else author)
    return (*authors, *_groups_not_listed(groups, authors))


@lru_cache(maxsize=8192)
def _author(text: str, collective: bool = False) -> Author | None:
    name = read_name(text.strip(), collective)
    return Author(name) if name else None


def _given_first(line: str) -> str:
    """Reorder "Lee, Ann; Fenn, Bo". Any other line is left alone."""
    if ";" not in line or "(" in line:
        return line
    pairs = [part.split(",") for part in line.split(";") if part.strip()]
    if all(len(pair) == 2 and min(len(half.split()) for half in pair) == 1 for pair in pairs):
        return ", ".join(f"{given.strip()} {surname.strip()}" for surname, given in pairs)
    return line


def _entries(line: str) -> list[_Entry]:
    entries = [_Entry("")]
    for outside, note in _names_and_notes(line):
        for position, piece in enumerate(_SEPARATOR.split(outside)):
            text = "" if position % 2 else _FILLER.sub("", piece.strip()).strip()
            last = entries[-1]
            if position % 2:
                if piece == ":":  # "Nimbus: Ann Lee" or, in the feeds, "Nimbus, :, Ann Lee"
                    (last if last.text or len(entries) == 1 else entries[-2]).collective = True
                if last.text:
                    entries.append(_Entry(""))
                else:
                    last.notes.clear()
            elif not last.text:
                last.text = text
            elif " " in last.text and " " in text:  # "Ann Lee (MIT) Bo Fenn" lacks a comma
                entries.append(_Entry(text))
            elif any(map(str.isalpha, text)):  # "Junhao (Leo) Xu"
                last.text += f" {text}"
                last.notes.clear()
        if note:
            stray = not entries[-1].text and _GROUP_NOTE.match(note) and len(entries) > 1
            entries[-2 if stray else -1].notes.append(note)
    return entries


def _rejoined(entries: list[_Entry]) -> list[_Entry]:
    """Join the entries that are parts of one name, such as "Tom Reed" and "Jr."."""
    joined: list[_Entry] = []
    for entry in entries:
        last = joined[-1] if joined else None
        if last and entry.text.lower().rstrip(".") in SUFFIXES:
            last.text += f" {entry.text}"
            last.notes += entry.notes
        elif last and _is_split_at_nickname(last, entry):
            # The feeds also hand the nickname to the authors before, as their affiliation.
            nickname = last.notes
            for earlier in reversed(joined):
                if earlier.notes != nickname:
                    break
                earlier.notes = []
            last.text, last.notes = f"{last.text} {entry.text}", entry.notes
        else:
            if entry.text.lower().endswith(" collaborations"):
                _share_collaboration(entry, joined)
            joined.append(entry)
    return joined


def _is_split_at_nickname(first: _Entry, second: _Entry) -> bool:
    """Whether they are one name: the feeds print "Jun (Leo) Xu" as "Jun (Leo), Xu"."""
    return (
        len(first.notes) == 1
        and first.notes != second.notes
        and " " not in first.text + second.text
        and not (first.collective or second.collective)
        and all(_NICKNAME.fullmatch(word) for word in (first.notes[0], second.text))
    )


def _share_collaboration(entry: _Entry, before: list[_Entry]) -> None:
    """Turn "the ATLAS and CMS Collaborations" into two collaborations."""
    entry.text = entry.text[:-1]
    for earlier in reversed(before):
        if not _SHORT_GROUP.fullmatch(earlier.text):
            break
        earlier.text += " Collaboration"


def _groups_not_listed(notes: list[str], authors: list[Author]) -> list[Author]:
    """The groups that notes such as "(for the Nimbus Collaboration)" name, once each."""
    known = {author.name.key for author in authors}
    groups = []
    for note in dict.fromkeys(notes):
        entries = _rejoined([_Entry(text) for text in re.split(r", ?(?:and )?| and ", note)])
        for entry in entries:
            group = _author(entry.text)
            if group and group.name.collective and group.name.key not in known:
                known.add(group.name.key)
                groups.append(group)
    return groups


def _names_and_notes(line: str) -> Iterator[tuple[str, str]]:
    """Yield each stretch of names, with the note in parentheses that follows it.

    A parenthesis that is never closed ends at the next comma, so it cannot swallow the authors.
    """
    closing = brace_pairs(line, _PARENTHESIS, "()")
    at = 0
    while (start := line.find("(", at)) >= 0:
        outside = line[at:start].replace(")", "")
        if start in closing:
            end = closing[start]
            at = end + 1
        else:
            comma = _END_OF_UNCLOSED.search(line, start)
            at = end = comma.start() if comma else len(line)
        yield outside, line[start + 1 : end].strip()
    yield line[at:].replace(")", ""), ""


def _numbered_affiliations(line: str) -> tuple[str, dict[str, str]]:
    """Take "((1) Uni A, (2) Uni B)" out of a line, and give its places by number."""
    legend = _LEGEND.search(line)
    if not legend:
        return line, {}
    start = legend.start()
    end = brace_pairs(line, _PARENTHESIS, "()").get(start, len(line))
    _, *labelled = _LABEL.split(line[start + 1 : end])
    places = (place.strip(" ,;").removesuffix(" and").rstrip(",;") for place in labelled[1::2])
    names = line[: start + (legend[0] == ")")] + line[end + 1 :]
    return names, dict(zip(labelled[::2], places, strict=True))
