"""A harvest's requests: a day at a time, in sets if need be, with progress saved after each.

One bad record makes arXiv fail every list that holds it. So a day that fails is read set by set,
and the sets that still fail are kept as gaps, which every later harvest asks for again.
"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from bot.harvest.harvest_state import HarvestState
from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.fetching import ArxivRefusal
from bot.sources.arxiv.listing import Listing, TooSlow, Unserved

log = logging.getLogger(__name__)

# So many requests that fail in a row, or two that time out, mean that arXiv itself is down.
OUTAGE = 6
WHOLE = ""  # the set of all records

_DAY = timedelta(days=1)

Save = Callable[[], Awaitable[None]]


async def remaining_pages(
    arxiv: Arxiv, past: HarvestState, today: date, save: Save
) -> AsyncIterator[Listing]:
    """Yield the pages from `past.next_day` to today, and then those of earlier days' gaps.

    The caller stores each page before taking the next. Days go oldest first because a record that
    changes meanwhile moves to a later day.
    """
    assert past.next_day is not None
    earlier = sorted(day for day in past.gaps if day < past.next_day)
    while True:
        day = past.next_day
        try:
            async for page in _day(arxiv, past, day, today, save):
                yield page
        finally:
            if day in past.gaps:  # so that a day that always fails holds up no other
                past.next_day = min(day + _DAY, today)
        if day >= today:
            break
        past.next_day = day + _DAY
        await save()
    for day in earlier:
        with suppress(Unserved, ArxivRefusal):  # it stays a gap
            async for page in _day(arxiv, past, day, today, save, is_up=True):
                yield page


async def _day(
    arxiv: Arxiv, past: HarvestState, day: date, today: date, save: Save, *, is_up: bool = False
) -> AsyncIterator[Listing]:
    """Yield a day's pages, or only its gaps if it has any. What fails is left in `past.gaps`.

    `is_up` says that arXiv has just served other days, so that this one's failure is its own.
    """
    untried, failed = past.gaps.get(day, [WHOLE]), []
    failures = 0
    while untried:
        subset, *untried = untried
        try:
            async for page in _pages(arxiv, day, day if day < today else None, subset):
                yield page
        except Unserved as error:
            log.warning("Reading %s of %s: %s", subset or "all", day, error)
            past.gaps.setdefault(day, [WHOLE])
            await save()  # which renews the lease
            if subset or not is_up:
                failures += OUTAGE // 2 if isinstance(error, TooSlow) else 1
            if smaller := await arxiv.subsets(subset):
                untried = smaller + untried
            else:
                failed.append(subset)
            # An outage leaves a day whole. Otherwise the sets that failed are asked for last.
            if is_up or past.gaps[day] != [WHOLE]:
                past.gaps[day] = untried + failed
            if failures >= OUTAGE:
                raise
        except ArxivRefusal as error:
            if subset and error.code in ("noSetHierarchy", "badArgument"):
                past.gaps[day] = [WHOLE]  # a mirror may have no sets
            raise
        else:
            failures = 0
            past.gaps[day] = untried + failed
            if not past.gaps[day]:
                del past.gaps[day]
            if subset:
                await save()


async def _pages(
    arxiv: Arxiv, day: date, until: date | None, subset: str
) -> AsyncIterator[Listing]:
    whole_of_today = not until and not subset
    records = 0
    try:
        async for page in arxiv.harvest(day, until, subset):
            records += page.size
            yield page
    except ArxivRefusal as error:
        # A clock that is a little ahead of arXiv's asks for a day that has not begun.
        if not whole_of_today or error.code != "badArgument":
            raise
    if whole_of_today and not records:
        # arXiv caches "no records" until midnight, even past the day's announcement. A list that
        # starts yesterday is seldom empty. If it fails, a later poll will do.
        with suppress(Unserved):
            async for page in arxiv.harvest(day - _DAY):
                todays = tuple(seen for seen in page.sightings if seen.day >= day)
                yield replace(page, sightings=todays, unreadable=0)
