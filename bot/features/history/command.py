"""`history WORDS` searches a destination's digests; `history` alone gives their best papers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from bot.base.computing import compute
from bot.base.schedules import parse_period, spoken_day
from bot.commands.arguments import page_of
from bot.commands.context import Context
from bot.digests.entries import paper_json
from bot.features.taste import scoring
from bot.messages import Card, Reply, note
from bot.papers import cards
from bot.papers.searching import possible
from bot.query import Query, parse_query
from bot.query.document import Document
from bot.text.folding import plural
from storage.database import Tx
from storage.features import citations, reading_groups
from storage.outbox.posted import Posted, posted_in
from storage.paper_ids import is_link
from storage.papers import papers
from storage.records import Destination, Paper
from storage.sql import batches

RECENT = timedelta(weeks=4)  # what "the best" covers, without --since
PER_PAGE = 10
MOST_COMPARED = 300
PAPERS_PER_STEP = 300  # each step is a short transaction, so that other commands get their turn

Found = list[tuple[Paper, Posted]]


async def history(context: Context) -> Reply:
    words, period = context.call.text("words"), context.call.text("since")
    query = parse_query(words) if words else None
    span = parse_period(period) if period else None if query else RECENT
    since = context.now - span if span else None
    posted = await context.database.read(posted_in, context.address, since)
    when = f" since {spoken_day(since, context.destination.timezone)}" if since else ""
    verb = "posted or read" if any(its.read for its in posted) else "posted"
    among = f"{plural(len(posted), 'paper')} {verb} here{when}"
    if query:
        found = await _matching(context, query, posted)
        count = f"The newest {len(found):,}" if len(found) >= MOST_COMPARED else f"{len(found):,}"
        summary = f"{count} of the {among} match."
    else:
        found = await context.database.read(_best, context.destination, posted)
        summary = f"The best of {among}."
    if context.call.flag("json"):
        return Reply(data={"papers": await compute(_as_json, found)})
    if not found:
        summary = f"Nothing{' like that' if posted else ''} was posted here{when}."
        if query:
            summary += f" {context.spelt('search')} looks through all papers."
    page, turner = page_of(found, context.call, PER_PAGE)
    if not query:  # the best come first, so nobody needs to know how many pages follow
        turner = [replace(card, lines=()) for card in turner]
    shown = [_card(paper, its, context.destination) for paper, its in page]
    return Reply((note(summary), *shown, *turner))


def _as_json(found: Found) -> list[dict[str, Any]]:
    return [paper_json(p) | {"posted": its.at.isoformat(), "read": its.read} for p, its in found]


async def _matching(context: Context, query: Query, posted: Sequence[Posted]) -> Found:
    """Test each posted paper against the query. The full-text index would miss Wi-Fi for wifi."""

    def step(tx: Tx, some: Sequence[Posted]) -> list[tuple[tuple[float, ...], Paper, Posted]]:
        kept = set(possible(tx, query.clauses, [its.paper_id for its in some]))
        found = _with_papers(tx, context.address, [its for its in some if its.paper_id in kept])
        documents = ((Document(paper), its) for paper, its in found)
        return [(query.rank(d), d.paper, its) for d, its in documents if query.matches(d)]

    ranked = []
    for some in batches(posted, PAPERS_PER_STEP):
        ranked += await context.database.read(step, some)
        if len(ranked) >= MOST_COMPARED:
            break
    return [(paper, its) for _, paper, its in sorted(ranked, key=lambda row: row[0])]


def _best(tx: Tx, destination: Destination, posted: Sequence[Posted]) -> Found:
    """Rank by tier, then by taste: read, new by followed people, picks, other news, namesakes."""

    def tier(its: Posted) -> int:
        if its.namesakes and not its.by_people:
            return 4
        return 0 if its.read else 3 if not its.new else 1 if its.by_people else 2

    leading = sorted(posted, key=lambda its: (tier(its), its.place or 0))[:MOST_COMPARED]
    found = _with_papers(tx, destination.address, leading)
    scores = scoring.scores(tx, destination, [paper for paper, _ in found])
    value = {paper_id: score.value for paper_id, score in scores.items()}
    return sorted(found, key=lambda pair: (tier(pair[1]), -value.get(pair[0].id, 0)))


def _with_papers(tx: Tx, address: str, posted: Sequence[Posted]) -> Found:
    """Pair the posts with their papers. A citing paper may have only a title and authors."""
    ids = [its.paper_id for its in posted]
    stored = papers.latest(tx, ids)
    for row in citations.made_by(tx, address, set(ids) - stored.keys()):
        stored[row.citing] = Paper(row.citing, 1, row.title, row.author_line)
    for link in filter(is_link, ids):
        if read := reading_groups.get(tx, address, link):
            stored[link] = read.paper
    return [(stored[its.paper_id], its) for its in posted if its.paper_id in stored]


def _card(paper: Paper, its: Posted, destination: Destination) -> Card:
    card = cards.paper_card(
        paper,
        [cards.byline(cards.names_on(paper)), cards.gist_line(paper)],
        detail=f"{'read' if its.read else 'posted'} {spoken_day(its.at, destination.timezone)}",
    )
    return replace(card, more=tuple(cards.menu(paper)))
