"""A destination's list: adding to it, finding a follow by what was typed, and reading it back."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from bot.authors.names import Likeness, Name, likeness, parse_name
from bot.errors import BadInput
from bot.messages import MAX_NAME
from bot.text.folding import one_line
from bot.tracking.edits import HELD_BACK, FollowEdit, cleaned_about, history_due, save
from bot.tracking.keys import (
    is_readable,
    label_key,
    name_key,
    plain,
    topic_key,
    were_two,
    with_current_key,
)
from bot.tracking.keys import key_of as key_of
from storage import follows, matches, profiles
from storage.database import Tx
from storage.records import Evidence, Follow, FollowKind, Wish
from storage.sql import lock_destination

MAX_IN_CHANNEL = 5000
MAX_FOR_PERSON = 200


class Result(Enum):
    ADDED = auto()
    CHANGED = auto()
    ALREADY = auto()


class Granted(NamedTuple):
    result: Result
    follow: Follow


class ListDraft:
    """Additions to one destination's follows, worked out in memory. It needs only a reader."""

    def __init__(self, tx: Tx, destination: str, limit: int) -> None:
        self._tx = tx
        self._destination = destination
        self._limit = limit
        self._read = follows.of(tx, destination)
        everyone = map(with_current_key, self._read)
        self._follows = {(follow.wish.kind, follow.key): follow for follow in everyone}
        self._edits: dict[int, FollowEdit] = {}
        self._first_names: dict[str, str] = {}  # by key, among the wishes not yet saved

    def draft(
        self, wishes: Iterable[Wish], user: str, may_narrow: Callable[[Follow], bool]
    ) -> list[Granted | BadInput]:
        """What would become of each wish."""
        outcomes: list[Granted | BadInput] = []
        for wish in wishes:
            try:
                outcomes.append(self._add(wish, user, may_narrow))
            except BadInput as refusal:
                outcomes.append(refusal)
        return outcomes

    def rests_on(self, editor: "ListEditor") -> bool:
        """Whether that editor found the list as this draft did."""
        then, now = ([(f.id, f.wish, f.wish.about) for f in its._read] for its in (self, editor))
        return then == now

    def save(self, tx: Tx) -> None:
        """A follow is written once, however many wishes are about it."""
        for follow in save(tx, self._edits.values()):
            self._follows[follow.wish.kind, follow.key] = follow
        self._edits.clear()
        self._first_names.clear()

    def as_saved(self, outcomes: Iterable[Granted | BadInput]) -> list[Granted | BadInput]:
        return [each if isinstance(each, BadInput) else self._saved(each) for each in outcomes]

    def _saved(self, granted: Granted) -> Granted:
        return Granted(granted.result, self._follows[granted.follow.wish.kind, granted.follow.key])

    def _add(self, wish: Wish, user: str, may_narrow: Callable[[Follow], bool]) -> Granted:
        wish = _cleaned(wish)
        if max(len(wish.name), len(wish.label), len(wish.group)) > MAX_NAME:
            raise BadInput(f"A name, phrase or label can have at most {MAX_NAME} characters.")
        wish = self._spelt_out(wish)
        key = self._key(wish)
        is_plain_name = wish.kind is FollowKind.AUTHOR and not wish.label
        first = self._first_names.setdefault(key, wish.name)
        if is_plain_name and first != wish.name and were_two(first, wish.name):
            key = f"{key} ={plain(wish.name)}"
        if old := self._follows.get((wish.kind, key)):
            result, follow = self._extend(old, wish, may_narrow)
        elif len(self._follows) >= self._limit:
            raise BadInput(f"This list is full: it holds at most {self._limit:,} follows.")
        else:
            result, follow = Result.ADDED, self._insert(key, wish, user)
        self._follows[wish.kind, key] = follow
        return Granted(result, follow)

    def _key(self, wish: Wish) -> str:
        """The key of the follow that the wish is about, which may be one of an older reading."""
        key = key_of(wish)
        if wish.kind is not FollowKind.AUTHOR or wish.label:
            return key
        older = self._older_keys.get(key, {})
        own = key if (wish.kind, key) in self._follows else next(iter(older.values()), key)
        return older.get(wish.name, own)

    @cached_property
    def _older_keys(self) -> dict[str, dict[str, str]]:
        """The stored key for each name whose key is now another, as that of "Ada Quill MD" is."""
        older: dict[str, dict[str, str]] = {}
        for (kind, stored), follow in self._follows.items():
            if kind is FollowKind.AUTHOR and not follow.wish.label:
                with suppress(BadInput):
                    if (key := name_key(follow.wish.name)) != stored:
                        older.setdefault(key, {})[follow.wish.name] = stored
        return older

    def _spelt_out(self, wish: Wish) -> Wish:
        """The wish with the person's name, if it calls them by a label."""
        if wish.kind is FollowKind.AUTHOR and (
            labelled := self._follows.get((wish.kind, label_key(wish.name)))
        ):
            return replace(wish, name=labelled.wish.name, label=wish.label or labelled.wish.label)
        return wish

    def _insert(self, key: str, wish: Wish, user: str) -> Follow:
        if wish.label and self._is_followed_name(wish.label):
            raise BadInput(f"“{wish.label}” is already followed here. Choose another label.")
        bare = replace(wish, known=(), confirmed=(), rejected=())
        unsaved = -1 - len(self._edits)
        follow = Follow(unsaved, self._destination, key, bare, user, history_due(wish), None, None)
        self._edits[unsaved] = FollowEdit(follow, {})
        self._edits[unsaved].take(wish, bare)
        return follow

    def _is_followed_name(self, text: str) -> bool:
        with suppress(BadInput):
            named = self._follows.get((FollowKind.AUTHOR, name_key(text)))
            return named is not None and plain(named.title) == plain(text)
        return False

    def _extend(self, old: Follow, wish: Wish, may_narrow: Callable[[Follow], bool]) -> Granted:
        was = old.wish
        if (
            wish.label
            and was.kind is FollowKind.AUTHOR
            and name_key(wish.name) != name_key(was.name)
        ):
            raise BadInput(f"The label “{was.label}” already stands for {was.name}.")
        if old.id not in self._edits:
            self._edits[old.id] = FollowEdit(old, follows.evidence_of(self._tx, [old.id])[old.id])
        edit = self._edits[old.id]
        taught = edit.is_taught_by(wish)
        merged = replace(
            was,
            categories=wish.categories or was.categories,
            anyone=wish.anyone or (was.anyone and not (taught and wish.known)),
            group=wish.group or was.group,
            orcid=wish.orcid or was.orcid,
            member=wish.member or was.member,
            profiles=tuple(sorted(dict((*was.profiles, *wish.profiles)).items())),
        )
        if merged == was and not taught and edit.has_profile_of(wish):
            return Granted(Result.ALREADY, old)
        if _needs_owner(was, merged) and not may_narrow(old):
            raise _not_theirs(old)
        edit.take(wish, merged)
        return Granted(Result.CHANGED, edit.follow)


