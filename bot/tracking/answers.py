"""Answers to "is this them?"."""

from collections.abc import Sequence

from bot.tracking import history
from bot.tracking.following import HELD_BACK
from storage import digests, follows, matches
from storage.database import Tx
from storage.records import Evidence, Follow, Match, Outcome

_ANSWERS = (Evidence.CONFIRMED, Evidence.REJECTED)
_GUESSES = (None, Evidence.PRESUMED, Evidence.HISTORY)


def answer(tx: Tx, follow: Follow, paper_id: str, said: Evidence | None) -> None:
    """None takes an answer back. A paper that was held back is judged again for the next digest."""
    was = follows.evidence_of(tx, [follow.id])[follow.id].get(paper_id)
    follows.drop_evidence(tx, follow.id, _ANSWERS, [paper_id])
    if said:
        follows.add_evidence(tx, follow.id, said, [paper_id])
    if was in _ANSWERS and was is not said:  # the wrong answer may have held others back
        matches.requeue(tx, follow.id, None, HELD_BACK)
    elif said is Evidence.CONFIRMED:
        matches.requeue(tx, follow.id, paper_id, HELD_BACK)
        matches.requeue(tx, follow.id, None, [Outcome.UNASKED])
    history.learn(tx, follow.id)


def still_open(tx: Tx, found: Sequence[Match]) -> list[Match]:
    """Those of which nobody has said whose paper it is."""
    evidence = follows.evidence_of(tx, {match.follow_id for match in found})
    return [m for m in found if evidence[m.follow_id].get(m.change.paper_id) in _GUESSES]


def unanswered(tx: Tx, destination: str) -> list[Match]:
    """Questions, then skipped namesakes, newest first; one for each follow and paper."""
    found = still_open(tx, matches.with_outcome(tx, destination, Outcome.ASKED, *HELD_BACK))
    received = {
        r.change for r in digests.receipts_for(tx, destination, {m.change.paper_id for m in found})
    }
    latest = {
        (match.follow_id, match.change.paper_id): match
        for match in found
        if match.outcome is Outcome.ASKED or match.change not in received
    }
    return sorted(
        latest.values(),
        key=lambda match: (match.outcome is Outcome.SKIPPED, -match.change.day.toordinal()),
    )
