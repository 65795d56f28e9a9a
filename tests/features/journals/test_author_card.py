"""The author card, with OpenAlex and without."""

import gzip
import json
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from bot.base.dates import parse_past_day
from bot.messages import Call, File
from bot.sources.openalex.client import OpenAlex
from bot.text.folding import words
from tests.follows.watchlists.test_about import BIOGRAPHY, PAGE
from tests.lab import paper, text_of
from tests.people import PHYSICS, VISION
from tests.standins.openalex import OpenAlexStandIn, profile, work
from tests.support import DATA, both_engines, needs_data

ANN = {"user": "U1"}
ADA, BO = ("Ada Quill", "A1"), ("Bo Fenn", "A2")
FIGURES = {"works": 40, "citations": 1500, "h_index": 12, "institution": "Marsh University"}
YEARS = [(2023, 3, 100), (2025, 4, 400), (2026, 2, 800)]


def career(arxiv, openalex):
    """Two papers on arXiv, of which OpenAlex has the older twice; one in Science; a data set."""
    older = paper("2403.00002", title="Neap tides", authors="Bo Fenn, Ada Quill")
    arxiv.publish(replace(older, submitted={1: datetime(2024, 3, 4, tzinfo=UTC)}))
    arxiv.publish(paper(1, submitted={1: datetime(2026, 11, 1, tzinfo=UTC)}))
    openalex.add(
        profile("A1", "Ada Quill", **FIGURES, topics=["Tides"], years=YEARS),
        profile("A7", "Ada Quill", works=900, citations=99_999),
        work(
            1,
            "Neap tides",
            [BO, ADA],
            date="2024-03-05",
            venue="arXiv",
            arxiv="2403.00002",
            citations=5,
        ),
        work(2, "Neap Tides", [BO, ADA], date="2025-02-01", citations=90),
        work(
            3,
            "A policy for <i>ebb</i>",
            [("Cy Marsh", ""), BO, ADA],
            date="2025-07-31",
            venue="Science",
            citations=10,
        ),
        work(4, "Tide tables", [ADA], type="dataset", citations=500),
        work(5, "Unlearning the moon", [ADA], date="2025-01-01", venue="SSRN", is_oa=True),
    )


async def card(lab, options=""):
    return json.loads(await lab.say(f"author Ada Quill --json {options}"))


@both_engines
async def test_the_card_has_every_figure_with_its_source(lab, openalex):
    career(lab.arxiv, openalex)
    reply = await lab.ask("author Ada Quill", **ANN)
    assert reply.cards[0].url == "https://openalex.org/A1"
    assert text_of(reply.cards).split("\n") == [
        "Ada Quill",
        "Marsh University (OpenAlex)",
        "40 works · 1,500 citations · h-index 12 (OpenAlex)",
        "Topics: Tides (OpenAlex)",
        "Co-authors: Bo Fenn (3) (OpenAlex)",
        "Citations by year of publication (OpenAlex)",
        "2023 ██ 100",
        "2024  0",
        "2025 ████████ 400",
        "2026 ████████████████ 800",
        "arXiv: From 2 papers under this name, which may include namesakes.",
        "Categories: cs.LG (2) (arXiv)",
        "Most cited",
        "OpenAlex",
        neap := "Neap tides 2403.00002 · author 2 of 2 · 2024-03-04 · Journal of Tides · "
        "95 citations",
        ebb := "A policy for ebb doi:10.1234/w3 · senior author · 2025-07-31 · Science · "
        "10 citations",
        "Newest papers",
        "arXiv and OpenAlex; citations from OpenAlex",
        "Tidal caches, part 001 2611.00001 · first author · 2026-11-01",
        ebb,
        "Unlearning the moon doi:10.1234/w5 · sole author · 2025 · SSRN Electronic Journal · "
        "0 citations · open access",
        neap,
    ]
    asked = len(openalex.requests)
    found = await card(lab)
    assert (len(openalex.requests), openalex.used) == (asked, 5)
    assert (found["h_index"], found["sources"]["h_index"]) == (12, "OpenAlex")
    assert [(p["id"], p["citations"]) for p in found["most_cited"]] == [
        ("2403.00002", 95),
        ("doi:10.1234/w3", 10),
    ]


