"""A taste in words: its likes in groups, each named by the terms that it shares."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.features.taste.examples import Example
from bot.features.taste.model import compare, kinship
from bot.features.taste.terms import Background, spellings, terms_of
from bot.features.taste.vectors import rarity
from storage.records import Paper

KEYWORDS = 3
LINKED = 0.3  # the mean kinship at which two groups become one


class Interest(NamedTuple):
    papers: list[Paper]
    centre: Paper  # its most typical paper
    background: Background

    @property
    def size(self) -> int:
        return len(self.papers)

    @property
    def keywords(self) -> list[str]:
        """Worked out when asked for, since few interests are shown with theirs."""
        return _keywords(self.papers, self.background)


def interests(likes: Sequence[Example], background: Background) -> list[Interest]:
    """Cluster the likes by average linkage, and return the weightiest groups first."""
    likes = list({like.paper.id: like for like in likes}.values())
    if not likes:
        return []
    kin = kinship(*compare(likes, [], background))
    links = kin.copy()
    np.fill_diagonal(links, -np.inf)
    groups = {at: [at] for at in range(len(likes))}
    while links.max() >= LINKED:
        one, other = divmod(int(links.argmax()), len(likes))
        sizes = len(groups[one]), len(groups[other])
        links[one] = links[:, one] = np.average(links[[one, other]], axis=0, weights=sizes)
        links[other] = links[:, other] = -np.inf
        groups[one] += groups.pop(other)
    return [
        Interest(
            [likes[at].paper for at in group],
            likes[group[kin[np.ix_(group, group)].sum(axis=1).argmax()]].paper,
            background,
        )
        for group in sorted(groups.values(), key=lambda g: -sum(likes[at].weight for at in g))
    ]


def _keywords(papers: Sequence[Paper], background: Background) -> list[str]:
    weights: dict[int, float] = {}
    shared: Counter[int] = Counter()
    for keys, counts in map(terms_of, papers):
        shared.update(keys.tolist())
        rare = counts * rarity(background.counts(keys), len(background.papers))
        for key, weight in zip(keys.tolist(), rare.tolist(), strict=True):
            weights[key] = weights.get(key, 0) + weight
    names: dict[int, str] = {}
    for paper in papers:
        names |= spellings(paper.abstract, pairs=True) | spellings(paper.title, pairs=True)

    def merit(key: int) -> float:
        return weights[key] * shared[key] * (1.5 if " " in names[key] else 1)

    chosen: list[str] = []
    for key in sorted(names.keys() & weights.keys(), key=merit, reverse=True):
        said = {word[:5] for phrase in chosen for word in phrase.split()}
        if said.isdisjoint(word[:5] for word in names[key].split()):
            chosen.append(names[key])
        if len(chosen) == KEYWORDS:
            break
    return chosen
