"""A dialog as Slack's modal view, and the answers in its submission."""

import json
from dataclasses import asdict

from bot.chat import dialogs
from bot.chat.dialogs import FILE, PASTE, Dialog, DialogField, FieldKind
from bot.chat.slack.answers import Origin
from bot.chat.slack.api import Json
from bot.chat.slack.blocks import plain
from bot.chat.slack.files import TOO_BIG
from bot.messages import MAX_FILE_BYTES, Call, File

CALLBACK = "file_dialog"


def view(dialog: Dialog, origin: Origin) -> Json:
    """Return the view. It carries its own context, so any process can take its submission."""
    return {
        "type": "modal",
        "callback_id": CALLBACK,
        "title": plain(dialog.title),
        "submit": plain(dialog.call.command.capitalize()),
        "close": plain("Cancel"),
        "private_metadata": json.dumps({"call": dialog.call.encode(), "origin": asdict(origin)}),
        "blocks": list(map(_input, dialog.fields)),
    }


class Submission:
    def __init__(self, submitted: Json) -> None:
        self._carried = json.loads(submitted.get("private_metadata") or "{}")
        blocks = (submitted.get("state") or {}).get("values") or {}
        state = {name: block.get(name, {}) for name, block in blocks.items()}
        self.upload: Json | None = next(iter(state.get(FILE, {}).get("files") or ()), None)
        self._answers = {name: _answer(given) for name, given in state.items()}

    @property
    def errors(self) -> dict[str, str]:
        """What is wrong, by field, for Slack to show while the dialog stays open."""
        if self.upload and (self.upload.get("size") or 0) > MAX_FILE_BYTES:
            return {FILE: TOO_BIG}
        return dialogs.mistakes(self._answers)

    @property
    def origin(self) -> Origin:
        return Origin(**self._carried["origin"])

    @property
    def call(self) -> Call:
        return dialogs.filled(Call.decode(self._carried["call"]), self._answers)

    @property
    def pasted(self) -> File | None:
        text = self._answers.get(PASTE)
        return File("pasted.txt", text.encode(errors="replace")) if text else None


def _answer(given: Json) -> str:
    if given.get("files"):
        return FILE
    chosen = given.get("selected_options") or [given.get("selected_option") or given]
    return " ".join(each.get("value") or "" for each in chosen)


def _input(field: DialogField) -> Json:
    return {
        "type": "input",
        "block_id": field.name,
        "optional": not field.required,
        "label": plain(field.label),
        "element": _element(field) | {"action_id": field.name},
    } | ({"hint": plain(field.hint)} if field.hint else {})


def _element(field: DialogField) -> Json:
    options = [{"text": plain(label), "value": value} for value, label in field.choices]
    chosen = [option for option in options if option["value"] in field.initial]
    match field.kind:
        case FieldKind.FILE:
            return {"type": "file_input", "max_files": 1}
        case FieldKind.CHOICE:
            return {"type": "static_select", "options": options, "initial_option": chosen[0]}
        case FieldKind.TICKS:
            element: Json = {"type": "checkboxes", "options": options, "initial_options": chosen}
        case _:
            element = {
                "type": "plain_text_input",
                "multiline": field.kind is FieldKind.LINES,
                "max_length": field.limit,
                "initial_value": " ".join(field.initial)[: field.limit],
            }
    return {name: value for name, value in element.items() if value}  # Slack refuses empty ones
