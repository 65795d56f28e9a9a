"""A loopback arXiv that refuses what the real one refuses, and fails on request.

async with ArxivStandIn() as arxiv:
    arxiv.publish(paper, day=date(2026, 11, 3))
    arxiv.fail("oai", status=503, retry_after=10, times=2)
    arxiv.add_page(paper, html_page(paper, ["Introduction", "Proofs"]))
    client = Arxiv(database, clock, base_url=arxiv.url)
"""

import asyncio
import gzip
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from urllib.parse import parse_qsl, quote, unquote, urlencode

from aiohttp import web

from storage.records import Paper
from tests.standins.arxiv_documents import (
    api_document,
    api_error,
    author_document,
    oai_document,
    oai_error,
    oai_sets,
    rss_document,
    submission,
)
from tests.standins.arxiv_pages import NO_HTML, NOT_PUBLIC, ROBOTS, html_page
from tests.standins.arxiv_search import compile_query

__all__ = ["ArxivStandIn", "Fault", "api_document", "html_page", "oai_document", "rss_document"]

ENDPOINTS = {"/oai": "oai", "/rss/{name}": "rss", "/api/query": "api", "/a/{name}": "author"}
# These have a pace of their own. Their requests are listed apart, and fail only when named.
PAGE_ENDPOINTS = {"/html/{name:.+}": "html", "/robots.txt": "robots"}
FEED_NAME = re.compile(
    r"(astro-ph|cond-mat|cs|econ|eess|gr-qc|hep-(ex|lat|ph|th)|math|math-ph|nlin|nucl-(ex|th)"
    r"|physics|q-bio|q-fin|quant-ph|stat)(\.[A-Za-z-]+)?"
)
REF = re.compile(r"(\d{4}\.\d{4,5}|[a-z-]+/\d{7})(?:v(\d+))?")
LIST_PARAMETERS = {"verb", "metadataPrefix", "from", "until", "set"}
GROUPS = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")  # the rest are in physics
FEED_ORDER = ("new", "cross", "replace", "replace-cross")


@dataclass(frozen=True)
class Fault:
    status: int = 200
    retry_after: int | str | None = None
    body: bytes | None = None  # in place of the right reply
    truncate: bool = False  # half of the document, as a complete HTTP reply
    cut: bool = False  # the connection closes halfway through the body
    drop: bool = False  # the connection closes with no answer
    hang: bool = False  # no answer until healed
    drip: bool = False  # a body that trickles until healed
    delay: float = 0.0  # seconds before answering


@dataclass
class Request:
    endpoint: str  # oai, rss, api, author, html or robots
    path: str
    params: dict[str, str]
    headers: dict[str, str]
    time: float  # seconds, on the stand-in's clock if it has one
    fault: Fault | None = None

    @property
    def selection(self):
        """A ListRecords request's parameters, or those that its token stands for."""
        return dict(parse_qsl(unquote(self.params.get("resumptionToken", "")))) or self.params


@dataclass
class _Script:
    endpoint: str | None
    choose: Callable[[Request], Fault | None]
    times: int | None


def sets_of(paper):
    """Such as cs, cs:cs and cs:cs:LG, or physics and physics:hep-th."""
    for category in paper.categories or ["cs"]:
        parts = category.split(".")
        parts.insert(0, parts[0] if parts[0] in GROUPS else "physics")
        yield from (":".join(parts[:length]) for length in (1, 2, 3))


