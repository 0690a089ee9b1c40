from pathlib import Path
from typing import Annotated

import typer

import graphwright as gw
from graphwright._cli.app import (
    DimOptions,
    FeedOptions,
    MetricFile,
    ModelPath,
    OutputPath,
    app,
    progress_bar,
    read_metric,
    read_sizes,
)


@app.command()
def ship(
    model: ModelPath,
    output: OutputPath,
    target: Annotated[
        str,
        typer.Option(help="onnxruntime, onnxruntime-genai, transformers.js, or one of `lower`."),
    ] = "onnxruntime",
    to: Annotated[
        str | None, typer.Option(metavar="TYPE", help="float16, bfloat16, int8 or int4.")
    ] = None,
    feed: FeedOptions = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The Hugging Face folder with the tokenizer."),
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(metavar="ERROR", help="For --to: the error allowed.")
    ] = None,
    metric: MetricFile = None,
    dim: DimOptions = None,
) -> None:
    """Write the fastest checked model for a runtime, or the folder that a front end loads."""
    with progress_bar("Shipping") as progress:
        report = gw.ship(
            model,
            output,
            target=target,
            to=to,
            feeds=feed or None,
            checkpoint=checkpoint,
            tolerance=tolerance,
            metric=read_metric(metric),
            sizes=read_sizes(dim),
            progress=progress,
        )
    typer.echo(report)
