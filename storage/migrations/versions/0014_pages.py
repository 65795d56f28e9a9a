"""Outlines of papers' pages, the queue of pages to read, and the sentences that cite."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def _required(name: str, *args: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, *args, nullable=False, **options)


def _version() -> list[sa.Column[Any]]:
    return [
        _required("paper_id", sa.Text(), primary_key=True),
        _required("version", sa.Integer(), primary_key=True),
    ]


def upgrade() -> None:
    op.create_table(
        "pages",
        *_version(),
        _required("fetched_at", sa.DateTime()),
        _required("problem", sa.Text()),
        _required("failures", sa.Integer()),
        sa.Column("retry_at", sa.DateTime()),
        _required("institutions", sa.JSON()),
        _required("code", sa.Text()),
        _required("outline", sa.LargeBinary()),
    )
    op.create_index("ix_pages_fetched_at", "pages", ["fetched_at"])
    owner = sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    op.create_table(
        "page_requests",
        _required("destination", sa.Text(), owner, primary_key=True),
        _required("purpose", sa.Text(), primary_key=True),
        *_version(),
        _required("urgency", sa.Integer()),
        _required("turn", sa.Integer()),
        _required("wanted_at", sa.DateTime()),
    )
    op.create_index("ix_page_requests_urgency_turn", "page_requests", ["urgency", "turn"])
    op.create_index("ix_page_requests_paper_id_version", "page_requests", ["paper_id", "version"])
    op.add_column("citations", _required("context", sa.Text(), server_default=""))
