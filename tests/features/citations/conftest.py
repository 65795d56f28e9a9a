import pytest

from tests.features.citations.world import World


@pytest.fixture
def world(lab, openalex):
    return World(lab, openalex)


@pytest.fixture
def both(world, scholar):
    """With Semantic Scholar on too."""
    scholar.add(*world.at_scholar)
    return world
