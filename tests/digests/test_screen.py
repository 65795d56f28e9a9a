"""A digest is one screen, best first, with the rest in its thread."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.authors.namesakes import Decision, Verdict
from bot.base.declarations import Score
from bot.chat.discord import render as discord
from bot.chat.slack import blocks as slack
from bot.digests.entries import Entry, JudgedMatch
from bot.digests.entry_cards import in_full
from bot.digests.layout import arrange, headline
from bot.digests.selection import select
from bot.identity.recognition import Recognizer
from bot.messages import Button, Post, paginate
from storage.records import ChangeKind, Destination, Follow, FollowKind, Wish
from tests.lab import paper, text_of
from tests.support import FakeClock, both_engines

GIST = "We show that " + "very " * 20 + "deep caches ebb twice a day."


@pytest.fixture
async def lab(offline_lab):
    offline_lab.chat.cards_per_message = 30
    await offline_lab.ask("follow Ada Quill --anyone")
    await offline_lab.ask("topic --in cs.LG")
    await offline_lab.ask("topic neap tides")
    return offline_lab


@pytest.fixture
def scores(monkeypatch):
    """By paper number."""
    given = {}

    def scores_for(tx, destination, papers):
        return {paper(n).id: score for n, score in given.items()}

    monkeypatch.setattr("bot.features.taste.scoring.scores", scores_for)
    return given


def other(number, **fields):
    return paper(number, authors="Cy Moss", **{"abstract": GIST} | fields)


def numbers(cards):
    return [int(found[-5:]) for card in cards for found in card.papers]


async def posted(lab):
    """The cards in the channel and in the thread. The JSON has to list them in that order."""
    lab.chat.posts.clear()
    entries = await lab.entries()
    first, *later = (post for _, post in lab.chat.posts)
    assert not first.thread and all(post.thread == first.key for post in later)
    thread = [card for post in later for card in post.cards]
    assert [int(entry["id"][-5:]) for entry in entries] == numbers([*first.cards, *thread])
    return first.cards, thread


async def test_people_lead_then_phrases_then_the_best_of_the_category(lab, scores):
    scores.update({n: Score(n, f"close to “Paper {n}”") for n in range(1, 41)})
    scores[2] = Score(-1, strong=False)
    await lab.feed(other(1), other(2, title="Neap tides"), *map(other, range(3, 41)), paper(50))
    channel, thread = await posted(lab)
    assert numbers(channel) == [50, 2, 40, 39, 38, 37]
    assert numbers(thread) == list(range(36, 21, -1))
    assert lab.chat.posts[0][1].headline == "Wed 4 Nov · 1 new, 20 picks from 40"
    assert "matches" not in text_of(channel) and "close to" not in text_of([*channel, *thread])
    said = text_of((await lab.press(channel, "Why: matches “neap tides”")).cards)
    assert "ranked 1 of 40; matches “neap tides”" in said
    assert "Why: close to “Paper 36”" in {button.label for button in thread[0].more}
    assert text_of(channel[-1:]) == (
        "15 more picks are in the thread · Not shown: 20 more papers on your topics · /papers help"
    )
    assert all((len(card.lines), card.title) == (1, "") for card in thread)
    assert {"Abstract", "PDF", "BibTeX"} <= {button.label for button in channel[0].more}


@both_engines
async def test_what_picks_leaves_out_is_ranked_in_review_and_explained(lab, scores):
    scores.update({1: Score(2), 2: Score(1), 3: Score(4), 4: Score(3, "close to “Ebb”")})
    await lab.ask("settings --picks 1")
    await lab.feed(*map(other, range(1, 5)))
    assert numbers((await posted(lab))[0]) == [3]
    assert numbers((await lab.ask("review --topics")).cards) == [4, 1, 2]
    said = await lab.say("why 2611.00004")
    assert "beyond the picks setting (ranked 2 of 4; close to “Ebb”)" in said


async def test_a_low_score_moves_a_pick_to_the_thread_and_drops_nothing(lab, scores):
    disliked = Score(-9, "close to “Ebb”", strong=False, disliked=True)
    scores.update({1: Score(0, strong=False), 2: Score(5), 3: disliked, 4: disliked})
    await lab.feed(other(1), other(2), other(3, title="Neap tides"), paper(4))
    channel, thread = await posted(lab)
    assert (numbers(channel), numbers(thread)) == ([4, 2], [1, 3])


async def test_the_channel_is_never_left_with_only_a_pointer_to_the_thread(lab, scores):
    scores.update({n: Score(-n, strong=False) for n in range(1, 10)})
    await lab.feed(*map(other, range(1, 10)))
    channel, thread = await posted(lab)
    assert (numbers(channel), numbers(thread)) == ([1, 2, 3, 4, 5], [6, 7, 8, 9])
    assert not any(card.title for card in channel)


async def test_a_busy_phrase_crowds_out_no_other(lab):
    await lab.ask("topic slack water")
    await lab.ask("settings picks 3")
    await lab.feed(
        *(other(n, title="Neap tides") for n in range(1, 9)), other(9, title="Slack water")
    )
    assert numbers((await posted(lab))[0]) == [9, 1, 2]


async def test_picks_all_without_cross_lists_is_a_fields_whole_listing(lab):
    await lab.ask("settings --picks all --cross-lists no")
    crossed = {"categories": ("math.PR", "cs.LG")}
    await lab.feed(*map(other, range(1, 131)), other(200, **crossed), paper(201, **crossed))
    channel, thread = await posted(lab)
    assert numbers([*channel, *thread]) == [201, *range(1, 131)]
    assert text_of(thread[-1:]) == "Tidal caches, part 130 · Moss · 2611.00130"
    assert "cross-lists is set to no" in await lab.say("why 2611.00200")


@pytest.mark.parametrize("topic", ["cs.CV -survey", "cs.CV OR slack water", "caches cat:cs.CV"])
async def test_cross_lists_holds_for_a_category_inside_a_query(lab, topic):
    await lab.ask(f"topic {topic}")
    await lab.ask("settings --cross-lists no")
    await lab.feed(other(1, categories=("cs.CV",)), other(2, categories=("math.PR", "cs.CV")))
    assert numbers((await posted(lab))[0]) == [1]


@pytest.mark.parametrize("topic", ["cs.CV -survey", "cs.CV OR slack water"])
async def test_a_category_inside_a_query_is_no_phrase_match(lab, scores, topic):
    await lab.ask(f"topic {topic}")
    scores.update({1: Score(-1, strong=False), 2: Score(1), 3: Score(-2, strong=False)})
    await lab.feed(other(1, categories=("cs.CV",)), other(2), other(3, title="Neap tides"))
    channel, _ = await posted(lab)
    assert (numbers(channel), numbers(card for card in channel if card.title)) == (
        [3, 2, 1],
        [3, 2],
    )


async def test_words_beside_a_category_stay_a_phrase_and_take_its_cross_lists(lab):
    await lab.ask("topic cs.CV OR slack water")
    await lab.ask("settings --cross-lists no")
    await lab.feed(other(1, title="Slack water", categories=("math.PR", "cs.CV")))
    assert [entry["reason"] for entry in await lab.entries()] == ["matches “cs.CV OR slack water”"]


@pytest.mark.parametrize("typed", ["0", "101", "-3", "many", "2.5", "٣"])
async def test_picks_takes_only_its_range(lab, typed):
    assert "from 1 to 100, or all" in await lab.say(f"settings picks {typed}")
    assert "picks: 20" in await lab.say("settings")


async def test_minor_revisions_share_a_line_and_a_major_one_has_its_own(lab):
    await lab.saved_harvest(*(paper(n) for n in range(1, 7)))
    await lab.digest()
    edited = "Caches drift. We show that they also ebb, daily."
    await lab.saved_harvest(
        *(paper(n, 2, abstract=edited) for n in range(1, 6)),
        paper(6, 2, comments="error in Theorem 2 corrected"),
    )
    channel, thread = await posted(lab)
    assert ([numbers([card]) for card in channel], thread) == ([[6], [1, 2, 3, 4, 5], []], [])
    assert "Ada Quill · v2: “error in Theorem 2 corrected”" in text_of(channel)
    assert [span.url for span in channel[1].lines[0] if span.url] == [
        paper(n).url for n in range(1, 6)
    ]
    assert "abstract edited" not in text_of(channel)


async def test_a_small_revision_of_a_pick_gets_no_card_either(lab):
    await lab.ask("settings --topics all")
    await lab.saved_harvest(other(1))
    await lab.digest()
    await lab.saved_harvest(other(1, version=2, abstract=f"{GIST} Daily."))
    channel, thread = await posted(lab)
    assert (numbers(channel), channel[0].title, thread) == ([1], "", [])


async def test_a_minor_revision_with_something_to_tell_keeps_its_line(lab):
    await lab.saved_harvest(paper(1))
    await lab.digest()
    await lab.saved_harvest(paper(1, 2, comments="added experiments on estuaries"))
    assert "“added experiments on estuaries”" in text_of((await posted(lab))[0])


@both_engines
async def test_what_shares_a_line_is_posted_once_and_stays_in_history(lab):
    await lab.saved_harvest(*(paper(n) for n in range(1, 9)))
    await lab.digest()
    lab.clock.advance(days=2)
    await lab.saved_harvest(*(paper(n, 2) for n in range(1, 9)))
    assert [entry["changes"]["from_version"] for entry in await lab.entries()] == [1] * 8
    assert await lab.entries("--since 1w") == []
    assert len(await lab.history("--since 1d")) == 8


async def test_a_phrase_in_passing_is_kept_but_earns_no_card(lab, scores):
    await lab.ask("settings --picks 6")
    scores.update({n: Score(n, strong=n > 8) for n in range(1, 11)})
    passing = [other(n, abstract=f"{GIST} So do neap tides.") for n in range(1, 5)]
    await lab.feed(*passing, *map(other, range(5, 11)))
    assert [numbers(part) for part in await posted(lab)] == [[10, 9], [4, 3, 2, 1]]


async def test_a_broad_phrases_titles_compete_by_taste(lab, scores):
    scores.update({n: Score(n, strong=n > 3) for n in range(1, 6)})
    await lab.feed(*(other(n, title="Neap tides") for n in (1, 2, 3)), other(4), other(5))
    channel, _ = await posted(lab)
    assert numbers(card for card in channel if card.title) == [5, 4, 3, 2, 1]


@pytest.mark.parametrize("followed", [3, 7, 9, 12])
async def test_no_pick_has_a_card_while_a_followed_paper_lacks_one(lab, scores, followed):
    scores.update({n: Score(n) for n in range(50, 55)})
    theirs = range(1, followed + 1)
    await lab.feed(*(paper(n, abstract=GIST) for n in theirs), *map(other, range(50, 55)))
    channel, _ = await posted(lab)
    in_full = numbers(card for card in channel if card.title)
    assert numbers(channel)[:followed] == list(theirs)
    assert in_full[:followed] == list(theirs)[: len(in_full)]


@pytest.mark.parametrize(
    ("authors", "shown"),
    [
        ("A. Li, B. van Fenn, Zoë Marén-Ek, Cy Moss Jr.", "Li, van Fenn, Marén-Ek, Moss Jr."),
        ("Al Abel, Bo Fenn, Cy Moss, Di Reed, Eva Zorn", "Abel, Fenn, Moss … Zorn"),
        ("Tide Collaboration", "Tide Collaboration"),
    ],
)  # fmt: skip
async def test_a_picks_line_gives_up_to_four_surnames(lab, authors, shown):
    await lab.feed(paper(1, authors=authors))
    assert f"Tidal caches, part 001 · {shown} · 2611.00001" in text_of((await posted(lab))[0])


async def test_an_archives_listing_is_grouped_by_subject_after_its_best_ten(lab):
    await lab.ask("topic --in math")
    subjects = [("math.PR",), ("math.AG", "hep-th")]
    await lab.feed(*(other(n, categories=subjects[n % 2]) for n in range(1, 15)), name="math")
    channel, thread = await posted(lab)
    assert [(card.heading, *numbers([card])) for card in thread if card.heading][1:] == [
        ("ALGEBRAIC GEOMETRY · math.AG", 11),
        ("PROBABILITY · math.PR", 12),
    ]
    assert "in math" not in text_of([*channel, *thread])


async def test_a_member_is_congratulated_with_the_other_authors(lab):
    await lab.ask("follow Di Reed --anyone --this-is-me", user="U1")
    await lab.feed(paper(1, authors="Cy Moss, Di Reed, Eva Zorn"))
    assert "Congratulations, Di Reed! With Cy Moss, Eva Zorn" in text_of((await posted(lab))[0])


async def test_many_papers_by_followed_people_become_lines_before_any_leaves_the_channel(lab):
    await lab.feed(*(paper(n, abstract=GIST) for n in range(1, 16)))
    channel, thread = await posted(lab)
    assert (numbers(channel), thread) == (list(range(1, 16)), [])
    assert channel[0].title and not channel[14].title


async def test_a_backlog_opens_with_a_summary_and_its_best_papers(lab, scores):
    scores.update({n: Score(n) for n in range(1, 200)})
    for week in range(3):
        start = 1 + 30 * week
        await lab.feed(
            *(paper(n, abstract=GIST) for n in range(start, start + 30)), other(100 + week)
        )
        lab.clock.advance(days=7)
    channel, thread = await posted(lab)
    assert text_of(channel[:1]) == (
        "Since Wed 4 Nov: 90 new papers by 1 of the people you follow and 3 papers on your "
        "topics. These are the best."
    )
    assert numbers(channel) == list(range(90, 62, -1))  # all that a message holds, and no pick
    assert len(numbers([*channel, *thread])) == 93


@pytest.fixture
def verdicts(monkeypatch):
    """Paper 1 is probably the person's, and paper 2 is doubtful."""

    def verdict(self, follow, versions):
        return Verdict(Decision.ASK, 0.5, "a common name", probable=versions[0].id.endswith("1"))

    monkeypatch.setattr(Recognizer, "verdict", verdict)


