"""Pins what programs may rely on. Run this file to rewrite the list after adding to it."""

import ast
import enum
import inspect
import re
from importlib import import_module
from pathlib import Path

import typer

import graphwright as gw
from graphwright._cli import load_commands
from graphwright._native.c_source import c_files
from graphwright._native.sdk import standard_families

PINNED = Path(__file__).with_name("public_api.txt")
MODULES = ["graphwright", "graphwright.op", "graphwright.op.ml", "graphwright.pattern"]
ALIASES = ["ge.es", "ge.es.math", "ge.es.nn", "ge.graph.types"]


def signature(function):
    """Names, kinds and defaults: annotations may be sharpened without breaking a call."""
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values()]
    return str(found.replace(parameters=bare, return_annotation=found.empty))


def members(path, cls):
    if issubclass(cls, enum.Enum):
        yield from (f"{path}.{member.name} = {member.value}" for member in cls)
        return
    if issubclass(cls, BaseException):
        yield f"{path}({', '.join(base.__name__ for base in cls.__bases__)})"
        return
    names = set(getattr(cls, "__dataclass_fields__", ()))
    for base in cls.__mro__:
        if base.__module__.startswith("graphwright"):
            names |= set(vars(base))
    if cls is gw.GraphBuilder:
        yield f"{path}{signature(cls)}"
    for name in [name for name in names if not name.startswith("_")]:
        member = getattr(cls, name, None)
        yield f"{path}.{name}{signature(member) if inspect.isroutine(member) else ''}"


def python_names():
    for name in MODULES:
        module = import_module(name)
        for public in module.__all__:
            path, member = f"{name}.{public}", getattr(module, public)
            yield path + (signature(member) if inspect.isroutine(member) else "")
            if inspect.isclass(member) and member is not gw.TensorProto:
                yield from members(path, member)
    for name in ALIASES:
        yield from (f"{name}.{public}" for public in import_module(name).__all__)


def commands():
    for name, command in typer.main.get_command(load_commands()).commands.items():
        for parameter in command.params:
            yield from (f"command {name} {spelling}" for spelling in parameter.opts)


def c_functions():
    headers = [(Path(gw.__file__).parent / "_native/include/ge/esb_funcs.h").read_text("utf-8")]
    headers += [c_files(name, found, None)[0] for name, found in standard_families().items()]
    code = re.sub(r"/\*.*?\*/|^\s*#[^\n]*", "", "".join(headers), flags=re.DOTALL | re.MULTILINE)
    for prototype in re.findall(r"[\w *]+\bEs\w+\([^;{]*\);", code):
        yield "C " + " ".join(prototype.split())


def surface():
    return sorted({*python_names(), *commands(), *c_functions()})


def test_the_public_surface_is_the_pinned_one():
    assert surface() == PINNED.read_text(encoding="utf-8").splitlines()


def test_type_checkers_are_shown_the_same_names():
    tree = ast.parse(Path(gw.__file__).read_text(encoding="utf-8"))
    shown = [alias.asname for alias in ast.walk(tree) if isinstance(alias, ast.alias)]
    assert sorted(filter(None, shown)) == gw.__all__


if __name__ == "__main__":
    PINNED.write_text("\n".join([*surface(), ""]), encoding="utf-8")
