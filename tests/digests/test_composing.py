from dataclasses import replace

import pytest

from bot.messages import Call
from tests.lab import paper, text_of
from tests.support import both_engines

pytestmark = both_engines


@pytest.fixture
async def following(offline_lab):
    await offline_lab.ask("follow Ada Quill --anyone")
    return offline_lab


async def test_waiting_versions_merge_into_one_revision_from_the_first(following):
    await following.feed(paper(1, title="Tidal Caches"))
    await following.digest()
    await following.feed(paper(1, 2, title="Interim"))
    await following.feed(paper(1, 3, "Ada Quill, Bo Fenn, Cy Moss", title=r"L\'evy Caches"))
    assert await following.entries() == [
        {
            "id": "2611.00001",
            "version": 3,
            "kind": "revised",
            "title": "Lévy Caches",
            "authors": ["Ada Quill", "Bo Fenn", "Cy Moss"],
            "follows": ["Ada Quill"],
            "sure": True,
            "url": "https://arxiv.org/abs/2611.00001",
            "gist": "We show that they also ebb.",
            "summary": None,
            "institutions": None,
            "code": None,
            "changes": {
                "from_version": 1,
                "old_title": "Tidal Caches",
                "authors_added": ["Cy Moss"],
                "authors_removed": [],
                "abstract_changed": False,
                "venue": None,
                "note": None,
                "body": None,
            },
        }
    ]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([paper(1, 2)], (2, "new")),
        ([paper(1, journal_ref="J. Tides 4")], (1, "new")),
        ([paper(1, 2, withdrawn=True)], (2, "withdrawn")),
        ([paper(1, 2, withdrawn=True), paper(1, 3)], (3, "new")),
    ],
)
async def test_the_weightiest_waiting_change_that_is_still_true_wins(following, later, expected):
    for listed in (paper(1), *later):
        await following.saved_harvest(listed)
    assert await following.digest() == [("2611.00001", *expected)]


async def test_one_entry_names_every_follow_and_the_best_followed_paper_leads(following):
    await following.ask("import Bo Fenn; Cy Moss --anyone --group Our lab")
    await following.feed(paper(1, authors="Ada Quill"), paper(2, 1, "Ada Quill, Bo Fenn, Cy Moss"))
    first, second = await following.entries()
    assert (first["follows"], second["id"]) == (["Ada Quill", "Bo Fenn", "Cy Moss"], "2611.00001")
    assert "for Our lab" in text_of(following.chat.cards())


async def test_sections_run_from_new_papers_to_the_quiet_line(following):
    await following.saved_harvest(*(paper(n) for n in range(1, 5)))
    await following.digest()
    following.chat.posts.clear()
    await following.saved_harvest(
        paper(1, 2),
        paper(2, 2, comments="Accepted at ICML 2026"),
        paper(3, journal_ref="J. Tides 4 (2026)"),
        paper(4, 2, withdrawn=True),
        paper(5),
    )
    await following.digest()
    [(_, post)] = following.chat.posts
    assert post.headline == "Wed 4 Nov · 1 new, 1 withdrawn, 1 published, 2 revised"
    assert [c.heading for c in post.cards] == [
        "PEOPLE YOU FOLLOW",
        *[""] * 3,
        "MINOR REVISIONS",
        "",
    ]
    assert "withdrawn" in text_of(post.cards[1:2])
    assert "We show that they also ebb." in text_of(post.cards[:1])
    assert "J. Tides 4" in text_of(post.cards[2:3])
    assert "accepted at ICML 2026" in text_of(post.cards[3:4])
    assert text_of(post.cards[4:5]) == "MINOR REVISIONS\nTidal caches, part 001 (2611.00001v2)"


async def test_a_long_author_list_keeps_whole_names_and_the_followed_one(following):
    crowd = ["Anne-Lise Moreau-Kent", *["Cy Moss"] * 1500, "Ada Quill", *["Bo Fenn"] * 1498]
    await following.feed(paper(1, authors=", ".join(crowd)))
    await following.digest()
    shown = "Anne-Lise Moreau-Kent, Cy Moss, Cy Moss … Ada Quill and 2,996 more"
    assert shown in text_of(following.chat.cards())


