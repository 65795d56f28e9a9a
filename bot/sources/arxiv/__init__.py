"""arXiv: its client, and the readers of its documents."""

from bot.base.declarations import Lazy, PeriodicTask, SourceSpec

POLL = "The poll"


SOURCE = SourceSpec(
    "arxiv",
    "arXiv",
    poll=Lazy("bot.service.harvesting:poll_now"),
    status=Lazy("bot.features.channel.arxiv_status:status"),
    check=Lazy("bot.features.channel.arxiv_status:check"),
    tasks=(
        PeriodicTask(
            POLL,
            Lazy("bot.service.harvesting:poll_as_task"),
            due=Lazy("bot.service.harvesting:poll_due"),
            vital=True,
            records_faults=True,
        ),
        PeriodicTask(
            "Fetching history",
            Lazy("bot.service.harvesting:history_as_task"),
            due=Lazy("bot.service.harvesting:history_due"),
            pause=Lazy("bot.service.harvesting:history_pause"),
        ),
    ),
)
