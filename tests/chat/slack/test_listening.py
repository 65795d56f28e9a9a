import asyncio

import pytest
from yarl import URL

from bot.chat.slack import connection, listener
from bot.chat.slack.files import may_see_token
from bot.errors import APOLOGY
from bot.messages import MAX_FILE_BYTES, Button, Call, Card, File, Post, Reply, Request, note
from tests.chat.samples import full
from tests.standins.slack_workspace import TEAM

CSV = File("list.csv", "name\nZoë Marén\n".encode())
LINK = "https://arxiv.org/abs/2511.01234"


async def test_a_command_becomes_a_request_and_is_answered_privately(
    slack, ask, desk, channel, user
):
    answer = await ask("follow *Percy Liang* —in <http://cs.AI|cs.AI>", escape=False)
    call = Call.of("follow", name="Percy Liang", in_="cs.AI")
    event = answer.envelope["payload"]["trigger_id"]
    assert desk.requests == [
        Request(call, f"slack:{channel}", user, False, False, TEAM, "Europe/Berlin", event)
    ]
    assert (answer.text, answer.private) == ("Done.", True)
    assert slack.messages(channel) == slack.refusals == []


async def test_the_acknowledgement_waits_for_nothing(slack, ask, desk):
    desk.open.clear()
    answer = await ask("follow Percy Liang", wait=False)
    await slack.wait_for(lambda: desk.requests)
    assert answer.messages == []
    desk.open.set()
    assert await slack.wait_for(lambda: answer.text) == "Done."


async def test_admins_are_looked_up_once_and_never_presumed(slack, ask, desk):
    admin = slack.add_user("bo", admin=True)
    slack.broken["users.info"] = "500"
    await ask("list", user=admin)
    slack.broken.clear()
    await ask("list", user=admin)
    await ask("list", user=admin)
    assert [request.admin for request in desk.requests] == [False, True, True]
    assert slack.calls.count("users.info") == 2


async def test_personal_lists_live_in_direct_messages(slack, ask, desk, channel, user):
    desk.reply = Reply((note("Ann follows Wei Lan."),), public=True)
    assert (await ask("follow Wei Lan --me")).private
    await ask("list", channel=slack.direct_channel(user))
    await ask("list", channel="D0TWOPEOPLE")
    own = (f"slack:{slack.direct_channel(user)}", True)
    places = [(request.destination, request.direct) for request in desk.requests]
    assert places == [own, own, ("slack:D0TWOPEOPLE", False)]
    assert slack.messages(channel) == []


async def test_a_public_reply_reaches_even_a_channel_that_is_closed(slack, ask, desk, channel):
    slack.forbid(channel)
    desk.reply = Reply((note("<!channel> Ann follows Wei Lan."),), public=True)
    await ask("follow Wei Lan")
    assert [one.text for one in slack.messages(channel)] == ["<!channel> Ann follows Wei Lan."]
    assert slack.pings == []


async def test_a_mistyped_option_is_explained(ask, desk):
    assert "Did you mean --anyone?" in (await ask("follow Percy Liang --anyon")).text
    assert desk.requests == []


async def test_a_crash_gives_an_apology_and_a_traceback(ask, desk, caplog):
    desk.reply = KeyError("inner detail")
    text = (await ask("list")).text
    assert APOLOGY in text
    assert "inner detail" not in text
    assert "Traceback" in caplog.text


async def test_buttons_work_after_a_restart_and_leave_the_digest(slack, start, channel, user):
    call = Call.of("confirm", name="Zoë Marén", id="2511.01234")
    buttons = (Button("PDF", url=LINK), Button("Yes", call))
    platform, _, task = await start()
    await platform.send(channel, Post("key1", "Today", (Card("Quiet Graphs", buttons=buttons),)))
    task.cancel()
    await slack.wait_for(lambda: task.done() and not slack.sockets)
    assert not platform.connected

    _, desk, _ = await start()
    [digest] = slack.messages(channel)
    await slack.press(digest, "PDF", user=user)
    assert (await slack.press(digest, "Yes", user=user)).private
    [request] = desk.requests
    assert (request.call, request.pressed, request.destination) == (call, True, f"slack:{channel}")
    assert "Quiet Graphs" in digest.text


async def test_a_repeat_keeps_its_event_and_gets_no_second_answer(slack, ask, desk):
    answer = await ask("pause")
    desk.reply = None
    await slack.deliver(answer.envelope)
    await slack.wait_for(lambda: len(desk.requests) == 2)
    desk.reply = Reply((note("Later."),))
    await ask("list")
    assert desk.requests[0].event == desk.requests[1].event != desk.requests[2].event
    assert answer.text == "Done."


