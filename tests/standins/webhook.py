"""An incoming webhook on loopback, as strict as the strictest of Mattermost, Rocket.Chat and Zulip.

To read: `messages`, `attempts` (every Idempotency-Key, accepted or not), `pings`, `refusals`.
"""

import asyncio
import re
from collections import deque
from dataclasses import dataclass
from functools import cached_property

from aiohttp import web
from markdown_it import MarkdownIt

SECRET = "s3cr3tk3y"
MAX_TEXT = 5000
COMMONMARK = MarkdownIt("commonmark").enable("strikethrough")
AS_READ = str.maketrans(
    "＊＿～｀［］", "*_~`[]", "\u200b"
)  # full-width marks read as the usual ones
# These ignore backslashes, as Zulip and Mattermost's search for mentions do.
PING = re.compile(r"<[!@#]\w+|@[\\*_]*\w+|~\w+")
BARE_LINK = re.compile(r"\w+://\S+|\b(?:[\w-]+\.)+[a-z]{2,}\b", re.IGNORECASE)
# What CommonMark hides or leaves alone, and Rocket.Chat or Zulip does not.
ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]")
EMOTICON = re.compile(r"(?<![^\s(])(?:[B8X%]-?\)|[:;=]-?[()DPOXL*/]|D:|<3|\(y\)|O:3|>\.<)")


@dataclass(eq=False)
class Message:
    id: str  # its Idempotency-Key
    body: dict

    @cached_property
    def tokens(self):
        blocks = COMMONMARK.parse(self.body.get("text", ""))
        return [token for block in blocks for token in (block, *(block.children or ()))]

    @cached_property
    def text(self):
        """As a reader sees it, followed by the targets of its links."""
        breaks = dict.fromkeys(("softbreak", "paragraph_close"), "\n")
        shown = (breaks.get(t.type, "" if t.type == "inline" else t.content) for t in self.tokens)
        return "\n".join(["".join(shown).translate(AS_READ).strip(), *self.links])

    @property
    def links(self):
        made = [
            t.attrs.get("href") or t.attrs["src"]
            for t in self.tokens
            if t.tag in ("a", "img") and t.attrs
        ]
        bare = [BARE_LINK.findall(token.content) for token in self.tokens if token.type == "text"]
        return made + [link for found in bare for link in found]

    @property
    def blemishes(self):
        """Backslashes that some service shows or takes for a formula, and faces that it draws."""
        text = re.sub(r"`[^`]*`", "", self.body.get("text", ""))
        return ESCAPE.findall(text) + EMOTICON.findall(text)

    @property
    def previews(self):
        """The links that Rocket.Chat would preview."""
        return [] if self.body.get("parseUrls") is False else self.links

    @property
    def markup(self):
        """The HTML elements that it becomes."""
        return {token.tag or token.type for token in self.tokens} - {"p", "inline", "text", "br"}


class WebhookStandIn:
    def __init__(self):
        self.attempts, self.pings, self.refusals, self.strays = [], [], [], []
        self.retry_after = 1
        self._messages, self._faults = [], deque()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**24)
        app.router.add_route("*", "/{path:.*}", self._receive)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.host = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self._path = f"/hooks/{SECRET}?sig=a%2Fb"
        self.url = f"http://{self.host}{self._path}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def messages(self, channel=None):
        return list(self._messages)

    def fail_next(self, kind, times=1):
        """With "payload", "lost" (which is accepted), "hang", "garbled", or an HTTP status."""
        self._faults.extend([kind] * times)

    async def _receive(self, request):
        if (request.method, request.raw_path) != ("POST", self._path):
            self.strays.append(request.raw_path)
            return web.Response(status=404)
        body, key = await request.json(), request.headers.get("Idempotency-Key")
        self.attempts.append(key)
        kind = str(self._faults.popleft()) if self._faults else ""
        if kind.isdecimal() or kind == "payload":
            headers = {"Retry-After": str(self.retry_after), "Location": f"/moved/{SECRET}"}
            status = 413 if kind == "payload" else int(kind)
            return web.Response(status=status, headers=headers, text=f"No hook at {self.url}")
        while kind == "hang" and request.transport:
            await asyncio.sleep(0.02)
        if kind == "garbled":
            request.transport.write(f"{self.url}\r\n\r\n".encode())
        if kind in ("hang", "garbled"):
            return web.Response()
        text = body.get("text", "")
        too_long = len(text.encode("utf-16-le")) // 2 > MAX_TEXT
        empty = not (text.strip() or body.get("entries"))
        if too_long or empty or not key or request.content_type != "application/json":
            self.refusals.append(body)
            return web.Response(status=400)
        self._messages.append(Message(key, body))
        self.pings += PING.findall(re.sub(r"~~", "", text))
        if kind == "lost":
            request.transport.abort()
        return web.Response(text="ok")
