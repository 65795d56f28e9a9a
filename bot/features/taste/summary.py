"""`taste`."""

from collections.abc import Iterator

from bot.commands.context import Context
from bot.features.taste.background import background_of
from bot.features.taste.examples import Example, examples_of, short_title
from bot.features.taste.interests import Interest, interests
from bot.features.taste.liking import nothing_to_rank, whose
from bot.follows.keys import description_of
from bot.messages import Card, Line, Reply, Span, line, note
from bot.papers.cards import title_of
from bot.text.folding import plural
from storage.database import Tx
from storage.features import likes
from storage.follows import follows
from storage.papers import papers

INTERESTS_SHOWN = 6
OWN_SHOWN = 5


async def taste(context: Context) -> Reply:
    member = whose(context, "clear")
    if context.call.flag("clear"):
        removed = await context.database.write(likes.remove, context.address, member)
        count = plural(len(removed), "like or dislike", "likes and dislikes")
        return Reply((note(f"Took back {count}." if removed else "There was nothing to clear."),))
    cards = await context.database.read(lambda tx: tuple(_cards(tx, context)))
    like, library = context.spelt("like 2501.19393"), context.dialect.option("likes")
    advice = note(
        await nothing_to_rank(context),
        f"To teach it: {like}, or import a Zotero or BibTeX library with {library}.",
    )
    return Reply((*cards, advice))


def _cards(tx: Tx, context: Context) -> Iterator[Card]:
    examples = examples_of(tx, context.address)
    sources = _sources(likes.tally(tx, context.address), examples)
    described = (t.title for t in follows.topics(tx, context.address) if description_of(t.wish))
    sources += (f"the description “{title}”" for title in described)
    if not sources:
        yield note("Nothing is liked here yet, and no followed person's papers are known.")
        return
    yield note(f"Picks here are ranked by {'; '.join(sources)}.")
    liked = [example for example in examples if not example.less]
    if found := interests(liked, background_of(tx)):
        rows = list(map(_interest, found[:INTERESTS_SHOWN]))
        if rest := found[INTERESTS_SHOWN:]:
            rows.append(line(f"and {plural(len(rest), 'smaller one')}"))
        yield Card(title="Interests", lines=tuple(rows))
    if own := _own(tx, context):
        yield Card(title="Your latest", lines=own)


def _sources(tally: dict[bool, tuple[int, int]], examples: list[Example]) -> list[str]:
    found = []
    for less, noun in ((False, "liked paper"), (True, "disliked paper")):
        if less in tally:
            count, members = tally[less]
            who = "" if members == 1 else f" from {members:,} members"
            used = len({e.paper.id for e in examples if e.less is less and not e.weak})
            found.append(
                plural(count, noun) + who + (f" ({used:,} in use)" if used < count else "")
            )
    if weak := [example for example in examples if example.weak]:
        people = plural(len({e.voice for e in weak}), "followed person", "followed people")
        found.append(
            f"{plural(len(weak), 'paper')} by {people}" + ", which count less" * bool(tally)
        )
    return found


def _interest(interest: Interest) -> Line:
    title = short_title(interest.centre)
    if interest.size == 1:
        return line(title)
    return line(
        Span(", ".join(interest.keywords), bold=True), f" · {interest.size} papers, such as {title}"
    )


def _own(tx: Tx, context: Context) -> tuple[Line, ...]:
    own = likes.newest(tx, context.address, context.request.user, OWN_SHOWN)
    stored = papers.latest(tx, [like.paper_id for like in own])
    rows = []
    for like in own:
        paper = stored.get(like.paper_id) or like.described
        title = title_of(paper, 80) if paper else "a paper still to be fetched"
        number = "" if like.paper_id.startswith("title:") else f" · {like.paper_id}"
        rows.append(line(f"{'Fewer' if like.less else 'More'} like {title}{number}"))
    return tuple(rows)
