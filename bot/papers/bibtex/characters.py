"""Plain text in ASCII TeX. Classic BibTeX cuts UTF-8 letters in half, and pdflatex knows few."""

import re
import unicodedata
from functools import cache

from bot.papers.bibtex import commands
from bot.text.tex import readable

_SPECIAL = {
    **{sign: "\\" + sign for sign in "%&#_$"},
    **{sign: f"${sign}$" for sign in "<>|"},  # LaTeX's default font has ¡, ¿ and — there
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"$\sim$",
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}",  # BibTeX counts even an escaped brace
    "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "−": "$-$", "′": "$'$",
    "″": "$''$", "√": r"$\surd$", "☉": r"$\odot$",
    "∛": r"$\sqrt[3]{}$", "∜": r"$\sqrt[4]{}$",
}  # fmt: skip
# The default font has no ogonek, so the cedilla stands in for it.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0326\u0328",
        "`'^~=u.\"rHvdccc",
        strict=True,
    )
)
_LETTER = re.compile(r"(?s)(.)([\u0300-\u036f\u20d7]*)")
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def literal(text: str, in_name: bool = False) -> str:
    """Escape text as TeX. In a name each command gets braces, to count as one letter."""
    pieces = [
        _letter(base, marks, in_name)
        for base, marks in _LETTER.findall(unicodedata.normalize("NFD", text))
    ]
    for n in range(1, len(pieces)):  # ¹⁹ is one exponent
        if pieces[n][:3] == pieces[n - 1][:3] and pieces[n][:3] in ("$^{", "$_{"):
            pieces[n - 1 : n + 1] = "", pieces[n - 1][:-2] + pieces[n][3:]
    return "".join(pieces)


def _letter(base: str, marks: str, in_name: bool) -> str:
    accents = [_ACCENTS[mark] for mark in marks if mark in _ACCENTS]
    if base.isascii() and base.isalpha() and accents:
        written = rf"\{base}" if base in "ij" and accents[0] not in "dc" else base
        for accent in accents[:2]:
            bare = len(written) == 1 and not accent.isalpha()
            written = f"\\{accent}{written}" if bare else f"\\{accent}{{{written}}}"
        return f"{{{written}}}"
    character = unicodedata.normalize("NFC", base + marks)[0]
    written = _character(character)
    if in_name and written in ("[", "]"):  # alpha's label stands in square brackets
        return "(" if written == "[" else ")"
    if in_name and written.startswith("$"):
        return "" if character.isascii() else _transliterated(character, in_name)
    return f"{{{written}}}" if in_name and written.startswith("\\") else written


def _character(character: str) -> str:
    if character in _SPECIAL or character.isascii():
        return _SPECIAL.get(character, character)
    if written := _symbols().get(character):
        return written
    kind = unicodedata.decomposition(character).partition(" ")[0]
    plain = unicodedata.normalize("NFKC", character).replace("−", "-")
    if kind in _SCRIPTS and re.fullmatch(r"[A-Za-z0-9+=()-]", plain):
        return f"${_SCRIPTS[kind]}{{{plain}}}$"
    if kind == "<fraction>":  # 2⅓ is not 21/3
        return "$\\frac{{{}}}{{{}}}$".format(*plain.split("\u2044"))
    if kind in _SCRIPTS and (greek := _symbols().get(plain, "")).startswith("$"):
        return f"${_SCRIPTS[kind]}{{{greek.strip('$')}}}$"
    if "DOUBLE-STRUCK CAPITAL" in unicodedata.name(character, "") and plain.isascii():
        return rf"$\mathbb{{{plain}}}$"
    return _symbols().get(plain) or _transliterated(character)


def _transliterated(character: str, in_name: bool = False) -> str:
    """Return the nearest Latin letters. Emoji have none."""
    from anyascii import anyascii

    nearest = anyascii(character)
    return "" if re.fullmatch(r":.+:", nearest) else literal(nearest, in_name)


@cache
def _symbols() -> dict[str, str]:
    maths = {readable(f"$\\{name}$"): f"$\\{name}$" for name in commands.MATH_SYMBOLS[::-1]}
    text = {readable(f"\\{name}"): f"{{\\{name}}}" for name in commands.TEXT_SYMBOLS[::-1]}
    return maths | text
