"""The settings that the core reads. Light to import, since the catalog lists them."""

from datetime import datetime
from typing import TYPE_CHECKING

from bot.base.addresses import platform_of
from bot.base.declarations import Setting
from bot.errors import BadInput

if TYPE_CHECKING:
    from storage.records import Destination

DEFAULT_PICKS = 20
MOST_PICKS = 100
PAUSED_UNTIL = "paused-until"  # stored like a setting, by `pause`
CATCH_UP = "catch-up"  # stored likewise: the first day that the next digest catches up on


def parse_picks(typed: str) -> str:
    text = typed.lower().lstrip("0")
    if text != "all" and text not in map(str, range(1, MOST_PICKS + 1)):
        raise BadInput(f"picks can be a number from 1 to {MOST_PICKS}, or all. “{typed}” is not.")
    return text


def paused_until(destination: "Destination") -> datetime | None:
    stored = destination.paused and destination.settings.get(PAUSED_UNTIL)
    return datetime.fromisoformat(stored) if stored else None


def _where_to_ask(destination: "Destination") -> str:
    return "here" if platform_of(destination.address).is_direct(destination) else "private"


PICKS = Setting(
    "picks",
    f"The most papers from topics in a digest: 1 to {MOST_PICKS}, or all",
    default=str(DEFAULT_PICKS),
    parse=parse_picks,
)
CROSS_LISTS = Setting(
    "cross-lists", "Whether a category brings its cross-lists", ("yes", "no"), default="yes"
)
QUESTIONS = Setting(
    "questions", "Where to ask about namesakes", ("private", "here", "off"), default=_where_to_ask
)
CURATORS = Setting(
    "curators",
    "A role or user group that may edit, or none",
    default="",
    admin_action="choose the curators",
    names_role=True,
)
SOURCES = Setting(
    "sources",
    "Whether people's papers outside arXiv are posted too",
    ("arxiv", "all"),
    default="arxiv",
)
