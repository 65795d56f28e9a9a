"""Parsing a LaTeXML page, and reading its text. Parts are found by class, which seldom changes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias, cast

from lxml import etree

from bot.papers.pages.outline import UnreadablePage
from bot.text.folding import one_line, words
from bot.text.tex import readable
from storage.records import Paper

Element: TypeAlias = etree._Element

MAX_PAGE_BYTES = 10_000_000
MAX_TAGS = 500_000  # opening and closing
# These leave out the markup inside formulas and drawings. Each is over twice the most seen.
MAX_ELEMENTS = 50_000
MAX_CHARACTERS = 1_200_000
MAX_DEPTH = 60
LONGEST_FORMULA = 300  # characters of TeX that are read
OPENING = 5000  # characters, in which the title or the abstract must stand
SAME_TITLE = 0.7  # the share of its pairs of words that are found there
SAME_ABSTRACT = 0.15  # likewise, of its runs of four words

_UNSEEN = frozenset({"script", "style", "svg", "nav", "button", "ltx_ERROR", "ltx_rdf"})
_BLOCKS = frozenset({"p", "div", "br", "li", "td", "th", "dt", "dd", "figcaption", "h5", "h6"})
_SPACED = frozenset({"ltx_p", "ltx_td", "ltx_bibblock", "ltx_note", "ltx_item"})
_NOT_BODY = frozenset({"ltx_bibliography", "ltx_authors", "ltx_title_document", "ltx_dates"})
_DEPTHS = {"chapter": 1, "section": 1, "appendix": 1, "subsection": 2, "subsubsection": 3}
_SECTIONS = {f"ltx_{kind}": depth for kind, depth in _DEPTHS.items()}
_TOO_DEEP = etree.XPath(f"boolean({'/*' * MAX_DEPTH})")


@dataclass(frozen=True, slots=True)
class SectionText:
    label: str  # "3.1" or "Appendix A"
    title: str
    anchor: str
    depth: int  # 1 for a section and 2 for a subsection; 0 for text outside any
    text: str  # without that of its subsections


def parse_page(html: bytes, paper: Paper) -> Element:
    """Return the page's `article`. Raises UnreadablePage, with the cause."""
    if len(html) > MAX_PAGE_BYTES or html.count(b"<") > MAX_TAGS:
        raise UnreadablePage("The page is too large to read.")
    parser = etree.HTMLParser(encoding="utf-8", collect_ids=False)
    try:
        root = etree.fromstring(html.decode(errors="replace").encode(), parser)
    except etree.LxmlError:
        root = None
    if root is None:
        raise UnreadablePage("The page is empty or broken.")
    # Most of a page's elements are these, and nothing is read from them.
    etree.strip_elements(root, "semantics", "mrow", "path", with_tail=False)
    etree.strip_tags(root, "g")
    if _is_too_long(root):
        raise UnreadablePage("The page is too large to read.")
    if _TOO_DEEP(root):
        raise UnreadablePage("The page is nested too deeply to read.")
    article = next((e for e in root.iter("article") if "ltx_document" in classes(e)), None)
    if article is None:
        raise UnreadablePage("The page was not made by LaTeXML.")
    # The parser would close it silently, and the rest of the paper would seem to be dropped.
    if b"</article>" not in html:
        raise UnreadablePage("The page is cut short.")
    if not _is_of(paper, article):
        raise UnreadablePage("The page holds another paper.")
    return article


def _is_too_long(root: Element) -> bool:
    if cast(float, root.xpath("count(//*)")) > MAX_ELEMENTS:
        return True
    formulas = sum(len(tex_of(formula)) for formula in root.iter("math"))
    return cast(float, root.xpath("string-length(/)")) + formulas > MAX_CHARACTERS


def tex_of(formula: Element) -> str:
    return formula.get("alttext", "")[:LONGEST_FORMULA].replace("%\n", "")


def _is_of(paper: Paper, article: Element) -> bool:
    """Whether the page opens with the title or the abstract. Either may have been revised."""
    opening = f"{article.getroottree().findtext('head/title') or ''} {article.text or ''}"
    for child in article.iterchildren("*"):
        opening += f" {text_of(child)} {child.tail or ''}"
        if len(opening) > OPENING:
            break
    found = words(readable(opening[:OPENING]))
    title, abstract = words(readable(paper.title)), words(readable(paper.abstract))

    def share(wanted: list[str], length: int) -> float:
        runs = phrases(wanted, length)
        return len(runs & phrases(found, length)) / (len(runs) or 1)

    same_title = not title or share(title, min(2, len(title))) >= SAME_TITLE
    return same_title or share(abstract, 4) >= SAME_ABSTRACT


def phrases(found: Sequence[str], length: int) -> set[str]:
    """Return every run of so many words."""
    return set(map(" ".join, zip(*(found[start:] for start in range(length)), strict=False)))


def classes(element: Element) -> list[str]:
    return (element.get("class") or "").split()


def find_all(element: Element, name: str) -> list[Element]:
    """Return the elements of a class, in the page's order."""
    return [e for e in element.iterfind(".//*[@class]") if name in classes(e)]


def text_of(element: Element, without: Collection[str] = ()) -> str:
    """Return the text on one line, less the tags and classes in `without`. Maths is `$TeX$`."""
    pieces: list[str] = []
    _gather(element, _UNSEEN.union(without), pieces)
    return one_line("".join(pieces))


def _gather(element: Element, without: frozenset[str], pieces: list[str]) -> None:
    if element.tag == "math":
        pieces.append(f"${tex_of(element)}$")
        return
    pieces.append(element.text or "")
    for child in element:
        if isinstance(child.tag, str) and child.tag not in without:
            names = classes(child)
            gap = " " if child.tag in _BLOCKS or not _SPACED.isdisjoint(names) else ""
            pieces.append(gap)
            if without.isdisjoint(names):
                _gather(child, without, pieces)
                pieces.append(gap)
        pieces.append(child.tail or "")


def heading_of(element: Element, kind: str = "ltx_title") -> tuple[str, str]:
    """Return the label and the title of a section or theorem, or those in a table's caption."""
    heading = next((child for child in element if kind in classes(child)), None)
    if heading is None:
        return "", ""
    apart = ("ltx_note", kind)
    label = next((text_of(tag, apart) for tag in heading if "ltx_tag" in classes(tag)), "")
    return label.strip(" .:"), text_of(heading, ("ltx_tag", *apart)).strip(" .:")


def sections_of(article: Element, without: Collection[str] = ()) -> list[SectionText]:
    """Return the paper as plain text, less its authors, references and the classes in `without`.

    The first section is untitled, and holds the abstract and any other text outside a section.
    """
    skipped = _NOT_BODY.union(_SECTIONS, without, (f"ltx_title_{kind}" for kind in _DEPTHS))
    found = [SectionText("", "", "", 0, text_of(article, skipped))]
    for element in article.iter("section"):
        # By class, since an appendix may be nested in the last section.
        if depth := max((_SECTIONS.get(name, 0) for name in classes(element)), default=0):
            text = text_of(element, skipped)
            found.append(SectionText(*heading_of(element), element.get("id") or "", depth, text))
    return found
