"""Small named values, such as the harvest's cursor."""

from typing import Any

from sqlalchemy import bindparam, delete, select

from storage.database import Tx
from storage.sql import unlocked, upsert
from storage.tables import state

_GET = select(state.c.value).where(state.c.key == bindparam("key"))


def get(tx: Tx, key: str) -> Any:
    return tx.scalar(_GET, {"key": key})


def put(tx: Tx, key: str, value: Any) -> None:
    """Store a value, or delete it if that is None."""
    if value is None:
        tx.execute(delete(state).where(state.c.key == key))
    else:
        insert = upsert(tx, state).values(key=key, value=value)
        tx.execute(insert.on_conflict_do_update(index_elements=["key"], set_={"value": value}))


def clear(tx: Tx, prefix: str) -> None:
    tx.execute(delete(state).where(unlocked(tx, state, state.c.key.startswith(prefix))))
