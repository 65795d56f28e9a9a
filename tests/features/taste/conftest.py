import pytest

from tests.features.taste.shelf import Shelf


@pytest.fixture
def shelf():
    return Shelf()
