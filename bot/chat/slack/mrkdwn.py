"""Lines as Slack's mrkdwn, where it can say them exactly.

Only a section can have a menu beside it, and a section takes no rich_text. As mrkdwn has no escape
for its marks, a line that holds one is not written at all, and the caller uses rich_text.
"""

import re
from collections.abc import Sequence

from bot.messages import Span

# A style's mark, an emoji's name, or what could become a mention, a channel or a link.
_ACTIVE = re.compile(r"[*_~`|\x00-\x1f]|:[\w+'-]+:|[@#]\w|://|www\.|^\s*>")
_BEFORE_MARK, _AFTER_MARK = " (", " ),.;:!?"


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def written(spans: Sequence[Span]) -> str | None:
    """Write a line whose links and mentions are well formed. None if mrkdwn cannot show it."""
    texts = ["@" if span.mention else span.text for span in spans]
    if _ACTIVE.search("".join(texts)) or any(span.channel or span.role for span in spans):
        return None
    pieces = []
    for number, span in enumerate(spans):
        marks = "*" * span.bold + "_" * span.italic + "~" * span.strike + "`" * span.code
        if span.mention:
            pieces.append(f"<@{span.mention}>")
        elif core := span.text.strip():
            before, _, after = span.text.partition(core)
            left = "".join([" ", *texts[:number], before])[-1]
            right = "".join([after, *texts[number + 1 :], " "])[0]
            # A mark inside a word is shown as it is.
            if marks and (left not in _BEFORE_MARK or right not in _AFTER_MARK):
                return None
            shown = f"<{escape(span.url)}|{escape(core)}>" if span.url else escape(core)
            pieces.append(f"{before}{marks}{shown}{marks[::-1]}{after}")
        else:
            pieces.append(span.text)
    return "".join(pieces)
