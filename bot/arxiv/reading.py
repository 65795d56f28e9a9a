"""Any of arXiv's documents, saved or fetched, as a Listing."""

from bot.arxiv.document import open_document
from bot.arxiv.fields import quoted
from bot.arxiv.limits import MAX_FILE_BYTES, MAX_REPLY_BYTES
from bot.arxiv.listing import Listing, Unreadable


def read_listing(data: bytes, limit: int = MAX_FILE_BYTES) -> Listing:
    """Unreadable gives its cause as a clause, "it is empty", to follow the document's name."""
    root, pieces = open_document(data, limit)
    # Imported here, so that start-up pays for neither reader and a harvest not for feedparser.
    if root == "OAI-PMH":
        from bot.arxiv.oai import read_oai

        return read_oai(pieces)
    if root in ("rss", "feed"):
        from bot.arxiv.feeds import read_feed

        # A feed is held whole, so even a saved one gets no more room than a reply.
        return read_feed(open_document(data, min(limit, MAX_REPLY_BYTES))[1])
    raise Unreadable(f"it is XML ({quoted(root)}), but not one of arXiv's listings")
