"""The corpus as Paper records."""

from collections import defaultdict
from functools import cache

from storage.records import Paper, Source
from tests.support import corpus


@cache
def versions():
    """Each id's records, oldest first; a version is there once for each source that has it."""
    found = defaultdict(list)
    for row in sorted(corpus(), key=lambda row: row["version"]):
        found[row["id"]].append(
            Paper(
                id=row["id"],
                version=row["version"],
                title=" ".join(row["title"].split()),
                author_line=" ".join(row["authors_raw"].split()),
                abstract=" ".join(row["abstract"].split()),
                categories=tuple(row["categories"]),
                comments=row["comment"] or "",
                journal_ref=row["journal_ref"] or "",
                doi=row["doi"] or "",
                source=Source.OAI if row["source"] == "oai" else Source.FEED,
            )
        )
    return dict(found)
