import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat.discord.render import carries, fits, post_body, reply_pages
from bot.messages import Button, Call, Card, File, Post, Reply, Span, Tone, line, note, paginate
from tests.standins.discord_messages import Message, pinged
from tests.standins.discord_rules import check_message
from tests.support import corpus, needs_data

KEY = "k" * 25
URL = "https://arxiv.org/abs/2611.00001"
MARKED = [
    "@everyone @here <@123> <@&5> <#7>",
    "[a](https://example.org) c_d [e](f)",
    "see https://example.org/a_b_c",
    "**bold** __under__ ~~gone~~ ||spoiler|| `code` ```block```",
    "# heading",
    "-# small",
    "> quote",
    "1. item",
    "back\\slash \\* ends\\",
]


def posted(*cards, headline=""):
    body = post_body(Post(KEY, headline, cards))
    check_message(body)
    return Message("1", "2", {}, body)


def entry(n, *labels):
    calls = [Button(label, Call.of("bibtex", id=f"2611.{n:05}")) for label in labels]
    links = [Button("Abstract", url=f"{URL}?{n}"), Button("PDF", url=f"{URL}?pdf{n}")]
    return Card(f"Paper {n}", f"{URL}?{n}", f"tag {n}", (line("x" * 300),), (*links, *calls))


@pytest.mark.parametrize("text", MARKED)
def test_text_stays_text_wherever_it_stands(text):
    spans = [Span(text), Span(text, bold=True), Span(text, code=True), Span(text, url=URL)]
    message = posted(Card(text, URL, lines=tuple((span,) for span in spans)), headline=text)
    assert message.text.count(text) == 6
    assert set(message.links) == {URL}
    assert pinged({"content": message.body["content"]}) == []  # even with all mentions allowed


@pytest.mark.parametrize(
    ("spans", "written"),
    [
        (line("1. item"), "1\\. item"),
        (line("- item"), "\\- item"),
        (line("2611.00001 at 09:30"), "2611.00001 at 09:30"),
        (line("a :smile: b"), "a \\:smile: b"),
        (line("two\n# lines"), "two # lines"),
        (line("https:", "//example.org"), "https\\://example.org"),
        (line("a", Span(" b ", bold=True), "c"), "a **b** c"),
        (line(Span("old", strike=True), Span("new", bold=True)), "~~old~~\u200b**new**"),
        (line(Span("PDF", url="https://a.org/x_(y)")), "[PDF](https://a.org/x_%28y%29)"),
        (line(Span("a_b", url=URL)), f"a\\_b [arXiv]({URL})"),
        (line(Span("run", url="javascript:alert(1)")), "run"),
    ],
)
def test_markdown_as_written(spans, written):
    assert posted(note(spans)).embeds[0]["description"] == written


def test_ten_entries_with_links_and_two_calls_fit_one_message():
    cards = [entry(n, "BibTeX", "Follow") for n in range(11)]
    assert [len(page) for page in paginate(cards, fits)] == [10, 1]
    assert posted(*cards[:10]).buttons == ["BibTeX", "Follow"] * 10


def test_buttons_carry_the_number_of_their_card():
    message = posted(entry(7, "Yes", "No"), entry(8), entry(9, "Yes"))
    assert [embed["title"] for embed in message.embeds] == ["1 · Paper 7", "Paper 8", "2 · Paper 9"]
    assert [button["label"] for button in message.components] == ["1 · Yes", "1 · No", "2 · Yes"]
    assert posted(entry(7), entry(8, "Yes")).components[0]["label"] == "Yes"


def test_cards_with_one_url_all_show():
    message = posted(Card("First", URL), Card("Second", URL))
    assert "Second" in message.text
    assert message.links == [URL, URL]


def test_a_long_entry_keeps_its_title_link_and_followed_author():
    title, authors = "Long " * 59 + "title", line("Ann Lee, " * 60, Span("Zoë Marén", bold=True))
    message = posted(Card(title, URL, lines=(authors, line("word " * 350))))
    assert title in message.text
    assert "Zoë Marén" in message.text
    assert message.links == [URL]


