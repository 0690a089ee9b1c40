"""Static memory planning: offsets in one arena for blocks with known live ranges."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from graphwright._ir import Array

_CLOSE_ENOUGH = 1.02  # times the largest load, which no placement can go below
_MOST_RIVALS = 2048  # blocks that are considered for a place at a time


@dataclass(eq=False, slots=True)
class Block:
    """Taken from the first step to the last, both included."""

    size: int
    first: int
    last: int
    offset: int = 0


def loads(blocks: Sequence[Block], steps: int) -> list[int]:
    """The bytes taken during each step."""
    changes = [0] * (steps + 1)
    for block in blocks:
        changes[block.first] += block.size
        changes[block.last + 1] -= block.size
    return list(accumulate(changes[:-1]))


def place(blocks: Sequence[Block], alignment: int) -> int:
    """Sets the offsets of blocks, given in order of first step. Returns the arena's size."""
    solid = [block for block in blocks if block.size]
    if not solid:
        return 0
    padded = [Block(-(-b.size // alignment) * alignment, b.first, b.last) for b in solid]
    floor = max(loads(padded, max(block.last for block in padded) + 1))
    sizes, lives = np.array([(b.size, b.last - b.first + 1) for b in padded], float).T
    placements: dict[int, list[int]] = {}  # by their heights
    for priorities in sizes * lives, lives, sizes:
        offsets = _lowest_first(padded, priorities)
        placements[max(at + b.size for at, b in zip(offsets, solid, strict=True))] = offsets
        if min(placements) <= floor * _CLOSE_ENOUGH:
            break
    for block, offset in zip(solid, placements[min(placements)], strict=True):
        block.offset = offset
    return min(placements)


def _lowest_first(blocks: Sequence[Block], priorities: Array) -> list[int]:
    """Best-fit strip packing: a valley of the skyline takes the best block that lies within it.

    A valley that none does is filled up to its lower neighbour. The priorities are used up.
    """
    firsts, lasts = [b.first for b in blocks], np.array([b.last for b in blocks])
    offsets, waiting = [0] * len(blocks), bytearray([True] * len(blocks))

    def best_within(start: int, end: int) -> int | None:
        low, stop = bisect_left(firsts, start), bisect_left(firsts, end)
        while (low := waiting.find(True, low, stop)) >= 0:
            rivals = slice(low, low := min(low + _MOST_RIVALS, stop))
            scores = priorities[rivals] * (lasts[rivals] < end)
            if scores[best := int(scores.argmax())]:
                return int(rivals.start + best)
        return None

    edges, heights, at = [0, int(lasts.max()) + 1], [0], 0  # `at` is a stretch between two edges
    left = len(blocks)
    while left:
        height, (start, end) = heights[at], edges[at : at + 2]
        if at and heights[at - 1] <= height:
            at -= 1
        elif heights[at + 1 : at + 2] == [height]:
            del heights[at + 1], edges[at + 1]
        elif at + 1 < len(heights) and heights[at + 1] < height:
            at += 1
        elif (index := best_within(start, end)) is None:
            heights[at] = min(heights[max(at - 1, 0) : at] + heights[at + 1 : at + 2])
        else:
            block, left = blocks[index], left - 1
            offsets[index], priorities[index], waiting[index] = height, 0, False
            stretches = {start: height, block.first: height + block.size, block.last + 1: height}
            stretches.pop(end, None)
            edges[at : at + 1], heights[at : at + 1] = stretches, stretches.values()
    return offsets
