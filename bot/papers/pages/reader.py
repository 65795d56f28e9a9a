"""Turning a page into its outline."""

import re

from lxml import etree

from bot.papers.pages.fingerprints import (
    figure_prints,
    section_prints,
    table_prints,
    theorem_prints,
)
from bot.papers.pages.institutions import read_affiliations
from bot.papers.pages.links import code_link, first_figure
from bot.papers.pages.markup import Element, parse_page, text_of
from bot.papers.pages.outline import Outline
from bot.papers.pages.references import read_references
from storage.records import Paper

_CONVERTER = re.compile(r"by (LaTeXML[^()]{0,20}?) ?\(version ([^()]{1,20})\)")


def read_page(html: bytes, paper: Paper) -> Outline:
    """Return a page's outline, or raise UnreadablePage. Call it off the event loop."""
    article = parse_page(html, paper)
    root = article.getroottree().getroot()
    sections, ceiling = section_prints(article)
    affiliations = read_affiliations(article, paper.author_line)
    return Outline(
        converter=_converter(root),
        licence=_licence(root),
        institutions=affiliations.institutions,
        affiliations=tuple(affiliations.by_author.items()),
        addresses=affiliations.addresses,
        code=code_link(article),
        figure=first_figure(article, f"https://arxiv.org/html/{paper.id}v{paper.version}"),
        references=read_references(article),
        sections=sections,
        tables=table_prints(article),
        theorems=theorem_prints(article),
        figures=figure_prints(article),
        ceiling=ceiling,
    ).within_limit()


def _converter(root: Element) -> str:
    comments = (node.text or "" for node in root.iter(etree.Comment))
    return next((" ".join(m.groups()) for m in map(_CONVERTER.search, comments) if m), "")


def _licence(root: Element) -> str:
    notice = root.find(".//*[@id='license-tr']")
    return "" if notice is None else text_of(notice).removeprefix("License:").strip()[:100]
