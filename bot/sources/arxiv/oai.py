"""Reads OAI-PMH replies in the arXivRaw format, holding one record's tree at a time."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Any

from lxml import etree

from bot.sources.arxiv.document import PIECE_BYTES, malformed, open_document
from bot.sources.arxiv.fields import RecordCollector, moment, quoted, split_ref
from bot.sources.arxiv.limits import MAX_RECORD_BYTES, MB
from bot.sources.arxiv.listing import Listing, OaiRefusal, Sighting, Unreadable
from bot.sources.arxiv.withdrawal import says_withdrawn
from bot.text.folding import unwrapped
from storage.records import Paper, Source

OAI = "{http://www.openarchives.org/OAI/2.0/}"
RAW = "{http://arxiv.org/OAI/arXivRaw/}"
_LISTS = ("ListRecords", "GetRecord")
_OTHER_VERBS = ("ListSets", "ListIdentifiers", "ListMetadataFormats", "Identify")
_WANTED = ("record", "responseDate", "resumptionToken", "error", *_LISTS, *_OTHER_VERBS)
_TEXTS = ("id", "title", "authors", "abstract", "categories", "comments", "journal-ref", "doi")
_FIELDS = {RAW + name: name for name in ("version", *_TEXTS)}


def read_oai(pieces: Iterable[bytes]) -> Listing:
    records = RecordCollector()
    made: datetime | None = None
    token, answered = "", False
    for element in _elements(_without_huge_records(pieces)):
        name = element.tag.removeprefix(OAI)
        if name == "record":
            try:
                records.add(_sighting(element))
            except ValueError as error:
                records.skip(element.findtext(f"{OAI}header/{OAI}identifier", ""), error)
        elif name == "responseDate":
            made = moment(element.text)
        elif name == "resumptionToken":
            token = (element.text or "").strip()
        elif name in _OTHER_VERBS:
            raise Unreadable(f"it is an OAI-PMH {name} reply, which holds no papers")
        elif name == "error" and element.get("code") != "noRecordsMatch":
            raise OaiRefusal(quoted(element.get("code")), quoted(element.text))
        else:
            answered = True
    if not answered or not made:
        raise Unreadable("it is an OAI-PMH reply with no date or no list of records")
    return records.listing(Source.OAI, made.date(), token=token)


def read_sets(data: bytes) -> Listing:
    """Read the answer to ListSets. Any other document gives no sets."""
    found = _elements(open_document(data, MAX_RECORD_BYTES)[1], ["setSpec"])
    return Listing(Source.OAI, date.min, (), sets=tuple(unwrapped(spec.text) for spec in found))


def _without_huge_records(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Cuts the metadata out of a record that is over the limit, so that it alone is unreadable."""
    start, end = b"<metadata>", b"</metadata>"
    held, skipping = b"", False
    for piece in pieces:
        held += piece
        if skipping:
            _, found, rest = held.partition(end)
            held, skipping = rest if found else held[-len(end) :], not found
            if skipping:
                continue
        opened = held.rfind(start)
        if opened < 0 or held.find(end, opened) >= 0:
            opened = max(len(held) - len(start), 0)  # the tag may be split between two pieces
        yield held[:opened]
        held = held[opened:]
        if len(held) > MAX_RECORD_BYTES - 2 * PIECE_BYTES:
            held, skipping = held[-len(end) :], True
    yield held


def _elements(pieces: Iterable[bytes], wanted: Iterable[str] = _WANTED) -> Iterator[Any]:
    parser: Any = etree.XMLPullParser(
        tag=[OAI + name for name in wanted],
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    held = 0
    try:
        for piece in pieces:
            parser.feed(piece)
            held += len(piece)
            for _, element in parser.read_events():
                yield element
                held = 0
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
            if held > MAX_RECORD_BYTES:
                raise Unreadable(f"it has a record over the limit of {MAX_RECORD_BYTES // MB} MB")
        parser.close()
    except etree.XMLSyntaxError as error:
        raise malformed(error) from None


def _sighting(record: Any) -> Sighting | None:
    header, metadata = _child(record, f"{OAI}header"), _child(record, f"{OAI}metadata")
    if header is not None and header.get("status") == "deleted":
        return None
    if header is None or metadata is None or not len(metadata):
        raise ValueError("its header or metadata is missing, or over the size limit")
    if metadata[0].tag != f"{RAW}arXivRaw":
        form = quoted(metadata[0].tag.rpartition("}")[2])
        raise Unreadable(f"its OAI-PMH format, {form}, has no version numbers; ask for arXivRaw")
    day = date.fromisoformat(_text(header, f"{OAI}datestamp").strip()[:10])
    return Sighting(_paper(metadata[0]), day)


def _paper(raw: Any) -> Paper:
    fields: dict[str, str] = {}
    versions: dict[int, Any] = {}
    for child in raw:
        name = _FIELDS.get(child.tag)
        if name == "version":
            versions[int(child.get("version", "").removeprefix("v"))] = child
        elif name:
            fields[name] = unwrapped("".join(child.itertext()) if len(child) else child.text)
    version = max(versions, default=0)
    if not 0 < version < 10_000 or not fields.get("title"):
        raise ValueError("it has no version or no title")
    comments, abstract = fields.get("comments", ""), fields.get("abstract", "")
    dates = {number: moment(_text(entry, f"{RAW}date")) for number, entry in versions.items()}
    return Paper(
        id=split_ref(fields.get("id", ""))[0],
        version=version,
        title=fields["title"],
        author_line=fields.get("authors", ""),
        abstract=abstract,
        categories=tuple(fields.get("categories", "").split()),
        comments=comments,
        journal_ref=fields.get("journal-ref", ""),
        doi=fields.get("doi", ""),
        withdrawn="I" in _text(versions[version], f"{RAW}source_type")
        or says_withdrawn(version, comments, abstract),
        submitted={number: time for number, time in dates.items() if time},
        source=Source.OAI,
    )


def _child(parent: Any, tag: str) -> Any:
    """Return the first child with this tag. This is several times faster than lxml's find."""
    for child in parent:
        if child.tag == tag:
            return child
    return None


def _text(parent: Any, tag: str) -> str:
    child = _child(parent, tag)
    return "" if child is None else child.text or ""
