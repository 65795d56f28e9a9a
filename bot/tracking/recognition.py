"""Judging whether papers are by the people whom one destination follows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from bot.authors.identity import Decision, Profile, Verdict, Work, judge, work_of
from bot.authors.names import Name, parse_name
from bot.text.ids import id_order
from bot.tracking.census import IndexCensus
from bot.tracking.history import fields_of
from storage import follows, papers
from storage.database import Tx
from storage.records import Evidence, Follow, FollowKind, Paper

MOST_EVIDENCE = 150  # papers of each kind; the newest say most about who someone works with now

_SETTLED = {
    Evidence.REJECTED: Verdict(Decision.SKIP, 0.0, "you said it is someone else"),
    Evidence.CONFIRMED: Verdict(Decision.SURE, 1.0, "you said it is them"),
    Evidence.KNOWN: Verdict(Decision.SURE, 1.0, "one of their known papers"),
    Evidence.HISTORY: Verdict(Decision.SURE, 1.0, "among their earlier papers"),
    Evidence.PRESUMED: Verdict(Decision.SURE, 1.0, "posted as theirs before"),
}
_ANYONE = Verdict(Decision.SURE, 1.0, "anyone of this name is followed")
_TOPIC = Verdict(Decision.SURE, 1.0, "it matches the topic")


class Recognizer:
    def __init__(self, tx: Tx, everyone: Sequence[Follow], judged: Iterable[int]) -> None:
        self._tx = tx
        self._everyone = everyone
        self._evidence = follows.evidence_of(tx, judged)
        self._census = IndexCensus(tx)
        self._profiles: dict[int, Profile] = {}

    def verdict(self, follow: Follow, versions: Sequence[Paper]) -> Verdict:
        """`versions` are one paper's, newest first."""
        if follow.wish.kind is FollowKind.TOPIC:
            return _TOPIC
        evidence = self._evidence[follow.id].get(versions[0].id)
        if evidence and evidence is not Evidence.HISTORY:
            return _SETTLED[evidence]
        if follow.wish.anyone:
            return _ANYONE
        if follow.id not in self._profiles:
            self._profiles[follow.id] = self._profile(follow)
        profile = self._profiles[follow.id]
        work = _version_listing(profile.name, versions)
        if evidence is Evidence.HISTORY:
            return self._from_history(profile, work)
        return judge(profile, work, self._census)

    def _from_history(self, profile: Profile, work: Work) -> Verdict:
        """A search for a rare name finds a namesake's stray paper too: it is alone in its field."""
        others = [known for known in profile.known if known.id != work.id]
        if not others or fields_of([work]) & fields_of(others):
            return _SETTLED[Evidence.HISTORY]
        verdict = judge(replace(profile, known=others), work, self._census)
        skipped = verdict.decision is Decision.SKIP
        return replace(verdict, decision=Decision.ASK) if skipped else verdict

    def _profile(self, follow: Follow) -> Profile:
        evidence = self._evidence[follow.id]
        name = parse_name(follow.wish.name)
        return Profile(
            name=name,
            known=self._works(evidence, Evidence.KNOWN, Evidence.CONFIRMED)
            + self._works(evidence, Evidence.HISTORY),
            rejected=self._works(evidence, Evidence.REJECTED),
            presumed=self._works(evidence, Evidence.PRESUMED),
            colleagues=[other for other in self._followed if other.key != name.key],
            coauthors=[parse_name(coauthor) for coauthor, _ in follow.wish.coauthors],
            history_total=follow.history_total,
            history_people=follow.history_people,
        )

    def _works(self, evidence: Mapping[str, Evidence], *kinds: Evidence) -> list[Work]:
        ids = sorted((paper for paper, kind in evidence.items() if kind in kinds), key=id_order)
        return [work_of(paper) for paper in papers.latest(self._tx, ids[-MOST_EVIDENCE:]).values()]

    @cached_property
    def _followed(self) -> list[Name]:
        wishes = (follow.wish for follow in self._everyone)
        return [parse_name(wish.name) for wish in wishes if wish.kind is FollowKind.AUTHOR]


def _version_listing(name: Name, versions: Sequence[Paper]) -> Work:
    """The newest version that has the name, for a revision may have dropped it."""
    for paper in versions:
        work = work_of(paper)
        if work.signature(name):
            return work
    return work_of(versions[0])
