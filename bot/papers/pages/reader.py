"""Turning a page into its outline."""

import re

from lxml import etree

from bot.papers.pages.fingerprints import section_prints, table_prints, theorem_prints
from bot.papers.pages.markup import Element, parse_page, text_of
from bot.papers.pages.outline import Outline
from storage.records import Paper

_CONVERTER = re.compile(r"by (LaTeXML[^()]{0,20}?) ?\(version ([^()]{1,20})\)")


def read_page(html: bytes, paper: Paper) -> Outline:
    """Return a page's outline, or raise UnreadablePage. Call it off the event loop."""
    article = parse_page(html, paper)
    root = article.getroottree().getroot()
    sections, ceiling = section_prints(article)
    return Outline(
        converter=_converter(root),
        licence=_licence(root),
        sections=sections,
        tables=table_prints(article),
        theorems=theorem_prints(article),
        ceiling=ceiling,
    ).within_limit()


def _converter(root: Element) -> str:
    comments = (node.text or "" for node in root.iter(etree.Comment))
    return next((" ".join(m.groups()) for m in map(_CONVERTER.search, comments) if m), "")


def _licence(root: Element) -> str:
    notice = root.find(".//*[@id='license-tr']")
    return "" if notice is None else text_of(notice).removeprefix("License:").strip()[:100]
