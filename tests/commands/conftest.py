import shutil
from datetime import date

import pytest

from storage.database import Database
from tests.commands.people import PHYSICS, VISION
from tests.lab import paper


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "byline.db"
    database = Database(f"sqlite:///{path}")
    database.migrate()
    database.close()
    return path


@pytest.fixture
def database_url(database_url, migrated_file):
    """Copying a database is quicker than migrating one for each of these many short tests."""
    if database_url.startswith("sqlite:///"):
        shutil.copy(migrated_file, database_url.removeprefix("sqlite:///"))
    return database_url


@pytest.fixture
def namesakes(lab):
    """arXiv has four earlier papers by each Wei Wang: 2605.0000N in vision, 2606.0000N not."""
    for number in range(1, 5):
        lab.arxiv.publish(paper(f"2605.0000{number}", **VISION), day=date(2026, 5, 20))
        lab.arxiv.publish(paper(f"2606.0000{number}", **PHYSICS), day=date(2026, 6, 20))
