"""The record of what is failing."""

from datetime import timedelta

from bot.sources.openalex import credits
from storage.follows import destinations
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work
from tests.lab import CHANNEL
from tests.support import FakeClock, both_engines

NOW = FakeClock().now()
LATER = NOW + timedelta(hours=1)


@both_engines
async def test_a_fault_moves_with_its_destination_and_is_cleared_there(offline_lab):
    database = offline_lab.database
    await offline_lab.ask("follow Ada Quill --anyone")
    await database.write(faults.record, Failing(Work.NOTICE, CHANNEL, "No.", NOW))
    await database.write(destinations.move, CHANNEL, "slack:G9")
    assert [f.title for f in await database.read(faults.current)] == ["A notice for slack:G9"]
    await database.write(faults.clear, Work.NOTICE, "slack:G9")
    assert await database.read(faults.current) == []


@both_engines
async def test_an_outage_keeps_its_start_and_ends_with_a_success(database):
    account = credits.CreditAccount()
    for fault, now in ("Down.", NOW), (None, LATER), ("Slow.", LATER):
        await database.write(credits.save_outcome, account, fault, now)
    outage = await database.read(credits.outage, False)
    assert (outage.reason, outage.since) == ("Slow.", NOW)
    assert await database.read(faults.current) == []  # `status` has a line of its own for it
    await database.write(credits.save_outcome, account, "", LATER)
    assert await database.read(credits.outage, False) is None
