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


def key_of(wish: Wish) -> str:
    if wish.kind is FollowKind.TOPIC:
        if not wish.name and not wish.categories:
            raise BadInput("A topic needs a phrase or a category: topic diffusion --in cs.CV")
        return f"{topic_key(wish.name)} @{','.join(sorted(wish.categories))}"
    named = name_key(wish.name)
    return label_key(wish.label) if wish.label else named


def topic_key(typed: str) -> str:
    """Hashed, since a query's alternatives can outgrow an entry of PostgreSQL's index."""
    return typed and sha256(stored_topic(typed).key.encode()).hexdigest()[:32]


def with_current_key(follow: Follow) -> Follow:
    """A topic's stored key may be from a release that read it otherwise."""
    is_topic = follow.wish.kind is FollowKind.TOPIC
    return replace(follow, key=key_of(follow.wish)) if is_topic and is_readable(follow) else follow


def is_readable(follow: Follow) -> bool:
    """False for a stored follow that this release cannot read. The poll reports those."""
    name = follow.wish.name
    try:
        topic_key(name) if follow.wish.kind is FollowKind.TOPIC else parse_name(name)
    except Exception:
        return False
    return True


def name_key(name: str) -> str:
    return parse_name(name).full_key


def label_key(label: str) -> str:
    return f"={plain(label)}"


def plain(text: str) -> str:
    return unwrapped(fold(text))


def predates_acronyms(topic: Follow) -> bool:
    """Whether it was stored by the first release, which ignored case and hashed no key."""
    return not re.match(r"[0-9a-f]{32} @", topic.key)


def were_two(a: str, b: str) -> bool:
    """Whether an export lists two names with one key apart, as "Ada Quill" and "Ada Quill MD".

    Every other file's names have been through the name reader already.
    """
    return sorted(words(a)) != sorted(words(b)) and (clean_name(a), clean_name(b)) != (a, b)
