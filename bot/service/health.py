"""/healthz, /readyz and /metrics."""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bot.errors import Failure
from bot.harvest import harvest_state
from bot.service.runner import Service
from bot.text.folding import plural
from storage.database import StorageError, Tx
from storage.follows import destinations, matches
from storage.outbox import digests, notices
from storage.papers import names
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work

STUCK = timedelta(seconds=60)
DATABASE_SECONDS = 5.0  # a probe needs its answer even when the database gives none

T = TypeVar("T")


def serving_health(
    service: Service, host: str, port: int | None
) -> AbstractAsyncContextManager[None]:
    health = Health(service)
    pages = {"/healthz": health.alive, "/readyz": health.ready, "/metrics": health.metrics}
    routes = [web.get(path, handler) for path, handler in pages.items()]
    return serving(routes, host, port, "BYLINE_HEALTH_PORT")


@asynccontextmanager
async def serving(
    routes: Sequence[web.RouteDef], host: str, port: int | None, setting: str
) -> AsyncIterator[None]:
    """Serve the routes, if there are any and a port. `setting` is the port's name."""
    if port is None or not routes:
        yield
        return
    app = web.Application()
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            code = error.errno or 0  # negative when the host's name is unknown
            cause = os.strerror(code) if code > 0 else "no such address here"
            raise Failure(
                f"Cannot listen on {host}:{port}: {cause}. Check BYLINE_HEALTH_HOST and {setting}."
            ) from None
        yield
    finally:
        await runner.cleanup()


class Health:
    """The three endpoints of one running service."""

    def __init__(self, service: Service) -> None:
        self._service = service

    async def alive(self, _: web.Request) -> web.Response:
        """Answer /healthz, which fails only for what a restart would cure."""
        stuck = abs(self._service.resources.clock.now() - self._service.last_tick) > STUCK
        return _verdict(["the scheduler has stopped"] if stuck else [])

    async def ready(self, _: web.Request) -> web.Response:
        problems = [f"{c.name} is not connected" for c in self._service.connections if not c.ready]
        found, writable = await self._probe(self._troubles)
        if found is None:
            return _verdict([*problems, "the database is failing"])
        serious, lesser = found
        if not writable:
            problems.append("the database takes no writes")
        return _verdict(problems + serious, lesser)

    async def metrics(self, _: web.Request) -> web.Response:
        found, writable = await self._probe(lambda tx: list(_stored_metrics(tx)))
        stored = found or []
        stored.append(_gauge("database_up", "Whether the database answers", bool(found)))
        stored.append(_gauge("database_writable", "Whether it takes writes", writable))
        process = ProcessCollector(registry=None).collect()
        body = generate_latest(_Snapshot([*process, *stored, *_own_metrics(self._service)]))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    def _troubles(self, tx: Tx) -> tuple[list[str], list[str]]:
        serious, lesser = _failing(tx)
        active = [d for d in destinations.everyone(tx) if not (d.paused or d.removed_at)]
        if suspended := sum(destination.suspended for destination in active):
            lesser.append(f"{plural(suspended, 'destination')} suspended")
        if unserved := sum(not self._service.outbox.senders.reaches(d.address) for d in active):
            lesser.append(f"{plural(unserved, 'destination')} on a platform that has no token here")
        return serious, lesser

    async def _probe(self, query: Callable[[Tx], T]) -> tuple[T | None, bool]:
        """Return the query's result, or None if it fails, and whether the database takes writes."""
        database = self._service.resources.database
        found, written = await asyncio.gather(
            _in_time(database.read(query)), _in_time(database.write(faults.try_writing))
        )
        return found, bool(written)


async def _in_time(result: Awaitable[T]) -> T | None:
    with suppress(StorageError, TimeoutError):
        return await asyncio.wait_for(result, DATABASE_SECONDS)
    return None


def _verdict(problems: list[str], lesser: Sequence[str] = ()) -> web.Response:
    text = "".join(f"{row}\n" for row in (*(problems or ["ok"]), *lesser))
    return web.Response(status=503 if problems else 200, text=text)


def _failing(tx: Tx) -> tuple[list[str], list[str]]:
    """Describe the serious faults and the others. No destination is named, as anyone may ask."""
    failing = faults.current(tx)
    serious, lesser = (
        [
            f"{work} is failing" if count == 1 else f"{work} is failing for {count:,} destinations"
            for work, count in Counter(_kind(f) for f in failing if f.serious is wanted).items()
        ]
        for wanted in (True, False)
    )
    if faults.get(tx, Work.ARXIV) and not serious:
        serious.append("the poll is failing")
    return serious, lesser


def _kind(failing: Failing) -> str:
    """Return the metrics' label for its work, such as "the digest"."""
    title = failing.work.value
    return title[:1].lower() + title[1:]


@dataclass(eq=False)
class _Snapshot(Collector):
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"byline_{name}", meaning, value)


def _stored_metrics(tx: Tx) -> Iterator[Metric]:
    past = harvest_state.load(tx)
    everyone, failing = destinations.everyone(tx), faults.current(tx)
    poll_fails = any(faults.get(tx, work) for work in (Work.ARXIV, Work.POLL))
    last_good = past.last_good.timestamp() if past.last_good else 0
    yield _gauge(
        "last_good_harvest_timestamp_seconds", "End of the last complete harvest", last_good
    )
    yield _gauge("harvest_failing", "Whether the last harvest failed", poll_fails)
    by_kind = GaugeMetricFamily(
        "byline_work_failing", "Work that failed last time", labels=["work"]
    )
    for kind, count in Counter(map(_kind, failing)).items():
        by_kind.add_metric([kind], count)
    yield by_kind
    yield _gauge("papers_indexed", "Papers ever indexed", names.papers_counted(tx))
    yield _gauge("papers_waiting", "Papers waiting for a digest", matches.papers_waiting(tx))
    yield _gauge("messages_unsent", "Composed messages not yet posted", digests.count_unsent(tx))
    yield _gauge("notices_unsent", "Notices and edits not yet sent", notices.count_pending(tx))
    yield _gauge("destinations", "Channels and direct messages", len(everyone))
    suspended = sum(destination.suspended for destination in everyone)
    yield _gauge("destinations_suspended", "Destinations that refuse posts", suspended)


def _own_metrics(service: Service) -> Iterator[Metric]:
    requests = service.resources.arxiv.requests
    yield CounterMetricFamily("byline_arxiv_requests", "Requests to arXiv", requests)
    posts = CounterMetricFamily("byline_posts", "Attempts to post", labels=["platform", "outcome"])
    for platform, counts in service.outbox.senders.counts.items():
        for outcome, count in counts.items():
            posts.add_metric([platform, outcome], count)
    commands = CounterMetricFamily("byline_commands", "Commands answered", labels=["outcome"])
    for outcome, count in service.desk.counts.items():
        commands.add_metric([outcome], count)
    ready = GaugeMetricFamily(
        "byline_platform_ready", "Connected or on standby", labels=["platform"]
    )
    for connection in service.connections:
        ready.add_metric([connection.name], connection.ready)
    yield from (posts, commands, ready)
