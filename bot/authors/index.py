"""Find the followed names that an author could be, without comparing against them all."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from bot.authors.likeness import (
    SHORTEST_CUT,
    contracted,
    group_name,
    is_abbreviated,
    rotations,
    stem,
)
from bot.authors.names import Likeness, Name, likeness, parse_name
from bot.authors.readings import initials_first, spelt_out, without_second_surname
from bot.authors.romanisations import usual_spelling
from bot.authors.short_forms import full_forms

# Prefixes of index keys: "*a" holds all names with the initial A, and ".a" the abbreviated ones.
_ANY, _ABBREVIATED = "*", "."


class NameIndex:
    """Followed names, filed by surname and then by first name."""

    def __init__(self, on_error: Callable[[str, Exception], None]) -> None:
        """A name whose comparison raises is reported to `on_error` and skipped."""
        self._on_error = on_error
        self._names: dict[str, Name] = {}
        self._by_surname: dict[str, dict[str, list[str]]] = {}
        self._by_whole: dict[str, list[str]] = defaultdict(list)

    def add(self, typed: str) -> None:
        if typed in self._names:
            return
        name = self._names[typed] = parse_name(typed)
        for whole in _whole_name_keys(name):
            self._by_whole[whole].append(typed)
        for reading in _readings(name):
            self._file(typed, reading)

    def _file(self, typed: str, name: Name) -> None:
        initial = name.given[0][0]
        keys = {*_first_names(name), _ANY + initial}
        if is_abbreviated(name):
            keys.add(_ABBREVIATED + initial)
        for surname in _surnames(name):
            filed = self._by_surname.setdefault(surname, {})
            for key in keys:
                filed.setdefault(key, []).append(typed)

    def find(self, author: Name) -> Sequence[tuple[str, Likeness]]:
        """Return the followed names, as typed, that resemble the author's; closest first."""
        candidates = list(self._by_whole.get(_whole_name_key(author), ()))
        for reading in _readings(author):
            for surname in _surnames(reading):
                if filed := self._by_surname.get(surname):
                    others = _ANY if is_abbreviated(reading) else _ABBREVIATED
                    for key in (*_first_names(reading), others + reading.given[0][0]):
                        candidates += filed.get(key, ())
        if not candidates:
            return ()
        rated = []
        for typed in set(candidates):
            try:
                rated.append((typed, likeness(self._names[typed], author)))
            except Exception as error:
                self._on_error(typed, error)
        return sorted((pair for pair in rated if pair[1]), key=lambda pair: (-pair[1], pair[0]))


class AuthorIndex:
    """An index of one long author list, with the same keys as NameIndex."""

    def __init__(self, authors: Iterable[Name]) -> None:
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, author in enumerate(authors):
            for key in _author_keys(author):
                self._places[key].append(place)

    def near(self, followed: Name) -> list[int]:
        """Return the positions of all authors who resemble this name, and perhaps a few more."""
        keys = {*_whole_name_keys(followed), *_all_surnames(followed)}
        return sorted({place for key in keys for place in self._places.get(key, ())})


@lru_cache(maxsize=8192)  # a collaboration's members are on paper after paper
def _author_keys(author: Name) -> tuple[str, ...]:
    return tuple({_whole_name_key(author), *_all_surnames(author)})


def _whole_name_key(author: Name) -> str:
    return group_name(author) if author.collective else stem(author)


def _whole_name_keys(followed: Name) -> set[str]:
    return {stem(followed), group_name(followed), *rotations(followed)}


def _all_surnames(name: Name) -> list[str]:
    return [surname for reading in _readings(name) for surname in _surnames(reading)]


def _readings(name: Name) -> Sequence[Name]:
    if not name.given:
        return ()
    if len(name.given) == 1 and name.display[-2:].islower():
        return (name,)
    return tuple(filter(None, (name, without_second_surname(name), initials_first(name))))


@lru_cache(maxsize=16_384)  # most given names and surnames recur
def _index_form(word: str) -> str:
    """Return the form under which all spellings of a word are indexed."""
    usual = usual_spelling(word)
    short = contracted(usual)
    return usual if short == usual else usual_spelling(short)


def _surnames(name: Name) -> Sequence[str]:
    """Return every part of the name that another spelling might treat as the surname."""
    plain = name.display.isascii()
    if plain and len(name.given) == 1 and name.surname.isalpha():
        return (_index_form(name.surname),)
    forms = {name.surname, *name.surname.split("-")}
    for parts in (name.parts,) if plain else {name.parts, spelt_out(name).parts}:
        forms.update("".join(parts[start:]) for start in range(1, len(parts)))
    return [_index_form(form) for form in forms]


def _first_names(name: Name) -> Sequence[str]:
    """Return every part of the name that another spelling might treat as the first name."""
    first = name.given[0]
    if len(name.given) == 1 and name.display.isascii():
        return [_index_form(form) for form in (first, first[:SHORTEST_CUT], *full_forms(first))]
    forms = {first[:SHORTEST_CUT], *full_forms(first)}
    for given in {name.given, spelt_out(name).given}:
        forms.update("".join(given[:end]) for end in range(1, len(given) + 1))
        if len(first) == 1:
            forms.update(given[1:2])
    return [_index_form(form) for form in forms]
