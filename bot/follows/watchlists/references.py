"""Exports of papers. Each format's parser gives records, and one table says what they hold."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from bot.errors import BadInput
from bot.follows.watchlists import bibtex, people, tables
from bot.follows.watchlists.bibliographies import Bibliography, Reference
from bot.follows.watchlists.columns import AUTHORS, TITLES, heading_keys
from bot.follows.watchlists.files import MAX_COLUMNS
from bot.follows.watchlists.watchlist import Line, Refusal, Row, limited
from bot.text.dois import find_dois
from bot.text.folding import one_line
from bot.text.ids import find_refs, parse_ref

Fields = Mapping[str, str]  # by BibTeX's name for each, or a table's heading

_ABSTRACTS = ("abstract", "abstractnote")
_YEARS = ("year", "publicationyear", "pubyear", "date", "issued")
_EPRINTS = ("eprint", "arxivid", "arxiv", "id")
_PLACES = (*_EPRINTS, "doi", "itemdoi", "url", "link", "journal", "journaltitle", "container-title",
           "number", "volume", "note", "booktitle", "howpublished")  # fmt: skip
_CLEAR_HEADINGS = {*TITLES, "doi", "itemdoi", "url", "link", *_EPRINTS} - {"id"}
_OF_OTHER_WORKS = re.compile(r"abstract|references|funding|^(?:bookdoi|cr|d2|fu|fx)$")
_NAMES_ARXIV = re.compile(r"arxiv|alphaxiv|^abs/|huggingface.co/papers|^[\d.,; ]+$", re.IGNORECASE)

# The line that opens a record, and a tag, in RIS, PubMed's format and Web of Science's.
# In RIS, AF holds no full names.
_TAGGED = (
    (r"^[ \t]*TY[ \t\xa0]+[-–—]\s", r"\s*(?:AF|([A-Z][A-Z0-9]))\s+[-–—](?:\s|$)"),  # perhaps pasted
    (r"^[ \t]*PMID[-–][ \xa0]+\d", r" {0,3}([A-Z]{2,4})\s*[-–—]\s"),
    (r"^PT [A-Z]\s*\n(?=[A-Z]{2} )", r"([A-Z][A-Z0-9])(?:\s|$)"),
)
_TAGS = {
    "title": "TI T1 BTI", "authorfullnames": "FAU AF", "author": "AU A1", "abstract": "AB N2",
    "year": "PY Y1 DP", "doi": "DO DI LID AID", "url": "UR L1 L2 JO JF T2 M1 AN VL SP N1",
}  # fmt: skip
_RIS_TAG = {tag: min(tags.split(), key=len) for tags in _TAGS.values() for tag in tags.split()}
_ORGANISATION = re.compile(
    r"(?m)^(A[U1]  - )([^, \n]+ [^,\n]+),$(?!\n )"
)  # EndNote's closing comma
_IN_BRACES = re.compile(r"^\{([^{}]*)\}$")  # which mark a group, though its file may lack them
_CSL = re.compile(r'\s*\[\s*\{(?=.*"(?:type|author)"\s*:)(?=.*"title"\s*:)', re.DOTALL)
_CSL_NAME = ("literal", "given", "dropping-particle", "non-dropping-particle", "family", "suffix")
_OTHER_FORMATS = {
    "EndNote's or ADS's tagged format": r"^%[0R] \S.*\n%[A-Z] ",
    "RefWorks' format": r"^RT [A-Z].*\n(?:A1|T1|SR|ID) ",
    "Embase's format with a row for each field": r'^"?TITLE\b.*\n(?:.*\n){0,2}"?AUTHOR NAMES\b',
    "Scopus's plain text": r"\AScopus\s+EXPORT DATE",
    "a LaTeX reference list": r"^[ \t]*\\bibitem\b",
}


def read_references(text: str) -> Bibliography | None:
    """Read BibTeX, CSL JSON or a tagged format. Return None for any other text."""
    if _CSL.match(text):
        return _bibliography(_csl_records(text))
    for opening, tag in _TAGGED:
        if re.search(opening, text, re.MULTILINE):
            return _read_tagged(text, opening, re.compile(tag))
    if not bibtex.ENTRY.search(text):
        return None
    (before, *sources), parser = _split(bibtex.COMMENT.sub("", text), bibtex.ENTRY), bibtex.Parser()
    records, refused, rest = [], [], [before]
    for number, source in sources:
        try:
            fields, after = parser.read(source)
            records += [(number, fields)] if fields else []
        except SyntaxError as error:
            refused.append((number, source.strip().partition("\n")[0], f"bad BibTeX: {error}"))
            after = source
        rest.append((number + source.count("\n") - after.count("\n"), after))
    return replace(_bibliography(records), refused=tuple(refused), rest=_with_ids(rest))


def other_format(text: str) -> str:
    """Say what to do with an export that has no reader. Empty if the text is none of them."""
    names = (name for name, mark in _OTHER_FORMATS.items() if re.search(mark, text, re.MULTILINE))
    return next((f"That is {name}. Export it as BibTeX or RIS." for name in names), "")


def _split(text: str, opening: re.Pattern[str]) -> Iterator[Line]:
    """Yield the text before any record, and then each, so that an unclosed one spoils no other."""
    number, starts = 1, limited(found.start() for found in opening.finditer(text))
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
        yield number, text[start:end]
        number += text.count("\n", start, end)


def _with_ids(rest: Iterable[Line]) -> tuple[Line, ...]:
    """Drop what only frames an export, such as the day on which it was made."""
    return tuple(line for line in rest if re.search(r"https?:|\d{4}[./]\w|/\d{7}", line[1]))


def _read_tagged(text: str, opening: str, tag: re.Pattern[str]) -> Bibliography:
    import rispy

    def as_ris(line: str) -> str:
        found = tag.match(line)
        return f"{_RIS_TAG.get(found[1], 'ZZ')}  - {line[found.end() :]}" if found else f"  {line}"

    # With every tag a list, wrapped lines are collected in linear time.
    fields = {"TY": "type"} | {_RIS_TAG[tags.split()[0]]: name for name, tags in _TAGS.items()}
    parser = rispy.RisParser(mapping=fields, list_tags=list(fields)[1:], skip_unknown_tags=True)
    parser.delimiter_map = {}
    before, *sources = _split(text, re.compile(opening, re.MULTILINE))
    records, rest = [], [before]
    for number, source in sources:
        record, *after = re.split(r"\n[ \t]*ER[ \t\xa0–—-]*(?=\n|$)", source, maxsplit=1)
        record = _ORGANISATION.sub(r"\1{\2}", record)
        lines = map(as_ris, filter(str.strip, record.split("\n")))
        (found,) = parser.parse_lines(iter(["TY  - ", *lines, "ER  - "]))
        joined = {k: ("; " if k in AUTHORS else " ").join(dict.fromkeys(found[k])) for k in found}
        records.append((number, joined))
        rest.append((number + record.count("\n") + 1, "".join(after)))
    return replace(_bibliography(records), rest=_with_ids(rest))


def _csl_records(text: str) -> Iterator[tuple[int, Fields]]:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"That JSON is damaged or incomplete: {error}.") from None
    for item in (item for item in limited(items) if isinstance(item, dict)):
        fields = {key.lower(): value for key, value in item.items() if isinstance(value, str)}
        listed = item["author"] if isinstance(item.get("author"), list) else []
        names = ([a.get(part) or "" for part in _CSL_NAME] for a in listed if isinstance(a, dict))
        authors = "; ".join(" ".join(map(str, name)) for name in names) or fields.get("author", "")
        yield 0, fields | {"author": authors, "issued": str(item.get("issued"))}


def paper_headings(row: Sequence[str]) -> int:
    return len(_CLEAR_HEADINGS.intersection(heading_keys(row)))


def read_paper_table(header: Row, rows: Sequence[Row]) -> Bibliography:
    """Read one paper a row. Its id may be in any column that is not about other works."""
    keys = heading_keys(header[1][:MAX_COLUMNS])
    rows, too_wide = tables.body(header, rows)
    # Of two columns with one heading, the first counts.
    records = [(at, dict(reversed(list(zip(keys, row, strict=False))))) for at, row in rows]
    others = [key for key in keys if not (key in TITLES or _OF_OTHER_WORKS.search(key))]
    named = dict.fromkeys([*(key for key in _PLACES if key in keys), *others])
    places = [key for key in named if not _are_figures([row.get(key, "") for _, row in records])]
    found = _bibliography(records, places, may_pair=not {*keys}.isdisjoint(AUTHORS[:-1]))
    rest = [(number, text) for number, text, _ in too_wide]
    for entry, (number, cells) in zip(found.entries, records, strict=True):
        own = [cells[key] for key in places if cells.get(key)]
        if not entry.title:
            rest.append((number, " ".join(own)))
        else:  # further papers, unless a remark only mentions them
            links = " ".join(cell for cell in own if not re.search("[a-z] [a-z]", cell))
            rest += [(number, ref.id) for ref in find_refs(links) if ref.id != entry.paper]
    return replace(found, unread=(*found.unread, *too_wide), rest=tuple(rest))


def _are_figures(column: Sequence[str]) -> bool:
    """Whether a column holds scores or prices, of which a few may look like arXiv ids."""
    numbers = [cell for cell in column if re.fullmatch(r"\d+\.\d+", cell)]
    return people.mostly([not re.match(r"\d?\d(?:0[1-9]|1[0-2])\.\d{3}", it) for it in numbers])


def _bibliography(
    numbered: Iterable[tuple[int, Fields]], places: Sequence[str] = _PLACES, may_pair: bool = False
) -> Bibliography:
    def first(fields: Fields, keys: Iterable[str]) -> str:
        return next((fields[key] for key in keys if fields.get(key, "").strip()), "")

    records = list(numbered)
    lines = [first(fields, AUTHORS) for _, fields in records]
    if records and {"itemtitle", "itemdoi"} & set(records[0][1]):  # Springer's
        lines = list(map(people.unglued, lines))
    elif records and {"pmid", "firstauthor"} <= set(records[0][1]):  # PubMed's
        lines = list(map(people.with_groups_marked, lines))
    entries: list[Reference] = []
    unread: list[Refusal] = []
    for (number, fields), names in zip(records, people.split_authors(lines, may_pair), strict=True):
        read = [(typed, *people.name_or_reason(typed)) for typed in names]
        unread += [(number, _IN_BRACES.sub(r"\1", typed), why) for typed, _, why in read if why]
        texts = [fields[key] for key in places if key in fields]
        naming = [*(fields.get(key, "") for key in _EPRINTS), *filter(_NAMES_ARXIV.search, texts)]
        refs = chain(chain.from_iterable(map(find_refs, naming)), map(parse_ref, texts))
        years = re.findall(r"\b[12][0-9]{3}\b", first(fields, _YEARS))
        entry = Reference(
            one_line(first(fields, TITLES)),
            next((ref.id for ref in refs if ref), ""),
            tuple(name for _, name, why in read if not why),
            next((doi for text in texts for doi in find_dois(text)), ""),
            one_line(first(fields, _ABSTRACTS)),
            int(years[0]) if years else None,
        )
        entries.append(entry)
    return Bibliography(tuple(entries), unread=tuple(unread))
