"""Members' likes and dislikes."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    owner = sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    op.create_table(
        "likes",
        sa.Column("destination", sa.Text(), owner, primary_key=True),
        sa.Column("member", sa.Text(), primary_key=True),
        sa.Column("paper_id", sa.Text(), primary_key=True, index=True),
        sa.Column("less", sa.Boolean(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("due", sa.Boolean(), nullable=False, index=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
        sa.Column("author_line", sa.Text(), nullable=False),
    )