async def test_a_probable_paper_says_so_and_a_doubtful_one_stays_out(offline_lab, verdicts):
    lab = offline_lab
    await lab.ask("follow Ada Quill --this-is-me", user="U1")
    await lab.feed(paper(1), paper(2))
    assert [(e["id"], e["sure"]) for e in await lab.entries()] == [("2611.00001", False)]
    said = text_of(lab.chat.cards())
    assert "probably your Ada Quill" in said and "Congratulations" not in said
    assert "2611.00002" in await lab.say("review")
    assert "by another" in text_of((await lab.press(lab.chat.cards(), "Not them")).cards)


async def test_why_claims_no_question_that_was_not_asked(offline_lab, verdicts):
    lab = offline_lab
    await lab.ask("follow Ada Quill")
    await lab.ask("topic --in cs.LG")
    await lab.feed(paper(1), paper(2), paper(3, categories=("math.PR",)))
    await lab.digest()
    assert "Ada Quill: probably theirs" in await lab.say("why 2611.00001")
    assert "Ada Quill: unsure, so not shown as theirs" in await lab.say("why 2611.00002")
    assert "Ada Quill: unsure, and open in review" in await lab.say("why 2611.00003")


@pytest.mark.parametrize(
    ("to", "setting", "asked"),
    [
        ("terminal", "", True),
        ("slack:D1", "", True),
        ("slack:C1", "here", True),
        ("slack:C1", "", False),
        ("terminal", "off", False),
    ],
)
async def test_questions_are_asked_only_where_they_are_wanted(
    offline_lab, verdicts, to, setting, asked
):
    await offline_lab.ask("follow Ada Quill", to)
    await offline_lab.ask(f"settings {setting and 'questions'} {setting}", to)
    await offline_lab.feed(paper(2))
    assert len(await offline_lab.entries(to=to)) == asked


