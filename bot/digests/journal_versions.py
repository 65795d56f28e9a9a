"""Papers from outside arXiv in a digest: one paper is one entry, under whichever id came first."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.namesakes import Decision
from bot.digests.entries import Entry
from bot.digests.preferences import SOURCES
from bot.harvest.compare import is_published
from bot.messages import Button, Call, Card, note
from bot.papers.same_paper import VersionIndex, keys_of, sketch_of
from storage.database import Tx
from storage.features import profiles
from storage.paper_ids import is_arxiv
from storage.papers import papers
from storage.records import ChangeKind, Destination, Follow, Paper

REMEMBERED = 2000  # of the papers from outside arXiv that a destination had last
MOST_VENUE = 80  # characters, of one that serves as an example


def offer(destination: Destination, follow: Follow, venues: Sequence[str]) -> list[Card]:
    """Offer to post papers from outside arXiv. `venues` has an item, perhaps empty, for each."""
    if not venues or SOURCES.of(destination) == "all":
        return []
    example = next((f", as in {venue}" for venue in venues if 0 < len(venue) <= MOST_VENUE), "")
    text = (
        f"{follow.title} also has papers outside arXiv{example}. I can post new ones from "
        "journals, bioRxiv, medRxiv and SSRN too, for everyone followed here: set sources to all."
    )
    button = Button("Add papers outside arXiv", Call.of("settings", sources="all"), primary=True)
    return [note(text, buttons=[button])]


def reconcile(
    tx: Tx, destination: Destination, entries: Sequence[Entry]
) -> tuple[list[Entry], list[tuple[Entry, str]]]:
    """Drop other versions of posted papers. Returns the rest, and those dropped with why."""
    if SOURCES.name not in destination.settings or not entries:
        return list(entries), []
    posted: VersionIndex[str] = VersionIndex()

    def remember(paper: Paper) -> None:
        sketch = sketch_of(paper.abstract) if is_arxiv(paper.id) else sketches.get(paper.id, "")
        posted.add(paper.id, keys_of(paper), paper.title, paper.author_line, sketch)

    def versions_of(paper: Paper) -> list[str]:
        """Find its other ids. Two arXiv ids are always two papers, however alike they are."""
        marks = keys_of(paper), paper.title, paper.author_line
        if is_arxiv(paper.id):
            return [id for id in posted.find(*marks, sketch_of(paper.abstract)) if not is_arxiv(id)]
        preprints = filter(is_arxiv, posted.find(*marks, sketches.get(paper.id, "")))
        return [id for id in (*posted.find(*marks), *preprints) if id != paper.id]

    had = profiles.posted_outside_arxiv(tx, destination.address, REMEMBERED)
    waiting = (entry.paper.id for entry in entries if not is_arxiv(entry.paper.id))
    sketches = profiles.sketches_of(tx, destination.address, [*had, *waiting])
    for paper in papers.latest(tx, had).values():
        remember(paper)
    why: dict[str, str] = {}
    # Of two that wait together, arXiv's is posted, unless nobody is known to have written it.
    for entry in sorted(entries, key=lambda e: (not _is_theirs(e), not is_arxiv(e.paper.id))):
        paper, on_arxiv = entry.paper, is_arxiv(entry.paper.id)
        from_openalex = not on_arxiv or (
            entry.kind is ChangeKind.PUBLISHED and not is_published(paper)
        )
        if from_openalex and SOURCES.of(destination) != "all":
            why[paper.id] = "sources is set to arxiv"
        elif entry.kind is ChangeKind.NEW or (on_arxiv and entry.kind is ChangeKind.PUBLISHED):
            if twins := versions_of(paper):
                why[paper.id] = f"the same paper as {twins[0]}"
            elif _is_theirs(entry):
                remember(paper)
    staying = [_with_venue(tx, entry) for entry in entries if entry.paper.id not in why]
    return staying, [(entry, why[entry.paper.id]) for entry in entries if entry.paper.id in why]


def _is_theirs(entry: Entry) -> bool:
    return any(v.decision is Decision.SURE or v.probable for _, v in entry.people)


def _with_venue(tx: Tx, entry: Entry) -> Entry:
    """Add the journal from the author's profile, since the preprint may never name it."""
    paper = entry.paper
    if entry.kind is not ChangeKind.PUBLISHED or (is_arxiv(paper.id) and paper.journal_ref):
        return entry
    listed = profiles.papers_of(tx, (follow.id for follow, _ in entry.people)).values()
    for row in (row for rows in listed for row in rows):
        if row.paper_id == paper.id and row.venue:
            return replace(entry, paper=replace(paper, journal_ref=row.venue, doi=row.doi))
    return entry
