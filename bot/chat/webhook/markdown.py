"""Cards as the Markdown of Mattermost, Rocket.Chat and Zulip, in which text stays text.

They share no escape: Zulip shows every backslash, and Rocket.Chat most. So a mark becomes its
full-width twin, and whatever else could format, ping or link is parted by an invisible space.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from bot.chat.terminal.render import command_line
from bot.commands.catalog import COMMANDS
from bot.messages import Card, Line, Span, Tone
from bot.text.folding import printable

MAX_MESSAGE = 5000  # Rocket.Chat's default, the lowest of the three
GAP = "\u200b"

# Pagination cannot divide these parts, so they must fit a message together. Sizes are as written.
_HEADLINE, _HEADING, _TITLE, _TAG, _LABEL, _URL, _OFFERS = 200, 200, 900, 150, 60, 300, 5
_LONGEST_ADDRESS = "webhook:" + "x" * 40

_TWINS = str.maketrans("*_~`[]", "＊＿～｀［］")
# No dialect reads the underscores of a word such as BYLINE_WEBHOOK_LAB, unless it is in italics.
_MARK = re.compile(r"(?P<word>(?<![^\s(])[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+)|[*_~`\[\]]")
_BLOCK_MARK = re.compile(r"^(?=\s*(?:[#>+=/|:-]|\d+[.)](?:\s|$)))")
# Mattermost turns Slack's <!channel> and <address|label> into its own, even inside code.
_OPENER = re.compile(r"(?<=[@<])")
_ACTIVE = re.compile(
    r"(?<=[#$])(?=\S)|(?<=\\)"  # a tag, a formula, an escape
    r"|(?<=\|)(?=\|)"  # a spoiler
    r"|(?<=:)(?=[\w+-]+:)|(?<=[:;=])(?![\s\d])(?=.)"  # an emoji, an address, most emoticons
    r"|(?<=[B8X%])(?=-?\)|-[DP])|(?<=\bD)(?=:)|(?<=\b[0O]:)(?=3)|(?<=\(y)|(?<=>\.)"  # the others
    r"|(?<=\w\.)(?=[^\W\d_]{2})"  # a bare host name
    r"|(?<=&)(?=\w+;)"  # an entity
)


def fits(cards: Sequence[Card]) -> bool:
    return _length(text(cards, "", _LONGEST_ADDRESS)) + _HEADLINE + 10 <= MAX_MESSAGE


def text(cards: Sequence[Card], headline: str, address: str) -> str:
    parts = [_markup(Span(headline, bold=True), _HEADLINE)]
    parts += ["\n".join(filter(None, _rows(card, address))) for card in cards]
    return "\n\n".join(filter(None, parts))


def escape(words: str) -> str:
    unmarked = _MARK.sub(lambda mark: mark["word"] or mark[0].translate(_TWINS), printable(words))
    return _BLOCK_MARK.sub(GAP, _ACTIVE.sub(GAP, _OPENER.sub(GAP, unmarked)))


def _rows(card: Card, address: str) -> Iterator[str]:
    yield _markup(Span(card.heading, bold=True), _HEADING)
    offers = (*card.buttons, *card.more)
    links = [Span(b.label, url=b.url) for b in offers if not b.call and _address(b.url)][:_OFFERS]
    opening = [
        _markup(Span(card.title, bold=True, url=card.url), _TITLE),
        _markup(Span(card.tag, code=True), _TAG),  # or cs.AI would be taken for a host name
        *(_markup(link, _LABEL) for link in links),
    ]
    rows = list(filter(None, [" · ".join(filter(None, opening)), *map(_line, card.lines)]))
    if rows and card.tone is Tone.WARNING:
        rows[0] = f"⚠ {rows[0]}"
    yield from rows
    # Nothing can be pressed here, so the expected next step is spelt out for the operator.
    steps = [(b.label, b.call) for b in card.buttons if b.primary and b.call]
    for label, call in steps[: _OFFERS - len(links)]:
        if call.command in COMMANDS:
            command = Span(command_line(call, address), code=True)
            yield f"{_markup(Span(label), _LABEL)}: {_markup(command, _URL)}"


def _line(line: Line) -> str:
    """Write a line. Plain neighbours are escaped as one, since "evil." and "org" make a link."""
    spans: list[Span] = []
    for span in (span for span in line if span.text):
        if spans and _is_plain(span) and _is_plain(spans[-1]):
            spans[-1] = Span(spans[-1].text + span.text)
        else:
            spans.append(span)
    written = ""
    for piece in map(_markup, spans):
        touching = written.endswith(("*", "~", "`", "!")) and piece.startswith(("*", "~", "`", "["))
        written += GAP + piece if touching else piece
    return written.strip()  # an indented line would be code


def _is_plain(span: Span) -> bool:
    return not (span.bold or span.italic or span.strike or span.code or _address(span.url))


def _markup(span: Span, limit: int | None = None) -> str:
    words = printable(span.text)
    if not (core := words.strip()):
        return words if limit is None else ""
    if span.italic and not span.code:
        words, core = words.translate(_TWINS), core.translate(_TWINS)
    write = _code if span.code else escape
    shown, kept = write(core), len(core)
    while limit and _length(shown) > limit:
        kept = kept * limit // _length(shown) - 1
        shown = write(core[:kept] + "…")
    if url := _address(span.url):
        shown = f"[{shown}]({url})"
    # Marks only take effect when they touch the words, so spaces stay outside them.
    before, _, after = words.partition(core)
    marks = "~~" * span.strike + "**" * span.bold + "_" * span.italic
    marked = f"{marks}{shown}{marks[::-1]}"
    return marked if limit else before + marked + after


def _code(words: str) -> str:
    return "`" + _OPENER.sub(GAP, words).replace("`", "ˋ") + "`"


def _address(url: str) -> str:
    """The URL in a form that cannot end a link early or mention anyone; empty if it is unusable."""
    url = quote(url, safe="%/:?#&=+,;", errors="replace")
    return url if re.match(r"https?://\w", url) and len(url) <= _URL else ""


def _length(written: str) -> int:
    """Count UTF-16 units, as Rocket.Chat does."""
    return len(written.encode("utf-16-le")) // 2