async def test_json_gives_a_link_a_gist_and_for_a_pick_its_reason(lab):
    await lab.feed(paper(1), other(2))
    person, pick = await lab.entries()
    assert (person["url"], "reason" in person) == ("https://arxiv.org/abs/2611.00001", False)
    assert (pick["gist"], pick["reason"]) == (GIST, "in cs.LG")


def _claim(number, wish, decision=Decision.SURE):
    follow = Follow(number, "slack:C1", "", wish, "", 0, None, None)
    return JudgedMatch(follow, Verdict(decision, 0.5, "a common name"))


_CLAIMS = [
    _claim(1, Wish("Ada Quill", member="U1", group="Our lab")),
    _claim(2, Wish("Bo Fenn"), Decision.ASK),
    _claim(3, Wish("tides", FollowKind.TOPIC)),
    _claim(4, Wish("", FollowKind.TOPIC, categories=("cs.LG",))),
]
_ENTRIES = st.tuples(
    st.sampled_from(_CLAIMS), st.sampled_from(ChangeKind), st.sampled_from([1, 8, 100])
)


@given(
    st.lists(_ENTRIES, min_size=1, max_size=60),
    st.sampled_from([("slack:C1", slack.fits), ("discord:1", discord.fits)]),
    st.sampled_from(["full", "compact"]),
)
def test_the_channel_gets_one_message_of_450_words_and_every_paper_is_shown_once(
    drawn, platform, layout
):
    address, fits = platform
    now = FakeClock().now()
    settings = {"questions": "here"}
    where = Destination(address, "UTC", now, "", layout=layout, topics="all", settings=settings)
    entries = []
    for n, (claim, change, size) in enumerate(drawn, 1):
        # Only a new paper is asked about.
        kind = ChangeKind.NEW if claim.verdict.decision is Decision.ASK else change
        old = paper(
            n, title="a b " * size, abstract=f"We show {'x ' * size}.", comments="c " * size
        )
        earlier = old if kind is ChangeKind.REVISED else None
        new = replace(old, version=2, title=old.title + "cache" * (n % 2))
        entries.append(Entry(new, kind, earlier and 1, earlier, (claim,)))
    digest = select(entries, where, lambda _: {}, ())
    laid = arrange(digest, where, fits, (), threads=True)
    labels = [button.label for card in laid.channel for button in card.buttons]
    message = [headline(digest, now, "UTC"), text_of(laid.channel), *labels]
    assert len(" ".join(message).split()) <= 450 and fits(laid.channel) and numbers(laid.channel)
    shown = [found for card in laid.channel + laid.thread for found in card.papers]
    assert shown == [entry.paper.id for entry in laid.entries]
    assert sorted(shown) == sorted(entry.paper.id for entry in digest.entries)
    for page in paginate(laid.channel + laid.thread, fits) if layout == "full" else ():
        offered = {b.call.encode() for card in page for b in card.more if b.call}
        asked = {entry.paper.id for entry in digest.questions}
        for found in {found for card in page for found in card.papers} - asked:
            assert {f"like?id={found}", f"queue?id={found}"} <= offered
        assert fits(page)


