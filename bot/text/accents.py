"""TeX's accents and special letters. Every poll meets these, so they need no TeX library."""

import re
import unicodedata

_MARKS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306",
    ".": "\u0307", '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323",
    "c": "\u0327", "k": "\u0328", "b": "\u0331",
}  # fmt: skip
LETTERS = {
    "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "dh": "ð", "DH": "Ð", "dj": "đ", "DJ": "Đ",
    "i": "ı", "j": "ȷ", "l": "ł", "L": "Ł", "ng": "ŋ", "NG": "Ŋ", "o": "ø", "O": "Ø",
    "oe": "œ", "OE": "Œ", "ss": "ß", "th": "þ", "TH": "Þ",
}  # fmt: skip
_DOTTED = {"ı": "i", "ȷ": "j"}

_BASE = r"[^\W\d_][\u0300-\u036f]{0,3}"
# \O_X is an author's own macro. The space in "Gro\ss mann" only ends the macro.
# Not so in "Micha\l Nowak" or "5 \AA in".
_LETTER = re.compile(
    rf"\\({'|'.join(LETTERS)})(?![A-Za-z_]|(?<!AA)\^)"
    r"(?:\{\}|(?<![\d ] \\AA)(?<!\d\\AA) (?=[a-z])(?!and ))?"
)
_EITHER_MODE = re.compile(r"\\ifmmode(?![A-Za-z]).{0,80}?\\else ?(.{0,80}?) ?\\fi\b(?:\{\}| )?")
_APOSTROPHE = re.compile(r"(?<=\b[ODd])\\'(?=[A-Z][a-z])")  # O\'Brien, escaped by mistake
_ACCENT = re.compile(
    rf"""\\([`'^~=."]|[urHvdckb](?![A-Za-z]))(?: ?\{{ ?({_BASE})([a-z]*) ?\}}|(?<!\.) ?({_BASE})"""
    rf"|({_BASE}))"
)
# Braces that only held an accent, unless they are the argument of a macro or a script.
_BRACED = re.compile(r"(\\[A-Za-z]+|[_^])?\{((?![A-Za-z]\})[^\W\d_][\u0300-\u036f]{0,3})\}")


def accented(text: str) -> str:
    r"""Turn `L\'evy` and `M{ü}ller` into Unicode, and leave all other TeX as it is."""
    if "\\" in text:
        text = _APOSTROPHE.sub("'", in_text_mode(text))
        text = _LETTER.sub(lambda match: LETTERS[match[1]], text)
        # Twice, because Vietnamese puts two accents on a letter.
        text = _ACCENT.sub(_accent, _ACCENT.sub(_accent, text))
    if "{" in text:
        text = _BRACED.sub(lambda match: match[0] if match[1] else match[2], text)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def in_text_mode(text: str) -> str:
    r"""Take B from Physical Review's `\ifmmode A\else B\fi{}`."""
    return _EITHER_MODE.sub(lambda both: re.sub(r"\\[A-Za-z]+$", r"\g<0>{}", both[1]), text)


def _accent(match: re.Match[str]) -> str:
    letter = match[2] or match[4] or match[5]
    return _DOTTED.get(letter, letter) + _MARKS[match[1]] + (match[3] or "")
