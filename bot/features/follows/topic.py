"""`topic`."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from bot.commands.arguments import categories_in, limited
from bot.commands.catalog import COMMANDS
from bot.commands.confirmation import affects_others, ask_first
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.channel.roles import Ping
from bot.features.follows import described, fields
from bot.features.follows.adding import VERBS, add_typed
from bot.follows.drafts import ResultKind
from bot.follows.keys import description_of, key_of, with_current_key
from bot.harvest.matching import FollowIndex, candidate, needs_page
from bot.messages import Button, Call, Reply, note
from bot.papers.searching import possible
from bot.query.terms import Clause
from bot.query.tokens import WILDCARD
from bot.query.topics import parse_topic, split_topics, stored_topic
from bot.sources.arxiv.pages import SHARES
from bot.text.categories import categories_named, within
from bot.text.folding import plural
from storage.database import Tx
from storage.follows import follows
from storage.papers import baseline, papers
from storage.papers.pages import Urgency
from storage.records import Change, ChangeKind, Follow, FollowKind, HistoryDue, Wish
from storage.sql import batches

ANNOUNCEMENTS_A_WEEK = 5
BROAD = 100  # papers a week: enough to take all of the usual picks of every digest


async def topic(context: Context) -> Reply:
    phrase, about, field = map(context.call.text, ("phrase", "about", "in"))
    try:
        categories = categories_in(context.call)
    except BadInput as error:
        if categories_named(whole := f"{field} {phrase}"):  # --in algebraic geometry
            field, phrase = whole.strip(), ""
        if about or not (meant := categories_named(field)):
            raise
        return Reply((fields.offer(field, meant, phrase),), exit_status=error.exit_status)
    wishes = [_wish(typed, categories) for typed in split_topics(phrase)]
    if about and wishes:
        raise BadInput("Give either a phrase to match or a description, not both.")
    if about:
        wish = described.wish_about(about, categories)
        wishes = [wish if categories else await described.with_categories(context, wish)]
    if not wishes and not categories:
        example = context.spelt(COMMANDS["topic"].example)
        raise BadInput(f"A topic needs a phrase or a category. For example: {example}")
    wishes = wishes or [Wish("", FollowKind.TOPIC, categories=categories)]

    ping = await Ping.asked(context)
    if await affects_others(context) and (weekly := await _weekly_if_broad(context, wishes)):
        cost = (
            f"That topic brings about {weekly:,} papers a week, which would crowd out their picks. "
            f"A phrase narrows it, and {context.dialect.option('me')} sends it to you alone."
        )
        return ask_first(context, cost, "Follow it here")

    results = await add_typed(context, wishes, ping)
    topics = [follow for _, follow in results]
    by_result: dict[ResultKind, list[str]] = {ResultKind.ADDED: [], ResultKind.ALREADY: []}
    for wish, (result, _) in zip(wishes, results, strict=True):
        by_result[result if result in by_result else ResultKind.ADDED].append(_described(wish))
    summary = [f"{VERBS[kind]} {'; '.join(texts)}." for kind, texts in by_result.items() if texts]
    context.announcements += [text for text in summary if not text.startswith("Already")]
    if ping:
        summary.append(ping.announce(context, topics))
    if about:
        told = note(*summary, described.summary(topics[0].wish), context.next_digest())
        catch_up = Button("Catch up on 14 days", Call.of("digest", since="14d"), primary=True)
        return Reply((replace(told, buttons=(catch_up,)), *await context.posting_warnings()))
    if not any(wish.name for wish in wishes):
        rate = fields.all_or_the_best(
            context, *await context.database.read(_recent_matches, topics)
        )
        told = note(*summary, context.next_digest())
        return Reply((told, rate, *await context.posting_warnings()))
    plain = [follow for follow in topics if not needs_page(follow.wish)]
    rates = [await context.database.read(_weekly_rate, plain)] if plain else []
    if by_page := [follow for follow in topics if needs_page(follow.wish)]:
        rates += await _about_pages(context, by_page)
    told = note(*summary, _reading_warning(wishes), *rates, context.next_digest())
    meant = [] if categories else categories_named(phrase)
    offer = [fields.offer(phrase, meant)] if meant else []
    return Reply((told, *offer, *await context.posting_warnings()))


def _wish(typed: str, categories: tuple[str, ...]) -> Wish:
    """Make the wish for one topic. `topic cs.LG` is taken as `topic --in cs.LG`."""
    clauses = parse_topic(limited(typed)).clauses
    if not categories and any(c.needs_page and not c.named_categories for c in clauses):
        raise BadInput("aff: needs a category, since each paper's page is read. Add --in cs.LG.")
    if not categories and all(each == Clause(categories=each.categories) for each in clauses):
        named = dict.fromkeys(name for clause in clauses for name in clause.categories)
        return Wish("", FollowKind.TOPIC, categories=tuple(named))
    return Wish(typed, FollowKind.TOPIC, categories=categories)


def _described(wish: Wish) -> str:
    if description_of(wish):
        return f"papers about “{wish.label}”"
    phrase = wish.name if '"' in wish.name or not wish.name else f"“{wish.name}”"
    return " in ".join(filter(None, [phrase, ", ".join(wish.categories)]))


def _reading_warning(wishes: Sequence[Wish]) -> str:
    clauses = (clause for wish in wishes if wish.name for clause in parse_topic(wish.name).clauses)
    terms = [term for clause in clauses for term in clause.terms]
    if any(WILDCARD.search(term.typed) for term in terms):
        return "The star is ignored. If it is part of a name, write it as in RRT^*."
    found = [word for term in terms for word in term.acronyms]
    if longer := [word for word in found if len(word) > 4]:  # which papers may write as a word
        return f"{longer[0]} is taken as an acronym. {longer[0].lower()} would match in any case."
    return ""


async def _weekly_if_broad(context: Context, wishes: Sequence[Wish]) -> int:
    """Return how many papers a week the new topics would bring, or 0 if not very many."""

    def weekly(tx: Tx) -> int:
        listed = follows.of(tx, context.address)
        followed = {with_current_key(f).key for f in listed if f.wish.kind is FollowKind.TOPIC}
        tried = [
            Follow(number, context.address, key_of(wish), wish, "", HistoryDue.NO, None, None)
            for number, wish in enumerate(wishes)
            if key_of(wish) not in followed and not (needs_page(wish) or description_of(wish))
        ]
        found, days = _recent_matches(tx, tried) if tried else (0, 0)
        return round(found * ANNOUNCEMENTS_A_WEEK / max(days, 1))

    found = await context.database.read(weekly)
    return found if found > BROAD else 0


def _recent_matches(tx: Tx, topics: Sequence[Follow]) -> tuple[int, int]:
    """Count the matching new papers in the last listings, and the days that those cover."""
    days = baseline.announcement_days(tx, ANNOUNCEMENTS_A_WEEK)
    if not days:
        return 0, 0
    rows = baseline.new_since(tx, days[-1])
    distinct = {listed for _, _, listed in rows}  # many papers have the same categories
    wanted = {c for c in distinct if any(within(c.split(), t.wish.categories) for t in topics)}
    new = {paper_id: version for paper_id, version, listed in rows if listed in wanted}
    if not any(topic.wish.name for topic in topics):
        return len(new), len(days)
    ids = list(new)
    if all(topic.wish.name for topic in topics):
        ids = possible(tx, [c for t in topics for c in stored_topic(t.wish.name).clauses], ids)
    index, found = FollowIndex(), 0
    for some in batches(ids):  # a week's papers at once would swell the service for good
        recent = (
            candidate(Change(id, new[id], ChangeKind.NEW, None, days[-1]), versions, ())
            for id, versions in papers.versions_of(tx, some).items()
        )
        found += len({change for _, change in index.match(topics, recent)})
    return found, len(days)


async def _about_pages(context: Context, added: Sequence[Follow]) -> list[str]:
    """Say how topics with `aff:` are matched, and what they will miss."""
    if not (client := context.resources.pages):
        return ["Papers' pages are not read here, so aff: will find hardly anything."]
    said = [
        "Affiliations come from each paper's HTML page, so a paper may come a digest late. "
        "A paper with no page, or no affiliation on it, is missed unless arXiv's listing gives one."
    ]
    found, days = await context.database.read(_recent_matches, added)
    if (daily := found // max(days, 1)) > (budget := ceil(client.per_day * SHARES[Urgency.SCAN])):
        said.append(
            f"That takes about {daily:,} pages with each listing, and the budget allows {budget:,} "
            "a day at most, so some will be missed. More words or a smaller category take fewer."
        )
    return said


def _weekly_rate(tx: Tx, added: Sequence[Follow]) -> str:
    found, days = _recent_matches(tx, added)
    if not days:
        return "I cannot say yet how many papers a week that means: nothing has been polled."
    weekly = round(found * ANNOUNCEMENTS_A_WEEK / days)
    return (
        f"That would have meant about {plural(weekly, 'paper')} a week "
        f"({found:,} in {plural(days, 'day')} of listings)."
    )
