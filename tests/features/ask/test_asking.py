"""`ask`, a question in a thread, a revision's explanation and a reading group's brief."""

import asyncio

import pytest

from bot.messages import Call
from tests.lab import CHANNEL, paper, text_of
from tests.standins.arxiv_pages import prose
from tests.support import both_engines

ID = paper().id
FACT = "Training took nine days on 64 GPUs."
SECTIONS = {"Introduction": prose(1, 80), "Setup": f"We ran it twice. {FACT}"}
ANSWER = f'They used 64 GPUs.\n"{FACT}"'


@pytest.fixture
async def lab(lab):
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper())
    lab.arxiv.add_page(paper(), sections=SECTIONS)
    return lab


@pytest.mark.parametrize("named", [ID, f"{ID}:", f'"{paper().title}"', paper().title])
async def test_an_answer_links_each_quotation_to_its_section(lab, model, named):
    model.says = ANSWER
    reply = await lab.ask(f"ask {named} How many GPUs, @zoe?", user="U1", user_name="Bob")
    url = f"https://arxiv.org/html/{ID}v1#S2"
    assert reply.data["answer"] == "They used 64 GPUs."
    assert reply.data["quotes"] == [{"text": FACT, "section": "2 Setup", "url": url}]
    assert "answer, from the paper's page" in text_of(reply.cards)
    assert not reply.public
    assert "asks: How many GPUs,\n" in model.prompts[0]


@pytest.mark.parametrize(
    ("named", "question", "number", "asked"),
    [
        ("when", "do tides turn how is it trained?", 2, "how is it trained?"),
        ("when do tides turn how is it", "trained?", 2, "how is it trained?"),
        ("When Do Tides Turn", "Why?", 2, "Why?"),
        ("ebb", "explain how it works", 3, "explain how it works"),
        ("ebb", "number of GPUs", 3, "number of GPUs"),
        ("ebb", "in thin films what is measured", 4, "what is measured"),
        ("learned", "sluice gates does it scale", 3, "does it scale"),
    ],
)
async def test_a_title_needs_no_quotes(lab, model, named, question, number, asked):
    titles = ("When Do Tides Turn?", "Ebb: Learned Sluice Gates for Caches", "Ebb in Thin Films")
    await lab.feed(*(paper(n, title=title) for n, title in enumerate(titles, 2)))
    reply = await lab.ask(Call.of("ask", id=named, question=question))
    assert reply.data["id"] == paper(number).id
    assert f"asks: {asked}\n" in model.prompts[0]


async def test_members_and_channels_are_left_out_of_a_question(lab, model):
    await lab.ask(f"ask {ID} Is pass@1 in table #2 high?@zoe <@12> (#secret-lab)")
    assert "asks: Is pass@1 in table #2 high? (\n" in model.prompts[0]


@pytest.mark.parametrize("number", [1, 2])
async def test_a_follow_up_does_not_ask_for_the_page_again(lab, model, number):
    await lab.feed(paper(2))  # which has no page
    for minutes, downloads in ((0, 1), (5, 1), (30, 2)):
        lab.clock.advance(minutes=minutes)
        await lab.ask(f"ask {paper(number).id} Why?")
        assert len(lab.arxiv.requests_to("html")) == downloads


async def test_one_channels_questions_wait_for_each_other_and_not_for_anothers(lab, model):
    await lab.ask(f"ask {ID} Why?")
    model.may_answer.clear()
    many = asyncio.gather(*(lab.ask(f"ask {ID} How so?") for _ in range(4)))
    await model.asked(2)
    other = asyncio.create_task(lab.ask(f"ask {ID} And here?", "slack:C2"))
    await model.asked(3)
    assert "And here?" in model.prompts[2]
    model.may_answer.set()
    assert not any(reply.exit_status for reply in [*await many, await other])


