"""Detecting the encoding of a file that an editor or a spreadsheet has saved."""

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
DOS_END_MARK = b"\x1a"  # which would make a short file look binary


def encoding_of(content: bytes) -> str | None:
    """Return the encoding's name, or None if the content is not text."""
    import chardet  # slow to load

    text = content.removesuffix(DOS_END_MARK)
    return chardet.detect(text, include_encodings=ENCODINGS, max_bytes=len(text) + 1)["encoding"]
