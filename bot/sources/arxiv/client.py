"""The arXiv client: harvests, daily feeds, look-ups by id, and searches."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from bot.base.clock import Clock
from bot.base.halving import Halving
from bot.base.ratelimit.fairness import Priority
from bot.errors import BadInput
from bot.sources.arxiv import harvest, queries
from bot.sources.arxiv.endpoints import API, AUTHORS, OAI, EndpointRequest
from bot.sources.arxiv.fetching import ArxivRefusal, Fetcher, RetryPolicy
from bot.sources.arxiv.limits import Timeouts
from bot.sources.arxiv.listing import ArxivError, Forbidden, Listing, Offline, Sighting, TooLarge
from bot.text.folding import clip
from bot.text.ids import Ref, parse_ref
from storage.database import Database
from storage.paper_ids import id_order
from storage.records import Paper, Source
from storage.sql import batches

LOOKUP_ATTEMPTS = 3
PATIENT_ATTEMPTS = 5
IDS_PER_REQUEST = 100
RESULTS_PER_REQUEST = 200
MAX_RESULTS = 10_000  # the query API fails beyond this
RESULTS_PER_TITLE = 10
RECORD_SHARE = 0.4  # of a look-up's time for GetRecord, which leaves enough for the query API

_AUTHOR_ID = re.compile(r"(?:\d{4}-){3}\d{3}[\dx]|[a-z][a-z_-]{0,80}_\d{1,5}", re.ASCII)
_UNDATED = datetime.min.replace(tzinfo=UTC)


class Arxiv:
    """The client for harvests and look-ups. `turn` is a request's priority in the rate limiter."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        *,
        base_url: str | None = None,
        interval: float = 3.0,
        offline: bool = False,
        timeouts: Timeouts | None = None,
        why_offline: str = "BYLINE_OFFLINE is set",
    ) -> None:
        self.why_offline = why_offline
        self._clock = clock
        self._timeouts = timeouts or Timeouts()
        self._fetcher = Fetcher(
            database, clock, base_url, interval, self._timeouts, why_offline if offline else ""
        )

    @property
    def requests(self) -> int:
        """The number of requests that this client has sent, retries included."""
        return self._fetcher.requests

    @property
    def longest_silence(self) -> timedelta:
        """How long a working harvest may go without a page: a slow reply, and the queue for it."""
        return timedelta(seconds=self._timeouts.stall + 40)

    @property
    def longest_page(self) -> timedelta:
        """How long a harvest may take to give its next page or to fail, retries included."""
        return timedelta(seconds=self._timeouts.page)

    def harvest(
        self, since: date, until: date | None = None, subset: str = ""
    ) -> AsyncIterator[Listing]:
        """The records last changed on these days, in one OAI-PMH set or in all of arXiv.

        Each listing is a page, and one may come twice. They are complete only if none raises.
        """
        return harvest.pages(self._fetcher, since, until, subset)

    async def subsets(self, name: str) -> list[str]:
        """The smaller OAI-PMH sets that make up this one, or all of arXiv ("")."""
        return await harvest.parts_of(self._fetcher, name)

    def feeds(self) -> AsyncIterator[Listing]:
        """Yield today's feeds for all of arXiv, then raise if any could not be read."""
        return harvest.feeds(self._fetcher)

    async def paper(
        self, id: str, *, turn: Priority = Priority.LOOKUP, asker: str = ""
    ) -> Paper | None:
        """The latest version, or None if arXiv says that there is no such paper."""
        if not (ref := parse_ref(id)):
            raise BadInput(f"{clip(id, 60)!r} is not an arXiv id.")
        policy = self._policy(turn, asker)
        seconds = min(self._seconds(turn) * RECORD_SHARE, policy.request_seconds)
        once = replace(policy, attempts=1, request_seconds=seconds, waits_out_holds=False)
        params = {"verb": "GetRecord", "metadataPrefix": "arXivRaw"}
        params["identifier"] = f"oai:arXiv.org:{ref.id}"
        try:
            record = await self._fetcher.fetch(EndpointRequest(OAI, params), once)
            for sighting in record.sightings:
                if sighting.paper.id == ref.id:
                    return sighting.paper
        except (Forbidden, Offline):
            raise
        except ArxivError as error:
            if isinstance(error, ArxivRefusal) and error.code == "idDoesNotExist":
                return None
        return next(iter(await self._batch([Ref(ref.id, None)], policy)), None)

    async def papers(
        self, refs: Sequence[Ref], *, turn: Priority = Priority.LOOKUP, asker: str = ""
    ) -> list[Paper]:
        """Return the papers that exist, in order. A Ref with no version means the latest."""
        policy = self._policy(turn, asker)
        # One malformed id would fail its whole batch.
        wanted = list(dict.fromkeys(filter(None, (parse_ref(str(ref)) for ref in refs))))
        found: list[Paper] = []
        todo = Halving(batches(wanted, IDS_PER_REQUEST), in_order=True)
        for batch in todo:
            try:
                found += await self._batch(batch, policy)
            except TooLarge:
                if not todo.halve(batch):
                    raise
        return list({(paper.id, paper.version): paper for paper in found}.values())

    async def by_authors(
        self,
        names: Sequence[str],
        limit: int = 100,
        *,
        turn: Priority = Priority.LOOKUP,
        asker: str = "",
    ) -> Listing:
        """Search by author, newest first. arXiv matches names loosely, so callers must filter."""
        policy = self._policy(turn, asker)
        found = await self._search(queries.by_authors(names), "submittedDate", limit, policy)
        newest = sorted(found.sightings, key=_first_submitted, reverse=True)
        return replace(found, sightings=tuple(newest[:limit]))

    async def by_coauthors(
        self, name: str, coauthors: Sequence[str], limit: int, *, turn: Priority, asker: str = ""
    ) -> Listing:
        """The newest papers that list the name and any of the co-authors."""
        searches = queries.by_coauthors(name, coauthors)
        return await self._search(searches, "submittedDate", limit, self._policy(turn, asker))

    async def by_titles(
        self,
        titles: Sequence[str],
        each: int = RESULTS_PER_TITLE,
        *,
        turn: Priority = Priority.LOOKUP,
        asker: str = "",
    ) -> Listing:
        """Papers whose titles contain any of these."""
        policy = self._policy(turn, asker)
        limit = min(each * len(titles), RESULTS_PER_REQUEST)
        return await self._search(queries.by_titles(titles), "relevance", limit, policy)

    async def search(
        self, words: str, limit: int = 25, *, turn: Priority = Priority.LOOKUP, asker: str = ""
    ) -> Listing:
        """Papers with all of the words, best first."""
        policy = self._policy(turn, asker)
        return await self._search(queries.by_words(words), "relevance", limit, policy)

    async def author_page(
        self, identifier: str, *, turn: Priority = Priority.LOOKUP, asker: str = ""
    ) -> tuple[str, list[Paper]]:
        """The name and claimed papers behind an ORCID or an identifier such as lee_a_1."""
        name = identifier.strip().lower()
        if not _AUTHOR_ID.fullmatch(name):
            raise BadInput(f"{clip(identifier, 60)!r} is not an ORCID or an arXiv author id.")
        name = name.upper() if name[0].isdigit() else name
        query = EndpointRequest(AUTHORS, path=f"{name}.atom")
        try:
            page = await self._fetcher.fetch(query, self._policy(turn, asker))
        except ArxivRefusal as error:
            if error.code in (400, 404):
                raise BadInput(f"arXiv has no author page for {name}.") from None
            raise
        if not page.name:
            raise ArxivError(f"arXiv's author page for {name} names nobody.")
        return page.name, [sighting.paper for sighting in page.sightings]

    async def blocked_until(self) -> datetime | None:
        """Return the end of the pause that follows a 403, if one is in force."""
        return await self._fetcher.limiter.blocked_until()

    async def close(self) -> None:
        await self._fetcher.close()

    def _seconds(self, turn: Priority) -> float:
        return self._timeouts.lookup if turn is Priority.LOOKUP else self._timeouts.background

    def _policy(self, turn: Priority, asker: str) -> RetryPolicy:
        attempts = LOOKUP_ATTEMPTS if turn is Priority.LOOKUP else PATIENT_ATTEMPTS
        return self._fetcher.policy(turn, self._seconds(turn), attempts, asker)

    async def _batch(self, refs: list[Ref], policy: RetryPolicy) -> list[Paper]:
        params = {"id_list": ",".join(map(str, refs)), "max_results": str(len(refs))}
        query = EndpointRequest(API, params, may_be_empty=lambda reply: reply.total == 0)
        reply = await self._fetcher.fetch(query, policy)
        known: dict[Ref, Paper] = {}
        for paper in sorted((s.paper for s in reply.sightings), key=lambda paper: paper.version):
            known[Ref(paper.id, paper.version)] = known[Ref(paper.id, None)] = paper
        found = [known[ref] for ref in refs if ref in known]
        if reply.unreadable and not found:
            raise ArxivError("arXiv's query API sent a record that cannot be read.")
        return found

    async def _search(
        self, searches: list[str], order: str, limit: int, policy: RetryPolicy
    ) -> Listing:
        found: dict[str, Sighting] = {}
        day, total, unreadable = self._clock.now().date(), 0, 0
        for search in searches:
            pages = await self._pages(search, order, min(max(limit, 1), MAX_RESULTS), policy)
            day, total = pages[0].day, total + (pages[0].total or 0)
            unreadable += sum(page.unreadable for page in pages)
            sightings = {s.paper.id: s for page in pages for s in page.sightings}
            found |= list(sightings.items())[:limit]
        return Listing(Source.API, day, tuple(found.values()), total=total, unreadable=unreadable)

    async def _pages(
        self, search: str, order: str, limit: int, policy: RetryPolicy
    ) -> list[Listing]:
        pages: list[Listing] = []
        seen: set[str] = set()
        start, most = 0, RESULTS_PER_REQUEST
        while start < limit:
            params = {"search_query": search, "sortBy": order, "sortOrder": "descending"}
            size = min(limit - start, most)
            params |= {"start": str(start), "max_results": str(size)}
            query = EndpointRequest(
                API, params, may_be_empty=lambda page: not pages and page.total == 0
            )
            try:
                page = await self._fetcher.fetch(query, policy)
            except TooLarge:
                if not (most := size // 2):
                    raise
                continue
            pages.append(page)
            ids = {sighting.paper.id for sighting in page.sightings}
            if ids <= seen:
                break
            seen |= ids
            start, limit = start + page.size, min(limit, page.total or 0)
        return pages


def _first_submitted(sighting: Sighting) -> tuple[datetime, tuple[int, int, int]]:
    return sighting.paper.submitted.get(1, _UNDATED), id_order(sighting.paper.id)
