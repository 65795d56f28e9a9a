"""Precision and recall of venue detection on held-out comments: python -m benchmarks.venues

Papers are split in two by a hash of their id. `--draw N` prints the Nth batch of held-out comments
for labelling, without the detector's answers. `--physics` takes the comments outside computing from
a saved OAI-PMH page, in place of the corpus.
"""

import argparse
import csv
import gzip
import hashlib
import re
import sys
from pathlib import Path

from lxml import etree

from bot.papers.revisions.venues import accepted_at
from bot.text.folding import unwrapped
from tests.support import DATA, corpus

LABELS = Path(__file__).with_name("venue_labels.csv")
PHYSICS_LABELS = LABELS.with_name("venue_labels_physics.csv")
PHYSICS = DATA / "arxiv/oai/old_ListRecords_arXivRaw_2014_with-token.xml.gz"
BATCH = 200


def _hash(paper_id: str) -> int:
    return int(hashlib.sha256(paper_id.encode()).hexdigest(), 16)


def physics() -> list[dict]:
    records = etree.fromstring(gzip.decompress(PHYSICS.read_bytes())).iter("{*}arXivRaw")
    return [
        {
            "id": record.findtext("{*}id"),
            "version": len(record.findall("{*}version")),
            "comment": unwrapped(record.findtext("{*}comments")),
        }
        for record in records
        if not record.findtext("{*}categories").startswith("cs.")
    ]


def held_out(papers: list[dict] | None = None) -> dict[tuple[str, int], str]:
    """One comment a paper, in hash order; no text twice, and none that the tuning half has."""
    rows = [row for row in papers or corpus() if row["comment"]]
    seen = {row["comment"] for row in rows if _hash(row["id"]) % 2 == 0}
    latest = {row["id"]: row for row in sorted(rows, key=lambda row: row["version"])}
    comments = {}
    for row in sorted(latest.values(), key=lambda row: _hash(row["id"])):
        if row["comment"] not in seen:
            seen.add(row["comment"])
            comments[row["id"], row["version"]] = row["comment"]
    return comments


def agrees(found: str, label: str) -> bool:
    """A label lists a venue's names, split by "|". Publisher and year may be left out."""

    def name(venue: str) -> list[str]:
        return re.findall(r"[a-z]+", re.sub(r"\b(?:IEEE|ACM|RSJ|CVF)\b", "", venue).lower())

    years = set(re.findall(r"\d{4}", found))
    return years <= set(re.findall(r"\d{4}", label)) and name(found) in map(name, label.split("|"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draw", type=int, metavar="N")
    parser.add_argument("--physics", action="store_true")
    options = parser.parse_args()
    draw = options.draw
    if not DATA.is_dir():
        sys.exit(f"The corpus is not in {DATA}.")
    comments = held_out(physics() if options.physics else None)
    if draw:
        for (paper_id, version), text in list(comments.items())[BATCH * (draw - 1) : BATCH * draw]:
            print(f"{paper_id}v{version} {text}")
        return
    with (PHYSICS_LABELS if options.physics else LABELS).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    right = named = accepted = 0
    for row in rows:
        found, label = accepted_at(comments[row["id"], int(row["version"])]), row["venue"]
        correct = bool(found and label and agrees(found, label))
        right, named, accepted = right + correct, named + bool(found), accepted + bool(label)
        if (found or label) and not correct:
            print(f"{row['id']}v{row['version']}: found {found!r}, labelled {label!r}")
    print(f"{len(rows)} model-labelled comments")
    print(f"precision {right}/{named} = {right / named:.1%}")
    print(f"recall    {right}/{accepted} = {right / accepted:.1%}")


if __name__ == "__main__":
    main()
