"""A poll computes in no transaction and writes in short ones, whatever anybody follows."""

import random
from contextlib import suppress
from itertools import combinations, islice

import pytest

from bot.base.leases import Busy
from bot.follows.keys import key_of
from bot.harvest import matching, poll, queueing, set_aside
from bot.query.terms import Term
from bot.query.topics import TopicIndex, stored_topic
from storage.follows import follows, matches
from storage.papers import baseline
from storage.records import Follow, FollowKind, HistoryDue, Outcome, Wish
from storage.upkeep import state
from tests.lab import CHANNEL, paper
from tests.support import both_engines, raise_it

OTHER = "slack:C2"
WORDS = "we the of in to it is on by as at be for new use all".split()  # noqa: SIM905
ABSTRACT = " ".join(WORDS * 8)


def broad_topics(count):
    """Each has 32 alternatives, and matches every paper with ABSTRACT."""
    for words in islice(combinations(WORDS, 10), count):
        yield " AND ".join(f"({a} OR {b})" for a, b in zip(words[::2], words[1::2], strict=True))


@pytest.fixture
async def lab(offline_lab):
    await offline_lab.ask("follow Ada Quill --anyone")
    await offline_lab.ask("follow Cy Moss --anyone", OTHER)
    return offline_lab


async def follow_topics(lab, topics):
    wishes = [Wish(topic, FollowKind.TOPIC) for topic in topics]
    new = [Follow(0, OTHER, key_of(w), w, "", HistoryDue.NO, None, None) for w in wishes]
    return await lab.database.write(follows.add_many, new)


async def waiting(lab, address):
    return len(await lab.database.read(matches.with_outcome, address, Outcome.WAITING))


def after_matching(monkeypatch, act):
    match_all = matching.FollowIndex.match_all

    async def then_act(*arguments):
        found = await match_all(*arguments)
        await act()
        return found

    monkeypatch.setattr(matching.FollowIndex, "match_all", then_act)


@both_engines
@pytest.mark.parametrize("catching_up", [False, True])
async def test_200_broad_topics_are_matched_outside_the_writer_and_queued_in_parts(
    lab, monkeypatch, catching_up
):
    queue, sizes = queueing.queue, []
    monkeypatch.setattr(queueing, "queue", lambda *to: sizes.append(len(to[2])) or queue(*to))
    monkeypatch.setattr(poll, "ROWS_PER_WRITE", 3000)
    monkeypatch.setattr(set_aside, "MATCHES_PER_WRITE", 3000)
    listed = [paper(n, abstract=ABSTRACT) for n in range(1, 101)]
    if catching_up:
        await lab.feed(*listed)
    topics = await follow_topics(lab, broad_topics(200))
    if catching_up:
        await lab.database.write(state.put, set_aside.KEY, {t.id: "2026-11-01" for t in topics})
    await lab.feed(*listed)
    assert (await waiting(lab, CHANNEL), await waiting(lab, OTHER)) == (100, 200 * 100)
    assert max(sizes) <= 3000


def test_a_term_is_tested_once_for_a_paper_however_many_topics_have_it(monkeypatch):
    is_in, tests = Term.is_in, []
    monkeypatch.setattr(Term, "is_in", lambda *given: tests.append(1) or is_in(*given))
    index = TopicIndex(raise_it)
    for topic in broad_topics(200):
        index.add(f"abs:({topic})")
    assert len(index.find_all([paper(n, abstract=ABSTRACT) for n in range(10)])) == 200
    assert 0 < len(tests) <= 10 * len(WORDS)


def test_the_index_finds_what_each_topic_would_by_itself():
    pick = random.Random(1)
    words = ["tide", "tides", "cache", "RL", "rl", "pre-training", "pretraining", "f(R)", "Oak"]
    fields = ["cs.LG", "cs.IT", "math.IT", "math.AG", "hep-th"]
    parts = [f"{field}{word}" for field in ("", "ti:", "abs:", "au:", "all:") for word in words]
    parts += [f"cat:{name}" for name in (*fields, "math")]
    listed = [
        paper(
            number,
            title=" ".join(pick.sample(words, 2)),
            abstract=" ".join(pick.sample(words, 3)),
            authors=pick.choice(["Kim Oak", "Bo Tide, Ada Quill"]),
            categories=tuple(pick.sample(fields, 2)),
        )
        for number in range(70)
    ]
    shapes = ["{}", "{} AND {}", "{} OR {}", "{} -{}", "({} OR {}) AND {}", "{} AND {} -{}"]
    topics = {pick.choice(shapes).format(*pick.sample(parts, 3)) for _ in range(400)}
    index = TopicIndex(raise_it)
    for topic in topics:
        index.add(topic)
    found = index.find_all(listed)
    assert len(found) > 200
    for topic in topics:
        expected = [n for n, one in enumerate(listed) if stored_topic(topic).matches(one)]
        assert found.get(topic, []) == expected, topic


@both_engines
async def test_follows_that_change_between_matching_and_writing_count(lab, monkeypatch):
    commands = [("unfollow Ada Quill", CHANNEL), ("follow Bo Fenn --anyone", OTHER)]

    async def change():
        if commands:
            assert (await lab.ask(*commands.pop())).exit_status == 0

    after_matching(monkeypatch, change)
    await lab.feed(paper(1))
    assert (commands, await waiting(lab, CHANNEL)) == ([], 0)
    assert await lab.digest(to=OTHER) == [(paper(1).id, 1, "new")]


async def test_someone_who_keeps_adding_follows_cannot_hold_up_a_poll(lab, monkeypatch):
    topics = broad_topics(poll.REMATCHES + 1)
    after_matching(monkeypatch, lambda: follow_topics(lab, [next(topics)]))
    await lab.feed(paper(1))
    assert await lab.digest() == [(paper(1).id, 1, "new")]


@both_engines
async def test_a_poll_that_lost_its_lease_while_matching_writes_nothing(lab, monkeypatch):
    async def take_over():
        lab.clock.advance(hours=1)
        async with poll.polling(lab.resources):
            pass

    after_matching(monkeypatch, take_over)
    with pytest.raises(Busy):
        await lab.feed(paper(1))
    assert await lab.database.read(baseline.of, [paper(1).id]) == {}
    assert await waiting(lab, CHANNEL) == 0


@both_engines
async def test_a_crash_between_two_writes_of_a_page_loses_and_repeats_nothing(lab, monkeypatch):
    queue, allowed = queueing.queue, [1, 1]
    listed = [paper(n) for n in range(1, 21)]
    with monkeypatch.context() as patch, suppress(IndexError):
        patch.setattr(poll, "ROWS_PER_WRITE", 1)
        patch.setattr(queueing, "queue", lambda *given: allowed.pop() and queue(*given))
        await lab.feed(*listed)
    assert len(await lab.database.read(baseline.of, [p.id for p in listed])) == 2
    posted = await lab.digest()
    await lab.feed(*listed)
    assert sorted(posted + await lab.digest()) == [(p.id, 1, "new") for p in listed]
