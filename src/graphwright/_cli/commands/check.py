import typer

from graphwright._cli.app import ModelPath, app, complain
from graphwright._errors import printable


@app.command()
def check(model: ModelPath) -> None:
    """List every fault of a model, with its node. The exit status is 1 if there is any."""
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
        typer.echo(printable(f"{model}: {count} fault{'s' * (count > 1)}."))
    if faults or reader.defects:
        raise typer.Exit(1)
    if unchecked := unchecked_operators(reader.model):
        complain("warning", f"Not checked, for lack of a definition: {', '.join(unchecked)}.")
    nodes = sum(len(graph.nodes) for graph in reader.model.graphs())
    typer.echo(printable(f"{model}: no faults in {nodes:,} node{'s' * (nodes != 1)}."))
