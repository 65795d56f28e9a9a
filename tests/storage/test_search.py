from datetime import UTC, datetime

from sqlalchemy import text

from bot.authors.names import parse_name
from bot.papers.index import papers_by, remember
from storage.papers import search
from storage.sql import is_sqlite
from tests.lab import paper
from tests.support import both_engines

pytestmark = both_engines

NOW = datetime(2026, 11, 4, tzinfo=UTC)


def test_titles_lead_and_the_closest_title_comes_first(database):
    with database.transaction(write=True) as tx:
        papers = [
            paper(
                1, title="Quiet graphs", abstract="We bound them, at great length, in many ways."
            ),
            paper(2, title="On the colouring of large quiet graphs", abstract="Briefly."),
            paper(3, title="Trees", abstract="A tree is a quiet graph."),
            paper(4, title="Loud graphs"),
        ]
        remember(tx, papers, NOW)
        assert search.by_words(tx, ["quiet", "graphs"], 10) == [p.id for p in papers[:3]]
        assert search.by_words(tx, ["!"], 10) == []


def test_papers_are_found_however_many_were_stored_since(database):
    with database.transaction(write=True) as tx:
        for number in range(1, 8):
            if not is_sqlite(tx):
                tx.execute(text(f"SELECT setval('versions_number_seq', {6**number})"))
            remember(tx, [paper(number)], NOW)
        newest_first = [paper(number).id for number in range(7, 0, -1)]
        assert search.by_authors(tx, ["quill ada"], 10) == newest_first
        assert search.by_authors(tx, ["quill ada"], 2) == newest_first[:2]
        assert search.by_words(tx, ["tidal"], 10) == newest_first
        assert sorted(search.by_words(tx, ["ebb"], 10), reverse=True) == newest_first


def test_a_person_is_found_in_a_crowd_in_any_spelling_but_not_with_another_middle_name(database):
    crowd = "Bo Fenn (Leeds, UK), " * 500
    spellings = ["Zoë K. Marén", r"Zo\"e Mar\'en (MIT, USA)", "Z. Maren", "Zoe B. Maren"]
    with database.transaction(write=True) as tx:
        remember(tx, [paper(n, authors=crowd + s) for n, s in enumerate(spellings, 1)], NOW)
        found = papers_by(tx, parse_name("Zoë K. Marén"))
    assert [p.id for p in found] == [paper(n).id for n in (3, 2, 1)]
