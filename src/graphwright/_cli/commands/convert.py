from typing import Annotated

import typer

import graphwright as gw
from graphwright._cli.app import (
    DimOptions,
    FeedOptions,
    ModelPath,
    OutputPath,
    Verify,
    app,
    checks,
    progress_bar,
)


@app.command()
def convert(
    model: ModelPath,
    output: OutputPath,
    to: Annotated[str, typer.Option(metavar="TYPE", help="float16, bfloat16, int8 or int4.")],
    feed: FeedOptions = None,
    tolerance: Annotated[
        float | None, typer.Option(min=0, help="The relative L2 error allowed at each output.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A node, operator or weight that stays as it is."),
    ] = None,
    keep_io: Annotated[
        bool, typer.Option("--keep-io/--no-keep-io", help="Leave inputs and outputs as they are.")
    ] = True,
    weights_only: Annotated[
        bool, typer.Option("--weights-only", help="Store weights in 16 bits, but compute in 32.")
    ] = False,
    verify: Verify = True,
    dim: DimOptions = None,
) -> None:
    """Write a model of lower precision, keeping the nodes that the tolerance needs."""
    from graphwright._passes.precision.catalogue import find_scheme

    find_scheme(to)
    builder = gw.load(model)
    with progress_bar("Trials") as progress:
        report = builder.convert_precision(
            to,
            tolerance=tolerance,
            keep=keep or (),
            keep_io=keep_io,
            weights_only=weights_only,
            progress=progress,
            **checks(verify, feed, dim),
        )
    builder.save(output, annotate=False, all_types=False)
    typer.echo(report)
