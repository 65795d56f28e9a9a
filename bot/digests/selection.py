"""Which entries a digest takes, in which order, and what becomes of the rest."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot import registry
from bot.authors.namesakes import Decision
from bot.authors.namesakes.frequencies import NoFrequencies
from bot.base.declarations import Score
from bot.digests import picks
from bot.digests.entries import Entry, JudgedMatch, Section
from bot.digests.preferences import CROSS_LISTS, PICKS, QUESTIONS
from bot.identity.answers import first_of_each_team
from storage.records import ChangeKind, Destination, Follow, Outcome, Paper

MAX_QUESTIONS = 5
MOST_CITATIONS = 20  # the rest are counted

_ORDER = [ChangeKind.NEW, ChangeKind.WITHDRAWN, ChangeKind.PUBLISHED, ChangeKind.REVISED]

Scorer = Callable[[Sequence[Paper]], Mapping[str, Score]]


@dataclass
class Digest:
    """The entries that a destination will get, each list best first."""

    by_people: list[Entry] = field(default_factory=list)
    by_topics: list[Entry] = field(default_factory=list)  # the picks
    questions: list[Entry] = field(default_factory=list)
    citations: list[Entry] = field(default_factory=list)  # those that no follow brought
    more_topic_papers: int = 0
    more_questions: int = 0
    more_citations: int = 0
    skipped: int = 0  # namesakes' papers, including those since the last digest that was posted
    # By follow and paper: what was done with each match, and why.
    outcomes: dict[tuple[int, str], tuple[Outcome, str]] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)  # each topic paper's rank, from 1
    pings: Mapping[int, str] = field(default_factory=dict)  # the roles that follows ping
    citation_outcomes: dict[str, Outcome] = field(default_factory=dict)  # by paper

    @property
    def entries(self) -> list[Entry]:
        """Those that follows brought, so without the section of citations."""
        return self.by_people + self.by_topics + self.questions

    def settle(
        self, entry: Entry, matches: Iterable[JudgedMatch], outcome: Outcome, why: str = ""
    ) -> None:
        for follow, verdict in matches:
            self.outcomes[follow.id, entry.paper.id] = (outcome, why or verdict.reason)


def select(
    entries: Iterable[Entry],
    destination: Destination,
    scorer: Scorer,
    seen: Container[str],
    is_far_fetched: Callable[[Follow, Paper], bool] = lambda person, paper: False,
) -> Digest:
    """Sort entries into a digest's sections. Only a new paper, not yet `seen`, is asked about."""
    digest = Digest()
    unsure: list[Entry] = []
    topical: list[Entry] = []
    for entry in (_with_celebrated(entry, destination) for entry in entries):
        if _is_muted(entry, destination.revisions) and not entry.celebrated:
            why = f"revisions is set to {destination.revisions}"
            digest.settle(entry, entry.matches, Outcome.MUTED, why)
            continue
        # Whoever was shown a paper hears of its withdrawal, whatever limits there are on topics.
        recalled = entry.kind is ChangeKind.WITHDRAWN and entry.paper.id in seen
        topics = tuple(match for match in entry.matches if match.is_topic)
        topics = topics if recalled else _wanted_topics(digest, entry, destination)
        sure, asks, skips = (
            [match for match in entry.people if match.verdict.decision is decision]
            for decision in (Decision.SURE, Decision.ASK, Decision.SKIP)
        )
        digest.settle(entry, asks, Outcome.UNASKED)
        digest.settle(entry, skips, Outcome.SKIPPED)
        asks.sort(key=lambda match: -match.verdict.probability)
        people = sure or [match for match in asks if match.verdict.probable]
        is_news = entry.kind is ChangeKind.NEW and entry.paper.id not in seen
        to_ask = asks if is_news and not people and QUESTIONS.of(destination) == "here" else []
        if people or (recalled and topics):
            digest.by_people.append(replace(entry, matches=(*people, *topics)))
        elif not all(is_far_fetched(match.follow, entry.paper) for match in to_ask):
            unsure.append(replace(entry, matches=(*asks, *topics), section=Section.QUESTIONS))
        elif topics:
            topical.append(replace(entry, matches=topics, section=Section.PICKS))

    unsure.sort(key=lambda entry: (-entry.matches[0].verdict.probability, _importance(entry)))
    doubtful = ((entry.paper, [match.follow for match in entry.people]) for entry in unsure)
    firsts = first_of_each_team(doubtful, NoFrequencies())
    for entry in unsure:
        if entry.paper.id in firsts and len(digest.questions) < MAX_QUESTIONS:
            digest.questions.append(entry)
        elif topics := tuple(match for match in entry.matches if match.is_topic):
            topical.append(replace(entry, matches=topics, section=Section.PICKS))
        else:
            digest.more_questions += 1

    competing = [*topical, *digest.by_people]
    scores = scorer([e.paper for e in competing]) if topical or len(competing) > 1 else {}
    topical, people_first = (
        [replace(entry, score=scores.get(entry.paper.id)) for entry in some]
        for some in (topical, digest.by_people)
    )
    digest.by_people = sorted(people_first, key=_importance)
    for entry in (*digest.by_people, *digest.questions):
        digest.settle(entry, entry.matches, Outcome.POSTED)
        digest.settle(entry, entry.doubts, Outcome.ASKED)
    _take_picks(digest, topical, PICKS.of(destination))
    return digest


