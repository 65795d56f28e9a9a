"""The doubtful papers that have been asked about outside a digest."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _destination(on_delete: str) -> sa.ForeignKey:
    return sa.ForeignKey("destinations.address", ondelete=on_delete, onupdate="CASCADE")


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("destination", sa.Text(), _destination("CASCADE"), primary_key=True),
        sa.Column("paper_id", sa.Text(), primary_key=True),
        sa.Column("asked", sa.Text(), nullable=False, index=True),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("carrier", sa.Text(), _destination("SET NULL")),
        sa.Column("notice", sa.Text(), nullable=False),
    )
