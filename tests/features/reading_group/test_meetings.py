"""A meeting from ballot to read, and all that can come between."""

import asyncio
from datetime import datetime

import pytest

from bot.errors import BadInput
from bot.features.reading_group import timetable
from bot.features.reading_group.timetable import Step
from storage import tables
from storage.features.reading_groups import MeetingPlan
from tests.features.reading_group.room import NEAP, PHONON, SPRING, pinged, reach, read, said, tally
from tests.lab import CHANNEL, Lab, text_of
from tests.support import both_engines

# Of the meeting on Monday 9 November at 15:00 UTC.
BALLOT, WINNER, REMINDER = "2026-11-07 15:00", "2026-11-08 15:00", "2026-11-09 14:00"
UNDER_WAY, OVER = "2026-11-09 15:30", "2026-11-09 16:00"


@pytest.fixture
async def club(lab):
    """Spring tides has the only vote."""
    for asked in (f"queue {NEAP} {SPRING} {PHONON}", f"vote {SPRING}", "meeting mon 15:00"):
        await lab.ask(asked, user="U1")
    await reach(lab)
    return lab


async def headlines(lab, *moments):
    return [post.headline for moment in moments for post in await reach(lab, moment)]


@both_engines
async def test_a_meeting_runs_from_ballot_to_read_once_with_two_replicas(club):
    replica = Lab(club.database, club.clock, club.arxiv, offline=True, chat=club.chat)
    alone = club.tick
    club.tick = lambda: asyncio.gather(alone(), replica.tick())
    await club.ask(f"present {SPRING}", user="U2")
    assert await reach(club, "2026-11-07 14:58") == []
    [ballot] = await reach(club, BALLOT)
    assert ballot.headline == "Ballot for Mon 9 Nov"
    assert "Voting closes Sun 8 Nov 15:00 UTC" in said(ballot)
    assert await reach(club, "2026-11-08 14:58") == []
    [winner] = await reach(club, WINNER)
    assert "It won with 1 vote" in said(winner)
    for user in ("U2", "U3"):
        await club.ask(f"vote {NEAP}", user=user)
    assert await reach(club, "2026-11-09 13:58") == []
    [reminder] = await reach(club, REMINDER)
    assert winner.cards[0].papers == reminder.cards[0].papers == (SPRING,)
    assert [pinged(post) for post in (ballot, winner, reminder)] == [[], ["U2"], ["U2"]]
    assert (await reach(club, UNDER_WAY), await read(club)) == ([], [])
    assert (await reach(club, OVER), await read(club)) == ([], [SPRING])
    assert await tally(club) == [(NEAP, 2), (PHONON, 0)]
    assert await headlines(club, "2026-11-14 15:00") == ["Ballot for Mon 16 Nov"]
    await replica.close()


@pytest.mark.parametrize(
    ("asked", "chosen", "why"),
    [
        (f"vote {NEAP}", NEAP, "tied with “Spring tides” at 1 vote, and was queued first"),
        (f"vote {SPRING} --undo", NEAP, "Nobody voted"),
        (f"vote {NEAP};present {SPRING}", SPRING, "and has a presenter"),
    ],
)
async def test_a_tie_is_broken_and_explained(club, asked, chosen, why):
    for command in asked.split(";"):
        await club.ask(command, user="U1")
    [winner] = await reach(club, WINNER)
    assert winner.cards[0].papers == (chosen,)
    assert why in said(winner)


async def test_an_empty_queue_is_mentioned_once_and_a_late_paper_is_still_read(lab):
    await lab.ask("meeting mon 15:00")
    [ballot] = await reach(lab, BALLOT)
    assert "The queue is empty" in said(ballot)
    assert await headlines(lab, WINNER, REMINDER, OVER) == []
    await headlines(lab, "2026-11-14 15:00", "2026-11-15 15:00")
    await lab.ask(f"queue {NEAP}")
    [reminder] = await reach(lab, "2026-11-16 14:00")
    assert "only paper" in said(reminder)
    await reach(lab, "2026-11-16 16:00")
    assert await read(lab) == [NEAP]


async def test_a_skipped_week_keeps_the_votes_and_reads_nothing(club):
    await headlines(club, BALLOT, WINNER)
    await club.ask("meeting skip", user="U1")
    assert await headlines(club, None, REMINDER, OVER) == ["No meeting on Mon 9 Nov 15:00 UTC"]
    assert (await read(club), (await tally(club))[0]) == ([], (SPRING, 1))
    assert "has been skipped" in await club.say("meeting skip --undo")
    skipped = await club.ask("meeting skip")
    assert "Next meeting: Mon 23 Nov" in text_of(skipped.cards)
    await club.press(skipped.cards, "Undo")
    assert (await headlines(club, None, "2026-11-14 15:00"))[-1] == "Ballot for Mon 16 Nov"


