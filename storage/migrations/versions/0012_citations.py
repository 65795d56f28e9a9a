"""Papers that features add to digests, and watches for citations."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def _destination(**options: Any) -> sa.Column[Any]:
    owner = sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    return sa.Column("destination", sa.Text(), owner, nullable=False, **options)


def _texts(*names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text(), nullable=False, **options) for name in names]


def upgrade() -> None:
    op.create_table(
        "extras",
        _destination(primary_key=True),
        *_texts("kind", "paper_id", primary_key=True),
        *_texts("outcome"),
    )
    op.create_index("ix_extras_destination_outcome", "extras", ["destination", "outcome"])
    op.create_table(
        "citation_watches",
        sa.Column("id", sa.Integer(), primary_key=True),
        _destination(),
        *_texts("subject", "key", "added_by", "alias", "basis"),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("follow_id", sa.Integer(), sa.ForeignKey("follows.id", ondelete="CASCADE")),
        sa.Column("paper_id", sa.Text()),
        sa.Column("listed_on", sa.Date()),
        sa.UniqueConstraint("destination", "subject", "key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_citation_watches_follow_id", "citation_watches", ["follow_id"])
    op.create_table(
        "watched_papers",
        _destination(primary_key=True),
        *_texts("paper_id", primary_key=True),
        *_texts("keys", "title", "author_line"),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("watches", sa.JSON(), nullable=False),
        sa.Column("progress", sa.JSON(), nullable=False),
    )
    op.create_table(
        "citations",
        _destination(primary_key=True),
        *_texts("cited", "citing", primary_key=True),
        *_texts("keys", "title", "author_line", "venue"),
        sa.Column("published", sa.Date()),
        *_texts("source"),
        sa.Column("own", sa.Boolean(), nullable=False),
        sa.Column("news_on", sa.Date()),
    )
    op.create_index("ix_citations_destination_citing", "citations", ["destination", "citing"])
