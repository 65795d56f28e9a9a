"""Asking a source about many things at once, so that none of them holds up the others."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from typing import TypeVar

from bot.base.halving import Halving
from bot.sources.replies import Refused

T = TypeVar("T")

MOST_REFUSALS = 20  # in a row; then the items are not the cause


def in_turns(lists: Iterable[Iterable[T]]) -> list[T]:
    """Interleave the lists, so that a long one delays no other."""
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]


class Batches(Halving[T]):
    """Batches for a source. One that it refuses inside `trying` is halved.

    If a single item is refused, the loop raises that once all the others have had their turn.
    """

    _refusals = 0
    _unsolved: Refused | None = None

    def __iter__(self) -> Iterator[list[T]]:
        yield from super().__iter__()
        if self._unsolved:
            raise self._unsolved

    @contextmanager
    def trying(self, batch: list[T]) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            self._refusals += 1
            if self._refusals >= MOST_REFUSALS:
                raise
            if not self.halve(batch):
                self._unsolved = error
        else:
            self._refusals = 0
