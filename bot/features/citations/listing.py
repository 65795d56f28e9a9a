"""The papers behind a destination's watches: those named, and those of its people and groups."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple
from zlib import crc32

from bot.authors.namesakes import Decision
from bot.features.citations import KIND
from bot.features.journals.linking import is_theirs, people_of
from bot.identity.recognition import Recognizer
from bot.papers.sameness import VersionIndex, is_notice, keys_of
from bot.sources.openalex.catalogue import AUTHOR, MOST_VALUES, ORCID, Catalogue
from bot.sources.openalex.records import Work
from storage.database import Tx
from storage.features import citations, profiles
from storage.features.citations import Watch, WatchedPaper, WatchKind
from storage.features.profiles import Link
from storage.follows import follows
from storage.outbox import extras
from storage.paper_ids import is_arxiv
from storage.papers import papers
from storage.records import Evidence, Follow, Paper
from storage.sql import lock_destination

MOST_WATCHED = 3000  # papers in one destination
AGAIN_AFTER = timedelta(days=7)  # or sooner, when what it was worked out from changes
PAGES_OF_WORKS = 30  # for all profiles together, which is about MOST_WATCHED
MOST_AUTHOR_LINE = 4000  # characters


class WatchInputs(NamedTuple):
    """What a destination's watched papers are worked out from."""

    watches: Sequence[Watch]
    people: Mapping[int, Sequence[Follow]]  # by watch
    links: Mapping[int, Sequence[Link]]  # by follow
    basis: str

    def is_due(self, today: date) -> bool:
        return any(
            w.basis != self.basis
            or not (w.listed_on and today - AGAIN_AFTER < w.listed_on <= today)
            for w in self.watches
        )


@dataclass
class _Found:
    """One paper, with the ids of all its versions."""

    paper: Paper
    keys: set[str] = field(default_factory=set)
    watches: set[int] = field(default_factory=set)


def grounds_of(tx: Tx, address: str, with_profiles: bool) -> WatchInputs:
    watches = citations.watches_of(tx, address)
    named = all(watch.subject is WatchKind.PAPER for watch in watches)
    everyone = [] if named else follows.of(tx, address)
    people = {watch.id: people_of(watch, everyone) for watch in watches}
    ids = sorted({follow.id for its in people.values() for follow in its})
    links, counts = (
        profiles.links_of(tx, ids if with_profiles else ()),
        profiles.evidence_counts(tx, ids),
    )
    parts = (
        [(watch, [follow.id for follow in its]) for watch, its in people.items()],
        [(link.follow_id, link.key) for its in links.values() for link in its],
        [sorted(counts[id].items()) for id in ids],
        [len(its) for its in profiles.papers_of(tx, links).values()],
    )
    return WatchInputs(watches, people, links, str(crc32(repr(parts).encode())))


async def works_of(ask: Catalogue, grounds: WatchInputs) -> dict[int, list[Work]]:
    """The papers on each follow's profiles."""
    people = {follow.id: follow for its in grounds.people.values() for follow in its}
    by_key = defaultdict(list)
    for link in (link for its in grounds.links.values() for link in its):
        by_key[link.key].append(link)
    works: dict[str, Work] = {}
    for filter_name, is_orcid in ((AUTHOR, False), (ORCID, True)):
        keys = [key for key, links in by_key.items() if links[0].is_orcid == is_orcid]
        pages = ceil(PAGES_OF_WORKS * MOST_VALUES / max(len(keys), MOST_VALUES))
        answer = await ask.works(filter_name, keys, most_pages=pages, newest=True)
        works |= {work.id: work for work in answer.found}
    found = defaultdict(list)
    for work in (w for w in works.values() if w.is_paper and not is_notice(w.title)):
        for one in work.authorships:
            for link in (*by_key.get(one.author_id, ()), *by_key.get(one.orcid, ())):
                if is_theirs(one, people[link.follow_id], link):
                    found[link.follow_id].append(work)
    return found


def known_papers(tx: Tx, address: str, people: Sequence[Follow]) -> dict[int, list[Paper]]:
    """The stored papers that are surely each follow's."""
    ids = [follow.id for follow in people]
    recognizer = Recognizer(tx, follows.of(tx, address) if ids else [], ids)
    evidence = follows.evidence_of(tx, ids)
    return {
        follow.id: [
            paper
            for paper in papers.latest(tx, evidence[follow.id]).values()
            if recognizer.verdict(follow, [paper]).decision is Decision.SURE
        ]
        for follow in people
    }


