"""Plain text made comparable, safe to show, or short."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Letters that Unicode does not decompose, and punctuation that has a keyboard twin.
_PLAIN: dict[int, str] = {
    **dict.fromkeys(range(0x300, 0x370), ""),
    **dict(zip(map(ord, "øłıȷđðħŧŋ"), "olijddhtn", strict=True)),
    **{ord("æ"): "ae", ord("œ"): "oe", ord("þ"): "th"},
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **dict.fromkeys(map(ord, "‘’ʼʻ"), "'"),
    **dict.fromkeys(map(ord, "“”„"), '"'),
}
# Full-width and small forms, and the marks of Chinese, Japanese and Arabic. Their separators
# include the space that follows.
_PUNCTUATION = {
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0xFF01, 0xFF5F), *range(0xFE54, 0xFE6C))
    },
    **dict.fromkeys(map(ord, "，、､﹐﹑،"), ", "),
    **dict.fromkeys(map(ord, "。｡"), ". "),
    **dict.fromkeys(map(ord, "；﹔؛"), "; "),
    **dict.fromkeys(map(ord, "“”„«»「」『』《》"), '"'),
    **dict(zip(map(ord, "‘’‹›【】〔〕〈〉؟"), "''''()()<>?", strict=True)),
}
_WORD = re.compile(r"[^\W_]+")
_ASCII_GAPS = "".join(c if _WORD.match(c) else " " for c in map(chr, range(128)))
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_JOINERS = "\u200c\u200d"  # invisible, but Persian and emoji are spelt with them


def fold(text: str) -> str:
    """Convert to lower case and remove accents. Punctuation stays."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    return unicodedata.normalize("NFC", bare)


def ascii_punctuation(text: str) -> str:
    """Put ASCII in place of other keyboards' punctuation, on one line. Accents and case stay."""
    return one_line(text.translate(_PUNCTUATION))


def words(text: str) -> list[str]:
    if text.isascii():  # as most is, and this is several times faster than the pattern
        return text.lower().translate(_ASCII_GAPS).split()
    return _WORD.findall(fold(text))


def printable(text: str) -> str:
    """Remove characters that could steer a terminal, or hide or reverse the text after them.

    Each line break or tab becomes a space. Spaces are kept, for text that is part of a line.
    """
    text = text.replace("\n", " ")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _JOINERS else " " * c.isspace() for c in text)


def unwrapped(text: str | None) -> str:
    """Collapse white space and keep every other character, for text that is stored or parsed."""
    return " ".join((text or "").split())


def one_line(text: str | None) -> str:
    """Printable text with single spaces and none at either end."""
    line = printable(_TERMINAL_ESCAPE.sub("", text or "")).strip()
    # Most text is only wrapped, and splitting it into words is slow.
    return unwrapped(line) if "  " in line else line


def clip(text: str, limit: int) -> str:
    """Shorten to at most `limit` characters, the ellipsis included."""
    if len(text) <= limit:
        return text
    if limit < 1:
        return ""
    space = text.rfind(" ", 0, limit)
    end = space if space >= limit // 3 else limit - 1
    return text[:end].rstrip(" ,;:") + "…"


def plural(n: int, noun: str, irregular: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else irregular or noun + 's'}"


def first_of(items: Sequence[str], most: int = 10, separator: str = "; ") -> str:
    """List at most `most` items and count the rest, as in "A; B and 3 more"."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + rest


def in_series(parts: Iterable[str], conjunction: str = "and") -> str:
    """Join as "A, B and C"."""
    *others, last = list(parts) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
