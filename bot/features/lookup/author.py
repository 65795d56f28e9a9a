"""`author`: a researcher's card."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from bot.authors.names import Name, names_among, parse_name
from bot.base.computing import compute
from bot.base.dates import parse_past_day
from bot.commands.context import Context
from bot.digests.journal_versions import offer
from bot.errors import BadInput, Failure
from bot.features.journals.careers import career_of
from bot.features.lookup.author_cards import (
    author_cards,
    author_json,
    follow_button,
    imported_cards,
)
from bot.features.lookup.author_facts import AuthorFacts, has_profile, rows_of
from bot.follows import following
from bot.follows.watchlists.cells import ORCID
from bot.identity.pages import institution, newest_pages
from bot.identity.persons_papers import Whose, likely_papers, rejected_ids
from bot.messages import Button, Call, Reply, note
from bot.papers.name_suggestions import close_spellings, listed_as, people_named
from bot.papers.pages.fetching import fetch_now
from bot.papers.researcher_profiles import CardSubject
from storage.database import Tx
from storage.follows import follows
from storage.paper_ids import is_arxiv
from storage.papers.pages import Urgency
from storage.records import Follow, FollowKind, Paper, Wish

MOST_FETCHED = 100  # one page of arXiv's search
MOST_PAPERS = 200
PEOPLE_OFFERED = 5
PAGE_SECONDS = 2.0


async def author(context: Context) -> Reply:
    call, database = context.call, context.database
    typed, period = call.text("name"), call.text("since")
    if ORCID.fullmatch(typed) or "://" in typed:
        raise BadInput(
            "The card takes a name. For the person behind an ORCID or an OpenAlex address, give "
            f"that to {context.spelt('follow')} first."
        )
    today = context.now.astimezone(ZoneInfo(context.destination.timezone)).date()
    since = parse_past_day(period, today) if period else None
    everyone = await database.read(follows.of, context.address)
    followed = following.called(everyone, typed, surnames=False)  # a surname offers its people
    if not followed and typed.islower() and " " in typed:
        typed = await database.read(listed_as, typed) or typed
    as_listed = followed and (followed[0].wish.label or len(followed) == 1)
    name = parse_name(followed[0].wish.name if as_listed else typed)
    follow = followed[0] if len(followed) == 1 else None
    imported = follow.wish if follow else Wish("")
    if call.flag("more") and not has_profile(imported):
        raise BadInput(f"No profile of {typed} was imported here. See {context.spelt('import')}")

    _, trouble = await context.finder.fetch_by_author(name, MOST_FETCHED)
    caveat = trouble and f"This is from my own index only. {trouble}"
    stored = await database.read(likely_papers, name, follow, MOST_PAPERS)
    subject = CardSubject.of(name, follow, stored.papers, stored.mixed)._replace(since=since)
    career = await career_of(context.resources, subject, context.request.user)
    if not (stored.papers or career.profiles or has_profile(imported)):
        return await _no_papers(context, name, everyone, caveat)

    rejected = await database.read(rejected_ids, follow)
    if stored.whose is Whose.FOLLOWED:  # or a profile would bring them back
        rejected |= {paper.id for paper in stored.left_out}
    rows = await compute(rows_of, stored, career, rejected, linked=subject.follow is not None)
    place = "" if stored.mixed else await _institution(context, name, stored.papers)
    facts = AuthorFacts(name, stored, career, imported, rows, since, caveat, place)
    if call.flag("json"):
        return Reply(data=await compute(author_json, facts, call))
    if call.flag("more"):
        return Reply(tuple(await compute(imported_cards, facts, call)))
    venues = [one.figures.venue for one in career.credits if not is_arxiv(one.id)]
    offered = offer(context.destination, subject.follow, venues) if subject.follow else []
    return Reply((*await compute(author_cards, facts, call, bool(followed)), *offered))


async def _institution(context: Context, name: Name, theirs: Sequence[Paper]) -> str:
    """Return where they work. If no stored page says, read the newest, or else queue it."""
    if found := await context.database.read(institution, name, theirs):
        return found
    wanted, user = newest_pages(theirs, 2), context.request.user
    await fetch_now(
        context.resources, context.address, wanted, PAGE_SECONDS, user, Urgency.BACKGROUND
    )
    return await context.database.read(institution, name, theirs) if context.resources.pages else ""


async def _no_papers(
    context: Context, name: Name, everyone: Sequence[Follow], caveat: str
) -> Reply:
    """Reply that no papers were found, and offer the people who may have been meant."""
    typed = context.call.text("name")
    if offered := await context.database.read(_of_surname, name, everyone):
        said, buttons = [f"Which {name.display} do you mean? {'; '.join(offered)}"], []
    else:
        offered = await context.database.read(close_spellings, name)
        guess = f"Did you mean {' or '.join(offered)}?" if offered else ""
        said = [f"I found no papers by {typed}.", guess]
        buttons = [] if following.find(everyone, typed) else [follow_button(name.display)]
    if context.call.flag("json"):
        raise (Failure if caveat else BadInput)(" ".join(filter(None, [*said, caveat])))
    choices = [Button(other, Call.of("author", name=other), primary=True) for other in offered]
    return Reply((note(*said, caveat, buttons=[*choices, *buttons]),))


def _of_surname(tx: Tx, word: Name, everyone: Sequence[Follow]) -> list[str]:
    """List the people whom a one-word name may mean: those followed, then the most published."""
    if word.given or word.collective:
        return []
    people = [f for f in everyone if f.wish.kind is FollowKind.AUTHOR]
    names = {f.title: name for f in people for name in names_among([f.wish.name])}
    ours = {title: name for title, name in names.items() if name.key.split()[0] == word.key}
    keys = {name.key for name in ours.values()}
    others = [s for s in people_named(tx, word, PEOPLE_OFFERED) if parse_name(s).key not in keys]
    return [*ours, *others][:PEOPLE_OFFERED]
