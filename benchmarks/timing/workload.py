"""Real records under new ids, and follows of their real authors."""

import random
from collections import Counter
from datetime import UTC, datetime, time, timedelta
from functools import cache
from zlib import crc32

from bot.authors.lines import parse_authors
from bot.follows.keys import key_of
from bot.text.folding import unwrapped
from storage import tables
from storage.follows import destinations
from storage.records import Destination, HistoryDue, Paper, Wish
from tests.support import corpus

TODAY = datetime.now(UTC).date()
DAY = 4000  # records
COPIES_PER_CAST = 3


@cache
def originals():
    """The last version of each paper in the corpus, shuffled."""
    latest = {row["id"]: row for row in sorted(corpus(), key=lambda row: row["version"])}
    rows = sorted(latest.values(), key=lambda row: row["id"])
    random.Random(0).shuffle(rows)
    return rows


def record(number, paper_id, day):
    """The corpus's papers in turn, announced on `day`. Later rounds have other authors."""
    copy, position = divmod(number, len(originals()))
    row = originals()[position]
    submitted = datetime.combine(day - timedelta(days=1), time(12), UTC)
    categories = row["categories"]
    return Paper(
        paper_id,
        row["version"],
        unwrapped(row["title"]),
        _recast(unwrapped(row["authors_raw"]), copy),
        unwrapped(row["abstract"]),
        tuple(categories.split() if isinstance(categories, str) else categories),
        row.get("comment") or "",
        row["journal_ref"] or "",
        row["doi"] or "",
        submitted=dict.fromkeys(range(1, row["version"] + 1), submitted),
    )


def announced(count):
    """Every one is new, which is the most work that a record can be."""
    return [record(n, f"{TODAY:%y%m}.{n + 1:05}", TODAY) for n in range(count)]


def _recast(author_line, copy):
    """A quarter of the authors stay. The rest get other given names, which last three copies."""
    if not copy:
        return author_line
    names, pool = author_line.split(", "), _given_names()
    for position, name in enumerate(names):
        given, _, rest = name.partition(" ")
        if rest and given.istitle() and given.isalpha() and (position + copy) % 4:
            drawn = random.Random(crc32(name.encode()) + (copy // COPIES_PER_CAST << 32))
            names[position] = f"{drawn.choice(pool)} {rest}"
    return ", ".join(names)


@cache
def _given_names():
    """Each as often as it occurs, so that common names stay common."""
    firsts = (name.partition(" ")[0] for row in originals() for name in row["authors"])
    return [first for first in firsts if first.istitle() and first.isalpha()]


@cache
def people(count):
    """The authors of the first `count` papers, with how many of them each is on."""
    return Counter(
        author.name.display
        for row in originals()[:count]
        for author in parse_authors(row["authors_raw"])
        if author.name.given and "," not in author.name.display
    )


def names(count, *, among=None, seed=0):
    """Drawn from the whole corpus, or from the authors of its first papers."""
    return random.Random(seed).sample(_everyone(among or len(originals())), count)


@cache
def _everyone(count):
    return sorted(people(count))


def subscribe(database, lists, *, due=None):
    """`lists` holds names by address. Identity is on, and each history counts as fetched."""
    # Were it later than the schedule's next slot, the service would take it for a clock's error.
    slot = (datetime.now(UTC) + timedelta(hours=12)).replace(second=0, microsecond=0)
    due, schedule = due or slot, f"daily {slot:%H:%M}"
    blank = dict.fromkeys(("label", "categories", "group_label", "orcid", "member", "added_by"), "")
    blank |= {"kind": "author", "anyone": False, "history_due": HistoryDue.NO}
    with database.transaction(write=True) as tx:
        for address, followed in lists.items():
            destinations.add(tx, Destination(address, "UTC", due, "everyone", schedule))
            keyed = {key_of(Wish(name)): name for name in followed}
            rows = [blank | {"destination": address, "key": k, "name": n} for k, n in keyed.items()]
            tx.execute(tables.follows.insert(), rows)
