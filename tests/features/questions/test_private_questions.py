"""Doubtful papers: the week's private message, the channel's one line, and what answers do."""

from contextlib import suppress
from datetime import timedelta

import pytest

from bot.commands.task_context import TaskContext
from bot.features.questions.weekly import ask
from bot.messages import SendError
from tests.delivery.test_notices import EditingChat
from tests.lab import paper, text_of
from tests.people import VISION
from tests.support import both_engines

ANN, BO = {"user": "U1"}, {"user": "U2"}
IN_PRIVATE = {"to": "slack:DU1", "direct": True, **ANN}
TEAM = "Wei Wang, Lu Orrery, Pia Ashgrove"


@pytest.fixture
def lab(offline_lab):
    offline_lab.chat = EditingChat()
    return offline_lab


def unrelated(number, authors="Wei Wang", version=1):
    return paper(number, version, authors, title=f"Q{number}", abstract="")


async def announce(lab, *papers, to=("slack:C1",)):
    await lab.feed(*((one, "new" if one.version == 1 else "replace") for one in papers))
    return [entry for address in to for entry in await lab.entries(to=address)]


async def deliver(lab, *addresses):
    for address in addresses or ["slack:C1"]:
        with suppress(SendError):  # closed direct messages
            await lab.deliver_notices(address)


async def later(lab, days=0):
    lab.clock.advance(days=days)
    await deliver(lab, "slack:C1", "slack:C2")
    await ask(TaskContext(lab.resources, lab.outbox, timedelta(days=180)))
    await deliver(lab, "slack:C1", "slack:C2")


def messages(lab, channel="DU1"):
    return [post for where, post in lab.chat.posts if where == channel]


def card_of(lab, one, channel="DU1"):
    [card] = [card for card in lab.chat.cards(channel) if one.id in card.papers]
    return card


def labels(card):
    return [button.label for button in card.buttons]


@both_engines
async def test_one_message_a_week_covers_all_of_a_persons_channels(lab):
    await lab.ask("follow Wei Wang", **ANN)
    await lab.ask("follow Yang Liu", "slack:C2", **ANN)
    both = ("slack:C1", "slack:C2")
    first, other, second = unrelated(1), unrelated(2, "Yang Liu"), unrelated(3)
    assert await announce(lab, first, other, to=both) == []
    await later(lab)
    await announce(lab, second, unrelated(1, version=2), to=both)
    await later(lab, days=6)
    assert (len(messages(lab)), lab.chat.ids("DU1")) == (1, [first.id, other.id])
    await later(lab, days=1)
    await later(lab, days=7)
    assert (len(messages(lab)), lab.chat.ids("DU1")) == (2, [first.id, other.id, second.id])
    assert lab.chat.ids("C1") == lab.chat.ids("C2") == []

    reply = await lab.press([card_of(lab, other)], "Yes", **IN_PRIVATE)
    assert "releases 1 paper" in text_of(reply.cards)
    await later(lab)
    assert "Confirmed: by your Yang Liu" in text_of([card_of(lab, other)])
    assert labels(card_of(lab, first)) == ["Yes", "Someone else"]
    assert await lab.digest() == []
    assert await lab.digest(to="slack:C2") == [(other.id, 1, "new")]


async def test_more_channels_than_fit_in_a_message_take_turns(lab):
    channels = [f"slack:C{n}" for n in range(1, 8)]
    for channel in channels:
        await lab.ask("follow Wei Wang", channel, **ANN)
    for week in (1, 2):
        await announce(lab, unrelated(week), to=channels)
        await later(lab, days=7)
        await deliver(lab, *channels)
    assert len(messages(lab)) == 2
    assert all(f"For {channel}:" in text_of(lab.chat.cards("DU1")) for channel in channels)


async def test_a_paper_is_one_question_however_many_of_its_authors_are_followed(lab):
    await lab.ask("follow Wei Wang; Yang Liu", **ANN)
    await lab.ask("follow Lei Li", **BO)
    one = unrelated(1, "Wei Wang, Yang Liu, Lei Li")
    await announce(lab, one)
    await later(lab)
    assert "Is this your Wei Wang and Yang Liu?" in text_of([card_of(lab, one)])
    assert messages(lab, "DU2") == []
    review = await lab.ask("review", **ANN)
    assert "1 open question," in text_of(review.cards)
    await lab.press(review.cards, "None of them", **ANN)
    assert "no open questions" in await lab.say("review")


async def test_an_answer_says_what_it_releases_and_undo_holds_it_back_again(lab):
    await lab.ask("follow Wei Wang", **ANN)
    team = [unrelated(n, TEAM) for n in (1, 2, 3)]
    await announce(lab, *team, unrelated(4))
    await later(lab)
    before = card_of(lab, team[0])
    reply = await lab.press([before], "Yes", **IN_PRIVATE)
    assert "releases 3 papers" in text_of(reply.cards)
    await later(lab)
    await lab.press([card_of(lab, team[0])], "Undo", **IN_PRIVATE)
    await later(lab)
    assert card_of(lab, team[0]) == before
    assert await lab.digest() == []
    reply = await lab.press([card_of(lab, team[0])], "Someone else", **IN_PRIVATE)
    assert "rules out 2 other papers" in text_of(reply.cards)
    await later(lab, days=8)
    assert len(messages(lab)) == 1


