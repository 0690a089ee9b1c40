"""Operators on strings and tokens."""

from __future__ import annotations

from itertools import pairwise

from graphwright._dims import maximum, upper
from graphwright._errors import ShapeError
from graphwright._inference.axes import by_row
from graphwright._inference.call import Call, require_rank
from graphwright._inference.checks import Unsure, require_at_least, require_length, require_shape
from graphwright._inference.descriptions import describe
from graphwright._ir import Shape, TensorType


@describe("StringNormalizer")
def normalize_strings(x: TensorType, *, stopwords: tuple[str, ...] | None, call: Call) -> Shape:
    *rows, count = require_rank(x, "X", 1, 2)
    require_shape(x, "X", (*[1] * len(rows), count))
    # Where no string is left, the result holds an empty one.
    return (*rows, call.fresh(1, max(upper(count), 1)) if stopwords else maximum(count, 1))


@describe("StringSplit")
def split_strings(x: TensorType) -> list[Unsure]:
    return [(*x.dims, None), x.dims]


@describe("TfIdfVectorizer", axes=by_row)
def count_ngrams(
    x: TensorType,
    *,
    max_gram_length: int,
    ngram_counts: tuple[int, ...],
    ngram_indexes: tuple[int, ...],
    pool_int64s: tuple[int, ...] = (),
    pool_strings: tuple[str, ...] = (),
    weights: tuple[float, ...] = (),
) -> Shape:
    if weights:
        require_length("weights, one for each of ngram_indexes", weights, len(ngram_indexes))
    if len(ngram_counts) < max_gram_length:
        raise ShapeError(
            f"needs a start in ngram_counts for each length up to {max_gram_length}, but has "
            f"{len(ngram_counts)}."
        )
    pool = len(pool_strings or pool_int64s)
    for length, (start, end) in enumerate(pairwise([*ngram_counts, pool]), 1):
        if pool and (end < start or (end - start) % length):
            raise ShapeError(
                f"needs ngram_counts to cut its pool of {pool} into whole n-grams, but those of "
                f"length {length} run from {start} to {end}."
            )
    require_at_least("ngram_indexes", ngram_indexes, 0)
    return (*require_rank(x, "X", 1, 2)[:-1], max(ngram_indexes, default=-1) + 1)
