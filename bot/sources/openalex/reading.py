"""From OpenAlex's JSON to records. Any field may be null or absent, and new ones appear."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from bot.sources.openalex.records import (
    ARXIV_DOI,
    Authorship,
    GroupCount,
    OpenAlexWork,
    Profile,
    Year,
    is_organisation,
)
from bot.sources.replies import MALFORMED
from bot.text.dois import DOI
from bot.text.folding import one_line
from bot.text.ids import parse_ref
from bot.text.markup import as_tex
from bot.text.tex import readable

Json = dict[str, Any]

PLACEHOLDERS = frozenset({"A9999999999", "A5317838346"})  # stand for unknown and deleted authors

_DOI = re.compile(rf"(?ai)(?:https?://(?:dx\.)?doi\.org/|doi:)({DOI})")
# Ids are stored and sent back in filters, where a malformed one would spoil the whole request.
_ID = re.compile(r"[WA]\d{1,12}|(?:\d{4}-){3}\d{3}[\dX]", re.ASCII)
_ARXIV_LINK = re.compile(r"https?://(?:\w+\.)?arxiv\.org/", re.IGNORECASE)
_MEETING = re.compile(r"\b(?:Conference|Symposium|Workshop)\b")
# The DOIs of Elsevier and of JHEP have a year there instead.
_NUMBERED = r"/j\.[a-z]+\.[0-9]{4}\.(?=[0-9]{6}$)|/jhep[0-9]{2}\([0-9]{4}\)"
_HOST = re.compile(r" \([^()]*\)$")  # "bioRxiv (Cold Spring Harbor Laboratory)"


def plain(text: str | None) -> str:
    """Convert the markup in a name, which unlike a title is shown as it is stored."""
    tex = as_tex(text or "")
    return readable(tex) if "\\" in tex else tex


def bare(url: str | None) -> str:
    """The id at the end of an OpenAlex or ORCID address; empty if there is none."""
    last = one_line(url).rpartition("/")[2]
    return last if _ID.fullmatch(last) else ""


def read_work(record: Json) -> OpenAlexWork:
    primary = record.get("primary_location") or {}
    source = primary.get("source") or {}
    access = record.get("open_access") or {}
    names = [record.get("doi"), *_names([primary, *(record.get("locations") or ())])]
    dois = [found[1].lower() for name in names if (found := _DOI.fullmatch(one_line(name)))]
    on_arxiv = [
        *(doi for doi in dois if doi.startswith(ARXIV_DOI)),
        *(n.removeprefix("pmh:") for n in names if n and n.lower().startswith("pmh:oai:arxiv.org")),
        *(name for name in names if name and _ARXIV_LINK.match(name)),
    ]
    venue = plain(source.get("display_name") or primary.get("raw_source_name"))
    # SSRN calls itself a journal.
    in_repository = source.get("type") == "repository" or venue.startswith("SSRN")
    authorships = map(_authorship, record.get("authorships") or ())
    open_url = one_line(access.get("oa_url"))
    biblio = {name: plain(text) for name, text in (record.get("biblio") or {}).items()}
    pages = filter(None, (biblio.get("first_page"), biblio.get("last_page")))
    doi = dois[0] if record.get("doi") and dois else ""
    volume, issue = biblio.get("volume", ""), biblio.get("issue", "")
    kind = one_line(record.get("type"))
    if kind == "article" and (
        source.get("type") == "conference"
        or primary.get("raw_type") == "proceedings-article"
        or (_MEETING.search(venue) and (not source.get("type") or venue.startswith("Proceedings")))
    ):
        kind = "conference-paper"
    return OpenAlexWork(
        id=bare(record.get("id")),
        title=as_tex(record.get("title") or record.get("display_name") or ""),
        doi=doi,
        type=kind,
        published=_day(record.get("publication_date")),
        created=_day(record.get("created_date")),
        authorships=tuple(authorship for authorship in authorships if authorship.name),
        truncated=bool(record.get("is_authors_truncated")),
        venue=_HOST.sub("", venue) if in_repository else venue,
        in_repository=in_repository,
        dois=tuple(dict.fromkeys(doi for doi in dois if not doi.startswith(ARXIV_DOI))),
        arxiv_ids=tuple(dict.fromkeys(ref.id for ref in map(parse_ref, on_arxiv) if ref)),
        open_access=is_open if isinstance(is_open := access.get("is_oa"), bool) else None,
        open_url=open_url if open_url.startswith(("https://", "http://")) else "",
        citations=int(record.get("cited_by_count") or 0),
        retracted=bool(record.get("is_retracted")),
        references=tuple(map(bare, record.get("referenced_works") or ())),
        abstract=_abstract(record.get("abstract_inverted_index") or {}),
        volume=volume,
        issue=issue,
        pages="--".join(dict.fromkeys(pages)) or _article_number(doi, volume, issue),
    )


def _article_number(doi: str, volume: str, issue: str) -> str:
    """Read it from a DOI that ends with the volume, any issue, and the number."""
    place = rf"(?<![./][0-9]{{4}})[./]{re.escape(volume)}(?:[./]0?{re.escape(issue)})?[./]"
    found = re.search(rf"(?:{place}|{_NUMBERED})([a-z]?[0-9]{{3,}})$", doi) if volume else None
    return found[1].upper() if found and found[1] != issue else ""


def _abstract(places: dict[str, list[int]]) -> str:
    """Rebuild an abstract from its word positions. A malformed one gives an empty text."""
    try:
        in_order = sorted((place, word) for word, its in places.items() for place in its)
    except MALFORMED:
        return ""
    return as_tex(" ".join(word for _, word in in_order)).removeprefix("Abstract ")


def _names(locations: list[Json]) -> Iterator[str | None]:
    for location in filter(None, locations):
        yield from (location.get(field) for field in ("id", "doi", "landing_page_url"))


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat((text or "")[:10])
    except ValueError:
        return None


def _authorship(record: Json) -> Authorship:
    author = record.get("author") or {}
    profile_name = _given_first(author.get("display_name"))
    author_id = bare(author.get("id"))
    printed = record.get("raw_author_name") or ""
    printed = printed if _given_first(printed) else author.get("display_name")
    return Authorship(
        _given_first(printed),
        "" if author_id in PLACEHOLDERS else author_id,
        bare(record.get("raw_orcid")) or bare(author.get("orcid")),
        profile_name,
        is_organisation(plain(printed)),
    )


def _given_first(name: str | None) -> str:
    """Turn "Quill, Ada" into "Ada Quill", since commas separate names in an author line."""
    if is_organisation(name := plain(name)):
        return name
    first, *rest = (part.strip() for part in name.split(","))
    after = [part for part in rest if part.rstrip(".") in ("Jr", "Sr", "II", "III", "PhD", "MD")]
    return " ".join(filter(None, [*(part for part in rest if part not in after), first, *after]))


def read_profile(record: Json) -> Profile:
    h_index = (record.get("summary_stats") or {}).get("h_index")
    years = (
        Year(int(row["year"]), int(row.get("cited_by_count") or 0))
        for row in record.get("counts_by_year") or ()
    )
    return Profile(
        id=bare(record.get("id")),
        name=_given_first(record.get("display_name")),
        orcid=bare(record.get("orcid")),
        works=int(record.get("works_count") or 0),
        citations=int(record.get("cited_by_count") or 0),
        h_index=None if h_index is None else int(h_index),
        institutions=_display_names(record.get("last_known_institutions")),
        topics=_display_names(record.get("topics")),
        years=tuple(sorted(years)),
    )


def _display_names(rows: list[Json] | None) -> tuple[str, ...]:
    return tuple(filter(None, (plain(row.get("display_name")) for row in rows or ())))


def read_group(row: Json) -> GroupCount:
    return GroupCount(bare(row["key"]), plain(row.get("key_display_name")), int(row["count"]))
