"""A wheel holds all that Byline needs, however it was built."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from hatchling.build import build_wheel

ROOT = Path(__file__).parents[2]


def test_the_demo_runs_from_a_wheel_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(tmp_path / "site")
    code = "import bot.cli.main as cli; print(cli.__file__); cli.main()"
    printed = subprocess.check_output(
        [sys.executable, "-c", code, "demo"], cwd=tmp_path / "site", text=True
    )
    assert printed.startswith(str(tmp_path / "site")) and "2 new, 3 revised" in printed
