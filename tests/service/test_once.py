import asyncio
from datetime import timedelta

import pytest

from bot.messages import Fault, SendError
from bot.service.once import run_once
from tests.lab import paper

RETENTION = timedelta(days=180)


@pytest.fixture
async def owed(lab):
    for address in ("slack:C1", "discord:2"):
        await lab.ask("follow Ada Quill --anyone", address)
    await lab.feed(paper(1))
    return lab


def once(lab, **platforms):
    return run_once(lab.resources, lab.courier, platforms, RETENTION)


async def test_it_succeeds_only_when_nothing_is_left_unsent(owed):
    owed.chat.forbidden.add("C1")
    assert not await once(owed)
    assert (owed.chat.ids(), owed.chat.ids("2")) == ([], ["2611.00001"])
    owed.chat.forbidden.clear()
    owed.chat.refuses = lambda post: True
    assert not await once(owed)
    owed.chat.refuses = lambda post: False
    assert await once(owed)
    assert owed.chat.ids() == owed.chat.ids("2") == ["2611.00001"]


async def test_a_failed_poll_fails_the_run_but_not_its_digests(owed):
    owed.arxiv.fail(status=503, times=None)
    assert not await once(owed)
    assert owed.chat.ids() == ["2611.00001"]


async def test_a_token_check_that_hangs_holds_up_no_digest(owed):
    class Hanging:
        async def verify(self):
            async with asyncio.timeout(60):
                while not owed.chat.posts:
                    await asyncio.sleep(0.01)
            self.outlasted_a_digest = True
            raise SendError(Fault.LATER, "No answer.")

    hanging = Hanging()
    assert not await once(owed, discord=hanging)
    assert hanging.outlasted_a_digest
