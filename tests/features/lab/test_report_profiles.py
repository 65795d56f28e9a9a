"""`report` lists the papers on a person's profile, as the author card does."""

import pytest

from tests.features.journals.test_retitled import ABSTRACT, EDITED
from tests.features.lab.test_lab import rows_of
from tests.lab import paper
from tests.standins.openalex import work
from tests.support import both_engines

WALLS = paper("2509.00101", title="Harbour walls", abstract=ABSTRACT)
ARXIV, SALT = f"arXiv:{WALLS.id}", "doi:10.1234/w2"


@pytest.fixture
async def followed(lab, openalex):
    lab.arxiv.publish(WALLS)
    openalex.add(work(1, WALLS.title, venue="arXiv", arxiv=WALLS.id, date="2025-09-01"))
    openalex.add(work(2, "Salt in old piers", date="2015-03-03", citations=7))
    for name in ("Ada Quill", "Bo Fenn"):
        await lab.say(f"follow {name} --paper {WALLS.id} --group Tides")
    return lab


async def ids(lab, asked, **request):
    return [row["id"] for row in (await rows_of(lab, asked, **request))[0]]


@both_engines
async def test_a_journal_paper_that_no_digest_posted_is_listed(followed):
    assert "Salt in old piers" in await followed.say("author Ada Quill")
    rows, remarks = await rows_of(followed, "Tides")
    assert [(row["id"], row["authors"], row["citations"]) for row in rows] == [
        (ARXIV, "Ada Quill*, Bo Fenn*", "0"),
        (SALT, "Ada Quill*, Bo Fenn*", "7"),
    ]
    assert "may be missing" not in remarks
    assert await ids(followed, "Ada Quill") == [ARXIV, SALT]
    assert await ids(followed, "Ada Quill", to="slack:C2") == [ARXIV, SALT]
    assert "journal = {Journal of Tides}" in await followed.say("report Ada Quill 2015 bibtex")


async def test_versions_are_one_row_in_the_year_of_the_first(followed, openalex):
    openalex.add(work(3, "Drift at forty piers", abstract=EDITED, venue="Icarus"))
    openalex.add(work(4, "Salt in Old Piers", venue="bioRxiv", date="2014-02-02"))
    rows, _ = await rows_of(followed, "Ada Quill")
    assert [(row["id"], row["date"][:4], row["venue"]) for row in rows] == [
        (ARXIV, "2025", "Icarus"),
        (SALT, "2014", "Journal of Tides (2015)"),
    ]
    assert await ids(followed, "Ada Quill 2026") == []


async def test_a_rejected_paper_and_a_strangers_stay_out(followed, openalex):
    openalex.add(work(3, "Filed under the wrong name", [("Cy Marsh", "A1")]))
    await followed.say(f"reject Ada Quill {SALT}")
    assert await ids(followed, "Ada Quill") == [ARXIV]


async def test_without_openalex_it_says_what_is_missing(followed, openalex):
    openalex.down = 503
    rows, remarks = await rows_of(followed, "Ada Quill")
    assert [row["id"] for row in rows] == [ARXIV]
    assert "not on arXiv may be missing. OpenAlex is failing" in remarks
    assert remarks.count("OpenAlex is failing") == 1


async def test_bibtex_of_large_teams_is_made_off_the_loop(offline_lab, watchdog):
    crowd = ", ".join(f"Al {'Name' + 'abcdefghij'[n % 10] * (n % 7)}" for n in range(1500))
    await offline_lab.say("follow Ada Quill --anyone")
    for n in range(1, 21):
        await offline_lab.saved_harvest(paper(n, authors=f"Ada Quill, {crowd}" + ", Bo Fenn" * n))
    watchdog.limit = 0.1
    reply = await offline_lab.ask("report Ada Quill bibtex", user="U1")
    assert reply.file.content.count(b"@misc") == 20
