"""A paper's card: in full for `paper`, and in brief for lists and previews."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from bot.authors.names import Name
from bot.messages import Button, Call, Card, Line, Request, Span, Tone, line, note
from bot.papers import cards
from bot.papers.citation_counts import CACHED_FIGURES, Figures, venue_of
from bot.papers.pages.outline import Outline
from bot.papers.revisions.compare import listed_code, publication, withdrawal_reason
from bot.papers.revisions.venues import accepted_at
from bot.text.folding import clip, plural
from bot.text.ids import Ref
from bot.text.tex import readable
from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.papers import dois
from storage.papers.papers import Versions, versions_of
from storage.records import Paper

AUTHORS_SHOWN = 40
INSTITUTIONS_SHOWN = 10

_BUTTON_LINK = re.compile(r"https?://[!-~]{1,500}")  # Discord refuses a longer or malformed one


def brief_card(paper: Paper, figures: Figures | None = None) -> Card:
    card = cards.paper_card(
        paper,
        [
            cards.byline(cards.names_on(paper)),
            _withdrawal(paper),
            _figures_line(figures) or line("" if is_arxiv(paper.id) else paper.journal_ref),
            cards.gist_line(paper),
        ],
        cards.reading_buttons(paper),
    )
    return replace(card, more=tuple(cards.feature_buttons(paper)))


def stored_card(tx: Tx, ref: Ref, now: datetime) -> Card | None:
    """Return a paper's brief card from stored data alone, or None if it is not stored."""
    ids = dois.with_resolved(tx, [ref.id])[ref.id]
    known = versions_of(tx, ids)
    if not (found := next((known[id] for id in ids if id in known), None)):
        return None
    paper = found.get(ref.version or 0) or found[max(found)]
    return brief_card(paper, CACHED_FIGURES.get(tx, [paper.id], now).get(paper.id))


def full_cards(
    request: Request, paper: Paper, versions: Versions, figures: Figures | None, outline: Outline
) -> list[Card]:
    authors, code = cards.names_on(paper), outline.code or listed_code(paper)
    exact = f"{paper.id}v{paper.version}" if paper.version < max(versions) else paper.id
    buttons = [*cards.pdf_buttons(paper), cards.bibtex_button(paper)]
    if paper.version > 1:
        buttons.append(cards.diff_button(paper))
    if request.user and not request.direct:
        buttons.append(Button("Share to channel", Call.of("share", id=exact)))
    if is_arxiv(paper.id):
        detail = " · ".join([f"v{paper.version}", ", ".join(paper.categories)]).strip(" ·")
        lines = [
            line(readable(paper.abstract)),
            _labelled("Comments", "" if paper.withdrawn else readable(paper.comments)),
            _labelled("Published", publication(paper)),
            line(Span("Code: ", bold=True), Span(code, url=code)) if code else (),
            line(Span("Versions: ", bold=True), *timeline(versions)),
        ]
    else:
        detail = spelt_date(paper.submitted[1].date()) if 1 in paper.submitted else ""
        # A publisher's abstract is not ours to post, so the title links to it.
        lines = [
            cards.gist_line(paper),
            _labelled("Published", "" if figures else paper.journal_ref),
        ]
        if figures and _BUTTON_LINK.fullmatch(figures.open_url):
            buttons.insert(0, Button("Open access", url=figures.open_url))
    card = cards.paper_card(
        paper,
        [
            cards.byline(authors, whole_up_to=AUTHORS_SHOWN),
            _institutions(outline.institutions),
            _withdrawal(paper),
            *lines,
            _figures_line(figures),
        ],
        buttons,
        detail=detail,
        tone=Tone.WARNING if paper.withdrawn else Tone.PLAIN,
    )
    card = replace(card, more=tuple(cards.feature_buttons(paper)))
    if request.user:
        card = _with_figure(card, authors, outline)
    if not request.user or not authors:
        return [card]
    follow = [
        Button(f"Follow {clip(name, 50)}", Call.of("follow", name=name, paper=paper.id))
        for name in dict.fromkeys(author.display for author in (*authors[:2], authors[-1]))
    ]
    return [card, note("Hear of their next papers:", buttons=follow)]


def _institutions(names: Sequence[str]) -> Line:
    more = len(names) - INSTITUTIONS_SHOWN
    return line(", ".join(names[:INSTITUTIONS_SHOWN]), f" and {more} more" if more > 0 else "")


def _with_figure(card: Card, authors: Sequence[Name], outline: Outline) -> Card:
    """Add the first figure and its credit. Only a Creative Commons licence allows that."""
    if not (outline.figure and authors and outline.licence.startswith("CC")):
        return card
    source, caption = outline.figure.source, outline.figure.caption
    credit = line(*cards.byline(authors), f", {outline.licence}")
    row = cards.joined([line(Span(caption or "Figure", url=source)), credit])
    return replace(card, lines=(*card.lines, row), picture=source)


def own_venue(paper: Paper) -> str:
    """Return the venue in the paper's own record: on arXiv, the one that its authors gave."""
    return venue_of(paper) or accepted_at(paper.comments, paper.journal_ref) or ""


def spelt_date(day: date) -> str:
    """Write a date in ISO form. 1 January becomes the bare year, which is what sources mean."""
    return str(day.year) if (day.month, day.day) == (1, 1) else day.isoformat()


def facts(figures: Figures) -> list[Line | str]:
    return [
        line(Span("Retracted", bold=True)) if figures.retracted else "",
        clip(figures.venue, 120),
        "" if figures.citations is None else plural(figures.citations, "citation"),
        "open access" if figures.open_access else "",
    ]


def _figures_line(figures: Figures | None) -> Line:
    if figures is None:
        return ()
    return line(Span(f"{figures.source}: ", bold=True), *cards.joined(facts(figures)))


def _labelled(label: str, text: str) -> Line:
    return line(Span(f"{label}: ", bold=True), text) if text else ()


def _withdrawal(paper: Paper) -> Line:
    if not paper.withdrawn:
        return ()
    reason = withdrawal_reason(paper)
    return line(Span("Withdrawn", bold=True), reason and f": {reason}")


def timeline(versions: Versions) -> Line:
    dates = {n: at for paper in versions.values() for n, at in paper.submitted.items()}
    return cards.joined(
        f"v{n} {dates[n]:%Y-%m-%d}" if n in dates else f"v{n}"
        for n in sorted({*range(1, min(max(versions), 60)), max(versions)})
    )
