"""Statements that repeat, as one `for`. It runs the very calls that it stands for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby
from math import comb

from graphwright._inference.keys import Numbers
from graphwright._ir import Value
from graphwright._source.program import Program
from graphwright._source.statements import HOLE, Statement, hole, quote

_PERIODS_TRIED, _FEWEST_SAVED = 16, 4
_LARGEST_COPIED = 1 << 14  # bytes: layers that happen to share a weight each get their own
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,8})")
_Repeat = tuple[int, int, int]  # its start, its period and the number of layers


class Loops:
    def __init__(self, block: list[Statement], program: Program) -> None:
        self._block, self._program = block, program
        self._holes = [[(k, int(n)) for k, n, _ in HOLE.findall(s.code)] for s in block]
        self._made = {v: (at, n) for at, s in enumerate(block) for n, v in enumerate(s.targets)}
        self._last = {variable: at for at, s in enumerate(block) for variable in s.reads()}
        later_first = reversed(list(enumerate(self._holes)))
        uses = [(n, at) for at, holes in later_first for kind, n in holes if kind == "c"]
        self._first = {program.constants[number][0]: at for number, at in uses}

    def rolled(self) -> list[Statement]:
        block, taken, loops = self._block, [False] * len(self._block), {}
        # Many short layers go before a few long ones that have them within.
        for start, period, count in sorted(self._repeats(), key=lambda r: -r[1] * comb(r[2], 2)):
            end = start + period * count
            if period * (count - 1) >= _FEWEST_SAVED and not any(taken[start:end]):
                taken[start:end], loops[start] = [True] * (end - start), (start, period, count)
        rolled: list[Statement] = []
        for at, statement in enumerate(block):
            if not taken[at]:
                inner = statement.body and Loops(statement.body, self._program).rolled()
                rolled.append(replace(statement, body=inner))
            elif at in loops:
                rolled += self._loop(*loops[at])
        return rolled

    def _repeats(self) -> Iterator[_Repeat]:
        """They may overlap."""
        numbers, keys = Numbers(), []
        for at, statement in enumerate(self._block):
            texts = [tuple(self._parts(kind, n)[::2]) for kind, n in self._holes[at] if kind == "t"]
            form = HOLE.sub(r"\0\1\3", statement.code), len(statement.targets), *texts
            keys.append(numbers[at if statement.body else form])
        # A period is how far apart something comes again that a layer has once.
        seen: dict[object, int] = {}
        periods: Counter[int] = Counter()
        for at in range(len(keys)):
            periods[at - seen.get(context := tuple(keys[at : at + 4]), at)] += 1
            seen[context] = at
        del periods[0]
        changes = [0] * (len(keys) + 1)
        for variable, (at, _) in self._made.items():
            changes[at + 1] += 1
            changes[self._last.get(variable, at) + 1] -= 1
        live = list(accumulate(changes))
        for period, _ in periods.most_common(_PERIODS_TRIED):
            yield from self._with_period(period, keys, live)

    def _with_period(self, period: int, keys: list[int], live: list[int]) -> Iterator[_Repeat]:
        later = range(period, len(keys))
        for is_alike, run in groupby(later, lambda at: keys[at] == keys[at - period]):
            if is_alike and len(places := list(run)) >= period:
                # A layer begins where the fewest values pass from one to the next.
                end, phases = places[-1] + 1, places[: min(period, len(places) - period + 1)]
                *_, second = max((-live[at], (end - at) // period, at) for at in phases)
                starts = range(second, end - period + 1, period)
                for links, group in groupby(starts, lambda at: self._links(at, period)):
                    if links is not None:
                        yield (layers := list(group))[0] - period, period, len(layers) + 1

    def _links(self, start: int, period: int) -> list[object] | None:
        """How the holes of a layer follow from those of the one before, if a loop can say it."""
        program, links = self._program, list[object]()
        carried: dict[int, int] = {}
        for at in range(start, start + period):
            made, holes = self._block[at - period].targets, self._holes[at - period]
            if any(self._last.get(variable, 0) >= start + period for variable in made):
                return None
            for (kind, old), (_, new) in zip(holes, self._holes[at], strict=True):
                if kind == "v":
                    (was, _), (now, slot) = (self._made.get(v, (-1, 0)) for v in (old, new))
                    if now >= start:
                        fits = self._made.get(old) == (now - period, slot)
                    elif now >= start - period:
                        fits = was < start - period and carried.setdefault(new, old) == old
                    else:
                        fits = old == new
                    links.append(old != new and (now - start, slot))
                elif kind == "c":
                    first, second = program.constants[old][0], program.constants[new][0]
                    is_large = second.tensor is not None and second.tensor.nbytes > _LARGEST_COPIED
                    fits = not is_large or first is second or self._first[second] >= start
                    links.append(is_large and first is second)
                else:
                    pairs = zip(*(self._parts(kind, n)[1::2] for n in (old, new)), strict=True)
                    links.append([int(after) - int(before) for before, after in pairs])
                if kind in "vc" and not fits:
                    return None
        return links

    def _parts(self, kind: str, number: int) -> list[str]:
        """Text and numbers in turn."""
        text = self._program.texts[number] if kind == "t" else str(number)
        return _NUMBER.split(text) if re.fullmatch(r"[\w./:-]+", text, re.ASCII) else [text]

    def _loop(self, start: int, period: int, count: int) -> Iterator[Statement]:
        """Its body has the last layer's variables, so what follows reads them as it did."""
        program, last = self._program, start + period * (count - 1)
        layers = [self._holes[at : at + period] for at in range(start, last + 1, period)]
        columns = list(zip(*map(chain.from_iterable, layers), strict=True))  # a hole in each layer
        weights: dict[Sequence[tuple[str, int]], tuple[Value, ...]] = {}
        inits: dict[int, int] = {}  # by the variable that is carried
        reads: dict[int, int] = {}  # that variable, by what the last layer reads in its place
        for column in columns:
            (kind, first), (_, final) = column[0], column[-1]
            at, slot = self._made.get(final, (-1, 0))
            constants = [program.constants[number] for _, number in column if kind == "c"]
            if len({literal or value for value, literal in constants}) > 1:
                weights[column] = tuple(value for value, _ in constants)
            elif kind == "v" and start <= at < last:
                reads[final] = self._block[at + period].targets[slot]
                inits[reads[final]] = first
        prefix, base, keys = program.keep_layers([*weights.values()]) if weights else ("", 0, {})
        fresh = {variable: program.variable(program.stems[variable]) for variable in inits}
        remaining, counter = iter(columns), "i" if weights else "_"

        def fill(found: re.Match[str]) -> str:
            nonlocal counter
            kind, final = (column := next(remaining))[-1]
            if kind == "v":
                return hole(kind, reads.get(final, fresh.get(final, final)), found[3])
            if column in weights:
                return f"layer[{quote(keys[weights[column]])}]"
            if kind == "c" or self._parts(*column[0]) == self._parts(*column[1]):
                return found[0]
            counter = "i"
            text = _counted(self._parts(*column[0]), self._parts(*column[1]), base)
            return text.strip("{}") if kind == "n" else f'f"{text}"'

        name = quote(prefix.replace("{", "{{").replace("}", "}}") + ".{i}")
        body = [Statement(f"layer = w[f{name}]")] if weights else []
        for statement in self._block[last : last + period]:
            targets = [fresh.get(variable, variable) for variable in statement.targets]
            body.append(replace(statement, code=HOLE.sub(fill, statement.code), targets=targets))
        if inits:
            program.stems[next(iter(inits))] = "x"
            yield Statement(", ".join(hole("v", v) for v in inits.values()), list(inits), 0)
            body.append(Statement(", ".join(hole("v", v) for v in fresh.values()), list(inits), 0))
        bounds = f"{base}, {base + count}" if base else count
        yield Statement(f"for {counter} in range({bounds}):", body=body)


def _counted(parts: list[str], later: list[str], base: int) -> str:
    """A text as an f-string has it, from its parts where `i` is `base` and in the next layer."""
    for at in range(1, len(parts), 2):
        if step := int(later[at]) - int(parts[at]):
            formula = f"{step} * i + {int(parts[at]) - step * base}".replace("+ -", "- ")
            parts[at] = f"{{{formula.removeprefix('1 * ').removesuffix(' + 0')}}}"
    return "".join(parts)
