"""`Card.more` as menus, and a digest's one screen, on Slack and Discord."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat.discord import render
from bot.chat.slack import blocks
from bot.delivery.buttons import SAVED, shorten
from bot.messages import Button, Call, Card, Post, Span, Tone, line, note, paginate
from tests.chat.samples import ACTIONS, HOSTILE, full, one_screen
from tests.standins import discord_messages, discord_rules, slack_blocks, slack_workspace


def in_slack(cards):
    body = blocks.message(blocks.render(cards, "Today"), "Today")
    slack_blocks.check_message(body)
    assert blocks.within_limits(body["blocks"]) and not slack_blocks.pinged(body)
    return slack_workspace.Message("C1", "1", body)


def in_discord(cards):
    body = render.post_body(Post("k" * 25, "Today", tuple(cards)))
    discord_rules.check_message(body)
    assert not discord_messages.pinged(body) and render.carries(body, "k" * 25)
    return discord_messages.Message("1", "2", {}, body)


both = pytest.mark.parametrize(
    ("fits", "shown"),
    [(blocks.fits, in_slack), (render.fits, in_discord)],
    ids=["slack", "discord"],
)


@both
def test_a_whole_screen_is_one_message_with_every_action(fits, shown):
    cards = one_screen(papers=9)
    assert fits(cards)
    message = shown(cards)
    assert message.options == list(ACTIONS) * 9
    assert message.buttons == ["Someone else"]
    for card in cards:
        assert card.title in message.text
        assert all(button.url in message.text for button in card.more)


@both
@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text_beside_a_menu(fits, shown, text):
    card = full(1, title=text, lines=(line(text), line("by ", Span(text, bold=True))))
    assert shown([card]).text.count(text) == 3


def test_discord_numbers_the_papers_and_gives_each_section_one_embed():
    message = in_discord(one_screen(papers=10))
    first, second, _ = message.components
    assert first["placeholder"] == "1–5 · More like this, Less, Queue, Abstract, BibTeX"
    assert (second["options"][5]["label"], second["options"][5]["description"]) == (
        "7 · More like this",
        full(7).title,
    )
    assert f"7 · {full(7).title}" in message.text
    assert [embed["author"]["name"] for embed in message.embeds] == ["PEOPLE YOU FOLLOW", "PICKS"]


def test_discord_fills_its_menus_evenly():
    menus = in_discord([full(number) for number in range(6)]).components
    assert [menu["placeholder"][:3] for menu in menus] == ["1–3", "4–6"]


def test_discord_lists_a_threads_papers_in_one_embed():
    cards = [Card(f"Paper {n}", papers=(str(n),)) for n in range(40)]
    assert render.fits(cards)
    [embed] = in_discord(cards).embeds
    assert embed["description"].splitlines() == [f"**Paper {n}**" for n in range(40)]


def test_a_withdrawal_keeps_its_colour_in_a_discord_list():
    cards = [full(1, tone=Tone.NEW), full(2, tone=Tone.WARNING), full(3, tone=Tone.NEW)]
    first, withdrawn, last = (embed["color"] for embed in in_discord(cards).embeds)
    assert first == last != withdrawn


def test_slack_sets_the_menu_beside_the_paper_unless_its_text_has_marks():
    lines = (line("Ann Lee, ", Span("Zoë Marén", bold=True), " & <co>"),)
    [section] = blocks.render([full(1, title="Walks", lines=lines)])
    assert section["accessory"]["type"] == "overflow"
    assert section["text"]["text"] == (
        "*<https://arxiv.org/abs/2611.00001|Walks>*  2611.00001 · cs.LG · "
        "<https://arxiv.org/pdf/2611.00001v1|PDF>\nAnn Lee, *Zoë Marén* &amp; &lt;co&gt;"
    )
    for marked in (line("A* search"), line("un", Span("usual", bold=True))):
        kinds = [block["type"] for block in blocks.render([full(1, lines=(marked,))])]
        assert kinds == ["rich_text", "actions"]


def test_a_long_call_in_a_menu_is_stored_like_a_buttons():
    call = Call.of("follow", name="Ada " * 40)
    [card], stored = shorten([Card(more=(Button("Follow", call),))], "slack:C1")
    assert card.more[0].call.command == SAVED
    assert stored == {card.more[0].call.text("token"): call.encode()}


short = st.text(max_size=8) | st.sampled_from([*HOSTILE, "𝔸", "Plain words", " "])
texts = st.builds(lambda text, n: (text * n)[:5000], short, st.sampled_from([1, 1, 1, 30, 900]))
urls = st.sampled_from(["", "https://a.org/x", "https://a.org/" + "x" * 470, "no url"])
calls = st.sampled_from([None, *(Call(letter * 89) for letter in "abcdefg")])
offers = st.builds(Button, texts, calls, urls)
cards = st.builds(
    Card,
    title=texts,
    url=urls,
    tag=texts,
    heading=st.just("") | texts,
    lines=st.lists(st.builds(line, texts), max_size=2).map(tuple),
    buttons=st.lists(offers, max_size=2).map(tuple),
    more=st.lists(offers, max_size=8).map(tuple),
    papers=st.sampled_from([(), ("1",)]),
    tone=st.sampled_from(Tone),
)


@both
@settings(max_examples=30)
@given(st.lists(cards | st.just(note("End")), max_size=14))
def test_whatever_is_said_to_fit_is_accepted(fits, shown, cards):
    for page in paginate(cards, fits):
        assert fits(page)
        shown(page)
