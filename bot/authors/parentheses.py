"""The parenthesised parts of an author line, which nest and are not always closed."""

import re
from collections.abc import Iterator

_PARENTHESIS = re.compile(r"[()]")
_LEGEND = re.compile(r"\((?= ?\(\d{1,3}\))|[,;)](?= ?\(1\) ?(?!and )[^\W\d])")
_LABEL = re.compile(r"\((\d{1,3})\)")
_END_OF_UNCLOSED = re.compile(r"[,;]|$")


def outside_and_inside(line: str) -> Iterator[tuple[str, str]]:
    """Each stretch of names, with the note that follows it.

    A parenthesis that is never closed ends at the next comma, so it cannot swallow the authors.
    """
    closing = _pairs(line)
    at = 0
    while (start := line.find("(", at)) >= 0:
        outside = line[at:start].replace(")", "")
        if start in closing:
            end = closing[start]
            at = end + 1
        else:
            comma = _END_OF_UNCLOSED.search(line, start)
            at = end = comma.start() if comma else len(line)
        yield outside, line[start + 1 : end].strip()
    yield line[at:].replace(")", ""), ""


def numbered_affiliations(line: str) -> tuple[str, dict[str, str]]:
    """Take "((1) Uni A, (2) Uni B)" out of a line, and give its places by number."""
    legend = _LEGEND.search(line)
    if not legend:
        return line, {}
    start = legend.start()
    end = _pairs(line).get(start, len(line))
    _, *labelled = _LABEL.split(line[start + 1 : end])
    places = (place.strip(" ,;").removesuffix(" and").rstrip(",;") for place in labelled[1::2])
    names = line[: start + (legend[0] == ")")] + line[end + 1 :]
    return names, dict(zip(labelled[::2], places, strict=True))


def _pairs(line: str) -> dict[int, int]:
    pairs, opened = {}, []
    for parenthesis in _PARENTHESIS.finditer(line):
        if parenthesis[0] == "(":
            opened.append(parenthesis.start())
        elif opened:
            pairs[opened.pop()] = parenthesis.start()
    return pairs
