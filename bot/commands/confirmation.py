"""Asking first, where one member's command would cost the others on a shared list."""

from bot.commands.context import Context
from bot.messages import Button, Call, Reply, Tone, note
from storage.follows import follows


async def affects_others(context: Context) -> bool:
    """Whether the list holds follows that this member could not remove, and `yes` is not given."""
    if context.call.flag("yes") or context.curates:
        return False
    everyone = await context.database.read(follows.of, context.address)
    return not all(map(context.owns, everyone))


def ask_first(context: Context, cost: str, go_ahead: str, *instead: Button) -> Reply:
    """Return a reply that asks for confirmation, offering the gentler ways in `instead` first."""
    confirmed = Call(context.call.command, {**context.call.values, "yes": ("1",)})
    buttons = [*instead, Button(go_ahead, confirmed)]
    said = f"Others share this list. {cost}"
    return Reply((note(said, "Nothing has changed yet.", buttons=buttons, tone=Tone.QUESTION),))
