"""Looking for a message in a channel's history, at as little as 15 messages a minute.

That is all that Slack allows an app that is distributed outside its Marketplace. So only the
moments around the attempt are read, the likeliest first, and a search can stop and resume.
"""

from datetime import datetime
from typing import Any

from bot.base.abilities import SearchPaused
from bot.chat.slack.api import Json, SlackApi, call
from bot.chat.slack.faults import SlackRefusal
from bot.messages import CLOCK_SKEW, Fault, Post, SendError

MAX_PAGES = 50  # in one go
LANDING_SECONDS = 60  # within which a request is either posted or dead
SKEW_SECONDS = CLOCK_SKEW.total_seconds()


async def find(
    api: SlackApi, channel: str, post: Post, since: datetime, place: str = "", timed: bool = False
) -> str | None:
    """Return the id of the message with this post's key. Raises SendError, or SearchPaused."""
    stage, _, cursor = place.partition(" ")
    try:
        stages = await _stages(api, post, since, timed)
        names = list(stages)
        if stage not in names:
            stage, cursor = names[0], ""
        for _ in range(MAX_PAGES):
            page = await _page(api, channel, cursor, stages[stage])
            for message in page.get("messages") or ():
                if _has_key(message, post.key):
                    return str(message.get("ts", ""))
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor") or ""):
                if stage == names[-1]:
                    return None
                stage = names[names.index(stage) + 1]
        raise SendError(Fault.LATER, "The channel's history is long, and is still being searched.")
    except SendError as error:
        if error.fault not in (Fault.LATER, Fault.UNKNOWN):
            raise
        expired = isinstance(error, SlackRefusal) and error.code == "invalid_cursor"
        raise SearchPaused(error, f"{stage} {'' if expired else cursor}") from error


async def _stages(
    api: SlackApi, post: Post, since: datetime, timed: bool
) -> dict[str, dict[str, str]]:
    """Return the stretches of history to read, in order, as arguments for Slack."""
    now, lead = await api.clock()
    attempt = since.timestamp() + lead
    oldest = f"{max(0, min(attempt, since.timestamp()) - SKEW_SECONDS):.6f}"
    landed = attempt + LANDING_SECONDS
    # A workspace's own app can afford to read up to the present. An untimed attempt needs that.
    end = {"latest": f"{attempt + SKEW_SECONDS:.6f}"} if api.distributed and timed else {}
    stages = {"thread": {"ts": post.thread, "oldest": oldest, **end}} if post.thread else {}
    # A later message is in the channel too, when its thread could not be had.
    stages["channel"] = {"oldest": oldest, "latest": f"{landed:.6f}"}
    if now >= landed:  # the attempt may have been timed by a clock that was behind
        stages["later"] = {"oldest": f"{landed - 1:.6f}", **end}
    return stages


async def _page(api: SlackApi, channel: str, cursor: str, stretch: dict[str, Any]) -> Json:
    """Read one page, which is empty if that history is closed to Byline."""
    read = api.web.conversations_replies if "ts" in stretch else api.web.conversations_history
    asked = {"cursor": cursor or None, "limit": 200, "include_all_metadata": True, **stretch}
    try:
        try:
            return await call(read(channel=channel, **asked))
        except SlackRefusal as refusal:
            if refusal.code != "not_in_channel":
                raise
        await api.join(channel)  # as `send` would, and would then post again
        return await call(read(channel=channel, **asked))
    except SlackRefusal as refusal:
        # A new token will see the same history.
        lacks_token = refusal.fault is Fault.INSTALLATION and refusal.code != "missing_scope"
        if lacks_token or (cursor and refusal.code == "invalid_cursor"):
            raise
        return {}


def _has_key(message: Json, key: str) -> bool:
    payload = (message.get("metadata") or {}).get("event_payload") or {}
    return payload.get("key") == key or any(
        block.get("block_id") == key for block in message.get("blocks") or ()
    )
