"""The papers behind a destination's watches: those named, and those of its people and groups."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple
from zlib import crc32

from bot.digests.entries import CITES
from bot.features.journals.linking import authorships_of, people_of
from bot.features.journals.recency import is_within
from bot.identity.persons_papers import known_papers, rejected_ids
from bot.papers.same_paper import VersionIndex, is_notice, keys_of
from bot.sources.openalex.catalogue import AUTHOR, MOST_VALUES, ORCID, Catalogue
from bot.sources.openalex.records import OpenAlexWork
from storage.database import Tx
from storage.features import citations, profiles
from storage.features.citations import Watch, WatchedPaper, WatchKind
from storage.features.profiles import Link
from storage.follows import follows
from storage.outbox import extras
from storage.paper_ids import is_arxiv
from storage.papers import papers
from storage.records import Follow, Paper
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
    basis: str  # a fingerprint of these

    def is_due(self, today: date) -> bool:
        return any(
            w.basis != self.basis or not is_within(w.listed_on, AGAIN_AFTER, today)
            for w in self.watches
        )


@dataclass
class _MergedPaper:
    """One paper, with the ids of all its versions."""

    paper: Paper
    keys: set[str] = field(default_factory=set)
    watches: set[int] = field(default_factory=set)


def read_inputs(tx: Tx, address: str, with_profiles: bool) -> WatchInputs:
    watches = citations.watches_of(tx, address)
    named = all(watch.subject is WatchKind.PAPER for watch in watches)
    everyone = [] if named else follows.of(tx, address)
    people = {watch.id: people_of(watch, everyone) for watch in watches}
    ids = sorted({follow.id for its in people.values() for follow in its})
    links = profiles.links_of(tx, ids if with_profiles else ())
    counts = profiles.evidence_counts(tx, ids)
    parts = (
        [(watch, [follow.id for follow in its]) for watch, its in people.items()],
        [(link.follow_id, link.key) for its in links.values() for link in its],
        [sorted(counts[id].items()) for id in ids],
        [len(its) for its in profiles.papers_of(tx, links).values()],
    )
    return WatchInputs(watches, people, links, str(crc32(repr(parts).encode())))


async def works_of(ask: Catalogue, inputs: WatchInputs) -> dict[int, list[OpenAlexWork]]:
    """Fetch the papers on each follow's profiles."""
    people = {follow.id: follow for its in inputs.people.values() for follow in its}
    links = [link for its in inputs.links.values() for link in its]
    works: dict[str, OpenAlexWork] = {}
    for filter_name, is_orcid in ((AUTHOR, False), (ORCID, True)):
        keys = list(dict.fromkeys(link.key for link in links if link.is_orcid == is_orcid))
        pages = ceil(PAGES_OF_WORKS * MOST_VALUES / max(len(keys), MOST_VALUES))
        answer = await ask.works(filter_name, keys, most_pages=pages, newest=True)
        works |= {work.id: work for work in answer.found}
    found = defaultdict(list)
    real = (work for work in works.values() if work.is_paper and not is_notice(work.title))
    for work, _, follow, _ in authorships_of(real, ((people[k.follow_id], k) for k in links)):
        found[follow.id].append(work)
    return found


def _candidates(
    tx: Tx, address: str, inputs: WatchInputs, works: Mapping[int, Sequence[OpenAlexWork]]
) -> Iterator[tuple[Paper, set[str], int]]:
    """Yield each paper with its ids and its watch. The version yielded first gives the id."""
    named = papers.latest(tx, (watch.paper_id for watch in inputs.watches if watch.paper_id))
    for watch in inputs.watches:
        if paper := named.get(watch.paper_id or ""):
            yield paper, keys_of(paper).union(watch.alias.split()), watch.id
    watched = [(watch, follow) for watch, its in inputs.people.items() for follow in its]
    people = list({follow.id: follow for _, follow in watched}.values())
    known = known_papers(tx, address, people)
    theirs = [(paper, keys_of(paper), watch) for watch, f in watched for paper in known[f.id]]
    for watch_id, follow in watched:
        ids = rejected_ids(tx, follow)
        rejected: VersionIndex[str] = VersionIndex()  # finds their other versions too
        for paper in papers.latest(tx, ids).values():
            rejected.add(paper.id, keys_of(paper), paper.title, paper.author_line)
        for work in works.get(follow.id, ()):
            paper = replace(work.paper, id=work.paper_id)
            keys = {paper.id, *work.arxiv_ids, *(f"doi:{doi}" for doi in work.dois)}
            if ids.isdisjoint(keys) and not rejected.find(keys, paper.title, paper.author_line):
                theirs.append((paper, keys, watch_id))
    yield from sorted(theirs, key=lambda one: not is_arxiv(one[0].id))


def watched_papers(
    tx: Tx, address: str, inputs: WatchInputs, works: Mapping[int, Sequence[OpenAlexWork]]
) -> list[WatchedPaper]:
    """Merge the versions of each paper. Those named come first, and then the newest."""
    index: VersionIndex[_MergedPaper] = VersionIndex()
    found: list[_MergedPaper] = []
    for paper, keys, watch_id in _candidates(tx, address, inputs, works):
        versions = index.find(keys, paper.title, paper.author_line)
        # Two of arXiv's ids are two papers, however alike.
        same = (t for t in versions if paper.id in t.keys or not is_arxiv(paper.id))
        if not (one := next(same, None)):
            found.append(one := _MergedPaper(paper))
        if not keys <= one.keys:
            index.add(one, keys, paper.title, paper.author_line)
        one.keys |= keys
        one.watches.add(watch_id)
    named = {watch.id for watch in inputs.watches if watch.paper_id}
    found.sort(key=lambda one: (not named.isdisjoint(one.watches), one.paper.order), reverse=True)
    since = {watch.id: watch.listed_on or watch.since for watch in inputs.watches}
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
    """Save the list, keeping each paper's id and progress. Only a `complete` list drops any."""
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
        versions = (renamed[key] for key in sorted(keys) if key in renamed)
        before = old.get(paper.paper_id) or next(
            (t for t in versions if t.paper_id not in new), None
        )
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
        _drop(tx, address, old.keys() - new.keys())


def prune(tx: Tx, address: str) -> None:
    """Drop the papers whose watches have all gone."""
    lock_destination(tx, address)
    live = {watch.id for watch in citations.watches_of(tx, address)}
    watched = citations.watched_in(tx, address).values()
    _drop(tx, address, {paper.paper_id for paper in watched if live.isdisjoint(paper.watches)})


def _drop(tx: Tx, address: str, paper_ids: set[str]) -> None:
    if paper_ids:
        waiting = set(extras.waiting(tx, address, with_held=True).get(CITES, ()))
        citations.remove_watched(tx, address, paper_ids, untold=waiting)
        still = {row.citing for row in citations.made_by(tx, address, waiting)}
        extras.withdraw(tx, address, CITES, waiting - still)
