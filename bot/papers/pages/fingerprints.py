"""Hashes of a page's sections, tables, theorems and figures, by which two versions are compared.

They leave out whatever changes with the numbering, the citation style or the converter.
"""

import re
from collections.abc import Sequence
from zlib import crc32

from bot.papers.pages.markup import Element, classes, heading_of, phrases, sections_of, text_of
from bot.papers.pages.outline import Part
from bot.text.folding import clip, fold
from bot.text.tex import readable

PHRASE = 3  # words
MOST_PHRASES = 3000  # hashes that are kept of a paper's text
MOST_OF_PART = 64  # and of the words of any other part
LONGEST_TABLE = 100_000  # characters that are read
MAX_TITLE = 80
_HASHES = 1 << 24

_POINTERS = ("ltx_tag", "ltx_ref", "ltx_cite", "ltx_note_mark")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TOKEN = re.compile(r"[^\W_]+")
# Not the digits of a name such as "ResNet-50", nor those of a length or colour in TeX.
_NUMBER = re.compile(r"(?<![\w.])(?<![^\W\d]-)-?(?>\d+(?:\.\d+)?|\.\d+)(?!pt|mu|em|ex)")
_TEX = re.compile(r"\\(?:definecolor|color)(?:\[\w*\])?(?:\{[^{}]*\}){1,3}|\\[a-zA-Z]+")
_THOUSANDS = re.compile(r"(?<=\d)(?:[,']|\{,\}|\\,)(?=\d{3}\b)")
_RESULT = re.compile(r"(?i)\b(?:theorem|lemma|proposition|corollary)\b")


def section_prints(article: Element) -> tuple[tuple[Part, ...], int]:
    """Return the sections, and the ceiling below which they keep every hash of their prose.

    Two pages thus hold the same sample of any text that they share, wherever it stands.
    """
    sections = sections_of(article, (*_POINTERS, "math", "ltx_tabular", "ltx_acknowledgements"))
    prose = [_WORD.findall(fold(section.text)) for section in sections]
    hashes = [_hashes(words, PHRASE) for words in prose]
    ceiling = min(sorted(set().union(*hashes))[MOST_PHRASES:], default=_HASHES)
    parts = []
    for section, words, found in zip(sections, prose, hashes, strict=True):
        kept = tuple(sorted(one for one in found if one < ceiling))
        names = _names(section.label, section.title, section.anchor)
        parts.append(Part(*names, kept, depth=section.depth, size=len(words)))
    return tuple(parts), ceiling


def table_prints(article: Element) -> tuple[Part, ...]:
    """Return the tables. The first has no label, and holds the cells that are under no caption."""
    captions = _captions(article, "Tab")
    cells: dict[Element, list[str]] = {figure: [] for figure in (article, *captions)}
    for grid in article.iter("table", "span"):
        if _is_grid(grid) and not any(map(_is_grid, grid.iterancestors("table", "span"))):
            owner = next((e for e in grid.iterancestors("figure") if e in captions), article)
            cells[owner].append(text_of(grid, (*_POINTERS, "ltx_note")))
    parts = []
    for figure, texts in cells.items():
        label, caption = captions.get(figure, ("", ""))
        text = _TEX.sub(" ", _THOUSANDS.sub("", fold(" ".join(texts)[:LONGEST_TABLE])))
        numbers = sorted(_hash(f"{float(n):.12g}") for n in _NUMBER.findall(text))
        words = _lowest(_hashes(_WORD.findall(f"{fold(caption)} {text}"), 1))
        parts.append(Part(*_names(label, "", figure.get("id") or ""), words, tuple(numbers)))
    return tuple(parts)


def figure_prints(article: Element) -> tuple[Part, ...]:
    parts = []
    for figure, (label, caption) in _captions(article, "Fig").items():
        words = _lowest(_hashes(_TOKEN.findall(fold(caption)), 2))
        parts.append(Part(*_names(label, "", figure.get("id") or ""), words))
    return tuple(parts)


def _captions(article: Element, kind: str) -> dict[Element, tuple[str, str]]:
    """Return labels and captions by the label's start, since a table may stand in any float."""
    found = {}
    for figure in article.iter("figure"):
        label, caption = heading_of(figure, "ltx_caption")
        word, space, number = label.partition(" ")
        if word.capitalize().startswith(kind):
            found[figure] = (word.capitalize() + space + number, caption)
    return found


def _is_grid(element: Element) -> bool:
    return "ltx_tabular" in (element.get("class") or "")


def theorem_prints(article: Element) -> tuple[Part, ...]:
    """Return the results that are stated. LaTeXML also marks remarks and examples as theorems."""
    parts = []
    for element in article.iter("div"):
        if "ltx_theorem" in classes(element):
            label, title = heading_of(element)
            if _RESULT.search(label):
                text = fold(text_of(element, (*_POINTERS, "ltx_title", "ltx_theorem")))
                words = _lowest(_hashes(_TOKEN.findall(text), 2))
                parts.append(Part(*_names(label, title, element.get("id") or ""), words))
    return tuple(parts)


def _names(label: str, title: str, anchor: str) -> tuple[str, str, str]:
    shown = readable(title[: 4 * MAX_TITLE])
    return clip(label, MAX_TITLE // 2), clip(shown, MAX_TITLE), anchor[:MAX_TITLE]


def _hashes(words: Sequence[str], length: int) -> set[int]:
    return set(map(_hash, phrases(words, length)))


def _hash(text: str) -> int:
    return crc32(text.encode()) % _HASHES


def _lowest(hashes: set[int]) -> tuple[int, ...]:
    return tuple(sorted(hashes)[:MOST_OF_PART])
