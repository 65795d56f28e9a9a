"""What adding wishes to a list comes to, worked out before anything is written."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from bot.authors.names import Name, parse_name
from bot.errors import BadInput
from bot.follows.edits import FollowEdit, cleaned_about, history_due, save
from bot.follows.keys import key_of, label_key, name_key, plain, were_two, with_current_key
from bot.messages import MAX_NAME
from bot.text.folding import one_line
from storage.database import Tx
from storage.follows import follows
from storage.records import Follow, FollowKind, Wish


class ResultKind(Enum):
    ADDED = auto()
    CHANGED = auto()
    ALREADY = auto()


class FollowResult(NamedTuple):
    result: ResultKind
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
    ) -> list[FollowResult | BadInput]:
        """What would become of each wish."""
        outcomes: list[FollowResult | BadInput] = []
        for wish in wishes:
            try:
                outcomes.append(self._add(wish, user, may_narrow))
            except BadInput as refusal:
                outcomes.append(refusal)
        return outcomes

    def rests_on(self, other: "ListDraft") -> bool:
        """Whether the other found the list as this one did."""
        then, now = ([(f.id, f.wish, f.wish.about) for f in its._read] for its in (self, other))
        return then == now

    def save(self, tx: Tx) -> None:
        """A follow is written once, however many wishes are about it."""
        for follow in save(tx, self._edits.values()):
            self._follows[follow.wish.kind, follow.key] = follow
        self._edits.clear()
        self._first_names.clear()

    def as_saved(
        self, outcomes: Iterable[FollowResult | BadInput]
    ) -> list[FollowResult | BadInput]:
        return [each if isinstance(each, BadInput) else self._saved(each) for each in outcomes]

    def _saved(self, granted: FollowResult) -> FollowResult:
        return FollowResult(
            granted.result, self._follows[granted.follow.wish.kind, granted.follow.key]
        )

    def _add(self, wish: Wish, user: str, may_narrow: Callable[[Follow], bool]) -> FollowResult:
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
            result, follow = ResultKind.ADDED, self._insert(key, wish, user)
        self._follows[wish.kind, key] = follow
        return FollowResult(result, follow)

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

    def _extend(
        self, old: Follow, wish: Wish, may_narrow: Callable[[Follow], bool]
    ) -> FollowResult:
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
            return FollowResult(ResultKind.ALREADY, old)
        if _needs_owner(was, merged) and not may_narrow(old):
            raise not_theirs(old)
        edit.take(wish, merged)
        return FollowResult(ResultKind.CHANGED, edit.follow)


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


def not_theirs(follow: Follow) -> BadInput:
    return BadInput(f"Only an admin or whoever added {follow.title} can change that follow.")
