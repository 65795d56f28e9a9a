"""Channels and direct messages, with their settings."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import and_, bindparam, delete, exists, func, or_, select, update

from storage.database import Tx
from storage.features import questions
from storage.records import Destination, Outcome
from storage.sql import batches, lock_destination, upsert
from storage.tables import (
    actions,
    destination_settings,
    destinations,
    digests,
    events,
    extras,
    matches,
    posts,
)


class Due(NamedTuple):
    """A destination whose digest is due. Each tick lists them all, so this is all that it reads."""

    address: str
    schedule: str
    next_due: datetime


_WAITING = or_(
    *(
        exists().where(
            queue.destination == destinations.c.address, queue.outcome == Outcome.WAITING
        )
        for queue in (matches.c, extras.c)
    )
)
_UNSENT = select(digests.c.destination).join(posts).where(posts.c.sent_at.is_(None))
_ACTIVE = ~destinations.c.paused & destinations.c.removed_at.is_(None)
_COLUMNS = destinations.c.keys()
_ALL = (
    select(destinations, destination_settings.c.name, destination_settings.c.value)
    .outerjoin(destination_settings)
    .order_by(destinations.c.next_due)
)
_ONE = _ALL.where(destinations.c.address == bindparam("address"))
_CHANGE = update(destinations).where(destinations.c.address == bindparam("which"))
_IS_DUE = and_(
    _ACTIVE,
    (destinations.c.next_due <= bindparam("now"))
    & or_(destinations.c.schedule != "instant", _WAITING)
    | destinations.c.address.in_(_UNSENT.where(~posts.c.set_aside)),
    destinations.c.retry_at.is_(None) | (destinations.c.retry_at <= bindparam("now")),
)
_DUE = select(*destinations.c[Due._fields]).where(_IS_DUE).order_by(destinations.c.next_due)


def get(tx: Tx, address: str) -> Destination | None:
    found = _read(tx.execute(_ONE, {"address": address}))
    return found[0] if found else None


def everyone(tx: Tx) -> list[Destination]:
    return _where(tx)


def count(tx: Tx) -> int:
    return tx.scalar(select(func.count()).where(destinations.c.removed_at.is_(None))) or 0


def among(tx: Tx, addresses: Iterable[str]) -> list[Destination]:
    return [d for some in batches(addresses) for d in _where(tx, destinations.c.address.in_(some))]


def workspaces(tx: Tx, platform: str) -> set[str]:
    """Return the platform's servers or workspaces that have a destination."""
    its = destinations.c.address.startswith(f"{platform}:")
    return set(tx.scalars(select(destinations.c.workspace).where(its).distinct())) - {""}


def without_workspace(tx: Tx, platform: str) -> list[Destination]:
    its = destinations.c.address.startswith(f"{platform}:")
    return _where(tx, its, destinations.c.workspace == "")


def paused(tx: Tx) -> list[Destination]:
    return _where(tx, destinations.c.paused)


def with_setting(tx: Tx, name: str) -> list[Destination]:
    its = destination_settings.c
    return among(tx, tx.scalars(select(its.destination).where(its.name == name, its.value != "")))


def add(tx: Tx, destination: Destination) -> None:
    """Store a destination, unless it exists."""
    lock_destination(tx, destination.address)
    row = {column.name: getattr(destination, column.name) for column in destinations.c}
    tx.execute(upsert(tx, destinations).values(row).on_conflict_do_nothing())


def choose(tx: Tx, address: str, name: str, value: str) -> None:
    """Store a setting, whether or not it has a column of its own."""
    if name in destinations.c:
        change(tx, address, **{name: value})
        return
    insert = upsert(tx, destination_settings).values(destination=address, name=name, value=value)
    key = ["destination", "name"]
    tx.execute(insert.on_conflict_do_update(index_elements=key, set_={"value": value}))


def change(tx: Tx, address: str, /, **fields: Any) -> None:
    tx.execute(_CHANGE, {"which": address, **fields})


def move(tx: Tx, old: str, new: str) -> None:
    """Give a destination a new address, unless that is taken."""
    for address in sorted((old, new)):
        lock_destination(tx, address)
    if get(tx, new) is None:
        tx.execute(update(destinations).where(destinations.c.address == old).values(address=new))
        tx.execute(update(actions).where(actions.c.destination == old).values(destination=new))


def remove(tx: Tx, address: str) -> None:
    lock_destination(tx, address)
    questions.erase_copies(tx, address)
    pressed = events.c.press.startswith(f"{address} ", autoescape=True)
    tx.execute(update(events).where(pressed).values(press=""))
    tx.execute(delete(destinations).where(destinations.c.address == address))
    tx.execute(delete(actions).where(actions.c.destination == address))


def set_removed(tx: Tx, platform: str, workspace: str, at: datetime | None) -> None:
    """Start the grace period of a workspace's destinations, or with None end it."""
    tx.execute(
        update(destinations)
        .where(destinations.c.workspace == workspace)
        .where(destinations.c.address.startswith(f"{platform}:"))
        .where(
            destinations.c.removed_at.is_(None) if at else destinations.c.removed_at.is_not(None)
        )
        .values(removed_at=at)
    )


def due(tx: Tx, now: datetime) -> list[Due]:
    """List those whose slot has come or whose digest was cut off, unless they are backing off."""
    return list(map(Due._make, tx.execute(_DUE, {"now": now}).all()))


def owed(tx: Tx) -> list[Destination]:
    """List the active destinations that have anything unsent, whatever their schedule."""
    return _where(tx, _ACTIVE, _WAITING | destinations.c.address.in_(_UNSENT))


def _where(tx: Tx, *conditions: Any) -> list[Destination]:
    return _read(tx.execute(_ALL.where(*conditions)))


def _read(rows: Iterable[Sequence[Any]]) -> list[Destination]:
    found: dict[str, tuple[dict[str, Any], dict[str, str]]] = {}
    for *row, name, value in rows:
        fields = dict(zip(_COLUMNS, row, strict=True))
        _, settings = found.setdefault(fields["address"], (fields, {}))
        if name is not None:
            settings[name] = value
    return [Destination(**fields, settings=settings) for fields, settings in found.values()]
