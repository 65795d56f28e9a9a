"""How long a destination or a notice waits after a failed delivery."""

from datetime import timedelta

FIRST_BACK_OFF = timedelta(seconds=5)
LONGEST_BACK_OFF = timedelta(minutes=15)
LONGEST_RETRY_AFTER = timedelta(days=1)


def back_off(failures: int, retry_after: float | None) -> timedelta:
    if retry_after:  # a server that is down may say 0 for ever
        return timedelta(seconds=min(retry_after, LONGEST_RETRY_AFTER.total_seconds()))
    return min(FIRST_BACK_OFF * (1 << min(failures, 16)), LONGEST_BACK_OFF)
