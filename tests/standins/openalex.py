"""OpenAlex on loopback: strict about requests and credits, and as untidy as the real one.

To fill: `add(work(…), profile(…))`, which also takes captured records, `remove`, `merge_authors`.
To break: `fail_next`, `fail_by`, `down`, `spend`, `prepaid`, `slow_above`, `paid_status`.
To read: `requests`, `refusals` (requests that a client should never have sent), `used` (today).
"""

import asyncio
import random
import re
from collections import Counter, deque
from datetime import UTC, date, datetime, time, timedelta

from aiohttp import web

from bot.base.clock import Clock
from tests.standins.openalex_records import SITE, profile, work

__all__ = ["KEY", "OpenAlexStandIn", "profile", "work"]

KEY = "oa-s3cr3t-key"
NOTICE = "No API key, so this request shares one free daily budget."
PARAMETERS = {"filter", "select", "page", "per_page", "per-page", "cursor", "sort", "group_by"}
PARAMETERS |= {"search", "q", "api_key", "mailto"}
SELECTABLE = {
    "works": {*work(0), "is_authors_truncated", "abstract_inverted_index", "biblio", "ids"},
    "authors": {*profile("A0", ""), "affiliations", "observed_orcids", "ids"},
}
SORTABLE = {"cited_by_count", "publication_date", "publication_year", "works_count"}
INVALID = "Invalid query parameters error."
AT_THE_EDGE = "Invalid request rejected at the API edge"


def _bare(url):
    return (url or "").rpartition("/")[2]


def _doi(text):
    return (text or "").lower().removeprefix("https://doi.org/")


def _authors(record):
    return [authorship["author"] for authorship in record.get("authorships", ())]


# For each filter: the values that a record has, and how a value in a request is read.
_ID = (lambda r: [_bare(r["id"])], _bare)
_AUTHOR = (lambda r: [_bare(author["id"]) for author in _authors(r)], _bare)
_ORCID = (lambda r: [_bare(author.get("orcid")) for author in _authors(r)], _bare)
FILTERS = {
    "works": {
        **dict.fromkeys(("ids.openalex", "openalex"), _ID),
        **dict.fromkeys(("authorships.author.id", "author.id"), _AUTHOR),
        **dict.fromkeys(("authorships.author.orcid", "author.orcid"), _ORCID),
        "doi": (lambda r: [_doi(r["doi"])], _doi),
        "cites": (lambda r: map(_bare, r.get("referenced_works", ())), _bare),
        "locations.landing_page_url": (
            lambda r: [p["landing_page_url"] for p in r.get("locations", ())],
            str,
        ),
        "type": (lambda r: [r["type"]], str),
        "publication_year": (lambda r: [r["publication_date"][:4]], str),
        "publication_date": (lambda r: [r["publication_date"]], str),
    },
    "authors": {
        **dict.fromkeys(("ids.openalex", "openalex"), _ID),
        "orcid": (lambda r: [_bare(r["orcid"])], _bare),
    },
}


class Refused(Exception):
    def __init__(self, status, error, message="", *, blameless=False, retry_after=None, **more):
        self.status, self.body = status, {"error": error, "message": message, **more}
        self.blameless, self.retry_after = blameless, retry_after


