"""Queueing arXiv's changes for the follows that they match."""

from collections.abc import Iterable, Sequence

from bot.harvest.matching import needs_page
from storage.database import Tx
from storage.follows import follows, matches
from storage.records import Change, ChangeKind, Follow, Outcome
from storage.upkeep import restores


def queue(tx: Tx, changes: Iterable[Change], found: Sequence[tuple[Follow, Change]]) -> None:
    """Queue the matches in `found`. Those that only a paper's page can confirm are unread."""
    known = [pair for pair in found if not needs_page(pair[0].wish)]
    queue_known(tx, [*known, *_withdrawals(tx, changes)])
    matches.queue(tx, [pair for pair in found if needs_page(pair[0].wish)], Outcome.UNREAD)


def queue_known(tx: Tx, found: Sequence[tuple[Follow, Change]]) -> None:
    """Queue matches for a digest. Those that may have been posted before a restore are held."""
    days = restores.days(tx) if found else {}
    # Listings have no time of day, so the restore's own day counts only until it has been read.
    unpolled = bool(days) and restores.is_unpolled(tx)
    held, waiting = [], []
    for follow, change in found:
        restored = days.get(follow.destination)
        if restored and (change.day < restored or (unpolled and change.day == restored)):
            held.append((follow, change))
        else:
            waiting.append((follow, change))
    matches.queue(tx, held, Outcome.HELD)
    matches.queue(tx, waiting)


def _withdrawals(tx: Tx, changes: Iterable[Change]) -> list[tuple[Follow, Change]]:
    """Match withdrawals to the follows that showed the paper, as its new text may match none."""
    withdrawn = {c.paper_id: c for c in changes if c.kind is ChangeKind.WITHDRAWN}
    return [
        (follow, withdrawn[paper_id])
        for follow_id, paper_id in matches.shown_for(tx, withdrawn)
        if (follow := follows.get(tx, follow_id))
    ]
