"""Other ids that lead to a paper, such as the DOI of an arXiv paper's journal version."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import select

from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.records import Paper
from storage.sql import batches, insert_many
from storage.tables import aliases

MAX_ALIAS = 300  # characters; PostgreSQL limits the size of a key


def journal_ids(paper: Paper) -> list[str]:
    """Return the DOIs that arXiv lists for a paper, as ids."""
    dois = (doi.strip(",;") for doi in paper.doi.lower().split()) if is_arxiv(paper.id) else ()
    return [f"doi:{doi}" for doi in dois if not doi.startswith("10.48550/")]


def add(tx: Tx, pairs: Iterable[tuple[str, str]]) -> None:
    """Store pairs of an alias and the id that it leads to."""
    rows = sorted({pair for pair in pairs if len(pair[0]) <= MAX_ALIAS})
    insert_many(tx, list(aliases.c), rows, "DO NOTHING")


def resolve(tx: Tx, ids: Iterable[str]) -> dict[str, str]:
    """Map aliases to paper ids. A DOI that several papers give, as a volume's, is left out."""
    found = defaultdict(list)
    for batch in batches(sorted({id for id in ids if not is_arxiv(id)})):
        for alias, paper_id in tx.execute(select(aliases).where(aliases.c.alias.in_(batch))):
            found[alias].append(paper_id)
    return {alias: papers[0] for alias, papers in found.items() if len(papers) == 1}


def with_resolved(tx: Tx, ids: Iterable[str]) -> dict[str, list[str]]:
    """Map each id to the ids under which its paper may be stored, with itself last."""
    ids = list(ids)
    found = resolve(tx, ids)
    return {id: [found[id], id] if id in found else [id] for id in ids}
