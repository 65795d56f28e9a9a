"""A digest's entries: one for each paper, however many changes and follows are behind it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from bot.authors.lines import parse_authors
from bot.authors.namesakes import Decision, Verdict
from bot.base.declarations import Score
from bot.papers.gist import gist
from bot.papers.revisions.compare import Revision, compare_versions
from bot.query.document import Document
from bot.query.terms import Clause
from bot.query.topics import stored_topic
from bot.text.categories import within
from bot.text.folding import clip
from bot.text.tex import readable
from storage.records import Change, ChangeKind, Follow, FollowKind, Paper

_RANK = list(ChangeKind)


class JudgedMatch(NamedTuple):
    """A follow's claim on a paper."""

    follow: Follow
    verdict: Verdict

    @property
    def is_topic(self) -> bool:
        return self.follow.wish.kind is FollowKind.TOPIC

    def is_phrase_in(self, paper: Paper) -> bool:
        """Whether a topic's words brought the paper, as opposed to a whole category."""
        return any(clause.terms for clause in self._clauses(paper))

    def is_cross_list(self, paper: Paper) -> bool:
        """Whether a topic brought the paper only through a category that is not its primary one."""
        primary, clauses = paper.categories[:1], self._clauses(paper)
        in_query = not clauses or any(within(primary, clause.categories) for clause in clauses)
        return not (in_query and within(primary, self.follow.wish.categories))

    def categories_of(self, paper: Paper) -> str:
        """Those of a topic's categories that the paper is in, or else the topic's title."""
        named = [name for clause in self._clauses(paper) for name in clause.named_categories]
        wanted = dict.fromkeys((*named, *self.follow.wish.categories))
        own = ", ".join(name for name in wanted if within(paper.categories, [name]))
        return self.follow.wish.label or own or self.follow.title

    def _clauses(self, paper: Paper) -> Sequence[Clause]:
        """A topic's alternatives. Where some name a category, those that the paper meets."""
        if not (self.is_topic and self.follow.wish.name):
            return ()
        clauses = stored_topic(self.follow.wish.name).clauses
        if len(clauses) == 1 or not any(clause.categories for clause in clauses):
            return clauses
        document = Document(paper)
        return [clause for clause in clauses if clause.matches(document)] or clauses


@dataclass(frozen=True)
class Entry:
    """One paper in a digest."""

    paper: Paper
    kind: ChangeKind
    from_version: int | None
    earlier: Paper | None  # that version, if it could be had
    claims: tuple[JudgedMatch, ...]
    score: Score | None = None  # None while the destination's taste is unknown
    section: str = ""  # the heading of a feature's section, which leads the digest
    celebrated: tuple[Follow, ...] = ()  # those whom a feature congratulates on it

    @cached_property
    def revision(self) -> Revision | None:
        return compare_versions(self.earlier, self.paper) if self.earlier else None

    @property
    def quiet(self) -> bool:
        return self.kind is ChangeKind.REVISED and bool(self.revision and self.revision.quiet)

    @property
    def small(self) -> bool:
        """A revision that earns a line and no card: nothing major is known to have changed."""
        notable = self.celebrated or (self.revision and self.revision.major)
        return self.kind is ChangeKind.REVISED and not notable

    @cached_property
    def phrases(self) -> list[Follow]:
        """The topics whose words it has."""
        return [claim.follow for claim in self.claims if claim.is_phrase_in(self.paper)]

    @property
    def likeness(self) -> str:
        return self.score.reason if self.score and not self.score.disliked else ""

    @property
    def reason(self) -> str:
        """Why a pick is here."""
        phrases = ", ".join(f"“{clip(topic.title, 60)}”" for topic in self.phrases[:2])
        reasons = filter(None, (phrases and f"matches {phrases}", self.likeness))
        return ", ".join(reasons) or f"in {self.claims[0].categories_of(self.paper)}"

    @property
    def doubts(self) -> list[JudgedMatch]:
        return [claim for claim in self.claims if claim.verdict.decision is not Decision.SURE]

    @property
    def people(self) -> list[JudgedMatch]:
        return [claim for claim in self.claims if not claim.is_topic]

    @property
    def sure(self) -> bool:
        return not self.doubts


def merge(
    changes: Iterable[Change], versions: Mapping[int, Paper], claims: Sequence[JudgedMatch]
) -> Entry:
    """One paper's waiting changes as one."""
    waiting = list(changes)
    paper = versions[max(change.version for change in waiting)]
    # A withdrawal that a later version has taken back would now be untrue.
    kinds = [
        ChangeKind.REVISED
        if change.kind is ChangeKind.WITHDRAWN
        and change.version < paper.version
        and not paper.withdrawn
        else change.kind
        for change in waiting
    ]
    kind = min(kinds, key=_RANK.index)
    start = min((change.from_version for change in waiting if change.from_version), default=None)
    if kind is ChangeKind.NEW:
        start = None
    return Entry(paper, kind, start, versions.get(start or 0), tuple(claims))


def had_before(change: Change, received: Iterable[Change]) -> bool:
    """Whether a destination that received those changes of the paper has no need of this one."""
    if change.kind is ChangeKind.PUBLISHED:  # two sources may tell of it, at different versions
        return any(other.kind is change.kind for other in received)
    late_news = change.kind is ChangeKind.WITHDRAWN
    return any(
        other.version >= change.version and (other.kind is change.kind or not late_news)
        for other in received
    )


def paper_json(paper: Paper) -> dict[str, Any]:
    return {
        "id": paper.id,
        "version": paper.version,
        "url": paper.url,
        "title": readable(paper.title),
        "authors": [author.name.display for author in parse_authors(paper.author_line)],
    }


def entry_json(entry: Entry) -> dict[str, Any]:
    revision = entry.revision
    renamed = revision and [{"old": old, "new": new} for old, new in revision.authors_renamed]
    return {
        **paper_json(entry.paper),
        "kind": str(entry.kind),
        "follows": list(dict.fromkeys(claim.follow.title for claim in entry.claims)),
        "sure": entry.sure,
        "gist": gist(entry.paper.abstract, entry.paper.title),
        **({} if entry.people else {"reason": entry.reason}),
        "changes": revision
        and {
            "from_version": revision.from_version,
            "old_title": revision.old_title,
            "authors_added": list(revision.authors_added),
            "authors_removed": list(revision.authors_removed),
            "abstract_changed": revision.abstract_changed,
            "venue": revision.venue,
            "note": revision.note,
            **({"distinction": revision.distinction} if revision.distinction else {}),
            **({"authors_renamed": renamed} if renamed else {}),
        },
    }
