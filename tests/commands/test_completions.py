"""What is offered while an argument is typed."""

from bot.base.declarations import Completion
from bot.commands.completions import complete
from tests.lab import CHANNEL
from tests.support import both_engines


@both_engines
async def test_groups_come_before_people_and_case_does_not_decide_the_order(offline_lab):
    await offline_lab.ask("follow Zoe Quill --group Tides")
    await offline_lab.ask("follow bo fenn --group alumni")
    offered = await offline_lab.database.read(complete, Completion.PERSON_OR_GROUP, "", CHANNEL)
    assert [each.lower() for each in offered] == ["alumni", "tides", "bo fenn", "zoe quill"]
