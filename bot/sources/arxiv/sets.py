"""OAI-PMH's sets, into which a day that is too slow as a whole is split."""

import re
from collections.abc import Iterable

from bot.text.taxonomy import ALIASES, ARCHIVES, SUBDIVISIONS

SMALL_ARCHIVES = ("econ", "eess", "q-bio", "q-fin", "stat")
PHYSICS_ARCHIVES = tuple(sorted(set(ARCHIVES) - {"cs", "math", *SMALL_ARCHIVES}))


def categories_of(archive: str) -> tuple[str, ...]:
    return tuple(name for name in (*SUBDIVISIONS, *ALIASES) if name.startswith(f"{archive}."))


def subsets(name: str) -> list[str]:
    """The sets that make up this one, or all of arXiv (""). A small set has no parts here."""
    if not name:
        # The smallest first: if even that times out, the rest need not be tried.
        return [*SMALL_ARCHIVES, "math", "physics", "cs"]
    if name == "physics":
        return [f"physics:{archive}" for archive in PHYSICS_ARCHIVES]
    if name in ("cs", "math"):
        return [f"{name}:{category.replace('.', ':')}" for category in categories_of(name)]
    return []


def parts_among(listed: Iterable[str], name: str) -> list[str]:
    """Return the listed sets that are direct parts of `name`, as in `subsets`."""
    levels = 2 if name in ("cs", "math") else 1  # cs:cs:LG, but physics:hep-th
    pattern = name + r":[\w-]+" * levels if name else r"[\w-]+"
    return [spec for spec in listed if re.fullmatch(pattern, spec)]
