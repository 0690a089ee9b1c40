"""Holders that share their elements, as arrays share memory, and what a write does to them.

A write adds no node for the other holders. Each works out its new value when it is next read.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any
from weakref import ref

import numpy as np

from graphwright._dims import equal, upper
from graphwright._eager.handle import Handle, require_open
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.workspace import Workspace
from graphwright._errors import GraphError, OperandTypeError, ShapeError
from graphwright._ir import Graph, Value

if TYPE_CHECKING:
    from graphwright._eager.holder import TensorHolder


class Memory:
    """Its `holders` include those that share it only for some layouts, which have their own."""

    __slots__ = ("before", "graph", "holders", "written")

    def __init__(self, graph: Graph | None, holders: list[ref[TensorHolder]]) -> None:
        self.graph, self.holders = graph, holders
        self.written: Link | None = None
        # For each link above the last one written: the next on the way, and its own earlier value.
        self.before: dict[Link, tuple[Link, Value]] = {}


class Link:
    """A holder's part of a memory: all of it, or `read(emit, parent's value, *args)`."""

    __slots__ = ("args", "home", "is_read_only", "key", "memory", "parent", "read", "seen", "value")
    read: Callable[..., Value]
    args: Sequence[Any]
    home: Graph  # of a view whose nodes are yet to be added
    key: object  # of a view that indexing has made

    def __init__(self, memory: Memory, value: Value, parent: Link | None = None) -> None:
        self.memory, self.value, self.parent = memory, value, parent
        self.seen = memory.before  # `value` is current until a write makes another
        self.is_read_only: bool = parent is not None and parent.is_read_only


def link_of(holder: TensorHolder) -> Link:
    link: Link | None = getattr(holder, "_link", None)
    if link is None:
        link = holder._link = Link(Memory(holder._home, [ref(holder)]), holder._value)
    link.value = holder._value  # a comparison's is made anew after a body
    return link


def is_scalar(holder: Handle) -> bool:
    """Whether NumPy would have a scalar, which has no memory, and not an array without axes."""
    shape = holder.shape if holder._is_deferred else holder._value.shape
    return shape == () and not hasattr(holder, "_link")


def as_array(holder: TensorHolder) -> TensorHolder:
    """Marks it as no scalar."""
    if holder._value.shape == ():
        link_of(holder)
    return holder


def make_view(
    view: TensorHolder, base: TensorHolder, read: Callable[..., Value], *arguments: Any
) -> None:
    if not is_scalar(base):
        parent = link_of(base)
        link = view._link = Link(parent.memory, view._value, parent)
        link.read, link.args = read, arguments
        link.memory.holders.append(ref(view))


def make_suspect(holder: TensorHolder, other: Link) -> None:
    """For what may be a view or a copy. Neither can be written to while both are in use."""
    holders = other.memory.holders
    holder._link = Link(Memory(holder._home, holders), holder._value)
    holders.append(ref(holder))


def sharers(holder: TensorHolder) -> list[TensorHolder]:
    """The holders still in use that may share its elements, itself among them."""
    return [x for each in link_of(holder).memory.holders if (x := each()) is not None]


def is_just_written(view: Any, base: Any, key: object) -> bool:
    """For the last step of `x[key] += y`, which assigns to `x[key]` what is there already."""
    link = getattr(view, "_link", None)
    is_last = link is not None and link is link.memory.written and hasattr(link, "key")
    return is_last and view._link.key is key and view._link.parent is getattr(base, "_link", None)


def store(space: Workspace, target: Any, value: Value) -> None:
    """Writes to all of the target, by the rule of NumPy's `out`. Call it in a transaction."""
    if not hasattr(target, "_stand_for"):
        raise TypeError(
            "An array cannot take in a holder: for `a += x`, write `a = a + x`. "
            "np.asarray(a, like=x) makes a holder of it."
        )
    if (old := target._value).shape == () and is_scalar(target):
        raise TypeError(f"{old} is a scalar, which cannot be written to, as in NumPy.")
    is_alone = not target._is_deferred and not hasattr(target, "_link")
    if is_alone and old.graph is value.graph is space.graph and old.type is value.type:  # as usual
        set_weakly(target, "_value", value)
        return
    link, holders = link_of(target), sharers(target)
    memory, journal = link.memory, space.model.journal
    _require_writable(space, link, holders)
    value = _fitted(Emitter(space), value, link.value)
    if len(holders) == 1:
        target._stand_for(value)
        set_weakly(target, "_link", Link(Memory(memory.graph, [ref(target)]), value))
        return
    before, child = {}, link
    while (parent := child.parent) is not None:
        earlier = memory.before.get(parent)  # still serves, if the same part is written again
        is_again = earlier and earlier[0] is child
        before[parent] = memory.before[parent] if is_again else (child, current(space, parent))
        child = parent
    journal.set(memory, "before", before)
    journal.set(memory, "written", link)
    journal.set(link, "seen", before)
    journal.set(link, "value", value)
    for holder in holders:
        holder._stand_for(None)


def _require_writable(space: Workspace, link: Link, holders: list[TensorHolder]) -> None:
    name = link.value.name
    if link.is_read_only:
        raise GraphError(f"{name!r} is a read-only view, as in NumPy.", hint="write to x.copy().")
    if link.memory.graph is not space.graph and not space.is_for_rules:
        raise GraphError(
            f"A branch, a loop's body or a function cannot assign to {name!r}, which is from "
            "outside it.",
            hint="assign to x.copy(), and return that.",
        )
    if other := next((x._link for x in holders if x._link.memory is not link.memory), None):
        raise GraphError(
            f"{name!r} cannot be written to: whether {other.value.name!r} would change too depends "
            "on how NumPy lays them out in memory.",
            hint="write to x.copy(), or write `x = x + y` for `x += y`.",
        )


def _fitted(emit: Emitter, new: Value, old: Value) -> Value:
    if new.shape is not None and old.shape is not None and new.shape != old.shape:
        pairs = zip(old.shape, new.shape, strict=False)
        grows = any(equal(a, b) is False or (a == 1 and upper(b) > 1) for a, b in pairs)
        if grows or len(old.shape) != len(new.shape):
            raise ShapeError(
                f"A result of shape {new.shape} cannot be stored in {old}.",
                hint="`x = x + y` gives a new holder, where `x += y` keeps the shape.",
            )
    if not old.dtype or not new.dtype or new.dtype is old.dtype:
        return new
    if not np.can_cast(new.dtype.numpy, old.dtype.numpy, "same_kind"):
        raise OperandTypeError(
            f"A result of {new.dtype.label} cannot be stored in {old}.",
            hint="`x = x / y` gives a new holder, where `x /= y` keeps the element type.",
        )
    return emit.cast(new, old.dtype)


def current(space: Workspace, link: Link) -> Value:
    """Made anew after a write, and after the end of a body in which it was last made."""
    memory, value = link.memory, link.value
    is_derived = link in memory.before or (link.parent is not None and link is not memory.written)
    is_visible = value.graph is not None and space.graph.sees(value.graph)
    if not is_derived or (link.seen is memory.before and is_visible):
        return value
    from graphwright._eager.numpy.functions.assignment import written_back  # loads the functions

    space = reading_space(space)
    with space.transaction() as journal:
        if link in memory.before:
            child, old = memory.before[link]
            value = written_back(Emitter(space), child, old, current(space, child))
        else:
            assert link.parent is not None
            value = link.read(Emitter(space), current(space, link.parent), *link.args)
        journal.set(link, "seen", memory.before)
        journal.set(link, "value", value)
    return value


def reading_space(space: Workspace) -> Workspace:
    """Where a deferred holder adds its nodes."""
    require_open(space)
    # While a node in a body is edited, only the body's own workspace keeps the order.
    is_moved = space.graph.owner is not None and not space.is_for_rules
    return space.of(space.graph) if is_moved else space


def set_weakly(holder: TensorHolder, field: str, new: object) -> None:
    """A journal that kept the holder would make it seem to be still in use."""
    holder._space.model.journal.record(_restore, ref(holder), field, getattr(holder, field))
    setattr(holder, field, new)


def _restore(holder: ref[TensorHolder], field: str, old: object) -> None:
    if (alive := holder()) is not None:
        setattr(alive, field, old)
