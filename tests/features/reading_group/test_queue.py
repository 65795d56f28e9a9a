"""The queue, its votes and presenters, and the list that is kept up to date."""

import asyncio
from contextlib import closing

import pytest
from sqlalchemy import func, select

from bot.chat.discord import render as discord
from bot.chat.slack import blocks as slack
from bot.features.reading_group.views import home
from bot.messages import Call
from storage import tables
from storage.database import Database
from storage.features import likes, reading_groups
from storage.follows import destinations
from storage.upkeep import backups, retention
from tests.features.reading_group.room import NEAP, PHONON, SPRING, pinged, reach, read, said, tally
from tests.lab import CHANNEL, paper, text_of
from tests.support import both_engines


async def liked(lab):
    found = await lab.database.read(likes.in_turns, CHANNEL, 100)
    return {(like.member, like.paper_id) for like in found if not like.less}


@both_engines
async def test_each_member_has_one_vote_for_each_paper_whoever_may_edit(lab):
    await lab.ask("settings editors admins")
    await lab.ask(f"queue {NEAP} https://arxiv.org/pdf/{SPRING}v1 {PHONON}", user="U1")
    votes = [("U1", SPRING), ("U1", SPRING), ("U2", SPRING), ("U2", "phon"), ("U3", NEAP)]
    await asyncio.gather(*(lab.ask(f"vote {asked}", user=user) for user, asked in votes))
    await lab.ask(f"vote {NEAP} --undo", user="U3")
    assert "had not voted" in await lab.say(f"vote {SPRING} --undo", user="U3")
    assert "already in the queue, with 2" in await lab.say(f"queue {SPRING}", user="U3")
    assert await tally(lab) == [(SPRING, 2), (PHONON, 1), (NEAP, 0)]
    assert await tally(lab, "slack:C2") == []
    first = f'{{"queue": [{{"id": "{SPRING}", "title": "Spring tides", "votes": 2}}, '
    assert (await lab.say("queue --json")).startswith(first)


async def test_a_paper_is_queued_from_a_digest_s_card_and_from_its_own(lab):
    await lab.ask("follow Cy Moss --anyone")
    await lab.feed(paper(4, authors="Cy Moss"))
    await lab.digest()
    await lab.press(lab.chat.cards(), "Queue", user="U1")
    for call in (Call.of("paper", id=NEAP), Call.of("share", id=SPRING)):
        card = await lab.ask(call, user="U1")
        await lab.press(card.cards, "Queue", user="U1")
    assert [paper_id for paper_id, _ in await tally(lab)] == ["2611.00004", NEAP, SPRING]


async def test_a_doi_stands_for_its_paper(lab):
    await lab.saved_harvest(paper(4, doi="10.1234/Tides.4"))
    for asked in ("queue 10.1234/tides.4 2611.00004", "vote https://doi.org/10.1234/TIDES.4"):
        await lab.ask(asked, user="U1")
    assert await tally(lab) == [("2611.00004", 1)]
    await lab.ask("read doi:10.1234/tides.4")
    assert await read(lab) == ["2611.00004"]


@pytest.mark.parametrize("platform", [slack, discord])
@pytest.mark.parametrize("word", ["tides", "*ré_gimes*"])
async def test_a_full_ballot_fits_one_message(lab, platform, word):
    many = [paper(n, title=f"{word} " * 40) for n in range(10, 22)]
    await lab.feed(*many)
    await lab.ask(f"queue {' '.join(each.id for each in many)}")
    await lab.ask("meeting fri 9:00")
    ballot = (await reach(lab))[-1]
    assert "2 more papers" in said(ballot)
    assert platform.fits(ballot.cards)


async def test_the_list_is_posted_once_edited_in_place_and_pings_nobody(lab):
    await lab.ask(f"queue {NEAP}", user="U1")
    await lab.ask(f"present {NEAP}", user="U1", user_name="Ann")
    [posted] = await reach(lab)
    await lab.ask(f"queue {SPRING}", user="U2")
    await lab.press(posted.cards, "Vote", user="U2")
    assert await reach(lab) == []
    [(_, edited)] = lab.chat.posts
    assert "Neap tides · 1 vote · Ann presents" in said(edited)
    assert "Spring tides · 0 votes" in said(edited)
    assert pinged(posted) == pinged(edited) == []

    lab.clock.advance(days=8)
    await lab.ask(f"queue {PHONON}", user="U2")
    [anew] = await reach(lab)
    assert "Phonon drag" in said(anew)
    assert "moved to a later message" in said(lab.chat.posts[0][1])
    shown = await lab.press(lab.chat.posts[0][1].cards, "Whole queue", user="U3")
    assert len(shown.data["queue"]) == 3


