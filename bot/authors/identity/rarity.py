"""How common a name is, on a scale that does not move with the size of the index."""

from math import log10

from bot.authors.identity import priors
from bot.authors.identity.census import Census
from bot.authors.names import Name

RARE = 0.4  # below this commonness, new co-authors are no reason for doubt
COMMON = 0.5  # the commonness from which namesakes are to be expected
PROLIFIC = 1500  # more results than a search finds for any one person outside collaborations

_RAREST, _COMMONEST = -8.0, -5.0  # log10 of the share of authors who bear a name
_PRIOR_NAMES = 10_000  # an index of this many names weighs as much as the priors


def is_initial(name: Name) -> bool:
    """Whether all that the name tells beyond a surname is a letter, or nothing."""
    return len(name.key.partition(" ")[2]) < 2


def commonness(name: Name, census: Census) -> float:
    """From 0, surely one person's name, to 1, the name of hundreds.

    It rests on how many other names share its two parts. Papers are not counted, since one
    prolific person has as many as a crowd of namesakes.
    """
    surname, _, given = name.key.partition(" ")
    share = _share(census.names_with_surname(surname), priors.surname_share(surname), census)
    if is_initial(name):
        share *= priors.INITIAL
    else:
        share *= _share(census.names_with_given(given), priors.given_share(given), census)
    return min(1.0, max(0.0, (log10(share) - _RAREST) / (_COMMONEST - _RAREST)))


def _share(names: int, prior: float, census: Census) -> float:
    others = max(0, names - 1)  # the name itself says nothing, and would dominate a small index
    share = (others + prior * _PRIOR_NAMES) / (census.names + _PRIOR_NAMES)
    return max(share, priors.UNLISTED)
