"""Choosing, asking and answering on both platforms, with a real `byline run`."""

from storage.upkeep import state
from tests.people import PHYSICS, VISION


async def test_names_are_chosen_and_doubts_answered_in_private(site):
    with_a_common_name = VISION | {"authors": f"{VISION['authors']}, Yang Liu"}
    for subject in (VISION, with_a_common_name, PHYSICS):
        site.earlier(**subject)
    await site.start()

    async def choose(room):
        listed = await room.ask("follow Wei Wang; Ada Quill; Bo Fenn; Cy Marsh")
        assert listed.private and "1 name needs a choice" in listed.text
        question = await room.press(listed, "Choose now")
        assert question.private and "WHICH WEI WANG" in question.text
        assert "Segmenting images" in (await room.press(question, "This one")).text

    await site.both(choose)
    probable = site.paper(**VISION | {"authors": "Wei Wang, Yang Liu"})
    doubtful = site.paper("Lu Orrery, Pia Ashgrove, Wei Wang", categories=("cs.CV",))
    await site.announce(probable, doubtful)
    await site.pass_slot()
    await site.database.write(state.put, "task QUESTIONS", None)
    await site.restart()

    async def answer(room):
        direct = room.chat.direct_channel(room.admin)
        asked = await room.posted(doubtful.id, direct)
        assert f"#{room.channel}" in asked.text
        assert room.showing(doubtful.id) == []
        assert "releases 1 paper" in (await room.press(asked, "Yes")).text
        await room.chat.wait_for(lambda: "Confirmed: by your Wei Wang" in room.text(direct))
        digest = await room.posted(probable.id)
        assert "probably your Wei Wang" in digest.text
        await room.press(digest, "Not them")
        await room.chat.wait_for(lambda: "not by your Wei Wang" in room.text())

    await site.both(answer)
    await site.pass_slot()
    for room in site.rooms:
        assert len(room.showing(doubtful.id)) == 1
