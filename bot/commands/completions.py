"""What a platform offers while an argument is being typed."""

from collections.abc import Iterable

from bot import registry
from bot.base.declarations import Completion
from bot.follows.following import groups_of
from bot.papers.name_suggestions import complete_name
from bot.text.folding import fold
from storage.database import Tx
from storage.follows import follows
from storage.records import FollowKind

MOST = 25


def complete(tx: Tx, kind: Completion, typed: str, address: str) -> list[str]:
    if kind is Completion.QUEUED_PAPER:
        return registry.reading_queue().complete(tx, typed, address)
    everyone = follows.of(tx, address)
    people = [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]
    match kind:
        case Completion.ANY_AUTHOR:
            # The people followed here who have papers, then the names that arXiv has listed.
            start = f" {fold(typed).strip()}"
            names = (person.wish.name for person in people if person.history_total)
            ours = sorted((name for name in names if start in f" {fold(name)}"), key=fold)
            return list(dict.fromkeys([*ours, *complete_name(tx, typed)]))[:MOST]
        case Completion.FOLLOWED_PERSON:
            return _containing(typed, (person.title for person in people))
        case Completion.PERSON_OR_GROUP:
            groups = _containing(typed, groups_of(everyone))
            return [*groups, *_containing(typed, (person.title for person in people))][:MOST]
        case Completion.FOLLOW_OR_GROUP:
            return _containing(typed, (name for f in everyone for name in (f.title, f.wish.group)))


def _containing(typed: str, titles: Iterable[str]) -> list[str]:
    found = (title for title in dict.fromkeys(titles) if title and fold(typed) in fold(title))
    return sorted(found, key=fold)[:MOST]
