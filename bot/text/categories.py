"""Categories as people type them, and whether a paper falls within them."""

from collections.abc import Iterable

from bot.errors import BadInput
from bot.text.folding import clip, fold, one_line, words
from bot.text.taxonomy import ALIASES, ARCHIVES, SUBDIVISIONS

_SUBJECTS = ARCHIVES | SUBDIVISIONS
_BY_SPELLING = {name.lower(): ALIASES.get(name, name) for name in (*_SUBJECTS, *ALIASES)}
_ALIAS_OF = {category: alias for alias, category in ALIASES.items()}
_ABBREVIATIONS = {"ml": "cs.LG", "cs.ml": "cs.LG", "nlp": "cs.CL", "cs.nlp": "cs.CL"}


def parse_category(text: str) -> str:
    typed = one_line(text).strip("\"'“”`,; ")
    if category := _BY_SPELLING.get(fold(typed).removesuffix("*").removesuffix(".")):  # cs.*
        return category
    if guess := _nearest(fold(typed)):
        advice = f"Did you mean {guess} ({subject(guess)})?"
    else:
        advice = "Categories look like cs.CL, q-bio.NC or hep-th."
    raise BadInput(f'"{clip(typed, 60)}" is not an arXiv category. {advice}')


def categories_named(text: str) -> list[str]:
    """Return the categories that a field's name or short form means: four for "hep"."""
    typed = " ".join(fold(text).split())
    if exact := (_BY_SPELLING | _ABBREVIATIONS).get(typed):
        return [exact]
    by_subject = [name for name, about in _SUBJECTS.items() if words(about) == words(typed)]
    return by_subject or [name for name in ARCHIVES if name.startswith(f"{typed}-") and typed[1:]]


def _nearest(typed: str) -> str | None:
    spellings = _BY_SPELLING | _ABBREVIATIONS
    for category in sorted(SUBDIVISIONS, key=lambda name: not name.startswith("cs.")):
        spellings.setdefault(category.partition(".")[2].lower(), category)
    for category, about in _SUBJECTS.items():
        spellings.setdefault(about.lower(), category)
    from rapidfuzz.distance import OSA  # only a mistake pays for the import

    # One slip in a name, or a few in a subject written out. Anything further off is no help.
    slips = 0 if len(typed) < 4 else 1 + len(typed) // 10
    best = min(
        spellings, key=lambda name: (OSA.distance(typed[:60], name), name[:-1] != typed[:-1])
    )
    return spellings[best] if OSA.distance(typed[:60], best) <= slips else None


def within(paper_categories: Iterable[str], wanted: Iterable[str]) -> bool:
    """Whether a paper is in any wanted category or archive. Wanting none means wanting all."""
    targets = set(wanted)
    if not targets:
        return True
    for listed in paper_categories:
        category = ALIASES.get(listed, listed)
        # A category with an alias belongs to two archives: cs.IT is also in math.
        for name in (category, _ALIAS_OF.get(category, category)):
            if name in targets or name.partition(".")[0] in targets:
                return True
    return False


def subject(category: str) -> str:
    """Return what a category is about. An unknown one gets its archive's subject, or its name."""
    known = _SUBJECTS.get(ALIASES.get(category, category))
    return known or ARCHIVES.get(category.partition(".")[0], category)
