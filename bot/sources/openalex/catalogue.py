"""Byline's queries to OpenAlex. A single record is free; a list costs a credit a page."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from bot.base.halving import Halving
from bot.base.ratelimit.fairness import Priority
from bot.sources.openalex import NAME
from bot.sources.openalex.client import BadRequest, OpenAlex, OutOfCredit, TooMuch
from bot.sources.openalex.reading import PLACEHOLDERS, Json, read_group, read_profile, read_work
from bot.sources.openalex.records import ARXIV_DOI, GroupCount, OpenAlexWork, Profile, Works
from bot.sources.replies import MALFORMED, readable_rows
from bot.sources.resources import Resources
from storage.paper_ids import is_arxiv

T = TypeVar("T")
R = TypeVar("R", OpenAlexWork, Profile)

AUTHOR = "authorships.author.id"
ORCID = "authorships.author.orcid"
PER_PAGE = 100
MOST_PAGES = 100  # OpenAlex pages no deeper without a cursor, which needs a key
MOST_VALUES = 100  # of one filter
MOST_BYTES = 7000  # of them; the request line may have 8,190
SMALLEST_SPLIT = 12  # if so few values time out, their number is not the cause

_FIELDS = (
    "id,doi,title,type,publication_date,created_date,authorships,is_authors_truncated,"
    "primary_location,locations,open_access,cited_by_count,is_retracted,biblio,abstract_inverted_index"
)
_SYNTAX = re.compile(r"[,|+ ]")  # what a filter's value cannot hold


def catalogue(
    resources: Resources,
    turn: Priority = Priority.LOOKUP,
    asker: str = "",
    patience: float | None = None,
) -> "Catalogue | None":
    """Return a Catalogue, or None if OpenAlex is off."""
    client = resources.sources.get(NAME)
    return Catalogue(client(), turn, asker, patience) if client else None


@dataclass(frozen=True)
class Catalogue:
    """OpenAlex on one asker's behalf. Every method may raise OpenAlexError.

    `turn` says which credits it may spend: a command's LOOKUP all of them, a daily HARVEST three
    quarters, and BACKGROUND work, such as a first reading, a quarter.
    """

    client: OpenAlex
    turn: Priority = Priority.LOOKUP
    asker: str = ""
    patience: float | None = None  # seconds for each request, if the answer is optional
    leaving: float = 0.0  # a share of the day's credits to leave unspent

    async def work(self, paper_id: str) -> OpenAlexWork | None:
        """Fetch a work by W… or by a paper's id. `of_papers` finds all of a paper's records."""
        on_arxiv = is_arxiv(paper_id) and not paper_id.startswith("W")
        key = f"doi:{ARXIV_DOI}{paper_id}" if on_arxiv else paper_id
        path = f"/works/{quote(key.removeprefix('openalex:'), safe=':/')}"
        if {".", ".."} & set(path.split("/")):
            return None
        return await self._get(path, {"select": _FIELDS}, 0, _work)

    async def profile(self, key: str) -> Profile | None:
        """Fetch a profile by A… or orcid:…. A merged one gives its survivor, with another id."""
        return await self._get(f"/authors/{quote(key, safe=':')}", {}, 0, _profile)

    async def profiles(self, field: str, values: Iterable[str]) -> list[Profile]:
        """Return the profiles whose `field` (`orcid` or `ids.openalex`) is any of `values`."""
        found: list[Profile] = []
        for batch in _batches(values, MOST_VALUES // 2):  # several profiles may share an ORCID
            params = {"filter": f"{field}:{'|'.join(batch)}", "per_page": str(PER_PAGE)}
            found += await self._get("/authors", params, 1, _rows(_profile)) or ()
        return found

    async def page(
        self,
        filters: str,
        number: int = 1,
        *,
        size: int = PER_PAGE,
        sort: str = "",
        references: bool = False,
    ) -> Works:
        """Fetch one page of works. With `sort`, ties have no fixed order, so pages may overlap."""

        def read(body: Json) -> Works:
            found = readable_rows(_work, body["results"])
            return Works(found, int(body["meta"]["count"]), len(body["results"]) - len(found))

        params = {"filter": filters, "per_page": str(size), "page": str(number)}
        params["select"] = f"{_FIELDS},referenced_works" if references else _FIELDS
        params |= {"sort": sort} if sort else {}
        works = await self._get("/works", params, 1, read)
        assert works is not None  # only a single record can be missing
        return works

    async def works(
        self,
        field: str,
        values: Iterable[str],
        also: str = "",
        *,
        references: bool = False,
        most_pages: int = MOST_PAGES,
        newest: bool = False,
    ) -> Works:
        """Every work whose `field` is any of `values`, and that passes the filters in `also`.

        At most `most_pages` are read for each batch of a hundred values. If a batch has more,
        `newest` spends one more credit to make sure that those pages hold its newest works.
        """
        parts = []
        todo = Halving(_batches(values, MOST_VALUES), in_order=True)
        for batch in todo:
            filters = ",".join(filter(None, (f"{field}:{'|'.join(batch)}", also)))
            try:
                first = await self.page(filters, references=references)
            except TooMuch:
                if len(batch) <= SMALLEST_SPLIT:
                    raise
                todo.halve(batch)
                continue
            too_deep = first.total > MOST_PAGES * PER_PAGE and most_pages >= MOST_PAGES
            if not (too_deep and todo.halve(batch)):
                parts.append(await self._read_on(first, filters, references, most_pages, newest))
        return _joined(parts)

    async def _read_on(
        self, page: Works, filters: str, references: bool, most_pages: int, newest: bool
    ) -> Works:
        """Return the works of a filter's first page and of those that follow."""
        # Sorted only if not all will be read, since ties then fall on any page.
        sort = "publication_date:desc" if newest and page.total > most_pages * PER_PAGE else ""
        if sort:
            page = await self.page(filters, sort=sort, references=references)
        found = {work.id: work for work in page.found}
        number, malformed = 1, page.malformed
        while page.found and number * PER_PAGE < page.total and number < most_pages:
            number += 1
            page = await self.page(filters, number, sort=sort, references=references)
            found |= {work.id: work for work in page.found}
            malformed += page.malformed
        return Works(list(found.values()), page.total, malformed)

    async def of_papers(self, paper_ids: Iterable[str]) -> dict[str, list[OpenAlexWork]]:
        """Return all records of each paper, by Byline's id. Unknown papers are left out."""
        ids = list(dict.fromkeys(paper_ids))
        on_arxiv = list(filter(is_arxiv, ids))
        dois = [id.removeprefix("doi:") for id in ids if id.startswith("doi:")]
        numbers = [id.removeprefix("openalex:") for id in ids if id.startswith("openalex:")]
        pages = (f"{s}://arxiv.org/abs/{id}" for id in on_arxiv for s in ("http", "https"))
        works = [
            *(await self.works("locations.landing_page_url", pages)).found,
            *(await self.works("doi", [*dois, *(ARXIV_DOI + id for id in on_arxiv)])).found,
            *(await self.works("ids.openalex", numbers)).found,
            *[
                work
                for doi in dois
                if _SYNTAX.search(doi) and (work := await self.work(f"doi:{doi}"))
            ],
        ]
        found: dict[str, list[OpenAlexWork]] = {id: [] for id in ids}
        for work in {work.id: work for work in works}.values():
            for id in (*work.arxiv_ids, *(f"doi:{d}" for d in work.dois), f"openalex:{work.id}"):
                found.get(id, []).append(work)
        return {id: its for id, its in found.items() if its}

    async def coauthors(self, author_ids: Sequence[str]) -> list[GroupCount]:
        """Return these authors' co-authors, those with the most shared works first."""
        if not (ids := next(_batches(author_ids, MOST_VALUES), None)):
            return []
        params = {"filter": f"{AUTHOR}:{'|'.join(ids)}", "group_by": AUTHOR}
        rows = await self._get("/works", params, 1, _rows(read_group, "group_by")) or ()
        return [row for row in rows if row.id not in {*ids, *PLACEHOLDERS, ""}]

    async def _get(
        self, path: str, params: dict[str, str], cost: int, read: Callable[[Json], T]
    ) -> T | None:
        if cost and self.leaving and not (await self.client.account()).has_left(self.leaving):
            raise OutOfCredit("The rest of OpenAlex's credits are kept for other work.")
        body = await self.client.get(path, params, cost, self.turn, self.asker, self.patience)
        try:
            return None if body is None else read(body)
        except MALFORMED:
            raise BadRequest("OpenAlex's reply could not be read.") from None


