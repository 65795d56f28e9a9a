"""Fetching the liked papers that a library gave without an abstract."""

from collections.abc import Sequence

from bot.duties import DutyContext
from bot.ratelimit.fairness import Priority
from bot.text.ids import Ref
from bot.tracking import index
from bot.tracking.resources import Resources
from storage import likes

BATCH = 100  # one request's worth


async def fetch(
    resources: Resources, ids: Sequence[str], turn: Priority, asker: str = ""
) -> set[str]:
    """Returns those that arXiv has. Raises ArxivError, and then they all stay due."""
    if not ids:
        return set()
    found = await resources.arxiv.papers(list(map(Ref, ids)), turn=turn, asker=asker)
    await index.store(resources.database, found, resources.clock.now(), for_good=False)
    await resources.database.write(likes.mark_fetched, ids)
    return {paper.id for paper in found}


async def fetch_due(context: DutyContext) -> None:
    if context.resources.contacts("arxiv"):
        due = await context.database.read(likes.due, BATCH)
        await fetch(context.resources, due, Priority.BACKGROUND)
