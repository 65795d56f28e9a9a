"""Finding papers by id, title, words or author: in the database first, and then at the source.

Whatever is fetched is stored, so the next look-up needs no request.
"""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from pydantic import TypeAdapter

from bot.authors.names import Name
from bot.base.ratelimit.fairness import Priority
from bot.errors import BadInput, BylineError, Failure
from bot.messages import Card, Reply, Tone, note
from bot.papers import index, searching, titles
from bot.papers.cache import LAZILY, Cache
from bot.papers.fuzzy_search import nearest
from bot.papers.spellings import to_search
from bot.query import Query
from bot.query.parser import plain_words
from bot.sources.arxiv.listing import ArxivError, Listing
from bot.sources.resources import Resources
from bot.text.fillers import readings, trimmed
from bot.text.folding import words
from bot.text.ids import Ref
from storage.paper_ids import is_arxiv
from storage.papers import dois, papers
from storage.papers.papers import Versions
from storage.records import Paper

T = TypeVar("T")

MOST_RESULTS = 50
MOST_NEAREST = 10
MOST_TITLES = 20  # in one request
SEARCHES_OF_ARXIV = 3  # for one query, whose alternatives each take a request
DIGESTS = "digests"  # the asker when a digest needs an earlier version

_SEARCHES = Cache("arXiv search", TypeAdapter(list[str], config=LAZILY))


class Found(NamedTuple, Generic[T]):
    known: T
    trouble: str = ""  # why a source could not add to it


class FoundPapers(NamedTuple):
    """The papers that someone gave by id, and an error for each that was not found."""

    papers: list[Paper]
    versions: dict[str, Versions]  # by the paper's own id
    errors: list[BylineError]

    def reply(self, *cards: Card) -> Reply:
        """Return a reply with these cards, followed by a warning for each missing paper."""
        warnings = (note(str(error), tone=Tone.WARNING) for error in self.errors)
        status = self.errors[0].exit_status if self.errors else 0
        return Reply((*cards, *warnings), exit_status=status)


class SearchResult(NamedTuple):
    papers: list[Paper]
    exact: bool  # if not, nothing matched, and these are the nearest
    trouble: str


