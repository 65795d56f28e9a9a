"""`meeting`: showing, setting, skipping and ending a group's meetings."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from bot.base.schedules import spoken
from bot.commands.context import Context
from bot.delivery import notices
from bot.errors import BadInput
from bot.features.reading_group import timetable, views
from bot.features.reading_group.club import JournalClub, in_club
from bot.features.reading_group.meetings import catch_up, move_on
from bot.features.reading_group.timetable import Step
from bot.messages import Button, Call, Card, Reply, note
from storage.database import Tx
from storage.features import reading_groups
from storage.features.reading_groups import MeetingPlan

_SHOW = ("", "show", "next", "when")
_OFF = ("off", "none", "never", "stop")
_SKIP = ("skip", "skip next", "skip this week")


async def meeting(context: Context) -> Reply:
    typed, undo = context.call.text("when"), context.call.flag("undo")
    skipping = typed.lower() in _SKIP
    if undo and not skipping:
        raise BadInput(f"To take back a skip: {context.spelt('meeting skip --undo')}")
    if typed.lower() in _SHOW:
        group = await context.database.read(reading_groups.group_of, context.address)
        return await _described(context, group)
    context.require_editor()
    if skipping:
        said = await in_club(context, partial(_unskip if undo else _skip, context))
        return Reply((said,))
    if typed.lower() in _OFF:
        if await in_club(context, _end):
            context.announcements.append("The reading group's meetings are off.")
        return Reply((note("Meetings are off. The queue and its votes are kept."),))
    before, group = await in_club(context, partial(_set, typed, context.destination.timezone))
    if group != before:
        context.announcements.append(f"The reading group meets {timetable.spoken_rhythm(group)}.")
    return await _described(context, group)


def exported(tx: Tx, address: str) -> str:
    return timetable.written(reading_groups.group_of(tx, address))


async def restore(context: Context, typed: str, preview: bool) -> str:
    """Set the meeting from an export, and return its rhythm. Empty if that is no change."""
    context.require_editor()
    restored = partial(timetable.restored, typed, context.destination.timezone, context.now)
    before = await context.database.read(reading_groups.group_of, context.address)
    if (group := restored(before)) == before:
        return ""

    def write(club: JournalClub) -> None:
        context.establish(club.tx)
        move_on(club, restored(club.group))
        club.show()

    if not preview:
        await in_club(context, write)
        context.announcements.append(f"The reading group meets {timetable.spoken_rhythm(group)}.")
    return timetable.spoken_rhythm(group)


def _set(typed: str, channel_zone: str, club: JournalClub) -> tuple[MeetingPlan, MeetingPlan]:
    before = club.group
    schedule, weeks = timetable.parse_change(typed, before, channel_zone)
    move_on(club, timetable.rescheduled(before, schedule, weeks, club.now))
    club.show()
    return before, club.group


def _end(club: JournalClub) -> bool:
    """Turn the meetings off, and return whether there were any."""
    group = club.group
    ended = MeetingPlan(club.address, round=group.round + 1)
    move_on(club, replace(ended, list_key=group.list_key, listed_at=group.listed_at))
    club.show()
    return bool(group.schedule)


def _skip(context: Context, club: JournalClub) -> Card:
    skipped = spoken(_next_meeting(context, club), club.group.timezone)
    move_on(club, timetable.following(club.group, club.now))
    said = announce_change(club, f"No meeting on {skipped}", "The queue and its votes are kept.")
    return note(said, buttons=[Button("Undo", Call.of("meeting", when="skip", undo=True))])


def _unskip(context: Context, club: JournalClub) -> Card:
    _next_meeting(context, club)
    skipped = timetable.previous_meeting(club.group)
    if skipped <= club.now:
        raise BadInput("No meeting that is still to come has been skipped.")
    move_on(club, timetable.meeting_at(club.group, skipped))
    return note(announce_change(club, "The reading group meets after all"))


def _next_meeting(context: Context, club: JournalClub) -> datetime:
    if not club.group.meets_at:
        raise BadInput(_not_set(context))
    if timetable.time_of(Step.READ, club.group) <= club.now:  # held up by a pause
        catch_up(club)
    return club.group.meets_at


def announce_change(club: JournalClub, headline: str, *remarks: str) -> str:
    """Queue a notice of a changed meeting, and return its text. Unlike a reply, it is retried."""
    club.show()
    said = " ".join([*remarks, views.next_meeting(club.group)])
    key, until = f"change {club.group.round}", club.group.meets_at
    notices.queue(
        club.tx, club.address, key, [note(said)], club.now, headline=headline, expires_at=until
    )
    return f"{headline}. {said}"


def _not_set(context: Context) -> str:
    return f"No meetings are set here. For example: {context.spelt('meeting thu 15:00')}"


async def _described(context: Context, group: MeetingPlan) -> Reply:
    if not group.meets_at:
        return Reply((note(_not_set(context)),))
    chosen = await context.database.read(reading_groups.get, context.address, group.paper_id or "")
    paused = f"Nothing is posted or marked as read until {context.spelt('resume')}."
    described = note(
        f"The reading group meets {timetable.spoken_rhythm(group)}.",
        paused if context.destination.paused else views.next_meeting(group),
        f"It reads {views.quoted(chosen.paper)}." if chosen else "",
        "I post the ballot two days before, the winner the day before, and a reminder an hour "
        f"before. To leave one out: {context.spelt('meeting skip')}",
    )
    return Reply((described, *await context.posting_warnings()))
