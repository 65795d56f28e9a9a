"""Which doubtful papers each destination has been asked about, outside its digests."""

from collections.abc import Iterable
from datetime import date, datetime

from sqlalchemy import Text, delete, exists, func, select, tuple_, update

from storage.addresses import channel_of
from storage.database import Tx
from storage.records import ChangeKind, Outcome
from storage.sql import upsert
from storage.tables import changes, destinations, follows, matches, notices, questions, receipts


def add(
    tx: Tx, destination: str, paper_ids: Iterable[str], asked: str, carrier: str, now: datetime
) -> None:
    """Record that `asked`, a person ("slack:U1") or the destination, was asked about these papers.

    `carrier` is the destination under which the message's notice is stored.
    """
    row = {"asked": asked, "asked_at": now, "carrier": carrier, "notice": notice_key(asked, now)}
    if rows := [{"destination": destination, "paper_id": each, **row} for each in paper_ids]:
        tx.execute(upsert(tx, questions).on_conflict_do_nothing(), rows)


def notice_key(asked: str, now: datetime) -> str:
    return f"questions {asked} {now.isoformat()}"


def papers_asked(tx: Tx, destination: str) -> set[str]:
    return set(
        tx.scalars(select(questions.c.paper_id).where(questions.c.destination == destination))
    )


def carrier_of(tx: Tx, destination: str, paper_id: str) -> str | None:
    its = (questions.c.destination == destination) & (questions.c.paper_id == paper_id)
    carrier: str | None = tx.scalar(select(questions.c.carrier).where(its))
    return carrier


def last_asked(tx: Tx, asked: str) -> datetime | None:
    query = select(func.max(questions.c.asked_at)).where(questions.c.asked == asked)
    last: datetime | None = tx.scalar(query)
    return last


def wanted(tx: Tx, since: date) -> list[tuple[str, str]]:
    """Return the destinations with doubts to ask about, each with who added the follow."""
    settled = (
        exists().where(t.c.destination == matches.c.destination, t.c.paper_id == matches.c.paper_id)
        for t in (questions, receipts)
    )
    query = (
        select(matches.c.destination, follows.c.added_by)
        .select_from(matches.join(changes))
        .join(follows, follows.c.id == matches.c.follow_id)
        .join(destinations, destinations.c.address == matches.c.destination)
        .where(matches.c.outcome == Outcome.UNASKED, changes.c.day >= since)
        .where(matches.c.kind == ChangeKind.NEW)
        .where(~destinations.c.paused, ~destinations.c.suspended)
        .where(destinations.c.removed_at.is_(None), *(~each for each in settled))
    )
    return sorted((address, user) for address, user in tx.execute(query.distinct()))


def erase_copies(tx: Tx, destination: str) -> None:
    """Erase the private messages that a destination shares with a person's other channels.

    If one was not posted yet, those channels' questions are asked anew.
    """
    query = select(questions.c.carrier, questions.c.notice, questions.c.asked).distinct()
    for carrier, key, asked in tx.execute(
        query.where(questions.c.destination == destination)
    ).all():
        theirs = (notices.c.destination == carrier, notices.c.recipient == channel_of(asked))
        unposted = delete(notices).where(
            *theirs, notices.c.key == key, notices.c.message_id.is_(None)
        )
        if tx.execute(unposted).rowcount:
            tx.execute(
                delete(questions).where(questions.c.carrier == carrier, questions.c.notice == key)
            )
        parts = (notices.c.key == key) | notices.c.key.startswith("rest ")
        tx.execute(update(notices).where(*theirs, parts).values(cards=[], rest=[], pending=False))


def take_back_undelivered(tx: Tx) -> set[str]:
    """Forget the questions whose message was given up. Returns whom they were for."""
    given_up = (
        notices.c.key.startswith("questions ") & ~notices.c.pending & notices.c.message_id.is_(None)
    )
    # Emptied, since they will be asked anew even if it was a wrong clock that gave the message up.
    filled = notices.c.cards.cast(Text) != "[]"
    tx.execute(update(notices).where(given_up, filled).values(cards=[], rest=[]))
    lost = select(notices.c.destination, notices.c.key).where(given_up)
    gone = delete(questions).where(tuple_(questions.c.carrier, questions.c.notice).in_(lost))
    return set(tx.scalars(gone.returning(questions.c.asked)))