def test_length_is_counted_in_utf_16():
    assert fits([note("x" * 2100)])
    assert not fits([note("𝔸" * 2100)])


@pytest.mark.parametrize(
    "buttons", [[], [Button("Go", Call("go"))], [Button("Go", Call("x" * 89))]]
)
def test_the_key_is_out_of_sight(buttons):
    message = posted(Card("A paper", URL), note("Hello", buttons=buttons), headline="Today")
    assert (KEY in message.text, message.links) == (False, [URL])
    assert carries(message.payload(), KEY)
    assert not carries(message.payload(), KEY[1:])


def test_among_titles_alone_the_key_is_the_fragment_of_a_link():
    message = posted(Card("A paper", URL), headline="Today")
    assert (message.links, "footer" in message.embeds[0]) == ([f"{URL}#{KEY}"], False)
    assert carries(message.payload(), KEY)


@pytest.mark.parametrize("footer", [KEY, f"2611.00001 · cs.LG · {KEY}"])
def test_a_key_in_a_footer_is_still_found(footer):
    assert carries({"embeds": [{"description": "Hello", "footer": {"text": footer}}]}, KEY)


def test_a_notice_shows_no_key():
    assert posted(note("Digests are paused.")).text == "Digests are paused."


def test_verbatim_text_is_a_code_block_or_else_an_exact_file():
    (page,) = reply_pages(Reply(verbatim="@misc{a_b,\n  title={*}}\n"))
    assert page.content == "```\n@misc{a_b,\n  title={*}}\n```"
    for text in ["@misc{```\n@everyone}", "@misc{" + "𝔸" * 1000]:
        (page,) = reply_pages(Reply(verbatim=text))
        assert (page.content, page.files) == ("", [File("byline.bib", text.encode())])


short = st.text(max_size=12) | st.sampled_from([*MARKED, "𝔸", "*", "`", "\ud800", " "])
texts = st.builds(lambda t, n: (t * n)[:9000], short, st.sampled_from([1, 1, 1, 20, 190, 5000]))
urls = st.sampled_from(["", URL, URL + "x" * 60, URL + "x" * 480, URL + "(" * 900, "no url"])
spans = st.builds(
    Span, texts, *[st.booleans()] * 4, urls, st.sampled_from(["", "", "", "42", "everyone"])
)
calls = st.none() | st.sampled_from([Call("list"), Call("x" * 89)])
cards = st.builds(
    Card,
    texts,
    urls,
    texts,
    st.lists(st.lists(spans, max_size=3).map(tuple), max_size=3).map(tuple),
    st.lists(st.builds(Button, texts, calls, urls), max_size=5).map(tuple),
    texts,
    st.sampled_from(Tone),
)


@settings(max_examples=60)
@given(st.lists(cards, max_size=12), texts.filter(bool))
def test_any_cards_are_accepted_once_paginated(cards, headline):
    pages = paginate(cards, fits)
    messages = [posted(*page, headline=headline) for page in pages]
    for page, message in zip(pages, messages, strict=True):
        assert fits(page)
        assert len(message.embeds) == len(page)
        assert carries(message.payload(), KEY)
        assert set(pinged(message.body)) <= {"42"}
    pressable = [b for message in messages for b in message.components if "custom_id" in b]
    assert len(pressable) == sum(bool(b.call) for card in cards for b in card.buttons)


@given(st.text("ab1.-#*_~|`[]()<>@:/\\ ", min_size=1).map(str.strip))
def test_any_text_reads_back_as_it_was(text):
    assert posted(Card(lines=(line(text),), tag="end")).text == f"{text}\nend".lstrip()


@pytest.mark.slow
@needs_data
def test_real_papers_are_accepted_with_their_raw_tex_intact():
    papers = corpus()[::10]
    cards = [
        Card(p["title"], f"https://arxiv.org/abs/{p['id']}", lines=(line(p["abstract"]),))
        for p in papers
    ]
    for page in paginate(cards, fits):
        text = " ".join(posted(*page).text.split())
        for card in page:
            assert " ".join(card.title.split()) in text
            assert " ".join(card.lines[0][0].text.split()) in text
