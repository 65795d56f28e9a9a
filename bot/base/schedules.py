"""When digests and polls are due, and how times are read and written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from bot.errors import BadInput
from bot.text.folding import one_line

if TYPE_CHECKING:
    from storage.records import Destination

MAX_PERIOD = timedelta(days=36_500)  # older than arXiv, and far from the ends of the calendar

_EXAMPLES = "Try daily 09:00, weekdays 8:30am Europe/Berlin, weekly mon 09:00 or instant."
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_EVERY_DAY = tuple(range(7))
_WEEKDAYS = tuple(range(5))
_DAYS_BY_WORD = {
    **dict.fromkeys(("daily", "day", "everyday"), _EVERY_DAY),
    **dict.fromkeys(("weekdays", "weekday", "workdays", "workday", "m-f"), _WEEKDAYS),
    **dict.fromkeys(("weekends", "weekend"), (5, 6)),
    **dict.fromkeys(("instant", "instantly", "immediately"), ()),
}
_FILLER = {"at", "on", "in", "from", "every", "each", "and", "&", "morning", "mornings", "o'clock"}
_DAY = r"\b((?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,7})\.?"
_DAY_RANGE = re.compile(rf"(?i){_DAY}(?: ?(?:[-–—]|\.\.) ?| (?:to|through|thru|until|till) ){_DAY}")
_OFFSET = re.compile(
    r"(?i)(?:\b(?:utc|gmt) ?|(?<!\S)|(?<=:[0-9]{2})(?=\+))"
    r"[-+−] ?[0-9]{1,4}(?:[:.][0-9]{1,2})?(?!\S)"
)
_TIME = re.compile(r"([0-9]{1,2})(?:[:.]([0-9]{2}))?(am|pm)?")
_NAMED_TIMES = {"noon": time(12), "midnight": time(0)}
_PERIOD = re.compile(r"([0-9]+) ?(h|hrs?|hours?|d|days?|w|wks?|weeks?)")
_HOURS = {"h": 1, "d": 24, "w": 168}

# People mean the region by these, but IANA's "EST" and "MST" never go on summer time.
_ABBREVIATIONS = {
    **dict.fromkeys(("et", "est", "edt", "eastern"), "America/New_York"),
    **dict.fromkeys(("ct", "cst", "cdt", "central"), "America/Chicago"),
    **dict.fromkeys(("mt", "mst", "mdt", "mountain"), "America/Denver"),
    **dict.fromkeys(("pt", "pst", "pdt", "pacific"), "America/Los_Angeles"),
    "bst": "Europe/London",
    "cest": "Europe/Berlin",
    "ist": "Asia/Kolkata",
    "jst": "Asia/Tokyo",
}

# arXiv announces at 20:00 Eastern; OAI-PMH follows at about 22:30 and the feeds at midnight.
# The first poll comes after all three. The rest, weekends included, catch late batches.
_ARXIV_ZONE = "America/New_York"
_POLL_TIMES = (time(0, 30), time(6, 30), time(12, 30), time(18, 30))


@dataclass(frozen=True, slots=True)
class Schedule:
    days: tuple[int, ...]  # Monday is 0; none for instant
    at: time
    zone: str

    @property
    def instant(self) -> bool:
        return not self.days

    @property
    def when(self) -> str:
        """Canonical text without the zone, which parse_schedule reads back."""
        if self.instant:
            return "instant"
        weekly = "weekly " + ",".join(DAYS[day][:3] for day in self.days)
        rhythm = {_EVERY_DAY: "daily", _WEEKDAYS: "weekdays"}.get(self.days, weekly)
        return f"{rhythm} {self.at:%H:%M}"

    def next_after(self, moment: datetime) -> datetime:
        """The first slot strictly after the moment, in UTC; for instant, the moment itself."""
        if self.instant:
            return moment.astimezone(UTC)
        return next(_slots(moment, self.zone, self.days, (self.at,)))


def next_poll(after: datetime) -> datetime:
    return next(_slots(after, _ARXIV_ZONE, _EVERY_DAY, _POLL_TIMES))


def _slots(
    after: datetime, zone: str, days: Sequence[int], times: Sequence[time]
) -> Iterator[datetime]:
    # Each local date and time maps to one instant: the first of a repeated hour, or just past a
    # gap. A gap can push yesterday's slot over midnight, so yesterday is looked at too.
    local = ZoneInfo(zone)
    day = after.astimezone(local).date() - timedelta(days=1)
    while True:
        if day.weekday() in days:
            slots = (datetime.combine(day, at, local).astimezone(UTC) for at in times)
            yield from (slot for slot in slots if slot > after)
        day += timedelta(days=1)


def parse_schedule(text: str, default_zone: str) -> Schedule:
    """Parse a schedule's parts in any order. The defaults are daily, 09:00 and Monday."""
    spelt = re.sub(r"(?i)(?<=[0-9]) ?([ap])\.?m\b\.?", r"\1m", one_line(text))
    spelt, ranges = _DAY_RANGE.subn(_days_in_range, spelt)
    if "etc/" not in spelt.lower():
        _refuse_offset(re.sub("[(),]", " ", spelt))
    words = [word for word in spelt.replace(",", " ").split() if word.lower() not in _FILLER]
    rhythms: set[tuple[int, ...]] = set()
    named: set[int] = set()
    times: set[time] = set()
    rest: list[str] = []
    weekly = False
    for typed in words:
        word = typed.lower()
        if word in ("weekly", "week"):
            weekly = True
        elif word in _DAYS_BY_WORD:
            rhythms.add(_DAYS_BY_WORD[word])
        elif (day := _weekday(word)) is not None:
            named.add(day)
        elif (at := _time_of_day(word)) is not None:
            times.add(at)
        else:
            rest.append(typed)
    if ranges:
        rhythms.discard(_EVERY_DAY)  # "daily mon-fri"
    if named or weekly:
        rhythms.add(tuple(sorted(named)) or (0,))
    if not (rhythms or times) or re.search(r"(?i)\bevery\s+[0-9]+\s", spelt):
        raise BadInput(f"{_quoted(text)} is not a schedule. {_EXAMPLES}")
    if len(rhythms) > 1 or len(times) > 1 or (times and () in rhythms):
        raise BadInput(f"A schedule has one rhythm and one time of day. {_EXAMPLES}")
    try:
        zone = parse_zone(" ".join(rest) or default_zone)
    except BadInput:
        if rest and "/" not in rest[0] and not _close_zone(" ".join(rest)):
            raise BadInput(f"Cannot read {_quoted(' '.join(rest))}. {_EXAMPLES}") from None
        raise
    return Schedule(min(rhythms, default=_EVERY_DAY), min(times, default=time(9)), zone)


