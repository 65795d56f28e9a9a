"""When a group meets, and when each step towards a meeting is due. No I/O."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto
from zoneinfo import ZoneInfo

from bot.base.schedules import DAYS, Schedule, parse_schedule
from bot.errors import BadInput
from bot.text.folding import clip
from storage.features.reading_groups import MeetingPlan

HOUR = timedelta(hours=1)
WEEK = timedelta(weeks=1)
SKIPS_KEPT = 52

_EXAMPLES = "Try thu 15:00, every other fri 2pm Europe/Berlin, skip, or off."
_FORTNIGHTLY = re.compile(
    r"(?i)\b(?:every (?:other|second|2|two)(?: weeks?)?|bi-?weekly|fortnightly)\b"
)
_DAY = re.compile(r"(?i)(?<![\w/])(?:mon|tue|wed|thu|fri|sat|sun)")
_TIME = re.compile(r"(?i)(?<![\w/+-])(?:\d|noon|midnight)")
_CLOCK = r"(\d\d?(?:[:.h]\d\d|h)?|noon) ?([ap]\.?m\b\.?)?"
_RANGE = re.compile(
    rf"(?i)(?:from )?(?<![\w/:.+-]){_CLOCK} ?(?:[-–—~]+|to|until|till) ?{_CLOCK}(?![\w:-])"
)
_EARLY = re.compile(r"(?i)(?<![^\s,])[1-7](?:[:.]\d\d)?(?![^\s,]| ?[ap]\.?m\b| weeks)")


class Step(StrEnum):
    """The steps of a meeting, in order. `MeetingPlan.step` is the next to be taken."""

    BALLOT = auto()
    WINNER = auto()
    REMINDER = auto()
    READ = auto()


def parse_meeting(typed: str, default_zone: str) -> tuple[Schedule, int]:
    """Return the schedule and the weeks between meetings. Both day and time must be given."""
    text, fortnightly = _FORTNIGHTLY.subn(" ", _RANGE.sub(_start_of, typed))
    if early := _EARLY.search(text):
        raise BadInput(f"Is {early[0]} in the afternoon? Write {early[0]}pm, or else {early[0]}am.")
    if _DAY.search(text) and _TIME.search(text):
        try:
            schedule = parse_schedule(text, default_zone)
        except BadInput as error:
            raise BadInput(re.sub(r"Try daily .*", _EXAMPLES, str(error))) from None
        if len(schedule.days) == 1:
            return schedule, 2 if fortnightly else 1
    raise BadInput(f"A meeting needs one weekday and a time, not “{clip(typed, 60)}”. {_EXAMPLES}")


def _start_of(times: re.Match[str]) -> str:
    """Return the start of a range such as 3-4pm. In 10:00 -05:00 the second is an offset."""
    start, half, end, ends_in = times.groups("")
    first, last = (int(re.split(r"\D", time)[0] or 12) for time in (start, end))
    if (end[0] == "0" and last < first) or re.search(r" -\d\d:\d\d$", times[0]):
        return times[0]
    if ends_in and not half and 0 < first <= 12 and start[0].isdigit():
        is_afternoon = (ends_in[0] in "pP") == (first % 12 <= last % 12)
        half = "pm" if is_afternoon else "am"
    return f"{start}{half} "


def parse_change(typed: str, group: MeetingPlan, channel_zone: str) -> tuple[Schedule, int]:
    """Parse a new meeting time. If the group meets already, a day or a time alone will do."""
    if not group.schedule:
        return parse_meeting(typed, channel_zone)
    old, text = _schedule(group), _FORTNIGHTLY.sub(" ", typed)
    has_day, has_time = bool(_DAY.search(text)), bool(_TIME.search(text))
    if has_day != has_time:
        kept = f"{old.at:%H:%M}" if has_day else DAYS[old.days[0]]
        schedule, weeks = parse_meeting(f"{typed} {kept}", old.zone)
        return schedule, weeks if "weekly" in text.lower() else max(weeks, group.weeks)
    schedule, weeks = parse_meeting(typed, channel_zone)
    if schedule.zone != parse_meeting(typed, old.zone)[0].zone:
        raise BadInput(
            f"Meetings are in {old.zone}, but the time zone here is {channel_zone}. Say which you "
            f"mean, as in {typed} {old.zone}"
        )
    return schedule, weeks


def spoken_rhythm(group: MeetingPlan) -> str:
    """Describe the schedule, as in "every Thursday at 15:00 Europe/Berlin"."""
    schedule = _schedule(group)
    every = "every other" if group.weeks > 1 else "every"
    return f"{every} {DAYS[schedule.days[0]].title()} at {schedule.at:%H:%M} {schedule.zone}"


def written(group: MeetingPlan) -> str:
    """Write the schedule for an export, with the next date to keep any skip or fortnight."""
    if not group.meets_at:
        return ""
    return f"{spoken_rhythm(group)} from {group.meets_at.astimezone(ZoneInfo(group.timezone)):%F}"


def restored(typed: str, default_zone: str, now: datetime, group: MeetingPlan) -> MeetingPlan:
    """Apply a schedule that `written` exported. A group that has it already is unchanged."""
    rhythm, _, day = typed.partition(" from ")
    schedule, weeks = parse_meeting(rhythm, default_zone)
    if (schedule.when, schedule.zone, weeks) == (group.schedule, group.timezone, group.weeks):
        return group
    moved = rescheduled(group, schedule, weeks, now)
    if not day:
        return moved
    try:
        start = datetime.strptime(day, "%Y-%m-%d").replace(tzinfo=ZoneInfo(schedule.zone))
        start += max(0, (now - start) // (weeks * WEEK)) * weeks * WEEK
        moment = schedule.next_after(start - timedelta.resolution)
    except (ValueError, OverflowError):
        raise BadInput(f"“{clip(day, 40)}” is not a date, such as 2026-11-05.") from None
    dated = meeting_at(moved, moment)
    dated = dated if moment > now else following(dated, now)
    return moved if dated.meets_at == moved.meets_at else dated


def _schedule(group: MeetingPlan) -> Schedule:
    return parse_schedule(group.schedule, group.timezone)


def time_of(step: Step, group: MeetingPlan) -> datetime:
    """Return when a step is due. Days go by the wall clock, to allow for summer time."""
    assert group.meets_at
    if step in (Step.REMINDER, Step.READ):
        return group.meets_at + (HOUR if step is Step.READ else -HOUR)
    days = timedelta(days=2 if step is Step.BALLOT else 1)
    return (group.meets_at.astimezone(ZoneInfo(group.timezone)) - days).astimezone(UTC)


def awaiting(step: Step, group: MeetingPlan) -> MeetingPlan:
    return replace(group, step=step, due=time_of(step, group))


def step_now(group: MeetingPlan, now: datetime) -> Step:
    """Return the latest step that is due. After downtime, earlier ones would be stale."""
    return [Step.BALLOT, *(step for step in Step if time_of(step, group) <= now)][-1]


def meeting_at(group: MeetingPlan, moment: datetime) -> MeetingPlan:
    """Start a new round, with no ballot open and no paper chosen."""
    fresh = replace(group, meets_at=moment, round=group.round + 1, paper_id=None)
    return awaiting(Step.BALLOT, fresh)


def following(group: MeetingPlan, now: datetime) -> MeetingPlan:
    """Return the next round, passing over meetings that have gone by."""
    assert group.meets_at
    schedule = _schedule(group)
    moment = group.meets_at
    while moment == group.meets_at or moment <= now:
        moment = schedule.next_after(moment + group.weeks * WEEK - WEEK / 2)
    return meeting_at(group, moment)


def previous_meeting(group: MeetingPlan) -> datetime:
    assert group.meets_at
    return _schedule(group).next_after(group.meets_at - group.weeks * WEEK - WEEK / 2)


def pulled_back(group: MeetingPlan, now: datetime) -> MeetingPlan:
    """Go back to the first coming meeting that was not skipped, after the clock ran ahead."""
    group = replace(group, listed_at=group.listed_at and min(group.listed_at, now))
    earlier = group
    while earlier.meets_at and (moment := previous_meeting(earlier)) > now:
        earlier = meeting_at(group, moment)
        if _day_of(earlier) not in group.skipped:
            group = earlier
    return group


def noting_skip(left: MeetingPlan, to: MeetingPlan, now: datetime) -> MeetingPlan:
    """Return `to`, remembering the meeting of `left` if that is passed over before its end."""
    if not (left.meets_at and to.meets_at):
        return to
    days = left.skipped.split()
    if left.meets_at < to.meets_at and now < time_of(Step.READ, left):
        days.append(_day_of(left))
    kept = [day for day in days if day != _day_of(to)]
    return replace(to, skipped=" ".join(kept[-SKIPS_KEPT:]))


def _day_of(group: MeetingPlan) -> str:
    assert group.meets_at
    return group.meets_at.astimezone(ZoneInfo(group.timezone)).date().isoformat()


def rescheduled(group: MeetingPlan, schedule: Schedule, weeks: int, now: datetime) -> MeetingPlan:
    """Apply a new schedule. An open ballot or a chosen paper is kept, and not posted again."""
    moved = replace(group, schedule=schedule.when, timezone=schedule.zone, weeks=weeks)
    earliest = now
    # Unless the next meeting has got far away, the same time again changes nothing. Another hour
    # does not bring back a week that was skipped or held, nor does a fortnight change its week.
    if group.meets_at and group.meets_at - now <= 2 * weeks * WEEK + HOUR:
        if moved == group:
            return group
        if weeks == group.weeks and (weeks > 1 or schedule.days == _schedule(group).days):
            earliest = max(now, group.meets_at - WEEK / 2)
    moment = schedule.next_after(earliest)
    if group.paper_id:
        return awaiting(Step.REMINDER, replace(moved, meets_at=moment))
    if group.step == Step.WINNER:
        return awaiting(Step.WINNER, replace(moved, meets_at=moment))
    return meeting_at(moved, moment)
