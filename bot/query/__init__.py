"""The query language of `topic`, `search` and `history`. docs/commands.md describes it.

`parse_query(text).matches(paper)` is the whole of it. Nothing here does I/O.
"""

from bot.query.parser import parse_query
from bot.query.terms import Query

__all__ = ["Query", "parse_query"]
