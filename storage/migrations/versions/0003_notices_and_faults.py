"""Notices and edits that wait to be sent, and work that is failing."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _owner() -> sa.ForeignKey:
    return sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")


def upgrade() -> None:
    op.create_table(
        "notices",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("destination", sa.Text(), _owner(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("post_key", sa.Text(), nullable=False),
        sa.Column("headline", sa.Text(), nullable=False),
        sa.Column("cards", sa.JSON(), nullable=False),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("or_here", sa.Boolean(), nullable=False),
        sa.Column("in_place", sa.Boolean(), nullable=False),
        sa.Column("of_digest", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
        sa.Column("rest", sa.JSON(), nullable=False),
        sa.Column("simplified", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False, index=True),
        sa.Column("attempted_at", sa.DateTime()),
        sa.Column("message_id", sa.Text()),
        sa.Column("fault", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.DateTime()),
        sa.UniqueConstraint("destination", "key"),
    )
    op.create_table(
        "faults",
        sa.Column("work", sa.Text(), primary_key=True),
        sa.Column("destination", sa.Text(), _owner()),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("tell_at", sa.DateTime()),
        sa.Column("serious", sa.Boolean(), nullable=False),
    )
