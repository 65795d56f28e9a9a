"""A digest's entry in its three forms: a card of its own, one line, or a link on a shared line."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.names import parse_name
from bot.digests.entries import Entry, Section
from bot.messages import Button, Call, Card, Line, Purpose, Span, Tone, line
from bot.papers import cards
from bot.papers.revisions.compare import publication, withdrawal_reason
from bot.papers.revisions.venues import accepted_at
from bot.text.folding import clip, first_of
from storage.paper_ids import is_arxiv
from storage.records import ChangeKind, Follow
from storage.sql import batches

LINE_TITLE = 160
LINK_TITLE = 48
LINKS_ON_A_LINE = 6  # two choices for each fill a card's menu in Slack
MOST_NAMED = 3  # followed people on a line
MOST_IN_BOLD = 8
MOST_INSTITUTIONS = 3
MOST_CHOICES = 5
MAX_LABEL = 75

_TONES = {
    ChangeKind.NEW: Tone.NEW,
    ChangeKind.REVISED: Tone.REVISED,
    ChangeKind.PUBLISHED: Tone.REVISED,
    ChangeKind.WITHDRAWN: Tone.WARNING,
}


def has_gist(entry: Entry, compact: bool) -> bool:
    """Whether its full card says what the paper found."""
    return not compact and entry.kind is ChangeKind.NEW and entry.section is not Section.QUESTIONS


def in_full(entry: Entry, compact: bool) -> Card:
    if entry.section is Section.QUESTIONS:
        return _with_citation(entry, _question(entry))
    paper, detail = entry.paper, _versions(entry)
    gist: Line = ()
    if has_gist(entry, compact):
        gist = cards.summary_line(entry.summary) or cards.gist_line(paper)
    if entry.citing and not entry.matches:
        if context := entry.citing.fields.get("context"):
            gist = line(f"“{context}”")
        who = cards.joined([_first_authors(entry), _institutions(entry)])
        rows, detail = [who, entry.citing.remark, gist], entry.citing.venue
    elif entry.kind is ChangeKind.NEW:
        rows = [cards.joined([_authors(entry), _institutions(entry)]), gist]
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
        # Slack's menu holds five calls, so a reason or a comparison displaces the last.
        code = [Button("Code", url=entry.code)] if entry.code else []
        own = [*_choices(entry), *cards.reading_buttons(paper), *code]
        calls = [button for button in own if button.call][:MOST_CHOICES]
        calls += [cards.ask_button(paper)] * entry.askable
        card = replace(card, more=(*calls, *(button for button in own if button.url)))
    return _with_citation(entry, card)


def in_one_line(entry: Entry, compact: bool = False) -> Card:
    if entry.section is Section.QUESTIONS:
        return in_full(entry, compact=False)  # a line would not be enough to answer by
    paper = entry.paper
    title = Span(cards.title_of(paper, LINE_TITLE), url=paper.url)
    changed = "; ".join(_what_changed(entry))
    if entry.kind is ChangeKind.REVISED:
        changed = f"v{paper.version}: {changed}" if changed else f"v{paper.version}"
    cites = entry.citing.remark if entry.citing and not entry.matches else ()
    where = "" if entry.people or changed or cites else _institutions(entry)
    row = cards.joined(
        [line(title), _whose(entry), where, cites, changed, _congratulations(entry), paper.id]
    )
    card = Card(
        lines=(row,),
        buttons=tuple(_reject_buttons(entry)),
        more=() if compact else tuple(_choices(entry)),
        papers=(paper.id,),
    )
    return _with_citation(entry, card)


def as_links(entries: Sequence[Entry], compact: bool) -> list[Card]:
    """Put minor revisions on a shared line, with a menu to like or queue each."""
    made: list[Card] = []
    for some in batches(entries, LINKS_ON_A_LINE):
        links, choices, remarks = [], [], []
        for entry in some:
            paper, title = entry.paper, cards.title_of(entry.paper, LINK_TITLE)
            links.append(line(Span(title, url=paper.url), f" ({paper.id}v{paper.version})"))
            for button in () if compact else cards.first_feature_buttons(paper):
                choices.append(replace(button, label=f"{button.label}: {title}"))
            remarks += [line(f"{paper.id} ", *entry.citing.remark)] if entry.citing else []
        ids = tuple(entry.paper.id for entry in some)
        heading = "" if made else "MINOR REVISIONS"
        rows = (cards.joined(links), *remarks)
        made.append(Card(lines=rows, heading=heading, more=tuple(choices), papers=ids))
    return made


def _choices(entry: Entry) -> list[Button]:
    """Return what every entry's menu offers: the features' buttons, its changes and its reason."""
    paper = entry.paper
    choices = cards.feature_buttons(paper)
    if entry.from_version:
        choices.append(cards.diff_button(paper, entry.from_version))
    if entry.section is Section.PICKS:
        choices.append(Button(clip(f"Why: {entry.reason}", MAX_LABEL), Call.of("why", id=paper.id)))
    return choices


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
    """Name the paper's followed authors, or else give its authors' surnames."""
    if not entry.people:
        return line(cards.surnames(cards.names_on(entry.paper)))
    if entry.sure:
        return line(Span(_followed(entry), bold=True))
    return line(your(_followed(entry), confirmed=False))


def your(people: str, *, confirmed: bool) -> Span:
    """Say whose a doubtful paper is. An answer rewrites this span in the posted card."""
    text = f"your {people}" if confirmed else f"probably your {people}"
    return Span(clip(text, cards.MAX_SENTENCE), italic=True, purpose=Purpose.WHOSE, about=people)


def _first_authors(entry: Entry) -> Line:
    return cards.byline(cards.names_on(entry.paper), whole_up_to=4)


def _authors(entry: Entry) -> Line:
    if not entry.people:
        return _first_authors(entry)
    doubt = () if entry.sure else _whose(entry)
    names = cards.joined([_congratulations(entry), _byline(entry, _congratulated(entry))], " ")
    return cards.joined([names, _venue(entry), doubt])


def _institutions(entry: Entry) -> str:
    names = [clip(name, cards.MAX_AUTHOR) for name in entry.institutions]
    return first_of(names, MOST_INSTITUTIONS, ", ")


def _venue(entry: Entry) -> str:
    """Return the journal of a paper from outside arXiv, which has no category to show."""
    return "" if is_arxiv(entry.paper.id) else clip(entry.paper.journal_ref, cards.MAX_AUTHOR)


def _byline(entry: Entry, named: Sequence[Follow] = ()) -> Line:
    """List the authors with the followed ones in bold, then the follows' labels and groups.

    Those who were `named` just before are left out.
    """
    authors = cards.names_on(entry.paper)
    for follow in named:
        for position in cards.positions(authors, parse_name(follow.wish.name))[:1]:
            del authors[position]
    marked: list[int] = []
    behind: list[str] = []
    for follow in (match.follow for match in entry.people if match.follow not in named):
        found = cards.positions(authors, parse_name(follow.wish.name))[:3]
        marked += found
        if follow.wish.label or not found:
            behind.append(follow.title)
        if follow.wish.group:
            behind.append(follow.wish.group)
    because = ", ".join(dict.fromkeys(behind))
    shown = cards.byline(authors, marked[:MOST_IN_BOLD])
    shown = line("With ", *shown) if named and shown else shown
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


def _congratulated(entry: Entry) -> list[Follow]:
    """Return the lab's people, and members if it is surely their own new paper."""
    people = list(entry.celebrated)
    if entry.kind is ChangeKind.NEW and entry.sure:
        people += [
            m.follow for m in entry.people if m.follow.wish.member and m.follow not in people
        ]
    return people


def _congratulations(entry: Entry) -> Line:
    people = _congratulated(entry)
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
