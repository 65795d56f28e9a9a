"""`queue` and `read`: how papers enter the queue, and how they leave it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.base.declarations import Right
from bot.base.schedules import spoken, spoken_day
from bot.commands.arguments import NO_LINKS, page_of
from bot.commands.context import Context
from bot.commands.naming import refs_named
from bot.errors import BadInput
from bot.features.reading_group import meetings, timetable, views
from bot.features.reading_group.club import SOURCE, JournalClub, in_club
from bot.features.reading_group.finding import meant, one_meant, queued
from bot.features.reading_group.links import link_in
from bot.features.reading_group.scheduling import announce_change
from bot.messages import Button, Call, Card, Reply, note
from bot.papers.citation_counts import FOR_A_CARD, figures_of
from bot.papers.finder import FoundPapers
from bot.text.folding import plural
from bot.text.ids import Ref
from bot.text.tex import readable
from storage.features import likes, reading_groups
from storage.features.reading_groups import QueuedPaper
from storage.paper_ids import is_link
from storage.records import Paper

MOST_QUEUED = 200
MOST_PER_MEMBER = 50  # so that nobody fills a large server's queue alone

_VERB = re.compile(r"(?i)(?:add|list|show|(?P<remove>remove|rm|delete|drop))(?: |$)")


async def queue(context: Context) -> Reply:
    call = _without_verb(context.call)
    context.request = replace(context.request, call=call)
    reply = None
    if call.flag("remove"):
        reply = await _remove(context)
    elif call.flag("id"):
        reply = await _add(context)
    found = await context.database.read(reading_groups.queue_of, context.address)
    reply = reply or await _shown(context, found)
    return replace(reply, data={"queue": [_as_json(each) for each in found]})


def _without_verb(call: Call) -> Call:
    """Accept `queue add ID`, `queue remove ID` and `queue list`, as other bots do."""
    typed = call.text("id")
    if call.flag("remove") or not (verb := _VERB.match(typed)):
        return call
    rest = typed[verb.end() :]
    values = {name: value for name, value in call.values.items() if name != "id"}
    given = Call.of(call.command, id=rest, remove=bool(verb["remove"]))
    return Call(call.command, {**values, **given.values})


def _as_json(found: QueuedPaper) -> dict[str, Any]:
    paper = found.paper
    told = {"id": paper.id, "title": readable(paper.title), "votes": len(found.voters)}
    return told | ({"retracted": True} if paper.retracted else {})


async def _shown(context: Context, found: Sequence[QueuedPaper]) -> Reply:
    group = await context.database.read(reading_groups.group_of, context.address)
    if not found:
        advice = f"The queue is empty. To add a paper: {context.spelt('queue 2501.19393')}"
        return Reply((note(advice, views.next_meeting(group)),))
    size = views.PER_PAGE if context.in_chat else MOST_QUEUED
    page, turner = page_of(views.chosen_first(found, group), context.call, size)
    opening = note(f"{plural(len(found), 'paper')} in the queue.", views.next_meeting(group))
    rows = [views.row(each, group, context.request.user) for each in page]
    return Reply((opening, *rows, *turner))


async def _add(context: Context) -> Reply:
    context.require(Right.POST)
    if link := link_in(context.call.text("id")):
        if not link.title:
            how = context.spelt(f"queue {link.url} Its title")
            raise BadInput(f"{NO_LINKS} If it has none, give a title too: {how}")
        found = FoundPapers([link], {}, [])
    elif refs := [Ref(ref.id) for ref in await refs_named(context, changes=True)]:
        found = await context.finder.by_ids(refs)
    else:
        raise BadInput(f"Say which paper. For example: {context.spelt('queue 2501.19393')}")
    published = [paper for paper in found.papers if paper.doi]
    figures, _ = await figures_of(context.resources, published, context.request.user, FOR_A_CARD)
    retracted = {id for id, its in figures.items() if its.retracted}
    papers = [replace(p, retracted=True) if p.id in retracted else p for p in found.papers]

    def write(club: JournalClub) -> list[str]:
        waiting = club.queue()
        new = {paper.id for paper in papers} - {each.paper.id for each in waiting}
        _check_room(context, waiting, len(new), context.request.user)
        said = [_enqueue(context, club, paper) for paper in papers]
        if new:
            club.show_addition()
        return said

    said = await in_club(context, write)
    buttons = []
    if len(papers) == 1:
        buttons = [views.vote_button(papers[0]), views.present_button(papers[0])]
    reply = found.reply(note(*said, buttons=buttons))
    return replace(reply, cards=(*reply.cards, *await context.posting_warnings()))


def _check_room(context: Context, waiting: Sequence[QueuedPaper], new: int, adder: str) -> None:
    advice = f"so nothing was added. {context.dialect.option('remove')} takes a paper out."
    if new and len(waiting) + new > MOST_QUEUED:
        raise BadInput(f"A queue holds at most {MOST_QUEUED} papers, {advice}")
    own = sum(each.added_by == adder == context.request.user for each in waiting)
    if new and own + new > MOST_PER_MEMBER and not context.is_admin:
        raise BadInput(f"A member can have at most {MOST_PER_MEMBER} papers queued, {advice}")


def _enqueue(context: Context, club: JournalClub, paper: Paper) -> str:
    before, title = club.get(paper.id), views.quoted(paper)
    if before and before.queued:
        return f"{title} is already in the queue, with {plural(len(before.voters), 'vote')}."
    given = paper.title if is_link(paper.id) else ""
    reading_groups.enqueue(club.tx, club.address, paper.id, context.request.user, given)
    club.update_likes(paper.id, context.request.user)
    if before and before.read_at:
        day = spoken_day(before.read_at, context.destination.timezone)
        return f"Queued {title} again. It was read on {day}."
    return f"Queued {title}." + " It was withdrawn." * paper.withdrawn


async def _remove(context: Context) -> Reply:
    ids = await meant(context)

    def write(club: JournalClub) -> list[QueuedPaper]:
        removed = [queued(context, club, paper_id) for paper_id in ids]
        for each in removed:
            _require_right_to_remove(context, club, each)
        if club.group.paper_id in ids:
            meetings.choose_again(club)
        for each in removed:
            reading_groups.dequeue(club.tx, club.address, each.paper.id)
            if not each.read_at:
                likes.remove(club.tx, club.address, None, [each.paper.id], SOURCE)
        club.show()
        return removed

    removed = await in_club(context, write)
    said = f"Took {', '.join(views.quoted(each.paper) for each in removed)} out of the queue."
    if any(each.voters - {context.request.user} for each in removed):
        context.announcements.append(said)
    return Reply((note(said),))


def _require_right_to_remove(context: Context, club: JournalClub, found: QueuedPaper) -> None:
    """Whoever queued a paper may take it back, until it is chosen or others have a stake in it."""
    user = context.request.user
    is_own = {found.added_by, found.presenter or user, *found.voters} == {user}
    if not is_own or found.paper.id == club.group.paper_id:
        context.require_editor()


async def read(context: Context) -> Reply:
    paper_id, undo = await one_meant(context), context.call.flag("undo")
    known = await context.database.read(reading_groups.get, context.address, paper_id)
    if not (known and known.presenter == context.request.user):
        context.require_editor()
    if undo:
        context.require(Right.POST)
        return Reply((await in_club(context, lambda club: _unread(context, club, paper_id)),))
    if is_link(paper_id) and not known:
        raise BadInput(f"That link is not in the queue. {context.spelt('queue')} shows what is.")
    paper = known.paper if known else await context.finder.by_id(Ref(paper_id))
    return Reply((await in_club(context, lambda club: _mark_read(context, club, paper)),))


def _mark_read(context: Context, club: JournalClub, paper: Paper) -> Card:
    found, title, group = club.get(paper.id), views.quoted(paper), club.group
    if found and found.read_at and not found.queued:
        day = spoken_day(found.read_at, context.destination.timezone)
        return note(f"{title} was already marked as read, on {day}.")
    has_begun = group.meets_at is not None and club.now >= group.meets_at
    # A presenter may close the meeting at which they present. All else is a removal or a skip.
    if not found or (has_begun and paper.id != group.paper_id):
        context.require_editor()
    elif not has_begun:
        _require_right_to_remove(context, club, found)
    if not found:
        reading_groups.enqueue(club.tx, club.address, paper.id, context.request.user)
    meetings.mark_read(club, paper.id, club.now)
    # Said while the group meets, it is that meeting's paper, even if another was chosen.
    if group.meets_at and (paper.id == group.paper_id or has_begun):
        meetings.move_on(club, timetable.following(group, club.now))
    club.show()
    buttons, held = [Button("Undo", Call.of("read", id=paper.id, undo=True))], ""
    if club.group != group and group.meets_at and club.now < group.meets_at:
        held = f"The meeting on {spoken_day(group.meets_at, group.timezone)} counts as held."
        announce_change(
            club,
            f"No meeting on {spoken(group.meets_at, group.timezone)}",
            f"{title} has been read.",
        )
        buttons.append(Button("Meet anyway", Call.of("meeting", when="skip", undo=True)))
    done = f"Marked {title} as read. {context.spelt('history')} has it."
    return note(done, held, views.next_meeting(club.group), buttons=buttons)


def _unread(context: Context, club: JournalClub, paper_id: str) -> Card:
    found = club.get(paper_id)
    if not (found and found.read_at):
        raise BadInput(f"{paper_id} is not marked as read here.")
    _check_room(context, club.queue(), int(not found.queued), found.added_by)
    reading_groups.change(club.tx, club.address, paper_id, queued=True, read_at=None)
    club.show()
    votes = plural(len(found.voters), "vote")
    return note(f"{views.quoted(found.paper)} is back in the queue, with {votes}.")
