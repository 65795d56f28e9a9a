"""A bibliography's entries, BibTeX's reader, and the frequent authors who are offered."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from bot.authors.names import Name, compatible, parse_name
from bot.authors.spelling import GROUP_KINDS
from bot.errors import BadInput
from bot.follows.watchlists import people
from bot.follows.watchlists.watchlist import FileFormat, Refusal, Watchlist, check_count, limited
from bot.messages import MAX_FILE_BYTES
from bot.text.dois import find_dois
from bot.text.folding import one_line, words
from bot.text.ids import find_refs
from bot.text.tex import readable
from storage.records import Wish

MAX_OFFERED = 20
MAX_COAUTHORS = 50

ENTRY = re.compile(r"^[ \t]*@[A-Za-z]+\s*(?:\{|\((?=[^\s()]+,))", re.MULTILINE)
_EPRINTS = ("eprint", "arxivid", "arxiv")
_PLACES = ("doi", "url", "journal", "volume", "note", "booktitle", "howpublished")
_NAMES_ARXIV = re.compile(r"arxiv|alphaxiv|^abs/|huggingface.co/papers", re.IGNORECASE)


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


def entry_of(
    title: str, authors: Iterable[str], places: Iterable[str], abstract: str, date: str
) -> Reference:
    """Make a Reference. `places` are the fields that may hold an id or a DOI, surest first."""
    places = list(places)
    naming = filter(_NAMES_ARXIV.search, places)
    papers = (ref.id for place in naming for ref in find_refs(place))
    dois = (doi for place in places for doi in find_dois(place))
    listed = tuple(filter(None, map(_author, authors)))
    year = next(map(int, re.findall(r"\b[12][0-9]{3}\b", date)), None)
    return Reference(
        one_line(title), next(papers, ""), listed, next(dois, ""), one_line(abstract), year
    )


def distinct(entries: Iterable[Reference]) -> tuple[Reference, ...]:
    """Merge the entries that list the same work, keeping the ids of both."""
    works: dict[object, Reference] = {}
    for entry in entries:
        key: object = tuple(words(entry.title)) or entry
        if _ids_differ(works.get(key, entry), entry):
            key = (key, entry.paper or entry.doi)
        first = works.setdefault(key, entry)
        fuller = first if first.paper and first.authors else entry if entry.authors else first
        works[key] = replace(
            fuller,
            paper=first.paper or entry.paper,
            doi=first.doi or entry.doi,
            abstract=first.abstract or entry.abstract,
        )
    return tuple(works.values())


def _ids_differ(one: Reference, other: Reference) -> bool:
    """Whether their ids show two works, which can share a title such as "Editorial"."""
    if one.paper and other.paper:
        return one.paper != other.paper
    return bool(one.doi and other.doi) and one.doi != other.doi


def offer(bibliography: Bibliography) -> Watchlist:
    check_count(len(bibliography.entries) + len(bibliography.refused))
    entries = [entry for entry in distinct(bibliography.entries) if entry.authors]
    if not entries and not bibliography.refused:
        raise BadInput("No entry in that bibliography has an author.")
    return Watchlist((), _frequent_authors(entries), bibliography.refused, FileFormat.BIBLIOGRAPHY)


def read_bibtex(text: str) -> Bibliography:
    from pybtex.database.input.bibtex import month_names
    from pybtex.exceptions import PybtexError

    macros = _Macros(month_names)
    entries: list[Reference] = []
    refused: list[Refusal] = []
    for number, source in records(text, ENTRY):
        try:
            entries.extend(_entries(re.sub(r"(?m)^[ \t]*%.*", "", source), macros))
        except PybtexError as error:
            cause = error.args[0] if error.args else "syntax error"
            refused.append((number, source.strip().partition("\n")[0], f"bad BibTeX: {cause}"))
    return Bibliography(tuple(entries), tuple(refused))


class _Macros(dict[str, str]):
    """BibTeX's @string macros, in any case. An undefined one is empty: it may be elsewhere."""

    _written_out = 0  # characters; each definition can double the one before

    def __setitem__(self, name: str, value: str) -> None:
        super().__setitem__(name.lower(), value)

    def __getitem__(self, name: str) -> str:
        value = self.get(name.lower(), "")
        self._written_out += len(value)
        if self._written_out > MAX_FILE_BYTES:
            raise BadInput(
                f"That file's @string abbreviations stand for over {MAX_FILE_BYTES >> 20} MB. "
                "Split it, or remove them."
            )
        return value


