"""Workspaces whose channels and members have the same ids, and one that had Byline before."""

import pytest

from bot.commands.desk import PER_MINUTE
from bot.errors import BadInput, Failure
from bot.messages import Call, Request, SendError
from tests.chat.slack.hosted import links, say
from tests.lab import paper
from tests.standins.slack_workspace import BOT_USER
from tests.support import both_engines

ADA, BO = paper(1, authors="Ada Quill"), paper(2, authors="Bo Fenn")
NAMES = ("Wei Wang", "Yang Liu")


@pytest.fixture
async def pair(hosted):
    one, two = await hosted.join("T1"), await hosted.join("T2")
    assert (one.lab, one.installer) == (two.lab, two.installer)
    return one, two


@both_engines
async def test_lists_digests_and_home_tabs_are_apart(hosted, pair):
    one, two = pair
    for lab, name in ((one, "Ada Quill"), (two, "Bo Fenn")):
        await say(lab, f"follow {name} --anyone")
        await say(lab, f"follow {name} --anyone --me")
    await hosted.announce(ADA, BO)
    await hosted.tick(days=1)
    direct = one.direct_channel(one.installer)
    assert (links(one), links(one, direct)) == ([1], [1])
    assert (links(two), links(two, direct)) == ([2], [2])
    home = (await two.open_home(two.installer)).text
    assert (home.count("Bo Fenn"), home.count("Ada Quill")) == (2, 0)
    await say(one, f"queue {ADA.id}")
    assert ADA.id in (await say(one, "queue")).text
    assert ADA.id not in (await say(two, "queue")).text
    assert hosted.slack.refusals == []


async def test_files_and_dialogs_use_the_workspaces_own_token(hosted, pair):
    _, two = pair
    where = {"channel": two.lab, "user": two.installer}
    await two.command("import --anyone", file=("names.txt", b"Bo Fenn"), **where)
    [file] = (await say(two, "export")).files
    assert b"Bo Fenn" in file.content
    assert hosted.slack.refusals == []


async def test_rights_and_allowances_are_apart(hosted, pair):
    one, two = pair
    two.users[two.installer]["is_admin"] = False
    assert "Only workspace admins" not in (await say(one, "settings --editors admins")).text
    assert "Only workspace admins" in (await say(two, "settings --editors admins")).text
    for _ in range(PER_MINUTE):
        asked = Request(Call("list"), f"slack:T1:{one.lab}", one.installer, workspace="T1")
        await hosted.app.desk.answer(asked)
    assert "commands in a minute" in (await say(one, "list")).text
    assert "commands in a minute" not in (await say(two, "list")).text


async def test_questions_are_asked_and_answered_within_a_workspace(hosted, pair):
    one, two = pair
    await say(one, "follow Wei Wang")
    await say(two, "follow Yang Liu")
    doubtful = (paper(n, 1, name, title=f"Q{n}", abstract="") for n, name in enumerate(NAMES, 1))
    await hosted.announce(*doubtful)
    for _ in range(4):
        await hosted.tick(hours=12)
    direct = one.direct_channel(one.installer)
    assert (links(one, direct), links(two, direct)) == ([1], [2])
    question = one.direct_messages(one.installer)[-1]
    assert "That follow is gone" in (await two.press(question, "Yes", user=two.installer)).text
    assert "releases 1 paper" in (await one.press(question, "Yes", user=one.installer)).text


async def test_in_a_shared_channel_an_outsider_with_a_members_id_is_no_member(hosted, pair):
    api = await hosted.app.platform("slack").api_of("T1")
    ours, theirs = [await api.member(pair[0].installer, team) for team in ("T1", "T2")]
    assert (ours.admin, ours.outsider, theirs.admin, theirs.outsider) == (True, False, False, True)


async def test_an_event_of_a_shared_channel_is_for_the_installation_that_it_names(hosted, pair):
    one, two = pair
    event = {"type": "member_joined_channel", "user": BOT_USER, "channel": two.lab}
    payload = {"type": "event_callback", "team_id": "T1", "event": event, "event_id": "Ev1"}
    payload["authorizations"] = [{"team_id": "T2"}]
    await two.deliver({"envelope_id": "1", "type": "events_api", "payload": payload})
    await two.wait_for(lambda: two.messages(two.lab))
    assert one.messages(one.lab) == []


