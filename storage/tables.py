"""The schema. A change here needs a new migration; the full-text index exists only there."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    DateTime,
    Dialect,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, since SQLite would drop the offset."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# Byte order on both engines, so that a prefix is a range of an index.
Key = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _required(name: str, *args: Any, **options: Any) -> Column[Any]:
    return Column(name, *args, nullable=False, **options)


def _destination(**options: Any) -> Column[Any]:
    owner = ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE")
    return _required("destination", Text, owner, **options)


def _follow() -> Column[Any]:
    owner = ForeignKey("follows.id", ondelete="CASCADE")
    return Column("follow_id", Integer, owner, primary_key=True)


def _change_key() -> tuple[Column[Any], ...]:
    return (
        Column("paper_id", Text, primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("kind", Text, primary_key=True),
    )


def _of_a_change() -> ForeignKeyConstraint:
    names = ["paper_id", "version", "kind"]
    return ForeignKeyConstraint(names, [f"changes.{name}" for name in names])


def _one_of(column: str, values: str) -> CheckConstraint:
    """Not for new tables: on SQLite, a further value costs a rebuild of the table."""
    listed = ", ".join(f"'{value}'" for value in values.split())
    return CheckConstraint(f"{column} IN ({listed})", name=column)


# What arXiv has said: shared by all destinations.

baseline = Table(
    "baseline",
    metadata,
    Column("paper_id", Text, primary_key=True),
    _required("version", Integer),
    _required("withdrawn", Boolean),
    _required("published", Boolean),
    _required("fingerprint", BigInteger),
    CheckConstraint("version >= 1", name="version"),
    sqlite_with_rowid=False,
)

versions = Table(
    "versions",
    metadata,
    Column("number", Integer, primary_key=True),
    _required("paper_id", Text),
    _required("version", Integer),
    _required("stored_at", Moment, index=True),
    _required("source", Integer),
    _required("withdrawn", Boolean),
    _required("categories", Text),
    _required("submitted", Text),
    _required("title", Text),
    _required("comments", Text),
    _required("journal_ref", Text),
    _required("doi", Text),
    _required("author_line", Text),
    _required("abstract", Text),
    _required("terms", Text),
    _required("retracted", Boolean, server_default=false()),  # by its journal
    UniqueConstraint("paper_id", "version"),
)

kept = Table("kept", metadata, Column("paper_id", Text, primary_key=True), sqlite_with_rowid=False)

# Other ids that lead to a paper. They outlast its metadata, which can be fetched again.
aliases = Table(
    "aliases",
    metadata,
    Column("alias", Text, primary_key=True),
    Column("paper_id", Text, primary_key=True),
    sqlite_with_rowid=False,
)

names = Table(
    "names",
    metadata,
    Column("key", Key, primary_key=True),
    _required("given_first", Key, index=True),
    _required("display", Text),
    _required("papers", Integer),
    _required("listed", Integer, server_default="0"),  # those of them that a poll has listed
    sqlite_with_rowid=False,
)

changes = Table(
    "changes",
    metadata,
    *_change_key(),
    Column("from_version", Integer),
    _required("day", Date, index=True),
    _one_of("kind", "withdrawn new revised published"),
    sqlite_with_rowid=False,
)

# What was read of each version's HTML page, or why nothing was.
pages = Table(
    "pages",
    metadata,
    Column("paper_id", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    _required("fetched_at", Moment, index=True),
    _required("problem", Text),  # empty if it was read
    _required("failures", Integer),
    Column("retry_at", Moment),  # null once the outcome is final
    _required("institutions", JSON),
    _required("code", Text),
    _required("outline", LargeBinary),  # packed; empty if there is none
)

# A language model's sentence on a version.
summaries = Table(
    "summaries",
    metadata,
    Column("paper_id", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    _required("sentence", Text),  # empty if the checks refused it
    _required("written_at", Moment, index=True),
)

# What belongs to one destination, and goes with it.

destinations = Table(
    "destinations",
    metadata,
    Column("address", Text, primary_key=True),
    _required("timezone", Text),
    _required("next_due", Moment),
    _required("editors", Text),
    _required("schedule", Text),
    _required("revisions", Text),
    _required("layout", Text),
    _required("topics", Text),
    _required("paused", Boolean),
    _required("workspace", Text),
    _required("owner", Text),
    _required("failures", Integer),
    Column("retry_at", Moment),
    _required("suspended", Boolean),
    Column("removed_at", Moment),
    _one_of("editors", "everyone admins"),
    _one_of("revisions", "all major none"),
    _one_of("layout", "full compact"),
    _one_of("topics", "new all"),
)

# Settings other than the columns above. One that was never chosen has no row.
destination_settings = Table(
    "destination_settings",
    metadata,
    _destination(primary_key=True),
    Column("name", Text, primary_key=True),
    _required("value", Text),
)

follows = Table(
    "follows",
    metadata,
    Column("id", Integer, primary_key=True),
    _destination(),
    _required("kind", Text),
    _required("key", Text),
    _required("name", Text),
    _required("label", Text),
    _required("categories", Text),
    _required("anyone", Boolean),
    _required("group_label", Text),
    _required("orcid", Text),
    _required("member", Text),
    Column("profile", JSON(none_as_null=True)),
    _required("added_by", Text),
    _required("history_due", Integer, index=True),
    Column("history_total", Integer),
    Column("history_people", Integer),
    UniqueConstraint("destination", "kind", "key"),
    Index(None, "kind", "name"),
    _one_of("kind", "author topic"),
    sqlite_autoincrement=True,
)

evidence = Table(
    "evidence",
    metadata,
    _follow(),
    Column("paper_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    _one_of("kind", "presumed history known confirmed rejected"),
    sqlite_with_rowid=False,
)

profile_links = Table(
    "profile_links",
    metadata,
    _follow(),
    Column("key", Text, primary_key=True),
    _required("origin", Text),
    Column("read_on", Date),
    _required("watched", Boolean),
    _required("moved", Boolean),
)

profile_checks = Table(
    "profile_checks", metadata, _follow(), _required("day", Date), _required("basis", Text)
)

# The day from which a follow wants papers from outside arXiv.
profile_watches = Table("profile_watches", metadata, _follow(), _required("since", Date))

profile_papers = Table(
    "profile_papers",
    metadata,
    _follow(),
    Column("work_id", Text, primary_key=True),
    *(_required(n, Text) for n in ("paper_id", "keys", "title", "author_line", "venue", "doi")),
    _required("by_orcid", Boolean),
    _required("found_by", Text),
    _required("sketch", Text, server_default=""),
)

digests = Table(
    "digests",
    metadata,
    Column("id", Integer, primary_key=True),
    _destination(index=True),
    _required("composed_at", Moment),
    Column("entries", JSON(none_as_null=True)),  # as --json gives them, while messages are kept
    sqlite_autoincrement=True,
)

matches = Table(
    "matches",
    metadata,
    _follow(),
    *_change_key(),
    _destination(),
    _required("outcome", Text),
    _required("reason", Text),
    Column("digest_id", Integer),
    Column("place", Integer),
    _of_a_change(),
    Index(None, "destination", "outcome"),
    Index(None, "paper_id"),
)

# Its primary key is the promise "nothing twice". A receipt outlives the follow behind it.
receipts = Table(
    "receipts",
    metadata,
    _destination(primary_key=True),
    *_change_key(),
    _required("digest_id", Integer, ForeignKey("digests.id", ondelete="CASCADE"), index=True),
    _of_a_change(),
    Index(None, "paper_id"),
)


posts = Table(
    "posts",
    metadata,
    Column("key", Text, primary_key=True),
    _required("digest_id", Integer, ForeignKey("digests.id", ondelete="CASCADE")),
    _required("position", Integer),
    _required("headline", Text),
    _required("cards", JSON),
    _required("simplified", Integer),
    _required("set_aside", Boolean),
    Column("attempted_at", Moment),
    Column("sent_at", Moment),
    Column("message_id", Text),
    # Not an index of sent_at, through which each destination would search everyone's unsent posts.
    Index(None, "digest_id", "sent_at"),
    CheckConstraint("(sent_at IS NULL) = (message_id IS NULL)", name="sent"),
)

pings = Table("pings", metadata, _follow(), _required("role", Text))

forum_posts = Table(
    "forum_posts",
    metadata,
    _destination(primary_key=True),
    Column("paper_id", Text, primary_key=True),
    _required("message_id", Text),  # of the last message about it; empty until one has landed
)

questions = Table(
    "questions",
    metadata,
    _destination(primary_key=True),
    Column("paper_id", Text, primary_key=True),
    _required("asked", Text, index=True),  # a person, as "slack:U1", or the destination itself
    _required("asked_at", Moment),
    # The notice that asked. One covers all of a person's channels, and belongs to the first.
    Column(
        "carrier", Text, ForeignKey("destinations.address", ondelete="SET NULL", onupdate="CASCADE")
    ),
    _required("notice", Text),
)

notices = Table(
    "notices",
    metadata,
    Column("id", Integer, primary_key=True),
    _destination(),
    _required("key", Text),
    _required("post_key", Text),
    _required("headline", Text),
    _required("cards", JSON),
    _required("queued_at", Moment),
    _required("recipient", Text),
    _required("or_here", Boolean),
    _required("in_place", Boolean),
    _required("of_digest", Boolean),
    Column("expires_at", Moment),
    _required("rest", JSON),
    _required("simplified", Integer),
    _required("revision", Integer),
    _required("pending", Boolean, index=True),
    Column("attempted_at", Moment),
    Column("message_id", Text),
    _required("fault", Text),
    _required("failures", Integer),
    Column("retry_at", Moment),
    UniqueConstraint("destination", "key"),
)

likes = Table(
    "likes",
    metadata,
    _destination(primary_key=True),
    Column("member", Text, primary_key=True),
    Column("paper_id", Text, primary_key=True, index=True),
    _required("less", Boolean),
    _required("source", Text),
    _required("position", Integer),  # within its destination; a later like has a higher one
    _required("due", Boolean, index=True, default=False),  # its paper is still to be fetched
    _required("title", Text),
    _required("abstract", Text),
    _required("author_line", Text),
)

# Papers that wait in a reading group's queue, or that it has read.
readings = Table(
    "readings",
    metadata,
    _destination(primary_key=True),
    Column("paper_id", Text, primary_key=True),
    _required("position", Integer),  # a paper that was queued later has a higher one
    _required("queued", Boolean),
    _required("added_by", Text),
    Column("presenter", Text),
    _required("presenter_name", Text, default=""),  # shown where a mention would ping them
    Column("read_at", Moment),
    _required("title", Text, server_default=""),  # of a link, which is no stored paper
)

votes = Table(
    "votes",
    metadata,
    _destination(primary_key=True),
    Column("paper_id", Text, primary_key=True),
    Column("member", Text, primary_key=True),
)

reading_groups = Table(
    "reading_groups",
    metadata,
    _destination(primary_key=True),
    _required("schedule", Text),
    _required("timezone", Text),
    _required("weeks", Integer),
    _required("round", Integer),
    Column("meets_at", Moment),
    _required("step", Text),
    Column("due", Moment, index=True),
    Column("paper_id", Text),
    _required("list_key", Text),
    Column("listed_at", Moment),
    Column("saved_at", Moment, index=True),
    _required("skipped", Text, server_default=""),
)

# Papers that features add to digests. Its primary key is their "nothing twice".
extras = Table(
    "extras",
    metadata,
    _destination(primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("paper_id", Text, primary_key=True),
    _required("outcome", Text),
    Column("digest_id", Integer),
    Index(None, "destination", "outcome"),
)

citation_watches = Table(
    "citation_watches",
    metadata,
    Column("id", Integer, primary_key=True),
    _destination(),
    *(_required(name, Text) for name in ("subject", "key", "added_by", "alias", "basis")),
    _required("since", Date),
    Column("follow_id", Integer, ForeignKey("follows.id", ondelete="CASCADE"), index=True),
    Column("paper_id", Text),
    Column("listed_on", Date),
    UniqueConstraint("destination", "subject", "key"),
    sqlite_autoincrement=True,
)

watched_papers = Table(
    "watched_papers",
    metadata,
    _destination(primary_key=True),
    Column("paper_id", Text, primary_key=True),
    *(_required(name, Text) for name in ("keys", "title", "author_line")),
    _required("since", Date),
    _required("watches", JSON),
    _required("progress", JSON),
)

citations = Table(
    "citations",
    metadata,
    _destination(primary_key=True),
    Column("cited", Text, primary_key=True),
    Column("citing", Text, primary_key=True),
    *(_required(name, Text) for name in ("keys", "title", "author_line", "venue")),
    Column("published", Date),
    _required("source", Text),
    _required("own", Boolean),
    Column("news_on", Date),
    _required("sketch", Text, server_default=""),
    _required("context", Text, server_default=""),  # the sentence that cites
    Index(None, "destination", "citing"),
)

# Pages that a destination waits for. A row goes once its purpose has been told of the page.
page_requests = Table(
    "page_requests",
    metadata,
    _destination(primary_key=True),
    Column("purpose", Text, primary_key=True),
    Column("paper_id", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    _required("urgency", Integer),
    _required("turn", Integer),  # destinations take turns within one urgency
    _required("wanted_at", Moment),
    Index(None, "urgency", "turn"),
    Index(None, "paper_id", "version"),
)

# A Slack workspace that added Byline through the install page.
installations = Table(
    "installations",
    metadata,
    Column("workspace", Text, primary_key=True),
    _required("token", Text),  # encrypted with BYLINE_SECRET_KEY
    _required("bot_user", Text),
    _required("plain", Boolean),  # its addresses leave out the workspace
    _required("installed_at", Moment),
)

# Housekeeping.

faults = Table(
    "faults",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("work", Text),
    Column(
        "destination",
        Text,
        ForeignKey("destinations.address", ondelete="CASCADE", onupdate="CASCADE"),
    ),
    _required("reason", Text),
    _required("since", Moment),
    Column("tell_at", Moment),
    _required("serious", Boolean),
    UniqueConstraint("work", "destination"),
)
# Nulls count as distinct in the constraint above, so work that serves all needs its own.
_SERVES_ALL = faults.c.destination.is_(None)
Index(None, faults.c.work, unique=True, sqlite_where=_SERVES_ALL, postgresql_where=_SERVES_ALL)

actions = Table(
    "actions",
    metadata,
    Column("token", Text, primary_key=True),
    _required("destination", Text, index=True),
    _required("action", Text),
    Column("seen_at", Moment),  # by the first tidying since it was last offered
)

events = Table(
    "events",
    metadata,
    Column("key", Text, primary_key=True),
    _required("person", Text),
    _required("press", Text),
    _required("at", Moment),
    Index(None, "person", "at"),
)

leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    _required("holder", Text),
    _required("until", Moment),
)

state = Table("state", metadata, Column("key", Text, primary_key=True), _required("value", JSON))
