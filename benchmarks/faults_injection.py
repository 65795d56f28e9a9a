"""The faults of the replay, and the relay before the chat stand-ins that injects most of them."""

import asyncio
import re
import signal
from collections import Counter
from contextlib import suppress

import aiohttp
from aiohttp import web

from tests.standins.arxiv import Fault

# The share of requests that meets each fault.
POSTS = {"429": 0.2, "5xx": 0.14, "5xx after acceptance": 0.12, "reply lost": 0.24}
EDITS = {"429": 0.12, "5xx": 0.06, "reply lost": 0.06}
HISTORY = {"429": 0.12, "5xx": 0.08}
PAGES = {
    "truncated page": (0.14, Fault(truncate=True)),
    "page cut off": (0.08, Fault(cut=True)),
    "arXiv 429": (0.04, Fault(status=429)),
    "arXiv 5xx": (0.04, Fault(status=503)),
}
HTML = {
    "HTML page slow": (0.04, Fault(delay=3)),
    "HTML page hangs": (0.01, Fault(hang=True)),
    "HTML page 500": (0.06, Fault(status=500)),
    "HTML page 503": (0.04, Fault(status=503, retry_after=1)),
    "HTML page 429": (0.03, Fault(status=429)),
    "HTML page cut off": (0.05, Fault(cut=True)),
    "HTML page truncated": (0.05, Fault(truncate=True)),
    "HTML page garbled": (0.05, Fault(body=b"\x00\xff<article><div" * 999)),
    "HTML page missing": (0.10, Fault(status=404)),
}
KILL_HTML = "SIGKILL while reading an HTML page"

KILL = "SIGKILL at a random moment"
KILL_HARVEST = "SIGKILL during a harvest"
KILL_POST = "SIGKILL just after acceptance"
RESTART = "PostgreSQL crash at a random moment"
RESTART_POST = "PostgreSQL crash just after acceptance"


class Injector:
    """Crashes are rationed by round, so that a slow machine still gets to the end of each."""

    def __init__(self, random, postgres):
        self.counts = Counter()
        self.active = True
        self.replicas = {}  # by number
        self.holder = lambda lease: None  # the process that has it
        self.random = random
        self.postgres = postgres
        self._restarting = asyncio.Lock()
        self._after_post = []
        self._at_page = []
        self._at_html = []
        self._tasks = []
        self._killed = set()

    def plan(self, crashes, posts, pages):
        """`crashes` of each kind for a round of at least that many posts and pages."""
        kinds = [KILL_POST, RESTART_POST] if self.postgres else [KILL_POST]
        self._after_post = self._spread(kinds * crashes, posts)
        self._at_page = self._spread([KILL_HARVEST], pages)
        self._at_html = self._spread([KILL_HTML], pages)
        for kind in ([KILL, RESTART] if self.postgres else [KILL]) * crashes:
            self._spawn(self._later(kind, self.random.uniform(0, 5 * crashes)))

    async def settle(self):
        while self._tasks:
            await self._tasks.pop()

    def draw(self, shares):
        chosen = self._choose(shares)
        self.counts.update([chosen] if chosen else [])
        return chosen

    def for_page(self, _request):
        if self._at_page and self._at_page.pop():
            self._spawn(self._later(KILL_HARVEST, self.random.uniform(0, 0.05)))
        chosen = self.draw({kind: share for kind, (share, _) in PAGES.items()})
        return chosen and PAGES[chosen][1]

    def for_html(self, _request):
        if self._at_html and self._at_html.pop():
            self._spawn(self._later(KILL_HTML, self.random.uniform(0, 0.05)))
        chosen = self.draw({kind: share for kind, (share, _) in HTML.items()})
        return chosen and HTML[chosen][1]

    async def accepted(self, replica):
        """Between a stand-in taking a post and the replica hearing of it."""
        kind = self._after_post.pop() if self._after_post else None
        if kind == KILL_POST:
            self.kill(kind, self.replicas.get(replica))
        elif kind == RESTART_POST:
            stopped = asyncio.Event()
            self._spawn(self._restart(kind, stopped))
            await stopped.wait()

    def _choose(self, shares):
        weights = [*shares.values(), 1 - sum(shares.values())]
        return self.random.choices([*shares, None], weights)[0] if self.active else None

    def _spread(self, kinds, among):
        return self.random.sample(kinds + [None] * (among - len(kinds)), max(among, len(kinds)))

    def _spawn(self, work):
        self._tasks.append(asyncio.create_task(work))

    async def _later(self, kind, seconds):
        await asyncio.sleep(seconds)
        if kind == RESTART:
            await self._restart(kind, asyncio.Event())
        elif lease := {KILL_HARVEST: "harvest", KILL_HTML: "rate limit of pages"}.get(kind):
            self.kill(kind, await asyncio.to_thread(self.holder, lease))
        else:
            self.kill(kind, self.random.choice([*self.replicas.values()] or [None]))

    def kill(self, kind, process):
        if process and process.running and process not in self._killed:
            self._killed.add(process)
            process.send_signal(signal.SIGKILL)
            self.replicas = {n: other for n, other in self.replicas.items() if other is not process}
            self.counts[kind] += 1

    async def _restart(self, kind, stopped):
        async with self._restarting:
            try:
                await asyncio.to_thread(self.postgres.stop)
            finally:
                stopped.set()
            self.counts[kind] += 1
            await asyncio.sleep(self.random.uniform(0, 1))
            await asyncio.to_thread(self.postgres.start)


