"""`confirm`, `reject`, `review` and `why`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from bot import registry
from bot.authors.names import parse_name
from bot.commands.arguments import names_in, page_of, ref_in, with_value
from bot.commands.context import Context
from bot.commands.naming import ref_named
from bot.commands.rights import as_if_in, right_of
from bot.digests.entries import CITES
from bot.digests.preferences import QUESTIONS
from bot.errors import BadInput
from bot.features.questions import choosing
from bot.features.questions.question_cards import (
    MOST_NAMED,
    Question,
    place,
    question_card,
    show_answer,
)
from bot.features.questions.triage import triage
from bot.identity import answers
from bot.messages import Button, Call, Card, Line, Reply, line, note
from bot.papers import cards
from bot.papers.paper_cards import brief_card
from bot.text.dois import find_ids
from bot.text.folding import fold, plural
from bot.text.ids import Ref
from storage.addresses import beside
from storage.database import Tx
from storage.follows import destinations, follows, matches
from storage.outbox import digests, extras
from storage.paper_ids import is_arxiv
from storage.papers import baseline, papers
from storage.records import Change, Destination, Evidence, Follow, Match, Outcome

PER_PAGE = 8

_OUTCOMES = {
    Outcome.UNREAD: "waiting for its page to be read",
    Outcome.WAITING: "waiting for the next digest",
    Outcome.POSTED: "matched",
    Outcome.ASKED: "asked whether it is them",
    Outcome.UNASKED: "unsure, and open in review",
    Outcome.SKIPPED: "skipped as a namesake",
    Outcome.COUNTED: "counted but not shown, as it was beyond the picks setting",
    Outcome.MUTED: "left out",
    Outcome.DROPPED: "dropped when digests were resumed",
    Outcome.HELD: "held after a restore, as it may have been posted; digest --since posts it",
}
_AS_CITING = _OUTCOMES | {
    Outcome.POSTED: "in a digest",
    Outcome.COUNTED: "counted but not shown, as its section was full",
}


async def confirm(context: Context) -> Reply:
    return await _answer(context, Evidence.CONFIRMED)


async def reject(context: Context) -> Reply:
    return await _answer(context, Evidence.REJECTED)


async def _answer(context: Context, said: Evidence) -> Reply:
    if not find_ids(context.call.text("id")):
        context.request = replace(context.request, call=await _name_then_title(context))
    paper_id = await context.finder.own_id(await ref_named(context, changes=True))
    typed = context.call.text("name")
    try:
        people = [await context.followed_person(typed)]
    except BadInput:
        if ";" not in typed:
            raise
        people = [await context.followed_person(name) for name in names_in(context.call)]
    return await record(context, Question(people, paper_id), said)


async def _name_then_title(context: Context) -> Call:
    """Cut the words after the followed name, since a title without quotes has several."""
    call, everyone = context.call, await context.database.read(follows.of, context.address)
    typed = f"{call.text('name')} {call.text('id')}".split()
    for cut in range(len(call.text("name").split()) + 1, 0, -1):
        name, title = " ".join(typed[:cut]), " ".join(typed[cut:])
        if any(fold(follow.title) == fold(name) for follow in everyone):
            if not title:
                raise BadInput(f"“{name}” is not an arXiv id or a title. Name the paper too.")
            return with_value(with_value(call, "name", name), "id", title)
    return call


async def record(context: Context, question: Question, said: Evidence) -> Reply:
    """Store an answer or take it back, and rewrite the messages that asked for it."""
    paper_id, undo = question.paper_id, context.call.flag("undo")
    known, trouble = await context.finder.versions([Ref(paper_id, None)])
    lists = [cards.names_on(paper) for paper in known.get(paper_id, {}).values()]
    if not lists and not trouble:
        raise BadInput(f"{paper_id} was not found on arXiv.")
    for person in question.people if lists else ():
        if not any(cards.positions(authors, parse_name(person.wish.name)) for authors in lists):
            raise BadInput(f"{paper_id} does not list {person.wish.name}, so nothing was changed.")

    now_said = None if undo else said
    released, ruled_out = await answers.give(
        context.database,
        question.people,
        paper_id,
        now_said,
        lambda tx: show_answer(tx, question, now_said, context.now),
    )
    its = await context.database.read(matches.of_paper, context.address, paper_id)
    waits = any(match.outcome is Outcome.WAITING for match in its)
    if undo:
        return Reply((note(f"I took back the answer about {question.whom} and {paper_id}."),))
    if said is Evidence.REJECTED:
        names = " and another ".join(parse_name(p.wish.name).display for p in question.people)
        said_so = [f"Noted: {paper_id} is by another {names}. Its revisions will stay away."]
    else:
        said_so = [f"Noted: {paper_id} is by {question.whom}."]
        if waits and not released:
            said_so.append("It will be in the next digest.")
    if released:
        said_so.append(f"That releases {plural(len(released), 'paper')} for the next digest.")
    if ruled_out:
        said_so.append(f"It rules out {plural(len(ruled_out), 'other paper')}.")
    buttons = [Button("Undo", question.call(said, undo=True))]
    if (released or (waits and said is Evidence.CONFIRMED)) and not question.private:
        buttons.append(Button("Send now", Call("digest"), primary=True))
    return Reply((note(" ".join(said_so), buttons=buttons),))


async def review(context: Context) -> Reply:
    if context.call.flag("topics"):
        return await _review_topics(context)
    typed, skipped = context.call.text("name"), context.call.text("skip")
    if skipped:
        await choosing.skip(context, skipped)
    if skipped or (context.call.flag("names") and not typed):
        return await choosing.walk(context)
    person = await context.followed_person(typed) if typed else None
    # In one snapshot, so that an `unfollow` cannot come between the matches and their follows.
    listed = await context.database.read(listing, context, False, person)
    choice = (
        choosing.if_undecided(context, person)
        if person
        else choosing.reminder(context, "Choose now")
    )
    return Reply((*listed, *await choice))


def listing(tx: Tx, context: Context, private: bool, person: Follow | None = None) -> list[Card]:
    """List the questions, then every other doubt. `private` keeps to the user's own follows."""
    users = [context.request.user] if private else None
    found = triage(tx, context.destination, context.now, users, person)
    unasked = {
        "by the same teams, which those answers should settle": found.same_team,
        "waiting for a choice of who is meant": found.need_a_choice,
        "under another form of a common name": found.far_fetched,
        "older, or only revised": found.old,
        "posted as probably theirs": found.posted,
    }
    doubts = [*found.questions, *chain(*unasked.values()), *found.skipped]
    if not doubts:
        whom = f" for {person.title}" if person else ""
        return [note(f"There are no open questions and no skipped namesakes{whom}.")]
    page, turner = page_of(doubts, context.call, PER_PAGE if context.in_chat else 100)
    stored = papers.latest(tx, [doubt.paper_id for doubt in page])
    questions = plural(len(found.questions), "open question")
    rest = "; ".join(f"{len(its):,} {why}" for why, its in unasked.items() if its)
    summary = note(
        f"{questions}, {len(found.skipped):,} skipped as by a namesake.",
        rest and f"Also listed, with no need to answer: {rest}.",
    )
    shown = [question_card(doubt, stored[doubt.paper_id], private) for doubt in page]
    if (asked := sum(doubt in found.questions for doubt in page)) < len(page):
        shown[asked] = replace(shown[asked], heading="NO NEED TO ANSWER")
    return [summary, *shown, *turner]


