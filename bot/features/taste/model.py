"""Ranking papers by a destination's examples. docs/decisions.md explains the method."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from bot.features.taste.examples import Example
from bot.features.taste.terms import Background, Floats, terms_of
from bot.features.taste.vectors import Vectors
from storage.records import Paper

FEWEST_COMPARED = 20
ENOUGH_COMPARED = 300
MOST_COMPARED = 1000  # at a time, which bounds memory
SAME_INTEREST = 0.04  # two likes this much closer than chance count fully towards each other
POWER = 5  # of the mean over interests: a fine match for one beats a fair match for all
CLOSE = 0.08  # how far above chance a cosine is for one paper to be called close to another
STRONG = 3.0  # standard deviations above the other papers, for some interest
MOST_LOST = 0.7  # of a paper's value, to dislikes
DISPUTED = 0.5  # what is left of a dislike where another member likes the subject


class Rating(NamedTuple):
    """How well one paper suits the examples."""

    value: float
    near: Example | None  # the nearest like if it is close, or the dislike that weakened it
    strong: bool
    closeness: float  # the cosine with the nearest like, above chance


Nearest = tuple[Example | None, float]


def rate(
    examples: Sequence[Example],
    papers: Sequence[Paper],
    background: Background,
    usual: Sequence[Paper] = (),
) -> dict[str, Rating]:
    """Rate each paper relative to the others, and to those that the destination usually gets."""
    if not examples:
        return {}
    papers = sorted(papers, key=lambda paper: paper.id)
    parts = ceil(len(papers) / MOST_COMPARED)
    ratings: dict[str, Rating] = {}
    for start in range(parts):
        ratings |= _rate(examples, papers[start::parts], background, usual)
    return ratings


def _rate(
    examples: Sequence[Example],
    papers: Sequence[Paper],
    background: Background,
    usual: Sequence[Paper],
) -> dict[str, Rating]:
    likes = [example for example in examples if not example.less]
    dislikes = [example for example in examples if example.less]
    among, cosines, typical = compare([*likes, *dislikes], papers, background, usual)
    liked, given = slice(len(likes)), slice(len(papers))
    if likes:
        values, fit = _appeal(likes, among[liked, liked], cosines[liked], typical)
        values, fit = values[given], fit[given]
    else:  # dislikes alone: every other paper is as good as ever
        values, fit = np.zeros(len(papers), np.float32), np.full(len(papers), STRONG, np.float32)

    cosines = (cosines - _chance(cosines))[:, given].clip(0)
    ratings = {}
    favourites = {like.paper.id for like in likes if not like.weak}
    best = float(values.max())
    rows = papers, values.tolist(), fit.tolist(), _nearest(likes, cosines[liked])
    for paper, value, score, (like, cosine) in zip(*rows, strict=True):
        # A paper that suits an interest as a whole need not be as close to any one of its likes.
        near = like if cosine >= (CLOSE / 2 if score >= STRONG else CLOSE) else None
        if paper.id in favourites:
            ratings[paper.id] = Rating(best + 1, near, True, inf)
        else:
            ratings[paper.id] = Rating(value, near, score >= STRONG or bool(near), cosine)
    if dislikes:
        shunned = _nearest(dislikes, cosines[len(likes) :])
        ratings = _with_dislikes(ratings, dict(zip(ratings, shunned, strict=True)))
    return ratings


def _with_dislikes(ratings: dict[str, Rating], shunned: dict[str, Nearest]) -> dict[str, Rating]:
    """Lower each paper by its nearest dislike, and mark those nearer to that than to any like."""
    lowered, marked = {}, []
    for paper_id, rating in ratings.items():
        dislike, cosine = shunned[paper_id]
        like = rating.near
        if dislike and like and not like.weak and like.voice != dislike.voice:
            cosine *= DISPUTED
        share = cosine**2 / (cosine**2 + rating.closeness**2 + CLOSE**2)
        value = rating.value - MOST_LOST * share * max(rating.value, 0) - cosine
        lowered[paper_id] = rating._replace(value=value)
        if dislike and cosine > max(rating.closeness, CLOSE):
            marked.append((share, paper_id, dislike))

    # One member can mark half of the strong papers at most, and half of the others.
    sizes = Counter(rating.strong for rating in ratings.values())
    used: Counter[tuple[str, bool]] = Counter()
    for _, paper_id, dislike in sorted(marked, key=lambda mark: mark[0], reverse=True):
        strong = ratings[paper_id].strong
        if used[dislike.voice, strong] < max(sizes[strong] // 2, 1):
            used[dislike.voice, strong] += 1
            lowered[paper_id] = lowered[paper_id]._replace(near=dislike, strong=False)
    return lowered


def compare(
    examples: Sequence[Example],
    papers: Sequence[Paper],
    background: Background,
    usual: Sequence[Paper] = (),
) -> tuple[Floats, Floats, Floats]:
    """Return the cosines among the examples, those with the papers, and each paper's typicality.

    If the papers are few, others are appended, or a standard score would be noise.
    """
    first = len(examples)
    compared = {paper.id: terms_of(paper) for paper in papers}
    columns = {paper_id: first + at for at, paper_id in enumerate(compared)}
    known = {example.paper.id for example in examples}
    field = {c for paper in papers or [e.paper for e in examples] for c in paper.categories[:1]}
    # Beside another field's papers, all of this field's would stand out.
    same_field = (id for id, listed in background.categories.items() if field.intersection(listed))
    for others, wanted in (
        (((paper.id, terms_of(paper)) for paper in usual), ENOUGH_COMPARED),
        (((id, background.papers[id]) for id in same_field), ENOUGH_COMPARED),
        (iter(background.papers.items()), FEWEST_COMPARED),
    ):
        unused = (other for other in others if other[0] not in compared and other[0] not in known)
        compared |= dict(islice(unused, max(wanted - len(compared), 0)))

    rows = [*(e.terms or terms_of(e.paper) for e in examples), *compared.values()]
    fresh = [first + at for at, id in enumerate(compared) if id not in background.papers]
    vectors = Vectors(rows, background, fresh)
    cosines = vectors.cosines(first)
    for row, example in enumerate(examples):
        # Its match with itself would dwarf every other, and be no reason.
        if example.paper.id in columns and not example.less:
            cosines[row, columns[example.paper.id]] = 0
    return cosines[:, :first], cosines[:, first:], vectors.typicality(first)[first:]


def _chance(cosines: Floats) -> Floats:
    """Estimate each row's cosine with an unrelated paper: its mean, lower if papers are few."""
    means: Floats = cosines.sum(axis=1, keepdims=True) / (cosines.shape[1] + 1)
    return means


