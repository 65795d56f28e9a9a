"""Channels with a past, and what their members type, drawn at random."""

import random
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

from benchmarks.timing import workload
from benchmarks.timing.stores import PER_DAY, stored_id
from bot.commands.arguments import MAX_IDS
from bot.commands.catalog import COMMANDS
from bot.features.reading_group.queueing import MOST_QUEUED
from bot.follows.following import MAX_IN_CHANNEL
from bot.text.folding import words
from storage.features import likes, reading_groups
from storage.features.likes import MOST_PER_MEMBER, Like
from storage.follows import follows
from storage.outbox import digests
from storage.records import Evidence
from storage.sql import batches

PICKS = 20  # papers in each past digest
COMMON = 100  # a fifth of the names and words are drawn from so many of the very commonest
TOPICS = ("topic --in cs.CL", "topic diffusion models", "topic dark matter --in astro-ph")


class Scale(NamedTuple):
    name: str
    target: int  # in ms
    people: int
    posted: int
    liked: int
    queued: int
    ids: int  # in one command


SMALL = Scale("a small list", 100, 30, 2500, 50, 10, 1)
# With room for what the commands add.
FULL = Scale(
    "the limits", 250, MAX_IN_CHANNEL - 50, 10_000, MOST_PER_MEMBER, MOST_QUEUED - 10, MAX_IDS
)


@cache
def _papers_by_name():
    found = defaultdict(list)
    for number, row in enumerate(workload.originals()):
        for name in row["authors"]:
            found[name].append(number)
    return found


@cache
def _titles():
    return [[w for w in words(row["title"]) if len(w) > 3] for row in workload.originals()]


@cache
def _common_words():
    return [word for word, _ in Counter(w for t in _titles() for w in t).most_common(COMMON)]


@cache
def _people(stored):
    """Those with a stored paper, the most published first."""
    ranked = workload.people(min(stored, len(workload.originals()))).most_common()
    return [name for name, _ in ranked if name in _papers_by_name()]


def own_title(number):
    """The start of one real title and the end of another."""
    rows = workload.originals()
    lap, at = divmod(number, len(rows))
    first, second = (words(rows[n % len(rows)]["title"]) for n in (at, at + 1 + lap))
    return " ".join(first[:5] + second[-5:]).capitalize()


class Channel:
    def __init__(self, address, scale, stored, seed):
        self.address, self.scale, self._stored = address, scale, stored
        self._draw = draw = random.Random(seed)
        people = _people(stored)
        common = draw.sample(people[:COMMON], min(scale.people // 5, COMMON // 2))
        self._followed = common + draw.sample(people[COMMON:], scale.people - len(common))
        self._common = common

    def give_a_past(self, database, changes):
        """Follows who each have a known paper, digests, likes and a reading queue."""
        address, scale = self.address, self.scale
        workload.subscribe(database, {address: self._followed})
        with database.transaction(write=True) as tx:
            for follow in follows.of(tx, address):
                known = stored_id(_papers_by_name()[follow.wish.name][0])
                follows.add_evidence(tx, follow.id, Evidence.KNOWN, [known])
            shown = self._draw.sample(changes, scale.posted)
            for age, some in enumerate(batches(shown, PICKS)):
                digests.add(tx, address, some, [], datetime.now(UTC) - timedelta(days=age))
            likes.add(tx, address, [Like("", change.paper_id) for change in shown[: scale.liked]])
            for change in shown[-scale.queued :]:
                reading_groups.enqueue(tx, address, change.paper_id, "")

    def round(self):
        """Every command, as (row, text). What one of them adds, a later one takes away."""
        draw, (paper, other) = self._draw, self._ids(2).split()
        new, topic, person = self._new_name(), self._phrase(2), self._ours()
        theirs = stored_id(draw.choice(_papers_by_name()[person]) % self._stored)
        title = own_title(draw.randrange(PER_DAY))
        given = {
            "follow": new,
            "topic": f"{topic} --in cs.LG",
            "unfollow": f"{new}; {topic}",
            "import": "",
            "paper": self._ids(self.scale.ids),
            "paper, by title": title,
            "author": self.name(),
            "author, followed": self._ours(),
            "search": self._phrase(),
            "search, misspelt": self._phrase(2)[1:],
            "bibtex": self._ids(self.scale.ids),
            "confirm": f"{person} {theirs}",
            "reject": f"{person} {theirs}",
            "review, names": "--names",
            "digest": "--preview",
            "history, words": self._phrase(),
            "report": self._ours(),
            "citations": self._ours(),
            "link": self._ours(),
            "ask": f"{other} What is new?",
            "resume": "--yes",
            "pause": "--yes",
            "forget": "",
        }
        given |= dict.fromkeys(("queue", "vote", "present", "read"), paper)
        given |= {name: self._ids(1) for name in ("diff", "why", "like", "similar")}
        typed = []
        for name, command in COMMANDS.items():
            if name not in given:
                typed.append((name, command.example))
            rows = (row for row in given if row.partition(",")[0] == name)
            typed += [(row, f"{name} {given[row]}".strip()) for row in rows]
        return [
            *typed,
            ("reject", f"reject {person} {theirs} --undo"),
            ("confirm", f"confirm {person} {theirs}"),
            ("queue, shown", "queue"),
            ("guess, a name", self.name()),
            ("guess, a title", title),
            ("guess, a subject", f"any papers on {self._phrase()}"),
            ("guess, a request", f"what has {self._ours()} written lately"),
        ]

    def name(self):
        people = _people(self._stored)
        return self._draw.choice(people[:COMMON] if self._draw.random() < 0.2 else people)

    def _new_name(self):
        return next(name for name in iter(self.name, None) if name not in self._followed)

    def _ours(self):
        return self._draw.choice(self._common if self._draw.random() < 0.2 else self._followed)

    def _ids(self, count):
        return " ".join(map(stored_id, self._draw.sample(range(self._stored), count)))

    def _phrase(self, least=1):
        draw = self._draw
        title = next(t for t in iter(lambda: draw.choice(_titles()), None) if len(t) > 3)
        pool = _common_words() if draw.random() < 0.2 else title
        return " ".join(draw.sample(pool, draw.randint(least, 3)))
