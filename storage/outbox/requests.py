"""What chat requests leave behind: recent events, and buttons too long for their platform."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import insert, select

from storage.database import Tx
from storage.sql import serialize, upsert
from storage.tables import actions, events


class Event(NamedTuple):
    key: str
    press: str  # which button, if it was one
    at: datetime


def recent(tx: Tx, person: str, since: datetime) -> list[Event]:
    """Return a person's events, oldest first, and lock the person until the write ends."""
    serialize(tx, f"person {person}")
    query = select(events.c.key, events.c.press, events.c.at).order_by(events.c.at)
    rows = tx.execute(query.where(events.c.person == person, events.c.at >= since))
    return [Event(*row) for row in rows]


def seen(tx: Tx, key: str) -> bool:
    return tx.scalar(select(events.c.key).where(events.c.key == key)) is not None


def record(tx: Tx, person: str, event: Event) -> None:
    tx.execute(insert(events).values(person=person, **event._asdict()))


def use_once(tx: Tx, key: str, now: datetime) -> bool:
    """Record a key, and return whether it is new."""
    serialize(tx, key)
    if is_new := not seen(tx, key):
        record(tx, "", Event(key, "", now))
    return is_new


def save_actions(tx: Tx, destination: str, by_token: Mapping[str, str]) -> None:
    ordered = sorted(by_token.items())  # so that two writers cannot deadlock
    rows = [{"token": t, "destination": destination, "action": a} for t, a in ordered]
    if rows:
        again = {"seen_at": None}
        tx.execute(
            upsert(tx, actions).on_conflict_do_update(index_elements=["token"], set_=again), rows
        )


def saved_action(tx: Tx, destination: str, token: str) -> str:
    mine = select(actions.c.action).where(actions.c.destination == destination)
    return tx.scalar(mine.where(actions.c.token == token)) or ""
