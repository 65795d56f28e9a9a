import gzip
import json
from datetime import date

import pytest

from bot.features.journals.news import ProfileWork, compare, unseen
from bot.papers.same_paper import same_authors, same_title
from bot.sources.openalex.reading import read_work
from storage.features.profiles import Link
from tests.support import DATA, needs_data

LONG = "Long-term effects of tidal flooding on root growth of"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (r"Graded $A_{\infty}$-caches", "Graded $A$-infinity caches", True),
        ("The Quill--Fenn Bound", "Quill–Fenn bound", True),
        ("Modelling non-linear tides", "Modeling nonlinear tides", True),
        ("Tides", "Tides, Part I", True),
        (f"{LONG} reeds", f"{LONG} coastal reeds", True),
        ("Tides I", "Tides II", False),
        (f"{LONG} reeds", f"{LONG} reeds 2", False),
        (f"{LONG} reeds", f"{LONG} reeds, revisited", False),
        (f"{LONG} reeds", f"{LONG} rice", False),
        (f"{LONG} linear reeds", f"{LONG} non-linear reeds", False),
        ("Supervised caches", "Unsupervised caches", False),
        ("Caches", "Deep caches", False),
        ("", "?", False),
    ],
)
def test_titles(one, other, same):
    assert same_title(one, other) == same_title(other, one) == same


def test_authors():
    assert same_authors("Ada Quill, Bo Fenn", "B. Fenn, Zoe Maren, Ada Quill Ortiz")
    assert not same_authors("Ada Quill, Bo Fenn", "Ada Quill, Cy Marsh")
    assert not same_authors("", "Ada Quill")


@needs_data
def test_the_captured_pairs_are_joined_and_similar_papers_kept_apart():
    def load(name):
        return json.loads(gzip.decompress((DATA / "scholarly/openalex" / name).read_bytes()))

    records = [*load("works_by-orcid_muro.json.gz")["results"], *load("records_works_ml.json.gz")]
    sightings = unseen((ProfileWork(read_work(r), [Link(1, "A1", "")]) for r in records), [])
    paper = {row.work_id: row.paper_id for row in compare(sightings, [], [], date.max)[0]}
    joined = (
        "W2566526179/W4287158800 W4286987612/W3198254723 W4287112368/W3175304906 "
        "W4389712594/W4415015346 W2205679476/W2960281742 W4318620816/W4401066978 "
        "W4294057474/W7161840241 W3121618067/W2023702627 W4294057474/W4377151542 "
        "W4303648822/W4317898419 W4413114507/W4414128336"
    )
    apart = "W4416830908/W4294057474 W4237537808/W2097363932 W3122893125/W2023702627"
    for pairs, count in ((joined, 1), (apart, 2)):
        for pair in pairs.split():
            assert len({paper[id] for id in pair.split("/")}) == count, pair
