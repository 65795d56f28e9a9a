import errno
from datetime import UTC, datetime

import pytest

from storage.follows import destinations
from storage.papers import baseline, papers
from tests.lab import CHANNEL, Lab, paper, text_of
from tests.support import both_engines

pytestmark = both_engines


@pytest.mark.parametrize(
    ("start", "when"),
    [
        (datetime(2026, 10, 31, 12, tzinfo=UTC), "daily 01:30 America/New_York"),
        (datetime(2027, 3, 13, 12, tzinfo=UTC), "daily 02:30 America/New_York"),
        (datetime(2027, 3, 27, 12, tzinfo=UTC), "daily 00:00 Europe/Berlin"),
    ],
)
async def test_one_digest_a_day_across_daylight_saving(offline_lab, start, when):
    lab = offline_lab
    lab.clock.time = start
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask(f"schedule {when}")
    for hour in range(1, 49):
        await lab.feed(paper(hour))
        await lab.tick()
        lab.clock.advance(hours=1)
    assert sum("of" not in p.headline or "(1 of" in p.headline for _, p in lab.chat.posts) == 2


async def test_a_late_digest_is_posted_once_even_after_a_restart(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("schedule daily 07:00 Europe/Lisbon")
    await lab.feed(paper(1))
    lab.clock.time = datetime(2026, 11, 8, 8, 2, tzinfo=UTC)
    await lab.tick()
    await lab.feed(paper(2))
    lab.clock.advance(minutes=28)
    await Lab(lab.database, lab.clock, lab.arxiv, offline=True, chat=lab.chat).tick()
    assert lab.chat.ids() == ["2611.00001"]


async def test_an_empty_slot_passes_and_the_weekend_comes_on_monday(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("schedule weekdays 01:05")
    for day, expected in ((6, 0), (7, 0), (8, 0), (9, 3)):
        lab.clock.time = datetime(2026, 11, day, 1, 6, tzinfo=UTC)
        await lab.tick()
        assert len(lab.chat.ids()) == expected
        await lab.feed(paper(day))


async def test_arxiv_is_polled_at_start_and_then_four_times_a_day(lab):
    for _ in range(48):
        await lab.tick()
        lab.clock.advance(minutes=30)
    first_days = [r for r in lab.arxiv.requests_to("oai") if r.params["from"] == "2026-10-28"]
    assert len(first_days) == 1 + 4


async def test_an_instant_channel_gets_one_digest_for_a_harvest(lab):
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("schedule instant")
    lab.arxiv.page_size = 1
    lab.arxiv.publish(paper(1), paper(2), paper(3))
    await lab.tick()
    await lab.tick()
    assert (len(lab.chat.posts), len(lab.chat.ids())) == (1, 3)


async def test_a_paused_channel_keeps_its_backlog_and_can_skip_it(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("pause")
    await lab.feed(paper(1), paper(2))
    lab.clock.advance(days=14)
    await lab.tick()
    reply = await lab.ask("resume")
    assert "2 papers waiting" in text_of(reply.cards)
    await lab.tick()
    await lab.press(reply.cards, "Skip them")
    await lab.feed(paper(3))
    lab.clock.advance(days=1)
    await lab.tick()
    assert lab.chat.ids() == ["2611.00003"]


@pytest.mark.parametrize(("status", "told_at_once"), [(503, 0), (403, 1)])
async def test_the_operator_hears_once_of_a_lasting_fault(lab, status, told_at_once):
    lab.arxiv.fail(status=status, times=None)
    await lab.tick()
    assert len(lab.chat.cards("COPS")) == told_at_once
    for _ in range(3):
        lab.clock.advance(hours=13)
        await lab.tick()
    assert len(lab.chat.cards("COPS")) == 1
    assert "(over a day)" in await lab.say("status")


async def test_an_imports_history_is_fetched_in_batches_after_a_restart(lab):
    lab.arxiv.publish(paper(1, authors="Zoë Marén, Bo Fenn"))
    await lab.harvest()
    lab.arxiv.requests.clear()
    names = ["Zoë Marén", *(f"Ann {surname}son" for surname in "BCDFGHJKL")]
    await lab.ask("import " + "; ".join(names))
    assert lab.arxiv.requests == []
    restarted = Lab(lab.database, lab.clock, lab.arxiv)
    await restarted.tick()
    await restarted.tick()
    await restarted.close()
    assert len(lab.arxiv.requests_to("api")) == 2


async def test_retention_keeps_what_matched_or_was_looked_up_and_the_baseline(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    listed = [paper(1), paper(2, authors="Cy Moss"), paper(3, authors="Cy Moss", title="Ebbing")]
    ids = [p.id for p in listed]
    await lab.feed(*listed)
    await lab.ask("paper 2611.00002")
    for days, kept in ((179, ids), (2, ids[:2])):
        lab.clock.advance(days=days)
        await lab.tick()
        assert list(await lab.database.read(papers.latest, ids)) == kept
    assert len(await lab.database.read(baseline.of, ids)) == 3
    assert "Nothing found" in await lab.say("search ebbing moss 003")


@pytest.mark.parametrize("comes_back", [True, False])
async def test_a_removed_workspace_is_deleted_after_the_grace_period(offline_lab, comes_back):
    lab = offline_lab
    await lab.ask("follow Ada Quill", user="U1", workspace="T1")
    await lab.ask("follow Ada Quill", "slack:C2", user="U2", workspace="T2")
    await lab.desk.set_installed("slack", "T1", False)
    lab.clock.advance(days=29)
    await lab.tick()
    await lab.desk.set_installed("slack", "T1", comes_back)
    lab.clock.advance(days=2)
    await lab.tick()
    left = {destination.address for destination in await lab.database.read(destinations.everyone)}
    assert left == ({CHANNEL, "slack:C2"} if comes_back else {"slack:C2"})


async def test_a_poll_that_cannot_be_stored_does_not_hammer_arxiv(lab, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    lab.arxiv.publish(paper(1))
    monkeypatch.setattr(baseline, "advance", full)
    for _ in range(15):
        await lab.tick()
        lab.clock.advance(seconds=6)
    assert len(lab.arxiv.requests_to("oai")) == 7 + 5  # the past days once, and today five times
    assert "No space left" in caplog.text
    assert "Traceback" not in caplog.text
    monkeypatch.undo()
    lab.clock.advance(minutes=15)
    await lab.tick()
    assert len(await lab.database.read(baseline.of, ["2611.00001"])) == 1
