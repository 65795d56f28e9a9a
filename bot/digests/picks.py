"""The order of the papers that topics and categories bring."""

from collections import Counter
from collections.abc import Iterable, Sequence

from bot.digests.entries import Entry
from storage.records import ChangeKind


def choose(candidates: Iterable[Entry], most: int | None) -> list[Entry]:
    """Return all candidates, best first. The first `most` are those that a digest takes.

    Phrase matches come before papers that only a category brought, and disliked ones last.
    """
    ranked = sorted(candidates, key=_merit)
    fair = _in_turns(ranked)
    taken = {entry.paper.id for entry in fair[:most]}
    return sorted(ranked, key=lambda entry: entry.paper.id not in taken)


def is_strong(entry: Entry) -> bool:
    """Whether it may be shown in the channel. Someone asked for a phrase, so it needs no score."""
    score = entry.score
    return not (score and score.disliked) and bool(entry.phrases or not score or score.strong)


def _tier(entry: Entry) -> int:
    if entry.score and entry.score.disliked:
        return 2
    return 0 if entry.phrases else 1


def _merit(entry: Entry) -> tuple[object, ...]:
    """Sort by score, or without one by the topics matched, and then cross-lists last."""
    cross_listed = all(match.is_cross_list(entry.paper) for match in entry.matches)
    return (
        _tier(entry),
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
        topics = [topic.id for topic in entry.phrases] or [m.follow.id for m in entry.matches]
        seen.update(topics)
        scored = entry.score and not entry.phrases
        turns[entry.paper.id] = 0 if scored else min(seen[topic] for topic in topics)
    return sorted(ranked, key=lambda entry: (_tier(entry), turns[entry.paper.id]))