def _candidates(
    tx: Tx, address: str, grounds: WatchInputs, works: Mapping[int, Sequence[Work]]
) -> Iterator[tuple[Paper, set[str], int]]:
    """Papers with their ids and a watch. The first version of each gives it its id."""
    named = papers.latest(tx, (watch.paper_id for watch in grounds.watches if watch.paper_id))
    for watch in grounds.watches:
        if paper := named.get(watch.paper_id or ""):
            yield paper, keys_of(paper).union(watch.alias.split()), watch.id
    behind = [(watch, follow) for watch, its in grounds.people.items() for follow in its]
    people = list({follow.id: follow for _, follow in behind}.values())
    known = known_papers(tx, address, people)
    evidence = follows.evidence_of(tx, [follow.id for follow in people])
    theirs = [(paper, keys_of(paper), watch) for watch, f in behind for paper in known[f.id]]
    for watch_id, follow in behind:
        ids = {id for id, kind in evidence[follow.id].items() if kind is Evidence.REJECTED}
        rejected: VersionIndex[str] = (
            VersionIndex()
        )  # so that their other versions are left out too
        for paper in papers.latest(tx, ids).values():
            rejected.add(paper.id, keys_of(paper), paper.title, paper.author_line)
        for work in works.get(follow.id, ()):
            paper = replace(work.paper, id=work.paper_id)
            keys = {paper.id, *work.arxiv_ids, *(f"doi:{doi}" for doi in work.dois)}
            if ids.isdisjoint(keys) and not rejected.find(keys, paper.title, paper.author_line):
                theirs.append((paper, keys, watch_id))
    yield from sorted(theirs, key=lambda one: not is_arxiv(one[0].id))


def work_out(
    tx: Tx, address: str, grounds: WatchInputs, works: Mapping[int, Sequence[Work]]
) -> list[WatchedPaper]:
    """Each paper once: those that were named, then the newest."""
    shelf: VersionIndex[_Found] = VersionIndex()
    found: list[_Found] = []
    for paper, keys, watch_id in _candidates(tx, address, grounds, works):
        twins = shelf.find(keys, paper.title, paper.author_line)
        # Two of arXiv's ids are two papers, however alike.
        same = (t for t in twins if paper.id in t.keys or not is_arxiv(paper.id))
        if not (one := next(same, None)):
            found.append(one := _Found(paper))
        if not keys <= one.keys:
            shelf.add(one, keys, paper.title, paper.author_line)
        one.keys |= keys
        one.watches.add(watch_id)
    named = {watch.id for watch in grounds.watches if watch.paper_id}
    found.sort(key=lambda one: (not named.isdisjoint(one.watches), one.paper.order), reverse=True)
    since = {watch.id: watch.listed_on or watch.since for watch in grounds.watches}
    return [
        WatchedPaper(
            address,
            one.paper.id,
            " ".join(sorted(one.keys)),
            one.paper.title,
            one.paper.author_line[:MOST_AUTHOR_LINE],
            min(since[watch_id] for watch_id in one.watches),
            sorted(one.watches),
            {},
        )
        for one in found[:MOST_WATCHED]
    ]


def store(tx: Tx, address: str, listed: Sequence[WatchedPaper], *, complete: bool) -> None:
    """A paper keeps its id and its progress. Unless the list is `complete`, none is dropped."""
    lock_destination(tx, address)
    live = {watch.id for watch in citations.watches_of(tx, address)}
    old = citations.watched_in(tx, address)
    listed_ids = {paper.paper_id for paper in listed}
    renamed = {
        key: p for p in old.values() if p.paper_id not in listed_ids for key in p.keys.split()
    }
    new: dict[str, WatchedPaper] = {}
    for paper in (paper for paper in listed if not live.isdisjoint(paper.watches)):
        keys, watches = set(paper.keys.split()), set(paper.watches)
        twins = (renamed[key] for key in sorted(keys) if key in renamed)
        before = old.get(paper.paper_id) or next((t for t in twins if t.paper_id not in new), None)
        if before and not live.isdisjoint(before.watches):
            if not complete:
                keys, watches = keys.union(before.keys.split()), watches.union(before.watches)
            if keys != set(before.keys.split()):  # so every source is asked for its records again
                progress = {s: its._replace(found_on=None) for s, its in before.progress.items()}
                before = before._replace(progress=progress)
            paper = before._replace(keys=" ".join(sorted(keys)), watches=sorted(watches))
        new[paper.paper_id] = paper
    citations.save_watched(tx, [paper for id, paper in new.items() if paper != old.get(id)])
    if complete:
        drop(tx, address, old.keys() - new.keys())


def prune(tx: Tx, address: str) -> None:
    """Drop the papers whose watches have all gone."""
    lock_destination(tx, address)
    live = {watch.id for watch in citations.watches_of(tx, address)}
    watched = citations.watched_in(tx, address).values()
    drop(tx, address, {paper.paper_id for paper in watched if live.isdisjoint(paper.watches)})


def drop(tx: Tx, address: str, paper_ids: set[str]) -> None:
    if paper_ids:
        waiting = set(extras.waiting(tx, address, with_held=True).get(KIND, ()))
        citations.remove_watched(tx, address, paper_ids, untold=waiting)
        still = {row.citing for row in citations.made_by(tx, address, waiting)}
        extras.withdraw(tx, address, KIND, waiting - still)
