from dataclasses import replace

import pytest

from bot.features.journals.polling import poll
from bot.sources.openalex.client import OpenAlexError
from storage.database import Database
from storage.features import profiles
from storage.upkeep import backups
from tests.features.journals.conftest import KNOWN
from tests.lab import paper, text_of
from tests.support import both_engines

OTHER = "slack:C2"
ADA, BO = ("Ada Quill", "A1"), ("Bo Fenn", "A2")
TITLES = ["Moths", "Lichens", "Glaciers", "Pulsars", "Estuaries"]


def doi(number, kind="new"):
    return f"doi:10.1234/w{number}", kind


@both_engines
async def test_a_journal_paper_comes_once_and_only_where_it_is_wanted(lab, days, tmp_path):
    days.add(2, "Already there")
    await days.begin()
    for command in ("follow Ada Quill --anyone", "topic tides", "topic --in cs.LG"):
        await lab.say(command, OTHER)
    days.add(3, "Tides in <i>shallow</i> caches")
    days.add(4, "Without a DOI", doi=None, venue=None)
    days.add(5, KNOWN.title.upper())
    assert await days.next() == [(KNOWN.id, "published"), doi(3), ("openalex:W4", "new")]
    shown = text_of(lab.chat.cards())
    assert "Tides in shallow caches" in shown
    assert "published: Journal of Tides (2026) · doi:10.1234/w5" in shown
    assert shown.count("Journal of Tides") == 2
    assert await days.next() == []

    assert await lab.digest("--since 14d", OTHER) == []
    for command in ("search shallow tides", "search au:Quill", f"similar {KNOWN.id}"):
        assert "w3" not in await lab.say(command, OTHER)

    backups.back_up(lab.database, tmp_path / "copy.db")
    copy = Database(f"sqlite:///{tmp_path / 'restored.db'}")
    copy.migrate()
    backups.restore(tmp_path / "copy.db", copy)
    for query in (profiles.links_of, profiles.papers_of):
        assert (await copy.read(query, [1])) == (await lab.database.read(query, [1])) != {1: []}
    copy.close()
    await lab.say("unfollow Ada Quill")
    assert await lab.database.read(profiles.papers_of, [1]) == {1: []}


async def test_what_is_no_news(lab, days, openalex):
    days.add(2, "Soon to move", date="2026-10-01")
    await days.begin()
    openalex.remove("W2")
    days.add(3, "Soon to move, retitled", doi="10.1234/w2")
    days.add(4, "Indexed late", date="2026-02-02", created="2026-11-05")
    days.add(5, "Measurements", type="dataset")
    days.add(6, f"Correction: {KNOWN.title}", type="erratum", arxiv=KNOWN.id)
    days.add(7, "Erratum to “Tides”")
    days.add(8, "Only on arXiv", venue="arXiv", arxiv="2611.00008")
    days.add(9, "Of last year", date="2025-01-01", created="2026-11-05")
    days.add(10, "A namesake's", ("Ada Quill", "A66"))
    days.add(11, "Filed under the wrong name", ("Cy Marsh", "A1"))
    days.add(12, "Taken back", is_retracted=True)
    assert await days.next() == []


async def test_odd_dates_late_arrivals_and_long_author_lists_are_not_missed(lab, days):
    await days.begin()
    days.add(2, "Dated New Year", date="2026-01-01", created="2026-11-05", venue="SSRN")
    days.add(3, "In next spring's issue", date="2027-03-01", created="2026-11-05")
    days.add(4, "Three months late", date="2026-08-05", created="2026-11-05")
    days.add(
        5, "A consortium", *[(f"Al Name{'x' * (n % 9)}", f"A{n}") for n in range(100, 220)], ADA
    )
    assert await days.next() == [doi(2), doi(3), doi(4), doi(5)]
    days.add(6, "Just before a long outage")
    days.add(7, "Its year alone", date="2026-01-01", created="2026-11-07")
    assert await days.next(days=200) == [doi(6), doi(7)]


async def test_a_preprint_is_published_once(lab, days):
    days.add(2, "Behavior of old moths", venue="bioRxiv", date="2023-02-02")
    await days.begin()
    days.add(3, "Phonon drag", venue="bioRxiv")
    assert await days.next() == [doi(3)]
    days.add(4, "Behaviour of Old Moths", ("Fenn, B.", "A2"), ("Quill, A.", "A1"))
    days.add(5, "Phonon-drag")
    days.add(6, "Phonon drag II")
    days.add(1, KNOWN.title, arxiv=KNOWN.id, date="2026-01-01", created="2025-01-03")
    published = [(KNOWN.id, "published"), doi(3, "published"), doi(4, "published")]
    assert await days.next() == [*published, doi(6)]

    days.add(7, "Phonon drag", doi=None, venue="Tide Letters")
    await lab.feed((replace(KNOWN, version=2), "replace"))
    await lab.saved_harvest(replace(KNOWN, version=2, journal_ref="J. Tides 1 (2026)"))
    assert await days.next() == [(KNOWN.id, "revised")]


