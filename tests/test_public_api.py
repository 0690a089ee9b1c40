"""Pins what programs may rely on. Run this file to rewrite the list after adding to it."""

import ast
import enum
import inspect
import re
from importlib import import_module
from pathlib import Path

import typer
from cxxheaderparser.options import ParserOptions
from cxxheaderparser.preprocessor import make_pcpp_preprocessor
from cxxheaderparser.simple import parse_string

import graphwright as gw
from graphwright._cli import load_commands
from graphwright._native.c_source import c_files, types_header
from graphwright._native.cpp_source import cpp_header
from graphwright._native.sdk import standard_families

PINNED = Path(__file__).with_name("public_api.txt")
MODULES = [
    "graphwright",
    "graphwright.nn",
    "graphwright.op",
    "graphwright.op.ml",
    "graphwright.op.ms",
    "graphwright.pattern",
]
ALIASES = ["ge.es", "ge.es.math", "ge.es.nn", "ge.graph.types"]
INCLUDE = Path(gw.__file__).parent / "_native/include/ge"
# Special methods that stand for no operator or protocol.
MACHINERY = re.compile(r"__(new|(post_)?init|repr|replace|str|(get|set|del)(attr|state))__")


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
    for name in [name for name in names if not MACHINERY.fullmatch(name)]:
        if re.fullmatch(r"__\w+__", name) and inspect.isroutine(getattr(cls, name, None)):
            yield f"{path}.{name}"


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
    program = typer.main.get_command(load_commands())
    for name, command in {"graphwright": program, **program.commands}.items():
        yield f"command {name}"
        for parameter in command.params:
            spellings = [*parameter.opts, *parameter.secondary_opts]
            yield from (f"command {name} {spelling}" for spelling in spellings)


def c_functions():
    headers = [(INCLUDE / "esb_funcs.h").read_text("utf-8")]
    headers += [c_files(name, found, None)[0] for name, found in standard_families().items()]
    code = re.sub(r"/\*.*?\*/|^\s*#[^\n]*", "", "".join(headers), flags=re.DOTALL | re.MULTILINE)
    for prototype in re.findall(r"[\w *]+\bEs\w+\([^;{]*\);", code):
        yield "C " + " ".join(prototype.split())


def cpp_function(path, function):
    parameters = ", ".join(
        p.type.format() + (f" = {p.default.format()}" if p.default else "")
        for p in function.parameters
    )
    result = f" -> {function.return_type.format()}" if function.return_type else ""
    const = " const" if getattr(function, "const", False) else ""
    return f"{path}{function.name.format()}({parameters}){const}{result}"


def cpp_scope(path, scope):
    """The public declarations of a namespace or class, and of those inside it."""

    def public(kind):
        found = getattr(scope, kind, [])
        return [one for one in found if getattr(one, "access", None) in (None, "public")]

    yield from (cpp_function(path, f) for f in [*public("functions"), *public("methods")])
    yield from (f"{path}{field.name}: {field.type.format()}" for field in public("fields"))
    yield from (f"{path}{alias.alias}" for alias in public("using_alias"))
    for enumeration in public("enums"):
        for member in enumeration.values:
            yield path + member.name + (f" = {member.value.format()}" if member.value else "")
    for inner in scope.classes:
        if inner.class_decl.access in (None, "public"):
            yield from cpp_scope(
                f"{path}{inner.class_decl.typename.segments[-1].format()}::", inner
            )
    for name, inner in getattr(scope, "namespaces", {}).items():
        if name != "detail":
            yield from cpp_scope(f"{path}{name}::", inner)


def cpp_names():
    """With the structs and constants of the C headers."""
    headers = [types_header(), *(path.read_text("utf-8") for path in INCLUDE.glob("*.h"))]
    headers += [cpp_header(name, found) for name, found in standard_families().items()]
    for header in headers:
        alone = re.sub(r"^#include .*", "", header, flags=re.MULTILINE)
        options = ParserOptions(preprocessor=make_pcpp_preprocessor())
        scope = parse_string(alone, options=options).namespace
        scope.functions = [f for f in scope.functions if not f.name.format().startswith("Es")]
        yield from cpp_scope("C++ ", scope)


def surface():
    return sorted({*python_names(), *commands(), *c_functions(), *cpp_names()})


def test_the_public_surface_is_the_pinned_one():
    assert surface() == PINNED.read_text(encoding="utf-8").splitlines()


def test_type_checkers_are_shown_the_same_names():
    tree = ast.parse(Path(gw.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    shown = [alias.asname for alias in ast.walk(tree) if isinstance(alias, ast.alias)]
    assert sorted(filter(None, shown)) == gw.__all__


if __name__ == "__main__":
    PINNED.write_text("\n".join([*surface(), ""]), encoding="utf-8")
