"""`citations`: starting and ending a watch, and showing what is watched and who cited it."""

from collections.abc import Sequence
from datetime import date
from difflib import get_close_matches
from itertools import compress
from math import ceil
from typing import NamedTuple

from bot.commands.arguments import page_of, refs_in
from bot.commands.context import Context
from bot.errors import BadInput, Failure
from bot.features.citations import from_arxiv, listing
from bot.features.citations.listing import MOST_WATCHED
from bot.features.citations.section import citing_papers, in_one_line
from bot.features.journals.linking import people_of
from bot.follows import following
from bot.identity.persons_papers import known_papers
from bot.messages import MAX_TEXT, Button, Call, Card, Reply, Tone, note
from bot.papers import cards
from bot.sources import openalex, semantic_scholar
from bot.sources.arxiv.pages import SHARES
from bot.text.dois import find_ids, parse_id
from bot.text.folding import clip, first_of, fold, in_series, plural
from bot.text.ids import Ref
from storage.database import Tx
from storage.features import citations as stored
from storage.features import profiles
from storage.features.citations import Watch, WatchKind
from storage.follows import follows
from storage.papers import dois, papers
from storage.papers.pages import Urgency
from storage.records import Follow, FollowKind, Paper
from storage.sql import lock_destination

MOST_LISTED = 500  # citing papers
PER_PAGE = 10
SHORT_TITLE = 80


class WatchTarget(NamedTuple):
    watch: Watch
    title: str  # completes "papers that cite …"


async def citations(context: Context) -> Reply:
    typed, undo = context.call.text("name"), context.call.flag("undo")
    if not typed and undo:
        raise BadInput(f"Say what to stop watching. {context.spelt('citations')} lists it all.")
    if not typed:
        return await _overview(context)
    context.require_editor()
    return await (_end if undo else _start)(context, typed)


async def _refs(context: Context, typed: str) -> list[Ref]:
    """Return the papers given by id or by title, or none. A malformed id raises BadInput."""
    first = typed.split()[0].rstrip(",;")
    is_id = parse_id(first) or find_ids(typed) or "://" in first or first.replace(".", "").isdigit()
    if is_id:
        return [Ref(ref.id) for ref in refs_in(context.call, "name")]
    paper, _ = await context.finder.titled(typed[: 2 * MAX_TEXT])
    return [Ref(paper.id)] if paper else []


def _watch(context: Context, subject: WatchKind, key: str) -> Watch:
    return Watch(context.address, subject, key, context.request.user, context.now.date())


async def _people(context: Context) -> list[Follow]:
    everyone = await context.database.read(follows.of, context.address)
    return [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]


def _group_or_person(context: Context, typed: str, people: list[Follow]) -> WatchTarget | None:
    """A group, or else a person."""
    if members := following.in_group(people, typed):
        group = members[0].wish.group
        return WatchTarget(_watch(context, WatchKind.GROUP, group), f"the group {group}")
    found = following.find(people, typed[:MAX_TEXT])
    if len(found) > 1:
        raise context.not_one_follow(typed, found, people)
    if not found:
        return None
    watch = _watch(context, WatchKind.PERSON, str(found[0].id))
    return WatchTarget(watch._replace(follow_id=found[0].id), found[0].title)


async def _papers(context: Context, refs: Sequence[Ref]) -> list[WatchTarget]:
    known, trouble = await context.finder.versions(refs)
    if missing := clip(", ".join(ref.id for ref in refs if ref.id not in known), 300):
        if trouble:
            raise Failure(f"{missing} could not be looked up, so nothing was changed. {trouble}")
        raise BadInput(f"There is no paper {missing}, so nothing was changed.")
    targets = {}
    for ref in refs:
        paper = known[ref.id][max(known[ref.id])]
        watch = _watch(context, WatchKind.PAPER, paper.id)
        watch = watch._replace(paper_id=paper.id, alias="" if ref.id == paper.id else ref.id)
        targets[paper.id] = WatchTarget(watch, _paper_title(paper))
    return list(targets.values())


async def _start(context: Context, typed: str) -> Reply:
    people = await _people(context)
    if named := _group_or_person(context, typed, people):
        targets = [named]
    elif not (targets := await _papers(context, await _refs(context, typed))):
        raise _unknown(context, typed, people)

    def write(tx: Tx) -> list[WatchTarget]:
        context.establish(tx)
        had = {(w.subject, fold(w.key)) for w in stored.watches_of(tx, context.address)}
        new = [one for one in targets if (one.watch.subject, fold(one.watch.key)) not in had]
        if len(had) + len(new) > MOST_WATCHED:
            raise BadInput(f"At most {MOST_WATCHED:,} can be watched here, so nothing was changed.")
        for watch, _ in new:
            if watch.follow_id and not follows.get(tx, watch.follow_id):
                raise _unknown(context, typed, [])  # unfollowed meanwhile
            stored.add_watch(tx, watch)
        return new

    if not (new := await context.database.write(write)):
        return Reply((note(f"Citations of {_listed(targets)} are watched here already."),))
    summary = f"Digests will tell of new papers that cite {_listed(new)}."
    context.announcements.append(summary)
    rows = [f"{summary} Earlier citations are not posted."]
    if named:
        members = people_of(named.watch, people)
        rows += await context.database.read(_without_papers, context, members)
    undo = [Button("Undo", Call.of("citations", name=typed, undo=True))] * (new == targets)
    sources = await _source_notes(context)
    return Reply((note(*rows, buttons=undo), *sources, *await context.posting_warnings()))


