"""The chooser: skipping, what an option shows, who was not chosen, and a group's members."""

from datetime import date

from bot.papers.citation_counts import CACHED_FIGURES, Figures
from storage.follows import follows
from storage.papers import papers
from tests.lab import CHANNEL, paper, text_of
from tests.people import PHYSICS, VISION
from tests.support import both_engines

ANN = {"user": "U1"}
IN_VISION, IN_PHYSICS = (tuple(f"{month}.0000{n}" for n in range(1, 5)) for month in (2605, 2606))


async def choose(lab, reply, coauthor, label="This one"):
    return await lab.press([card for card in reply.cards if coauthor in card.title], label, **ANN)


async def unchosen(lab):
    [follow] = await lab.database.read(follows.of, CHANNEL)
    return follow.wish.unchosen


@both_engines
async def test_each_name_is_skipped_once_and_can_still_be_chosen(lab, namesakes):
    names = ["Wei Wang", "Yang Liu", "Lei Li", "Jing Zhang"]
    for number, name in enumerate(names[1:] * 2, 1):
        one = paper(f"2607.0000{number}", authors=name, categories=("hep-th",), abstract="")
        lab.arxiv.publish(one, day=date(2026, 7, 1))
    await lab.ask(f"follow {'; '.join(names)}", **ANN)
    for name in names:
        reply = await lab.ask("review --names", **ANN)
        assert f"WHICH {name.upper()}" in text_of(reply.cards)
        reply = await lab.press(reply.cards, "Skip", **ANN)
    assert f"No name needs a choice.\nSkipped: {'; '.join(names)}." in text_of(reply.cards)
    assert "a choice" not in await lab.say("review")
    chosen = await choose(lab, await lab.press(reply.cards, "Wei Wang", **ANN), "Ortolan")
    assert "a choice" not in text_of(chosen.cards)
    assert "Skipped: Yang Liu;" in await lab.say("review --names")


async def test_only_an_editor_skips(lab, namesakes):
    await lab.ask("follow Wei Wang")
    await lab.ask("settings --editors admins")
    assert (await lab.ask("review --skip Wei Wang", **ANN)).exit_status == 2
    assert "WHICH WEI WANG" in await lab.say("review --names")


async def test_an_option_shows_its_institution_and_its_best_known_paper(offline_lab):
    lab, his = offline_lab, VISION | {"authors": "Wei Wang (Tide University), Ines Ortolan"}
    earlier = [
        paper("2605.00001", **his | {"title": "Cited"}),
        paper("2605.00002", **his | {"title": "Published"}, journal_ref="J. Tides 1 (2026)"),
        paper("2605.00003", **his),
        paper("2606.00001", **PHYSICS),
    ]
    await lab.feed(*((one, "new") for one in earlier))
    assert "Tide University\n3 papers, such as Published" in await lab.say("follow Wei Wang")
    counts = {"2605.00001": Figures("OpenAlex", citations=40)}
    await lab.database.write(CACHED_FIGURES.put, counts, lab.clock.now())
    assert "such as Cited (40 citations)" in await lab.say("follow Wei Wang")
    await lab.database.write(papers.set_retracted, {"2605.00001": True})
    assert "such as Retracted: Cited" in await lab.say("follow Wei Wang")


@both_engines
async def test_those_not_chosen_are_recorded_until_that_is_taken_back(lab, namesakes):
    question = await lab.ask("follow Wei Wang", **ANN)
    assert await unchosen(lab) == ()
    await choose(lab, question, "Ortolan")
    assert await unchosen(lab) == IN_PHYSICS
    chosen = await choose(lab, question, "Vint")
    assert await unchosen(lab) == IN_VISION
    await choose(lab, chosen, "Ortolan", "This one too")
    assert await unchosen(lab) == ()
    await choose(lab, question, "Ortolan")
    await lab.ask("follow Wei Wang --reset", **ANN)
    assert await unchosen(lab) == ()


async def test_an_export_carries_who_was_not_chosen(lab, namesakes):
    await choose(lab, await lab.ask("follow Wei Wang", **ANN), "Ortolan")
    exported = (await lab.ask("export")).file
    await lab.ask("forget --yes")
    await lab.ask("import", file=exported)
    assert await unchosen(lab) == IN_PHYSICS
    assert (await lab.ask("export")).file == exported
