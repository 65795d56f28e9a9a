"""A digest as a headline and cards, for any platform."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from itertools import groupby
from zoneinfo import ZoneInfo

from bot.authors.names import parse_name
from bot.digests import cards
from bot.digests.entries import Entry
from bot.digests.selection import Digest
from bot.messages import Button, Call, Card, Line, Span, Tone, line, note
from bot.revisions.compare import publication, withdrawal_reason
from bot.schedules import spoken_day
from bot.text.folding import clip, plural
from storage.records import ChangeKind, Destination

QUIET_PER_CARD = 8  # so that a card always fits one message, and no id is split from its title

_TONES = {
    ChangeKind.NEW: Tone.NEW,
    ChangeKind.REVISED: Tone.REVISED,
    ChangeKind.PUBLISHED: Tone.REVISED,
    ChangeKind.WITHDRAWN: Tone.WARNING,
}


def headline(digest: Digest, now: datetime, zone: str, listed: date | None = None) -> str:
    """`listed` is the day of the newest listing behind it, which is named if it is not today."""
    kinds = Counter(entry.kind for entry in digest.by_people)
    counts = [f"{count:,} {kind}" for kind, count in kinds.items()]
    if on_topics := len(digest.by_topics) + digest.more_topic_papers:
        counts.append(f"{on_topics:,} on your topics")
    if digest.questions:
        counts.append(plural(len(digest.questions), "question"))
    parts = [spoken_day(now, zone), ", ".join(counts)]
    if listed and listed < now.astimezone(ZoneInfo(zone)).date():
        parts.append(f"listed up to {spoken_day(datetime.combine(listed, time(), UTC), 'UTC')}")
    return " · ".join(parts)


def lay_out(digest: Digest, destination: Destination) -> list[Card]:
    full = destination.layout == "full"
    laid: list[Card] = []
    for kind, entries in groupby(digest.by_people, lambda entry: entry.kind):
        laid += _section(kind.upper(), list(entries), full)
    laid += _section("TOPICS", digest.by_topics, full)
    laid += map(_question, digest.questions)
    return [*laid, *_closing(digest)]


def _section(heading: str, entries: Sequence[Entry], full: bool) -> list[Card]:
    laid = [_entry(entry, full) for entry in entries if not entry.quiet]
    quiet = [entry for entry in entries if entry.quiet]
    for start in range(0, len(quiet), QUIET_PER_CARD):
        some = quiet[start : start + QUIET_PER_CARD]
        listed = cards.joined(map(_quiet, some), "; ")
        card = note(line("Also updated (same title, authors and abstract): ", *listed))
        laid.append(replace(card, papers=tuple(entry.paper.id for entry in some)))
    return [replace(laid[0], heading=heading), *laid[1:]] if laid else []


def _quiet(entry: Entry) -> Line:
    paper = entry.paper
    follows = ", ".join(claim.follow.title for claim in entry.claims)
    return line(
        f"{cards.title_of(paper, 100)} ",
        Span(f"{paper.id}v{paper.version}", url=paper.url),
        f" ({clip(follows, 120)})",
    )


def _entry(entry: Entry, full: bool) -> Card:
    paper = entry.paper
    lines = [_authors(entry), cards.joined(_account(entry))]
    if entry.kind is ChangeKind.NEW:
        if full:
            lines.append(cards.gist_line(paper))
        lines.append(_congratulations(entry))
    buttons = cards.reading_buttons(paper)
    if entry.from_version:
        buttons = [cards.diff_button(paper, entry.from_version), *cards.pdf_buttons(paper)]
    return cards.paper_card(
        paper,
        lines if full else [cards.joined(lines)],
        buttons if full else (),
        detail=_versions(entry),
        tone=_TONES[entry.kind],
    )


def _versions(entry: Entry) -> str:
    return f"v{entry.from_version} → v{entry.paper.version}" if entry.from_version else ""


def _authors(entry: Entry) -> Line:
    """The author list, then whatever else is behind the entry that the list does not show."""
    authors = cards.names_on(entry.paper)
    marked: list[int] = []
    behind: list[str] = []
    for claim in entry.claims:
        wish = claim.follow.wish
        found = [] if claim.is_topic else cards.positions(authors, parse_name(wish.name))[:3]
        marked += found
        if wish.label or not found:
            behind.append(claim.follow.title)
        if wish.group:
            behind.append(wish.group)
    because = ", ".join(dict.fromkeys(behind))
    return cards.joined(
        [
            cards.byline(authors, marked),
            line(Span(f"for {because}", italic=True)) if because else "",
        ]
    )


def _account(entry: Entry) -> list[str]:
    paper = entry.paper
    if entry.kind is ChangeKind.WITHDRAWN:
        reason = clip(withdrawal_reason(paper), cards.MAX_SENTENCE)
        return [f"withdrawn: {reason}" if reason else "withdrawn"]
    if entry.kind is ChangeKind.PUBLISHED:
        return [f"published: {clip(publication(paper), cards.MAX_SENTENCE)}"]
    if entry.kind is ChangeKind.NEW:
        return []
    if entry.revision is None:
        return ["the earlier version could not be fetched, so what changed is not known"]
    return entry.revision.account() or ["same title, authors and abstract"]


def _congratulations(entry: Entry) -> Line:
    members = {c.follow.wish.member: c.follow.title for c in entry.people if c.follow.wish.member}
    mentions = [line(Span(name, mention=member)) for member, name in members.items()]
    return line("Congratulations, ", *cards.joined(mentions, ", "), "!") if members else ()


def _question(entry: Entry) -> Card:
    follow, verdict = entry.claims[0]
    paper = entry.paper
    facts = [*paper.categories[:1], verdict.reason, *_account(entry)]
    card = cards.paper_card(
        paper,
        [_authors(entry), cards.joined(facts)],
        cards.answer_buttons(follow.title, paper),
        detail=_versions(entry) or str(entry.kind),
        tone=Tone.QUESTION,
    )
    return replace(card, heading=f"IS THIS YOUR {clip(follow.title, 100).upper()}?")


def _closing(digest: Digest) -> Iterator[Card]:
    counts, buttons = [], []
    if digest.more_topic_papers:
        counts.append(f"{plural(digest.more_topic_papers, 'more paper')} on your topics")
        buttons.append(Button("More on topics", Call.of("review", topics=True), primary=True))
    if digest.more_questions:
        counts.append(f"{plural(digest.more_questions, 'more paper')} that may be theirs")
    if digest.skipped:
        counts.append(f"{plural(digest.skipped, 'paper')} skipped as by a namesake")
    if digest.more_questions or digest.skipped:
        buttons.append(Button("Review", Call("review"), primary=True))
    if counts:
        yield note(f"Not shown: {'; '.join(counts)}.", buttons=buttons)
