"""The folder that onnxruntime-genai loads."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from graphwright._errors import GraphError, Refusal
from graphwright._ir import DataType, Model
from graphwright._ir.copies import copy_model
from graphwright._passes.shipping.checkpoints import copy_tokenizer, read_json
from graphwright._passes.shipping.decoder import Decoder, find_decoder
from graphwright._passes.shipping.genai_graph import MASK, adapt_graph
from graphwright._runtime.runner import Feeds, Results
from graphwright._runtime.trials import trials
from graphwright._serde.saving import save_model


class Genai:
    """For a model that is optimized at opset 23 or later. Raises if that does not fit."""

    def __init__(self, model: Model, checkpoint: Path | None, to: str | None = None) -> None:
        self._decoder = decoder = find_decoder(model)
        is_float32 = model.graph.values[decoder.layers[0].pasts[0]].dtype is DataType.DT_FLOAT
        if to is not None and not (is_float32 and to in ("int8", "int4")):
            raise GraphError(
                f"{to} would put Casts around this model's cache, which could then not be shared.",
                hint="for onnxruntime-genai, a float32 export goes to int8 or int4.",
            )
        if checkpoint is None or not (checkpoint / "tokenizer.json").is_file():
            raise GraphError(
                "onnxruntime-genai needs a checkpoint with config.json and tokenizer.json.",
                hint="give the model's Hugging Face folder as the checkpoint.",
            )
        self._checkpoint, self._settings = checkpoint, _settings(checkpoint, decoder.vocabulary)
        self.adapt(trial := copy_model(model))
        self._inputs = [value.name for value in trial.graph.inputs]

    def adapt(self, model: Model) -> None:
        """Gives it a shared buffer, the last token's logits and the cache's usual names."""
        try:
            with trials(), model.journal.transaction():
                _check_interface(model, decoder := find_decoder(model))
                adapt_graph(model, decoder, self._settings["context_length"])
        except Refusal as reason:
            raise GraphError(f"The model does not fit onnxruntime-genai: {reason}.") from None

    def rows(self, feeds: Feeds) -> list[Results]:
        """Feeds for the source as genai means them: each row alone, without its padding."""
        decoder, rows = self._decoder, []
        pasts = [name for layer in decoder.layers for name in layer.pasts]
        tokens, past = feeds[decoder.tokens], feeds[pasts[0]].shape[2]
        for row, ids in enumerate(tokens):
            is_real = np.ones(past + len(ids), bool)
            if decoder.mask:
                given = feeds[decoder.mask][row, : len(is_real)]
                is_real[: len(given)] = given
            if not is_real[past:].any():
                continue
            cache = {name: feeds[name][row : row + 1, :, is_real[:past]] for name in pasts}
            rows.append(decoder.feeds(ids[is_real[past:]], is_real[:past].sum()) | cache)
        return rows

    def feeds(self, row: Feeds) -> Results:
        """For the adapted model, from one of `rows`."""
        decoder = self._decoder
        tokens, past = row[decoder.tokens], row[decoder.layers[0].pasts[0]]
        dtype = row[decoder.positions or decoder.tokens].dtype
        mask = np.ones((1, past.shape[2] + tokens.shape[1]), dtype)
        names = decoder.cache_names()
        offered = {MASK: mask} | {names.get(name, name): array for name, array in row.items()}
        return {name: offered[name] for name in self._inputs}

    def write(self, model: Model, folder: Path, _out: Path) -> None:
        save_model(model, folder / "model.onnx", None, None, all_types=False)
        decoder, layer = self._decoder, self._decoder.layers[0]
        inputs = {"input_ids": decoder.tokens, "attention_mask": decoder.mask or MASK}
        inputs |= {"position_ids": decoder.positions} if decoder.positions else {}
        outputs = {"logits": decoder.logits}
        for kind in ("key", "value"):
            inputs[f"past_{kind}_names"] = f"past_key_values.%d.{kind}"
            outputs[f"present_{kind}_names"] = f"present.%d.{kind}"
        described = {
            "filename": "model.onnx",
            "head_size": layer.width,
            "hidden_size": layer.heads * layer.width,
            "num_attention_heads": layer.heads,
            "num_key_value_heads": layer.kv_heads,
            "num_hidden_layers": len(decoder.layers),
            "inputs": inputs,
            "outputs": outputs,
        }
        search = {"max_length": self._settings["context_length"], "past_present_share_buffer": True}
        settings = {"type": "decoder", **self._settings, "decoder": described}
        text = json.dumps({"model": settings, "search": search}, indent=2)
        (folder / "genai_config.json").write_text(text + "\n")
        copy_tokenizer(self._checkpoint, folder)
        # Old checkpoints name no class, and genai cannot read their tokenizers without one.
        if "tokenizer_class" not in (stated := read_json(file := folder / "tokenizer_config.json")):
            file.write_text(json.dumps(stated | {"tokenizer_class": "PreTrainedTokenizerFast"}))


def _settings(checkpoint: Path, vocabulary: int) -> dict[str, Any]:
    """What the graph cannot tell."""
    stated = read_json(checkpoint / "config.json") | read_json(
        checkpoint / "generation_config.json"
    )
    if stated.get("vocab_size", vocabulary) != vocabulary:
        raise GraphError(
            f"{checkpoint} is for {stated['vocab_size']} tokens, but the model has {vocabulary}."
        )
    context, end = (
        stated.get("max_position_embeddings") or stated.get("n_positions"),
        stated.get("eos_token_id"),
    )
    if not isinstance(context, int) or context < 1 or end in (None, []):
        raise GraphError(
            f"{checkpoint / 'config.json'} must give eos_token_id, and max_position_embeddings or "
            "n_positions."
        )
    first = end[0] if isinstance(end, list) else end
    ids = {key: stated.get(key) for key in ("bos_token_id", "pad_token_id")}
    ids = {key: first if given is None else given for key, given in ids.items()}
    return {"vocab_size": vocabulary, "context_length": context, "eos_token_id": end, **ids}


def _check_interface(model: Model, decoder: Decoder) -> None:
    values, layers = model.graph.values, decoder.layers
    known = {decoder.logits, *decoder.cache_names()}
    if others := [value.name for value in model.graph.outputs if value.name not in known]:
        raise Refusal(f"its output {others[0]!r} is neither the logits nor the cache")
    if len({(layer.kv_heads, layer.width) for layer in layers}) > 1:
        raise Refusal("its layers' caches differ in size")
    for name, axis in ((decoder.tokens, 1), (decoder.logits, 1), (layers[0].pasts[0], 2)):
        if isinstance(values[name].dims[axis], int):
            raise Refusal(f"{name!r} is {values[name].type}, but its length must be free")
    types = {values[name].dtype for name in (decoder.mask, decoder.positions) if name}
    if len(types) > 1 or not types <= {DataType.DT_INT32, DataType.DT_INT64}:
        raise Refusal("its mask and positions must both be int32, or both int64")
