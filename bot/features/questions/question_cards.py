"""Cards that ask "is this them?", and how a posted card changes once someone has said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from bot.authors.names import parse_name
from bot.delivery import notices
from bot.delivery.buttons import SAVED
from bot.digests.entry_cards import your
from bot.identity.answers import Doubt
from bot.messages import Button, Call, Card, Line, Purpose, Span, Tone, line
from bot.papers import cards
from bot.text.folding import clip, in_series
from storage.addresses import channel_of
from storage.database import Tx
from storage.features import questions
from storage.follows import matches
from storage.outbox import requests
from storage.records import Evidence, Follow, Outcome, Paper

ANSWER = "answer"  # the command behind the buttons of a private message
MOST_NAMED = 5  # followed people in one question

_COMMANDS = {Evidence.CONFIRMED: "confirm", Evidence.REJECTED: "reject"}


@dataclass(frozen=True)
class Question:
    """Whether a paper is by these followed people.

    A press in a `private` message comes from outside the channel, so its calls give follows' ids.
    """

    people: Sequence[Follow]
    paper_id: str
    private: bool = False

    def call(self, said: Evidence, undo: bool = False) -> Call:
        if self.private:
            numbers = " ".join(str(person.id) for person in self.people)
            return Call.of(
                ANSWER, follows=numbers, id=self.paper_id, say=_COMMANDS[said], undo=undo
            )
        names = "; ".join(person.title for person in self.people)
        return Call.of(_COMMANDS[said], name=names, id=self.paper_id, undo=undo)

    def buttons(self) -> tuple[Button, Button]:
        yes, no = ("Yes, all", "None of them") if self.people[1:] else ("Yes", "Someone else")
        return (
            Button(yes, self.call(Evidence.CONFIRMED), primary=True),
            Button(no, self.call(Evidence.REJECTED), primary=True),
        )

    def buttons_for_each(self) -> tuple[Button, ...]:
        """Return a yes for each person, if the question is about several."""
        each = (replace(self, people=[person]) for person in self.people if self.people[1:])
        return tuple(Button(f"Yes: {clip(q.whom, 40)}", q.call(Evidence.CONFIRMED)) for q in each)

    @property
    def names(self) -> list[str]:
        return [clip(person.title, cards.MAX_AUTHOR) for person in self.people]

    @property
    def whom(self) -> str:
        return in_series(self.names)

    def is_answered_by(self, call: Call) -> bool:
        if call.command == ANSWER:
            return any(str(person.id) in call.text("follows").split() for person in self.people)
        named = f"; {call.text('name')}; " if call.command in _COMMANDS.values() else ""
        return not self.private and any(f"; {person.title}; " in named for person in self.people)


def question_card(doubt: Doubt, paper: Paper, private: bool = False) -> Card:
    question = Question(doubt.people[:MOST_NAMED], paper.id, private)
    authors = cards.names_on(paper)
    names = (parse_name(person.wish.name) for person in question.people)
    marked = [place for name in names for place in cards.positions(authors, name)[:2]]
    asked = f"Skipped for {question.whom}" if doubt.skipped else f"Is this your {question.whom}?"
    rows = [
        cards.byline(authors, marked),
        cards.gist_line(paper),
        line(f"{asked} · {doubt.reason}"),
    ]
    card = cards.paper_card(paper, rows, question.buttons(), tone=Tone.QUESTION)
    return replace(card, more=question.buttons_for_each())


def show_answer(tx: Tx, question: Question, said: Evidence | None, now: datetime) -> None:
    """Rewrite the messages that asked, or that showed the paper as theirs. None is an undo."""
    address, paper_id = question.people[0].destination, question.paper_id
    ids = {person.id for person in question.people}
    its = matches.of_paper(tx, address, paper_id)
    posted = any(match.follow_id in ids and match.outcome is Outcome.POSTED for match in its)
    change = partial(_answered, tx, replace(question, private=False), said, posted)
    notices.edit_paper(tx, address, paper_id, change, now)
    if (carrier := questions.carrier_of(tx, address, paper_id)) not in (None, address):
        # One private message covers all of a person's channels, and is stored with the first.
        change = partial(_answered, tx, replace(question, private=True), said, False)
        notices.edit_paper(tx, carrier, paper_id, change, now)


def _answered(tx: Tx, question: Question, said: Evidence | None, posted: bool, card: Card) -> Card:
    """Show the answer on a card that asked, or that was `posted` as surely theirs."""

    def call_of(button: Button) -> Call:
        call = button.call or Call("")
        if call.command != SAVED:
            return call
        where = (question.people[0].destination, call.text("token"))
        return Call.decode(requests.saved_action(tx, *where))

    own = [button for button in card.buttons if question.is_answered_by(call_of(button))]
    earlier = {(Purpose.ANSWER, name) for name in question.names}
    rows = [row for row in card.lines if earlier.isdisjoint((s.purpose, s.about) for s in row)]
    if card.papers != (question.paper_id,) or not (own or posted):
        return card
    if said is Evidence.REJECTED or (said and own):
        rows += [_answer_line(name, said) for name in question.names]
    if not own:
        return replace(card, lines=tuple(rows))

    question = replace(question, private=call_of(own[0]).command == ANSWER)
    undo = [Button("Undo", question.call(said, undo=True))] if said else []
    if card.tone is Tone.QUESTION:
        more = () if said else question.buttons_for_each()
        return replace(
            card, lines=tuple(rows), buttons=tuple(undo or question.buttons()), more=more
        )
    whose = your(question.whom, confirmed=said is Evidence.CONFIRMED)
    rows = [
        tuple(whose if (s.purpose, s.about) == (Purpose.WHOSE, whose.about) else s for s in row)
        for row in rows
    ]
    kept = [button for button in card.buttons if button not in own]
    no = Button(f"Not {clip(question.whom, 40)}" if kept else "Not them", primary=True)
    buttons = [*kept, *(undo or [replace(no, call=question.call(Evidence.REJECTED))])]
    return replace(card, lines=tuple(rows), buttons=tuple(buttons))


def _answer_line(name: str, said: Evidence) -> Line:
    words = "Confirmed: by your" if said is Evidence.CONFIRMED else "A namesake: not by your"
    return line(Span(f"{words} {name}.", bold=True, purpose=Purpose.ANSWER, about=name))


def place(address: str) -> Span:
    """Return a span that the platform shows as the channel's name."""
    return Span(address, channel=channel_of(address))