@pytest.mark.parametrize(("setting", "posted"), [("all", 4), ("major", 3), ("none", 1)])
async def test_a_channel_chooses_its_revisions(following, setting, posted):
    await following.feed(paper(1), paper(2))
    await following.digest()
    await following.ask("follow Ada Quill --anyone", "slack:C2")
    await following.ask(f"settings revisions {setting}")
    await following.feed(paper(1, 2), paper(2, 2, title="Retitled"), paper(3, 2), paper(4))
    assert len(await following.digest()) == posted
    assert len(await following.digest(to="slack:C2")) == 4


async def test_the_compact_layout_has_one_line_a_paper(following):
    await following.ask("settings --layout compact")
    await following.feed(paper(1))
    await following.digest()
    card, _ = following.chat.cards()
    assert (len(card.lines), card.buttons, card.more) == (1, (), ())


async def test_earlier_versions_are_fetched_once_in_one_request(lab):
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.publish(paper(1, title="Before"), paper(2), paper(3, authors="Cy Moss"))
    await lab.feed(paper(1, 2), paper(2, 2), paper(3, 2, "Cy Moss"))
    lab.arxiv.requests.clear()
    await lab.entries("--preview")
    assert (await lab.entries())[0]["changes"]["old_title"] == "Before"
    assert [r.params["id_list"] for r in lab.arxiv.requests] == ["2611.00001v1,2611.00002v1"]


async def test_without_the_earlier_version_the_digest_does_not_claim_sameness(lab):
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.fail(status=429, times=None)
    await lab.feed(paper(1, 2))
    assert (await lab.entries())[0]["changes"] is None
    assert "part 001 (2611.00001v2)\n" in text_of(lab.chat.cards())


async def test_a_preview_keeps_everything_pending(following):
    await following.feed(paper(1))
    assert await following.digest("--preview") == await following.digest() != []
    assert following.chat.ids() == ["2611.00001"]


async def test_a_catch_up_adds_only_what_never_came_in_that_period(offline_lab):
    lab = offline_lab
    await lab.feed(paper(1))
    lab.clock.advance(days=20)
    await lab.feed(paper(2), paper(3))
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper(3, 2))
    assert await lab.digest() == [("2611.00003", 2, "revised")]
    assert await lab.digest("--since 14d --preview") == [("2611.00002", 1, "new")]
    assert await lab.digest() == []
    assert await lab.digest("--since 14d") == [("2611.00002", 1, "new")]
    await lab.ask("unfollow Ada Quill")
    await lab.ask("follow Bo Fenn --anyone")
    assert await lab.digest("--since 14d") == []


async def test_a_member_is_mentioned_only_for_their_own_new_paper(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone --this-is-me", user="U1")
    await lab.feed(paper(1), paper(2, 2))
    await lab.digest()
    mentions = [
        (c.tag, s.mention) for c in lab.chat.cards() for r in c.lines for s in r if s.mention
    ]
    assert mentions == [("2611.00001 · cs.LG", "U1")]


async def test_topics_come_after_people_capped_and_the_rest_is_a_click_away(following):
    await following.ask("topic --in q-bio.NC")
    await following.ask(Call.of("topic", phrase="neural oscillation -mouse"))
    other = paper(1, authors="Cy Moss", categories=("q-bio.NC",))
    await following.feed(
        *(replace(other, id=f"2611.{n:05}") for n in range(1, 31)),
        paper(40, authors="Cy Moss", title="Neural-oscillations"),
        paper(41, authors="Cy Moss", title="Neural oscillations of the mouse"),
        paper(42, 2, "Cy Moss", title="Neural oscillations again"),
        paper(50),
    )
    ids = [entry[0] for entry in await following.digest()]
    assert (len(ids), ids[0], ids[1]) == (21, "2611.00050", "2611.00040")
    assert "11 more papers on your topics" in text_of(following.chat.cards())
    more = await following.press(following.chat.cards(), "More on topics")
    assert "11 topic papers" in text_of(more.cards)
    assert "about 10 papers a week" in await following.say("topic neural oscillation")
