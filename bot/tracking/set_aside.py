"""Follows that trip the matcher: reporting them, and catching up once they no longer do."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime

from bot.text.folding import clip, plural
from bot.tracking.matching import Roster, stored_candidates
from storage import baseline, faults, follows, matches, state
from storage.database import Tx
from storage.records import Follow, FollowKind
from storage.sql import batches

KEY = "follows set aside"  # by id, the first day of listings that each may have missed
WORK = "Matching for"  # how its faults are named
CHANGES_PER_STEP = 500


def note(tx: Tx, roster: Roster, day: date, now: datetime) -> None:
    """Sets aside the follows that have tripped the roster, as of that day's listings."""
    if not any(roster.tripped.values()):
        return
    before = _load(tx)
    tripped = (f for kind in FollowKind for f in follows.named(tx, kind, roster.tripped[kind]))
    aside = before | {follow.id: min(day, before.get(follow.id, day)) for follow in tripped}
    if aside != before:
        _save(tx, aside, now)


def catch_up(tx: Tx, now: datetime) -> None:
    """Queues what each has missed, if it now gets through the stored changes since its day."""
    if not (aside := _load(tx)):
        return
    roster, stored = Roster(), _stored(tx, aside)
    roster.match(stored, ())
    trying = [follow for follow in stored if not roster.trips_on(follow)]
    missed = baseline.changes_since(tx, min(aside[f.id] for f in trying)) if trying else []
    for batch in batches(sorted(missed, key=lambda change: change.day), CHANGES_PER_STEP):
        found = roster.match(trying, stored_candidates(tx, batch))
        matches.queue(tx, [(f, change) for f, change in found if change.day >= aside[f.id]])
        if not (trying := [follow for follow in trying if not roster.trips_on(follow)]):
            break
    _save(tx, {f.id: aside[f.id] for f in stored if roster.trips_on(f)}, now)


def _load(tx: Tx) -> dict[int, date]:
    return {int(id): date.fromisoformat(day) for id, day in (state.get(tx, KEY) or {}).items()}


def _stored(tx: Tx, ids: Iterable[int]) -> list[Follow]:
    return list(filter(None, (follows.get(tx, follow_id) for follow_id in sorted(ids))))


def _save(tx: Tx, aside: Mapping[int, date], now: datetime) -> None:
    """With a fault for each destination, so that its `status` and the operator tell of it."""
    state.put(tx, KEY, {str(id): day.isoformat() for id, day in aside.items()} or None)
    titles = defaultdict(list)
    for follow in _stored(tx, aside):
        titles[follow.destination].append(f"“{follow.title}”")
    faults.clear_others(tx, WORK, titles)
    for address, its in sorted(titles.items()):
        reason = (
            f"Set aside, and tried with each poll: {plural(len(its), 'follow')}. "
            f"The log has the cause.{faults.PRIVATE}Check the spelling of, or unfollow: "
            f"{clip(', '.join(its), 300)}."
        )
        failing = faults.Failing(f"{WORK} {address}", address, reason, now, now, serious=False)
        faults.record(tx, failing)
