"""arXiv: its client, and the readers of its documents."""

from bot.base.declarations import SourceSpec

POLL = "The poll"
SOURCE = SourceSpec("arxiv", "arXiv")
