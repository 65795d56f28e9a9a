import pytest

from bot.sources.model.client import LanguageModel
from tests.standins.model import KEY, NAME, ModelStandIn


@pytest.fixture
async def model(lab):
    """Turns a model and pages on for `lab`, and fails a test that sends what a server refuses."""
    async with ModelStandIn() as model:
        model.client = LanguageModel(lab.database, lab.clock, model.url, NAME, KEY, 10**6, 4096)
        lab.connect("model", model.client)
        lab.read_pages()
        yield model
        await model.client.close()
    assert model.refusals == []
