"""What the runs have shown of an output: one that is NaN, empty or stuck can hide anything."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphwright._ir import Array, Value
from graphwright._verify.deviation import tensors_of
from graphwright._verify.difference import Tolerance, apart, is_inexact, widened

_FEW = 3  # distinct values, as of a sign or a saturated Tanh
_SAMPLE = 4096


class Evidence:
    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance = tolerance
        self._first: Array | None = None
        self._never_a_number: dict[int, Array] = {}  # by the number of elements
        self._is_ever_finite = False
        self._has_varied = False
        self.is_coarse = True  # it is of integers, or takes few values

    def note(self, result: Any) -> None:
        tensors = tensors_of(result)
        numbers = [tensor for tensor in tensors if is_inexact(tensor)]
        chosen = [widened(tensor) for tensor in numbers] or tensors
        if not sum(tensor.size for tensor in chosen):
            self._has_varied |= self._first is not None
            return
        flat = np.concatenate([tensor.reshape(-1) for tensor in chosen])
        is_nan = np.isnan(flat) if numbers else np.zeros(flat.size, bool)
        self._never_a_number[flat.size] = self._never_a_number.get(flat.size, is_nan) & is_nan
        self._is_ever_finite |= not numbers or bool(np.isfinite(flat).any())
        if numbers and self.is_coarse:
            sample = flat[:: flat.size // _SAMPLE + 1]
            self.is_coarse = len(np.unique(sample)) < min(flat.size, _FEW + 1)
        if self._first is None:
            self._first = flat
        elif not self._has_varied:
            self._has_varied = self._differs(self._first, flat)

    def _differs(self, first: Array, other: Array) -> bool:
        if first.size != other.size:
            first, other = (np.unique(flat)[[0, -1]] for flat in (first, other))
        wrong = apart(first, other, self._tolerance.suited_to(first))
        if is_inexact(first):  # an overflow shows nothing
            wrong = wrong & ~np.isnan(first) & ~np.isnan(other)
        return bool(wrong.any())

    def flaw(self, should_vary: bool) -> str | None:
        """Words that go on from its name, if a difference could not have shown in it."""
        if self._first is None:
            return "is empty"
        if not self._is_ever_finite:
            return "is NaN or infinite"
        if should_vary and all(is_nan.any() for is_nan in self._never_a_number.values()):
            return "has elements that are NaN"
        return "is the same" if should_vary and not self._has_varied else None


def is_always_empty(value: Value) -> bool:
    return any(isinstance(size, int) and not size for size in value.shape or ())
