"""Constant folding, CSE and dead code elimination: the rules that need no pattern."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from graphwright._errors import Refusal
from graphwright._inference.formats import format_of
from graphwright._inference.randomness import determinism_of
from graphwright._ir import ArrayTensor, Graph, Model, Node, SparseTensor, Tensor, Value
from graphwright._ir.derived import DerivedTensor
from graphwright._ir.file_tensors import FileTensor
from graphwright._passes.optimize.cse import Calls, Constants, Expressions, sizes_key
from graphwright._passes.optimize.folding import fold, known_tensor, reads_only_constants
from graphwright._passes.optimize.passed_over import note_later_fusions
from graphwright._passes.optimize.residuals import keep_residuals_apart
from graphwright._passes.optimize.runtimes import require_kernel, require_loadable_constant
from graphwright._rewrite import REMOVE_DEAD, Driver, Options, apply_rules
from graphwright._rewrite.editor import inherit
from graphwright._rewrite.guards import has_edges, is_marked, private_attributes
from graphwright._rewrite.patterns import is_plain
from graphwright._rewrite.queries import is_only_measured
from graphwright._rewrite.rule import Rule, only_where


def merge_initializers(driver: Optimizer, value: Value) -> None:
    """Equal initializers are stored once."""
    if MERGE_INITIALIZERS not in driver.options.rules or value.graph is None:
        return
    if value.producer or driver.editor.must_stay(value) or private_attributes(value):
        return
    if (twin := driver.constants.equal_constant(value)) is not None:
        if not value.graph.sees(twin.graph):
            _move_outward(twin, value.graph)
        driver.editor.redirect(value, twin)
        driver.editor.release(value)
        driver.statistics[MERGE_INITIALIZERS.name].count += 1


def _move_outward(constant: Value, reader: Graph) -> None:
    """Moves a body's initializer to the nearest graph that the reader sees too."""
    graph = constant.graph
    assert graph is not None
    graph.remove_value(constant)
    while not reader.sees(graph):
        assert graph.parent is not None
        graph = graph.parent
    # Other bodies may have its name.
    graph.journal.set(constant, "name", graph.model.unique_name(constant.name))
    graph.add_initializer(constant)


def prepare_constants(driver: Optimizer) -> None:
    """Merges initializers. A function's are saved as Constant nodes, so those are no edit."""
    model = driver.space.model
    if MERGE_INITIALIZERS not in driver.options.rules:
        return
    for graph in model.graphs():
        for value in list(graph.initializers):
            merge_initializers(driver, value)
    for function in model.functions.values():
        for node in [node for node in function.body.nodes if _is_plain_constant(node)]:
            if not is_marked(node):
                _replace_by_constants(driver, node, [node.output.tensor])


def _is_plain_constant(node: Node) -> bool:
    """A Constant node that can be an initializer. A body's outputs must come from nodes."""
    if node.op_type != "Constant" or node.domain or node.graph is None:
        return False
    value = node.output
    if value.is_output and node.graph is not node.graph.model.graph:
        return False
    return value.tensor is not None and not isinstance(value.tensor, SparseTensor)


def _replace_by_constants(driver: Optimizer, node: Node, tensors: Sequence[Tensor | None]) -> bool:
    _check_removable(node)
    pairs = [(v, t) for v, t in zip(node.outputs, tensors, strict=True) if v and t]
    for value, tensor in pairs:
        require_loadable_constant(value, tensor)
        for user in value.users:
            if user.op_type == "Range" and not user.domain:
                _make_bounds_scalars(driver, user, value, tensor)
    for value, tensor in pairs:
        driver.editor.make_constant(value, tensor)
    driver.editor.erase([node])
    for value, _ in pairs:
        driver.settle_constant(value)
    return True


def _make_bounds_scalars(driver: Optimizer, range_: Node, folded: Value, tensor: Tensor) -> None:
    """onnxruntime takes vectors of one for a Range, but not once all three are constants."""
    for slot, bound in enumerate(range_.inputs):
        if bound and (known := tensor if bound is folded else bound.tensor) and known.shape == (1,):
            scalar = driver.space.add_constant(ArrayTensor(known.numpy().reshape(())))
            driver.editor.redirect(bound, scalar, [(range_, slot)])
            driver.editor.release(bound)
            driver.settle_constant(scalar)


