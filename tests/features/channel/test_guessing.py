"""Text that is no command gets the likely thing, and never changes anything."""

import pytest

from bot.commands.catalog import COMMANDS
from bot.errors import APOLOGY
from bot.messages import Call
from tests.lab import paper, text_of
from tests.support import both_engines

pytestmark = both_engines
ANN = {"user": "U1"}
HYBRID = "Tide Hybrid: From Theory to Practice"


@pytest.fixture
async def lab(lab):
    await lab.saved_harvest(
        paper(1, title=HYBRID, authors="Ada Quill, Bo Fenn"),
        paper(2, title="Tide Hybrid Models Drift", authors="Cy Ada"),
        paper(3, title="List Decoding of Tides", authors="Di Reed"),
        paper(4, title="Faster List Decoding", authors="Di Reed"),
    )
    await lab.say("follow Ada Quill --anyone")
    return lab


def calls(reply):
    return [button.call for card in reply.cards for button in card.buttons]


async def test_each_kind_of_text_gets_its_thing(lab):
    wanted = {
        "tldr 2611.00001": HYBRID,
        "is https://arxiv.org/pdf/2611.00001 any good?": HYBRID,
        "the tide hybrid paper": HYBRID,
        "cite 2611.00001": "@misc{quill2026tide",
        "get me the bibtex for tide hybrid please": "@misc{quill2026tide",
        "what changed in 2611.00001?": "2611.00001 has only one version",
        "di reed": "Di Reed",
        "any new papers by bo fenn?": "Bo Fenn",
        "ada": "Ada Quill",
        "author ada": "Ada Quill",
        "what has ada published lately": "Ada Quill",
        "list decoding": "2 matches for “list decoding”",
        "papers on tide hybrid": "2 matches for “tide hybrid”",
        "serach decoding": "2 matches for “decoding”",
        "who do we follow": "Following 1 author",
        "whats in the queue": "The queue is empty",
        "how do i unfollow someone": "Try one of these\n/papers unfollow",
        "hi there": "Byline follows",
    }
    for typed, opening in wanted.items():
        lab.clock.advance(seconds=5)
        assert (await lab.say(typed, **ANN)).startswith(opening), typed


async def test_what_would_change_something_is_only_offered(lab):
    offers = {
        "folow di reed": Call.of("follow", name="Di Reed"),
        "unsubscribe ada": Call.of("unfollow", name="Ada Quill"),
        "stop following ada": Call.of("unfollow", name="Ada Quill"),
        "unfollow ada": Call.of("unfollow", name="Ada Quill"),
        "subscribe to list decoding": Call.of("topic", phrase="list decoding"),
        "add tide hybrid to the queue": Call.of("queue", id="2611.00001"),
        "unlink Ada Quill": Call.of("link", name="Ada Quill"),
        "I work on link prediction": Call.of("topic", about="link prediction"),
        "digest now": Call("digest"),
    }
    for typed, offer in offers.items():
        assert calls(await lab.ask(typed, **ANN))[0] == offer, typed


async def test_no_command_that_is_guessed_changes_or_posts_anything(lab):
    async def state():
        shown = [await lab.say(name) for name in ("list", "queue", "settings", "taste", "meeting")]
        return shown, await lab.say("citations"), list(lab.chat.posts)

    before = await state()
    for name in COMMANDS:
        for rest in ("", "2611.00001", "ada", "daily 10:00"):
            lab.clock.advance(seconds=3)
            reply = await lab.ask(f"please {name} {rest}", admin=True, **ANN)
            assert not reply.public, (name, rest)
            assert APOLOGY not in text_of(reply.cards), (name, rest)
    await lab.deliver_notices("slack:C1")
    assert await state() == before


async def test_an_outsider_learns_nothing_of_the_list_by_guessing(lab):
    assert "Following" not in await lab.say("who do we follow", outsider=True, **ANN)
    assert "matches for “ada”" in await lab.say("ada", outsider=True, **ANN)


async def test_a_stored_title_needs_no_request_and_another_is_asked_of_arxiv(lab):
    lab.arxiv.requests.clear()
    assert (await lab.say("tide hybrid", **ANN)).startswith(HYBRID)
    assert lab.arxiv.requests == []
    await lab.saved_harvest(*(paper(n, title=f"Distilling Ebb-R1, {n}") for n in range(10, 65)))
    lab.arxiv.publish(paper("2501.00001", title="Ebb-R1: Reasoning at Low Tide"))
    assert (await lab.say("ebb r1", **ANN)).startswith("Ebb-R1: Reasoning at Low Tide")


