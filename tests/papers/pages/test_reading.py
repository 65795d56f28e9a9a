from dataclasses import replace
from random import Random

import pytest

from bot.papers.pages.markup import (
    MAX_CHARACTERS,
    MAX_ELEMENTS,
    MAX_PAGE_BYTES,
    MAX_TAGS,
    SectionText,
    parse_page,
    sections_of,
)
from bot.papers.pages.outline import MAX_OUTLINE_BYTES, CitedWork, Outline, UnreadablePage
from bot.papers.pages.reader import read_page
from storage.records import Paper
from tests.pages import page, prose, section, table, theorem

PAPER = Paper("2611.00001", 1, "Tidal Caches", "Ada Quill", "We prove that all caches ebb at dusk.")
WHOLE = page(section(1, "Ebb", prose(1), table(1, "Flow", "1.5"), theorem(1, "x", 2)))


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (b"", "empty or broken"),
        (b"%PDF-1.5\x00\xff", "not made by LaTeXML"),
        (b"<article><h1>Tidal Caches</h1></article>", "not made by LaTeXML"),
        (WHOLE[:-200], "cut short"),
        (page("<div>" * 210), "too deeply"),
        (page("<div>" * 5000), "too deeply"),
        (page(" " * MAX_PAGE_BYTES), "too large"),
        (page("<br>" * MAX_TAGS), "too large"),
        (page("<br>" * MAX_ELEMENTS), "too large"),
        (page("ebb " * (MAX_CHARACTERS // 4)), "too large"),
        (page(f'<math alttext="{"x" * 200}"></math>' * (MAX_CHARACTERS // 200)), "too large"),
        (page("Caches are not tidal.", title="A Template for Authors"), "another paper"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_page_is_refused_with_the_cause(html, cause):
    with pytest.raises(UnreadablePage, match=cause):
        read_page(html, PAPER)


def test_a_page_with_another_title_is_known_by_its_abstract():
    html = page("<p>Here we prove that all caches ebb.</p>", title="Ebbing Stores")
    assert read_page(html, PAPER).converter == "LaTeXML 0.8.8"


def test_the_markup_of_formulas_and_drawings_counts_towards_no_limit():
    formula = f'<math alttext="x"><semantics>{"<mi>x</mi>" * MAX_ELEMENTS}</semantics></math>'
    drawing = f"<svg>{'<g>' * 100}{'<path></path>' * MAX_ELEMENTS}{'</g>' * 100}</svg>"
    [whole] = sections_of(parse_page(page(f"<p>Take {formula}{drawing} away.</p>"), PAPER))
    assert whole.text == "Take $x$ away."


def test_the_converter_and_the_licence_are_read():
    notice = b'<body><a id="license-tr">License: CC BY 4.0</a>'
    html = page(converter="LaTeXML oxide (version 0.7.6)").replace(b"<body>", notice)
    outline = read_page(html, PAPER)
    assert (outline.converter, outline.licence) == ("LaTeXML oxide 0.7.6", "CC BY 4.0")


def test_sections_are_plain_text_with_anchors():
    formula = '<math alttext="x^{2}"><mi>x</mi><annotation>x^{2}</annotation></math>'
    inner = section(1.1, "Neap", f"<p>Take {formula}.</p><p>Stop.</p>", kind="subsection")
    failed = r'<p><span class="ltx_ERROR">\undefined</span>Café <script>x</script>tides.</p>'
    listed = '<section class="ltx_bibliography">Marsh 2020</section>'
    html = page("<p>In short.</p>", section(1, "Ebb", failed, inner), listed)
    assert sections_of(parse_page(html, PAPER)) == [
        SectionText("", "", "", 0, "In short."),
        SectionText("1", "Ebb", "S1", 1, "Café tides."),
        SectionText("1.1", "Neap", "S1.1", 2, "Take $x^{2}$. Stop."),
    ]


def test_an_outline_is_stored_whole_and_holds_no_prose():
    outline = read_page(page(section(1, "Ebb", "<p>Limpets hold fast at dusk.</p>")), PAPER)
    assert "impets" not in repr(outline)
    outline = replace(read_page(WHOLE, PAPER), references=(CitedWork("marsh", ("1",), "See."),))
    assert Outline.unpack(outline.pack()) == outline


def test_a_long_paper_keeps_only_a_sample():
    assert len(read_page(page(section(1, "Ebb", prose(1, 20_000))), PAPER).pack()) < 15_000


def test_an_outline_sheds_what_it_must_to_stay_within_its_limit():
    noise, outline = Random(1).randbytes(2 * MAX_OUTLINE_BYTES).hex(), read_page(WHOLE, PAPER)
    wordy = replace(outline, references=(CitedWork("marsh", (), noise),)).within_limit()
    assert wordy == replace(outline, references=(CitedWork("marsh"),))
    tabular = replace(outline, tables=(replace(outline.tables[1], title=noise),)).within_limit()
    assert (tabular.sections, tabular.converter) == ((), outline.converter)
    with pytest.raises(UnreadablePage, match="over 128 kB"):
        replace(outline, references=(CitedWork(noise),)).within_limit()
