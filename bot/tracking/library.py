"""Look-ups: the database first, then arXiv, whose answers are kept."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar

from bot import registry
from bot.arxiv.listing import ArxivError, Listing
from bot.authors.names import Name
from bot.errors import Failure
from bot.query import Query
from bot.query.parser import plain_words
from bot.ratelimit.fairness import Priority
from bot.text.folding import words
from bot.text.ids import Ref
from bot.tracking import searching
from bot.tracking.index import remember
from bot.tracking.nearest import nearest
from bot.tracking.resources import Resources
from bot.tracking.spellings import papers_like, to_search
from storage import papers, state
from storage.paper_ids import is_arxiv
from storage.papers import Versions
from storage.records import Paper

T = TypeVar("T")

FRESH_FOR = timedelta(days=1)  # the harvest brings what is newer than a cached search
CACHED_SEARCHES = "search."
AUTHORS_PAPERS = 200
MOST_RESULTS = 50
MOST_NEAREST = 10
SEARCHES_OF_ARXIV = 3  # for one query, whose alternatives each take a request
DIGESTS = "digests"  # the asker when a digest needs an earlier version


class Found(NamedTuple, Generic[T]):
    known: T
    trouble: str = ""  # why arXiv could not add to it


class Library:
    """Look-ups on one asker's behalf. What a person asks for is exempt from retention."""

    def __init__(
        self, resources: Resources, asker: str = "", turn: Priority = Priority.LOOKUP
    ) -> None:
        self._resources = resources
        self._database = resources.database
        self._arxiv = resources.arxiv
        self._clock = resources.clock
        self._asker = asker
        self._turn = turn
        self._for_good = turn is not Priority.BACKGROUND and asker != DIGESTS

    async def versions(self, refs: Sequence[Ref]) -> Found[dict[str, Versions]]:
        """All stored versions of these papers, after fetching those asked for that were not."""
        ids = [ref.id for ref in refs]
        known = await self._database.read(papers.versions_of, ids)
        if known and self._for_good:
            await self._database.write(papers.keep, known)
        missing = [
            ref
            for ref in dict.fromkeys(refs)
            if ref.id not in known or (ref.version and ref.version not in known[ref.id])
        ]
        if not missing:
            return Found(known)
        fetched, trouble = await self._from_other_sources(r for r in missing if not is_arxiv(r.id))
        try:
            if on_arxiv := [ref for ref in missing if is_arxiv(ref.id)]:
                fetched += await self._fetch(on_arxiv)
        except ArxivError as error:
            trouble = str(error)
        if not fetched:
            return Found(known, trouble)
        await self._database.write(remember, fetched, self._clock.now(), for_good=self._for_good)
        return Found(await self._database.read(papers.versions_of, ids), trouble)

    async def _from_other_sources(self, refs: Iterable[Ref]) -> Found[list[Paper]]:
        """Each paper from the first source that has it."""
        on = (source for source in registry.sources() if self._resources.contacts(source.name))
        look_ups = [source.look_up for source in on if source.look_up]
        found, trouble = [], ""
        for ref in refs:
            for look_up in look_ups:
                try:
                    if paper := await look_up(self._resources, ref.id, self._asker):
                        found.append(paper)
                        break
                except Failure as error:
                    trouble = str(error)
        return Found(found, trouble)

    async def _fetch(self, refs: Sequence[Ref]) -> Sequence[Paper]:
        if len(refs) == 1 and refs[0].version is None:
            # Only OAI-PMH tells of every version's date and of withdrawal.
            paper = await self._arxiv.paper(refs[0].id, turn=self._turn, asker=self._asker)
            return [paper] if paper else []
        return await self._arxiv.papers(refs, turn=self._turn, asker=self._asker)

    async def by_author(self, name: Name) -> Found[list[Paper]]:
        _, trouble = await self._top_up(
            f"author {name.full_key}",
            lambda: self._arxiv.by_authors(to_search(name), turn=self._turn, asker=self._asker),
        )
        return Found(await self._database.read(papers_like, name, AUTHORS_PAPERS), trouble)

    async def fetch_all_by(self, name: Name, limit: int) -> Found[int]:
        """Store the newest `limit` papers that arXiv has under the name. Returns how many."""
        ask = partial(
            self._arxiv.by_authors, to_search(name), limit, turn=self._turn, asker=self._asker
        )
        ids, trouble = await self._top_up(f"{limit} by {name.full_key}", ask)
        return Found(len(ids), trouble)

    async def search(self, query: str) -> Found[list[Paper]]:
        """Papers with all of these words, best first."""
        return await self.matching(plain_words(query)) if words(query) else Found([])

    async def matching(self, query: Query) -> Found[list[Paper]]:
        """The best matches. arXiv is asked when the index has few."""
        trouble = ""
        if refs := [Ref(clause.paper_id) for clause in query.clauses if clause.paper_id]:
            _, trouble = await self.versions(refs)
        found = await self._database.read(searching.search, query, MOST_RESULTS)
        if len(found) == MOST_RESULTS:
            return Found(found, trouble)
        theirs: list[str] = []
        for clause in [clause for clause in query.clauses if clause.terms][:SEARCHES_OF_ARXIV]:
            if not trouble:
                text = " ".join(term.typed for term in clause.terms)
                ask = partial(self._arxiv.search, text, turn=self._turn, asker=self._asker)
                ids, trouble = await self._top_up(f"words {words(text)}", ask)
                theirs += ids
        if theirs:
            found = await self._database.read(searching.search_with, query, theirs, MOST_RESULTS)
        return Found(found, trouble)

    async def nearest(self, query: Query) -> list[Paper]:
        return await self._database.read(nearest, query, MOST_NEAREST)

    async def _top_up(self, query: str, ask: Callable[[], Awaitable[Listing]]) -> Found[list[str]]:
        key = CACHED_SEARCHES + sha256(query.encode()).hexdigest()[:24]
        now = self._clock.now()
        cached = await self._database.read(state.get, key)
        if cached and now - datetime.fromisoformat(cached["at"]) < FRESH_FOR:
            return Found(cached["ids"])
        try:
            found = [sighting.paper for sighting in (await ask()).sightings]
        except ArxivError as error:
            return Found([], str(error))
        ids = [paper.id for paper in found]
        await self._database.write(remember, found, now)
        await self._database.write(state.put, key, {"at": now.isoformat(), "ids": ids})
        return Found(ids)
