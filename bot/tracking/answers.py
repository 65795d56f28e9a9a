"""Answers to "is this them?"."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.identity import Decision
from bot.errors import BadInput
from bot.tracking import history
from bot.tracking.edits import HELD_BACK
from bot.tracking.recognition import Recognizer
from storage import digests, follows, matches, papers
from storage.database import Tx
from storage.records import Evidence, Follow, Match, Outcome

_ANSWERS = (Evidence.CONFIRMED, Evidence.REJECTED)
_GUESSES = (None, Evidence.PRESUMED, Evidence.HISTORY)
_HOLDS_BACK = {Decision.ASK: Outcome.UNASKED, Decision.SKIP: Outcome.SKIPPED}


def answer(tx: Tx, follow: Follow, paper_id: str, said: Evidence | None) -> None:
    """None takes an answer back. A paper that was held back is judged again for the next digest."""
    if not follows.locked(tx, follow.id):
        raise BadInput(f"{follow.title} is no longer followed here, so nothing was changed.")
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
    held = matches.with_outcome(tx, destination, Outcome.ASKED, *HELD_BACK)
    found = still_open(tx, _still_in_doubt(tx, destination) + held)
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


def _still_in_doubt(tx: Tx, destination: str) -> list[Match]:
    """The held-back papers that an answer has queued again, and that it does not settle."""
    # Only a match that has been judged before has a reason.
    again = [m for m in matches.with_outcome(tx, destination, Outcome.WAITING) if m.reason]
    if not again:
        return []
    everyone = {follow.id: follow for follow in follows.of(tx, destination)}
    recognizer = Recognizer(tx, list(everyone.values()), {match.follow_id for match in again})
    stored = papers.versions_of(tx, (match.change.paper_id for match in again))
    doubtful = []
    for match in again:
        newest_first = list(stored[match.change.paper_id].values())[::-1]
        verdict = recognizer.verdict(everyone[match.follow_id], newest_first)
        if outcome := _HOLDS_BACK.get(verdict.decision):
            doubtful.append(replace(match, outcome=outcome, reason=verdict.reason))
    return doubtful
