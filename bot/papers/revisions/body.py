"""What changed in a paper's body, going by the outlines of two versions.

A part is known by its contents, so a new name, number or place is no change.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from bot.papers.pages.outline import Outline, Part
from bot.text.folding import clip, first_of, in_series, plural, words

SHORTEST_PAPER = 50  # words; a page with fewer only wraps a PDF, or failed to convert
SHORTEST_SECTION = 25  # words
LONG_SECTION = 100  # words, which make its coming or going substantial
NEW_SECTION = 0.65  # the share of a section's phrases that the other version lacks
MUCH_TEXT = 0.2  # the share of new or cut text that is substantial by itself
LITTLE_TEXT = 0.02
MANY_FIGURES = 2  # one alone is often only an illustration
# How much two versions of a part have in common, at least.
SAME_TITLE = 0.6
SAME_STATEMENT = 0.8
SAME_TABLE = 0.6  # the share of its words, plus that of its numbers
MOST_PARTS = 500  # tables, theorems or figures, which are compared each with each

_FORMALITY = re.compile(
    r"(?i)acknowledg|funding|(?:conflicts?|declarations?) of|competing interest|declarations?$"
    r"|authors?\W*s? contribution|(?:data|code) availability|checklist|ethics statement"
)
_CONTAINER = re.compile(r"(?i)appendi(?:x|ces)|supplementa(?:ry|l)(?: materials?| information)?")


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
    theorems_edited: tuple[Part, ...] = ()  # perhaps only in notation, so no more than slight
    figures_added: tuple[Part, ...] = ()
    more_references: int = 0
    same_converter: bool = True

    @property
    def substantial(self) -> bool:
        sections = self.sections_added + self.sections_removed
        tables = self.tables_changed + self.tables_added + self.tables_removed
        return (
            bool(tables or self.theorems_added or self.theorems_removed)
            or len(self.figures_added) >= MANY_FIGURES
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
        for parts, noun in (
            (self.theorems_added, "theorem"),
            (self.tables_added, "table"),
            (self.figures_added, "figure"),
        ):
            if parts:
                phrases.append(f"{_labels(parts, noun)} added")
        if self.sections_removed:
            phrases.append(f"dropped {_sections(self.sections_removed)}")
        for parts, noun in ((self.theorems_removed, "theorem"), (self.tables_removed, "table")):
            if parts:
                phrases.append(f"{_labels(parts, noun)} dropped")
        amount = self.amount()
        if phrases:
            return phrases[:2] + ([amount] if amount else phrases[2:3])
        most = [part for part, share in self.sections_edited if share > 0.5]
        if most and self.new_text >= LITTLE_TEXT:
            amount += f", mostly in {_name(most[0])}"
        if self.theorems_edited:
            phrases.append(f"{_labels(self.theorems_edited, 'theorem')} edited")
        if self.more_references > 0:
            phrases.append(f"{plural(self.more_references, 'reference')} added")
        return [amount, *phrases] if amount else [*phrases, "text barely changed"]

    def amount(self) -> str:
        """Say how much of the text changed, unless it is little."""
        if self.cut_text >= max(self.new_text, MUCH_TEXT / 2):
            shorter = f"{self.cut_text:.0%} shorter"
            new = f" with {self.new_text:.0%} new text" if self.new_text >= LITTLE_TEXT else ""
            return shorter + new
        least = "" if self.same_converter else "at least "  # only new sections were counted
        return f"{least}{self.new_text:.0%} new text" if self.new_text >= LITTLE_TEXT else ""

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
            "figures_added": [part.label for part in self.figures_added],
            "new_text": round(self.new_text, 2),
        }


def _name(section: Part) -> str:
    return f"“{clip(section.title, 50)}”"


def _sections(parts: Sequence[Part]) -> str:
    names = list(dict.fromkeys(map(_name, sorted(parts, key=lambda part: -part.size))))
    listed = first_of(names, 2, ", ") if names[2:] else in_series(names)
    return f"section{'s' * (len(names) > 1)} {listed}"


def _labels(parts: Sequence[Part], noun: str) -> str:
    return plural(len(parts), noun) if parts[2:] else in_series(part.label for part in parts)


def compare_bodies(old: Outline, new: Outline) -> BodyChange | None:
    """Return what changed, or None if the pages cannot tell."""
    old_size, new_size = _size(old.sections), _size(new.sections)
    most_parts = max(max(map(len, (one.tables, one.theorems, one.figures))) for one in (old, new))
    if min(old_size, new_size) < SHORTEST_PAPER or most_parts > MOST_PARTS:
        return None
    fresh, gone = _unshared(new, old), _unshared(old, new)
    if _breaks_off(old, new, fresh) or _breaks_off(new, old, gone):
        return None
    added = tuple(_only_in(new.sections, fresh, old.sections))
    removed = tuple(_only_in(old.sections, gone, new.sections))
    changed, tables_added = _new_numbers(new.tables, old.tables)
    new_text = sum(fresh) / new_size
    if _program(old) != _program(new):
        # Converters differ in the text and environments that they lose, so only a whole titled
        # section, or a table that both made out, is safe to report.
        safe = BodyChange(min(new_text, _size(added) / new_size), 0, added, removed)
        safe = replace(safe, tables_changed=changed, same_converter=False)
        alike = max(new_text, sum(gone) / old_size) < LITTLE_TEXT and not tables_added
        return safe if safe.substantial or alike else None
    theorems_added, theorems_edited = _new_statements(new.theorems, old.theorems)
    return BodyChange(
        new_text=new_text,
        cut_text=max(0, 1 - new_size / old_size),
        sections_added=added,
        sections_removed=removed,
        sections_edited=tuple(
            (part, count / sum(fresh))
            for part, count in _wholes(new.sections, fresh)
            if part.depth == 1 and _is_news(part) and count >= SHORTEST_SECTION
            if part not in added
        ),
        tables_changed=changed,
        tables_added=tables_added,
        tables_removed=_new_numbers(old.tables, new.tables)[1],
        theorems_added=theorems_added,
        theorems_removed=_new_statements(old.theorems, new.theorems)[0],
        theorems_edited=theorems_edited,
        figures_added=_new_statements(new.figures, old.figures)[0],
        more_references=len(new.references) - len(old.references) if old.references else 0,
    )


def _program(outline: Outline) -> str:
    """Return the converter without its version, which most often changes between two revisions."""
    return outline.converter.rpartition(" ")[0]


def _size(sections: Sequence[Part]) -> int:
    return sum(part.size for part in sections)


def _unshared(ours: Outline, theirs: Outline) -> list[float]:
    """Estimate for each of our sections how many of its words are nowhere in their text."""
    known = {phrase for part in theirs.sections for phrase in part.words}
    counts = []
    for part in ours.sections:
        sample = [phrase not in known for phrase in part.words if phrase < theirs.ceiling]
        counts.append(part.size * sum(sample) / len(sample) if sample else 0)
    return counts


def _breaks_off(page: Outline, other: Outline, unshared: Sequence[float]) -> bool:
    """Whether it lacks the other's references and last sections, as when a converter gives up."""
    shared = [n for n, part in enumerate(other.sections) if unshared[n] < NEW_SECTION * part.size]
    rest = other.sections[max(shared, default=-1) + 1 :]
    return bool(other.references) and not page.references and _size(rest) >= LONG_SECTION


