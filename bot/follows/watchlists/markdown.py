"""Markdown's links, reduced to the text that the readers of lists and tables expect."""

import html
import re

from bot.authors.vocabulary import PAGE_WORDS
from bot.follows.watchlists import cells, people
from bot.text.dois import parse_id
from bot.text.folding import words

_LINKED = re.compile(r"\][(\[]|<a\s", re.IGNORECASE)
_DEFINITION = re.compile(r" {0,3}\[[^\[\]]+\]: +\S")
_LINK = re.compile(r"""<a\s(?:[^<>]*?href=["']([^"'<>]*))?[^<>]*>([^\0]{0,300}?)</a>""", re.I)
# A line that begins with links, after a bullet or a number. They show where the names end.
_LEADING = re.compile(r"([\s#>*_+•-]*(?:\d+[.)])?[\s*_]*)((?:\0[^\0]*\0(?:[\s,;&|·•*_]|and\b)*)+)")
_LABELS = PAGE_WORDS | {"google", "home", "page", "web", "cv", "dblp", "x"}
_LONGEST_LINE = 5000  # the parser is slow on longer ones, which are prose


def without_links(text: str) -> str:
    """Replace Markdown's links by their text, keeping the line numbers."""
    if not _LINKED.search(text):
        return text
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero", {"html": True, "maxNesting": 4})
    parser.enable(["link", "image", "reference", "html_inline"])
    lines, defined = text.replace("\0", "").split("\n"), dict[str, object]()
    parser.parse("\n\n".join(filter(_DEFINITION.match, lines)), defined)
    for at, line in enumerate(lines):
        if len(line) <= _LONGEST_LINE and _LINKED.search(line):
            lines[at] = _plain(parser.renderInline(line, defined))
    return "\n".join("" if _DEFINITION.match(line) else line for line in lines)


def _plain(rendered: str) -> str:
    line = _LINK.sub(lambda link: f"\0{_shown(link[2], link[1] or '')}\0", rendered)
    line = html.unescape(re.sub(r"<[^<>]*>", "", line))
    lead = _LEADING.match(line)
    is_row = line.startswith("\0") and re.search(r"\|\s*\w", line)  # without outer bars
    if lead and not is_row and people.is_name((links := lead[2].split("\0")[1::2])[0]):
        names = [links[0], *filter(people.is_proper_name, links[1:])]
        return re.sub("[#*_]", "", lead[1]) + "; ".join(names)
    return line.replace("\0", "")


def _shown(text: str, address: str) -> str:
    if orcid := cells.ORCID.fullmatch(address):
        return f"{text} ({orcid[0]})" if people.is_name(text) else orcid[0]
    if parse_id(address):  # the text is a title, or a word such as "pdf"
        return f"{address} "
    return "" if set(words(text)) <= _LABELS else text
