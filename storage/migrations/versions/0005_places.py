"""A topic paper's rank in its digest, by which `review --topics` lists those left out."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("matches", sa.Column("place", sa.Integer()))
