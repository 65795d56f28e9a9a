"""The lab's own papers in a digest, and `report`."""

import csv
import io
from datetime import date

import pytest
from pybtex.database import parse_string

from bot.authors.namesakes import Decision, Verdict
from bot.papers.index import remember
from tests.lab import paper, text_of
from tests.people import PHYSICS, VISION
from tests.standins.openalex import work


@pytest.fixture
async def ours(offline_lab):
    """Ada Quill, who is U1, and Bo Fenn are the lab. Cy Moss is followed too."""
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone --group Tide Lab --this-is-me", user="U1")
    await lab.ask("follow Bo Fenn --anyone --group Tide Lab")
    await lab.ask("follow Cy Moss --anyone --group Friends")
    assert "lab: Tide Lab" in await lab.say("settings --lab tide lab")
    return lab


async def posted(lab, *papers):
    """The cards of the digest's message in the channel."""
    await lab.saved_harvest(*papers)
    lab.chat.posts.clear()
    await lab.digest()
    return lab.chat.posts[0][1].cards


def mentioned(cards):
    return [span.mention for card in cards for row in card.lines for span in row if span.mention]


async def test_an_unknown_group_is_refused_with_the_known_ones_and_a_lab_can_be_unset(ours):
    refusal = await ours.ask("settings --lab Tidal --layout compact")
    assert refusal.exit_status == 2
    assert "Friends, Tide Lab" in text_of(refusal.cards)
    assert "layout: full" in await ours.say("settings")
    assert "no group" in await ours.say("settings --lab Tide Lab", "slack:C2")
    assert "lab: none" in await ours.say("settings lab none")
    assert "OUR LAB" not in text_of(await posted(ours, paper(1)))


async def test_a_new_paper_leads_with_a_congratulation(ours):
    cards = await posted(ours, paper(1, authors="Cy Moss"), paper(2))
    assert [(c.heading, c.papers) for c in cards[:2]] == [
        ("OUR LAB", ("2611.00002",)),
        ("PEOPLE YOU FOLLOW", ("2611.00001",)),
    ]
    assert "Congratulations, Ada Quill and Bo Fenn!" in text_of(cards[:1])
    assert mentioned(cards) == ["U1"]


@pytest.mark.parametrize("revisions", ["all", "major", "none"])
@pytest.mark.parametrize(
    ("before", "after", "news"),
    [
        ("", {"version": 2, "comments": "Accepted at NeurIPS 2026"}, "accepted at NeurIPS 2026"),
        (
            "Accepted at NeurIPS 2026",
            {"version": 2, "comments": "Accepted at NeurIPS 2026 (oral)"},
            "chosen for oral",
        ),
        ("", {"journal_ref": "Phys. Rev. D 110, 1 (2026)"}, "published: Phys. Rev. D"),
    ],
)
async def test_an_acceptance_leads_even_a_crowded_digest(ours, revisions, before, after, news):
    await ours.ask(f"settings revisions {revisions}")
    await posted(ours, paper(1, comments=before))
    crowd = [paper(n, authors="Cy Moss") for n in range(2, 22)]
    first = next(card for card in await posted(ours, paper(1, **after), *crowd) if card.papers)
    assert (first.heading, first.papers) == ("OUR LAB", ("2611.00001",))
    assert news in text_of([first])
    assert mentioned([first]) == ["U1"]


async def test_an_acceptance_leads_though_the_earlier_version_cannot_be_had(ours):
    await ours.feed((paper(1, 2, journal_ref="ICML 2026"), "replace"))
    await ours.digest()
    assert "OUR LAB" in (shown := text_of(ours.chat.cards()))
    assert "accepted at ICML 2026" in shown


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2, "title": "Another title altogether"},
        {"version": 2, "withdrawn": True},
        {"journal_ref": "ICML 2026"},
    ],
)
async def test_other_changes_and_old_news_are_not_celebrated(ours, change):
    await posted(ours, paper(1, comments="Accepted at ICML 2026"))
    cards = await posted(ours, paper(1, comments="Accepted at ICML 2026", **change))
    assert "2611.00001" in text_of(cards)
    assert not {"LAB", "Congratulations,"} & set(text_of(cards).split())


async def test_a_probably_is_never_congratulated(ours, monkeypatch):
    probably = Verdict(Decision.ASK, 0.94, "the same field", probable=True)
    monkeypatch.setattr("bot.identity.recognition._ANYONE", probably)
    shown = text_of(await posted(ours, paper(1)))
    assert "probably your" in shown
    assert not {"LAB", "Congratulations,"} & set(shown.split())


async def rows_of(lab, asked, **request):
    reply = await lab.ask(f"report {asked} --format csv", **request)
    text = reply.file.content.decode("utf-8-sig") if reply.file else reply.verbatim
    return list(csv.DictReader(io.StringIO(text))), text_of(reply.cards)


