"""Judging whether papers are by the people whom one destination follows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

from bot.authors.names import Name, compatible, names_among, parse_name
from bot.authors.namesakes import (
    AuthoredPaper,
    Colleague,
    Decision,
    Judge,
    KnownPerson,
    Verdict,
    judge,
    work_of,
)
from bot.authors.namesakes.people import expects_namesakes
from bot.authors.namesakes.ties import CoauthorCircle
from bot.follows.edits import HELD_BACK
from bot.identity import profile_evidence
from bot.identity.learning import PAPERS_PER_NAME, fields_of
from bot.identity.pages import with_places
from bot.papers.name_frequencies import IndexFrequencies
from storage.database import Tx
from storage.features import profiles
from storage.features.profiles import ProfilePaper
from storage.follows import follows, matches
from storage.paper_ids import id_order
from storage.papers import pages, papers, search
from storage.papers.pages import Places
from storage.records import Evidence, Follow, FollowKind, Outcome, Paper

MOST_EVIDENCE = 150  # papers of each kind; the newest say most about who someone works with now

_LONGEST_LINE = 3000  # characters; a longer author line shows no team, and is slow to read
_OLDER = 40  # papers with a known co-author
_FEW_COLLEAGUES = 5  # on one paper; more are no coincidence, and slow to check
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
    """Gives verdicts for one destination, loading each follow's evidence once."""

    def __init__(self, tx: Tx, everyone: Sequence[Follow], judged: Iterable[int]) -> None:
        self._tx = tx
        self._everyone = everyone
        self._evidence = follows.evidence_of(tx, judged)
        self._frequencies = IndexFrequencies(tx)
        self._judges: dict[int, Judge] = {}
        self._doubted: dict[int, set[str]] = {}
        self._places: dict[str, Places | None] = {}
        self._listed: dict[int, list[ProfilePaper]] = {}

    def verdict(self, follow: Follow, versions: Sequence[Paper]) -> Verdict:
        """Judge whether a paper is by the person followed, given its versions, newest first."""
        if follow.wish.kind is FollowKind.TOPIC:
            return _TOPIC
        return self._verdict(follow, versions, check_colleagues=True)

    def expect(self, paper_ids: Iterable[str]) -> None:
        """Read these papers' institutions in one query, where each verdict would make its own."""
        if unread := {id for id in paper_ids if id not in self._places}:
            self._places |= dict.fromkeys(unread) | pages.places(self._tx, unread)

    def _verdict(
        self, follow: Follow, versions: Sequence[Paper], check_colleagues: bool
    ) -> Verdict:
        evidence = self._evidence_of(follow).get(versions[0].id)
        if evidence and evidence is not Evidence.HISTORY:
            return _SETTLED[evidence]
        if follow.wish.anyone:
            return _ANYONE
        if follow.id not in self._judges:
            self._judges[follow.id] = Judge(self._profile(follow), self._frequencies)
        profile = self._judges[follow.id].profile
        work = _version_listing(profile.name, versions)
        if evidence is Evidence.HISTORY:
            return self._from_history(profile, work)
        [work] = self._affiliated([work])
        near = self._colleagues(profile.name, work)
        if check_colleagues and len(near) <= _FEW_COLLEAGUES:
            near = [(name, other) for name, other in near if self._may_be(other, name, versions)]
        group = follow.wish.group
        colleagues = [
            Colleague(name, bool(group) and other.wish.group == group) for name, other in near
        ]
        verdict = self._judges[follow.id].verdict(work, colleagues)
        if verdict.decision is Decision.SURE:
            return verdict
        if follow.id not in self._listed:
            self._listed |= profiles.papers_of(self._tx, [follow.id])
        return profile_evidence.weigh(
            verdict, profile, work, self._listed[follow.id], self._frequencies
        )

    def _may_be(self, colleague: Follow, name: Name, versions: Sequence[Paper]) -> bool:
        """Whether a colleague may be on the paper. Their namesake is no evidence for anyone."""
        evidence = self._evidence_of(colleague)
        if not (Evidence.REJECTED in evidence.values() or self._is_shared(colleague, name)):
            return True
        return self._verdict(colleague, versions, False).decision is not Decision.SKIP

    def _is_shared(self, follow: Follow, name: Name) -> bool:
        return (follow.history_people or 0) > 1 or expects_namesakes(name, self._frequencies)

    def _evidence_of(self, follow: Follow) -> Mapping[str, Evidence]:
        if follow.id not in self._evidence:
            self._evidence |= follows.evidence_of(self._tx, [follow.id])
        return self._evidence[follow.id]

    def _doubted_for(self, follow: Follow) -> set[str]:
        """Return the papers in doubt. They are read at once for all whose evidence is loaded."""
        if follow.id not in self._doubted:
            unread = self._evidence.keys() - self._doubted.keys()
            found = matches.papers_with(self._tx, unread, (Outcome.ASKED, *HELD_BACK))
            self._doubted |= {id: found.get(id, set()) for id in unread}
        return self._doubted[follow.id]

    def _from_history(self, profile: KnownPerson, work: AuthoredPaper) -> Verdict:
        """Take a paper that the search for the name found as sure, unless alone in its field.

        Even a search for a rare name can bring a namesake's stray paper.
        """
        others = [known for known in profile.known if known.id != work.id]
        if not others or fields_of([work]) & fields_of(others):
            return _SETTLED[Evidence.HISTORY]
        verdict = judge(replace(profile, known=others), work, self._frequencies)
        skipped = verdict.decision is Decision.SKIP
        return replace(verdict, decision=Decision.ASK) if skipped else verdict

    def _profile(self, follow: Follow) -> KnownPerson:
        evidence = self._evidence[follow.id]
        name = parse_name(follow.wish.name)
        known = self._works(evidence, Evidence.KNOWN, Evidence.CONFIRMED)
        known += self._works(evidence, Evidence.HISTORY)
        others, older = set(self._doubted_for(follow)), set[str]()
        if self._is_shared(follow, name):
            others.update(newest := search.by_authors(self._tx, [name.key], PAPERS_PER_NAME))
            # Those may cover only weeks of a crowded name, so look further back for the person's.
            if len(newest) == PAPERS_PER_NAME and (keys := self._coauthors(name, known)):
                older.update(search.by_coauthors(self._tx, [name.key], keys, _OLDER))
        unchosen = set(follow.wish.unchosen) - evidence.keys()
        return KnownPerson(
            name=name,
            known=known,
            rejected=self._works(evidence, Evidence.REJECTED),
            others=self._works(evidence, Evidence.PRESUMED)
            + self._stored(others - evidence.keys() - unchosen, _LONGEST_LINE)
            + self._stored(older - evidence.keys() - unchosen - others, _LONGEST_LINE),
            unchosen=self._stored(unchosen, _LONGEST_LINE),
            coauthors=names_among(coauthor for coauthor, _ in follow.wish.coauthors),
            history_total=follow.history_total,
            history_people=follow.history_people,
        )

    def _coauthors(self, name: Name, known: Sequence[AuthoredPaper]) -> list[str]:
        if not known:
            return []
        return list(CoauthorCircle(name, known[0], self._frequencies).telling(known[::-1]))

    def _works(self, evidence: Mapping[str, Evidence], *kinds: Evidence) -> list[AuthoredPaper]:
        return self._stored(paper for paper, kind in evidence.items() if kind in kinds)

    def _stored(self, paper_ids: Iterable[str], longest: float = inf) -> list[AuthoredPaper]:
        found = papers.latest(self._tx, sorted(paper_ids, key=id_order)[-MOST_EVIDENCE:])
        return self._affiliated(
            [work_of(p) for p in found.values() if len(p.author_line) <= longest]
        )

    def _affiliated(self, works: Sequence[AuthoredPaper]) -> list[AuthoredPaper]:
        self.expect(work.id for work in works)
        return [with_places(work, self._places[work.id]) for work in works]

    def _colleagues(self, name: Name, work: AuthoredPaper) -> list[tuple[Name, Follow]]:
        """Return the other follows who could be among its authors."""
        shared = sorted(work.blocks.keys() & self._followed.keys())
        return [
            (other, follow)
            for block in shared
            for other, follow in self._followed[block]
            if other.key != name.key and any(compatible(other, its) for its in work.blocks[block])
        ]

    @cached_property
    def _followed(self) -> Mapping[str, Sequence[tuple[Name, Follow]]]:
        """The people followed, by surname and initial. There may be thousands."""
        by_block = defaultdict(list)
        for follow in (f for f in self._everyone if f.wish.kind is FollowKind.AUTHOR):
            for name in names_among([follow.wish.name]):
                by_block[name.block].append((name, follow))
        return by_block


def _version_listing(name: Name, versions: Sequence[Paper]) -> AuthoredPaper:
    """Return the newest version that has the name, since a revision may have dropped it."""
    for paper in versions:
        work = work_of(paper)
        if work.signature(name):
            return work
    return work_of(versions[0])
