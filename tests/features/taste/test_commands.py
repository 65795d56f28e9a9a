"""`like`, `taste` and `similar`, and what they do to a digest."""

from contextlib import closing
from dataclasses import replace

import pytest

from bot.features.taste import examples
from bot.features.taste.examples import examples_of
from bot.features.taste.scoring import scores
from storage.database import Database
from storage.features import likes
from storage.features.likes import Like
from storage.follows import destinations, follows
from storage.papers import papers
from storage.records import Evidence
from storage.upkeep import backups, retention
from tests.features.taste.shelf import flat, ids, stock
from tests.lab import CHANNEL, text_of
from tests.support import both_engines


@pytest.fixture
def lab(offline_lab):
    return offline_lab


async def learnt(lab, to=CHANNEL):
    found = await lab.database.read(examples_of, to)
    return {
        (e.paper.id, e.voice, "less" if e.less else "weak" if e.weak else "more") for e in found
    }


@both_engines
async def test_a_like_orders_the_next_digest_here_only(lab, shelf):
    liked, day = shelf.one("yeast"), shelf.day(3)
    await stock(lab, liked)
    for to in (CHANNEL, "slack:C2"):
        await lab.ask("topic --in cs.LG", to)
    said = await lab.say(f"like https://arxiv.org/abs/{liked.id}v1", user="U1")
    assert said == f"More like “{liked.title}” from the next digest on."
    await lab.feed(*flat(day))
    entries = await lab.entries()
    assert {entry["id"] for entry in entries[:3]} == {each.id for each in day["yeast"]}
    assert entries[0]["reason"] == f"close to “{liked.title}”"
    elsewhere = await lab.entries(to="slack:C2")
    assert [entry["id"] for entry in elsewhere] == [each.id for each in flat(day)]


@both_engines
async def test_what_is_fetched_for_another_destination_changes_no_score(lab, shelf):
    liked, day = shelf.one("yeast"), flat(shelf.day(3))
    await lab.ask("topic --in cs.LG")
    await lab.feed(liked, *day)
    await lab.ask(f"like {liked.id}")
    destination = await lab.database.read(destinations.get, CHANNEL)
    before = await lab.database.read(scores, destination, day)
    await stock(lab, *shelf.some("yeast", 40))
    assert before and await lab.database.read(scores, destination, day) == before


async def test_with_nothing_to_learn_from_there_are_no_scores(lab, shelf):
    await lab.ask("topic --in cs.LG")
    destination = await lab.database.read(destinations.get, CHANNEL)
    assert await lab.database.read(scores, destination, shelf.some("bees", 2)) == {}
    assert "Nothing is liked here yet" in await lab.say("taste")


@both_engines
async def test_each_member_has_one_opinion_of_a_paper_and_can_take_it_back(lab, shelf):
    one, other = shelf.some("bees", 2)
    await stock(lab, one, other)
    await lab.ask("settings --editors admins")
    first = await lab.ask(f"like {ids([one, other])}", user="U1")
    assert "none is followed here yet" in text_of(first.cards)
    await lab.ask(f"like {one.id}", user="U2")
    await lab.ask(f"like {one.id} --less", user="U2")
    assert await learnt(lab) == {
        (one.id, "U1", "more"),
        (other.id, "U1", "more"),
        (one.id, "U2", "less"),
    }
    assert "You had said nothing of" in await lab.say(f"like {one.id} --undo", user="U3")
    await lab.press(first.cards, "Undo", user="U1")
    assert await learnt(lab) == {(one.id, "U2", "less")}


@pytest.mark.parametrize(
    "command", ["like 2611.00001 --undo --everyone", "taste --clear --everyone"]
)
async def test_only_an_admin_takes_back_others_likes(lab, shelf, command):
    await stock(lab, shelf.one("bees"))
    for to in (CHANNEL, "slack:C2"):
        await lab.ask("like 2611.00001", to, user="U1")
    assert "Only workspace admins" in await lab.say(command, user="U2")
    assert await lab.say("taste --clear", user="U2", admin=True) == "There was nothing to clear."
    assert len(await learnt(lab)) == 1
    await lab.ask(command, user="U2", admin=True)
    assert (len(await learnt(lab)), len(await learnt(lab, "slack:C2"))) == (0, 1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("like", "is missing"),
        ("like ,", "Say which paper"),
        ("like bees", "is not an arXiv id"),
        ("like 2611.09999", "not in my index"),
        ("like 2611.00001 --everyone", "--everyone goes with --undo"),
        ("similar 2611.00001 2611.00002", "Give one"),
    ],
)
async def test_a_mistake_is_named_and_nothing_is_stored(lab, shelf, command, cause):
    await stock(lab, shelf.one("bees"))
    reply = await lab.ask(command)
    assert cause in text_of(reply.cards)
    assert reply.exit_status
    assert await lab.database.read(destinations.get, CHANNEL) is None


async def test_one_unknown_id_does_not_lose_the_others(lab, shelf):
    await stock(lab, shelf.one("bees"))
    assert "2611.09999 is not in my index" in await lab.say("like 2611.00001 2611.09999")
    assert await learnt(lab) == {("2611.00001", "", "more")}


