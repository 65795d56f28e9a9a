"""The files to import, and their bytes as text or as a workbook's rows."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from importlib import resources
from typing import Any

from bot.authors.spelling import tidy
from bot.errors import BadInput
from bot.follows.watchlists.watchlist import Line, Refusal, Row, limited
from bot.messages import MAX_FILE_BYTES, File
from bot.text.encodings import encoding_of
from bot.text.folding import words

MAX_UNPACKED_BYTES = 50 * 1024 * 1024
MAX_COLUMNS = 200
ZIP = b"PK\x03\x04"
CODE_FENCE = re.compile(r"^```[a-z]*$", re.MULTILINE)  # around text pasted from a chat

_SAVE_AS = "Save it as .xlsx, CSV or plain text."
# What the letters of other code pages become in Windows-1252: £ukasz, Micha³, KuŸma, Èâàí.
_NO_LETTER = r"[\x80-\x9f¢-¨¬¯±³µ¶¸¼-¾×÷\ufffd]"
_GARBLED = re.compile(
    rf"\w{_NO_LETTER}|(?:{_NO_LETTER}|[¹º©®¿¡])[a-zà-ÿ]|[a-z][À-ÞŒŠŽŸ]|[À-ÿ]{{4}}"
)
_UNREADABLE = {
    b"%PDF-": "That is a PDF. Copy its text and import that.",
    b"\xd0\xcf\x11\xe0": f"That is an old .xls or .doc file, or has a password. {_SAVE_AS}",
    b"\x1f\x8b": "That file is compressed with gzip. Unpack it first.",
    b"{\\rtf": "That is rich text (RTF). Save it as plain text.",
}


def starter(name: str) -> File | None:
    """Return the watchlist of this name that comes with Byline."""
    # Compared with the folder's entries, so that a typed name is never used as a path.
    for entry in resources.files("seeds").iterdir():
        if entry.name == f"{name.strip().lower()}.txt":
            return File(entry.name, entry.read_bytes())
    return None


def _check_size(content: bytes) -> None:
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(f"That file is over {MAX_FILE_BYTES >> 20} MB. Split it.")


def decode(content: bytes) -> str:
    """Decode a file to text whose lines end in "\\n". Raises BadInput if it is not text."""
    _check_size(content)
    for signature, reason in _UNREADABLE.items():
        if content.startswith(signature):
            raise BadInput(reason)
    if not (encoding := encoding_of(content)):
        raise BadInput(f"That file is binary, or not in UTF-8, UTF-16 or Windows-1252. {_SAVE_AS}")
    text = content.decode(encoding, "replace")
    return re.sub(r"\r\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def check_accents(content: bytes, names: Iterable[str], refused: Iterable[Refusal]) -> None:
    """Refuse a file in another code page, which shows in a name with a sign for a letter."""
    if content.isascii() or content.startswith(ZIP) or encoding_of(content) != "Windows-1252":
        return
    read = set(words(tidy(" ".join([*names, *(text for _, text, _ in refused)]))))
    for word in dict.fromkeys(re.split(r'[\s,;"{}]+', decode(content))):
        if _GARBLED.search(word) and (its := set(words(tidy(word)))) and its <= read:
            raise BadInput(f'A name in that file reads "{word[:40]}". Save the file as UTF-8.')


def numbered_lines(text: str, first: int = 1) -> Iterator[Line]:
    return (line for line in enumerate(text.split("\n"), first) if line[1].strip())


def read_sheets(content: bytes) -> dict[str, list[Row]]:
    """The filled rows of each visible sheet of an xlsx file, by the sheet's title."""
    import openpyxl

    _check_size(content)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # zipfile never yields more than a member's declared size, so the sum is a true bound.
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadInput("That file unpacks to over 50 MB. Save only the names, as CSV.")
            if not any(name.endswith("workbook.xml") for name in archive.namelist()):
                raise BadInput(f"That is a zip archive, not an xlsx workbook. {_SAVE_AS}")
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: limited(_filled_rows(sheet)) for sheet in visible}
    except BadInput:
        raise
    except Exception as error:  # openpyxl passes on whatever zip, zlib and XML parsers raise
        raise BadInput("That workbook is damaged or incomplete. Save it again.") from error


def _filled_rows(sheet: Any) -> Iterator[Row]:
    """Yield the filled rows from openpyxl's parser, since `iter_rows` walks empty ones too."""
    from openpyxl.worksheet._reader import WorkSheetParser

    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, data_only=True, date_formats=sheet.parent._date_formats
        )
        for number, cells in parser.parse():
            row = {cell["column"]: cell["value"] for cell in cells if cell["column"] <= MAX_COLUMNS}
            if any(row.values()):
                yield number, [_cell_text(row.get(column)) for column in range(1, max(row) + 1)]


def _cell_text(value: object) -> str:
    if isinstance(value, float) and 704 < value < 10_000 and not value.is_integer():
        # An arXiv id that lost its zeros as a number. Ids have had five digits since 2015.
        return f"{value:09.4f}" if value < 1501 else f"{value:.5f}"
    return "" if value is None else str(value)
