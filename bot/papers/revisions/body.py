"""What changed in a paper's body, going by the outlines of two versions.

A part is known by its contents, so a new name, number or place is no change.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from bot.papers.pages.outline import Outline, Part
from bot.text.folding import clip, first_of, in_series, plural, words

SHORTEST_PAPER = 50  # words; a page with fewer only wraps a PDF, or failed to convert
SHORTEST_SECTION = 25  # words
LONG_SECTION = 100  # words, which make its coming or going substantial
NEW_SECTION = 0.7  # the share of a section's phrases that the other version lacks
MUCH_TEXT = 0.2  # the share of new or cut text that is substantial by itself
LITTLE_TEXT = 0.02
SAME_PART = 0.4  # the share of their hashes that two versions of a table or theorem have in common
MOST_PARTS = 300  # tables or theorems, which are compared each with each

_FORMALITY = re.compile(
    r"(?i)acknowledg|funding|(?:conflicts?|declarations?) of|competing interest|declarations?$"
    r"|authors?\W*s? contribution|(?:data|code) availability|checklist"
)


@dataclass(frozen=True, slots=True)
class BodyChange:
    """Parts that are gone are the old version's, and all others the new one's."""

    new_text: float  # a share of the new version
    cut_text: float = 0  # by how much it is shorter, as a share of the old one
    sections_added: tuple[Part, ...] = ()
    sections_removed: tuple[Part, ...] = ()
    sections_edited: tuple[tuple[Part, float], ...] = ()  # with their share of the new text
    tables_changed: tuple[Part, ...] = ()
    tables_added: tuple[Part, ...] = ()
    tables_removed: tuple[Part, ...] = ()
    theorems_added: tuple[Part, ...] = ()
    theorems_removed: tuple[Part, ...] = ()
    more_references: int = 0
    same_converter: bool = True

    @property
    def substantial(self) -> bool:
        sections = self.sections_added + self.sections_removed
        tables = self.tables_changed + self.tables_added + self.tables_removed
        return (
            bool(tables or self.theorems_added or self.theorems_removed)
            or any(section.size >= LONG_SECTION for section in sections)
            or max(self.new_text, self.cut_text) >= MUCH_TEXT
        )

    def account(self) -> list[str]:
        """Describe the changes in at most three short phrases, biggest first."""
        phrases = []
        if self.sections_added:
            phrases.append(f"new {_sections(self.sections_added)}")
        if self.tables_changed:
            phrases.append(f"numbers changed in {_labels(self.tables_changed, 'table')}")
        for parts, noun in ((self.theorems_added, "theorem"), (self.tables_added, "table")):
            if parts:
                phrases.append(f"{_labels(parts, noun)} added")
        if self.sections_removed:
            phrases.append(f"dropped {_sections(self.sections_removed)}")
        for parts, noun in ((self.theorems_removed, "theorem"), (self.tables_removed, "table")):
            if parts:
                phrases.append(f"{_labels(parts, noun)} dropped")
        amount = self.amount()
        if not phrases:
            places = [f" in {_name(part)}" for part, share in self.sections_edited if share > 0.5]
            phrases = [amount or "text barely changed"]
            if places and self.new_text >= LITTLE_TEXT:
                phrases = [f"{amount}, mostly{places[0]}"]
            if self.more_references > 0:
                phrases.append(f"{plural(self.more_references, 'reference')} added")
            return phrases
        return phrases[:2] + ([amount] if amount else phrases[2:3])

    def amount(self) -> str:
        """Say how much of the text changed, unless it is little."""
        if self.cut_text >= max(self.new_text, MUCH_TEXT / 2):
            shorter = f"{self.cut_text:.0%} shorter"
            new = f" with {self.new_text:.0%} new text" if self.new_text >= LITTLE_TEXT else ""
            return shorter + new
        return f"{self.new_text:.0%} new text" if self.new_text >= LITTLE_TEXT else ""

    def as_json(self) -> dict[str, Any]:
        return {
            "substantial": self.substantial,
            "sections_added": [part.title for part in self.sections_added],
            "sections_removed": [part.title for part in self.sections_removed],
            "tables_changed": [part.label for part in self.tables_changed],
            "tables_added": [part.label for part in self.tables_added],
            "tables_removed": [part.label for part in self.tables_removed],
            "theorems_added": [part.label for part in self.theorems_added],
            "theorems_removed": [part.label for part in self.theorems_removed],
            "new_text": round(self.new_text, 2),
        }


def _name(section: Part) -> str:
    return f"“{clip(section.title, 50)}”"


def _sections(parts: Sequence[Part]) -> str:
    names = [_name(part) for part in sorted(parts, key=lambda part: -part.size)]
    listed = first_of(names, 2, ", ") if names[2:] else in_series(names)
    return f"section{'s' * (len(parts) > 1)} {listed}"


def _labels(parts: Sequence[Part], noun: str) -> str:
    return plural(len(parts), noun) if parts[2:] else in_series(part.label for part in parts)


def compare_bodies(old: Outline, new: Outline) -> BodyChange | None:
    """Return what changed, or None if the pages cannot tell."""
    old_size, new_size = (sum(part.size for part in one.sections) for one in (old, new))
    shorter, longer = (old, new) if old_size < new_size else (new, old)
    lopsided = min(old_size, new_size) < (1 - MUCH_TEXT) * max(old_size, new_size)
    # A conversion that gives up halfway loses the later sections and the references with them.
    broke_off = lopsided and longer.references and not shorter.references
    if broke_off or min(old_size, new_size) < SHORTEST_PAPER:
        return None
    fresh, gone = _unshared(new, old), _unshared(old, new)
    added = tuple(_only_in(new.sections, fresh, old.sections, gone))
    removed = tuple(_only_in(old.sections, gone, new.sections, fresh))
    changed, tables_added = _new_numbers(new.tables, old.tables)
    new_text = sum(fresh) / new_size
    if old.converter != new.converter:
        # Converters differ in the text and environments that they lose, so only a whole titled
        # section or a table that both made out is safe to report.
        in_sections = sum(part.size for part in added) / new_size
        safe = BodyChange(min(new_text, in_sections), 0, added, removed, same_converter=False)
        safe = replace(safe, tables_changed=changed)
        alike = max(new_text, sum(gone) / old_size) < LITTLE_TEXT and not tables_added
        return safe if safe.substantial or alike else None
    return BodyChange(
        new_text=new_text,
        cut_text=max(0, 1 - new_size / old_size),
        sections_added=added,
        sections_removed=removed,
        sections_edited=tuple(
            (part, count / sum(fresh))
            for part, count in _top_sections(new.sections, fresh)
            if count >= SHORTEST_SECTION
        ),
        tables_changed=changed,
        tables_added=tables_added,
        tables_removed=_new_numbers(old.tables, new.tables)[1],
        theorems_added=_new_theorems(new.theorems, old.theorems),
        theorems_removed=_new_theorems(old.theorems, new.theorems),
        more_references=len(new.references) - len(old.references) if old.references else 0,
    )


def _unshared(ours: Outline, theirs: Outline) -> list[float]:
    """Estimate for each of our sections how many of its words are nowhere in their text."""
    known = {phrase for part in theirs.sections for phrase in part.words}
    counts = []
    for part in ours.sections:
        sample = [phrase not in known for phrase in part.words if phrase < theirs.ceiling]
        counts.append(part.size * sum(sample) / len(sample) if sample else 0)
    return counts


def _wholes(sections: Sequence[Part], unshared: Sequence[float]) -> Iterator[tuple[Part, float]]:
    """Yield each section with its subsections counted in, and how many of its words differ."""
    for start, part in enumerate(sections):
        later = range(start + 1, len(sections))
        inner = takewhile(lambda n, top=part: sections[n].depth > top.depth > 0, later)  # type: ignore[misc]
        span = [start, *inner]
        size = sum(sections[n].size for n in span)
        yield replace(part, size=size), sum(unshared[n] for n in span)


def _top_sections(sections: Sequence[Part], unshared: Sequence[float]) -> list[tuple[Part, float]]:
    return [(p, n) for p, n in _wholes(sections, unshared) if p.depth == 1 and _is_news(p)]


def _is_news(section: Part) -> bool:
    return bool(section.title) and not _FORMALITY.search(section.title)


def _only_in(
    ours: Sequence[Part], unshared: Sequence[float], theirs: Sequence[Part], lost: Sequence[float]
) -> Iterator[Part]:
    """Yield our sections whose text and title they both lack, but not the subsections of those."""
    titles = {tuple(words(part.title)) for part in theirs}
    within = 0  # the depth of the section that is being passed over
    for part, count in _wholes(ours, unshared):
        if within and part.depth > within:
            continue
        is_new = count >= NEW_SECTION * part.size and tuple(words(part.title)) not in titles
        within = part.depth if part.title and (is_new or not _is_news(part)) else 0
        if is_new and _is_news(part) and part.size >= SHORTEST_SECTION:
            yield part


def _likeness(one: Sequence[int], other: Sequence[int]) -> float:
    return 2 * len(set(one).intersection(other)) / (len({*one}) + len({*other}) or 1)


def _new_numbers(
    ours: Sequence[Part], theirs: Sequence[Part]
) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
    """Return our tables that hold numbers which they lack: those that they have, and the rest."""
    surplus = Counter(number for table in ours for number in table.numbers)
    surplus -= Counter(number for table in theirs for number in table.numbers)
    scores = [
        (_likeness(a.words, b.words) + _likeness(a.numbers, b.numbers), i, j)
        for i, a in enumerate(ours)
        for j, b in enumerate(theirs)
        if a.label and b.label
    ]
    pairs: dict[int, int] = {}
    for score, i, j in sorted(scores, reverse=True):
        if score >= SAME_PART and i not in pairs and j not in pairs.values():
            pairs[i] = j
    changed, added = [], []
    for i, table in enumerate(ours):
        before = Counter(theirs[pairs[i]].numbers if i in pairs else ())
        fresh = ((Counter(table.numbers) - before) & surplus).total()
        if i in pairs and fresh:
            changed.append(table)
        elif table.label and fresh > len(table.numbers) / 2:
            added.append(table)
    return tuple(changed), tuple(added)


def _new_theorems(ours: Sequence[Part], theirs: Sequence[Part]) -> tuple[Part, ...]:
    """Return as many of our theorems as we have more, the least like theirs.

    Going by likeness alone would take a change of notation for a new theorem.
    """
    likeness = {
        part: max((_likeness(part.words, other.words) for other in theirs), default=0)
        for part in ours
    }
    more = sorted(likeness, key=likeness.__getitem__)[: max(0, len(ours) - len(theirs))]
    return tuple(part for part in ours if part in more and likeness[part] < 2 * SAME_PART)