@pytest.mark.parametrize("to", ["terminal", "slack:D1"])
async def test_a_list_of_one_s_own_is_not_posted(lab, to):
    await lab.ask(f"queue {NEAP}", to)
    await reach(lab)
    assert (await tally(lab, to), lab.chat.posts) == ([(NEAP, 0)], [])


async def test_the_first_offer_to_present_stands(lab):
    await lab.ask(f"queue {NEAP}")
    await lab.ask("present neap", user="U1")
    assert "@U1 has already offered" in await lab.say(f"present {NEAP}", user="U2")
    assert "nothing was changed" in await lab.say(f"present {NEAP} --undo", user="U2")
    await lab.ask(f"present {NEAP} --undo", user="U1")
    await lab.ask(f"present {NEAP}", user="U2")
    assert "@U2 presents" in await lab.say("queue", user="U3")


async def test_only_an_editor_removes_a_paper_that_others_want(lab):
    await lab.ask("settings editors admins")
    await lab.ask(f"queue {NEAP} {SPRING}", user="U1")
    await lab.ask(f"vote {SPRING}", user="U2")
    for user, asked in [
        ("U2", f"queue {NEAP} --remove"),
        ("U1", f"queue {NEAP} {SPRING} --remove"),
        ("U1", f"read {NEAP}"),
        ("U1", "meeting thu 15:00"),
    ]:
        assert "nothing was changed" in await lab.say(asked, user=user)
    await lab.ask(f"queue {NEAP} --remove", user="U1")
    assert await tally(lab) == [(SPRING, 1)]
    await lab.ask(f"queue {SPRING} --remove", user="U3", admin=True)
    assert "Took “Spring tides” out" in text_of(lab.chat.cards())
    await lab.ask(f"queue {SPRING}")
    assert await tally(lab) == [(SPRING, 0)]


@both_engines
async def test_a_read_paper_leaves_the_queue_for_the_history(lab):
    await lab.ask(f"queue {NEAP} {SPRING}", user="U1")
    [posted] = await reach(lab)
    await lab.ask(f"vote {NEAP}", user="U2")
    await lab.ask(f"read {NEAP}")
    await lab.ask(f"read {PHONON}")
    assert "has been read" in text_of((await lab.press(posted.cards, "Vote", user="U3")).cards)
    assert await tally(lab) == [(SPRING, 0)]
    assert sorted(await read(lab)) == [NEAP, PHONON]
    assert "read Wed 4 Nov" in await lab.say("history neap")
    assert await read(lab, "slack:C2") == []

    await lab.ask(f"read {NEAP} --undo")
    assert "It was read on Wed 4 Nov" in await lab.say(f"queue {PHONON}")
    await lab.ask(f"queue {PHONON} --remove")
    assert (await tally(lab), await read(lab)) == ([(NEAP, 1), (SPRING, 0)], [PHONON])


async def test_votes_and_queued_and_read_papers_feed_the_taste(lab):
    await lab.ask(f"like {NEAP} --less", user="U3")
    await lab.ask(f"like {SPRING}", user="U3")
    await lab.ask(f"queue {NEAP} {SPRING}", user="U1")
    await lab.ask(f"read {PHONON}", user="U2")
    for user in ("U1", "U2", "U3"):
        await lab.ask(f"vote {NEAP} {SPRING}", user=user)
    for user in ("U1", "U2"):
        await lab.ask(f"vote {NEAP} --undo", user=user)
    await lab.ask(f"queue {SPRING} --remove")
    assert await liked(lab) == {("U1", NEAP), ("U2", PHONON), ("U3", SPRING)}


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ("vote tides", "could be any of"),
        ("vote 1", "place in the list"),
        ("vote #2", "place in the list"),
        ("vote 2611", "neither"),
        ("queue drag", "Give the id of one of these"),
        ("vote ,", "Say which"),
        (f"vote {NEAP} {PHONON}", "not in the queue"),
        ("queue --remove", "Say which"),
        (f"read {NEAP} {SPRING}", "one paper"),
        (f"read {NEAP} --undo", "not marked"),
        (f"present {NEAP}", "Slack or Discord"),
    ],
)
async def test_what_cannot_be_meant_is_refused_and_changes_nothing(lab, asked, advice):
    await lab.ask(f"queue {NEAP} {SPRING}")
    reply = await lab.ask(asked)
    assert (reply.exit_status, await tally(lab)) == (2, [(NEAP, 0), (SPRING, 0)])
    assert advice in text_of(reply.cards)


