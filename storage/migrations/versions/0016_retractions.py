"""A journal's retraction is stored with the paper."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    retracted = sa.Column[bool](
        "retracted", sa.Boolean(), nullable=False, server_default=sa.false()
    )
    op.add_column("versions", retracted)