class ListEditor(ListDraft):
    """One destination's follows, for the length of a writing transaction."""

    def __init__(self, tx: Tx, destination: str, limit: int) -> None:
        lock_destination(tx, destination)
        super().__init__(tx, destination, limit)

    def add(self, wish: Wish, user: str, may_narrow: Callable[[Follow], bool]) -> Granted:
        """Adds to what is there, so a repeat has no effect. BadInput leaves the list as it was."""
        granted = self._add(wish, user, may_narrow)
        self.save(self._tx)
        return self._saved(granted)

    def add_all(
        self, wishes: Iterable[Wish], user: str, may_narrow: Callable[[Follow], bool]
    ) -> list[Granted | BadInput]:
        """What became of each wish."""
        outcomes = self.draft(wishes, user, may_narrow)
        self.save(self._tx)
        return self.as_saved(outcomes)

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
            raise _not_theirs(old)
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


def _needs_owner(was: Wish, new: Wish) -> bool:
    """Anyone may add evidence. Changing what a follow brings, or whose it is, is for its owner."""
    return (
        (new.categories, new.anyone, new.group) != (was.categories, was.anyone, was.group)
        or new.profiles != was.profiles
        or was.member not in ("", new.member)
        or was.orcid not in ("", new.orcid)
    )


def _cleaned(wish: Wish) -> Wish:
    """Without control characters, which a file can hold, or co-authors that are no names."""
    coauthors = ((one_line(name), shared) for name, shared in wish.coauthors)
    return replace(
        wish,
        name=one_line(wish.name),
        label=one_line(wish.label),
        group=one_line(wish.group),
        member=one_line(wish.member),
        publications=tuple(map(one_line, wish.publications)),
        coauthors=tuple(pair for pair in coauthors if names_among([pair[0]])),
        interests=tuple(map(one_line, wish.interests)),
        about=cleaned_about(wish.about),
    )


def names_among(texts: Iterable[str]) -> list[Name]:
    """Those of the texts that are names. A spreadsheet may have "-" or "?" in their place."""
    names = []
    for text in texts:
        with suppress(BadInput):
            names.append(parse_name(text))
    return names


def _not_theirs(follow: Follow) -> BadInput:
    return BadInput(f"Only an admin or whoever added {follow.title} can change that follow.")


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
