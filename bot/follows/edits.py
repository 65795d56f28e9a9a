"""The changes to single follows that a draft gathers, and writing them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from bot.follows.keys import comparable
from bot.text.folding import clip, one_line
from storage.database import Tx
from storage.follows import follows, matches
from storage.records import About, Evidence, Follow, FollowKind, HistoryDue, Outcome, Wish

HELD_BACK = (Outcome.UNASKED, Outcome.SKIPPED)
MAX_BIOGRAPHY = 4000  # characters
MAX_ITEM = 300  # characters of a position, a grant, a degree or an award
MAX_ITEMS = 50


def history_due(wish: Wish) -> HistoryDue:
    needs_evidence = wish.kind is FollowKind.AUTHOR and not wish.anyone
    return HistoryDue.IN_BATCH if needs_evidence else HistoryDue.NO


def cleaned_about(about: About) -> About:
    """Put each part on one line, and clip it to what a card can show."""
    lists = (about.grants, about.education, about.awards)
    return About(
        clip(one_line(about.position), MAX_ITEM),
        clip(one_line(about.biography), MAX_BIOGRAPHY),
        *(tuple(clip(one_line(item), MAX_ITEM) for item in its[:MAX_ITEMS]) for its in lists),
    )


def _updated(old: About, new: About) -> About:
    """Replace the sections that the newer profile has, and keep the others."""
    return About._make(newer or older for older, newer in zip(old, new, strict=True))


class FollowEdit:
    """What one command adds to one follow. An import may name the same person on every row."""

    def __init__(self, follow: Follow, evidence: Mapping[str, Evidence]) -> None:
        self.follow = follow
        self.changed = False
        self.judge_again = False
        self.joins_group = follow.id < 0 and bool(follow.wish.group)
        self._stored = evidence
        self._evidence = dict(evidence)
        self._publications = dict.fromkeys(follow.wish.publications)
        self._coauthors = dict(follow.wish.coauthors)
        self._interests = dict.fromkeys(follow.wish.interests)
        self._about = follow.wish.about
        self.added: set[tuple[str, Evidence]] = set()
        self.dropped: set[tuple[str, Evidence]] = set()

    def has_new_evidence(self, wish: Wish) -> bool:
        """Whether the wish confirms, rejects or gives a paper that the follow lacks as such."""
        return any(
            self._evidence.get(paper) not in enough
            for listed, enough in (
                (set(wish.known) - set(wish.rejected), (Evidence.KNOWN, Evidence.CONFIRMED)),
                (wish.confirmed, (Evidence.CONFIRMED,)),
                (wish.rejected, (Evidence.REJECTED,)),
            )
            for paper in listed
        )

    def has_profile(self, wish: Wish) -> bool:
        """Whether the follow already has everything on the wish's profile page."""
        return (
            self._publications.keys() >= set(wish.publications)
            and self._coauthors.items() >= dict(wish.coauthors).items()
            and self._interests.keys() >= set(wish.interests)
            and self._about == _updated(self._about, wish.about)
        )

    def merge(self, wish: Wish, options: Wish) -> None:
        """Add the wish's papers and profile. `options` has the follow's other fields."""
        if options.anyone != self.follow.wish.anyone or self.has_new_evidence(wish):
            self.judge_again = True
        if options.group != self.follow.wish.group:
            self.joins_group = True
        for kind, contrary, listed in (
            (Evidence.KNOWN, Evidence.REJECTED, wish.known),
            (Evidence.CONFIRMED, Evidence.REJECTED, wish.confirmed),
            (Evidence.REJECTED, Evidence.CONFIRMED, wish.rejected),
        ):
            for paper in listed:
                if paper in self._stored:
                    self.dropped.add((paper, contrary))
                self.added.discard((paper, contrary))
                self.added.add((paper, kind))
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


def save(tx: Tx, edits: Iterable[FollowEdit]) -> list[Follow]:
    """Write the edits, and queue again the held-back papers that new evidence may settle.

    A follow with an id below zero is new. Rows are written in bulk, since other writers wait.
    """
    changed = [edit for edit in edits if edit.changed]
    new = [edit for edit in changed if edit.follow.id < 0]
    old = [edit for edit in changed if edit.follow.id >= 0]
    rewritten = [edit.edited() for edit in old]
    follows.rewrite(tx, rewritten)
    saved = rewritten + follows.add_many(tx, [edit.edited() for edit in new])
    both = list(zip(old + new, saved, strict=True))
    follows.exchange_evidence(
        tx,
        dropped=[(follow.id, *row) for edit, follow in both for row in sorted(edit.dropped)],
        added=[(follow.id, *row) for edit, follow in both for row in sorted(edit.added)],
    )
    to_judge = {edit.follow.id for edit in old if edit.judge_again}
    # Writing with a new member is evidence about each of the others.
    if joined := {comparable(follow.wish.group) for edit, follow in both if edit.joins_group}:
        everyone = follows.of(tx, saved[0].destination)
        to_judge |= {f.id for f in everyone if comparable(f.wish.group) in joined}
    for follow_id in matches.papers_with(tx, to_judge, HELD_BACK):
        matches.requeue(tx, follow_id, None, HELD_BACK)
    return saved
