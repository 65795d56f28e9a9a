"""OAI-PMH's sets, into which a day that is too slow as a whole is split."""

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
