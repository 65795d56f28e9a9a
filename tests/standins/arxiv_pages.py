"""Papers' HTML pages in LaTeXML's markup, and arXiv's answers where there is none."""

import random
from html import escape

ROBOTS = "User-agent: *\nAllow: /abs\nAllow: /html\nDisallow: /src\nDisallow: /e-print\n"
NO_HTML = b"<html><body><h1>No HTML for this paper</h1></body></html>"
NOT_PUBLIC = b"<html><body><h1>Source Not Public for this paper</h1></body></html>"

_SYLLABLES = [a + b for a in "bdfklmnprstv" for b in "aeiou"]


def prose(seed, words=300):
    """Text that is the same for one seed, and shares no phrase with another's."""
    choices = random.Random(seed).choices
    return " ".join("".join(choices(_SYLLABLES, k=3)) for _ in range(words)).capitalize() + "."


def html_page(
    paper,
    sections=("Introduction", "Method", "Conclusion"),
    *,
    affiliations=(),
    references=(),
    code="",
    figure="",
    licence="arXiv.org perpetual non-exclusive license",
    converter="0.8.8",
):
    """`sections` holds titles, or maps them to text. `affiliations` maps authors to places.

    A reference is its text, or that and the sentence which cites it at `{}`. `figure` is the
    address of the first figure's image.
    """
    if not isinstance(sections, dict):
        sections = {title: prose(title) for title in sections}
    places = dict(affiliations)
    authors = "".join(_author(n, places.get(n)) for n in paper.author_line.split(", "))
    references = [(each, "") if isinstance(each, str) else each for each in references]
    opening = "".join(
        _paragraph(escape(sentence).replace("{}", _cite(n)))
        for n, (_, sentence) in enumerate(references, 1)
        if sentence
    )
    if code:
        link = f'<a class="ltx_ref ltx_url" href="{escape(code)}">{escape(code)}</a>'
        opening += _paragraph(f"Our code is available at {link}.")
    if figure:
        opening += (
            f'<figure class="ltx_figure" id="S1.F1"><img class="ltx_graphics" width="600" '
            f'height="400" src="{escape(figure)}"><figcaption class="ltx_caption">'
            '<span class="ltx_tag ltx_tag_figure">Figure 1: </span>An overview.'
            "</figcaption></figure>"
        )
    body = "".join(
        f'<section class="ltx_section" id="S{n}"><h2 class="ltx_title ltx_title_section">'
        f'<span class="ltx_tag ltx_tag_section">{n} </span>{escape(title)}</h2>'
        f"{_paragraph(escape(text))}{opening if n == 1 else ''}</section>"
        for n, (title, text) in enumerate(sections.items(), 1)
    )
    items = "".join(
        f'<li class="ltx_bibitem" id="bib.bib{n}"><span class="ltx_tag ltx_tag_bibitem">[{n}]'
        f'</span><span class="ltx_bibblock">{escape(text)}</span></li>'
        for n, (text, _) in enumerate(references, 1)
    )
    title = escape(paper.title)
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f"<!--Generated on Tue Nov  3 10:00:00 2026 by LaTeXML (version {converter}) "
        f'http://dlmf.nist.gov/LaTeXML/.--></head><body><a id="license-tr">License: {licence}</a>'
        f'<article class="ltx_document"><h1 class="ltx_title ltx_title_document">{title}</h1>'
        f'<div class="ltx_authors">{authors}</div><div class="ltx_abstract">'
        f'<p class="ltx_p">{escape(paper.abstract)}</p></div>{body}'
        f'<section class="ltx_bibliography" id="bib"><ul class="ltx_biblist">{items}</ul></section>'
        "</article></body></html>"
    ).encode()


def _author(name, place):
    contact = (
        '<span class="ltx_author_notes"><span class="ltx_contact ltx_role_affiliation">'
        f"{escape(place or '')}</span></span>"
    )
    return (
        f'<span class="ltx_creator ltx_role_author"><span class="ltx_personname">{escape(name)}'
        f"</span>{contact if place else ''}</span>"
    )


def _paragraph(html):
    return f'<div class="ltx_para"><p class="ltx_p">{html}</p></div>'


def _cite(n):
    return f'<cite class="ltx_cite">[<a class="ltx_ref" href="#bib.bib{n}">{n}</a>]</cite>'