@both_engines
@pytest.mark.parametrize("made_in", ["chat", "terminal"])
async def test_an_existing_workspace_keeps_its_lists_with_its_token_or_by_installing(
    hosted, made_in, capsys
):
    own, token = hosted.slack, {"SLACK_BOT_TOKEN": hosted.slack.bot_token}
    own.installer, own.lab = own.add_user("installer", admin=True), own.add_channel("lab")
    await hosted.start(SLACK_CLIENT_ID="", **token)
    if made_in == "chat":
        await say(own, "follow Ada Quill --anyone")
    else:
        await hosted.in_terminal("follow Ada Quill --anyone", f"slack:{own.lab}")
    await hosted.start(**token)
    other = await hosted.join("T2")
    assert "Ada Quill" in (await say(own, "list")).text
    assert "Ada Quill" not in (await say(other, "list")).text
    await hosted.announce(ADA)
    await hosted.tick(days=1)

    await hosted.start()
    await own.install(own, hosted.port)
    await hosted.announce(paper(3))
    await hosted.tick(days=1)
    assert (links(own), links(other)) == ([1, 3], [])
    assert "Ada Quill" in (await say(own, "list")).text
    for address in (f"slack:{own.lab}", f"slack:{own.team}:{own.lab}"):
        capsys.readouterr()
        await hosted.in_terminal("list", address)
        assert "Ada Quill" in capsys.readouterr().out


@both_engines
@pytest.mark.parametrize("token_was_seen", [True, False])
async def test_a_list_from_the_terminal_goes_to_no_installer_on_a_guess(hosted, token_was_seen):
    own = hosted.slack
    own.installer, own.lab = own.add_user("installer", admin=True), own.add_channel("lab")
    await hosted.start(SLACK_CLIENT_ID="", SLACK_BOT_TOKEN=own.bot_token)
    await hosted.in_terminal("follow Ada Quill --anyone", f"slack:{own.lab}")
    if token_was_seen:
        await hosted.start(SLACK_BOT_TOKEN=own.bot_token)
    await hosted.start()
    other = await hosted.join("T2")  # which sees a channel with that id, as it would a shared one
    await own.install(own, hosted.port)
    await hosted.announce(ADA)
    await hosted.tick(days=1)
    assert "Ada Quill" not in (await say(other, "list")).text
    assert (links(own), links(other)) == ([1] * token_was_seen, [])
    if not token_was_seen:
        with pytest.raises(SendError, match="cannot tell which workspace"):
            await hosted.app.platform("slack").obstacle(own.lab)
        await hosted.start(SLACK_BOT_TOKEN=own.bot_token)
        await hosted.tick(hours=1)
        assert links(own) == [1]


async def test_no_list_is_made_before_any_workspace_could_have_it(hosted):
    with pytest.raises(BadInput, match="No workspace has added Byline yet"):
        await hosted.in_terminal("follow Ada Quill --anyone", "slack:C0123")


async def test_a_request_under_way_at_a_removal_stays_in_its_workspace(hosted, pair):
    platform = hosted.app.platform("slack")
    api = await platform.api_of("T1")
    assert await platform.uninstall("T1", hosted.clock.now().timestamp())
    assert (await api.member(pair[0].installer)).undescribed
    assert api.prefix == "slack:T1:"


async def test_the_terminal_needs_the_workspace_only_where_several_can_be_meant(hosted, pair):
    one, two = pair
    with pytest.raises(BadInput, match=f"Say which: slack:T1:{one.lab}; slack:T2:{one.lab}"):
        await hosted.in_terminal("list", f"slack:{one.lab}")
    with pytest.raises(BadInput, match="T3 has not added Byline"):
        await hosted.in_terminal("list", f"slack:T3:{one.lab}")
    with pytest.raises(BadInput, match="T1 is a workspace"):
        await hosted.in_terminal("list", "slack:T1")
    await hosted.in_terminal("follow Bo Fenn --anyone", f"slack:T2:{two.lab}")
    await hosted.announce(BO)
    assert await hosted.in_terminal("digest", f"slack:{two.lab}") == 0
    assert (links(one), links(two)) == ([], [2])


async def test_with_installs_turned_off_again_no_list_is_sent_with_anothers_token(hosted):
    own = hosted.slack
    own.installer, own.lab = own.add_user("installer"), own.add_channel("lab")
    other = await hosted.join("T2")
    await say(other, "follow Bo Fenn --anyone")
    await hosted.start(SLACK_CLIENT_ID="", SLACK_BOT_TOKEN=own.bot_token)
    await hosted.announce(BO)
    await hosted.tick(days=1)
    with pytest.raises(Failure, match="without SLACK_CLIENT_ID"):
        hosted.app.outbox.senders.at(f"slack:T2:{other.lab}", "T2")
    assert own.posted == []


async def test_with_installs_turned_off_again_no_workspace_reaches_anothers_list(hosted):
    own = hosted.slack
    own.installer, own.lab = own.add_user("installer"), own.add_channel("lab")
    other = await hosted.join("T2")
    await hosted.start(SLACK_CLIENT_ID="", SLACK_BOT_TOKEN=own.bot_token)
    await say(own, "follow Ada Quill --anyone")
    for command in ("list", "list --me", "follow Bo Fenn --anyone"):
        assert "serves only its own workspace" in (await say(other, command)).text
    listed = (await say(own, "list")).text
    assert ("Ada Quill" in listed, "Bo Fenn" in listed) == (True, False)
