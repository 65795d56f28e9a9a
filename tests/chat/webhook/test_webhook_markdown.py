import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat.webhook import markdown
from bot.chat.webhook.hooks import Hook
from bot.chat.webhook.sender import WebhookSender
from bot.messages import Button, Call, Card, Post, Span, line, note, paginate
from tests.chat.samples import HOSTILE, full
from tests.chat.test_menus import cards, texts
from tests.standins.webhook import MAX_TEXT, PING, Message, WebhookStandIn

URL = "https://arxiv.org/abs/2611.00001"
TRICKS = [
    *HOSTILE,
    "![a](https://evil.example)",
    "[a]: evil.example",
    "<b>x</b>",
    "---",
    "EVIL.COM",
    "[CII] in |V_cb| and x_1_",
    "Plan (A or B) D: 8) :P (y) >.<",
    "\\[x\\] and \\(y\\)",
]


def shown(*cards, headline=""):
    return Message("key", {"text": markdown.text(cards, headline, "webhook:lab")})


def test_a_paper_as_written():
    card = full(1, title="Walks", heading="PICKS", lines=(line("Ann, ", Span("Zoë", bold=True)),))
    assert shown(card, headline="Tue 4 Nov").body["text"] == (
        f"**Tue 4 Nov**\n\n**PICKS**\n**[Walks]({URL})** · `2611.00001 · cs.LG` · "
        "[PDF](https://arxiv.org/pdf/2611.00001v1)\nAnn, **Zoë**"
    )


@pytest.mark.parametrize("text", TRICKS)
def test_text_neither_formats_links_nor_pings(text):
    message = shown(note(text, text))
    assert (message.text, message.markup, message.links) == (f"{text}\n{text}", set(), [])
    spans = (Span(text, bold=True), Span(text, url=URL), Span(text, mention="U1"))
    message = shown(Card(text, URL, lines=tuple((span,) for span in spans)), headline=text)
    assert set(message.links) == {URL}
    assert (message.text.count(text), message.blemishes) == (5, [])
    assert not PING.search(message.body["text"])


def test_neighbouring_spans_cannot_make_a_link_or_a_picture():
    message = shown(note(line("evil.", "example !", Span("a", url=URL))))
    assert (message.links, message.markup) == ([URL], {"a"})


def test_code_cannot_be_left_or_mention_anyone():
    message = shown(note(line(Span("a` <!channel> @here", code=True))))
    assert message.markup == {"code"}
    assert not PING.search(message.body["text"])


def test_an_expected_answer_is_given_as_a_command():
    yes = Button("Yes", Call.of("confirm", name="Wei Lan", id="2611.00001"), primary=True)
    stored = Button("No", Call.of("saved", token="1"), primary=True)
    text = shown(note("Is it?", buttons=[yes, stored])).text
    assert text == "Is it?\nYes: byline confirm 'Wei Lan' 2611.00001 --to webhook:lab"


@given(st.text("ab1.-+=#*_~|`[]()<>!&;@:/\\$ ", min_size=1).map(str.strip))
def test_any_text_reads_back_as_it_was(text):
    message = shown(note("Above", text))
    assert (message.text, message.markup) == (f"Above\n{text}".strip(), set())
    assert not message.blemishes
    assert not PING.search(message.body["text"])


@settings(max_examples=30)
@given(st.lists(cards, max_size=6), texts)
def test_whatever_is_said_to_fit_is_within_the_limit(cards, headline):
    for page in paginate(cards, markdown.fits):
        assert len(shown(*page, headline=headline).body["text"].encode("utf-16-le")) <= 2 * MAX_TEXT


def test_a_variables_name_can_be_copied():
    assert shown(note("Set BYLINE_WEBHOOK_LAB.")).body["text"] == "Set BYLINE_WEBHOOK_LAB."


async def test_links_get_no_previews():
    async with WebhookStandIn() as service:
        hook = Hook("BYLINE_WEBHOOK_LAB", "markdown", service.url)
        await WebhookSender({hook.variable: hook}).send("lab", Post("key", "Today", (full(1),)))
    [message] = service.messages()
    assert message.links and not message.previews
