"""The fields that do not change what a model computes. An argument left as None stays as it is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from onnx import ModelProto, TrainingInfoProto

from graphwright._builder.state import NodeLike, State
from graphwright._eager import TensorHolder
from graphwright._errors import GraphError
from graphwright._inference.editing import editing
from graphwright._ir.notes import Noted
from graphwright._serde.references import link_training

Metadata: TypeAlias = Mapping[str, str | None]  # None removes the key


class Descriptions(State):
    def describe_model(
        self,
        *,
        doc: str | None = None,
        metadata: Metadata | None = None,
        producer_name: str | None = None,
        producer_version: str | None = None,
        domain: str | None = None,
        model_version: int | None = None,
    ) -> None:
        """Sets the model's doc string, metadata and other fields. None leaves a field as it is.

        Metadata is merged with what is there, and None as a value removes its key.
        """
        fields = ModelProto(
            producer_name=producer_name,
            producer_version=producer_version,
            domain=domain,
            model_version=model_version,
        )
        _describe(self._model, doc, metadata)
        self._model.noted().extra += fields.SerializeToString()  # of two settings, the last counts

    def describe_graph(
        self, *, name: str | None = None, doc: str | None = None, metadata: Metadata | None = None
    ) -> None:
        """Sets the graph's name, doc string and metadata, as `describe_model` does the model's."""
        if name is not None and (not name or not isinstance(name, str)):
            raise GraphError(f"A name must be a string that is not empty, not {name!r}.")
        _describe(self._graph, doc, metadata)
        self._graph.journal.set(self._graph, "name", name or self._graph.name)

    def describe_node(
        self, node: NodeLike, *, doc: str | None = None, metadata: Metadata | None = None
    ) -> None:
        """Sets the doc string and metadata of a node: a `Node`, its name, or a value it makes."""
        _describe(self._node_of(node), doc, metadata)

    def describe_value(
        self, value: TensorHolder | str, *, doc: str | None = None, metadata: Metadata | None = None
    ) -> None:
        """Sets the doc string and metadata of a value, as `describe_model` does the model's."""
        _describe(self._value_of(value), doc, metadata)

    def set_quantization(
        self,
        value: TensorHolder | str,
        scale: TensorHolder | str,
        zero_point: TensorHolder | str | None = None,
    ) -> None:
        """Adds a quantization annotation, which follows renames. `optimize` keeps all three."""
        parameters = {"SCALE_TENSOR": self._value_of(scale)}
        if zero_point is not None:
            parameters["ZERO_POINT_TENSOR"] = self._value_of(zero_point)
        self._space.graph.annotate(self._value_of(value), parameters)

    def add_training_info(self, info: TrainingInfoProto) -> None:
        """Adds an entry of `training_info`, which follows renames.

        The initializers that it binds become variables: nothing relies on their values.
        """
        model = self._settled()
        renamed = [name for name, value in model.graph.trained.items() if value.name != name]
        if renamed:
            raise GraphError(
                f"{renamed[0]!r} has been renamed since the earlier training_info was given.",
                hint="add it to a copy().",
            )
        with editing(model, "add this training_info", whole=True, tolerant=True):
            model.noted().extra += ModelProto(training_info=[info]).SerializeToString()
            link_training(model.graph, [info])


def _describe(owner: Noted, doc: str | None, metadata: Metadata | None) -> None:
    entries = dict(metadata or {})
    for text in [doc, *entries.values(), *(0 if key is None else key for key in entries)]:
        if text is not None and not isinstance(text, str):
            raise TypeError(f"Doc strings and metadata are text, not {text!r:.80}.")
    if reserved := [key for key in entries if key.startswith("graphwright.")]:
        raise GraphError(f"The key {reserved[0]!r} is reserved, as are all in 'graphwright.'.")
    notes = owner.noted()
    notes.doc = notes.doc if doc is None else doc
    merged = {**notes.metadata, **entries}
    notes.metadata = {key: text for key, text in merged.items() if text is not None}
