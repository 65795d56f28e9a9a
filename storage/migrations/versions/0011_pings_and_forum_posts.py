"""The role that a follow pings, and each paper's post in a forum."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    follow = sa.ForeignKey("follows.id", ondelete="CASCADE")
    op.create_table(
        "pings",
        sa.Column("follow_id", sa.Integer(), follow, primary_key=True),
        sa.Column("role", sa.Text(), nullable=False),
    )
    destination = sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    op.create_table(
        "forum_posts",
        sa.Column("destination", sa.Text(), destination, primary_key=True),
        sa.Column("paper_id", sa.Text(), primary_key=True),
        sa.Column("message_id", sa.Text(), nullable=False),
    )
