"""The judge on real arXiv listings."""

from collections import Counter, defaultdict
from dataclasses import replace
from operator import itemgetter

import pytest

from benchmarks.identity_frequencies import MemoryFrequencies
from bot.authors.names import parse_name
from bot.authors.namesakes import Decision, KnownPerson, is_rare, judge, work_of
from bot.authors.namesakes.rarity import COMMON, commonness, is_initial
from bot.authors.namesakes.topics import fields
from storage.paper_ids import id_order
from storage.records import Paper
from tests.support import corpus, needs_data

pytestmark = [needs_data, pytest.mark.slow]


@pytest.fixture(scope="module")
def works():
    """Each paper at its version with the most authors, in the order of first announcement."""
    fullest = {row["id"]: row for row in sorted(corpus(), key=lambda row: len(row["authors"]))}
    rows = sorted(fullest.values(), key=lambda row: id_order(row["id"]))
    texts = itemgetter("title", "authors_raw", "abstract")
    return [work_of(Paper(row["id"], 1, *texts(row), tuple(row["categories"]))) for row in rows]


@pytest.fixture(scope="module")
def frequencies(works):
    return MemoryFrequencies(works)


def by(typed, works):
    key = parse_name(typed).key
    return [work for work in works if any(author.name.key == key for author in work.authors)]


@pytest.mark.parametrize("index", ["growing", "full"])
def test_percy_liang_is_followed_from_two_papers_with_no_question_answered(
    works, frequencies, index
):
    his = by("Percy Liang", works)
    his_ids = {work.id for work in his}
    look_alikes = {w.id for w in by("Paul Pu Liang", works) + by("Peng Liang", works)} - his_ids
    assert len(his) == 85 and len(look_alikes) > 100
    profile = KnownPerson(parse_name("Percy Liang"), known=his[:2])
    frequencies = MemoryFrequencies() if index == "growing" else frequencies
    own, others = Counter(), Counter()
    for work in works:
        frequencies.add(work)
        if work.id in his_ids | look_alikes:
            decision = judge(profile, work, frequencies).decision
            (own if work.id in his_ids else others)[decision] += 1
            if decision is Decision.SURE:
                profile = replace(profile, others=(*profile.others, work))
    assert own[Decision.SKIP] == 0 and own[Decision.ASK] <= 5
    assert others == {Decision.SKIP: len(look_alikes)}


def test_common_names_in_another_field_are_skipped(works, frequencies):
    """Every paper of the corpus is at least cross-listed in cs, so cross-lists are left off."""
    papers = defaultdict(list)
    for work in works:
        for name in {author.name for author in work.authors[:30]}:
            papers[name].append(replace(work, categories=work.categories[:1]))
    decisions = Counter()
    for name, found in papers.items():
        known = [work for work in found if fields(work.categories) == {"computing"}][:2]
        distant = [work for work in found if "computing" not in fields(work.categories)]
        if known and distant and not is_initial(name) and commonness(name, frequencies) >= COMMON:
            verdicts = (judge(KnownPerson(name, known), work, frequencies) for work in distant)
            decisions.update(v.decision for v in verdicts if "no co-author" in v.reason)
    assert decisions[Decision.SKIP] >= 0.95 * decisions.total() > 0


@pytest.mark.parametrize(
    ("typed", "rare"),
    [
        ("Yoshua Bengio", True),
        ("Percy Liang", True),
        ("Chelsea Finn", True),
        ("Bernhard Schölkopf", True),
        ("Christopher Manning", True),
        ("Yang Liu", False),
        ("Wei Wang", False),
    ],
)
def test_prolific_people_are_told_from_common_names(works, frequencies, typed, rare):
    found = by(typed, works)
    for index in (MemoryFrequencies(), MemoryFrequencies(found), frequencies):
        assert is_rare(parse_name(typed), found[-50:], len(found), index) is rare
