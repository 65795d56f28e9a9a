"""One reading of some follows' profiles: fetching their works, and recording what is news."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from bot.authors.names import name_in, parse_name
from bot.base.computing import compute
from bot.base.ratelimit.fairness import Priority
from bot.digests.preferences import SOURCES
from bot.features.journals import announcements, news
from bot.features.journals.linking import authorships_of, orcid_of, refused
from bot.features.journals.news import Comparison, News, ProfileWork
from bot.features.journals.recency import earlier_window, is_recent, windows
from bot.identity import answers
from bot.papers.finder import PaperFinder
from bot.papers.index import papers_by, remember
from bot.sources.openalex.catalogue import AUTHOR, MOST_PAGES, ORCID, Catalogue
from bot.sources.openalex.client import BadRequest
from bot.sources.openalex.records import OpenAlexWork
from bot.sources.resources import Resources
from bot.text.categories import within
from bot.text.ids import Ref
from storage.database import Tx, on_behalf_of
from storage.features import profiles
from storage.features.profiles import Link, ProfilePaper
from storage.follows import destinations, follows, matches
from storage.paper_ids import is_arxiv
from storage.papers import baseline, dois, papers
from storage.records import Change, ChangeKind, Follow, Outcome, Paper
from storage.sql import serialize
from storage.upkeep import restores

PAGES_OF_HISTORY = 5  # for each person, at most


@dataclass
class LinkedFollow:
    """A follow with its links."""

    follow: Follow
    links: list[Link]
    wanted: bool  # its destination takes papers from outside arXiv
    wanted_since: date | None = None


class ProfileReader:
    """Reads a batch of follows' profiles, and queues their new papers.

    With `years`, earlier works are read too, so that their later versions are recognised.
    """

    def __init__(
        self, resources: Resources, ask: Catalogue, people: Sequence[LinkedFollow], years: int = 0
    ) -> None:
        self._resources, self._ask, self._people, self._years = resources, ask, people, years
        self._today = resources.clock.now().date()
        self._queued: set[tuple[str, str]] = set()

    async def run(self) -> set[tuple[str, str]]:
        """Return the destinations and papers queued. An interrupted fetch records nothing."""
        works, complete = await self._fetch()
        if self._years and not complete:  # the works that it lacks would later look new
            raise BadRequest("OpenAlex listed only some of a profile's works.")
        await self._follow_merges(works)
        if retracted := [key for work in works if work.retracted for key in news.keys_in(work)]:
            await self._resources.database.write(_note_retractions, retracted)
        by_follow = await compute(self._works_by_follow, works)
        if missing := await self._record(by_follow, ()):
            finder = PaperFinder(self._resources, turn=Priority.BACKGROUND)
            _, trouble = await finder.versions([Ref(paper_id) for paper_id in sorted(missing)])
            if not trouble or self._resources.offline:  # or else tomorrow's reading tries again
                await self._record(by_follow, missing)
        return self._queued

    async def _fetch(self) -> tuple[list[OpenAlexWork], bool]:
        """Return the works on the profiles, and whether all the recent ones are among them."""
        links = [link for person in self._people for link in person.links]
        since = min([self._today, *(link.read_on for link in links if link.read_on)])
        asked = [(window, MOST_PAGES) for window in windows(since)]
        if self._years:
            first = date(self._today.year - self._years, self._today.month, 1)
            asked.append((earlier_window(first, since), PAGES_OF_HISTORY * len(self._people)))
        found: dict[str, OpenAlexWork] = {}
        complete = True
        for field in (AUTHOR, ORCID):
            keys = [link.key for link in links if link.is_orcid == (field == ORCID)]
            for filters, most_pages in asked:
                works = await self._ask.works(field, keys, filters, most_pages=most_pages)
                found |= {work.id: work for work in works.found}
                complete &= works.complete or "to_publication_date" in filters
        ids = [person.follow.id for person in self._people]
        listed = await self._resources.database.read(profiles.papers_of, ids)
        seen = {(row.work_id, bool(row.venue)) for rows in listed.values() for row in rows}
        for work in list(found.values()):
            is_new = (work.id, work.is_published) not in seen
            if work.truncated and is_new and is_recent(work, self._today, since):
                with suppress(BadRequest):  # while it is unseen, each reading asks again
                    found[work.id] = await self._ask.work(work.id) or work
        return list(found.values()), complete

    async def _follow_merges(self, works: Sequence[OpenAlexWork]) -> None:
        """Move links whose profile was merged into another.

        OpenAlex still answers to the old id, but the works then name the new one.
        """
        ours = {link.key for person in self._people for link in person.links}
        named = {one.author_id for work in works for one in work.authorships}
        unlinked = {
            name.block
            for work in works
            for one in work.authorships
            if one.author_id and one.author_id not in ours and (name := name_in(one.profile_name))
        }
        for person in self._people:
            unnamed = [k for k in person.links if not k.is_orcid and k.key not in named]
            for link in unnamed if parse_name(person.follow.wish.name).block in unlinked else ():
                survivor = await self._ask.profile(link.key)
                if survivor and survivor.id not in (link.key, *refused(person.follow)):
                    person.links.append(link._replace(key=survivor.id, moved=True))
                    person.links.remove(link)
                    await self._resources.database.write(profiles.move, link, survivor.id)

    def _works_by_follow(self, works: Sequence[OpenAlexWork]) -> dict[int, list[ProfileWork]]:
        since = {person.follow.id: person.wanted_since for person in self._people}
        links = ((person.follow, link) for person in self._people for link in person.links)
        found: dict[int, dict[str, ProfileWork]] = {follow_id: {} for follow_id in since}
        for work, one, follow, link in authorships_of(works, links):
            its = found[follow.id]
            earlier = its[work.id].links if work.id in its else ()
            by_orcid = bool(one.orcid) and one.orcid == orcid_of(follow)
            its[work.id] = ProfileWork(work, (*earlier, link), by_orcid, since[follow.id])
        return {follow_id: list(its.values()) for follow_id, its in found.items()}

    async def _record(
        self, by_follow: dict[int, list[ProfileWork]], not_on_arxiv: Container[str]
    ) -> set[str]:
        """Store and queue each follow's works. Returns the arXiv ids to be fetched first."""
        database = self._resources.database
        missing: set[str] = set()
        for person in self._people:
            with on_behalf_of(person.follow.destination):
                its = by_follow[person.follow.id]
                listed, compared = await database.read(self._compare, person.follow, its)
                missing |= await database.write(self._store, person, listed, compared, not_on_arxiv)
                # A paper that was held back may now be on the profile.
                if compared.listed and (
                    matched := await database.read(_matched, person.follow, compared.listed)
                ):
                    await answers.look_again_aside(database, person.follow, matched)
        return missing

    def _compare(
        self, tx: Tx, follow: Follow, works: Sequence[ProfileWork]
    ) -> tuple[list[ProfilePaper], Comparison]:
        listed = profiles.papers_of(tx, [follow.id])[follow.id]
        if not (fresh := news.unseen(works, listed)):
            return listed, Comparison([], [], 0)
        on_arxiv = papers_by(tx, parse_name(follow.wish.name))
        return listed, news.compare(fresh, listed, on_arxiv, self._today)

    def _store(
        self,
        tx: Tx,
        person: LinkedFollow,
        listed: Sequence[ProfilePaper],
        compared: Comparison,
        not_on_arxiv: Container[str],
    ) -> set[str]:
        """Save the works seen and queue the news together, so a crash loses and repeats none.

        Returns the ids of the arXiv papers whose news waits until they are stored.
        """
        serialize(tx, "versions")  # storing a paper takes this lock, which comes before a list's
        follow = follows.locked(tx, person.follow.id)
        destination = follow and destinations.get(tx, follow.destination)
        links = profiles.links_of(tx, [person.follow.id])[person.follow.id]
        if not follow or not destination or _keys(links) != _keys(person.links):
            return set()  # it was changed meanwhile
        wanted = person.wanted and SOURCES.of(destination) == "all"
        rows, found, withheld = compared
        waiting: set[str] = set()
        if rows:
            if profiles.papers_of(tx, [follow.id])[follow.id] != listed:
                return set()  # another reading came first
            last_read = min((k.read_on for k in links if k.watched and k.read_on), default=None)
            for one in found if wanted else ():
                held = restores.may_repeat(destination, last_read, one.work.created)
                if not self._queue(tx, follow, one, not_on_arxiv, held):
                    waiting.add(one.paper_id)
            profiles.add_papers(tx, [row for row in rows if row.paper_id not in waiting])
            now = self._resources.clock.now()
            if not wanted:
                announcements.offer(tx, destination, follow, rows, now)
            elif withheld > news.BURST:
                announcements.burst(tx, follow, withheld, now)
        # A new link counts as watched only after a reading that goes back years.
        done = [link for link in links if self._years or link.watched or not wanted]
        profiles.mark_read(tx, follow.id, _keys(done), self._today, watched=wanted)
        return waiting

    def _queue(
        self, tx: Tx, follow: Follow, one: News, not_on_arxiv: Container[str], held: bool
    ) -> bool:
        """Queue one piece of news. Returns False if it is about an arXiv paper not yet stored."""
        paper = papers.latest(tx, [one.paper_id]).get(one.paper_id)
        if paper is None and is_arxiv(one.paper_id) and one.paper_id not in not_on_arxiv:
            return False
        if paper is None or one.kind is ChangeKind.NEW:
            paper = one.work.paper
            remember(tx, [paper], self._resources.clock.now(), for_good=False)
        if paper.categories and not within(paper.categories, follow.wish.categories):
            return True
        # Not a version that only a look-up has seen, whose receipt would silence its revision.
        listed = baseline.of(tx, [paper.id]).get(paper.id)
        stored = papers.versions_of(tx, [paper.id])[paper.id]
        version = listed.version if listed and listed.version in stored else paper.version
        change = Change(paper.id, version, one.kind, None, self._today)
        baseline.advance(tx, {}, [change])
        matches.queue(tx, [(follow, change)], Outcome.HELD if held else Outcome.WAITING)
        self._queued.add((follow.destination, paper.id))
        return True


def _note_retractions(tx: Tx, keys: Sequence[str]) -> None:
    papers.set_retracted(tx, dict.fromkeys([*keys, *dois.resolve(tx, keys).values()], True))


def _matched(tx: Tx, follow: Follow, rows: Sequence[ProfilePaper]) -> list[Paper]:
    ids = matches.papers_of(tx, follow.id) & {row.paper_id for row in rows}
    return list(papers.latest(tx, ids).values())


def _keys(links: Sequence[Link]) -> set[str]:
    return {link.key for link in links}