async def _review_topics(context: Context) -> Reply:
    counted = await context.database.read(matches.with_outcome, context.address, Outcome.COUNTED)
    if not counted:
        return Reply((note("No digest here has had more topic papers than it could show."),))
    counted.sort(key=lambda match: (-(match.digest_id or 0), match.place or 0, match.change))
    ids = list(dict.fromkeys(match.change.paper_id for match in counted))
    page, turner = page_of(ids, context.call, PER_PAGE if context.in_chat else 100)
    stored = await context.database.read(papers.latest, page)
    summary = note(
        f"{plural(len(ids), 'topic paper')} that digests left out: the newest digest's first, "
        "and the best first."
    )
    shown = (brief_card(stored[paper_id]) for paper_id in page if paper_id in stored)
    return Reply((summary, *shown, *turner))


async def why(context: Context) -> Reply:
    paper_id = await context.finder.own_id(await ref_named(context))
    reasons = note(*await context.database.read(lambda tx: list(_explain(tx, context, paper_id))))
    # Looked up, or the title would show only if some destination had caused it to be stored.
    known, _ = await context.finder.versions([Ref(paper_id)])
    paper = next(reversed(known.get(paper_id, {}).values()), None)
    return Reply(
        (cards.paper_card(paper, reasons.lines) if paper else replace(reasons, title=paper_id),)
    )


