"""arXiv as a source. Its client and readers are in bot.arxiv."""

from bot.declarations import Duty, Lazy, SourceSpec

POLL = "The poll"
_POLLING = "bot.sources.arxiv.polling"


SOURCE = SourceSpec(
    "arxiv",
    "arXiv",
    poll=Lazy(f"{_POLLING}:poll_now"),
    status=Lazy("bot.sources.arxiv.state:status"),
    check=Lazy("bot.sources.arxiv.state:check"),
    duties=(
        Duty(
            POLL,
            Lazy(f"{_POLLING}:poll_as_duty"),
            due=Lazy(f"{_POLLING}:poll_due"),
            vital=True,
            records_faults=True,
        ),
        Duty(
            "Fetching history",
            Lazy(f"{_POLLING}:history_as_duty"),
            due=Lazy(f"{_POLLING}:history_due"),
            pause=Lazy(f"{_POLLING}:history_pause"),
        ),
    ),
)
