"""An old record with a new datestamp is no revision, even soon after an installation."""

import gzip
import json
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import pytest

from bot.harvest.compare import FIRST_HARVEST, first_sight, in_doubt
from bot.sources.arxiv.listing import Sighting
from storage.papers import baseline
from tests.lab import paper
from tests.support import DATA, both_engines, needs_data


def replaced(number, month, day, **fields):
    dates = {1: datetime(2024, 1, 1, tzinfo=UTC), 2: datetime(2026, month, day, tzinfo=UTC)}
    return paper(f"2401.{number:05}", 2, submitted=dates, **fields)


@pytest.fixture
async def lab(lab):
    """Installed on 4 November, so the first harvest began with 28 October."""
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.publish(paper(1, authors="Cy Moss"))
    return lab


@both_engines
@pytest.mark.parametrize("days_later", [0, 1, 9])
async def test_revisions_from_before_the_installation_are_not_announced(lab, days_later):
    old = [replaced(day, 10, day) for day in (15, 20, 26)]
    lab.arxiv.publish(*old, day=date(2026, 10, 27))
    if days_later:
        await lab.harvest()
        lab.clock.advance(days=days_later)
    lab.arxiv.touch(*(p.id for p in old))
    for _ in range(3):
        lab.arxiv.requests.clear()
        await lab.harvest()
        assert await lab.digest() == []
        lab.clock.advance(days=1)
    assert lab.arxiv.requests_to("rss") == []
    assert len(await lab.database.read(baseline.of, [p.id for p in old])) == len(old)
    lab.arxiv.publish(paper(old[0].id, 3))
    await lab.harvest()
    assert await lab.digest() == [(old[0].id, 3, "revised")]


@both_engines
@pytest.mark.parametrize("feed_is_late", [False, True])
async def test_a_version_that_was_held_since_before_it_is_announced_once(lab, feed_is_late):
    await lab.harvest()
    lab.clock.advance(days=1)
    held = replaced(1, 10, 15, comments="Now with a proof")
    lab.arxiv.publish(held)
    if feed_is_late:
        lab.arxiv.fail("rss", status=503, times=None)
        await lab.harvest()
        lab.arxiv.heal()
    await lab.harvest()
    assert await lab.digest() == [(held.id, 2, "revised")]
    assert "Now with a proof" in await lab.say(f"paper {held.id}")
    for _ in range(3):
        lab.clock.advance(days=1)
        await lab.harvest()
    assert await lab.digest() == []


async def test_a_version_submitted_since_the_first_day_needs_no_feed(lab):
    lab.arxiv.publish(replaced(1, 10, 26), day=date(2026, 10, 28))
    await lab.harvest()
    lab.clock.advance(days=20)
    lab.arxiv.publish(replaced(2, 10, 28))
    await lab.harvest()
    assert sorted(entry[0] for entry in await lab.digest()) == ["2401.00001", "2401.00002"]
    assert lab.arxiv.requests_to("rss") == []


def real_replacements():
    """(paper, day announced) of the versions that the corpus has from both a feed and OAI-PMH."""
    with gzip.open(DATA / "arxiv/corpus/papers.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    dates = defaultdict(dict)
    for row in rows:
        for version, at in (row["version_dates"] or {}).items():
            dates[row["id"]][int(version[1:])] = datetime.fromisoformat(at)
    for row in rows:
        version = row["version"]
        if "replace" in str(row["announce_types"]) and version > 1 and version in dates[row["id"]]:
            submitted = {n: at for n, at in dates[row["id"]].items() if n <= version}
            day = date.fromisoformat(row["announced"])
            yield paper(row["id"], version, submitted=submitted), day


@needs_data
def test_real_replacements_are_told_from_their_later_datestamps():
    real = list(real_replacements())
    assert len(real) > 600
    left_to_the_feed = 0
    for listed, day in real:
        on_the_day = Sighting(listed, day)
        if not first_sight(on_the_day, None, day - FIRST_HARVEST):  # installed on that very day
            assert in_doubt(on_the_day, day - FIRST_HARVEST)
            left_to_the_feed += 1
        began = day + timedelta(days=1)
        for later in range(FIRST_HARVEST.days, 31):
            assert not first_sight(Sighting(listed, began + timedelta(days=later)), None, began)
    assert left_to_the_feed <= 2
