"""Invented papers for the identity tests."""

from itertools import count, product

from benchmarks.identity_frequencies import MemoryFrequencies
from bot.authors.lines import parse_authors
from bot.authors.names import parse_name
from bot.authors.namesakes import AuthoredPaper, Colleague, Judge, KnownPerson

VISION = {"title": "Segmenting occluded pedestrians in video", "categories": ("cs.CV",)}
PHONONS = {"title": "Phonon drag in thin bismuth films", "categories": ("cond-mat.mes-hall",)}
PARSING = {"title": "Treebank grammars for Basque morphology", "categories": ("cs.CL",)}

_ids = count(1)


def paper(authors, title="Untitled", categories=()):
    return AuthoredPaper(f"2611.{next(_ids):05}", title, "", parse_authors(authors), categories)


def strangers(number, start=0):
    """Distinct names that share no part with each other."""
    stems = ["".join(each) for each in product("bdfgklmnprstvz", "aeiou", "bdklmnrst", "aeiou")]
    stems = stems[start : start + number]
    return [f"{stem.title()}rik {stem.title()}vold" for stem in stems]


def verdict(name, work, frequencies=None, colleagues=(), group=(), **evidence):
    judge = Judge(KnownPerson(parse_name(name), **evidence), frequencies or MemoryFrequencies())
    return judge.verdict(work, [*map(Colleague, colleagues), *(Colleague(n, True) for n in group)])
