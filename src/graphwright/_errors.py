"""The exceptions and warnings of every layer, and help in wording them."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

_PACKAGE = os.path.dirname(__file__) + os.sep


class GraphError(ValueError):
    """A call or a model that cannot be right. The graph is left as it was."""

    _is_tolerated = False  # by onnxruntime: see `tolerated`

    def __init__(self, message: str, *, hint: str = "") -> None:
        text = f"{message}\n  hint: {hint}" if hint else message
        super().__init__("\n".join(map(printable, text.split("\n"))))
        self.message = message
        self.hint = hint


class SchemaError(GraphError):
    """An operator, attribute or count of operands that the opset does not have."""


class DTypeError(GraphError):
    """An element type that the operator does not accept, or a literal that cannot be held."""


class OperandTypeError(DTypeError, TypeError):
    """A Python object of the wrong kind where a number, a size or an index is needed."""


class ShapeError(GraphError):
    """Shapes, axes, indices or formats that are proven not to fit."""

    # True where the proof takes an opened model's dim names or declared shapes at their word.
    _rests_on_symbols = False


class UnknownOperatorError(SchemaError):
    """No definition is known. An opened model may still be right, for a runtime that has one."""


class GraphWarning(UserWarning):
    """Something that was corrected or could not be checked, or a call that is seldom meant."""


@contextmanager
def tolerated(applies: bool = True) -> Iterator[None]:
    """Around a check that onnxruntime does not make. A file that fails it opens, with a warning."""
    try:
        yield
    except GraphError as error:
        error._is_tolerated = applies
        raise


def is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(_PACKAGE)


def warn(message: str) -> None:
    """A `GraphWarning` at the user's line, however deep in this package it arises."""
    frame, level = sys._getframe(), 1
    while frame.f_back and is_ours(frame):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, GraphWarning, stacklevel=level)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest known word; or nothing."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def printable(text: str) -> str:
    """Text from a model with its control characters spelt out, so that a terminal shows them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def some_of(names: list[str], count: int = 5) -> str:
    more = f" and {len(names) - count} more" if len(names) > count else ""
    return ", ".join(map(printable, names[:count])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def missing_extra(feature: str, extra: str) -> ImportError:
    return ImportError(
        f"{feature} needs the {extra!r} extra: in Graphwright's folder, "
        f'run `pip install ".[{extra}]"`.'
    )


class Refusal(Exception):
    """Says why a node is not evaluated or not rewritten. It never reaches the user."""


class FinishedError(GraphError, RuntimeError):
    """An edit of a finished graph. A holder of one raises `RuntimeError` too."""
