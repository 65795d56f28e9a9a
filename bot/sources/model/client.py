"""Asking the model. It is given one message and no tool, and only text is taken from its reply."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from bot.base.clock import Clock
from bot.errors import Failure
from bot.sources.http import Http, NoReply, Response, retry_after
from bot.sources.model import budget
from bot.sources.replies import MALFORMED, Refused
from bot.text.folding import clip, one_line
from storage.database import Database

log = logging.getLogger(__name__)

SECONDS = 180.0  # for a request that someone waits for; a model on a CPU is slow
SLOW_SECONDS = 30.0  # a shorter wait in vain says nothing about the server
SHORT_PAUSE = 10.0  # a Retry-After of up to so many seconds is waited out, once
REST = timedelta(minutes=5)  # after a failure, work that can do without the model does
MOST_REPLY_TOKENS = 4096
TEMPLATE_TOKENS = 64  # that a server adds around the message
MOST_BYTES = 200_000

# How OpenAI's reasoning models refuse two fields that the other servers need.
_UNSUPPORTED = re.compile(r"Unsupported (?:parameter|value): '(max_tokens|temperature)'")
# Unless a server parses it out, reasoning comes first, and its opening tag may be in the template.
# A paper on reasoning models may name the tags, so only one that opens the reply counts.
_OPENS, _CLOSES = (rf"[<\[]{end}(?:think|thinking|thought)[>\]]" for end in ("", "/"))
_REASONING = re.compile(
    rf"(?is)\A(?:\s*{_OPENS}.*?(?:{_CLOSES}|\Z)|(?:(?!{_OPENS}).)*?(?<![ \"`]){_CLOSES}"
    r"|.*<\|channel\|>final<\|message\|>)"
)
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)")
_LETTERS = re.compile(r"[A-Za-z ]+")


class ModelReply(NamedTuple):
    text: str
    whole: bool  # False if the model was stopped before its end


def tokens_in(text: str) -> int:
    """Estimate tokens on the high side: four letters make one, and any other sign is one."""
    signs = len(_LETTERS.sub("", text))
    return signs + (len(text) - signs + 3) // 4


class LanguageModel:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        url: str,
        name: str,
        key: str,
        tokens_per_day: int,
        context: int,
    ) -> None:
        self.name, self.tokens_per_day = name, tokens_per_day
        self.summarising = asyncio.Lock()  # so that two digests do not both pay for one paper
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._started: set[asyncio.Task[None]] = set()
        self._reply_tokens = min(context // 4, MOST_REPLY_TOKENS)  # reasoning counts too
        self.room = context - self._reply_tokens - TEMPLATE_TOKENS  # for a prompt
        self._database, self._clock, self._key = database, clock, key
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._options: dict[str, Any] = {"max_tokens": self._reply_tokens, "temperature": 0.2}
        self._rests_until = self._throttled_until = clock.now()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # A server of one's own is not behind the proxy that leads to the internet.
        self._http = Http(headers, MOST_BYTES, proxy=url.startswith("https:"), reads_errors=True)

    @property
    def resting(self) -> bool:
        """Whether it has just failed."""
        return self._clock.now() < self._rests_until

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run work that may outlast whoever waits for it, until the client is closed."""
        self._started.add(task := asyncio.create_task(work))
        task.add_done_callback(self._started.discard)
        return task

    async def close(self) -> None:
        for task in self._started:
            task.cancel()
        await asyncio.gather(*self._started, return_exceptions=True)
        await self._http.aclose()

    @asynccontextmanager
    async def turn(self, destination: str, seconds: float = SECONDS) -> AsyncIterator[None]:
        """Wait for the destination's earlier requests, so that it cannot fill a server's queue."""
        lock = self._turns.setdefault(destination, asyncio.Lock())
        try:
            await asyncio.wait_for(lock.acquire(), seconds)
        except TimeoutError:
            raise Failure("The model is busy with this channel's earlier questions.") from None
        try:
            yield
        finally:
            lock.release()

    async def complete(self, prompt: str, destination: str, seconds: float = SECONDS) -> ModelReply:
        """Return the reply, at the destination's cost. Raises Failure, in words for any channel."""
        if self._clock.now() < self._throttled_until:
            raise Failure("The model's server has asked for a pause. Try again later.")
        if (sent := tokens_in(prompt)) > self.room:
            raise Refused("That is too long for the model.")
        write, most = self._database.write, sent + TEMPLATE_TOKENS + self._reply_tokens
        now, loop = self._clock.now(), asyncio.get_running_loop()
        payer = await write(budget.reserve, destination, most, self.tokens_per_day, now)
        cost, fault, began = most, None, loop.time()  # a reply that is not waited for still costs
        try:
            async with asyncio.timeout(seconds):
                response = await self._post(prompt, seconds)
            completion, cost = _read(response, sent)
            fault = "" if completion.whole or completion.text else NO_ROOM
            return completion
        except TimeoutError:
            raise Failure(_SLOW) from None
        except Failure as error:
            cost, fault = 0, str(error) if isinstance(error, Refused) else self._failed(str(error))
            raise
        finally:
            if fault is None and loop.time() - began >= SLOW_SECONDS:
                fault = self._failed(_SLOW)
            await write(budget.settle, payer, cost - most, fault, self._clock.now())

    def _failed(self, reason: str) -> str:
        self._rests_until = self._clock.now() + REST
        return reason

    async def _post(self, prompt: str, seconds: float, may_pause: bool = True) -> Response:
        options = dict(self._options)
        body = {"model": self.name, "messages": [{"role": "user", "content": prompt}], **options}
        try:
            response = await self._http.request(self._url, seconds + 1, body | {"stream": False})
        except NoReply:
            raise Failure("The model's server cannot be reached.") from None
        if response.status == 200:
            return response
        said = (response.body or b"").decode(errors="replace")
        if (field := _UNSUPPORTED.search(said)) and field[1] in options:
            self._options.pop(field[1], None)
            if field[1] == "max_tokens":
                self._options["max_completion_tokens"] = self._reply_tokens
            return await self._post(prompt, seconds, may_pause)
        if (pause := retry_after(response.headers, self._clock.now())) is not None:
            if may_pause and pause <= min(SHORT_PAUSE, seconds / 2):
                await self._clock.sleep(pause)
                return await self._post(prompt, seconds, may_pause=False)
            self._throttled_until = self._clock.now() + timedelta(seconds=pause)
        # The server's words can name the operator's account, so only the log has them.
        if response.status != 401:  # which quotes a part of the key
            hidden = said.replace(self._key, "…") if self._key else said
            log.warning("The model's server said: %s", clip(one_line(hidden), 300))
        raise _failure(response.status, said)


