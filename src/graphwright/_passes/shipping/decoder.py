"""What the inputs and outputs of a language model with a cache are for, told from its graph."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from graphwright._errors import GraphError
from graphwright._ir import DataType, Graph, Model, Node, Value
from graphwright._runtime.runner import Results
from graphwright._runtime.trials import TrialRunner, trials
from graphwright._verify.measures import agreement
from graphwright._verify.sources import Sources

MASK_SLOT, PAST_SLOTS = 3, slice(4, 6)  # of Attention
_TEXTS, _TOKENS, _TEMPERATURE = 24, 48, 0.8


@dataclass(frozen=True)
class Layer:
    """An Attention, and the names of its keys and its values as inputs and as outputs."""

    node: Node
    pasts: tuple[str, ...]
    presents: tuple[str, ...]
    heads: int
    kv_heads: int
    width: int  # of a head


@dataclass(frozen=True)
class Decoder:
    tokens: str
    mask: str | None
    positions: str | None
    logits: str
    vocabulary: int
    layers: list[Layer]
    dtypes: dict[str, DataType]  # of the inputs

    def cache_names(self) -> dict[str, str]:
        """For each input and output of the cache, its name by Hugging Face's convention."""
        return {
            name: f"{stem}.{number}.{kind}"
            for number, layer in enumerate(self.layers)
            for stem, names in (("past_key_values", layer.pasts), ("present", layer.presents))
            for kind, name in zip(("key", "value"), names, strict=True)
        }

    def feeds(self, tokens: ArrayLike, past: int = 0) -> Results:
        """A row, or several, without padding and after a cache of so many zeros."""
        batch, count = np.atleast_2d(tokens).shape
        rows = {
            self.tokens: np.atleast_2d(tokens),
            self.mask: np.ones((batch, past + count)),
            self.positions: np.tile(np.arange(past, past + count), (batch, 1)),
        }
        feeds = {name: x.astype(self.dtypes[name].numpy) for name, x in rows.items() if name}
        for layer in self.layers:
            shape = batch, layer.kv_heads, past, layer.width
            feeds |= {name: np.zeros(shape, self.dtypes[name].numpy) for name in layer.pasts}
        return feeds

    def divergence(self, expected: Results, found: Results, feed: Results) -> float:
        """A metric: the mean KL divergence of the next token, after each real one."""
        p, q = expected[self.logits], found[self.logits]
        past, count = feed[self.layers[0].pasts[0]].shape[2], feed[self.tokens].shape[1]
        if self.mask and (mask := feed[self.mask] != 0).shape[1] == past + count:
            p, q = (x[mask[:, -x.shape[1] :]] for x in (p, q))
        if not np.isfinite(q[np.isfinite(p)]).all():
            return np.inf
        return agreement(p, q)[1] if p.size else 0.0


def sampled_feeds(model: Model, decoder: Decoder) -> list[Results]:
    """Texts that the model writes itself. On random tokens and caches it works quite otherwise."""
    rng, batch = np.random.default_rng(0), model.graph.values[decoder.tokens].dims[0]
    rows = batch if isinstance(batch, int) else _TEXTS  # together, they read the weights once
    texts = rng.integers(decoder.vocabulary, size=(-(-_TEXTS // rows), rows, _TOKENS))
    with trials():
        runner = TrialRunner(model, optimize=True)
        for text in texts:
            cache: Results = {}
            for past in range(_TOKENS - 1):
                found = runner.run(decoder.feeds(text[:, past, None], past) | cache)
                for layer in decoder.layers:
                    cache |= zip(layer.pasts, map(found.get, layer.presents), strict=True)
                scores = found[decoder.logits][:, -1] / _TEMPERATURE
                text[:, past + 1] = np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)
    return [decoder.feeds(x) for x in (texts if isinstance(batch, int) else texts[0])]


def find_decoder(model: Model) -> Decoder:
    """Of a model that is optimized at opset 23 or later. Names count for nothing."""
    graph, sources = model.graph, Sources(model)
    layers = [layer for node in graph.nodes if (layer := _layer(graph, node))]
    if not layers:
        raise _no_decoder(
            "no Attention takes its past keys and values from inputs and gives them as outputs",
            hint="export it with its cache. The report of `optimize --opset 23` says why an "
            "attention was not fused.",
        )
    cache = {name for layer in layers for name in (*layer.pasts, *layer.presents)}
    scored = [v for v in graph.outputs if v.name not in cache and len(v.shape or ()) == 3]
    if len(scored) != 1 or not isinstance(vocabulary := scored[0].dims[2], int):
        raise _no_decoder("it must have one output of [batch, tokens, a fixed vocabulary]")

    others = [v for v in graph.inputs if v.name not in cache and v not in graph.initializers]
    masking = sources.of(filter(None, (layer.node.input(MASK_SLOT) for layer in layers)))
    embedded = sources.of(
        indices
        for node in graph.nodes
        if node.op_type == "Gather" and (table := node.inputs[0]) and (indices := node.inputs[1])
        if (table.shape or ())[:1] == (vocabulary,)
    )
    roles: dict[str, str] = {}
    for value in others:
        name = value.name
        role = "tokens" if name in embedded else "mask" if name in masking else "positions"
        is_float = value.dtype.numpy.kind == "f" and role != "mask"
        if len(value.shape or ()) != 2 or is_float:
            raise _no_decoder(f"its input {name!r}, {value.type}, is no tokens, mask or positions")
        if roles.setdefault(role, name) != name:
            raise _no_decoder(f"both {roles[role]!r} and {name!r} could be its {role}")
    if "tokens" not in roles:
        raise _no_decoder(f"no input is looked up in a table of {vocabulary} tokens")
    names = roles["tokens"], roles.get("mask"), roles.get("positions"), scored[0].name
    return Decoder(*names, vocabulary, layers, {v.name: v.dtype for v in graph.inputs})


def _layer(graph: Graph, node: Node) -> Layer | None:
    if node.op_type != "Attention" or node.domain:
        return None
    pasts = [value for value in node.inputs[PAST_SLOTS] if value and value in graph.inputs]
    presents = [value for value in node.outputs[1:3] if value and value.is_output]
    if len(pasts) != 2 or len(presents) != 2 or (query := node.inputs[0]) is None:
        return None
    heads = node.attributes.get("q_num_heads") or _fixed(query, 1)
    key, value = ((_fixed(past, 1), _fixed(past, 3)) for past in pasts)
    if key != value:
        raise _no_decoder(f"the keys and values of the {node.label} differ in size")
    return Layer(node, tuple(v.name for v in pasts), tuple(v.name for v in presents), heads, *key)


def _fixed(value: Value, axis: int) -> int:
    if len(value.shape or ()) != 4 or not isinstance(size := value.dims[axis], int):
        raise _no_decoder(
            f"{value.name!r} is {value.type}, without a fixed number or size of heads"
        )
    return size


def _no_decoder(reason: str, hint: str = "") -> GraphError:
    return GraphError(f"The model is not a decoder with a cache: {reason}.", hint=hint)
