"""Semantic Scholar on loopback, with constructed records: strict about keys, fields and pace.

To fill: `add(record(…))`, `remove`. To break: `fail_next`, `down`, `withheld`, `broken`.
To read: `requests`, `refusals` (requests that a client should never have sent).
"""

import asyncio
import re
from collections import defaultdict, deque
from datetime import timedelta
from hashlib import sha1

from aiohttp import web

from bot.base.clock import Clock

KEY = "s2-s3cr3t-key"
FIELDS = {"title", "externalIds", "publicationDate", "year", "authors", "venue", "url", "abstract"}
FIELDS |= {"publicationTypes", "citationCount", "referenceCount", "corpusId", "paperId", "journal"}
TOO_MANY = {"message": "Too Many Requests.", "code": "429"}


def _paper_id(name):
    return sha1(str(name).encode()).hexdigest()


def record(
    name,
    title="Tides in shallow caches",
    authors=("Cy Marsh",),
    *,
    arxiv=None,
    doi=None,
    date="2026-11-01",
    venue=None,
    cites=(),
    types=("JournalArticle",),
    abstract=None,
):
    """`cites` holds the `name`s of other records. `date` may be a bare year."""
    doi = doi or (arxiv and f"10.48550/arXiv.{arxiv}")
    external = {"ArXiv": arxiv, "DOI": doi, "CorpusId": 1}
    return {
        "paperId": _paper_id(name),
        "externalIds": {scheme: id for scheme, id in external.items() if id},
        "title": title,
        "abstract": abstract,
        "authors": [{"authorId": None, "name": author} for author in authors],
        "venue": venue or ("arXiv.org" if arxiv else ""),
        "year": int(str(date)[:4]),
        "publicationDate": str(date) if len(str(date)) > 4 else None,
        "publicationTypes": types and list(types),
        "references": [_paper_id(cited) for cited in cites],
    }


class Refused(Exception):
    def __init__(self, status, body, *, blameless=False):
        self.status, self.blameless = status, blameless
        self.body = {"error": body} if isinstance(body, str) else body


class SemanticScholarStandIn:
    def __init__(self, clock=None):
        self.clock = clock or Clock()
        self.requests, self.refusals = [], []
        self.down = None  # a fault for every request
        self.withheld = set()  # names whose list of citations is null
        self.broken = set()  # texts, such as ids, for which a request gets a 500
        self._records, self._citing = {}, defaultdict(dict)
        self._faults, self._last = deque(), None

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._receive)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.env = {"BYLINE_SEMANTIC_SCHOLAR_URL": self.url, "SEMANTIC_SCHOLAR_API_KEY": KEY}
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def add(self, *records):
        for one in records:
            names = (f"{scheme}:{id}" for scheme, id in one["externalIds"].items())
            self._records |= dict.fromkeys([one["paperId"], *map(str.lower, names)], one)
            for cited in one["references"]:
                self._citing[cited][one["paperId"]] = one

    def remove(self, name):
        id = _paper_id(name)
        self._records = {key: one for key, one in self._records.items() if one["paperId"] != id}
        for citing in self._citing.values():
            citing.pop(id, None)

    def fail_next(self, kind, times=1):
        """With an HTTP status, "hang", "garbled" or "cut"."""
        self._faults.extend([kind] * times)

    def hang_up(self):
        """End the requests that hang."""
        self.down = "cut"

    async def _receive(self, request):
        self.requests.append(request.rel_url)
        fault = self.down or (self._faults.popleft() if self._faults else None)
        asked = request.path + await request.text()
        fault = fault or (500 if any(text in asked for text in self.broken) else None)
        while fault == "hang" and request.transport and self.down != "cut":
            await asyncio.sleep(0.02)
        if fault == "cut":
            request.transport.abort()
        if fault in ("hang", "cut", "garbled"):
            return web.Response(text='{"offset": 0, "da', content_type="application/json")
        try:
            self._admit(request, fault)
            return web.json_response(await self._answer(request))
        except Refused as refused:
            if not refused.blameless:
                self.refusals.append((str(request.rel_url), refused.body))
            return web.json_response(refused.body, status=refused.status)

    def _admit(self, request, fault):
        key, last, self._last = request.headers.get("x-api-key"), self._last, self.clock.now()
        if key and key != KEY:
            raise Refused(403, {"message": "Forbidden"}, blameless=True)
        if not key or (last and timedelta() <= self._last - last < timedelta(seconds=1)):
            raise Refused(429, TOO_MANY)
        if fault:
            raise Refused(fault, TOO_MANY if fault == 429 else {"message": "Error"}, blameless=True)

    async def _answer(self, request):
        query = request.query
        fields = query.get("fields", "title").split(",")
        if unknown := sorted(set(fields) - FIELDS):
            raise Refused(400, f"Unrecognized or unsupported fields: [{', '.join(unknown)}]")
        if (request.method, request.path) == ("POST", "/graph/v1/paper/batch"):
            _only(query, "fields")
            ids = (await request.json())["ids"]
            if len(ids) > 500:
                raise Refused(400, "Cannot process more than 500 ids")
            found = [self._records.get(id.lower()) for id in ids]
            if not any(found):
                raise Refused(400, "No valid paper ids given", blameless=bool(ids))
            return [one and self._shown(one, fields) for one in found]
        path = re.fullmatch(r"/graph/v1/paper/(.+)/citations", request.path)
        if request.method != "GET" or not path:
            raise Refused(404, {"message": "Not found"})
        _only(query, "fields", "offset", "limit", "publicationDateOrYear")
        if not (cited := self._records.get(path[1].lower())):
            raise Refused(404, f"Paper with id {path[1]} not found", blameless=True)
        return self._citations(cited["paperId"], query, fields)

    def _citations(self, cited, query, fields):
        offset, limit = int(query.get("offset", 0)), int(query.get("limit", 100))
        if not 1 <= limit <= 1000 or offset + limit >= 10_000:
            raise Refused(400, "limit must be at most 1000, and offset + limit below 10000")
        dates = re.fullmatch(r"(\d{4}(?:-\d\d){0,2})?:", query.get("publicationDateOrYear", ":"))
        if not dates:
            raise Refused(400, "Unacceptable query params: [publicationDateOrYear]")
        if cited in map(_paper_id, self.withheld):
            return {"offset": offset, "data": None}
        found = [one for one in self._citing[cited].values() if _day(one) >= (dates[1] or "")]
        found.sort(key=_day, reverse=True)
        data = [{"citingPaper": self._shown(one, fields)} for one in found[offset : offset + limit]]
        more = {"next": offset + limit} if found[offset + limit :] else {}
        return {"offset": offset, **more, "data": data, "x_unheard_of": 1}

    def _shown(self, one, fields):
        whole = {**one, "citationCount": len(self._citing[one["paperId"]])}
        return {name: whole.get(name) for name in ("paperId", *fields)}


def _day(one):
    return one["publicationDate"] or f"{one['year']}-01-01"


def _only(query, *names):
    if unknown := sorted(set(query) - set(names)):
        raise Refused(400, f"Unacceptable query params: {unknown}")