async def test_a_long_page_is_read_in_part_and_a_missing_one_not_at_all(lab, model):
    lab.arxiv.add_page(paper(), sections={"Introduction": prose(1, 4000), "Setup": FACT})
    assert "from parts of the paper" in await lab.say(f"ask {ID} How many GPUs?")
    assert FACT in model.prompts[0]
    await lab.feed(paper(2))
    model.says = 'They ebb.\n"We show that they also ebb."'
    reply = await lab.ask(f"ask {paper(2).id} What else?")
    assert "from the abstract alone" in text_of(reply.cards)
    assert reply.data["quotes"][0]["url"] == paper(2).url


async def test_an_invented_quotation_is_not_shown(lab, model):
    model.says = 'They used 512 GPUs.\n"Training took an hour on 512 GPUs."'
    said = await lab.say(f"ask {ID} How many GPUs?")
    assert "could not be checked" in said
    assert "Numbers not found in the paper: 512." in said
    assert "an hour" not in said


async def test_the_task_again_is_no_answer(lab, model):
    model.says = "Question: How many GPUs? If the text does not tell, say that you did not find it."
    assert "gave no answer" in await lab.say(f"ask {ID} How many GPUs?")


async def test_a_model_that_only_reasons_is_a_failure_with_its_cure(lab, model):
    model.says, model.down = "<think>Let me see, the GPUs", "cut"
    reply = await lab.ask(f"ask {ID} How many GPUs?")
    assert reply.exit_status == 1
    assert "BYLINE_MODEL_CONTEXT" in text_of(reply.cards)


async def test_without_a_model_it_gives_the_card_and_the_settings(lab):
    reply = await lab.ask(f"ask {ID} How many GPUs?")
    assert reply.cards[0].title == paper().title
    assert "BYLINE_MODEL_URL" in text_of(reply.cards)
    assert reply.exit_status == 0


@both_engines
async def test_a_thread_knows_its_own_papers_and_the_last_one_asked_about(lab, model):
    await lab.feed(paper(2, title="Phonon Drag"))
    await lab.entries()
    thread = lab.chat.posts[0][1].key

    def mention(question, to=CHANNEL):
        return lab.ask(Call.of("mention", question=question, thread=thread), to, user="U1")

    assert "Which paper" in text_of((await mention("how cold?")).cards)
    for question in ("how cold is phonon drag?", "and why?"):
        reply = await mention(question)
        assert reply.public
        assert reply.cards[0].title == "Phonon Drag"
    assert (await mention(f"{ID} how many GPUs?")).data["id"] == ID
    assert "Which paper" in text_of((await mention("phonon drag?", "slack:C2")).cards)


async def test_a_substantial_revision_is_explained_from_what_changed(lab, model):
    added = "The cache fails whenever the tide is out."
    lab.arxiv.publish(paper(), paper(1, 2))
    lab.arxiv.add_page(paper(1, 2), sections=SECTIONS | {"Failures": f"{added} {prose(2, 150)}"})
    await lab.feed(paper(1, 2))
    model.says = f'It admits a failure. That is new. And so on.\n"{added}"'
    compared = await lab.ask(f"diff {ID}")
    assert model.prompts == []
    reply = await lab.press(compared.cards, "Explain")
    assert reply.data["explanation"]["answer"] == "It admits a failure. That is new."
    assert reply.data["explanation"]["quotes"][0]["url"].endswith("v2#S3")
    assert f"Added to 3 Failures\n{added}" in model.prompts[0]
    assert FACT not in model.prompts[0]


@pytest.mark.parametrize(("gpus", "briefed"), [(64, True), (512, False)])
async def test_the_winner_comes_with_a_brief_if_that_passes(lab, model, gpus, briefed):
    model.says = f"It trains on {gpus} GPUs.\n\nQuestions:\n1. Why?\n2. How?\n3. What next?"
    await lab.ask(f"queue {ID}", user="U1")
    await lab.ask("meeting thu 15:00")
    lab.clock.advance(hours=5)
    await lab.tick()
    await lab.deliver_notices(CHANNEL)
    [winner] = [text_of([card]) for card in lab.chat.cards() if card.heading == "WE READ"]
    assert ("It trains on 64 GPUs.\n1. Why?\n2. How?\n3. What next?" in winner) is briefed
    assert ("also ebb" in winner) is not briefed
