import gzip
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.identity_replay import Case, replay
from bot.authors.names import parse_name
from bot.authors.namesakes import Decision
from tests.authors.namesakes.samples import paper

SCRIPT = Path(__file__).resolve().parents[3] / "benchmarks" / "identity.py"


def run(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True)


def test_a_label_is_revealed_only_by_a_question():
    works = [paper("Wei Wang") for _ in range(5)]
    labels = [False, True, True, False, True]
    decisions = iter([Decision.SURE, Decision.SKIP, Decision.ASK, Decision.ASK, Decision.SKIP])
    case = Case("c", parse_name("Wei Wang"), "", (), tuple(zip(works, labels, strict=True)))
    *_, last = replay([case], lambda profile, work: next(decisions))
    assert last.profile.others == (works[0], works[1])
    assert (last.profile.known, last.profile.rejected) == ((works[2],), (works[3],))


def test_without_answers_no_label_reaches_the_profile():
    works = [paper("Wei Wang") for _ in range(3)]
    case = Case(
        "c", parse_name("Wei Wang"), "", (), tuple(zip(works, [True, False, True], strict=True))
    )
    *_, last = replay([case], lambda profile, work: Decision.ASK, answers=False)
    assert (last.profile.known, last.profile.rejected) == ((), ())
    assert last.profile.others == tuple(works[:2])


def test_it_writes_a_decision_for_each_candidate_and_prints_the_table(tmp_path):
    authors = {"a": ["Wei Wang", "Ada Quill"], "b": ["Wei Wang", "Ada Quill"], "c": ["Wen Wang"]}
    candidates = [{"paper": "b", "same": True}, {"paper": "c", "same": False}]
    case = {"case": "w", "name": "Wei Wang", "stratum": "variants", "known": ["a"]}
    files = {
        "papers": [
            {"id": k, "title": "Maps", "abstract": "", "authors": v} for k, v in authors.items()
        ],
        "cases": [{**case, "candidates": candidates}],
    }
    for stem, rows in files.items():
        text = "\n".join(map(json.dumps, rows))
        (tmp_path / f"{stem}.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    result = run(tmp_path, "--decisions", tmp_path / "out")
    assert "| variants | 2 | 1.000 | 1.000 | 0.000 | 0.000 |" in result.stdout
    assert list(map(json.loads, (tmp_path / "out").read_text().splitlines())) == [
        {"case": "w", "paper": "b", "decision": "sure"},
        {"case": "w", "paper": "c", "decision": "skip"},
    ]
    result = run(tmp_path, "--no-answers", "--decisions", tmp_path / "out")
    assert "| variants | 2 | 1.000 | 1.000 | 0.000 | 0.000 |" in result.stdout
    assert list(map(json.loads, (tmp_path / "out").read_text().splitlines())) == [
        {"case": "w", "paper": "b", "posted": True},
        {"case": "w", "paper": "c", "posted": False},
    ]


def test_a_missing_folder_is_named_in_one_line(tmp_path):
    result = run(tmp_path / "absent")
    assert result.returncode == 2
    assert "absent" in result.stderr and result.stderr.count("\n") == 1
