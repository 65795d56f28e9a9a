"""An author card as messages and as JSON. Every figure names its source."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import Any

from bot.authors.names import parse_name
from bot.commands.arguments import page_of
from bot.features.lookup.author_facts import (
    ARXIV,
    COAUTHORS_SHOWN,
    IMPORTED,
    AuthorFacts,
    PaperRow,
    has_profile,
)
from bot.identity.persons_papers import Whose
from bot.messages import Button, Call, Card, Line, Span, line, note
from bot.papers import cards, paper_cards
from bot.papers.titles import closest
from bot.text.folding import clip, first_of, plural
from bot.text.tex import readable
from storage.paper_ids import is_arxiv, url

RECENT_SHOWN = 6
CITED_SHOWN = 5
TOPICS_SHOWN = 6
YEARS_SHOWN = 8
BAR_WIDTH = 16
SELECTED_SHOWN = 10
MOST_LISTED = 50  # of an imported profile's topics or co-authors

_WHOSE = {
    Whose.NAME: "under this name, which may include namesakes",
    Whose.MAIN: "by the most published person of this name",
    Whose.FOLLOWED: "by the person followed here",
}


def author_cards(facts: AuthorFacts, call: Call, followed: bool) -> list[Card]:
    """Return the overview and the top of both lists. Later pages have only the lists."""
    page, turner, cited, newest = _page(facts, call)
    whose = f" by {facts.name.display}" if page else ""
    since = f" since {facts.since}" if facts.since else ""
    source = facts.career.source
    both = f"{ARXIV} and {source}; citations from {source}" if facts.career.credits else ARXIV
    shown = [
        Card(f"{title}{whose}{since}", tag=tag, lines=tuple(_row(facts, row) for row in rows))
        for title, tag, rows in (("Most cited", source, cited), ("Newest papers", both, newest))
        if rows
    ]
    if page:
        return [*shown, *turner]
    coauthors = facts.coauthors
    shown = shown or [note(f"I know of no papers{since}.")]
    shown[-1] = replace(shown[-1], buttons=tuple(follow_button(n) for n, _ in coauthors.items[:3]))
    buttons = [] if followed else [follow_button(facts.name.display)]
    if has_profile(facts.imported):
        buttons.append(
            Button("More", Call.of("author", name=call.text("name"), more=True), primary=True)
        )
    overview = note(
        _position(facts),
        _totals(facts),
        _listed("Topics", facts.topics.items[:TOPICS_SHOWN], facts.topics.source),
        _listed("Co-authors", _counted(coauthors.items[:COAUTHORS_SHOWN]), coauthors.source),
        *_chart(facts),
        _basis(facts),
        _listed("Categories", _counted(facts.categories[:4]), ARXIV),
        *lacking(facts),
        buttons=buttons,
    )
    address = next(iter(facts.career.profiles), "")
    return [replace(overview, title=facts.name.display, url=address), *shown, *turner]


def _page(facts: AuthorFacts, call: Call) -> tuple[int, list[Card], list[PaperRow], list[PaperRow]]:
    """Return the page's number from 0, its paging buttons, and its part of each list."""
    cited, newest = facts.most_cited, facts.newest
    pages = max(ceil(len(cited) / CITED_SHOWN), ceil(len(newest) / RECENT_SHOWN), 1)
    (page,), turner = page_of(range(pages), call, 1)
    cited, newest = cited[page * CITED_SHOWN :], newest[page * RECENT_SHOWN :]
    return page, turner, cited[:CITED_SHOWN], newest[:RECENT_SHOWN]


def imported_cards(facts: AuthorFacts, call: Call) -> list[Card]:
    """Show all that the imported profile says."""
    wish, about = facts.imported, facts.imported.about
    titles, turner = page_of(wish.publications, call, SELECTED_SHOWN)
    rows = {row.paper.id: row for row in facts.rows}
    found = {title: closest(title, (row.paper for row in facts.rows)) for title in titles}
    counted = any(id and rows[id].credit for id in found.values())
    selected = Card(
        "Selected publications",
        tag=IMPORTED + (f"; citations from {facts.career.source}" if counted else ""),
        lines=tuple(_row(facts, rows[id]) if id else line(clip(t, 200)) for t, id in found.items()),
    )
    if titles and titles[0] != wish.publications[0]:
        return [selected, *turner]
    opening = note(
        about.biography or about.position,
        _listed("Research topics", wish.interests),
        _listed("Frequent co-authors", _counted(wish.coauthors)),
    )
    lists = {"Grants": about.grants, "Education": about.education, "Awards": about.awards}
    return [
        replace(opening, title=f"About {facts.name.display}", tag=IMPORTED),
        *(Card(title, lines=tuple(map(line, items))) for title, items in lists.items() if items),
        *([selected, *turner] if titles else []),
    ]


def follow_button(name: str) -> Button:
    return Button(f"Follow {clip(name, 50)}", Call.of("follow", name=name))


def lacking(facts: AuthorFacts) -> list[str]:
    career = facts.career
    what = "Some papers or co-authors are" if career.profiles else "Citations and the h-index are"
    return [*filter(None, [facts.caveat, career.lacking and f"{what} missing. {career.lacking}"])]


def _source(source: str) -> Line:
    return line(" ", Span(f"({source})", italic=True))


def _credited(text: str, source: str) -> Line:
    return line(text, *_source(source)) if text and source else line(text)


