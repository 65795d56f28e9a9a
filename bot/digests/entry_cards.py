"""A digest's entry in its two forms: a card of its own, or one line."""

from dataclasses import replace

from bot.authors.names import parse_name
from bot.digests.entries import Entry, Section
from bot.messages import Button, Call, Card, Line, Purpose, Span, Tone, line
from bot.papers import cards
from bot.papers.revisions.compare import publication, withdrawal_reason
from bot.papers.revisions.venues import accepted_at
from bot.text.folding import clip, first_of
from storage.paper_ids import is_arxiv
from storage.records import ChangeKind

LINE_TITLE = 160
MOST_NAMED = 3  # followed people on a line
MOST_IN_BOLD = 8

_TONES = {
    ChangeKind.NEW: Tone.NEW,
    ChangeKind.REVISED: Tone.REVISED,
    ChangeKind.PUBLISHED: Tone.REVISED,
    ChangeKind.WITHDRAWN: Tone.WARNING,
}


def in_full(entry: Entry, compact: bool) -> Card:
    if entry.section is Section.QUESTIONS:
        return _with_citation(entry, _question(entry))
    paper, detail = entry.paper, _versions(entry)
    gist = () if compact or entry.kind is not ChangeKind.NEW else cards.gist_line(paper)
    if entry.citing and not entry.matches:
        rows, detail = [_first_authors(entry), entry.citing.remark, gist], entry.citing.venue
    elif entry.kind is ChangeKind.NEW:
        rows = [_authors(entry), gist, _congratulations(entry)]
    else:
        rows = [cards.joined([_whose(entry), *_what_changed(entry)]), _congratulations(entry)]
    card = cards.paper_card(
        paper,
        [cards.joined(rows)] if compact else rows,
        _reject_buttons(entry),
        detail=detail,
        tone=_TONES[entry.kind] if entry.people else Tone.PLAIN,
    )
    if not compact:
        # Slack's menu holds five calls, so a revision offers its changes in place of its abstract.
        first = cards.diff_button(paper, entry.from_version) if entry.from_version else None
        card = replace(card, more=tuple(cards.menu(paper, first)))
    return _with_citation(entry, card)


def in_one_line(entry: Entry) -> Card:
    if entry.section is Section.QUESTIONS:
        return in_full(entry, compact=False)  # a line would not be enough to answer by
    paper = entry.paper
    title = Span(cards.title_of(paper, LINE_TITLE), url=paper.url)
    changed = "; ".join(_what_changed(entry))
    if entry.kind is ChangeKind.REVISED:
        changed = f"v{paper.version}: {changed}" if changed else f"v{paper.version}"
    if entry.citing and not entry.matches:
        whose = entry.citing.remark
    else:
        whose = cards.joined([_et_al(entry), _whose(entry)])
    row = cards.joined([line(title), whose, changed, _congratulations(entry), paper.id])
    card = Card(lines=(row,), buttons=tuple(_reject_buttons(entry)), papers=(paper.id,))
    return _with_citation(entry, card)


def _with_citation(entry: Entry, card: Card) -> Card:
    """Add what a followed paper cites, so that it needs no second entry among the citations."""
    if entry.citing and entry.matches:
        return replace(card, lines=(*card.lines, entry.citing.remark))
    return card


def _question(entry: Entry) -> Card:
    follow, verdict = entry.matches[0]
    paper = entry.paper
    facts = [*paper.categories[:1], verdict.reason, *_what_changed(entry)]
    card = cards.paper_card(
        paper,
        [_byline(entry), cards.joined(facts)],
        cards.answer_buttons(follow.title, paper),
        detail=_versions(entry) or str(entry.kind),
        tone=Tone.QUESTION,
    )
    return replace(card, heading=f"IS THIS YOUR {clip(follow.title, 100).upper()}?")


def _versions(entry: Entry) -> str:
    return f"v{entry.from_version} → v{entry.paper.version}" if entry.from_version else ""


def _italic(text: str) -> Line:
    return line(Span(clip(text, cards.MAX_SENTENCE), italic=True)) if text else ()


def _followed(entry: Entry) -> str:
    titles = list(dict.fromkeys(clip(m.follow.title, cards.MAX_AUTHOR) for m in entry.people))
    return first_of(titles, MOST_NAMED, ", ")


