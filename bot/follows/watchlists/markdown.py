"""Markdown's links, reduced to the text that the readers of lists and tables expect."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from bot.follows.watchlists import cells, people
from bot.text.ids import parse_ref

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LINKED = re.compile(r"\][(\[]|<a\s", re.IGNORECASE)
_DEFINITION = re.compile(r" {0,3}\[[^\[\]]+\]: +\S")
_MARKER = re.compile(r"[\s#>*_+•-]*(?:\d+[.)])?[\s*_]*")
_BETWEEN_NAMES = re.compile(r"[\s,;&|·•*_]*(?:and\b)?[\s*_]*")
_LONGEST_LINE = 5000  # the parser is slow on longer ones, which are prose

Piece = tuple[str, str | None]  # text, and the address if it is a link


def without_links(text: str) -> str:
    """Replace Markdown's links by their text, keeping the line numbers."""
    if not _LINKED.search(text):
        return text
    lines = text.split("\n")
    definitions: dict[str, Any] = {}
    _parser().parse("\n\n".join(filter(_DEFINITION.match, lines)), definitions)
    return "\n".join("" if _DEFINITION.match(line) else _plain(line, definitions) for line in lines)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    rules = ["link", "image", "reference", "html_inline"]
    return MarkdownIt("zero", {"html": True, "maxNesting": 4}).enable(rules)


def _plain(line: str, definitions: dict[str, Any]) -> str:
    if len(line) > _LONGEST_LINE or not _LINKED.search(line):
        return line
    pieces = list(_pieces(_parser().parseInline(line, definitions)[0].children or ()))
    (lead, _), *rest = pieces
    if rest and _MARKER.fullmatch(lead) and people.is_name(rest[0][0]) and not _is_row(pieces):
        # The link shows where the name ends, so whatever describes the person can go.
        return re.sub("[#*_]", "", lead) + "; ".join(_leading_names(rest))
    return "".join(map(_shown, pieces))


def _pieces(tokens: Sequence["Token"]) -> Iterator[Piece]:
    """Plain text and links by turns, beginning and ending with plain text."""
    text, address = "", None
    for token in tokens:
        tag = token.content.lower() if token.type == "html_inline" else ""
        if address is None and (token.type == "link_open" or re.match(r"<a\s", tag)):
            yield text, None
            text, address = "", str(token.attrGet("href") or token.content)
        elif address is not None and (token.type == "link_close" or tag == "</a>"):
            yield text, address
            text, address = "", None
        elif token.type == "text":
            text += token.content
    yield text, None


def _is_row(pieces: Sequence[Piece]) -> bool:
    """Whether it is a row of a table without outer bars: a bar, and then plain text."""
    return not pieces[0][0].strip() and any(
        address is None and re.search(r"\|\s*\w", text) for text, address in pieces
    )


def _leading_names(pieces: Sequence[Piece]) -> Iterator[str]:
    """The first link's name, and those of the links that are listed straight after it."""
    yield _shown(pieces[0])
    for (gap, _), link in zip(pieces[1::2], pieces[2::2], strict=False):
        if not (_BETWEEN_NAMES.fullmatch(gap) and people.is_proper_name(link[0])):
            break
        yield _shown(link)


def _shown(piece: Piece) -> str:
    text, address = piece
    if address is None:
        return text
    if orcid := cells.ORCID.fullmatch(address):
        return f"{text} ({orcid[0]})" if people.is_name(text) else orcid[0]
    if ref := parse_ref(address):
        return text if parse_ref(text) or " " in text else f"arXiv:{ref.id}"
    return "" if people.is_page_word(text) else text
