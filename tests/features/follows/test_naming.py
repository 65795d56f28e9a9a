"""No follow is accepted that can never match."""

import json

import pytest

from bot.messages import Call, File
from storage.records import Wish
from tests.lab import paper, text_of


async def follow(lab, name, **options):
    return await lab.ask(Call.of("follow", name=name, **options))


async def listed(lab):
    return [each["name"] for each in json.loads(await lab.say("list --json"))["follows"]]


REFUSED = {
    "https://scholar.google.com/citations?user=Zz9Zz9ZAAAAJ": "Give the name",
    "dblp.org/pid/12/3456": "Give the name",
    "quill.example.org": "Give the name",
    "ada@example.org": "Give the name",
    "Zz9Zz9ZAAAAJ": "Give the name",
    "A5000000001": "Give the name",
    "me": "--this-is-me",
    "@bob": "chat name",
    "<@U123>": "chat name",
    "arxiv.org/abs/2611.00001": "--paper 2611.00001",
    "hep-th": "topic --in hep-th",
    "lab.csv": "byline import",
    "diffusion models": "byline topic diffusion models",
    "papers by Ada Quill": "name alone",
    "Ada Quill at MIT": "name alone",
    "Ada Quill's papers": "name alone",
    "au:Quill_A": "name alone",
    "University of Example": "institution",
    "Example University": "institution",
    "10.1000/abc": "names a paper",
    "Diffusion Models": "byline topic diffusion models",
    "chain of thought": "byline topic chain of thought",
    "Ada Quill | Bo Fenn": "semicolons",
    "Quill, A., Fenn, B.": "semicolons",
    "A. Q.": "surname",
    "Large Language Models": "byline topic large language models",
    "Black Holes": "byline topic black holes",
    "Quill lab": "byline import",
    "Ada Quill's Group": "byline import",
    "ada.bsky.social": "Give the name",
    "INSPIRE-00123456": "Give the name",
    "Ada Quill or Bo Fenn": "semicolons",
}


async def test_what_is_no_name_is_refused_with_what_to_write(offline_lab):
    for typed, advice in REFUSED.items():
        reply = await follow(offline_lab, typed)
        assert (reply.exit_status, advice in text_of(reply.cards)) == (2, True), typed
    assert await listed(offline_lab) == []


MATCHED = {
    "Mei Tarn 0003": "Mei Tarn",
    "Odile Varnick MD": "Odile Varnick",
    "Oakes TB": "Tam B. Oakes",
    "Wenqiao Lyu": "Wenqiao Lv",
    "Ines Diaz Soler": "Ines Diaz",
    "Ana Moreau": "Ana Moreau Kent",
    "A.Quill.1": "Ada Quill",
    "Ren&eacute; Fenn": "René Fenn",
    "Wiranti": "Wiranti",
    "Ria Pell et al., 2024": "Ria Pell",
    "Prathosh AP": "Prathosh AP",
    "Belle II": "Belle II Collaboration",
    "H.E.S.S.": "H.E.S.S. Collaboration",
    "NA61/SHINE": "NA61/SHINE Collaboration",
    "Anna in 't Veld": "Anna in 't Veld",
    "bo in": "Bo In",
    "deep patel": "Deep Patel",
    "Cy Moss for the ARA Collaboration": "Cy Moss",
}


@pytest.mark.parametrize("anyone", [True, False])
async def test_a_name_in_any_usual_form_brings_its_papers(offline_lab, anyone):
    await offline_lab.ask("settings --questions here")
    for typed in MATCHED:
        assert (await follow(offline_lab, typed, anyone=anyone)).exit_status == 0, typed
    printed = [*MATCHED.values(), "The ARA Collaboration"]
    for number, authors in enumerate(printed, 1):  # apart, since a digest asks few questions
        await offline_lab.feed((paper(number, authors=authors), "new"))
        assert [entry["id"] for entry in await offline_lab.entries()] == [paper(number).id], authors


async def test_follow_and_import_agree(offline_lab):
    lines = ["Ada Quill, MSc", "Fenn, Dr. Bo (MIT)", "Cy Moss 0000-0002-1825-0097"]
    await follow(offline_lab, "; ".join(lines))
    said = await offline_lab.say("import", file=File("", "\n".join(lines).encode()))
    assert said.startswith("Already followed 3: Ada Quill; Bo Fenn; Cy Moss.")


async def test_a_name_without_papers_is_offered_its_likely_meaning(offline_lab):
    titled = {"title": "Tidal caches"}
    await offline_lab.feed((paper(1, **titled), "new"), (paper(2, **titled), "new"))
    assert "Did you mean Ada Quill?" in await offline_lab.say("follow Quill")
    assert "byline topic tidal caches" in await offline_lab.say("follow tidal caches")
    assert "Latin letters" in await offline_lab.say("follow Сергей Фенн")
    assert "One word" in await offline_lab.say("follow Ann Lee; Bo Lee; Cy Lee; Marsh")


async def test_a_label_need_not_be_a_name(offline_lab):
    await offline_lab.ask("follow Wei Wang --as Wei (vision)")
    assert "Updated the follow of Wei (vision)" in await offline_lab.say(
        "follow Wei (vision) --anyone"
    )


async def test_a_follow_stored_under_an_older_reading_is_still_that_follow(offline_lab):
    lab = offline_lab
    await lab.ask("follow Bo Fenn")
    for key, name in (("md ada quill", "Ada Quill MD"), ("org a example", "a@example.org")):
        wish = Wish(name, anyone=True)
        await lab.store_follow(key, wish)
    exported = (await lab.ask("export")).file
    assert (await lab.say("import", file=exported)).startswith("Already followed 3")
    assert (await lab.say("follow Ada Quill")).startswith("Already following Ada Quill MD")
    await lab.feed((paper(authors="Ada Quill"), "new"))
    assert await lab.digest() == [("2611.00001", 1, "new")]


async def test_an_export_restores_two_follows_that_now_read_as_one_name(offline_lab):
    rows = ["Ada Quill,cs.LG,yes", "Ada Quill MD,q-bio.NC,no", "Ada Quill 0002,,no"]
    text = "\n".join(["kind,name,categories,anyone", *(f"author,{row}" for row in rows)])
    old = File("old.csv", text.encode())
    assert (await offline_lab.say("import", file=old)).startswith("Added 3")
    assert (await offline_lab.say("import", file=old)).startswith("Already followed 3")
    exported = (await offline_lab.ask("export")).file.content.decode().splitlines()[1:]
    cells = (line.split(",") for line in exported)
    assert sorted(",".join([row[1], *row[3:5]]) for row in cells) == sorted(rows)
