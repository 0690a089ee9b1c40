"""From statements to lines: weights are looked up, expressions nested and variables named."""

import builtins
import keyword
import re
from collections import Counter
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import pairwise

from graphwright._source.program import Program
from graphwright._source.statements import ATOM, HOLE, NEVER_NESTED, STRING, Statement, quote

_WIDTH = 100
_OURS = "b w i l layer stored build np gw op onnx json name notes match case"
_RESERVED = {*_OURS.split(), *keyword.kwlist, *dir(builtins)}
_TOKEN = re.compile(rf"{STRING.pattern}|[][(){{}}]|, ")


class Layout:
    def __init__(self, program: Program, block: list[Statement]) -> None:
        self._program = program
        self._reads = Counter(variable for statement in block for variable in statement.reads())
        self._names: dict[int, tuple[str, int]] = {}  # a stem, and a number among its namesakes
        self._free: dict[str, list[int]] = {}
        self._counts: Counter[str] = Counter()
        self.lines = list(self._lines(self._nested(block, 1), 1, set()))

    def _nested(self, block: list[Statement], depth: int) -> list[Statement]:
        """Operators go first, so that a product and its bias stay together."""
        block = list(self._looked_up(block))
        for statement in block:
            statement.body = statement.body and self._nested(statement.body, depth + 1)
        for loosest in ATOM, NEVER_NESTED:
            done: list[Statement] = []
            for statement in block:
                is_open = not statement.body and (loosest > ATOM or statement.binding < ATOM)
                self._take_in(statement, done, loosest if is_open else 0, depth)
                done.append(statement)
            block = done
        return block

    def _take_in(self, statement: Statement, done: list[Statement], limit: int, depth: int) -> None:
        """Nests the statements just before it whose results only it reads: all, or else none."""
        holes = HOLE.findall(statement.code)
        wanted = {int(n) for kind, n, binding in holes if kind == "v" and binding != "9"}
        taken: dict[int, Statement] = {}
        for earlier in reversed(done):
            variable = earlier.targets[0] if len(earlier.targets) == 1 else -1
            is_needed = variable not in wanted or self._reads[variable] > 1
            if is_needed or earlier.is_tuple or earlier.binding >= limit:
                break
            taken[variable] = earlier

        def nest(found: re.Match[str]) -> str:
            if (inner := taken.get(int(found[2]))) is None:
                return found[0]
            return inner.code if inner.binding >= int(found[3]) else f"({inner.code})"

        code, stems = HOLE.sub(nest, statement.code), self._program.stems
        width = len(HOLE.sub(lambda found: stems[int(found[2])] + "_2", code))
        width += 4 * depth + sum(len(stems[variable]) + 5 for variable in statement.targets)
        if taken and (width <= _WIDTH or HOLE.fullmatch(statement.code.removeprefix("return "))):
            statement.code, done[-len(taken) :] = code, []

    def _looked_up(self, block: list[Statement]) -> Iterator[Statement]:
        """Fills all holes but variables'. A layer outside a loop is a `layer` too."""
        program, current = self._program, None
        layer: str | None

        def fill(found: re.Match[str]) -> str:
            nonlocal layer
            kind, number = found[1], int(found[2])
            if kind != "c":
                return quote(program.texts[number]) if kind == "t" else found[2 * (kind == "n")]
            value, literal = program.constants[number]
            if literal:
                return literal
            key = program.key(value)
            for part in re.finditer(r"\.[0-9]+\.", key) if not is_loop else ():
                if key[: part.start()] in program.layers and layer in (None, key[: part.end() - 1]):
                    layer = key[: part.end() - 1]
                    return f"layer[{quote(key[part.end() :])}]"
            return f"w[{quote(key)}]"

        is_loop = block[0].code.startswith("layer = ")
        for statement in block:
            layer = None
            statement.code = HOLE.sub(fill, statement.code)
            if layer not in (None, current):
                yield Statement(f"layer = w[{quote(layer or '')}]")
            current = None if statement.body else layer or current
            yield statement

    def _name(self, variable: int) -> str:
        if variable not in self._names:
            stem = re.sub(r"[^a-z0-9]+", "_", self._program.stems[variable].lower())[-24:]
            stem = re.sub(r"_(?=[\d_]*$)", "", stem.lstrip("_0123456789")) or "x"
            stem += "_" * (stem in _RESERVED or stem.startswith("define_"))
            free = self._free.setdefault(stem, [])
            self._counts[stem] += not free
            self._names[variable] = stem, heappop(free) if free else self._counts[stem]
        stem, number = self._names[variable]
        return f"{stem}_{number}" if number > 1 else stem

    def _lines(self, block: list[Statement], depth: int, kept: set[int]) -> Iterator[str]:
        """A name is used again once nothing reads its value any more, unless that is `kept`."""
        reads = [statement.reads() for statement in block]
        last = {variable: at for at, variables in enumerate(reads) for variable in variables}
        own: set[int] = set()
        ended: list[int] = []
        for at, statement in enumerate(block):
            code = HOLE.sub(lambda found: self._name(int(found[2])), statement.code)
            if statement.body:
                yield from ["", *wrapped(code, depth)]
                made = {v for inner in statement.body for v in inner.targets}
                later = {v for v in made if v in kept or last.get(v, at) > at}
                yield from [*self._lines(statement.body, depth + 1, later), ""]
            ended += [variable for variable in set(reads[at]) if last[variable] == at]
            if code.startswith("def "):
                own.add(reads[at][0])
                continue  # it runs only at the call that follows
            for variable in own.intersection(ended) - kept:
                heappush(self._free[self._names[variable][0]], self._names[variable][1])
            ended.clear()
            own.update(v for v in statement.targets if v not in self._names)
            names = ", ".join(self._name(v) if self._reads[v] else "_" for v in statement.targets)
            names = f"({names},)" if statement.is_tuple and len(statement.targets) == 1 else names
            if not statement.body and names != code:
                yield from wrapped(f"{names} = {code}" if names else code, depth)


def wrapped(line: str, depth: int, comma: str = "") -> Iterator[str]:
    """Opens the longest pair of brackets. Its items go on one line, or each on its own."""
    indent, level, best, cuts = "    " * depth, 0, [0, 0], [0]
    for token in _TOKEN.finditer(line) if len(indent + line + comma) > _WIDTH else ():
        level += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] in "([{" and level == 1:
            cuts = [token.end()]
        elif token[0] == ", " and level == 1:
            cuts.append(token.end())
        elif token[0] in ")]}" and level == 0 and token.start() - cuts[0] > best[-1] - best[0]:
            best = [*cuts, token.start()]
    if best[0] == best[-1]:
        yield indent + line + comma
        return
    inner, is_call = line[best[0] : best[-1]], line[best[-1]] == ")"
    yield indent + line[: best[0]]
    if len(best) == 2 or (is_call and len(indent + inner) + 4 <= _WIDTH):
        yield from wrapped(inner, depth + 1)
    else:
        for start, end in pairwise(best):
            yield from wrapped(line[start:end].removesuffix(", "), depth + 1, ",")
    yield indent + line[best[-1] :] + comma
