"""What people do in chat, with a real `byline run`."""

from pybtex.database import parse_string

from tests.standins.slack import ACK_SECONDS


async def test_a_member_follows_reads_looks_up_and_unfollows(site):
    old = site.earlier("Ada Quill, Bo Fenn", title="Quiet graphs")
    unseen = site.earlier("Cy Marsh", title="Phonon drag in thin films")
    await site.start()

    async def subscribe(room):
        if room.platform == "discord":
            await room.ask("settings --editors everyone")
        answer = await room.ask("follow Ada Quill", user=room.member)
        assert answer.private
        assert all(part in answer.text for part in ("Quiet graphs", "Next digest"))
        assert room.messages()[-1].text == "Following Ada Quill. Changed by bob."
        await room.ask("follow Bo Fenn --me", user=room.member)
        assert "Bo Fenn" not in room.text()

    await site.both(subscribe)
    hers = site.paper("Ada Quill, Bo Fenn")
    await site.announce(hers)
    await site.pass_slot()
    await site.restart()

    async def read(room):
        digest = await room.posted(hers.id)
        shown = digest.text
        assert f"https://arxiv.org/pdf/{hers.id}v1" in shown
        entry = (await room.press(digest, "BibTeX", user=room.member)).text
        [parsed] = parse_string(entry, "bibtex").entries.values()
        assert parsed.fields["eprint"] == hers.id
        card = await room.press(digest, "Abstract", user=room.member)
        assert card.private
        assert hers.abstract in card.text
        await room.press(card, "Share to channel", user=room.member)
        assert [message.text for message in room.showing(hers.id)][:-1] == [shown]

    async def look_up(room):
        for asked, expected in [
            (f"paper {old.id}", old.abstract),
            (f"https://arxiv.org/pdf/{unseen.id}v1", unseen.title),
            ("author Ada Quill", "Bo Fenn (2)"),
            ("search phonon films", unseen.id),
            ('search "drag in thin" -"thick films"', '1 match for “"drag in thin" -"thick films"”'),
        ]:
            answer = await room.ask(asked, user=room.member)
            assert expected in answer.text
            assert answer.private

    async def leave(room):
        direct = room.chat.direct_channel(room.member)
        assert len(room.showing(hers.id, direct)) == 1
        assert "Bo Fenn" in (await room.ask("list", user=room.member, channel=direct)).text
        await room.ask("unfollow Bo Fenn", user=room.member, channel=direct)
        await room.ask("unfollow Ada Quill", user=room.member)
        assert room.messages()[-1].text == "No longer following Ada Quill. Changed by bob."

    for scenario in (read, look_up, leave):
        await site.both(scenario)
    later = site.paper("Ada Quill, Bo Fenn")
    await site.announce(later)
    await site.pass_slot()
    for room in site.rooms:
        assert room.showing(later.id) == []
        assert room.showing(later.id, room.chat.direct_channel(room.member)) == []
    assert "warning" not in site.log.read_text(encoding="utf-8")


async def test_rights_tenants_and_a_hanging_arxiv(site):
    old = site.earlier("Ada Quill, Bo Fenn", title="Quiet graphs")
    slow = site.earlier("Cy Marsh", title="Phonon drag")
    await site.start()

    async def refuse(room):
        if room.platform == "slack":
            await room.ask("settings --editors admins")
        await room.ask("follow Ada Quill")
        before = room.text()
        card = await room.ask(f"paper {old.id}", user=room.member)
        for answer in [
            await room.ask("follow Cy Marsh", user=room.member),
            await room.ask("unfollow Ada Quill", user=room.member),
            await room.ask("settings --editors everyone", user=room.member),
            await room.press(card, "Follow Bo Fenn", user=room.member),
        ]:
            assert "nothing was changed" in answer.text
        assert (await room.ask("list", user=room.member)).text.split("\n") == [
            "Following 1 author",
            "Ada Quill",
        ]
        assert room.text() == before

    async def keep_apart(room):
        other = room.chat.add_channel("other")
        assert "Ada Quill" not in (await room.ask("list", channel=other)).text
        assert "not followed" in (await room.ask("unfollow Ada Quill", channel=other)).text
        room.chat.forbid(other)
        assert "I cannot post" in (await room.ask("follow Bo Fenn", channel=other)).text
        assert "Bo Fenn" not in (await room.ask("list")).text

    await site.both(refuse)
    await site.both(keep_apart)
    assert "channel_not_found" in site.slack.chat.refusals.pop()  # how Slack tells of the obstacle
    thread = site.discord.chat.add_thread("reading group", site.discord.channel)
    await site.discord.ask("follow Bo Fenn", channel=thread)
    assert site.discord.text(thread) == "Following Bo Fenn. Changed by ann."
    await complete_and_preview(site, old)

    site.arxiv.fail(hang=True, times=None)
    asked = len(site.arxiv.requests)
    await site.make_poll_due()
    await site.slack.chat.wait_for(lambda: len(site.arxiv.requests) > asked)

    async def ask_meanwhile(room):
        answer = await room.ask(f"paper {slow.id}", wait=False)
        await room.chat.wait_for(lambda: answer.ack_seconds is not None)
        assert answer.ack_seconds < ACK_SECONDS
        assert "1 follow," in (await room.ask("status", user=room.member)).text
        assert answer.text == ""
        return answer

    answers = await site.both(ask_meanwhile)
    site.arxiv.heal()
    await site.slack.chat.wait_for(lambda: all(slow.title in answer.text for answer in answers))


async def complete_and_preview(site, paper):
    slack, discord = site.rooms
    here = {"channel": discord.channel, "user": discord.member}
    assert await discord.chat.autocomplete("follow", "ada q", **here) == ["Ada Quill"]
    # Bo Fenn's papers were only looked up, which a completion must not reveal.
    assert await discord.chat.autocomplete("follow", "bo f", **here) == []
    assert await discord.chat.autocomplete("unfollow", "", **here) == ["Ada Quill"]
    link = f"https://arxiv.org/abs/{paper.id}"
    preview = await discord.chat.use_menu(discord.chat.say(link, **here), user=discord.member)
    assert paper.title in preview.text
    await slack.chat.share(link, channel=slack.channel, user=slack.member)
    [unfurl] = await slack.chat.wait_for(lambda: slack.chat.unfurls)
    assert paper.title in unfurl.text
