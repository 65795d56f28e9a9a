"""Which follows a change goes to. By name only: identity is judged when the digest is composed."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from bot.authors.index import NameIndex
from bot.authors.likeness import shares_half_a_surname
from bot.authors.lines import Author, parse_authors
from bot.authors.names import Likeness, parse_name
from bot.follows.keys import predates_acronyms
from bot.harvest.compare import is_published
from bot.query.topics import TopicIndex, in_any_case, stored_topic
from bot.text.categories import within
from storage.database import Database, Tx
from storage.follows import follows
from storage.papers import papers
from storage.records import Change, ChangeKind, Follow, FollowKind, Paper, Wish
from storage.sql import batches

log = logging.getLogger(__name__)

WHOLE_CATEGORY = ""  # the phrase of a topic that is only categories
PAPERS_PER_SEARCH = 2000


class ChangedPaper(NamedTuple):
    """A change, with what follows are matched against."""

    change: Change
    paper: Paper
    authors: Sequence[Author]  # of this version and the one before: a dropped author hears of it
    categories: tuple[str, ...]


def needs_page(wish: Wish) -> bool:
    """Whether it is a topic with `aff:`, whose matches are only candidates."""
    if wish.kind is not FollowKind.TOPIC or "aff" not in wish.name.lower():
        return False
    return any(clause.needs_page for clause in stored_topic(wish.name).clauses)


def candidate(
    change: Change, versions: Mapping[int, Paper], authors: Sequence[Author] | None = None
) -> ChangedPaper:
    """Prepare a change for matching. Give `authors` if this version's are already parsed."""
    paper = versions[change.version]
    authors = parse_authors(paper.author_line) if authors is None else authors
    before = versions.get(change.version - 1) or versions.get(change.from_version or 0)
    if before is None or change.kind is ChangeKind.NEW:
        return ChangedPaper(change, paper, authors, paper.categories)
    if before.author_line != paper.author_line:
        authors = (*authors, *parse_authors(before.author_line))
    return ChangedPaper(change, paper, authors, paper.categories + before.categories)


def stored_candidates(
    tx: Tx, changes: Sequence[Change], with_authors: bool = True
) -> Iterator[ChangedPaper]:
    """Prepare past changes for matching again, as far as their papers are still stored."""
    stored = papers.versions_of(tx, (change.paper_id for change in changes))
    return (
        candidate(change, stored[change.paper_id], None if with_authors else ())
        for change in changes
        if change.version in stored.get(change.paper_id, ())
        # A publication that only another source reported is not arXiv's change.
        if change.kind is not ChangeKind.PUBLISHED
        or is_published(stored[change.paper_id][change.version])
    )


