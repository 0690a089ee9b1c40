"""Frees sizes: follow, repair, prove."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from graphwright._dims import Dim, Size, as_symbol, symbols_of
from graphwright._errors import GraphError, Refusal, ShapeError
from graphwright._inference.call import is_data
from graphwright._inference.declared import restate
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.editing import editing
from graphwright._inference.operators import has_trait, use_of
from graphwright._inference.revision import without_sizes
from graphwright._ir import Graph, Model, Node, Value
from graphwright._ir.copies import copy_model
from graphwright._ir.dtypes import INT32, INT64, INTEGERS
from graphwright._ir.rewiring import Rewirer
from graphwright._passes.dynamic.batch_axis import RECURRENT, known_dims
from graphwright._passes.dynamic.extents import ExtentRepairs
from graphwright._passes.dynamic.factors import Olds
from graphwright._passes.dynamic.flow import Flow, follow
from graphwright._passes.dynamic.proof import Disproof, Prover
from graphwright._passes.dynamic.report import DynamicReport, Findings
from graphwright._passes.dynamic.request import Request, likely_batch, read_requests
from graphwright._passes.dynamic.rows import RowRepairs
from graphwright._passes.edit import interface
from graphwright._passes.frame import Check, run_pass
from graphwright._rewrite import inlining
from graphwright._verify import Comparison
from graphwright._verify.sources import Sources

_ACTION = "free these sizes"
_IF_A_LENGTH = "if it is a length and not a batch, call it seq or length, or pass batch=False."
_IF_MEANT = "keep= (--keep) takes the names of constants and nodes that are the same at any size."


def make_dynamic(
    model: Model,
    sizes: Mapping[Value, Mapping[int, str]],
    batch: str | bool,
    keep: Collection[str],
    check: Check,
) -> DynamicReport:
    """`batch` names the size whose rows are independent; True has it guessed."""

    def change() -> DynamicReport:
        requests = partial(read_requests, model.graph, sizes)
        try:
            (freer := _Freer(model, keep, check)).free(requests(), batch)
        except ShapeError:
            model.journal.undo()
            if not (defaults := _shape_defaults(model.graph, sizes)):
                raise
            (freer := _Freer(model, keep, check)).fix_defaults(defaults)
            freer.free(requests(), batch)
        return DynamicReport(
            {value.name: str(value.type) for value in sizes},
            {value.name: str(value.type) for value in model.graph.outputs},
            freer.findings.rows(),
            tuple(freer.proofs) if check.verify else ("Not proven: nothing was run.",),
            remarks=freer.remarks,
            comparison=min(reversed(freer.proofs.values()), key=bool, default=None),
        )

    return run_pass(model, _ACTION, change, check, has_own_judge=True)


def _shape_defaults(graph: Graph, freed: Collection[Value]) -> list[Value]:
    """Some exporters list every initializer as an input, and then no Reshape target is known."""
    return [
        value
        for value in graph.inputs
        if value not in freed and (default := graph.initializers.get(value)) is not None
        if default.dtype in (INT32, INT64) and len(default.shape) <= 1
        if any(
            use_of(node, slot).role in (Role.SIZE, Role.BOUND, Role.AXES)
            for node, slot in value.uses
        )
    ]


def _chosen_batch(model: Model, requests: list[Request], batch: str | bool) -> Request | None:
    if isinstance(batch, str):
        named = [request for request in requests if str(request.size) == batch]
        if not named:
            raise GraphError(f"The batch is to be {batch!r}, but no axis is given that name.")
        return named[0]
    found = likely_batch(requests) if batch else None
    if found is None or found.says_batch or found.old is None:
        return found
    blockers = follow(model.graph, dict(found.axes), found.old).blockers if found.old else {}
    is_time = bool(blockers) and next(iter(blockers)).op_type in RECURRENT
    return None if is_time else found


class _Freer:
    def __init__(self, model: Model, keep: Collection[str], check: Check) -> None:
        self._model, self._graph, self._keep = model, model.graph, keep
        self._feeds, self._verify = check.feeds or (), check.verify
        self.findings = Findings()
        self._sizes: list[dict[str, int]] = []  # of the lengths and such, at which it has run
        self.proofs: dict[str, Comparison] = {}  # each verdict, by its words
        self.remarks: list[str] = []

    def free(self, requests: list[Request], batch: str | bool) -> None:
        with editing(self._model, _ACTION, keeps_meaning=True):  # a dead node must not refuse
            for graph in reversed(list(self._graph.walk())) if self._graph.outputs else ():
                Rewirer(self._model.pinned_values()).erase(graph.nodes)
        rows = _chosen_batch(self._model, requests, batch)
        if extents := [request for request in requests if request is not rows]:
            self._free_extents(extents)
        if rows is not None:  # last, as its repairs write down the sizes that are still fixed
            self._free_rows(rows)

    def fix_defaults(self, inputs: list[Value]) -> None:
        graph, names = self._graph, [value.name for value in inputs]
        with editing(self._model, _ACTION, whole=True):
            graph.set_inputs([value for value in graph.inputs if value not in inputs])
            for value in inputs:
                value.set_tensor(graph.initializers[value])
        self.remarks.append(f"Inputs with a default shape are now constants: {', '.join(names)}.")

    def _free_rows(self, batch: Request) -> None:
        model, old = self._model, _refreeze(self._model, batch, 1)
        if len(dict(batch.axes)) < len(batch.axes):
            raise ShapeError(f"The batch {batch.size} cannot be on two axes of one input.")
        prover = Prover(model, self._feeds, self._sizes) if self._verify else None
        with model.journal.scratch():
            has_functions = self._inline()
            flow, is_free = _followed(model, batch, old)
            fed = Sources(model).fed | flow.places.keys() | flow.lost
            constants = [value.name for value in self._graph.outputs if value not in fed]
        self.findings.constants += [name for name in constants if name not in self._keep]
        if is_free and (has_functions or flow.measures):
            _name(model, [batch], self.findings)
        else:
            if self._inline():
                self.remarks.append("The local functions were inlined.")
                flow, _ = _followed(model, batch, old)
            _repair_rows(model, batch, flow, self.findings)
        is_guess = bool(flow.blockers) and not batch.says_batch
        hint = _IF_A_LENGTH if is_guess else _IF_MEANT * bool(constants)
        self.findings.raise_blockers(str(batch.size), hint)
        if prover is not None:
            with self._proving(str(batch.size)):
                self.proofs.update([prover.rows(batch, flow.places, [*self.findings.repairs])])
        given = dict(batch.axes)
        inputs = [v for v in self._graph.inputs if v not in self._graph.initializers and v.uses]
        if shared := [v.name for v in inputs if v not in given and old in known_dims(v)[:2]]:
            self.remarks.append(
                f"All rows share the inputs that were not freed: {', '.join(shared)}."
            )

    def _free_extents(self, requests: list[Request]) -> None:
        model, what = self._model, " and ".join(str(request.size) for request in requests)
        for request in requests:
            _refreeze(self._model, request)
        if not (requests := [request for request in requests if request.old is not None]):
            return
        prover = Prover(model, self._feeds) if self._verify else None
        with model.journal.transaction() as journal:
            has_functions = self._inline()
            _repair_extents(model, requests, self.findings, self._keep)
            self.findings.raise_blockers(what, _IF_MEANT)
            if has_functions and self.findings.repairs:
                self.remarks.append("The local functions were inlined.")
            elif has_functions:
                journal.undo()
                _name(model, requests, self.findings)
        if prover is not None:
            with self._proving(what):
                self.proofs.update([prover.extents(requests)])
            self._sizes = prover.working_sizes

    def _inline(self) -> bool:
        if not self._model.functions:
            return False
        with editing(self._model, _ACTION, keeps_meaning=True):
            inlining.inline_functions(self._model)
        return True

    @contextmanager
    def _proving(self, what: str) -> Iterator[None]:
        try:
            yield
        except Disproof as disproof:
            if disproof.node is None:
                message = f"Cannot free {what}: {str(disproof).rstrip('.')}. Nothing was changed."
                raise ShapeError(message) from None
            self.findings.blockers[disproof.node] = f"is the first to go wrong: {disproof}"
        self.findings.raise_blockers(what)


def _refreeze(model: Model, request: Request, usual: int | None = None) -> int:
    """Takes back a name that was written into an input by hand, so that all start frozen."""
    graph, old = model.graph, request.old or usual
    if request.old == 0 and usual is not None:
        raise ShapeError(f"{request.size} is 0, and an empty batch shows nothing of the graph.")
    named: set[Size] = {request.size, *((value.shape or ())[axis] for value, axis in request.axes)}
    names = [size for size in named if isinstance(size, Dim)]
    if others := [size for size in names if as_symbol(size) is None]:
        raise ShapeError(f"The size {others[0]} follows from others, and cannot be freed.")
    places = {  # as they are stated, and not as nodes may have fixed them
        (value, axis): str(size)
        for value in graph.inputs
        for axis, size in enumerate(value.item_shape or ())
        if size in names
    }
    if places:
        with editing(model, _ACTION, keeps_meaning=True):
            interface.replace_symbols(
                model, dict.fromkeys(places.values(), old or str(request.size))
            )
    request.axes = list(dict.fromkeys([*request.axes, *places]))
    request.old = request.old if old is None else old
    return old or 0


@contextmanager
def _changing(model: Model, requests: Sequence[Request], findings: Findings) -> Iterator[None]:
    """An edit that names the axes. The repairs revise declared types; a new fault is a blocker."""
    faulty = {node for graph in model.graphs() for node in graph.faults}
    with editing(model, _ACTION, keeps_meaning=True, tolerant=True):
        for request in requests:
            for value, axis in request.axes:
                interface.free_size(model.graph, value, axis, str(request.size))
        yield
        if not findings.blockers:
            Rewirer(model.pinned_values()).erase_values(findings.released)
    if not findings.blockers:  # or they may only follow from those
        findings.note_faults(model, faulty)


def _name(model: Model, requests: Sequence[Request], findings: Findings) -> None:
    with _changing(model, requests, findings):
        for value in (v for graph in model.graphs() for v in graph.values.values()):
            if value not in model.graph.inputs:
                restate(value, without_sizes)


def _followed(model: Model, batch: Request, old: int) -> tuple[Flow, bool]:
    """Where the rows are, and whether the graph computes its shapes, so that a name is enough."""

    def has_rows(size: object) -> bool:
        return isinstance(size, Dim) and symbols_of(batch.size) <= symbols_of(size)

    with model.journal.scratch():
        _name(model, [batch], findings := Findings())
        values = [value for graph in model.graph.walk() for value in graph.values.values()]
        shapes = {value: known_dims(value) for value in values}
        counts = {v: v.content for v in values if v.content and any(map(has_rows, v.content))}
        is_shaping = all(_only_shapes(value) for value in counts)
    stated = {
        node.output: sizes.index(batch.size)
        for value, sizes in counts.items()
        if batch.size in sizes
        for node in value.users
        if node.op_type == "Reshape" and node.inputs[1] is value
    }
    flow = follow(model.graph, dict(batch.axes), old, stated)
    fits = is_shaping and not findings.blockers and not flow.blockers
    with suppress(Refusal):
        return flow, fits and RowRepairs(flow, batch.size, findings).are_needless(shapes)
    return flow, False


def _only_shapes(count: Value) -> bool:
    """Whether the number of rows goes only into other sizes, and not into any row's result."""

    def is_size(node: Node, slot: int) -> bool:
        if use_of(node, slot).role in (Role.SIZE, Role.BOUND):
            return has_trait(node, Trait.MOVES) or node.op_type in ("ConstantOfShape", "Range")
        made = node.output.content if node.output.dtype in INTEGERS else None
        return made is not None and not any(map(is_data, made))

    return not count.is_output and all(is_size(node, slot) for node, slot in count.uses)