class PaperFinder:
    """Finds papers for one asker. What a person asks for is exempt from retention."""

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

    async def by_ids(self, refs: Sequence[Ref]) -> FoundPapers:
        """Find each paper in the version given, or else its latest. Raise if none is found.

        A DOI may lead to a paper with another id, so callers must store the paper's own.
        """
        # Asked apart, so that each error gives the trouble of the paper's own source.
        answers = {
            kind: await self.versions([ref for ref in refs if is_arxiv(ref.id) is kind])
            for kind in {is_arxiv(ref.id) for ref in refs}
        }
        found = FoundPapers([], {}, [])
        for ref in refs:
            known, trouble = answers[is_arxiv(ref.id)]
            versions = known.get(ref.id, {})
            if not (paper := versions.get(ref.version or max(versions, default=0))):
                found.errors.append(_not_found(ref, trouble))
            elif paper not in found.papers:
                found.papers.append(paper)
                found.versions[paper.id] = versions
        if found.errors and not found.papers:
            raise found.errors[0]
        return found

    async def by_id(self, ref: Ref) -> Paper:
        return (await self.by_ids([ref])).papers[0]

    async def own_id(self, ref: Ref) -> str:
        """Return the id under which the paper is stored. Only an unknown DOI takes a request."""
        if is_arxiv(ref.id) or ref.id in await self._database.read(papers.latest, [ref.id]):
            return ref.id
        return (await self.by_id(ref)).id

    async def versions(self, refs: Sequence[Ref]) -> Found[dict[str, Versions]]:
        """Return every stored version of these papers, after fetching any that are missing.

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
                if versions := await self._from_openalex(id):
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
            fetched = await self._from_arxiv(missing) if missing else ()
        except ArxivError as error:
            return Found(known, str(error))
        if not fetched:
            return Found(known)
        await index.store(self._database, fetched, self._clock.now(), for_good=self._for_good)
        return Found(await self._database.read(papers.versions_of, ids))

    async def _from_openalex(self, id: str) -> Versions:
        """Return the arXiv paper that OpenAlex's record leads to, or else that record."""
        from bot.papers.openalex_lookups import could_be_one, look_up

        record = await look_up(self._resources, id, self._asker)
        if record is None:  # a publisher's link may go on after the DOI, as with /mmc1
            return await self._from_openalex(id.rpartition("/")[0]) if _has_tail(id) else {}
        paper, arxiv_id = record
        known, _ = await self._stored_or_on_arxiv([Ref(arxiv_id)] if arxiv_id else [])
        versions = known.get(arxiv_id, {})
        if not any(could_be_one(version, paper) for version in versions.values()):
            versions, now = {paper.version: paper}, self._clock.now()
            await index.store(self._database, [paper], now, for_good=self._for_good)
        own = versions[max(versions)].id
        if paper.retracted:
            await self._database.write(papers.set_retracted, {own: True})
            versions = {n: replace(each, retracted=True) for n, each in versions.items()}
        await self._database.write(dois.add, [(alias, own) for alias in {id, paper.id} - {own}])
        return versions

    async def _from_arxiv(self, refs: Sequence[Ref]) -> Sequence[Paper]:
        if len(refs) == 1 and refs[0].version is None:
            # Only OAI-PMH tells of every version's date and of withdrawal.
            paper = await self._arxiv.paper(refs[0].id, turn=self._turn, asker=self._asker)
            return [paper] if paper else []
        return await self._arxiv.papers(refs, turn=self._turn, asker=self._asker)

    async def titled(self, typed: str) -> Found[Paper | None]:
        """Find the one paper with this title or name. If none is stored, ask arXiv for titles.

        A search for the words would not do: a famous paper is lost among those that name it.
        """
        found, trouble = await self._database.read(titles.stored_as, typed), ""
        texts = readings(typed)
        while texts and not found:
            ask = partial(
                self._arxiv.by_titles, texts, MOST_RESULTS, turn=self._turn, asker=self._asker
            )
            ids, trouble = await self._search_arxiv(f"title {[*map(words, texts)]}", ask)
            theirs = list((await self._database.read(papers.latest, ids)).values())
            found = next(filter(None, (titles.named(text, theirs) for text in texts)), [])
            # "Attention is all you need" may have been lost among the titles with "attention".
            texts = texts[:-1] if len(ids) >= MOST_RESULTS else []
        return Found(found[0] if len(found) == 1 else None, trouble)

    async def by_title(self, typed: str) -> SearchResult:
        """Find the papers with this title, or else those that come close.

        The result is `exact` if it is clear which one paper is meant.
        """
        paper, trouble = await self.titled(typed)
        if paper:
            return SearchResult([paper], True, "")
        typed = trimmed(typed) or typed
        query = plain_words(typed)
        found, exact, trouble = await self.by_words(query, trouble)
        same = titles.meant_by(typed, query, found, exact)
        return SearchResult(same or found, len(same) == 1, trouble)

    async def by_words(self, query: Query, trouble: str = "") -> SearchResult:
        """Find the best matches, or else the nearest papers."""
        return await self.or_nearest(query, await self.matching(query, trouble))

    async def or_nearest(self, query: Query, found: SearchResult) -> SearchResult:
        if found.exact:
            return found
        near = await self._database.read(nearest, query, MOST_NEAREST)
        return SearchResult(near, False, found.trouble)

    async def matching(self, query: Query, trouble: str = "") -> SearchResult:
        """Find the best matches. Ask arXiv if the index has few, unless it just gave `trouble`."""
        if refs := [Ref(clause.paper_id) for clause in query.clauses if clause.paper_id]:
            _, trouble = await self.versions(refs)
        found = await self._database.read(searching.search, query, MOST_RESULTS)
        if len(found) == MOST_RESULTS:
            return SearchResult(found, True, trouble)
        theirs: list[str] = []
        for clause in [clause for clause in query.clauses if clause.terms][:SEARCHES_OF_ARXIV]:
            if not trouble:
                text = " ".join(term.typed for term in clause.terms)
                ask = partial(self._arxiv.search, text, turn=self._turn, asker=self._asker)
                ids, trouble = await self._search_arxiv(f"words {words(text)}", ask)
                theirs += ids
        if theirs:
            found = await self._database.read(searching.search_with, query, theirs, MOST_RESULTS)
        return SearchResult(found, bool(found), trouble)

    async def fetch_by_author(self, name: Name, limit: int) -> Found[list[str]]:
        """Store the newest papers that arXiv has under the name, and return their ids."""
        ask = partial(
            self._arxiv.by_authors, to_search(name), limit, turn=self._turn, asker=self._asker
        )
        return await self._search_arxiv(f"{limit} by {name.full_key}", ask)

    async def fetch_by_ids(self, ids: Iterable[str]) -> set[str]:
        """Store these arXiv papers, subject to retention. Return those found; raise ArxivError."""
        refs = list(map(Ref, ids))
        found = await self._arxiv.papers(refs, turn=self._turn, asker=self._asker) if refs else []
        await index.store(self._database, found, self._clock.now(), for_good=False)
        return {paper.id for paper in found}

    async def fetch_by_titles(self, wanted: Sequence[str]) -> None:
        """Store arXiv's papers with the first few titles, subject to retention, or raise."""
        reply = await self._arxiv.by_titles(
            wanted[:MOST_TITLES], turn=self._turn, asker=self._asker
        )
        found = [sighting.paper for sighting in reply.sightings]
        await index.store(self._database, found, self._clock.now(), for_good=False)

    async def _search_arxiv(
        self, key: str, ask: Callable[[], Awaitable[Listing]]
    ) -> Found[list[str]]:
        """Store what a search finds, and return the ids. A search is made at most once a day."""
        now = self._clock.now()
        if cached := await self._database.read(_SEARCHES.get, [key], now):
            return Found(cached[key])
        try:
            found = [sighting.paper for sighting in (await ask()).sightings]
        except ArxivError as error:
            return Found([], str(error))
        ids = [paper.id for paper in found]
        await index.store(self._database, found, now)
        await self._database.write(_SEARCHES.put, {key: ids}, now)
        return Found(ids)


def _has_tail(id: str) -> bool:
    """Whether a DOI's last part follows a number and begins with a letter.

    An ISSN is no such number: with nothing after it, the DOI would be the whole journal's.
    """
    return id.count("/") < 6 and bool(re.search(r"/.*[0-9][^/]*(?<!/....-....)/[a-z][^/]*$", id))


def _not_found(ref: Ref, trouble: str) -> BylineError:
    if trouble:
        why = "arXiv could not be asked" if is_arxiv(ref.id) else "could not be looked up"
        return Failure(f"{ref} is not in my index, and {why}. {trouble}")
    if is_arxiv(ref.id):
        return BadInput(f"{ref} was not found on arXiv.")
    return BadInput(f"{ref} was not found. Check it; a new DOI can take days to be listed.")
