"""Every saved reply, against a second reading made with ElementTree alone."""

import gzip
import re
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from bot.sources.arxiv.listing import Unreadable
from bot.sources.arxiv.reading import read_listing
from bot.sources.arxiv.withdrawal import says_withdrawn
from storage.records import Source
from tests.support import DATA, corpus, needs_data

pytestmark = [needs_data, pytest.mark.slow]

ROOT = DATA / "arxiv"
FILES = sorted(p for d in ("rss", "api", "oai") for p in (ROOT / d).rglob("*") if p.is_file())
REFUSED = {
    "cut-off": "truncated",
    "new_error_bad-id": "error from the query API: incorrect id format",
    "new_error_start": "error from the query API: start must be",
    "rate-exceeded": "Rate exceeded",
    "_arXiv_": "no version numbers",
    "ListSets": "ListSets",
    "old_503": "HTML",
    "idDoesNotExist": "idDoesNotExist",
}


def text(element, *paths):
    found = (element.findtext("{*}" + path.replace("/", "/{*}")) for path in paths)
    return " ".join(next(filter(None, found), "").split())


def mended(words):
    """Some recordings hold UTF-8 that was encoded twice, which feedparser repairs."""
    try:
        return words.encode("latin-1").decode()
    except UnicodeError:
        return words


def time(stamp):
    if stamp[0].isdigit():
        return datetime.fromisoformat(stamp)
    return datetime.strptime(stamp.replace("GMT", "+0000"), "%a, %d %b %Y %H:%M:%S %z")


def oai_records(root):
    for record in root.iterfind(".//{*}record"):
        raw = record.find("{*}metadata/{*}arXivRaw")
        versions = raw.findall("{*}version")
        yield {
            "id": text(raw, "id"),
            "version": len(versions),
            "day": text(record, "header/datestamp"),
            "author_line": text(raw, "authors"),
            "categories": tuple(text(raw, "categories").split()),
            "journal_ref": text(raw, "journal-ref"),
            "submitted": {n: time(text(v, "date")) for n, v in enumerate(versions, 1)},
            **{name: text(raw, name) for name in ("title", "abstract", "comments", "doi")},
        }


def feed_records(root):
    for item in [*root.iterfind(".//item"), *root.iterfind("{*}entry")]:
        paper_id, _, version = text(item, "guid", "id").split(":")[2].rpartition("v")
        yield {
            "id": paper_id,
            "version": int(version),
            "day": str(time(text(item, "published") or text(root, "channel/pubDate")).date()),
            "title": text(item, "title"),
            "abstract": text(item, "description", "summary").partition("Abstract: ")[2],
            "author_line": text(item, "creator"),
            "categories": tuple(c.get("term", c.text) for c in item.iterfind("{*}category")),
            "announce_type": text(item, "announce_type"),
            "journal_ref": text(item, "journal_reference"),
            "doi": text(item, "DOI"),
            "submitted": {},
        }


def api_records(root):
    for entry in root.iterfind("{*}entry"):
        if not text(entry, "title"):
            continue
        paper_id, _, version = text(entry, "id").partition("/abs/")[2].rpartition("v")
        terms = [c.get("term") for c in entry.iterfind("{*}category")]
        terms = [entry.find("{*}primary_category").get("term"), *terms]
        authors = [
            text(author, "name")
            + "".join(f" ({' '.join(a.text.split())})" for a in author.iterfind("{*}affiliation"))
            for author in entry.iterfind("{*}author")
        ]
        yield {
            "id": paper_id,
            "version": int(version),
            "day": text(root, "updated")[:10],
            "abstract": mended(text(entry, "summary")),
            "author_line": ", ".join(authors),
            "categories": tuple(dict.fromkeys(t for t in terms if not re.search(r"\d", t))),
            "comments": mended(text(entry, "comment")),
            "submitted": {
                int(version): time(text(entry, "updated")),
                1: time(text(entry, "published")).astimezone(UTC),
            },
            **{name: mended(text(entry, name)) for name in ("title", "journal_ref", "doi")},
        }


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_each_saved_reply_gives_its_papers_or_its_own_error(path):
    data = path.read_bytes()
    if cause := next((why for mark, why in REFUSED.items() if mark in path.name), None):
        with pytest.raises(Unreadable, match=cause):
            read_listing(data)
        return
    root = ElementTree.fromstring(gzip.decompress(data) if path.suffix == ".gz" else data)
    source, records, stamp = {
        "oai": (Source.OAI, oai_records, text(root, "responseDate")),
        "api": (Source.API, api_records, text(root, "updated")),
        "rss": (Source.FEED, feed_records, path.name),
    }[path.relative_to(ROOT).parts[0]]

    listing = read_listing(data)

    assert (listing.source, str(listing.day), listing.unreadable) == (source, stamp[:10], 0)
    assert listing.token == (root.findtext(".//{*}resumptionToken") or "").strip()
    assert listing.total == (int(text(root, "totalResults")) if source is Source.API else None)
    for sighting, expected in zip(listing.sightings, records(root), strict=True):
        assert str(sighting.day) == expected.pop("day")
        assert sighting.announce_type == expected.pop("announce_type", "")
        assert {name: getattr(sighting.paper, name) for name in expected} == expected


def test_the_withdrawn_papers_of_a_full_page_are_those_that_arxiv_flags():
    data = (ROOT / "oai/old_ListRecords_arXivRaw_2014_with-token.xml.gz").read_bytes()
    flagged = {
        text(raw, "id")
        for raw in ElementTree.fromstring(gzip.decompress(data)).iterfind(".//{*}arXivRaw")
        if "I" in text(raw.findall("{*}version")[-1], "source_type")
    }
    assert flagged
    assert {s.paper.id for s in read_listing(data).sightings if s.paper.withdrawn} == flagged


def test_no_real_abstract_that_discusses_withdrawal_is_taken_for_a_notice():
    papers = [p for p in corpus() if re.search("withdraw|retract", p["abstract"], re.I)]
    assert len(papers) > 10
    assert not [p["id"] for p in papers if says_withdrawn(p["version"], "", p["abstract"])]