async def test_replicas_share_the_commands_and_survive_a_refresh(slack, start, channel, user):
    desks = [(await start())[1], (await start())[1]]
    await slack.connected(2)
    await slack.refresh()
    await slack.wait_for(lambda: len(slack.sockets) == 2)
    dialog = await slack.command("import", channel=channel, user=user)
    assert (await slack.submit(dialog, file=CSV)).text == "Done."
    await slack.command("list", channel=channel, user=user)
    assert [len(desk.requests) for desk in desks] == [1, 1]


async def test_verbatim_text_is_exact_across_messages(slack, ask, desk):
    text = "".join(f"@misc{{k{n},\n  title = {{<b> & *{n}*}}}}\n" for n in range(600))
    desk.reply = Reply(verbatim=text)
    answer = await ask("bibtex --digest")
    await slack.wait_for(lambda: "k599" in answer.text)
    sections = [block["elements"][0] for one in answer.messages for block in one.body["blocks"]]
    assert {section["type"] for section in sections} == {"rich_text_preformatted"}
    assert "".join(section["elements"][0]["text"] for section in sections) == text


async def test_what_five_messages_cannot_hold_comes_as_a_file(slack, ask, desk, user):
    desk.reply = Reply(tuple(note(f"Person {n}") for n in range(1000)))
    answer = await ask("list")
    await slack.wait_for(lambda: "answer.txt" in answer.text)
    assert len(answer.messages) == 5
    assert b"Person 999" in slack.direct_messages(user)[0].files[0].content
    assert slack.refusals == []


@pytest.mark.parametrize("public", [False, True])
async def test_a_file_is_as_private_as_its_reply(slack, ask, desk, channel, public):
    desk.reply = Reply(file=CSV, public=public)
    answer = await ask("export")
    assert answer.files == [CSV]
    assert ("direct messages" in answer.text) is not public
    assert any(one.files for one in slack.messages(channel)) is public


async def test_a_file_that_cannot_be_uploaded_is_shown(slack, ask, desk):
    slack.scopes.remove("files:write")
    desk.reply = Reply(file=CSV)
    assert "name\nZoë Marén" in (await ask("export")).text


async def test_an_expired_response_url_does_not_lose_the_answer(slack, ask, channel, user):
    slack.broken["response_url"] = "expired_url"
    await ask("list", wait=False)
    [shown] = await slack.wait_for(lambda: slack.posted)
    assert (shown.channel, shown.only_for) == (channel, user)
    slack.forbid(channel)
    await ask("list", wait=False)
    assert (await slack.wait_for(lambda: slack.direct_messages(user)))[0].text == "Done."


async def test_an_answer_whose_reply_was_lost_is_not_repeated(slack, ask, caplog):
    slack.broken["response_url"] = "lost"
    await ask("list")
    await slack.wait_for(lambda: "Could not answer" in caplog.text)
    assert len(slack.posted) == 1


async def test_import_takes_a_file_through_a_dialog_that_keeps_the_options(slack, ask, desk, user):
    answer = await ask("import --anyone --group Our lab --me", file=CSV)
    [request] = desk.requests
    assert request.call == Call.of("import", anyone=True, group="Our lab", me=True)
    assert (request.file, request.destination) == (CSV, f"slack:{slack.direct_channel(user)}")
    assert (answer.text, slack.refusals) == ("Done.", [])


async def test_an_empty_dialog_stays_open_and_then_takes_a_paste(slack, ask, desk):
    dialog = await ask("import")
    assert "Choose a file" in (await slack.submit(dialog)).text
    assert "not both" in (await slack.submit(dialog, file=CSV, paste="Bo Fenn")).text
    await slack.submit(dialog, paste="Zoë Marén\nBo Fenn")
    assert [request.file.content.decode() for request in desk.requests] == ["Zoë Marén\nBo Fenn"]


async def test_import_with_a_source_needs_no_dialog(ask, desk):
    assert (await ask("import percy-liang")).dialog is None
    assert desk.requests[0].call.text("source") == "percy-liang"


@pytest.mark.parametrize(("stated_size", "downloads"), [(None, 0), (10, 1)])
async def test_an_oversized_file_is_refused(slack, ask, desk, stated_size, downloads):
    big = File("big.csv", b"x" * (MAX_FILE_BYTES + 1))
    answer = await slack.submit(await ask("import"), file=big, size=stated_size)
    assert "over 5 MB" in answer.text
    assert (slack.calls.count("download"), desk.requests) == (downloads, [])


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.csv", True),
        ("https://api.example/download/F1", True),
        ("http://files.slack.com/a.csv", False),
        ("https://files.slack.com.example/a.csv", False),
        ("https://files.slack.com@other.example/a.csv", False),
        ("https://api.example:8443/a.csv", False),
        ("", False),
    ],
)
def test_the_token_is_for_slacks_own_hosts(url, trusted):
    assert may_see_token(URL(url), "https://api.example/api/") is trusted


