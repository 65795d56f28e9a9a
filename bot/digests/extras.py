"""What features add to a digest: papers that no change on arXiv brought, in a section of their own.

A feature queues ids with `storage.extras.queue`, and renders those that wait when it is asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bot.messages import Card, Line
from storage.records import Outcome, Paper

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
