"""What is typed to Byline in a direct message, read as a command."""

import re

from bot.chat.slack.api import Json
from bot.chat.slack.markup import as_typed
from bot.commands.parsing import parse_command
from bot.messages import Call

_GREETING = re.compile(
    r"(?:hi|hello|hey|start|help|\?|what (?:can|do) you do|who are you|how does (?:this|it) work)"
    r"(?: there| byline| me)?[\s!.?]*",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:thanks?(?: you)?|thx|ok(?:ay)?|great|cool|(?::[\w+-]+: ?){1,9})[\s!.]*", re.IGNORECASE
)


def is_typed(event: Json) -> bool:
    """Not Byline's own message, an edit, a deletion or a link's preview, which are events too."""
    by_person = event.get("user") and not event.get("bot_id")
    kind_counts = event.get("subtype") in (None, "file_share", "thread_broadcast")
    return bool(by_person and kind_counts and event.get("channel", "").startswith("D"))


def call_in(event: Json, own_id: str) -> Call | None:
    """None for a thank-you, which is no search. Raises BadInput."""
    text = re.sub(rf"^\s*<@{own_id}(?:\|[^>]*)?>[:,]?", "", event.get("text") or "")
    text = as_typed(text).strip()
    if event.get("files") and not text:
        return Call("import")
    if _COURTESY.fullmatch(text):
        return None
    return Call("help") if _GREETING.fullmatch(text) else parse_command(text)
