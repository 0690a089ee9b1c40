"""The C and C++ side of `graphwright generate`."""

from __future__ import annotations

import re
from importlib.util import decode_source
from pathlib import Path

from graphwright._codegen.package import Package
from graphwright._errors import GraphError
from graphwright._native.parameters import function_of
from graphwright._native.sdk import standard_families, workshop
from graphwright._schemas import MICROSOFT


def write_native_package(package: Package, folder: Path) -> list[Path]:
    """Writes es_NAME_ops_c.h, es_NAME_ops.h and libes_NAME.so, which are used with any SDK."""
    name = package.name
    families = standard_families()
    if name == "all":
        raise GraphError("The SDK has its own es_all_ops.h: choose another name.")
    with workshop() as shop:
        declared = "".join(path.read_text("utf-8") for path in shop.folder.glob("include/**/*.h"))
        # Two libraries with one symbol would link, and one of them would silently win.
        taken = {function.name for functions in families.values() for function in functions}
        taken |= {*re.findall(r"\bEs(\w+)", declared), "Error", "Graph", "Tensor"}
        # Under the name of one of the SDK's libraries, it takes that one's place.
        functions = list(families.get(name, ()))
        standard = {function.name for function in functions}
        for entry in package.entries:
            op_type = entry.signature.op_type
            prefix = name[0].upper() + name[1:] if op_type in taken else ""
            if op_type in package.variables:
                functions.append(function_of(entry, prefix + op_type, f"es_{name}_definitions"))
            elif entry.signature.domain == MICROSOFT:
                functions.append(function_of(entry, prefix + op_type))
            elif op_type not in standard:
                functions.append(function_of(entry))
        source = None if package.source is None else decode_source(package.source)
        shop.add_family(name, functions, definitions=source)
        files = [f"include/es_{name}_ops_c.h", f"include/es_{name}_ops.h", f"lib/libes_{name}.so"]
        shop.install(folder, *files)
    return [folder / file for file in files]
