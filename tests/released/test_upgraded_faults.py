"""What was failing at schema 0012 still reads the same, wherever that release kept it."""

from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import MetaData, Table, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from bot.digests import delivery_status
from bot.service.health import _kind
from bot.sources.openalex import credits
from storage import tables
from storage.database import Database
from storage.follows import destinations
from storage.upkeep import faults, state
from storage.upkeep.faults import Work
from tests.released.samples import fill
from tests.support import both_engines

pytestmark = pytest.mark.filterwarnings("ignore:.*(expression-based|Did not recognize type)")

THEN = datetime(2026, 11, 1, 8, 30, tzinfo=UTC)
STORED = THEN.replace(tzinfo=None)
CLUB = "slack:C3"
# Every title that the release could write, with the metrics' label for it.
SHARED = {
    "The tick": "the tick",
    "The poll": "the poll",
    "The poll (of some records)": "the poll (of some records)",
    "Reading a saved listing": "reading a saved listing",
    "Fetching history": "fetching history",
    "Reading OpenAlex": "reading OpenAlex",
    "Fetching liked papers": "fetching liked papers",
    "Checking citations": "checking citations",
    "Ending pauses": "ending pauses",
    "Asking about doubtful papers": "asking about doubtful papers",
    "Tidying": "tidying",
    "Releasing leases": "releasing leases",
    "Telling the operator": "telling the operator",
}
OF_CLUB = {
    f"Matching for {CLUB}": "matching",
    f"The reading group of {CLUB}": "the reading group",
    f"The digest for {CLUB}": "the digest",
    f"Part of the digest for {CLUB}": "part of the digest",
    f"A notice for {CLUB}": "a notice",
}


@pytest.fixture
def old(database_url):
    fill(database_url, "0012")
    with closing(Database(database_url)) as database:
        yield database


def table(tx, name):
    return Table(name, MetaData(), autoload_with=tx)


def store_faults(database, titles):
    with database.transaction(write=True) as tx:
        tx.execute(delete(table(tx, "faults")))
        for title, address in titles.items():
            row = {"reason": f"Why: {title}", "since": STORED, "tell_at": STORED, "serious": True}
            tx.execute(insert(table(tx, "faults")).values(work=title, destination=address, **row))


@both_engines
async def test_every_title_becomes_fields_and_reads_as_before(old):
    store_faults(old, dict.fromkeys(SHARED) | dict.fromkeys(OF_CLUB, CLUB))
    old.migrate()
    failing = await old.read(faults.current)
    assert {fault.title: _kind(fault) for fault in failing} == SHARED | OF_CLUB
    for fault in failing:
        assert fault[2:] == (f"Why: {fault.title}", THEN, THEN, True)


@both_engines
async def test_a_moved_destination_has_one_fault_under_its_present_address(old):
    store_faults(old, {"A notice for slack:G3": CLUB, f"A notice for {CLUB}": CLUB})
    old.migrate()
    assert [fault.title for fault in await old.read(faults.current)] == [f"A notice for {CLUB}"]


@both_engines
@pytest.mark.parametrize(
    ("suspended", "failures", "owner_told", "untold"),
    [
        (True, 1, True, {Work.SUSPENSION: False}),
        (True, 1, False, {Work.SUSPENSION: True}),
        (False, 2, True, {Work.SUSPENSION: False, Work.DIGEST: True}),
        (False, 1, False, {Work.DIGEST: True}),
        (False, 0, False, {Work.PART_OF_DIGEST: True}),
    ],
)
async def test_a_destinations_fault_becomes_a_row(old, suspended, failures, owner_told, untold):
    with old.transaction(write=True) as tx:
        values = {"suspended": suspended, "failures": failures, "owner_told": owner_told}
        stored = table(tx, "destinations")
        tx.execute(
            update(stored).where(stored.c.address == "slack:C1").values(fault="No.", **values)
        )
    old.migrate()
    with old.transaction(write=False) as tx:
        assert delivery_status.fault_of(tx, destinations.get(tx, "slack:C1")) == "No."
        found = filter(None, (faults.get(tx, work, "slack:C1") for work in Work))
        assert {fault.work: bool(fault.tell_at) for fault in found} == untold


@both_engines
async def test_the_sources_outages_keep_their_reason_and_start(old):
    with old.transaction(write=True) as tx:
        for key, since in ("harvest", "2026-11-01T08:30:00Z"), (credits.KEY, THEN.timestamp()):
            state.put(tx, key, state.get(tx, key) | {"fault": "Down.", "failing_since": since})
    old.migrate()
    for outage in await old.read(faults.get, Work.ARXIV), await old.read(credits.outage, False):
        assert (outage.reason, outage.since) == ("Down.", THEN)
    assert await old.read(credits.outage, True) is None  # a new key may be the cure
    assert (await old.read(credits.load, THEN, False)).limit == 1000


@both_engines
async def test_a_task_keeps_its_last_time_and_its_lease(old):
    last = await old.read(state.get, "duty Reading OpenAlex")
    with old.transaction(write=True) as tx:
        tx.execute(
            insert(tables.leases).values(name="duty “Reading OpenAlex”", holder="", until=THEN)
        )
    old.migrate()
    assert last and await old.read(state.get, "task JOURNALS") == last
    assert await old.read(lambda tx: tx.scalar(select(tables.leases.c.name))) == "task JOURNALS"


@both_engines
@pytest.mark.parametrize(("work", "address"), [("CITATIONS", None), ("DIGEST", CLUB)])
def test_the_schema_allows_one_fault_for_each_work_and_destination(old, work, address):
    old.migrate()
    again = {"work": work, "destination": address, "reason": "", "since": THEN, "serious": False}
    with old.transaction(write=True) as tx, pytest.raises(IntegrityError), tx.begin_nested():
        tx.execute(insert(tables.faults).values(again))
