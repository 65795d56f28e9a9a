"""Other ids that lead to a paper, starting with the journal DOIs of those already stored."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    aliases = op.create_table(
        "aliases",
        sa.Column("alias", sa.Text(), primary_key=True),
        sa.Column("paper_id", sa.Text(), primary_key=True),
        sqlite_with_rowid=False,
    )
    stored = op.get_bind().execute(sa.text("SELECT paper_id, doi FROM versions WHERE doi <> ''"))
    pairs = {
        (f"doi:{doi.strip(',;')}", paper_id)
        for paper_id, dois in stored
        for doi in dois.lower().split()
        if ":" not in paper_id and len(doi) < 290 and not doi.startswith("10.48550/")
    }
    op.bulk_insert(aliases, [{"alias": alias, "paper_id": id} for alias, id in sorted(pairs)])
