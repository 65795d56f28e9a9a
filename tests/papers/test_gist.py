import pytest

from bot.papers.gist import MAX_GIST, gist
from bot.papers.quoting import shortened
from bot.text.sentences import sentences
from tests.support import corpus, needs_data


@pytest.mark.parametrize(
    "claim",
    [
        "We propose Ebb, a cache that forgets.",
        "Here we report a tide on Titan.",
        "This paper introduces a slower cache.",
        "In this note, we prove that tides return.",
        "A new gauge is presented.",
    ],
)
def test_it_quotes_the_claim_and_not_the_background(claim):
    abstract = f"Tides matter. We know little of them. {claim} We also present a data set."
    assert gist(abstract) == claim


@pytest.mark.parametrize(
    "link",
    [
        "To address this, we",
        "To this end we",
        "To overcome these limitations, in this paper, we",
        "Motivated by slow, costly gauges, we",
        "Building on this insight, we further",
        "However, here we",
        "Specifically, we",
        "In this work, we therefore",
        "Aims: We",
        "{Aims.} We",
        "(Abridged) We",
        "Along this line, we",
        "Simultaneously, we",
        "In both cases we",
    ],
)
def test_a_leading_link_or_heading_is_dropped(link):
    claim = "propose Ebb, a cache that forgets whatever the last tide did not touch."
    assert gist(f"Caches go stale. {link} {claim}", "Tidal Caches") == f"We {claim}"


@pytest.mark.parametrize(
    "sentence",
    [
        "For graphs of bounded degree, we prove that tides return.",
        "To forecast tides in shallow seas, we propose a slower cache.",
        "In contrast to neap tides, spring tides are shown to return.",
        "First-order tides are shown to return on [0, 1] and at 3 * 4 * 5 hours.",
        "α-stable tides are shown to return.",
    ],
)
def test_an_opening_that_says_something_stays(sentence):
    assert gist(sentence, "Tides") == sentence


@pytest.mark.parametrize(
    "worse",
    [
        "We show this assumption fails.",
        "We show that it is fresher than every cache that we measured in the North Sea.",
        "We propose tidal caches for shallow seas.",
        r"We propose \ours{}, which keeps tidal caches fresh by dropping unread entries.",
        "We make the following three contributions to tidal caches and their eviction rules.",
        "We release our code for tidal caches and gauges at https://example.org/ebb.",
        "We study how tidal caches behave under heavy load and uneven request rates.",
        "We introduce tidal caches for shallow seas and busy ports, with three unique properties.",
        "We identify three criteria for reliable tidal caches in shallow, crowded seas.",
        "We perform harbour, river and estuary experiments on tidal caches in shallow seas.",
        "We focus on two things: (1) How do tidal caches age in shallow and crowded seas?",
    ],
)
def test_a_result_that_stands_alone_and_adds_to_the_title_wins(worse):
    result = "We find that tidal caches halve stale reads by evicting entries twice a day."
    assert gist(f"Caches go stale. {worse} {result}", "Tidal Caches for Shallow Seas") == result


TITLE = "Ebb: Tidal Caching for LLMs in Shallow Seas"
RESTATED = (
    "We introduce Ebb, a novel framework designed to improve tidal caching for Large Language "
    "Models (LLMs) in shallow seas."
)


@pytest.mark.parametrize(
    "telling",
    [
        "Ebb drops whatever the last flood left unread, and refills from neighbouring harbours.",
        "On harbour traces, tidal caching reduces stale reads by 40% with half the memory.",
        "We find that nightly eviction halves stale reads on every harbour trace.",
    ],
)
def test_the_title_again_gives_way_to_a_sentence_that_tells_more(telling):
    assert gist(f"Caches go stale. {RESTATED} {telling}", TITLE) == telling


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "Ebb clearly outperforms strong rivals under diverse, realistic harbour workloads."),
        ("", "This lets Ebb drop whatever the last flood left unread in neighbouring harbours."),
        ("On harbour traces, plain eviction reduces stale reads by 40% with half the memory.", ""),
    ],
)
def test_but_not_to_a_boast_a_fragment_or_other_peoples_result(before, after):
    assert gist(f"Caches go stale. {before} {RESTATED} {after}", TITLE) == ""


