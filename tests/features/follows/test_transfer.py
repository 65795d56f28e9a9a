import json

import pytest

from bot.messages import MAX_FILE_BYTES, File
from storage.database import Database
from tests.lab import Lab, paper, text_of
from tests.people import PHYSICS, VISION

ANN = {"user": "U1"}
BIBLIOGRAPHY = b"""
@misc{a, author = {Quill, Ada and Fenn, Bo}, title = {Tidal caches}, eprint = {2611.00001}}
@misc{b, author = {Quill, Ada}, title = {Quiet graphs}}
"""


async def follows(lab):
    return json.loads(await lab.say("list --json"))["follows"]


async def test_an_import_reports_each_line_and_can_be_repeated(lab):
    await lab.feed((paper(), "new"))
    await lab.ask("import Bo Fenn")
    file = File("lab.txt", b"1. Ada Quill\n2. Bo Fenn\n\nStanford University\n3. Cy Marsh\n")
    said = await lab.say("import", file=file, **ANN)
    assert "Added 2: Ada Quill; Cy Marsh.\nAlready followed 1: Bo Fenn." in said
    assert "line 4: Stanford University: looks like an institution" in said
    before = (await lab.ask("export")).file
    assert (await lab.say("import", file=file, **ANN)).startswith("Already followed 3")
    assert (await lab.ask("export")).file == before
    assert await lab.digest() == lab.arxiv.requests == []
    assert len(lab.chat.posts) == 1


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"", "empty"),
        (b"<html><body>Ada Quill", "HTML"),
        (b"Stanford University\n", "institution"),
        (b"Ada Quill\n".ljust(MAX_FILE_BYTES + 1), "over 5 MB"),
    ],
    ids=["empty", "html", "nobody", "big"],
)
async def test_an_unusable_file_is_refused(offline_lab, content, told):
    reply = await offline_lab.ask("import", file=File("lab.txt", content))
    assert (reply.exit_status, await follows(offline_lab)) == (2, [])
    assert told in text_of(reply.cards)


async def test_a_group_shows_in_digests_and_is_unfollowed_as_one(offline_lab):
    lab = offline_lab
    await lab.ask("import Ada Quill; Bo Fenn; Cy Marsh --group Our lab --anyone")
    await lab.ask("follow Di Fox")
    await lab.feed((paper(authors="Ada Quill, Bo Fenn, Cy Marsh"), "new"))
    [entry] = await lab.entries()
    assert entry["follows"] == ["Ada Quill", "Bo Fenn", "Cy Marsh"]
    assert "for Our lab" in text_of(lab.chat.cards())
    assert await lab.desk.suggest("unfollow", "our", "slack:C1") == ["Our lab"]
    await lab.ask("unfollow our lab")
    assert await follows(lab) == [{"kind": "author", "name": "Di Fox"}]


async def test_a_profile_offers_its_coauthors_and_keeps_its_topics(offline_lab):
    lab = offline_lab
    said = await lab.say("import percy-liang")
    assert "10 publications (9 with an arXiv id) and 8 co-authors" in said
    assert len(await follows(lab)) == 1
    await lab.feed((paper(authors="Percy Liang"), "new"))
    assert "Topics: " in await lab.say("author Percy Liang")
    assert "Added 8" in await lab.say("import percy-liang --coauthors")


async def test_a_bibliographys_authors_are_offered_with_their_papers(offline_lab):
    lab = offline_lab
    offer = await lab.ask("import --group Cited", file=File("my.bib", BIBLIOGRAPHY), **ANN)
    assert "Ada Quill" in text_of(offer.cards)
    assert "Nobody was added" not in text_of(offer.cards)
    assert await follows(lab) == []
    await lab.press(offer.cards, "Follow them", **ANN)
    assert (await follows(lab))[0] == {"kind": "author", "name": "Ada Quill", "group": "Cited"}
    assert b"2611.00001" in (await lab.ask("export")).file.content