def _replace_by_twin(driver: Optimizer, node: Node, twin: Node) -> bool:
    """A value that must stay is copied by an Identity."""
    assert node.graph is not None
    twins = {old: new for old, new in zip(node.outputs, twin.outputs, strict=True) if old and new}
    if has_edges(node):
        raise Refusal("the node has control edges")
    if any(
        private_attributes(old) not in ({}, private_attributes(new)) for old, new in twins.items()
    ):
        raise Refusal("the value has private attributes")
    if any(format_of(old) is not format_of(new) for old, new in twins.items()):
        raise Refusal("the values differ in format")
    stays = [old for old in twins if driver.editor.must_stay(old)]
    if node.op_type == "Identity" and stays:
        return False
    for old in stays:
        identity = driver.space.operator("", "Identity")
        if not identity.signature.input(0).may_take(old.type):
            raise Refusal(f"an output would need an Identity, which takes no {old.type}")
        require_kernel(node.graph, "Identity", old.dtype)
    for old, new in twins.items():
        if driver.space.findings.get(new) is False and driver.space.findings.get(old) is not False:
            driver.space.findings.clear()  # they did not reckon with these readers
        if old in stays:
            copy = driver.space.add_node(identity, [new])
            inherit(node, [copy], private_attributes(node))
            driver.editor.take_over(old, copy.output)
            driver.pending.push(copy)
        else:
            driver.editor.redirect(old, new)
    driver.editor.erase([node])
    return True


def _check_removable(node: Node) -> None:
    if has_edges(node):
        raise Refusal("the node has control edges")
    if private_attributes(node):
        raise Refusal("the node has private attributes")


def _has_known_content(node: Node) -> bool:
    """Whether inference knows the elements of its one output, which is not yet a constant."""
    value = node.outputs[0]
    if value is None or value.content is None:
        return False
    return value.tensor is None and len(node.outputs) == 1


def _is_mere_operand(node: Node) -> bool:
    """A small Constant, or an inner step of arithmetic on sizes. Most die with their readers."""
    value = node.outputs[0]
    if value is None or value.content is None or value.is_output:
        return False
    return value.tensor is not None or all(_has_known_content(user) for user, _ in value.uses)


@only_where(_has_known_content)
@Rule
def fold_shapes(driver: Optimizer, node: Node) -> bool:
    """Integers that follow from the shapes become constants."""
    tensor = known_tensor(node.output)
    if tensor is None or node.op_type in driver.kept_operators:
        return False
    return _replace_by_constants(driver, node, [tensor])


@only_where(reads_only_constants)
@Rule
def fold_constants(driver: Optimizer, node: Node) -> bool:
    """A node that reads only constants is computed now."""
    if node.op_type == "Constant" and not node.domain:
        stored = [node.output.tensor]
        return _is_plain_constant(node) and _replace_by_constants(driver, node, stored)
    if node.bodies or determinism_of(node):
        return False
    _check_removable(node)
    kept, is_transpose = driver.kept_operators, node.op_type == "Transpose" and not node.domain
    if is_transpose and "Transpose" not in kept and _transpose_on_disk(driver, node):
        return True
    return _replace_by_constants(driver, node, fold(node, driver.options.max_growth, kept))


def _transpose_on_disk(driver: Optimizer, node: Node) -> bool:
    """A checkpoint's weight that is only transposed keeps its name, and is not read yet."""
    weight, result, perm = node.inputs[0], node.output, node.attributes.get("perm")
    if weight is None or (tensor := weight.tensor) is None or len(weight.uses) > 1:
        return False
    files = [each.file for each in (tensor, *tensor.sources) if isinstance(each, FileTensor)]
    if not files or files[0].owner or any(map(driver.editor.keeps_name, (weight, result))):
        return False  # only a model's own files have an owner
    shape = [tensor.shape[axis] for axis in perm] if perm else tensor.shape[::-1]
    turned = DerivedTensor(tensor.dtype, shape, lambda: tensor.numpy().transpose(perm), [tensor])
    _replace_by_constants(driver, node, [turned])
    if result.graph is not None and weight.graph is None:
        result.graph.rename(result, weight.name)
    return True


