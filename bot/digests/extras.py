"""What features add to a digest: papers that no change on arXiv brought, in a section of their own.

A feature queues ids with `storage.outbox.extras.queue`, and renders those that wait.
"""

import logging
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bot import registry
from bot.messages import Card, Line
from storage.database import Tx
from storage.outbox import extras
from storage.records import Destination, Outcome, Paper

log = logging.getLogger(__name__)

MOST = 20  # of one kind in a digest; the rest are counted


@dataclass(frozen=True)
class Extra:
    """One such paper, rendered."""

    paper: Paper
    card: Card
    line: Card
    remark: Line  # where the paper has an entry anyway, that gains this in place of a second one
    fields: dict[str, Any]  # for JSON. Such an entry gains those that it lacks


class Section(NamedTuple):
    """A feature's answer."""

    heading: str
    noun: str  # for counts: "citing paper"
    command: str  # lists those that were only counted
    extras: Sequence[Extra]  # best first. A waiting paper that is left out is taken off the queue


@dataclass
class Extras:
    """All that features add to one digest."""

    own: list[Extra] = field(default_factory=list)  # with an entry of their own
    joined: dict[str, Extra] = field(default_factory=dict)  # to an entry of the same paper, by id
    sections: dict[str, Section] = field(default_factory=dict)  # of each of `own`, by its id
    counted: list[tuple[Section, int]] = field(default_factory=list)
    outcomes: dict[str, dict[str, Outcome | None]] = field(default_factory=dict)  # by kind and id
    failed: tuple[list[str], Exception] | None = None  # the digest goes without, and they wait


def gather(tx: Tx, destination: Destination, entered: Container[str], with_held: bool) -> Extras:
    """`entered` holds the papers that the digest has entries for."""
    found, waiting = Extras(), extras.waiting(tx, destination.address, with_held)
    for kind, ids in waiting.items():
        try:
            section = registry.citations().section(tx, destination, ids)
        except Exception as error:
            log.warning("Entries of the kind %s fail the digest", kind, exc_info=True)
            found.failed = ids, error
            continue
        outcomes = found.outcomes[kind] = dict.fromkeys(ids)
        taken = 0
        for extra in section.extras:
            id = extra.paper.id
            if id in found.sections or id in found.joined:
                del outcomes[id]  # another kind has it, so this one waits for the next digest
            elif id in entered:
                found.joined[id], outcomes[id] = extra, Outcome.POSTED
            elif (taken := taken + 1) <= MOST:
                found.own.append(extra)
                found.sections[id], outcomes[id] = section, Outcome.POSTED
            else:
                outcomes[id] = Outcome.COUNTED
        if taken > MOST:
            found.counted.append((section, taken - MOST))
    return found


def settle(tx: Tx, address: str, found: Extras, digest_id: int | None) -> None:
    """In the transaction that freezes their messages."""
    for kind, outcomes in found.outcomes.items():
        for outcome in set(outcomes.values()):
            ids = [id for id, its in outcomes.items() if its is outcome]
            if outcome:
                extras.settle(tx, address, kind, ids, outcome, digest_id)
            else:
                extras.withdraw(tx, address, kind, ids)
