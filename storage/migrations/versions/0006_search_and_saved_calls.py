"""Saved button calls get a date, and PostgreSQL indexes words as SQLite does."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

# What FTS5's tokenizer does by itself, whatever the server's locale. For the rest of a paper's
# text, the column `terms` has the folded words.
_ACCENTED = "àáâãäåçèéêëìíîïñòóôõöùúûüýÿćčěğńőřśşšűźżžÁÅÇÉÖÜČŠŽΓΔΘΛΞΠΣΦΨΩ‐‑–—−‘’“”→×"
_PLAIN = "aaaaaaceeeeiiiinooooouuuuyyccegnorsssuzzzAACEOUCSZγδθλξπσφψω" + " " * 11


def upgrade() -> None:
    op.add_column("actions", sa.Column("seen_at", sa.DateTime()))
    if op.get_bind().dialect.name == "sqlite":
        return
    # The configuration `english` drops "he" and "what", and has other stems than Porter's.
    op.execute("CREATE TEXT SEARCH DICTIONARY byline (TEMPLATE = snowball, LANGUAGE = porter)")
    op.execute("CREATE TEXT SEARCH CONFIGURATION byline (COPY = english)")
    op.execute(
        "ALTER TEXT SEARCH CONFIGURATION byline ALTER MAPPING REPLACE english_stem WITH byline"
    )
    title = f"translate(title, '{_ACCENTED}', '{_PLAIN}')"
    weighted = " || ".join(
        f"setweight(to_tsvector('byline', regexp_replace({column}, '[[:punct:]]', ' ', 'g')), "
        f"'{weight}')"
        for column, weight in ((title, "A"), ("terms", "B"), ("abstract", "D"))
    )
    op.execute("ALTER TABLE versions DROP search")
    op.execute(f"ALTER TABLE versions ADD search tsvector GENERATED ALWAYS AS ({weighted}) STORED")
    op.execute(
        "CREATE INDEX search ON versions "
        "USING gin (search, ts_filter(search, '{a}'), (ARRAY[number / 4096]))"
    )