async def test_a_group_s_report_has_each_paper_once_with_members_marked(ours):
    await ours.saved_harvest(
        paper(1, authors="Ada Quill, Cy Moss, Bo Fenn", comments="Accepted at ICML 2026"),
        paper("2503.00002", authors="Bo Fenn", journal_ref="Icarus 4, 1 (2025)"),
        paper(3, authors="Cy Moss"),
        paper(4, 2, withdrawn=True),
    )
    rows, remarks = await rows_of(ours, "tide lab", user="U2")
    assert list(rows[0]) == ["id", "title", "authors", "date", "venue", "citations", "url"]
    assert [(row["id"], row["authors"], row["venue"], row["citations"]) for row in rows] == [
        ("arXiv:2611.00001", "Ada Quill*, Cy Moss, Bo Fenn*", "ICML 2026", ""),
        ("arXiv:2503.00002", "Bo Fenn*", "Icarus 4, 1 (2025)", ""),
    ]
    assert "stored papers only" in remarks
    assert "withdrawn: 2611.00004" in remarks

    markdown = await ours.say("report Tide Lab --year 2026")
    assert "**Ada Quill**, Cy Moss, **Bo Fenn** · ICML 2026" in markdown
    assert "may be missing" in markdown
    assert "2503.00002" not in markdown
    entries = parse_string((await ours.ask("report Tide Lab --format bibtex")).verbatim, "bibtex")
    first, _ = entries.entries.values()
    assert first.fields["author+an"] == "1=highlight; 3=highlight"
    assert first.fields["howpublished"] == "ICML 2026"


async def test_another_source_adds_venues_and_citations_and_may_be_down(lab, openalex):
    await lab.saved_harvest(paper(1, doi="10.1234/w1"), paper(2))
    openalex.add(work(1, paper(1).title, arxiv="2611.00001", citations=12))
    openalex.down = True
    rows, remarks = await rows_of(lab, "Ada Quill")
    assert [row["citations"] for row in rows] == ["", ""]
    assert "OpenAlex" in remarks
    openalex.down = False
    lab.clock.advance(hours=1)
    rows, remarks = await rows_of(lab, "Ada Quill")
    assert [(r["venue"], r["citations"]) for r in rows] == [("", ""), ("Journal of Tides", "12")]
    assert "for 1 of them, and some venues are from OpenAlex" in remarks
    assert "journal = {Journal of Tides}" in await lab.say("report Ada Quill --format bibtex")


async def test_a_preprint_and_its_journal_version_are_one_row(ours):
    journal = paper("doi:10.1234/x", title="TIDAL CACHES: PART 001", journal_ref="Icarus")
    other = paper("doi:10.1234/y", title="Phonon drag")
    await ours.database.write(remember, [paper(1), journal, other], ours.clock.now())
    await ours.ask(f"confirm Ada Quill {journal.id}")
    rows, _ = await rows_of(ours, "Ada Quill")
    assert (rows[0]["id"], rows[0]["venue"]) == ("arXiv:2611.00001", "Icarus")
    assert journal.id not in [row["id"] for row in rows]


async def test_titles_stay_text(ours):
    titles = ['=HYPERLINK("http://x.test")', "-1 <b>[a](b)", "1984", "3D tides"]
    await ours.saved_harvest(*(paper(9 - n, title=title) for n, title in enumerate(titles)))
    rows, _ = await rows_of(ours, "Ada Quill")
    assert [row["title"] for row in rows] == [f"'{title}" for title in titles[:3]] + ["3D tides"]
    markdown = await ours.say("report Ada Quill")
    assert r"-1 \<b\>\[a\](b)" in markdown
    assert r"http\://x.test" in markdown


async def test_a_spreadsheet_that_splits_at_semicolons_finds_no_formula(ours):
    await ours.saved_harvest(paper(9, title='Tides;=1+1; @SUM(2);"-3; and ebbs'))
    rows, _ = await rows_of(ours, "Ada Quill")
    assert rows[0]["title"] == "Tides;'=1+1;' @SUM(2);'\"-3; and ebbs"


async def test_a_report_leaves_out_a_namesake_s_papers_and_those_rejected(lab):
    for number in range(1, 5):
        lab.arxiv.publish(paper(f"2605.0000{number}", **VISION), day=date(2026, 5, 20))
        lab.arxiv.publish(paper(f"2606.0000{number}", **PHYSICS), day=date(2026, 6, 20))
    rows, remarks = await rows_of(lab, "Wei Wang")
    assert len(rows) == 8
    assert "by name alone" in remarks
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await lab.ask("reject Wei Wang 2605.00004")
    rows, remarks = await rows_of(lab, "Wei Wang")
    assert {row["id"] for row in rows} == {f"arXiv:2605.0000{n}" for n in (1, 2, 3)}
    assert "by name alone" not in remarks


async def test_a_report_reaches_past_the_papers_that_following_fetched(lab):
    lab.arxiv.publish(*(paper(f"2605.{n:05}") for n in range(1, 131)), day=date(2026, 5, 20))
    await lab.ask("follow Ada Quill; Bo Fenn --group lab")
    assert len((await rows_of(lab, "lab"))[0]) == 130
    assert (await lab.ask("report lab", user="U1")).file.name == "publications-of-lab.md"


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ("Tidal", "Friends, Tide Lab"),
        ("Tide Lab --year 26", "in full"),
        ("", "missing"),
        ("quill", "Did you mean Ada Quill?"),
    ],
)
async def test_a_report_that_cannot_be_meant_is_refused(ours, asked, advice):
    reply = await ours.ask(f"report {asked}")
    assert reply.exit_status == 2
    assert advice in text_of(reply.cards)


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("tide lab 2026 CSV", "tide-lab-2026"),
        ("our lab csv", "tide-lab"),
        ("me csv 2026", "ada-quill-2026"),
        ("Class of 2026 csv", "class-of-2026"),
        ("Class of 2026 2025 csv", "class-of-2026-2025"),
    ],
)
async def test_a_report_is_understood_as_it_is_said(ours, asked, name):
    await ours.ask("follow Di Fox --anyone --group Class of 2026")
    reply = await ours.ask(f"report {asked}", user="U1")
    assert reply.file.name == f"publications-of-{name}.csv"