def records(text: str, opening: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """Yield each record with its line number, so that an unclosed one spoils no other."""
    starts = limited(found.start() for found in opening.finditer(text))
    number = 1 + text.count("\n", 0, starts[0])
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield number, text[start:end]
        number += text.count("\n", start, end)


def _entries(source: str, macros: _Macros) -> Iterator[Reference]:
    # The low-level parser neither minds repeated keys nor reports errors through global state.
    from pybtex.bibtex.utils import split_name_list
    from pybtex.database.input.bibtex import LowLevelParser

    for command, body in LowLevelParser(source, macros=macros):
        if command.lower() in ("string", "preamble"):
            continue
        fields = {name.lower(): one_line("".join(parts)) for name, parts in body[1]}
        authors = split_name_list(fields.get("author", ""))
        # INSPIRE gives "LIGO Scientific, Virgo" here, and only the first author.
        groups = filter(None, re.split(r", ?| and ", fields.get("collaboration", "")))
        authors += map(_collaboration, groups)
        places = [f"arXiv: {fields[name]}" for name in _EPRINTS if name in fields]
        places += [fields[name] for name in _PLACES if name in fields]
        title, abstract = fields.get("title", ""), fields.get("abstract", "")
        yield entry_of(
            title, authors, places, abstract, fields.get("year") or fields.get("date", "")
        )


def _collaboration(name: str) -> str:
    """Name a group as arXiv does: the Virgo Collaboration, but the CTA Consortium."""
    name = re.sub(r"(?i) collaborations?$", "", name)
    return name if name.lower().rpartition(" ")[2] in GROUP_KINDS else f"{name} Collaboration"


def _author(listed: str) -> str:
    """Return an author's name, or nothing for "others" and for organisations."""
    try:
        return people.read_name(listed)
    except BadInput:
        return ""


def _frequent_authors(entries: Sequence[Reference]) -> tuple[Wish, ...]:
    usual = _usual_spellings(Counter(author for entry in entries for author in entry.authors))
    written: dict[str, list[Reference]] = defaultdict(list)
    for entry in entries:
        for author in dict.fromkeys(usual[author] for author in entry.authors):
            written[author].append(entry)
    ranked = sorted(written, key=lambda author: -len(written[author]))[:MAX_OFFERED]
    wishes = []
    for author in [author for author in ranked if len(written[author]) > 1] or ranked:
        theirs = written[author]
        shared = Counter(
            other
            for entry in theirs
            for other in dict.fromkeys(map(usual.__getitem__, entry.authors))
        )
        del shared[author]
        wishes.append(
            Wish(
                author,
                known=tuple(dict.fromkeys(entry.paper for entry in theirs if entry.paper)),
                publications=tuple(title_of(entry) for entry in theirs if entry.title),
                coauthors=tuple(shared.most_common(MAX_COAUTHORS)),
            )
        )
    return tuple(wishes)


def title_of(entry: Reference) -> str:
    return re.sub(r"[{}]", "", readable(entry.title))


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """One spelling for each person. Initials join a full name only if just one fits them."""
    names = {spelling: parse_name(spelling) for spelling, _ in counts.most_common()}
    blocks: dict[str, list[str]] = defaultdict(list)
    usual = {}
    for spelling in sorted(names, key=lambda spelling: _is_initial(names[spelling])):
        name = names[spelling]
        fitting = [other for other in blocks[name.block] if compatible(names[other], name)]
        same = [other for other in fitting if names[other].key == name.key]
        if same or (len(fitting) == 1 and _is_initial(name)):
            usual[spelling] = (same or fitting)[0]
        else:
            usual[spelling] = spelling
            blocks[name.block].append(spelling)
    return usual


def _is_initial(name: Name) -> bool:
    return name.key == name.block
