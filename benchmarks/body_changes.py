"""How well changes in a paper's body are told: python -m benchmarks.body_changes pairs|edits|speed

`pairs FOLDER` scores the pairs that `convert_pairs.py` wrote there, and those already converted.
Their labels were given by a model from the TeX diffs, before it saw any output. A change is
substantial if a section of content, a result or a theorem came, went or changed, or much was
rewritten. `edits` makes known changes to real pages. `speed` times the reader on them.
"""

import argparse
import csv
import gzip
import re
import statistics
import time
from collections import Counter
from copy import deepcopy
from pathlib import Path

from lxml import etree

from bot.papers.pages.markup import classes, find_all, parse_page, text_of
from bot.papers.pages.outline import UnreadablePage
from bot.papers.pages.reader import read_page
from bot.papers.revisions.body import compare_bodies
from storage.records import Paper
from tests.support import DATA

LABELS = Path(__file__).with_name("body_labels.csv")
PAGES = DATA / "pages"
ANY = Paper("2303.00001", 1, "", "")  # no title, so that every page passes for its own
DECIMAL = re.compile(r"\d+\.\d+")


def load(path):
    return gzip.decompress(path.read_bytes())


def pairs(folder, part):
    counts = Counter()
    for row in csv.DictReader(LABELS.read_text().splitlines()):
        names = [f"{row['id']}v{version}.html.gz" for version in (1, 2)]
        home = next((f for f in (folder, PAGES / "converted-pairs") if (f / names[1]).exists()), 0)
        if not home or part not in ("all", row["part"]):
            continue
        try:
            body = compare_bodies(*(read_page(load(home / name), ANY) for name in names))
        except UnreadablePage:
            body = None
        said, wanted = bool(body and body.substantial), row["substantial"] == "yes"
        counts.update(pairs=1, said=said, wanted=wanted, both=said and wanted, unknown=not body)
        mark = "" if said == wanted else "MISSED" if wanted else "FALSE"
        print(f"{row['id']} {mark:6} {'; '.join(body.account()) if body else 'not compared'}")
    print(
        '{pairs} pairs, {unknown} not compared. "Substantial" is right for {both} of {said}, '
        "and {both} of {wanted} substantial changes are found.".format_map(counts)
    )


def long_sections(article):
    return [s for s in find_all(article, "ltx_section") if len(text_of(s).split()) > 200]


def rename(article, _):
    for number, title in enumerate(find_all(article, "ltx_title_section")):
        title[:], title.text = [], f"Renamed {number}"
    return lambda body: not body.substantial and not body.sections_added


def move_and_renumber(article, _):
    article.extend(reversed(find_all(article, "ltx_section")))
    for element in article.iter("span", "a"):
        if {"ltx_tag", "ltx_ref"} & {*classes(element)} and element.text:
            element.text = re.sub(r"\d+", lambda n: str(int(n[0]) + 3), element.text)
    return lambda body: not body.substantial and body.new_text < 0.02


def reword(article, _):
    for paragraph in find_all(article, "ltx_p")[::4]:
        paragraph.text = (paragraph.text or "").replace(" the ", " this ", 1)
    return lambda body: not body.substantial


def other_markup(article, _):
    """Spell formulas another way, lose the theorems' marks and change the converter's name."""
    for formula in article.iter("math"):
        formula.set("alttext", r"\displaystyle{" + formula.get("alttext", "") + r"}\kern 5.0pt")
    for theorem in find_all(article, "ltx_theorem"):
        theorem.set("class", "ltx_para")
    article.getroottree().getroot().insert(0, etree.Comment("by LaTeXML oxide (version 0.7.6)"))
    return lambda body: not body.substantial


def add_section(article, donor):
    for section in long_sections(donor)[1:2]:
        section = deepcopy(section)
        section[0][:], section[0].text = [], "Failure Cases"
        article.append(section)
        return lambda b: b.substantial and [p.title for p in b.sections_added] == ["Failure Cases"]
    return None


def drop_section(article, _):
    for section in long_sections(article)[1:2]:
        section.getparent().remove(section)
        return lambda b: (
            b.substantial and [p.anchor for p in b.sections_removed] == [section.get("id")]
        )
    return None


def change_numbers(article, _):
    for table in find_all(article, "ltx_table"):
        cells = [e for cell in find_all(table, "ltx_td") for e in cell.iter("td", "span")]
        cells = [e for e in dict.fromkeys(cells) if DECIMAL.fullmatch(e.text or "")]
        if cells[3:] and find_all(table, "ltx_tag_table"):
            for cell in cells[:3]:
                cell.text = f"{float(cell.text) + 1.37:.2f}"
            return lambda b: b.substantial and len(b.tables_changed) == 1 and not b.tables_added
    return None


def edits():
    paths = sorted((PAGES / "html").glob("*.gz"))
    unchanged = (rename, move_and_renumber, reword, other_markup)
    tried, right = Counter(), Counter()
    for path, other in zip(paths, paths[40:] + paths[:40], strict=True):
        page, donor = parse_page(load(path), ANY), parse_page(load(other), ANY)
        old = read_page(load(path), ANY)
        for edit in (*unchanged, add_section, drop_section, change_numbers):
            root = deepcopy(page.getroottree().getroot())
            if is_right := edit(find_all(root, "ltx_document")[0], donor):
                body = compare_bodies(old, read_page(etree.tostring(root, method="html"), ANY))
                good = is_right(body) if body else edit in unchanged
                tried[edit] += 1
                right[edit] += good
                if not good:
                    print(path.name, edit.__name__, body and body.account(), flush=True)
    for edit, count in tried.items():
        print(f"{edit.__name__}: {right[edit]} of {count}")


def speed():
    times, sizes = [], []
    for path in sorted((PAGES / "html").glob("*.gz")):
        html, began = load(path), time.process_time()
        sizes.append(len(read_page(html, ANY).pack()) / 1000)
        times.append(1000 * (time.process_time() - began))
    for values, unit in ((times, "ms of CPU"), (sizes, "kB kept")):
        median, p95 = statistics.median(values), statistics.quantiles(values, n=20)[-1]
        print(f"{len(values)} pages, {unit}: {median=:.0f}, {p95=:.0f}, most {max(values):.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=("pairs", "edits", "speed"))
    parser.add_argument("folder", type=Path, nargs="?", default=PAGES / "converted-pairs")
    parser.add_argument("--part", choices=("all", "tuning", "held-out"), default="all")
    given = parser.parse_args()
    if given.what == "pairs":
        pairs(given.folder, given.part)
    else:
        {"edits": edits, "speed": speed}[given.what]()


if __name__ == "__main__":
    main()
