"""Commands beside an `unfollow` or `forget` from another member or replica."""

import asyncio
from itertools import count

import pytest

from bot.digests.drafting import DigestDraft
from bot.errors import APOLOGY
from storage.follows import destinations, follows
from tests.lab import CHANNEL, paper, text_of
from tests.people import PHYSICS, VISION
from tests.support import both_engines

pytestmark = both_engines

COMMANDS = [
    "confirm Wei Wang 2611.00002",
    "reject Wei Wang 2611.00001",
    "review",
    "why 2611.00002",
    "follow Wei Wang --paper 2611.00003",
    "digest --since 7d",
]


def unfollow(tx):
    follows.remove(tx, [follow.id for follow in follows.of(tx, CHANNEL)])


def forget(tx):
    destinations.remove(tx, CHANNEL)


@pytest.fixture
async def lab(offline_lab):
    listed = [paper(1, **VISION), paper(2, **PHYSICS), paper(3, authors="Wei Wang")]
    await offline_lab.feed(*((one, "new") for one in listed))
    return offline_lab


async def follow_again(lab):
    await lab.ask("follow Wei Wang")
    await lab.ask("digest --since 7d")
    lab.clock.advance(minutes=1)


@pytest.mark.parametrize("removal", [unfollow, forget])
async def test_a_removal_between_any_two_transactions_of_a_command(lab, removal, monkeypatch):
    transaction = lab.database.transaction
    countdown = -1

    def interrupted(**options):
        nonlocal countdown
        countdown -= 1
        if countdown == 0:
            with transaction(write=True) as tx:
                removal(tx)
        return transaction(**options)

    monkeypatch.setattr(lab.database, "transaction", interrupted)
    for command in COMMANDS:
        for place in count(2):
            countdown = -1
            await follow_again(lab)
            countdown = place
            await lab.ask(command)  # for the operator, an unexpected error is raised
            if countdown > 0:
                break
        assert place > 2


@pytest.mark.parametrize("removal", [unfollow, forget])
@pytest.mark.parametrize("command", [COMMANDS[0], COMMANDS[4], "import Wei Wang; Bo Fenn"])
async def test_a_removal_that_commits_while_a_command_writes(lab, engine, removal, command):
    if engine == "sqlite":
        pytest.skip("SQLite's writers never overlap")
    await follow_again(lab)
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with lab.database.transaction(write=True) as tx:
        removal(tx)
        answer = asyncio.create_task(lab.ask(command, user="U1", admin=True))
        while not (answer.done() or tx.exec_driver_sql(waiting).scalar()):
            await asyncio.sleep(0.01)
    told = text_of((await answer).cards)
    assert APOLOGY not in told
    assert ("no longer followed" if command.startswith("confirm") else "Wei Wang") in told


async def test_a_paper_confirmed_while_its_digest_is_composed_is_not_held_back(lab, monkeypatch):
    await lab.ask("follow Wei Wang --paper 2611.00001")
    await lab.feed((paper(4, **PHYSICS), "new"))
    write = lab.database.write

    async def answered_first(work, *arguments, **options):
        if any(isinstance(argument, DigestDraft) for argument in arguments):
            monkeypatch.undo()
            assert "in the next digest" in await lab.say("confirm Wei Wang 2611.00004")
        return await write(work, *arguments, **options)

    monkeypatch.setattr(lab.database, "write", answered_first)
    assert await lab.digest() == []
    assert await lab.digest() == [("2611.00004", 1, "new")]
