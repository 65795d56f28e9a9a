"""Which doubts are worth a question. The others are only listed in `review`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.authors.names import parse_name
from bot.authors.namesakes import AuthoredPaper, work_of
from bot.authors.namesakes.ties import CoauthorCircle
from bot.digests.preferences import QUESTIONS
from bot.identity import answers, earlier_papers
from bot.identity.answers import Doubt
from bot.papers.name_frequencies import IndexFrequencies
from storage.database import Tx
from storage.papers import papers
from storage.records import Destination

RECENT = timedelta(days=30)

_ONE_TEAM = 1.0  # the strength of a tie through which an answer carries to another paper


@dataclass
class Triage:
    """A destination's doubts, by what would settle them."""

    questions: list[Doubt] = field(default_factory=list)
    same_team: list[Doubt] = field(default_factory=list)  # as one of the questions
    need_a_choice: list[Doubt] = field(default_factory=list)  # of whom the name means
    old: list[Doubt] = field(default_factory=list)
    posted: list[Doubt] = field(default_factory=list)  # as "probably"
    skipped: list[Doubt] = field(default_factory=list)


def triage(
    tx: Tx, destination: Destination, now: datetime, users: Collection[str] | None = None
) -> Triage:
    """Sort the doubts, each kind newest first. With `users`, only for the follows they added."""
    doubts = answers.doubts(tx, destination.address, users)
    undecided = earlier_papers.undecided(tx, destination.address) if doubts else ()
    several = {person.id for person in undecided if (person.history_people or 0) > 1}
    found, recent = Triage(), []
    for doubt in doubts:
        if doubt.skipped:
            found.skipped.append(doubt)
        elif doubt.shown and QUESTIONS.of(destination) != "here":  # there, a digest asked it
            found.posted.append(doubt)
        elif not doubt.debut or doubt.debut < (now - RECENT).date():
            found.old.append(doubt)
        elif all(person.id in several for person in doubt.people):
            found.need_a_choice.append(doubt)
        else:
            recent.append(doubt)
    firsts = _first_of_each_team(tx, recent)
    for doubt in recent:
        (found.questions if doubt.paper_id in firsts else found.same_team).append(doubt)
    return found


def _first_of_each_team(tx: Tx, doubts: Sequence[Doubt]) -> set[str]:
    """Return the oldest paper of each team, so that its next one raises no new question."""
    stored = papers.latest(tx, [doubt.paper_id for doubt in doubts])
    frequencies = IndexFrequencies(tx)
    asked: dict[int, list[AuthoredPaper]] = defaultdict(list)
    for doubt in sorted(doubts, key=lambda doubt: (doubt.debut, doubt.paper_id)):
        work = work_of(stored[doubt.paper_id])
        for person in doubt.people:
            circle = CoauthorCircle(parse_name(person.wish.name), work, frequencies)
            if not any(circle.is_tied(other, _ONE_TEAM) for other in asked[person.id]):
                asked[person.id].append(work)
    return {work.id for its in asked.values() for work in its}
