"""A service that goes on from a backup: late sources, cut-off messages, pauses and old buttons."""

from contextlib import AsyncExitStack, closing
from datetime import timedelta

import pytest

from bot.commands.task_context import TaskContext
from bot.delivery import notices
from bot.features.channel import held_papers
from bot.features.channel.skipping import hold_since
from bot.features.citations.checking import CitationCheck
from bot.features.journals.polling import poll
from bot.features.questions.weekly import ask
from bot.messages import Fault, SendError, note
from bot.sources.openalex.client import OpenAlex
from bot.sources.semantic_scholar.client import SemanticScholar
from storage.database import Database
from storage.follows import follows
from storage.upkeep import backups
from tests.delivery.test_notices import EditingChat
from tests.features.citations.world import GRAPHS, World, doi
from tests.lab import CHANNEL, Lab, paper, text_of
from tests.standins.openalex import work
from tests.standins.semantic_scholar import KEY, record
from tests.support import both_engines

pytestmark = both_engines

YEAR = timedelta(days=365)


@pytest.fixture
async def back_up(lab, engine, tmp_path, request):
    """Calling it takes a backup, and returns what restores that as a service in the same chat."""
    lab.chat = EditingChat()

    def take():
        backups.back_up(lab.database, tmp_path / "saved.db")
        taken = lab.clock.now()

        def restore():
            url = f"sqlite:///{tmp_path / f'{len(list(tmp_path.iterdir()))}.sqlite'}"
            if engine == "postgres":
                url = request.getfixturevalue("postgres").new_database()
            database = stack.enter_context(closing(Database(url)))
            database.migrate()
            backups.restore(
                tmp_path / "saved.db",
                database,
                lambda tx, *_: hold_since(tx, taken, None, lab.clock.now()),
            )
            restored = Lab(database, lab.clock, lab.arxiv, chat=lab.chat)
            stack.push_async_callback(restored.close)
            return restored

        return restore

    async with AsyncExitStack() as stack:
        yield take


async def announce(lab, *numbers, days=1):
    lab.clock.advance(days=days)
    lab.arxiv.publish(*map(paper, numbers))
    await lab.harvest()


async def serve(lab):
    for _ in range(3):
        await lab.tick()
        lab.clock.advance(minutes=2)


def told(lab, channel="C1"):
    return [text for card in lab.chat.cards(channel) if "holding" in (text := text_of([card]))]


async def test_arxiv_is_held_however_late_it_is_read_and_a_pause_keeps_its_papers(lab, back_up):
    for address in (CHANNEL, "slack:C2"):
        await lab.ask("follow Ada Quill --anyone", address)
    await lab.ask("pause", "slack:C2")
    await announce(lab, 1)
    restore = back_up()
    await announce(lab, 2)
    await lab.digest()
    restored = restore()
    await announce(restored, 3, days=3)
    await serve(restored)
    assert lab.chat.ids() == ["2611.00001", "2611.00002", "2611.00003"]
    [text] = told(lab)
    assert "2 papers" in text and "/papers digest --since 2026-11-06" in text
    looked = await restored.press(lab.chat.cards(), "Look first")
    assert [entry["id"] for entry in looked.data["entries"]] == ["2611.00001", "2611.00002"]
    assert await restored.digest("--since 1d") == []

    await restored.ask("resume", "slack:C2")
    assert (len(await restored.digest(to="slack:C2")), told(lab, "C2")) == (3, [])


async def test_what_waited_for_a_digest_that_is_not_yet_due_is_posted(lab, back_up):
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("schedule weekly mon 09:00")
    await announce(lab, 1)
    restore = back_up()
    lab.clock.advance(days=1)
    assert await restore().digest() == [("2611.00001", 1, "new")]


async def test_a_digest_that_was_overdue_in_the_backup_is_not_repeated(lab, back_up):
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("schedule weekly mon 09:00")
    await announce(lab, 1, days=0)
    lab.clock.advance(days=5)
    restore = back_up()
    await serve(lab)
    lab.clock.advance(hours=2)
    await serve(restore())
    assert lab.chat.ids() == ["2611.00001"]


