"""From what waits for a destination to a draft of its digest. Nothing here writes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from typing import Any, NamedTuple

from bot import registry
from bot.base.abilities import ChannelInfo
from bot.delivery import frozen
from bot.digests.entries import CITES, Entry, JudgedMatch, entry_json, had_before, merge
from bot.digests.entry_cards import has_gist
from bot.digests.journal_versions import reconcile
from bot.digests.layout import Fits, Layout, arrange, arrange_for_forum, headline
from bot.digests.selection import Digest, add_citations, select
from bot.harvest.affiliation_topics import Candidate, replayed
from bot.harvest.matching import FollowIndex, stored_candidates
from bot.identity import answers
from bot.identity.answers import is_far_fetched
from bot.identity.recognition import Recognizer
from bot.messages import Card
from bot.papers.pages.fetching import stored_outlines
from bot.papers.revisions.compare import listed_code
from bot.text.ids import Ref
from storage.database import Database, Tx
from storage.features import summaries
from storage.follows import follows, matches, pings
from storage.outbox import digests, extras
from storage.papers import baseline, pages, papers
from storage.records import (
    Change,
    ChangeKind,
    Destination,
    Follow,
    FollowKind,
    Match,
    Outcome,
    Paper,
)
from storage.sql import batches
from storage.upkeep import restores

CHANGES_PER_STEP = 500
MATCHES_PER_WRITE = 10_000


class Waiting(NamedTuple):
    """What a digest is drafted from."""

    matches: Sequence[Match]
    citing: Sequence[str]  # papers' ids
    since: date | None  # the first day of a catch-up, which may bring counted papers back
    unread: Sequence[Candidate] = ()  # of a catch-up: a later digest has those that match
    with_model: bool = False


@dataclass(frozen=True)
class DigestDraft:
    """A digest that is laid out, and not yet stored."""

    destination: Destination
    now: datetime
    waiting: Waiting
    digest: Digest
    settled: Sequence[Match]  # with their outcomes
    repeats: Sequence[Match]  # of changes that an earlier digest showed or counted
    headline: str
    layout: Layout
    entries: list[dict[str, Any]]  # as JSON
    in_forum: bool  # each card is a post of its own

    @property
    def cards(self) -> list[Card]:
        return self.layout.channel + self.layout.thread

    @property
    def to_summarise(self) -> list[Paper]:
        """The papers that are shown in full, with a gist."""
        in_full = {paper_id for card in self.cards if card.title for paper_id in card.papers}
        compact = self.destination.layout == "compact"
        shown = (entry for entry in self.layout.entries if entry.paper.id in in_full)
        return [entry.paper for entry in shown if has_gist(entry, compact)]


async def gather(database: Database, destination: Destination, since: date | None) -> Waiting:
    """Read what waits. With `since`, add the stored changes from that day on that match."""
    address, restored = destination.address, restores.day_of(destination)
    # A period that reaches back to a restore takes in the papers that the restore held.
    with_held = bool(restored and since and since <= restored)

    def queued(tx: Tx) -> Waiting:
        found = matches.with_outcome(tx, address, Outcome.WAITING, *[Outcome.HELD] * with_held)
        return Waiting(found, extras.waiting(tx, address, with_held).get(CITES, ()), since)

    waiting = await database.read(queued)
    if since is None:
        return waiting
    replay = await database.read(ChangeReplay, address, since, waiting.matches)
    while await database.read(replay.step):
        pass
    return waiting._replace(matches=replay.found, unread=replay.unread)


class ChangeReplay:
    """Matches stored changes against a list, in steps that can each be a short transaction."""

    def __init__(self, tx: Tx, address: str, since: date, queued: Sequence[Match]) -> None:
        self.found = list(queued)
        self.unread: list[Candidate] = []
        self._address = address
        self._queued = {(match.follow_id, match.change) for match in queued}
        self._everyone = follows.of(tx, address)
        self._follow_index = FollowIndex()
        changes = baseline.changes_since(tx, since) if self._everyone else ()
        self._batches = batches(changes, CHANGES_PER_STEP)

    def step(self, tx: Tx) -> bool:
        """Match the next batch of changes. Returns False when none is left."""
        batch = next(self._batches, [])
        has_people = any(follow.wish.kind is FollowKind.AUTHOR for follow in self._everyone)
        candidates = stored_candidates(tx, batch, has_people)
        known, unread = replayed(tx, self._follow_index.match(self._everyone, candidates))
        self.unread += unread
        pairs = ((follow.id, change) for follow, change in known)
        missed = [Match(*pair) for pair in pairs if pair not in self._queued]
        received = _received(tx, self._address, missed)
        self.found += [m for m in missed if not had_before(m.change, received[m.change.paper_id])]
        return bool(batch)


def _received(tx: Tx, address: str, found: Iterable[Match]) -> dict[str, list[Change]]:
    received = defaultdict(list)
    for receipt in digests.receipts_for(tx, address, {match.change.paper_id for match in found}):
        received[receipt.change.paper_id].append(receipt.change)
    return received


def earlier_versions(changes: Iterable[Change]) -> list[Ref]:
    """Return the version that each paper's entry will be compared with."""
    starts: dict[str, int] = {}
    new = set()
    for change in changes:
        if change.kind is ChangeKind.NEW:
            new.add(change.paper_id)
        elif start := change.from_version:
            starts[change.paper_id] = min(start, starts.get(change.paper_id, start))
    return [Ref(paper_id, start) for paper_id, start in starts.items() if paper_id not in new]


