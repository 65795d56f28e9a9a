"""What a reading group sees: its queue, and the paper for a meeting."""

from collections.abc import Sequence
from dataclasses import replace

from bot.base.schedules import spoken
from bot.features.reading_group.timetable import Step, time_of
from bot.messages import Button, Call, Card, Line, Purpose, Span, line, note
from bot.papers import cards
from bot.text.folding import plural
from storage.database import Tx
from storage.features import reading_groups
from storage.features.reading_groups import MeetingPlan, QueuedPaper
from storage.paper_ids import shown
from storage.records import Destination, Paper

PER_PAGE = 10  # what one message holds, with long titles
LINE_TITLE = 140

SHOWN = 3


def vote_button(paper: Paper) -> Button:
    return Button("Vote", Call.of("vote", id=paper.id))


def present_button(paper: Paper) -> Button:
    return Button("I'll present", Call.of("present", id=paper.id))


def quoted(paper: Paper) -> str:
    return f"“{cards.title_of(paper, 80)}”"


def presenter_of(reading: QueuedPaper) -> Span:
    return Span(f"@{reading.presenter_name or reading.presenter}", mention=reading.presenter or "")


def chosen_first(queue: Sequence[QueuedPaper], group: MeetingPlan) -> list[QueuedPaper]:
    return sorted(queue, key=lambda reading: reading.paper.id != group.paper_id)


def row(reading: QueuedPaper, group: MeetingPlan, reader: str | None = None) -> Card:
    """Show a queued paper. Without a `reader` it is for the channel, and mentions nobody."""
    paper, presenter = reading.paper, reading.presenter
    is_chosen, has_voted = paper.id == group.paper_id, reader in reading.voters
    presented: Line | str = ""
    if presenter and reader is not None:
        presented = line(presenter_of(reading), " presents")
    elif presenter:
        presented = f"{reading.presenter_name or 'someone'} presents"
    facts = [
        line(Span(cards.title_of(paper, LINE_TITLE), url=paper.url)),
        line(Span("chosen" if is_chosen else plural(len(reading.voters), "vote"), bold=True)),
        "you voted" if has_voted and not is_chosen else "",
        presented,
        "withdrawn" if paper.withdrawn else "",
        shown(paper.id),
    ]
    undo = Button("Take back vote", Call.of("vote", id=paper.id, undo=True))
    abstract = cards.reading_buttons(paper)[:1]
    return Card(
        lines=(cards.joined(facts),),
        buttons=() if is_chosen else (undo if has_voted else vote_button(paper),),
        more=(*abstract,) if presenter else (present_button(paper), *abstract),
        papers=(paper.id,),
    )


def next_meeting(group: MeetingPlan) -> str:
    """Say when the group next meets and voting closes. Empty if it does not meet."""
    if not group.meets_at:
        return ""
    meeting = f"Next meeting: {spoken(group.meets_at, group.timezone)}."
    if group.paper_id or group.step == Step.READ:
        return meeting
    # A queue that was empty the day before gets a last chance.
    closing = time_of(Step.REMINDER if group.step == Step.REMINDER else Step.WINNER, group)
    return f"{meeting} Voting closes {spoken(closing, group.timezone)}."


def chosen_card(reading: QueuedPaper, *remarks: Line) -> Card:
    """Show the meeting's paper. The last line names the presenter, and pings them."""
    paper = reading.paper
    said, offered = _presenter_line(reading)
    card = cards.paper_card(paper, [cards.byline(cards.names_on(paper)), *remarks, said], offered)
    return replace(card, heading="WE READ", more=tuple(cards.reading_buttons(paper)))


def with_presenter(card: Card, reading: QueuedPaper) -> Card:
    """Rewrite the last line of a meeting's card to say who presents. Leave other cards alone."""
    if not any(span.purpose is Purpose.PRESENTER for row in card.lines for span in row):
        return card
    said, offered = _presenter_line(reading)
    return replace(card, lines=(*card.lines[:-1], said), buttons=offered)


def _presenter_line(reading: QueuedPaper) -> tuple[Line, tuple[Button, ...]]:
    if reading.presenter:
        return line(presenter_of(reading), Span(" presents.", purpose=Purpose.PRESENTER)), ()
    nobody = Span("Nobody has offered to present yet.", purpose=Purpose.PRESENTER)
    return line(nobody), (present_button(reading.paper),)


def why_it_won(queue: Sequence[QueuedPaper]) -> str:
    winner, *others = queue
    votes = plural(len(winner.voters), "vote")
    tied = [other for other in others if len(other.voters) == len(winner.voters)]
    if not others:
        return "It is the only paper in the queue."
    if not tied:
        return f"It won with {votes}. The others stay in the queue, with their votes."
    why = "has a presenter" if winner.presenter and not tied[0].presenter else "was queued first"
    if not winner.voters:
        return f"Nobody voted, and this one {why}."
    rivals = quoted(tied[0].paper) if len(tied) == 1 else f"{len(tied)} others"
    return f"It tied with {rivals} at {votes}, and {why}. The others keep their votes."


def home(tx: Tx, destination: Destination, user: str | None = None) -> list[Card]:
    queue = reading_groups.queue_of(tx, destination.address)
    group = reading_groups.group_of(tx, destination.address)
    if not (queue or group.meets_at):
        return []
    opening = note(
        f"{plural(len(queue), 'paper')} in the reading queue. {next_meeting(group)}".strip(),
        buttons=[Button("Whole queue", Call("queue"))] if len(queue) > SHOWN else [],
    )
    first = chosen_first(queue, group)[:SHOWN]
    return [opening, *(row(each, group, user) for each in first)]
