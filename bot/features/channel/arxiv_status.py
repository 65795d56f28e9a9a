"""How arXiv is doing, for `status` and `doctor`."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from bot.base.faults import LASTING
from bot.base.schedules import iso
from bot.commands.context import Context
from bot.harvest import harvest_state
from bot.harvest.harvest_state import OVERLAP, HarvestState
from bot.settings import Settings
from bot.sources.arxiv.listing import ArxivError
from bot.sources.resources import Resources
from bot.text.folding import plural
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work

PROBE = "1706.03762"  # any paper that exists would do


async def status(context: Context) -> tuple[list[str], dict[str, Any]]:
    past = await context.database.read(harvest_state.load)
    blocked_until = await context.resources.arxiv.blocked_until()
    outage = await context.database.read(faults.get, Work.ARXIV)
    # A poll can also fail through no fault of arXiv's.
    failing = outage or await context.database.read(faults.get, Work.POLL)
    harvest = {
        "last_good": iso(past.last_good),
        "cursor": past.cursor and past.cursor.isoformat(),
        "fault": failing and failing.reason,
        "failing_since": failing and iso(failing.since),
        "blocked_until": iso(blocked_until),
        "stale_feeds": past.stale_feeds,
    }
    return list(_lines(context, past, outage, blocked_until)), {"harvest": harvest}


def _lines(
    context: Context, past: HarvestState, outage: Failing | None, blocked_until: datetime | None
) -> Iterator[str]:
    if past.last_good:
        found = plural(past.last_changes, "change") if past.last_changes else "nothing announced"
        since = "" if past.last_changes else " since the one before"
        yield f"Last good harvest: {context.spoken(past.last_good)}, with {found}{since}."
    else:
        yield "Last good harvest: none yet."
    if past.next_day and past.next_day < context.now.date() - OVERLAP:
        yield f"The harvest has reached {past.next_day}, and has the days from then to read."
    if context.resources.offline:
        yield "Offline: arXiv is never contacted."
    if outage:
        lasting = " (over a day)" if context.now - outage.since > LASTING else ""
        yield f"arXiv has failed since {context.spoken(outage.since)}{lasting}: {outage.reason}"
    if blocked_until:
        yield f"arXiv refused us, so I will not ask it again until {context.spoken(blocked_until)}."
    if past.stale_feeds:
        stale = ", ".join(past.stale_feeds)
        yield f"Stale feeds, repeating an earlier day: {stale}. Only OAI-PMH has what they lack."


async def check(resources: Resources, settings: Settings) -> tuple[bool, str]:
    try:
        await resources.arxiv.paper(PROBE)
    except ArxivError as error:
        setting = " and BYLINE_ARXIV_URL" if settings.arxiv_url else ""
        return False, f"{str(error).rstrip('.')}. Check the network{setting}, or try later."
    if outage := await resources.database.read(faults.get, Work.ARXIV):
        return (
            False,
            f"arXiv answers, but the last harvest failed: {outage.reason} Try: byline poll",
        )
    return True, "arXiv answers."
