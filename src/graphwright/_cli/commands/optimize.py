from typing import Annotated

import typer

from graphwright._cli.app import ModelPath, OutputPath, app

Names = list[str] | None


def _print_rules(wanted: bool) -> None:
    if wanted:
        from graphwright._optimize import builtin_rules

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
    list_rules: Annotated[
        bool,
        typer.Option("--list-rules", callback=_print_rules, is_eager=True, help="List the rules."),
    ] = False,
) -> None:
    """Write a model with fewer nodes and the same results."""
    from rich.console import Console
    from rich.progress import Progress

    from graphwright._builder import load

    builder = load(model)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Optimising")
        report = builder.optimize(
            only,
            extra=extra or (),
            exclude=exclude or (),
            max_growth=max_growth,
            no_fold=no_fold or (),
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    builder.save(output, annotate=False)
    typer.echo(report)
