"""Any of arXiv's documents, saved or fetched, as a Listing."""

from pathlib import Path

from bot.sources.arxiv.document import open_document, too_large
from bot.sources.arxiv.fields import quoted
from bot.sources.arxiv.limits import MAX_FILE_BYTES, MAX_REPLY_BYTES
from bot.sources.arxiv.listing import Listing, Unreadable


def read_file(path: Path) -> Listing:
    """Read a saved document. One over the limit is refused without being loaded."""
    if path.stat().st_size <= MAX_FILE_BYTES:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size
        if len(data) <= MAX_FILE_BYTES:
            return read_listing(data)
    raise too_large(MAX_FILE_BYTES)


def read_listing(data: bytes, limit: int = MAX_FILE_BYTES) -> Listing:
    """Parse a document. Raises Unreadable, whose message is a clause such as "it is empty"."""
    root, pieces = open_document(data, limit)
    # Imported here, so that start-up pays for neither reader and a harvest not for feedparser.
    if root == "OAI-PMH":
        from bot.sources.arxiv.oai import read_oai

        return read_oai(pieces)
    if root in ("rss", "feed"):
        from bot.sources.arxiv.feeds import read_feed

        # A feed is held whole, so even a saved one gets no more room than a reply.
        return read_feed(open_document(data, min(limit, MAX_REPLY_BYTES))[1])
    raise Unreadable(f"it is XML ({quoted(root)}), but not one of arXiv's listings")