def _explain(tx: Tx, context: Context, paper_id: str) -> Iterator[str | Line]:
    changes = baseline.changes_of(tx, paper_id, context.address)
    queued = extras.of_paper(tx, context.address, paper_id)
    if queued:
        yield f"As a citing paper: {_AS_CITING[queued[CITES]]}."
        found = registry.citations().entries(tx, context.destination, [paper_id])
        yield from (entry.citing.remark for entry in found if entry.citing)
    if queued and not changes:
        return
    if not changes and baseline.of(tx, [paper_id]):
        yield "Listed by arXiv, but not as news: an older paper was touched or cross-listed."
    elif not changes and not is_arxiv(paper_id):
        yield (
            "Never seen as news. A paper from outside arXiv is news if sources is set to all, and "
            "it is recent when it appears on a followed person's profile, after the first reading."
        )
    elif not changes:
        yield "Never seen in a listing that I polled. A look-up does not count as one."
    receipts = {r.change: r for r in digests.receipts_for(tx, context.address, [paper_id])}
    its = matches.of_paper(tx, context.address, paper_id)
    titles = {follow.id: follow.title for follow in follows.of(tx, context.address)}
    for change in changes:
        its_matches = [match for match in its if match.change == change]
        if receipt := receipts.get(change):
            verb = "posted" if receipt.delivered else "waiting to be delivered, in the digest of"
            end = f"{verb} {context.spoken(receipt.composed_at)}"
        elif any(match.outcome is Outcome.WAITING for match in its_matches):
            end = "not posted yet"
        else:
            end = "not posted" if its_matches else "no follow matched when it was listed"
        yield f"{_named(change)}: {end}."
        wording = _wording(context, posted=change in receipts)
        yield from (
            f"• {_outcome_line(match, titles[match.follow_id], wording)}" for match in its_matches
        )


def _wording(context: Context, posted: bool) -> dict[Outcome, str]:
    """Word the outcomes for this destination, and for a paper that was `posted` or not."""
    wording = dict(_OUTCOMES)
    if QUESTIONS.of(context.destination) != "here":
        wording[Outcome.ASKED] = "probably theirs"
    if posted:
        wording[Outcome.UNASKED] = "unsure, so not shown as theirs"
    return wording


def _named(change: Change) -> str:
    return f"v{change.version}, {change.kind} on {change.day}"


def _outcome_line(match: Match, title: str, wording: dict[Outcome, str]) -> str:
    reason = f" ({match.reason})" if match.reason and match.outcome is not Outcome.WAITING else ""
    return f"{title}: {wording[match.outcome]}{reason}"


async def answer(context: Context) -> Reply:
    """Handle a button of the weekly private message, as if pressed in the follow's channel."""
    call = context.call
    destination, people = await context.database.read(_own_follows, context)
    if not (request := await as_if_in(context.outbox, context.request, destination)):
        raise BadInput("You are no longer in that channel, so nothing was changed.")
    right = await right_of(request, destination)
    there = replace(context, request=request, destination=destination, right=right)
    there.require_editor()
    if not call.flag("id"):
        return await context.database.read(_open_questions, there)
    said = Evidence.CONFIRMED if call.text("say") == "confirm" else Evidence.REJECTED
    return await record(there, Question(people, ref_in(call).id, private=True), said)


def _own_follows(tx: Tx, context: Context) -> tuple[Destination, list[Follow]]:
    """Return the follows that the call names, if the one who pressed added them."""
    numbers = [n for n in context.call.text("follows").split() if n.isdecimal() and len(n) < 10]
    person = beside(context.address, context.request.user)  # in this workspace
    found = filter(None, (follows.get(tx, int(number)) for number in numbers[:MOST_NAMED]))
    own = [f for f in found if beside(f.destination, f.added_by) == person]
    destination = destinations.get(tx, own[0].destination) if own else None
    if destination is None or destination.removed_at:
        raise BadInput("That follow is gone, or is not one that you added. Nothing was changed.")
    return destination, [follow for follow in own if follow.destination == destination.address]


def _open_questions(tx: Tx, context: Context) -> Reply:
    listed = listing(tx, context, private=True)
    return Reply((note(line("For ", place(context.address))), *listed))
