"""`status`: how arXiv and this destination are doing."""

from collections.abc import Iterator
from datetime import datetime

from bot.commands.context import Context
from bot.digests import composing
from bot.digests.courier import next_due
from bot.messages import Card, Reply, line
from bot.text.folding import plural
from bot.tracking import harvests
from bot.tracking.harvests import LASTING_FAULT, Harvests
from storage import digests, follows, matches, names


async def status(context: Context) -> Reply:
    read, address, destination = context.database.read, context.address, context.destination
    past = await read(harvests.load)
    blocked_until = await context.resources.arxiv.blocked_until()
    followed = len(await read(follows.of, address))
    _, stuck = await read(composing.undelivered, address)
    waiting = await read(matches.papers_waiting, address) + len(stuck)
    last = await read(digests.last, address)
    indexed = await read(names.papers_counted)

    rows = [
        f"{plural(followed, 'follow')}, {plural(waiting, 'paper')} waiting.",
        f"Schedule: {destination.schedule} ({destination.timezone}). {context.next_digest()}",
        f"Last digest: {context.spoken(last[1]) if last else 'none yet'}.",
        *_delivery_faults(context),
        *_arxiv(context, past, blocked_until),
        f"{plural(indexed, 'paper')} indexed.",
    ]
    resting = destination.paused or destination.schedule == "instant"
    data = {
        "destination": address,
        "follows": followed,
        "waiting": waiting,
        "schedule": destination.schedule,
        "timezone": destination.timezone,
        "paused": destination.paused,
        "next_digest": None if resting else _iso(next_due(destination, context.now)),
        "last_digest": _iso(last[1]) if last else None,
        "suspended": destination.suspended,
        "fault": destination.fault or None,
        "retry_at": _iso(destination.retry_at),
        "harvest": {
            "last_good": _iso(past.last_good),
            "cursor": past.cursor and past.cursor.isoformat(),
            "fault": past.fault or None,
            "failing_since": _iso(past.failing_since),
            "blocked_until": _iso(blocked_until),
            "stale_feeds": past.stale_feeds,
        },
        "papers_indexed": indexed,
    }
    return Reply((Card(title="Status", lines=tuple(map(line, rows))),), data=data)


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def _delivery_faults(context: Context) -> Iterator[str]:
    destination = context.destination
    if destination.fault:
        state = "Suspended" if destination.suspended else "Delivery is failing"
        yield f"{state}: {destination.fault} No paper is lost; I keep trying."


def _arxiv(context: Context, past: Harvests, blocked_until: datetime | None) -> Iterator[str]:
    if past.last_good:
        found = plural(past.last_changes, "change") if past.last_changes else "nothing announced"
        since = "" if past.last_changes else " since the one before"
        yield f"Last good harvest: {context.spoken(past.last_good)}, with {found}{since}."
    else:
        yield "Last good harvest: none yet."
    if context.resources.offline:
        yield "Offline: arXiv is never contacted."
    if past.failing_since:
        lasting = " (over a day)" if context.now - past.failing_since > LASTING_FAULT else ""
        yield f"arXiv has failed since {context.spoken(past.failing_since)}{lasting}: {past.fault}"
    if blocked_until:
        yield f"arXiv refused us, so I will not ask it again until {context.spoken(blocked_until)}."
    if past.stale_feeds:
        stale = ", ".join(past.stale_feeds)
        yield f"Stale feeds, repeating an earlier day: {stale}. The next harvest fills the gap."
