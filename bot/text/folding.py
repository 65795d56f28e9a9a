"""Plain text made comparable, safe to show, or short."""

import re
import unicodedata

# Letters that Unicode does not decompose, and punctuation that has a keyboard twin.
_PLAIN: dict[int, str] = {
    **dict.fromkeys(range(0x300, 0x370), ""),
    **dict(zip(map(ord, "øłıȷđðħŧŋ"), "olijddhtn", strict=True)),
    **{ord("æ"): "ae", ord("œ"): "oe", ord("þ"): "th"},
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **dict.fromkeys(map(ord, "‘’ʼʻ"), "'"),
    **dict.fromkeys(map(ord, "“”„"), '"'),
}
_WORD = re.compile(r"[^\W_]+")
# Terminal escapes, controls, direction marks and other invisibles. The two joiners stay, since
# Persian and emoji are spelt with them.
_UNSAFE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f"
    r"\u202a-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff]"
)


def fold(text: str) -> str:
    """Lower case without accents; punctuation stays."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def one_line(text: str) -> str:
    """Single spaces, and nothing that could steer a terminal or reverse what follows."""
    if not text.isprintable():
        text = _UNSAFE.sub("", text)
    return " ".join(text.split())


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, the ellipsis included."""
    if len(text) <= limit:
        return text
    if limit < 1:
        return ""
    space = text.rfind(" ", 0, limit)
    end = space if space >= limit // 3 else limit - 1
    return text[:end].rstrip(" ,;:") + "…"


def plural(n: int, noun: str, irregular: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else irregular or noun + 's'}"
