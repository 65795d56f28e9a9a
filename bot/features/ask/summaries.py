"""One sentence on what a paper found, written once for each version."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from bot.base.logs import logged
from bot.commands.task_context import TaskContext
from bot.errors import Failure
from bot.features.ask.checks import summary_of
from bot.features.ask.reading import abstract_of, prompt_for
from bot.sources.model import NAME
from bot.sources.replies import Refused
from bot.sources.resources import Resources
from storage.database import on_behalf_of
from storage.features import summaries
from storage.follows import destinations
from storage.records import Paper

log = logging.getLogger(__name__)

AHEAD = timedelta(minutes=30)  # of a scheduled digest
AHEAD_SECONDS = 600.0  # for all that are due by then
ONE_SECONDS = 120.0

_TASK = (
    "Say what it found, in one sentence of plain text with at most 30 words. Give the main "
    "result, and do not repeat the title. Use no number that it lacks. Reply with that sentence "
    "alone."
)


async def write(
    resources: Resources, address: str, papers: Sequence[Paper], seconds: float, insist: bool
) -> None:
    """Store the missing summaries for at most `seconds`, and stop when the model fails.

    A model that has just failed is not asked, unless one `insist`s.
    """
    model, database = resources.sources[NAME](), resources.database
    loop, written = asyncio.get_running_loop(), await database.read(summaries.of, papers)
    end = loop.time() + seconds
    missing = [p for p in papers if p.id not in written and p.abstract and not p.withdrawn]
    with suppress(Failure, TimeoutError):
        for paper in missing:
            async with asyncio.timeout_at(end) as queueing, model.summarising:
                queueing.reschedule(None)  # the client keeps the time from here, and notes a miss
                if (left := end - loop.time()) <= 0 or (model.resting and not insist):
                    return
                if await database.read(summaries.of, [paper]):
                    continue
                prompt, _ = prompt_for(paper, [abstract_of(paper)], _TASK, "", model.room)
                with suppress(Refused):
                    reply = await model.complete(prompt, address, min(left, ONE_SECONDS))
                    sentence = summary_of(reply.text, paper) if reply.whole else ""
                    await database.write(summaries.add, paper, sentence, resources.clock.now())


async def write_ahead(context: TaskContext) -> None:
    """Write the summaries for the digests that are due soon, so that a slow model delays none."""
    if context.once:
        return
    loop = asyncio.get_running_loop()
    end, model = loop.time() + AHEAD_SECONDS, context.resources.sources[NAME]()
    owed = await context.database.read(destinations.owed)
    for destination in sorted(owed, key=lambda each: each.next_due):
        if destination.next_due > context.now + AHEAD or model.resting or loop.time() > end:
            return
        address = destination.address
        with on_behalf_of(address), logged(log, f"Writing summaries for {address}"):
            draft = await context.digest_sender.compose(destination)
            await write(context.resources, address, draft.to_summarise, end - loop.time(), False)
