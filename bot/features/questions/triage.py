"""Which doubts are worth a question. The others are only listed in `review`."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.digests.preferences import QUESTIONS
from bot.identity import answers, earlier_papers
from bot.identity.answers import Doubt
from bot.papers.name_frequencies import IndexFrequencies
from storage.database import Tx
from storage.papers import papers
from storage.records import Destination, Follow

RECENT = timedelta(days=30)


@dataclass
class Triage:
    """A destination's doubts, by what would settle them."""

    questions: list[Doubt] = field(default_factory=list)
    same_team: list[Doubt] = field(default_factory=list)  # as one of the questions
    need_a_choice: list[Doubt] = field(default_factory=list)  # of whom the name means
    old: list[Doubt] = field(default_factory=list)
    far_fetched: list[Doubt] = field(default_factory=list)  # a loose spelling, and no tie
    posted: list[Doubt] = field(default_factory=list)  # as "probably"
    skipped: list[Doubt] = field(default_factory=list)


def triage(
    tx: Tx,
    destination: Destination,
    now: datetime,
    users: Collection[str] | None = None,
    person: Follow | None = None,
) -> Triage:
    """Sort the doubts, each kind newest first. `users` and `person` narrow them."""
    doubts = answers.doubts(tx, destination.address, users, person)
    undecided = earlier_papers.undecided(tx, destination.address) if doubts else ()
    several = {each.id for each in undecided if (each.history_people or 0) > 1}
    found, recent = Triage(), []
    stored = papers.latest(tx, [doubt.paper_id for doubt in doubts if not doubt.skipped])
    for doubt in doubts:
        if doubt.skipped:
            found.skipped.append(doubt)
        elif doubt.shown and QUESTIONS.of(destination) != "here":  # there, a digest asked it
            found.posted.append(doubt)
        elif not doubt.debut or doubt.debut < (now - RECENT).date():
            found.old.append(doubt)
        elif all(each.id in several for each in doubt.people):
            found.need_a_choice.append(doubt)
        elif all(answers.is_far_fetched(tx, p, stored[doubt.paper_id]) for p in doubt.people):
            found.far_fetched.append(doubt)
        else:
            recent.append(doubt)
    # A team's question is its oldest, so that its next paper raises no new one.
    oldest = sorted(recent, key=lambda doubt: (not doubt.shown, doubt.debut, doubt.paper_id))
    firsts = answers.first_of_each_team(
        ((stored[doubt.paper_id], doubt.people) for doubt in oldest), IndexFrequencies(tx)
    )
    for doubt in recent:
        (found.questions if doubt.paper_id in firsts else found.same_team).append(doubt)
    return found
