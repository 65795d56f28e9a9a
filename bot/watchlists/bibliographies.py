"""A BibTeX file, whose most frequent authors are offered."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.authors.names import Name, compatible, parse_name
from bot.errors import BadInput
from bot.text.folding import words
from bot.text.ids import find_refs
from bot.text.tex import readable
from bot.watchlists import people
from bot.watchlists.watchlist import Form, Refusal, Watchlist
from storage.records import Wish

MAX_OFFERED = 20
MAX_COAUTHORS = 50

ENTRY = re.compile(r"^[ \t]*@[A-Za-z]+\s*(?:\{|\((?=[^\s()]+,))", re.MULTILINE)
_ID_FIELDS = ("eprint", "arxivid", "arxiv", "url", "doi", "journal", "volume", "note", "booktitle")


@dataclass(frozen=True, slots=True)
class Entry:
    title: str  # in TeX
    paper: str  # the arXiv id, if the entry gives one
    authors: tuple[str, ...]


def read_bibliography(text: str) -> Watchlist:
    from pybtex.database.input.bibtex import month_names
    from pybtex.exceptions import PybtexError

    macros = _Macros(month_names)
    works: dict[object, Entry] = {}
    refused: list[Refusal] = []
    for number, source in _sources(text):
        try:
            for entry in _entries(source, macros):
                # A work listed twice counts once, and keeps its id if either listing has it.
                key = tuple(words(entry.title)) or entry
                if key not in works or not works[key].paper:
                    works[key] = entry
        except PybtexError as error:
            cause = error.args[0] if error.args else "syntax error"
            refused.append((number, source.strip().partition("\n")[0], f"bad BibTeX: {cause}"))
    if not works and not refused:
        raise BadInput("No entry in that bibliography has an author.")
    return Watchlist((), _frequent_authors(list(works.values())), tuple(refused), Form.BIBLIOGRAPHY)


class _Macros(dict[str, str]):
    """In any case, and empty if undefined: journal abbreviations often live in another file."""

    def __setitem__(self, name: str, value: str) -> None:
        super().__setitem__(name.lower(), value)

    def __missing__(self, name: str) -> str:
        return self.get(name.lower(), "")


def _sources(text: str) -> Iterator[tuple[int, str]]:
    """Each entry apart, so that an unclosed brace does not take the later ones with it."""
    starts = [found.start() for found in ENTRY.finditer(text)]
    number = 1 + text.count("\n", 0, starts[0])
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield number, re.sub(r"(?m)^[ \t]*%.*", "", text[start:end])
        number += text.count("\n", start, end)


def _entries(source: str, macros: _Macros) -> Iterator[Entry]:
    # The low-level parser neither minds repeated keys nor reports errors through global state.
    from pybtex.bibtex.utils import split_name_list
    from pybtex.database.input.bibtex import LowLevelParser

    for command, body in LowLevelParser(source, macros=macros):
        if command.lower() in ("string", "preamble"):
            continue
        fields = {name.lower(): " ".join("".join(parts).split()) for name, parts in body[1]}
        authors = tuple(filter(None, map(_author, split_name_list(fields.get("author", "")))))
        if authors:
            yield Entry(fields.get("title", ""), _paper(fields), authors)


def _author(listed: str) -> str:
    """Empty for "others" and for organisations."""
    try:
        return people.read_name(listed)
    except BadInput:
        return ""


def _paper(fields: dict[str, str]) -> str:
    for name in _ID_FIELDS:
        value = fields.get(name, "")
        if name in ("eprint", "arxivid", "arxiv") or re.search(r"(?i)arxiv|^abs/", value):
            for ref in find_refs(value.removeprefix("abs/")):
                return ref.id
    return ""


def _frequent_authors(entries: Sequence[Entry]) -> tuple[Wish, ...]:
    usual = _usual_spellings(Counter(author for entry in entries for author in entry.authors))
    written: dict[str, list[Entry]] = defaultdict(list)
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
                publications=tuple(_title(entry) for entry in theirs if entry.title),
                coauthors=tuple(shared.most_common(MAX_COAUTHORS)),
            )
        )
    return tuple(wishes)


def _title(entry: Entry) -> str:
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
