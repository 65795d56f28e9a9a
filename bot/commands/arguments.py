"""Checking and reading a call's values, the same way for every platform."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import TypeVar

from bot.authors.typed import separated, unescaped
from bot.base.declarations import Command, ParameterKind
from bot.errors import BadInput
from bot.messages import MAX_TEXT, Button, Call, Card, note
from bot.text.categories import parse_category
from bot.text.dois import find_ids, parse_id
from bot.text.folding import ascii_punctuation, clip, one_line
from bot.text.ids import Ref, find_refs

T = TypeVar("T")

MAX_IDS = 50

NO_LINKS = "I do not open links: copy the DOI or the arXiv id from that page."

# An id with a slip in one half: the other is still a year and a month, or a serial number.
_LIKE_AN_ID = re.compile(r"\b(?:\d\d(?:0[1-9]|1[0-2])\.\w*\d|\d{3,5}\.\d{4,5}\b)")
# Old DOIs have a semicolon of their own: "…2.0.co;2".
_BETWEEN_IDS = re.compile(r"(?:[\s,]|(?<!\.0\.co);)+", re.IGNORECASE)
_FILLERS = ("arxiv:", "doi:", "doi", "and", "&")


class Unclear(BadInput):
    """A value could mean several things. The cards offer each, where buttons can be shown."""

    def __init__(self, message: str, cards: Sequence[Card]) -> None:
        super().__init__(message)
        self.cards = tuple(cards)


def with_value(call: Call, name: str, value: str) -> Call:
    return Call(call.command, {**call.values, name: (value,)})


def checked(call: Call, command: Command) -> Call:
    """Return the call with only the command's own parameters. Raises BadInput for a bad value."""
    values = {}
    for parameter in (*command.arguments, *command.options):
        name = parameter.name
        raw = call.text(name)
        text = raw if parameter.multiline else one_line(raw)
        if not text:
            if parameter.required:
                raise BadInput(f"The {name} is missing. For example: {command.example}")
            continue
        if parameter.kind is ParameterKind.NUMBER and not re.fullmatch(r"v?[1-9][0-9]{0,5}", text):
            raise BadInput(f"“{name}” takes a whole number from 1, not “{clip(text, 40)}”.")
        if parameter.choices and (text := text.lower()) not in parameter.choices:
            choices = ", ".join(parameter.choices)
            raise BadInput(f"{name} can be one of: {choices}. “{clip(text, 40)}” is not.")
        if parameter.kind is ParameterKind.TEXT and parameter.limit:
            limited(text, parameter.limit)
        values[name] = (text,)
    return replace(call, values=values)


def limited(text: str, limit: int = MAX_TEXT) -> str:
    if len(text) > limit:
        raise BadInput(f"A name or query can have at most {limit} characters, not {len(text):,}.")
    return text


def names_in(call: Call) -> list[str]:
    listed = separated(unescaped(call.text("name"))).split(";")  # "&eacute;" ends no name
    names = [limited(name.strip()) for name in listed if name.strip()]
    if not names:
        raise BadInput("The name is missing.")
    return list(dict.fromkeys(names))


def refs_in(call: Call, name: str = "id") -> list[Ref]:
    refs = []
    for item in filter(None, _BETWEEN_IDS.split(ascii_punctuation(call.text(name)))):
        if ref := parse_id(item):
            refs.append(ref)
        elif item.lower().lstrip("(") not in _FILLERS:
            raise BadInput(
                f"“{clip(item, 80)}” is not an arXiv id or link, such as 2501.19393, nor a DOI or "
                f"a link that holds one.{_advice(item, call.text(name))}"
            )
    if len(refs) > MAX_IDS:
        raise BadInput(f"Give at most {MAX_IDS} papers at a time.")
    return list(dict.fromkeys(refs))


def _advice(item: str, typed: str) -> str:
    if is_link(item):
        return f" {NO_LINKS}"
    cited = cited_in(typed)
    return f" Give only {cited}, if that is the paper." if cited else ""


def is_link(word: str) -> bool:
    return word.lower().lstrip("<").startswith(("http://", "https://", "www."))


def cited_in(text: str) -> Ref | None:
    """Return the one paper that a pasted citation names. Its arXiv id comes before its DOI."""
    items = _BETWEEN_IDS.split(ascii_punctuation(text))
    if any(_LIKE_AN_ID.search(item) and not find_ids(item) for item in items):
        return None  # a second paper, mistyped
    found = find_refs(text) or find_ids(text)
    return found[0] if len(found) == 1 else None


def ref_in(call: Call) -> Ref:
    refs = refs_in(call)
    if len(refs) != 1:
        raise BadInput("Give one arXiv id, DOI or link, such as 2501.19393.")
    return refs[0]


def categories_in(call: Call) -> tuple[str, ...]:
    typed = re.findall(r"[^\s,;]+", ascii_punctuation(call.text("in")))
    return tuple(dict.fromkeys(map(parse_category, typed)))


def number_in(call: Call, name: str) -> int | None:
    return int(call.text(name).lstrip("v")) if call.flag(name) else None


def page_of(items: Sequence[T], call: Call, size: int) -> tuple[Sequence[T], list[Card]]:
    """Return the page asked for, and a card to turn it with if there are others."""
    pages = ceil(len(items) / size)
    page = min(number_in(call, "page") or 1, pages)
    if pages <= 1:
        return items, []
    buttons = [
        Button(label, with_value(call, "page", str(to)), primary=to > page)
        for label, to in (("Previous", page - 1), ("Next", page + 1))
        if 1 <= to <= pages
    ]
    return items[(page - 1) * size : page * size], [
        note(f"Page {page} of {pages}", buttons=buttons)
    ]
