"""A digest's entries: one for each paper, however many changes and follows are behind it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from bot.authors.lines import parse_authors
from bot.authors.namesakes import Decision, Verdict
from bot.base.declarations import Score
from bot.messages import Line
from bot.papers.gist import gist
from bot.papers.pages.outline import Outline
from bot.papers.revisions.compare import Revision, compare_versions
from bot.papers.revisions.notes import Weight, weigh
from bot.query.document import Document
from bot.query.terms import Clause, Field
from bot.query.topics import stored_topic
from bot.text.categories import within
from bot.text.folding import clip
from bot.text.tex import readable
from storage.records import Change, ChangeKind, Follow, FollowKind, Paper

CITES = "cites"  # the kind of a citing paper, in JSON and in the queue

_RANK = list(ChangeKind)


class JudgedMatch(NamedTuple):
    """A follow that matches a paper, and whether the author is that person."""

    follow: Follow
    verdict: Verdict

    @property
    def is_topic(self) -> bool:
        return self.follow.wish.kind is FollowKind.TOPIC

    def is_phrase_in(self, paper: Paper) -> bool:
        """Whether a topic's words brought the paper, as opposed to a whole category."""
        return any(clause.terms for clause in self._clauses(paper))

    def is_in_title(self, document: Document) -> bool:
        """Whether the title has a topic's words. Those with a field, such as au:, count as is."""
        for clause in self._clauses(document.paper):
            loose = (term for term in clause.terms if term.field in (Field.TEXT, Field.ALL))
            in_title = clause.terms and all(term.is_within(document.title) for term in loose)
            if in_title and clause.matches(document):
                return True
        return False

    def is_cross_list(self, paper: Paper) -> bool:
        """Whether a topic brought the paper only through a category that is not its primary one."""
        primary, clauses = paper.categories[:1], self._clauses(paper)
        in_query = not clauses or any(within(primary, clause.categories) for clause in clauses)
        return not (in_query and within(primary, self.follow.wish.categories))

    def categories_of(self, paper: Paper) -> str:
        """Those of a topic's categories that the paper is in, or else the topic's title."""
        wanted = self.wanted_categories(paper)
        own = ", ".join(name for name in wanted if within(paper.categories, [name]))
        return own or self.follow.title

    def wanted_categories(self, paper: Paper) -> list[str]:
        """The categories and archives that a topic names."""
        named = [name for clause in self._clauses(paper) for name in clause.named_categories]
        return list(dict.fromkeys((*named, *self.follow.wish.categories)))

    def _clauses(self, paper: Paper) -> Sequence[Clause]:
        """Return a topic's OR clauses. If some name a category, only those that match."""
        if not (self.is_topic and self.follow.wish.name):
            return ()
        clauses = stored_topic(self.follow.wish.name).clauses
        if len(clauses) == 1 or not any(clause.categories for clause in clauses):
            return clauses
        document = Document(paper)
        return [clause for clause in clauses if clause.matches(document)] or clauses


class Section(Enum):
    """The part of a digest that an entry is in."""

    PEOPLE = auto()  # also picks that were shown and are now withdrawn
    CITATIONS = auto()
    PICKS = auto()
    QUESTIONS = auto()


class Citing(NamedTuple):
    """What a paper cites among the papers that a destination watches."""

    remark: Line  # "cites “Tidal Caches” (Ada Quill)"
    venue: str
    watched: Sequence[str]  # the people and groups whose papers those are
    fields: Mapping[str, Any]  # added to the entry's JSON


