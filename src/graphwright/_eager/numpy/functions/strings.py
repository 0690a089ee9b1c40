"""Strings"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from graphwright._eager.blocks import Block, opened
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term


@cache
def _beyond_the_runtime(change: Callable[[str], str]) -> str:
    """Matches text whose case does not change letter by letter, as StringNormalizer changes it."""
    growing = "".join(c for c in map(chr, range(0x10000)) if len(change(c)) > 1)
    final_sigma = r"|Σ(?:[^\p{Lu}\p{Ll}]|$)" if change is str.lower else ""
    return f"(?s).*(?:[{growing}]{final_sigma}).*"


def _recased(change: Callable[[str], str], a: Term) -> Term:
    if a.dtype != object:
        raise NotCovered(f" of {a.dtype}: it changes strings")
    action = change.__name__
    texts = basics.joined([basics.flat(a), a.of([""])])  # onnxruntime fails on no strings
    is_beyond = texts.op("RegexFullMatch", pattern=_beyond_the_runtime(change))
    # ONNX has no assertion, so an index out of range stops the run, and the node's name says why.
    places = basics.where(is_beyond, np.iinfo(np.int32).max, basics.count_up(a, texts.size))
    with opened(a.emit.space.model, Block(prefix=f"{action}_needs_one_letter_for_each_letter/")):
        texts = texts.op("Gather", places)
    changed = texts.op("StringNormalizer", case_change_action=action.upper(), locale="C.UTF-8")
    return basics.reshape(changed[:-1], a.shape)


covers("strings.lower", family=__name__)(partial(_recased, str.lower))
covers("strings.upper", family=__name__)(partial(_recased, str.upper))
