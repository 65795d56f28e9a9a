"""`author`: a researcher's card."""

from collections import Counter
from collections.abc import Sequence

from bot.authors.names import Name, parse_name
from bot.commands.context import Context
from bot.digests import cards
from bot.messages import Button, Call, Card, Line, Reply, Span, line, note
from bot.text.folding import clip, plural
from bot.tracking import following
from bot.tracking.bearers import Bearer, Whose, bearer
from bot.tracking.index import bearers, close_spellings
from storage import follows
from storage.database import Tx
from storage.records import Follow, FollowKind, Paper

RECENT_SHOWN = 6
COAUTHORS_SHOWN = 8
YEARS_SHOWN = 8
PEOPLE_OFFERED = 5
BAR_WIDTH = 16
CROWD = 100  # on a paper with more authors, being listed together says nothing


async def author(context: Context) -> Reply:
    typed = context.call.text("name")
    everyone = await context.database.read(follows.of, context.address)
    followed = following.find(everyone, typed)
    name = parse_name(followed[0].wish.name if followed and followed[0].wish.label else typed)
    found, trouble = await context.library.by_author(name)
    caveat = trouble and f"This is from my own index only. {trouble}"
    follow = Button(f"Follow {clip(name.display, 50)}", Call.of("follow", name=name.display))
    if not found and (offered := await context.database.read(_of_surname, name, everyone)):
        choices = [Button(s, Call.of("author", name=s), primary=True) for s in offered]
        asked = f"Which {name.display} do you mean? {'; '.join(offered)}"
        return Reply((note(asked, caveat, buttons=choices),))
    if not found:
        spellings = await context.database.read(close_spellings, name)
        others = [Button(s, Call.of("author", name=s), primary=True) for s in spellings]
        guess = f"Did you mean {' or '.join(spellings)}?" if spellings else ""
        return Reply(
            (note(f"I found no papers by {typed}.", guess, caveat, buttons=[*others, follow]),)
        )

    shown = await context.database.read(bearer, name, found, followed)
    found = shown.papers
    coauthors = _coauthors(name, found)
    categories = Counter(category for paper in found for category in paper.categories[:1])
    interests = [interest for f in followed for interest in f.wish.interests]
    overview = note(
        _basis(name, shown),
        caveat,
        _counted("Categories", categories.most_common(4)),
        _counted("Co-authors", coauthors),
        line(Span("Topics: ", bold=True), ", ".join(interests[:8])) if interests else (),
        *_bars(found),
    )
    recent = [_recent(paper, name) for paper in found[:RECENT_SHOWN]]
    buttons = [Button(f"Follow {clip(n, 50)}", Call.of("follow", name=n)) for n, _ in coauthors[:3]]
    return Reply(
        (
            Card(title=name.display, lines=overview.lines),
            Card(title="Recent papers", lines=tuple(recent), buttons=(follow, *buttons)),
        )
    )


def _of_surname(tx: Tx, word: Name, everyone: Sequence[Follow]) -> list[str]:
    """For a name of one word: the people followed here who bear it, then the most published."""
    if word.given or word.collective:
        return []
    people = [f for f in everyone if f.wish.kind is FollowKind.AUTHOR]
    names = {f.title: name for f in people for name in following.names_among([f.wish.name])}
    ours = {title: name for title, name in names.items() if name.key.split()[0] == word.key}
    keys = {name.key for name in ours.values()}
    others = [s for s in bearers(tx, word, PEOPLE_OFFERED) if parse_name(s).key not in keys]
    return [*ours, *others][:PEOPLE_OFFERED]


def _basis(name: Name, shown: Bearer) -> str:
    whose = {
        Whose.NAME: "under this name, which may include namesakes",
        Whose.MAIN: "by the most published person of this name",
        Whose.FOLLOWED: "by the person followed here",
    }
    text = f"From {plural(len(shown.papers), 'paper')} {whose[shown.whose]}."
    if others := [s for s in shown.spellings if parse_name(s).key != name.key]:
        text += f" Also printed as {' and '.join(others[:3])}."
    if shown.left_out:
        text += f" Left out: {plural(shown.left_out, 'paper')} that may be by namesakes."
    return text


def _coauthors(name: Name, found: Sequence[Paper]) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    printed: dict[str, str] = {}
    lists = (cards.names_on(paper) for paper in found if not _plainly_a_crowd(paper.author_line))
    for authors in (authors for authors in lists if len(authors) <= CROWD):
        own = [n for n, other in enumerate(authors) if other.key == name.key]
        own = own or cards.positions(authors, name)
        others = {other.key: other.display for n, other in enumerate(authors) if n not in own}
        counts.update(others.keys())
        for key, display in others.items():
            printed.setdefault(key, display)
    return [(printed[key], count) for key, count in counts.most_common(COAUTHORS_SHOWN)]


def _plainly_a_crowd(author_line: str) -> bool:
    """Saves parsing the longest lines. Affiliations have commas of their own."""
    return author_line.count(",") > CROWD * (4 if author_line.count("(") > CROWD / 10 else 1)


def _counted(label: str, counts: Sequence[tuple[str, int]]) -> Line:
    listed = ", ".join(f"{item} ({count})" for item, count in counts)
    return line(Span(f"{label}: ", bold=True), listed) if counts else ()


def _bars(found: Sequence[Paper]) -> list[Line]:
    years = Counter(paper.order[0] for paper in found)
    shown = range(max(min(years), max(years) - YEARS_SHOWN + 1), max(years) + 1)
    scale = min(1, BAR_WIDTH / max(years.values()))
    bars = {year: "█" * max(round(years[year] * scale), min(years[year], 1)) for year in shown}
    return [line(Span(f"{year} {bars[year]} {years[year]}", code=True)) for year in shown]


def _recent(paper: Paper, name: Name) -> Line:
    authors = cards.names_on(paper)
    own = cards.positions(authors, name)
    if len(authors) == 1:
        role = "sole author"
    elif 0 in own:
        role = "first author"
    elif len(authors) - 1 in own:
        role = "senior author"
    else:
        role = f"author {own[0] + 1:,} of {len(authors):,}"
    return line(cards.title_of(paper, 120), " ", cards.link_to(paper), f" · {role}")
