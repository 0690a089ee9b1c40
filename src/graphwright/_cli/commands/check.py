from typing import TYPE_CHECKING

import typer

from graphwright._cli.app import ModelPath, app, complain
from graphwright._cli.commands.lower import TargetOption
from graphwright._errors import GraphError, counted, printable

if TYPE_CHECKING:
    from graphwright import GraphBuilder


@app.command()
def check(model: ModelPath, target: TargetOption = None) -> None:
    """List every fault of a model, and what a target lacks. The exit status is 1 if any."""
    from graphwright._builder.builder import builder_of
    from graphwright._serde.conformance import breaches
    from graphwright._serde.faults import find_faults, unchecked_operators
    from graphwright._serde.loading import about, read_file

    with about(model):
        reader = read_file(model)
        for defect in reader.defects:
            complain("error", f"{model}: {defect.message}")
        faults = [fault.message for fault in find_faults(reader)]
    faults += breaches(reader.model)
    for fault in faults:
        typer.echo("\n".join(map(printable, fault.split("\n"))))
    if faults:
        count = len(faults) + len(reader.defects)
        typer.echo(printable(f"{model}: {counted(count, 'fault')}."))
    if faults or reader.defects:
        raise typer.Exit(1)
    if unchecked := unchecked_operators(reader.model):
        complain("warning", f"Not checked, for lack of a definition: {', '.join(unchecked)}.")
    nodes = sum(len(graph.nodes) for graph in reader.model.graphs())
    typer.echo(printable(f"{model}: no faults in {counted(nodes, 'node')}."))
    builder = builder_of(reader.model)
    if target is not None:
        _check_target(builder, target)
    elif not unchecked and (lines := builder.check()):
        complain("warning", f"onnxruntime will not run it: {' '.join(' '.join(lines).split())}")


def _check_target(builder: "GraphBuilder", given: str) -> None:
    from graphwright._passes.targets import read_target

    if not (lines := builder.check(given)):
        typer.echo(printable(f"It needs nothing that {read_target(given).name} lacks."))
        return
    for line in lines:
        typer.echo(printable(line))
    try:
        builder.lower(target=given)
    except GraphError as error:
        typer.echo(f"`graphwright lower` would say:\n{error}")
    else:
        typer.echo("`graphwright lower` mends all of this.")
    raise typer.Exit(1)
