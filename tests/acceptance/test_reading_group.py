"""A reading group's week in both chats, with a real `byline run` that is killed at each step."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from storage.features import reading_groups
from storage.outbox import notices

HEADLINES = ("Reading queue", "Ballot for", "Next paper, for", "Reminder:")


def headed(room, headline):
    return [message for message in room.messages() if message.text.startswith(headline)]


async def shows(room, headline, text=""):
    await room.chat.wait_for(lambda: any(text in m.text for m in headed(room, headline)))
    return headed(room, headline)[0]


async def meet_in(site, **period):
    """In place of waiting for days: the meeting comes nearer."""

    def write(tx):
        now = datetime.now(UTC)
        for room in site.rooms:
            group = reading_groups.group_of(tx, f"{room.platform}:{room.channel}")
            reading_groups.save(tx, replace(group, meets_at=now + timedelta(**period), due=now))

    await site.database.write(write)


async def killed_at(site, headline, **period):
    """The platform has taken the step's message, and Byline dies without having heard so."""
    await site.until(lambda tx: not notices.count_pending(tx))
    for room in site.rooms:
        room.chat.fail_next("lost")
    await meet_in(site, **period)
    await site.both(lambda room: shows(room, headline))
    await site.kill()
    assert await site.database.read(notices.count_pending)


async def test_three_members_queue_and_vote_and_a_meeting_runs_from_ballot_to_read(site):
    neap = site.earlier("Ada Quill", title="Neap tides <!channel> @everyone")
    spring = site.earlier("Bo Fenn", title="Spring tides")
    phonon = site.earlier("Cy Marsh", title="Phonon drag")
    site.discord.chat.nonce_seconds = 0  # so that only the channel's history prevents a repeat
    members = {
        room.platform: [room.member, room.chat.add_user("cy"), room.chat.add_user("di")]
        for room in site.rooms
    }
    others = {room.platform: room.chat.add_channel("other") for room in site.rooms}
    await site.start()

    async def queue(room):
        await room.ask("settings --editors admins")
        await room.ask(f"meeting {datetime.now(UTC) + timedelta(days=5):%a} 15:00 UTC")
        for member, paper in zip(members[room.platform], (neap, spring, phonon), strict=True):
            assert (await room.ask(f"queue {paper.id}", user=member)).private
        await room.ask(f"vote {neap.id}", user=room.member)
        await shows(room, "Reading queue", "1 vote")

    async def vote(room):
        ballot = await shows(room, "Ballot for")
        bob, cy, di = members[room.platform]
        await room.press(ballot, "I'll present", user=cy, nth=1)
        for member in (bob, cy, di, di):
            await room.ask("vote spring", user=member)
        await shows(room, "Ballot for", "3 votes")
        assert room.chat.pings == []

    async def look_back(room):
        await room.chat.wait_for(lambda: spring.title not in headed(room, "Ballot for")[0].text)
        assert [len(headed(room, headline)) for headline in HEADLINES] == [1, 1, 1, 1]
        assert all(spring.title in headed(room, headline)[0].text for headline in HEADLINES[2:])
        assert [members[room.platform][1] in ping for ping in room.chat.pings] == [True, True]
        assert spring.title in (await room.ask("history", user=room.member)).text
        waiting = (await room.ask("queue", user=room.member)).text
        assert [paper.id in waiting for paper in (neap, spring, phonon)] == [True, False, True]
        other = others[room.platform]
        assert "empty" in (await room.ask("queue", channel=other)).text
        assert "Nothing was posted" in (await room.ask("history", channel=other)).text
        assert room.messages(other) == []

    await site.both(queue)
    await killed_at(site, "Ballot for", hours=40)
    await site.restart()
    await site.both(vote)
    await killed_at(site, "Next paper, for", hours=20)
    await site.restart()
    await killed_at(site, "Reminder:", minutes=50)
    await meet_in(site, hours=-2)
    await site.restart()
    await site.both(look_back)
    await site.until(lambda tx: not notices.count_pending(tx))
    assert [len(headed(room, "Reminder:")) for room in site.rooms] == [1, 1]
