"""Searching the stored papers. The index only proposes; the query decides and ranks.

So SQLite and PostgreSQL give the same answers, and a search agrees with a topic.
"""

from collections.abc import Iterator, Sequence

from bot.query import Query, sieves
from bot.query.document import Document, skeleton_of
from bot.query.terms import Clause, Field
from storage.database import Tx
from storage.papers import candidates, papers
from storage.records import Paper

# Ranking every paper that says "model" would take seconds, so only the newest matches compete.
TITLES_RANKED = 400
TEXTS_RANKED = 50
MOST_TESTED = 600  # candidates from each sieve
FIRST_TESTED = 96


def search(tx: Tx, query: Query, limit: int) -> list[Paper]:
    """Return the best matches in their latest versions. An earlier version can match too."""
    found: dict[int, Document] = {}
    share = max(MOST_TESTED // len(query.clauses), 2 * limit)
    for clause in query.clauses:
        found |= _matches(tx, clause, limit, share)
    ranked = sorted(found, key=lambda number: (query.rank(found[number]), -number))
    ids = [clause.paper_id for clause in query.clauses if clause.paper_id]
    named = [paper for paper in papers.latest(tx, ids).values() if query.matches(paper)]
    best: dict[str, Paper] = {}
    for paper in (*named, *(found[number].paper for number in ranked)):
        if len(best) < limit:
            best.setdefault(paper.id, paper)
    newest = papers.newest_versions(tx, list(best))
    outdated = [paper.id for paper in best.values() if paper.version < newest[paper.id]]
    return list((best | papers.latest(tx, outdated)).values())


def search_with(tx: Tx, query: Query, arxiv_ids: Sequence[str], limit: int) -> list[Paper]:
    """Return the matches, then arXiv's other results unless the query rules them out.

    arXiv also looks in comments and journal references, so it may know of a word that we do not.
    """
    found = {paper.id: paper for paper in search(tx, query, limit)}
    for paper in papers.latest(tx, arxiv_ids).values():
        document = Document(paper)
        if any(
            clause.allows(document) and all(t.is_plain or t.is_in(document) for t in clause.terms)
            for clause in query.clauses
            if clause.terms
        ):
            found.setdefault(paper.id, paper)
    return list(found.values())


def possible(tx: Tx, clauses: Sequence[Clause], ids: Sequence[str]) -> list[str]:
    """Leave out the stored papers that lack the letters of every clause.

    Unlike the index, this loses no match, however its words are split or marked up.
    """
    may_match: dict[str, bool] = {}
    for paper_id, *texts in papers.texts(tx, ids):
        if not may_match.get(paper_id):
            skeleton = skeleton_of(*texts)
            may_match[paper_id] = any(clause.may_match(skeleton) for clause in clauses)
    return [paper_id for paper_id in ids if may_match.get(paper_id, True)]


def _matches(tx: Tx, clause: Clause, limit: int, most_tested: int) -> dict[int, Document]:
    if clause.paper_id:
        return {}
    found = _distinct(_in_titles(tx, clause, most_tested), limit)
    if len(found) < limit:
        found |= _distinct(_anywhere(tx, clause, most_tested), max(TEXTS_RANKED, limit))
    return found


def _distinct(matches: Iterator[tuple[int, Document]], limit: int) -> dict[int, Document]:
    """Take the first matching version of each paper, up to `limit` papers."""
    first: dict[str, tuple[int, Document]] = {}
    for number, document in matches:
        first.setdefault(document.paper.id, (number, document))
        if len(first) == limit:
            break
    return dict(first.values())


def _in_titles(tx: Tx, clause: Clause, most_tested: int) -> Iterator[tuple[int, Document]]:
    """Yield matches with every term in the title, shortest title first."""
    terms = [term for term in clause.terms if term.field is not Field.AUTHOR]
    if not terms:
        return
    most = min(TITLES_RANKED, most_tested)
    numbers = candidates.numbers(tx, sieves.broad(clause, title_only=True), most)
    if len(numbers) == most and _is_strict(clause):
        numbers += candidates.numbers(tx, sieves.narrow(clause, title_only=True), most)
    for number, paper in papers.numbered(tx, candidates.by_title_length(tx, numbers)):
        document = Document(paper)
        if all(term.is_within(document.title) for term in terms) and clause.matches(document):
            yield number, document


def _anywhere(tx: Tx, clause: Clause, most_tested: int) -> Iterator[tuple[int, Document]]:
    """Yield matches, newest first: from the broad sieve, then older ones from the narrow sieve."""
    below = None
    broad = sieves.broad(clause)
    # Most searches need only the first few, and the index's cost grows with what is asked of it.
    first = min(FIRST_TESTED, most_tested // 2)
    for sieve, most in ((broad, first), (broad, most_tested - first), (None, most_tested)):
        numbers = candidates.numbers(tx, sieve or sieves.narrow(clause), most, below=below)
        for number, paper in papers.numbered(tx, numbers):
            if clause.matches(document := Document(paper)):
                yield number, document
        if len(numbers) < most:
            return
        below = numbers[-1]


def _is_strict(clause: Clause) -> bool:
    """Whether the broad sieve lets through much that does not match."""
    return any(term.acronyms or term.signed or len(term.tokens) > 1 for term in clause.terms)
