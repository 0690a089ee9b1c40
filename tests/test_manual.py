"""What the generated references are made from, and the links that `make docs` does not see."""

import enum
import inspect
import re

import pytest
import typer

import graphwright as gw
from graphwright._cli import load_commands
from testkit.support import ROOT

NOT_OURS_TO_DESCRIBE = (gw.TensorProto, gw.TensorLike)  # onnx's class, and the alias of a type


def own_docstring(thing):
    """Not the signature that a dataclass or a named tuple gets in place of one."""
    text = thing.__doc__ or ""
    return "" if text.startswith((f"{getattr(thing, '__name__', '')}(", "Alias for")) else text


def undescribed_members(cls):
    bases = [base for base in cls.__mro__ if base.__module__.startswith("graphwright")]
    described = re.findall(r"^ +(\w+): ", "\n".join(map(own_docstring, bases)), re.MULTILINE)
    names = {name for base in bases for name in (*vars(base), *inspect.get_annotations(base))}
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(cls, name, None)
        is_code = isinstance(member, property) or inspect.isroutine(member)
        if not (own_docstring(member) if is_code and name not in described else name in described):
            yield name


@pytest.mark.parametrize(
    "module", [gw, gw.nn, gw.op, gw.op.ml, gw.pattern], ids=lambda m: m.__name__
)
def test_every_public_name_has_a_docstring(module):
    """A field is described under `Attributes:` in that of its class."""
    missing = []
    for name in module.__all__:
        if (thing := getattr(module, name)) in NOT_OURS_TO_DESCRIBE:
            continue
        missing += [] if own_docstring(thing) else [name]
        if inspect.isclass(thing) and not issubclass(thing, enum.Enum):
            missing += [f"{name}.{member}" for member in undescribed_members(thing)]
    assert missing == []


def test_every_public_name_is_on_the_api_page():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    listed = re.findall(r"(?:^\.\. auto\w+:: (?:graphwright\.)?|^\| `gw\.)(\w+)", page, re.M)
    assert sorted(listed) == gw.__all__


def test_every_command_and_option_has_help():
    for name, command in typer.main.get_command(load_commands()).commands.items():
        assert command.help, name
        assert [option.name for option in command.params if not option.help] == [], name


@pytest.mark.parametrize("name", ["README.md", "CONTRIBUTING.md"])
def test_links_lead_somewhere(name):
    text = (ROOT / name).read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", text):
        assert (ROOT / path).exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", (ROOT / path).read_text(encoding="utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in slugs, path
