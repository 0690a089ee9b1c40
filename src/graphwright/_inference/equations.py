"""Einsum's notation, in which axis signatures are written too."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from graphwright._errors import SchemaError

_FIRST_UNNAMED = 0x4E00  # of a run of characters that no equation has


class Term(NamedTuple):
    front: str
    ellipsis: str
    back: str

    @classmethod
    def read(cls, text: str) -> Term:
        return cls(*text.partition("..."))

    @property
    def letters(self) -> str:
        return self.front + self.back

    def labels(self, rank: int) -> str:
        """One for each axis. Those of an ellipsis count from its end, as they broadcast."""
        count = rank - len(self.letters) if self.ellipsis else 0
        unnamed = "".join(chr(_FIRST_UNNAMED + place) for place in reversed(range(count)))
        return self.front + unnamed + self.back


def read_equation(equation: str) -> tuple[list[Term], Term]:
    """The terms of the operands, and that of the result."""
    left, arrow, right = str(equation).replace(" ", "").partition("->")
    if not arrow:
        right = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    for text in (texts := [*left.split(","), right]):
        if not re.fullmatch(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*", text):
            raise SchemaError(
                f"needs letters and at most one '...' in each term, but {equation!r} has {text!r}."
            )
    *terms, result = map(Term.read, texts)
    return terms, result


def labels_of(equation: str, ranks: Iterable[int]) -> tuple[list[str], str]:
    """The labels of each operand's axes, and those of the result's."""
    terms, result = read_equation(equation)
    given = list(map(Term.labels, terms, ranks))
    unnamed = {label for label in "".join(given) if not label.isascii()}
    return given, result.labels(len(result.letters) + len(unnamed))