async def test_a_restore_under_a_clock_that_is_ahead_holds_no_later_paper(lab, back_up):
    await lab.ask("follow Ada Quill --anyone")
    restore = back_up()
    lab.clock.advance(days=20)
    restored = restore()
    lab.clock.advance(days=-20)
    await restored.harvest()
    await announce(restored, 2, days=2)
    assert await restored.digest() == [("2611.00002", 1, "new")]


@pytest.mark.parametrize("polled", [True, False])
async def test_the_notice_awaits_the_first_poll_and_ends_with_the_hold(lab, back_up, polled):
    async def tell():
        await held_papers.tell_all(TaskContext(restored.resources, restored.outbox, YEAR))
        await restored.deliver_notices(CHANNEL)

    await lab.ask("follow Ada Quill --anyone")
    await announce(lab, 1)
    restore = back_up()
    await announce(lab, 2, 3)
    restored = restore()
    await tell()
    assert told(lab) == []
    if polled:
        await restored.harvest()
    else:
        lab.clock.advance(minutes=31)
    await tell()
    count, [text] = "3 papers" if polled else "1 paper", told(lab)
    assert count in text and "may be new" in text
    for asked in ("status", "digest", "digest --preview"):
        assert f"{count} held" in await restored.say(asked)
    await restored.digest("--since 3d")
    assert told(lab) == [] and "No paper is held" in text_of(lab.chat.cards())
    assert "held" not in await restored.say("status")


async def test_a_held_pick_may_have_been_read_so_its_withdrawal_comes(lab, back_up):
    await lab.ask("topic ebb --yes")
    await announce(lab, 1)
    restore = back_up()
    lab.clock.advance(days=1)
    restored = restore()
    lab.clock.advance(days=1)
    lab.arxiv.publish(paper(1, 2, withdrawn=True, comments="Withdrawn by the authors"))
    await restored.harvest()
    assert await restored.digest() == [("2611.00001", 2, "withdrawn")]


@pytest.mark.parametrize("went_out", [True, False])
async def test_messages_that_were_unsent_in_the_backup_arrive_once(lab, back_up, went_out):
    await lab.ask("follow Ada Quill --anyone")
    await announce(lab, 1)
    lab.chat.faults = [SendError(Fault.LATER, "Wait.", retry_after=600)]
    await lab.ask("digest")
    await lab.database.write(notices.queue, CHANNEL, "hello", [note("Hello")], lab.clock.now())
    restore = back_up()
    lab.clock.advance(hours=1)
    if went_out:
        await serve(lab)
        assert lab.chat.ids() and "Hello" in text_of(lab.chat.cards())
    await serve(restore())
    assert (lab.chat.ids(), text_of(lab.chat.cards()).count("Hello")) == (["2611.00001"], 1)


async def test_meetings_that_have_gone_by_are_not_announced_again(lab, back_up):
    await announce(lab, 1)
    await lab.ask("queue 2611.00001")
    await lab.ask("meeting mon 15:00")
    await serve(lab)
    restore = back_up()
    for _ in range(5):
        lab.clock.advance(days=1)
        await serve(lab)
    before = len(lab.chat.posts)
    restored = restore()
    await serve(restored)
    assert len(lab.chat.posts) == before
    assert "16 Nov" in await restored.say("meeting")


@pytest.mark.parametrize("gap", [0, 2], ids=["the same day", "days later"])
async def test_journal_papers_and_citations_are_held_however_late(lab, openalex, back_up, gap):
    def publish(number, title):
        openalex.add(work(number, title, date=world.today, created=world.today))
        world.cite(number + 10, f"Against {title[::-1]}", created=world.today)

    world = World(lab, openalex)
    await lab.ask(f"follow Ada Quill --paper {GRAPHS.id}")
    await lab.ask("settings --sources all")
    await world.watch()
    restore = back_up()
    lab.clock.advance(days=gap)
    publish(3, "Tides in shallow caches")
    await poll(lab.resources, again=True)
    await CitationCheck(lab.resources).run(again=True)
    assert len(await lab.digest()) == 2

    world.lab = restored = restore()
    restored.connect("openalex", OpenAlex(restored.database, lab.clock, openalex.url))
    lab.clock.advance(days=9)
    publish(4, "Phonon drag in thin films")
    await restored.harvest()
    await world.check()
    assert sorted(id for id, *_ in await restored.digest()) == [doi(14), doi(4)]
    assert ["2 papers" in text for text in told(lab)] == [True]

    # It reaches the source after the first reading, so it cannot have been posted.
    world.cite(15, "A late arrival", date=world.today - timedelta(days=20))
    assert list(await world.next()) == [doi(15)]
    assert sorted(id for id, *_ in await restored.digest("--since 14d")) == [doi(13), doi(3)]
    assert await restored.digest("--since 14d") == []


