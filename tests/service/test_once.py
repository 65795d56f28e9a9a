import asyncio
from datetime import timedelta

import pytest

from bot.chat.slack.platform import SlackPlatform
from bot.delivery.outbox import Outbox
from bot.delivery.senders import Senders
from bot.digests.sending import DigestSender
from bot.messages import Fault, SendError
from bot.service.once import run_once
from bot.service.runner import Service
from tests.lab import paper, text_of

RETENTION = timedelta(days=180)


@pytest.fixture
async def owed(lab):
    for address in ("slack:C1", "discord:2"):
        await lab.ask("follow Ada Quill --anyone", address)
    await lab.feed(paper(1))
    return lab


def once(lab, **platforms):
    return run_once(lab.resources, lab.outbox, platforms, RETENTION)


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


async def test_it_points_to_no_chat_command_but_keeps_the_terminals(owed):
    await owed.ask("follow Ada Quill --anyone", "terminal")
    await owed.ask("topic caches", "terminal")
    await owed.ask("settings --picks 1", "terminal")
    await owed.feed(*(paper(n, authors="Cy Moss") for n in (2, 3)))
    assert await once(owed)
    assert owed.chat.ids() and "/papers" not in text_of(owed.chat.cards())
    elsewhere = [
        card for to, post in owed.chat.posts if to not in ("C1", "2") for card in post.cards
    ]
    assert "More on topics" in [button.label for card in elsewhere for button in card.buttons]


@pytest.mark.parametrize(
    ("app_token", "hours_ago", "answered"),
    [("xapp-1", 2, True), ("xapp-1", 25, False), (None, 0, False)],
)
async def test_buttons_go_only_where_a_service_has_lately_listened(
    offline_lab, app_token, hours_ago, answered
):
    lab = offline_lab
    outbox = Outbox(lab.resources, Senders({("slack", ""): lambda: lab.chat}), needs_listener=True)
    slack = {"slack": SlackPlatform("xoxb-1", app_token, lab.arxiv.url)}  # never connected
    service = Service(
        lab.resources,
        outbox,
        lab.desk,
        slack,
        retention=RETENTION,
        arxiv_interval=timedelta(),
    )
    await service.tick()
    await service.idle()
    lab.clock.advance(hours=hours_ago)
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper(1))
    await DigestSender(lab.resources, outbox).deliver("slack:C1")
    cards = lab.chat.cards()
    assert any(button.call for card in cards for button in (*card.buttons, *card.more)) == answered
    assert ("/papers help" in text_of(cards), lab.chat.ids()) == (answered, ["2611.00001"])
