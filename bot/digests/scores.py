"""What the features think of papers, for one destination."""

from collections.abc import Sequence

from bot.declarations import Score
from bot.registry import features
from storage.database import Tx
from storage.records import Destination, Paper


def scores_for(tx: Tx, destination: Destination, papers: Sequence[Paper]) -> dict[str, Score]:
    """By id. Where several features score a paper, the highest score stands."""
    best: dict[str, Score] = {}
    for scorer in filter(None, (feature.scores for feature in features())):
        for paper_id, score in scorer(tx, destination, papers).items():
            best[paper_id] = max(score, best.get(paper_id, score))
    return best