def _whose(entry: Entry) -> Line:
    """Say why the paper is in the digest: its followed authors, or a pick's reason."""
    if not entry.people:
        return _italic(entry.reason)
    if entry.sure:
        return line(Span(_followed(entry), bold=True))
    return line(your(_followed(entry), confirmed=False))


def your(people: str, *, confirmed: bool) -> Span:
    """Say whose a doubtful paper is. An answer rewrites this span in the posted card."""
    text = f"your {people}" if confirmed else f"probably your {people}"
    return Span(clip(text, cards.MAX_SENTENCE), italic=True, purpose=Purpose.WHOSE, about=people)


def _et_al(entry: Entry) -> str:
    """Name the first author of a pick that only a category brought, as a listing would."""
    if entry.people or entry.phrases or entry.likeness:
        return ""
    names = cards.names_on(entry.paper)
    return clip(names[0].display, cards.MAX_AUTHOR) + " et al." * (len(names) > 1) if names else ""


def _first_authors(entry: Entry) -> Line:
    return cards.byline(cards.names_on(entry.paper), whole_up_to=4)


def _authors(entry: Entry) -> Line:
    if not entry.people:
        return cards.joined([_first_authors(entry), _whose(entry)])
    return cards.joined([_byline(entry), _venue(entry), () if entry.sure else _whose(entry)])


def _venue(entry: Entry) -> str:
    """Return the journal of a paper from outside arXiv, which has no category to show."""
    return "" if is_arxiv(entry.paper.id) else clip(entry.paper.journal_ref, cards.MAX_AUTHOR)


def _byline(entry: Entry) -> Line:
    """List the authors with the followed ones in bold, then the follows' labels and groups."""
    authors = cards.names_on(entry.paper)
    marked: list[int] = []
    behind: list[str] = []
    for follow, _ in entry.people:
        found = cards.positions(authors, parse_name(follow.wish.name))[:3]
        marked += found
        if follow.wish.label or not found:
            behind.append(follow.title)
        if follow.wish.group:
            behind.append(follow.wish.group)
    because = ", ".join(dict.fromkeys(behind))
    shown = cards.byline(authors, marked[:MOST_IN_BOLD])
    return cards.joined([shown, _italic(because and f"for {because}")])


def _what_changed(entry: Entry) -> list[str]:
    """Say what changed. Empty for a new paper, and where the earlier version could not be had."""
    paper = entry.paper
    if entry.kind is ChangeKind.WITHDRAWN:
        reason = clip(withdrawal_reason(paper), cards.MAX_SENTENCE)
        return [f"withdrawn: {reason}" if reason else "withdrawn"]
    if entry.kind is ChangeKind.PUBLISHED:
        where = publication(paper).removesuffix(f" · {paper.id}")  # which its title has already
        return [f"published: {clip(where, cards.MAX_SENTENCE)}"]
    if entry.revision:
        return entry.revision.summary()
    uncompared = entry.celebrated and entry.kind is ChangeKind.REVISED
    venue = uncompared and accepted_at(paper.comments, paper.journal_ref)
    return [f"accepted at {venue}"] if venue else []


def _congratulations(entry: Entry) -> Line:
    """Congratulate the lab, and members on their own new paper if it is surely theirs."""
    people = list(entry.celebrated)
    if entry.kind is ChangeKind.NEW and entry.sure:
        people += [match.follow for match in entry.people if match.follow.wish.member]
    members = {f.wish.member: clip(f.title, cards.MAX_AUTHOR) for f in people if f.wish.member}
    others = [clip(f.title, cards.MAX_AUTHOR) for f in people if not f.wish.member]
    names = [line(Span(name, mention=member)) for member, name in members.items()]
    names += map(line, others[:MOST_NAMED])
    if len(others) > MOST_NAMED:
        names.append(line(f"{len(others) - MOST_NAMED} more"))
    listed = cards.joined([cards.joined(names[:-1], ", "), *names[-1:]], " and ")
    return line("Congratulations, ", *listed, "!") if names else ()


def _reject_buttons(entry: Entry) -> list[Button]:
    doubts = entry.doubts[:MOST_NAMED]
    return [
        Button(
            f"Not {clip(follow.title, 40)}" if len(doubts) > 1 else "Not them",
            Call.of("reject", name=follow.title, id=entry.paper.id),
            primary=True,
        )
        for follow, _ in doubts
    ]
