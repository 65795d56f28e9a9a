import json
from datetime import date

import pytest

from bot.messages import Call
from storage.sql import batches
from tests.lab import paper, text_of
from tests.people import PHYSICS, VISION, made_up_names

ANN = {"user": "U1"}
ORCID = "0000-0002-1825-0097"


async def listed(lab, to="slack:C1"):
    return [follow["name"] for follow in json.loads(await lab.say("list --json", to))["follows"]]


async def test_following_shows_latest_papers_and_offers_a_catch_up(lab):
    lab.arxiv.publish(paper("2606.00001"), day=date(2026, 6, 2))
    await lab.feed((paper(), "new"))
    reply = await lab.ask("follow Ada Quill", timezone="Asia/Tokyo", **ANN)
    said = text_of(reply.cards)
    assert said.index("2611.00001") < said.index("2606.00001")
    assert "Next digest: Thu 5 Nov 09:00 JST" in said
    assert "WHICH" not in said
    assert await lab.digest() == []
    await lab.press(reply.cards, "Catch up on 14 days", **ANN)
    assert lab.chat.ids() == ["2611.00001"]
    assert await lab.digest("--since 14d") == []


async def test_following_again_in_another_spelling_changes_and_fetches_nothing(lab):
    await lab.ask("follow Inés Díaz", **ANN)
    assert "Already following Inés Díaz" in await lab.say("follow diaz, ines", **ANN)
    assert await listed(lab) == ["Inés Díaz"]
    assert len(lab.chat.posts) == len(lab.arxiv.requests) == 1


async def test_following_works_while_arxiv_refuses(lab):
    lab.arxiv.fail(status=503, times=None)
    reply = await lab.ask("follow Ada Quill; Bo Fenn;")
    assert reply.exit_status == 0
    assert "could not fetch their history" in text_of(reply.cards)
    assert await listed(lab) == ["Ada Quill", "Bo Fenn"]


async def test_a_channel_that_cannot_be_posted_in_hears_so_now(offline_lab):
    offline_lab.chat.forbidden.add("C1")
    for asked in ("follow Ada Quill", "topic tides", "import Bo Fenn; Cy Marsh"):
        assert "Invite me to the channel." in await offline_lab.say(asked, **ANN)
    assert len(await listed(offline_lab)) == 4


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("follow ;", "name is missing"),
        ("follow Ada Quill; 123", "no name"),
        ("follow Ada Quill and Bo Fenn", "semicolons between names: Ada Quill; Bo Fenn"),
        ("follow Ada Quill, Bo Fenn, and Cy Marsh", "Ada Quill; Bo Fenn; Cy Marsh"),
        ("follow Ada Quill; Bo Fenn --as Both", "one person"),
        ("follow Ada Quill --in cs.XL", "not an arXiv category"),
        ("follow Ada Quill --paper soon", "not an arXiv id"),
        ("follow 0000-0002-1825-0098", "check digit"),
        (f"follow {ORCID}", "no author page"),
        ("topic", "a phrase or a category"),
        ("topic --in q-bio.NX", "Did you mean q-bio.NC"),
    ],
)
async def test_a_refused_follow_adds_nobody(lab, asked, told):
    reply = await lab.ask(asked, **ANN)
    assert (reply.exit_status, await listed(lab), lab.chat.posts) == (2, [], [])
    assert told in text_of(reply.cards)


async def test_a_comma_between_two_full_names_gets_a_hint(offline_lab):
    assert "semicolon" in await offline_lab.say("follow Ada Quill, Bo Fenn")
    for name in ("Tom Reed, Jr.", "van der Berg, Jan", "The Nimbus and Cirrus Sky Collaboration"):
        said = await offline_lab.say(f"follow {name}")
        assert said.startswith("Following")
        assert "semicolon" not in said


async def test_categories_narrow_a_follow(offline_lab):
    await offline_lab.ask("follow Ada Quill --anyone --in math")
    await offline_lab.feed((paper(1), "new"), (paper(2, categories=("cs.LG", "math.PR")), "new"))
    assert await offline_lab.digest() == [("2611.00002", 1, "new")]