def _position(facts: AuthorFacts) -> Line:
    position = _credited(facts.imported.about.position, IMPORTED)
    places = _credited(
        clip(", ".join(facts.affiliations.items[:2]), 200), facts.affiliations.source
    )
    return cards.joined([position, places])


def _totals(facts: AuthorFacts) -> Line:
    career = facts.career
    if career.works is None or career.citations is None:
        return ()
    totals = [plural(career.works, "work"), plural(career.citations, "citation")]
    several = len(career.profiles) > 1
    if career.h_index is not None:
        totals.append(f"h-index {'at least ' * several}{career.h_index}")
    source = career.source + f", {len(career.profiles)} profiles" * several
    return line(Span(" · ".join(totals), bold=True), *_source(source))


def _counted(counts: Iterable[tuple[str, int]]) -> list[str]:
    return [f"{item} ({count:,})" for item, count in counts]


def _listed(label: str, items: Sequence[str], source: str = "") -> Line:
    # OpenAlex's topics have commas of their own.
    separator = "; " if any("," in item for item in items) else ", "
    text = first_of([clip(item, 100) for item in items], MOST_LISTED, separator)
    return line(Span(f"{label}: ", bold=True), *_credited(text, source)) if items else ()


def _basis(facts: AuthorFacts) -> str:
    """Say which arXiv papers the card is based on."""
    shown = facts.stored
    if not (on_arxiv := sum(is_arxiv(paper.id) for paper in shown.papers)):
        return "" if facts.rows else "I found no papers of theirs on arXiv."
    text = f"From {plural(on_arxiv, 'paper')} {_WHOSE[shown.whose]}."
    if others := [s for s in shown.spellings if parse_name(s).key != facts.name.key]:
        text += f" Also printed as {' and '.join(others[:3])}."
    if shown.left_out:
        text += f" Left out: {plural(len(shown.left_out), 'paper')} that may be by namesakes."
    if shown.doubtful:
        text += f" In doubt: {first_of([paper.id for paper in shown.doubtful], 5, ', ')}."
    return f"{ARXIV}: {text}"


def _chart(facts: AuthorFacts) -> list[Line]:
    """Draw a bar chart of citations by year, or else of papers by year."""
    label, source = "Citations by year of publication", facts.career.source
    years = dict(facts.career.citations_by_year)
    if not any(years.values()):
        label, source = "Papers by year", ARXIV
        years = Counter(paper.order[0] for paper in facts.stored.papers if is_arxiv(paper.id))
    if not years:
        return []
    return [line(Span(label, bold=True), *_source(source)), *_bars(years)]


def _bars(years: Mapping[int, int]) -> list[Line]:
    shown = range(max(min(years), max(years) - YEARS_SHOWN + 1), max(years) + 1)
    counts = {year: years.get(year, 0) for year in shown}
    scale = min(1, BAR_WIDTH / max(*counts.values(), 1))
    return [
        line(Span(f"{year} {'█' * max(round(count * scale), min(count, 1))} {count:,}", code=True))
        for year, count in counts.items()
    ]


def _row(facts: AuthorFacts, row: PaperRow) -> Line:
    link = Span(row.id, url=url(row.id))
    title = line(cards.title_of(row.paper, 120), " ", link)
    # Every paper on arXiv is open, so saying so is news only for the others.
    figures = replace(row.figures, open_access=False) if is_arxiv(row.id) else row.figures
    return cards.joined([title, row.role(facts.name), row.date, *paper_cards.facts(figures)])


def author_json(facts: AuthorFacts, call: Call) -> dict[str, Any]:
    """Return the card as JSON, with both lists whole unless a page is asked for."""
    career, imported, coauthors = facts.career, facts.imported, facts.coauthors
    cited, newest = (
        _page(facts, call)[2:] if call.flag("page") else (facts.most_cited, facts.newest)
    )
    years = [{"year": year, "citations": count} for year, count in career.citations_by_year]
    sourced: dict[str, tuple[Any, str]] = {
        "affiliations": facts.affiliations,
        "works": (career.works, career.source),
        "citations": (career.citations, career.source),
        "h_index": (career.h_index, career.source),
        "citations_by_year": (years, career.source),
        "topics": facts.topics,
        "coauthors": ([{"name": n, "papers": c} for n, c in coauthors.items], coauthors.source),
        "categories": ([{"name": n, "papers": c} for n, c in facts.categories], ARXIV),
        **{
            part: (said if said != "" else None, IMPORTED)
            for part, said in imported.about._asdict().items()
        },
        "selected_publications": (imported.publications, IMPORTED),
    }
    return {
        "name": facts.name.display,
        "profiles": career.profiles,
        **{key: value for key, (value, _) in sourced.items()},
        "most_cited": [_row_json(facts, row) for row in cited],
        "newest": [_row_json(facts, row) for row in newest],
        "sources": {key: source for key, (value, source) in sourced.items() if value or value == 0},
        "lacking": lacking(facts),
    }


def _row_json(facts: AuthorFacts, row: PaperRow) -> dict[str, Any]:
    figures = row.figures
    return {
        "id": row.id,
        "url": url(row.id),
        "title": readable(row.paper.title),
        "date": row.date or None,
        "venue": figures.venue or None,
        "citations": figures.citations,
        "open_access": figures.open_access,
        "role": row.role(facts.name) or None,
        "source": figures.source,
    } | ({"retracted": True} if figures.retracted or row.paper.retracted else {})
