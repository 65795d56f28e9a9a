"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _create_tables()
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE search USING fts5(title, abstract, terms, content='versions', "
            "content_rowid='number', tokenize='porter unicode61 remove_diacritics 2')"
        )
        # Merging eight segments at a time, not four, rewrites a large index less often.
        op.execute("INSERT INTO search (search, rank) VALUES ('automerge', 8)")
    else:
        # Without punctuation, PostgreSQL cannot take words for tags, paths or host names.
        weighted = " || ".join(
            f"setweight(to_tsvector('english', regexp_replace({column}, '[[:punct:]]', ' ', 'g')), "
            f"'{weight}')"
            for column, weight in (("title", "A"), ("terms", "B"), ("abstract", "D"))
        )
        op.execute(
            f"ALTER TABLE versions ADD search tsvector GENERATED ALWAYS AS ({weighted}) STORED"
        )
        # The index holds neither weights nor an order, so titles and age get columns in it.
        op.execute(
            "CREATE INDEX search ON versions "
            "USING gin (search, ts_filter(search, '{a}'), (ARRAY[number / 4096]))"
        )


def _create_tables() -> None:
    op.create_table(
        "actions",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("token", name=op.f("pk_actions")),
    )
    op.create_index(op.f("ix_actions_destination"), "actions", ["destination"], unique=False)
    op.create_table(
        "baseline",
        sa.Column("paper_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("version >= 1", name=op.f("ck_baseline_version")),
        sa.PrimaryKeyConstraint("paper_id", name=op.f("pk_baseline")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "changes",
        sa.Column("paper_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("from_version", sa.Integer(), nullable=True),
        sa.Column("day", sa.Date(), nullable=False),
        sa.CheckConstraint(
            "kind IN ('withdrawn', 'new', 'revised', 'published')", name=op.f("ck_changes_kind")
        ),
        sa.PrimaryKeyConstraint("paper_id", "version", "kind", name=op.f("pk_changes")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_changes_day"), "changes", ["day"], unique=False)
    op.create_table(
        "destinations",
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("next_due", sa.DateTime(), nullable=False),
        sa.Column("editors", sa.Text(), nullable=False),
        sa.Column("schedule", sa.Text(), nullable=False),
        sa.Column("revisions", sa.Text(), nullable=False),
        sa.Column("layout", sa.Text(), nullable=False),
        sa.Column("topics", sa.Text(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("fault", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.DateTime(), nullable=True),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("owner_told", sa.Boolean(), nullable=False),
        sa.Column("removed_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint(
            "editors IN ('everyone', 'admins')", name=op.f("ck_destinations_editors")
        ),
        sa.CheckConstraint("layout IN ('full', 'compact')", name=op.f("ck_destinations_layout")),
        sa.CheckConstraint(
            "revisions IN ('all', 'major', 'none')", name=op.f("ck_destinations_revisions")
        ),
        sa.CheckConstraint("topics IN ('new', 'all')", name=op.f("ck_destinations_topics")),
        sa.PrimaryKeyConstraint("address", name=op.f("pk_destinations")),
    )
    op.create_table(
        "events",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("press", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_events")),
    )
    op.create_index(op.f("ix_events_person_at"), "events", ["person", "at"], unique=False)
    op.create_table(
        "kept",
        sa.Column("paper_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("paper_id", name=op.f("pk_kept")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_leases")),
    )
    op.create_table(
        "names",
        sa.Column("key", KEY, nullable=False),
        sa.Column("given_first", KEY, nullable=False),
        sa.Column("display", sa.Text(), nullable=False),
        sa.Column("papers", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_names")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_names_given_first"), "names", ["given_first"], unique=False)
    op.create_table(
        "state",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_state")),
    )
    op.create_table(
        "versions",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("paper_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("stored_at", sa.DateTime(), nullable=False),
        sa.Column("source", sa.Integer(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("categories", sa.Text(), nullable=False),
        sa.Column("submitted", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("comments", sa.Text(), nullable=False),
        sa.Column("journal_ref", sa.Text(), nullable=False),
        sa.Column("doi", sa.Text(), nullable=False),
        sa.Column("author_line", sa.Text(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_versions")),
        sa.UniqueConstraint("paper_id", "version", name=op.f("uq_versions_paper_id_version")),
    )
    op.create_index(op.f("ix_versions_stored_at"), "versions", ["stored_at"], unique=False)
    op.create_table(
        "digests",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("composed_at", sa.DateTime(), nullable=False),
        sa.Column("entries", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["destination"],
            ["destinations.address"],
            name=op.f("fk_digests_destination"),
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_digests")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_digests_destination"), "digests", ["destination"], unique=False)
    op.create_table(
        "follows",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("categories", sa.Text(), nullable=False),
        sa.Column("anyone", sa.Boolean(), nullable=False),
        sa.Column("group_label", sa.Text(), nullable=False),
        sa.Column("orcid", sa.Text(), nullable=False),
        sa.Column("member", sa.Text(), nullable=False),
        sa.Column("profile", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("added_by", sa.Text(), nullable=False),
        sa.Column("history_due", sa.Integer(), nullable=False),
        sa.Column("history_total", sa.Integer(), nullable=True),
        sa.Column("history_people", sa.Integer(), nullable=True),
        sa.CheckConstraint("kind IN ('author', 'topic')", name=op.f("ck_follows_kind")),
        sa.ForeignKeyConstraint(
            ["destination"],
            ["destinations.address"],
            name=op.f("fk_follows_destination"),
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_follows")),
        sa.UniqueConstraint(
            "destination", "kind", "key", name=op.f("uq_follows_destination_kind_key")
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_follows_history_due"), "follows", ["history_due"], unique=False)
    op.create_index(op.f("ix_follows_kind_name"), "follows", ["kind", "name"], unique=False)
    op.create_table(
        "evidence",
        sa.Column("follow_id", sa.Integer(), nullable=False),
        sa.Column("paper_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.CheckConstraint(
            "kind IN ('presumed', 'history', 'known', 'confirmed', 'rejected')",
            name=op.f("ck_evidence_kind"),
        ),
        sa.ForeignKeyConstraint(
            ["follow_id"], ["follows.id"], name=op.f("fk_evidence_follow_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("follow_id", "paper_id", "kind", name=op.f("pk_evidence")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "matches",
        sa.Column("follow_id", sa.Integer(), nullable=False),
        sa.Column("paper_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("digest_id", sa.Integer(), nullable=True),
        sa.CheckConstraint(
            "outcome IN ('waiting', 'posted', 'asked', 'unasked', 'skipped', "
            "'counted', 'muted', 'dropped')",
            name=op.f("ck_matches_outcome"),
        ),
        sa.ForeignKeyConstraint(
            ["destination"],
            ["destinations.address"],
            name=op.f("fk_matches_destination"),
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["follow_id"], ["follows.id"], name=op.f("fk_matches_follow_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["paper_id", "version", "kind"],
            ["changes.paper_id", "changes.version", "changes.kind"],
            name=op.f("fk_matches_paper_id"),
        ),
        sa.PrimaryKeyConstraint(
            "follow_id", "paper_id", "version", "kind", name=op.f("pk_matches")
        ),
    )
    op.create_index(
        op.f("ix_matches_destination_outcome"), "matches", ["destination", "outcome"], unique=False
    )
    op.create_index(op.f("ix_matches_paper_id"), "matches", ["paper_id"], unique=False)
    op.create_table(
        "posts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("digest_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("headline", sa.Text(), nullable=False),
        sa.Column("cards", sa.JSON(), nullable=False),
        sa.Column("simplified", sa.Integer(), nullable=False),
        sa.Column("set_aside", sa.Boolean(), nullable=False),
        sa.Column("attempted_at", sa.DateTime(), nullable=True),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.Column("message_id", sa.Text(), nullable=True),
        sa.CheckConstraint("(sent_at IS NULL) = (message_id IS NULL)", name=op.f("ck_posts_sent")),
        sa.ForeignKeyConstraint(
            ["digest_id"], ["digests.id"], name=op.f("fk_posts_digest_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_posts")),
    )
    op.create_index(op.f("ix_posts_digest_id_sent_at"), "posts", ["digest_id", "sent_at"])
    op.create_table(
        "receipts",
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("paper_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("digest_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["destination"],
            ["destinations.address"],
            name=op.f("fk_receipts_destination"),
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["digest_id"], ["digests.id"], name=op.f("fk_receipts_digest_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["paper_id", "version", "kind"],
            ["changes.paper_id", "changes.version", "changes.kind"],
            name=op.f("fk_receipts_paper_id"),
        ),
        sa.PrimaryKeyConstraint(
            "destination", "paper_id", "version", "kind", name=op.f("pk_receipts")
        ),
    )
    op.create_index(op.f("ix_receipts_digest_id"), "receipts", ["digest_id"], unique=False)
    op.create_index(op.f("ix_receipts_paper_id"), "receipts", ["paper_id"], unique=False)