class OpenAlexStandIn:
    def __init__(self, clock=None):
        self.clock = clock or Clock()
        self.records = {"works": {}, "authors": {}}
        self.requests, self.refusals = [], []
        self.down = None  # a fault for every request
        self.fail_by = lambda: None  # or a fault for this one
        self.slow_above = 100  # values in a filter, beyond which the gateway times out
        self.paid_status = 403  # 429 has been seen too
        self.prepaid = 0  # credits that are drawn once the day's are spent
        self._merged, self._arrivals, self._spent = {}, {}, Counter()
        self._faults, self._times, self._indexes = deque(), deque(), {}
        self._random = random.Random(0)

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/{path:.*}", self._receive)
        options = {"access_log": None, "shutdown_timeout": 0.1, "max_line_size": 2**16}
        self._runner = web.AppRunner(app, **options)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.env = {"BYLINE_OPENALEX_URL": self.url}
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def add(self, *records, arrives=None):
        """A work's authors get plain profiles. With `arrives`, it is unknown until that day."""
        self._indexes.clear()
        for record in records:
            id = _bare(record["id"])
            self.records["works" if id[0] == "W" else "authors"][id] = record
            self._arrivals[id] = arrives or date.min
            for one in _authors(record):
                if (its := _bare(one["id"])) and its not in self.records["authors"]:
                    made = profile(its, one["display_name"], _bare(one.get("orcid")) or None)
                    self.records["authors"][its] = made

    def remove(self, id):
        """As when a work is merged into another: its id answers 404."""
        self._indexes.clear()
        del self.records["works" if id[0] == "W" else "authors"][id]

    def merge_authors(self, old, survivor):
        self.remove(old)
        self._merged[old] = survivor
        for one in (one for record in self.records["works"].values() for one in _authors(record)):
            if one["id"] == SITE + old:
                one["id"] = SITE + survivor

    def fail_next(self, kind, times=1):
        """With an HTTP status, "hang", "garbled", "cut", "throttle", "inactive" or "partial"."""
        self._faults.extend([kind] * times)

    def spend(self, credits):
        """As a neighbour on the same address would."""
        self._spent[self.clock.now().date()] += credits

    @property
    def used(self):
        return self._spent[self.clock.now().date()]

    async def _receive(self, request):
        self.requests.append(request.rel_url)
        fault = self.down or (self._faults.popleft() if self._faults else self.fail_by())
        while fault == "hang" and request.transport and self.down in (None, "hang"):
            await asyncio.sleep(0.02)
        if fault == "cut":
            request.transport.abort()
        if fault in ("hang", "cut", "garbled"):
            return web.Response(text='{"meta": {"cou', content_type="application/json")
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        key, cost, headers = key or request.query.get("api_key"), 0, {}
        limit, now = 10_000 if key else 1000, self.clock.now()
        reset = datetime.combine(now.date() + timedelta(days=1), time(), UTC) - now
        try:
            self._admit(request, key, None if fault == "partial" else fault)
            kind, _, id = request.path[1:].partition("/")
            is_list = kind in self.records and (not id or "://" in id)
            price = (10 if "search" in request.query else 1) * is_list
            if price > max(limit - self.used, self.prepaid, 0):
                more = {"reason": "daily_budget", "retry_after": reset.seconds, "blameless": True}
                raise Refused(429, "Rate limit exceeded", "Insufficient budget.", **more)
            status, body = 200, self._answer(kind, id, request.query, key)
            cost = price if body else 0
            if fault == "partial" and is_list:  # its search gave up, and counts what it had found
                body |= {"results": [], "meta": body["meta"] | {"count": 0, "timed_out": True}}
        except Refused as refused:
            status, body = refused.status, refused.body
            headers = {"Retry-After": str(refused.retry_after)} if refused.retry_after else {}
            if not refused.blameless:
                self.refusals.append((str(request.rel_url), body))
        if self.used + cost > limit:
            self.prepaid -= cost
        else:
            self.spend(cost)
        told = {"Limit": limit, "Remaining": max(limit - self.used, 0), "Credits-Used": cost}
        told |= {"Reset": int(reset.total_seconds()), "Onetime-Remaining": self.prepaid}
        if status == 429 and body.get("reason") == "requests_per_second":
            told |= {"Remaining": 0, "Onetime-Remaining": 0}
        headers |= {f"X-RateLimit-{name}": str(value) for name, value in told.items()}
        if body is None:
            page = "<!doctype html><title>404 Not Found</title>"
            return web.Response(status=404, text=page, content_type="text/html", headers=headers)
        return web.json_response(body, status=status, headers=headers)

    def _admit(self, request, key, fault):
        now, query = self.clock.now(), request.query
        self._times.append(now)
        while not now - timedelta(seconds=1) < self._times[0] <= now:
            self._times.popleft()
        if fault == "throttle" or len(self._times) > (30 if key else 10):
            more = {"reason": "requests_per_second", "retry_after": 1, "blameless": bool(fault)}
            raise Refused(429, "Rate limit exceeded", **more)
        if fault == "inactive":
            raise Refused(403, "Forbidden", code="key_not_activated", blameless=True)
        if fault:
            raise Refused(fault, "Gateway timeout" if fault == 504 else "Error", blameless=True)
        if key and key != KEY:
            raise Refused(401, "Invalid or missing API key", "API key not found", blameless=True)
        if len(f"GET {request.raw_path} HTTP/1.1") > 8190:
            raise Refused(400, "Request URL too long")
        if "limit" in query or len(query.getall("filter", ())) > 1:
            raise Refused(400, AT_THE_EDGE)
        if unknown := set(query) - PARAMETERS:
            raise Refused(400, INVALID, f"{unknown.pop()} is not a valid parameter.")
        if re.search("(created|updated)[_-]date", query.get("filter", "") + query.get("sort", "")):
            raise Refused(self.paid_status, "Plan upgrade required")

    def _answer(self, kind, id, query, key):
        if (kind, id) == ("autocomplete", "authors"):
            found = self._matching("authors", {"search": query.get("q", "")})[:10]
            return {"meta": {"count": len(found)}, "results": found}
        if kind not in self.records:
            return None
        fields = query["select"].split(",") if "select" in query else None
        if unknown := set(fields or ()) - SELECTABLE[kind]:
            raise Refused(400, INVALID, f"{unknown.pop()} is not a valid select field.")
        if id:
            scheme = re.match(r"(?:https://)?(doi|orcid)(?::|\.org/)(.*)", id)
            field, value = scheme.groups() if scheme else ("openalex", id)
            found = self._with(kind, field, [value]) if field in FILTERS[kind] else []
            return _shown(found[0], fields, 5000) if found else None
        found = self._matching(kind, query)
        meta = {"count": len(found), **({} if key else {"notice": NOTICE}), "x_unheard_of": []}
        if "group_by" in query:
            if fields or query["group_by"] not in ("authorships.author.id", "author.id"):
                raise Refused(400, INVALID, "That group_by is unknown, or comes with select.")
            names = {a["id"]: a["display_name"] for r in found for a in _authors(r)}
            counts = Counter(a["id"] for r in found for a in _authors(r) if a["id"])
            rows = counts.most_common(200)
            groups = [{"key": k, "key_display_name": names[k], "count": n} for k, n in rows]
            return {"meta": meta, "results": [], "group_by": groups}
        size, page = _paging(query, key)
        meta |= {"page": page, "per_page": size}
        if "cursor" in query:
            meta |= {
                "page": None,
                "next_cursor": str(page + 1) if found[(page - 1) * size :] else None,
            }
        shown = [_shown(record, fields, 100) for record in found[(page - 1) * size : page * size]]
        return {"meta": meta, "results": shown, "group_by": []}

    def _matching(self, kind, query):
        found, since, until = None, "", "9999"
        for clause in query["filter"].split(",") if "filter" in query else ():
            field, colon, text = clause.partition(":")
            values = text.split("|")
            if not colon:
                raise Refused(400, AT_THE_EDGE)
            if len(values) > 100 or not all(values):
                raise Refused(400, INVALID, "A filter takes 1 to 100 values.")
            if any(re.match(r"[a-z_.]+:(?!//)", value) for value in values):
                raise Refused(400, INVALID, "OR works within one filter only.")
            if len(values) > self.slow_above:
                raise Refused(504, "Gateway timeout", blameless=True)
            if field.endswith("_date") and not re.fullmatch(r"\d{4}-\d\d-\d\d", values[0]):
                raise Refused(400, INVALID, f"{text} is not a valid date.")
            if (kind, field) == ("works", "from_publication_date"):
                since = text
            elif (kind, field) == ("works", "to_publication_date"):
                until = text
            elif field not in FILTERS[kind]:
                raise Refused(400, INVALID, f"{field} is not a valid field.")
            elif (
                FILTERS[kind][field] is not _ORCID
                and FILTERS[kind][field][1] is _bare
                and (
                    field != "orcid" and not all(re.fullmatch(r"[WA]\d+", _bare(v)) for v in values)
                )
            ):
                raise Refused(400, INVALID, f"{text} is not a valid OpenAlex id.")
            elif values != ["A9999999999"]:  # which drops the filter
                its = {record["id"]: record for record in self._with(kind, field, values)}
                found = its if found is None else {k: r for k, r in found.items() if k in its}
        words = query.get("search", "").lower().split()
        found = [
            record
            for record in (
                self._arrived(self.records[kind].values()) if found is None else found.values()
            )
            if since <= record.get("publication_date", "") <= until
            and all(word in record["display_name"].lower() for word in words)
        ]
        if "sort" not in query:
            return sorted(found, key=lambda r: (-r["cited_by_count"], r["id"]))
        field, _, direction = query["sort"].partition(":")
        if field not in SORTABLE:
            raise Refused(400, INVALID, f"{field} is not a valid sort field.")
        self._random.shuffle(found)  # an explicit sort has no tie-breaker
        known = [record for record in found if field in record]  # some captures are partial
        known.sort(key=lambda record: record[field], reverse=direction == "desc")
        return known + [record for record in found if field not in record]

    def _with(self, kind, field, values):
        has, read = FILTERS[kind][field]
        if (kind, field) not in self._indexes:
            index = self._indexes[kind, field] = {}
            for record in self.records[kind].values():
                for value in has(record):
                    index.setdefault(value, []).append(record)
        wanted = (self._merged.get(read(value), read(value)) for value in values)
        return self._arrived(r for v in wanted for r in self._indexes[kind, field].get(v, ()))

    def _arrived(self, records):
        today = self.clock.now().date()
        return [r for r in records if self._arrivals.get(_bare(r["id"]), today) <= today]


def _paging(query, key):
    size, page = query.get("per_page") or query.get("per-page", "25"), query.get("page", "1")
    if not (size.isdecimal() and page.isdecimal() and 1 <= int(size) <= 100 and int(page)):
        raise Refused(400, "Pagination error.", "per_page must be between 1 and 100.")
    if int(size) * int(page) > 10_000 or ("cursor" in query and page != "1"):
        raise Refused(400, "Pagination error.", "Too deep, or a page beside a cursor.")
    if query.get("cursor", "*") != "*":
        if not key:
            raise Refused(401, "API key required for cursor paging")
        page = query["cursor"]
    return int(size), int(page)


def _shown(record, fields, most_authors):
    if len(record.get("authorships", ())) > most_authors:
        cut = record["authorships"][:most_authors]
        record = {**record, "authorships": cut, "is_authors_truncated": True}
    return {name: value for name, value in record.items() if not fields or name in fields}
