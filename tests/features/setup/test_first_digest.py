"""The setup dialog's answers, and the digest that follows them."""

from datetime import timedelta

import pytest

from bot.chat import dialogs
from bot.commands.task_context import TaskContext
from bot.digests.composer import Composer
from bot.features.channel.skipping import hold_since
from bot.features.setup import first_digest
from bot.messages import Call, Fault, File, SendError
from storage.follows import destinations
from tests.features.taste.shelf import SUBJECTS, Shelf
from tests.lab import CHANNEL, paper, text_of
from tests.support import both_engines


async def submit(lab, file=None, **answers):
    return await lab.say(Call.of("start", **{"hour": "08:00"} | answers), user="U1", file=file)


async def later(lab, minutes=2):
    """Two rounds of the service, since a first digest is released in one and sent in the next."""
    for _ in range(2):
        await lab.clock.sleep(minutes * 60)
        await lab.tick()


async def release(lab):
    await first_digest.release(TaskContext(lab.resources, lab.outbox, timedelta(days=180)), CHANNEL)


async def followed(lab):
    return {f["name"]: f.get("categories") for f in (await lab.ask("list")).data["follows"]}


@both_engines
async def test_the_first_digest_is_the_fortnights_best_and_none_of_it_comes_again(lab):
    shelf = Shelf()
    await lab.feed(too_old := paper(900))
    await lab.clock.sleep(timedelta(days=15).total_seconds())
    theirs, day = paper(901, title="Ebbing"), {s: shelf.some(s, 12) for s in SUBJECTS}
    await lab.feed(theirs, *(one for some in day.values() for one in some))
    await lab.harvest()
    said = await submit(lab, people="Ada Quill\nCy Marsh", interests="gambit", zone="Asia/Tokyo")
    assert "Schedule: daily 08:00 (Asia/Tokyo)." in said
    await later(lab)
    shown = lab.chat.ids()
    assert shown[0] == theirs.id
    assert too_old.id not in shown
    assert set(shown[1:11]) <= {one.id for one in day["chess"]}
    assert len(shown) <= 21
    await later(lab, 24 * 60)
    assert lab.chat.ids() == shown
    assert {id for id, _, _ in await lab.digest("--since 30d")}.isdisjoint(shown)


@both_engines
async def test_it_waits_for_the_first_harvest_and_then_chooses_the_categories(lab):
    lab.arxiv.publish(paper(1, title="Waggle dances", categories=("q-bio.PE",)), paper(2))
    assert "have 0 of 8 days" in await submit(lab, interests="I study waggle dances")
    await release(lab)
    await lab.deliver_notices(CHANNEL)
    assert "reading arXiv for the first time" in text_of(lab.chat.cards())
    assert lab.chat.ids() == []
    await lab.harvest()
    await later(lab)
    assert lab.chat.ids()[0] == paper(1).id
    assert await followed(lab) == {"waggle dances": ["q-bio.PE"]}
    assert "from q-bio.PE (evolution and populations)" in text_of(lab.chat.cards())


async def test_a_failed_post_brings_no_second_catch_up(offline_lab):
    lab = offline_lab
    await lab.feed(*Shelf().some("bees", 50))
    await submit(lab, interests="cs.LG")
    lab.chat.faults.append(SendError(Fault.LATER, "Busy."))
    for _ in range(3):
        await later(lab, 30)
    assert len(lab.chat.ids()) == 20


async def test_an_empty_fortnight_is_said_once(offline_lab):
    await submit(offline_lab, people="Ada Quill")
    for _ in range(2):
        await later(offline_lab)
    assert text_of(offline_lab.chat.cards()).count("No recent paper matches") == 1


@pytest.mark.parametrize(
    ("interests", "follows"),
    [
        ("algebraic geometry", {"math.AG": ["math.AG"]}),
        ("cs.CL cs.LG", {"cs.CL, cs.LG": ["cs.CL", "cs.LG"]}),
        ("NLP and robotics", {"cs.CL, cs.RO": ["cs.CL", "cs.RO"]}),
        ("speech and audio", {"eess.AS": ["eess.AS"]}),
        ("cs.CL, multilingual evaluation", {"multilingual evaluation": ["cs.CL"]}),
        ("optics, but only of glass", {"optics, but only of glass": None}),
    ],
)
async def test_interests_are_categories_or_a_description(offline_lab, interests, follows):
    await submit(offline_lab, interests=interests)
    assert await followed(offline_lab) == follows


