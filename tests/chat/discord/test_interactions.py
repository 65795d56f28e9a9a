import asyncio

import pytest

from bot.chat.discord import interactions
from bot.commands.catalog import COMMANDS
from bot.messages import MAX_FILE_BYTES, Button, Call, File, Reply, Request, note
from tests.chat.samples import full


@pytest.fixture
def here(lab, ann):
    return {"channel": lab, "user": ann}


async def test_a_command_becomes_a_request_and_is_answered_privately(discord, desk, here, lab, ann):
    values = {"name": "Wei Lan", "in": "cs.CL, cs.LG", "as": "Wei", "anyone": True, "me": False}
    answer = await discord.slash("follow", values, **here)
    call = Call.of("follow", name="Wei Lan", in_="cs.CL, cs.LG", as_="Wei", anyone=True)
    event = answer.payload["id"]
    assert desk.requests == [
        Request(call, f"discord:{lab}", ann, workspace=discord.guild, event=event)
    ]
    assert (answer.text, answer.private, discord.messages(lab)) == ("Noted.", True, [])


async def test_every_example_can_be_given_in_discords_form(discord, desk, here):
    for command in COMMANDS.values():
        if (answer := await discord.command(command.example, **here)).dialog:
            await discord.submit(answer)
    asked = [request.call.command for request in desk.requests]
    assert asked == ["start" if name == "setup" else name for name in COMMANDS]
    assert discord.refusals == []


async def test_an_admin_in_a_thread_asks_for_page_zero(discord, desk, lab):
    thread, boss = discord.add_thread("week 1", lab), discord.add_user("bo", admin=True)
    await discord.slash("list", {"page": 0}, channel=thread, user=boss)
    (request,) = desk.requests
    assert (request.admin, request.destination) == (True, f"discord:{thread}")
    assert request.call.text("page") == "0"


async def test_me_and_direct_messages_are_one_destination(discord, desk, here, lab, ann):
    desk.reply = Reply((note("Now following."),), public=True)
    await discord.slash("list", {"me": True}, **here)
    await discord.slash("list", channel=discord.direct_channel(ann), user=ann)
    own = (f"discord:{discord.direct_channel(ann)}", True, "")
    assert [(r.destination, r.direct, r.workspace) for r in desk.requests] == [own, own]
    assert discord.messages(lab) == []


@pytest.mark.parametrize("public", [False, True])
async def test_a_long_reply_arrives_whole_and_in_order(discord, desk, here, lab, public):
    cards = [note(f"Card {n}.", buttons=[Button("Go", Call("list"))]) for n in range(12)]
    desk.reply = Reply(tuple(cards), "@misc{a} @everyone", File("list.csv", b"a,b"), public)
    answer = await discord.slash("export", **here)
    places = [answer.text.index(text) for text in [*(f"Card {n}." for n in range(12)), "@misc{a}"]]
    assert places == sorted(places)
    assert (answer.buttons, answer.files) == (["Go"] * 12, [desk.reply.file])
    assert [message.private for message in answer.messages] == [not public] * 3
    assert discord.messages(lab) == (answer.messages if public else [])
    assert (discord.pings, discord.refusals) == ([], [])


async def test_a_file_alone_is_a_reply_unless_too_big(discord, desk, here):
    desk.reply = Reply(file=File("list.csv", b"a,b"))
    assert (await discord.slash("export", **here)).files == [desk.reply.file]
    desk.reply = Reply(file=File("list.csv", bytes(11 * 2**20)))
    assert "larger than Discord allows" in (await discord.slash("export", **here)).text


async def test_a_command_is_acknowledged_before_the_desk_is_asked(discord, desk, here):
    async def reply():
        return Reply((note(discord.requests[-1][1]),))

    desk.reply = reply
    assert (await discord.slash("list", **here)).text.endswith("/callback")


async def test_a_redelivered_interaction_acts_once(discord, desk, here):
    answer = await discord.slash("pause", **here)
    discord.redeliver(answer)
    await discord.wait_for(lambda: discord.refusals)
    await discord.slash("list", **here)
    assert [request.call.command for request in desk.requests] == ["pause", "list"]
    assert answer.text == "Noted."


async def test_a_double_click_leaves_no_spinner(discord, desk, here):
    desk.reply = None
    answer = await discord.slash("pause", **here)
    assert (answer.messages, answer.thinking) == ([], False)


async def test_an_unexpected_error_is_an_apology_and_a_traceback(discord, desk, here, caplog):
    async def reply():
        raise KeyError("secret")

    desk.reply = reply
    assert (await discord.slash("list", **here)).text == interactions.APOLOGY
    assert "KeyError: 'secret'" in caplog.text


