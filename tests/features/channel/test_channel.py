import json

import pytest

from bot.messages import Fault, SendError
from tests.lab import paper, text_of

ANN = {"user": "U1"}


@pytest.fixture
async def lab(offline_lab):
    """One paper is waiting."""
    await offline_lab.ask("follow Ada Quill --anyone")
    await offline_lab.feed((paper(), "new"))
    return offline_lab


async def status(lab, to="slack:C1"):
    return json.loads(await lab.say("status --json", to))


async def test_a_preview_keeps_the_papers_waiting(lab):
    assert "2611.00001" in await lab.say("digest --preview", **ANN)
    assert lab.chat.posts == []
    assert await lab.say("digest", **ANN) == "Posted 1 paper."
    assert "Nothing is waiting" in await lab.say("digest", **ANN)
    assert lab.chat.ids() == ["2611.00001"]


async def test_a_failed_digest_says_why_and_shows_in_status(lab):
    lab.chat.faults.append(SendError(Fault.DESTINATION, "Invite me."))
    reply = await lab.ask("digest")
    assert reply.exit_status == 1
    assert "its papers are kept. Invite me." in text_of(reply.cards)
    said = await lab.say("status")
    assert "1 paper waiting" in said
    assert "Suspended: Invite me." in said


async def test_a_schedule_is_kept_in_its_time_zone(lab):
    said = await lab.say("schedule weekdays 8:30am Europe/Berlin")
    assert "Thu 5 Nov 08:30 CET" in said
    assert await lab.say("schedule") == said
    await lab.ask("settings timezone asia/tokyo")
    lab.clock.advance(hours=11, minutes=29)
    await lab.tick()
    assert lab.chat.ids() == []
    lab.clock.advance(minutes=1)
    await lab.tick()
    assert lab.chat.ids() == ["2611.00001"]


async def test_a_destination_takes_its_first_followers_time_zone(lab):
    await lab.ask("list", "slack:C2", user="U3", timezone="Asia/Tokyo")
    await lab.ask("follow Bo Fenn", "slack:C2", user="U1", timezone="Europe/Lisbon")
    await lab.ask("follow Cy Marsh", "slack:C2", user="U2", timezone="America/Lima")
    assert (await status(lab, "slack:C2"))["timezone"] == "Europe/Lisbon"


@pytest.mark.parametrize(
    "asked",
    [
        "schedule daily 25:00",
        "schedule daily 09:00 Mars/Olympus",
        "settings --layout compact --timezone Mars",
        "settings --revisions some",
        "settings colour blue",
        "settings layout",
        "digest --since soon",
    ],
)
async def test_a_bad_value_changes_nothing(lab, asked):
    before = await status(lab), await lab.say("settings")
    assert (await lab.ask(asked)).exit_status == 2
    assert (await status(lab), await lab.say("settings")) == before


async def test_settings_shape_the_digest(lab):
    await lab.ask("settings layout=compact --revisions NONE")
    await lab.feed((paper("2606.00001", 2), "replace"))
    assert await lab.digest() == [("2611.00001", 1, "new")]
    assert "ebb" not in text_of(lab.chat.cards())
    assert "revisions is set to none" in await lab.say("why 2606.00001")


@pytest.mark.parametrize(
    ("presses", "posted"),
    [(["Send now"], ["2611.00001"]), (["Skip them", "Skip for everyone"], [])],
)
async def test_after_a_pause_the_backlog_can_be_sent_or_skipped(lab, presses, posted):
    await lab.ask("pause --yes", **ANN)
    lab.clock.advance(days=14)
    await lab.tick()
    reply = await lab.ask("resume", **ANN)
    await lab.tick()
    assert "1 paper waiting" in text_of(reply.cards)
    assert lab.chat.ids() == []
    for label in presses:
        reply = await lab.press(reply.cards, label, **ANN)
    lab.clock.advance(days=1)
    await lab.tick()
    assert lab.chat.ids() == posted
    assert (await status(lab))["follows"] == 1


async def test_resuming_with_nothing_to_skip_announces_nothing(lab):
    await lab.digest()
    assert "Nothing is waiting" in await lab.say("resume --skip", **ANN)
    assert len(lab.chat.posts) == 1


async def test_forget_asks_first_and_then_leaves_nothing_of_this_channel(lab):
    await lab.ask("follow Ada Quill --anyone", "slack:C2")
    await lab.ask("schedule instant")
    await lab.digest()
    question = await lab.ask("forget")
    assert (await status(lab))["follows"] == 1
    await lab.press(question.cards, "Delete it all")
    assert await status(lab) == await status(lab, "slack:C3") | {"destination": "slack:C1"}
    assert "no follow matched" in await lab.say("why 2611.00001")
    assert (await status(lab, "slack:C2"))["follows"] == 1
