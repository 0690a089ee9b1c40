"""A decoder's graph as onnxruntime-genai runs it fastest.

There a batch is padded on the right, and each row's next token takes the first free place in a
buffer that is both past and present. So each row gives what the source gives for that row alone.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from graphwright._dims import Dim, symbols_of
from graphwright._eager.ops.emitter import Emitter
from graphwright._errors import Refusal
from graphwright._inference.editing import editing
from graphwright._ir import Array, ArrayTensor, DataType, Graph, Model, Node, TensorType, Value
from graphwright._ir.types import UnknownRank
from graphwright._passes.edit import interface
from graphwright._passes.edit.replacements import replace_values
from graphwright._passes.padding.flow import token_slots
from graphwright._passes.shipping.decoder import MASK_SLOT, PAST_SLOTS, Decoder, Layer
from graphwright._passes.shipping.genai_probes import Probes
from graphwright._schemas import MICROSOFT

MASK = "attention_mask"  # for a model that has none
_CAPACITY, _WIDTH = _LENGTHS = "cache_capacity", "padded_length"
_SWAP = [0, 2, 1, 3]
_COVERED = {"scale", "softcap", "is_causal", "softmax_precision", "q_num_heads", "kv_num_heads"}


def adapt_graph(model: Model, decoder: Decoder, context: int) -> None:
    """Raises `Refusal`, with the reason, for a model that does not fit."""
    graph, probes = model.graph, Probes(model, decoder, context)
    plans = [(layer, *_plan(layer, probes)) for layer in decoder.layers]
    names = decoder.cache_names()
    with editing(model, "share the cache's buffer"):
        writer = _Writer(graph, decoder)
        presents = {old: new for plan in plans for old, new in writer.attention(*plan).items()}
        graph.set_outputs([presents.get(value, value) for value in graph.outputs])
        cache = {graph.values[old]: new for old, new in names.items()}
        replace_values(graph, list(presents.items()))
        interface.cut(graph, (), graph.outputs)
        interface.rename_values(graph, {presents.get(v, v): new for v, new in cache.items()})
    _refuse_other_readers(graph, [graph.values[name] for name in names.values()])
    with editing(model, "keep the last token's logits"):
        writer.keep_last_token()


def _plan(layer: Layer, probes: Probes) -> tuple[int, tuple[Array, ...] | None]:
    """Its window, and the rotary tables if the rotation can move into GroupQueryAttention."""
    node = layer.node
    try:
        if other := sorted(node.attributes.keys() - _COVERED):
            raise Refusal(f"its attribute {other[0]} is not covered")
        if any(node.outputs[3:]):
            raise Refusal("its scores are read")
        if layer.width % 8:
            raise Refusal(f"its heads have the size {layer.width}, which is no multiple of 8")
        window = probes.window(node.input(MASK_SLOT), bool(node.attributes.get("is_causal")))
    except Refusal as reason:
        raise Refusal(f"the {node.label} cannot be a GroupQueryAttention, as {reason}") from None
    query, key = (_rotation(value, layer) for value in node.inputs[:2])
    if not query or not key or query.inputs[1:] != key.inputs[1:] or layer.width % 16:
        return window, None
    if query.attributes.get("interleaved", 0) != key.attributes.get("interleaved", 0):
        return window, None
    tables = probes.tables(*query.inputs[1:])
    return window, tables if tables and tables[0].shape[1] % 8 == 0 else None


def _rotation(value: Value | None, layer: Layer) -> Node | None:
    """The RotaryEmbedding that makes it, if that works on the layer's own heads."""
    node = value and value.producer
    if node is None or node.op_type != "RotaryEmbedding" or node.domain:
        return None
    shape, heads = node.output.shape or (), node.attributes.get("num_heads", 0)
    return node if len(shape) == 4 or shape[-1:] == (heads * layer.width,) else None