async def test_links_are_one_look_up_by_their_poster_and_previewed_as_text(
    slack, desk, channel, user
):
    desk.reply = Reply(data={"id": "2511.01234"})
    more = [f"https://arxiv.org/abs/2511.0000{n}" for n in range(1, 9)]
    links = ["https://arxiv.org/list/cs.CL", LINK, LINK, *more]
    await slack.share(*links, channel=channel, user=user, event_id="Ev1")
    await slack.wait_for(lambda: slack.unfurls)
    [request] = desk.requests
    assert (request.call.command, request.user, request.event) == ("paper", user, "Ev1")
    assert len(request.call.all("id")) == 5
    assert [one.id for one in slack.unfurls] == [LINK, *more[:4]]
    assert "<!here> *Quiet* Graphs" in slack.unfurls[0].text
    assert slack.pings == slack.refusals == []


async def test_the_desk_hears_of_removals_and_moved_channels(slack, desk):
    await slack.event("tokens_revoked", tokens={"oauth": ["U1"]})
    await slack.event("tokens_revoked", tokens={"bot": ["U0BYLINE"]})
    await slack.event("app_uninstalled")
    await slack.event("channel_id_changed", old_channel_id="G1", new_channel_id="C1")
    assert await slack.wait_for(lambda: desk.moves) == [("slack:G1", "slack:C1")]
    assert desk.installed == [("slack", TEAM, state) for state in (True, False, False)]


async def test_an_answer_under_way_outlives_a_shutdown(slack, start, channel, user):
    _, desk, task = await start()
    desk.open.clear()
    answer = await slack.command("list", channel=channel, user=user, wait=False)
    task.cancel()
    await slack.wait_for(lambda: not slack.sockets)
    desk.open.set()
    await asyncio.wait([task])
    assert answer.text == "Done."


async def test_listening_begins_once_slack_is_back(slack, start):
    slack.broken["apps.connections.open"] = "500"
    starting = asyncio.create_task(start())
    await slack.wait_for(lambda: slack.faults)
    slack.broken.clear()
    assert (await starting)[0].connected


@pytest.mark.parametrize("reply", [None, Reply((note("Too many."),), exit_status=2)])
async def test_a_repeated_or_refused_link_gets_no_preview(slack, desk, channel, user, reply):
    desk.reply = reply
    await slack.share(LINK, channel=channel, user=user)
    await slack.wait_for(lambda: desk.requests)
    desk.reply = Reply((note("Done."),))
    await slack.command("list", channel=channel, user=user)
    assert desk.previews == slack.unfurls == []


async def test_a_draft_is_previewed_from_the_store_and_is_no_command(slack, desk, channel, user):
    await slack.share(LINK, channel=channel, user=user, source="composer")
    [unfurl] = await slack.wait_for(lambda: slack.unfurls)
    assert "Graphs" in unfurl.text
    assert desk.requests == []


async def test_choosing_from_a_menu_runs_its_call_like_a_button(slack, desk, ask, user):
    desk.reply = Reply((full(1), full(2, title="A* search")))
    answer = await ask("list")
    for nth in (0, 1):
        await slack.press(answer, "Less", nth=nth, user=user)
    assert [(request.call, request.pressed) for request in desk.requests[1:]] == [
        (Call.of("like", id=id, less=True), True) for id in ("2611.00001", "2611.00002")
    ]
    assert slack.refusals == []


async def test_a_wait_is_told_once_and_leaves_room_for_a_long_answer(slack, desk, ask):
    desk.open.clear()
    desk.reply = Reply(tuple(note(f"{n} " * 4000) for n in range(5)))
    answer = await ask("paper 2611.00001", wait=False)
    [request] = await slack.wait_for(lambda: desk.requests)
    await request.waiting("arXiv is slow.")
    await request.waiting("It is still slow.")
    assert (answer.text, answer.private) == ("arXiv is slow.", True)
    desk.open.set()
    await slack.wait_for(lambda: "The rest is too long" in answer.text)
    assert (answer.uses, len(answer.files), slack.refusals) == (5, 1, [])


async def test_an_answer_that_never_comes_is_given_up_in_words(desk, ask, monkeypatch):
    monkeypatch.setattr(listener, "ANSWER_SECONDS", 0.01)
    desk.open.clear()
    assert "No answer was ready" in (await ask("list")).text


async def test_someone_waiting_at_a_shutdown_is_told(slack, start, channel, user, monkeypatch):
    monkeypatch.setattr(connection, "FAREWELL_SECONDS", 0.2)
    _, desk, task = await start()
    desk.open.clear()
    answer = await slack.command("list", channel=channel, user=user, wait=False)
    await slack.wait_for(lambda: desk.requests)
    task.cancel()
    await slack.wait_for(lambda: "interrupted" in answer.text)


async def test_a_file_sent_with_other_words_is_told_how_to_come(slack, ask, desk, user):
    [told] = await slack.write("here is our list", user=user, file=CSV)
    assert "with no other words" in told.text
    assert desk.requests == []