def _days_in_range(found: re.Match[str]) -> str:
    """Each day of a range such as "sun-thu", which may run over the weekend."""
    first, last = (_weekday(day.lower()) for day in found.groups())
    if first is None or last is None:
        return found[0]
    return " ".join(DAYS[(first + n) % 7] for n in range((last - first) % 7 + 1))


def _refuse_offset(text: str) -> None:
    if offset := _OFFSET.search(text):
        raise BadInput(
            f"{_quoted(offset[0])} is an offset, which would ignore summer time. Give the time "
            "zone by name, such as Europe/Berlin or Asia/Shanghai."
        )


def _weekday(word: str) -> int | None:
    stem = word.removesuffix("s")
    return next((n for n, day in enumerate(DAYS) if len(stem) > 2 and day.startswith(stem)), None)


def _time_of_day(word: str) -> time | None:
    if not (found := _TIME.fullmatch(word)):
        return _NAMED_TIMES.get(word)
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if minute > 59 or hour not in (range(1, 13) if half else range(24)):
        raise BadInput(f"{_quoted(word)} is not a time of day. {_EXAMPLES}")
    return time(hour % 12 + 12 * (half == "pm") if half else hour, minute)


def next_due(destination: "Destination", now: datetime) -> datetime:
    return parse_schedule(destination.schedule, destination.timezone).next_after(now)


def parse_zone(text: str) -> str:
    if zone := _zones().get(_zone_key(text)):
        return zone
    _refuse_offset(text)
    close = _close_zone(text)
    advice = f"Did you mean {close}?" if close else "Use a name such as Europe/Berlin or UTC."
    raise BadInput(f"{_quoted(text)} is not a time zone. {advice}")


def _zone_key(text: str) -> str:
    return "_".join(text.lower().split())


@cache
def _zones() -> dict[str, str]:
    names = files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    unusable = {*_ABBREVIATIONS, "factory"}
    return {name.lower(): name for name in names if name.lower() not in unusable}


def _close_zone(text: str) -> str | None:
    """Return the zone that a typo probably meant. Most words resemble some city a little."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    key = _zone_key(text[:100])
    if re.search(r"[+-][0-9]", key):
        return None  # Etc/GMT+2 looks close to GMT+2, but is two hours the other way
    cities = {name.rpartition("/")[2]: zone for name, zone in _zones().items() if "/" in name}
    known = cities | _zones() | _ABBREVIATIONS
    slips = 3 if "/" in key else int(len(key) > 4)
    alike = [name for name in known if name[0] == key[:1]]
    close = process.extractOne(key, alike, scorer=OSA.distance, score_cutoff=slips)
    return known[close[0]] if close else None


def parse_since(text: str, now: datetime) -> date:
    """The first day of a period that ends now, or a day written as 2027-01-05."""
    try:
        return date.fromisoformat(text.strip() if "-" in text else "")
    except ValueError:
        return (now - parse_period(text)).date()


def parse_period(text: str) -> timedelta:
    found = _PERIOD.fullmatch(one_line(text).lower())
    if not found or not (hours := float(found[1]) * _HOURS[found[2][0]]):
        raise BadInput(f"{_quoted(text)} is not a period. Try 36h, 14d or 2w.")
    if hours > MAX_PERIOD / timedelta(hours=1):
        raise BadInput(f"{_quoted(text)} is too long a period. The most is {MAX_PERIOD.days}d.")
    return timedelta(hours=hours)


def _quoted(text: str) -> str:
    shown = one_line(text)
    return f"“{shown[:60]}…”" if len(shown) > 60 else f"“{shown}”"


def spoken_day(moment: datetime, zone: str) -> str:
    """Format as "Tue 4 Nov", whatever the process's locale."""
    local = moment.astimezone(ZoneInfo(zone))
    return f"{DAYS[local.weekday()][:3].title()} {local.day} {MONTHS[local.month - 1][:3].title()}"


def spoken(moment: datetime, zone: str) -> str:
    """Format as "Tue 4 Nov 09:00 CET"."""
    local = moment.astimezone(ZoneInfo(zone))
    name = local.tzname() or ""
    return f"{spoken_day(moment, zone)} {local:%H:%M} {name if name.isalpha() else 'UTC' + name}"


def iso(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
