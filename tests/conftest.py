import os
import shutil
from contextlib import asynccontextmanager
from datetime import date

import pytest
from hypothesis import settings

from storage.database import Database
from tests.savings import copied_schema, migrated_file, pytest_collection, shared_work  # noqa: F401
from tests.standins.postgres import Postgres, programs
from tests.watchdog import pytest_runtest_call, watchdog  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

OURS = ("BYLINE_", "SLACK_", "DISCORD_", "OPENALEX_", "SEMANTIC_SCHOLAR_")
# Tests that start real processes. One file of them stays in `make test`, to cover both chats.
SLOW = ("tests/acceptance/", "/test_processes.py", "/test_installing.py")
QUICK = "tests/acceptance/test_chat.py"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for test in items:
        on_postgres = "postgres" in test.name.partition("[")[2] or "postgres" in test.fixturenames
        spawns = any(part in test.nodeid for part in SLOW) and QUICK not in test.nodeid
        if on_postgres or spawns:
            test.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    """A developer's tokens must not reach a test, and Slack's SDK proxies even loopback."""
    for name in list(os.environ):
        if name.startswith(OURS) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    # Should a test leave every source on, this host is no address, and nothing is sent.
    monkeypatch.setattr("bot.sources.openalex.client.HOST", "")
    monkeypatch.setattr("bot.sources.semantic_scholar.client.HOST", "")


@pytest.fixture(scope="session")
def postgres():
    if programs() is None:
        if os.environ.get("REQUIRE_POSTGRES"):
            pytest.fail("PostgreSQL's programs are required here, and were not found")
        pytest.skip("PostgreSQL's programs are not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def engine():
    """A module that sets `pytestmark = both_engines` runs on PostgreSQL too."""
    return "sqlite"


@pytest.fixture
def database_url(engine, request, tmp_path):
    if engine == "sqlite":
        return f"sqlite:///{tmp_path / 'byline.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(database_url, migrated_file, tmp_path):  # noqa: F811
    if database_url == f"sqlite:///{tmp_path / 'byline.db'}" and not any(tmp_path.glob("*.db")):
        shutil.copy(migrated_file, tmp_path)
    database = Database(database_url)
    database.migrate()
    yield database
    database.close()


@pytest.fixture
async def lab(database):
    async with _lab(database, offline=False) as lab:
        yield lab


@pytest.fixture
async def offline_lab(database):
    async with _lab(database, offline=True) as lab:
        yield lab


@pytest.fixture
async def openalex(lab):
    """Turns that source on for `lab`, and fails a test that sends it a request that it refuses."""
    from bot.sources.openalex.client import OpenAlex
    from tests.standins.openalex import OpenAlexStandIn

    async with OpenAlexStandIn(lab.clock) as openalex:
        lab.connect("openalex", OpenAlex(lab.database, lab.clock, openalex.url))
        yield openalex
    assert openalex.refusals == []


@pytest.fixture
async def scholar(lab):
    """The same for Semantic Scholar."""
    from bot.sources.semantic_scholar.client import SemanticScholar
    from tests.standins.semantic_scholar import KEY, SemanticScholarStandIn

    async with SemanticScholarStandIn(lab.clock) as scholar:
        lab.connect("semantic_scholar", SemanticScholar(lab.database, lab.clock, scholar.url, KEY))
        yield scholar
    assert scholar.refusals == []


@pytest.fixture
def namesakes(lab):
    """arXiv has four earlier papers by each Wei Wang: 2605.0000N in vision, 2606.0000N not."""
    from tests.lab import paper
    from tests.people import PHYSICS, VISION

    for number in range(1, 5):
        lab.arxiv.publish(paper(f"2605.0000{number}", **VISION), day=date(2026, 5, 20))
        lab.arxiv.publish(paper(f"2606.0000{number}", **PHYSICS), day=date(2026, 6, 20))


@asynccontextmanager
async def _lab(database, offline):
    from tests.lab import Lab
    from tests.standins.arxiv import ArxivStandIn
    from tests.support import FakeClock

    clock = FakeClock()
    async with ArxivStandIn(clock=clock) as arxiv:
        lab = Lab(database, clock, arxiv, offline=offline)
        yield lab
        await lab.close()
