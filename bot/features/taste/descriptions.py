"""A subject in a few words, widened by the stored papers that are most like it."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bot.features.taste.terms import WORD, Background, Terms, spellings, terms_of
from bot.features.taste.vectors import Vectors, rarity
from storage.database import Tx
from storage.features import likes
from storage.papers import papers, search
from storage.records import Paper

KEYWORDS = 10  # each is searched for
PAIRED = 4  # the rarest are searched for in pairs too, which reaches further into the past
PER_SEARCH = 2000
CANDIDATES = 300
NEIGHBOURS = 50
FAINT = 0.2  # of the ten nearest papers' nearness: anything less is no neighbour
OWN_WEIGHT = 0.07  # of the description's own words, beside those of its neighbours
LENGTH = 0.3  # beside a paper's
MOST_CATEGORIES = 5
COVERED = 0.95  # of the neighbours, by the categories that are chosen for them


def neighbours(tx: Tx, text: str, background: Background) -> list[Paper]:
    """Return the papers most like a description, nearest first.

    Only those that a poll has listed count, so that no destination's look-ups steer another.
    """
    own = _terms(text)
    words = spellings(text)
    rare = rarity(background.counts(own.keys), len(background.papers)).tolist()
    weights = {words[k]: r for k, r in zip(own.keys.tolist(), rare, strict=True) if k in words}
    rarest = sorted(weights, key=weights.__getitem__, reverse=True)[:KEYWORDS]
    searches = [*combinations(rarest, 1), *combinations(rarest[:PAIRED], 2), tuple(rarest)]
    votes = {some: sum(map(weights.__getitem__, some)) / len(some) for some in searches if some}
    ids = likes.listed(tx, search.by_votes(tx, votes, PER_SEARCH, CANDIDATES))
    found = [paper for paper in papers.latest(tx, ids).values() if not paper.withdrawn]
    if not found:
        return []
    rows = list(map(terms_of, found))
    # A paper with all the words beats one that only repeats the rarest.
    wanted = set(own.keys[own.keys & 3 == WORD].tolist())
    shared = np.array([len(wanted.intersection(row.keys.tolist())) for row in rows])
    nearness = Vectors([own, *rows], background).cosines(1)[0, 1:] * shared**2
    best = np.argsort(-nearness, kind="stable")[:NEIGHBOURS]
    # Where few papers are on the subject, the rest would only blur it.
    return [found[at] for at in best if nearness[at] > FAINT * nearness[best[:10]].mean()]


def widened(text: str, near: Sequence[Paper], background: Background) -> Terms:
    """Return a description's terms, with those that its neighbours have more often than others."""
    own = _terms(text)
    if not near:
        return own
    rows = [own, *map(terms_of, near)]
    keys, columns = np.unique(np.concatenate([row.keys for row in rows]), return_inverse=True)
    ours, theirs = np.split(columns, [len(own.keys)])
    units = np.concatenate([row.weights / np.linalg.norm(row.weights) for row in rows[1:]])
    expected = len(near) * background.counts(keys) / (len(background.papers) + len(near))
    surplus = 1 - expected / np.bincount(theirs, minlength=len(keys)).clip(1)
    weights = np.sqrt(np.bincount(theirs, units, len(keys))) * surplus.clip(0)
    weights /= np.linalg.norm(weights) + 1e-9
    weights[ours] += OWN_WEIGHT * own.weights / np.linalg.norm(own.weights)
    # It shares words with nearly any paper, so at full length all would seem close to it.
    weights *= LENGTH * np.mean([np.linalg.norm(row.weights) for row in rows[1:]])
    return Terms(keys[weights > 0], weights[weights > 0].astype(np.float32))


def categories_of(near: Sequence[Paper]) -> tuple[str, ...]:
    """Return each category that lists most of these papers, and a few more to list nearly all."""
    counts = Counter(name for paper in near for name in paper.categories)
    chosen = [name for name, count in counts.most_common(MOST_CATEGORIES) if 2 * count > len(near)]
    left = [p.categories for p in near if p.categories and set(chosen).isdisjoint(p.categories)]
    while len(left) > (1 - COVERED) * len(near) and len(chosen) < MOST_CATEGORIES:
        chosen.append(Counter(name for its in left for name in its).most_common(1)[0][0])
        left = [its for its in left if chosen[-1] not in its]
    return tuple(chosen)


def _terms(text: str) -> Terms:
    return terms_of(Paper("", 1, "", "", text))
