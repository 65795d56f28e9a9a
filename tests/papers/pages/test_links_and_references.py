"""A page's own code, its first figure, and the papers that it cites."""

import pytest
from lxml import etree

from bot.papers.pages.links import code_link, first_figure
from bot.papers.pages.markup import Element
from bot.papers.pages.outline import CitedWork, Figure
from bot.papers.pages.references import LONGEST_CONTEXT, CitedIndex, read_references

REPO = "https://github.com/quill/tides"
LINK = f'<a href="{REPO}">{REPO}</a>'
PAGE = "https://arxiv.org/html/2511.01234v2"
TITLE = "Sparse Probes for L\\'evy Walks: A $k$-Step Law"


def article(inner: str) -> Element:
    return etree.HTML(f"<article>{inner}</article>")[0][0]


def footnote(text: str) -> str:
    return f'<span class="ltx_note"><sup>1</sup><span class="ltx_note_content">{text}</span></span>'


@pytest.mark.parametrize(
    ("inner", "is_own"),
    [
        (f'<div class="ltx_abstract"><p>We probe tides. See {LINK}.</p></div>', True),
        (f"<section><p>Our code is at {REPO}.git.</p></section>", True),
        (f'<section><p>The code is available <a href="{REPO}">here</a>.</p></section>', True),
        (f"<section><p>We release the probes{footnote(LINK)} to all.</p></section>", True),
        (f"<section><p>Our code is fast. We use Tides{footnote(LINK)}.</p></section>", False),
        (f"<section><p>Their code is available at {LINK}.</p></section>", False),
        (f"<section><p>The Tides implementation is available at {LINK}.</p></section>", False),
        (f'<section class="ltx_bibliography"><p>Code available at {LINK}</p></section>', False),
        ('<p>Our code: <a href="https://github.com.example/quill/tides">here</a></p>', False),
    ],
)
def test_only_the_papers_own_code_is_linked(inner: str, is_own: bool) -> None:
    assert code_link(article(inner)) == (REPO if is_own else None)


def figure(*sources: str) -> str:
    images = "".join(f'<img src="{source}">' for source in sources)
    caption = '<figcaption>Figure 1: <math alttext="\\alpha">aa</math> tides</figcaption>'
    return f'<figure class="ltx_figure">{images}{caption}</figure>'


@pytest.mark.parametrize("source", ["x1.png", "2511.01234v2/x1.png"])
def test_the_figure_is_the_first_whole_picture_at_arxiv(source: str) -> None:
    unfit = ["a.svg", "https://other.example/a.png", "//other.example/a.png", "../a.png"]
    page = article("".join(map(figure, unfit)) + figure("a.png", "b.png") + figure(source))
    assert first_figure(page, PAGE) == Figure(f"{PAGE}/x1.png", "Figure 1: α tides")


def references(text: str, *items: str) -> tuple[CitedWork, ...]:
    listed = (f'<li class="ltx_bibitem" id="b{n}">{item}</li>' for n, item in enumerate(items))
    return read_references(article(f"<p>{text}</p><ul>{''.join(listed)}</ul>"))


def cite(n: int) -> str:
    return f'<cite>[<a href="{PAGE}#b{n}">{n}</a>]</cite>'


def test_a_reference_has_its_ids_and_the_sentence_that_says_most_of_it() -> None:
    text = (
        f"Many have probed the tides {cite(0)}{cite(1)}. Unlike Marén et al. {cite(0)}, we need "
        f"no samples{footnote('Hardly any.')}, e.g. Fig. 2. That is all."
    )
    linked = '<a href="https://doi.org/10.1000/Tide">Tides</a>, arXiv:2501.01234v2.'
    first, second, third = references(text, linked, "Reefs", "Piers")
    assert first.ids == ("2501.01234", "doi:10.1000/tide")
    assert first.context == "Unlike Marén et al. [0], we need no samples, e.g. Fig. 2."
    assert (second.context, third.context) == ("Many have probed the tides [0][1].", "")


def test_a_long_sentence_is_cut_around_the_citation() -> None:
    (found,) = references(f"{'before ' * 100}{cite(0)}{' after' * 100}.", "Tides")
    assert "before [0] after" in found.context
    assert len(found.context) <= LONGEST_CONTEXT


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("Z. M., J. Tides 4, 12 (2025), arXiv:2501.01234", ["long"]),
        ("J. Tides 4, 12 (2025), doi:10.1000/tide", ["long"]),
        ("Maren, Z.: Sparse probes for Lévy walks: a k-step law. In: Tides (2025)", ["long"]),
        ("B. Fenn et al. <em>Sparse probes for Levy walks - a kstep law</em> Tides", ["long"]),
        ("C. Marsh. Sparse probes for Lévy walks: a k-step law. 2025.", []),
        ("Z. Marén. Sparse probes for Lévy walks: a k-step law in films. 2025.", []),
        ("Z. Marén. Sparse probes for Lévy walks: a k-step law. arXiv:2502.09999", []),
        ("A. Quill and B. Fenn, “Tidal caches,” 2024.", ["short"]),
        ("A. Quill. Faster tidal caches. 2024.", []),
        ("A. Quill. Tidal caches: a survey. 2024.", []),
        ("Cy Marsh, Di Reed, Eva Moss, and Ada Quill. Tidal caches. 2024.", []),
    ],
)
def test_a_paper_is_found_by_id_or_by_its_whole_title_with_an_author(
    item: str, expected: list[str]
) -> None:
    index = CitedIndex()
    index.add("long", ["2501.01234", "doi:10.1000/tide"], TITLE, "Zo\\\"e Mar\\'en, Bo Fenn")
    index.add("short", ["2401.00001"], "Tidal Caches", "Tidewell, Ada Quill, Bo Fenn")
    assert list(index.find(references("", item))) == expected


def test_icons_in_a_caption_are_no_panels_and_vector_pictures_are() -> None:
    mixed = figure("half.png").replace("<img", '<object data="half.svg"></object><img')
    whole = figure("x1.png").replace("</figcaption>", '<img src="icon.png"></figcaption>')
    page = article(mixed + figure("/html/other/a.png") + figure("%2e%2e/other/a.png") + whole)
    assert first_figure(page, PAGE) == Figure(f"{PAGE}/x1.png", "Figure 1: α tides")


@pytest.mark.parametrize(
    "reference",
    [
        f"A. Quill, {'Cy Marsh, ' * 300}and B. Fenn. Tides of the Outer Probes. 2025.",
        f"{'Cy Marsh, ' * 300}arXiv:2501.00007",
        "A. Q. and E. Moss. Tides of the Outer Probes. 2025.",
    ],
    ids=["title after a crowd", "id after a crowd", "a later author"],
)
def test_a_reference_is_found_however_it_lists_the_authors(reference: str) -> None:
    index = CitedIndex()
    authors = "Ada Quill, Bo Fenn, Di Reed, Eva Moss"
    index.add("ours", ["2501.00007"], "Tides of the Outer Probes", authors)
    assert list(index.find(references("", reference))) == ["ours"]


def test_a_reference_inside_another_is_read_once() -> None:
    found = references("", 'Quill<ul><li class="ltx_bibitem">Fenn</li></ul>')
    assert [one.text for one in found] == ["quill", "fenn"]