async def test_a_title_works_wherever_an_id_does(lab):
    await lab.say("like 2611.00001", **ANN)
    for command in ("paper", "bibtex", "diff", "similar", "why", "like", "confirm Ada Quill"):
        await lab.say(f"{command} 2611.00001", **ANN)
        by_id = await lab.ask(f"{command} 2611.00001", **ANN)
        assert await lab.ask(f"{command} tide hybrid", **ANN) == by_id, command
        assert by_id.exit_status == 0
    assert HYBRID in await lab.say("queue tide hybrid", **ANN)
    assert "Tide Hybrid" in await lab.say("citations tide hybrid", **ANN)
    assert (await lab.ask("follow Bo Fenn --paper tide hybrid", **ANN)).exit_status == 0


async def test_an_unclear_title_is_a_choice_in_chat_and_an_error_in_a_script(lab):
    offered = await lab.ask("bibtex list decoding", **ANN)
    assert {call.text("id") for call in calls(offered)} == {"2611.00003", "2611.00004"}
    assert "@misc" in (await lab.ask(calls(offered)[0], **ANN)).verbatim
    failed = await lab.ask("bibtex list decoding", "terminal")
    assert (failed.exit_status, failed.verbatim) == (2, "")
    assert "2611.00003" in text_of(failed.cards)


async def test_one_word_of_a_title_is_not_enough_to_change_anything(lab):
    assert calls(await lab.ask("queue faster", **ANN)) == [Call.of("queue", id="2611.00004")]
    assert "queue is empty" in await lab.say("queue")


async def test_a_title_may_end_in_words_that_are_otherwise_dropped(lab):
    lab.arxiv.publish(paper("2501.00002", title="Tide Is All You Need"))
    assert "{Tide Is All You Need}" in await lab.say("a bibtex for tide is all you need", **ANN)


async def test_a_value_or_a_subject_within_a_sentence_tells_what_to_offer(lab):
    await lab.saved_harvest(paper(5, title="Neap Caches", authors="Christabel Marsh"))
    offers = {
        "post it at 7:15 am on weekdays instead": Call.of("schedule", when="weekdays 7:15 am"),
        "far too much, 3 papers per day is plenty": Call.of("settings", picks="3"),
        "subscribe cs.CL": Call.of("topic", in_="cs.CL"),
        "unsubscribe from everything": Call("forget"),
        "track Fenn's students at Leeds": Call.of("follow", name="Bo Fenn"),
        "subscribe to chris marsh": Call.of("follow", name="Christabel Marsh"),
        "follow di reed and bo fenn": Call.of("follow", name="di reed; bo fenn"),
        "track di reed and bo fenn": Call.of("follow", name="Di Reed; Bo Fenn"),
        "keep tabs on list decoding": Call.of("topic", phrase="list decoding"),
        "no more neap stuff": Call.of("like", id="2611.00005", less=True),
        "I work on tides, caches, send me the best": Call.of("topic", about="tides, caches"),
        "is it broken? nothing came": Call("status"),
    }
    for typed, offer in offers.items():
        lab.clock.advance(seconds=10)
        assert calls(await lab.ask(typed, **ANN))[0] == offer, typed


async def test_a_period_with_no_subject_asks_what_was_posted(lab):
    wanted = await lab.ask("history --since 7d", **ANN)
    assert await lab.ask("what did we get this week", **ANN) == wanted


async def test_a_new_hour_keeps_the_days(lab):
    await lab.say("schedule mon,thu 9:00")
    [offer] = calls(await lab.ask("make it 8am instead of 9am", **ANN))
    assert "08:00" in (changed := await lab.say(offer))
    assert "thu" in changed.splitlines()[0].lower()


async def test_neither_a_title_nor_a_question_is_taken_for_a_wish(lab):
    await lab.saved_harvest(paper(5, title="Ebb: Less is More for Tides"))
    assert "Ebb: Less is More" in (found := await lab.say("less is more for tides", **ANN))
    assert found.startswith("1 match for “less")
    assert (await lab.say("how do i add my advisor", **ANN)).startswith("Try one of these")


async def test_a_command_is_fitted_to_what_the_sentence_names(lab):
    await lab.saved_harvest(paper(5, title="Neap Caches: A Study"))
    offers = {
        "stop showing ada quill papers": Call.of("unfollow", name="Ada Quill"),
        "please add Di Reed and Bo Fenn": Call.of("follow", name="Di Reed; Bo Fenn"),
        "shift the reading group to friday 2pm": Call.of("meeting", when="friday 2pm"),
        "neap caches at the next journal club": Call.of("queue", id="2611.00005"),
        "save 2611.00002 for me": Call.of("queue", id="2611.00002"),
    }
    for typed, offer in offers.items():
        lab.clock.advance(seconds=10)
        assert calls(await lab.ask(typed, **ANN))[0] == offer, typed


