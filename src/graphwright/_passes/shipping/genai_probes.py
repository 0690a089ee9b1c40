"""What a decoder's masks and rotary angles are, found by running the nodes that make them.

They must come from positions and sizes alone. Those nodes then run on one row without padding, on
both sides of every power of two up to the context's length, where windows and scalings set in.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np

from graphwright._errors import Refusal
from graphwright._ir import Array, Model, Value
from graphwright._passes.shipping.decoder import Decoder
from graphwright._runtime.runner import Results
from graphwright._runtime.trials import TrialRunner
from graphwright._verify.sources import Sources

Step: TypeAlias = tuple[int, int]  # so many tokens in the cache, and so many new ones
_HIDDEN = -1e4  # the mildest that exporters add to the score of a hidden key
_PROMPT = 64


class Probes:
    def __init__(self, model: Model, decoder: Decoder, context: int) -> None:
        self._model, self._decoder, self._context = model, decoder, context
        edges = [2**power for power in range(2, context.bit_length())]
        self._steps = [(context - 1, 1), (0, 1), (0, min(context, _PROMPT))]
        self._steps += [(edge - 2, 4) for edge in edges if edge + 2 <= context]
        self.window, self.tables = cache(self._window), cache(self._tables)

    def _window(self, mask: Value | None, is_causal: bool) -> int:
        """How many keys a token sees, up to its own; -1 for all. Refuses any other mask."""
        if mask is not None and not self._is_positional([mask]):
            raise Refusal("its mask depends on the tokens or the cache")
        window = 0
        for (past, count), found in zip(self._steps, self._run([mask], self._steps), strict=True):
            given = np.array(True) if mask is None else found[mask.name]
            seen = given if given.dtype == bool else given == 0
            if given.dtype != bool and not (seen | (given <= _HIDDEN)).all():
                raise Refusal("it adds a bias to its scores")
            ago = np.arange(past, past + count)[:, None] - np.arange(past + count)
            seen = seen & ((ago >= 0) | (not is_causal))
            window = window or int(seen.sum(-1).max())  # the first step is the context's last
            if not window or (seen != ((ago >= 0) & (ago < window))).any():
                raise Refusal("its mask is neither causal nor a sliding window")
        return window if window < self._context else -1

    def _tables(self, *operands: Value | None) -> tuple[Array, ...] | None:
        """A RotaryEmbedding's cosines and sines for each position, if that alone decides them."""
        cos, sin, *index = values = [value for value in operands if value is not None]
        if not self._is_positional(values):
            return None
        whole, *parts = (
            np.stack([found[v.name][found[index[0].name] if index else ...][0] for v in (cos, sin)])
            for found in self._run(values, [(0, self._context), *self._steps])
        )
        for (past, count), part in zip(self._steps, parts, strict=True):
            noise = 4 * np.finfo(part.dtype).eps  # kernels round the end of a row differently
            if not np.allclose(part, whole[:, past : past + count], rtol=0, atol=noise):
                return None
        return tuple(whole)

    def _is_positional(self, values: Sequence[Value]) -> bool:
        return Sources(self._model).of(values) <= {self._decoder.mask, self._decoder.positions}

    def _run(self, values: Sequence[Value | None], steps: Sequence[Step]) -> Iterator[Results]:
        wanted = list(dict.fromkeys(filter(None, values)))
        runner = TrialRunner(self._model, wanted, frugal=True) if wanted else None
        sets = (self._decoder.feeds([0] * count, past) for past, count in steps)
        return (runner.run(feeds) if runner else {} for feeds in sets)
