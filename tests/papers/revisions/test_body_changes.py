from dataclasses import replace

import pytest

from bot.papers.pages.reader import read_page
from bot.papers.revisions.compare import compare_versions
from storage.records import Paper
from tests.pages import figure, page, prose, section, table, theorem

OLD = Paper("2611.00001", 1, "Tidal Caches", "Ada Quill", "Caches ebb.")
NEW = replace(OLD, version=2)
OXIDE = "LaTeXML oxide (version 0.7.6)"

HITS = table(1, "Hit rates by tide", "Ours", "91.5", "1,200", "0.50")
INTRO = section(1, "Introduction", prose(1, 800))
METHOD = section(2, "Method", prose(2, 400), theorem(1, "x=y", 20))
RESULTS = section(3, "Results", prose(3, 800), HITS)
PAPER = INTRO + METHOD + RESULTS
FAILURES = section(4, "Failure Cases", prose(4))
REFERENCES = '<section class="ltx_bibliography"><li class="ltx_bibitem">Marsh. Ebb.</li></section>'


def revised(after, before=PAPER, **options):
    outlines = {
        (OLD.id, 1): read_page(page(before), OLD),
        (NEW.id, 2): read_page(page(after, **options), NEW),
    }
    return compare_versions(OLD, NEW, outlines)


def with_results(*content):
    return INTRO + METHOD + section(3, "Results", prose(3, 800), *content)


SUBSTANTIAL = {
    "new section “Failure Cases”; 9% new text": PAPER + FAILURES,
    "new section “Proofs”; 9% new text": PAPER
    + section("A", "Appendix", section("A.1", "Proofs", prose(4), kind="subsection")),
    "new section “Limits”; 9% new text": PAPER
    + section(4, "Limits", section(4.1, "Neaps", prose(4), kind="subsection")),
    "dropped section “Method”; Theorem 1 dropped; 20% shorter": INTRO + RESULTS,
    "numbers changed in Table 1": PAPER.replace("91.5", "92.5"),
    "Table 1 added": with_results(table(1, "Costs", "7", "8"), HITS.replace("Table 1", "Table 2")),
    "Fig. 1 and Fig. 2 added": with_results(HITS, figure(1, 30), figure(2, 31)),
    "Lemma 2 added": with_results(HITS, theorem(2, "a<b", 21, "Lemma")),
    "40% new text, mostly in “Introduction”": PAPER.replace(prose(1, 800), prose(9, 800)),
}


@pytest.mark.parametrize("said", SUBSTANTIAL)
def test_a_substantial_change_is_major_and_named(said):
    revision = revised(SUBSTANTIAL[said])
    assert "; ".join(revision.summary()) == said
    assert revision.major and not revision.quiet


NO_NEWS = {
    "renamed": PAPER.replace("Method", "Our Approach"),
    "moved": RESULTS + INTRO + METHOD,
    "renumbered": PAPER.replace("Table 1", "Table IV").replace("Theorem 1", "Theorem 2.1"),
    "split": INTRO + METHOD + section(3, "Setup", HITS) + section(4, "Findings", prose(3, 800)),
    "respelt numbers": PAPER.replace("1,200", "1200").replace("0.50", "<b>.5</b>"),
    "Swiss thousands": PAPER.replace("1,200", "1’200"),
    "a citation in a cell": PAPER.replace("Ours", 'Ours <cite class="ltx_cite">[12]</cite>'),
    "a dollar sign": PAPER.replace('"ltx_p">', '"ltx_p">$', 1),
    "thanks": PAPER + section(4, "Acknowledgments", prose(4, 30)),
    "a remark": with_results(HITS, theorem(2, "a", 21, "Remark")),
}


@pytest.mark.parametrize("edit", NO_NEWS)
def test_a_change_of_form_is_known_to_be_slight(edit):
    revision = revised(NO_NEWS[edit])
    assert revision.summary() == ["text barely changed"]
    assert revision.quiet and not revision.major


def test_new_notation_is_no_new_theorem():
    revision = revised(PAPER.replace("x=y", r"\alpha=\beta"))
    assert revision.summary() == ["Theorem 1 edited", "text barely changed"]
    assert not revision.major


def test_a_slight_change_says_where_it_is():
    revision = revised(with_results(HITS, prose(5, 100)))
    assert revision.summary() == ["5% new text, mostly in “Results”"]
    assert not revision.major


def test_one_new_figure_is_named_but_slight():
    revision = revised(with_results(HITS, figure(1, 30)))
    assert (revision.summary(), revision.major) == (["Fig. 1 added"], False)


def test_a_rewritten_section_under_a_like_name_is_neither_new_nor_dropped():
    body = revised(PAPER + section(4, "Some Failure Cases", prose(5)), PAPER + FAILURES).body
    assert body.sections_added == body.sections_removed == ()


def test_across_converters_only_sections_and_numbers_are_trusted():
    recovered = with_results(HITS, prose(5, 900), table(2, "Costs", "7"), theorem(2, "a", 21))
    assert revised(recovered).major
    assert revised(recovered, converter=OXIDE).body is None
    assert revised(PAPER, converter=OXIDE).summary() == ["text barely changed"]
    changed = revised(recovered.replace("91.5", "92.5") + FAILURES, converter=OXIDE)
    assert changed.summary()[:2] == ["new section “Failure Cases”", "numbers changed in Table 1"]


def test_a_failed_conversion_is_no_dropped_section():
    assert revised(INTRO + METHOD, PAPER + REFERENCES).body is None
    assert revised(PAPER + REFERENCES, INTRO + METHOD).body is None
    assert revised("<p>See pages 1-9 of main.pdf</p>").body is None
    assert revised(INTRO + METHOD + REFERENCES, PAPER + REFERENCES).major


def test_a_first_link_to_the_code_is_news():
    link = "https://github.com/quill/tides"
    linked = with_results(HITS, f'<p class="ltx_p">Our code is at <a href="{link}">{link}</a>.</p>')
    assert revised(linked).code_link == link
    assert revised(linked, linked).code_link is None


def test_one_page_alone_tells_nothing():
    revision = compare_versions(OLD, NEW, {(NEW.id, 2): read_page(page(PAPER), NEW)})
    assert revision.summary() == ["same title, authors and abstract"]
    assert revision.as_json()["body"] is None


def test_the_json_names_the_parts():
    body = revised(PAPER.replace("91.5", "92.5") + FAILURES).as_json()["body"]
    assert {key: value for key, value in body.items() if value} == {
        "substantial": True,
        "sections_added": ["Failure Cases"],
        "tables_changed": ["Table 1"],
        "new_text": 0.09,
    }


@pytest.mark.parametrize("account", SUBSTANTIAL)
def test_a_later_version_of_one_converter_is_compared_in_full(account):
    revision = revised(SUBSTANTIAL[account], converter="LaTeXML (version 0.8.9)")
    assert "; ".join(revision.summary()) == account


def test_across_converters_the_share_of_new_text_is_a_lower_bound():
    assert revised(PAPER + FAILURES, converter=OXIDE).summary()[-1] == "at least 9% new text"
