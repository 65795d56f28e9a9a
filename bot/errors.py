"""The two ways a command can go wrong. Each message is one line, fit to show to a user."""

# For an error that is neither, and so a bug.
APOLOGY = "Sorry, something went wrong on Byline's side. Please try again."


class BylineError(Exception):
    exit_status = 1


class Failure(BylineError):
    """arXiv, a chat platform or the database let us down."""


class BadInput(BylineError):
    """What we were given cannot be used."""

    exit_status = 2
