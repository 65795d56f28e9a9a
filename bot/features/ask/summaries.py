"""One sentence on what a paper found, written once for each version."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from bot.base.leases import Lease
from bot.base.logs import logged
from bot.commands.task_context import TaskContext
from bot.errors import Failure
from bot.features.ask.checks import summary_of
from bot.features.ask.reading import abstract_of, prompt_for
from bot.sources.model import NAME
from bot.sources.replies import Refused
from bot.sources.resources import Resources
from storage.features import summaries
from storage.follows import destinations
from storage.records import Paper

log = logging.getLogger(__name__)

AHEAD = timedelta(minutes=30)  # of a scheduled digest
AHEAD_SECONDS = 300.0  # for all that are due by then
ONE_SECONDS = 60.0

_TASK = (
    "Say what it found, in one sentence of plain text with at most 30 words. Give the main "
    "result, and do not repeat the title. Use no number that it lacks. Reply with that sentence "
    "alone."
)


async def write(
    resources: Resources, address: str, papers: Sequence[Paper], seconds: float, insist: bool
) -> None:
    """Have the missing summaries written, and wait `seconds` for that, or not at all for 0.

    A request that is under way when the wait ends is finished, since it is paid for.
    A model that has just failed is not asked, unless one `insist`s.
    """
    written = await resources.database.read(summaries.of, papers)
    if missing := [p for p in papers if p.id not in written and p.abstract and not p.withdrawn]:
        end = asyncio.get_running_loop().time() + (seconds or ONE_SECONDS)
        writing = resources.sources[NAME]().start(_write(resources, address, missing, end, insist))
        if seconds > 0:
            await asyncio.wait([writing], timeout=seconds)


async def _write(
    resources: Resources, address: str, papers: Sequence[Paper], end: float, insist: bool
) -> None:
    """Write one at a time, in turn with other destinations, until the loop's `end` or a failure."""
    model, loop = resources.sources[NAME](), asyncio.get_running_loop()
    with logged(log, "Writing summaries"), suppress(Failure):
        for paper in papers:
            async with model.turn(address, end - loop.time()), model.summarising:
                if loop.time() >= end or (model.resting and not insist):
                    return
                await _write_one(resources, address, paper)


async def _write_one(resources: Resources, address: str, paper: Paper) -> None:
    model, database, clock = resources.sources[NAME](), resources.database, resources.clock
    longest = timedelta(seconds=ONE_SECONDS)
    async with Lease(database, clock, f"summary of {paper.id}", 2 * longest).held(longest):
        if await database.read(summaries.of, [paper]):
            return
        prompt, _ = prompt_for(paper, [abstract_of(paper)], _TASK, "", model.room)
        with suppress(Refused):
            reply = await model.complete(prompt, address, ONE_SECONDS)
            sentence = summary_of(reply.text, paper) if reply.whole else ""
            await database.write(summaries.add, paper, sentence, clock.now())


async def write_ahead(context: TaskContext) -> None:
    """Write the summaries for the digests that are due soon, so that a slow model delays none."""
    loop = asyncio.get_running_loop()
    end, model = loop.time() + AHEAD_SECONDS, context.resources.sources[NAME]()
    for destination in await context.database.read(destinations.owed):  # the earliest first
        is_soon = context.once or destination.next_due <= context.now + AHEAD
        if not is_soon or model.resting or loop.time() > end:
            return
        address = destination.address
        if context.outbox.workspaces.allows(destination.workspace):
            with logged(log, f"Writing summaries for {address}"):
                papers = (await context.digest_sender.compose(destination)).to_summarise
                await write(context.resources, address, papers, end - loop.time(), False)
