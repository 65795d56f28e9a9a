"""arXiv: its client, and the readers of its documents."""

from bot.base.declarations import SourceSpec

SOURCE = SourceSpec("arxiv", "arXiv")
