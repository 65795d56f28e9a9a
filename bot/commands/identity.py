"""`confirm`, `reject`, `review` and `why`."""

from collections.abc import Iterator
from dataclasses import replace

from bot.authors.names import parse_name
from bot.commands.arguments import page_of, ref_in
from bot.commands.context import Context
from bot.commands.papers import brief_card
from bot.digests import cards
from bot.errors import BadInput
from bot.messages import Button, Call, Card, Reply, Tone, line, note
from bot.text.folding import plural
from bot.text.ids import Ref
from bot.tracking import answers
from storage import baseline, digests, follows, matches, papers
from storage.database import Tx
from storage.records import Change, Evidence, Follow, Match, Outcome, Paper

PER_PAGE = 8

_OUTCOMES = {
    Outcome.WAITING: "waiting for the next digest",
    Outcome.POSTED: "matched",
    Outcome.ASKED: "asked whether it is them",
    Outcome.UNASKED: "unsure, and open in review",
    Outcome.SKIPPED: "skipped as a namesake",
    Outcome.COUNTED: "counted but not shown, as it was beyond the picks setting",
    Outcome.MUTED: "left out",
    Outcome.DROPPED: "dropped when digests were resumed",
}


async def confirm(context: Context) -> Reply:
    return await _answer(context, Evidence.CONFIRMED)


async def reject(context: Context) -> Reply:
    return await _answer(context, Evidence.REJECTED)


async def _answer(context: Context, said: Evidence) -> Reply:
    call = context.call
    paper_id = ref_in(call).id
    person = await context.followed_person(call.text("name"))
    known, trouble = await context.library.versions([Ref(paper_id, None)])
    name = parse_name(person.wish.name)
    versions = known.get(paper_id, {}).values()
    if not versions and not trouble:
        raise BadInput(f"{paper_id} was not found on arXiv.")
    if versions and not any(cards.positions(cards.names_on(paper), name) for paper in versions):
        raise BadInput(f"{paper_id} does not list {person.wish.name}, so nothing was changed.")

    def write(tx: Tx) -> bool:
        answers.answer(tx, person, paper_id, None if call.flag("undo") else said)
        its = matches.of_paper(tx, context.address, paper_id)
        return any(m.follow_id == person.id and m.outcome is Outcome.WAITING for m in its)

    waits = await context.database.write(write)
    if call.flag("undo"):
        return Reply((note(f"I took back the answer about {person.title} and {paper_id}."),))
    buttons = [Button("Undo", Call.of(call.command, name=person.title, id=paper_id, undo=True))]
    if said is Evidence.REJECTED:
        text = f"Noted: {paper_id} is by another {name.display}. Its revisions will stay away."
    else:
        text = f"Noted: {paper_id} is by {person.title}."
        if waits:
            text += " It will be in the next digest."
            buttons.append(Button("Send now", Call("digest"), primary=True))
    return Reply((note(text, buttons=buttons),))


async def review(context: Context) -> Reply:
    if context.call.flag("topics"):
        return await _review_topics(context)
    return await context.database.read(_review_questions, context)


def _review_questions(tx: Tx, context: Context) -> Reply:
    """In one snapshot, so that an `unfollow` cannot come between the matches and their follows."""
    found = answers.unanswered(tx, context.address)
    if not found:
        return Reply((note("There are no open questions and no skipped namesakes."),))
    page, turner = page_of(found, context.call, PER_PAGE if context.in_chat else 100)
    everyone = {follow.id: follow for follow in follows.of(tx, context.address)}
    stored = papers.latest(tx, [match.change.paper_id for match in page])
    skipped = sum(match.outcome is Outcome.SKIPPED for match in found)
    summary = (
        f"{plural(len(found) - skipped, 'open question')}, {skipped:,} skipped as by a namesake."
    )
    shown = [_open_card(m, everyone[m.follow_id], stored[m.change.paper_id]) for m in page]
    return Reply((note(summary), *shown, *turner))


def _open_card(match: Match, person: Follow, paper: Paper) -> Card:
    authors = cards.names_on(paper)
    state = "Skipped for" if match.outcome is Outcome.SKIPPED else "Is this your"
    ending = "" if match.outcome is Outcome.SKIPPED else "?"
    return cards.paper_card(
        paper,
        [
            cards.byline(authors, cards.positions(authors, parse_name(person.wish.name))[:3]),
            line(f"{state} {person.title}{ending} · {match.reason}"),
        ],
        cards.answer_buttons(person.title, paper),
        tone=Tone.QUESTION,
    )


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
    paper_id = ref_in(context.call).id
    reasons = note(*await context.database.read(lambda tx: list(_explain(tx, context, paper_id))))
    paper = (await context.database.read(papers.latest, [paper_id])).get(paper_id)
    return Reply(
        (cards.paper_card(paper, reasons.lines) if paper else replace(reasons, title=paper_id),)
    )


def _explain(tx: Tx, context: Context, paper_id: str) -> Iterator[str]:
    changes = baseline.changes_of(tx, paper_id)
    if not changes and baseline.of(tx, [paper_id]):
        yield "Listed by arXiv, but not as news: an older paper was touched or cross-listed."
    elif not changes:
        yield "Never seen in a listing that I polled. A look-up does not count as one."
    receipts = {r.change: r for r in digests.receipts_for(tx, context.address, [paper_id])}
    its = matches.of_paper(tx, context.address, paper_id)
    titles = {follow.id: follow.title for follow in follows.of(tx, context.address)}
    for change in changes:
        fates = [match for match in its if match.change == change]
        if receipt := receipts.get(change):
            verb = "posted" if receipt.delivered else "waiting to be delivered, in the digest of"
            end = f"{verb} {context.spoken(receipt.composed_at)}"
        elif any(match.outcome is Outcome.WAITING for match in fates):
            end = "not posted yet"
        else:
            end = "not posted" if fates else "no follow matched when it was listed"
        yield f"{_named(change)}: {end}."
        yield from (f"• {_fate(match, titles[match.follow_id])}" for match in fates)


def _named(change: Change) -> str:
    return f"v{change.version}, {change.kind} on {change.day}"


def _fate(match: Match, title: str) -> str:
    reason = f" ({match.reason})" if match.reason and match.outcome is not Outcome.WAITING else ""
    return f"{title}: {_OUTCOMES[match.outcome]}{reason}"
