"""A node's device configurations name its operands, and so must follow renames and rewiring."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from onnx import DeviceConfigurationProto, ModelProto, NodeProto, ShardingSpecProto

from graphwright._ir import Node
from graphwright._ir.notes import Sharding

IR_WITH_DEVICES = 11


def read_sharding(proto: NodeProto, configurations: Mapping[str, bytes]) -> Sharding | None:
    """`configurations` are the model's, serialised."""
    if not proto.device_configurations:
        return None
    slots = {name: (True, slot) for slot, name in enumerate(proto.output)}
    for slot, name in enumerate(proto.input):
        slots.setdefault(name, (False, slot))
    return Sharding(
        tuple(slots.get(spec.tensor_name) if spec.tensor_name else None for spec in _specs(proto)),
        tuple(configurations.get(c.configuration_id) for c in proto.device_configurations),
    )


def _specs(proto: NodeProto) -> Iterator[ShardingSpecProto]:
    for configuration in proto.device_configurations:
        yield from configuration.sharding_spec


def write_sharding(node: Node, sharding: Sharding, proto: NodeProto) -> None:
    """A spec goes with its operand. One that named no operand on opening stays as it came."""
    slots = iter(sharding.slots)
    for configuration in proto.device_configurations:
        gone = []
        for index, spec in enumerate(configuration.sharding_spec):
            if (place := next(slots)) is not None:
                is_output, slot = place
                operands = node.outputs if is_output else node.inputs
                if slot < len(operands) and (value := operands[slot]) is not None:
                    spec.tensor_name = value.name
                else:
                    gone.append(index)
        for index in reversed(gone):
            del configuration.sharding_spec[index]


def add_configurations(model: ModelProto, sharded: list[tuple[Sharding, NodeProto]]) -> None:
    """Those of nodes that came from other models."""
    names = {c.SerializeToString(): c.name for c in model.configuration}
    for sharding, proto in sharded:
        for held, use in zip(sharding.configurations, proto.device_configurations, strict=True):
            if held is not None and held not in names:
                added = DeviceConfigurationProto.FromString(held)
                while added.name in names.values():
                    added.name = f"{added.name}_{len(names)}"
                model.configuration.append(added)
                names[held] = added.name
            if held is not None and use.configuration_id != names[held]:
                use.configuration_id = names[held]
