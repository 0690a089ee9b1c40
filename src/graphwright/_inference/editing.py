"""An edit: changes through the IR's primitives, then retyping, then a verdict."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from graphwright._errors import GraphError, UnknownOperatorError
from graphwright._inference.explain import explain
from graphwright._inference.formats import result_format
from graphwright._inference.graphs import infer_model
from graphwright._inference.operators import operator_of
from graphwright._inference.retyping import follow_formats, retype
from graphwright._ir import Model, Node
from graphwright._ir.edits import Edit, Transaction
from graphwright._ir.interrupts import WholeSteps
from graphwright._ir.nodes import caller, location_of
from graphwright._ir.order import running_key


@contextmanager
def editing(
    model: Model,
    action: str,
    *,
    whole: bool = False,
    keeps_meaning: bool = False,
    tolerant: bool = False,
) -> Iterator[None]:
    """All of the block or none of it. `action` is for messages: "replace 'x'".

    A node that has become faulty refuses the edit, unless it is `tolerant`; in a user's transaction
    it has until the end of that. `whole` is for a change that the primitives do not see, such as
    one of a symbol. With `keeps_meaning`, which infers the model whole, declared types all stay.
    """
    require_editable(model, action)
    assert model.edit is None
    transaction = model.transaction
    with WholeSteps(), model.journal.transaction():
        model.edit = edit = Edit(transaction, keeps_meaning)
        model.edits += 1
        try:
            yield
            if model.examples is not None and not (whole or keeps_meaning):
                model.examples.follow(edit)
            if keeps_meaning:
                forget_first_states(model)
                for function in model.functions.values():
                    model.journal.set(function, "operator", None)
                infer_model(model)
                suspects = []
            else:
                retype(model, edit, whole)
                suspects = follow_formats(edit)
        finally:
            model.edit = None
        suspects += [node for node, was_faulty in edit.was_faulty.items() if not was_faulty]
        if tolerant or not suspects:
            return
        if transaction is None:
            _judge(dict.fromkeys(suspects, action))
        else:
            place = location_of(caller(1))
            for node in suspects:
                model.journal.put(transaction.conflicts, node, f"{action}, at {place}")


@contextmanager
def transaction(model: Model) -> Iterator[None]:
    """The user's: any exception undoes it all, and so does a conflict that is left at its end."""
    require_editable(model, "open a transaction")
    outer = model.transaction
    with WholeSteps(), model.journal.transaction():
        model.transaction = own = Transaction({} if outer is None else outer.before)
        try:
            yield
            _judge(own.conflicts)
        finally:
            model.transaction = outer


def require_editable(model: Model, action: str) -> None:
    if model.is_rewriting:
        # Not a `GraphError`, which the engine would take for a reason to pass the match over.
        raise RuntimeError(
            f"Cannot {action} while rules are running: a rule returns its replacement."
        )


def forget_first_states(model: Model) -> None:
    """After a pass that has rewritten declarations itself, the earlier ones must not come back."""
    if model.transaction is not None:
        model.journal.keep(model.transaction.before).clear()


def _judge(suspects: dict[Node, str]) -> None:
    running = (node for node in suspects if node.graph and node.graph.may_run)
    for node in sorted(running, key=running_key):
        if (error := _fault_of(node)) is not None:
            place = f" ({node.location})" if node.location else ""
            refusal = f"The {node.label}{place} cannot take this edit ({suspects[node]})"
            raise type(error)(f"{refusal}: {error.message}", hint=error.hint)


def _fault_of(node: Node) -> GraphError | None:
    assert node.graph is not None
    if (error := node.graph.faults.get(node)) is not None:
        return None if node.domain and type(error) is UnknownOperatorError else error
    try:
        if not node.domain:
            result_format(node.op_type, node.inputs, node.attributes)
    except GraphError as misfit:
        return explain(misfit, operator_of(node), node.inputs)
    return None
