"""Fit the weight of a co-author's co-author, on namesakes made up from real listings.

python -m benchmarks.identity_bridges [FILE]

The identity set has no index to search. Here two people with uncommon names and one surname are
given one name. Each is known from their first papers, and the later papers of both are judged if
they share no co-author with those.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from benchmarks.common_names import read_days
from benchmarks.fit_identity import regress, signals
from benchmarks.identity_frequencies import MemoryFrequencies
from bot.authors.namesakes import KnownPerson, work_of
from bot.authors.namesakes.rarity import COMMON, commonness
from tests.support import DATA

KNOWN = 2  # papers


class EarlierPapers(MemoryFrequencies):
    """Joins co-authors through the papers before `until`, except those of the two `merged`."""

    def __init__(self, works):
        super().__init__(works)
        self.until, self.merged, self.by_author = "", set(), defaultdict(list)
        for work in works:
            for key in work.full_names:
                self.by_author[key].append(work)

    def papers_joining(self, these, those):
        found = (work for key in these for work in self.by_author[key] if work.id < self.until)
        return [w for w in found if w.full_names & {*those} and not w.full_names & self.merged]


def examples(index):
    """Yield the signals of each later paper, and whether it is the person's."""
    names = {a.name.key: a.name for its in index.by_author.values() for a in its[0].authors}
    rare = (n for key, n in sorted(names.items()) if index.by_author[key][KNOWN:])
    rare = [name for name in rare if commonness(name, index) < COMMON]
    for _, family in groupby(rare, key=lambda name: name.surname):
        for name, other in pairwise(family):
            known, index.merged = index.by_author[name.key][:KNOWN], {name.key, other.key}
            for author in (name, other):
                for work in index.by_author[author.key][KNOWN:]:
                    index.until = work.id
                    authors = (
                        a._replace(name=name) if a.name == author else a for a in work.authors
                    )
                    work = replace(work, authors=tuple(authors))
                    found = signals(KnownPerson(name, known), work, index)
                    if found and not found.circle.people:
                        yield found, author is name


def main(path=DATA / "taste/papers.jsonl.gz"):
    papers = sorted((p for day in read_days(path).values() for p in day), key=lambda p: p.id)
    seen, theirs = zip(*examples(EarlierPapers([work_of(p) for p in papers])), strict=True)
    x, y = np.array([(1, e.subject, e.senior, e.bridge) for e in seen]), np.array(theirs)
    for whose, its in (("Theirs", x[y]), ("Others'", x[~y])):
        print(f"{whose}: {len(its)} papers, {np.mean(its[:, -1] > 0):.3f} with a bridge")
    print(f"Weight: {regress(x, y)[-1]:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