async def test_more_than_fit_are_a_press_away_and_never_sent_again(lab):
    await lab.ask("follow Wei Wang", **ANN)
    await announce(lab, *map(unrelated, range(1, 13)))
    await later(lab)
    await later(lab, days=7)
    assert (len(messages(lab)), len(lab.chat.ids("DU1"))) == (1, 5)
    listed = await lab.press(lab.chat.cards("DU1"), "See all", **IN_PRIVATE)
    assert "12 open questions" in text_of(listed.cards)
    last = await lab.press(listed.cards, "Next", **IN_PRIVATE)
    await lab.press(last.cards, "Yes", **IN_PRIVATE)
    assert len(await lab.digest()) == 1


async def test_a_private_button_needs_the_follows_owner_and_the_channels_rights(lab):
    await lab.ask("follow Wei Wang", **ANN)
    await announce(lab, unrelated(1))
    await later(lab)
    cards = lab.chat.cards("DU1")
    assert (await lab.press(cards, "Yes", "slack:DU2", direct=True, **BO)).exit_status == 2
    assert (await lab.press(cards, "Yes", "discord:1", direct=True, **ANN)).exit_status == 2
    await lab.ask("settings --editors admins")
    assert "Only workspace admins" in text_of((await lab.press(cards, "Yes", **IN_PRIVATE)).cards)
    assert await lab.digest() == []
    lab.clock.advance(minutes=1)
    assert (await lab.press(cards, "Yes", admin=True, **IN_PRIVATE)).exit_status == 0
    await lab.ask("unfollow Wei Wang")
    assert "is gone" in text_of((await lab.press(cards, "Someone else", **IN_PRIVATE)).cards)


@pytest.mark.parametrize("adder", [{}, ANN], ids=["nobody", "closed to direct messages"])
async def test_with_nobody_to_ask_the_channel_gets_one_line_a_week(lab, adder):
    lab.chat.forbidden.add("DU1")
    await lab.ask("follow Wei Wang", **adder)
    lab.chat.posts.clear()
    for day in range(7):
        await announce(lab, unrelated(day + 1))
        await later(lab, days=1)
    [post] = messages(lab, "C1")
    assert "may be by people followed here" in text_of(post.cards)
    assert lab.chat.ids() == []


@pytest.mark.parametrize("command", ["settings --questions off", "pause"])
async def test_nobody_is_asked_while_questions_are_off_or_digests_paused(lab, command):
    await lab.ask("follow Wei Wang", **ANN)
    await announce(lab, unrelated(1))
    await lab.ask(command)
    await later(lab)
    assert messages(lab) == []
    assert "1 open question" in await lab.say("review")


async def test_a_channel_that_is_asked_itself_is_not_asked_again_at_a_revision(lab):
    await lab.ask("settings --questions here")
    await lab.ask("follow Wei Wang", **ANN)
    assert len(await announce(lab, unrelated(1))) == 1
    assert await announce(lab, unrelated(1, version=2)) == []
    await later(lab)
    assert messages(lab) == []
    await lab.press(lab.chat.cards(), "Yes", **ANN)
    await deliver(lab)
    assert labels(card_of(lab, unrelated(1), "C1")) == ["Undo"]
    assert await lab.digest() == [("2611.00001", 2, "revised")]


@pytest.fixture
async def known(lab):
    authors = f"{VISION['authors']}, Yang Liu"
    await lab.feed((paper("2605.00001", **VISION | {"authors": authors}), "new"))
    await lab.ask("follow Wei Wang --paper 2605.00001", **ANN)


async def test_an_answer_rewrites_a_probable_entry_and_undo_restores_it(lab, known):
    one = paper(1, **VISION | {"authors": "Wei Wang, Yang Liu"})
    assert [entry["sure"] for entry in await announce(lab, one)] == [False]
    before = card_of(lab, one, "C1")
    assert "probably your Wei Wang" in text_of([before])
    await lab.press([before], "Not them", **BO)
    await deliver(lab)
    assert "not by your Wei Wang" in text_of([card_of(lab, one, "C1")])
    await lab.ask(f"confirm Wei Wang {one.id}")
    await deliver(lab)
    shown = text_of([card_of(lab, one, "C1")])
    assert "probably" not in shown and "not by" not in shown
    await lab.press([card_of(lab, one, "C1")], "Undo", **BO)
    await deliver(lab)
    assert card_of(lab, one, "C1") == before
    assert await lab.digest() == []


async def test_a_paper_posted_as_sure_releases_an_earlier_doubt_of_the_same_team(lab, known):
    doubtful = unrelated(1, TEAM)
    assert await announce(lab, doubtful) == []
    bridge = unrelated(2, f"{TEAM}, Ines Ortolan, Tom Reedling")
    assert [entry["id"] for entry in await announce(lab, bridge)] == [bridge.id]
    assert await lab.digest() == [(doubtful.id, 1, "new")]
    await later(lab)
    assert messages(lab) == []