class FollowIndex:
    """Followed names and phrases, indexed so that matching does not slow down with their number.

    One that cannot be read, or that crashes the matcher, is noted in `tripped` and stops no other.
    """

    def __init__(self) -> None:
        self.tripped: dict[FollowKind, set[str]] = {kind: set() for kind in FollowKind}
        self._in_capitals: dict[str, list[str]] = {}  # topics, by their wording in any case
        # Not a method: that would be a cycle, which keeps each poll's index in memory for long.
        self._trip = partial(_trip, self.tripped, self._in_capitals)
        self._names = NameIndex(partial(self._trip, FollowKind.AUTHOR))
        self._phrases = TopicIndex(partial(self._trip, FollowKind.TOPIC))
        self._added: dict[FollowKind, set[str]] = {kind: set() for kind in FollowKind}

    async def match_all(
        self, database: Database, candidates: Sequence[ChangedPaper]
    ) -> dict[Change, list[Follow]]:
        """Find each change's follows in all destinations, off the event loop."""
        if not candidates:
            return {}

        def find(followed: Mapping[FollowKind, list[str]]) -> _Hits:
            for kind in FollowKind:
                self._add(kind, followed[kind])
            return self._hits(candidates)

        def by_change(among: Iterable[Follow]) -> dict[Change, list[Follow]]:
            found = defaultdict(list)
            for follow, change in self._pairs(among, hits):
                found[change].append(follow)
            return found

        followed = {kind: await database.read(follows.followed, kind) for kind in FollowKind}
        hits = await asyncio.to_thread(find, followed)
        named = [f for kind in hits for f in await database.read(follows.named, kind, hits[kind])]
        return await asyncio.to_thread(by_change, named)

    def match(
        self, among: Sequence[Follow], candidates: Iterable[ChangedPaper]
    ) -> list[tuple[Follow, Change]]:
        for follow in among:
            self._add(follow.wish.kind, [follow.wish.name])
        return list(self._pairs(among, self._hits(candidates)))

    def trips_on(self, follow: Follow) -> bool:
        return follow.wish.name in self.tripped[follow.wish.kind]

    def _add(self, kind: FollowKind, typed: Iterable[str]) -> None:
        index = self._names if kind is FollowKind.AUTHOR else self._phrases
        for name in set(typed) - self._added[kind]:
            self._added[kind].add(name)
            try:
                if name != WHOLE_CATEGORY:
                    index.add(name)
                if kind is FollowKind.TOPIC and (wording := in_any_case(name)) != name:
                    index.add(wording)
                    self._in_capitals.setdefault(wording, []).append(name)
            except Exception as error:
                self._trip(kind, name, error)

    def _hits(self, candidates: Iterable[ChangedPaper]) -> "_Hits":
        hits: _Hits = {kind: defaultdict(list) for kind in FollowKind}
        for batch in batches(candidates, PAPERS_PER_SEARCH):
            for item in batch:
                best: dict[str, Likeness] = {}
                for author in item.authors:
                    for typed, likeness in self._names.find(author.name):
                        best[typed] = max(likeness, best.get(typed, likeness))
                for typed, likeness in best.items():
                    hits[FollowKind.AUTHOR][typed].append((item, likeness))
            found = self._phrases.find_all([item.paper for item in batch])
            if WHOLE_CATEGORY in self._added[FollowKind.TOPIC]:
                found[WHOLE_CATEGORY] = list(range(len(batch)))
            same = [(item, Likeness.SAME) for item in batch]
            for typed, places in found.items():
                hits[FollowKind.TOPIC][typed] += (same[n] for n in places)
                for original in self._in_capitals.get(typed, ()):
                    loose = sorted(set(places).difference(found.get(original, ())))
                    hits[FollowKind.TOPIC][original] += ((batch[n], Likeness.LOOSE) for n in loose)
        return hits

    def _pairs(self, among: Iterable[Follow], hits: "_Hits") -> Iterator[tuple[Follow, Change]]:
        for follow in among:
            wish = follow.wish
            for item, likeness in hits[wish.kind].get(wish.name, ()):
                try:
                    close = likeness is not Likeness.LOOSE or _takes_loose(follow, item)
                    if close and within(item.categories, wish.categories):
                        yield follow, item.change
                except Exception as error:
                    self._trip(wish.kind, wish.name, error)


_Hits = dict[FollowKind, dict[str, list[tuple[ChangedPaper, Likeness]]]]


def _trip(
    tripped: Mapping[FollowKind, set[str]],
    in_capitals: Mapping[str, list[str]],
    kind: FollowKind,
    typed: str,
    error: Exception,
) -> None:
    if typed not in tripped[kind]:
        log.error("Matching the %s %r failed", kind, typed, exc_info=error)
    tripped[kind].update([typed, *in_capitals.get(typed, ())])


def _takes_loose(follow: Follow, item: ChangedPaper) -> bool:
    """Whether the follow accepts a loose match: a similar name, or an acronym in lower case."""
    if follow.wish.kind is FollowKind.TOPIC:
        return predates_acronyms(follow)
    if not follow.wish.anyone:
        return True
    # A short form or swapped order needs evidence, which --anyone never weighs.
    name = parse_name(follow.wish.name)
    return any(shares_half_a_surname(name, author.name) for author in item.authors)
