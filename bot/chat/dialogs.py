"""The dialogs that calls open, in a form that no platform owns.

Opening one needs no right and changes nothing. Its submission is a call like any other.
"""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from bot.base.declarations import ParameterKind
from bot.base.schedules import parse_zone
from bot.commands.catalog import COMMANDS
from bot.errors import BadInput
from bot.messages import MAX_TEXT, Call

MAX_LINES = 3000  # characters, which is all that Slack takes
FILE, PASTE, FLAGS = "file", "paste", "flags"  # fields that are no parameter of the call
KEEP = "keep"  # in place of an hour


class FieldKind(Enum):
    TEXT = auto()
    LINES = auto()
    FILE = auto()
    CHOICE = auto()
    TICKS = auto()  # each choice is a flag of the call


class DialogField(NamedTuple):
    name: str
    label: str
    kind: FieldKind = FieldKind.TEXT
    hint: str = ""
    initial: tuple[str, ...] = ()
    choices: tuple[tuple[str, str], ...] = ()  # each value with its label
    limit: int = MAX_TEXT
    required: bool = False


class Dialog(NamedTuple):
    title: str
    call: Call  # which the answers complete
    fields: tuple[DialogField, ...]


def opened_by(call: Call, *, pressed: bool, zone: str = "") -> Dialog | None:
    """Return the dialog of `setup`, or of a button whose command still needs a sentence."""
    if call.command == "setup":
        return Dialog("Set up Byline", Call("start", call.values), _setup_fields(zone))
    later = COMMANDS[call.command].arguments[1:] if pressed and call.command in COMMANDS else ()
    wanted = [each for each in later if each.multiline and not call.text(each.name)]
    fields = tuple(
        DialogField(
            each.name, each.help, FieldKind.LINES, limit=each.limit or MAX_LINES, required=True
        )
        for each in wanted
    )
    return Dialog(call.command.capitalize(), call, fields) if fields else None


def _setup_fields(zone: str) -> tuple[DialogField, ...]:
    hours = ((KEEP, "09:00, or as already set"), *((f"{h:02}:00",) * 2 for h in range(24)))
    return (
        DialogField(
            "people",
            "People to follow",
            FieldKind.LINES,
            "Their names, one on each line.",
            limit=MAX_LINES,
        ),
        DialogField(
            FILE, "Or a file of people", FieldKind.FILE, "A list, spreadsheet or bibliography."
        ),
        DialogField(
            "interests",
            "Your field, or what you work on",
            FieldKind.TEXT,
            "Such as cs.CL, algebraic geometry, or a sentence on your interests.",
        ),
        DialogField(
            "hour",
            "When digests come",
            FieldKind.CHOICE,
            "A list that exists keeps its schedule and zone, unless you choose an hour.",
            initial=(KEEP,),
            choices=hours,
            required=True,
        ),
        DialogField(
            "zone",
            "Time zone",
            FieldKind.TEXT,
            "Such as Europe/Berlin or America/New_York.",
            initial=(zone,) if zone else (),
        ),
    )


def for_file(call: Call) -> Dialog | None:
    """Return the dialog that gets a command its file, where a command cannot carry one."""
    command = COMMANDS.get(call.command)
    if not (command and command.takes_file) or call.text(command.arguments[0].name):
        return None
    flags = {each.name: each.help for each in command.options if each.kind is ParameterKind.FLAG}
    texts = (each for each in command.options if each.name not in flags)
    paste = "Or paste names, one a line, or a profile page"
    ticked = tuple(filter(call.flag, flags))
    fields = (
        DialogField(FILE, "A list, spreadsheet or BibTeX file", FieldKind.FILE),
        DialogField(PASTE, paste, FieldKind.LINES, limit=MAX_LINES),
        *(DialogField(each.name, each.help, initial=call.all(each.name)) for each in texts),
        DialogField(
            FLAGS, "Options", FieldKind.TICKS, initial=ticked, choices=tuple(flags.items())
        ),
    )
    return Dialog(call.command.capitalize(), Call(call.command), fields)


def filled(call: Call, answers: Mapping[str, str]) -> Call:
    """Complete a dialog's call with its answers, by field. Ticks are names with spaces between."""
    given = {name: (text,) for name, text in answers.items() if text.strip()}
    if answers.get("hour") == KEEP:
        del given["hour"]
    ticks = dict.fromkeys(answers.get(FLAGS, "").split(), ("1",))
    own = {name: value for name, value in given.items() if name not in (FILE, PASTE, FLAGS)}
    return Call(call.command, {**call.values, **own, **ticks})


def mistakes(answers: Mapping[str, str]) -> dict[str, str]:
    """Say what is wrong, by field, for a platform that can keep its dialog open."""
    given = {name for name, text in answers.items() if text.strip()}
    if PASTE in answers and given >= {FILE, PASTE}:
        return {PASTE: "Give a file or pasted text, not both."}
    if PASTE in answers and given.isdisjoint({FILE, PASTE}):
        return {PASTE: "Choose a file, or paste some names."}
    if "people" in answers and given.isdisjoint({"people", FILE, "interests"}):
        return {"people": "Give some people, a file or a field."}
    try:
        parse_zone(answers.get("zone", "").strip() or "UTC")
    except BadInput as error:
        return {"zone": str(error)}
    return {}
