from typing import Annotated

import typer

from graphwright._cli.app import DimOptions, ModelPath, OutputPath, app, read_sizes
from graphwright._errors import GraphError

Names = list[str] | None
FeedOptions = Annotated[
    Names,
    typer.Option(
        "--feed", "--input", "-i", metavar="FILE", help="FILE.npz, FILE.npy or NAME=FILE.npy."
    ),
]


def _print_rules(wanted: bool) -> None:
    if wanted:
        from graphwright._passes.optimize import builtin_rules

        for rule in builtin_rules():
            marks = f" From opset {rule.since}." * (rule.since > 1) + " Off by default." * (
                not rule.default
            )
            typer.echo(f"{rule.name:30} {rule.description}{marks}")
        raise typer.Exit


@app.command()
def optimize(
    model: ModelPath,
    output: OutputPath,
    only: Annotated[Names, typer.Option(metavar="RULE", help="Run just these rules.")] = None,
    extra: Annotated[Names, typer.Option(metavar="RULE", help="Run these rules too.")] = None,
    exclude: Annotated[Names, typer.Option(metavar="RULE", help="Leave these rules out.")] = None,
    no_fold: Annotated[
        Names, typer.Option(metavar="OP", help="Never fold these operators.")
    ] = None,
    max_growth: Annotated[
        int, typer.Option(help="Bytes of constants that one edit may add.")
    ] = 1024,
    opset: Annotated[int | None, typer.Option(help="Convert to this opset first.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Run both models; write nothing if they differ.")
    ] = False,
    feed: FeedOptions = None,
    dim: DimOptions = None,
    all_types: Annotated[
        bool, typer.Option("--all-types", help="Write every inner value's type.")
    ] = False,
    list_rules: Annotated[
        bool,
        typer.Option("--list-rules", callback=_print_rules, is_eager=True, help="List the rules."),
    ] = False,
) -> None:
    """Write a model with fewer nodes and the same results."""
    from rich.console import Console
    from rich.progress import Progress

    from graphwright._builder import load
    from graphwright._builder.comparison import compare as compare_builders
    from graphwright._runtime.array_files import read_feeds

    if (feed or dim) and not verify:
        raise GraphError(
            "--feed and --dim are for --verify.", hint="`graphwright edit --dim` fixes a size."
        )
    builder = load(model)
    feeds, sizes = read_feeds(builder._graph, feed) if feed else None, read_sizes(dim)
    if opset is not None:
        original = builder.copy() if verify else None
        builder.convert_opset(opset)
        if original is not None and not (
            found := compare_builders(original, builder, feeds=feeds, sizes=sizes)
        ):
            raise GraphError(f"{found} Converting to opset {opset} is behind it.")
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Optimising")
        report = builder.optimize(
            only,
            extra=extra or (),
            exclude=exclude or (),
            max_growth=max_growth,
            no_fold=no_fold or (),
            verify=verify,
            feeds=feeds,
            sizes=sizes,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    builder.save(output, annotate=False, all_types=all_types)
    typer.echo(report)


@app.command()
def compare(
    first: ModelPath,
    second: ModelPath,
    feed: FeedOptions = None,
    dim: DimOptions = None,
    rtol: Annotated[float, typer.Option(min=0, help="The relative tolerance.")] = 1e-3,
    atol: Annotated[float, typer.Option(min=0, help="The absolute tolerance.")] = 1e-4,
) -> None:
    """Run two models on the same feeds, and name the first value that differs."""
    from graphwright._builder import load
    from graphwright._builder.comparison import compare as compare_builders
    from graphwright._runtime.array_files import read_feeds

    reference = load(first)
    feeds = read_feeds(reference._graph, feed) if feed else None
    comparison = compare_builders(
        reference, load(second), feeds=feeds, sizes=read_sizes(dim), rtol=rtol, atol=atol
    )
    typer.echo(comparison)
    raise typer.Exit(0 if comparison else 1)
