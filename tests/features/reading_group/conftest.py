import pytest

from tests.delivery.test_notices import EditingChat
from tests.lab import paper


@pytest.fixture
async def lab(offline_lab):
    """It is Wednesday 4 November 2026, 12:00 UTC. Three papers are stored, and none is queued."""
    offline_lab.chat = EditingChat()
    offline_lab.chat.cards_per_message = 12
    titles = ("Neap tides", "Spring tides", "Phonon drag")
    await offline_lab.feed(*(paper(n, title=title) for n, title in enumerate(titles, 1)))
    return offline_lab
