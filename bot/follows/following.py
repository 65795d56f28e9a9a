"""A destination's list: adding to it, finding a follow by what was typed, and reading it back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from bot.authors.names import Likeness, likeness, parse_name
from bot.errors import BadInput
from bot.follows.drafts import FollowResult, ListDraft, not_theirs
from bot.follows.edits import HELD_BACK, history_due
from bot.follows.keys import is_readable, plain, topic_key
from storage.database import Tx
from storage.features import profiles
from storage.follows import follows, matches
from storage.records import Evidence, Follow, FollowKind, Wish
from storage.sql import lock_destination

MAX_IN_CHANNEL = 5000
MAX_FOR_PERSON = 200


class ListEditor(ListDraft):
    """One destination's follows, for the length of a writing transaction."""

    def __init__(self, tx: Tx, destination: str, limit: int) -> None:
        lock_destination(tx, destination)
        super().__init__(tx, destination, limit)

    def add(self, wish: Wish, user: str, may_narrow: Callable[[Follow], bool]) -> FollowResult:
        """Adds to what is there, so a repeat has no effect. BadInput leaves the list as it was."""
        granted = self._add(wish, user, may_narrow)
        self.save(self._tx)
        return self._saved(granted)

    def reset(self, wish: Wish, may_narrow: Callable[[Follow], bool]) -> bool:
        """Forget whom the follow was taken to mean, if not the wish's person. Answers stay."""
        old = self._follows.get((wish.kind, self._key(self._spelt_out(wish))))
        if old is None:
            return False
        evidence = follows.evidence_of(self._tx, [old.id])[old.id]
        known = {paper for paper, kind in evidence.items() if kind is Evidence.KNOWN}
        if known <= set(wish.known) and (wish.anyone or not old.wish.anyone):
            return False
        if not may_narrow(old):
            raise not_theirs(old)
        follows.drop_evidence(
            self._tx, old.id, [Evidence.KNOWN, Evidence.HISTORY, Evidence.PRESUMED]
        )
        matches.requeue(self._tx, old.id, None, HELD_BACK)
        profiles.unlink(self._tx, old.id)
        open_again = replace(old.wish, anyone=False, profiles=())
        due = history_due(open_again)
        follows.rewrite(self._tx, old.id, open_again, due)
        self._follows[wish.kind, old.key] = replace(old, wish=open_again, history_due=due)
        return True


def find(everyone: Sequence[Follow], typed: str) -> list[Follow]:
    """The follows that a name, label, phrase or category could mean; closest spellings only."""
    if exact := [follow for follow in everyone if plain(follow.title) == plain(typed)]:
        return [follow for follow in exact if follow.title == typed] or exact
    everyone = list(filter(is_readable, everyone))
    people = [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]
    with suppress(BadInput):
        name = parse_name(typed)
        if same := [follow for follow in people if follow.key == name.full_key] or [
            f for f in people if likeness(name, parse_name(f.wish.name)) is Likeness.SAME
        ]:
            return same
    with suppress(BadInput):
        key = topic_key(typed)
        topics = (follow for follow in everyone if follow.wish.kind is FollowKind.TOPIC)
        return [follow for follow in topics if key and topic_key(follow.wish.name) == key]
    return []


def in_group(everyone: Sequence[Follow], group: str) -> list[Follow]:
    return [f for f in everyone if f.wish.group and plain(f.wish.group) == plain(group)]


def wishes_of(tx: Tx, destination: str) -> list[Wish]:
    """The list as an export has it: with people's answers, and without Byline's own guesses."""
    everyone = follows.of(tx, destination)
    evidence = follows.evidence_of(tx, (follow.id for follow in everyone))

    def papers(follow: Follow, kind: Evidence) -> tuple[str, ...]:
        return tuple(sorted(paper for paper, found in evidence[follow.id].items() if found is kind))

    return [
        replace(
            follow.wish,
            known=papers(follow, Evidence.KNOWN),
            confirmed=papers(follow, Evidence.CONFIRMED),
            rejected=papers(follow, Evidence.REJECTED),
        )
        for follow in everyone
    ]