def kinship(among: Floats, cosines: Floats, typical: Floats) -> Floats:
    """Return, from 0 to 1, how far each pair of likes belongs to one interest."""
    chance = _chance(cosines)
    # Centred cosines. Two likes are no kin merely because both are unlike the other papers.
    common = np.minimum(_chance(typical[None]), np.maximum(chance, chance.T))
    excess = among - chance - chance.T + common
    shares: Floats = np.clip(excess / SAME_INTEREST, 0, 1)
    np.fill_diagonal(shares, 1)
    return shares


def _appeal(
    likes: Sequence[Example], among: Floats, cosines: Floats, typical: Floats
) -> tuple[Floats, Floats]:
    """Return each paper's value, and its standard score for the interest that it fits best.

    Every like stands for an interest: itself and its kin. A like among many similar ones counts
    for less, and each voice has the same weight to share among its likes.
    """
    kin = kinship(among, cosines, typical)
    voices = np.unique([like.voice for like in likes], return_inverse=True)[1]
    say = np.array([like.weight for like in likes], np.float32)
    mix = kin * (say / among.sum(axis=1) ** 2)
    mix /= mix.sum(axis=1, keepdims=True)
    # Not `@`, whose threads would keep every core spinning for so small a product.
    fit = np.einsum("ij,jk->ik", mix, np.ascontiguousarray(cosines - typical))
    fit -= fit.mean(axis=1, keepdims=True)
    fit /= fit.std(axis=1, keepdims=True) + 1e-6

    # An interest has nearly its full weight from a handful of likes on, and a stray like has less.
    weights = 1 / (kin.sum(axis=1) + 2)
    weights *= say / np.bincount(voices, weights)[voices]
    weights /= weights.sum()
    values = np.einsum("i,ik->k", weights, np.maximum(fit, 0) ** POWER) ** (1 / POWER)
    # The plain mean orders the papers that fit no interest.
    return values + 0.01 * np.einsum("i,ik->k", weights, fit), fit.max(axis=0)


def _nearest(examples: Sequence[Example], cosines: Floats) -> list[Nearest]:
    """Return, for each paper, the example most like it and their cosine."""
    if not examples:
        return [(None, 0.0)] * cosines.shape[1]
    rows = cosines.argmax(axis=0).tolist(), cosines.max(axis=0).tolist()
    return [(examples[at], cosine) for at, cosine in zip(*rows, strict=True)]