class ArxivStandIn:
    """`today` follows `clock`, if there is one, until it is set."""

    def __init__(self, *, today=None, page_size=1300, clock=None):
        self.page_size = page_size
        self.feed_cap = 2000
        # Seconds before the first byte of a ListRecords page, given its request's parameters.
        self.first_byte = lambda params: 0.0
        self.cdn_patience = 183.0  # a page that is slower ends in 503, with Retry-After: 0
        self._empty_lists = set()
        self.caches_empty_lists = False  # until midnight, as arXiv's CDN does
        self.bad_records: set[str] = set()  # ids; a page that holds one is answered with 500
        self.requests: list[Request] = []
        self.page_requests: list[Request] = []
        self.robots: str | None = ROBOTS
        self.most_at_once = 0
        self.url = ""
        self._today, self._clock = today, clock
        self._versions: dict[str, dict[int, Paper]] = {}
        self._datestamps: dict[str, date] = {}
        self._announced: dict[date, dict[str, tuple[Paper, str | None]]] = {}
        self._author_pages: dict[str, tuple[str, list[Paper]]] = {}
        self._pages: dict[str, tuple[int, bytes]] = {}
        self._scripts: list[_Script] = []
        self._healed = asyncio.Event()
        self._at_once = 0

    @property
    def today(self):
        return self._today or (self._clock.now().date() if self._clock else date(2026, 11, 4))

    @today.setter
    def today(self, day):
        self._today = day

    async def __aenter__(self):
        app = web.Application()
        for path, name in (ENDPOINTS | PAGE_ENDPOINTS).items():
            app.router.add_get(path, self._handle, name=name)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        self.heal()
        await self._runner.cleanup()

    def publish(self, *papers, day=None, announce_type=None):
        """Announce Papers on `day` (today), which becomes their datestamp. Unless it is given,
        the announce type follows from the version and from the feed that is asked for."""
        day = day or self.today
        for paper in papers:
            versions = self._versions.setdefault(paper.id, {})
            dates = {n: submission(paper, n, day) for n in range(1, paper.version + 1)}
            for earlier in versions.values():
                dates |= {n: when for n, when in earlier.submitted.items() if n in dates}
            paper = replace(paper, submitted=dates | dict(paper.submitted))
            versions[paper.version] = paper
            self._datestamps[paper.id] = day
            self._announced.setdefault(day, {})[paper.id] = (paper, announce_type)

    def touch(self, *ids, day=None, **changes):
        """Move datestamps with no announcement, as an edit such as journal_ref="…" does."""
        for paper_id in ids:
            paper = replace(self._latest(paper_id), **changes)
            self._versions[paper_id][paper.version] = paper
            self._datestamps[paper_id] = day or self.today

    def add_author_page(self, identifier, name, papers):
        self._author_pages[identifier] = (name, list(papers))

    def add_page(self, paper, html=None, *, private=False, **parts):
        """Serve a version's page: `html`, or else `html_page(paper, **parts)`."""
        page = (403, NOT_PUBLIC) if private else (200, html or html_page(paper, **parts))
        self._pages[f"{paper.id}v{paper.version}"] = page

    def pages_asked(self):
        """Such as ["2611.00001v2"], in order."""
        return [request.path.removeprefix("/html/") for request in self.requests_to("html")]

    def fail(self, endpoint=None, *, times=1, when=lambda request: True, **fault):
        """Answer with Fault(**fault) on one endpoint or all; times=None lasts until healed."""
        chosen = Fault(**fault)
        self.fail_by(lambda request: chosen if when(request) else None, endpoint, times=times)

    def fail_by(self, choose, endpoint=None, *, times=None):
        """`choose(request)` gives a Fault, or None for the right reply."""
        if endpoint is not None and endpoint not in (ENDPOINTS | PAGE_ENDPOINTS).values():
            raise ValueError(f"no endpoint is called {endpoint}")
        self._scripts.append(_Script(endpoint, choose, times))

    def heal(self):
        self._scripts.clear()
        self._healed.set()
        self._healed = asyncio.Event()

    def requests_to(self, endpoint):
        return [
            request
            for request in self.requests + self.page_requests
            if request.endpoint == endpoint
        ]

    async def _handle(self, http):
        now = self._clock.now().timestamp() if self._clock else time.monotonic()
        endpoint = http.match_info.route.name
        request = Request(endpoint, http.path, dict(http.query), dict(http.headers), now)
        is_page = endpoint in PAGE_ENDPOINTS.values()
        (self.page_requests if is_page else self.requests).append(request)
        request.fault = self._fault_for(request)
        if is_page:
            return await self._answer(http, request, request.fault or Fault())
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            return await self._answer(http, request, request.fault or Fault())
        finally:
            self._at_once -= 1

    def _fault_for(self, request):
        for script in self._scripts:
            named = [script.endpoint] if script.endpoint else ENDPOINTS.values()
            applies = request.endpoint in named and script.times != 0
            if applies and (fault := script.choose(request)):
                script.times = script.times and script.times - 1
                return fault
        return None

    async def _answer(self, http, request, fault):
        healed = self._healed
        if request.params.get("verb") == "ListRecords":
            seconds = self.first_byte(request.selection)
            await (self._clock or asyncio).sleep(min(seconds, self.cdn_patience))
            if seconds > self.cdn_patience:
                fault = Fault(503, retry_after=0, body=b"first byte timeout")
        await (healed.wait() if fault.hang else asyncio.sleep(fault.delay))
        if fault.body is not None:
            status, body = fault.status, fault.body
        elif fault.status != 200:
            status, body = fault.status, b"Rate exceeded." if fault.status == 429 else b""
        else:
            serve = getattr(self, f"_{request.endpoint}")
            status, body = serve(http.match_info.get("name"), request.params)
        if fault.truncate:
            body = body[: len(body) // 2]
        headers = {"Content-Type": "text/xml"}
        if fault.retry_after is not None:
            headers["Retry-After"] = str(fault.retry_after)
        if fault.body is None and body and "gzip" in http.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        if not (fault.cut or fault.drop or fault.drip):
            return web.Response(status=status, body=body, headers=headers)
        response = web.StreamResponse(status=status, headers=headers)
        if not fault.drop:
            await response.prepare(http)
            await response.write(body[: len(body) // 2])
        while fault.drip and not healed.is_set():
            await response.write(b" ")
            await asyncio.sleep(0.01)
        if http.transport:
            http.transport.close()
        return response

    def _html(self, name, _):
        return self._pages.get(name, (404, NO_HTML))

    def _robots(self, *_):
        return (404, b"") if self.robots is None else (200, self.robots.encode())

    def _latest(self, paper_id):
        versions = self._versions[paper_id]
        return versions[max(versions)]

    def _oai(self, _, params):
        verb = params.get("verb")
        if verb == "GetRecord":
            return 200, self._get_record(params)
        if verb == "ListRecords":
            page = self._list_records(params)
            is_bad = any(f"<id>{i}</id>".encode() in page for i in self.bad_records)
            return (500, b"Internal Server Error") if is_bad else (200, page)
        if verb == "ListSets":
            names = {name for i in self._datestamps for name in sets_of(self._latest(i))}
            return 200, oai_sets(sorted(names), self.today)
        return 200, oai_error("badVerb", "Invalid verb provided.", self.today)

    def _get_record(self, params):
        if params.keys() != {"verb", "identifier", "metadataPrefix"}:
            return oai_error("badArgument", "Wrong parameters for GetRecord.", self.today)
        if params["metadataPrefix"] != "arXivRaw":
            return oai_error("cannotDisseminateFormat", "Unknown format.", self.today)
        prefix, _, name = params["identifier"].rpartition(":")
        ref = REF.fullmatch(name)
        if prefix != "oai:arXiv.org" or not ref or ref[1] not in self._versions:
            return oai_error("idDoesNotExist", "Nothing has this identifier.", self.today)
        record = (self._latest(ref[1]), self._datestamps[ref[1]])
        return oai_document([record], self.today, verb="GetRecord")

    def _list_records(self, params):
        today, skip = self.today, 0
        if "resumptionToken" in params:
            if len(params) > 2:
                return oai_error("badArgument", "A token allows no other parameters.", today)
            params = dict(parse_qsl(unquote(params["resumptionToken"])))
            if params.pop("issued", None) != str(today):
                return oai_error("badResumptionToken", "The token is not valid.", today)
            skip = int(params.pop("skip"))
        if "metadataPrefix" not in params or params.keys() - LIST_PARAMETERS:
            return oai_error("badArgument", "Wrong parameters for ListRecords.", today)
        if params["metadataPrefix"] != "arXivRaw":
            return oai_error("cannotDisseminateFormat", "Unknown format.", today)
        since, until = params.get("from", "2005-09-16"), params.get("until", str(today))
        days = re.fullmatch(r"(\d{4}-\d\d-\d\d){2}", since + until)
        if not days or not "2005-09-16" <= since <= until <= str(today):
            return oai_error("badArgument", "The dates are not valid.", today)
        first, last = date.fromisoformat(since), date.fromisoformat(until)
        stamped = sorted((day, i) for i, day in self._datestamps.items() if first <= day <= last)
        if name := params.get("set"):
            if name.partition(":")[0] not in (*GROUPS, "physics"):
                return oai_error("badArgument", "The set does not exist.", today)
            stamped = [(day, i) for day, i in stamped if name in sets_of(self._latest(i))]
        address = (today, *params.items())
        if self.caches_empty_lists and (not stamped or address in self._empty_lists):
            self._empty_lists.add(address)
            stamped = []
        end = skip + self.page_size
        token = "" if skip else None
        if end < len(stamped):
            token = quote(urlencode({**params, "issued": today, "skip": end}))
        records = [(self._latest(paper_id), day) for day, paper_id in stamped[skip:end]]
        return oai_document(records, today, token=token)

    def _rss(self, name, _):
        wanted = name.split("+")
        if not all(FEED_NAME.fullmatch(part) for part in wanted):
            return 400, rss_document([], self.today, name="Feed error: no")
        items = []
        for paper, announce_type in self._announced.get(self.today, {}).values():
            listed = [c in wanted or c.split(".")[0] in wanted for c in paper.categories or ["cs"]]
            announce_type = announce_type or FEED_ORDER[2 * (paper.version > 1) + (not listed[0])]
            if any(listed) and not (announce_type.startswith("replace") and paper.version > 5):
                items.append((paper, announce_type))
        items.sort(key=lambda item: FEED_ORDER.index(item[1]))
        return 200, rss_document(items[: self.feed_cap], self.today, name=", ".join(wanted))

    def _api(self, _, params):
        try:
            start, size = int(params.get("start", 0)), int(params.get("max_results", 10))
            papers = self._search(params)
        except ValueError as error:
            return 400, api_error(str(error), self.today)
        if size < 1 or start + size > 10_000:
            return 500, api_error("The server encountered an internal error.", self.today)
        page = papers[start : start + size]
        return 200, api_document(page, self.today, total=len(papers), start=start)

    def _search(self, params):
        names, query = params.get("id_list"), params.get("search_query")
        order = params.get("sortBy", "relevance")
        if not (names or query) or order not in ("relevance", "submittedDate", "lastUpdatedDate"):
            raise ValueError("a search_query or id_list, and a valid sortBy, are needed")
        # arXiv does not keep the order of an id_list.
        names = sorted(names.split(","), reverse=True) if names else self._versions
        papers = [paper for name in names if (paper := self._version(name))]
        papers = list(filter(compile_query(query), papers)) if query else papers
        if order != "relevance":
            papers.sort(
                key=lambda p: (p.submitted[1 if order == "submittedDate" else p.version], p.id),
                reverse=params.get("sortOrder") != "ascending",
            )
        return papers

    def _version(self, name):
        if not (ref := REF.fullmatch(name)):
            raise ValueError(f"incorrect id format for {name}")
        versions = self._versions.get(ref[1], {})
        return versions.get(int(ref[2]) if ref[2] else max(versions, default=0))

    def _author(self, name, _):
        identifier, _, extension = name.rpartition(".")
        if extension != "atom" or identifier not in self._author_pages:
            return 400, b"<html><body>Author not found</body></html>"
        return 200, author_document(*self._author_pages[identifier], self.today)
