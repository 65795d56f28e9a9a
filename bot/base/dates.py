"""Parsing future and past days as people type them."""

import re
from datetime import date, timedelta

from bot.base.schedules import DAYS, MONTHS, parse_period
from bot.errors import BadInput
from bot.text.folding import clip, one_line

FURTHEST = timedelta(days=2 * 366)

_ISO = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})")
_FROM = re.compile(r"([12][0-9]{3})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")
_LONG_PERIOD = re.compile(r"([0-9]{1,3}) ?(?:m|mo|months?|(?P<years>y|yrs?|years?))")
_DAY, _MONTH = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?\.?", r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?: (?P<year>[0-9]{4}))?"
_SPELT = [
    re.compile(f"{first} ?{second}{_YEAR}") for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]


def parse_coming_day(typed: str, today: date) -> date:
    """Parse a future day. Without a year it is the next such day; 5/1 is ambiguous."""
    text = one_line(typed.lower().replace(",", " ")).removeprefix("next ")
    try:
        day = _read(text, today)
    except (ValueError, BadInput):
        raise BadInput(
            f"“{clip(typed, 40)}” is not a date. Try {today + timedelta(weeks=2)}, 5 Jan, "
            "monday or 2w."
        ) from None
    if not today < day <= today + FURTHEST:
        raise BadInput(f"Give a day after today and within two years, not {day}.")
    return day


def parse_past_day(typed: str, today: date) -> date:
    """Parse a year, a month, a day or a period that ends today, and return its first day."""
    text = one_line(typed).lower()
    try:
        if found := _FROM.fullmatch(text):
            day = date(*(int(part or 1) for part in found.groups()))
        elif found := _LONG_PERIOD.fullmatch(text):
            day = today - timedelta(days=int(found[1]) * (365.25 if found["years"] else 30.44))
        else:
            day = today - parse_period(text)
    except (ValueError, BadInput):
        raise BadInput(
            f"“{clip(typed, 40)}” is not a date or a period. Try {today.year - 1}, "
            f"{today.year - 1}-06-30, 6w, 18m or 2y."
        ) from None
    if day > today:
        raise BadInput(f"Give a day that has been, not {day}.")
    return day


def _read(text: str, today: date) -> date:
    if text == "tomorrow":
        return today + timedelta(days=1)
    if found := _ISO.fullmatch(text):
        return date(*map(int, found.groups()))
    if (weekday := _named(text, DAYS)) is not None:
        return today + timedelta(days=(weekday - today.weekday() - 1) % 7 + 1)
    for found in filter(None, (form.fullmatch(text) for form in _SPELT)):
        if (month := _named(found["month"], MONTHS)) is not None:
            this_year = (month + 1, int(found["day"])) > (today.month, today.day)
            year = int(found["year"] or today.year + (not this_year))
            return date(year, month + 1, int(found["day"]))
    return today + parse_period(text)


def _named(word: str, names: tuple[str, ...]) -> int | None:
    """The position of the name that `word` abbreviates."""
    return next((n for n, name in enumerate(names) if word[2:] and name.startswith(word)), None)
