"""A logistic model: the fitted weights, and the few that had to be set by hand."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import exp

from bot.authors.namesakes.evidence import Signals
from bot.authors.namesakes.topics import Distance

# Log-odds set by hand, since the labelled papers are all of one field and nobody chose among them.
_DISTANCE = {Distance.SAME_FIELD: -1.0, Distance.OTHER_FIELD: -7.0}  # times commonness
_OTHER_SPELLING = -3.0
_UNCHOSEN = -3.0
_BRIDGED = 2.0  # fitted separately, by benchmarks/identity_bridges.py
_ARXIV_ODDS = -1.3  # 39% of the identity set's namesake candidates are true, and 15% on arXiv


@dataclass(frozen=True, slots=True)
class LogisticModel:
    weights: Mapping[str, float]

    def probability(self, evidence: Signals) -> float:
        odds = sum(self.weights.get(term, 0) * value for term, value in evidence.features().items())
        return 1 / (1 + exp(-odds - unfitted(evidence) - arxiv_odds(evidence)))


def arxiv_odds(evidence: Signals) -> float:
    """The log-odds by which a name has more bearers on arXiv than in the identity set."""
    return _ARXIV_ODDS * evidence.commonness**2


def unfitted(evidence: Signals) -> float:
    """The log-odds of the evidence that the labelled papers lack."""
    # People do publish outside their field, and then their co-authors show it.
    unexplained = max(0.0, 1 - max(evidence.direct, evidence.anchored.strength))
    return (
        _DISTANCE.get(evidence.distance, 0.0) * evidence.commonness * unexplained
        + _OTHER_SPELLING * evidence.other_spelling
        + _UNCHOSEN * evidence.unchosen
        + _BRIDGED * evidence.bridge
    )


@cache
def shipped() -> LogisticModel:
    """The model that benchmarks/fit_identity.py wrote."""
    text = files("bot.authors.namesakes").joinpath("weights.json").read_text(encoding="utf-8")
    return LogisticModel(json.loads(text))