def _work(record: Json) -> OpenAlexWork:
    return _identified(read_work(record))


def _profile(record: Json) -> Profile:
    return _identified(read_profile(record))


def _identified(record: R) -> R:
    """Raise ValueError for a record with no id, since records are stored by id."""
    if not record.id:
        raise ValueError("a record has no id")
    return record


def _rows(read: Callable[[Json], T], field: str = "results") -> Callable[[Any], list[T]]:
    return lambda body: readable_rows(read, body[field])


def _batches(values: Iterable[str], size: int) -> Iterator[list[str]]:
    """Split values to fit filters. Empty ones and placeholders would match all, so they go."""
    batch: list[str] = []
    length = 0
    for value in dict.fromkeys(values):
        if not value or value in PLACEHOLDERS or _SYNTAX.search(value):
            continue
        its = len(quote(f"{value}|", safe=":/"))
        if batch and (len(batch) == size or length + its > MOST_BYTES):
            yield batch
            batch, length = [], 0
        batch.append(value)
        length += its
    if batch:
        yield batch


def _joined(parts: Sequence[Works]) -> Works:
    found = {work.id: work for part in parts for work in part.found}
    unread = sum(max(part.total - len(part.found), 0) for part in parts)
    return Works(list(found.values()), len(found) + unread, sum(p.malformed for p in parts))
