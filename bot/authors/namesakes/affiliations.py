"""Institutions that papers have in common."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from bot.authors.names import Name
from bot.authors.namesakes.records import AuthoredPaper
from bot.text.folding import words

_PART = re.compile(r"[,;/()]| - |(?<=\w University) (?=School|College|Hospital)")
_KIND = re.compile(r"univ|institu|academy|college|lab(?:s|orator.*)?$|research$|inc$")
_UNIT = frozenset(words("department dept school faculty division"))
_JOINING = frozenset(words("of the for and at de"))
_FILLER = _JOINING | frozenset(words("ai artificial intelligence group corporation co ltd"))
_INITIALS = 8  # the most in one abbreviation
# From general knowledge: each employs several bearers of any common name.
_GIANT_NAMES = """tsinghua, peking, zhejiang, fudan, nanjing, shanghai, shanghai jiao tong,
    shanghai jiaotong, chinese sciences, science technology china, harbin technology,
    chinese hong kong, hong kong science technology, national singapore, nanyang technological,
    seoul national, kaist, korea advanced science technology, stanford, carnegie mellon, mit,
    massachusetts technology, california, google, deepmind, google deepmind, microsoft,
    microsoft asia, meta, facebook, amazon, nvidia, alibaba, tencent, huawei, huawei technologies,
    bytedance, baidu"""
_GIANTS = frozenset(frozenset(name.split()) for name in _GIANT_NAMES.split(","))


class Institution(NamedTuple):
    words: frozenset[str]  # those that tell it from others
    spellings: frozenset[frozenset[str]]  # those words for each spelling, such as UC Berkeley
    is_university: bool  # by the English word in its name

    @property
    def is_giant(self) -> bool:
        return any(giant <= self.words for giant in _GIANTS)


class SharedAffiliation(NamedTuple):
    """Each share is that of the person's papers, among those that give any affiliation."""

    ordinary: float = 0.0  # the share that name an institution on this paper
    giant: float = 0.0  # the same, for the very large ones
    elsewhere: bool = False  # the two sides differ by more than spelling


def shared_affiliation(
    name: Name, work: AuthoredPaper, others: Iterable[AuthoredPaper]
) -> SharedAffiliation:
    here = institutions(name, work)
    theirs = [found for other in others if here and (found := institutions(name, other))]
    if not theirs:
        return SharedAffiliation()
    ordinary = giant = 0.0
    for one in here:
        alike = [same for its in theirs if (same := [two for two in its if _alike(one, two)])]
        share = len(alike) / len(theirs)
        if any(each.is_giant for each in {one}.union(*alike)):
            giant = max(giant, share)
        else:
            ordinary = max(ordinary, share)
    return SharedAffiliation(ordinary, giant, _plainly_differ(here, set().union(*theirs)))


def _plainly_differ(here: set[Institution], there: set[Institution]) -> bool:
    """Whether each side names a university, and no spelling has a word in common with the other's.

    Any other name may be an abbreviation, a translation, or a laboratory of the same place.
    """
    sides = here, there
    one, other = ({word for each in its for word in chain(*each.spellings)} for its in sides)
    return one.isdisjoint(other) and all(any(each.is_university for each in its) for its in sides)


def institutions(name: Name, work: AuthoredPaper) -> set[Institution]:
    """Those printed beside the name, or else the paper's, which are tied to no author."""
    signature = work.signature(name)
    printed = (signature and signature.author.affiliations) or work.affiliations
    return {each for text in printed for each in _read(text)}


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Institution, ...]:
    """Find the institutions in an address, without its departments, town and country."""
    parts = [its for part in _PART.split(text) if (its := words(part)) and its[0] not in _UNIT]
    named = [n for n, part in enumerate(parts) if any(map(_KIND.match, part))]
    found = (
        Institution(
            _telling(parts[n]), frozenset(_spellings(parts[n : n + 2])), "university" in parts[n]
        )
        for n in named or range(len(parts[:1]))
    )
    return tuple(each for each in found if each.words)


def _telling(name: Iterable[str]) -> frozenset[str]:
    return frozenset(word for word in name if not (word.isdigit() or _KIND.match(word))) - _FILLER


def _spellings(parts: Sequence[Sequence[str]]) -> Iterator[frozenset[str]]:
    """Spell a name in full, and with its first words as initials. A long one may have a campus."""
    parts = parts if parts[0][2:] else parts[:1]
    for name in accumulate([word for word in part if word not in _JOINING] for part in parts):
        yield _telling(name)
        for cut in range(2, min(len(name), _INITIALS) + 1) if name[2:] else ():
            yield _telling(["".join(word[0] for word in name[:cut]), *name[cut:]])


def _alike(one: Institution, other: Institution) -> bool:
    """Whether they are the same. Shared words are not enough: Hong Kong has five universities."""
    return one.words in other.spellings or other.words in one.spellings
