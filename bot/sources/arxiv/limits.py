"""Limits that keep a broken or hostile reply from stalling Byline or filling its memory.

Entity expansion has no limit here, because any document with a DOCTYPE is refused.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Self

MB = 1024 * 1024

MAX_REPLY_BYTES = 32 * MB  # fetched, both as sent and unpacked; a harvest page is about 3.4 MB
MAX_FILE_BYTES = 256 * MB  # saved, unpacked: about 100,000 OAI-PMH records
MAX_RECORD_BYTES = 2 * MB  # one OAI-PMH record; the longest author lists are under 0.1 MB
MAX_HTML_BYTES = 10_000_000  # a paper's page, unpacked; the median is 0.3 MB
MAX_FEED_TAGS = 500_000  # feeds and query replies are held whole; a full feed has about 50,000
MAX_UNREADABLE_RECORDS = 1000  # in one document

MAX_PAGES = 1000  # of one harvest, which is years of announcements
MAX_REPEATED_PAGES = 3  # under fresh tokens; a repeated token ends a harvest at once

FORBIDDEN_FOR = timedelta(hours=6)


# arXiv builds a whole harvest page before it sends a byte, and its CDN gives up at about 183 s.
PAGE_SILENCE_SECONDS = 200.0
# A gateway's time-out that comes sooner than this is a passing fault, and no sign of a slow page.
SOONEST_GATEWAY_TIMEOUT = timedelta(seconds=30)
# Other requests are quick when they work at all, and must not keep look-ups waiting for long.
QUICK_SILENCE_SECONDS = 30.0
QUICK_REQUEST_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Timeouts:
    """Time limits in seconds. All but the first two include queueing and retries."""

    stall: float = PAGE_SILENCE_SECONDS  # silence on a socket
    request: float = 300.0  # one whole reply, however it trickles
    lookup: float = 10.0
    page: float = 500.0  # one page of a harvest
    feed: float = 24.0  # one feed; a third of it when the one before has failed
    background: float = 900.0

    @classmethod
    def allowing(cls, silence: float) -> Self:
        """Return limits that allow two attempts at a page, each silent for this long."""
        return cls(stall=silence, request=1.5 * silence, page=2 * silence + 100)
