"""Changes to follows, gathered in memory so that they are written together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bot.text.folding import clip, one_line
from storage.database import Tx
from storage.follows import follows, matches
from storage.follows.follows import Testimony
from storage.records import About, Evidence, Follow, FollowKind, HistoryDue, Outcome, Wish

HELD_BACK = (Outcome.UNASKED, Outcome.SKIPPED)
MAX_BIOGRAPHY = 4000  # characters
MAX_ITEM = 300  # characters of a position, a grant, a degree or an award
MAX_ITEMS = 50


def history_due(wish: Wish) -> HistoryDue:
    needs_evidence = wish.kind is FollowKind.AUTHOR and not wish.anyone
    return HistoryDue.IN_BATCH if needs_evidence else HistoryDue.NO


def _listed_papers(wish: Wish) -> Iterator[tuple[Evidence, Evidence, Sequence[str]]]:
    """Each kind of evidence, the kind that it overrules, and the papers that the wish gives."""
    yield Evidence.KNOWN, Evidence.REJECTED, wish.known
    yield Evidence.CONFIRMED, Evidence.REJECTED, wish.confirmed
    yield Evidence.REJECTED, Evidence.CONFIRMED, wish.rejected


def cleaned_about(about: About) -> About:
    """On one line each, and no longer than a card can show."""
    lists = (about.grants, about.education, about.awards)
    return About(
        clip(one_line(about.position), MAX_ITEM),
        clip(one_line(about.biography), MAX_BIOGRAPHY),
        *(tuple(clip(one_line(item), MAX_ITEM) for item in its[:MAX_ITEMS]) for its in lists),
    )


def _updated(old: About, new: About) -> About:
    """A newer profile replaces the sections that it has."""
    return About._make(theirs or ours for ours, theirs in zip(old, new, strict=True))


class FollowEdit:
    """What a command adds to one follow. An import may name the same person on every row."""

    def __init__(self, follow: Follow, evidence: Mapping[str, Evidence]) -> None:
        self.follow = follow
        self.changed = False
        self.judge_again: set[Outcome] = set()
        self._stored = evidence
        self._evidence = dict(evidence)
        self._publications = dict.fromkeys(follow.wish.publications)
        self._coauthors = dict(follow.wish.coauthors)
        self._interests = dict.fromkeys(follow.wish.interests)
        self._about = follow.wish.about
        self._added: dict[Evidence, set[str]] = defaultdict(set)
        self._dropped: dict[Evidence, set[str]] = defaultdict(set)

    def is_taught_by(self, wish: Wish) -> bool:
        """Whether the wish says something new about whose papers are whose."""
        return any(
            self._evidence.get(paper) not in enough
            for listed, enough in (
                (set(wish.known) - set(wish.rejected), (Evidence.KNOWN, Evidence.CONFIRMED)),
                (wish.confirmed, (Evidence.CONFIRMED,)),
                (wish.rejected, (Evidence.REJECTED,)),
            )
            for paper in listed
        )

    def has_profile_of(self, wish: Wish) -> bool:
        return (
            self._publications.keys() >= set(wish.publications)
            and self._coauthors.items() >= dict(wish.coauthors).items()
            and self._interests.keys() >= set(wish.interests)
            and self._about == _updated(self._about, wish.about)
        )

    def take(self, wish: Wish, options: Wish) -> None:
        """Add the wish's papers and profile. `options` has the follow's other fields."""
        if options.anyone != self.follow.wish.anyone or self.is_taught_by(wish):
            self.judge_again.update(HELD_BACK if options.anyone else [Outcome.UNASKED])
        for kind, contrary, listed in _listed_papers(wish):
            for paper in listed:
                self._dropped[contrary].add(paper)
                self._added[contrary].discard(paper)
                self._added[kind].add(paper)
                if (kind, self._evidence.get(paper)) != (Evidence.KNOWN, Evidence.CONFIRMED):
                    self._evidence[paper] = kind
        self._publications.update(dict.fromkeys(wish.publications))
        self._coauthors.update(wish.coauthors)
        self._interests.update(dict.fromkeys(wish.interests))
        self._about = _updated(self._about, wish.about)
        self.follow = replace(self.follow, wish=options)
        self.changed = True

    def edited(self) -> Follow:
        wish = replace(
            self.follow.wish,
            publications=tuple(self._publications),
            coauthors=tuple(self._coauthors.items()),
            interests=tuple(self._interests),
            about=self._about,
        )
        return replace(self.follow, wish=wish, history_due=history_due(wish))

    def dropped(self, follow_id: int) -> Iterator[Testimony]:
        for kind, papers in self._dropped.items():
            yield from ((follow_id, paper, kind) for paper in sorted(papers & self._stored.keys()))

    def added(self, follow_id: int) -> Iterator[Testimony]:
        for kind, papers in self._added.items():
            yield from ((follow_id, paper, kind) for paper in sorted(papers))

    @property
    def theirs(self) -> set[str]:
        return self._added[Evidence.KNOWN] | self._added[Evidence.CONFIRMED]


def save(tx: Tx, edits: Iterable[FollowEdit]) -> list[Follow]:
    """Write them all, and queue again the held-back papers that they may bear on.

    A follow with an id below zero is new. The statements are few, since other writers wait.
    """
    changed = [edit for edit in edits if edit.changed]
    new = [edit for edit in changed if edit.follow.id < 0]
    old = [edit for edit in changed if edit.follow.id >= 0]
    rewritten = [edit.edited() for edit in old]
    follows.rewrite_many(tx, rewritten)
    saved = rewritten + follows.add_many(tx, [edit.edited() for edit in new])
    both = list(zip(old + new, saved, strict=True))
    follows.exchange_evidence(
        tx,
        dropped=[row for edit, follow in both for row in edit.dropped(follow.id)],
        added=[row for edit, follow in both for row in edit.added(follow.id)],
    )
    taught = {edit.follow.id: edit for edit in old if edit.judge_again}
    for follow_id, held_back in matches.papers_with(tx, taught, HELD_BACK).items():
        matches.requeue(tx, follow_id, None, taught[follow_id].judge_again)
        for paper in taught[follow_id].theirs & held_back:
            matches.requeue(tx, follow_id, paper, HELD_BACK)
    return saved