async def test_after_downtime_only_what_is_still_true_is_posted(club):
    [reminder] = await reach(club, REMINDER)
    assert "Reminder" in reminder.headline
    assert "It won with 1 vote" in said(reminder)
    assert await headlines(club, "2026-12-05 16:00") == ["Ballot for Mon 7 Dec"]
    assert await read(club) == [SPRING]


@both_engines
async def test_a_clock_that_leapt_ahead_costs_no_meeting(club):
    await headlines(club, "2027-11-04 12:00", "2026-11-04 12:05")
    assert await headlines(club, BALLOT) == ["Ballot for Mon 9 Nov"]


@both_engines
@pytest.mark.parametrize("behind", ["2026-11-09 12:00", "2026-10-15 12:00", "1970-01-02 12:00"])
async def test_a_round_with_the_clock_behind_keeps_what_was_read(club, behind):
    await club.ask(f"read {PHONON}")
    await headlines(club, BALLOT, WINNER, REMINDER, OVER)
    assert await headlines(club, behind, "2026-11-09 16:30") == []
    assert (sorted(await read(club)), await tally(club)) == ([SPRING, PHONON], [(NEAP, 0)])


async def test_a_clock_ahead_unreads_only_the_paper_that_its_meeting_marked(club):
    await headlines(club, BALLOT, WINNER, "2026-11-29 12:00")
    await club.ask(f"read {PHONON}")
    await reach(club, "2026-11-08 16:00")
    assert (await read(club), await tally(club)) == ([PHONON], [(SPRING, 1), (NEAP, 0)])
    await headlines(club, REMINDER, OVER)
    assert sorted(await read(club)) == [SPRING, PHONON]


@both_engines
async def test_a_clock_behind_arxivs_dates_changes_no_stored_time(club):
    def stored(tx):
        kept = (tables.versions, tables.notices, tables.reading_groups, tables.events)
        return [tx.execute(table.select()).all() for table in kept]

    await club.ask("meeting skip")
    await reach(club)
    before = await club.database.read(stored)
    await reach(club, "2025-11-04 12:00")
    assert await club.database.read(stored) == before


async def test_a_paper_that_the_group_never_heard_of_is_not_read(club):
    club.chat.forbidden.add("C1")
    await headlines(club, BALLOT, WINNER, REMINDER, OVER)
    club.chat.forbidden.clear()
    late = await reach(club, "2026-11-11 12:00")
    assert all("This ballot has closed" in said(post) for post in late)
    assert (await read(club), len(await tally(club))) == ([], 3)


async def test_a_pause_holds_meetings_and_leaves_no_backlog(club):
    await club.ask("pause")
    assert await headlines(club, BALLOT, WINNER, REMINDER, OVER, "2026-11-14 16:00") == []
    await club.ask("resume")
    assert (await headlines(club, None), await read(club)) == (["Ballot for Mon 16 Nov"], [])


async def test_a_meeting_that_is_set_again_or_moved_repeats_nothing(club):
    for moment, asked in ((BALLOT, "mondays 3pm"), (None, "mon 15:30"), (None, "mon 15:00")):
        await reach(club, moment)
        await club.ask(f"meeting {asked}")
        assert await reach(club) == []
    await reach(club, WINNER)
    await club.ask("meeting tue 10:00")
    assert await headlines(club, REMINDER, OVER, "2026-11-10 09:00") == [
        "Reminder: the reading group meets Tue 10 Nov 10:00 UTC"
    ]


async def test_meetings_that_are_off_post_nothing_even_if_it_was_on_its_way(club):
    club.chat.forbidden.add("C1")
    await reach(club, WINNER)
    await club.ask("meeting off")
    club.chat.forbidden.clear()
    assert await headlines(club, "2026-11-09 13:00", REMINDER, OVER, "2026-11-14 15:00") == []
    assert len(await tally(club)) == 3


async def test_removing_the_winner_brings_the_runner_up_and_an_offer_edits_its_card(club):
    await reach(club, WINNER)
    await club.ask(f"queue {SPRING} --remove")
    [winner] = await reach(club)
    assert (winner.cards[0].papers, pinged(winner)) == ((NEAP,), [])
    await club.press(winner.cards, "I'll present", user="U3")
    assert await reach(club) == []
    assert "@U3 presents" in said(club.chat.posts[-1][1])


