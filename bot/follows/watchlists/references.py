"""What reference managers export besides BibTeX: RIS, CSL JSON and tables of papers."""

import re
from collections.abc import Sequence

from bot.errors import BadInput
from bot.follows.watchlists import bibliographies
from bot.follows.watchlists.bibliographies import Bibliography, Reference, entry_of, records
from bot.follows.watchlists.columns import heading_key
from bot.follows.watchlists.watchlist import Row, limited
from bot.text.folding import one_line

_RIS_RECORD = re.compile(r"^[ \t]*TY[ \t\xa0]+[-–—]\s", re.MULTILINE)
_RIS_TAG = re.compile(r"([A-Z][A-Z0-9])\s+[-–—](?:\s|$)")  # pasting changes spaces and dashes
_RIS_PLACES = ("DO", "UR", "L1", "L2", "JO", "JF", "T2", "M1", "AN", "VL", "SP", "N1")
_RIS_TAGS = ("TY", "AU", "A1", "TI", "T1", "AB", "N2", "PY", "Y1", *_RIS_PLACES)
_CSL = re.compile(r'\s*\[\s*\{(?=.*"(?:type|author)"\s*:)(?=.*"title"\s*:)', re.DOTALL)
# Read as a list, these would have pieces of their titles and abstracts followed.
_OTHER_FORMATS = {
    "EndNote's or ADS's tagged format": re.compile(r"^%[0R] \S.*\n%[A-Z] ", re.MULTILINE),
    "PubMed's format": re.compile(r"^PMID- \d", re.MULTILINE),
    "Web of Science's format": re.compile(r"^PT [A-Z]\nAU ", re.MULTILINE),
    "RefWorks' format": re.compile(r"^RT [A-Z].*\n(?:A1|T1|SR|ID) ", re.MULTILINE),
    "a LaTeX reference list": re.compile(r"^[ \t]*\\bibitem\b", re.MULTILINE),
}
_EPRINT_HEADINGS = ("arxivid", "arxiv", "eprint", "id")
_PLACE_HEADINGS = ("doi", "url", "link", "extra", "publication", "publicationtitle", "journal")
PAPER_HEADINGS = frozenset({"title", "doi", "url", "link", *_EPRINT_HEADINGS}) - {"id"}


def read_references(text: str) -> Bibliography | None:
    """The entries of BibTeX, RIS or CSL JSON; None for any other text."""
    if _CSL.match(text):
        return _read_csl(text)
    if _RIS_RECORD.search(text):
        return _read_ris(text)
    if bibliographies.ENTRY.search(text):
        return bibliographies.read_bibtex(text)
    for name, mark in _OTHER_FORMATS.items():
        if mark.search(text):
            raise BadInput(f"That is {name}. Export it as BibTeX or RIS.")
    return None


def _read_ris(text: str) -> Bibliography:
    import rispy

    # With every tag a list, wrapped lines are collected in linear time.
    parser = rispy.RisParser(
        mapping={tag: tag for tag in _RIS_TAGS},
        list_tags=list(_RIS_TAGS),
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    entries = []
    for _, source in records(text, _RIS_RECORD):
        lines = [_ris_line(line.strip()) for line in source.split("\n") if line.strip()]
        for found in parser.parse_lines(iter([*lines, "ER  - "])):
            title, abstract, date = (
                " ".join(found.get(tag) or found.get(older, ()))
                for tag, older in (("TI", "T1"), ("AB", "N2"), ("PY", "Y1"))
            )
            places = (place for tag in _RIS_PLACES for place in found.get(tag, ()))
            authors = found.get("AU") or found.get("A1", ())
            entries.append(entry_of(title, authors, places, abstract, date))
    return Bibliography(tuple(entries))


def _ris_line(line: str) -> str:
    tag = _RIS_TAG.match(line)
    return f"{tag[1]}  - {line[tag.end() :]}" if tag else f"  {line}"


def _read_csl(text: str) -> Bibliography:
    import json

    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"That JSON is damaged or incomplete: {error}.") from None
    return Bibliography(
        tuple(_csl_entry(item) for item in limited(items) if isinstance(item, dict))
    )


def _csl_entry(item: dict[str, object]) -> Reference:
    def texts(record: object, *keys: str) -> list[str]:
        values = map(record.get, keys) if isinstance(record, dict) else ()
        return [value for value in values if isinstance(value, str)]

    listed = item.get("author")
    parts = ("literal", "given", "dropping-particle", "non-dropping-particle", "family", "suffix")
    authors = [" ".join(texts(a, *parts)) for a in listed] if isinstance(listed, list) else []
    places = texts(item, "DOI", "URL", "number", "container-title", "note")
    title, abstract = ("".join(texts(item, key)) for key in ("title", "abstract"))
    return entry_of(title, authors, places, abstract, str(item.get("issued")))


def read_paper_table(header: Row, rows: Sequence[Row]) -> Bibliography:
    """One paper a row, as Zotero, Google Scholar and Scopus save them."""
    keys = list(map(heading_key, header[1]))
    entries, refused = [], []
    for number, row in rows:
        cells = dict(zip(keys, row, strict=False))
        places = [f"arXiv: {cells[key]}" for key in _EPRINT_HEADINGS if key in cells]
        places += [cells[key] for key in _PLACE_HEADINGS if key in cells]
        authors = re.split(r";| and ", cells.get("author") or cells.get("authors", ""))
        abstract = cells.get("abstract") or cells.get("abstractnote", "")
        year = cells.get("year") or cells.get("publicationyear", "")
        entry = entry_of(cells.get("title", ""), authors, places, abstract, year)
        if row == header[1]:
            continue
        if entry.title or entry.paper or entry.doi or entry.authors:
            entries.append(entry)
        else:
            refused.append((number, one_line(" ".join(row)), "no title, arXiv id or DOI here"))
    return Bibliography(tuple(entries), tuple(refused))
