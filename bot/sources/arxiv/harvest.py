"""Everything that arXiv has announced: from OAI-PMH, or failing that from the daily feeds."""

import logging
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import date
from http import HTTPStatus

from bot.base.halving import Halving
from bot.base.ratelimit.fairness import Priority
from bot.sources.arxiv.endpoints import FEEDS, OAI, EndpointRequest
from bot.sources.arxiv.fetching import ArxivRefusal, Fetcher
from bot.sources.arxiv.limits import MAX_PAGES, MAX_REPEATED_PAGES
from bot.sources.arxiv.listing import ArxivError, Forbidden, Listing, Offline, Unserved
from bot.sources.arxiv.sets import (
    PHYSICS_ARCHIVES,
    SMALL_ARCHIVES,
    categories_of,
    parts_among,
    subsets,
)

log = logging.getLogger(__name__)

PAGE_ATTEMPTS = 8
FEED_ATTEMPTS = 3
FEED_CAP = 2000  # arXiv cuts a feed here without saying so

FEED_GROUPS = (("cs",), ("math",), PHYSICS_ARCHIVES, SMALL_ARCHIVES)


async def pages(
    fetcher: Fetcher, since: date, until: date | None = None, subset: str = ""
) -> AsyncIterator[Listing]:
    """Every page of one ListRecords request."""
    params = {"verb": "ListRecords", "metadataPrefix": "arXivRaw", "from": str(since)}
    params |= {name: str(value) for name, value in (("until", until), ("set", subset)) if value}
    first = EndpointRequest(OAI, params, slow=True, splittable=bool(subsets(subset)))
    token, restarted = "", False
    tokens: set[str] = set()
    contents: Counter[int] = Counter()
    for _ in range(MAX_PAGES):
        policy = fetcher.policy(Priority.HARVEST, fetcher.timeouts.page, PAGE_ATTEMPTS)
        try:
            page = await fetcher.fetch(_next_page(first, token) if token else first, policy)
        except ArxivRefusal as error:
            if error.code != "badResumptionToken" or restarted:
                raise
            # Tokens expire at midnight UTC.
            token, restarted, tokens, contents = "", True, set(), Counter()
            continue
        yield page
        if not (token := page.token):
            return
        content = hash(tuple(sighting.paper.id for sighting in page.sightings))
        contents[content] += 1
        if token in tokens or contents[content] >= MAX_REPEATED_PAGES:
            raise Unserved("arXiv's OAI-PMH service keeps repeating a page.")
        tokens.add(token)
    raise ArxivError(f"arXiv's OAI-PMH service sent over the limit of {MAX_PAGES:,} pages.")


def _next_page(first: EndpointRequest, token: str) -> EndpointRequest:
    # A token promises more records, so an empty last page would hide a gap.
    params = {"verb": "ListRecords", "resumptionToken": token}
    return replace(first, params=params, may_be_empty=lambda page: bool(page.token))


async def parts_of(fetcher: Fetcher, name: str) -> list[str]:
    """Return a set's parts: those that we know, and any that arXiv has added since."""
    from bot.sources.arxiv.oai import read_sets  # lxml is slow to import

    if not (known := subsets(name)):
        return []
    policy = fetcher.policy(Priority.HARVEST, fetcher.timeouts.feed, FEED_ATTEMPTS)
    try:
        reply = await fetcher.fetch(
            EndpointRequest(OAI, {"verb": "ListSets"}, read=read_sets), policy
        )
    except Forbidden:
        raise
    except ArxivError as error:
        log.warning("Asking only for the sets that Byline knows. %s", error)
        return known
    return list(dict.fromkeys([*known, *parts_among(reply.sets, name)]))


async def feeds(fetcher: Fetcher) -> AsyncIterator[Listing]:
    """Yield the daily feeds. One that arXiv has cut short is asked for again in halves."""
    groups = Halving(FEED_GROUPS)
    failures: list[tuple[str, str]] = []
    failing = False
    for group in groups:
        name = "+".join(group)
        # After one failure arXiv is probably down, and the rest should not take as long.
        seconds = fetcher.timeouts.feed / (3 if failing else 1)
        try:
            policy = fetcher.policy(Priority.HARVEST, seconds, FEED_ATTEMPTS)
            feed = await fetcher.fetch(EndpointRequest(FEEDS, path=name), policy)
        except (Forbidden, Offline):
            raise
        except ArxivError as error:
            if isinstance(error, ArxivRefusal) and error.code == HTTPStatus.NOT_MODIFIED:
                continue  # nothing new; the cursor does not depend on feeds, so nothing is risked
            failures.append((name, str(error)))
            failing = True
            continue
        failing = False
        yield feed
        if feed.size == FEED_CAP:
            parts = group if len(group) > 1 else list(categories_of(group[0]))
            if not (parts and groups.halve(parts)):
                failures.append((name, f"arXiv cut a daily feed at {FEED_CAP:,} papers."))
    if failures:
        missing = ", ".join(name.replace("+", ", ") for name, _ in failures)
        raise ArxivError(f"{failures[0][1]} Not read in full: {missing}.")
