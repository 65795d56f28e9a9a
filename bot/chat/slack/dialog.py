"""The dialogs through which a command gets a file, or a button gets a sentence."""

import json
from dataclasses import asdict
from typing import Any

from bot.base.declarations import Parameter, ParameterKind
from bot.chat import prompts
from bot.chat.slack.answers import Origin
from bot.chat.slack.api import Json
from bot.chat.slack.blocks import MAX_TEXT, plain
from bot.chat.slack.files import TOO_BIG
from bot.commands.catalog import COMMANDS
from bot.messages import MAX_FILE_BYTES, Call

CALLBACK = "file_dialog"
_MAX_OPTION = 200


def is_needed(call: Call) -> bool:
    command = COMMANDS.get(call.command)
    return bool(command and command.takes_file and not call.text(command.arguments[0].name))


def view(call: Call, origin: Origin) -> Json:
    """Return the dialog. It carries its own context, so any process can take its submission."""
    options = COMMANDS[call.command].options
    paste = {"type": "plain_text_input", "multiline": True, "max_length": MAX_TEXT}
    blocks = [
        _input(
            "file", "A list, spreadsheet or BibTeX file", {"type": "file_input", "max_files": 1}
        ),
        _input("paste", "Or paste names, one a line, or a profile page", paste),
        *(_text_input(option, call) for option in options if option.kind is not ParameterKind.FLAG),
        _checkboxes([option for option in options if option.kind is ParameterKind.FLAG], call),
    ]
    return _modal(call, blocks, {"command": call.command, "origin": asdict(origin)})


def prompt(call: Call, wanted: Parameter, origin: Origin) -> Json:
    field = {"type": "plain_text_input", "multiline": True, "max_length": wanted.limit}
    blocks = [_input("paste", wanted.help, field) | {"optional": False}]
    return _modal(call, blocks, {"call": call.encode(), "origin": asdict(origin)})


def _modal(call: Call, blocks: list[Json], carried: Json) -> Json:
    return {
        "type": "modal",
        "callback_id": CALLBACK,
        "title": plain(call.command.capitalize()),
        "submit": plain(call.command.capitalize()),
        "close": plain("Cancel"),
        "private_metadata": json.dumps(carried),
        "blocks": blocks,
    }


class Submission:
    def __init__(self, submitted: Json) -> None:
        self._carried = json.loads(submitted.get("private_metadata") or "{}")
        self._state = (submitted.get("state") or {}).get("values") or {}
        self.upload: Json | None = next(iter(self._field("file", "files") or ()), None)
        self.paste: str = self._field("paste", "value") or ""
        self.is_prompt = "call" in self._carried

    @property
    def errors(self) -> dict[str, str]:
        """What is wrong, by field, for Slack to show while the dialog stays open."""
        if self.upload and self.paste.strip():
            return {"paste": "Give a file or pasted text, not both."}
        if not (self.upload or self.paste.strip() or self.is_prompt):
            return {"paste": "Choose a file, or paste some names."}
        if self.upload and (self.upload.get("size") or 0) > MAX_FILE_BYTES:
            return {"file": TOO_BIG}
        return {}

    @property
    def origin(self) -> Origin:
        return Origin(**self._carried["origin"])

    @property
    def call(self) -> Call:
        if self.is_prompt:
            return prompts.filled(Call.decode(self._carried["call"]), self.paste)
        command = COMMANDS[self._carried["command"]]
        ticked = {choice["value"] for choice in self._field("flags", "selected_options") or ()}
        values = {
            option.name: option.name in ticked or (self._field(option.name, "value") or "").strip()
            for option in command.options
        }
        return Call.of(command.name, **values)

    def _field(self, name: str, part: str) -> Any:
        return self._state.get(name, {}).get(name, {}).get(part)


def _input(name: str, label: str, element: Json) -> Json:
    return {
        "type": "input",
        "block_id": name,
        "optional": True,
        "label": plain(label),
        "element": element | {"action_id": name},
    }


def _text_input(option: Parameter, call: Call) -> Json:
    element: Json = {"type": "plain_text_input", "max_length": _MAX_OPTION}
    if typed := call.text(option.name):
        element["initial_value"] = typed[:_MAX_OPTION]
    return _input(option.name, option.help, element)


def _checkboxes(flags: list[Parameter], call: Call) -> Json:
    choices = {flag.name: {"text": plain(flag.help), "value": flag.name} for flag in flags}
    element: Json = {"type": "checkboxes", "options": list(choices.values())}
    if ticked := [choice for name, choice in choices.items() if call.flag(name)]:
        element["initial_options"] = ticked
    return _input("flags", "Options", element)
