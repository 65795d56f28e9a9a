"""A summary, a question and a mention in both chats, with a model that misbehaves."""

from datetime import UTC, datetime

import pytest

from bot.sources.model import budget
from tests.standins.model import KEY, ModelStandIn
from tests.standins.slack_workspace import BOT_USER

FACT = "Training took nine days on 64 GPUs."
LOUD = "@everyone <!channel> ~look~ at [this](https://example.org)"
GUILD_MESSAGES, MODAL_SUBMIT = 1 << 9, 5


@pytest.fixture
async def model(site):
    async with ModelStandIn() as model:
        site._env |= model.env
        yield model
    assert model.refusals == []
    assert KEY not in site.log.read_text(encoding="utf-8")


async def ask_from_menu(room, digest, question):
    chat = room.chat
    pressed = await room.press(digest, "Ask a question", user=room.member, wait=False)
    await chat.wait_for(lambda: pressed.dialog)
    return await chat.submit(pressed, paste=question)


async def mention(room, digest, question):
    """Returns the answer, once it is in the digest's thread."""
    chat = room.chat
    if room.platform == "slack":
        where = {"channel": room.channel, "thread_ts": digest.id, "user": room.member}
        await chat.event("app_mention", text=f"<@{BOT_USER}> {question}", **where)
    else:
        assert chat.intents & GUILD_MESSAGES
        chat._start_thread(room.channel, digest.id, {"name": "A question"}, [])
        said = chat.say(f"<@{chat.bot['id']}> {question}", channel=digest.id, user=room.member)
        chat.dispatch("MESSAGE_CREATE", said.payload() | {"guild_id": chat.guild})
    await chat.wait_for(lambda: any(question in one.text for one in chat.thread(digest)))
    return chat.thread(digest)[-1]


async def test_both_chats_get_a_summary_an_answer_and_a_reply_in_the_thread(site, model):
    await site.start()
    await site.both(lambda room: room.ask("follow Ada Quill --anyone"))
    hers = site.paper("Ada Quill")
    site.arxiv.add_page(hers, sections={"Setup": FACT})
    model.says = f"Caches ebb, so {LOUD}."
    model.fail_next("throttle")
    await site.announce(hers)
    await site.pass_slot()
    assert len(model.prompts) == 2

    model.says = f'On 64 GPUs, {LOUD}.\n"It took an hour on a laptop."\n"{FACT}"'
    for room in site.rooms:
        digest = await room.posted(hers.id)
        assert f"Caches ebb, so {LOUD}. (AI summary)" in digest.text
        typed = await room.ask(f"ask {hers.id} How many GPUs?", user=room.member)
        chosen = await ask_from_menu(room, digest, "How many GPUs?")
        assert typed.private
        assert chosen.private
        in_thread = await mention(room, digest, "How long did it take?")
        for answer in (typed, chosen, in_thread):
            assert LOUD in answer.text
            assert FACT in answer.text
            assert f"https://arxiv.org/html/{hers.id}v1#S1" in answer.text
            assert "laptop" not in answer.text
        if room.platform == "discord":  # Slack's stand-in shows no link that it was not given
            assert not any("example.org" in link for link in digest.links + in_thread.links)
        assert not room.chat.pings
        model.fail_next("cut")
        assert "could not be checked" in (await room.ask(f"ask {hers.id} Why?")).text
    assert not any(name in "".join(model.prompts) for name in ("bob", "Quill", "papers"))
    assert "tokens used here today" in await site.command("status")


async def test_a_mention_that_discord_delivers_twice_is_answered_or_refused_once(site, model):
    await site.start()
    [room] = [room for room in site.rooms if room.platform == "discord"]
    chat = room.chat
    await room.ask("follow Ada Quill --anyone")
    chat.dispatch("GUILD_CREATE", chat.guild_payload() | {"id": "4242", "channels": []})
    for guild in (chat.guild, "4242"):
        before = len(room.messages())
        said = chat.say(f"<@{chat.bot['id']}> hello", channel=room.channel, user=room.member)
        for _ in range(2):
            chat.dispatch("MESSAGE_CREATE", said.payload() | {"guild_id": guild})
        await chat.wait_for(lambda before=before: len(room.messages()) > before)
        await room.ask("list")
        assert len(room.messages()) == before + 1
    assert "does not serve" in room.text()


async def test_both_chats_get_the_gist_from_a_model_that_hangs(site, model):
    await site.start()
    await site.both(lambda room: room.ask("follow Ada Quill --anyone"))
    model.down = "hang"
    await site.announce(hers := site.paper("Ada Quill"))
    await site.both(lambda room: room.ask("digest", wait=False))
    for room in site.rooms:
        await room.chat.wait_for(lambda room=room: room.showing(hers.id), 120)
        assert "they also ebb" in room.text()
    await site.until(lambda tx: budget.load(tx, datetime.now(UTC)).fault)
    assert "did not answer in time" in await site.command("status")