def draft(
    tx: Tx,
    destination: Destination,
    waiting: Waiting,
    now: datetime,
    fits: Fits,
    channel: ChannelInfo,
) -> DigestDraft:
    """Judge, select and lay out what waits. `fits` is the platform's limit on a message."""
    everyone = {follow.id: follow for follow in follows.of(tx, destination.address)}
    received = _received(tx, destination.address, waiting.matches)
    counted = _counted_before(tx, destination.address, waiting)
    repeats: list[Match] = []
    by_paper: dict[str, list[Match]] = defaultdict(list)
    for match in (match for match in waiting.matches if match.follow_id in everyone):
        if had_before(match.change, received[match.change.paper_id]):
            repeats.append(replace(match, outcome=Outcome.POSTED))
        elif match.change in counted and everyone[match.follow_id].wish.kind is FollowKind.TOPIC:
            repeats.append(replace(counted[match.change], follow_id=match.follow_id))
        else:
            by_paper[match.change.paper_id].append(match)

    def completed(bare: Sequence[Entry]) -> list[Entry]:
        read = _with_pages(tx, bare)
        return _with_summaries(tx, read) if waiting.with_model else read

    entries = completed(_entries(tx, by_paper, everyone))
    seen = {paper_id for paper_id, changes in received.items() if changes}
    withdrawn = [entry.paper.id for entry in entries if entry.kind is ChangeKind.WITHDRAWN]
    seen |= {paper for follow, paper in matches.shown_for(tx, withdrawn) if follow in everyone}
    entries, left_out = reconcile(tx, destination, entries)
    scorer = partial(registry.taste().scores, tx, destination)
    digest = select(entries, destination, scorer, seen, partial(is_far_fetched, tx))
    for entry, why in left_out:
        digest.settle(entry, entry.matches, Outcome.MUTED, why)
    if waiting.citing:
        citing = registry.citations().entries(tx, destination, waiting.citing)
        add_citations(digest, completed(citing))
    settled = [
        Match(
            match.follow_id,
            match.change,
            *digest.outcomes[match.follow_id, paper_id],
            place=digest.places.get(paper_id),
        )
        for paper_id, its in by_paper.items()
        for match in its
    ]
    digest.skipped = _count_skipped(tx, destination.address, settled)
    digest.pings = pings.of(tx, destination.address) if digest.entries else {}

    if channel.forum:
        layout = arrange_for_forum(digest, destination)
    else:
        told = (Outcome.POSTED, Outcome.ASKED, Outcome.COUNTED)
        days = sorted({match.change.day for match in settled if match.outcome in told})
        layout = arrange(digest, destination, fits, days, channel.threads)
    listed = max((match.change.day for match in settled), default=None)
    title = headline(digest, now, destination.timezone, listed)
    as_json = [entry_json(entry) for entry in layout.entries]
    return DigestDraft(
        destination, now, waiting, digest, settled, repeats, title, layout, as_json, channel.forum
    )


