"""Tidy a name as printed or typed, and recognise what kind of word each part of it is."""

import re
import unicodedata

from bot.text.accents import accented
from bot.text.folding import one_line
from bot.text.tex import readable

PARTICLES = frozenset(
    """af al da dal dall das de degli dei del dell della den der des di do dos du el ibn la las le
    los mac mc st ten ter van vande vanden vander von zu zur""".split()  # noqa: SIM905
)
SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "jnr", "snr"})
# Kinds of group that people leave out when they speak of one: "ATLAS", "Gemma".
GROUP_KINDS = ("collaboration", "team", "consortium", "group")
GROUP_WORDS = frozenset(GROUP_KINDS) | frozenset(
    """collaborations teams project initiative committee community contributors alliance institute
    university laboratory lab labs foundation research survey experiment network observatory
    association society workshop inc""".split()  # noqa: SIM905
)
GROUP_LEAD = re.compile(r"^(?:(?:for|on behalf of) )?the (?=\S)|^on behalf of ", re.IGNORECASE)

# One syllable of Chinese or Korean in the usual romanisations.
_SYLLABLE = re.compile(
    r"(?:[zcs]h|hs|t[sz]|[bpmfdtnlgkhjqxrzcswy])?"
    r"(?:y?(?:eo|eu|oo|ou|u)|ee|ae|[iu]?(?:a[io]?|e[i]?|o)|i|iu|ui)(?:ng|n|h)?"
)
_NICKNAME = re.compile(r"""(?<= )(?:["“][^"“”]{1,30}(?:["”]|'')|['‘][^' ]{1,30}['’])(?= )""")
_FOOTNOTE = re.compile(r"\$?\^\{[^{}]{0,40}\}\$?|\$\^[^$]{1,40}\$|[*∗⋆†‡§¶✉¹²³⁰⁴-⁹]+")
# The feeds sometimes lose an accent's backslash: H"olzken, Mu~noz, Fran c{c}ois, Andr'e.
_BARE_ACCENT = re.compile(
    r"""(?:(?<=\w)"(?=[aeiouy])|(?<!\w)"(?=[AOU][a-z])|(?<=[a-z])~(?=[nao])"""
    r"""|(?<=[^\W\d]{2})[`^](?=[aeiou])|(?<=[A-Za-z][bcdfghlmnprstvz])'(?=e))"""
    r"|(?<!\\)(?:c(?=\{[cCsStT]\})|v(?=\{[cCsSzZrenN]\})|u(?=\{[ga]\})|k(?=\{[ae]\}))"
)


def is_syllable(word: str) -> bool:
    return _SYLLABLE.fullmatch(word) is not None


def without_footnotes(text: str) -> str:
    return _FOOTNOTE.sub("", text)


def tidy(printed: str) -> str:
    """Convert a name to Unicode, without leftover TeX or footnote marks."""
    text = without_footnotes(accented(one_line(printed)))
    if "\\" in text:
        text = readable(text)
    nickname = _NICKNAME.search(text)
    start, end = nickname.span() if nickname else (0, 0)
    text = _repaired(text[:start]) + text[start:end].replace("''", '"') + _repaired(text[end:])
    text = re.sub(r"[\\{}$^]", "", text).replace("~", " ").replace("`", "'")
    return unicodedata.normalize("NFC", one_line(text)).strip(" ,;:")


def without_nickname(display: str) -> str:
    return _NICKNAME.sub("", display)


def _repaired(text: str) -> str:
    return accented(_BARE_ACCENT.sub(r"\\\g<0>", text))