@pytest.mark.parametrize("cited_meanwhile", [True, False])
async def test_semantic_scholar_is_held_in_its_first_reading_only(
    lab, openalex, scholar, back_up, cited_meanwhile
):
    def cite(number, title):
        scholar.add(record(number, title, arxiv=f"2610.000{number}", cites=[1], date="2026-11-01"))

    world = World(lab, openalex)
    scholar.add(*world.at_scholar)
    cite(10, "Known from the start")
    await world.watch()
    restore = back_up()
    if cited_meanwhile:
        cite(11, "Posted meanwhile")
        assert list(await world.next()) == ["2610.00011"]
    lab.clock.advance(minutes=1)
    world.lab = restored = restore()
    client = SemanticScholar(restored.database, lab.clock, scholar.url, KEY)
    restored.connect("semantic_scholar", client)
    await CitationCheck(restored.resources).run()
    assert await restored.digest() == []
    cite(12, "A slow arrival")
    lab.clock.advance(days=1)
    await CitationCheck(restored.resources).run()
    assert [id for id, *_ in await restored.digest()] == ["2610.00012"]


async def test_a_slower_source_edits_the_count_and_posts_no_second_message(lab, openalex, back_up):
    world = World(lab, openalex)
    await lab.ask("follow Bo Fenn --anyone")
    await world.watch()
    restore = back_up()
    await announce(lab, 1)
    world.cite(10, "Against quiet graphs", created=world.today)
    restored = restore()
    await serve(restored)
    assert ["1 paper " in text for text in told(lab)] == [True]
    restored.connect("openalex", OpenAlex(restored.database, lab.clock, openalex.url))
    lab.clock.advance(hours=1)
    await serve(restored)
    assert ["2 papers" in text for text in told(lab)] == [True]


@pytest.mark.parametrize("asked_by", ["the original", "an earlier restore"])
async def test_a_button_posted_after_the_backup_acts_on_no_other_follow(lab, back_up, asked_by):
    await lab.ask("follow Ada Quill --anyone")
    restore = back_up()
    first = lab if asked_by == "the original" else restore()
    await first.ask("follow Wei Wang", user="U1")
    lab.clock.advance(days=1)
    await first.feed((paper(2, authors="Wei Wang"), "new"))
    await first.digest()
    await ask(TaskContext(first.resources, first.outbox, timedelta(days=180)))
    await first.deliver_notices(CHANNEL)

    restored = restore()
    assert "Wei Wang" in await restored.say("follow Wei Wang", "slack:C2", user="U1")
    await restored.feed((paper(2, authors="Wei Wang"), "new"))
    assert "Is this your Wei Wang?" in text_of(lab.chat.cards("DU1"))
    reply = await restored.press(lab.chat.cards("DU1"), "Yes", "slack:DU1", user="U1", direct=True)
    assert "That follow is gone" in text_of(reply.cards)


async def test_the_ids_of_deleted_follows_stay_used(lab, back_up):
    first = back_up()()
    await first.ask("follow Ada Quill --anyone")
    [gone] = await first.database.read(follows.of, CHANNEL)
    await first.ask("unfollow Ada Quill")
    lab.database = first.database
    second = back_up()()
    await second.ask("follow Bo Fenn --anyone")
    [new] = await second.database.read(follows.of, CHANNEL)
    assert new.id > gone.id + backups.IDS_PASSED_OVER