@pytest.mark.parametrize(
    "empty",
    [
        "We propose a novel approach called EasyEbb.",
        "We propose a tidal gauge that addresses above challenges in crowded northern harbours.",
        "Stale entries in crowded harbours have lately sparked significant research interest.",
    ],
)
def test_no_gist_is_better_than_one_that_says_nothing(empty):
    background = "Harbours are busy, and the ships that wait in them ask for the same tables. " * 3
    assert gist(f"{background}{empty}", TITLE) == ""


@pytest.mark.parametrize(
    "link", [" to overcome these limitations", ", with three unique characteristics"]
)
def test_a_closing_link_is_dropped(link):
    claim = "We propose Ebb, a cache that forgets whatever the last tide did not touch"
    assert gist(f"Caches go stale. {claim}{link}.", "Tidal Caches") == f"{claim}."


def test_a_structured_abstract_gives_its_result():
    result = "Dwarf moons raise ocean tides of nine metres, twice the predicted height."
    abstract = f"Context. Moons pull. Aims. We study dwarf moons. Results. {result}"
    assert gist(abstract, "Tides of Dwarf Moons") == result


@pytest.mark.parametrize(
    ("abstract", "shown"),
    [
        ("We propose **Ebb**, a *slow* cache [3].", "We propose Ebb, a slow cache."),
        ("We propose **Sl**ow **eb**b, a **slow cache**.", "We propose Slow ebb, a slow cache."),
        (r"We propose \ours{}, a slow cache.", "We propose a slow cache."),
        (r"We show that \Ebb is \hl{slow}.", "We show that Ebb is slow."),
    ],
)
def test_no_markup_is_left(abstract, shown):
    assert gist(abstract) == shown


@pytest.mark.parametrize("said", [
    "tides fall as r**-3.5", "Q**2 and x**2 agree", "A** beats A*", "**kern suits tides",
    "spins lie along [111]", "the [110] face ebbs", "a [23,12,7] code exists",
    "tides have p ∈ [5, 30]", "tides survive temperature [0, 2]", "they have ICC[2,1] of 0.1",
])  # fmt: skip
def test_powers_intervals_and_directions_are_no_markup(said):
    assert gist(f"We show that {said}.") == f"We show that {said}."


def test_a_cut_is_never_inside_brackets():
    opening = "We show " + "very " * 59 + "slow tides"
    assert shortened(f"{opening} (e.g. those of Titan, Europa and Io).", MAX_GIST) == f"{opening}…"


def test_without_a_claim_it_quotes_the_opening():
    assert gist("L\\'evy walks are long. They end.") == "Lévy walks are long."
    assert gist(" ") == ""


def test_an_endless_sentence_is_cut():
    endless = (
        "We show that "
        + "spring tides return to shallow harbours, estuaries and sheltered bays, " * 5
    )
    assert MAX_GIST / 2 < len(gist(endless)) <= MAX_GIST


@pytest.mark.parametrize(
    "first",
    [
        "Some models, e.g. Ebb and (cf. Fig. 2) Flow, gain 3.5 points vs. Neap.",
        "Quill et al. (2031) and A. B. Fenn agree.",
        "It holds for $n! > x. Y$ and \\(a. B\\) alike.",
        "It was first seen by Quill et al.",
        "We bound the group G.",
        "It costs $5.",
        "Is it “true?”",
        "It grows in E. coli and in the U.S. Navy.",
    ],
)
def test_sentences_end_only_where_they_end(first):
    assert sentences(f"{first}\nWe pay $9 more.") == [first, "We pay $9 more."]


@needs_data
@pytest.mark.slow
def test_every_real_abstract_splits_without_loss_and_most_have_a_gist():
    titles = {row["abstract"]: row["title"] for row in corpus()}
    for abstract in titles:
        assert " ".join(sentences(abstract)) == " ".join(abstract.split())
    lengths = [len(gist(abstract, title)) for abstract, title in titles.items()]
    assert max(lengths) <= MAX_GIST and lengths.count(0) < 0.2 * len(lengths)
