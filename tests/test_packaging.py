"""What the deployment's own files promise."""

import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

PROJECT = Path(__file__).resolve().parents[1]


def test_compose_expands_no_dollar_sign_in_a_setting():
    services = yaml.safe_load((PROJECT / "compose.yaml").read_text())["services"]
    assert services["byline"]["env_file"] == [{"path": ".env", "format": "raw"}]
    assert "#POSTGRES_PASSWORD=''" in (PROJECT / ".env.example").read_text().splitlines()


@pytest.mark.parametrize(("name", "too_old"), [("chardet", "7.4.0"), ("pystemmer", "2.2.0.1")])
def test_versions_that_byline_cannot_use_are_not_allowed(name, too_old):
    listed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    [requirement] = [each for each in map(Requirement, listed) if each.name == name]
    assert too_old not in requirement.specifier