async def test_a_bad_part_is_named_and_the_others_are_kept(offline_lab):
    lab = offline_lab
    await lab.say("schedule weekly fri 17:00 Europe/Berlin")
    said = await submit(lab, File("a.html", b"<html>"), people="Ada Quill", zone="Europe/Berln")
    assert "Did you mean Europe/Berlin?" in said
    assert "Nobody was followed from that. That is HTML" in said
    assert "Schedule: weekly fri 08:00 (Europe/Berlin)." in said
    assert await followed(lab) == {"Ada Quill": None}


async def test_it_needs_the_right_to_edit_and_something_to_follow(offline_lab):
    lab, call = offline_lab, Call.of("start", people="Ada Quill", hour="08:00")
    assert "nothing was changed" in await lab.say(call, user="U1", guest=True)
    assert "Give some people" in await submit(lab)
    assert await lab.database.read(destinations.get, CHANNEL) is None


@both_engines
async def test_the_same_answers_again_post_nothing_more(offline_lab):
    lab = offline_lab
    await lab.feed(*Shelf().some("bees", 50))
    await submit(lab, interests="cs.LG")
    await release(lab)
    for _ in range(2):  # while the first digest is due, and after it
        assert "Nothing was added" in await submit(lab, interests="cs.LG")
        await later(lab)
        assert len(lab.chat.ids()) == 20


@both_engines
async def test_one_asked_for_while_another_is_composed_comes_next(offline_lab, monkeypatch):
    lab, compose = offline_lab, Composer.compose
    await lab.feed(paper(1, authors="Ada Quill"), paper(2, authors="Cy Marsh"))
    await submit(lab, people="Ada Quill")
    await release(lab)

    async def overtaken(self, destination, since, commit):
        def late(tx, *drafted):
            first_digest._release(tx, destination, "again", [], lab.clock.now())
            commit(tx, *drafted)

        await lab.database.write(destinations.choose, CHANNEL, first_digest.ASKED, "again")
        lab.clock.advance(seconds=1)
        return await compose(self, destination, since, late)

    with monkeypatch.context() as patch:
        patch.setattr(Composer, "compose", overtaken)
        await lab.digest_sender.deliver(CHANNEL, on_schedule=True)
    await lab.say("follow Cy Marsh")
    await later(lab)
    assert lab.chat.ids() == [paper(1).id, paper(2).id]


@both_engines
@pytest.mark.parametrize(("resume", "shown"), [("resume", 1), ("resume --skip", 0)])
async def test_a_pause_keeps_it_unless_papers_are_skipped(offline_lab, resume, shown):
    lab = offline_lab
    await lab.feed(paper(1))
    await lab.say("pause")
    assert "paused" in await submit(lab, people="Ada Quill")
    await later(lab)
    assert lab.chat.ids() == []
    await lab.say(resume)
    await later(lab, 24 * 60)
    assert len(lab.chat.ids()) == shown


@both_engines
@pytest.mark.parametrize("in_the_backup", [True, False])
async def test_it_does_not_reach_back_past_a_restore(offline_lab, in_the_backup):
    lab = offline_lab
    await lab.say("follow Ada Quill")
    await lab.feed(paper(1))
    if in_the_backup:
        await submit(lab, people="Cy Marsh")
        await release(lab)
    await lab.database.write(hold_since, lab.clock.now(), {CHANNEL}, lab.clock.now())
    if not in_the_backup:
        await submit(lab, people="Cy Marsh")
    await later(lab)
    assert await lab.digest() == []
    assert lab.chat.ids() == []


async def test_the_dialog_as_it_opens_sets_only_a_new_lists_zone(offline_lab):
    lab, dialog = offline_lab, dialogs.opened_by(Call("setup"), pressed=False, zone="Asia/Tokyo")
    untouched = {field.name: " ".join(field.initial) for field in dialog.fields}
    call = dialogs.filled(dialog.call, untouched | {"people": "Ada Quill"})
    assert "daily 09:00 (Asia/Tokyo)" in await lab.say(call, user="U1")
    for when in ("weekdays 17:30", "instant"):
        await lab.say(f"schedule {when} Europe/Berlin")
        before = await lab.say("schedule")
        assert f"{when} (Europe/Berlin)" in await lab.say(call, user="U2")
        assert await lab.say("schedule") == before


async def test_a_comma_parts_two_full_names_and_nothing_else(offline_lab):
    typed = "Ada Quill, Bo Fenn\nCy Marsh, Harbour University\nReed, Di"
    await submit(offline_lab, people=typed)
    assert set(await followed(offline_lab)) == {"Ada Quill", "Bo Fenn", "Cy Marsh", "Di Reed"}
