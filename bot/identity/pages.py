"""Papers' pages as evidence of where their authors work, and which of them are worth reading."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from bot.authors.names import Name
from bot.authors.namesakes import AuthoredPaper, work_of
from bot.identity.learning import newest_known
from bot.papers.index import newest_first
from bot.text.folding import clip
from bot.text.tex import readable
from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.papers import pages
from storage.papers.pages import PageId, Places, Urgency
from storage.records import Match, Outcome, Paper

PURPOSE = "identity"  # of the requests whose pages have held-back papers judged again
KNOWN_PAGES = 4  # of one person; a quarter of all papers have no page, or name no institution

_FIRST_PAGES = (2023, 12)  # the month since which arXiv has made them
_RECENT, _LOOKED_AT = 5, 20  # papers that show where someone works now, and those searched


def with_places(work: AuthoredPaper, places: Places | None) -> AuthoredPaper:
    """Return a paper as evidence, with the institutions that its page gives."""
    if places is None:
        return work
    own = dict(places.affiliations)
    authors = tuple(
        author._replace(affiliations=tuple(own.get(author.name.display, author.affiliations)))
        for author in work.authors
    )
    return replace(work, authors=authors, affiliations=tuple(places.institutions))


def institution(tx: Tx, name: Name, theirs: Iterable[Paper]) -> str:
    """Return the institution that the person's recent papers give most often, if any does."""
    newest, found = newest_first(theirs)[:_LOOKED_AT], []
    places = pages.places(tx, (paper.id for paper in newest))
    # An author line gives affiliations in brackets, and may be slow to read.
    telling = (paper for paper in newest if paper.id in places or "(" in paper.author_line)
    for work in (with_places(work_of(paper), places.get(paper.id)) for paper in telling):
        signed, sole = work.signature(name), () if work.affiliations[1:] else work.affiliations
        if its := signed and (signed.author.affiliations or sole):
            found.append(its)
    counts = Counter(place for its in found[:_RECENT] for place in its)
    return clip(readable(counts.most_common(1)[0][0]), 100) if counts else ""


def newest_pages(found: Iterable[Paper], most: int) -> list[PageId]:
    recent = (p for p in newest_first(found) if is_arxiv(p.id) and p.order[:2] >= _FIRST_PAGES)
    return [(paper.id, paper.version) for paper in recent][:most]


def known_pages(tx: Tx, follow_id: int) -> list[PageId]:
    """Return the pages of a person's newest papers, with which the others are compared."""
    return newest_pages(newest_known(tx, follow_id, KNOWN_PAGES), KNOWN_PAGES)


def deciding_pages(tx: Tx, held: Iterable[Match]) -> dict[Urgency, list[PageId]]:
    """Return the unread pages that could release these papers: their own, and the people's."""
    wanted: dict[Urgency, list[PageId]] = {Urgency.DOUBTFUL: [], Urgency.BACKGROUND: []}
    known = cache(partial(known_pages, tx))
    for match in held:
        if theirs := known(match.follow_id):
            urgency = Urgency.BACKGROUND if match.outcome is Outcome.SKIPPED else Urgency.DOUBTFUL
            wanted[urgency] += [*theirs, (match.change.paper_id, match.change.version)]
    return {urgency: pages.unsettled(tx, its) for urgency, its in wanted.items() if its}


def arrived(tx: Tx, unread: Iterable[PageId]) -> set[str]:
    """Return the papers whose pages have come since these were found to be unread."""
    wanted = set(unread)
    return {paper_id for paper_id, _ in wanted.difference(pages.unsettled(tx, wanted))}
