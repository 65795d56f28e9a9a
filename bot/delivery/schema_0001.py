"""Reads frozen messages of schema 0001, whose cards do not say which papers they show."""

from collections.abc import Iterable, Mapping
from typing import Any

from bot.messages import Call
from bot.text.ids import parse_ref


def from_0001(card: Mapping[str, Any]) -> dict[str, Any]:
    """The stored card in today's form. It had calls as text, and left out a span's empty text."""
    lines = [[{"text": "", **span} for span in row] for row in card["lines"]]
    buttons = [b | {"call": Call.decode(b["call"]) if b["call"] else None} for b in card["buttons"]]
    named = (s["text"] if s.get("code") else s.get("url", "") for row in lines for s in row)
    return {**card, "lines": lines, "buttons": buttons, "papers": ids_in([card["url"], *named])}


def ids_in(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(ref.id for text in texts if text and (ref := parse_ref(text))))
