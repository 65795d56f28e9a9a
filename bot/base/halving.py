"""Halving a batch that fails, to find the items that cause it and get the rest done."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


def middle(batch: Sequence[object]) -> int:
    return len(batch) // 2


class Halving(Generic[T]):
    """Batches to loop over. Call `halve` on one that fails, and the loop gets its two halves.

    The halves come last, so that bad items delay no others, or with `in_order` they come next.
    `cut` returns the length of a batch's first half.
    """

    def __init__(
        self,
        batches: Iterable[Iterable[T]],
        *,
        in_order: bool = False,
        cut: Callable[[list[T]], int] = middle,
    ) -> None:
        self._todo = deque(filter(None, map(list, batches)))
        self._in_order, self._cut = in_order, cut

    def __iter__(self) -> Iterator[list[T]]:
        while self._todo:
            yield self._todo.popleft()

    def halve(self, batch: list[T]) -> bool:
        """Queue the batch's halves. Returns False for a single item, which is then the cause."""
        if len(batch) == 1:
            return False
        cut = self._cut(batch)
        if self._in_order:
            self._todo.extendleft([batch[cut:], batch[:cut]])
        else:
            self._todo.extend([batch[:cut], batch[cut:]])
        return True
