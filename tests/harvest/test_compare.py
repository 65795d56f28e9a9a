from datetime import UTC, date, datetime

import pytest

from bot.harvest.compare import compare, lowest_first_submitted
from bot.sources.arxiv.listing import Sighting
from storage.records import Source
from tests.lab import paper

DAY = date(2026, 11, 4)
FLOOR = "2610.40000"


def at(month, day, year=2026):
    return datetime(year, month, day, tzinfo=UTC)


def kinds(*papers, floor=FLOOR):
    known, found = None, []
    for listed in papers:
        known, change = compare(known, Sighting(listed, DAY, "new"), floor)
        found.append(change and str(change.kind))
    return found


@pytest.mark.parametrize(
    ("paper_id", "announce_type", "day", "expected"),
    [
        ("2401.00001", "new", DAY, "new"),
        ("2611.00001", "cross", DAY, "new"),
        ("2610.00001", "cross", DAY, "new"),
        ("2610.00001", "cross", date(2026, 11, 5), None),
        ("2612.00001", "cross", date(2027, 1, 4), "new"),
        ("2511.00001", "cross", DAY, None),
        ("nlin/0408039", "cross", DAY, None),
        ("1901.00001", "replace", DAY, "revised"),
        ("2611.00001", "replace-cross", DAY, "revised"),
    ],
)
def test_an_unknown_paper_in_a_feed(paper_id, announce_type, day, expected):
    sighting = Sighting(paper(paper_id, 2, source=Source.FEED), day, announce_type)
    _, change = compare(None, sighting, None)
    assert (change and change.kind) == expected


def test_a_paper_from_the_floor_up_is_new_however_long_it_was_held():
    assert kinds(paper(FLOOR, 2, submitted={1: at(3, 4), 2: at(4, 4)})) == ["new"]


@pytest.mark.parametrize(("replaced", "expected"), [(at(10, 5), "revised"), (at(10, 4), None)])
def test_an_older_paper_is_news_only_if_just_replaced(replaced, expected):
    assert kinds(paper("0704.0001", 2, submitted={1: at(4, 2, 2007), 2: replaced})) == [expected]


def test_without_a_floor_nothing_is_new():
    assert kinds(paper(1, submitted={1: at(11, 1)}), floor=None) == [None]


def test_only_a_higher_version_is_a_revision():
    listed = [paper(1, 2), paper(1, 2, title="Edited"), paper(1, 1), paper(1, 2), paper(1, 4)]
    assert kinds(*listed) == ["new", None, None, None, "revised"]


def test_a_withdrawal_is_told_once_and_a_return_is_a_revision():
    listed = [
        paper(1, 2, source=Source.FEED),
        paper(1, 2, withdrawn=True),
        paper(1, 2, source=Source.FEED),
        paper(1, 2, withdrawn=True),
        paper(1, 3, withdrawn=True),
        paper(1, 4),
    ]
    assert kinds(*listed) == ["new", "withdrawn", None, None, None, "revised"]


def test_publication_is_told_once_and_arxivs_own_doi_is_none():
    listed = [
        paper(1),
        paper(1, doi="10.48550/arXiv.2611.00001"),
        paper(1, journal_ref="J. Tides 4 (2026)"),
        paper(1),
        paper(1, doi="10.1000/tides"),
    ]
    assert kinds(*listed) == ["new", None, "published", None, None]


def test_the_floor_compares_ids_by_date_not_as_text():
    ids = {"hep-th/9901001": at(1, 1, 1999), "2610.39999": at(10, 29), "2611.00002": at(11, 2)}
    sightings = [Sighting(paper(n, submitted={1: first}), DAY) for n, first in ids.items()]
    assert lowest_first_submitted(sightings, date(2026, 10, 28)) == "2610.39999"
    assert lowest_first_submitted(sightings, date(1998, 1, 1)) == "hep-th/9901001"
