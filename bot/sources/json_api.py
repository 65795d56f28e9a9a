"""What the clients of OpenAlex and Semantic Scholar have in common."""

from abc import ABC, abstractmethod

from bot.base.ratelimit.limiter import RateLimiter
from bot.errors import Failure
from bot.sources.http import Http, NoReply, Response
from bot.text.folding import clip, one_line


class JsonApi(ABC):
    """A rate-limited service that answers in JSON and may take a key."""

    title: str
    seconds: float  # for one request
    may_redirect = False

    def __init__(self, limiter: RateLimiter, http: Http, key: str) -> None:
        self._limiter, self._http, self._key = limiter, http, key

    async def close(self) -> None:
        await self._limiter.close()
        await self._http.aclose()

    @abstractmethod
    def _down(self, reason: str) -> Failure:
        """Return the error for a failure of the whole service."""

    async def _send(self, url: str, seconds: float, post: object = None) -> Response:
        """Request a percent-encoded address. No redirect may take the key to another host."""
        try:
            return await self._http.request(
                url,
                seconds,
                post,
                may_redirect=lambda old, new: self.may_redirect and old.origin() == new.origin(),
            )
        except NoReply as error:
            how = "is slow to answer" if error.timed_out else "cannot be reached"
            raise self._down(f"{self.title} {how}.") from None

    def _refusal(self, said: str) -> str:
        """Quote the service's reason for refusing a request, without the key."""
        said = said.replace(self._key, "…") if self._key else said
        return f"{self.title} refused a request: {clip(one_line(said), 120)}"

    def _unusable(self, status: int) -> Failure:
        """Return the error for a reply that has no better explanation."""
        if status == 200:
            return self._down(f"{self.title}'s reply could not be read.")
        return self._down(f"{self.title} is failing (HTTP {status}).")
