"""A release's names and the calls that they accept.

To record a release, run this file in its checkout: python interface.py > names-0.1.json
"""

import ast
import inspect
import json
from enum import Enum
from importlib import import_module
from pathlib import Path


def parameters(value):
    """Such as "key|either|required"; None for what cannot be called, or only as a built-in is."""
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Enum)):
        return None
    try:
        found = inspect.signature(value).parameters.values()
    except ValueError:
        return None
    kinds = ("positional", "either", "args", "keyword", "kwargs")
    return [
        f"{p.name}|{kinds[p.kind]}|{'required' if p.default is p.empty else 'optional'}"
        for p in found
    ]


def members(cls):
    return sorted({*vars(cls), *getattr(cls, "__dataclass_fields__", ())})


def _defined(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = getattr(node, "targets", None) or [node.target]
            yield from (n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name))


def _record():
    for path in sorted([*Path("bot").rglob("*.py"), *Path("storage").rglob("*.py")]):
        if path.name == "env.py" or path.parent.name == "versions":
            continue
        name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        module, found = import_module(name), {}
        for defined in (*_defined(path), *getattr(module, "__all__", ())):
            if defined.startswith("_"):
                continue
            value = getattr(module, defined)
            ours = getattr(value, "__module__", "").startswith(("bot", "storage"))
            found[defined] = parameters(value) if ours else None
            for member in members(value) if ours and inspect.isclass(value) else ():
                if not member.startswith("_"):
                    found[f"{defined}.{member}"] = parameters(getattr(value, member, None))
        yield name, found


if __name__ == "__main__":
    rows = (f"{json.dumps(module)}: {json.dumps(found)}" for module, found in _record())
    print("{\n" + ",\n".join(rows) + "\n}")
