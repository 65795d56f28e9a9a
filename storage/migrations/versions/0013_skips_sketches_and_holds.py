"""Skipped meetings, sketches of abstracts, names as the harvest lists them, and held papers."""

from collections import Counter
from zlib import crc32

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    for table, name in (
        ("reading_groups", "skipped"),
        ("profile_papers", "sketch"),
        ("citations", "sketch"),
    ):
        op.add_column(table, sa.Column(name, sa.Text(), nullable=False, server_default=""))
    with op.batch_alter_table("matches") as batch:
        batch.drop_constraint(op.f("ck_matches_outcome"), type_="check")
    follow = sa.ForeignKey("follows.id", ondelete="CASCADE")
    op.create_table(
        "profile_watches",
        sa.Column("follow_id", sa.Integer(), follow, primary_key=True),
        sa.Column("since", sa.Date(), nullable=False),
    )
    _date_citing_papers()
    _count_listed_papers()


def _date_citing_papers() -> None:
    """Each was shown by the first digest after it became news."""
    op.add_column("extras", sa.Column("digest_id", sa.Integer()))
    op.execute("""
        UPDATE extras SET digest_id = (
            SELECT min(d.id) FROM digests d
            WHERE d.destination = extras.destination AND date(d.composed_at) >= (
                SELECT min(c.news_on) FROM citations c
                WHERE c.destination = extras.destination AND c.citing = extras.paper_id))
        WHERE outcome = 'posted'""")


def _count_listed_papers() -> None:
    """All of a name's papers, less those that were only fetched for someone."""
    op.add_column("names", sa.Column("listed", sa.Integer(), nullable=False, server_default="0"))
    op.execute("UPDATE names SET listed = papers")
    tx = op.get_bind()
    fetched = sa.text("""
        SELECT terms FROM versions WHERE number IN (
            SELECT min(number) FROM versions v WHERE paper_id NOT LIKE '%:%'
            AND NOT EXISTS (SELECT 1 FROM baseline b WHERE b.paper_id = v.paper_id)
            GROUP BY paper_id)""")
    tokens = Counter(t for terms in tx.scalars(fetched) for t in terms.split() if t[:2] == "au")
    rows = [
        {"key": key, "listed": max(0, papers - unlisted)}
        for key, papers in tx.execute(sa.text('SELECT "key", papers FROM names'))
        if (unlisted := tokens.get(f"au{crc32(key.encode())}"))
    ]
    if rows:
        tx.execute(sa.text('UPDATE names SET listed = :listed WHERE "key" = :key'), rows)
