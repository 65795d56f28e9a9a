"""Finding the matches that make a digest fail, so that it can go out without them."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from itertools import chain, groupby

from storage.records import Match

MOST_TRIALS = 200  # after these, what is still suspect is set aside whole


async def culprits(
    found: Sequence[Match], works: Callable[[list[Match]], Awaitable[bool]]
) -> list[Match]:
    """By halving. `found` is known to fail. A follow's changes of one paper stay together."""

    def claim(match: Match) -> tuple[int, str]:
        return match.follow_id, match.change.paper_id

    suspects = deque([[list(its) for _, its in groupby(sorted(found, key=claim), claim)]])
    guilty: list[Match] = []
    trials = 0
    while suspects:
        claims = suspects.popleft()
        if len(claims) <= 1 or trials >= MOST_TRIALS:
            guilty += chain(*claims)
            continue
        cut = _cut(claims)
        for half in (claims[:cut], claims[cut:]):
            trials += 1
            if not await works(list(chain(*half))):
                suspects.append(half)
    return guilty


def _cut(claims: Sequence[Sequence[Match]]) -> int:
    """Between two follows where there are several, so that a bad follow is soon on its own."""
    middle = len(claims) // 2
    borders = (
        n for n in range(1, len(claims)) if claims[n][0].follow_id != claims[n - 1][0].follow_id
    )
    return min(borders, key=lambda n: abs(n - middle), default=middle)
