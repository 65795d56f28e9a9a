import pytest

from bot.features.citations import command, listing
from tests.features.citations.world import GRAPHS, WALKS, doi
from tests.lab import text_of
from tests.standins.openalex import work


async def test_watching_a_paper_says_what_is_missed_and_can_be_undone(world, lab):
    reply = await lab.ask(f"citations https://arxiv.org/abs/{GRAPHS.id}v1")
    assert f"cite “{GRAPHS.title}” ({GRAPHS.id})" in text_of(reply.cards)
    assert "SEMANTIC_SCHOLAR_API_KEY" in text_of(reply.cards)
    assert "already" in await lab.say(f"citations {GRAPHS.id}")
    await world.check()
    world.cite(10, "Moths")
    await world.check()
    assert "No longer" in text_of((await lab.press(reply.cards, "Undo")).cards)
    assert "0 papers waiting" in await lab.say("status")
    assert "No citations are watched" in await lab.say("citations")
    await world.watch()
    assert await world.next() == {}


async def test_with_a_key_semantic_scholar_is_credited(both, lab):
    assert "from OpenAlex and Semantic Scholar" in await lab.say(f"citations {GRAPHS.id}")


async def test_with_no_source_the_watch_is_kept_with_a_warning(lab):
    lab.arxiv.publish(GRAPHS)
    assert "both turned off" in await lab.say(f"citations {GRAPHS.id}")
    assert GRAPHS.title in await lab.say("citations")


async def test_a_doi_leads_to_its_arxiv_paper_and_both_are_watched(world, lab, openalex):
    openalex.add(work(5, GRAPHS.title, arxiv=GRAPHS.id), work(6, "Only in a journal"))
    await world.watch("10.1234/W5, https://doi.org/10.1234/w6")
    world.cite(10, "Moths", 5, 6)
    world.cite(11, "Lichens", 1)
    assert await world.next() == {doi(10): [GRAPHS.id, doi(6)], doi(11): [GRAPHS.id]}
    assert GRAPHS.id in await lab.say("citations 10.1234/w5 --undo")


async def test_undoing_one_watch_leaves_the_same_paper_to_another(world, lab):
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id} --group Tides")
    await world.watch("Tides")
    await world.watch("Ada Quill")
    world.cite(10, "Moths")
    await world.check()
    assert "the group Tides; Ada Quill.\nThat covers 2 papers" in await lab.say("citations")
    assert "the group Tides" in await lab.say("citations TIDES --undo")
    assert [entry["follows"] for entry in await lab.entries()] == [["Ada Quill"]]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Ada Quil", "Did you mean Ada Quill?"),
        ("Di Reed", "the person first. The groups are: Tides."),
        ("2501.99999", "There is no paper 2501.99999"),
        (f"{GRAPHS.id} 2501.99999", "There is no paper 2501.99999"),
        ("2501.1", "is not an arXiv id"),
        ("https://example.org/paper", "is not an arXiv id"),
        (f"{GRAPHS.id} --undo", "There is no watch"),
        ("Ada Quill --undo", "There is no watch"),
        ("--undo", "Say what to stop watching"),
    ],
)
async def test_what_cannot_be_watched_is_refused(world, lab, typed, said):
    await lab.say("follow Ada Quill --group Tides")
    reply = await lab.ask(f"citations {typed}")
    assert reply.exit_status == 2
    assert said in text_of(reply.cards)
    assert "No citations are watched" in await lab.say("citations")


async def test_a_person_without_a_known_paper_is_told_so(world, lab):
    await lab.say("follow Di Reed")
    assert "No paper is known yet to be by Di Reed" in await lab.say("citations Di Reed")


async def test_only_editors_change_watches(world, lab):
    await lab.say("settings --editors admins")
    assert "Only workspace admins" in await lab.say(f"citations {GRAPHS.id}", user="U2")
    assert "No citations are watched" in await lab.say("citations", user="U2")


async def test_limits(world, lab, monkeypatch):
    for module in (command, listing):
        monkeypatch.setattr(module, "MOST_WATCHED", 1)
    assert "At most 1" in await lab.say(f"citations {GRAPHS.id} {WALKS.id}")
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id}")
    await world.watch("Ada Quill")
    assert "1 paper so far, the newest: that is the limit" in await lab.say("citations")
