"""What is let through of a model's words, and what it is given to read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.features.ask.checks import answer_of, find_quote, summary_of
from bot.features.ask.reading import prompt_for
from bot.features.ask.threads import paper_meant
from bot.papers.pages.markup import SectionText
from bot.sources.model.client import tokens_in
from tests.lab import paper
from tests.standins.arxiv_pages import prose

PAPER = paper(
    title="Tidal Caches at Scale",
    abstract=r"On 1,200 hosts and three clouds, misses fall by 12.50\% and cost by $10^{3}$.",
)
FACT = "The cache’s hit rate rose by 4.5 points on long-lived hosts."
SECTIONS = [
    SectionText("", "Abstract", "", 0, "Caches drift."),
    SectionText("3", "Results", "S3", 1, FACT),
]


@pytest.mark.parametrize(
    ("reply", "summary"),
    [
        ("Misses fall by 12.5% on 1200 hosts in 3 clouds.", None),
        ("Cost falls by 10³ on three clouds.", None),
        ('Here it is:\n\n**Summary:** "Misses fall on many hosts."', "Misses fall on many hosts."),
        (
            "Misses fall by 12.5 percent on 1\u202f200 hosts.",
            "Misses fall by 12.5 percent on 1 200 hosts.",
        ),
        ("## Summary\n> *Tides* cut misses on _many_ hosts.", "Tides cut misses on many hosts."),
        ("Misses fall by 12% on many hosts.", ""),
        ("Misses fall on 200 hosts.", ""),
        ("Misses fall on four clouds.", ""),
        ("Cost falls by 10⁴.", ""),
        ("", ""),
        ("…", ""),
        ("Tidal caches at scale.", ""),
        ("This paper is about Tidal Caches at Scale.", ""),
        ("Misses fall. Cost falls too.", ""),
        ("Misses fall" + " and fall" * 40, ""),
    ],
)
def test_a_summary_is_one_short_sentence_with_the_papers_numbers(reply, summary):
    assert summary_of(reply, PAPER) == (reply if summary is None else summary)


@pytest.mark.parametrize(
    "reply",
    [
        f'It rose.\n"{FACT}"',
        f"It rose.\n\nQuotes:\n1. “{FACT}” (Section 3)",
        '**Answer:** It rose.\n> "the cache\'s  hit rate rose by 4.5 points on long–lived hosts"',
        f'It rose.\n"Hit rates doubled on every host."\nQuote: "{FACT}"\n"{FACT}"',
        f"It rose.\n\n> {FACT}\n> Hit rates doubled on every host.",
        f"It rose.\nQuote: {FACT}\nQuote: Hit rates doubled on every host.",
        f'It rose. Quote: "{FACT}" Quote: "Hit rates doubled on every host."',
        f'### Answer\nIt rose.\n\n**Supporting quotes**\n- **Quote (Section 3):** *"{FACT}"*',
        f'It rose. The paper says:\n\n> _"{FACT}"_',
        f"It rose:\n‘{FACT}’",
        'It rose.\nQuote: "The cache\'s hit rate rose [...] on long-lived hosts."',
    ],
)
def test_a_quotation_is_shown_as_the_paper_has_it(reply):
    answer = answer_of(reply, SECTIONS, True)
    assert (answer.text, answer.quotes) == ("It rose.", [(FACT, SECTIONS[1])])


@pytest.mark.parametrize(
    "claimed",
    ["hit rate rose by 4", "5 points on long-lived hosts", "hit rate … on long-lived", "rose"],
)
def test_a_near_quotation_is_none(claimed):
    assert find_quote(claimed, SECTIONS) is None


@pytest.mark.parametrize(
    ("text", "claimed", "shown"),
    [
        ("It does not, on any host, beat the old cache.", "It does … beat the old cache", None),
        ("We train with Adam [12, 7] for a day.", "We train with Adam for a day.", None),
        ('We call it a "tide" in the cache.', "We call it a 'tide' in the cache.", None),
        (r"We set $\eta=10^{-3}$ for all.", "We set η = 10⁻³ for all.", "We set η=10⁻³ for all."),
        (r"It is $2\times$ as fast.", r"It is \(2\times\) as fast.", "It is 2× as fast."),
        (r"We set $a_{1}$ and $b_{2}$ to $x^*$.", r"We set $a_{1}$ and $b_{2}$ to $x^*$.", None),
    ],
)
def test_a_quotation_survives_the_ways_in_which_models_copy(text, claimed, shown):
    section = SectionText("1", "Setup", "S1", 1, f"First this. {text} Then that.")
    answer = answer_of(f'So it is.\nQuote: "{claimed}"', [section], True)
    assert answer == ("So it is.", [(shown or text, section)], [])


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("It says 'we used many large GPUs' there.", "It says […] there."),
        ("The authors' cache isn't the users' own.", None),
        ("It has these parts:\n- A cache.\n- A host.", "It has these parts: A cache. A host."),
        ('It says "The cache\'s hit rate … on long-lived hosts"', f"It says “{FACT}”"),
    ],
)
def test_an_answer_keeps_its_own_words_and_only_true_quotations(reply, text):
    assert answer_of(reply, SECTIONS, True).text == (text or reply)


def test_a_year_that_the_paper_lacks_is_named_as_written():
    assert answer_of("It dates from 2019.", SECTIONS, True).unknown_numbers == ["2019"]


def test_invented_words_and_numbers_do_not_pass_for_the_papers():
    answer = answer_of('It says "we used many large GPUs", so 512 "nodes".', SECTIONS, True)
    assert answer == ('It says […], so 512 "nodes".', [], ["512"])


@pytest.mark.parametrize("rest", [" It did not", '\n"Rates doubled here. They also fell.'])
def test_a_reply_that_was_cut_short_keeps_its_whole_sentences(rest):
    assert answer_of(f"It rose.{rest}", SECTIONS, False).text == "It rose."


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*FACT.split(), '"', '"', "\n", "“", "”", "not", "(", "\\"])))
def test_every_quotation_is_in_the_paper(pieces):
    answer = answer_of(" ".join([*pieces, f'\n"{FACT}"']), SECTIONS, True)
    assert answer.quotes
    assert all(quote.text in FACT for quote in answer.quotes)


def test_a_long_paper_gives_its_abstract_and_the_passages_that_bear_on_the_question():
    filler = [SectionText(str(n), "More", f"S{n}", 1, prose(n, 400)) for n in range(4, 20)]
    sections = [SECTIONS[0], *filler, SECTIONS[1]]
    prompt, in_full = prompt_for(PAPER, sections, "Answer.", "What are the hit rates?", 700)
    assert not in_full
    assert tokens_in(prompt) <= 700
    assert "Caches drift." in prompt
    assert f"## 3 Results\n{FACT}" in prompt
    assert prompt_for(PAPER, SECTIONS, "Answer.", "", 700)[1]


@pytest.mark.parametrize(
    ("question", "last", "meant"),
    [
        ("how cold is the phonon drag one?", "", 1),
        ("what did Marsh measure?", "2611.00001", 1),
        ("and in films?", "2611.00001", 0),
        ("What data do they use?", "", None),
        ("is Marsh better than Quill?", "2611.00001", None),
    ],
)
def test_a_question_in_a_thread_names_its_paper_or_continues_the_last(question, last, meant):
    shown = [paper(1), paper(2, authors="Cy Marsh", title="What Phonon Drag Does in Thin Films")]
    assert paper_meant(question, shown, last) == (None if meant is None else shown[meant])


def test_a_question_in_everyday_words_gets_the_results():
    chatty = [
        SectionText(str(n), "More", f"S{n}", 1, f"{prose(n, 60)} {'How much is it?' * (n < 9)}")
        for n in range(4, 20)
    ]
    sections = [SECTIONS[0], *chatty, SectionText("3", "Results", "S3", 1, prose(3, 70))]
    assert prose(3, 70) in prompt_for(PAPER, sections, "Answer.", "How good is it?", 500)[0]
    sections.append(SectionText("A", "Setup", "A1", 1, f"{prose(2, 70)} We train with Adam."))
    assert "train with Adam" in prompt_for(PAPER, sections, "Answer.", "Is it Adam?", 400)[0]


def test_a_bare_yes_does_not_cost_the_last_sentence():
    reply = "Yes. Caches drift. They also ebb. Nobody checked that."
    assert answer_of(reply, SECTIONS, True).text == reply


def test_a_summary_loses_its_label():
    assert (
        summary_of("**Finding:** Misses fall on many hosts.", PAPER) == "Misses fall on many hosts."
    )
