"""Changes to one follow, gathered in memory so that they are written together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from bot.text.folding import clip, one_line
from storage import follows, matches
from storage.database import Tx
from storage.records import About, Evidence, Follow, FollowKind, HistoryDue, Outcome, Wish

HELD_BACK = (Outcome.UNASKED, Outcome.SKIPPED)
MAX_BIOGRAPHY = 4000  # characters
MAX_ITEM = 300  # characters of a position, a grant, a degree or an award
MAX_ITEMS = 50


def history_due(wish: Wish) -> HistoryDue:
    needs_evidence = wish.kind is FollowKind.AUTHOR and not wish.anyone
    return HistoryDue.IN_BATCH if needs_evidence else HistoryDue.NO


def listed_papers(wish: Wish) -> Iterator[tuple[Evidence, Evidence, Sequence[str]]]:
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

    def __init__(self, tx: Tx, follow: Follow) -> None:
        self.follow = follow
        self.changed = False
        self._tx = tx
        self._publications = dict.fromkeys(follow.wish.publications)
        self._coauthors = dict(follow.wish.coauthors)
        self._interests = dict.fromkeys(follow.wish.interests)
        self._about = follow.wish.about
        self._added: dict[Evidence, set[str]] = defaultdict(set)
        self._dropped: dict[Evidence, set[str]] = defaultdict(set)
        self._judge_again: set[Outcome] = set()

    @cached_property
    def _evidence(self) -> dict[str, Evidence]:
        return follows.evidence_of(self._tx, [self.follow.id])[self.follow.id]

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
            self._judge_again.update(HELD_BACK if options.anyone else [Outcome.UNASKED])
        for kind, contrary, listed in listed_papers(wish):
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

    def save(self) -> Follow:
        """Write it all, and queue again the held-back papers that it may bear on."""
        if not self.changed:
            return self.follow
        tx, follow_id = self._tx, self.follow.id
        for kind, dropped in self._dropped.items():
            follows.drop_evidence(tx, follow_id, [kind], dropped)
        for kind, added in self._added.items():
            follows.add_evidence(tx, follow_id, kind, added)
        if self._judge_again:
            matches.requeue(tx, follow_id, None, self._judge_again)
            theirs = self._added[Evidence.KNOWN] | self._added[Evidence.CONFIRMED]
            for paper in theirs & matches.papers_of(tx, follow_id):
                matches.requeue(tx, follow_id, paper, HELD_BACK)
        wish = replace(
            self.follow.wish,
            publications=tuple(self._publications),
            coauthors=tuple(self._coauthors.items()),
            interests=tuple(self._interests),
            about=self._about,
        )
        follows.rewrite(tx, follow_id, wish, history_due(wish))
        return replace(self.follow, wish=wish, history_due=history_due(wish))
