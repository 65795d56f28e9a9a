"""Skipped meetings, sketches of abstracts, names as the harvest lists them, and held papers."""

import re
from collections import Counter
from typing import Any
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
    _mark_stored_spans()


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


def _mark_stored_spans() -> None:
    """Give each span that is edited later its purpose. Until now its wording told that."""
    tx = op.get_bind()
    for name, key, column in (
        ("posts", "key", "cards"),
        ("notices", "id", "cards"),
        ("notices", "id", "rest"),
    ):
        table = sa.table(name, sa.column(key), sa.column(column, sa.JSON))
        for which in tx.scalars(sa.select(table.c[key])).all():
            its = table.c[key] == which
            cards = tx.execute(sa.select(table.c[column]).where(its)).scalar_one()
            for card in cards:
                _mark_card(card)
            tx.execute(table.update().where(its).values({column: cards}))


def _mark_card(card: dict[str, Any]) -> None:
    rows = card.get("lines", [])
    for span in (span for row in rows for span in row):
        for purpose, style, wording in (
            ("whose", "italic", r"(?:probably )?your (.+)"),
            ("answer", "bold", r"(?:Confirmed:|A namesake: not) by your (.+)\."),
        ):
            if span.get(style) and (found := re.fullmatch(wording, span.get("text", ""))):
                span.update(purpose=purpose, about=found[1])
    if rows and card.get("heading") == "WE READ":
        rows[-1][-1]["purpose"] = "presenter"
    if not card.get("papers") and [len(row) for row in rows] == [1]:
        found = re.fullmatch(r"(.*?)((?:^| · )/papers help)", rows[0][0].get("text", ""))
        if found:
            before = [rows[0][0] | {"text": found[1]}] if found[1] else []
            rows[0] = [*before, rows[0][0] | {"text": found[2], "purpose": "help"}]