def _wholes(sections: Sequence[Part], unshared: Sequence[float]) -> Iterator[tuple[Part, float]]:
    """Yield each section with its subsections counted in, and how many of its words differ."""
    for start, part in enumerate(sections):
        end = start + 1
        while end < len(sections) and sections[end].depth > part.depth > 0:
            end += 1
        yield replace(part, size=_size(sections[start:end])), sum(unshared[start:end])


def _is_news(section: Part) -> bool:
    return bool(section.title) and not _FORMALITY.search(section.title)


def _only_in(
    ours: Sequence[Part], unshared: Sequence[float], theirs: Sequence[Part]
) -> Iterator[Part]:
    """Yield our sections whose text and title they both lack, but not the subsections of those."""
    our_titles, titles = ({frozenset(words(p.title)) for p in one} for one in (ours, theirs))
    former = list(titles - our_titles)[:MOST_PARTS]
    within = 0  # the depth of the section that was yielded last, while in it
    for (part, count), own in zip(_wholes(ours, unshared), ours, strict=True):
        if within and part.depth > within:
            continue
        within, title = 0, frozenset(words(part.title))
        # "Appendix" says less than the names of its subsections.
        if not _is_news(part) or (_CONTAINER.fullmatch(part.title) and own.size < part.size / 2):
            continue
        is_new = part.size >= SHORTEST_SECTION and count >= NEW_SECTION * part.size
        if is_new and title not in titles and all(_likeness(title, t) < SAME_TITLE for t in former):
            within = part.depth
            yield part


def _likeness(one: Set[object], other: Set[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _new_numbers(
    ours: Sequence[Part], theirs: Sequence[Part]
) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
    """Return our tables that hold numbers which they lack: those that they have, and the rest."""
    surplus = Counter(number for table in ours for number in table.numbers)
    surplus -= Counter(number for table in theirs for number in table.numbers)
    our_sets, their_sets = (
        [(n, {*table.words}, {*table.numbers}) for n, table in enumerate(tables) if table.label]
        for tables in (ours, theirs)
    )
    scores = [
        (_likeness(our_words, their_words) + _likeness(our_numbers, their_numbers), i, j)
        for i, our_words, our_numbers in our_sets
        for j, their_words, their_numbers in their_sets
    ]
    pairs: dict[int, int] = {}
    for score, i, j in sorted(scores, reverse=True):
        if score >= SAME_TABLE and i not in pairs and j not in pairs.values():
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


def _new_statements(
    ours: Sequence[Part], theirs: Sequence[Part]
) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
    """Return our theorems or captions that they lack: the new ones, and the edited ones.

    No more are new than we have more, since a change of notation can leave little in common.
    """
    known = {frozenset(part.words) for part in theirs}
    likeness = {
        part: max((_likeness(its, other) for other in known), default=0)
        for part in ours
        if (its := frozenset(part.words)) not in known
    }
    more = sorted(likeness, key=likeness.__getitem__)[: max(0, len(ours) - len(theirs))]
    added = tuple(part for part in likeness if part in more and likeness[part] < SAME_STATEMENT)
    return added, tuple(part for part in likeness if part not in added)