_SLOW = "The model did not answer in time."
NO_ROOM = (
    "The model used up its reply on reasoning. The operator can raise BYLINE_MODEL_CONTEXT, or "
    "choose a model that reasons less."
)


def _failure(status: int, said: str) -> Failure:
    if status in (401, 403):
        return Failure(
            "The model's server refuses access. The operator can check BYLINE_MODEL_KEY."
        )
    if status in (404, 405) or 300 <= status < 400:
        return Failure(
            "The model was not found. The operator can check BYLINE_MODEL, and BYLINE_MODEL_URL, "
            "which usually ends in /v1."
        )
    if status == 402 or "insufficient_quota" in said:
        return Failure("The operator's account with the model's provider has no credit left.")
    if status == 429:
        return Failure("The model's server is busy. Try again later.")
    if _TOO_LONG.search(said):
        return Refused("The model takes less text. The operator can lower BYLINE_MODEL_CONTEXT.")
    if status < 500:
        return Refused(f"The model's server refused a request (HTTP {status}). The log says why.")
    return Failure(f"The model's server is failing (HTTP {status}).")


def _read(response: Response, sent: int) -> tuple[ModelReply, int]:
    """Return a reply and its cost, which is estimated if the server does not count."""
    try:
        choice = response.json["choices"][0]
        content = choice["message"].get("content") or ""
        if isinstance(content, list):  # in parts, of which reasoning is one
            content = "".join(part["text"] for part in content if part["type"] == "text")
        text = _REASONING.sub("", content).strip()
        cost = (response.json.get("usage") or {}).get("total_tokens")
    except (*MALFORMED, IndexError):
        raise Failure("The model's reply could not be read.") from None
    whole = choice.get("finish_reason") not in ("length", "content_filter", "abort", "error")
    if not (isinstance(cost, int) and cost > 0):
        cost = sent + tokens_in(content)
    return ModelReply(text, whole), cost
