"""Storing a drafted digest: all is worked out first, so that every write is short.

One transaction stores the messages, the receipts and the first batch of outcomes. What is left for
later writes stays queued until then, so after a crash the next digest finishes it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from bot.delivery import frozen
from bot.delivery.buttons import shorten
from bot.digests import drafting
from bot.digests.drafting import DigestDraft
from bot.digests.entries import CITES
from bot.digests.layout import Fits
from bot.follows.edits import HELD_BACK
from bot.identity import answers
from bot.identity.pages import PURPOSE, arrived, deciding_pages
from bot.messages import TERMINAL, paginate
from storage.database import Database, Tx
from storage.follows import destinations, follows, matches
from storage.outbox import digests, extras, forum_posts, requests
from storage.papers import pages
from storage.papers.pages import PageId, Urgency
from storage.records import Change, Evidence, Follow, FrozenPost, Match, Outcome, Paper
from storage.sql import batches, lock_destination

_THIS_DIGEST = -1  # stands for its id until it has one


class DigestWrites(NamedTuple):
    """The rows that storing a draft will write."""

    shown: set[Change]  # for the receipts
    posts: Sequence[FrozenPost]
    calls: dict[str, str]  # of buttons that are too long, by token
    batches: Sequence[Sequence[Match]]  # the first goes with the messages
    presumed: Mapping[int, Sequence[Paper]]  # by follow: posted as sure, and so now evidence
    to_judge_again: Sequence[Match]  # held back, and perhaps settled by that evidence
    pages: Mapping[Urgency, Sequence[PageId]]  # that may settle what is held back


def prepare(tx: Tx, draft: DigestDraft, fits: Fits) -> DigestWrites:
    """Work out a draft's rows. This only reads."""
    ids = {entry.paper.id for entry in draft.digest.entries}
    shown = {match.change for match in draft.settled if match.change.paper_id in ids}
    settled = [replace(match, digest_id=_THIS_DIGEST) for match in draft.settled]

    people: dict[int, Follow] = {}
    presumed, held = defaultdict(list), defaultdict(list)
    for entry in draft.digest.by_people:
        for follow, _ in entry.people if entry.sure else ():
            if not follow.wish.anyone:
                people[follow.id] = follow
                presumed[follow.id].append(entry.paper)
    for match in settled:
        if match.outcome in HELD_BACK:
            held[match.follow_id].append(match)
    to_judge_again = [
        replace(match, digest_id=match.digest_id or _THIS_DIGEST)
        for id, follow in people.items()
        for match in answers.related(tx, follow, presumed[id], held[id])
        if match.change not in shown
    ]
    in_batches = _in_batches([*settled, *draft.repeats])
    wanted = deciding_pages(tx, (match for its in held.values() for match in its))
    return DigestWrites(shown, *_freeze(draft, fits), in_batches, presumed, to_judge_again, wanted)


def _freeze(draft: DigestDraft, fits: Fits) -> tuple[list[FrozenPost], dict[str, str]]:
    """Return the draft's messages, and the calls to save for their buttons."""
    address, cut = draft.destination.address, len(draft.layout.channel)
    cards, calls = (draft.cards, {}) if address == TERMINAL else shorten(draft.cards, address)
    if draft.in_forum:
        return [
            FrozenPost(frozen.new_key(), _THIS_DIGEST, position, card.title, frozen.stored([card]))
            for position, card in enumerate(cards)
        ], calls
    messages = [page for part in (cards[:cut], cards[cut:]) for page in paginate(part, fits)]
    return frozen.freeze(_THIS_DIGEST, draft.headline, messages), calls


def _in_batches(settled: Sequence[Match]) -> list[list[Match]]:
    """Split outcomes into writes, with those first that the next digest could not work out.

    Those are the doubts and one match of each change; the others follow from it or its receipt.
    The first batch takes the remainder, so that a crash leaves only whole batches.
    """
    one_each = {(match.change, match.outcome): match for match in settled}
    doubts = (Outcome.ASKED, *HELD_BACK)
    ordered = sorted(
        settled, key=lambda m: m.outcome not in doubts and m is not one_each[m.change, m.outcome]
    )
    size = drafting.MATCHES_PER_WRITE
    cut = size + len(ordered) % size
    return [ordered[:cut], *batches(ordered[cut:], size)]


