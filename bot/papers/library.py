"""Look-ups: the database first, then arXiv, whose answers are kept."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from functools import partial
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar

from bot.authors.names import Name
from bot.base.ratelimit.fairness import Priority
from bot.errors import Failure
from bot.papers import index, searching
from bot.papers.cache import CACHED_SEARCHES, FRESH_FOR
from bot.papers.nearest import nearest
from bot.papers.spellings import papers_like, to_search
from bot.query import Query
from bot.sources.arxiv.listing import ArxivError, Listing
from bot.sources.resources import Resources
from bot.text.folding import words
from bot.text.ids import Ref
from storage.paper_ids import is_arxiv
from storage.papers import dois, papers
from storage.papers.papers import Versions
from storage.records import Paper
from storage.upkeep import state

T = TypeVar("T")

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
        """All stored versions of these papers, after fetching those asked for that were not.

        They are listed under the ids asked for, although a DOI may lead to an arXiv paper.
        """
        meant = await self._database.read(dois.resolve, [ref.id for ref in refs])
        asked = [ref._replace(id=meant.get(ref.id, ref.id)) for ref in refs]
        known, trouble = await self._stored_or_on_arxiv(asked)
        found = {
            ref.id: known[to.id] for ref, to in zip(refs, asked, strict=True) if to.id in known
        }
        for id in dict.fromkeys(r.id for r in refs if r.id not in found and not is_arxiv(r.id)):
            try:
                if versions := await self._from_elsewhere(id):
                    found[id] = versions
            except Failure as error:
                trouble = str(error)
        return Found(found, trouble)

    async def _stored_or_on_arxiv(self, refs: Sequence[Ref]) -> Found[dict[str, Versions]]:
        ids = [ref.id for ref in refs]
        known = await self._database.read(papers.versions_of, ids)
        if known and self._for_good:
            await self._database.write(papers.keep, known)
        missing = [
            ref
            for ref in dict.fromkeys(refs)
            if is_arxiv(ref.id)
            and (ref.id not in known or (ref.version and ref.version not in known[ref.id]))
        ]
        try:
            fetched = await self._fetch(missing) if missing else ()
        except ArxivError as error:
            return Found(known, str(error))
        if not fetched:
            return Found(known)
        await index.store(self._database, fetched, self._clock.now(), for_good=self._for_good)
        return Found(await self._database.read(papers.versions_of, ids))

    async def _from_elsewhere(self, id: str) -> Versions:
        """The arXiv paper that another source's record leads to, or else that record."""
        from bot.papers.openalex_lookups import could_be_one, look_up

        record = await look_up(self._resources, id, self._asker)
        if record is None:
            return {}
        paper = record.paper
        known, _ = await self._stored_or_on_arxiv([Ref(record.arxiv_id)] * bool(record.arxiv_id))
        versions = known.get(record.arxiv_id, {})
        if not any(could_be_one(version, paper) for version in versions.values()):
            versions, now = {paper.version: paper}, self._clock.now()
            await index.store(self._database, [paper], now, for_good=self._for_good)
        own = versions[max(versions)].id
        await self._database.write(dois.add, [(alias, own) for alias in {id, paper.id} - {own}])
        return versions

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
        await index.store(self._database, found, now)
        await self._database.write(state.put, key, {"at": now.isoformat(), "ids": ids})
        return Found(ids)
