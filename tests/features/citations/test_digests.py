import asyncio

import pytest

from bot.digests.layout import MAX_WORDS, words_in
from bot.features.citations import section
from bot.messages import Fault, SendError
from storage.database import Database
from storage.features import citations
from storage.follows import destinations
from storage.outbox import extras
from storage.papers import papers
from storage.upkeep import backups
from tests.features.citations.world import CY, GRAPHS, WALKS, doi
from tests.lab import CHANNEL, paper, text_of
from tests.standins.semantic_scholar import record
from tests.support import both_engines


async def waiting(world):
    await world.watch()
    world.cite(10, "Moths")
    await world.check()


async def test_an_entry_in_json_and_in_the_channel(world, lab):
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id}")
    await world.watch("Ada Quill")
    world.cite(10, "Moths", authors=[CY, "B. Fenn"])
    await world.check()
    assert (
        await lab.entries("--preview")
        == await lab.entries()
        == [
            {
                "id": doi(10),
                "version": 1,
                "url": "https://doi.org/10.1234/w10",
                "title": "Moths",
                "authors": ["Cy Marsh", "B. Fenn"],
                "kind": "cites",
                "follows": ["Ada Quill"],
                "sure": True,
                "gist": "",
                "summary": None,
                "institutions": None,
                "code": None,
                "changes": None,
                "cites": [GRAPHS.id],
                "self_citation": True,
                "cited_according_to": ["OpenAlex"],
                "context": None,
            }
        ]
    )
    assert lab.chat.posts[0][1].headline == "Thu 5 Nov · 1 citing paper"
    assert world.shown().splitlines()[:5] == [
        "NEW CITATIONS",
        "Moths",
        f"{doi(10)} · Journal of Tides",
        "Cy Marsh, B. Fenn",
        f"cites “{GRAPHS.title}” (Ada Quill) · self-citation",
    ]


async def test_many_are_ranked_capped_and_keep_to_one_screen(world, lab):
    lab.chat.cards_per_message = 40
    await lab.say("follow Di Reed --anyone")
    await lab.say("topic --in cs.LG")
    await world.watch(f"{GRAPHS.id} {WALKS.id}")
    world.cite(10, "By themselves", 1, 2, authors=["Ada Quill"])
    world.cite(11, "Of both", 1, 2, date="2026-10-01")
    for n in range(12, 40):
        world.cite(n, f"A rather long study of the tides, number {n}", date=f"2026-10-{n - 10:02}")
    await world.check()
    await lab.feed(*(paper(n, authors="Di Reed" if n < 7 else "Ed Lee") for n in range(1, 30)))
    entries = await lab.entries()
    citing = [entry["id"] for entry in entries if entry["kind"] == "cites"]
    assert citing == [doi(11), *map(doi, range(39, 20, -1))]
    first, *thread = (post for _, post in lab.chat.posts)
    assert words_in(first.cards) + len(first.headline.split()) <= MAX_WORDS
    assert [card.heading for card in first.cards if card.heading] == [
        "PEOPLE YOU FOLLOW",
        "NEW CITATIONS",
    ]
    assert "30 citing papers" in first.headline
    assert "10 more citing papers" in text_of(first.cards[-1:])
    shown = [id for post in (first, *thread) for card in post.cards for id in card.papers]
    assert shown == [entry["id"] for entry in entries]
    assert await world.next() == {}
    pages = [await lab.press(first.cards, "All citing papers")]
    for _ in range(2):
        pages.append(await lab.press(pages[-1].cards, "Next"))
    listed = {id for page in pages for card in page.cards for id in card.papers}
    assert listed == set(map(doi, range(10, 40)))


async def test_a_paper_that_is_in_the_digest_anyway_gets_no_second_entry(both, lab, scholar):
    await lab.say("follow Cy Marsh --anyone")
    await both.watch()
    scholar.add(record(9, "Moths", arxiv="2611.00009", cites=[1]))
    await both.check()
    await lab.feed(paper(9, authors="Cy Marsh", title="Moths"))
    [entry] = await lab.entries()
    assert (entry["kind"], entry["cites"]) == ("new", [GRAPHS.id])
    assert f"cites “{GRAPHS.title}” · via Semantic Scholar" in both.shown()
    assert await both.next() == {}


@both_engines
async def test_a_citation_alone_makes_an_instant_digest_due(world, lab):
    await lab.say("schedule instant")
    await waiting(world)
    assert "1 paper waiting" in await lab.say("status")
    assert len(await lab.database.read(destinations.owed)) == 1
    for _ in range(2):  # an instant digest waits for the first poll
        await lab.tick()
    assert world.shown().count("Moths") == 1
    assert await lab.database.read(destinations.due, lab.clock.now()) == []
    assert await lab.database.read(destinations.owed) == []


