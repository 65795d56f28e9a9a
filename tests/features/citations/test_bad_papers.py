"""A paper that a source answers with 500 stops no other."""

from contextlib import suppress

import pytest

from bot.errors import Failure
from bot.sources.batching import MOST_REFUSALS, Batches
from bot.sources.replies import Refused
from tests.features.citations.world import GRAPHS, WALKS, doi
from tests.standins.semantic_scholar import record
from tests.support import both_engines

OTHER = "slack:C2"


@both_engines
async def test_at_openalex(world, lab, openalex):
    await world.watch(GRAPHS.id)
    await world.watch(WALKS.id, OTHER)
    world.cite(10, "Moths", 1, 2)
    openalex.fail_by = lambda: 500 if "cites:W1" in str(openalex.requests[-1]) else None
    with pytest.raises(Failure, match="HTTP 500"):
        await world.check()
    assert [entry["id"] for entry in await lab.entries(to=OTHER)] == [doi(10)]
    openalex.fail_by = lambda: None
    assert list(await world.next(days=0)) == [doi(10)]


@pytest.mark.parametrize("broken", [GRAPHS.id, f"{GRAPHS.id}/citations"])
async def test_at_semantic_scholar(both, lab, scholar, broken):
    await both.watch(GRAPHS.id)
    await both.watch(WALKS.id, OTHER)
    scholar.add(record(9, "Lichens", arxiv="2611.00009", cites=[1, 2]))
    scholar.broken = {broken}
    with suppress(Failure):
        await both.check()
    assert [entry["id"] for entry in await lab.entries(to=OTHER)] == ["2611.00009"]
    assert await lab.entries() == []
    scholar.broken = set()
    assert list(await both.next()) == ["2611.00009"]


async def test_an_outage_is_not_searched_for_a_bad_paper(both, openalex, scholar):
    await both.watch(f"{GRAPHS.id} {WALKS.id}")
    for source in (openalex, scholar):
        source.down = 500
        source.requests.clear()
    with pytest.raises(Failure, match="is failing"):
        await both.check()
    assert len(openalex.requests) == len(scholar.requests) == 2


def test_many_bad_items_at_the_front_starve_no_others():
    bad, done = range(MOST_REFUSALS - 4), []
    todo = Batches([list(range(100)), list(range(100, 200))])

    def work():
        for batch in todo:
            with todo.trying(batch):
                if batch[0] in bad:
                    raise Refused("No.")
                done.extend(batch)

    with pytest.raises(Refused):
        work()
    assert sorted(done) == list(range(len(bad), 200))
