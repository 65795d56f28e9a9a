"""What is read from real pages: python -m benchmarks.page_facts PAGES_DIR CORPUS

It measures the institutions against page_institutions.json, the citations that are found of the
papers in the corpus and in cited-titles.tsv.gz, and the readers' CPU time. The rules were chosen
without the "unseen" third, but for a few that mend what its first run showed.
The pages come without metadata, so the readers are not given the authors' names.
"""

import argparse
import gzip
import json
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import mode
from zlib import crc32

from lxml import etree

from bot.papers.pages.institutions import read_affiliations
from bot.papers.pages.links import code_link, first_figure
from bot.papers.pages.outline import CitedWork
from bot.papers.pages.references import CitedIndex, read_references
from bot.text.folding import words
from storage.paper_ids import is_arxiv

# Model-labelled. For each page, the institutions that it prints, with "|" between names that
# would each do, and after "?" a body that may be left out, such as a laboratory of another.
LABELS = Path(__file__).with_name("page_institutions.json")


def names(label: str, found: str) -> bool:
    """Whether what was found is the institution, with at most three words more."""
    theirs = words(found)
    return any(
        set(ours) <= set(theirs) and len(theirs) <= len(ours) + 3
        for ours in map(words, label.lstrip("?").split("|"))
    )


def score_institutions(tally: Counter[str], labels: list[str], found: tuple[str, ...]) -> str:
    needed = [label for label in labels if label[0] != "?"]
    missed = [label for label in needed if not any(names(label, one) for one in found)]
    wrong = [one for one in found if not any(names(label, one) for label in labels)]
    tally["pages that print institutions"] += bool(labels)
    tally["  with all of them read and nothing else"] += bool(labels) and not (missed or wrong)
    tally["  with some read and nothing else"] += bool(found) and not wrong
    tally["institutions printed"] += len(needed)
    tally["  read"] += len(needed) - len(missed)
    tally["names given"] += len(found)
    tally["  that are no institution"] += len(wrong)
    return f"missed {missed}, wrong {wrong}" if missed or wrong else ""


def _stands_in(reference: CitedWork, titles: dict[str, str]) -> str:
    text = reference.text.replace(",", " ")
    return next((t for t in titles.values() if t in text and t.count(" ") >= 4), "")


def first_surname(reference: CitedWork) -> str:
    """Guess it, for a cited paper of which only the id and the title are known."""
    phrases = (phrase.split(" et al")[0].split(" and ")[0] for phrase in reference.text.split(","))
    return next((word for p in phrases for word in reversed(p.split()) if len(word) > 1), "")


def score_citations(
    tally: Counter[str], index: CitedIndex, titles: dict[str, str], reference: CitedWork
) -> str:
    """A reference's own arXiv id is hidden from the matcher, and says whether it was right."""
    ids = set(filter(is_arxiv, reference.ids))
    found = set(index.find([replace(reference, ids=())]))
    tally["references"] += 1
    tally["  with a citing sentence"] += bool(reference.context)
    tally["  with an arXiv id"] += bool(ids)
    tally["matches by title among those without"] += 0 if ids else len(found)
    if not (ids or found) and (near := _stands_in(reference, titles)):
        tally["references without an id that hold a long title, and are not matched"] += 1
        return f"{reference.text} ≠ {near}"
    known = ids & titles.keys()
    tally["references with the id of a paper looked for"] += bool(known)
    tally["  found by title alone"] += bool(found & known)
    tally["  matched to another paper"] += bool(ids and found - ids)
    if (found - ids) or (known and not found):
        return f"{reference.text} → {[titles[id] for id in found] or 'nothing'}"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=("seen", "unseen"), default="unseen")
    parser.add_argument("--details", action="store_true", help="print errors, and unproven matches")
    arguments = parser.parse_args()
    labels, index, titles = json.loads(LABELS.read_text()), CitedIndex(), {}
    with gzip.open(arguments.corpus, "rt") as lines:
        for paper in map(json.loads, lines):
            titles[paper["id"]] = " ".join(words(paper["title"]))
            index.add(paper["id"], [paper["id"]], paper["title"], paper["authors_raw"])
    tally: Counter[str] = Counter()
    notes: list[tuple[str, str]] = []
    reading, searching, cited = [], [], {}
    for path in sorted(arguments.pages.glob("html*/*.gz")):
        if (crc32(path.name[:10].encode()) % 3 == 0) != (arguments.part == "unseen"):
            continue
        name = path.name.partition(".html")[0]
        root = etree.HTML(gzip.decompress(path.read_bytes()), etree.HTMLParser(encoding="utf-8"))
        article = next(root.iter("article"), root)
        start = time.process_time()
        institutions = read_affiliations(article, "").institutions
        references = read_references(article)
        code, figure = code_link(article), first_figure(article, f"https://arxiv.org/html/{name}")
        reading.append(time.process_time() - start)
        cited[name] = references
        tally.update({"pages": 1, "  with code": bool(code), "  with a figure": bool(figure)})
        if name in labels:
            notes.append((name, score_institutions(tally, labels[name], institutions)))
    surnames = defaultdict(list)
    for reference in chain.from_iterable(cited.values()):
        for id in reference.ids:
            surnames[id].append(first_surname(reference))
    with gzip.open(arguments.pages / "cited-titles.tsv.gz", "rt") as lines:
        for id, title in (line.rstrip("\n").split("\t") for line in lines):
            if id in surnames and id not in titles:
                titles[id] = " ".join(words(title))
                index.add(id, [id], title, mode(surnames[id]))
    for name, references in cited.items():
        start = time.process_time()
        index.find(references)
        searching.append(time.process_time() - start)
        notes += [(name, score_citations(tally, index, titles, each)) for each in references]
    if arguments.details:
        print(*(f"{name} {note}" for name, note in notes if note), sep="\n")
    for what, count in tally.items():
        print(f"{count:6,} {what}")
    for what, times in (("reading", reading), (f"searching for {len(titles):,} papers", searching)):
        print(f"{sorted(times)[int(len(times) * 0.95)] * 1000:6.1f} ms of CPU at p95 for {what}")


if __name__ == "__main__":
    main()