def add_citations(digest: Digest, citing: Sequence[Entry]) -> None:
    """Add citing papers, given best first. One that a follow brought too keeps its one entry."""
    unplaced = {entry.paper.id: entry for entry in citing}
    digest.citation_outcomes = dict.fromkeys(unplaced, Outcome.POSTED)
    for section in (digest.by_people, digest.by_topics, digest.questions):
        for at, entry in enumerate(section):
            if same := unplaced.pop(entry.paper.id, None):
                section[at] = replace(entry, citing=same.citing)
    digest.citations = list(unplaced.values())[:MOST_CITATIONS]
    counted = list(unplaced)[MOST_CITATIONS:]
    digest.more_citations = len(counted)
    digest.citation_outcomes |= dict.fromkeys(counted, Outcome.COUNTED)


def _with_celebrated(entry: Entry, destination: Destination) -> Entry:
    people = tuple(registry.lab().celebrated(destination, entry)) if entry.people else ()
    return replace(entry, celebrated=people) if people else entry


def _wanted_topics(
    digest: Digest, entry: Entry, destination: Destination
) -> tuple[JudgedMatch, ...]:
    wanted = []
    for match in (match for match in entry.matches if match.is_topic):
        if entry.kind is not ChangeKind.NEW and destination.topics == "new":
            digest.settle(entry, [match], Outcome.MUTED, "topics bring new papers only")
        elif CROSS_LISTS.of(destination) == "no" and match.is_cross_list(entry.paper):
            digest.settle(entry, [match], Outcome.MUTED, "cross-lists is set to no")
        else:
            wanted.append(match)
    return tuple(wanted)


def _take_picks(digest: Digest, candidates: Sequence[Entry], setting: str) -> None:
    beyond = {entry.paper.id: entry for entry in picks.beyond_the_best_few(candidates)}
    eligible = [entry for entry in candidates if entry.paper.id not in beyond]
    most = len(eligible) if setting == "all" else min(int(setting), len(eligible))
    ranked = [*picks.choose(eligible, most), *beyond.values()]
    digest.by_topics, digest.more_topic_papers = ranked[:most], len(ranked[most:])
    for place, entry in enumerate(ranked, 1):
        digest.places[entry.paper.id] = place
        why = f"ranked {place:,} of {len(ranked):,}; {entry.reason}"
        if entry.score and entry.score.disliked:
            why += f"; {entry.score.reason}"
        digest.settle(
            entry, entry.matches, Outcome.COUNTED if place > most else Outcome.POSTED, why
        )


def _is_muted(entry: Entry, revisions: str) -> bool:
    """Whether the revisions setting hides it. One that cannot be compared counts as major."""
    if revisions == "none":
        return entry.kind in (ChangeKind.REVISED, ChangeKind.PUBLISHED)
    if revisions == "major" and entry.kind is ChangeKind.REVISED:
        return entry.revision is not None and not entry.revision.major
    return False


def _importance(entry: Entry) -> tuple[object, ...]:
    return (
        not entry.celebrated,
        not entry.people,
        _ORDER.index(entry.kind),
        entry.small,
        entry.minor,
        entry.quiet,
        not entry.sure,
        -len(entry.people),
        -entry.score.value if entry.score else 0,
        entry.paper.order,
    )
