"""How Semantic Scholar is doing, for `status` and `doctor`."""

from typing import Any

from bot.base.ratelimit.fairness import Priority
from bot.commands.context import Context
from bot.settings import Settings
from bot.sources.resources import Resources
from bot.sources.semantic_scholar import NAME, TITLE
from bot.sources.semantic_scholar.client import PROBE, SemanticScholarError


async def status(context: Context) -> tuple[list[str], dict[str, Any]]:
    """Say whether it is in use. Its failures show as those of checking citations."""
    on = context.resources.contacts(NAME)
    return [f"Citations also come from {TITLE}."] * on, {NAME: on}


async def check(resources: Resources, settings: Settings) -> tuple[bool, str]:
    try:
        await resources.sources[NAME]().counts([PROBE], Priority.LOOKUP)
    except SemanticScholarError as error:
        return False, f"{error} Only citations are affected."
    return True, f"{TITLE} answers, and takes the key."
