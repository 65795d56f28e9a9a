"""After `forget`, no table holds anything of that destination."""

from datetime import timedelta

import pytest

from bot.commands.task_context import TaskContext
from bot.features.questions.weekly import ask
from tests.delivery.test_notices import EditingChat
from tests.lab import paper, text_of
from tests.released.samples import contents
from tests.support import both_engines

ANN = {"user": "U1"}
TRACES = ("CGONE", "Secret")


def traces(lab):
    rows = ((table, str(row)) for table, its in contents(lab.database).items() for row in its)
    return {table for table, row in rows if any(trace in row for trace in TRACES)}


async def ask_and_deliver(lab, *addresses):
    await ask(TaskContext(lab.resources, lab.outbox, timedelta(days=180)))
    for address in addresses:
        await lab.deliver_notices(address)


@both_engines
@pytest.mark.filterwarnings("ignore:.*(expression-based|Did not recognize type)")
@pytest.mark.parametrize("other", ["slack:CA", "slack:CZ"], ids=["carried", "carrier"])
@pytest.mark.parametrize("sent", [True, False])
async def test_nothing_is_left_and_the_other_channel_is_still_asked(offline_lab, other, sent):
    lab, gone = offline_lab, "slack:CGONE"
    lab.chat = EditingChat()
    await lab.ask("follow Wei Wang --as Secret", gone, **ANN)
    await lab.ask("topic Secret ebb --yes", gone, **ANN)
    await lab.ask("follow Li Zhang", other, **ANN)
    await lab.feed(
        (paper(1, authors="Wei Wang"), "new"),
        (paper(2, authors="Li Zhang"), "new"),
        (paper(3, authors="Cy Moss", abstract="A secret ebb."), "new"),
    )
    for command in ("digest", "like 2611.00003", "queue 2611.00003", "meeting mon 15:00"):
        assert (await lab.ask(command, gone, **ANN)).exit_status == 0
    await lab.digest(to=other)
    await ask_and_deliver(lab, *([gone, other] if sent else []))
    await lab.press((await lab.ask("review", gone, **ANN)).cards, "Yes", gone, **ANN)
    assert {"notices", "events", "follows"} <= traces(lab)

    await lab.press((await lab.ask("forget", gone)).cards, "Delete it all", gone, admin=True, **ANN)
    assert traces(lab) == set()
    await ask_and_deliver(lab, other)
    assert text_of(lab.chat.cards("DU1")).count("Is this your Li Zhang?") == 1
