"""A set of operators to generate code for, read from a user's definitions."""

from __future__ import annotations

import keyword
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from graphwright import op
from graphwright._codegen.catalogue import Entry, entry
from graphwright._codegen.families import FAMILIES
from graphwright._eager.ops.custom import CustomOperator
from graphwright._eager.ops.namespace import Namespace
from graphwright._errors import GraphError
from graphwright._user_files import run_file

PACKAGE_VERSION = "1.0.0"


@dataclass(frozen=True)
class Package:
    name: str
    entries: list[Entry]  # by operator name
    source: bytes | None = None  # the Python file of definitions, which is shipped as it is
    variables: dict[str, str] = field(default_factory=dict)  # what it calls each own operator


def read_package(definitions: str, name: str) -> Package:
    """`definitions` is a Python file, a file of standard operators' names, or such names."""
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9]|_(?=[A-Za-z0-9]))*", name) or keyword.iskeyword(
        name
    ):
        raise GraphError(
            f"A package's name has letters, digits and single underscores, unlike {name!r}."
        )
    if name.lower() in FAMILIES:
        raise GraphError(f"ge.es.{name.lower()} comes with Graphwright: choose another name.")
    path = Path(definitions)
    source = path.read_bytes() if path.suffix == ".py" else None
    if source is not None:
        found = run_file(path)
    else:
        is_list = re.fullmatch(r"[\w,\s]+", definitions) and not os.path.isfile(path)
        text = definitions if is_list else path.read_text(encoding="utf-8-sig")
        words = re.findall(r"[^\s,]+", re.sub(r"#.*", "", text))
        found = {word: getattr(op.ml if word in op.ml.__all__ else op, word) for word in words}

    domains: dict[str, str] = {}
    variables = {}
    for variable, value in found.items():
        if isinstance(value, CustomOperator):
            domain = value._signature.domain
            variables[value.__name__] = variable
        elif isinstance(namespace := getattr(value, "__self__", None), Namespace):
            domain = namespace._domain
        else:
            continue
        if domains.setdefault(value.__name__, domain) != domain:
            raise GraphError(f"{definitions} has two operators named {value.__name__}.")
    if not domains:
        raise GraphError(
            f"{definitions} has no operators.",
            hint="assign each result of define_operator to a name at the top level.",
        )
    entries = [entry(domain, op_type) for op_type, domain in sorted(domains.items())]
    return Package(name, entries, source, variables)
