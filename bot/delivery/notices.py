"""Queueing notices and edits. Each function joins the caller's transaction and sends nothing.

The service then delivers them as it does digests: in order, once each, through crashes and outages.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from bot.delivery import frozen
from bot.delivery.buttons import shorten
from bot.messages import TERMINAL, Card
from storage.database import Tx
from storage.outbox import digests, notices, requests
from storage.outbox.notices import Notice


def queue(
    tx: Tx,
    address: str,
    key: str,
    cards: Sequence[Card],
    now: datetime,
    *,
    user: str = "",
    or_here: bool = False,
    headline: str = "",
    expires_at: datetime | None = None,
) -> bool:
    """Post these cards, unless the destination has ever had a notice with this key.

    With `user` they go to that member's direct messages, and with `or_here` to the destination
    itself if those are closed. A notice that is still unsent at `expires_at` is dropped.
    Returns whether it was queued.
    """
    stored = _stored(tx, address, cards)
    notice = Notice(address, key, frozen.new_key(), headline, stored, now, user, or_here)
    return bool(cards) and notices.add(tx, replace(notice, expires_at=expires_at))


def show(
    tx: Tx, address: str, key: str, cards: Sequence[Card], now: datetime, *, headline: str = ""
) -> None:
    """Keep one message up to date: posted the first time that its key is used, then edited.

    It is posted anew if it was deleted, or if the platform cannot edit.
    """
    stored = _stored(tx, address, cards)
    notice = Notice(address, key, frozen.new_key(), headline, stored, now, in_place=True)
    _add_or_revise(tx, notice)


def withdraw(tx: Tx, address: str, key: str, *, instead: Sequence[Card] = ()) -> None:
    """Drop a notice that is not posted yet. If it may have been, edit it to any `instead`."""
    if (notice := notices.get(tx, address, key)) is None:
        return
    if instead and (notice.message_id or notice.attempted_at):
        # It has expired, so `instead` only ever replaces a message and is never posted anew.
        ended = {"in_place": False, "expires_at": notice.queued_at}
        _revise(tx, notice, cards=_stored(tx, address, instead), **ended)
    elif not notice.message_id:
        notices.change(tx, address, key, pending=False, cards=[], rest=[])


def edit_paper(
    tx: Tx, address: str, paper_id: str, change: Callable[[Card], Card], now: datetime
) -> int:
    """Rewrite the cards that show a paper, in the destination's digests and notices.

    It reaches messages of the last seven days, posted or not. Returns how many it changed.
    """

    def rewritten(stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
        result = []
        for card, as_stored in zip(frozen.cards_of(stored), stored, strict=True):
            new = change(card) if paper_id in card.papers else card
            result += [as_stored] if new == card else _stored(tx, address, [new])
        return result

    changed = 0
    for post in digests.mentioning(tx, address, paper_id):
        if (cards := rewritten(post.cards)) != post.cards:
            changed += 1
            digests.mark(tx, post.key, cards=cards)
            # Also for a message that is not marked as sent, since it may be on its way.
            edit = Notice(address, f"edit {post.key}", post.key, post.headline, cards, now)
            _add_or_revise(tx, replace(edit, in_place=True, of_digest=True))
    for notice in notices.mentioning(tx, address, paper_id):
        cards, rest = rewritten(notice.cards), rewritten(notice.rest)
        if (cards, rest) != (notice.cards, notice.rest):
            changed += 1
            _revise(tx, notice, cards=cards, rest=rest)
    return changed


def _add_or_revise(tx: Tx, notice: Notice) -> None:
    if notices.add(tx, notice) or not (old := notices.get(tx, notice.destination, notice.key)):
        return
    if (old.headline, old.cards) != (notice.headline, notice.cards):
        _revise(tx, old, headline=notice.headline, cards=notice.cards)


def _revise(tx: Tx, old: Notice, **content: Any) -> None:
    fresh = {"revision": old.revision + 1, "pending": True, "simplified": 0}
    notices.change(tx, old.destination, old.key, **content, **fresh)


def _stored(tx: Tx, address: str, cards: Iterable[Card]) -> list[dict[str, Any]]:
    if address != TERMINAL:
        cards, calls = shorten(cards, address)
        requests.save_actions(tx, address, calls)
    return frozen.stored(cards)
