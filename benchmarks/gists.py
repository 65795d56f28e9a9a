"""How well gists stand alone, on SciTLDR's abstracts: python -m benchmarks.gists DIR

DIR holds train.jsonl.gz and dev.jsonl.gz. The rules were chosen on train, so dev is the default.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from bot.papers.gist import gist

# This measure shares no code with the product. It looks only at a gist's opening: its first word,
# and the words before its subject "we", or else before a comma among its first eight.
CONNECTIVES = """accordingly additionally also and besides but consequently conversely finally first
    further furthermore hence however indeed instead lastly likewise meanwhile moreover nevertheless
    next nonetheless second similarly so specifically then therefore third thus yet"""
PHRASES = ("in addition", "in particular", "in contrast", "as a result", "for example", "to do so")
POINTERS = {"this", "these", "those", "such", "they", "them", "their", "it", "its", "above"}
NOT_POINTING = re.compile(
    r"\bthis (?:\w+ )?(?:paper|work|study|article|note|research|report|manuscript)\b|\bsuch as\b"
    r"|^it (?:is|has been) (?:\w+ ){1,2}(?:that|to)\b"
)


def tokens(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def leans(sentence: str) -> bool:
    text = NOT_POINTING.sub("paper", sentence.lower())
    first = "".join(tokens(text)[:1])
    opening = re.match(r"((?:\S+ ){0,15}?)we\b|((?:[^\s,]+ ){0,7}[^\s,]+),", text)
    return (
        first in CONNECTIVES.split()
        or text.startswith(PHRASES)
        or not POINTERS.isdisjoint([first, *tokens(opening[0] if opening else "")])
    )


def rouge_1(sentence: str, summary: str) -> float:
    ours, theirs = Counter(tokens(sentence)), Counter(tokens(summary))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def restates(sentence: str, title: str) -> bool:
    """Whether it has under five words, of five letters or more, that the title lacks."""
    return len({word for word in tokens(sentence) if len(word) > 4} - set(tokens(title))) < 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--part", default="dev", help="the file's name, without .jsonl.gz")
    options = parser.parse_args()
    path = options.directory / f"{options.part}.jsonl.gz"
    if not path.is_file():
        parser.error(f"{path} is missing")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        papers = [json.loads(line) for line in lines]
    start = time.process_time()
    gists = [gist(" ".join(paper["source"]), paper["title"]) for paper in papers]
    spent = time.process_time() - start
    pairs = [(text, paper) for text, paper in zip(gists, papers, strict=True) if text]
    gists = [text for text, _ in pairs]
    rouge = mean(max(rouge_1(text, target) for target in paper["target"]) for text, paper in pairs)
    print(f"{len(papers):,} abstracts, {1000 * spent / len(papers):.1f} ms of CPU each")
    print(f"have a gist       {len(pairs) / len(papers):.1%}, and of those:")
    print(f"leaning openings  {mean(map(leans, gists)):.1%}")
    print(f"restate the title {mean(restates(text, paper['title']) for text, paper in pairs):.1%}")
    print(f"ROUGE-1           {rouge:.3f}")
    print(f"words             {mean(len(text.split()) for text in gists):.1f}")


if __name__ == "__main__":
    main()
