"""The Slack workspaces that have added Byline through its install page."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select

from storage.database import Tx
from storage.sql import upsert
from storage.tables import destinations, installations


class Installation(NamedTuple):
    workspace: str
    token: str  # encrypted
    bot_user: str
    plain: bool  # its addresses leave out the workspace, as they did with SLACK_BOT_TOKEN
    installed_at: datetime


_ONE = select(installations).where(installations.c.workspace == bindparam("workspace"))
_PLAIN = select(installations).where(installations.c.plain)


def get(tx: Tx, workspace: str) -> Installation | None:
    """Return a workspace's installation. With no workspace, that of the addresses without one."""
    row = tx.execute(_ONE if workspace else _PLAIN, {"workspace": workspace}).first()
    return Installation(*row) if row else None


def everyone(tx: Tx) -> list[Installation]:
    return [Installation(*row) for row in tx.execute(select(installations))]


def save(tx: Tx, installation: Installation) -> None:
    row = installation._asdict()
    insert = upsert(tx, installations).values(row)
    tx.execute(insert.on_conflict_do_update(index_elements=["workspace"], set_=row))


def remove(tx: Tx, workspace: str) -> None:
    tx.execute(delete(installations).where(installations.c.workspace == workspace))


def addresses_in(tx: Tx, workspace: str) -> list[str]:
    its = select(destinations.c.address).where(destinations.c.workspace == workspace)
    return list(tx.scalars(its.where(destinations.c.address.startswith("slack:"))))


def addresses_of(tx: Tx, channel: str) -> list[str]:
    """Return the installed workspaces' destinations that have this channel's id."""
    its = destinations.c.address.like(f"slack:%:{channel}")
    return sorted(tx.scalars(select(destinations.c.address).where(its)))
