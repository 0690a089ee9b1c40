"""Static memory planning: offsets in one arena for blocks with known live ranges."""

from __future__ import annotations

import math
from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

_CLOSE_ENOUGH = 1.02  # times the largest load, which no placement can go below
_MOST_ATTEMPTS = 12
_MOST_WORK = 6_000_000  # pairs of blocks looked at, over all attempts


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
    best, height = [], math.inf
    for offsets in chain([_as_they_come(padded)], _large_first(padded, floor)):
        if (top := max(at + b.size for at, b in zip(offsets, padded, strict=True))) < height:
            best, height = offsets, top
        if height <= floor * _CLOSE_ENOUGH:
            break
    for block, offset in zip(solid, best, strict=True):
        block.offset = offset
    return max(block.offset + block.size for block in solid)


def _lives(blocks: Sequence[Block]) -> Iterator[tuple[int, list[int]]]:
    """Each block's index, with those of the blocks that have ended since the one before."""
    by_end = sorted(range(len(blocks)), key=lambda index: -blocks[index].last)
    for index, block in enumerate(blocks):
        ended = []
        while blocks[by_end[-1]].last < block.first:
            ended.append(by_end.pop())
        yield index, ended


class _Heap:
    """A best-fit allocator that merges free neighbours."""

    def __init__(self) -> None:
        self._top = 0
        self._gaps: list[tuple[int, int]] = []  # size and start, sorted
        self._end_of: dict[int, int] = {}
        self._start_of: dict[int, int] = {}

    def take(self, size: int) -> int:
        found = bisect_left(self._gaps, (size, 0))
        if found == len(self._gaps):
            self._top += size
            return self._top - size
        room, start = self._gaps[found]
        self._close(start)
        if room > size:
            self.release(start + size, start + room)
        return start

    def release(self, start: int, end: int) -> None:
        if start in self._start_of:
            start = self._start_of[start]
            self._close(start)
        if end in self._end_of:
            end = self._close(end)
        if end == self._top:
            self._top = start
        else:
            self._end_of[start], self._start_of[end] = end, start
            insort(self._gaps, (end - start, start))

    def _close(self, start: int) -> int:
        end = self._end_of.pop(start)
        del self._start_of[end], self._gaps[bisect_left(self._gaps, (end - start, start))]
        return end


def _as_they_come(blocks: Sequence[Block]) -> list[int]:
    """Quick however wide the graph is, but blind to what comes later."""
    heap = _Heap()
    offsets: list[int] = []
    for index, ended in _lives(blocks):
        for other in ended:
            heap.release(offsets[other], offsets[other] + blocks[other].size)
        offsets.append(heap.take(blocks[index].size))
    return offsets


def _large_first(blocks: Sequence[Block], floor: int) -> Iterator[list[int]]:
    """Placements that put each block as low as it fits, for as long as the work allows."""
    overlapping: list[list[int]] = []
    alive: dict[int, None] = {}
    work = len(blocks)
    for index, ended in _lives(blocks):
        for other in ended:
            del alive[other]
        if (work := work + 2 * len(alive)) > _MOST_WORK:
            return
        overlapping.append(list(alive))
        for other in alive:
            overlapping[other].append(index)
        alive[index] = None

    sizes = [block.size for block in blocks]
    by_size = [float(size) for size in sizes]
    by_area = [float(block.size * (block.last - block.first + 1)) for block in blocks]
    for attempt in range(min(_MOST_ATTEMPTS, _MOST_WORK // work)):
        urgency = by_area if attempt % 2 else by_size
        offsets = [-1] * len(blocks)
        for index in sorted(range(len(blocks)), key=urgency.__getitem__, reverse=True):
            offset, size = 0, sizes[index]
            taken = sorted([(offsets[r], sizes[r]) for r in overlapping[index] if offsets[r] >= 0])
            for start, length in taken:
                if start - offset >= size:
                    break
                offset = max(offset, start + length)
            offsets[index] = offset
        yield offsets
        for index, offset in enumerate(offsets):
            if offset + sizes[index] > floor:  # what stuck out goes earlier next time
                urgency[index] *= 2.5
