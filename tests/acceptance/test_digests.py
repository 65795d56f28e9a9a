"""What a channel receives from a real `byline run`."""

from dataclasses import replace

from tests.people import made_up_names

HOSTILE = "<!channel> @everyone *x*"


async def test_a_scheduled_digest_of_80_papers_arrives_whole_and_only_once(site):
    await site.start()
    await site.both(lambda room: room.ask("follow Ada Quill --anyone"))
    crowd = made_up_names(2999)
    crowd.insert(2500, "Ada Quill")
    huge = site.paper(", ".join(crowd))
    hostile = site.paper("Ada Quill", title=HOSTILE, abstract="We ping <@123> and <!here> @here.")
    papers = [huge, hostile, *(site.paper("Bo Fenn, Ada Quill") for _ in range(78))]

    await site.announce(*papers)
    assert not any(room.showing(huge.id) for room in site.rooms), "it is not yet due"
    await site.pass_slot()

    for room in site.rooms:
        assert [len(room.showing(paper.id)) for paper in papers] == [1] * 80
        assert f"Ada Quill · {huge.id}" in room.showing(huge.id)[0].text
        assert HOSTILE in room.showing(hostile.id)[0].text
        assert room.chat.pings == []
    first, *rest = [message for message in site.slack.messages() if "Tidal" in message.text]
    assert {message.thread for message in rest} == {first.id}

    before = [len(room.messages()) for room in site.rooms]
    await site.restart()
    await site.announce()  # the same papers are listed again
    await site.pass_slot()
    assert [len(room.messages()) for room in site.rooms] == before


async def test_a_revision_says_what_changed_and_an_author_is_congratulated(site):
    old = site.earlier("Ada Quill, Bo Fenn", title="Tidal caches")
    await site.start()
    await site.both(lambda room: room.ask("follow Ada Quill --this-is-me"))
    revised = replace(
        old,
        version=2,
        title="Tidal caches, revisited",
        author_line="Ada Quill, Bo Fenn, Cy Marsh",
        abstract="Caches drift. We prove that they also ebb.",
        comments="Accepted at ICML 2026",
    )
    await site.announce(revised)
    await site.pass_slot()
    assert [room.chat.pings for room in site.rooms] == [[], []], "a revision mentions nobody"

    async def compare(room):
        digest = await room.posted(old.id)
        for change in ("accepted at ICML 2026", "retitled", "added Cy Marsh"):
            assert change in digest.text
        answer = await room.press(digest, "What changed", user=room.member)
        assert answer.private
        assert "v1 → v2" in answer.text
        return answer.messages[0].body

    slack, discord = await site.both(compare)
    spans = slack["blocks"][0]["elements"][0]["elements"]
    assert {"type": "text", "text": "show", "style": {"strike": True}} in spans
    assert {"type": "text", "text": "prove", "style": {"bold": True}} in spans
    assert "~~show~~ **prove**" in discord["embeds"][0]["description"]

    new = site.paper("Bo Fenn, Ada Quill")
    await site.announce(new)
    await site.pass_slot()
    for room in site.rooms:
        assert "Congratulations" in (await room.posted(new.id)).text
        assert room.chat.pings == [room.admin]
