"""The floor for a poll. It runs in a process of its own and prints its CPU seconds."""

import sqlite3
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

RAW = "{http://arxiv.org/OAI/arXivRaw/}"


def store_barely(path):
    """Parse, store and index for full-text search, and nothing else."""
    fields = ("id", "title", "authors", "abstract", "categories")
    rows = [
        [record.findtext(RAW + field) for field in fields]
        for record in ElementTree.parse(path).iter(f"{RAW}arXivRaw")
    ]
    target = path.with_suffix(".db")
    database = sqlite3.connect(target)
    with database:
        database.execute("CREATE TABLE papers (id PRIMARY KEY, title, authors, abstract, subjects)")
        database.execute(
            "CREATE VIRTUAL TABLE search USING fts5(title, authors, abstract, content=papers)"
        )
        database.executemany("INSERT INTO papers VALUES (?, ?, ?, ?, ?)", rows)
        database.execute("INSERT INTO search (search) VALUES ('rebuild')")
    database.close()
    target.unlink()
    return len(rows)


if __name__ == "__main__":
    began = time.process_time()
    count = store_barely(Path(sys.argv[1]))
    print(count, time.process_time() - began)
