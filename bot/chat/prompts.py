"""A button whose command still needs a sentence opens a dialog with one field."""

from bot.base.declarations import Parameter
from bot.commands.catalog import COMMANDS
from bot.messages import Call


def wanted_by(call: Call) -> Parameter | None:
    """Return the free text that the call lacks, if it needs any."""
    later = COMMANDS[call.command].arguments[1:] if call.command in COMMANDS else ()
    return next((each for each in later if each.multiline and not call.text(each.name)), None)


def filled(call: Call, text: str) -> Call:
    wanted = wanted_by(call)
    return Call(call.command, {**call.values, wanted.name: (text,)}) if wanted else call
