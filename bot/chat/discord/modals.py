"""A dialog as Discord's modal, and the answers in its submission."""

from collections.abc import Mapping
from typing import Any

import discord
from discord import ui

from bot.chat import dialogs
from bot.chat.dialogs import Dialog, DialogField, FieldKind
from bot.messages import Call

# Discord tells only a user's language. These are the ones that nearly settle the time zone.
# fmt: off
_ZONES = {
    "bg": "Europe/Sofia", "cs": "Europe/Prague", "da": "Europe/Copenhagen", "de": "Europe/Berlin",
    "el": "Europe/Athens", "en-GB": "Europe/London", "es-ES": "Europe/Madrid",
    "fi": "Europe/Helsinki", "fr": "Europe/Paris", "hi": "Asia/Kolkata", "hr": "Europe/Zagreb",
    "hu": "Europe/Budapest", "id": "Asia/Jakarta", "it": "Europe/Rome", "ja": "Asia/Tokyo",
    "ko": "Asia/Seoul", "lt": "Europe/Vilnius", "nl": "Europe/Amsterdam", "no": "Europe/Oslo",
    "pl": "Europe/Warsaw", "pt-BR": "America/Sao_Paulo", "ro": "Europe/Bucharest",
    "ru": "Europe/Moscow", "sv-SE": "Europe/Stockholm", "th": "Asia/Bangkok",
    "tr": "Europe/Istanbul", "uk": "Europe/Kyiv", "vi": "Asia/Ho_Chi_Minh",
    "zh-CN": "Asia/Shanghai", "zh-TW": "Asia/Taipei",
}
# fmt: on


def opened_by(call: Call, interaction: discord.Interaction) -> ui.Modal | None:
    """Return the modal that a call opens, which only a first response can do."""
    pressed = interaction.type is discord.InteractionType.component
    zone = _ZONES.get(interaction.locale.value, "")
    dialog = dialogs.opened_by(call, pressed=pressed, zone=zone)
    return _modal(dialog) if dialog else None


def submitted(data: Mapping[str, Any]) -> Call:
    fields = (row["component"] for row in data["components"])
    answers = {f["custom_id"]: f.get("value") or " ".join(f.get("values") or ()) for f in fields}
    return dialogs.filled(Call.decode(data["custom_id"]), answers)


def _modal(dialog: Dialog) -> ui.Modal:
    modal = ui.Modal(title=dialog.title, custom_id=dialog.call.encode())
    for field in dialog.fields:
        hint = field.hint or None
        modal.add_item(ui.Label(text=field.label, description=hint, component=_input(field)))
    modal.stop()  # or the SDK would keep it in memory
    return modal


def _input(field: DialogField) -> ui.Item[ui.Modal]:
    if field.kind is FieldKind.FILE:
        return ui.FileUpload(custom_id=field.name, required=field.required, max_values=1)
    if field.choices:
        options = [
            discord.SelectOption(label=label, value=value, default=value in field.initial)
            for value, label in field.choices
        ]
        return ui.Select(custom_id=field.name, options=options, required=field.required)
    return ui.TextInput(
        custom_id=field.name,
        style=discord.TextStyle.long if field.kind is FieldKind.LINES else discord.TextStyle.short,
        default=" ".join(field.initial) or None,
        required=field.required,
        max_length=field.limit,
    )
