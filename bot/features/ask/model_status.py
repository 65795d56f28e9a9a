"""How the language model is doing, for `status` and `doctor`. Without one they say nothing."""

from typing import Any

from bot.commands.context import Context
from bot.errors import Failure
from bot.messages import TERMINAL
from bot.settings import Settings
from bot.sources.model import NAME, budget
from bot.sources.model.client import NO_ROOM
from bot.sources.resources import Resources


async def status(context: Context) -> tuple[list[str], dict[str, Any]]:
    if not context.resources.contacts(NAME):
        return [], {}
    model = context.resources.sources[NAME]()
    account = await context.database.read(budget.load, context.now)
    payer = await context.database.read(budget.payer_for, context.address)
    here, left = account.of(payer), max(model.tokens_per_day - account.total, 0)
    rows = [f"Language model: {model.name}. {here:,} tokens used here today, and {left:,} left."]
    if account.fault:
        rows.append(f"Its last request failed. {account.fault} Digests go out without it.")
    fields = {"name": model.name, "tokens_used": here, "tokens_left": left}
    return rows, {NAME: fields | {"fault": account.fault or None}}


async def check(resources: Resources, settings: Settings) -> list[tuple[bool, str]]:
    """Ask for one word, which tests the address, the key and the model's name at once."""
    if bool(settings.model_url) != bool(settings.model):
        return [(False, "A language model needs both BYLINE_MODEL_URL and BYLINE_MODEL.")]
    if not resources.contacts(NAME):
        return []
    model = resources.sources[NAME]()
    try:
        reply = await model.complete("Reply with one word: ready", TERMINAL)
        if not reply.text:
            raise Failure("Its reply was empty." if reply.whole else NO_ROOM)
    except Failure as error:
        return [(False, f"Language model: {error} Digests go out without it.")]
    return [(True, f"Language model: {model.name} answers.")]
