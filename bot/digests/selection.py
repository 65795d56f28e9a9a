"""Which entries a digest shows, in which order, and what becomes of the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from bot.authors.identity import Decision
from bot.digests.entries import Claim, Entry
from storage.records import ChangeKind, Destination, Outcome

MAX_QUESTIONS = 5
MAX_TOPIC_PAPERS = 20

_ORDER = [ChangeKind.NEW, ChangeKind.WITHDRAWN, ChangeKind.PUBLISHED, ChangeKind.REVISED]


@dataclass
class Digest:
    by_people: list[Entry] = field(default_factory=list)
    by_topics: list[Entry] = field(default_factory=list)
    questions: list[Entry] = field(default_factory=list)
    more_topic_papers: int = 0
    more_questions: int = 0
    skipped: int = 0  # counted by the composer, as it takes in papers from before this digest
    # By follow and paper: what was done with each claim, and why.
    outcomes: dict[tuple[int, str], tuple[Outcome, str]] = field(default_factory=dict)

    @property
    def entries(self) -> list[Entry]:
        return self.by_people + self.by_topics + self.questions

    def settle(
        self, entry: Entry, claims: Iterable[Claim], outcome: Outcome, why: str = ""
    ) -> None:
        for follow, verdict in claims:
            self.outcomes[follow.id, entry.paper.id] = (outcome, why or verdict.reason)


def select(entries: Iterable[Entry], destination: Destination) -> Digest:
    digest = Digest()
    unsure: list[tuple[Entry, list[Claim]]] = []
    topical: list[Entry] = []
    for entry in entries:
        if _muted(entry, destination.revisions):
            why = f"revisions is set to {destination.revisions}"
            digest.settle(entry, entry.claims, Outcome.MUTED, why)
            continue
        topics = [claim for claim in entry.claims if claim.is_topic]
        if entry.kind is not ChangeKind.NEW and destination.topics == "new":
            digest.settle(entry, topics, Outcome.MUTED, "topics bring new papers only")
            topics = []
        sure, asks, skips = (
            [claim for claim in entry.people if claim.verdict.decision is decision]
            for decision in (Decision.SURE, Decision.ASK, Decision.SKIP)
        )
        digest.settle(entry, asks, Outcome.UNASKED)
        digest.settle(entry, skips, Outcome.SKIPPED)
        if sure:
            digest.by_people.append(replace(entry, claims=(*sure, *topics)))
        elif asks:
            asks.sort(key=lambda claim: -claim.verdict.probability)
            unsure.append((replace(entry, claims=(*asks, *topics)), topics))
        elif topics:
            topical.append(replace(entry, claims=tuple(topics)))

    unsure.sort(key=lambda pair: (-pair[0].claims[0].verdict.probability, _weight(pair[0])))
    digest.questions = [entry for entry, _ in unsure[:MAX_QUESTIONS]]
    for entry, topics in unsure[MAX_QUESTIONS:]:
        if topics:
            topical.append(replace(entry, claims=tuple(topics)))
        else:
            digest.more_questions += 1

    digest.by_people.sort(key=_weight)
    topical = _in_turns(sorted(topical, key=_weight))
    digest.by_topics = sorted(topical[:MAX_TOPIC_PAPERS], key=_weight)
    for entry in topical[MAX_TOPIC_PAPERS:]:
        digest.more_topic_papers += 1
        digest.settle(entry, entry.claims, Outcome.COUNTED)
    for entry in digest.entries:
        digest.settle(entry, entry.claims, Outcome.POSTED)
    for entry in digest.questions:
        digest.settle(entry, entry.people, Outcome.ASKED)
    return digest


def _muted(entry: Entry, revisions: str) -> bool:
    """A withdrawal always gets through, and a revision that cannot be compared may be major."""
    if revisions == "none":
        return entry.kind in (ChangeKind.REVISED, ChangeKind.PUBLISHED)
    if revisions == "major" and entry.kind is ChangeKind.REVISED:
        return entry.revision is not None and not entry.revision.major
    return False


def _weight(entry: Entry) -> tuple[object, ...]:
    minor = not (entry.revision and entry.revision.major)
    followed = len(entry.people) or len(entry.claims)
    return _ORDER.index(entry.kind), entry.quiet, minor, -followed, entry.paper.order


def _in_turns(entries: list[Entry]) -> list[Entry]:
    """Each topic's first paper, then each one's second: a busy category crowds out no phrase."""
    seen: dict[int, int] = {}
    turns = []
    for entry in entries:
        for follow, _ in entry.claims:
            seen[follow.id] = seen.get(follow.id, 0) + 1
        turns.append(min(seen[follow.id] for follow, _ in entry.claims))
    return [entries[n] for n in sorted(range(len(entries)), key=turns.__getitem__)]