async def test_a_completion_names_its_paper(lab):
    await lab.ask(f"queue {NEAP} {SPRING}")
    [offered] = await lab.desk.suggest("vote", "spr", CHANNEL)
    await lab.ask(f"vote {offered}")
    assert await tally(lab) == [(SPRING, 1), (NEAP, 0)]
    assert await lab.desk.suggest("vote", "", "slack:C2") == []


async def test_one_member_cannot_fill_the_queue_and_a_long_one_is_paged(lab):
    many = [paper(n) for n in range(10, 60)]
    await lab.feed(*many)
    await lab.ask(f"queue {' '.join(each.id for each in many)}", user="U1")
    assert "at most 50" in await lab.say(f"queue {NEAP}", user="U1")
    await lab.ask(f"queue {NEAP}", user="U2")
    assert "41 more papers" in said((await reach(lab))[0])
    assert "Neap tides" in await lab.say("queue --page 6", user="U2")


@both_engines
async def test_backups_retention_and_forget_cover_the_group(lab, tmp_path):
    for asked in (f"queue {NEAP} {SPRING}", f"vote {NEAP}", f"present {NEAP}", "meeting fri 3pm"):
        await lab.ask(asked, user="U1")

    def state(tx):
        return reading_groups.queue_of(tx, CHANNEL), reading_groups.group_of(tx, CHANNEL)

    before = await lab.database.read(state)
    backups.back_up(lab.database, tmp_path / "backup.db")
    with closing(Database(f"sqlite:///{tmp_path / 'restored.db'}")) as restored:
        restored.migrate()
        backups.restore(tmp_path / "backup.db", restored)
        assert await restored.read(state) == before

    await lab.ask("taste --clear", user="U1")
    lab.clock.advance(days=400)
    await lab.database.write(retention.unpin_referenced)
    assert len(await lab.database.write(retention.expire_metadata, lab.clock.now())) == 1
    assert await lab.database.read(state) == before

    def counts(tx):
        ours = (tables.readings, tables.votes, tables.reading_groups)
        return [tx.scalar(select(func.count()).select_from(table)) for table in ours]

    assert await lab.database.read(counts) == [2, 1, 1]
    await lab.ask("forget --yes")
    assert await lab.database.read(counts) == [0, 0, 0]


async def test_a_home_page_has_the_head_of_a_channel_s_queue(lab):
    async def page(address):
        return await lab.database.read(lambda tx: home(tx, destinations.get(tx, address)))

    for asked in (f"queue {NEAP} {SPRING}", f"vote {SPRING}", "meeting mon 15:00"):
        await lab.ask(asked)
    await lab.ask("schedule instant", "slack:C2")
    opening, *rows = await page(CHANNEL)
    assert "Next meeting: Mon 9 Nov" in text_of([opening])
    assert [row.papers for row in rows] == [(SPRING,), (NEAP,)]
    assert await page("slack:C2") == []


async def test_the_verbs_that_other_bots_take_are_understood(lab):
    for asked in (f"queue add {NEAP} {SPRING}", "vote for spring", f"vote for {NEAP}"):
        await lab.ask(asked, user="U1")
    assert await tally(lab) == [(NEAP, 1), (SPRING, 1)]
    assert await lab.say("queue list") == await lab.say("queue")
    await lab.ask("settings --editors admins")
    assert "Only" in await lab.say("queue remove neap", user="U2")
    await lab.ask("queue remove neap", user="U1")
    assert await tally(lab) == [(SPRING, 1)]
