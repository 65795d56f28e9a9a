"""Which servers and workspaces are served."""

import pytest
from sqlalchemy import func, select

from bot.delivery import notices
from bot.messages import Call, Request, note
from storage import tables
from tests.lab import paper, text_of
from tests.support import both_engines

pytestmark = both_engines

OURS = {"to": "discord:1", "user": "7", "admin": True, "workspace": "100"}
THEIRS = {"to": "discord:2", "user": "8", "admin": True, "workspace": "200"}
SLACK = {"to": "slack:C1", "user": "U1", "workspace": "T1"}


@pytest.fixture
def lab(offline_lab):
    offline_lab.outbox.workspaces.setting = ""
    return offline_lab


async def served(lab, *places):
    return [(await lab.ask("list", **place)).exit_status == 0 for place in places]


def rows(tx):
    every = tables.destinations.metadata.sorted_tables
    return {table.name: tx.scalar(select(func.count()).select_from(table)) for table in every}


async def test_the_first_on_each_platform_is_served_and_nothing_is_kept_of_the_next(lab, caplog):
    for server in ("100", "200"):
        await lab.desk.set_installed("discord", server, True)
    assert "200" in caplog.text and "BYLINE_WORKSPACES" in caplog.text
    before = await lab.database.read(rows)
    own_list = {"to": "discord:9", "user": "8", "direct": True, "asked_in": "200"}
    for place in (THEIRS, own_list):
        said = await lab.say("follow Ada Quill", **place)
        assert "200" in said and "BYLINE_WORKSPACES" in said
    assert (await lab.database.read(rows), lab.chat.posts) == (before, [])
    assert await served(lab, OURS, SLACK, SLACK | {"workspace": "T2"}) == [True, True, False]


@pytest.mark.parametrize("setting", ["", "T1 100"])
async def test_the_log_alone_has_the_whole_line_that_adds_a_server(lab, caplog, setting):
    lab.outbox.workspaces.setting = setting
    assert await served(lab, OURS, SLACK) == [True, True]
    said = await lab.say("list", **THEIRS)
    assert "log" in said and "100" not in said and "T1" not in said
    assert "BYLINE_WORKSPACES=100,200,T1" in caplog.text


async def test_servers_that_have_lists_keep_working(lab):
    lab.outbox.workspaces.setting = "any"
    for place in (OURS, THEIRS):
        await lab.ask("follow Ada Quill", **place)
    lab.outbox.workspaces.setting = ""
    assert await served(lab, OURS | {"workspace": "300"}, THEIRS, OURS) == [False, True, True]


async def test_deleting_the_only_list_lets_no_stranger_in_but_removing_byline_does(lab):
    for asked in ("follow Ada Quill", "forget --yes"):
        await lab.ask(asked, **OURS)
    assert await served(lab, THEIRS, OURS) == [False, True]
    await lab.desk.set_installed("discord", "100", False)
    assert await served(lab, THEIRS) == [True]


async def test_a_server_that_the_setting_leaves_out_gets_no_post_and_loses_nothing(lab):
    await lab.ask("follow Ada Quill --anyone", **OURS)
    await lab.feed((paper(), "new"))
    await lab.database.write(notices.queue, "discord:1", "hi", [note("Hi")], lab.clock.now())
    lab.chat.posts.clear()
    lab.outbox.workspaces.setting = "200"
    assert await served(lab, OURS, THEIRS) == [False, True]
    assert "BYLINE_WORKSPACES" in await lab.say("digest", "discord:1")
    await lab.deliver_notices("discord:1")
    assert {channel for channel, _ in lab.chat.posts} == {"COPS"}  # the operator's
    lab.outbox.workspaces.setting = "100 200"
    lab.clock.advance(minutes=11)
    await lab.deliver_notices("discord:1")
    assert text_of(lab.chat.cards("1")) == "Hi"
    assert await lab.digest(to="discord:1") == [("2611.00001", 1, "new")]


async def test_the_home_tab_of_a_refused_workspace_says_why(lab):
    lab.outbox.workspaces.setting = "T2"
    request = Request(Call("list"), "slack:D1", "U1", direct=True, workspace="T1")
    [(_, cards)] = await lab.desk.home(request, [])
    assert "BYLINE_WORKSPACES" in text_of(cards)