async def test_a_slip_an_initial_or_a_period_does_not_hide_the_thing(lab):
    await lab.saved_harvest(paper(5, title="Neap Caches", authors="Marsh Christabel, Eve Okonkwo"))
    wanted = {
        "tide hybird": HYBRID,
        "eve okonwko": "Eve Okonkwo",
        "D. Reed": "D. Reed",
        "what has di reed been up to": "Di Reed",
        "list decoding papers from last week": "2 matches for “list decoding”",
        "why didn't you post today": "Status",
    }
    for typed, opening in wanted.items():
        lab.clock.advance(seconds=10)
        assert (await lab.say(typed, **ANN)).startswith(opening), typed


async def test_once_a_week_keeps_the_hour(lab):
    await lab.say("schedule daily 7:30")
    [offer] = calls(await lab.ask("once a week would do", **ANN))
    assert "weekly mon 07:30" in await lab.say(offer)
    searched = await lab.ask("weekly tide forecasts", **ANN)
    assert "schedule" not in [call.command for call in calls(searched)]


async def test_a_question_about_byline_offers_its_other_readings(lab):
    assert Call("history") in calls(await lab.ask("why didnt you post anything", **ANN))


async def test_the_news_is_what_is_waiting_or_else_the_last_digest(lab):
    await lab.feed(paper(5, title="Neap Caches"))
    assert "Neap Caches" in await lab.say("whats new", **ANN)
    await lab.say("digest")
    lab.clock.advance(hours=5)
    for typed in ("whats new", "todays digest", "show me the latest digest"):
        lab.clock.advance(seconds=10)
        assert "Neap Caches" in await lab.say(typed, **ANN), typed
    await lab.feed(paper(6, title="Spring Caches"))
    waiting = await lab.ask("today's digest", **ANN)
    assert "Spring Caches" in text_of(waiting.cards)
    assert "Neap Caches" in await lab.say(calls(waiting)[-1], **ANN)


async def test_a_single_letter_is_no_subject(lab):
    assert (await lab.say("what can u do", **ANN)).startswith("Byline follows")


async def test_to_stop_a_subject_is_not_to_pause_every_digest(lab):
    await lab.say("topic list decoding", **ANN)
    offers = {
        "stop showing me list decoding stuff": Call.of("unfollow", name="list decoding"),
        "mute list decoding": Call.of("unfollow", name="list decoding"),
        "stop sending us tide hybrid papers": Call.of(
            "like", id="2611.00002 2611.00001", less=True
        ),
        "stop the digests": Call("pause"),
    }
    for typed, offer in offers.items():
        lab.clock.advance(seconds=10)
        assert calls(await lab.ask(typed, **ANN))[0] == offer, typed
    assert "Unfollow" not in str(await lab.ask("mute list decoding", outsider=True, **ANN))


async def test_the_words_of_a_request_are_neither_a_name_nor_part_of_its_subject(lab):
    await lab.saved_harvest(paper(5, title="Looking Good", authors="Qi Ping"))
    wanted = {
        "ping me when theres a new paper on decoding": "2 matches for “decoding”",
        "looking for good papers about decoding": "2 matches for “decoding”",
        "quill and fenn paper on tide": "1 match for “quill fenn tide”",
        "what has ping published": "Qi Ping",
    }
    for typed, opening in wanted.items():
        lab.clock.advance(seconds=10)
        assert (await lab.say(typed, **ANN)).startswith(opening), typed
    assert not (await lab.say("ping me about seiches", **ANN)).startswith("Qi Ping")


async def test_a_request_for_recent_papers_gets_the_newest_matches(lab):
    await lab.saved_harvest(
        *(paper(f"2401.0000{n}", title=f"Seiches {n}") for n in range(1, 7)),
        paper(9, title="A Much Longer Title That Also Has Seiches"),
    )
    for typed in ("any papers on seiches this week", "latest on seiches"):
        lab.clock.advance(seconds=10)
        reply = await lab.ask(typed, **ANN)
        assert text_of(reply.cards).startswith("The newest of 7 matches for “seiches”.\nA Much")
        assert calls(reply)[-1] == Call.of("search", words="seiches")
    assert "A Much Longer" not in await lab.say("papers on seiches", **ANN)


