from typing import Annotated

import typer

import graphwright as gw
from graphwright._cli.app import (
    DimOptions,
    FeedOptions,
    MetricFile,
    ModelPath,
    OutputPath,
    Verify,
    app,
    checks,
    progress_bar,
    read_metric,
    read_pairs,
)


@app.command()
def convert(
    model: ModelPath,
    output: OutputPath,
    to: Annotated[str, typer.Option(metavar="TYPE", help="float16, bfloat16, int8 or int4.")],
    feed: FeedOptions = None,
    tolerance: Annotated[
        list[str] | None,
        typer.Option(metavar="[OUTPUT=]ERROR", help="The error allowed at each output, or at one."),
    ] = None,
    metric: MetricFile = None,
    activations: Annotated[
        str, typer.Option(metavar="KIND", help="For int8: dynamic, or static for calibrated pairs.")
    ] = "dynamic",
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A node, operator or weight that stays as it is."),
    ] = None,
    keep_io: Annotated[
        bool, typer.Option("--keep-io/--no-keep-io", help="Leave inputs and outputs as they are.")
    ] = True,
    weights_only: Annotated[
        bool, typer.Option("--weights-only", help="Store weights small, but compute in float32.")
    ] = False,
    verify: Verify = True,
    dim: DimOptions = None,
) -> None:
    """Write a model of lower precision, keeping the nodes that the tolerance needs."""
    from graphwright._passes.precision.conversion import find_scheme

    find_scheme(to)
    builder = gw.load(model)
    with progress_bar("Trials") as progress:
        report = builder.convert_precision(
            to,
            tolerance=_tolerance(tolerance or [], [value.name for value in builder._graph.outputs]),
            metric=read_metric(metric),
            activations=activations,
            keep=keep or (),
            keep_io=keep_io,
            weights_only=weights_only,
            progress=progress,
            **checks(verify, feed, dim),
        )
    builder.save(output, annotate=False, all_types=False)
    typer.echo(report)


def _tolerance(options: list[str], outputs: list[str]) -> float | dict[str, float] | None:
    """A number alone is for the outputs that are not named."""
    try:
        plain = [float(option) for option in options if "=" not in option]
        named = {n: float(x) for n, x in read_pairs([x for x in options if "=" in x]).items()}
    except ValueError:
        raise gw.GraphError(f"A tolerance is a number or OUTPUT=NUMBER, not {options}.") from None
    if not named:
        return plain[-1] if plain else None
    return {name: number for name in outputs for number in plain} | named
