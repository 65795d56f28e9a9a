"""Which of the encodings that editors and spreadsheets save in a file has."""

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def encoding_of(content: bytes) -> str | None:
    """None if it is not text."""
    import chardet  # slow to load

    found = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)
    return found["encoding"]
