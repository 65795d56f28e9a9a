"""From a destination's waiting changes to a digest, and from there to frozen messages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from typing import Any

from bot import registry
from bot.base.abilities import ChannelInfo
from bot.delivery import frozen
from bot.delivery.buttons import shorten
from bot.digests import extras, forum
from bot.digests.entries import Entry, JudgedMatch, entry_json, had_before, merge
from bot.digests.journal_versions import reconcile
from bot.digests.layout import Fits, arrange, headline
from bot.digests.selection import Digest, select
from bot.harvest.matching import FollowIndex, stored_candidates
from bot.identity import answers
from bot.identity.recognition import Recognizer
from bot.messages import TERMINAL, Card, Sender, paginate
from bot.papers.library import Library
from bot.text.ids import Ref
from storage.database import Database, Tx
from storage.follows import destinations, follows, matches, pings
from storage.outbox import digests, requests
from storage.papers import baseline, papers
from storage.records import Change, ChangeKind, Destination, Evidence, FollowKind, Match, Outcome
from storage.sql import batches, lock_destination
from storage.upkeep import restores

CHANGES_PER_STEP = 500


@dataclass(frozen=True)
class DigestDraft:
    """A digest that is composed, and not yet stored."""

    destination: Destination
    now: datetime
    digest: Digest
    settled: Sequence[Match]  # with their outcomes
    repeats: Sequence[Match]  # of changes that the destination has had through another follow
    headline: str
    cards: Sequence[Card]
    entries: list[dict[str, Any]]
    in_channel: int = 0  # how many of the cards make the first message; the rest go to its thread
    in_forum: bool = False  # each card is a post of its own


def waiting(tx: Tx, address: str, since: date | None = None) -> list[Match]:
    """With `since`, also the stored changes from that day on that the list would have matched."""
    found = matches.with_outcome(tx, address, Outcome.WAITING)
    if since is None:
        return found
    replay = ChangeReplay(tx, address, since, found)
    while replay.step(tx):
        pass
    return replay.found


class ChangeReplay:
    """Matches stored changes against a list, in steps that can each be a short transaction."""

    def __init__(self, tx: Tx, address: str, since: date, queued: Sequence[Match]) -> None:
        self.found = list(queued)
        self._address = address
        self._queued = {(match.follow_id, match.change) for match in queued}
        self._everyone = follows.of(tx, address)
        self._follow_index = FollowIndex()
        changes = baseline.changes_since(tx, since) if self._everyone else ()
        self._batches = batches(changes, CHANGES_PER_STEP)

    def step(self, tx: Tx) -> bool:
        """False when no change is left."""
        batch = next(self._batches, [])
        has_people = any(follow.wish.kind is FollowKind.AUTHOR for follow in self._everyone)
        candidates = stored_candidates(tx, batch, has_people)
        pairs = (
            (f.id, change) for f, change in self._follow_index.match(self._everyone, candidates)
        )
        missed = [Match(*pair) for pair in pairs if pair not in self._queued]
        received = _received(tx, self._address, missed)
        self.found += [m for m in missed if not had_before(m.change, received[m.change.paper_id])]
        return bool(batch)


def releases(destination: Destination, since: date | None) -> bool:
    """Whether the period reaches back to a restore, and so takes in the papers that it held."""
    restored = restores.day_of(destination)
    return bool(restored and since and since <= restored)


async def gather(database: Database, destination: Destination, since: date | None) -> list[Match]:
    """As `waiting`, but other destinations get their turns at the database meanwhile."""
    address, held = destination.address, [Outcome.HELD] * releases(destination, since)
    found = await database.read(matches.with_outcome, address, Outcome.WAITING, *held)
    if since is None:
        return found
    replay = await database.read(ChangeReplay, address, since, found)
    while await database.read(replay.step):
        pass
    return replay.found


def _received(tx: Tx, address: str, found: Iterable[Match]) -> dict[str, list[Change]]:
    received = defaultdict(list)
    for receipt in digests.receipts_for(tx, address, {match.change.paper_id for match in found}):
        received[receipt.change.paper_id].append(receipt.change)
    return received


def earlier_versions(changes: Iterable[Change]) -> list[Ref]:
    """The version that each paper's entry will be compared with."""
    starts: dict[str, int] = {}
    new = set()
    for change in changes:
        if change.kind is ChangeKind.NEW:
            new.add(change.paper_id)
        elif start := change.from_version:
            starts[change.paper_id] = min(start, starts.get(change.paper_id, start))
    return [Ref(paper_id, start) for paper_id, start in starts.items() if paper_id not in new]


async def fetch_earlier(library: Library, destination: Destination, found: Iterable[Match]) -> None:
    """If arXiv does not answer in time, the digest goes without."""
    wanted = earlier_versions(match.change for match in found)
    if wanted and destination.revisions != "none":
        await library.versions(wanted)


