"""Real captures of the daily feeds, against answers worked out without Byline's code."""

import gzip
import re
import unicodedata
from collections import Counter
from datetime import date, timedelta
from itertools import groupby
from xml.etree import ElementTree

import pytest
from pylatexenc.latex2text import LatexNodes2Text

from bot.messages import File
from tests.support import DATA, needs_data

pytestmark = [needs_data, pytest.mark.slow]

RUNS = ["run-2025-02-26_to_03-04", "run-2026-08-13_to_08-21"]
NO_DECOMPOSITION = str.maketrans("łŁıøØđĐ", "lLioOdD") | str.maketrans({"ß": "ss", "æ": "ae"})


def days(run):
    files = sorted((DATA / "arxiv/rss" / run).iterdir())
    return [list(paths) for _, paths in groupby(files, lambda path: path.name[:10])]


async def replay(lab, run):
    digests = []
    for paths in days(run):
        for path in paths:
            await lab.read(path.read_bytes())
        digests.append(await lab.entries())
    return digests


@pytest.mark.parametrize("options", ["", "--anyone"])
async def test_percy_liang_gets_his_five_entries_once(offline_lab, options):
    await offline_lab.ask(f"follow Percy Liang {options}")
    digests = [entries for entries in await replay(offline_lab, RUNS[0]) if entries]
    assert [sorted((e["id"], e["kind"]) for e in entries) for entries in digests] == [
        [("2502.19412", "new")],
        [("2502.19645", "new")],
        [("2407.08351", "revised")],
        [("2501.19393", "revised"), ("2502.19412", "revised")],
    ]
    if options:
        assert not any(await replay(offline_lab, RUNS[0]))


def items(path):
    data = path.read_bytes()
    root = ElementTree.fromstring(gzip.decompress(data) if path.suffix == ".gz" else data)
    for item in root.iter("item"):
        paper_id, version = re.search(r":([^:]+)v(\d+)$", item.findtext("guid")).groups()
        yield paper_id, int(version), item.findtext("{*}announce_type"), item


def people(item):
    line = item.findtext("{*}creator")
    for _ in range(3):
        line = re.sub(r"\([^()]*\)", "", line)
    line = LatexNodes2Text().latex_to_text(line) if "\\" in line else line
    line = (
        unicodedata.normalize("NFKD", line)
        .translate(NO_DECOMPOSITION)
        .encode("ascii", "ignore")
        .decode()
    )
    return [tuple(name.lower().replace(".", " ").split()) for name in line.split(",")]


def unmistakable_names(run):
    """Two-word names whose surname and initial nobody else in the run has: any rule agrees."""
    everyone = {
        n for ps in days(run) for p in ps for *_, item in items(p) for n in people(item) if n
    }
    neighbours = Counter(
        pair
        for name in everyone
        for parts in [re.findall("[a-z]+", " ".join(name))]
        for pair in {(a[0], b) for a in parts for b in parts if a != b}
    )
    plain = [n for n in everyone if len(n) == 2 and all(w.isalpha() and len(w) > 2 for w in n)]
    return sorted(name for name in plain if neighbours[name[0][0], name[1]] == 1)[::12]


def expected_digests(run, followed):
    versions, published, authors, digests = {}, set(), {}, []
    for paths in days(run):
        day, found = date.fromisoformat(paths[0].name[:10]), {}
        months = {f"{d:%y%m}" for d in (day, day - timedelta(days=4))}
        for paper_id, version, announced, item in (i for path in paths for i in items(path)):
            known, kind = versions.get(paper_id), None
            in_print = item.findtext("{*}journal_reference") or item.findtext("{*}DOI")
            if known is None and announced.startswith("replace"):
                kind = "revised"
            elif known is None and (announced == "new" or paper_id[:4] in months):
                kind = "new"
            elif known and version > known:
                kind = "revised"
            elif version == known and in_print and paper_id not in published:
                kind = "published"
            names = set(people(item)) & followed
            if kind and (hit := names | authors.get(paper_id, set())):
                before = found.get(paper_id, (0, kind, set()))
                merged = min(kind, before[1], key=["new", "revised", "published"].index)
                found[paper_id] = (version, merged, hit | before[2])
            if version >= (known or 0):
                versions[paper_id], authors[paper_id] = version, names
                published |= {paper_id} if in_print else set()
        digests.append(found)
    return digests


@pytest.mark.parametrize("run", RUNS)
async def test_hundreds_of_follows_match_an_independent_answer(offline_lab, run):
    names = unmistakable_names(run)
    assert len(names) > 300
    listed = "\n".join(" ".join(name).title() for name in names)
    await offline_lab.ask("import --anyone", file=File("names.txt", listed.encode()))
    found = [
        {
            e["id"]: (e["version"], e["kind"], {tuple(n.lower().split()) for n in e["follows"]})
            for e in entries
        }
        for entries in await replay(offline_lab, run)
    ]
    assert sum(map(len, found)) > 300
    assert found == expected_digests(run, set(names))


async def test_the_seed_profile_resolves_nine_of_ten_titles(offline_lab):
    for paths in days("ten-titles"):
        await offline_lab.read(paths[0].read_bytes())
    profile = File("profile.txt", (DATA / "seed-profile.txt").read_bytes())
    said = await offline_lab.say("import", file=profile)
    assert "10 publications (9 with an arXiv id) and 8 co-authors" in said
    exported = (await offline_lab.ask("export")).file.content.decode()
    assert set(re.findall(r"arXiv:(\d{4}\.\d{5})", exported)) == {
        *("2502.19645", "2505.07782", "2502.12292", "2502.19412", "2505.12546"),
        *("2412.06966", "2505.15216", "2501.19393", "2510.11977"),
    }
    assert len(said.splitlines()) <= 5
    assert await offline_lab.digest() == []
