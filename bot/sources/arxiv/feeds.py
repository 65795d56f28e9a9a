"""Reads what comes as RSS or Atom: the daily feeds, query replies and author pages."""

import io
import re
from collections.abc import Iterable
from datetime import UTC, date
from typing import Any

import feedparser
from lxml import etree

from bot.sources.arxiv.document import malformed
from bot.sources.arxiv.fields import RecordCollector, moment, quoted, split_ref
from bot.sources.arxiv.limits import MAX_FEED_TAGS
from bot.sources.arxiv.listing import Listing, Sighting, TooLarge, Unreadable
from bot.sources.arxiv.withdrawal import says_withdrawn
from bot.text.folding import unwrapped
from bot.text.ids import parse_ref
from storage.records import Paper, Source

_PREAMBLE = re.compile(r"(?:arXiv:\S+ )?Announce Type: (\S*) Abstract: ?")
_ID_PREFIX = re.compile(r"^(?:oai:arXiv\.org:|https?://[^/]+/(?:abs|pdf)/)")
_DAILY_TITLE = re.compile(r"(.*) updates on arXiv\.org")
_AUTHOR_TITLE = re.compile(r"(.*?)['’]s? articles on arXiv")


def read_feed(pieces: Iterable[bytes]) -> Listing:
    data = b"".join(pieces)
    if data.count(b"<") > MAX_FEED_TAGS:
        raise TooLarge(f"it has more than the limit of {MAX_FEED_TAGS:,} tags")
    author_lines = _author_lines(data)
    parsed = _parse(data)
    if len(author_lines) != len(parsed.entries):
        raise Unreadable("it is not one of arXiv's feeds")
    source, name = _kind(parsed)
    day = _day(parsed, source)
    records = RecordCollector()
    for entry, author_line in zip(parsed.entries, author_lines, strict=True):
        try:
            records.add(_sighting(entry, author_line, source, day))
        except ValueError as error:
            records.skip(entry.get("id", ""), error)
    total = parsed.feed.get("opensearch_totalresults", "")
    count = int(total) if re.fullmatch(r"[0-9]{1,12}", total) else None
    return records.listing(source, day, name=name, total=count)


def _parse(data: bytes) -> Any:
    # As a stream, or feedparser would first try the bytes as a file's name. Its two
    # defaults take abstracts for HTML, and delete <think> and $a<b$ from them.
    parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    if parsed.bozo:
        raise Unreadable("it is truncated or not well-formed XML")
    return parsed


def _author_lines(data: bytes) -> list[str]:
    """Return each entry's authors with affiliations, of which feedparser keeps only the last."""
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise malformed(error) from None
    return [
        ", ".join(filter(None, map(_author, entry.iterchildren("{*}author", "{*}creator"))))
        for entry in root.iter("{*}entry", "{*}item")
    ]


def _author(element: Any) -> str:
    name = unwrapped(element.findtext("{*}name") or element.text)
    places = [unwrapped(place.text) for place in element.iterchildren("{*}affiliation")]
    return name and name + "".join(f" ({_balanced(place)})" for place in places if place)


def _balanced(place: str) -> str:
    """Drop unbalanced parentheses, which would swallow the authors after them."""
    return place if place.count("(") == place.count(")") else re.sub(r"[()]", "", place)


def _kind(parsed: Any) -> tuple[Source, str]:
    title = unwrapped(parsed.feed.get("title"))[:1000]
    for entry in parsed.entries:
        if "/api/errors" in entry.get("id", ""):
            raise Unreadable(f"it is an error from the query API: {quoted(entry.get('summary'))}")
    if title.lower().startswith("feed error"):
        raise Unreadable(f"it is an error from arXiv: {quoted(title)}")
    if "opensearch_totalresults" in parsed.feed:
        return Source.API, ""
    if person := _AUTHOR_TITLE.match(title):
        return Source.API, person[1]
    if daily := _DAILY_TITLE.match(title):
        return Source.FEED, quoted(daily[1])
    if any("arxiv_announce_type" in entry for entry in parsed.entries):
        return Source.FEED, ""
    raise Unreadable("it is not one of arXiv's feeds")


def _day(parsed: Any, source: Source) -> date:
    # An Atom daily feed is dated in UTC, by when it was built; its entries have the Eastern day.
    dated = [parsed.feed, *parsed.entries[:1]] if source is Source.FEED else []
    stamps = [part.get("published") for part in dated] + [dict.get(parsed.feed, "updated")]
    for stamp in stamps:
        if time := moment(stamp):
            return time.date()
    raise Unreadable("it has no date")


def _sighting(entry: Any, author_line: str, source: Source, day: date) -> Sighting | None:
    title = unwrapped(entry.get("title"))
    if not title:
        if source is Source.API and not author_line:
            return None  # how the query API answered for an unknown id until November 2025
        raise ValueError("it has no title")
    paper_id, version = split_ref(_ID_PREFIX.sub("", entry.get("id", "")))
    version = version or _linked_version(entry, paper_id)
    if version is None:
        raise ValueError("it has no version")
    abstract, announce_type = unwrapped(entry.get("summary")), ""
    if source is Source.FEED:
        if preamble := _PREAMBLE.match(abstract):
            abstract, announce_type = abstract[preamble.end() :], preamble[1]
        announce_type = entry.get("arxiv_announce_type") or announce_type
        if not announce_type:
            raise ValueError("it has no announce type")
    comments = _field(entry, "arxiv_comment")
    # A feed's dates are those of the announcement, which says nothing of submission.
    stamps = {version: dict.get(entry, "updated"), 1: entry.get("published")}
    dates = {n: moment(stamp) for n, stamp in stamps.items()} if source is Source.API else {}
    paper = Paper(
        id=paper_id,
        version=version,
        title=title,
        author_line=author_line,
        abstract=abstract,
        categories=_categories(entry),
        comments=comments,
        journal_ref=_field(entry, "arxiv_journal_ref") or _field(entry, "arxiv_journal_reference"),
        doi=_field(entry, "arxiv_doi"),
        withdrawn=says_withdrawn(version, comments, abstract),
        submitted={number: time.astimezone(UTC) for number, time in dates.items() if time},
        source=source,
    )
    return Sighting(paper, day, announce_type)


def _linked_version(entry: Any, paper_id: str) -> int | None:
    """Read the version from an entry's links, since an author page's ids may lack it."""
    for link in entry.get("links", []):
        ref = parse_ref(_ID_PREFIX.sub("", link.get("href", "")))
        if ref and ref.id == paper_id and ref.version:
            return ref.version
    never_replaced = entry.get("published", "") == dict.get(entry, "updated")
    return 1 if never_replaced else None


def _field(entry: Any, name: str) -> str:
    value = entry.get(name)
    return unwrapped(value) if isinstance(value, str) else ""


def _categories(entry: Any) -> tuple[str, ...]:
    tags = [entry.get("arxiv_primary_category"), *entry.get("tags", [])]
    terms = (tag.get("term") or "" for tag in tags if isinstance(tag, dict))
    # The old query API listed MSC and ACM classes, such as "68T05" and "I.2.6", as categories.
    return tuple(dict.fromkeys(t for t in terms if re.fullmatch(r"[a-z-]+(\.[A-Za-z-]+)?", t)))
