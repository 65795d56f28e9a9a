"""A stored follow that trips the matcher is set aside and reported, and stops nothing else."""

import pytest

from bot.authors import index
from bot.harvest import matching
from bot.query.terms import Clause
from bot.service.harvesting import fetch_history
from storage.follows import follows
from storage.records import HistoryDue
from storage.upkeep import faults
from tests.lab import CHANNEL, paper, text_of
from tests.support import both_engines

OTHER = "slack:C2"
pytestmark = both_engines


@pytest.fixture
async def lab(lab):
    for address in (CHANNEL, OTHER):
        await lab.ask("follow Ada Quill --anyone", address)
    return lab


async def store_unreadable(lab, command):
    """As an earlier release, with other rules, might have stored it."""
    await lab.ask(command)
    follow = (await lab.database.read(follows.of, CHANNEL))[-1]
    due = HistoryDue.IN_BATCH if command.startswith("follow") else HistoryDue.NO
    await lab.database.write(follows.change, follow.id, name="???", history_due=due)


@pytest.mark.parametrize("command", ["follow Kim Oak", "topic lichens"])
async def test_an_unreadable_follow_is_reported_and_stops_nothing(lab, command):
    await store_unreadable(lab, command)
    lab.arxiv.publish(*map(paper, range(1, 13)))
    await lab.harvest()
    for address in (CHANNEL, OTHER):
        assert len(await lab.digest(to=address)) == 12
    assert "unfollow: “???”" in await lab.say("status")
    assert "Set aside" not in await lab.say("status", OTHER)
    assert [fault.serious for fault in await lab.database.read(faults.current)] == [False]

    for _ in range(2):
        await lab.tick()
        lab.clock.advance(hours=7)
    told = text_of(lab.chat.cards("COPS"))
    assert told.count(f"Matching for {CHANNEL} has failed") == 1
    assert "???" not in told
    assert not await fetch_history(lab.resources)
    for asked in (
        *("list", "export", "review", "digest --preview --since 7d", "follow Bo Fenn"),
        *("topic moths", "unfollow Fenn, Bo", "author Ada Quill", "taste", "unfollow ???"),
    ):
        assert (await lab.ask(asked)).exit_status == 0, asked
    await lab.harvest()
    assert await lab.database.read(faults.current) == []


@pytest.mark.parametrize(
    ("command", "owner", "function"),
    [
        ("follow Kim Oak --anyone", index, "parse_name"),
        ("follow Kim Oak --anyone", index, "likeness"),
        ("follow Kim Oak --anyone --in cs.LG", matching, "within"),
        ("topic tidal AND au:Oak", Clause, "matches"),
    ],
)
async def test_a_follow_that_trips_a_bug_gets_its_papers_once_that_is_fixed(
    lab, monkeypatch, command, owner, function
):
    sound = getattr(owner, function)

    def trip(*arguments):
        its = arguments[1] if function == "within" else "Oak" in repr(arguments[0])
        return 1 / 0 if its else sound(*arguments)

    assert (await lab.ask(command)).exit_status == 0
    lab.arxiv.publish(paper(1, authors="Ada Quill, Kim Oak"), paper(2, authors="Kim Oak"))
    with monkeypatch.context() as patch:
        patch.setattr(owner, function, trip)
        for _ in range(2):
            assert (await lab.harvest()).unreadable == 0
            assert "Set aside, and tried with each poll: 1 follow." in await lab.say("status")
            lab.clock.advance(days=2)
    for address in (CHANNEL, OTHER):
        assert await lab.digest(to=address) == [(paper(1).id, 1, "new")]
    await lab.harvest()
    assert await lab.digest() == [(paper(2).id, 1, "new")]
    assert await lab.database.read(faults.current) == []
