"""Adding to a destination's list: the changes are drafted in memory, then saved together."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from bot.authors.names import name_in
from bot.errors import BadInput
from bot.follows.edits import HELD_BACK, FollowEdit, cleaned_about, history_due, save
from bot.follows.keys import (
    are_listed_apart,
    comparable,
    key_of,
    label_key,
    name_key,
    with_current_key,
)
from bot.messages import MAX_NAME
from bot.text.folding import one_line
from storage.database import Tx
from storage.features import profiles
from storage.follows import follows, matches
from storage.records import Evidence, Follow, FollowKind, Wish

MayChange = Callable[[Follow], bool]  # whether the user may change a follow's options


class ResultKind(Enum):
    ADDED = auto()
    CHANGED = auto()
    ALREADY = auto()


class FollowResult(NamedTuple):
    result: ResultKind
    follow: Follow


class ListDraft:
    """One destination's follows, with the additions that are not saved yet.

    Adding needs only a reading transaction, so a long import keeps no writer waiting.
    """

    def __init__(self, tx: Tx, destination: str, limit: int) -> None:
        self._tx = tx
        self._destination = destination
        self._limit = limit
        self._read = follows.of(tx, destination)
        self._follows = {(f.wish.kind, with_current_key(f).key): f for f in self._read}
        self._stored = {(follow.wish.kind, follow.key): follow for follow in self._read}
        self._edits: dict[int, FollowEdit] = {}

    def add(self, wish: Wish, user: str, may_change: MayChange) -> FollowResult:
        """Add a follow, or extend the one that is there. BadInput leaves the draft as it was."""
        return self._add(wish, user, may_change, {})

    def add_rows(
        self, wishes: Iterable[Wish], user: str, may_change: MayChange
    ) -> list[FollowResult | BadInput]:
        """Add a file's rows, and return each one's result or the reason for refusing it."""
        outcomes: list[FollowResult | BadInput] = []
        first_names: dict[str, str] = {}
        for wish in wishes:
            try:
                outcomes.append(self._add(wish, user, may_change, first_names))
            except BadInput as refusal:
                outcomes.append(refusal)
        return outcomes

    def reset(self, wish: Wish, may_change: MayChange) -> bool:
        """Forget which namesake the follow meant, if the wish means another. Returns whether so.

        People's answers stay. This writes at once, so call it in a writer and before `add`.
        """
        old = self._follows.get((wish.kind, self._key(self._resolve_label(wish))))
        if old is None:
            return False
        evidence = follows.evidence_of(self._tx, [old.id])[old.id]
        known = {paper for paper, kind in evidence.items() if kind is Evidence.KNOWN}
        guessed = wish.known and not known and Evidence.HISTORY in evidence.values()
        if known <= set(wish.known) and not guessed and (wish.anyone or not old.wish.anyone):
            return False
        if not may_change(old):
            raise not_theirs(old)
        follows.drop_evidence(
            self._tx, old.id, [Evidence.KNOWN, Evidence.HISTORY, Evidence.PRESUMED]
        )
        matches.requeue(self._tx, old.id, None, HELD_BACK)
        profiles.unlink(self._tx, old.id)
        cleared = replace(old.wish, anyone=False, profiles=(), unchosen=(), choice_skipped=False)
        follow = replace(old, wish=cleared, history_due=history_due(cleared))
        follows.rewrite(self._tx, [follow])
        self._follows[wish.kind, old.key] = self._stored[wish.kind, old.key] = follow
        return True

    def has_same_follows(self, other: "ListDraft") -> bool:
        """Whether both drafts read the same follows."""
        then, now = ([(f.id, f.wish, f.wish.about) for f in its._read] for its in (self, other))
        return then == now

    def save(self, tx: Tx) -> None:
        """Write each changed follow once. The caller must hold the destination's lock."""
        for follow in save(tx, self._edits.values()):
            self._stored[follow.wish.kind, follow.key] = follow

    def saved(self, added: FollowResult) -> FollowResult:
        """Return the result with its follow as it was saved, and so with its id."""
        return added._replace(follow=self._stored[added.follow.wish.kind, added.follow.key])

    def _add(
        self, wish: Wish, user: str, may_change: MayChange, first_names: dict[str, str]
    ) -> FollowResult:
        """As `add`. `first_names` has the first name under each key in the same file."""
        wish = _cleaned(wish)
        if max(len(wish.name), len(wish.label), len(wish.group)) > MAX_NAME:
            raise BadInput(f"A name, phrase or label can have at most {MAX_NAME} characters.")
        wish = self._resolve_label(wish)
        key = self._key(wish)
        is_plain_name = wish.kind is FollowKind.AUTHOR and not wish.label
        first = first_names.setdefault(key, wish.name)
        if is_plain_name and first != wish.name and are_listed_apart(first, wish.name):
            key = f"{key} ={comparable(wish.name)}"
        if old := self._follows.get((wish.kind, key)):
            result, follow = self._extend(old, wish, may_change)
        elif len(self._follows) >= self._limit:
            raise BadInput(f"This list is full: it holds at most {self._limit:,} follows.")
        else:
            result, follow = ResultKind.ADDED, self._insert(key, wish, user)
        self._follows[wish.kind, key] = follow
        return FollowResult(result, follow)

    def _key(self, wish: Wish) -> str:
        """Return the key of the follow that the wish means, which may be an earlier release's."""
        key = key_of(wish)
        if wish.kind is not FollowKind.AUTHOR or wish.label:
            return key
        older = self._older_keys.get(key, {})
        own = key if (wish.kind, key) in self._follows else next(iter(older.values()), key)
        return older.get(wish.name, own)

    @cached_property
    def _older_keys(self) -> dict[str, dict[str, str]]:
        """Map today's key, then the name, to the stored key where the two keys differ.

        Earlier releases kept the degree in the key of "Ada Quill MD", for example.
        """
        older: dict[str, dict[str, str]] = {}
        for (kind, stored), follow in self._follows.items():
            if kind is FollowKind.AUTHOR and not follow.wish.label:
                with suppress(BadInput):
                    if (key := name_key(follow.wish.name)) != stored:
                        older.setdefault(key, {})[follow.wish.name] = stored
        return older

    def _resolve_label(self, wish: Wish) -> Wish:
        """Put the person's name into a wish that calls them by their label."""
        if wish.kind is FollowKind.AUTHOR and (
            labelled := self._follows.get((wish.kind, label_key(wish.name)))
        ):
            return replace(wish, name=labelled.wish.name, label=wish.label or labelled.wish.label)
        return wish

    def _insert(self, key: str, wish: Wish, user: str) -> Follow:
        if wish.label and self._is_followed_name(wish.label):
            raise BadInput(f"“{wish.label}” is already followed here. Choose another label.")
        while (wish.kind, key) in self._stored:  # Theta* was once stored under the key of Theta
            key += "+"
        bare = replace(wish, known=(), confirmed=(), rejected=())
        unsaved = -1 - len(self._edits)
        follow = Follow(unsaved, self._destination, key, bare, user, history_due(wish), None, None)
        self._edits[unsaved] = FollowEdit(follow, {})
        self._edits[unsaved].merge(wish, bare)
        return follow

    def _is_followed_name(self, text: str) -> bool:
        with suppress(BadInput):
            named = self._follows.get((FollowKind.AUTHOR, name_key(text)))
            return named is not None and comparable(named.title) == comparable(text)
        return False

    def _extend(self, old: Follow, wish: Wish, may_change: MayChange) -> FollowResult:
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
        new_evidence = edit.has_new_evidence(wish)
        merged = replace(
            was,
            categories=wish.categories or was.categories,
            anyone=wish.anyone or (was.anyone and not (new_evidence and wish.known)),
            group=wish.group or was.group,
            orcid=wish.orcid or was.orcid,
            member=wish.member or was.member,
            unchosen=was.unchosen or wish.unchosen,
            profiles=tuple(sorted(dict((*was.profiles, *wish.profiles)).items())),
        )
        if merged == was and not new_evidence and edit.has_profile(wish):
            return FollowResult(ResultKind.ALREADY, old)
        if _needs_owner(was, merged) and not may_change(old):
            raise not_theirs(old)
        edit.merge(wish, merged)
        return FollowResult(ResultKind.CHANGED, edit.follow)


def _needs_owner(was: Wish, new: Wish) -> bool:
    """Whether the change needs the follow's owner. Anyone may add evidence."""
    return (
        (new.categories, new.anyone, new.group) != (was.categories, was.anyone, was.group)
        or new.profiles != was.profiles
        or was.member not in ("", new.member)
        or was.orcid not in ("", new.orcid)
    )


def _cleaned(wish: Wish) -> Wish:
    """Remove control characters, which a file can hold, and co-authors that are no names."""
    coauthors = ((one_line(name), shared) for name, shared in wish.coauthors)
    return replace(
        wish,
        name=one_line(wish.name),
        label=one_line(wish.label),
        group=one_line(wish.group),
        member=one_line(wish.member),
        publications=tuple(map(one_line, wish.publications)),
        coauthors=tuple(pair for pair in coauthors if name_in(pair[0])),
        interests=tuple(map(one_line, wish.interests)),
        about=cleaned_about(wish.about),
    )


def not_theirs(follow: Follow) -> BadInput:
    return BadInput(f"Only an admin or whoever added {follow.title} can change that follow.")