@both_engines
async def test_followed_peoples_papers_count_unless_rejected_or_astray(lab, shelf):
    known, earlier, rejected, disliked = shelf.some("glass", 4, authors="Ada Quill")
    astray = shelf.one("bees", authors="Ada Quill", categories=("q-bio.PE",))
    await stock(lab, known)
    await lab.ask(f"follow Ada Quill --paper {known.id}")
    await stock(lab, earlier, rejected, disliked, astray)
    await lab.ask(f"like {disliked.id} --less")
    (follow,) = await lab.database.read(follows.of, CHANNEL)
    found = [earlier.id, rejected.id, disliked.id, astray.id, "2611.09999"]
    await lab.database.write(follows.add_evidence, follow.id, Evidence.HISTORY, found)
    await lab.database.write(follows.add_evidence, follow.id, Evidence.REJECTED, [rejected.id])
    assert await learnt(lab) == {
        (known.id, "Ada Quill", "weak"),
        (earlier.id, "Ada Quill", "weak"),
        (disliked.id, "", "less"),
    }


async def test_a_channel_starts_warm_from_the_people_it_follows(lab, shelf):
    hers, day = shelf.one("maps", authors="Ada Quill"), shelf.day(3)
    await stock(lab, hers)
    await lab.ask(f"follow Ada Quill --paper {hers.id}")
    await lab.ask("topic --in cs.LG")
    await lab.feed(*flat(day))
    entries = await lab.entries()
    assert {entry["id"] for entry in entries[:3]} == {each.id for each in day["maps"]}
    assert entries[0]["reason"] == f"close to Ada Quill's “{hers.title}”"
    assert "1 paper by 1 followed person." in await lab.say("taste")


@both_engines
async def test_past_the_limits_the_busiest_members_oldest_likes_give_way(lab, shelf, monkeypatch):
    monkeypatch.setattr(examples, "MOST_LIKES", 4)
    monkeypatch.setattr(likes, "MOST_PER_MEMBER", 6)
    rare, many = shelf.one("bees"), shelf.some("tides", 8)
    await stock(lab, rare, *many)
    await lab.ask(f"like {rare.id}", user="U1")
    await lab.ask(f"like {ids(many)}", user="U2")
    assert {id for id, *_ in await learnt(lab)} == {each.id for each in (rare, *many[-3:])}
    assert "7 liked papers from 2 members (4 in use)" in await lab.say("taste")


@both_engines
async def test_another_feature_adds_likes_without_overruling_a_member(lab, shelf):
    voted, disliked = shelf.some("bees", 2)
    await stock(lab, voted, disliked)
    await lab.ask(f"like {disliked.id} --less", user="U1")
    votes = [Like("U1", voted.id), Like("U1", disliked.id)]
    await lab.database.write(likes.add, CHANNEL, votes, "vote")
    assert await learnt(lab) == {(voted.id, "U1", "more"), (disliked.id, "U1", "less")}
    await lab.database.write(likes.remove, CHANNEL, "U1", [voted.id, disliked.id], "vote")
    assert await learnt(lab) == {(disliked.id, "U1", "less")}


@both_engines
async def test_likes_outlive_retention_and_a_restore_but_not_forget(lab, shelf, tmp_path):
    liked, other = shelf.some("bees", 2)
    await stock(lab, liked, other)
    await lab.ask(f"like {liked.id}", user="U1")
    lab.clock.advance(days=400)
    await lab.database.write(retention.unpin_referenced)
    await lab.database.write(retention.expire_metadata, lab.clock.now())
    assert list(await lab.database.read(papers.latest, [liked.id, other.id])) == [liked.id]

    backups.back_up(lab.database, tmp_path / "backup.db")
    with closing(Database(f"sqlite:///{tmp_path / 'restored.db'}")) as restored:
        restored.migrate()
        backups.restore(tmp_path / "backup.db", restored)
        (example,) = await restored.read(examples_of, CHANNEL)
    assert (example.paper.title, example.voice) == (liked.title, "U1")

    await lab.ask("forget --yes")
    assert await lab.database.read(likes.tally, CHANNEL) == {}


@both_engines
async def test_taste_tells_the_interests_and_only_the_askers_own_likes(lab, shelf):
    bees, glass, chess = shelf.some("bees", 4), shelf.some("glass", 2), shelf.one("chess")
    await stock(lab, *bees, *glass, chess, *flat(shelf.day()))
    await lab.ask(f"like {ids(bees)}", user="U1")
    await lab.ask(f"like {ids(glass)}", user="U2")
    await lab.ask(f"like {chess.id} --less", user="U2")
    shared, _, own = (await lab.say("taste", user="U2")).partition("Your latest")
    assert "6 liked papers from 2 members; 1 disliked paper." in shared
    assert shared.index("4 papers, such as") < shared.index("2 papers, such as")
    assert f"Fewer like {chess.title}" in own
    assert not any(each.id in own for each in bees)


@both_engines
async def test_similar_gives_the_closest_papers_and_no_others(lab, shelf):
    day = shelf.day(4)
    asked, *others = day["bees"]
    twin = replace(asked, id="2611.09000", title="A sequel")
    gone = replace(asked, id="2611.09001", withdrawn=True)
    alone = shelf.one("bees", title="Zebra", abstract="Stripes.", categories=("q-bio.PE",))
    await stock(lab, twin, gone, alone, *flat(day))
    shown = [card.title for card in (await lab.ask(f"similar {asked.id}")).cards[1:]]
    assert shown[0] == "A sequel"
    assert set(shown[1:]) == {each.title for each in others}
    assert await lab.say(f"similar {alone.id}") == "No stored paper is close to “Zebra”."


async def test_a_like_does_not_make_a_member_the_channels_owner(lab, shelf):
    await stock(lab, shelf.one("bees"))
    await lab.ask("like 2611.00001", user="U1", workspace="T1")
    destination = await lab.database.read(destinations.get, CHANNEL)
    assert (destination.owner, destination.workspace) == ("", "T1")
