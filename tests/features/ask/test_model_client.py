"""How the client meets servers' errors and habits, and shares the day's tokens."""

import pytest

from bot.errors import Failure
from bot.features.ask import model_status
from bot.settings import Settings
from bot.sources.model import budget, client
from tests.lab import CHANNEL
from tests.standins.model import KEY, NAME, error
from tests.support import both_engines

TOO_LONG = "request (2432 tokens) exceeds the available context size (1024 tokens)"  # llama.cpp


async def spent(lab):
    return (await lab.database.read(budget.load, lab.clock.now())).total


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>Is it 7?</think>\n\nThey ebb.", "They ebb."),
        ("Is it 7?</think>They ebb.", "They ebb."),
        ("<think>Is it 7? Or", ""),
        ([{"type": "thinking"}, {"type": "text", "text": "They ebb."}], "They ebb."),
        (None, ""),
        ("[THINK]Is it 7?[/THINK]They ebb.", "They ebb."),
        ("<thought>Is it 7?</thought>They ebb.", "They ebb."),
        (
            "<|channel|>analysis<|message|>7?<|end|><|channel|>final<|message|>They ebb.",
            "They ebb.",
        ),
        ("<think>7?</think>It writes <think> and </think>.", "It writes <think> and </think>."),
        ("It ends with </think> early.", "It ends with </think> early."),
    ],
)
async def test_reasoning_is_no_part_of_the_reply(model, content, text):
    model.says = content
    assert (await model.client.complete("Why?", CHANNEL)).text == text


async def test_fields_that_a_reasoning_model_refuses_are_replaced(lab, model):
    model.reasons = True
    assert (await model.client.complete("Why?", CHANNEL)).whole
    assert await spent(lab) == 500


async def test_a_reply_without_usage_is_estimated(lab, model):
    model.tokens = None
    await model.client.complete("Why?", CHANNEL)
    assert 10 < await spent(lab) < 30


async def test_a_short_pause_is_waited_out_and_a_long_one_is_kept(lab, model):
    model.fail_next("throttle")
    assert (await model.client.complete("Why?", CHANNEL)).text
    model.fail_next(error(429, "Slow down.", **{"Retry-After": "600"}))
    for expected in ("is busy", "asked for a pause"):
        with pytest.raises(Failure, match=expected):
            await model.client.complete("Why?", CHANNEL)
    assert len(model.prompts) == 3
    lab.clock.advance(minutes=11)
    assert (await model.client.complete("Why?", CHANNEL)).text


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "BYLINE_MODEL_KEY"),
        (error(404, "model not found, try pulling it first"), "BYLINE_MODEL_URL"),
        (error(429, "You exceeded your current quota.", "insufficient_quota"), "no credit"),
        (error(400, "This model's maximum context length is 2000 tokens."), "BYLINE_MODEL_CONTEXT"),
        (error(400, TOO_LONG, "exceed_context_size_error"), "BYLINE_MODEL_CONTEXT"),
        (error(400, f"Account org-tide with {KEY} may not."), "HTTP 400"),
        (error(503, "Loading model", "unavailable_error"), "HTTP 503"),
        ("garbled", "could not be read"),
    ],
)
async def test_a_failure_is_named_in_status_and_costs_nothing(lab, model, caplog, fault, said):
    model.fail_next(fault)
    with pytest.raises(Failure, match=said):
        await model.client.complete("Why?", CHANNEL)
    status = await lab.say("status")
    assert said in status
    assert "org-tide" not in status
    assert KEY not in status + caplog.text
    assert await spent(lab) == 0
    await model.client.complete("Why?", CHANNEL)
    assert said not in await lab.say("status")


async def test_a_hanging_server_is_given_up_and_left_alone(model, monkeypatch):
    monkeypatch.setattr(client, "SLOW_SECONDS", 0)
    model.down = "hang"
    with pytest.raises(Failure, match="in time"):
        await model.client.complete("Why?", CHANNEL, 0.05)
    assert model.client.resting


@both_engines
async def test_one_channel_cannot_use_up_the_day(lab, model):
    channels = [f"slack:C{n}" for n in range(1, 5)]
    for channel in channels:
        await lab.ask("topic tides", channel)
    model.client.tokens_per_day, model.tokens = 20_000, 1000
    for _ in range(10):
        await model.client.complete("Why?", channels[0])
    with pytest.raises(Failure, match="its share"):
        await model.client.complete("Why?", channels[0])
    for channel in channels[1:] * 3:
        await model.client.complete("Why?", channel)
    with pytest.raises(Failure, match="used up"):
        await model.client.complete("Why?", channels[1])
    assert await spent(lab) <= 20_000
    lab.clock.advance(days=1)
    assert (await model.client.complete("Why?", channels[0])).text


@both_engines
async def test_channels_without_a_list_have_one_share_between_them(lab, model):
    await lab.ask("topic tides")
    model.client.tokens_per_day, model.tokens = 10_000, 1000
    for n in range(5):
        await model.client.complete("Why?", f"discord:{n}")
    with pytest.raises(Failure, match="its share"):
        await model.client.complete("Why?", "discord:99")
    assert (await model.client.complete("Why?", CHANNEL)).text


async def test_a_request_that_is_abandoned_still_counts(lab, model):
    model.down = "hang"
    asking = model.client.start(model.client.complete("Why?", CHANNEL))
    await model.asked(1)
    await model.client.close()
    assert asking.cancelled()
    assert await spent(lab) > 1000


async def test_doctor_tries_the_key_and_notices_half_a_setup(lab, model):
    both = Settings.model_construct(model_url=model.url, model=NAME)
    [(well, said)] = await model_status.check(lab.resources, both)
    assert (well, said) == (True, f"Language model: {NAME} answers.")
    model.fail_next(error(401, "Incorrect API key provided."))
    [(well, said)] = await model_status.check(lab.resources, both)
    assert not well
    assert "BYLINE_MODEL_KEY" in said
    [(well, said)] = await model_status.check(lab.resources, Settings.model_construct(model=NAME))
    assert not well
    assert "needs both" in said
