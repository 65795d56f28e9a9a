"""Recurring work other than delivery."""

from collections.abc import Callable
from datetime import datetime, timedelta

from bot.arxiv.gate import Turn
from bot.digests.composing import earlier_versions
from bot.digests.courier import Courier
from bot.errors import Failure
from bot.leases import Lease
from bot.messages import Tone, note
from bot.schedules import next_poll
from bot.tracking import history
from bot.tracking.harvests import LASTING_FAULT, Harvests
from bot.tracking.library import CACHED_SEARCHES, Library
from bot.tracking.poll import Poll, Tally, polling
from bot.tracking.resources import Resources
from storage import matches, retention, state
from storage.errors import StorageError

RETRY_INTERVALS = 300  # a quarter of an hour at arXiv's own pace
SOONEST_RETRY = timedelta(seconds=5)
MESSAGES_KEPT = timedelta(days=7)
REMOVAL_GRACE = timedelta(days=30)
TIDY_EVERY = timedelta(days=1)

_TIDIED = "retention.done"


def retry_pause(arxiv_interval: timedelta) -> timedelta:
    return max(arxiv_interval * RETRY_INTERVALS, SOONEST_RETRY)


def poll_is_due(past: Harvests, now: datetime, pause: timedelta) -> bool:
    if past.last_attempt is None:
        return True
    due = next_poll(past.last_attempt)
    if past.failing_since:
        # The longer it has failed, the longer the wait, but never past the next regular poll.
        due = min(due, past.last_attempt + max(pause, (past.last_attempt - past.failing_since) / 2))
    return due <= now


async def harvest(
    resources: Resources,
    courier: Courier,
    progress: Callable[[Tally], None] = lambda _: None,
    patience: timedelta = timedelta(),
    *,
    only_if: Callable[[Harvests], bool] = lambda _: True,
) -> Tally:
    """`only_if` is asked under the lease, since another replica may just have polled."""
    async with polling(resources, progress, patience) as poll:
        try:
            if only_if(poll.past):
                await poll.harvest()
        except Failure:
            await _tell_operator(resources, courier, poll)
            raise
        except OSError as error:
            raise StorageError(f"A temporary file cannot be written: {error.strerror}.") from error
    return poll.tally


async def _tell_operator(resources: Resources, courier: Courier, poll: Poll) -> None:
    past = poll.past
    if past.failing_since is None or past.operator_told:
        return
    lasting = resources.clock.now() - past.failing_since > LASTING_FAULT
    if lasting or await resources.arxiv.blocked_until():
        notice = note(
            f"Polls have failed since {past.failing_since:%Y-%m-%d %H:%M} UTC. {past.fault}",
            "No paper is lost: the next good harvest catches up. byline doctor checks the set-up.",
            tone=Tone.WARNING,
        )
        past.operator_told = await courier.tell_operator(notice)
        await poll.save()


async def fetch_earlier_versions(resources: Resources) -> None:
    """For all destinations at once, so that their digests need not queue at arXiv's gate."""
    waiting = await resources.database.read(matches.waiting_changes)
    await Library(resources, turn=Turn.BACKGROUND).versions(earlier_versions(waiting))


async def fetch_history(resources: Resources, *, urgent_only: bool = False) -> bool:
    """One batch. False when there was none."""
    async with Lease(resources.database, resources.clock, "history", timedelta(minutes=30)).held():
        return await history.fetch_waiting(resources, urgent_only=urgent_only)


async def tidy(resources: Resources, keep_metadata: timedelta) -> None:
    """At most once a day. Two replicas doing it together would only waste effort."""
    database, now = resources.database, resources.clock.now()
    done = await database.read(state.get, _TIDIED)
    if done and now - datetime.fromisoformat(done) < TIDY_EVERY:
        return
    await database.write(retention.expire_tenants, now - REMOVAL_GRACE)
    await database.write(retention.expire_messages, now - MESSAGES_KEPT)
    await database.write(state.clear, CACHED_SEARCHES)
    while await database.write(retention.expire_metadata, now - keep_metadata):
        pass
    await database.write(state.put, _TIDIED, now.isoformat())
