"""Spans as Discord's markdown, in which text cannot format, link or mention by itself."""

import re
from functools import lru_cache
from urllib.parse import quote

from bot.messages import Line, Span
from bot.text.folding import printable

MAX_URL = 512  # a button's limit, used for every link so that any one card fits a message
GAP = "\u200b"  # invisible; keeps apart characters that would be read as one mark

# A colon starts a bare link in "https://" and an emoji in ":name:".
_MARK = re.compile(r"[\\*_~|`\[\]<>]|:(?=//|[\w+-]+:)")
_BLOCK_MARK = re.compile(r"^(\s*(?:\d+(?=\.(?:\s|$))|(?=[#-])))")
_MASS_MENTION = re.compile(r"@(?=everyone|here)")
_EMOJI = re.compile(r"[©®™\u2600-\u2bff\ufe0f\U0001f000-\U0001faff]")
_WEB_ADDRESS = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:\d+)?([/?#].*)?", re.ASCII)
_SNOWFLAKE = re.compile(r"[1-9][0-9]{0,19}")


def is_id(text: str) -> bool:
    return bool(_SNOWFLAKE.fullmatch(text))


def length(text: str) -> int:
    """Count UTF-16 units, the larger of the ways in which Discord might count."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def plain(text: str, limit: int) -> str:
    """One line of at most `limit` units, for the places that show no markdown."""
    text = printable(text).strip()
    if length(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"


def inert(text: str) -> bool:
    """Whether the text needs no escapes, and so can stand where they would stay visible."""
    return not (_MARK.search(text) or _MASS_MENTION.search(text) or _BLOCK_MARK.match(text))


def is_label(text: str) -> bool:
    """Whether the text can be a masked link's label."""
    return inert(text) and not _EMOJI.search(text)


def address(url: str) -> str:
    """The URL in a form that cannot end a masked link early; empty if Discord would refuse it."""
    url = quote(url, safe="%/:?#&=+,;@!$", errors="replace")
    return url if len(url) <= MAX_URL and _WEB_ADDRESS.fullmatch(url) else ""


def escape(text: str) -> str:
    escaped = _MASS_MENTION.sub("@" + GAP, _MARK.sub(r"\\\g<0>", printable(text)))
    return _BLOCK_MARK.sub(r"\1\\", escaped)


@lru_cache(maxsize=1024)  # pagination measures each line many times
def markup(line: Line) -> str:
    text = ""
    for piece in filter(None, map(_span, _joined(line))):
        touching = text.endswith(("*", "~", "`")) and piece.startswith(("*", "~", "`"))
        text += GAP + piece if touching else piece
    return text


def _joined(line: Line) -> list[Span]:
    """Merge neighbouring plain spans before escaping, since "https:" and "//a.org" make a link."""
    spans: list[Span] = []
    for span in line:
        if spans and span == Span(span.text) and spans[-1] == Span(spans[-1].text):
            spans[-1] = Span(spans[-1].text + span.text)
        elif span.text or span.mention or span.role:
            spans.append(span)
    return spans


def _span(span: Span) -> str:
    if is_id(span.mention):
        return f"<@{span.mention}>"
    if is_id(span.role):
        return f"<@&{span.role}>"
    if is_id(span.channel):
        return f"<#{span.channel}>"
    text = printable(span.text)
    core = text.strip()
    if not core:
        return text
    url = address(span.url) if span.url else ""
    if span.code:
        return _code(text) + _link_after(url)
    # Marks only take effect when they touch the words, so spaces stay outside them.
    before, _, after = text.partition(core)
    marks = "~~" * span.strike + "**" * span.bold + "*" * span.italic
    if url and is_label(core):
        return f"{before}{marks}[{core}]({url}){marks[::-1]}{after}"
    return f"{before}{marks}{escape(core)}{marks[::-1]}{_link_after(url)}{after}"


def _link_after(url: str) -> str:
    label = "arXiv" if url.startswith("https://arxiv.org/") else "link"
    return f" [{label}]({url})" if url else ""


def _code(text: str) -> str:
    return f"`` {text.replace('`', '`' + GAP)} ``" if "`" in text else f"`{text}`"
