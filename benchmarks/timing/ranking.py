"""Every destination ranks a day's papers by its own likes, in one process of their own."""

import random
import sys

from bot.features.taste import scoring
from storage.database import Database
from storage.features import likes
from storage.features.likes import Like
from storage.follows import destinations
from storage.papers import papers

RANKED, LIKED = 500, 50
NEWEST = 2000  # the papers from which each destination's are drawn


def ranking(size):
    # Imported here, so that the measured process holds only Byline.
    from benchmarks.timing import measuring, workload
    from benchmarks.timing.polls import followed, saved_day
    from benchmarks.timing.stores import Sqlite, opened

    draw, addresses = random.Random(0), [f"slack:C{n:08}" for n in range(size.destinations)]
    with Sqlite() as store:
        url = followed(store.empty(), {address: workload.names(1) for address in addresses})
        measuring.poll(url, 3 * workload.DAY, saved_day(store, 3 * workload.DAY))
        with opened(url) as database, database.transaction(write=True) as tx:
            ids = likes.recently_stored(tx, 3 * workload.DAY)[NEWEST:]
            for address in addresses:
                likes.add(tx, address, [Like("U1", paper) for paper in draw.sample(ids, LIKED)])
        cost = measuring.run(sys.executable, "-m", __name__, url)
    assert int(cost.output) == RANKED * len(addresses)
    limit = 120 * len(addresses) / measuring.Size().destinations
    yield measuring.Row(
        f"{len(addresses):,} destinations each load and rank {RANKED} papers by {LIKED} likes",
        str(cost),
        f"under {limit:.0f} s CPU and 300 MB",
        cost.cpu < limit and cost.megabytes < 300,
    )


def _rank_everywhere(url):
    database, draw, scored = Database(url), random.Random(0), 0
    with database.transaction(write=False) as tx:
        everyone, ids = destinations.everyone(tx), likes.recently_stored(tx, NEWEST)
    for destination in everyone:
        with database.transaction(write=False) as tx:
            today = papers.latest(tx, draw.sample(ids, RANKED))
            scored += len(scoring.scores(tx, destination, list(today.values())))
    return scored


if __name__ == "__main__":
    print(_rank_everywhere(sys.argv[1]))
