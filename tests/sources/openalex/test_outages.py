import pytest

from bot.sources.openalex import credits
from bot.sources.openalex.catalogue import catalogue
from bot.sources.openalex.client import OpenAlexError
from storage.upkeep import state


async def test_an_outage_is_forgotten_with_the_account(lab, openalex):
    ask, openalex.down = catalogue(lab.resources), 503
    with pytest.raises(OpenAlexError):
        await ask.work("W1")
    assert await ask.client.outage()
    await lab.database.write(state.put, credits.KEY, None)
    assert await ask.client.outage() is None
