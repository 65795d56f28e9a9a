"""A language model's sentence on each version, which all destinations share."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import delete, select

from storage.database import Tx
from storage.records import Paper
from storage.sql import batches, upsert
from storage.tables import summaries


def of(tx: Tx, papers: Iterable[Paper]) -> dict[str, str]:
    """Return the sentences on these versions, by id. One that failed its checks is empty."""
    versions = {paper.id: paper.version for paper in papers}
    return {
        row.paper_id: row.sentence
        for batch in batches(versions)
        for row in tx.execute(select(summaries).where(summaries.c.paper_id.in_(batch)))
        if row.version == versions[row.paper_id]
    }


def add(tx: Tx, paper: Paper, sentence: str, now: datetime) -> None:
    row = {"paper_id": paper.id, "version": paper.version, "sentence": sentence, "written_at": now}
    tx.execute(upsert(tx, summaries).values(row).on_conflict_do_nothing())


def expire(tx: Tx, before: datetime) -> None:
    tx.execute(delete(summaries).where(summaries.c.written_at < before))
