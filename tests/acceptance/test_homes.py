"""What each platform has of its own, against a real `byline run`."""

from dataclasses import replace

from tests.standins.discord_world import FORUM, NEWS, START_THREADS


async def test_slack_has_a_home_tab_a_conversation_and_a_welcome(site):
    room, slack = site.slack, site.slack.chat
    bob, secret = room.member, slack.add_channel("secret", private=True, member=False)
    queued, hidden = site.earlier("Cy Marsh"), site.earlier("Di Fox")
    await site.start()

    for _ in range(2):  # delivered again
        await slack.invite(secret, user=room.admin, event_id="Ev1")
    await slack.wait_for(lambda: room.messages(secret))
    await room.ask(f"queue {hidden.id}", channel=secret)
    assert room.text(secret).count("Hello!") == 1

    assert "You follow nobody yet" in (await slack.write("Hi!", user=bob))[0].text
    assert "Following Bo Fenn" in (await slack.write("follow Bo Fenn", user=bob))[0].text
    assert "Added 1" in (await slack.write("", user=bob, file=("a.txt", b"Eve Stone")))[0].text
    assert "Did you mean follow" in (await slack.write("folow Al", user=bob))[0].text
    for text, more in (("thanks", {}), ("list", {"bot_id": "B1"}), ("list", {"subtype": "x"})):
        assert await slack.write(text, user=bob, wait=False, **more) == []

    slack.add_group("tutors", bob)
    await room.ask("settings --curators @tutors --editors admins")
    assert "Following" in (await room.ask("follow Ada Quill", user=bob)).text
    await room.ask(f"queue {queued.id}")
    home = (await slack.open_home(bob)).text
    assert all(part in home for part in ("Bo Fenn; Eve Stone", "Ada Quill", queued.id))
    assert hidden.id not in home
    assert hidden.id in (await slack.open_home(room.admin)).text
    assert "you voted" in (await slack.press_at_home("Vote", user=bob)).text
    slack.channels[room.channel].people.remove(bob)
    assert "no longer in that" in (await slack.press_at_home("Take back vote", user=bob)).text
    assert slack.pings == []


async def test_an_app_from_the_first_manifest_works_and_doctor_says_what_it_lacks(site):
    assert "Home tab" not in await site.command("doctor")
    site.slack.chat.use_first_manifest()
    await site.start()
    assert "Following" in (await site.slack.ask("follow Ada Quill")).text
    await site.discord.ask("follow Ada Quill")
    site.discord.chat.forbid(site.discord.channel, START_THREADS)
    said = " ".join((await site.command("doctor")).split())
    assert "adds the Home tab" in said
    assert "Create Public Threads" in said


async def test_discord_pings_roles_fills_forums_and_publishes(site):
    room, discord = site.discord, site.discord.chat
    forum, news = discord.add_channel("forum", FORUM), discord.add_channel("news", NEWS)
    role, talk = discord.add_role("astro", room.member), discord.add_thread("talk", forum)
    discord.forbid(news, START_THREADS)
    await site.start()
    values = {"name": "Ada Quill", "anyone": True, "ping": f"<@&{role}>", "forum": True}
    await discord.slash("follow", values, channel=talk, user=room.admin)
    assert "Changed by ann" in room.text(talk)
    await room.ask("follow Ada Quill --anyone --ping astro", channel=news)
    await room.ask("topic cs.CV", channel=news)
    await room.ask("settings --curators astro", channel=news)
    assert "Following" in (await room.ask("follow Bo Fenn", channel=news, user=room.member)).text
    assert discord.pings == []

    first, second = site.paper("Ada Quill"), site.paper("Ada Quill", title=f"<@&{role}> @everyone")
    picks = [site.paper("Cy Marsh", categories=("cs.CV",)) for _ in range(8)]
    await site.announce(first, second, *picks)
    await site.pass_slot()
    _, *posts = discord.posts(forum)
    assert sorted(post.name[-11:-1] for post in posts) == [first.id, second.id]
    assert discord.pings == [f"&{role}"] * 3  # each post, and the digest once
    digest = room.showing(first.id, news)[0]
    assert discord.published[0] is digest
    assert "are below" in digest.text

    await site.announce(replace(first, version=2, title="Ebbing caches"))
    await site.pass_slot()
    [its] = [post for post in discord.posts(forum) if first.id in post.name]
    assert ("Ebbing" in its.history[1].text, len(discord.pings)) == (True, 3)
    assert "Ada Quill" in (await room.ask("list", channel=its.id)).text
