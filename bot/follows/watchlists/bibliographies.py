"""A bibliography's entries, and the people who wrote them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.authors.names import compatible, parse_name
from bot.authors.readings import initials_first
from bot.errors import BadInput
from bot.follows.watchlists import people
from bot.follows.watchlists.watchlist import FileFormat, Line, Refusal, Watchlist, check_count
from bot.text.folding import words
from bot.text.markup import as_tex
from bot.text.tex import readable
from storage.records import Wish

MAX_OFFERED = 20
MAX_COAUTHORS = 50

_PROTECTING = re.compile(r"(\\[A-Za-z]+(?:\[\w+\])?(?:\{[^{}]*\})+)|[{}]")


@dataclass(frozen=True, slots=True)
class Reference:
    """One work in a bibliography or a reference manager's export."""

    title: str  # may be in TeX
    paper: str  # the arXiv id, if the entry gives one
    authors: tuple[str, ...]
    doi: str = ""  # bare and in lower case; never arXiv's own
    abstract: str = ""
    year: int | None = None


@dataclass(frozen=True, slots=True)
class Bibliography:
    entries: tuple[Reference, ...]
    refused: tuple[Refusal, ...] = ()
    unread: tuple[Refusal, ...] = ()  # authors who could not be read, which spoils no paper
    rest: tuple[Line, ...] = ()  # the text outside the entries


def distinct(entries: Iterable[Reference]) -> tuple[Reference, ...]:
    """Merge the entries that list the same work, keeping the ids of both."""
    works: dict[object, Reference] = {}
    for entry in entries:
        key: object = tuple(words(entry.title)) or entry
        other = works.get(key, entry)
        ids = (entry.paper, other.paper) if entry.paper and other.paper else (entry.doi, other.doi)
        if all(ids) and ids[0] != ids[1]:  # two works may share a title such as "Editorial"
            key = (key, entry.paper or entry.doi)
        first = works.setdefault(key, entry)
        fuller = first if first.paper and first.authors else entry if entry.authors else first
        paper, doi = first.paper or entry.paper, first.doi or entry.doi
        works[key] = replace(
            fuller, paper=paper, doi=doi, abstract=first.abstract or entry.abstract
        )
    return tuple(works.values())


def offer(bibliography: Bibliography) -> Watchlist:
    check_count(len(bibliography.entries) + len(bibliography.refused))
    entries = [entry for entry in distinct(bibliography.entries) if entry.authors]
    unread = {it[1]: it for it in reversed(bibliography.unread) if it[2] != people.INSTITUTION}
    refused = (*bibliography.refused, *unread.values())
    if not entries and not refused:
        raise BadInput("No entry in that bibliography has an author.")
    return Watchlist((), _frequent_authors(entries), refused, FileFormat.BIBLIOGRAPHY)


def _frequent_authors(entries: Sequence[Reference]) -> tuple[Wish, ...]:
    written: dict[str, list[Reference]] = defaultdict(list)
    for entry in in_one_spelling(entries):
        for author in entry.authors:
            written[author].append(entry)
    ranked = sorted(written, key=lambda author: -len(written[author]))[:MAX_OFFERED]
    wishes = []
    for author in [author for author in ranked if len(written[author]) > 1] or ranked:
        theirs = written[author]
        shared = Counter(other for entry in theirs for other in entry.authors if other != author)
        known = tuple(dict.fromkeys(entry.paper for entry in theirs if entry.paper))
        titles = tuple(title_of(entry) for entry in theirs if entry.title)
        coauthors = tuple(shared.most_common(MAX_COAUTHORS))
        wishes.append(Wish(author, known=known, publications=titles, coauthors=coauthors))
    return tuple(wishes)


def title_of(entry: Reference) -> str:
    # Mendeley writes HTML's angle brackets in TeX.
    title = re.sub(r"\{\\text(less|greater)\}", lambda it: "<>"[it[1] != "less"], entry.title)
    # Braces only protect capitals, unless they are a set's or hold the argument of raw TeX.
    shown = readable(as_tex(title).replace(r"\{", "｛").replace(r"\}", "｝"))
    return _PROTECTING.sub(r"\1", shown).replace("｛", "{").replace("｝", "}")


def in_one_spelling(entries: Sequence[Reference]) -> list[Reference]:
    """Spell each person one way. Initials join a full name only if just one fits them."""
    counts = Counter(author for entry in entries for author in entry.authors).most_common()
    names = {text: initials_first(parse_name(text)) or parse_name(text) for text, _ in counts}
    kept: dict[str, list[str]] = defaultdict(list)  # by key, and by surname with an initial
    usual = {}
    for spelling, name in sorted(names.items(), key=lambda it: it[1].key == it[1].block):
        fitting = [other for other in kept[name.key] if compatible(names[other], name)]
        same = [other for other in fitting if names[other].key == name.key]
        if same or len(fitting) == 1:
            usual[spelling] = (same or fitting)[0]
        else:
            usual[spelling] = spelling
            for key in {name.key, name.block}:
                kept[key].append(spelling)
    return [replace(e, authors=tuple(dict.fromkeys(usual[a] for a in e.authors))) for e in entries]
