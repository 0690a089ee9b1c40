from typing import Annotated

import typer

from graphwright._cli.app import ModelPath, OutputPath, app


@app.command()
def convert(
    model: ModelPath,
    output: OutputPath,
    to: Annotated[str, typer.Option(metavar="TYPE", help="float16, bfloat16, int8 or int4.")],
    feed: Annotated[
        list[str] | None,
        typer.Option(
            "--feed",
            "--input",
            "-i",
            metavar="FILE",
            help="FILE.npz, or [NAME=]FILE.npy or .pb. Repeat it for more sets of feeds.",
        ),
    ] = None,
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
) -> None:
    """Write a model of lower precision, keeping the nodes that the tolerance needs."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    from graphwright._builder import load
    from graphwright._passes.precision.catalogue import find_scheme
    from graphwright._passes.precision.feed_sets import read_feed_sets

    find_scheme(to)
    builder = load(model)
    feeds = read_feed_sets(builder._graph, feed) if feed else None
    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Measuring", total=None)
        report = builder.convert_precision(
            to,
            feeds=feeds,
            tolerance=tolerance,
            keep=keep or (),
            keep_io=keep_io,
            weights_only=weights_only,
            progress=lambda done, total: bar.update(
                task, completed=done, total=total, description=f"Trial {done}"
            ),
        )
    builder.save(output, annotate=False, all_types=False)
    typer.echo(report)
