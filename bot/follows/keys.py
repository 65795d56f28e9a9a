"""The keys that tell a list's follows apart."""

import re
from dataclasses import replace
from hashlib import sha256

from bot.authors.names import parse_name
from bot.authors.typed import clean_name
from bot.errors import BadInput
from bot.query.topics import stored_topic
from bot.text.folding import fold, unwrapped, words
from storage.records import Follow, FollowKind, Wish


def description_of(wish: Wish) -> str:
    """Return the words of a `topic --about`, which are its one interest. Empty for any other."""
    return " ".join(wish.interests) if wish.kind is FollowKind.TOPIC and not wish.name else ""


def key_of(wish: Wish) -> str:
    if about := description_of(wish):
        return f"about {sha256(about.encode()).hexdigest()[:32]}"
    if wish.kind is FollowKind.TOPIC:
        if not wish.name and not wish.categories:
            raise BadInput("A topic needs a phrase or a category: topic diffusion --in cs.CV")
        return f"{topic_key(wish.name)} @{','.join(sorted(wish.categories))}"
    named = name_key(wish.name)
    return label_key(wish.label) if wish.label else named


def topic_key(typed: str) -> str:
    """Return a hash of the query, which in full could outgrow an entry of PostgreSQL's index."""
    return typed and sha256(stored_topic(typed).key.encode()).hexdigest()[:32]


def with_current_key(follow: Follow) -> Follow:
    """Recompute a topic's key, since an earlier release may have parsed it differently."""
    is_topic = follow.wish.kind is FollowKind.TOPIC
    return replace(follow, key=key_of(follow.wish)) if is_topic and is_readable(follow) else follow


def is_readable(follow: Follow) -> bool:
    """Whether this release can parse the stored follow. The poll reports those that it cannot."""
    name = follow.wish.name
    try:
        topic_key(name) if follow.wish.kind is FollowKind.TOPIC else parse_name(name)
    except Exception:
        return False
    return True


def name_key(name: str) -> str:
    return parse_name(name).full_key


def label_key(label: str) -> str:
    return f"={comparable(label)}"


def comparable(text: str) -> str:
    return unwrapped(fold(text))


def predates_acronyms(topic: Follow) -> bool:
    """Whether it was stored by the first release, which ignored case and hashed no key."""
    return not re.match(r"[0-9a-f]{32} @", topic.key)


def are_listed_apart(a: str, b: str) -> bool:
    """Whether two names with one key are two follows, as "Ada Quill" and "Ada Quill MD" were.

    Only an export can hold such a pair: the names of every other file are cleaned first.
    """
    return sorted(words(a)) != sorted(words(b)) and (clean_name(a), clean_name(b)) != (a, b)
