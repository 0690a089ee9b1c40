import json
import re
from pathlib import Path
from typing import Annotated

import typer

import graphwright as gw
from graphwright._cli.app import (
    DimOptions,
    FeedOptions,
    ModelPath,
    OutputPath,
    app,
    read_pairs,
    read_sizes,
)
from graphwright._errors import GraphError, printable


@app.command()
def show(
    model: ModelPath,
    tags: Annotated[bool, typer.Option("--tags", help="Show what each value is for.")] = False,
    releases: Annotated[bool, typer.Option("--releases", help="Show where values die.")] = False,
    inplace: Annotated[bool, typer.Option("--inplace", help="Show in-place pairs.")] = False,
) -> None:
    """List a model's nodes, with types, symbolic shapes and subgraphs."""
    typer.echo(gw.load(model, strict=False).listing(tags=tags, releases=releases, inplace=inplace))


@app.command()
def inspect(
    model: ModelPath,
    dim: DimOptions = None,
    fit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=BUDGET", help="Find the largest size that fits, as seq=2GiB."),
    ] = None,
    rows: Annotated[int, typer.Option(min=1, help="The most rows in a table.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Show what a model costs: memory, parameters, FLOPs and statistics of its weights."""
    from rich.console import Console

    from graphwright._render.terminal import terminal_tables

    sizes, budgets = read_sizes(dim), read_pairs(fit)
    builder = gw.load(model, strict=False)
    summary = builder._summary(sizes)
    largest = {
        name: builder.largest_size(name, _read_budget(budget), summary.plan.sizes)
        for name, budget in budgets.items()
    }
    if as_json:
        typer.echo(json.dumps(summary.as_json() | {"largest_sizes": largest}, indent=2))
        return
    Console().print(terminal_tables(summary, model.name, rows))
    for name, size in largest.items():
        answer = f"No size of {name} fits" if size is None else f"Up to {name}={size} fits"
        typer.echo(printable(f"{answer} in {budgets[name]}, with the weights and the inputs."))


@app.command()
def report(
    model: ModelPath,
    output: OutputPath,
    dim: DimOptions = None,
    around: Annotated[
        str | None, typer.Option(metavar="VALUE", help="Draw around this value, not the peak.")
    ] = None,
) -> None:
    """Write one HTML page with the memory curve, costs, weights and a drawing of the graph."""
    gw.load(model, strict=False).report(output, read_sizes(dim), around=around, title=model.name)
    typer.echo(printable(f"Wrote {output}"))


@app.command()
def profile(
    model: ModelPath,
    other: Annotated[Path | None, typer.Argument(help="A second model, to time beside it.")] = None,
    feed: FeedOptions = None,
    dim: DimOptions = None,
    rows: Annotated[int, typer.Option(min=1, help="The most rows in a table.")] = 10,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="An HTML report.")] = None,
) -> None:
    """Time a model in onnxruntime: in all, and by operator, scope and node."""
    builder, sizes = gw.load(model), read_sizes(dim)
    found = builder.profile(feed or None, sizes, beside=gw.load(other) if other else None)
    typer.echo(found.text(rows))
    if output is not None:
        builder.report(output, sizes, title=model.name, profile=found)


def _read_budget(text: str) -> int:
    found = re.fullmatch(r"(\d{1,30}(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", text.lower())
    if found is None:
        raise GraphError(f"A budget is a number of bytes, such as 500MB or 2GiB, not {text!r:.80}.")
    number, prefix, is_binary = found.groups()
    unit: int = (1024 if is_binary else 1000) ** " kmgt".index(prefix or " ")
    return int(float(number) * unit)
