"""`settings --lab GROUP`: which entries of a digest are the lab's good news."""

from collections.abc import Iterable

from bot.authors.namesakes import Decision
from bot.digests.entries import Entry
from bot.errors import BadInput
from bot.features.lab import LAB
from bot.follows.following import groups_of, in_group
from bot.papers.revisions.venues import accepted_at
from bot.text.folding import clip
from storage.database import Tx
from storage.follows import follows
from storage.records import ChangeKind, Destination, Follow, FollowKind


def members_of(everyone: Iterable[Follow], group: str) -> list[Follow]:
    return in_group([f for f in everyone if f.wish.kind is FollowKind.AUTHOR], group)


def lab_named(tx: Tx, address: str, typed: str) -> str:
    """Return the group as the list spells it, or "" for no lab."""
    everyone = follows.of(tx, address)
    if members := members_of(everyone, typed):
        return members[0].wish.group
    if typed.lower() in ("none", "off", "no"):
        return ""
    known = clip(", ".join(groups_of(everyone)), 400)
    advice = (
        f"The groups are: {known}. Or give none, for no lab."
        if known
        else "To make one, follow or import its members with the option “group”."
    )
    raise BadInput(f"There is no group “{typed}” here. {advice}")


def celebrated(destination: Destination, entry: Entry) -> list[Follow]:
    """Return the lab's members who surely wrote it, if it is new or newly accepted."""
    lab = LAB.of(destination)
    sure = (match.follow for match in entry.people if match.verdict.decision is Decision.SURE)
    members = members_of(sure, lab) if lab else []
    return members if members and _is_good_news(entry, destination) else []


def _is_good_news(entry: Entry, destination: Destination) -> bool:
    paper = entry.paper
    if paper.withdrawn or entry.kind is ChangeKind.NEW:
        return not paper.withdrawn
    if entry.kind is ChangeKind.PUBLISHED:
        return not accepted_at(paper.comments)  # or the acceptance was the news
    if entry.kind is not ChangeKind.REVISED:
        return False
    if entry.revision:
        return bool(entry.revision.venue or entry.revision.distinction)
    # arXiv did not give the earlier version in time, and old news beats a missed acceptance.
    # With revisions off it was never asked for, so any revision could repeat the news.
    return destination.revisions != "none" and bool(accepted_at(paper.comments, paper.journal_ref))
