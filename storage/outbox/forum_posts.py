"""Where each paper has been posted in a forum, so that later news of it goes there too."""

from collections.abc import Iterable

from sqlalchemy import select, update

from storage.database import Tx
from storage.sql import upsert
from storage.tables import forum_posts


def expect(tx: Tx, destination: str, paper_ids: Iterable[str]) -> None:
    rows = [{"destination": destination, "paper_id": id, "message_id": ""} for id in paper_ids]
    tx.execute(upsert(tx, forum_posts).on_conflict_do_nothing(), rows)


def last_message(tx: Tx, destination: str, paper_id: str) -> str | None:
    """Return the id of the last message on a paper: empty before its first, None if no forum."""
    query = select(forum_posts.c.message_id).filter_by(destination=destination, paper_id=paper_id)
    found: str | None = tx.scalar(query)
    return found


def landed(tx: Tx, destination: str, paper_id: str, message_id: str) -> None:
    """Record a paper's latest message, if the paper was passed to `expect`."""
    query = update(forum_posts).filter_by(destination=destination, paper_id=paper_id)
    tx.execute(query.values(message_id=message_id))
