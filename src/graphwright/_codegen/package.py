"""A set of operators to generate code for, read from a user's definitions."""

from __future__ import annotations

import keyword
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graphwright import op
from graphwright._codegen.catalogue import Entry, entry
from graphwright._codegen.families import FAMILIES
from graphwright._eager.ops.custom import CustomOperator
from graphwright._eager.ops.namespace import Namespace
from graphwright._errors import GraphError, SchemaError, did_you_mean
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
    path = Path(definitions)
    source = path.read_bytes() if path.suffix.lower() == ".py" else None
    found = _standard_operators(definitions) if source is None else run_file(path)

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
    # Installed, ge.es.math or ge.es.nn stands in for ours, so it keeps all that ours has.
    domains = dict.fromkeys(FAMILIES.get(name, ()), "") | domains
    entries = [entry(domain, op_type) for op_type, domain in sorted(domains.items())]
    return Package(name, entries, source, variables)


def _standard_operators(given: str) -> dict[str, Any]:
    """By their names, which are given or are in the file that is given."""
    text, where = given, ""
    if not re.fullmatch(r"[\w,\s]+", given) or os.path.isfile(given):
        try:
            text, where = Path(given).read_text(encoding="utf-8-sig"), f"{given}: "
        except UnicodeDecodeError as error:
            raise GraphError(f"{given} is not UTF-8 text: {error}.") from None
    known = {name: getattr(home, name) for home in (op, op.ml) for name in home.__all__}
    del known["ml"], known["ms"]
    words = re.findall(r"[^\s,]+", re.sub(r"#.*", "", text))
    for word in words:
        if word not in known:
            offer = did_you_mean(word[:80], known)
            raise SchemaError(f"{where}There is no operator {word[:80]!r}.{offer}")
    return {word: known[word] for word in words}
