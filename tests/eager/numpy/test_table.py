"""docs/numpy-functions.md lists what is covered. Run this file to rewrite its table."""

import sys
from pathlib import Path

from graphwright._eager.numpy import dispatch

PAGE = Path(__file__).parents[3] / "docs" / "numpy-functions.md"
HEAD = "| Family | Functions |\n|---|---|\n"


def table():
    families = {"Types and sizes": [*dispatch.ON_ELEMENT_TYPES, "ndim", "shape"]}
    for name, implementation in dispatch.implementations().items():
        is_method = name.endswith((".accumulate", ".reduce")) or (
            name.endswith(".outer") and "linalg" not in name
        )
        if not is_method and not name.startswith("ndarray."):
            title = sys.modules[implementation.family].__doc__.splitlines()[0]
            families.setdefault(title, []).append(name)
    rows = (f"| {title} | `{'`, `'.join(sorted(names))}` |\n" for title, names in families.items())
    return HEAD + "".join(sorted(rows))


def current_page():
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(HEAD)
    return before + table() + rest[rest.index("\n\n") + 1 :]


def test_the_table_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page()


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