@pytest.mark.parametrize(
    ("moment", "discussed"), [(WINNER, SPRING), (UNDER_WAY, SPRING), (UNDER_WAY, PHONON)]
)
async def test_read_by_hand_ends_the_meeting_so_that_no_other_paper_goes(club, moment, discussed):
    await headlines(club, WINNER, moment)
    await club.ask(f"read {discussed}")
    told = ["No meeting on Mon 9 Nov 15:00 UTC"] if moment == WINNER else []
    assert (await headlines(club, None, OVER), await read(club)) == (told, [discussed])


@pytest.mark.parametrize(
    ("typed", "now", "times"),
    [
        # Berlin's clocks go back on 25 October, and forward on 28 March.
        ("mon 15:00", "2026-10-20", "10-24 13:00, 10-25 14:00, 10-26 13:00, 11-02 14:00"),
        ("sun 02:30", "2026-10-20", "10-23 00:30, 10-24 00:30, 10-24 23:30, 11-01 01:30"),
        ("sun 02:30", "2027-03-22", "03-26 02:30, 03-27 02:30, 03-28 00:30, 04-04 00:30"),
        (
            "biweekly thu noon",
            "2026-10-19",
            "10-20 10:00, 10-21 10:00, 10-22 09:00, 11-05 11:00",
        ),
    ],
)
def test_steps_keep_to_the_wall_clock(typed, now, times):
    now = datetime.fromisoformat(f"{now}T00:00Z")
    schedule, weeks = timetable.parse_meeting(f"{typed} Europe/Berlin", "UTC")
    group = timetable.rescheduled(MeetingPlan(CHANNEL), schedule, weeks, now)
    following = timetable.following(group, now)
    moments = [*(timetable.time_of(step, group) for step in list(Step)[:3]), following.meets_at]
    assert ", ".join(f"{moment:%m-%d %H:%M}" for moment in moments) == times
    assert timetable.previous_meeting(following) == group.meets_at


@pytest.mark.parametrize(
    "typed",
    ["thu", "15:00", "weekly 15:00", "daily 9am", "tue,thu 15:00", "thu 25:00", "monthly 3pm"],
)
def test_a_day_or_time_is_never_guessed(typed):
    with pytest.raises(BadInput, match="Try thu 15:00"):
        timetable.parse_meeting(typed, "UTC")


@pytest.mark.parametrize("typed", ["thu 3", "3:30 thu Europe/Berlin"])
def test_an_hour_that_may_be_in_the_afternoon_is_asked_about(typed):
    with pytest.raises(BadInput, match="afternoon"):
        timetable.parse_meeting(typed, "UTC")
    assert timetable.parse_meeting("every 2 weeks thu 3:30 pm", "UTC")[0].at.hour == 15


@pytest.mark.parametrize(
    ("asked", "rhythm", "next_meeting"),
    [
        ("16:00", "every other Monday at 16:00 Europe/Berlin", "Mon 23 Nov 16:00 CET"),
        ("tue", "every other Tuesday at 15:00 Europe/Berlin", "Tue 24 Nov 15:00 CET"),
        ("weekly mon", "every Monday at 15:00 Europe/Berlin", "Mon 9 Nov 15:00 CET"),
        ("next", "every other Monday at 15:00 Europe/Berlin", "Mon 23 Nov 15:00 CET"),
    ],
)
async def test_a_day_or_a_time_alone_keeps_the_rest(lab, asked, rhythm, next_meeting):
    for command in ("meeting every other mon 15:00 Europe/Berlin", "meeting skip"):
        await lab.ask(command)
    assert f"{rhythm}.\nNext meeting: {next_meeting}" in await lab.say(f"meeting {asked}")


async def test_a_new_time_does_not_slip_into_another_zone(lab):
    await lab.ask("meeting mon 15:00 Europe/Berlin")
    assert "as in tue 16:00 Europe/Berlin" in await lab.say("meeting tue 16:00")
    assert "Monday at 15:00 Europe/Berlin" in await lab.say("meeting")
    assert "Tuesday at 16:00 UTC" in await lab.say("meeting tue 16:00 UTC")


async def test_a_later_hour_brings_back_no_meeting_that_was_held_or_skipped(club):
    await headlines(club, WINNER, OVER)
    assert "Next meeting: Mon 16 Nov 17:00" in await club.say("meeting mon 17:00")
    await club.ask("meeting skip")
    assert "Next meeting: Mon 23 Nov 18:00" in await club.say("meeting mon 18:00")
    assert await read(club) == [SPRING]
