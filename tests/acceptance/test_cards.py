"""Author cards and DOIs, as members of a Slack and a Discord channel get them."""

import pytest

from tests.follows.watchlists.test_about import BIOGRAPHY, PAGE
from tests.standins.openalex import OpenAlexStandIn, profile, work
from tests.support import DATA, needs_data

OURS = (
    "Ada Quill",
    ["Tidal caches, part 001", "A policy for ebb"],
    ["Professor of Hydrology", "Tides, Caches"],
    [BIOGRAPHY, "NSF · $550k · 2016–2022", "Bo Fenn (46)", "Ph.D. · Marsh", "Moon Medal (2016)"],
)
SEED = (
    "Percy Liang",
    ["s1: Simple test-time scaling", "Advancing science- and evidence-based AI policy"],
    ["Professor of Computer Science", "Natural Language Processing"],
    [
        *("CodaLab Worksheets", "Management science", "Independence Tests for Language Models"),
        *("NSF · $550k · 2016–2022", "Michihiro Yasunaga (27)", "Ph.D. · Berkeley · 2011"),
        "Sloan Research Fellowship (2015)",
    ],
)


@pytest.fixture
async def openalex(site):
    async with OpenAlexStandIn() as openalex:
        site._env |= openalex.env
        yield openalex
        await site.stop()
    assert openalex.refusals == []


@pytest.mark.parametrize(
    ("name", "titles", "in_front", "behind"),
    [pytest.param(*OURS, id="ours"), pytest.param(*SEED, id="seed", marks=needs_data)],
)
async def test_an_imported_profile_shows_every_section(
    site, openalex, name, titles, in_front, behind
):
    page = PAGE.encode() if name == OURS[0] else (DATA / "seed-profile.txt").read_bytes()
    preprint = site.earlier(f"Bo Fenn, {name}", title=titles[0])
    authors = [("Bo Fenn", "A2"), (name, "A1")]
    totals = {"works": 512, "citations": 61_234, "h_index": 98, "institution": "Fen Institute"}
    openalex.add(
        profile("A1", name, **totals, years=[(2024, 9, 9000), (2025, 9, 12_000)]),
        work(
            1, titles[0], authors, date="2025-01-31", venue="arXiv", arxiv=preprint.id, citations=13
        ),
        work(2, titles[1], authors, date="2025-07-31", venue="Science", citations=10, is_oa=True),
    )
    await site.start()
    science = "author 2 of 2 · 2025-07-31 · Science · 10 citations · open access"
    figures = ["Fen Institute", "512 works · 61,234 citations · h-index 98", "Bo Fenn (2)"]
    figures += ["2024 ████████████ 9,000", preprint.id, "13 citations", science]

    for room in site.rooms:
        await room.ask("import", file=("profile.txt", page))
        card = await room.ask(f"author {name}", user=room.member)
        assert [part for part in (*in_front, *figures) if part not in card.text] == []
        more = await room.press(card, "More", user=room.member)
        assert [part for part in (*behind, science) if part not in more.text] == []
        elsewhere = await room.ask(f"author {name}", channel=room.chat.add_channel("other"))
        assert ("h-index 98" in elsewhere.text, "Professor" in elsewhere.text) == (True, False)


async def test_a_doi_gets_a_card_and_a_preview(site, openalex):
    sici = "10.1002/(sici)1097-4571(199806)49:8<693::aid-asi4>3.0.co;2-0"
    openalex.add(work(1, "Quiet <i>graphs</i>"), work(2, "Phonon drag"), work(3, "Ebb", doi=sici))
    await site.start()
    slack, discord = site.rooms

    await slack.chat.share("https://doi.org/10.1234/W1", channel=slack.channel, user=slack.member)
    [unfurl] = await slack.chat.wait_for(lambda: slack.chat.unfurls)
    assert "Quiet graphs" in unfurl.text
    link = "Seen <https://pubs.example.org/doi/full/10.1234/w2?from=feed>?"
    message = discord.chat.say(link, channel=discord.channel, user=discord.member)
    assert "Phonon drag" in (await discord.chat.use_menu(message, user=discord.member)).text
    for room in site.rooms:
        card = await room.ask(f"paper {sici}")
        assert "Journal of Tides · 0 citations" in card.text
        assert "@article{quill2026ebb" in (await room.press(card, "BibTeX")).text
