import json
from importlib import import_module
from pathlib import Path

import pytest

from bot._aliases.moved import MODULES, NAMES
from tests.released.interface import members, parameters

RELEASED = json.loads(Path(__file__).with_name("names-0.1.json").read_text())


def accepts_the_same_calls(old, new):
    """Every old parameter is where it was and no more needed, and every new one is optional."""
    old, new = ([text.split("|") for text in listed] for listed in (old, new))
    by_name = {name: (kind, need) for name, kind, need in new}
    for position, (name, kind, need) in enumerate(old):
        new_kind, new_need = by_name.pop(name, (None, None))
        if new_kind not in (kind, "either") or new_need not in (need, "optional"):
            return False
        if kind in ("positional", "either") and new[position][0] != name:
            return False
    return all(need == "optional" or "args" in kind for kind, need in by_name.values())


@pytest.mark.parametrize(
    ("new", "accepted"),
    [
        (lambda a, b=1, c=2: 0, True),
        (lambda a=0, b=1, *, c=2: 0, True),
        (lambda a, b: 0, False),
        (lambda a, c=2, b=1: 0, False),
        (lambda a, *, b=1: 0, False),
        (lambda a, b=1, *, c: 0, False),
        (lambda x, b=1: 0, False),
    ],
)
def test_only_optional_parameters_may_be_gained(new, accepted):
    assert accepts_the_same_calls(parameters(lambda a, b=1: 0), parameters(new)) is accepted


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_import_and_accept_the_same_calls(module):
    imported = import_module(module)
    for path, old in RELEASED[module].items():
        name, _, member = path.partition(".")
        value = getattr(imported, name)
        if member:
            assert hasattr(value, member) or member in members(value), path
            value = getattr(value, member, None)
        if old is not None:
            assert accepts_the_same_calls(old, parameters(value)), path


def test_a_moved_module_is_the_same_object_and_every_alias_leads_somewhere():
    for old, new in MODULES.items():
        assert import_module(old) is import_module(new)
    for module, names in NAMES.items():
        assert all(hasattr(import_module(module), name) for name in names)
        assert not hasattr(import_module(module), "never_released")
