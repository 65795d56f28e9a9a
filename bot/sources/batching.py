"""Asking a source about many things at once, so that none of them holds up the others."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from typing import Generic, TypeVar

from bot.sources.replies import Refused

T = TypeVar("T")

MOST_REFUSALS = 20  # in a row; then the items are not the cause


def in_turns(lists: Iterable[Iterable[T]]) -> list[T]:
    """The first of each list, then the second of each, so that a long list delays no other."""
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]


class Batches(Generic[T]):
    """Batches to work through. One that is refused comes again in halves, after the others.

    If a single item is refused, the loop raises that once all the others have had their turn.
    """

    def __init__(self, batches: Iterable[list[T]]) -> None:
        self._todo = deque(batch for batch in batches if batch)
        self._refusals = 0
        self._unsolved: Refused | None = None

    def __iter__(self) -> Iterator[list[T]]:
        while self._todo:
            yield self._todo.popleft()
        if self._unsolved:
            raise self._unsolved

    def halve(self, batch: list[T]) -> None:
        self._todo += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]

    @contextmanager
    def trying(self, batch: list[T]) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            self._refusals += 1
            if self._refusals >= MOST_REFUSALS:
                raise
            if len(batch) > 1:
                self.halve(batch)
            else:
                self._unsolved = error
        else:
            self._refusals = 0
