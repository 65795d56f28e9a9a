"""A destination's list: adding to it, finding a follow by what was typed, and reading it back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from bot.authors.names import Likeness, likeness, parse_name
from bot.errors import BadInput
from bot.messages import MAX_NAME
from bot.text.folding import fold
from bot.text.phrases import Phrase
from storage import follows, matches
from storage.database import Tx
from storage.records import Evidence, Follow, FollowKind, HistoryDue, Outcome, Wish
from storage.sql import serialize

MAX_IN_CHANNEL = 5000
MAX_FOR_PERSON = 200
HELD_BACK = (Outcome.UNASKED, Outcome.SKIPPED)


class Result(Enum):
    ADDED = auto()
    CHANGED = auto()
    ALREADY = auto()


class Granted(NamedTuple):
    result: Result
    follow: Follow


class ListEditor:
    """One destination's follows, for the length of a writing transaction."""

    def __init__(self, tx: Tx, destination: str, limit: int) -> None:
        serialize(tx, f"list {destination}")
        self._tx = tx
        self._destination = destination
        self._limit = limit
        self._follows = {(f.wish.kind, f.key): f for f in follows.of(tx, destination)}

    def add(self, wish: Wish, user: str, may_narrow: Callable[[Follow], bool]) -> Granted:
        """Adds to what is there, so a repeat has no effect. BadInput leaves the list as it was."""
        if max(len(wish.name), len(wish.label), len(wish.group)) > MAX_NAME:
            raise BadInput(f"A name, phrase or label can have at most {MAX_NAME} characters.")
        wish = self._spelt_out(wish)
        key = key_of(wish)
        if old := self._follows.get((wish.kind, key)):
            result, follow = self._extend(old, wish, may_narrow)
        elif len(self._follows) >= self._limit:
            raise BadInput(f"This list is full: it holds at most {self._limit:,} follows.")
        else:
            result, follow = Result.ADDED, self._insert(key, wish, user)
        self._follows[wish.kind, key] = follow
        return Granted(result, follow)

    def reset(self, wish: Wish, may_narrow: Callable[[Follow], bool]) -> bool:
        """Forget whom the follow was taken to mean, if not the wish's person. Answers stay."""
        old = self._follows.get((wish.kind, key_of(self._spelt_out(wish))))
        if old is None:
            return False
        evidence = follows.evidence_of(self._tx, [old.id])[old.id]
        known = {paper for paper, kind in evidence.items() if kind is Evidence.KNOWN}
        if known <= set(wish.known) and (wish.anyone or not old.wish.anyone):
            return False
        if not may_narrow(old):
            raise _not_theirs(old)
        follows.drop_evidence(
            self._tx, old.id, [Evidence.KNOWN, Evidence.HISTORY, Evidence.PRESUMED]
        )
        matches.requeue(self._tx, old.id, None, HELD_BACK)
        self._follows[wish.kind, old.key] = self._rewrite(old, replace(old.wish, anyone=False))
        return True

    def _spelt_out(self, wish: Wish) -> Wish:
        """A label stands for its name."""
        if wish.kind is FollowKind.AUTHOR and (
            labelled := self._follows.get((wish.kind, _label_key(wish.name)))
        ):
            return replace(wish, name=labelled.wish.name, label=wish.label or labelled.wish.label)
        return wish

    def _insert(self, key: str, wish: Wish, user: str) -> Follow:
        if wish.label and self._is_followed_name(wish.label):
            raise BadInput(f"“{wish.label}” is already followed here. Choose another label.")
        due = _history(wish)
        follow_id = follows.add(self._tx, self._destination, key, wish, user, due)
        self._add_evidence(follow_id, wish)
        bare = replace(wish, known=(), confirmed=(), rejected=())
        return Follow(follow_id, self._destination, key, bare, user, due, None, None)

    def _is_followed_name(self, text: str) -> bool:
        with suppress(BadInput):
            named = self._follows.get((FollowKind.AUTHOR, _name_key(text)))
            return named is not None and _plain(named.title) == _plain(text)
        return False

    def _rewrite(self, old: Follow, wish: Wish) -> Follow:
        follows.rewrite(self._tx, old.id, wish, _history(wish))
        return replace(old, wish=wish, history_due=_history(wish))

    def _extend(self, old: Follow, wish: Wish, may_narrow: Callable[[Follow], bool]) -> Granted:
        was = old.wish
        if (
            wish.label
            and was.kind is FollowKind.AUTHOR
            and _name_key(wish.name) != _name_key(was.name)
        ):
            raise BadInput(f"The label “{was.label}” already stands for {was.name}.")
        evidence = follows.evidence_of(self._tx, [old.id])[old.id]
        taught = any(
            evidence.get(paper) not in enough
            for listed, enough in (
                (set(wish.known) - set(wish.rejected), (Evidence.KNOWN, Evidence.CONFIRMED)),
                (wish.confirmed, (Evidence.CONFIRMED,)),
                (wish.rejected, (Evidence.REJECTED,)),
            )
            for paper in listed
        )
        merged = replace(
            was,
            categories=wish.categories or was.categories,
            anyone=wish.anyone or (was.anyone and not (taught and wish.known)),
            group=wish.group or was.group,
            orcid=wish.orcid or was.orcid,
            member=wish.member or was.member,
            publications=tuple(dict.fromkeys(was.publications + wish.publications)),
            coauthors=tuple(dict(was.coauthors + wish.coauthors).items()),
            interests=tuple(dict.fromkeys(was.interests + wish.interests)),
        )
        if merged == was and not taught:
            return Granted(Result.ALREADY, old)
        narrows = (merged.categories, merged.anyone) != (was.categories, was.anyone)
        if (narrows or was.member not in ("", merged.member)) and not may_narrow(old):
            raise _not_theirs(old)
        self._add_evidence(old.id, wish)
        if merged.anyone != was.anyone or taught:
            again = HELD_BACK if merged.anyone else [Outcome.UNASKED]
            matches.requeue(self._tx, old.id, None, again)
            for paper in (*wish.known, *wish.confirmed):
                matches.requeue(self._tx, old.id, paper, HELD_BACK)
        return Granted(Result.CHANGED, self._rewrite(old, merged))

    def _add_evidence(self, follow_id: int, wish: Wish) -> None:
        for kind, contrary, listed in (
            (Evidence.KNOWN, Evidence.REJECTED, wish.known),
            (Evidence.CONFIRMED, Evidence.REJECTED, wish.confirmed),
            (Evidence.REJECTED, Evidence.CONFIRMED, wish.rejected),
        ):
            if listed:
                follows.drop_evidence(self._tx, follow_id, [contrary], listed)
                follows.add_evidence(self._tx, follow_id, kind, listed)


