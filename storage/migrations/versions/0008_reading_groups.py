"""Reading groups: their queues, votes and meetings."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _destination() -> sa.Column[str]:
    owner = sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    return sa.Column("destination", sa.Text(), owner, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "readings",
        _destination(),
        sa.Column("paper_id", sa.Text(), primary_key=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("queued", sa.Boolean(), nullable=False),
        sa.Column("added_by", sa.Text(), nullable=False),
        sa.Column("presenter", sa.Text()),
        sa.Column("presenter_name", sa.Text(), nullable=False),
        sa.Column("read_at", sa.DateTime()),
    )
    op.create_table(
        "votes",
        _destination(),
        sa.Column("paper_id", sa.Text(), primary_key=True),
        sa.Column("member", sa.Text(), primary_key=True),
    )
    op.create_table(
        "reading_groups",
        _destination(),
        sa.Column("schedule", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("weeks", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("meets_at", sa.DateTime()),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("due", sa.DateTime(), index=True),
        sa.Column("paper_id", sa.Text()),
        sa.Column("list_key", sa.Text(), nullable=False),
        sa.Column("listed_at", sa.DateTime()),
        sa.Column("saved_at", sa.DateTime(), index=True),
    )