async def test_since_and_pages(lab, openalex):
    career(lab.arxiv, openalex)
    openalex.add(*(work(n, f"Ebb {n}", date=f"2020-02-{n}", citations=n) for n in range(10, 21)))
    reply, shown = await lab.ask("author Ada Quill", **ANN), []
    for _ in range(2):
        shown += [
            line[0].text for c in reply.cards if c.title.startswith("Newest") for line in c.lines
        ]
        reply = await lab.press(reply.cards, "Next", **ANN)
    shown += [line[0].text for line in reply.cards[-2].lines]
    assert "Page 3 of 3" in text_of(reply.cards)
    assert shown == [one["title"] for one in (await card(lab))["newest"]]
    assert len(set(shown)) == 15
    assert [one["title"] for one in (await card(lab, "--page 3"))["newest"]] == shown[12:]
    recent = await card(lab, "--since 2025-06")
    assert [one["date"] for one in recent["newest"]] == ["2026-11-01", "2025-07-31"]
    assert ([one["citations"] for one in recent["most_cited"]], recent["citations"]) == ([10], 1500)
    assert "no papers since" in await lab.say("author Ada Quill --since 12h")
    for wrong in ("soon", "2025-13", "2030"):
        assert (await lab.ask(f"author Ada Quill --since {wrong}")).exit_status == 2


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("2024", "2024-01-01"),
        ("2024/6", "2024-06-01"),
        ("6w", "2026-09-23"),
        ("1 Year", "2025-11-04"),
    ],
)
def test_a_day_gone_by(typed, day):
    assert str(parse_past_day(typed, date(2026, 11, 4))) == day


@pytest.mark.parametrize("first", ["help", "follow Ada Quill"])
async def test_a_name_alone_never_finds_a_profile(lab, openalex, first):
    lab.arxiv.publish(paper(1))
    openalex.add(profile("A1", "Ada Quill", **FIGURES), work(1))
    await lab.ask(first)
    found = await card(lab)
    assert (found["profiles"], found["citations"], len(found["newest"])) == ([], None, 1)
    assert "a name alone is not enough" in found["lacking"][0]


async def test_namesakes_get_no_figures_until_one_is_followed(lab, openalex):
    for n in range(1, 5):
        for month, team, author in ((5, VISION, "A1"), (6, PHYSICS, "A2")):
            lab.arxiv.publish(paper(id := f"260{month}.0000{n}", **team), day=date(2026, month, 20))
            openalex.add(work(month * 10 + n, f"On {id}", [("Wei Wang", author)], arxiv=id))
    openalex.add(profile("A2", "Wei Wang", **FIGURES))
    assert "may be by several people" in await lab.say("author Wei Wang")
    await lab.ask("follow Wei Wang --paper 2606.00001")
    await lab.ask("reject Wei Wang 2606.00002")
    said = await lab.say("author Wei Wang")
    assert ("1,500 citations" in said, "2605." in said, "2606.00002" in said) == (
        True,
        False,
        False,
    )
    assert "1,500" not in await lab.say("author Wei Wang", "slack:C2")


async def test_split_profiles_are_added_up(lab, openalex):
    for n, author in enumerate(["A1", "A1", "A3", "A3", "A4"], 1):
        lab.arxiv.publish(paper(n))
        openalex.add(work(n, paper(n).title, [("Ada Quill", author)], arxiv=paper(n).id))
    openalex.add(
        profile("A1", "Ada Quill", **FIGURES), profile("A3", "A. Quill", works=2, citations=9)
    )
    said = await lab.say("author Ada Quill")
    assert "42 works · 1,509 citations · h-index at least 12 (OpenAlex, 2 profiles)" in said