@pytest.mark.parametrize("typed", [ORCID, f"https://orcid.org/{ORCID}", "arxiv.org/a/wang_w_1"])
async def test_an_author_page_says_who_is_meant(lab, namesakes, typed):
    for page in (ORCID, "wang_w_1"):
        lab.arxiv.add_author_page(page, "Wei Wang", [paper("2605.00001", **VISION)])
    said = await lab.say(f"follow {typed}")
    assert "Following Wei Wang" in said
    assert "WHICH" not in said
    await lab.feed((paper(1, **VISION), "new"), (paper(2, **PHYSICS), "new"))
    assert [(e["id"], e["sure"]) for e in await lab.entries()] == [("2611.00001", True)]


async def test_two_namesakes_are_followed_under_labels(lab, namesakes):
    await lab.ask("follow Wei Wang --as Vision Wei --paper 2605.00001")
    await lab.ask("follow Wei Wang --as Physics Wei --paper 2606.00001")
    await lab.feed((paper(1, **VISION), "new"), (paper(2, **PHYSICS), "new"))
    assert [(e["id"], e["follows"]) for e in await lab.entries()] == [
        ("2611.00001", ["Vision Wei"]),
        ("2611.00002", ["Physics Wei"]),
    ]
    assert "already stands for" in await lab.say("follow Bo Fenn --as Vision Wei")
    assert "Say which" in await lab.say("unfollow Wei Wang")
    await lab.ask("unfollow vision wei")
    assert await listed(lab) == ["Physics Wei"]


async def test_a_paper_without_the_name_is_no_evidence(lab, namesakes):
    lab.arxiv.publish(paper())
    said = await lab.say("follow Wei Wang --as Ours --paper 2611.00001")
    assert "2611.00001 does not list Wei Wang" in said
    assert "WHICH WEI WANG" in said


async def test_unfollowing_is_all_or_nothing_and_drops_what_waits(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill; Bo Fenn --anyone")
    await lab.feed((paper(), "new"))
    assert "Did you mean Bo Fenn?" in await lab.say("unfollow Ada Quill; Bo Fen")
    assert await listed(lab) == ["Ada Quill", "Bo Fenn"]
    await lab.ask("unfollow quill, ada; BO FENN")
    assert await listed(lab) == await lab.digest() == []


async def test_the_list_is_paged_in_chat_only(offline_lab):
    names = made_up_names(90)
    await offline_lab.ask(Call.of("follow", name=";".join(names)))
    assert (await offline_lab.say("list")).count("Kim ") == 90
    pages = [await offline_lab.say(f"list --page {n}", **ANN) for n in (1, 2, 3)]
    assert [page.count("Kim ") for page in pages] == [40, 40, 10]
    assert all(name in "".join(pages) for name in names)


async def test_a_topic_states_its_rate_and_the_overflow_is_one_click_away(offline_lab):
    lab = offline_lab
    await lab.feed((paper(1), "new"), (paper(2, title="Tidal cache surveys"), "new"))
    assert "about 5 papers a week" in await lab.say("topic tidal-cache -survey", **ANN)
    await lab.feed(*((paper(n), "new") for n in range(10, 35)))
    assert len(await lab.digest()) == 20
    rest = await lab.press(lab.chat.cards(), "More on topics", **ANN)
    assert len({*lab.chat.ids(), *(card.tag.split()[0] for card in rest.cards if card.tag)}) == 25
    assert "No longer" in await lab.say("unfollow tidal caches -survey", **ANN)


async def test_a_topics_rate_counts_every_batch_of_papers(offline_lab, monkeypatch):
    monkeypatch.setattr("bot.features.follows.topic.batches", lambda ids: batches(ids, 2))
    await offline_lab.feed(*((paper(n), "new") for n in range(1, 4)))
    assert "about 15 papers a week" in await offline_lab.say("topic tidal-cache", **ANN)


async def test_a_category_is_a_topic_too(offline_lab):
    await offline_lab.ask("topic --in Q-BIO.nc")
    cross_listed = paper(2, categories=("cs.LG", "q-bio.NC"))
    await offline_lab.feed((paper(1), "new"), (cross_listed, "new"))
    assert await offline_lab.digest() == [("2611.00002", 1, "new")]
    assert "No longer following q-bio.NC" in await offline_lab.say("unfollow q-bio.nc")
