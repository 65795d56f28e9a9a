"""The YAML member list of a lab's web site, or a CITATION.cff."""

import re
from collections.abc import Iterator
from typing import Any

from bot.authors.vocabulary import HEADINGS
from bot.errors import BadInput
from bot.follows.watchlists import tables
from bot.follows.watchlists.columns import Column, find_columns, is_vague
from bot.follows.watchlists.watchlist import FileFormat, Watchlist
from bot.text.folding import words

MAX_YAML = 500_000  # characters; the parser reads about that many in a few seconds

# A key for a name, within a list or a mapping. A profile's "Name: Ada Quill" is in neither.
_NAME_KEY = re.compile(
    r"""^(?: *- +| +(?-i:(?=[a-z"']))| *- +\{[^\n{]*?)"""
    r"""["']?(?:(?:full|first|given|display)[-_ ]?)?names?["']?:\s""",
    re.MULTILINE | re.IGNORECASE,
)
_RECORD = re.compile(r"^ *- +[a-z_]+:\s.*\n +[a-z_]+:\s", re.MULTILINE)
_GROUP_KEYS = (HEADINGS | {"team", "list", "items"}) - {"advisors", "research", "name", "project"}


def is_member_list(text: str) -> bool:
    return bool(_NAME_KEY.search(text) or _RECORD.search(text))


def read_members(text: str) -> Watchlist:
    import yaml

    if len(text) > MAX_YAML:
        raise BadInput(f"That YAML is over {MAX_YAML // 1000} kB. Split it, or save it as CSV.")
    try:
        # Nodes know their lines, and composing them builds no object and expands no alias.
        documents = yaml.compose_all(text, yaml.SafeLoader)
        records = [record for node in documents for record in _people(node)]
    except RecursionError:
        raise BadInput("That YAML is nested too deeply to be a list of people.") from None
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "")
        where = f" on line {mark.line + 1}" if mark else ""
        raise BadInput(f"That YAML is broken{where}: {problem or 'bad character'}.") from None
    if not records:
        raise BadInput("No entry in that YAML names a person. Give each a key called name.")
    return tables.read_records(records, [], FileFormat.TABLE)


def _people(document: Any) -> Iterator[tables.Record]:
    pairs = document.value if document.id == "mapping" else ()
    top = {key.value: value for key, value in pairs if key.id == "scalar"}
    if "cff-version" not in top:
        yield from _records(document, False, set())
    elif "authors" in top:  # its other names are those of cited works, publishers and meetings
        for number, text, values in _records(top["authors"], True, set()):
            entity = values.get(Column.NAME)  # an organisation, which braces mark as in BibTeX
            yield number, text, {Column.NAME: f"{{{entity}}}"} if entity else values


def _records(node: Any, of_people: bool, seen: set[int]) -> Iterator[tables.Record]:
    """The people under a node. `of_people` says that its key announces them, as `members` does."""
    if id(node) in seen:
        return
    seen.add(id(node))
    line = node.start_mark.line + 1
    if node.id == "scalar" and of_people:
        yield line, node.value, {Column.NAME: node.value}
    elif node.id == "sequence":
        for item in node.value:
            yield from _records(item, of_people, seen)
    elif node.id == "mapping":
        fields = [(key.value, value) for key, value in node.value if key.id == "scalar"]
        found = _person(fields)
        groups = [(key, value) for key, value in fields if _lists_people(key, value)]
        if found and (of_people or not groups):  # what is nested in a person is links and the like
            yield line, " ".join(found.values()), found
        else:
            for key, value in groups if found else fields:  # any name here is a group's
                yield from _records(value, _lists_people(key, value), seen)


def _person(fields: list[tuple[str, Any]]) -> dict[Column, str]:
    texts = [(key, text) for key, value in fields if (text := _text(value)) is not None]
    # "authors: [A, B]" is a list of people, and "field: optics" is no category.
    texts = [(key, text) for key, text in texts if not is_vague(key) and not key.endswith("ors")]
    columns = find_columns([key for key, _ in texts])
    return {column: texts[at][1].strip() for column, (at, *_) in columns.items()}


def _text(node: Any) -> str | None:
    """A scalar, or a list of them as in a spreadsheet's cell."""
    items = node.value if node.id == "sequence" else [node]
    # An alias can repeat a long value any number of times.
    plain = len(items) <= 50 and all(i.id == "scalar" and len(i.value) < 300 for i in items)
    return "; ".join(item.value for item in items) if plain else None


def _lists_people(key: str, value: Any) -> bool:
    return value.id == "sequence" and not _GROUP_KEYS.isdisjoint(words(key[:100]))
