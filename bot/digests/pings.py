"""The lines that ping roles for their follows' new papers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from bot.base.abilities import Role
from bot.digests.entries import Entry
from bot.messages import Line, Span, line
from bot.text.folding import clip, first_of
from storage.records import ChangeKind

MOST_ROLES = 25  # on one list, so that their lines fit a digest's first message
MOST_NAMED = 2


def ping_lines(entries: Iterable[Entry], pings: Mapping[int, str]) -> tuple[Line, ...]:
    """Return a line for each role. Revisions and doubtful papers ping nobody."""
    behind: dict[str, dict[str, None]] = defaultdict(dict)
    roles = {}
    for entry in entries if pings else ():
        for match in entry.matches if entry.kind is ChangeKind.NEW else ():
            if match.follow.id in pings and match not in entry.doubts:
                role = Role.from_stored(pings[match.follow.id])
                roles[role.id] = Span(f"@{role.name}", role=role.id)
                behind[role.id][clip(match.follow.title, 40)] = None
    listed = {id: first_of(list(its), MOST_NAMED, ", ") for id, its in behind.items()}
    return tuple(line("For ", roles[id], f": {titles}") for id, titles in listed.items())