async def test_an_arxiv_paper_that_is_not_stored_is_fetched_for_its_published_line(lab, days):
    await days.begin()
    lab.arxiv.publish(paper("2203.00007", title="Old tides"))
    days.add(2, "Old tides", arxiv="2203.00007")
    assert await days.next() == [("2203.00007", "published")]


async def test_a_journal_paper_is_not_new_again_on_arxiv(lab, days):
    await days.begin()
    await lab.say("follow Ada Quill --anyone", OTHER)
    await lab.say("topic --in cs.LG")
    days.add(2, "Lévy walks in caches")
    assert await days.next() == [doi(2)]
    await lab.feed(paper(1, title=r"L\'evy Walks in Caches"))
    days.add(3, "Both at once")
    lab.clock.advance(days=1)
    await poll(lab.resources)
    await lab.feed(paper(2, title="Both at Once"))
    assert await days.next() == [("2611.00002", "new")]
    assert "the same paper as doi:10.1234/w2" in await lab.say("why 2611.00001")
    assert len(await lab.digest(to=OTHER)) == 2


async def test_a_merged_profile_is_no_news_but_its_new_paper_is(lab, days, openalex):
    days.add(2, "From the other profile", ("Ada Quill", "A7"), date="2026-10-01")
    await days.begin()
    openalex.merge_authors("A1", "A7")
    days.add(3, "Under the new id", ("Ada Quill", "A7"), BO)
    assert await days.next() == [doi(3)]
    assert await lab.database.read(profiles.linked, [1]) == {1: ["A7"]}
    for number, title in enumerate(TITLES, 10):
        days.add(number, title, ("Ada Quill", "A7"), date="2026-09-09")
    assert await days.next() == []
    for number in range(20, 40):
        days.add(
            number, f"Part {number}", ("Ada Quill", "A7"), date="2026-10-10", created="2026-11-08"
        )
    days.add(40, "Really new", ("Ada Quill", "A7"), BO)
    assert await days.next() == [doi(40)]
    await lab.tick()
    told = text_of(lab.chat.cards())
    assert all(f"gained {count} recent papers at once" in told for count in (5, 20))


async def test_failures_lose_nothing_and_an_interrupted_first_reading_is_none(lab, days, openalex):
    days.add(2, "Already there")
    await lab.say(f"follow Ada Quill --paper {KNOWN.id}")
    await lab.say("settings --sources all")
    openalex.spend(750 - 4)
    assert (await poll(lab.resources)).postponed
    assert await days.next() == []
    days.add(3, "During the outage")
    openalex.down = 503
    with pytest.raises(OpenAlexError):
        await days.next()
    lab.arxiv.publish(paper(1))
    await lab.tick()
    assert await lab.digest() in ([("2611.00001", 1, "new")], [])
    assert lab.chat.ids().count("2611.00001") == 1
    openalex.down = None
    assert await days.next() == [doi(3)]


async def test_it_is_offered_once_and_starts_silently_each_time(lab, days):
    days.add(2, "Already there")
    for name in ("Ada Quill", "Bo Fenn"):
        await lab.say(f"follow {name} --paper {KNOWN.id}")
    for _ in range(2):
        assert await days.next(days=8) == []
        await lab.tick()
    offers = [card for card in lab.chat.cards() if "outside arXiv" in text_of([card])]
    assert (
        "Ada Quill also has papers outside arXiv, as in Journal" in text_of(offers)
        and len(offers) == 1
    )
    days.add(3, "Before it was asked for")
    assert "outside arXiv" in await lab.say("author Ada Quill")
    await lab.press(offers, "Add papers outside arXiv")
    assert "outside arXiv" not in await lab.say("author Ada Quill")
    assert await days.next() == []
    days.add(4, "By both of them")
    assert await days.next() == [doi(4)]
    days.add(5, "Waiting when it is turned off")
    await poll(lab.resources, again=True)
    await lab.say("settings --sources arxiv")
    assert await days.next() == []
    days.add(6, "While it is off")
    await lab.say("settings --sources all")
    assert await days.next() == []


async def test_the_setting_says_what_it_will_bring(lab, days):
    assert "Earlier ones are not posted" in await lab.say("settings --sources all")
    assert "Earlier ones" not in await lab.say("settings --sources arxiv")
    days.add(2, "Long ago", date="2019-02-02")
    assert "if sources is set to all" in await lab.say("why 10.1234/w2")


async def test_the_setting_warns_where_openalex_is_off(lab):
    assert "Only arXiv's papers will come" in await lab.say("settings --sources all")


@both_engines
async def test_a_first_reading_that_waits_for_credits_misses_nothing(lab, days, openalex):
    days.add(2, "Already there")
    await lab.say(f"follow Ada Quill --paper {KNOWN.id}")
    await lab.say("settings --sources all")
    openalex.spend(990)
    assert (await poll(lab.resources)).postponed
    days.add(3, "Came meanwhile", date="2026-11-05")
    assert await days.next(days=2) == [doi(3)]
    assert await days.next() == []
