import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.chat.slack import blocks
from bot.messages import Button, Call, Card, Span, Tone, line, note, paginate
from tests.standins import slack_blocks

pieces = st.sampled_from(["<!here> ", "<@U1>", "&", "*a* ", "\n", "😀", "é", '"', " "])
texts = st.text(max_size=20) | st.builds(str.__mul__, pieces, st.integers(0, 4000))
urls = st.sampled_from(["", "https://arxiv.org/abs/1", "mailto:a", "https://a.example/é b"])
spans = st.builds(Span, texts, bold=st.booleans(), code=st.booleans(), url=urls)
buttons = st.builds(Button, texts, st.sampled_from([None, Call.of("paper", id="1")]), urls)
cards = st.builds(
    Card,
    title=texts,
    url=urls,
    tag=texts,
    lines=st.lists(st.lists(spans, max_size=3).map(tuple), max_size=3).map(tuple),
    buttons=st.lists(buttons, max_size=5).map(tuple),
    heading=texts,
    tone=st.sampled_from(Tone),
)
WIDE, FAR = "😀" * 4000, "https://a.example/".ljust(blocks.MAX_URL, "x")
WORST = Card(
    WIDE,
    FAR,
    WIDE,
    (line(Span(WIDE[:199], True, True, True, True, FAR)),),
    (Button(WIDE, url=FAR, primary=True),) * 5,
    WIDE,
    Tone.WARNING,
)


@settings(max_examples=60)
@given(st.lists(cards, max_size=4), texts)
@example([WORST], WIDE)
@example([note("x")] * 120, "Today")
def test_any_cards_fit_once_paginated_and_ping_nobody(cards, headline):
    for page in paginate(cards, blocks.fits):
        content = blocks.render(page, headline)
        assert blocks.fits(page)
        assert blocks.within_limits(content)
        message = blocks.message(content, headline or "Papers")
        slack_blocks.check_message(message)
        assert slack_blocks.pinged(message) == []
    for card in cards:
        slack_blocks.check_blocks(blocks.preview(card), "unfurl")


@settings(max_examples=30)
@given(st.lists(spans, min_size=1, max_size=4))
def test_no_character_of_a_line_is_lost(spans):
    pages = paginate([Card(lines=(tuple(spans),))], blocks.fits)
    nodes = slack_blocks.nodes([blocks.render(page) for page in pages])
    assert "".join(node.get("text", "") for node in nodes) == "".join(one.text for one in spans)


def test_a_message_is_filled_before_the_next_is_begun():
    first, *_ = paginate([note("word " * 100) for _ in range(40)], blocks.fits)
    assert len(json.dumps(blocks.render(first))) > 0.9 * blocks.MAX_SIZE


def test_styles_are_fields_and_plain_neighbours_share_an_element():
    [block] = blocks.render([note(line("a", "b"), line("c", Span("old", strike=True)))])
    assert block["elements"][0]["elements"] == [
        {"type": "text", "text": "ab\nc"},
        {"type": "text", "text": "old", "style": {"strike": True}},
    ]


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "divider"}] * 51,
        [{"type": "header", "text": blocks.plain("x" * 151)}],
        [{"type": "section", "text": blocks.plain("")}],
        [{"type": "section", "text": blocks.plain("x" * 3000)}] * 5,
        [{"type": "divider", "block_id": "twice"}] * 2,
    ],
)
def test_the_stand_in_refuses_what_slack_refuses(content):
    with pytest.raises(slack_blocks.Refused):
        slack_blocks.check_blocks(content)


def test_the_stand_in_notices_pings():
    section = {"type": "section", "text": {"type": "mrkdwn", "text": "@here <@U1>"}}
    body = {"text": "<!channel>", "blocks": [section]}
    assert slack_blocks.pinged(body) == ["channel", "U1", "here"]
