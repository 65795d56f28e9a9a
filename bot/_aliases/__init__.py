"""Keeps released names importable from where they were. Byline itself uses none of them."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from bot._aliases.moved import MODULES, NAMES


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in MODULES and name not in NAMES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(name, spec.origin or "")
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if self.name in MODULES:
            sys.modules[self.name] = import_module(MODULES[self.name])
            return
        # Set from here, since a module's own __getattr__ would hide every typo from mypy.
        vars(module)["__getattr__"] = partial(_moved_name, self.name)
        if self.path:  # a module that lost all of its names has no file
            super().exec_module(module)


def _moved_name(module: str, name: str) -> object:
    if name not in NAMES[module]:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    home, _, new_name = NAMES[module][name].partition(":")
    return getattr(import_module(home), new_name or name)
