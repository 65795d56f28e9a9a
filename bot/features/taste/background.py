"""The stored papers from which word statistics are taken, shared by all destinations."""

from threading import Lock
from weakref import WeakKeyDictionary

from bot.features.taste.terms import Background
from storage.database import Tx
from storage.features import likes
from storage.papers import papers

SIZE = 2000  # more does not rank better

_lock = Lock()
_taken: WeakKeyDictionary[object, dict[int, tuple[int, Background]]] = WeakKeyDictionary()


def background_of(tx: Tx, size: int = SIZE) -> Background:
    """Return the papers that polls listed last, so that no destination's look-ups steer another.

    They are read again once a tenth of them may have changed.
    """
    last = likes.last_stored(tx)
    with _lock:
        by_size = _taken.setdefault(tx.engine, {})
        then, background = by_size.get(size, (0, None))
        if background is None or abs(last - then) > len(background.papers) // 10:
            newest = papers.latest(tx, likes.recently_stored(tx, size))
            background = Background(list(newest.values()))
            by_size[size] = last, background
        return background
