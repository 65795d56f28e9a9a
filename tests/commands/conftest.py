from datetime import date

import pytest

from tests.commands.people import PHYSICS, VISION
from tests.lab import paper


@pytest.fixture
def namesakes(lab):
    """arXiv has four earlier papers by each Wei Wang: 2605.0000N in vision, 2606.0000N not."""
    for number in range(1, 5):
        lab.arxiv.publish(paper(f"2605.0000{number}", **VISION), day=date(2026, 5, 20))
        lab.arxiv.publish(paper(f"2606.0000{number}", **PHYSICS), day=date(2026, 6, 20))