def _unknown(context: Context, typed: str, people: list[Follow]) -> BadInput:
    groups = sorted({follow.wish.group for follow in people if follow.wish.group})
    titles = {fold(title): title for title in (*groups, *(follow.title for follow in people))}
    close = get_close_matches(fold(typed[:MAX_TEXT]), titles, n=1, cutoff=0.75)
    advice = "Give a paper's id, DOI or link, or follow the person first."
    if close:
        advice = f"Did you mean {titles[close[0]]}?"
    elif groups:
        advice += f" The groups are: {clip(', '.join(groups), 300)}."
    return BadInput(f"“{clip(typed, 80)}” is no person or group that is followed here. {advice}")


def _without_papers(tx: Tx, context: Context, people: Sequence[Follow]) -> list[str]:
    known = known_papers(tx, context.address, people)
    links = profiles.links_of(tx, known)
    lacking = [
        follow.title
        for follow in people
        if not (known[follow.id] or links[follow.id] or follow.wish.orcid or follow.wish.profiles)
    ]
    if not lacking:
        return []
    return [
        f"No paper is known yet to be by {first_of(lacking)}, so there is none to watch. "
        f"{context.spelt('confirm')} with one of their papers starts it."
    ]


async def _source_notes(context: Context) -> list[Card]:
    """Say which sources are on, and what is missed without the others."""
    on = [context.resources.contacts(source.NAME) for source in (openalex, semantic_scholar)]
    names = in_series(compress((openalex.SOURCE.title, semantic_scholar.TITLE), on))
    if client := context.resources.pages:
        budget = ceil(client.per_day * SHARES[Urgency.SCAN])
        read = await context.database.read(from_arxiv.coverage, context.address, budget)
        return [note(read, names and f"Other citations come from {names}.")]
    if not names:
        off = "OpenAlex and Semantic Scholar are both turned off here, so none will be found yet."
        return [note(off, tone=Tone.WARNING)]
    if not on[1]:
        return [
            note(
                "Citations come from OpenAlex, which misses most of those by papers that are only "
                "on arXiv. To add them, whoever runs Byline can let it read papers' pages, or set "
                "SEMANTIC_SCHOLAR_API_KEY."
            )
        ]
    return [note(f"Citations come from {names}.")]


async def _end(context: Context, typed: str) -> Reply:
    read = context.database.read
    named = _group_or_person(context, typed, await _people(context))
    wanted = {(WatchKind.GROUP, fold(typed))}  # a group may have lost all its members
    if named:
        wanted.add((named.watch.subject, fold(named.watch.key)))
    ids = [] if named else [ref.id for ref in await _refs(context, typed)]
    leads = await read(dois.resolve, ids)
    wanted |= {(WatchKind.PAPER, fold(id)) for id in (*ids, *leads.values())}

    def write(tx: Tx) -> list[WatchTarget]:
        lock_destination(tx, context.address)
        watches = stored.watches_of(tx, context.address)
        gone = _described(
            tx, [w for w in watches if (w.subject, fold(w.key)) in wanted or w.alias in ids]
        )
        stored.remove_watches(tx, [one.watch.id for one in gone])
        listing.prune(tx, context.address)
        return gone

    if not (gone := await context.database.write(write)):
        raise BadInput(
            f"There is no watch for “{clip(typed, 80)}” here, so nothing was changed. "
            f"{context.spelt('citations')} lists them."
        )
    summary = f"No longer watching for citations of {_listed(gone)}."
    context.announcements.append(summary)
    return Reply((note(summary),))


def _paper_title(paper: Paper) -> str:
    return f"“{cards.title_of(paper, SHORT_TITLE)}” ({paper.id})"


def _described(tx: Tx, watches: Sequence[Watch]) -> list[WatchTarget]:
    named = papers.latest(tx, (watch.paper_id for watch in watches if watch.paper_id))

    def title(watch: Watch) -> str:
        if paper := named.get(watch.paper_id or ""):
            return _paper_title(paper)
        follow = follows.get(tx, watch.follow_id) if watch.follow_id else None
        return follow.title if follow else f"the group {watch.key}"

    return [WatchTarget(watch, title(watch)) for watch in watches]


async def _overview(context: Context) -> Reply:
    def read(tx: Tx) -> tuple[list[WatchTarget], int, list[Card]]:
        address = context.address
        watches = sorted(stored.watches_of(tx, address), key=lambda w: w.subject is WatchKind.PAPER)
        found = citing_papers(tx, address, stored.latest(tx, address, MOST_LISTED))
        found.sort(key=lambda one: min(row.news_on or date.min for row in one.rows), reverse=True)
        page, turner = page_of(found, context.call, PER_PAGE)
        shown = [*map(in_one_line, page), *turner]
        return _described(tx, watches), len(stored.watched_in(tx, address)), shown

    watches, count, shown = await context.database.read(read)
    sources = await _source_notes(context)
    if not watches:
        example = f"{context.spelt('citations')} with a paper, a followed person or a group starts."
        return Reply((note(f"No citations are watched here. {example}"), *sources))
    rows = [f"Watching for citations of {_listed(watches)}."]
    if count and any(watch.subject is not WatchKind.PAPER for watch, _ in watches):
        limit = ", the newest: that is the limit" if count >= MOST_WATCHED else ""
        rows.append(f"That covers {plural(count, 'paper')} so far{limit}.")
    rows.append("The latest papers to cite them:" if shown else "No new citation yet.")
    return Reply((note(*rows), *shown, *sources))


def _listed(targets: Sequence[WatchTarget]) -> str:
    return first_of([one.title for one in targets])
