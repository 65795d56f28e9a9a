"""A digest's entries: one for each paper, however many changes and follows are behind it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from bot.authors.identity import Decision, Verdict
from bot.authors.lines import parse_authors
from bot.revisions.compare import Revision, compare_versions
from bot.text.tex import readable
from storage.records import Change, ChangeKind, Follow, FollowKind, Paper

_RANK = list(ChangeKind)


class Claim(NamedTuple):
    """A follow's claim on a paper."""

    follow: Follow
    verdict: Verdict

    @property
    def is_topic(self) -> bool:
        return self.follow.wish.kind is FollowKind.TOPIC


@dataclass(frozen=True)
class Entry:
    paper: Paper
    kind: ChangeKind
    from_version: int | None
    earlier: Paper | None  # that version, if it could be had
    claims: tuple[Claim, ...]

    @cached_property
    def revision(self) -> Revision | None:
        return compare_versions(self.earlier, self.paper) if self.earlier else None

    @property
    def quiet(self) -> bool:
        return self.kind is ChangeKind.REVISED and bool(self.revision and self.revision.quiet)

    @property
    def people(self) -> list[Claim]:
        return [claim for claim in self.claims if not claim.is_topic]

    @property
    def sure(self) -> bool:
        return all(claim.verdict.decision is Decision.SURE for claim in self.claims)


def merge(
    changes: Iterable[Change], versions: Mapping[int, Paper], claims: Sequence[Claim]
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
    late_news = change.kind in (ChangeKind.WITHDRAWN, ChangeKind.PUBLISHED)
    return any(
        other.version >= change.version and (other.kind is change.kind or not late_news)
        for other in received
    )


def paper_json(paper: Paper) -> dict[str, Any]:
    return {
        "id": paper.id,
        "version": paper.version,
        "title": readable(paper.title),
        "authors": [author.name.display for author in parse_authors(paper.author_line)],
    }


def entry_json(entry: Entry) -> dict[str, Any]:
    revision = entry.revision
    return {
        **paper_json(entry.paper),
        "kind": str(entry.kind),
        "follows": list(dict.fromkeys(claim.follow.title for claim in entry.claims)),
        "sure": entry.sure,
        "changes": revision
        and {
            "from_version": revision.from_version,
            "old_title": revision.old_title,
            "authors_added": list(revision.authors_added),
            "authors_removed": list(revision.authors_removed),
            "abstract_changed": revision.abstract_changed,
            "venue": revision.venue,
        },
    }
