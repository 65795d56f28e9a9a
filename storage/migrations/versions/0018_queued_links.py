"""A link that is no paper can wait in a reading group's queue, under a title."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("readings", sa.Column("title", sa.Text(), nullable=False, server_default=""))
