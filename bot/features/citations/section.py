"""Citing papers as a channel sees them: ranked, and saying what they cite and who says so."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bot.base.logs import logged
from bot.digests import entry_cards
from bot.digests.entries import Citing, Entry, Section
from bot.features.journals.linking import people_of
from bot.features.taste import scoring
from bot.messages import Card, Line, Span, line
from bot.papers import cards
from bot.sources import semantic_scholar
from bot.text.folding import clip, first_of
from storage.database import Tx
from storage.features import citations
from storage.features.citations import Citation, WatchKind
from storage.follows import follows
from storage.paper_ids import is_arxiv
from storage.papers import papers
from storage.records import ChangeKind, Destination, Paper

log = logging.getLogger(__name__)

MOST_NAMED = 2  # of the watched papers that one paper cites
CITED_TITLE = 70
MOST_VENUE = 80
MOST_RANKED = 200  # by taste


class CitationGroup(NamedTuple):
    """A paper, with all that it cites here."""

    paper: Paper
    rows: Sequence[Citation]
    cited: Sequence[Paper]
    whose: Sequence[str]  # the people and groups that are watched for those

    @property
    def own(self) -> bool:
        return all(row.own for row in self.rows)


def entries(tx: Tx, destination: Destination, ids: Sequence[str]) -> list[Entry]:
    """Rank citing papers: self-citations last, then by how much they cite, taste and date."""
    found = citing_papers(tx, destination.address, citations.made_by(tx, destination.address, ids))
    found.sort(key=lambda one: (one.own, -len(one.cited), -_day(one)))
    # Taste needs an abstract, which only arXiv's papers have.
    judged = [one.paper for one in found[:MOST_RANKED] if one.paper.abstract]
    scores = {}
    if len(found) > 1 and judged:
        with logged(log, "Ranking citing papers"):  # the order is not worth a digest
            scores = scoring.scores(tx, destination, judged)
    liked = {id: score.value for id, score in scores.items() if score.strong}
    found.sort(key=lambda one: (one.own, -len(one.cited), -liked.get(one.paper.id, 0)))
    return [_entry(one) for one in found]


def _day(one: CitationGroup) -> int:
    return max(row.published.toordinal() if row.published else 0 for row in one.rows)


def citing_papers(tx: Tx, address: str, rows: Sequence[Citation]) -> list[CitationGroup]:
    """Group citations by citing paper, leaving out those of papers no longer watched."""
    watches = {watch.id: watch for watch in citations.watches_of(tx, address)}
    everyone = follows.of(tx, address) if any(w.follow_id for w in watches.values()) else []
    titles = {
        id: watch.key if watch.subject is WatchKind.GROUP else people_of(watch, everyone)[0].title
        for id, watch in watches.items()
        if watch.subject is WatchKind.GROUP or people_of(watch, everyone)
    }
    watched = citations.watched_in(tx, address, {row.cited for row in rows})
    by_citing = defaultdict(list)
    for row in rows:
        if row.cited in watched and not watches.keys().isdisjoint(watched[row.cited].watches):
            by_citing[row.citing].append(row)
    stored = papers.latest(tx, filter(is_arxiv, by_citing))
    retracted = {id for id, paper in papers.latest(tx, watched).items() if paper.retracted}
    found = []
    for id, its in by_citing.items():
        cited = [watched[row.cited] for row in its]
        whose = dict.fromkeys(titles[n] for paper in cited for n in paper.watches if n in titles)
        paper = stored.get(id) or Paper(id, 1, its[0].title, its[0].author_line)
        works = [
            Paper(c.paper_id, 1, c.title, "", retracted=c.paper_id in retracted) for c in cited
        ]
        found.append(CitationGroup(paper, its, works, list(whose)))
    return found


def in_one_line(one: CitationGroup) -> Card:
    return entry_cards.in_one_line(_entry(one))


def _entry(one: CitationGroup) -> Entry:
    venue = next((row.venue for row in one.rows if row.venue), "")
    context = next((row.context for row in one.rows if row.context), "")
    fields = {
        "cites": [cited.id for cited in one.cited],
        "self_citation": one.own,
        "cited_according_to": sorted({row.source for row in one.rows}),
        "context": context or None,
    }
    citing = Citing(_remark(one), clip(venue, MOST_VENUE), one.whose, fields)
    return Entry(one.paper, ChangeKind.NEW, None, None, (), Section.CITATIONS, citing=citing)


def _remark(one: CitationGroup) -> Line:
    named = [f"“{cards.title_of(paper, CITED_TITLE)}”" for paper in one.cited]
    whose = clip(", ".join(one.whose), cards.MAX_AUTHOR)
    cites = line("cites ", first_of(named, MOST_NAMED, ", "), whose and f" ({whose})")
    own = "self-citation" if one.own else "partly self-citation" * any(r.own for r in one.rows)
    credit: Line = ()
    if any(row.source == semantic_scholar.TITLE for row in one.rows):
        credit = line("via ", Span(semantic_scholar.TITLE, url=semantic_scholar.SITE))
    return cards.joined([cites, own and line(Span(own, italic=True)), credit])
