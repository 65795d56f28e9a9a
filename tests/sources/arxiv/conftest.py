import pytest

from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.limits import Timeouts
from tests.standins.arxiv import ArxivStandIn
from tests.support import FakeClock


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def arxiv(clock):
    async with ArxivStandIn(clock=clock) as standin:
        yield standin


@pytest.fixture
async def connect(database, clock, arxiv):
    """Each client stands for a process of its own. Numbers are time-outs."""
    clients = []

    def connect(offline=False, **timeouts):
        options = {"base_url": arxiv.url, "offline": offline, "timeouts": Timeouts(**timeouts)}
        clients.append(Arxiv(database, clock, **options))
        return clients[-1]

    yield connect
    for client in clients:
        await client.close()


@pytest.fixture
def client(connect):
    return connect()
