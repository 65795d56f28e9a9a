"""Which works are new enough to be news. OpenAlex has no free "changed since", so dates decide."""

from datetime import date, timedelta

from bot.sources.openalex.records import Work

RECENT = timedelta(days=120)  # some works reach OpenAlex months after they appear
JUST_ADDED = timedelta(days=30)
LAST_YEAR_COUNTS = timedelta(days=59)  # until March


def is_recent(work: Work, today: date, last_read: date | None = None) -> bool:
    """Ages count from `last_read`, so that a long outage loses nothing."""
    since, day = min(last_read or today, today), work.published
    if day is None:
        return False
    just_added = work.created is not None and work.created >= since - JUST_ADDED
    if (day.month, day.day) == (1, 1):  # only the year is known
        return just_added and day.year >= (since - LAST_YEAR_COUNTS).year
    return just_added if day > today else day >= since - RECENT


def windows(last_read: date) -> list[str]:
    """Filters that together cover every work that can be recent."""
    start = last_read - RECENT
    new_year = date((last_read - LAST_YEAR_COUNTS).year, 1, 1)
    undated = [f"publication_date:{new_year}"] if new_year < start else []
    return [f"from_publication_date:{start}", *undated]