async def test_an_offer_to_add_something_is_also_for_the_members_own_list(lab):
    offers = {
        "track di reed": Call.of("follow", name="Di Reed"),
        "list decoding": Call.of("topic", phrase="list decoding"),
        "save 2611.00002 for later": Call.of("queue", id="2611.00002"),
    }
    for typed, shared in offers.items():
        lab.clock.advance(seconds=10)
        own = Call(shared.command, {**shared.values, "me": ("1",)})
        assert calls(await lab.ask(typed, **ANN))[:2] == [shared, own], typed
        assert own not in calls(await lab.ask(typed, "slack:D1", direct=True, **ANN)), typed
    await lab.say("settings --editors admins")
    offered = calls(await lab.ask("track di reed", **ANN))
    assert offered == [Call.of("follow", name="Di Reed", me=True)]


async def test_passing_mentions_and_authors_names_stay_out_of_a_subject(lab):
    await lab.saved_harvest(
        *(paper(n, title=f"Seiches {n}") for n in range(5, 10)),
        paper(10, title="Harbours", abstract="We also mention seiches."),
    )
    assert "Harbours" not in await lab.say("latest on seiches", **ANN)
    offered = calls(await lab.ask("quill and fenn paper on tide", **ANN))
    assert offered[0] == Call.of("topic", phrase="tide")


async def test_a_member_who_may_not_add_here_is_offered_their_own_list(lab):
    await lab.say("settings --editors admins")
    reply = await lab.ask("follow Di Reed", **ANN)
    assert reply.exit_status == 2 and "nothing was changed" in text_of(reply.cards)
    assert calls(reply) == [Call.of("follow", name="Di Reed", me=True)]
    assert calls(await lab.ask("unfollow Ada Quill", **ANN)) == []


async def test_follow_offers_a_subject_as_a_topic(lab):
    reply = await lab.ask("follow tide hybrid", **ANN)
    assert calls(reply)[0] == Call.of("topic", phrase="tide hybrid")
    assert "tide hybrid" not in (await lab.say("list")).lower()
    await lab.press(reply.cards, "It is a name", **ANN)
    assert "tide hybrid" in (await lab.say("list")).lower()


async def test_a_title_that_ends_in_fillers_is_not_lost_among_its_first_word(lab):
    lab.arxiv.publish(*(paper(n, title=f"Ebb {n}") for n in range(5, 130)))
    lab.arxiv.publish(paper(130, title="Ebb Is All You Need"))
    assert (await lab.say("ebb is all you need", **ANN)).startswith("Ebb Is All You Need")


async def test_what_is_already_here_is_not_offered_again(lab):
    await lab.say("queue 2611.00004", **ANN)
    own = Call.of("follow", name="Ada Quill", me=True)
    wanted = {
        "do we follow ada quill": ("Ada Quill is on this list.", own),
        "add 2611.00004 to the queue": ("It is in the queue.", Call.of("vote", id="2611.00004")),
        "remove 2611.00004 from the queue": (
            "It is in the queue.",
            Call.of("queue", id="2611.00004", remove=True),
        ),
        "+1 for the decoding paper": ("Did you mean vote?", Call.of("vote", id="2611.00004")),
    }
    for typed, (opening, offer) in wanted.items():
        lab.clock.advance(seconds=10)
        reply = await lab.ask(typed, **ANN)
        assert text_of(reply.cards).startswith(opening), typed
        assert calls(reply)[0] == offer and len(set(map(str, calls(reply)))) == len(calls(reply))
    assert own in calls(await lab.ask("dm me when ada quill has a paper", **ANN))
    for typed in ("tldr 2611.00004", "+1 for the decoding paper"):
        assert "queue" not in await lab.say(typed, outsider=True, **ANN)


async def test_a_period_or_an_absence_asks_what_was_posted(lab):
    await lab.feed(paper(5, title="Neap Caches"))
    await lab.say("digest")
    for typed in ("this weeks papers", "this week's papers", "i was ill, what did i miss"):
        lab.clock.advance(seconds=10)
        assert "Neap Caches" in await lab.say(typed, **ANN), typed
    assert (await lab.say("anything from di reed this week?", **ANN)).startswith("Di Reed")


async def test_a_surname_that_is_also_a_small_word_is_kept(lab):
    await lab.saved_harvest(paper(5, title="Neap Caches", authors="Bo An"))
    assert (await lab.say("who is bo an", **ANN)).startswith("Bo An")
    offer = calls(await lab.ask("add di reed and bo an", **ANN))[0]
    assert offer == Call.of("follow", name="Di Reed; Bo An")


