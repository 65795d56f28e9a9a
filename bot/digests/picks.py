"""The order of the papers that topics and categories bring."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from bot.digests.entries import Entry
from bot.follows.keys import description_of
from storage.records import ChangeKind

NARROW = 2  # titles with a phrase, in one digest
BEST_FEW = 10  # papers that a description brings, besides any others that earn a card


def choose(candidates: Iterable[Entry], most: int | None) -> list[Entry]:
    """Return all candidates, best first. The first `most` are those that a digest takes.

    No phrase's match is left out for a paper that only a category brought. Among those taken,
    the ones that earn a card come first. A narrow phrase's best title leads, since taste may know
    nothing of its subject; a broad one's titles compete by taste.
    """
    ranked = sorted(candidates, key=_merit)
    taken = {entry.paper.id for entry in _in_turns(ranked)[:most]}
    titles = defaultdict(list)
    for entry in filter(earns_card, ranked):
        for topic in entry.in_title:
            titles[topic.id].append(entry.paper.id)
    leading = {ids[0] for ids in titles.values() if len(ids) <= NARROW}
    return sorted(ranked, key=lambda e: (e.paper.id not in taken, e.paper.id not in leading))


def beyond_the_best_few(candidates: Iterable[Entry]) -> list[Entry]:
    """Return the papers that only descriptions brought and that no digest takes, best first."""
    described = [entry for entry in candidates if _descriptions(entry)]
    most = BEST_FEW * len({topic for entry in described for topic in _descriptions(entry)})
    return [
        entry
        for entry in sorted(described, key=_merit)[most:]
        if len(_descriptions(entry)) == len(entry.matches) and not earns_card(entry)
    ]


def _descriptions(entry: Entry) -> list[int]:
    return [match.follow.id for match in entry.matches if description_of(match.follow.wish)]


def earns_card(entry: Entry) -> bool:
    """Whether the channel's taste favours it, or its title has a topic's words."""
    if entry.small or is_disliked(entry):
        return False
    return bool((entry.score and entry.score.strong) or entry.in_title)


def is_disliked(entry: Entry) -> bool:
    return bool(entry.score and entry.score.disliked)


def _tier(entry: Entry) -> int:
    if is_disliked(entry):
        return 2
    return 0 if entry.phrases or (_descriptions(entry) and earns_card(entry)) else 1


def _merit(entry: Entry) -> tuple[object, ...]:
    """Sort those that earn a card first and other matches next, each by score or else by topics."""
    cross_listed = all(match.is_cross_list(entry.paper) for match in entry.matches)
    return (
        is_disliked(entry),
        not earns_card(entry),
        not (earns_card(entry) or entry.phrases),
        entry.kind is not ChangeKind.NEW,
        -entry.score.value if entry.score else 0,
        -len(entry.matches),
        cross_listed,
        entry.paper.order,
    )


def _in_turns(ranked: Sequence[Entry]) -> list[Entry]:
    """Take each topic's best paper, then each one's second, so that none crowds out another.

    Categories take turns only until there are scores, which compare their papers better.
    """
    seen: Counter[int] = Counter()
    turns = {}
    for entry in ranked:
        described = _descriptions(entry) if earns_card(entry) else []
        asked_for = [topic.id for topic in entry.phrases] or described
        topics = asked_for or [match.follow.id for match in entry.matches]
        seen.update(topics)
        scored = entry.score and not asked_for
        turns[entry.paper.id] = 0 if scored else min(seen[topic] for topic in topics)
    return sorted(ranked, key=lambda entry: (_tier(entry), turns[entry.paper.id]))
