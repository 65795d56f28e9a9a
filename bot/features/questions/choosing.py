"""Whom a followed name means: showing who was found, and asking where there are several."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.namesakes import Namesake
from bot.base.ratelimit.fairness import Priority
from bot.commands.context import Context
from bot.features.questions import options
from bot.follows.keys import comparable
from bot.identity import earlier_papers
from bot.identity.learning import EarlierPapers, learn
from bot.identity.pages import PURPOSE, known_pages
from bot.messages import Button, Call, Card, Reply, Tone, line, note
from bot.papers import cards
from bot.papers.pages.fetching import fetch_now
from bot.sources.arxiv.listing import ArxivError
from bot.text.folding import clip, first_of, plural
from storage.database import Tx
from storage.follows import follows
from storage.papers import pages
from storage.papers.pages import Urgency
from storage.records import Follow, HistoryDue

PAGE_SECONDS = 3.0  # that a choice waits for its options' institutions; the rest come later
LATEST_SHOWN = 3
SKIPPED_SHOWN = 5
LEARNT_AT_ONCE = 200  # names of a longer list wait for their turn in the background
LOOKED_UP_AT_ONCE = 3  # on arXiv, for one step of the walk through the names


async def fetch_history(context: Context, person: Follow) -> str:
    """Fetch a person's earlier papers. Returns why that failed, if it did."""
    try:
        await earlier_papers.fetch(
            context.resources, [person], Priority.LOOKUP, context.request.user
        )
    except ArxivError as error:
        return str(error)
    return ""


async def queue_pages(context: Context, person: Follow) -> None:
    """Queue the pages of the person's newest papers, as evidence of where they work."""
    if context.resources.pages and (wanted := await context.database.read(known_pages, person.id)):
        await context.database.write(
            pages.want, context.address, wanted, Urgency.BACKGROUND, context.now, PURPOSE
        )


def latest(person: Follow, found: EarlierPapers) -> Card:
    rows = [
        line(cards.title_of(p, 120), " ", cards.link_to(p)) for p in found.papers[:LATEST_SHOWN]
    ]
    if found.other_spellings:
        rows.append(line(f"Also printed as {' and '.join(found.other_spellings[:3])}."))
    return Card(title=f"Latest by {person.title}", lines=tuple(rows))


async def question(context: Context, person: Follow, people: Sequence[Namesake]) -> list[Card]:
    if context.resources.pages:
        wanted = await context.database.read(options.option_pages, person, people)
        user = context.request.user
        await fetch_now(context.resources, context.address, wanted, PAGE_SECONDS, user)
    asked = await context.database.read(options.option_cards, person, people, context.now, True)
    who = clip(person.wish.name, 100).upper()
    asked[0] = replace(asked[0], heading=f"WHICH {who} DO YOU MEAN?")
    opening = "If several are theirs, choose one and add the rest. None of these?"
    if len(people) > len(asked):
        opening = f"These are {len(asked)} of {len(people)} teams with this name. {opening}"
    return [*asked, _other_ways(context, person, opening if people[1:] else "Someone else?")]


async def if_undecided(context: Context, person: Follow) -> list[Card]:
    """Ask who is meant, if that is still open."""
    undecided = await context.database.read(earlier_papers.undecided, context.address)
    if all(each.id != person.id for each in undecided):
        return []
    people = (await learn(context.database, person.id)).choices
    return await question(context, person, people) if people else []


async def further_choices(
    context: Context, person: Follow, people: Sequence[Namesake]
) -> list[Card]:
    """Offer the rest after one is chosen, since a person's teams can look like several people."""
    if not people:
        return []
    asked = await context.database.read(options.option_cards, person, people, context.now, False)
    return [replace(asked[0], heading="ARE THESE THEIRS TOO?"), *asked[1:]]


async def were_offered(context: Context) -> set[int]:
    """Return the follows whose choice this call may answer. Call it before changing them.

    In chat a choice is a button. The terminal prints it as a command, while the name is undecided.
    """
    if not context.call.flag("reset") or (context.in_chat and not context.request.pressed):
        return set()
    among = follows.of if context.request.pressed else earlier_papers.undecided
    return {person.id for person in await context.database.read(among, context.address)}


async def remember(context: Context, person: Follow, given: Sequence[str], offered: bool) -> None:
    """Record who was not chosen, now that these papers were given as the person's."""
    if context.call.flag("reset") and not offered:
        await context.database.write(options.store_not_chosen, person, ())
    elif offered or person.wish.unchosen:
        left = await context.database.read(options.not_chosen, person, given, offered)
        await context.database.write(options.store_not_chosen, person, left)


