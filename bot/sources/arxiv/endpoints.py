"""arXiv's endpoints, and a request to one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bot.sources.arxiv.listing import Listing
from storage.records import Source


@dataclass(frozen=True)
class Endpoint:
    """One of arXiv's endpoints."""

    name: str
    host: str
    path: str
    source: Source
    spacing: int = 0  # intervals between its own requests, if it needs more than one


OAI = Endpoint("OAI-PMH service", "https://oaipmh.arxiv.org", "/oai", Source.OAI)
FEEDS = Endpoint("daily feed", "https://rss.arxiv.org", "/rss/", Source.FEED)
API = Endpoint("query API", "https://export.arxiv.org", "/api/query", Source.API)
AUTHORS = Endpoint("author page", "https://arxiv.org", "/a/", Source.API, spacing=5)


@dataclass(frozen=True)
class EndpointRequest:
    service: Endpoint
    params: dict[str, str] = field(default_factory=dict)
    path: str = ""
    # Whether a page with no records can be believed.
    may_be_empty: Callable[[Listing], bool] = lambda listing: True
    slow: bool = False  # arXiv may take minutes over it
    splittable: bool = False  # so that a second time-out ends the attempts
    read: Callable[[bytes], Listing] | None = None  # for a reply that lists no papers
