"""Which works are recent enough to be news, and when to read again. Citations use this too."""

from datetime import date, datetime, timedelta

from bot.sources.openalex.records import OpenAlexWork

RECENT = timedelta(days=120)  # some works reach OpenAlex months after they appear
JUST_ADDED = timedelta(days=30)
LAST_YEAR_COUNTS = timedelta(days=59)  # a work dated only "last year" is recent until March
UPDATED_BY = timedelta(hours=8)  # OpenAlex's daily update starts at 05:00 UTC


def is_within(day: date | None, period: timedelta, today: date) -> bool:
    """Whether the day is in the period that ends today. A later day came from a wrong clock."""
    return day is not None and today - period < day <= today


def is_up_to_date(read_on: date | None, now: datetime) -> bool:
    """Whether a reading on that day has seen OpenAlex's latest daily update."""
    return read_on is not None and (now - UPDATED_BY).date() <= read_on <= now.date()


def is_recent(work: OpenAlexWork, today: date, last_read: date | None = None) -> bool:
    """Whether the work is new by its dates. Ages count from `last_read`, so outages lose none."""
    since, day = min(last_read or today, today), work.published
    if day is None:
        return False
    just_added = work.created is not None and work.created >= since - JUST_ADDED
    if (day.month, day.day) == (1, 1):  # only the year is known
        return just_added and day.year >= (since - LAST_YEAR_COUNTS).year
    return just_added if day > today else day >= since - RECENT


def windows(last_read: date) -> list[str]:
    """Return filters that together cover every work that can be recent."""
    start = last_read - RECENT
    new_year = date((last_read - LAST_YEAR_COUNTS).year, 1, 1)
    undated = [f"publication_date:{new_year}"] if new_year < start else []
    return [f"from_publication_date:{start}", *undated]


def earlier_window(first: date, last_read: date) -> str:
    """Return the filter for the works from `first` up to where `windows` begins."""
    return f"from_publication_date:{first},to_publication_date:{last_read - RECENT}"
