"""Finding a person's papers from their titles, which may have changed since."""

from collections.abc import Iterable, Sequence

from bot.authors.names import Name
from bot.papers.index import lists, papers_by
from bot.text.folding import words
from bot.text.tex import readable
from storage.database import Tx
from storage.papers import papers, search
from storage.records import Paper

ALIKE = 0.8
ALIKE_UNDER_ONE_NAME = 0.4  # "BountyBench: …" keeps its name when its subtitle is rewritten


def resolve_titles(tx: Tx, name: Name, titles: Sequence[str]) -> dict[str, str]:
    """The id for each title that the local index has under this author."""
    if not titles:
        return {}
    ids = {paper.id for paper in papers_by(tx, name, 500)}
    ids.update(found for title in titles for found in search.by_words(tx, words(title)[:12], 3))
    theirs = [
        paper
        for versions in papers.versions_of(tx, ids).values()
        for paper in versions.values()
        if lists(paper, name)
    ]
    return {title: found for title in titles if (found := closest(title, theirs))}


def closest(title: str, candidates: Iterable[Paper]) -> str | None:
    from rapidfuzz.distance import Indel

    wanted = readable(title)
    best = (0.0, "")
    for paper in candidates:
        other = readable(paper.title)
        ratio = Indel.normalized_similarity(words(wanted), words(other))
        one_name = ":" in wanted and words(wanted.split(":")[0]) == words(other.split(":")[0])
        if ratio >= (ALIKE_UNDER_ONE_NAME if one_name else ALIKE):
            best = max(best, (ratio, paper.id))
    return best[1] or None