def _repair_rows(model: Model, batch: Request, flow: Flow, findings: Findings) -> None:
    findings.blockers |= flow.blockers
    repairs = RowRepairs(flow, batch.size, findings)
    with _changing(model, [batch], findings):
        repairs.run(model.graph)
        repairs.move_outputs(model.graph)


def _repair_extents(
    model: Model, requests: Sequence[Request], findings: Findings, keep: Collection[str] = ()
) -> None:
    olds = Olds({request.size: request.old or 0 for request in requests})
    repairs = ExtentRepairs(model.graph, olds, findings, keep)
    with _changing(model, requests, findings):
        repairs.run()


def nodes_to_repair(model: Model, value: Value, axis: int, name: str) -> set[Node]:
    """The nodes of the main graph that have this size of an input written into them.

    The repairs are tried on a copy, so that a node behind one that loses the size is found too.
    """
    if not -len(known_dims(value)) <= axis < len(known_dims(value)):
        return set()
    copy = copy_model(model)
    originals = dict(zip(copy.graph.nodes, model.graph.nodes, strict=True))
    (request,) = read_requests(copy.graph, {copy.graph.values[value.name]: {axis: name}})
    if not request.old:
        return set()
    try:
        _refreeze(copy, request)
    except ShapeError:  # the name was given to another size before
        return set()
    (flow, is_free), findings = _followed(copy, request, request.old), Findings()
    if flow.blockers:
        _repair_extents(copy, [request], findings)
    elif not is_free:
        _repair_rows(copy, request, flow, findings)
    outer = (node.within(copy.graph) for node in [*findings.repairs, *findings.blockers])
    return {originals[node] for node in outer if node in originals}