async def test_a_name_in_lower_case_is_followed_as_its_papers_print_it(lab):
    assert (await lab.say("follow di reed", **ANN)).startswith("Following Di Reed.")
    assert (await lab.say("follow di nobody", **ANN)).startswith("Following di nobody.")


async def test_the_newest_titles_of_a_month_come_first(lab):
    await lab.saved_harvest(
        *(paper(n, title=f"Seiches {n}") for n in range(5, 11)),
        paper(11, title="A Much Longer Title That Also Has Seiches"),
    )
    assert "“seiches”.\nA Much Longer" in await lab.say("latest on seiches", **ANN)


async def test_a_question_about_the_list_or_the_day_is_no_order_and_no_search(lab):
    await lab.feed(paper(5, title="Neap Caches"))
    await lab.say("digest")
    assert (await lab.say("who are we following rn", **ANN)).startswith("Following 1 author")
    for typed in ("what came out today", "yesterdays papers"):
        lab.clock.advance(seconds=10)
        assert "Neap Caches" in await lab.say(typed, **ANN), typed


async def test_adding_to_the_queue_is_not_following(lab):
    offer = calls(await lab.ask("add the decoding tides paper to the queue", **ANN))[0]
    assert offer == Call.of("queue", id="2611.00003")


async def test_words_that_no_paper_has_do_not_hide_a_subject_or_an_acronym(lab):
    await lab.saved_harvest(paper(5, title="Do Tide Gauges Know the Year?"))
    wanted = {
        "somebody surely tried list decoding with sparse quantum beams": "Faster List Decoding",
        "that paper about whether TGs know the year": "Do Tide Gauges",
    }
    for typed, title in wanted.items():
        lab.clock.advance(seconds=10)
        assert title in await lab.say(typed, **ANN), typed


async def test_a_followed_person_with_no_papers_is_not_offered_again(lab):
    await lab.say("follow Eve Okonkwo --anyone")
    assert calls(await lab.ask("author Eve Okonkwo", **ANN)) == []


async def test_an_hour_keeps_its_time_zone_and_its_days(lab):
    wanted = {
        "send digests at 9am Europe/Berlin": "daily 09:00 (Europe/Berlin)",
        "send it at 8am in Asia/Tokyo please": "daily 08:00 (Asia/Tokyo)",
        "send it at 7am instead": "daily 07:00 (Asia/Tokyo)",
        "send it at 8am pacific time": "Did you mean America/Los_Angeles?",
        "send it at 8am UTC+2": "is an offset",
        "send digests monday to friday at 9am": "weekdays 09:00",
        "send digests monday and friday at 9am": "weekly mon,fri 09:00",
        "our meeting is every other thursday at 3pm America/New_York": (
            "other Thursday at 15:00 America/New_York"
        ),
    }
    for typed, told in wanted.items():
        lab.clock.advance(seconds=10)
        [offer] = calls(await lab.ask(typed, **ANN))
        assert told in await lab.say(offer), typed


async def test_a_removal_is_not_offered_as_its_opposite(lab):
    await lab.say("queue 2611.00004", **ANN)
    await lab.say("vote 2611.00004", **ANN)
    [undo] = calls(await lab.ask("remove my vote for 2611.00004", **ANN))
    await lab.say(undo, **ANN)
    assert "0 votes" in await lab.say("queue")
    [remove] = calls(await lab.ask("remove 2611.00004v1 from the queue", **ANN))
    await lab.say(remove, **ANN)
    assert (await lab.say("queue")).startswith("The queue is empty")


async def test_a_subject_with_the_word_queue_is_not_for_the_queue(lab):
    assert calls(await lab.ask("subscribe to queue theory", **ANN))[0].command != "queue"


async def test_an_unknown_name_that_ends_in_a_filler_is_offered_whole(lab):
    offer = calls(await lab.ask("please follow Jack Good", **ANN))[0]
    assert offer == Call.of("follow", name="Jack Good")


async def test_a_period_may_have_a_capital(lab):
    told = await lab.say("Last week's papers on decoding", **ANN)
    assert told.startswith("2 matches for “decoding”")


async def test_a_card_does_not_offer_an_author_who_is_followed(lab):
    async def offered():
        reply = await lab.ask("tldr 2611.00001", **ANN)
        return [call.text("name") for call in calls(reply) if call and call.command == "follow"]

    outside = await lab.say("tldr 2611.00001", outsider=True, **ANN)
    assert await offered() == ["Bo Fenn"]
    await lab.say("follow Bo Fenn --anyone")
    assert "Hear of" not in await lab.say("tldr 2611.00001", **ANN)
    assert await lab.say("tldr 2611.00001", outsider=True, **ANN) == outside
