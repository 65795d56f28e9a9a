"""Follows' links to profiles at OpenAlex, and the papers seen on those."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def _follow() -> sa.Column[Any]:
    owner = sa.ForeignKey("follows.id", ondelete="CASCADE")
    return sa.Column("follow_id", sa.Integer(), owner, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "profile_links",
        _follow(),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("read_on", sa.Date()),
        sa.Column("watched", sa.Boolean(), nullable=False),
        sa.Column("moved", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "profile_checks",
        _follow(),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
    )
    texts = ("paper_id", "keys", "title", "author_line", "venue", "doi")
    op.create_table(
        "profile_papers",
        _follow(),
        sa.Column("work_id", sa.Text(), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        sa.Column("by_orcid", sa.Boolean(), nullable=False),
        sa.Column("found_by", sa.Text(), nullable=False),
    )
