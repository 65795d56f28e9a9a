"""Draws digest.svg from what `byline demo` prints: python docs/picture.py"""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

WIDTH = 116


def main() -> None:
    byline = Path(sys.executable).with_name("byline")
    terminal = {**os.environ, "FORCE_COLOR": "1", "TERM": "xterm-256color", "COLUMNS": str(WIDTH)}
    printed = subprocess.check_output([byline, "demo"], env=terminal, text=True)
    rows = Text.from_ansi(printed).split("\n")
    start, end = (next(n for n, row in enumerate(rows) if row.plain[:2] == s) for s in ("4.", "5."))

    console = Console(record=True, width=WIDTH, file=io.StringIO())
    console.print(Text("\n").join(rows[start + 2 : end - 1]))
    picture = console.export_svg(title="byline digest", theme=MONOKAI, unique_id="digest")
    # The reader's own monospace font will do, and then the picture loads nothing.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    Path(__file__).with_name("digest.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
