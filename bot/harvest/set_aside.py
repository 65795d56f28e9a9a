"""Follows that crash the matcher: reporting them, and catching up once they no longer do."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime

from bot.base.leases import Lease
from bot.harvest import queueing
from bot.harvest.matching import FollowIndex, stored_candidates
from bot.text.folding import clip, plural
from storage.database import Database, Tx
from storage.follows import follows
from storage.papers import baseline
from storage.records import Follow, FollowKind
from storage.sql import batches
from storage.upkeep import faults, state
from storage.upkeep.faults import Failing, Work

KEY = "follows set aside"  # by id, the first day of listings that each may have missed
CHANGES_PER_STEP = 500
MATCHES_PER_WRITE = 10_000


def note(tx: Tx, follow_index: FollowIndex, day: date, now: datetime) -> None:
    """Set aside the follows that have crashed the matcher, as of that day's listings."""
    if not any(follow_index.tripped.values()):
        return
    before = _load(tx)
    tripped = (
        f for kind in FollowKind for f in follows.named(tx, kind, follow_index.tripped[kind])
    )
    aside = before | {follow.id: min(day, before.get(follow.id, day)) for follow in tripped}
    if aside != before:
        _save(tx, aside, now)


async def catch_up(database: Database, lease: Lease, now: datetime) -> None:
    """Try the follows that are set aside again, and queue what those that now work have missed.

    Each stays set aside until the end, and queueing twice is harmless, so a crash loses nothing.
    """
    if not (aside := await database.read(_load)):
        return
    follow_index, stored = FollowIndex(), await database.read(_stored, aside)
    await asyncio.to_thread(follow_index.match, stored, ())
    if trying := [follow for follow in stored if not follow_index.trips_on(follow)]:
        missed = await database.read(baseline.changes_since, min(aside[f.id] for f in trying))
        for batch in batches(sorted(missed, key=lambda change: change.day), CHANGES_PER_STEP):
            candidates = await database.read(stored_candidates, batch)
            found = await asyncio.to_thread(follow_index.match, trying, candidates)
            owed = ((follow, change) for follow, change in found if change.day >= aside[follow.id])
            for some in batches(owed, MATCHES_PER_WRITE):
                await database.write(queueing.queue, (), some)
            await database.write(lease.renew)
            if not (trying := [follow for follow in trying if not follow_index.trips_on(follow)]):
                break

    def finish(tx: Tx) -> None:
        lease.renew(tx)
        _save(tx, {f.id: aside[f.id] for f in stored if follow_index.trips_on(f)}, now)

    await database.write(finish)


def _load(tx: Tx) -> dict[int, date]:
    return {int(id): date.fromisoformat(day) for id, day in (state.get(tx, KEY) or {}).items()}


def _stored(tx: Tx, ids: Iterable[int]) -> list[Follow]:
    return list(filter(None, (follows.get(tx, follow_id) for follow_id in sorted(ids))))


def _save(tx: Tx, aside: Mapping[int, date], now: datetime) -> None:
    """Store the follows that are set aside, and record a fault for each one's destination."""
    state.put(tx, KEY, {str(id): day.isoformat() for id, day in aside.items()} or None)
    titles = defaultdict(list)
    for follow in _stored(tx, aside):
        titles[follow.destination].append(f"“{follow.title}”")
    faults.clear_except(tx, Work.MATCHING, titles)
    for address, its in sorted(titles.items()):
        reason = (
            f"Set aside, and tried with each poll: {plural(len(its), 'follow')}. "
            f"The log has the cause.{faults.PRIVATE}Check the spelling of, or unfollow: "
            f"{clip(', '.join(its), 300)}."
        )
        faults.record(tx, Failing(Work.MATCHING, address, reason, now, now))
