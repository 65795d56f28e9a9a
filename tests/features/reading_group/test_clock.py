"""A clock that runs ahead for one round changes nothing that the group has decided."""

import pytest

from tests.features.reading_group.room import NEAP, SPRING, reach, read, tally
from tests.support import both_engines

pytestmark = both_engines


@pytest.fixture
async def club(lab):
    """It meets on Mondays, next on 9 November."""
    for asked in (f"queue {NEAP} {SPRING}", f"vote {SPRING}", "meeting mon 15:00"):
        await lab.ask(asked, user="U1")
    await reach(lab)
    return lab


async def leap(lab, back_to):
    await reach(lab, "2026-11-24 12:00")
    await reach(lab, back_to)


@pytest.mark.parametrize(
    ("asked", "day"),
    [
        (["meeting skip"], 16),
        (["meeting skip", "meeting skip"], 23),
        (["meeting skip", "meeting mon 16:00"], 16),
        (["meeting skip", "meeting skip", "meeting skip --undo"], 16),
        (["meeting skip", "meeting skip --undo"], 9),
    ],
)
async def test_a_skipped_meeting_stays_skipped(club, asked, day):
    for command in asked:
        await club.ask(command)
    await leap(club, "2026-11-04 12:05")
    assert f"Mon {day} Nov" in await club.say("meeting")


async def test_the_chosen_paper_is_not_read_before_its_meeting(club):
    await reach(club, "2026-11-08 15:00")
    await leap(club, "2026-11-08 15:30")
    assert (await read(club), (await tally(club))[0]) == ([], (SPRING, 1))
    await reach(club, "2026-11-09 14:00")
    await reach(club, "2026-11-09 16:00")
    assert await read(club) == [SPRING]
