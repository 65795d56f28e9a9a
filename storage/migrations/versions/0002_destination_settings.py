"""One table for destinations' settings, so that a new setting needs no migration."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    owner = sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    op.create_table(
        "destination_settings",
        sa.Column("destination", sa.Text(), owner, primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), nullable=False),
    )