async def test_an_export_restores_everything_in_an_empty_database(lab, namesakes, tmp_path):
    await lab.feed((paper(1, **VISION), "new"), (paper(2, **PHYSICS), "new"))
    for asked in (
        "import percy-liang --coauthors --group =SUM(A1)",
        "follow Wei Wang --as Vision Wei --paper 2605.00001 --in cs.CV, eess",
        "follow Wei Wang --as Physics Wei --paper 2606.00001",
        "confirm Vision Wei 2611.00001",
        "reject Vision Wei 2611.00002",
        "follow Zoë Marén, Jr. --anyone --this-is-me",
        "topic -survey test-time scaling --in cs.CL",
        "topic --in q-bio.NC",
    ):
        assert (await lab.ask(asked, **ANN)).exit_status == 0, asked
    exported = (await lab.ask("export")).file
    assert b",=SUM" not in exported.content

    database = Database(f"sqlite:///{tmp_path / 'empty.db'}")
    database.migrate()
    fresh = Lab(database, lab.clock, lab.arxiv, offline=True)
    try:
        assert (await fresh.say("import", file=exported)).startswith("Added 14")
        assert (await fresh.ask("export")).file == exported
        assert (await fresh.say("import", file=exported)).startswith("Already followed 14")
        assert await fresh.say("list") == await lab.say("list")
    finally:
        await fresh.close()
        database.close()


async def test_a_bad_cell_loses_only_itself(offline_lab):
    file = File("", b"Name,ORCID,Categories\nAda Quill,12345,math")
    said = await offline_lab.say("import", file=file)
    assert "not an ORCID such as 0000-0002-1825-0097 (followed without it)" in said
    assert "Ada Quill (in math)" in await offline_lab.say("follow Ada Quill")


async def test_a_pasted_page_has_its_doubtful_lines_shown_and_not_followed(offline_lab):
    lab = offline_lab
    await lab.feed((paper(authors="Ann Quantum"), "new"))
    page = "Home\nDark Energy\nTidal Caches\nAnn Quantum\nCy Marsh\n© 2026\nPrivacy Policy"
    reply = await lab.ask("import", file=File("", page.encode()), **ANN)
    assert "not be people: Dark Energy; Tidal Caches; Privacy Policy." in text_of(reply.cards)
    assert [each["name"] for each in await follows(lab)] == ["Ann Quantum", "Cy Marsh"]
    await lab.press(reply.cards, "Follow these too", **ANN)
    assert len(await follows(lab)) == 5


async def test_many_refusals_are_grouped_by_reason(offline_lab):
    said = await offline_lab.say("import", file=File("", b"Ada Quill\n" + b"Menu\n" * 22))
    assert len(said.split("\n")) == 14
    assert "lines 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23: only one word" in said


async def test_a_profile_says_in_one_line_how_many_titles_arxiv_has(lab):
    lab.arxiv.publish(paper(title="Quiet Graphs"))
    page = b"About\nAda Quill is a professor.\nSelected publications\n- Quiet Graphs\n- Lost Tides"
    said = await lab.say("import", file=File("", page))
    assert said.endswith("(1 with an arXiv id) and 0 co-authors to tell them from namesakes.")


async def test_a_preview_says_what_an_import_would_do_and_changes_nothing(offline_lab):
    lab = offline_lab
    await lab.ask("follow Bo Fenn")
    said = await lab.say("import Ada Quill; Bo Fenn; Marsh --preview", **ANN)
    assert "Would add 1: Ada Quill.\nAlready followed 1: Bo Fenn.\nNothing was changed" in said
    assert "Marsh: only one word" in said
    assert (await follows(lab), lab.chat.posts) == ([{"kind": "author", "name": "Bo Fenn"}], [])


async def test_a_plain_list_is_followed_line_for_line(offline_lab):
    names = ["Ada Quill", "Are Varnick", "Joshua Talks", "Mark Page", "Tam Reading", "Wei Quantum"]
    await offline_lab.ask("import", file=File("", "\n".join(names).encode()))
    assert sorted(each["name"] for each in await follows(offline_lab)) == names
