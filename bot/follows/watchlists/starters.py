"""The watchlists that come with Byline."""

from importlib.resources import files

from bot.messages import File


def starter(name: str) -> File | None:
    # Compared with the folder's entries, so that a typed name is never used as a path.
    for entry in files("seeds").iterdir():
        if entry.name == f"{name.strip().lower()}.txt":
            return File(entry.name, entry.read_bytes())
    return None