def _other_ways(context: Context, person: Follow, opening: str) -> Card:
    anyone = Button("Anyone", Call.of("follow", name=person.title, anyone=True), primary=True)
    return note(
        f"{opening} Follow them again with {context.dialect.option('paper', 'ID')}, giving one of "
        "their papers. Until I know, papers that I am unsure of wait in review.",
        "Or take the papers of everyone with this name:",
        buttons=[anyone],
    )


async def learn_many(context: Context, people: Sequence[Follow]) -> list[Card]:
    """Learn from the local index, and say which names need a choice. arXiv is asked later."""
    due = [person for person in people if person.history_due is not HistoryDue.NO]
    for person in due[:LEARNT_AT_ONCE]:
        await learn(context.database, person.id)
    await learn_groups(context, due)
    return await reminder(context, "Choose now") if due else []


async def learn_groups(context: Context, added: Sequence[Follow]) -> None:
    """Look again at the undecided members of these people's groups, who may write with them."""
    if groups := {comparable(person.wish.group) for person in added if person.wish.group}:
        undecided = await context.database.read(earlier_papers.undecided, context.address)
        ids = {person.id for person in added}
        members = [f for f in undecided if f.id not in ids and comparable(f.wish.group) in groups]
        for member in members[:LEARNT_AT_ONCE]:
            await learn(context.database, member.id)


def _to_choose(tx: Tx, address: str) -> list[Follow]:
    return [f for f in earlier_papers.undecided(tx, address) if not f.wish.choice_skipped]


def _skip(tx: Tx, person: Follow) -> None:
    if follow := follows.locked(tx, person.id):
        follows.rewrite(tx, [replace(follow, wish=replace(follow.wish, choice_skipped=True))])


async def next_name(context: Context) -> list[Card]:
    """After a choice, ask for the next at once, so that each takes one press."""
    left = await context.database.read(_to_choose, context.address)
    if left and context.request.pressed:
        return list((await walk(context)).cards)
    return await reminder(context, "Next name")


async def reminder(context: Context, label: str) -> list[Card]:
    """Say which names still need a choice."""
    titles = [person.title for person in await context.database.read(_to_choose, context.address)]
    if not titles:
        return []
    need = f"{plural(len(titles), 'name')} {'need' if titles[1:] else 'needs'} a choice"
    walk = Button(label, Call.of("review", names=True), primary=True)
    why = "Others may share the name, so until then I hold back the papers that I am unsure of."
    return [note(f"{need}: {first_of(titles)}.", why, buttons=[walk], tone=Tone.QUESTION)]


async def skip(context: Context, typed: str) -> None:
    context.require_editor()
    await context.database.write(_skip, await context.followed_person(typed))


async def walk(context: Context) -> Reply:
    """Handle `review --names`, one name at a time. A name that was skipped does not come back."""
    settled: dict[int, Card] = {}
    while left := await context.database.read(_to_choose, context.address):
        person = left[0]
        if person.id in settled:  # its papers are all still to be judged, and there is no choice
            await context.database.write(_skip, person)
            continue
        if len(settled) == LOOKED_UP_AT_ONCE:
            onward = Button("Next name", Call.of("review", names=True), primary=True)
            done = note("These needed no choice after all.", buttons=[onward])
            return Reply((*settled.values(), done))
        trouble = await fetch_history(context, person) if person.history_total is None else ""
        found = await learn(context.database, person.id)
        if found.papers and not found.choices:
            settled[person.id] = latest(person, found)
            continue
        nothing = f"I found no papers by {person.wish.name} to choose from."
        asked = (
            await question(context, person, found.choices)
            if found.choices
            else [_other_ways(context, person, nothing)]
        )
        skip = Button("Skip", Call.of("review", names=True, skip=person.title), primary=True)
        caveat = trouble and f"This is from my own index only. {trouble}"
        place = note(f"{plural(len(left), 'name')} left.", caveat, buttons=[skip])
        return Reply((*settled.values(), *asked, place))
    return Reply((*settled.values(), await _finished(context)))


async def _finished(context: Context) -> Card:
    skipped = await context.database.read(earlier_papers.undecided, context.address)
    titles = [person.title for person in skipped]
    again = f"Skipped: {first_of(titles)}. To choose after all, follow the name again."
    return note(
        "No name needs a choice.",
        again if skipped else "",
        buttons=[Button(clip(t, 40), Call.of("follow", name=t)) for t in titles[:SKIPPED_SHOWN]],
    )
