"""Getting the right people onto a list, with a real `byline run`."""

from tests.people import PHYSICS, VISION, made_up_names


async def test_choose_ask_answer_and_learn(site):
    for person in (VISION, PHYSICS) * 4:
        site.earlier(**person)
    await site.start()

    async def choose(room):
        question = await room.ask("follow Wei Wang")
        assert "WHICH WEI WANG DO YOU MEAN?" in question.text
        vision, physics = (question.text.index(name) for name in ("Ines Ortolan", "Oskar Vint"))
        chosen = await room.press(question, "This one", nth=int(physics < vision))
        taken, _, offered = chosen.text.partition("Oskar Vint")
        assert VISION["title"] in taken
        assert PHYSICS["title"] not in taken and PHYSICS["title"] in offered
        await room.ask("settings --questions here")

    await site.both(choose)
    moved = {"authors": "Wei Wang, Lu Orrery, Pia Ashgrove", "categories": ("cs.CV",)}
    his, namesakes, doubtful = site.paper(**VISION), site.paper(**PHYSICS), site.paper(**moved)
    await site.announce(his, namesakes, doubtful)
    await site.pass_slot()

    async def answer(room):
        digest = await room.posted(doubtful.id)
        sure, _, asked = digest.text.partition("IS THIS YOUR WEI WANG?")
        assert his.id in sure
        assert doubtful.id in asked
        assert namesakes.id not in digest.text
        assert "1 paper skipped" in digest.text
        assert namesakes.id in (await room.press(digest, "Review")).text
        assert f"{doubtful.id} is by Wei Wang" in (await room.press(digest, "Yes")).text

    await site.both(answer)
    next_one = site.paper(**moved)
    await site.announce(next_one)
    await site.pass_slot()
    for room in site.rooms:
        digest = await room.posted(next_one.id)
        assert "1 new" in digest.text
        assert "IS THIS YOUR" not in digest.text


async def test_300_names_are_imported_and_exported(site):
    names = made_up_names(300)
    back_catalogue = site.earlier(names[0])
    await site.start()
    site.arxiv.fail("api", hang=True, times=None)  # an import does not wait for history
    file = ("lab.txt", "\n".join([*names, "Stanford University"]).encode())

    async def move_in_and_out(room):
        answer = await room.ask("import --group Our lab", file=file)
        assert "Added 300" in answer.text
        assert "line 301: Stanford University" in answer.text
        assert "Already followed 300" in (await room.ask("import", file=file)).text
        [announcement] = room.messages()
        assert "and 295 more" in announcement.text
        listed = await room.ask("list")
        assert "Page 2 of 8" in (await room.press(listed, "Next")).text

        [exported] = (await room.ask("export")).files
        assert all(name.encode() in exported.content for name in names)
        other = room.chat.add_channel("other")
        await room.ask("import", file=exported, channel=other)
        assert (await room.ask("export", channel=other)).files == [exported]

    async def take_coauthors(room):
        offer = await room.ask("import percy-liang --me", user=room.member)
        assert "Added 8" in (await room.press(offer, "Follow them", user=room.member)).text
        assert "9 authors" in (await room.ask("list --me", user=room.member)).text

    await site.both(move_in_and_out)
    await site.both(take_coauthors)
    site.arxiv.heal()
    new = site.paper(f"{names[0]}, {names[299]}")
    await site.announce(new)
    await site.pass_slot()
    for room in site.rooms:
        assert "Our lab" in (await room.posted(new.id)).text
        assert room.showing(back_catalogue.id) == []
