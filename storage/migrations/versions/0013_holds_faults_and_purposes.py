"""Held papers, skipped meetings, abstracts' sketches, keyed faults, and the purposes of spans."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from zlib import crc32

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

# Faults and tasks were stored under their titles. A destination's were followed by its address.
_WORK = {
    "The tick": "TICK",
    "The poll": "POLL",
    "The poll (of some records)": "POLL_RECORDS",
    "Reading a saved listing": "SAVED_LISTING",
    "Matching for": "MATCHING",
    "Fetching history": "HISTORY",
    "Reading OpenAlex": "JOURNALS",
    "Fetching liked papers": "LIKED_PAPERS",
    "The reading group of": "READING_GROUP",
    "Checking citations": "CITATIONS",
    "Ending pauses": "PAUSES",
    "The digest for": "DIGEST",
    "Part of the digest for": "PART_OF_DIGEST",
    "Asking about doubtful papers": "QUESTIONS",
    "A notice for": "NOTICE",
    "Tidying": "TIDYING",
    "Releasing leases": "LEASES",
    "Telling the operator": "ALARMS",
}
_STATE = sa.table("state", sa.column("key"), sa.column("value", sa.JSON))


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
    _gather_faults()
    _rename_tasks()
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


def _gather_faults() -> None:
    """Key each fault by its work and destination, and move in those that were kept elsewhere."""
    found: dict[tuple[str, str | None], dict[str, Any]] = {}
    for row in [*_titled_faults(), *_destinations_faults(), *_outages()]:
        # The first wins: a moved destination could have one fault under two titles.
        found.setdefault(
            (row["work"], row["destination"]), {"tell_at": None, "serious": False} | row
        )
    op.drop_table("faults")
    with op.batch_alter_table("destinations") as batch:
        batch.drop_column("fault")
        batch.drop_column("owner_told")
    owner = sa.ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    faults = op.create_table(
        "faults",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("work", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), owner),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("tell_at", sa.DateTime()),
        sa.Column("serious", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("work", "destination"),
    )
    shared = sa.text("destination IS NULL")
    op.create_index(
        None, "faults", ["work"], unique=True, sqlite_where=shared, postgresql_where=shared
    )
    op.bulk_insert(faults, list(found.values()))


def _titled_faults() -> Iterator[dict[str, Any]]:
    query = sa.text("SELECT * FROM faults ORDER BY since, work")
    typed = query.columns(since=sa.DateTime, tell_at=sa.DateTime, serious=sa.Boolean)
    for row in op.get_bind().execute(typed).mappings():
        title = row["work"].rpartition(" ")[0] if row["destination"] else row["work"]
        if title in _WORK:  # no task has any other title, so nothing would ever clear it
            yield {**row, "work": _WORK[title]}


def _destinations_faults() -> Iterator[dict[str, Any]]:
    """Yield suspensions, and failed digests that have no row. Their start was not kept."""
    query = sa.text("""
        SELECT address, fault, suspended, owner_told, failures, coalesce(
            (SELECT max(composed_at) FROM digests WHERE destination = address), next_due) AS since
        FROM destinations WHERE fault != '' ORDER BY address""")
    now = datetime.now(UTC).replace(tzinfo=None)
    for row in op.get_bind().execute(query.columns(since=sa.DateTime)):
        since = min(row.since, now)
        fault = {"destination": row.address, "reason": row.fault, "since": since, "tell_at": since}
        if row.suspended or row.owner_told:
            yield fault | {"work": "SUSPENSION", "tell_at": None if row.owner_told else since}
        if not row.suspended:
            yield fault | {"work": "DIGEST" if row.failures else "PART_OF_DIGEST", "serious": True}


def _outages() -> Iterator[dict[str, Any]]:
    """Take the sources' failures out of their stored state."""
    tx = op.get_bind()
    for work, key, read_time in (
        ("ARXIV", "harvest", datetime.fromisoformat),
        ("OPENALEX", "openalex.account", lambda seconds: datetime.fromtimestamp(seconds, UTC)),
    ):
        if value := tx.scalar(sa.select(_STATE.c.value).where(_STATE.c.key == key)):
            reason, since = value.pop("fault", ""), value.pop("failing_since", None)
            tx.execute(sa.update(_STATE).where(_STATE.c.key == key).values(value=value))
            if reason:
                since = read_time(since).astimezone(UTC).replace(tzinfo=None)
                yield {"work": work, "destination": None, "reason": reason, "since": since}


def _rename_tasks() -> None:
    """Keep each task's last time and lease, so that the upgrade does not make it due."""
    tx = op.get_bind()
    for title, work in _WORK.items():
        names = {"new": f"task {work}", "key": f"duty {title}", "lease": f"duty “{title}”"}
        tx.execute(sa.text('UPDATE state SET "key" = :new WHERE "key" = :key'), names)
        tx.execute(sa.text("UPDATE leases SET name = :new WHERE name = :lease"), names)
