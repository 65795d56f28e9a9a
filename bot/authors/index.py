"""Find the followed names that an author could be, without comparing against them all."""

from collections import defaultdict
from collections.abc import Sequence

from bot.authors.likeness import (
    SHORTEST_CUT,
    contracted,
    is_abbreviated,
    rotations,
    spelt_out,
    stem,
)
from bot.authors.names import Likeness, Name, likeness, parse_name
from bot.authors.short_forms import full_forms

# Shelves beside the given names, which never hold these characters.
_ANY, _ABBREVIATED = "*", "."


class NameIndex:
    def __init__(self) -> None:
        self._names: dict[str, Name] = {}
        self._by_surname: dict[str, dict[str, list[str]]] = {}
        self._by_whole: dict[str, list[str]] = defaultdict(list)

    def add(self, typed: str) -> None:
        if typed in self._names:
            return
        name = self._names[typed] = parse_name(typed)
        for whole in {stem(name), *rotations(name)}:
            self._by_whole[whole].append(typed)
        if not name.given:
            return
        initial = name.given[0][0]
        shelves = {*_first_names(name), _ANY + initial}
        if is_abbreviated(name):
            shelves.add(_ABBREVIATED + initial)
        for surname in _surnames(name):
            filed = self._by_surname.setdefault(surname, {})
            for shelf in shelves:
                filed.setdefault(shelf, []).append(typed)

    def find(self, author: Name) -> Sequence[tuple[str, Likeness]]:
        """The names, as typed, that are at least loosely like this author's; likest first."""
        candidates = list(self._by_whole.get(stem(author), ()))
        for surname in _surnames(author):
            if filed := self._by_surname.get(surname):
                others = _ANY if is_abbreviated(author) else _ABBREVIATED
                for shelf in (*_first_names(author), others + author.given[0][0]):
                    candidates += filed.get(shelf, ())
        if not candidates:
            return ()
        rated = ((typed, likeness(self._names[typed], author)) for typed in set(candidates))
        return sorted((pair for pair in rated if pair[1]), key=lambda pair: (-pair[1], pair[0]))


def _surnames(name: Name) -> Sequence[str]:
    """Whatever another spelling might take for the surname."""
    if not name.given:
        return ()
    plain = name.display.isascii()
    if plain and len(name.given) == 1 and name.surname.isalpha():
        return (contracted(name.surname),)
    forms = {name.surname, *name.surname.split("-")}
    for parts in (name.parts,) if plain else {name.parts, spelt_out(name).parts}:
        forms.update("".join(parts[start:]) for start in range(1, len(parts)))
    return [contracted(form) for form in forms]


def _first_names(name: Name) -> Sequence[str]:
    """Whatever another spelling might take for the first name."""
    first = name.given[0]
    if len(name.given) == 1 and name.display.isascii():
        return [contracted(form) for form in (first, first[:SHORTEST_CUT], *full_forms(first))]
    forms = {first[:SHORTEST_CUT], *full_forms(first)}
    for given in {name.given, spelt_out(name).given}:
        forms.update("".join(given[:end]) for end in range(1, len(given) + 1))
        if len(first) == 1:
            forms.update(given[1:2])
    return [contracted(form) for form in forms]
