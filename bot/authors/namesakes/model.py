"""A logistic model: the fitted weights, and the few that had to be set by hand."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import exp

from bot.authors.namesakes.evidence import Signals
from bot.authors.namesakes.topics import Distance

# Log-odds set by hand, since the labelled papers have no categories or affiliations. They are
# all of one field, so a shared category is what the fitted weights already assume.
_DISTANCE = {Distance.SAME_FIELD: -1.0, Distance.OTHER_FIELD: -7.0}  # times commonness
_AFFILIATION = 3.0
_OTHER_SPELLING = -3.0


@dataclass(frozen=True, slots=True)
class LogisticModel:
    weights: Mapping[str, float]
    sure_from: float  # with a co-author or an affiliation in support
    sure_alone_from: float  # on the name and the subject alone, where the name is not quite rare
    skip_below: float
    probable_from: float = 0.6  # not fitted: what "probably" means

    def probability(self, evidence: Signals) -> float:
        odds = sum(self.weights.get(term, 0) * value for term, value in evidence.features().items())
        # People do publish outside their field, and then their co-authors show it.
        unexplained = max(0.0, 1 - max(evidence.direct, evidence.indirect.strength))
        odds += _DISTANCE.get(evidence.distance, 0.0) * evidence.commonness * unexplained
        odds += _AFFILIATION * evidence.affiliation + _OTHER_SPELLING * evidence.other_spelling
        return 1 / (1 + exp(-odds))


@cache
def shipped() -> LogisticModel:
    """The model that benchmarks/fit_identity.py wrote."""
    text = files("bot.authors.namesakes").joinpath("weights.json").read_text(encoding="utf-8")
    return LogisticModel(**json.loads(text))
