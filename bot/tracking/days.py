"""A harvest's requests: a day at a time, in sets if need be, with progress saved after each."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from bot.arxiv.client import Arxiv
from bot.arxiv.fetching import Refused
from bot.arxiv.listing import Listing, TooSlow
from bot.tracking.harvests import Harvests

log = logging.getLogger(__name__)

_DAY = timedelta(days=1)


async def remaining_pages(
    arxiv: Arxiv, past: Harvests, today: date, save: Callable[[], Awaitable[None]]
) -> AsyncIterator[Listing]:
    """From `past.next_day` to the present. The caller stores each page before taking the next.

    Days go oldest first because a record that changes meanwhile moves to a later day.
    """
    while day := past.next_day:
        subset, *later = past.sets_left or [""]
        try:
            async for page in _pages(arxiv, day, day if day < today else None, subset):
                yield page
        except TooSlow:
            await save()  # which renews the lease
            if not (smaller := await arxiv.subsets(subset)):
                raise
            log.info("Asking set by set, as %s of %s keeps timing out.", subset or "all", day)
            later = smaller + later
        except Refused as error:
            if error.code in ("noSetHierarchy", "badArgument"):
                past.sets_left = []  # a mirror may have no sets, so next time ask for the whole day
            raise
        if not later and day >= today:
            return
        past.next_day, past.sets_left = day if later else day + _DAY, later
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
    except Refused as error:
        # A clock that is a little ahead of arXiv's asks for a day that has not begun.
        if not whole_of_today or error.code != "badArgument":
            raise
    if whole_of_today and not records:
        # arXiv caches "no records" until midnight, even past the day's announcement. A list that
        # starts yesterday is seldom empty. If it is too slow, a later poll will do.
        with suppress(TooSlow):
            async for page in arxiv.harvest(day - _DAY):
                todays = tuple(seen for seen in page.sightings if seen.day >= day)
                yield replace(page, sightings=todays, unreadable=0)
