"""Whom a followed name means: showing who was found, and asking where there are several."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.names import names_among, parse_name
from bot.authors.namesakes import Namesake
from bot.authors.namesakes.people import expects_namesakes
from bot.base.computing import compute
from bot.base.ratelimit.fairness import Priority
from bot.commands.arguments import number_in
from bot.commands.context import Context
from bot.identity import earlier_papers
from bot.identity.learning import EarlierPapers, learn, other_spellings
from bot.messages import Button, Call, Card, Reply, Span, Tone, line, note
from bot.papers import cards
from bot.sources.arxiv.listing import ArxivError
from bot.text.categories import subject
from bot.text.folding import clip, first_of, plural
from bot.text.tex import readable
from storage.follows import follows
from storage.records import Follow, FollowKind, HistoryDue

LATEST_SHOWN = 3
CHOICES_SHOWN = 4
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


def latest(person: Follow, found: EarlierPapers) -> Card:
    rows = [
        line(cards.title_of(p, 120), " ", cards.link_to(p)) for p in found.papers[:LATEST_SHOWN]
    ]
    if found.other_spellings:
        rows.append(line(f"Also printed as {' and '.join(found.other_spellings[:3])}."))
    return Card(title=f"Latest by {person.title}", lines=tuple(rows))


async def question(context: Context, person: Follow, people: Sequence[Namesake]) -> list[Card]:
    everyone = await context.database.read(follows.of, context.address)
    asked = await compute(_choices, person, people, everyone)
    who = clip(person.wish.name, 100).upper()
    asked[0] = replace(asked[0], heading=f"WHICH {who} DO YOU MEAN?")
    opening = "If several are theirs, choose one and add the rest. None of these?"
    return [*asked, _other_ways(context, person, opening if people[1:] else "Someone else?")]


def _choices(person: Follow, people: Sequence[Namesake], everyone: Sequence[Follow]) -> list[Card]:
    """Offer first those who write with others on the list, then the most published."""
    listed = (f.wish.name for f in everyone if f.wish.kind is FollowKind.AUTHOR)
    others = {name.key for name in names_among(listed)} - {parse_name(person.wish.name).key}

    def colleagues(candidate: Namesake) -> list[str]:
        names = (author.name for work in candidate.works for author in work.authors)
        # A co-author with a common name may be a namesake too.
        ours = {n.key: n for n in names if n.key in others}.values()
        return [name.display for name in ours if not expects_namesakes(name)]

    ranked = sorted(people, key=lambda candidate: not colleagues(candidate))[:CHOICES_SHOWN]
    if people[0] not in ranked:
        ranked[-1] = people[0]
    return [_choice(person, each, True, colleagues(each)) for each in ranked]


def further_choices(person: Follow, people: Sequence[Namesake]) -> list[Card]:
    """Offer the rest after one is chosen, since a person's teams can look like several people."""
    asked = [_choice(person, each, reset=False) for each in people[: CHOICES_SHOWN - 1]]
    return [replace(asked[0], heading="ARE THESE THEIRS TOO?"), *asked[1:]] if asked else []


def _choice(
    person: Follow, candidate: Namesake, reset: bool, colleagues: Sequence[str] = ()
) -> Card:
    field = ", ".join(dict.fromkeys(map(subject, candidate.categories[:2])))
    company = " and ".join(candidate.coauthors[:2])
    title = ", ".join(filter(None, [field, company and f"with {company}"])) or "Writes alone"
    example = Span(clip(readable(candidate.works[0].title), 120), italic=True)
    spellings = other_spellings(person, [candidate])
    printed = f", printed as {' or '.join(candidate.spellings[:2])}" if spellings else ""
    rows = [line(f"{plural(len(candidate.works), 'paper')}{printed}, such as ", example)]
    if colleagues:
        rows.append(line(f"Writes with {' and '.join(colleagues[:2])}, followed here."))
    theirs = [work.id for work in candidate.works[:2]]
    choose = Call.of("follow", name=person.title, paper=theirs, reset=reset)
    return Card(
        title=title[0].upper() + title[1:],
        lines=tuple(rows),
        buttons=(Button("This one" if reset else "This one too", choose, primary=True),),
        tone=Tone.QUESTION,
    )


def _other_ways(context: Context, person: Follow, opening: str) -> Card:
    anyone = Button("Anyone", Call.of("follow", name=person.title, anyone=True), primary=True)
    return note(
        f"{opening} Follow them again with {context.dialect.option('paper', 'ID')}, giving one of "
        "their papers. Until I know, papers that I am unsure of wait for an answer.",
        "Or take the papers of everyone with this name:",
        buttons=[anyone],
    )


async def learn_many(context: Context, people: Sequence[Follow]) -> list[Card]:
    """Learn from the local index, and say which names need a choice. arXiv is asked later."""
    due = [person for person in people if person.history_due is not HistoryDue.NO]
    for person in due[:LEARNT_AT_ONCE]:
        await learn(context.database, person.id)
    return await reminder(context, "Choose now") if due else []


async def reminder(context: Context, label: str, but: Follow | None = None) -> list[Card]:
    """Say which names, other than `but`, still need a choice."""
    undecided = await context.database.read(earlier_papers.undecided, context.address)
    titles = [person.title for person in undecided if not but or person.id != but.id]
    if not titles:
        return []
    need = f"{plural(len(titles), 'name')} {'need' if titles[1:] else 'needs'} a choice"
    walk = Button(label, Call.of("review", names=True), primary=True)
    why = "Others may share the name, so until then I hold back the papers that I am unsure of."
    return [note(f"{need}: {first_of(titles)}.", why, buttons=[walk], tone=Tone.QUESTION)]


async def walk(context: Context) -> Reply:
    """Handle `review --names`, one name at a time. `page` steps past those that were skipped."""
    page = number_in(context.call, "page") or 1
    settled: list[Card] = []
    while len(settled) < LOOKED_UP_AT_ONCE:
        undecided = await context.database.read(earlier_papers.undecided, context.address)
        if page > len(undecided):
            again = await reminder(context, "Start again")
            return Reply((*settled, *(again or [note("No name needs a choice.")])))
        person = undecided[page - 1]
        trouble = await fetch_history(context, person) if person.history_total is None else ""
        found = await learn(context.database, person.id)
        if found.papers and not found.choices:
            if latest(person, found) in settled:
                page += 1  # its papers are all still to be judged, so it stays on the list
            else:
                settled.append(latest(person, found))
            continue
        nothing = f"I found no papers by {person.wish.name} to choose from."
        asked = (
            await question(context, person, found.choices)
            if found.choices
            else [_other_ways(context, person, nothing)]
        )
        skip = Button("Skip", Call.of("review", names=True, page=page + 1), primary=True)
        caveat = trouble and f"This is from my own index only. {trouble}"
        place = note(f"Name {page:,} of {len(undecided):,}.", caveat, buttons=[skip])
        return Reply((*settled, *asked, place))
    onward = Button("Next name", Call.of("review", names=True, page=page), primary=True)
    return Reply((*settled, note("These needed no choice after all.", buttons=[onward])))
