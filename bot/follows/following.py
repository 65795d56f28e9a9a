"""Reading a destination's list: its limits, finding follows by what was typed, and exporting."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from bot.authors.index import AuthorIndex
from bot.authors.names import Likeness, likeness, parse_name
from bot.errors import BadInput
from bot.follows.keys import comparable, is_readable, topic_key
from bot.text.folding import words
from storage.database import Tx
from storage.follows import follows
from storage.records import Evidence, Follow, FollowKind, Wish

MAX_IN_CHANNEL = 5000
MAX_FOR_PERSON = 200


def find(everyone: Sequence[Follow], typed: str) -> list[Follow]:
    """Return the follows that a name, label or phrase means: only the closest spellings."""
    wanted = comparable(typed)
    if exact := [follow for follow in everyone if comparable(follow.title) == wanted]:
        return [follow for follow in exact if follow.title == typed] or exact
    everyone = list(filter(is_readable, everyone))
    people = [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]
    with suppress(BadInput):
        name = parse_name(typed)
        key, names = name.full_key, [parse_name(follow.wish.name) for follow in people]
        if same := [follow for follow in people if follow.key == key] or [
            people[at]
            for at in AuthorIndex(names).near(name)
            if likeness(name, names[at]) is Likeness.SAME
        ]:
            return same
    with suppress(BadInput):
        key = topic_key(typed)
        topics = (follow for follow in everyone if follow.wish.kind is FollowKind.TOPIC)
        return [follow for follow in topics if key and topic_key(follow.wish.name) == key]
    return []


def called(everyone: Sequence[Follow], typed: str, *, surnames: bool = True) -> list[Follow]:
    """Return the people whom a name means, or else those with it as a given name or surname."""
    people = [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]
    wanted = words(typed)
    return find(people, typed) or [
        follow
        for follow in people
        if (name := follow.wish.name.split())
        if wanted == words(name[0]) or (surnames and wanted == words(name[-1]))
    ]


def groups_of(everyone: Iterable[Follow]) -> list[str]:
    people = (follow.wish for follow in everyone if follow.wish.kind is FollowKind.AUTHOR)
    return sorted({wish.group for wish in people if wish.group}, key=str.casefold)


def in_group(everyone: Sequence[Follow], group: str) -> list[Follow]:
    return [f for f in everyone if f.wish.group and comparable(f.wish.group) == comparable(group)]


def wishes_of(tx: Tx, destination: str) -> list[Wish]:
    """Return the list for an export: with people's answers, without Byline's own guesses."""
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
