"""Where released modules and names are now."""

MODULES = {
    "bot.commands.citations": "bot.bibtex.entries",
    "bot.digests.authorship": "bot.revisions.authorship",
    "bot.digests.revisions": "bot.revisions.compare",
    "bot.digests.schedules": "bot.schedules",
    "bot.digests.venues": "bot.revisions.venues",
    "bot.digests.wording": "bot.revisions.wording",
}

# For each module, the names that have left it. A place is "module" or "module:new_name". A module
# that is in MODULES goes by its new name here. What Byline no longer uses lives in this package.
NAMES: dict[str, dict[str, str]] = {}
