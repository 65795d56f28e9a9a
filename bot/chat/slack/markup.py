"""Undoes what Slack does to the text that a person types."""

import re

from bot.chat.slack.api import Json
from bot.commands.parsing import parse_message
from bot.messages import Call
from bot.text.dois import parse_id

_BRACKETED = re.compile(r"<((?:[@#!]|https?://|mailto:|tel:)[^<>|]*)(?:\|([^<>]*))?>")
_STYLED = re.compile(r"""(?<![^\s;,"“])([*_~`]{1,3})(?=\w)([^*~`]{1,500}?)(?<=\S)\1(?![\w*])""")
_NESTED = re.compile(r"([*_])([*_])(\w[^*_]{0,500})\2\1")
# Addresses that say which person or paper is meant better than their label does.
_IDENTIFIER = re.compile(
    r"https?://(?:\w+\.)?(?:orcid\.org/\d|arxiv\.org/a/|doi\.org/10\.|openalex\.org/(?:\w+/)?[AW]\d)",
    re.IGNORECASE,
)
_SPACES = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff")


def as_typed(text: str) -> str:
    text = _BRACKETED.sub(_unbracket, text.translate(_SPACES))
    return unescape(_STYLED.sub(r"\2", _NESTED.sub(r"\1\3\1", text)))


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _unbracket(found: re.Match[str]) -> str:
    target, label = found[1], found[2]
    if target[0] in "@#!":
        return target[0].replace("!", "@") + (label or target[1:]).lstrip("@#")
    if target.startswith(("tel:", "mailto:")):  # the mobile app takes an id for a telephone number
        return label or target.partition(":")[2]
    if not label or _IDENTIFIER.match(target) or parse_id(unescape(target)):
        return target
    # Slack links cs.AI as if it were a site, and a pasted name links to a search or a home page.
    return label


def is_typed(event: Json) -> bool:
    """Whether an event is a person's new direct message, and no edit, deletion or preview."""
    by_person = event.get("user") and not event.get("bot_id")
    kind_counts = event.get("subtype") in (None, "file_share", "thread_broadcast")
    return bool(by_person and kind_counts and event.get("channel", "").startswith("D"))


def call_in(event: Json, own_id: str) -> Call | None:
    """Parse a direct message. Returns None for a thank-you, and may raise BadInput."""
    text = re.sub(rf"^\s*<@{own_id}(?:\|[^>]*)?>[:,]?", "", event.get("text") or "")
    text = as_typed(text).strip()
    if event.get("files") and not text:
        return Call("import")
    return parse_message(text)