@pytest.mark.parametrize("fault", [Fault.UNKNOWN, Fault.DESTINATION])
async def test_a_failed_delivery_neither_loses_nor_repeats_it(world, lab, fault):
    await waiting(world)
    lab.chat.faults.append(SendError(fault, "No."))
    await lab.ask("digest")
    await world.next()
    await world.next()
    assert world.shown().count("Moths") == 1


async def test_a_digest_that_cannot_be_stored_leaves_it_waiting(world, lab, monkeypatch):
    await waiting(world)
    with monkeypatch.context() as patch:
        patch.setattr("bot.digests.storing._presume", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await lab.ask("digest")
    assert lab.chat.cards() == []
    assert list(await world.next()) == [doi(10)]


async def test_a_fault_in_the_section_holds_up_no_other_paper(world, lab, monkeypatch):
    await lab.say("follow Di Reed --anyone")
    await waiting(world)
    await lab.feed(paper(1, authors="Di Reed"))
    with monkeypatch.context() as patch:
        patch.setattr(section, "_entry", lambda *_: 1 / 0)
        assert f"still waiting: {doi(10)}" in await lab.say("digest")
    assert lab.chat.ids() == ["2611.00001"]
    assert list(await world.next()) == [doi(10)]


async def test_a_source_that_hangs_delays_no_digest(both, lab, scholar):
    await lab.say("follow Di Reed --anyone")
    await lab.say("schedule instant")
    await both.watch()
    await lab.tick()
    lab.clock.advance(days=1)
    scholar.down = "hang"
    scholar.requests.clear()
    lab.arxiv.publish(paper(1, authors="Di Reed"))
    async with asyncio.timeout(25):
        while not (lab.chat.ids() and scholar.requests):
            await lab.service.tick()
            await asyncio.sleep(0.01)
    assert len(scholar.requests) == 1
    assert "Checking citations" not in await lab.say("status")
    scholar.hang_up()
    await lab.service.idle()
    assert "Checking citations has failed" in await lab.say("status")


async def test_skipping_drops_it_for_good(world, lab):
    await waiting(world)
    assert "Skipped 1 waiting paper" in await lab.say("resume --skip")
    why = await lab.say(f"why {doi(10)}")
    assert "As a citing paper: dropped" in why
    assert "cites “Quiet graphs" in why
    world.cite(11, "MOTHS", venue="Another Journal")
    assert await world.next() == {}


@both_engines
async def test_backing_up_moving_and_forgetting(world, lab, tmp_path):
    def everything(tx, address):
        rows = citations.latest(tx, address, 9), citations.watched_in(tx, address)
        return [*rows, citations.watches_of(tx, address), extras.waiting(tx, address)]

    await waiting(world)
    backups.back_up(lab.database, tmp_path / "copy.db")
    copy = Database(f"sqlite:///{tmp_path / 'restored.db'}")
    copy.migrate()
    backups.restore(tmp_path / "copy.db", copy)
    kept = await copy.read(everything, CHANNEL)
    copy.close()
    assert all(kept)
    assert kept == await lab.database.read(everything, CHANNEL)
    await lab.database.write(destinations.move, CHANNEL, "slack:C2")
    assert list(await world.next(to="slack:C2")) == [doi(10)]
    await lab.say("forget --yes", "slack:C2")
    assert not any(await lab.database.read(everything, "slack:C2"))


@both_engines
async def test_history_has_the_citing_papers_that_were_posted_here(world, lab):
    await world.watch()
    world.cite(10, "Moths at low tide")
    await world.check()
    assert "Nothing was posted" in await lab.say("history")
    lab.clock.advance(days=2)
    await lab.entries()
    for words in ("", "moths", "au:Marsh"):
        [found] = await lab.history(words)
        assert (found["id"], found["posted"][:10]) == (doi(10), str(world.today))
    assert await lab.history("moths", "slack:C2") == []


async def test_a_fault_in_ranking_citations_holds_up_no_paper(both, lab, scholar, monkeypatch):
    await lab.say("follow Di Reed --anyone")
    await both.watch()
    for number, title in ((10, "Moths"), (11, "Glaciers")):
        citing = paper(number, authors="Cy Marsh", title=title, abstract=f"All about {title}.")
        await lab.feed(citing)
        scholar.add(record(number, title, arxiv=citing.id, cites=[1]))
    await both.check()
    await lab.feed(paper(1, authors="Di Reed"))
    monkeypatch.setattr(section.scoring, "scores", lambda tx, to, papers: 1 / 0 if papers else {})
    assert len(await lab.entries()) == 3


async def test_a_cited_paper_that_was_retracted_says_so(world, lab):
    await waiting(world)
    await lab.database.write(papers.set_retracted, {GRAPHS.id: True})
    assert "cites “Retracted: Quiet graphs" in await lab.say("digest --preview")