class _Writer:
    def __init__(self, graph: Graph, decoder: Decoder) -> None:
        self.graph, self.emit = graph, (emit := Emitter.on(graph))
        self._logits, self._tokens = graph.values[decoder.logits], graph.values[decoder.tokens]
        self._tables: dict[int, list[Value]] = {}
        batch, model = self._tokens.dims[0], graph.model
        like = graph.values[decoder.mask or decoder.positions or decoder.tokens]
        type_ = TensorType(like.dtype, (batch, interface.read_size(model, _WIDTH)))
        mask = like if decoder.mask else graph.add_input(Value(MASK, type_))
        interface.set_input_type(mask, type_)
        for past in (graph.values[name] for layer in decoder.layers for name in layer.pasts):
            interface.free_size(graph, past, 2, _CAPACITY)
        self._last = emit("Sub", emit("ReduceSum", mask, [1], keepdims=0), 1)
        self._total = emit("Gather", emit("Shape", mask), 1)
        self._lengths = [emit.cast(x, DataType.DT_INT32) for x in (self._last, self._total)]

    def attention(
        self, layer: Layer, window: int, tables: tuple[Array, ...] | None
    ) -> dict[Value, Value]:
        """Puts a GroupQueryAttention in the layer's place. Gives the new present for each old."""
        node, emit, space = layer.node, self.emit, self.emit.space
        given = [value for value in node.inputs[:3] if value is not None]
        settings = {
            key: node.attributes[key] for key in ("scale", "softcap") & node.attributes.keys()
        }
        settings |= {"num_heads": layer.heads, "kv_num_heads": layer.kv_heads}
        settings |= {"local_window_size": window} if window > 0 else {}
        if tables:
            rotations = [value.producer for value in given[:2] if value.producer]
            given[:2] = filter(None, (rotation.inputs[0] for rotation in rotations))
            interleaved = rotations[0].attributes.get("interleaved", 0)
            settings |= {"do_rotary": 1, "rotary_interleaved": interleaved}
            if id(tables) not in self._tables:
                self._tables[id(tables)] = [space.add_constant(ArrayTensor(x)) for x in tables]
        if is_split := len(given[0].dims) == 4:
            given = [emit("Reshape", emit("Transpose", x, perm=_SWAP), [0, 0, -1]) for x in given]
        inputs = [*_packed(given), *node.inputs[PAST_SLOTS], *self._lengths]
        inputs += self._tables.get(id(tables), [])
        operator = space.operator(MICROSOFT, "GroupQueryAttention")
        y, *presents = filter(None, space.add_node(operator, inputs, settings, 3).outputs)
        if is_split:
            y = emit("Transpose", emit("Reshape", y, [0, 0, layer.heads, layer.width]), perm=_SWAP)
        old, *old_presents = filter(None, node.outputs)
        replace_values(self.graph, [(old, y)])
        return dict(zip(old_presents, presents, strict=True))

    def keep_last_token(self) -> None:
        """Picks each row's last real token as early as all that follows treats tokens alone."""
        emit, logits = self.emit, self._logits
        region = _token_region(self.graph, logits)
        # After a padded prompt the mask has gaps, but a step then has only one token.
        count = emit("Gather", emit("Shape", self._tokens), 1)
        last = emit(
            "Sub", emit.cast(self._last, DataType.DT_INT64), emit("Sub", self._total, count)
        )
        index = emit("Unsqueeze", emit("Max", last, np.int64(0)), [1, 2])
        picked: dict[Value, Value] = {}
        for node, slots in region.items():
            if node.op_type == "Reshape":
                shape = ArrayTensor(np.array([0, 0, *node.output.dims[2:]], np.int64))
                node.set_input(1, emit.space.add_constant(shape))
                node.set_attributes({}, "Reshape")  # without allowzero
            for slot in slots:
                if (value := node.inputs[slot]) and value.producer not in region:
                    if value not in picked:
                        picked[value] = emit("GatherND", value, index, batch_dims=1)
                    node.set_input(slot, picked[value])
        if not region:
            replace_values(self.graph, [(logits, emit("GatherND", logits, index, batch_dims=1))])


def _packed(parts: list[Value]) -> list[Value | None]:
    """The operator takes queries, keys and values in one piece too."""
    split = parts[0].producer
    if split is None or split.op_type != "Split" or list(split.outputs) != parts:
        return list(parts)
    return [split.inputs[0], None, None] if split.attributes.get("axis") in (2, -1) else list(parts)


def _token_region(graph: Graph, logits: Value) -> dict[Node, list[int]]:
    """The last nodes, which serve only the logits, each with its `token_slots`."""
    region: dict[Node, list[int]] = {}
    for node in reversed(list(graph.nodes)):
        made = list(filter(None, node.outputs))
        is_read_here = all(slot in region.get(user, ()) for v in made for user, slot in v.uses)
        if is_read_here and all(value is logits or not value.is_output for value in made):
            with suppress(UnknownRank):
                if slots := token_slots(node, logits.dims[:2]):
                    region[node] = slots
    return region


def _refuse_other_readers(graph: Graph, cache: list[Value]) -> None:
    """A buffer holds more than a row's past, and a batch's mask is wider than that too."""
    for value in cache:
        for user in value.users:
            if user.op_type not in ("Shape", "GroupQueryAttention"):
                raise Refusal(f"the {user.label} reads the cache, which only attention may")
    for value in graph.values.values():
        sizes = [size for size in value.content or () if isinstance(size, Dim)]
        if any(symbol.name in _LENGTHS for size in sizes for symbol in symbols_of(size)):
            for user in value.users:
                is_size = all(made and made.content for made in user.outputs)
                if not is_size and user.op_type != "GroupQueryAttention":
                    raise Refusal(
                        f"the {user.label} needs the length of the past, which a shared buffer "
                        "does not tell; export the model with position_ids as an input"
                    )
