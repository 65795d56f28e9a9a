"""The two ways a command can go wrong. Each message is one line, fit to show to a user."""


class BylineError(Exception):
    exit_status = 1


class Failure(BylineError):
    """arXiv, a chat platform or the database let us down."""


class BadInput(BylineError):
    """What we were given cannot be used."""

    exit_status = 2
