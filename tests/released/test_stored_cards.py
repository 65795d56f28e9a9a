"""Cards that schema 0012 stored can still be edited, though it knew their spans by wording."""

from contextlib import closing

import pytest
from sqlalchemy import select, update

from bot.delivery import frozen
from bot.messages import Purpose, without_help
from storage.database import Database
from storage.tables import notices, posts
from tests.lab import Lab, text_of
from tests.released.samples import fill
from tests.standins.arxiv import ArxivStandIn
from tests.support import FakeClock, both_engines

pytestmark = [
    both_engines,
    pytest.mark.filterwarnings("ignore:.*(expression-based|Did not recognize type)"),
]

ID = "2611.00001"
UNDO = {"command": "confirm", "values": {"name": ["Ada Quill"], "id": [ID], "undo": ["1"]}}
CONFIRMED = {
    "papers": [ID],
    "lines": [
        [{"text": "Tidal Caches"}, {"text": " · "}, {"text": "your Ada Quill", "italic": True}],
        [{"text": "Confirmed: by your Bo Fenn.", "bold": True}],
        [{"text": "Confirmed: by your Ada Quill.", "bold": True}],
    ],
    "buttons": [{"label": "Undo", "call": UNDO}],
}
CHOSEN = {"papers": [ID], "heading": "WE READ", "lines": [[{"text": "Nobody has offered."}]]}
CLOSING = {"papers": [], "lines": [[{"text": "1 update is in the thread · /papers help"}]]}


@pytest.fixture
def upgraded(database_url):
    fill(database_url, "0012")
    with closing(Database(database_url)) as database:
        with database.transaction(write=True) as tx:
            tx.execute(update(posts).values(cards=[CONFIRMED, CLOSING]))
            tx.execute(update(notices).values(cards=[CHOSEN], rest=[CONFIRMED]))
        database.migrate()
        yield database


def stored(database, column):
    with database.transaction(write=False) as tx:
        return [frozen.cards_of(cards) for cards in tx.scalars(select(column))]


async def test_an_answer_edits_a_card_that_was_stored_before_the_upgrade(upgraded):
    clock = FakeClock()
    async with ArxivStandIn(clock=clock) as arxiv:
        lab = Lab(upgraded, clock, arxiv, offline=True)
        await lab.ask(f"reject Ada Quill {ID}")
        await lab.close()
    shown = {text_of(cards) for cards in stored(upgraded, posts.c.cards)}
    (edited,) = (text for text in shown if "A namesake: not by your Ada Quill." in text)
    assert "probably your Ada Quill" in edited
    assert "Confirmed: by your Ada Quill" not in edited
    assert "Confirmed: by your Bo Fenn" in edited


def test_the_pointer_to_help_and_the_presenter_are_marked(upgraded):
    cards = stored(upgraded, posts.c.cards)[0]
    assert text_of(cards).endswith("in the thread · /papers help")
    assert text_of(without_help(cards)).endswith("in the thread")
    assert stored(upgraded, notices.c.cards)[0][0].lines[-1][-1].purpose is Purpose.PRESENTER
    assert stored(upgraded, notices.c.rest)[0][0].lines[-1][-1].purpose is Purpose.ANSWER
