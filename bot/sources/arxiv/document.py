"""From a reply's bytes to XML that is safe to parse, a piece at a time."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from json import detect_encoding

from bot.sources.arxiv.limits import MB
from bot.sources.arxiv.listing import TooLarge, Unreadable

PIECE_BYTES = 64 * 1024

_DECLARATION = re.compile(rb"\s*(?:<\?xml\s[^>]*>)?")
_ROOT = re.compile(rb"(?:\s++|<\?.*?\?>|<!--.*?-->)*+<(!DOCTYPE\s+)?([\w.:-]+)", re.I | re.S)
# XML forbids these even as references, and a single one would make its page unreadable.
_CONTROLS = bytes(c if c >= 32 or c in b"\t\n\r" else 32 for c in range(256))
_CONTROL_REFERENCE = re.compile(r"&#(?:x0*1?[0-9a-fA-F]|0*(?:[12]?\d|3[01]));")


def open_document(data: bytes, limit: int) -> tuple[str, Iterator[bytes]]:
    """The name of the root element, and the document in UTF-8."""
    pieces = _cleaned(_unpacked(data, limit))
    head = next(pieces, b"")
    if declaration := _DECLARATION.match(head):
        head = head[declaration.end() :]
    root = _ROOT.match(head)
    if not root:
        if head.lstrip().lower().startswith(b"rate exceeded"):
            raise Unreadable('it says only "Rate exceeded"')
        raise Unreadable("it is not XML" if head.strip() else "it is empty")
    name = root[2].decode().rpartition(":")[2]
    if name.lower() in ("html", "head", "body"):
        raise Unreadable("it is an HTML page, not a listing")
    if root[1]:
        raise Unreadable(
            "it has a DOCTYPE, which could define entities and which arXiv never sends"
        )
    return name, chain([head], pieces)


def malformed(error: SyntaxError) -> Unreadable:
    return Unreadable(f"it is truncated or not well-formed XML (line {error.lineno})")


def too_large(limit: int) -> TooLarge:
    return TooLarge(f"it holds more than the limit of {limit // MB} MB")


def _unpacked(data: bytes, limit: int) -> Iterator[bytes]:
    raw = io.BytesIO(data)
    with gzip.GzipFile(fileobj=raw) if data.startswith(b"\x1f\x8b") else raw as stream:
        try:
            while piece := stream.read(PIECE_BYTES):
                if stream.tell() > limit:
                    raise too_large(limit)
                yield piece
        except (OSError, EOFError, zlib.error):
            raise Unreadable("it is a truncated or damaged gzip file") from None


def _cleaned(pieces: Iterator[bytes]) -> Iterator[bytes]:
    first = next(pieces, b"")
    # arXiv sends UTF-8. PowerShell saves it as UTF-16, and leaves the declaration as it was.
    # XML begins with ASCII, as JSON does, so the same test tells them apart.
    encoding = detect_encoding(first)
    held = ""
    for decoded in codecs.iterdecode(chain([first], pieces), encoding, "replace"):
        text, held = held + decoded, ""
        if (cut := text.rfind("&", -8)) > 0:  # perhaps the first half of a reference
            text, held = text[:cut], text[cut:]
        text = _CONTROL_REFERENCE.sub(" ", text).replace("\ufffe", "").replace("\uffff", "")
        yield text.encode().translate(_CONTROLS)
    yield held.encode().translate(_CONTROLS)
