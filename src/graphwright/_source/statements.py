"""Source as strings with holes, which stand for what is not yet named.

A hole lies between NULs. `quote` leaves no NUL in a text, so a model cannot make one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

# A variable, constant, text or number; which one; and how tightly what fills it must bind.
HOLE = re.compile(r"\0([vctn])(\d+) (\d)\0")
STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
ATOM, NEVER_NESTED = 8, 9


@dataclass
class Statement:
    code: str
    targets: list[int] = field(default_factory=list)
    binding: int = ATOM  # of its outermost operator
    is_tuple: bool = False
    body: list[Statement] = field(default_factory=list)  # of a `def` or a `for`

    def reads(self) -> list[int]:
        own = [int(number) for kind, number, _ in HOLE.findall(self.code) if kind == "v"]
        return own + [variable for inner in self.body for variable in inner.reads()]


def hole(kind: str, number: int, binding: int | str = 0) -> str:
    return f"\0{kind}{number} {binding}\0"


def quote(text: str | bytes) -> str:
    """A literal in printable ASCII, so that an editor shows what Python reads."""
    letters = text.decode("latin-1") if isinstance(text, bytes) else text
    escaped = letters.encode("unicode_escape").decode().replace('"', '\\"')
    return f'{"b" * isinstance(text, bytes)}"{escaped}"'


def call(function: str, *arguments: str, **keywords: str | None) -> str:
    named = (f"{key}={code}" for key, code in keywords.items() if code is not None)
    return f"{function}({', '.join([*arguments, *named])})"


def mapping(codes: Mapping[str, str]) -> str:
    return f"{{{', '.join(f'{quote(key)}: {code}' for key, code in codes.items())}}}"


def listed(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"
