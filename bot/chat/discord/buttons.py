"""Buttons that carry their whole call in `custom_id`, so that they outlive the process."""

from collections.abc import Sequence
from typing import Any

from bot.chat.discord import markdown
from bot.messages import Button, Call, Card

MAX_ROWS = 5
ROW = 5
MAX_LABEL = 80
MAX_CUSTOM_ID = 100
MAX_INLINE_URL = 100

ACTION_ROW, _BUTTON = 1, 2
_PRIMARY, _SECONDARY, _LINK = 1, 2, 5

Component = dict[str, Any]


def is_inline(button: Button) -> bool:
    """Whether a link button is shown inside the embed, which saves one of the 25 buttons."""
    return (
        button.call is None
        and 0 < len(markdown.address(button.url)) <= MAX_INLINE_URL
        and 0 < markdown.length(button.label.strip()) <= MAX_LABEL
        and markdown.is_label(button.label)
    )


def below(card: Card) -> list[Button]:
    """The buttons that go under the message."""
    offered = (*card.buttons, *(b for b in card.more if not b.call))
    return [b for b in offered if b.call or (markdown.address(b.url) and not is_inline(b))]


def prefixes(groups: Sequence[Sequence[object]]) -> list[str]:
    """Number the cards if any but the last has buttons, since all stand under the last."""
    if not any(groups[:-1]):
        return [""] * len(groups)
    numbers = iter(range(1, len(groups) + 1))
    return [f"{next(numbers)} · " if group else "" for group in groups]


def rows(groups: Sequence[Sequence[Button]], numbers: Sequence[str], room: int) -> list[Component]:
    """Pack buttons into rows, keeping each card's together if that fits in `room` rows."""
    packed: list[list[Component]] = []
    every: list[Component] = []
    for group, prefix in zip(groups, numbers, strict=True):
        made = [_component(button, prefix, len(every) + n) for n, button in enumerate(group)]
        every += made
        if packed and len(packed[-1]) + len(made) <= ROW:
            packed[-1] += made
        elif made:
            packed.append(made)
    if len(packed) > room or any(len(row) > ROW for row in packed):
        packed = [every[start : start + ROW] for start in range(0, len(every), ROW)]
    return [{"type": ACTION_ROW, "components": row} for row in packed]


def hide_key(action_rows: Sequence[Component], key: str) -> bool:
    """Add a delivery key to the first button or menu with room for it, where no reader sees it."""
    for row in action_rows:
        for button in row["components"]:
            if "custom_id" in button and len(button["custom_id"]) + len(key) < MAX_CUSTOM_ID:
                button["custom_id"] += f"#{key}"
                return True
    return False


def call_of(custom_id: str) -> Call:
    return Call.decode(custom_id.partition("#")[0])


def _component(button: Button, prefix: str, position: int) -> Component:
    label = markdown.plain(prefix + button.label, MAX_LABEL) or "…"
    if button.call is None:
        url = markdown.address(button.url)
        return {"type": _BUTTON, "style": _LINK, "label": label, "url": url}
    return {
        "type": _BUTTON,
        "style": _PRIMARY if button.primary else _SECONDARY,
        "label": label,
        "custom_id": f"{button.call.encode()}#{position}",  # unique even when two calls are equal
    }