def commit(tx: Tx, draft: DigestDraft, writes: DigestWrites) -> int | None:
    """Store the messages and the first outcomes. Returns the id, or None for an empty digest."""
    address, digest_id = draft.destination.address, None
    if not _lock(tx, address):
        return None
    if draft.entries:
        digest_id = digests.add(tx, address, writes.shown, draft.entries, draft.now)
        digests.add_posts(tx, [replace(post, digest_id=digest_id) for post in writes.posts])
        requests.save_actions(tx, address, writes.calls)
        matches.mark_skipped_told(tx, address, digest_id)
        if draft.in_forum:
            forum_posts.expect(tx, address, (entry.paper.id for entry in draft.layout.entries))
    _settle(tx, address, writes.batches[0], digest_id)
    _settle_citations(tx, draft, digest_id)
    _presume(tx, address, writes)
    for urgency, wanted in writes.pages.items():
        pages.want(tx, address, wanted, urgency, draft.now, PURPOSE)
    return digest_id


async def finish(
    database: Database, address: str, writes: DigestWrites, digest_id: int | None
) -> None:
    """After `commit`, store the other outcomes and judge the doubts that it queued."""

    def settle(tx: Tx, batch: Sequence[Match]) -> None:
        if _lock(tx, address):
            _settle(tx, address, batch, digest_id)

    for batch in writes.batches[1:]:
        await database.write(settle, batch)
    late = await database.read(_overtaken, address, writes) if writes.pages else []
    again = dict.fromkeys([*_numbered(writes.to_judge_again, digest_id), *late])
    await answers.judge_again(database, address, list(again))


def _overtaken(tx: Tx, address: str, writes: DigestWrites) -> list[Match]:
    """Return what was held back for want of a page that has come since the draft."""
    return answers.affected_by(tx, address, arrived(tx, chain(*writes.pages.values())))


def _lock(tx: Tx, address: str) -> bool:
    """Lock the destination. Returns False if `forget` came first."""
    lock_destination(tx, address)
    return destinations.get(tx, address) is not None


def _numbered(found: Sequence[Match], digest_id: int | None) -> list[Match]:
    return [replace(m, digest_id=digest_id) if m.digest_id == _THIS_DIGEST else m for m in found]


def _settle(tx: Tx, address: str, batch: Sequence[Match], digest_id: int | None) -> None:
    matches.settle(tx, address, _numbered(batch, digest_id))
    answers.release_confirmed(tx, batch)


def _settle_citations(tx: Tx, draft: DigestDraft, digest_id: int | None) -> None:
    """Record what became of each citing paper. One with nothing left to say leaves the queue."""
    address, by_outcome = draft.destination.address, defaultdict(list)
    for paper_id in draft.waiting.citing:
        by_outcome[draft.digest.citation_outcomes.get(paper_id)].append(paper_id)
    for outcome, ids in by_outcome.items():
        if outcome:
            extras.settle(tx, address, CITES, ids, outcome, digest_id)
        else:
            extras.withdraw(tx, address, CITES, ids)


def _presume(tx: Tx, address: str, writes: DigestWrites) -> None:
    """Store the papers posted as sure as evidence, and queue the doubts that they may settle."""
    for follow_id in matches.still_followed(tx, writes.presumed):
        ids = (paper.id for paper in writes.presumed[follow_id])
        follows.add_evidence(tx, follow_id, Evidence.PRESUMED, ids)
    doubts = writes.to_judge_again[: drafting.MATCHES_PER_WRITE]
    matches.settle(tx, address, [Match(m.follow_id, m.change, reason=m.reason) for m in doubts])
