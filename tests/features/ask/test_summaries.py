"""A model's sentence in the gist's place, and the gist whenever the model lets us down."""

import asyncio
from dataclasses import replace

import pytest

from bot.commands.task_context import TaskContext
from bot.digests import composer
from bot.features.ask.summaries import write, write_ahead
from bot.sources.model.client import LanguageModel
from storage.follows import destinations
from tests.lab import CHANNEL, paper, text_of
from tests.standins.model import KEY, NAME, error
from tests.support import both_engines

GIST = "that they also ebb"


@pytest.fixture
async def lab(lab):
    await lab.ask("follow Ada Quill --anyone")
    return lab


@both_engines
async def test_a_summary_is_written_once_for_all_destinations(lab, model):
    await lab.ask("follow Ada Quill --anyone", "slack:C2")
    await lab.feed(paper())
    for [entry] in await asyncio.gather(lab.entries(), lab.entries(to="slack:C2")):
        assert entry["summary"] == model.says
        assert GIST in entry["gist"]
    assert f"{model.says} (AI summary)" in text_of(lab.chat.cards())
    assert GIST not in text_of(lab.chat.cards())
    assert (await lab.ask(f"paper {paper().id}")).data["summary"] == model.says
    [prompt] = model.prompts
    assert not any(private in prompt for private in ("Quill", "C1", "slack"))


@pytest.mark.parametrize("fault", ["hang", "cut", "garbled", error(500, "Oops."), "numbers"])
async def test_a_model_that_fails_leaves_the_gist(lab, model, monkeypatch, fault):
    monkeypatch.setattr(composer, "SUMMARY_SECONDS", 0.3 if fault == "hang" else 60)
    model.says = "Caches ebb by 40% in every trial." if fault == "numbers" else model.says
    model.down = fault
    await lab.feed(paper())
    [entry] = await lab.entries()
    assert entry["summary"] is None
    assert GIST in text_of(lab.chat.cards())
    assert len(model.prompts) <= 1


async def test_only_papers_shown_in_full_cost_tokens(lab, model):
    await lab.ask("topic --in cs.LG")
    await lab.feed(paper(), *(paper(n, authors="Cy Marsh") for n in range(2, 30)))
    await lab.entries()
    assert len(model.prompts) == sum(bool(card.title) for card in lab.chat.cards()) < 10


async def test_a_scheduled_digest_has_its_summaries_written_ahead(lab, model):
    await lab.feed(paper())
    context = TaskContext(lab.resources, lab.outbox, retention=None)
    await write_ahead(context)
    assert model.prompts == []
    lab.clock.time = (await lab.database.read(destinations.get, CHANNEL)).next_due
    lab.clock.advance(minutes=-20)
    await write_ahead(context)
    model.down = "garbled"
    lab.clock.advance(minutes=20)
    [entry] = (await lab.digest_sender.deliver(CHANNEL, on_schedule=True)).entries
    assert entry["summary"] == model.says


async def test_paper_does_not_wait_and_its_summary_is_paid_for_once(lab, model):
    await lab.feed(paper())
    model.may_answer.clear()
    for user in ("U1", "U2", ""):
        assert "AI summary" not in await lab.say(f"paper {paper().id}", user=user)
    await model.asked(1)
    model.may_answer.set()
    assert model.says in await lab.say(f"paper {paper().id} --json")
    assert model.says in await lab.say(f"paper {paper().id}", user="U1")
    assert len(model.prompts) == 1


async def test_scheduled_digests_share_one_short_wait_and_a_late_summary_is_kept(
    lab, model, monkeypatch
):
    monkeypatch.setattr(composer, "SCHEDULED_SECONDS", 2)
    await lab.ask("follow Cy Marsh --anyone", "slack:C2")
    await lab.feed(paper(), paper(2, authors="Cy Marsh"))
    lab.clock.time = (await lab.database.read(destinations.get, CHANNEL)).next_due
    model.may_answer.clear()
    [first] = (await lab.digest_sender.deliver(CHANNEL, on_schedule=True)).entries
    await model.asked(1)
    model.may_answer.set()
    [second] = (await lab.digest_sender.deliver("slack:C2", on_schedule=True)).entries
    assert first["summary"] is second["summary"] is None
    assert model.says in await lab.say(f"paper {paper().id} --json")
    assert len(model.prompts) == 1


async def test_a_single_run_writes_its_summaries_whatever_the_schedule(lab, model):
    await lab.feed(paper())
    await write_ahead(TaskContext(lab.resources, lab.outbox, retention=None, once=True))
    assert model.says in await lab.say(f"paper {paper().id}")


@both_engines
async def test_two_replicas_pay_for_one_summary(lab, model):
    await lab.feed(paper())
    client = LanguageModel(lab.database, lab.clock, model.url, NAME, KEY, 10**6, 4096)
    replicas = lab.resources, replace(lab.resources, sources={"model": lambda: client})
    await asyncio.gather(*(write(each, CHANNEL, [paper()], 60, False) for each in replicas))
    await client.close()
    assert len(model.prompts) == 1


async def test_without_a_model_nothing_speaks_of_one(lab):
    await lab.feed(paper())
    [entry] = await lab.entries()
    assert entry["summary"] is None
    shown = [*lab.chat.cards(), *(await lab.ask(f"paper {paper().id}", user="U1")).cards]
    assert not any("Ask" in button.label for card in shown for button in card.more)
    assert "model" not in await lab.say("status")
