from pathlib import Path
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
    read_sizes,
)

TargetOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help="A runtime: onnxruntime, onnxruntime-1.15, opencv, openvino, tract, or a TOML file.",
    ),
]


@app.command()
def lower(
    model: ModelPath,
    output: OutputPath,
    target: TargetOption = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Operators or domains to do without, or int64."),
    ] = None,
    most: Annotated[
        list[str] | None,
        typer.Option("--max", metavar="NAME=SIZE", help="A size's bound, which helps narrowing."),
    ] = None,
    verify: Verify = None,
    feed: FeedOptions = None,
    dim: DimOptions = None,
) -> None:
    """Rewrite what a runtime lacks into what it has, or list every node that stands in the way."""
    from graphwright._dims import lower as least
    from graphwright._files import require_other_file

    if target is not None:
        require_other_file(output, [Path(target)])
    builder = gw.load(model)
    for name, size in read_sizes(most).items():
        known = builder._model.symbols.get(name)
        builder.declare_dim(name, min=0 if known is None else max(0, int(least(known))), max=size)
    names = [name for option in without or () for name in option.replace(",", " ").split()]
    with progress_bar("Lowering") as progress:
        options = checks(verify, feed, dim)
        report = builder.lower(without=names, target=target, progress=progress, **options)
    builder.save(output, annotate=False, all_types=False)
    typer.echo(report)
