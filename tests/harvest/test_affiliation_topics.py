"""`topic aff:`: a paper waits for its page, and comes once if that shows a match."""

from datetime import timedelta

import pytest

from bot.service import page_reading
from bot.service.once import run_once
from tests.lab import paper, text_of
from tests.support import both_engines

HARBOUR = "Reef Lab, Department of Physics, Harbour University, Port Ash, Chile"
TIDE = "Tidewell, Oslo"


@pytest.fixture(autouse=True)
def _reading(lab):
    lab.read_pages()


def announce(lab, number, place=None, **fields):
    new = paper(number, **fields)
    lab.arxiv.publish(new)
    if place is not None:
        lab.arxiv.add_page(new, affiliations={"Bo Fenn": place})
    return new.id


async def poll(lab):
    await lab.harvest()
    await page_reading.read_waiting(lab.resources)


async def posted(lab, options=""):
    return sorted(int(id[-5:]) for id, _, _ in await lab.digest(options))


@pytest.mark.parametrize(
    ("typed", "expected", "pages"),
    [
        ("aff:Harbour University --in cs.LG", [1, 2, 6], 5),
        ('aff:"reef lab" cat:cs.LG', [1, 2], 6),
        ("moths aff:Harbour --in cs.LG", [2], 1),
        ("aff:Harbour -moths --in cs.LG", [1, 6], 4),
        ("aff:Tidewell OR moths --in cs.LG", [2, 3], 5),
        ("cs.LG -aff:Harbour", [3, 4, 5], 6),
        ("aff:caches --in cs.LG", [], 6),
    ],
)
async def test_it_combines_like_the_other_fields(lab, typed, expected, pages):
    assert "A paper with no page" in await lab.say(f"topic {typed}")
    announce(lab, 1, HARBOUR)
    announce(lab, 2, HARBOUR, title="Moths")
    announce(lab, 3, TIDE)
    announce(lab, 4)
    announce(lab, 5, "", abstract="We thank Harbour University.")
    announce(lab, 6, authors="Cy Marsh (Harbour University)")
    announce(lab, 7, HARBOUR, categories=("math.AG",))
    await poll(lab)
    assert len(lab.arxiv.pages_asked()) == pages  # the digest may ask for more, for its cards
    assert await posted(lab) == expected


@both_engines
async def test_a_page_that_comes_after_the_digest_brings_its_paper_once(lab):
    await lab.say("topic aff:Harbour --in cs.LG")
    late, absent = announce(lab, 1, HARBOUR), announce(lab, 2)
    lab.arxiv.fail("html", status=500, when=lambda request: late in request.path)
    assert "0 for your follows" in str(await lab.harvest())
    await poll(lab)
    assert await posted(lab) == []
    assert "waiting for its page" in await lab.say(f"why {late}")
    assert "no affiliation could be read" in await lab.say(f"why {absent}")
    for expected in ([1], []):
        lab.clock.advance(days=1)
        await poll(lab)
        assert await posted(lab) == expected


async def test_a_paper_that_a_followed_person_brought_does_not_come_again(lab):
    await lab.say("topic aff:Harbour --in cs.LG")
    await lab.say("follow Ada Quill --anyone")
    announce(lab, 1, HARBOUR)
    lab.arxiv.fail("html", status=500)
    await poll(lab)
    assert await posted(lab) == [1]
    lab.clock.advance(days=1)
    await poll(lab)
    assert await posted(lab) == []


async def test_a_catch_up_posts_no_candidate_before_its_page_is_read(lab):
    announce(lab, 1, HARBOUR)
    announce(lab, 2, TIDE)
    await poll(lab)
    await lab.say("topic aff:Harbour --in cs.LG")
    assert await posted(lab, "--since 3d") == []
    await poll(lab)
    assert await posted(lab, "--since 3d") == [1]
    assert await posted(lab) == []


async def test_skipping_what_waits_skips_the_unread_too(lab):
    await lab.say("topic aff:Harbour --in cs.LG")
    await lab.say("pause")
    announce(lab, 1, HARBOUR)
    await lab.harvest()
    await lab.say("resume --skip")
    await poll(lab)
    assert await posted(lab) == []


async def test_a_page_that_never_comes_is_given_up(lab):
    await lab.say("topic aff:Harbour --in cs.LG")
    unread = announce(lab, 1, HARBOUR)
    await lab.harvest()
    lab.clock.advance(days=15)
    announce(lab, 2)
    await lab.harvest()
    assert "no affiliation could be read" in await lab.say(f"why {unread}")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("topic aff:Harbour", "needs a category"),
        ("topic (aff:Harbour cs.LG) OR aff:Tidewell", "needs a category"),
        ("search aff:Harbour", "Only a topic"),
    ],
)
async def test_it_is_refused_without_a_category(lab, command, advice):
    assert advice in await lab.say(command)


async def test_one_round_for_cron_reads_the_page_and_posts_its_paper(lab):
    await lab.say("topic aff:Harbour --in cs.LG")
    new = announce(lab, 1, HARBOUR)
    assert await run_once(lab.resources, lab.outbox, {}, timedelta(days=180))
    assert lab.chat.ids() == [new]


async def test_status_counts_the_papers_that_wait_for_their_pages(lab):
    await lab.say("topic aff:Harbour --in cs.LG")
    announce(lab, 1, HARBOUR)
    await lab.harvest()
    assert "Not yet checked for aff: topics: 1 paper." in await lab.say("status")
    await poll(lab)
    status = (await lab.ask("status")).data
    assert status["pages"]["unchecked"] == 0


async def test_with_pages_off_no_paper_waits_for_one(lab):
    await lab.resources.pages.close()
    object.__setattr__(lab.resources, "pages", None)
    await lab.say("topic cs.LG -aff:Harbour")
    announce(lab, 1)
    await lab.harvest()
    assert await posted(lab) == [1]


async def test_a_pick_on_one_line_names_its_institution(lab):
    await lab.ask("topic aff:Harbour --in cs.LG")
    for number in range(1, 13):
        announce(lab, number, HARBOUR)
    await poll(lab)
    await lab.digest()
    assert "Quill, Fenn · Harbour University · 2611." in text_of(lab.chat.cards())
