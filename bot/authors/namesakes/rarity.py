"""How common a name is, on a scale that does not move with the size of the index."""

from math import log10

from bot.authors.names import Name
from bot.authors.namesakes import priors
from bot.authors.namesakes.frequencies import NameFrequencies

COMMON = 0.5  # the commonness from which namesakes are to be expected
CROWDED = 0.75  # and that from which some of them work on any subject
PROLIFIC = 1500  # more results than a search finds for any one person outside collaborations

_RARE_SURNAME = 3e-4  # the share of authors who bear it
_OTHER_SPELLINGS = 2
_RAREST, _COMMONEST = -8.0, -5.0  # log10 of the share of authors who bear a name
_PRIOR_NAMES = 10_000  # an index of this many names weighs as much as the priors


def is_initial(name: Name) -> bool:
    """Whether the given name is only an initial, or is missing."""
    return len(_usual_given_name(name)) < 2


def _usual_given_name(name: Name) -> str:
    """The given name that someone goes by: Zico for J. Zico Kolter."""
    first = name.key.partition(" ")[2]
    return first if len(first) > 1 else max(name.given, key=len, default="")


def has_rare_surname(name: Name, frequencies: NameFrequencies) -> bool:
    return _surname_share(name, frequencies) < _RARE_SURNAME


def commonness(name: Name, frequencies: NameFrequencies, *, in_company: bool = False) -> float:
    """Rate a name from 0, surely one person's, to 1, the name of hundreds.

    It depends on how many other names share its two parts. Papers are not counted, since one
    prolific person has as many as a crowd of namesakes. `in_company` rates it among likely
    compatriots: as a co-author, or in a firm's long author list.
    """
    given = _usual_given_name(name)
    share = _surname_share(name, frequencies)
    if is_initial(name):
        share *= priors.INITIAL
    else:
        share *= _share(frequencies.names_with_given(given), priors.given_share(given), frequencies)
        share *= priors.affinity(name.surname, given, in_company)
    return min(1.0, max(0.0, (log10(share) - _RAREST) / (_COMMONEST - _RAREST)))


def _surname_share(name: Name, frequencies: NameFrequencies) -> float:
    surname = name.key.partition(" ")[0]
    # One person is printed in a few ways, which must not pass for a family.
    bearers = frequencies.names_with_surname(surname) - _OTHER_SPELLINGS
    return _share(bearers, priors.surname_share(surname), frequencies)


def _share(names: int, prior: float, frequencies: NameFrequencies) -> float:
    others = max(0, names - 1)  # the name itself says nothing, and would dominate a small index
    share = (others + prior * _PRIOR_NAMES) / (frequencies.names + _PRIOR_NAMES)
    return max(share, priors.UNLISTED)
