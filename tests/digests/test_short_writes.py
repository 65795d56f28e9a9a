"""A digest's writes are short however much matched, and a crash between two of them is harmless."""

from itertools import count

import pytest

from bot.digests import drafting
from bot.identity import answers
from bot.identity.recognition import Recognizer
from storage.follows import matches
from storage.records import Outcome
from tests.lab import CHANNEL, paper, text_of
from tests.people import PHYSICS, VISION
from tests.support import both_engines

pytestmark = both_engines

BATCH = 40


class Crash(BaseException):
    """Passes every handler, as the end of the process would."""


@pytest.fixture
async def broad(offline_lab, monkeypatch):
    """Seven topics that all match thirty papers: 210 matches."""
    monkeypatch.setattr(drafting, "MATCHES_PER_WRITE", BATCH)
    await offline_lab.say("topic " + "; ".join(f"caches OR word{n}x" for n in range(7)))
    await offline_lab.saved_harvest(*(paper(n, title=f"Caches {n}") for n in range(1, 31)))
    return offline_lab


async def with_outcome(lab, outcome):
    return await lab.database.read(matches.with_outcome, CHANNEL, outcome)


async def test_outcomes_are_stored_in_batches(broad, monkeypatch):
    settle, rows = matches.settle, []

    def counting(tx, address, batch):
        rows.append(len(batch))
        settle(tx, address, batch)

    monkeypatch.setattr(matches, "settle", counting)
    assert len(await broad.digest()) == 20
    assert list(filter(None, rows)) == [50, 40, 40, 40, 40]
    assert await with_outcome(broad, Outcome.WAITING) == []


@pytest.mark.parametrize("writes_done", range(5))
async def test_a_crash_between_batches_loses_and_repeats_nothing(broad, monkeypatch, writes_done):
    release, calls = answers.release_confirmed, count()

    def crashing(tx, batch):
        if next(calls) == writes_done:
            raise Crash
        release(tx, batch)

    monkeypatch.setattr(answers, "release_confirmed", crashing)
    with pytest.raises(Crash):
        await broad.ask("digest")
    await broad.digest()
    assert await broad.digest() == []
    assert len(broad.chat.ids()) == len(set(broad.chat.ids())) == 20
    assert text_of(broad.chat.cards()).count("more papers on your topics") == 1
    assert len(await with_outcome(broad, Outcome.POSTED)) == 140
    assert len(await with_outcome(broad, Outcome.COUNTED)) == 70


@pytest.fixture
async def bridged(offline_lab):
    """Paper 1 is held back. Paper 2 waits, is sure, and shares paper 1's team."""
    lab, team = offline_lab, "Wei Wang, Zed Quoin, Yu Marl, Xi Tarn"
    await lab.feed((paper("2605.00001", **VISION), "new"))
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await lab.feed((paper(1, **PHYSICS | {"authors": team}), "new"))
    assert await lab.digest() == []
    both = f"{team}, Ines Ortolan, Tom Reedling"
    await lab.feed((paper(2, **PHYSICS | {"authors": both}), "new"))
    return lab


async def test_nobody_is_judged_inside_a_write(bridged, monkeypatch):
    write, verdict, writers, judged = bridged.database.write, Recognizer.verdict, [], []

    async def watched(work, *arguments, **options):
        def run(tx, *arguments, **options):
            writers.append(tx)
            return work(tx, *arguments, **options)

        return await write(run, *arguments, **options)

    def judging(self, follow, versions):
        judged.append((versions[0].id, self._tx in writers))
        return verdict(self, follow, versions)

    monkeypatch.setattr(bridged.database, "write", watched)
    monkeypatch.setattr(Recognizer, "verdict", judging)
    await bridged.digest()
    assert judged == [("2611.00002", False), ("2611.00001", False)]


async def test_a_crash_before_doubts_are_judged_again_loses_none(bridged, monkeypatch):
    async def crashing(*_):
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(answers, "judge_again", crashing)
        with pytest.raises(Crash):
            await bridged.ask("digest")
    await bridged.digest()
    assert bridged.chat.ids() == ["2611.00002", "2611.00001"]
