"""What the papers' own pages bring to both chats, through a real `byline run`."""

import json
from dataclasses import replace

from storage.outbox import extras
from storage.papers import pages
from tests.people import VISION


async def pages_read(site, *papers):
    wanted = [(paper.id, paper.version) for paper in papers]
    await site.until(
        lambda tx: not any(pages.unsettled(tx, wanted) or pages.askers(tx, one) for one in wanted)
    )


async def test_a_revision_says_what_changed_in_its_body(site):
    first = site.earlier("Ada Quill, Bo Fenn")
    second = replace(first, version=2)
    site.arxiv.add_page(first, sections=["Introduction", "Method"])
    site.arxiv.add_page(second, sections=["Introduction", "Method", "Failure Cases"])
    await site.start()
    await site.both(lambda room: room.ask("follow Ada Quill --anyone"))
    await site.discord.ask("schedule instant")
    await site.announce(second)
    await site.discord.posted(first.id)
    await pages_read(site, first, second)
    await site.pass_slot()
    for room in site.rooms:
        assert "Failure Cases" in (await room.posted(first.id)).text
    assert sorted(site.arxiv.pages_asked()) == [f"{first.id}v1", f"{first.id}v2"]


async def test_an_affiliation_releases_a_paper_that_was_held_back(site):
    known = site.earlier(**VISION)
    new = site.paper(**VISION | {"authors": "Wei Wang, Dov Marsh"})
    for paper in (known, new):
        site.arxiv.add_page(paper, affiliations={"Wei Wang": "University of Tarn"})
    site.arxiv.fail("html", hang=True, times=None, when=lambda asked: new.id in asked.path)
    await site.start()
    await site.both(lambda room: room.ask(f"follow Wei Wang --paper {known.id}"))
    await site.announce(new)
    await site.pass_slot()
    assert [room.showing(new.id) for room in site.rooms] == [[], []]

    site.arxiv.heal()
    await pages_read(site, known, new)
    await site.pass_slot()
    await site.pass_slot()
    for room in site.rooms:
        [digest] = room.showing(new.id)
        assert "University of Tarn" in digest.text


async def test_a_citation_comes_once_with_its_sentence(site):
    ours = site.earlier("Ada Quill", title="Sparse probes for long random walks")
    citing = site.paper("Di Reed, Eva Moss")
    sentence = "Unlike the sparse probes of Quill {}, we need no samples."
    site.arxiv.add_page(citing, references=[(f"A. Quill. {ours.title}. Tides, 2025.", sentence)])
    await site.start()
    await site.both(lambda room: room.ask(f"citations {ours.id}"))
    await site.announce(citing)
    addresses = [f"{room.platform}:{room.channel}" for room in site.rooms]
    await site.until(lambda tx: all(extras.waiting(tx, address, False) for address in addresses))
    await site.pass_slot()
    await site.restart()
    await site.command("poll")
    await site.pass_slot()
    for room in site.rooms:
        [digest] = room.showing(citing.id)
        assert sentence.format("[1]") in digest.text
    assert site.arxiv.pages_asked().count(f"{citing.id}v1") == 1


async def test_a_card_shows_its_figure_and_survives_one_that_fails(site):
    shown, broken = site.earlier("Ada Quill"), site.earlier("Bo Fenn")
    site.arxiv.add_page(shown, figure="x1.png", licence="CC BY 4.0")
    site.arxiv.add_page(broken, figure="missing.png", licence="CC BY 4.0")
    await site.start()
    for paper in (shown, broken):
        await site.slack.ask(f"paper {paper.id}")
        await pages_read(site, paper)
    address = f"https://arxiv.org/html/{shown.id}v1/x1.png"
    for room, image in zip(site.rooms, ('"image_url": ', '"image": {"url": '), strict=True):
        answer = await room.ask(f"paper {shown.id}")
        assert "Ada Quill, CC BY 4.0" in answer.text
        assert f'{image}"{address}"' in json.dumps([each.body for each in answer.messages])
        assert broken.abstract in (await room.ask(f"paper {broken.id}")).text
    refusals = site.slack.chat.refusals
    assert refusals
    assert all("downloading image failed" in str(refusal) for refusal in refusals)
    refusals.clear()


async def test_a_pages_text_pings_links_and_formats_nothing(site):
    loud = "<!here> @everyone *a* [b](c) <@1>"
    first = site.earlier("Ada Quill", title="Sparse probes for long random walks")
    second, citing = replace(first, version=2), site.paper("Di Reed")
    place = {"Ada Quill": "Tarn <!here> *a* ||b|| University"}
    site.arxiv.add_page(first, sections=["Method"])
    site.arxiv.add_page(
        second, sections=["Method", loud], affiliations=place, figure="x1.png", licence=f"CC {loud}"
    )
    sentence = f"As {{}} says, {loud} is at https://evil.example/x today."
    site.arxiv.add_page(citing, references=[(f"arXiv:{first.id}", sentence)])
    await site.start()
    await site.both(lambda room: room.ask("follow Ada Quill --anyone"))
    await site.both(lambda room: room.ask(f"citations {first.id}"))
    await site.announce(second, citing)
    addresses = [f"{room.platform}:{room.channel}" for room in site.rooms]
    await site.until(lambda tx: all(extras.waiting(tx, address, False) for address in addresses))
    await pages_read(site, first, second)
    await site.pass_slot()
    for room in site.rooms:
        digest = await room.posted(citing.id)
        answers = [await room.ask(f"{command} {first.id}") for command in ("paper", "diff")]
        messages = [*room.messages(), *(each for one in answers for each in one.messages)]
        sent = list(_formatted([each.body for each in messages]))
        for live in ("<!here>", "@everyone", "*a*", "[b](c)", "<@1>", "||b||", "https://evil"):
            assert not any(live in text for text in sent)
        assert all("here" in each.text for each in (digest, *answers))


def _formatted(body):
    """Yield the strings in which a platform reads markup. Rich text and menus are plain."""
    if isinstance(body, dict):
        if body.get("type") not in ("rich_text", "plain_text") and "options" not in body:
            yield from _formatted(list(body.values()))
    elif isinstance(body, list):
        for each in body:
            yield from _formatted(each)
    elif isinstance(body, str):
        yield body
