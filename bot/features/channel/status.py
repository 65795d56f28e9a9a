"""`status`: how the sources and this destination are doing."""

import asyncio
from collections.abc import Iterator

from bot.base.schedules import iso, next_due
from bot.commands.context import Context
from bot.digests import delivery_status, drafting
from bot.features.ask import model_status
from bot.features.channel import arxiv_status, held_papers, page_status
from bot.features.citations import semantic_scholar_status
from bot.features.journals import openalex_status
from bot.messages import Card, Reply, line
from bot.text.folding import one_line, plural
from storage.errors import StorageError
from storage.follows import follows, matches
from storage.outbox import digests, notices
from storage.outbox.notices import Notice
from storage.papers import names
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work

WRITE_SECONDS = 5


async def status(context: Context) -> Reply:
    read, address, destination = context.database.read, context.address, context.destination
    of_each = (
        arxiv_status.status,
        page_status.status,
        openalex_status.status,
        semantic_scholar_status.status,
        model_status.status,
    )
    sources = [await status_of(context) for status_of in of_each]
    of_sources = [row for rows, _ in sources for row in rows]
    failing = [f for f in await read(faults.current) if f.destination in (None, address)]
    failing += await _unwritable(context)
    fault = await read(delivery_status.fault_of, destination)
    followed = len(await read(follows.of, address))
    _, stuck = await read(drafting.undelivered, address)
    waiting = await read(matches.papers_waiting, address) + len(stuck)
    last = await read(digests.last, address)
    unposted = f", with {plural(len(stuck), 'paper')} still to post" if stuck else ""
    indexed = await read(names.papers_counted)
    held, of_held = await held_papers.reminder(context)

    rows = [
        f"{plural(followed, 'follow')}, {plural(waiting, 'paper')} waiting.",
        *filter(None, [of_held]),
        f"Schedule: {destination.schedule} ({destination.timezone}). {context.next_digest()}",
        f"Last digest: {context.spoken(last[1]) if last else 'none yet'}{unposted}.",
        *_delivery_faults(context, fault),
        *_notice_faults(await read(notices.pending, address)),
        *of_sources,
        *_other_faults(context, failing, fault, of_sources),
        f"{plural(indexed, 'paper')} indexed.",
    ]
    resting = destination.paused or destination.removed_at or destination.schedule == "instant"
    data = {
        "destination": address,
        "follows": followed,
        "waiting": waiting,
        **({"held": held} if held else {}),
        "schedule": destination.schedule,
        "timezone": destination.timezone,
        "paused": destination.paused,
        "next_digest": None if resting else iso(next_due(destination, context.now)),
        "last_digest": iso(last[1]) if last else None,
        "suspended": destination.suspended,
        "fault": fault or None,
        "retry_at": iso(destination.retry_at),
        **{name: value for _, fields in sources for name, value in fields.items()},
        "papers_indexed": indexed,
        "failing": [{"work": f.title, "since": iso(f.since), "fault": f.reason} for f in failing],
    }
    return Reply((Card(title="Status", lines=tuple(map(line, rows))),), data=data)


async def _unwritable(context: Context) -> list[Failing]:
    """Try a write now, since a database that takes none cannot record that."""
    try:
        await asyncio.wait_for(context.database.write(faults.try_writing), WRITE_SECONDS)
    except (StorageError, TimeoutError) as error:
        # The cause names the database's address, which is not for a channel's members.
        cause = "" if context.request.user else str(error)
        reason = f"Nothing is polled or posted until it takes writes again. {cause}".strip()
        return [Failing(Work.WRITING, None, reason, context.now)]
    return []


def _delivery_faults(context: Context, fault: str) -> Iterator[str]:
    if fault:
        state = "Suspended" if context.destination.suspended else "Delivery is failing"
        yield f"{state}: {fault} No paper is lost; I keep trying."


def _other_faults(
    context: Context, failing: list[Failing], of_delivery: str, of_sources: list[str]
) -> Iterator[str]:
    """Describe the faults whose reasons the lines on delivery and sources have not given."""
    for fault in failing:
        first_sentence = fault.reason.partition(". ")[0]
        if fault.reason != of_delivery and not any(first_sentence in row for row in of_sources):
            since = "" if fault.work is Work.WRITING else f" since {context.spoken(fault.since)}"
            yield f"{fault.title} has failed{since}: {one_line(fault.reason)}"


def _notice_faults(pending: list[Notice]) -> Iterator[str]:
    if stuck := [notice for notice in pending if notice.fault]:
        yield f"{plural(len(stuck), 'notice')} not delivered yet: {stuck[0].fault} I keep trying."
