"""Cost follows the job: four times the input is about four times the work, or less."""

import io
import zipfile

import openpyxl
import pytest
from sqlalchemy import event

from bot.follows.watchlists.reading import read_watchlist
from bot.messages import File
from storage.follows import matches
from tests.lab import paper
from tests.people import made_up_names
from tests.support import both_engines


def rows_for_one_name(count, name="Ada Quill"):
    rows = (f"{name},2501.{number:05}\n" for number in range(1, count + 1))
    return File("papers.csv", f"name,papers\n{''.join(rows)}".encode())


@both_engines
async def test_rows_for_one_name_are_written_together(offline_lab, database):
    statements = []
    event.listen(database._engine, "before_cursor_execute", lambda *call: statements.append(1))
    reply = await offline_lab.say("import", file=rows_for_one_name(3000))
    assert len(statements) < 40
    assert "Added 1: Ada Quill." in reply and "Updated" not in reply
    assert (await offline_lab.ask("export")).file.content.count(b"arXiv:2501.") == 3000


@both_engines
async def test_many_names_are_written_together(offline_lab, database, monkeypatch):
    monkeypatch.setattr("bot.features.questions.choosing.LEARNT_AT_ONCE", 0)
    writes = []

    def note(_connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            writes.append(statement)

    event.listen(database._engine, "before_cursor_execute", note)
    for number, said in enumerate(("Added 300", "Updated 300"), 1):
        rows = "".join(f"{name},2501.{number:05}\n" for name in made_up_names(300))
        file = File("people.csv", f"name,papers\n{rows}".encode())
        writes.clear()
        assert said in await offline_lab.say("import", file=file)
        assert 0 < len(writes) < 20


async def test_rows_for_one_name_cost_the_same_each(offline_lab, counting):
    async def cost(count):
        with counting() as work:
            await offline_lab.ask("import", f"slack:C{count}", file=rows_for_one_name(count))
        return work.calls

    await cost(2)
    assert await cost(400) < 4.2 * await cost(100)


async def test_an_import_past_the_limit_is_refused_whole(offline_lab, monkeypatch):
    monkeypatch.setattr("bot.follows.watchlists.watchlist.MAX_ENTRIES", 10)
    assert "at most 10 entries" in await offline_lab.say("import", file=rows_for_one_name(11))
    assert "Nobody is followed" in await offline_lab.say("list")


def workbook(first, last_row):
    """With a name in `last_row`, which may lie beyond what openpyxl would write."""
    book, saved, moved = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(first)
    book.active["A777"] = "Bo Fenn"
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(moved, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(
                name, part.replace(b'777"', b'%d"' % last_row) if "sheet" in name else part
            )
    return File("lab.xlsx", moved.getvalue())


@pytest.mark.parametrize("first", [["Ada Quill"], ["Name", "ORCID"]])
def test_empty_rows_of_a_workbook_cost_nothing(first, counting):
    def read(last_row):
        file = workbook(first, last_row)
        with counting() as work:
            line, wish = read_watchlist(file).wishes[-1]
        assert (line, wish.name) == (last_row, "Bo Fenn")
        return work.calls

    read(9)
    assert read(4_000_000) < 1.2 * read(9)


async def digest_cost(lab, counting, names, papers_each, to, first):
    await lab.ask("import", to, file=File("names.txt", "\n".join(names).encode()))
    authors = [f"{name}, Bo Fenn" for name in names for _ in range(papers_each)]
    await lab.feed(*((paper(n, authors=line), "new") for n, line in enumerate(authors, first)))
    assert await lab.database.read(matches.papers_waiting, to) == len(authors)
    with counting() as work:
        await lab.entries(to=to)
    assert await lab.database.read(matches.papers_waiting, to) == 0
    await lab.ask("forget --yes", to)
    return work.calls


async def test_four_times_the_follows_cost_a_digest_four_times_as_much(offline_lab, counting):
    names = made_up_names(400)
    few = await digest_cost(offline_lab, counting, names[:80], 1, "slack:C1", 1)
    many = await digest_cost(offline_lab, counting, names[80:], 1, "slack:C2", 1000)
    assert many < 4.4 * few


async def test_four_times_the_backlog_costs_a_digest_four_times_as_much(offline_lab, counting):
    lab = offline_lab
    lab.chat.cards_per_message = 1

    async def cost(count):
        to = f"slack:C{count}"
        await lab.ask("follow Ada Quill --anyone", to)
        await lab.feed(*((paper(1000 + count + n), "new") for n in range(count)))
        with counting() as work:
            assert len(await lab.entries(to=to)) == count
        return work.calls

    await cost(2)
    few = await cost(30)
    assert await cost(120) < 4.4 * few
