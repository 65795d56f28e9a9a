"""Which entries a digest takes, in which order, and what becomes of the rest."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot import registry
from bot.authors.namesakes import Decision
from bot.base.declarations import Score
from bot.digests import picks
from bot.digests.entries import Entry, JudgedMatch
from bot.digests.extras import Extras
from bot.digests.preferences import CROSS_LISTS, PICKS, QUESTIONS
from storage.records import ChangeKind, Destination, Outcome, Paper

MAX_QUESTIONS = 5

_ORDER = [ChangeKind.NEW, ChangeKind.WITHDRAWN, ChangeKind.PUBLISHED, ChangeKind.REVISED]

Scorer = Callable[[Sequence[Paper]], Mapping[str, Score]]


@dataclass
class Digest:
    """The entries that a destination will get, each list best first."""

    by_people: list[Entry] = field(default_factory=list)  # and picks that are now withdrawn
    by_topics: list[Entry] = field(default_factory=list)  # the picks
    questions: list[Entry] = field(default_factory=list)
    more_topic_papers: int = 0
    more_questions: int = 0
    skipped: int = 0  # counted by the composer, as it takes in papers from before this digest
    # By follow and paper: what was done with each claim, and why.
    outcomes: dict[tuple[int, str], tuple[Outcome, str]] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)  # each topic paper's rank, from 1
    pings: Mapping[int, str] = field(default_factory=dict)  # the roles that follows ping
    extras: Extras = field(default_factory=Extras)

    @property
    def entries(self) -> list[Entry]:
        return self.by_people + self.by_topics + self.questions

    def settle(
        self, entry: Entry, claims: Iterable[JudgedMatch], outcome: Outcome, why: str = ""
    ) -> None:
        for follow, verdict in claims:
            self.outcomes[follow.id, entry.paper.id] = (outcome, why or verdict.reason)


def select(
    entries: Iterable[Entry],
    destination: Destination,
    scorer: Scorer = lambda _: {},
    seen: Container[str] = (),
) -> Digest:
    """`seen` holds papers that the destination has had before, and is not asked about again."""
    digest = Digest()
    unsure: list[Entry] = []
    topical: list[Entry] = []
    for entry in (_with_celebrated(entry, destination) for entry in entries):
        if _muted(entry, destination.revisions) and not entry.celebrated:
            why = f"revisions is set to {destination.revisions}"
            digest.settle(entry, entry.claims, Outcome.MUTED, why)
            continue
        # Whoever was shown a paper hears of its withdrawal, whatever limits there are on topics.
        recalled = entry.kind is ChangeKind.WITHDRAWN and entry.paper.id in seen
        topics = tuple(claim for claim in entry.claims if claim.is_topic)
        topics = topics if recalled else _wanted_topics(digest, entry, destination)
        sure, asks, skips = (
            [claim for claim in entry.people if claim.verdict.decision is decision]
            for decision in (Decision.SURE, Decision.ASK, Decision.SKIP)
        )
        digest.settle(entry, asks, Outcome.UNASKED)
        digest.settle(entry, skips, Outcome.SKIPPED)
        asks.sort(key=lambda claim: -claim.verdict.probability)
        people = sure or [claim for claim in asks if claim.verdict.probable]
        if people or (recalled and topics):
            digest.by_people.append(replace(entry, claims=(*people, *topics)))
        elif asks and QUESTIONS.of(destination) == "here" and entry.paper.id not in seen:
            unsure.append(replace(entry, claims=(*asks, *topics)))
        elif topics:
            topical.append(replace(entry, claims=topics))

    unsure.sort(key=lambda entry: (-entry.claims[0].verdict.probability, _weight(entry)))
    digest.questions = unsure[:MAX_QUESTIONS]
    for entry in unsure[MAX_QUESTIONS:]:
        if topics := tuple(claim for claim in entry.claims if claim.is_topic):
            topical.append(replace(entry, claims=topics))
        else:
            digest.more_questions += 1

    competing = [*topical, *digest.by_people]
    scores = scorer([e.paper for e in competing]) if topical or len(competing) > 1 else {}
    topical, people_first = (
        [replace(entry, score=scores.get(entry.paper.id)) for entry in some]
        for some in (topical, digest.by_people)
    )
    sectioned = [replace(e, section=registry.lab().section(destination, e)) for e in people_first]
    digest.by_people = sorted(sectioned, key=_weight)
    for entry in (*digest.by_people, *digest.questions):
        digest.settle(entry, entry.claims, Outcome.POSTED)
        digest.settle(entry, entry.doubts, Outcome.ASKED)
    _take_picks(digest, topical, PICKS.of(destination))
    return digest


def _with_celebrated(entry: Entry, destination: Destination) -> Entry:
    people = tuple(registry.lab().celebrated(destination, entry)) if entry.people else ()
    return replace(entry, celebrated=people) if people else entry


def _wanted_topics(
    digest: Digest, entry: Entry, destination: Destination
) -> tuple[JudgedMatch, ...]:
    wanted = []
    for claim in (claim for claim in entry.claims if claim.is_topic):
        if entry.kind is not ChangeKind.NEW and destination.topics == "new":
            digest.settle(entry, [claim], Outcome.MUTED, "topics bring new papers only")
        elif CROSS_LISTS.of(destination) == "no" and claim.is_cross_list(entry.paper):
            digest.settle(entry, [claim], Outcome.MUTED, "cross-lists is set to no")
        else:
            wanted.append(claim)
    return tuple(wanted)


def _take_picks(digest: Digest, candidates: Sequence[Entry], setting: str) -> None:
    most = len(candidates) if setting == "all" else int(setting)
    ranked = picks.choose(candidates, most)
    digest.by_topics, digest.more_topic_papers = ranked[:most], len(ranked[most:])
    for place, entry in enumerate(ranked, 1):
        digest.places[entry.paper.id] = place
        why = f"ranked {place:,} of {len(ranked):,}; {entry.reason}"
        if entry.score and entry.score.disliked:
            why += f"; {entry.score.reason}"
        digest.settle(entry, entry.claims, Outcome.COUNTED if place > most else Outcome.POSTED, why)


def _muted(entry: Entry, revisions: str) -> bool:
    """A withdrawal always gets through, and a revision that cannot be compared may be major."""
    if revisions == "none":
        return entry.kind in (ChangeKind.REVISED, ChangeKind.PUBLISHED)
    if revisions == "major" and entry.kind is ChangeKind.REVISED:
        return entry.revision is not None and not entry.revision.major
    return False


def _weight(entry: Entry) -> tuple[object, ...]:
    return (
        not entry.celebrated,
        not entry.section,
        entry.section,
        _ORDER.index(entry.kind),
        entry.small,
        entry.quiet,
        not entry.sure,
        -len(entry.people),
        -entry.score.value if entry.score else 0,
        entry.paper.order,
    )
