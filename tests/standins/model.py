"""A language model's server on loopback, strict about its key, its fields and its context.

To fill: `says`, a text or a function of the prompt. To break: `fail_next`, `down`, `may_answer`.
To read: `prompts`, `refusals` (requests that a client should never have sent).
"""

import asyncio
from collections import deque

from aiohttp import web

KEY, NAME = "sk-m0del-s3cr3t", "tide-8b"
FIELDS = {"model", "messages", "stream", "temperature", "max_tokens", "max_completion_tokens"}


def error(status, message, kind="invalid_request_error", **headers):
    body = {"error": {"message": message, "type": kind}}
    return web.json_response(body, status=status, headers=headers)


class ModelStandIn:
    def __init__(self, context=4096):
        self.context = context
        self.says = "Caches were found to ebb as well as drift."
        self.reasons = False  # as OpenAI's reasoning models do, which refuse two usual fields
        self.tokens = 500  # that a reply is said to have cost; None leaves the usage out
        self.prompts, self.refusals = [], []
        self.down = None  # a fault for every request
        self.may_answer = asyncio.Event()  # cleared, it is slow
        self.may_answer.set()
        self._faults = deque()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._receive)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        self.env = {"BYLINE_MODEL_URL": self.url, "BYLINE_MODEL": NAME, "BYLINE_MODEL_KEY": KEY}
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def fail_next(self, *faults):
        """With a response, "throttle", "hang", "garbled", or "cut" for a reply cut short."""
        self._faults.extend(faults)

    async def asked(self, times):
        async with asyncio.timeout(30):
            while len(self.prompts) < times:
                await asyncio.sleep(0.01)

    async def _receive(self, request):
        body = await request.json()
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return error(401, f"Incorrect API key provided: {request.headers.get('Authorization')}")
        if body.get("model") != NAME:
            return error(404, f"model '{body.get('model')}' not found")
        if self.reasons and "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens' is not supported.")
        if self.reasons and "temperature" in body:
            return error(400, "Unsupported value: 'temperature' does not support that.")
        prompt = "\n".join(message["content"] for message in body["messages"])
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
        if set(body) - FIELDS or body.get("stream") or not limit:
            self.refusals.append(f"fields: {sorted(body)}")
            return error(400, "Unrecognized request argument supplied.")
        if len(prompt) // 4 + limit > self.context:
            self.refusals.append(f"{len(prompt)} characters")
            return error(400, "request exceeds the context size", "exceed_context_size_error")
        self.prompts.append(prompt)
        fault = self.down or (self._faults.popleft() if self._faults else None)
        if isinstance(fault, web.Response):
            return fault
        if fault == "throttle":
            return error(429, "Rate limit reached.", "requests", **{"Retry-After": "1"})
        if fault == "hang":
            await asyncio.Event().wait()
        await self.may_answer.wait()
        if fault == "garbled":
            return web.Response(text="<html>It works!</html>")
        text, reason = self.says(prompt) if callable(self.says) else self.says, "stop"
        if fault == "cut":
            text, reason = text and text[: len(text) * 3 // 4], "length"
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": reason}
        usage = {"usage": {"total_tokens": self.tokens}} if self.tokens else {}
        return web.json_response({"object": "chat.completion", "choices": [choice], **usage})