async def test_an_attachment_is_fetched_unless_too_big(discord, desk, here):
    big, small = File("big.csv", bytes(MAX_FILE_BYTES + 1)), File("lab.csv", "Zoë".encode())
    assert "limit of 5 MB" in (await discord.slash("import", {"file": big}, **here)).text
    assert ("GET", "/attachments/{id}") not in discord.requests
    await discord.slash("import", {"file": small}, **here)
    discord.absent = {"/attachments/{id}"}
    assert "attach it again" in (await discord.slash("import", {"file": small}, **here)).text
    assert [(r.call, r.file) for r in desk.requests] == [(Call("import"), small)]


async def test_completions_are_the_desks_within_discords_limits(discord, desk, here, lab, ann):
    desk.names = ["x" * 101, "", "Lan 0", *(f"Lan {n}" for n in range(30))]
    assert await discord.autocomplete("unfollow", "La", **here) == [f"Lan {n}" for n in range(25)]
    await discord.autocomplete("unfollow", "", me=True, **here)
    assert desk.completions == [
        ("unfollow", "La", f"discord:{lab}"),
        ("unfollow", "", f"discord:{discord.direct_channel(ann)}"),
    ]


async def test_a_stuck_or_broken_completion_offers_nothing(discord, desk, here, monkeypatch):
    async def broken():
        raise KeyError

    monkeypatch.setattr(interactions, "SUGGEST_SECONDS", 0.05)
    for desk.names in (asyncio.Event().wait, broken):
        assert await discord.autocomplete("follow", "La", **here) == []


async def test_the_message_menu_previews_each_paper_once(discord, desk, here, ann):
    text = "<https://arxiv.org/pdf/2611.00001> arxiv.org/abs/2611.00001 arxiv.org/abs/2611.99999"
    message = discord.say(text, embeds=[{"url": "https://arxiv.org/abs/2611.00002v2"}], **here)
    desk.reply = Reply(data={"id": "2611.00001"})
    answer = await discord.use_menu(message, user=ann)
    assert [(request.call.command, request.user) for request in desk.requests] == [("paper", ann)]
    links = ["https://arxiv.org/abs/2611.00001", "https://arxiv.org/abs/2611.00002v2"]
    assert answer.messages[0].links == links
    assert "Nothing could be found for 2611.99999" in answer.text
    assert "no arXiv link" in (await discord.use_menu(discord.say("Hi", **here), user=ann)).text


async def test_a_refused_preview_says_why(discord, desk, here, ann):
    desk.reply = Reply((note("Too many."),), exit_status=2)
    answer = await discord.use_menu(discord.say("arxiv.org/abs/2611.00001", **here), user=ann)
    assert answer.text == "Too many."


async def test_a_member_who_may_only_read_cannot_share(discord, desk, lab, ann):
    desk.reply = Reply((note("A paper"),), public=True)
    discord.readers.add(ann)
    for channel in (lab, discord.add_thread("side", lab)):
        answer = await discord.command("paper 2611.00001", channel=channel, user=ann)
        assert "nothing was shared" in answer.text
        assert discord.messages(channel) == []


async def test_a_forwarded_message_is_previewed(discord, desk, here, ann):
    desk.reply = Reply(data={"id": "2611.00001"})
    forward = discord.forward(discord.say("arxiv.org/abs/2611.00001", **here), **here)
    assert "A paper" in (await discord.use_menu(forward, user=ann)).text


async def test_choosing_from_a_menu_runs_its_call_like_a_button(discord, desk, here, ann):
    desk.reply = Reply((full(1), full(2)))
    await discord.press(await discord.slash("list", **here), "Less", nth=1, user=ann)
    chosen = desk.requests[-1]
    assert (chosen.call, chosen.pressed) == (Call.of("like", id="2611.00002", less=True), True)
    assert discord.refusals == []


async def test_a_late_answer_replaces_the_reason_for_the_wait(discord, desk, here):
    ready = asyncio.Event()

    async def slowly():
        await desk.requests[0].waiting("arXiv is slow.")
        await desk.requests[0].waiting("It is still slow.")
        await ready.wait()
        return Reply((note("A paper"),))

    desk.reply = slowly
    answer = await discord.command("paper 2611.00001", wait=False, **here)
    await discord.wait_for(lambda: answer.text == "arXiv is slow…")
    answer.started -= 13 * 60
    ready.set()
    await discord.wait_for(lambda: answer.complete)
    assert (answer.text, answer.private, discord.refusals) == ("A paper", True, [])


async def test_an_answer_that_never_comes_is_given_up_in_words(discord, desk, here, monkeypatch):
    monkeypatch.setattr(interactions, "ANSWER_SECONDS", 0.01)
    desk.reply = asyncio.Event().wait
    assert "No answer was ready" in (await discord.command("list", **here)).text
