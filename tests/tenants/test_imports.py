"""An import cannot stall a channel, hide from it, or take over another member's follows."""

import pytest

from bot.identity.learning import learn
from bot.messages import File
from storage.follows import follows
from storage.records import Evidence
from tests.lab import CHANNEL, paper, text_of
from tests.support import both_engines

ANN, BOB = {"user": "U1"}, {"user": "U2"}


def csv(text):
    return File("list.csv", text.encode())


@both_engines
@pytest.mark.parametrize("cell", ["-", "? | Bo Fenn (3)", "% | 12 (2)"])
async def test_co_authors_that_are_no_names_are_left_out(offline_lab, cell):
    lab = offline_lab
    await lab.ask("import", file=csv(f"kind,name,anyone,coauthors\nauthor,Ada Quill,no,{cell}"))
    (follow,) = await lab.database.read(follows.of, "slack:C1")
    assert follow.wish.coauthors == ((("Bo Fenn", 3),) if "Bo" in cell else ())
    await lab.feed((paper(1), "new"))
    assert await lab.digest() == [("2611.00001", 1, "new")]


@both_engines
async def test_such_a_co_author_that_is_already_stored_stops_no_digest(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill")
    await lab.database.write(follows.change, 1, profile={"coauthors": [["-", 1]]})
    await lab.feed((paper(1), "new"))
    assert await lab.digest() == [("2611.00001", 1, "new")]


@both_engines
@pytest.mark.parametrize("odd", ["\0", "%00", "%ED%A0%80"])
@pytest.mark.parametrize("column", ["name", "label", "group", "member", "publications"])
async def test_a_character_that_cannot_be_stored_is_dropped(offline_lab, column, odd):
    row = {"kind": "author", "name": "Ada Quill", "anyone": "no", column: f"Ada Qu{odd}ill"}
    to = "terminal" if column == "member" else CHANNEL  # a chat takes only its own members' ids
    file = csv(f"{','.join(row)}\n{','.join(row.values())}")
    reply = await offline_lab.say("import", to, file=file)
    assert "Added 1: Ada Quill." in reply
    exported = (await offline_lab.ask("export", to)).file.content
    assert exported.count(b"Ada Quill") == (1 if column == "name" else 2)


async def test_an_import_that_only_changes_follows_is_announced(offline_lab):
    lab = offline_lab
    await lab.ask("import Ada Quill; Bo Fenn", **ANN)
    await lab.ask("import Ada Quill --group Ours", **ANN)
    assert "Updated the follow of Ada Quill." in text_of(lab.chat.cards())
    told = len(lab.chat.posts)
    await lab.ask("import Ada Quill --group Ours", **ANN)
    assert len(lab.chat.posts) == told


@pytest.mark.parametrize("group", ["", "--group Ours"])
async def test_only_its_owner_or_an_admin_regroups_a_follow(offline_lab, group):
    lab = offline_lab
    await lab.ask(f"import Ada Quill; Cy Marsh {group}", **ANN)
    reply = await lab.say("import Ada Quill; Bo Fenn --group Mine", **BOB)
    assert "Added 1: Bo Fenn." in reply and "whoever added Ada Quill" in reply
    assert (await lab.say("list")).count("Mine") == 1
    await lab.ask("import Ada Quill; Bo Fenn --group Mine", **BOB, admin=True)
    assert (await lab.say("list")).count("Mine") == 2


async def test_another_member_cannot_replace_an_orcid(offline_lab):
    table = "name,orcid\nAda Quill,{}"
    await offline_lab.ask("import", file=csv(table.format("0000-0002-1825-0097")), **ANN)
    reply = await offline_lab.say("import", file=csv(table.format("0000-0001-5109-3700")), **BOB)
    assert "whoever added Ada Quill" in reply


@both_engines
async def test_an_answer_given_while_a_history_is_studied_stands(offline_lab, monkeypatch):
    lab, read = offline_lab, offline_lab.database.read
    await lab.feed(paper(1), paper(2), paper(3))
    await lab.ask("follow Ada Quill")

    async def interrupted(query, *args):
        found = await read(query, *args)
        await lab.database.write(follows.add_evidence, 1, Evidence.REJECTED, ["2611.00002"])
        return found

    async def adopted(database):
        return {paper.id for paper in (await learn(database, 1)).papers}

    assert "2611.00002" in await adopted(lab.database)
    monkeypatch.setattr(lab.database, "read", interrupted)
    assert "2611.00002" not in await adopted(lab.database)


@both_engines
async def test_a_list_that_changes_while_an_import_is_worked_out(offline_lab, monkeypatch):
    lab, read = offline_lab, offline_lab.database.read
    await lab.ask("follow Ada Quill")

    async def interrupted(query, *args, **kwargs):
        found = await read(query, *args, **kwargs)
        if query.__name__ == "plan":
            await lab.ask("unfollow Ada Quill")
            await lab.ask("follow Bo Fenn --group Ours")
        return found

    monkeypatch.setattr(lab.database, "read", interrupted)
    file = csv("name,papers\nAda Quill,2501.00001\nBo Fenn,2501.00002")
    reply = await lab.say("import", file=file)
    assert "Added 1: Ada Quill." in reply and "Updated 1: Bo Fenn." in reply
    exported = (await lab.ask("export")).file.content
    assert all(kept in exported for kept in (b"2501.00001", b"2501.00002", b"Ours"))
