"""TF-IDF vectors, and the cosines between them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bot.features.taste.terms import AUTHOR, Background, Floats, Terms

# Added to the number of papers, so that among very few a term is not taken to be everywhere.
PRIOR_PAPERS = 20
DAMPING = 0.8  # full weight would let one shared rare word count for too much


def rarity(counts: NDArray[np.intp], papers: int) -> Floats:
    """Inverse document frequency."""
    return (np.log((papers + PRIOR_PAPERS) / (counts + 2)) ** DAMPING).astype(np.float32)


class Vectors:
    """Papers as sparse rows of about unit length.

    The rows in `counted` add to the background's statistics. A field's everyday words are rare in
    arXiv as a whole, and only the field's own papers show that they tell nothing.
    """

    def __init__(
        self, rows: Sequence[Terms], background: Background, counted: Sequence[int] = ()
    ) -> None:
        sizes = [len(row.keys) for row in rows]
        self._starts = np.cumsum([0, *sizes])
        self._rows = np.repeat(np.arange(len(rows)), sizes)
        keys, self._columns = np.unique(
            np.concatenate([row.keys for row in rows]), return_inverse=True
        )
        self._width, self._height = len(keys), len(rows)
        is_counted = np.zeros(len(rows), bool)
        is_counted[list(counted)] = True
        counts = background.counts(keys)
        counts += np.bincount(self._columns[is_counted[self._rows]], minlength=len(keys))
        weights = rarity(counts, len(background.papers) + len(counted))
        # An author whom no other paper has would only dilute the words.
        weights[(keys & 3 == AUTHOR) & (counts < 2) & (np.bincount(self._columns) < 2)] = 0
        values = np.concatenate([row.weights for row in rows]) * weights[self._columns]
        lengths = np.sqrt(np.bincount(self._rows, values * values, len(rows)), dtype=np.float32)
        # Pivoted: full normalisation would favour short abstracts.
        lengths = (lengths + lengths.mean()) / 2 + 1e-9
        self._values = values / lengths[self._rows]

    def cosines(self, first: int) -> Floats:
        """Return the cosines of each of the first rows with every row."""
        end = self._starts[first]
        # Only a term that one of the first rows shares with another row adds to a cosine.
        shared = np.zeros(self._width, bool)
        shared[self._columns[:end]] = True
        shared &= np.bincount(self._columns, minlength=self._width) > 1
        kept = np.flatnonzero(shared[self._columns])
        columns = (np.cumsum(shared) - 1)[self._columns[kept]]
        values, rows = self._values[kept], self._rows[kept]
        starts = np.searchsorted(kept, self._starts).tolist()

        dense = np.zeros((np.count_nonzero(shared), first), np.float32)
        dense[columns[: starts[first]], rows[: starts[first]]] = values[: starts[first]]
        found = np.empty((self._height, first), np.float32)
        for row, (start, stop) in enumerate(pairwise(starts)):
            found[row] = values[start:stop].dot(dense.take(columns[start:stop], axis=0))
        np.fill_diagonal(found, 1)
        return found.T

    def typicality(self, start: int) -> Floats:
        """Return each row's mean cosine with the rows from `start` on."""
        at = self._starts[start]
        total = np.bincount(self._columns[at:], self._values[at:], self._width)
        sums = np.bincount(self._rows, self._values * total[self._columns], self._height)
        return (sums / max(self._height - start, 1)).astype(np.float32)
