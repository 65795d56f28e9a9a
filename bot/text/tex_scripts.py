"""Raised and lowered text. Unicode lacks many small letters, so an expression is set all one way.

The TeX reader marks scripts and formulas with control characters, which no cleaned text holds.
"""

import re

from bot.text.tex_symbols import script

_OPEN, _CLOSE, _SPACE = "\x01", "\x02", "\x03"
_INNERMOST = re.compile(f"{_OPEN}([_^])([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_ERROR_BAR = re.compile(
    rf"(?<=\d){_SPACE}?{_OPEN}[_^]([+−-][\d.]+){_CLOSE}{_OPEN}[_^]([+−-][\d.]+){_CLOSE}"
)
_TYPED_POWER = re.compile(r"(?<=[^\W_]|\))\^(-?\d+|\d?[+-])(?![\w^(]|\.\d)")
_TYPED_SCRIPT = re.compile(rf"(?<!{_OPEN})[_^][\w(+-]")
# These need no small letter: 30°, f′, W±, M⊙.
_SIGNS = {"^": re.compile("[∘°*∗⋆′'†±∓]+"), "_": re.compile("[⊙☉⊕]")}


def marked(sign: str, text: str) -> str:
    if _SIGNS[sign].fullmatch(text):
        return text.translate(str.maketrans("∘∗⋆", "°**"))
    return f"{_OPEN}{sign}{formula(text)}{_CLOSE}" if text else ""


def formula(text: str) -> str:
    """Mark the text as one expression, whatever spaces it has."""
    return text.replace(" ", _SPACE)


def bare(text: str) -> str:
    """Write every script out with ^ or _, for a caller that must look into the text."""
    return _written_out(text).replace(_SPACE, " ")


def resolved(text: str) -> str:
    """Set each word's scripts in small letters if Unicode has them all, or else with ^ and _."""
    if _OPEN in text or "^" in text:
        text = " ".join(map(_expression, text.split(" ")))
    return text.replace(_SPACE, " ")


def _expression(text: str) -> str:
    if "://" in text:
        return _written_out(text)
    text = _ERROR_BAR.sub(lambda bar: " ({}/{})".format(*sorted(bar.groups())), text)
    small = _TYPED_POWER.sub(lambda power: script("^", power[1]), text)
    if not _TYPED_SCRIPT.search(small):
        small = _INNERMOST.sub(lambda found: script(found[1], found[2].replace(_SPACE, "")), small)
        if not re.search(f"[{_OPEN}_^]", small):
            return small
    return _written_out(text)


def _written_out(text: str) -> str:
    count = 1
    while count:
        text, count = _INNERMOST.subn(_with_its_sign, text)
    return text


def _with_its_sign(found: re.Match[str]) -> str:
    sign, text = found.groups()
    runs_on = found.string[found.end() : found.end() + 1].isalnum()
    clear = (len(text) == 1 and not (runs_on and text.isalpha())) or (
        text.isalnum() and not runs_on
    )
    return sign + (text if clear else f"({text})")