@dataclass(frozen=True)
class Entry:
    """One paper in a digest, with all that its card and its JSON are made from."""

    paper: Paper
    kind: ChangeKind
    from_version: int | None
    earlier: Paper | None  # that version, if it could be had
    matches: tuple[JudgedMatch, ...]  # none in the section of citations
    section: Section = Section.PEOPLE
    score: Score | None = None  # None while the destination's taste is unknown
    celebrated: tuple[Follow, ...] = ()  # the lab's members, if it is their good news
    citing: Citing | None = None
    institutions: Sequence[str] = ()  # from its page, like the next two
    code: str = ""  # the address of its own code
    outlines: Mapping[tuple[str, int], Outline] | None = None  # of the two versions compared
    summary: str = ""  # a language model's sentence on what it found
    askable: bool = False  # a model takes questions about it

    @cached_property
    def revision(self) -> Revision | None:
        return compare_versions(self.earlier, self.paper, self.outlines) if self.earlier else None

    @property
    def quiet(self) -> bool:
        return self.kind is ChangeKind.REVISED and bool(self.revision and self.revision.quiet)

    @property
    def small(self) -> bool:
        """Whether it is a revision with no known major change, and so gets only a line."""
        notable = self.celebrated or (self.revision and self.revision.major)
        return self.kind is ChangeKind.REVISED and not notable

    @cached_property
    def minor(self) -> bool:
        """Whether it is a small revision with no honour or note to tell, and so only a link."""
        if not (self.small and self.revision):
            return self.small
        note = self.revision.note
        return not (self.revision.distinction or (note and weigh(note) > Weight.SLIGHT))

    @cached_property
    def phrases(self) -> list[Follow]:
        """The topics that match it by their words, and not just by a category."""
        return [match.follow for match in self.matches if match.is_phrase_in(self.paper)]

    @cached_property
    def in_title(self) -> list[Follow]:
        """The topics whose words are in its title, and not just mentioned in passing."""
        document = Document(self.paper)
        return [match.follow for match in self.matches if match.is_in_title(document)]

    @cached_property
    def category(self) -> str:
        """Its first category among those that are followed. Empty for a phrase's match."""
        if self.phrases:
            return ""
        wanted = [name for match in self.matches for name in match.wanted_categories(self.paper)]
        return next((name for name in self.paper.categories if within([name], wanted)), "")

    @property
    def reason(self) -> str:
        """Why a pick is in the digest."""
        phrases = ", ".join(f"“{clip(topic.title, 60)}”" for topic in self.phrases[:2])
        likeness = self.score.reason if self.score and not self.score.disliked else ""
        reasons = filter(None, (phrases and f"matches {phrases}", likeness))
        return ", ".join(reasons) or f"in {self.matches[0].categories_of(self.paper)}"

    @property
    def doubts(self) -> list[JudgedMatch]:
        return [match for match in self.matches if match.verdict.decision is not Decision.SURE]

    @property
    def people(self) -> list[JudgedMatch]:
        return [match for match in self.matches if not match.is_topic]

    @property
    def sure(self) -> bool:
        return not self.doubts


def merge(
    changes: Iterable[Change], versions: Mapping[int, Paper], matches: Sequence[JudgedMatch]
) -> Entry:
    """Merge one paper's waiting changes into an entry of the most important kind."""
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
    return Entry(paper, kind, start, versions.get(start or 0), tuple(matches))


def had_before(change: Change, received: Iterable[Change]) -> bool:
    """Whether this change would repeat one of the paper's that were already posted."""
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
    } | ({"retracted": True} if paper.retracted else {})


def entry_json(entry: Entry) -> dict[str, Any]:
    revision, citing = entry.revision, entry.citing
    kind, follows = str(entry.kind), [match.follow.title for match in entry.matches]
    if citing and not entry.matches:
        kind, follows = CITES, list(citing.watched)
    return {
        **paper_json(entry.paper),
        "kind": kind,
        "follows": list(dict.fromkeys(follows)),
        "sure": entry.sure,
        "gist": gist(entry.paper.abstract, entry.paper.title),
        **({"reason": entry.reason} if entry.matches and not entry.people else {}),
        "institutions": list(entry.institutions) or None,
        "code": entry.code or None,
        "summary": entry.summary or None,
        "changes": revision and revision.as_json(),
        **(citing.fields if citing else {}),
    }
