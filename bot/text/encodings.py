"""Which of the encodings that editors and spreadsheets save in a file has."""

import re

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_PLAIN = re.compile(rb"[ -~\t\r\n]*\x1a?")  # ASCII, perhaps with the end mark of DOS


def encoding_of(content: bytes) -> str | None:
    """None if it is not text."""
    if _PLAIN.fullmatch(content):
        return "utf-8"
    import chardet  # slow to load, and every command reads .env

    found = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)
    return found["encoding"]