def draft(
    tx: Tx,
    destination: Destination,
    found: Sequence[Match],
    now: datetime,
    fits: Fits = lambda _: True,
    room: ChannelInfo = ChannelInfo(),  # noqa: B008
    since: date | None = None,
) -> DigestDraft:
    """`fits` is the platform's limit on a message."""
    everyone = {follow.id: follow for follow in follows.of(tx, destination.address)}
    received = _received(tx, destination.address, found)
    repeats: list[Match] = []
    by_paper: dict[str, list[Match]] = defaultdict(list)
    for match in found:
        if had_before(match.change, received[match.change.paper_id]):
            repeats.append(replace(match, outcome=Outcome.POSTED))
        elif match.follow_id in everyone:
            by_paper[match.change.paper_id].append(match)

    stored = papers.versions_of(tx, by_paper)
    judged = {match.follow_id for match in found}
    recognizer = Recognizer(tx, list(everyone.values()), judged)
    entries = []
    for paper_id, its in by_paper.items():
        newest_first = list(stored[paper_id].values())[::-1]
        claimants = [everyone[n] for n in sorted({match.follow_id for match in its})]
        claims = [
            JudgedMatch(follow, recognizer.verdict(follow, newest_first)) for follow in claimants
        ]
        entries.append(merge({match.change for match in its}, stored[paper_id], claims))

    seen = {paper_id for paper_id, changes in received.items() if changes}
    withdrawn = [entry.paper.id for entry in entries if entry.kind is ChangeKind.WITHDRAWN]
    seen |= {paper for follow, paper in matches.shown_for(tx, withdrawn) if follow in everyone}
    entries, left_out = reconcile(tx, destination, entries)
    digest = select(entries, destination, partial(registry.taste().scores, tx, destination), seen)
    for entry, why in left_out:
        digest.settle(entry, entry.claims, Outcome.MUTED, why)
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
    entered = {entry.paper.id for entry in digest.entries}
    digest.extras = extras.gather(tx, destination, entered, releases(destination, since))
    told = (Outcome.POSTED, Outcome.ASKED, Outcome.COUNTED)
    days = sorted({match.change.day for match in settled if match.outcome in told})
    digest.pings = pings.of(tx, destination.address) if digest.entries else {}
    if room.forum:
        laid = forum.arrange(digest, destination)
    else:
        laid = arrange(digest, destination, fits, days, room.threads)
    listed = max((match.change.day for match in settled), default=None)
    return DigestDraft(
        destination,
        now,
        digest,
        settled,
        repeats,
        headline(digest, now, destination.timezone, listed),
        laid.channel + laid.thread,
        [_json(entry, digest) for entry in laid.entries],
        len(laid.channel),
        room.forum,
    )


def _json(entry: Entry | extras.Extra, digest: Digest) -> dict[str, Any]:
    if isinstance(entry, extras.Extra):
        return entry.fields
    joined = digest.extras.joined.get(entry.paper.id)
    return joined.fields | entry_json(entry) if joined else entry_json(entry)


def _count_skipped(tx: Tx, address: str, settled: Sequence[Match]) -> int:
    """Papers that `review` lists as skipped, and that no digest shows or has counted."""
    skipped = [match for match in settled if match.outcome is Outcome.SKIPPED]
    untold = answers.still_open(tx, matches.skipped_untold(tx, address) + skipped)
    told = {m.change.paper_id for m in settled if m.outcome not in (Outcome.SKIPPED, Outcome.MUTED)}
    return len({match.change.paper_id for match in untold} - told)


def commit(tx: Tx, composed: DigestDraft, sender: Sender) -> None:
    """Settle the matches and freeze the messages. An empty digest leaves no message."""
    address = composed.destination.address
    lock_destination(tx, address)
    if destinations.get(tx, address) is None:
        return  # `forget` came first
    settled, digest_id = composed.settled, None
    if composed.entries:
        shown = {entry.paper.id for entry in composed.digest.entries}
        changes = (match.change for match in settled if match.change.paper_id in shown)
        digest_id = digests.add(tx, address, changes, composed.entries, composed.now)
        counted = [*matches.skipped_untold(tx, address), *settled]
        settled = [replace(match, digest_id=digest_id) for match in counted]

        cards, calls = (
            (composed.cards, {}) if address == TERMINAL else shorten(composed.cards, address)
        )
        requests.save_actions(tx, address, calls)
        if composed.in_forum:
            forum.freeze(tx, address, digest_id, cards)
        else:
            parts = (cards[: composed.in_channel], cards[composed.in_channel :])
            pages = [page for part in parts for page in paginate(part, sender.fits)]
            digests.add_posts(tx, frozen.freeze(digest_id, composed.headline, pages))
    matches.settle(tx, address, [*settled, *composed.repeats])
    answers.release_confirmed(tx, composed.settled)
    extras.settle(tx, address, composed.digest.extras, digest_id)
    _presume(tx, composed.digest)


def _presume(tx: Tx, digest: Digest) -> None:
    """Papers posted as sure become evidence, which may settle earlier doubts."""
    posted, people = defaultdict(list), {}
    for entry in digest.by_people:
        for follow, _ in entry.people if entry.sure else ():
            if not follow.wish.anyone:
                posted[follow.id].append(entry.paper)
                people[follow.id] = follow
    for follow_id in matches.still_followed(tx, posted):
        follows.add_evidence(tx, follow_id, Evidence.PRESUMED, (p.id for p in posted[follow_id]))
        answers.look_again(tx, people[follow_id], posted[follow_id])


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
