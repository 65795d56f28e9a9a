"""The digest's hook: a score and a reason for each pick."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bot.base.declarations import Score
from bot.features.taste.examples import Example, examples_of, short_title
from bot.follows.keys import description_of
from storage.database import Tx
from storage.features import likes
from storage.follows import follows
from storage.papers.papers import latest
from storage.records import Destination, Paper

if TYPE_CHECKING:
    from bot.features.taste.model import Rating

MOST_DESCRIPTIONS = 20  # of a destination's, the newest. Each costs a search


def scores(tx: Tx, destination: Destination, papers: Sequence[Paper]) -> dict[str, Score]:
    """Score the papers by the destination's taste. Empty if there is nothing to learn from."""
    examples = examples_of(tx, destination.address) if papers else []
    wishes = (topic.wish for topic in follows.topics(tx, destination.address) if papers)
    described = {about: wish.label for wish in wishes if (about := description_of(wish))}
    if not (examples or described):
        return {}
    # Only now, so that a digest with nothing to rank does not wait for NumPy.
    from bot.features.taste.background import background_of
    from bot.features.taste.descriptions import neighbours, widened
    from bot.features.taste.model import ENOUGH_COMPARED, rate

    background = background_of(tx)
    for about, title in list(described.items())[-MOST_DESCRIPTIONS:]:
        terms = widened(about, neighbours(tx, about, background), background)
        examples.append(Example(Paper(about, 1, title or about, ""), f"about {about}", terms=terms))
    usual = []
    if len(papers) < ENOUGH_COMPARED:
        usual = list(latest(tx, likes.matched(tx, destination.address, ENOUGH_COMPARED)).values())
    ratings = rate(examples, papers, background, usual)
    return {paper_id: _score(paper_id, rating) for paper_id, rating in ratings.items()}


def _score(paper_id: str, rating: "Rating") -> Score:
    near = rating.near
    if near is None:
        return Score(rating.value, "", rating.strong)
    title = short_title(near.paper)
    if near.terms:
        return Score(rating.value, f"about {title}")
    if near.less:
        reason = "disliked here" if near.paper.id == paper_id else f"like the disliked {title}"
        return Score(rating.value, reason, strong=False, disliked=True)
    whose = f"{near.voice}'s " if near.weak else ""
    return Score(rating.value, f"close to {whose}{title}")
