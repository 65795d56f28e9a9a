"""Institutions that papers have in common."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from bot.authors.names import Name
from bot.authors.namesakes.records import AuthoredPaper
from bot.text.folding import words

_PART = re.compile(r"[,;/()]| - |(?<=\w University) (?=School|College|Hospital)")
_KIND = re.compile(r"univ|institu|academy|college|lab(?:s|orator.*)?$|research$|inc$")
_UNIT = frozenset(words("department dept school faculty division"))
_JOINING = frozenset(words("of the for and at de"))
_FILLER = _JOINING | frozenset(words("ai artificial intelligence group corporation co ltd"))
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
    short: str  # its initials, if it has three or more

    @property
    def is_giant(self) -> bool:
        return any(giant <= self.words for giant in _GIANTS)


class SharedAffiliation(NamedTuple):
    """Each share is that of the person's papers, among those that give any affiliation."""

    ordinary: float = 0.0  # the share that name an institution on this paper
    giant: float = 0.0  # the same, for the very large ones
    elsewhere: bool = False  # both sides give institutions, and none is shared


def shared_affiliation(
    name: Name, work: AuthoredPaper, others: Iterable[AuthoredPaper]
) -> SharedAffiliation:
    here = institutions(name, work)
    theirs = [found for other in others if here and (found := institutions(name, other))]
    if not theirs:
        return SharedAffiliation()
    ordinary = giant = 0.0
    for one in here:
        share = sum(any(_alike(one, two) for two in its) for its in theirs) / len(theirs)
        if one.is_giant:
            giant = max(giant, share)
        else:
            ordinary = max(ordinary, share)
    return SharedAffiliation(ordinary, giant, not (ordinary or giant))


def institutions(name: Name, work: AuthoredPaper) -> set[Institution]:
    """Those printed beside the name, or else the paper's, which are tied to no author."""
    signature = work.signature(name)
    printed = (signature and signature.author.affiliations) or work.affiliations
    return {each for text in printed for each in _read(text)}


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Institution, ...]:
    """Find the institutions in an address, without its departments, town and country."""
    parts = [its for part in _PART.split(text) if (its := words(part)) and its[0] not in _UNIT]
    named = [part for part in parts if any(map(_KIND.match, part))] or parts[:1]
    found = (
        Institution(
            frozenset(word for word in part if not (word.isdigit() or _KIND.match(word))) - _FILLER,
            "".join(word[0] for word in part if word not in _JOINING) if part[2:] else "",
        )
        for part in named
    )
    return tuple(each for each in found if each.words)


def _alike(one: Institution, other: Institution) -> bool:
    """Whether they are the same. Shared words are not enough: Hong Kong has five universities."""
    return one.words in (other.words, {other.short}) or other.words == {one.short}
