"""The papers that a destination's taste is learnt from."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from bot.authors.namesakes.topics import fields
from bot.papers.cards import title_of
from bot.text.folding import clip
from storage.database import Tx
from storage.features import likes
from storage.features.likes import Authored
from storage.papers import papers
from storage.records import Paper

if TYPE_CHECKING:
    from bot.features.taste.terms import Terms

# Ranking costs more with every example.
MOST_LIKES = 200  # dislikes included
MOST_AUTHORED = 120
FEWEST_AUTHORED = 60  # however many likes there are

WEAK = 0.1  # a followed person's weight, beside a member's 1
SHORT_TITLE = 48

_DANGLING = re.compile(r"(?: (?:an?|and|by|for|from|in|of|on|the|through|to|via|with))+…$", re.I)


class Example(NamedTuple):
    """A paper to learn from."""

    paper: Paper
    voice: str  # the member who gave it, or the followed person who wrote it
    weak: bool = False  # a followed person's
    less: bool = False  # a dislike
    terms: "Terms | None" = None  # of a followed description, whose `paper` is only a title

    @property
    def weight(self) -> float:
        return WEAK if self.weak else 1


def examples_of(tx: Tx, destination: str) -> list[Example]:
    said = likes.in_turns(tx, destination, MOST_LIKES)
    room = max(MOST_AUTHORED - len(said), FEWEST_AUTHORED)
    judged = {like.paper_id for like in said}
    authored = _without_strays(likes.authored(tx, destination, room, 2 * room))
    authors: dict[str, str] = {}
    for work in authored:
        if work.paper_id not in judged and len(authors) < room:
            authors.setdefault(work.paper_id, work.person)
    stored = papers.latest(tx, [*judged, *authors])
    return [
        Example(paper, like.member, less=like.less)
        for like in said
        if (paper := stored.get(like.paper_id) or like.described)
    ] + [Example(stored[id], name, weak=True) for id, name in authors.items() if id in stored]


def _without_strays(authored: Sequence[Authored]) -> list[Authored]:
    """Drop inferred papers that are alone in their field, which are often a namesake's."""
    places = [[(work.follow_id, field) for field in fields(work.categories)] for work in authored]
    in_field = Counter(chain.from_iterable(places))
    in_all = Counter(work.follow_id for work in authored)
    return [
        work
        for work, its in zip(authored, places, strict=True)
        if work.told or in_all[work.follow_id] == 1 or any(in_field[place] > 1 for place in its)
    ]


def short_title(paper: Paper) -> str:
    """Quote the title, without its subtitle where the rest says enough."""
    title = title_of(paper)
    head = title.partition(": ")[0]
    short = clip(head if head.count(" ") >= 2 else title, SHORT_TITLE)
    return f"“{_DANGLING.sub('…', short)}”"
