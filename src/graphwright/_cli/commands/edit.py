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
    complain,
    read_pairs,
    read_sizes,
)
from graphwright._errors import GraphError

Names = list[str] | None


@app.command()
def cut(
    model: ModelPath,
    output: OutputPath,
    start: Annotated[Names, typer.Option("--from", help="A value that becomes an input.")] = None,
    end: Annotated[Names, typer.Option("--to", help="A value that becomes an output.")] = None,
) -> None:
    """Cut out the part between named values."""
    builder = gw.load(model)
    builder.cut(start or (), end or None)
    builder.save(output, annotate=False)


@app.command()
def edit(
    model: ModelPath,
    output: OutputPath,
    inline: Annotated[bool, typer.Option("--inline", help="Inline local functions.")] = False,
    opset: Annotated[int | None, typer.Option(help="Convert to this opset.")] = None,
    replace: Annotated[Names, typer.Option(metavar="OLD=NEW", help="Replace a value.")] = None,
    expose: Annotated[Names, typer.Option(metavar="VALUE", help="Add an output.")] = None,
    free: Annotated[Names, typer.Option(metavar="INPUT:AXIS=NAME", help="Free a size.")] = None,
    dynamic: Annotated[
        Names,
        typer.Option(metavar="INPUT:AXIS=NAME", help="Free a size, and repair what pins it."),
    ] = None,
    keep: Annotated[
        Names,
        typer.Option(metavar="NAME", help="A constant or node that --dynamic need not doubt."),
    ] = None,
    feed: FeedOptions = None,
    verify: Annotated[
        bool | None, typer.Option(help="Check --dynamic (by default) and --opset by running.")
    ] = None,
    dim: DimOptions = None,
    rename_dim: Annotated[Names, typer.Option(metavar="OLD=NEW", help="Rename a symbol.")] = None,
    rename: Annotated[Names, typer.Option(metavar="OLD=NEW", help="Rename a value.")] = None,
) -> None:
    """Change a model's opset, values, names or sizes, in the order of the options below."""
    if (feed or verify) and opset is None and not dynamic:
        raise GraphError("--verify and --feed are for --opset and --dynamic.")
    builder, feeds = gw.load(model), feed or None
    if inline:
        builder.inline_functions()
    if opset is not None:
        typer.echo(builder.convert_opset(opset, verify=verify, feeds=feeds))
    for old, new in read_pairs(replace).items():
        builder.replace_value(old, new)
    if expose:
        builder.expose(*expose)
    for name, axis, symbol in _read_axes(free):
        for node in builder.free_dim(name, axis, symbol):
            complain("warning", f"The {node} still pins {symbol}.")
    if dynamic:
        sizes: dict[str, dict[int, str]] = {}
        for name, axis, symbol in _read_axes(dynamic):
            sizes.setdefault(name, {})[axis] = symbol
        typer.echo(
            builder.make_dynamic(sizes, keep=keep or (), feeds=feeds, verify=verify is not False)
        )
    if dim:
        builder.fix_dims(read_sizes(dim))
    if rename_dim:
        builder.rename_dims(read_pairs(rename_dim))
    if rename:
        builder.rename(read_pairs(rename))
    builder.save(output, annotate=False)


def _read_axes(options: Names) -> list[tuple[str, int, str]]:
    axes = []
    for place, symbol in read_pairs(options).items():
        name, _, axis = place.rpartition(":")
        if not axis.removeprefix("-").isdecimal():
            raise GraphError(f"{place!r} is not of the form INPUT:AXIS.")
        axes.append((name, int(axis), symbol))
    return axes


@app.command()
def join(
    model: ModelPath,
    second: Annotated[Path, typer.Argument(help="The model that runs after it.")],
    output: OutputPath,
    connect: Annotated[
        Names, typer.Option(metavar="INPUT=VALUE", help="Feed an input of the second model.")
    ] = None,
    inline: Annotated[bool, typer.Option(help="Copy nodes in, not a function.")] = True,
) -> None:
    """Feed one model into another. Inputs not connected take the value of the same name."""
    builder, other = gw.load(model), gw.load(second)
    names = [holder.value_name for holder in other.inputs]
    given = {name: name for name in names if builder.has_name(name)} | read_pairs(connect)
    results = builder.call_model(other, given, inline=inline)
    builder.cut(outputs=results)
    taken = {holder.value_name for holder in builder.inputs}
    pairs = zip(results, other.outputs, strict=True)
    wanted = {a.value_name: b.value_name for a, b in pairs if b.value_name not in taken}
    inner = [name for name in wanted.values() if name in builder._graph.values]
    builder.rename({name: builder.unique_name(name) for name in inner} | wanted)
    builder.save(output, annotate=False)