def _not_theirs(follow: Follow) -> BadInput:
    return BadInput(f"Only an admin or whoever added {follow.title} can change that follow.")


def _history(wish: Wish) -> HistoryDue:
    needs_evidence = wish.kind is FollowKind.AUTHOR and not wish.anyone
    return HistoryDue.IN_BATCH if needs_evidence else HistoryDue.NO


def key_of(wish: Wish) -> str:
    if wish.kind is FollowKind.TOPIC:
        if not wish.name and not wish.categories:
            raise BadInput("A topic needs a phrase or a category: topic diffusion --in cs.CV")
        phrase = Phrase.parse(wish.name).key if wish.name else ""
        return f"{phrase} @{','.join(sorted(wish.categories))}"
    name_key = _name_key(wish.name)
    return _label_key(wish.label) if wish.label else name_key


def _name_key(name: str) -> str:
    return parse_name(name).full_key


def _label_key(label: str) -> str:
    return f"={_plain(label)}"


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def find(everyone: Sequence[Follow], typed: str) -> list[Follow]:
    """The follows that a name, label, phrase or category could mean; closest spellings only."""
    if exact := [follow for follow in everyone if _plain(follow.title) == _plain(typed)]:
        return exact
    people = [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]
    with suppress(BadInput):
        name = parse_name(typed)
        if same := [follow for follow in people if follow.key == name.full_key] or [
            f for f in people if likeness(name, parse_name(f.wish.name)) is Likeness.SAME
        ]:
            return same
    with suppress(BadInput):
        phrase = Phrase.parse(typed).key
        topics = (follow for follow in everyone if follow.wish.kind is FollowKind.TOPIC)
        return [follow for follow in topics if follow.key.rpartition(" @")[0] == phrase]
    return []


def in_group(everyone: Sequence[Follow], group: str) -> list[Follow]:
    return [f for f in everyone if f.wish.group and _plain(f.wish.group) == _plain(group)]


def wishes_of(tx: Tx, destination: str) -> list[Wish]:
    """The list with everything that people told it, and nothing that Byline can work out again."""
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