def test_a_card_names_institutions_and_links_to_code():
    entry = Entry(paper(1), ChangeKind.NEW, None, None, (_claim(1, Wish("Ada Quill")),))
    places = ("Harbour University", "Tide Labs", "Pier Institute", "Ebb College")
    card = in_full(replace(entry, institutions=places, code="https://example.org/ebb"), False)
    assert "Bo Fenn · Harbour University, Tide Labs, Pier Institute and 1 more" in text_of([card])
    assert Button("Code", url="https://example.org/ebb") in card.more


def _visible(node):
    """The texts of a Discord message. A closed menu shows none of its options."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if key in ("content", "name", "title", "description", "text", "label", "placeholder"):
            yield value
        elif isinstance(value, dict | list) and key != "options":
            yield from _visible(value)


@pytest.mark.parametrize("length", [2, 12, 30])
@pytest.mark.parametrize("papers", [8, 12, 40])
def test_what_discord_adds_to_a_digest_counts_towards_its_450_words(papers, length):
    now = FakeClock().now()
    where = Destination("discord:1", "UTC", now, "")
    claims, abstract = (_claim(1, Wish("Ada Quill")),), f"We show {'x ' * length}."
    new = [paper(n, abstract=abstract) for n in range(1, papers + 1)]
    digest = select(
        [Entry(each, ChangeKind.NEW, None, None, claims) for each in new], where, lambda _: {}, ()
    )
    post = Post(
        "key",
        headline(digest, now, "UTC"),
        arrange(digest, where, discord.fits, (), threads=True).channel,
    )
    assert len(" ".join(_visible(discord.post_body(post))).split()) <= 450
