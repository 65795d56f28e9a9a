"""Reads frozen messages of schema 0001, whose cards do not say which papers they show."""

from collections.abc import Mapping
from typing import Any

from bot.messages import Call
from bot.text.ids import parse_ref


def from_0001(card: Mapping[str, Any]) -> dict[str, Any]:
    """Convert a card to today's form. It had calls as text, and left out a span's empty text."""
    lines = [[{"text": "", **span} for span in row] for row in card["lines"]]
    buttons = [b | {"call": Call.decode(b["call"]) if b["call"] else None} for b in card["buttons"]]
    named = (s["text"] if s.get("code") else s.get("url", "") for row in lines for s in row)
    refs = (parse_ref(text) for text in (card["url"], *named) if text)
    papers = dict.fromkeys(ref.id for ref in refs if ref)
    return {**card, "lines": lines, "buttons": buttons, "papers": list(papers)}