@pytest.mark.parametrize(
    ("fault", "why"), [("hang", "slow"), (503, "HTTP 503"), ("spent", "credits"), ("off", "off")]
)
async def test_without_openalex_it_says_what_it_lacks(lab, monkeypatch, fault, why):
    monkeypatch.setattr("bot.features.journals.careers.SECONDS", 0.5 if fault == "hang" else 30)
    async with OpenAlexStandIn(lab.clock) as openalex:
        career(lab.arxiv, openalex)
        if fault != "off":
            lab.connect("openalex", OpenAlex(lab.database, lab.clock, openalex.url))
        openalex.spend(1000) if fault == "spent" else setattr(openalex, "down", fault)
        reply = await lab.ask("author Ada Quill")
    said = text_of(reply.cards)
    [lacks] = [
        row for row in said.split("\n") if row.startswith("Citations and the h-index are missing")
    ]
    assert (why in lacks, reply.exit_status) == (True, 0)
    for part in ("Bo Fenn (2) (arXiv)", "Papers by year (arXiv)", "2403.00002 · author 2 of 2"):
        assert part in said


async def test_a_linked_follow_keeps_its_totals_without_credits(lab, openalex):
    career(lab.arxiv, openalex)
    await lab.ask("follow Ada Quill --paper 2403.00002")
    await lab.ask("author Ada Quill --since 2020")
    await lab.clock.sleep(40 * 24 * 3600)  # the link is due to be checked
    openalex.spend(1000)
    said = await lab.say("author Ada Quill")
    assert "h-index 12" in said
    assert "Some papers or co-authors are missing. OpenAlex's credits" in said


async def test_an_imported_profile_shows_only_where_it_was_imported(lab, openalex):
    career(lab.arxiv, openalex)
    await lab.ask(Call("import"), file=File("ada.txt", PAGE.encode()))
    await lab.ask("follow Ada Quill --paper 2403.00002")
    reply = await lab.ask("author Ada Quill", **ANN)
    assert "Professor of Hydrology at Marsh University (imported profile)" in text_of(reply.cards)
    more = text_of((await lab.press(reply.cards, "More", **ANN)).cards)
    for part in (BIOGRAPHY, "NSF · $550k", "Ph.D. · Marsh", "Moon Medal", "Science · 10 citations"):
        assert part in more
    await lab.ask("follow Ada Quill --paper 2403.00002", "slack:C2")
    for options in ("", "--json", "--more"):
        elsewhere = await lab.say(f"author Ada Quill {options}", "slack:C2")
        assert not any(word in elsewhere for word in ("Hydrology", "Caches", "Moon", "46"))


async def test_an_imported_profile_is_a_card_even_with_no_source(offline_lab):
    await offline_lab.ask(Call("import"), file=File("ada.txt", PAGE.encode()))
    said = await offline_lab.say("author Ada Quill")
    assert "Bo Fenn (46) (imported profile)" in said
    assert (await card(offline_lab))["awards"] == ["Moon Medal (2016)", "=Neap Prize"]
    assert (await offline_lab.ask("author Cy Marsh --json")).exit_status == 1


@needs_data
async def test_a_real_list_has_each_paper_once(lab, openalex):
    with gzip.open(DATA / "scholarly/openalex/works_by-orcid_muro.json.gz") as capture:
        openalex.add(*json.load(capture)["results"])
    await lab.ask("follow 0000-0001-8457-9889")
    found = json.loads(await lab.say("author Fernando Muro --json"))
    titles = [" ".join(words(one["title"])) for one in found["newest"]]
    assert titles.count("the derived auslander iyama correspondence") == 1
    assert sum(title.startswith("cohomologically triangulated") for title in titles) == 2
    assert len(set(titles)) == len(titles)


async def test_the_card_spells_a_follow_as_listed_and_takes_no_address(lab):
    await lab.ask("follow Ada Quill")
    lab.arxiv.publish(paper(1))
    await lab.feed(paper(1))
    assert (await lab.ask("author ada quill")).cards[0].title == "Ada Quill"
    for typed in ("https://openalex.org/A5001", "0000-0002-1825-0097"):
        assert "The card takes a name" in await lab.say(f"author {typed}")


async def test_a_journal_paper_is_not_credited_to_arxiv(lab, days):
    await days.begin()
    days.add(2, "Moths")
    await days.next()
    assert "arXiv: From 1 paper " in await lab.say("author Ada Quill")