def _entries(
    tx: Tx, by_paper: Mapping[str, Sequence[Match]], everyone: Mapping[int, Follow]
) -> list[Entry]:
    """Make each paper's entry from what is stored about it, and judge its authors."""
    stored = papers.versions_of(tx, by_paper)
    matched = {match.follow_id for its in by_paper.values() for match in its}
    recognizer = Recognizer(tx, list(everyone.values()), matched)
    recognizer.expect(by_paper)
    entries = []
    for paper_id, its in by_paper.items():
        newest_first = list(stored[paper_id].values())[::-1]
        behind = [everyone[n] for n in sorted({match.follow_id for match in its})]
        judged = [JudgedMatch(f, recognizer.verdict(f, newest_first)) for f in behind]
        entries.append(merge({match.change for match in its}, stored[paper_id], judged))
    return entries


def _with_pages(tx: Tx, entries: Sequence[Entry]) -> list[Entry]:
    """Add what the papers' pages say, where they have been read."""
    tried = pages.get(tx, ((entry.paper.id, entry.paper.version) for entry in entries))
    found = []
    for entry in entries:
        paper, earlier = entry.paper, entry.earlier
        code = listed_code(paper)
        if (page := tried.get((paper.id, paper.version))) and not page.problem:
            pair = [(paper.id, paper.version), (paper.id, earlier.version)] if earlier else []
            outlines, names = stored_outlines(tx, pair), page.places.institutions
            entry = replace(entry, institutions=names, outlines=outlines)
            code = page.code or code
        found.append(replace(entry, code=code) if code else entry)
    return found


def _with_summaries(tx: Tx, entries: Sequence[Entry]) -> list[Entry]:
    written = summaries.of(tx, (entry.paper for entry in entries))
    return [replace(e, summary=written.get(e.paper.id, ""), askable=True) for e in entries]


def _counted_before(tx: Tx, address: str, waiting: Waiting) -> dict[Change, Match]:
    """Find the changes that a large digest counted, though a crash left some matches waiting.

    A crash leaves whole batches (see `storing._in_batches`), so a smaller queue needs no look.
    """
    if waiting.since or len(waiting.matches) < MATCHES_PER_WRITE:
        return {}
    ids = {match.change.paper_id for match in waiting.matches}
    return {match.change: match for match in matches.counted(tx, address, ids)}


def _count_skipped(tx: Tx, address: str, settled: Sequence[Match]) -> int:
    """Count the papers that `review` lists as skipped, and that no digest shows or has counted."""
    skipped = [match for match in settled if match.outcome is Outcome.SKIPPED]
    untold = answers.still_open(tx, matches.skipped_untold(tx, address) + skipped)
    told = {m.change.paper_id for m in settled if m.outcome not in (Outcome.SKIPPED, Outcome.MUTED)}
    return len({match.change.paper_id for match in untold} - told)


def undelivered(tx: Tx, address: str) -> tuple[list[Card], list[dict[str, Any]]]:
    """The cards and entries of messages that were frozen and have not landed."""
    cards: list[Card] = []
    entries = []
    unsent = digests.unsent(tx, address)
    stored = {
        number: {entry["id"]: entry for entry in digests.entries_of(tx, number)}
        for number in {post.digest_id for post in unsent}
    }
    for post in unsent:
        its_cards = frozen.thaw(post).cards
        cards += its_cards
        its = stored[post.digest_id]
        entries += [its[shown] for card in its_cards for shown in card.papers if shown in its]
    return cards, entries
