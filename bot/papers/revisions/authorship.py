"""Who joined or left a paper, and whose name changed. A move or an affiliation is no change."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bot.authors.lines import parse_authors
from bot.authors.names import Likeness, Name, likeness
from bot.text.folding import words

_MIN_TYPO_WORD = 5  # Wei and Lei are two people; Micheal and Michael may be one
_ONE_LETTER = Likeness.SAME + 1  # the rank of the least likely pair


class AuthorChanges(NamedTuple):
    """The changes to an author list, as display names."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    # Old and new, a letter apart. Most are mended typos, but Daniela need not be Daniel.
    renamed: tuple[tuple[str, str], ...] = ()


def author_changes(old_line: str, new_line: str) -> AuthorChanges:
    """Compare two author lines. An empty line is unknown, and changes nothing."""
    if old_line == new_line or not old_line or not new_line:
        return AuthorChanges()
    old = [author.name for author in parse_authors(old_line)]
    new = [author.name for author in parse_authors(new_line)]
    came, went = _unmatched(new, old), _unmatched(old, new)
    _rejoin(went, came)
    _rejoin(came, went)
    renamed = []
    for rank, before, after in sorted(_respellings(went, came)):
        if before in went and after in came:
            if rank == _ONE_LETTER:
                renamed.append((went[before].display, came[after].display))
            del went[before], came[after]
    return AuthorChanges(_displayed(came, old), _displayed(went, new), tuple(renamed))


def _unmatched(names: Sequence[Name], others: Sequence[Name]) -> dict[int, Name]:
    """Return, by position, the names that `others` lacks. A name listed twice counts twice."""
    spare = Counter(map(_letters, others))
    left = {}
    for position, name in enumerate(names):
        spare[letters := _letters(name)] -= 1
        if spare[letters] < 0:
            left[position] = name
    return left


def _rejoin(halves: dict[int, Name], wholes: dict[int, Name]) -> None:
    """Drop from both a name that a stray comma had split in two."""
    positions = {_letters(name): position for position, name in wholes.items()}
    for first in list(halves):
        if first in halves and first + 1 in halves:
            joined = _letters(halves[first]) + _letters(halves[first + 1])
            if joined in positions:
                del halves[first], halves[first + 1], wholes[positions.pop(joined)]


def _displayed(changed: dict[int, Name], others: Sequence[Name]) -> tuple[str, ...]:
    """Return the display names, except any still in `others`, which were accidental repeats."""
    listed = set(map(_letters, others))
    return tuple(name.display for name in changed.values() if _letters(name) not in listed)


def _letters(name: Name) -> str:
    return "".join(words(name.display))


def _respellings(went: dict[int, Name], came: dict[int, Name]) -> list[tuple[int, int, int]]:
    """Return a rank and two positions for each pair that may be one person. Low is likely."""
    # Only names that share a word are compared, which keeps long lists from going quadratic.
    spelt = {position: words(name.display) for position, name in came.items()}
    sharing = defaultdict(set)
    for position, name in came.items():
        for word in (name.key, *spelt[position]):
            sharing[word].add(position)
    pairs = []
    for before, name in went.items():
        parts = words(name.display)
        for after in set().union(*(sharing[word] for word in (name.key, *parts) if len(word) > 1)):
            if alike := max(likeness(name, came[after]), likeness(came[after], name)):
                pairs.append((Likeness.SAME - alike, before, after))
            elif _rearranged(set(parts), set(spelt[after])):
                pairs.append((Likeness.SAME, before, after))
            elif _one_letter_apart(set(parts), set(spelt[after])):
                pairs.append((_ONE_LETTER, before, after))
    return pairs


def _rearranged(old: set[str], new: set[str]) -> bool:
    """Whether the words are only reordered, or gain one, such as a second surname."""
    return (old <= new or new <= old) and sum(len(word) > 1 for word in old & new) > 1


def _one_letter_apart(old: set[str], new: set[str]) -> bool:
    if not len(old - new) == len(new - old) == 1:
        return False
    [one], [other] = old - new, new - old
    shared = min(len(one), len(other))
    start = next((n for n in range(shared) if one[n] != other[n]), shared)
    a, b = one[start:], other[start:]
    if len(a) > 1 and a[1] + a[0] + a[2:] == b:
        return True
    long_enough = max(len(one), len(other)) >= _MIN_TYPO_WORD
    return long_enough and (a[1:] in (b, b[1:]) or a == b[1:])