@only_where(_has_known_content)
@Rule
def share_shapes(driver: Optimizer, node: Node) -> bool:
    """Sizes that are provably equal are computed once."""
    twin = driver.earlier_twin(driver.sizes, node)
    if twin is None or twin.position == node.position:  # of one edit: it may read this node
        return False
    if node.op_type == "Shape" == twin.op_type and _upkeep(twin) > _upkeep(node):
        return False  # that would undo `cheapest_sizes`
    _check_removable(node)
    return _replace_by_twin(driver, node, twin)


def _upkeep(shape: Node) -> int:
    """What a Shape's operand costs: 0 if it is needed anyway, 1 as an input, 2 if computed."""
    measured = shape.inputs[0]
    assert measured is not None
    return (1 if measured.producer is None else 2) if is_only_measured(measured) else 0


@Rule
def merge_duplicates(driver: Optimizer, node: Node) -> bool:
    """Nodes that compute the same are computed once. Random ones never are."""
    is_free = node.op_type in ("Identity", "Constant")  # what stands in for a twin that must stay
    twin = None if is_free else driver.earlier_twin(driver.calls, node)
    return twin is not None and not determinism_of(node) and _replace_by_twin(driver, node, twin)


MERGE_INITIALIZERS = Rule(merge_initializers)
NODE_STEPS = (fold_shapes, fold_constants, share_shapes, merge_duplicates)
KEEP_RESIDUALS_APART = Rule(keep_residuals_apart)
STEPS = (REMOVE_DEAD, MERGE_INITIALIZERS, *NODE_STEPS, KEEP_RESIDUALS_APART)


class Optimizer(Driver):
    """The engine with these steps, and with the tables of common subexpressions."""

    steps = NODE_STEPS

    def __init__(self, model: Model, options: Options, kept_operators: Collection[str]) -> None:
        super().__init__(model, options)
        self.kept_operators = kept_operators  # never folded
        self.constants = Constants()

    def run(self) -> None:
        super().run()
        model, rules = self.space.model, self.options.rules
        if KEEP_RESIDUALS_APART in rules:
            self.statistics[KEEP_RESIDUALS_APART.name].count += keep_residuals_apart(model)
        note_later_fusions(model, rules, self.statistics)

    def begin_round(self, is_first: bool) -> None:
        self.calls, self.sizes = Calls(), Expressions(sizes_key)
        if is_first:
            prepare_constants(self)
            self.pending.put_off(_is_mere_operand)

    def earlier_twin(self, table: Expressions, node: Node) -> Node | None:
        """A later one is queued instead, to find this node in its turn."""
        if (twin := table.twin(node)) is not None and twin.position > node.position:
            self.pending.push(twin)
            return None
        return twin

    def may_visit(self, node: Node) -> bool:
        graph = node.graph
        return graph is not None and not (graph.faults and graph.is_doomed) and is_plain(node)

    def check_replacement(self, rule: Rule, matched: Sequence[Node], new: Sequence[Node]) -> None:
        if not rule._function.__module__.startswith(__package__) or matched[0].bodies:
            return  # a user's rule may aim at any runtime, and a body's nodes only move
        for node in new:
            is_new = not node.domain and all(node.op_type != old.op_type for old in matched)
            if is_new and (first := node.input(0)):
                require_kernel(self.space.graph, node.op_type, first.dtype)

    def settle_constant(self, value: Value) -> None:
        merge_initializers(self, value)
        super().settle_constant(value)


def optimize(model: Model, options: Options, kept_operators: Collection[str] = ()) -> Driver:
    return apply_rules(model, lambda: Optimizer(model, options, kept_operators))
