"""Requests to Semantic Scholar: one a second, with the back-off that its terms ask for."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote, urlencode

from bot.base.clock import Clock
from bot.base.ratelimit.fairness import Priority
from bot.base.ratelimit.limiter import RateLimited, RateLimiter
from bot.base.ratelimit.shared import EVERYTHING
from bot.errors import Failure
from bot.sources.batching import Batches
from bot.sources.http import Http, Response
from bot.sources.json_api import JsonApi
from bot.sources.replies import MALFORMED, Refused, readable_rows
from bot.sources.semantic_scholar import TITLE
from bot.sources.semantic_scholar.records import FIELDS, ScholarPaper, id_there, read_record
from bot.text.folding import one_line
from storage.database import Database
from storage.sql import batches

log = logging.getLogger(__name__)

HOST = "https://api.semanticscholar.org"
API = "/graph/v1"
INTERVAL = 1.1  # a free key allows one request a second
BACK_OFFS = (2, 4, 8)  # seconds; a 429 has no Retry-After
AFTER_THROTTLING = timedelta(minutes=1)
MAX_REPLY_BYTES = 16 * 1024 * 1024  # its own limit is 10 MB
MOST_IDS = 500
PER_PAGE = 1000
MOST_PAGES = 3  # for one paper; the newest come first
PROBE = "1706.03762"  # any paper would do


class SemanticScholarError(Failure):
    """Semantic Scholar gave no usable answer."""


class ScholarRefusal(SemanticScholarError, Refused):
    """Semantic Scholar works, but gave no usable answer to this request."""


class SemanticScholar(JsonApi):
    """The client for citation counts and citing papers. Both may raise SemanticScholarError."""

    title = TITLE
    seconds = 30.0

    def __init__(self, database: Database, clock: Clock, base_url: str | None, key: str) -> None:
        self._clock = clock
        self._host = (base_url or HOST).rstrip("/").removesuffix(API)
        http = Http({"x-api-key": key}, MAX_REPLY_BYTES, self._host == HOST, reads_errors=True)
        super().__init__(RateLimiter(database, clock, TITLE, INTERVAL), http, key)

    async def counts(
        self, paper_ids: Iterable[str], turn: Priority = Priority.BACKGROUND
    ) -> dict[str, ScholarPaper]:
        """Return each known paper's record, with its `citations`, by Byline's id."""
        found: dict[str, ScholarPaper] = {}
        todo = Batches(batches(filter(id_there, dict.fromkeys(paper_ids)), MOST_IDS))
        try:
            for batch in todo:
                with todo.trying(batch):
                    found |= await self._counts(batch, turn)
        except ScholarRefusal as error:
            if not found:
                raise
            log.warning("Some papers were not counted. %s", error)
        return {id: record for id, record in found.items() if record.id}

    async def _counts(self, batch: list[str], turn: Priority) -> dict[str, ScholarPaper]:
        asked = {"ids": list(map(id_there, batch))}
        rows = await self._ask("/paper/batch", {"fields": "citationCount"}, asked, turn)
        with _readable():
            pairs = zip(batch, rows, strict=True) if rows is not None else ()
            known = [(id, row) for id, row in pairs if row]
            return dict(readable_rows(lambda pair: (pair[0], read_record(pair[1])), known))

    async def citing(self, paper_id: str, since: date) -> list[ScholarPaper]:
        """Return the papers that cite this one and were published on or after `since`."""
        found: list[ScholarPaper] = []
        params = {"fields": FIELDS, "limit": str(PER_PAGE), "publicationDateOrYear": f"{since}:"}
        path, offset = f"/paper/{quote(id_there(paper_id), safe=':/')}/citations", 0
        for _ in range(MOST_PAGES):
            body = await self._ask(path, params | {"offset": str(offset)})
            if body is None:
                raise ScholarRefusal(f"{TITLE} no longer has a paper that it has just counted.")
            with _readable():
                rows = body["data"] or ()
                found += readable_rows(lambda row: read_record(row["citingPaper"] or {}), rows)
                if not (offset := int(body.get("next") or 0)):
                    break
        return found

    async def _ask(
        self,
        path: str,
        params: Mapping[str, str],
        sent: object = None,
        turn: Priority = Priority.BACKGROUND,
    ) -> Any:
        """Return the reply's JSON, or None if there is no such paper."""
        reply = await self._paced(path, params, sent, turn)
        if reply.status == 500:  # One bad record causes this too, so see whether another works.
            probe = await self._paced("/paper/batch", {}, {"ids": [id_there(PROBE)]}, turn)
            self._checked(probe, is_batch=True)
            raise ScholarRefusal(f"{TITLE} is failing on one request (HTTP 500).")
        return self._checked(reply, is_batch=sent is not None)

    async def _paced(
        self, path: str, params: Mapping[str, str], sent: object, turn: Priority
    ) -> Response:
        url = f"{self._host}{API}{path}?{urlencode(params, safe=':,')}".rstrip("?")
        for wait in (*BACK_OFFS, 0):
            try:
                async with self._limiter.slot("api", turn, seconds=self.seconds):
                    reply = await self._send(url, self.seconds, sent)
                    if reply.status != 429:
                        return reply
                    if not wait:
                        self._limiter.hold(EVERYTHING, AFTER_THROTTLING)
            except RateLimited:
                break
            await self._clock.sleep(wait)
        raise self._down(f"{TITLE} asks us to slow down.")

    def _checked(self, reply: Response, is_batch: bool) -> Any:
        status, body = reply.status, reply.json
        error = one_line(str(body.get("error") or "")) if isinstance(body, dict) else ""
        if status == 200 and body is not None:
            return body
        if (status == 404 and error and not is_batch) or "No valid paper ids" in error:
            return None
        if status in (401, 403):
            raise self._down(f"{TITLE} refuses SEMANTIC_SCHOLAR_API_KEY. Check it, or unset it.")
        if status == 400:
            raise ScholarRefusal(self._refusal(error))
        raise self._unusable(status)

    def _down(self, reason: str) -> SemanticScholarError:
        return SemanticScholarError(reason)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except MALFORMED:
        raise ScholarRefusal(f"{TITLE}'s reply could not be read.") from None