class Relay:
    """Each replica has a path of its own, which tells whom to kill."""

    def __init__(self, injector, slack, discord):
        self._injector = injector
        self._env = slack.env | discord.env
        self._bases = {"slack": slack.api_url.rstrip("/"), "discord": discord.api_url}

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{replica}/{platform}/{path:.*}", self._relay)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        await self._session.close()

    def env(self, replica):
        base = f"http://127.0.0.1:{self._runner.addresses[0][1]}/{replica}"
        return self._env | {
            "BYLINE_SLACK_API_URL": f"{base}/slack/",
            "BYLINE_DISCORD_API_URL": f"{base}/discord",
        }

    async def _relay(self, request):
        replica, platform, path = request.match_info.values()
        in_channel = path.startswith("channels/") and path.endswith("/messages")
        in_forum = re.fullmatch(r"\w+/\d+/threads(/active|/archived/public)?", path)
        post = path == "chat.postMessage" or ((in_channel or in_forum) and request.method == "POST")
        history = (
            in_channel or in_forum or path in ("conversations.history", "conversations.replies")
        )
        edit = path == "chat.update" or (request.method == "PATCH" and "/messages/" in path)
        with suppress(ConnectionError):  # its sender was killed in mid-request
            body = await request.read()
            fault = self._injector.draw(
                POSTS if post else EDITS if edit else HISTORY if history else {}
            )
            if fault == "429":
                limit = {"ok": False, "error": "ratelimited", "retry_after": 1, "global": False}
                return web.json_response(limit, status=429, headers={"Retry-After": "1"})
            if fault == "5xx":
                return web.Response(status=503)
            reply = await self._forward(request, f"{self._bases[platform]}/{path}", body)
            if post:
                await self._injector.accepted(int(replica))
            if fault != "reply lost":
                return web.Response(status=502) if fault else reply
        if request.transport:
            request.transport.abort()
        return web.Response(status=502)

    async def _forward(self, request, url, body):
        async with self._session.request(
            request.method, url, params=request.query, data=body, headers=_passed_on(request)
        ) as reply:
            content = await reply.read()
            return web.Response(status=reply.status, body=content, headers=_passed_on(reply))


def _passed_on(message):
    names = ("Authorization", "Content-Type", "Retry-After", "Via", "x-oauth-scopes")
    return {name: message.headers[name] for name in names if name in message.headers}
