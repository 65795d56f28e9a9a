"""What a platform offers while an argument is being typed."""

from collections.abc import Iterable

from bot.papers.index import complete_name
from bot.text.folding import fold
from storage.database import Tx
from storage.follows import follows
from storage.records import FollowKind

MOST = 25


def any_author(tx: Tx, typed: str, address: str) -> list[str]:
    """The people followed here who have papers, then the names that arXiv has listed."""
    people = (follow for follow in follows.of(tx, address) if follow.history_total)
    start = f" {fold(typed).strip()}"
    ours = sorted(f.wish.name for f in people if start in f" {fold(f.wish.name)}")
    return list(dict.fromkeys([*ours, *complete_name(tx, typed)]))[:MOST]


def followed_person(tx: Tx, typed: str, address: str) -> list[str]:
    everyone = follows.of(tx, address)
    return _holding(typed, (f.title for f in everyone if f.wish.kind is FollowKind.AUTHOR))


def follow_or_group(tx: Tx, typed: str, address: str) -> list[str]:
    everyone = follows.of(tx, address)
    return _holding(typed, (title for f in everyone for title in (f.title, f.wish.group) if title))


def _holding(typed: str, titles: Iterable[str]) -> list[str]:
    return sorted(title for title in set(titles) if fold(typed) in fold(title))[:MOST]
