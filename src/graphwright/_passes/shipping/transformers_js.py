"""The folder that transformers.js loads, which feeds and reads a model by fixed names."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from graphwright._dims import as_symbol
from graphwright._errors import GraphError
from graphwright._inference.editing import editing
from graphwright._ir import DataType, Graph, Model, Value
from graphwright._passes.edit import interface
from graphwright._passes.shipping.checkpoints import copy_tokenizer, read_json
from graphwright._passes.shipping.decoder import find_decoder
from graphwright._runtime.input_roles import role_of
from graphwright._runtime.runner import Feeds
from graphwright._serde.saving import save_model

_TOKENS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_FED = re.compile(
    "|".join(_TOKENS) + r"|pixel_(values|mask)|input_(values|features)|use_cache_branch"
    r"|num_logits_to_keep|past_key_values\.\d+\.(key|value)"
)
_READ = re.compile(r"\w*logits|last_hidden_state|\w+_embed(dings?|s)|pooler_output|pred_\w+")
_SETTINGS = ("generation_config.json", "preprocessor_config.json")
_IR_VERSION = 11  # it pins an older onnxruntime
_OWN, _EXTERNAL = "transformers.js_config", "use_external_data_format"
_DTYPES = {
    None: ("fp32", ""),
    "float16": ("fp16", "_fp16"),
    "int8": ("q8", "_quantized"),
    "int4": ("q4", "_q4"),
}


class TransformersJs:
    """For a model that is optimized at opset 23. Raises if that does not fit."""

    def __init__(self, model: Model, checkpoint: Path | None, to: str | None) -> None:
        if checkpoint is None or not (checkpoint / "config.json").is_file():
            raise _misfit("it needs the model's Hugging Face folder as the checkpoint")
        if to not in _DTYPES:
            raise _misfit(f"it has no {to}")
        self._checkpoint, self._config = checkpoint, read_json(checkpoint / "config.json")
        self._dtype, suffix = _DTYPES[to]
        self._file = f"model{suffix}.onnx"
        self._names = _names(model, self._config)
        for value in _fed(model.graph):
            name = self._names.get(value.name, value.name)
            if not _FED.fullmatch(name):
                raise _misfit(f"nothing would feed the input {name!r}, {value.type}")
            if name in _TOKENS and value.dtype is not DataType.DT_INT64:
                raise _misfit(f"{value.name!r} is {value.type}, but it is fed int64")
            length = (value.shape or ())[2 if name.startswith("past") else 1 :][:1]
            if name.startswith(("past", "input_ids")) and any(type(n) is int for n in length):
                raise _misfit(f"{value.name!r} is {value.type}, but its length must be free")

    def adapt(self, model: Model) -> None:
        """In the first, empty cache every symbol is taken as 0, except `batch_size`."""
        graph = model.graph
        with editing(model, "name the inputs and outputs for transformers.js"):
            interface.rename_values(graph, {graph.values[k]: v for k, v in self._names.items()})
            rows = (as_symbol(value.shape[0]) for value in _fed(graph) if value.shape)
            interface.replace_symbols(model, {s.name: "batch_size" for s in rows if s})

    def feeds(self, feeds: Feeds) -> Feeds:
        return {self._names.get(name, name): feed for name, feed in feeds.items()}

    def write(self, model: Model, folder: Path, out: Path) -> None:
        """The folder's files are to join those in `out`, which may be of other precisions."""
        (file := folder / "onnx" / self._file).parent.mkdir()
        save_model(model, file, None, None, False, _IR_VERSION, data := Path(f"{file}_data"))
        counts = read_json(out / "config.json").get(_OWN, {}).get(_EXTERNAL)
        counts = counts if isinstance(counts, dict) else {}  # of each model's data files
        own = {"dtype": self._dtype, _EXTERNAL: counts | {file.name: int(data.exists())}}
        text = json.dumps(self._config | {_OWN: own}, indent=2)
        (folder / "config.json").write_text(text + "\n")
        copy_tokenizer(self._checkpoint, folder, *_SETTINGS)


def _fed(graph: Graph) -> list[Value]:
    return [value for value in graph.inputs if value not in graph.initializers]


def _names(model: Model, config: dict[str, Any]) -> dict[str, str]:
    """New names, where the graph and the configuration tell what a value is for."""
    graph = model.graph
    pasts = [v for v in _fed(graph) if len(v.shape or ()) == 4 and v.name != "pixel_values"]
    is_named = all(_FED.fullmatch(value.name) for value in _fed(graph))
    presents = {value.name.replace("past_key_values", "present") for value in pasts}
    if len(pasts) > 1 and not (is_named and presents <= {v.name for v in graph.outputs}):
        found = find_decoder(model)
        roles = {found.tokens: "input_ids", found.logits: "logits"}
        roles |= {found.mask or "": "attention_mask", found.positions or "": "position_ids"}
        return {old: new for old, new in (roles | found.cache_names()).items() if old}
    names = {}
    for value in (value for value in _fed(graph) if not _FED.fullmatch(value.name)):
        role = role_of(value)
        if config.get("vocab_size") in role.rows:
            names[value.name] = "input_ids"
        elif config.get("type_vocab_size") in role.rows:
            names[value.name] = "token_type_ids"
        elif role.is_mask:
            names[value.name] = "attention_mask"
    if not any(_READ.fullmatch(value.name) for value in graph.outputs):
        shape = graph.outputs[0].shape or (None,)
        scored = config.get("vocab_size"), len(config.get("id2label", "01"))
        if shape[-1] in scored:
            names[graph.outputs[0].name] = "logits"
        elif len(shape) == 3:
            names[graph.outputs[0].name] = "last_hidden_state"
    return names


def _misfit(reason: str) -> GraphError:
    return GraphError(f"The model does not fit transformers.js: {reason}.")
