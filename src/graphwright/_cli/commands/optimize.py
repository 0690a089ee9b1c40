from pathlib import Path
from typing import Annotated, Any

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
from graphwright._errors import GraphError
from graphwright._user_files import blaming, run_file

Names = list[str] | None


def _print_rules(wanted: bool) -> None:
    if wanted:
        for rule in gw.builtin_rules():
            marks = f" From opset {rule.since}." if rule.since > 1 else ""
            marks += "" if rule.default else " Off by default."
            typer.echo(f"{rule.name:30} {rule.description}{marks}")
        raise typer.Exit


def _choose_rules(
    files: list[Path], only: Names, extra: list[str], exclude: list[str], target: str | None
) -> Any:
    """A file's rules run as ours do: all but those with `default=False`, unless `only` is given."""
    from graphwright._passes.optimize import find_rule, select_rules

    own: list[gw.Rule] = []
    for path in files:
        found = [rule for rule in run_file(path).values() if isinstance(rule, gw.Rule)]
        if not found:
            raise GraphError(
                f"{path} has no rules.", hint="put functions under @gw.rewrite at its top level."
            )
        own += found

    def named(names: list[str]) -> list[gw.Rule]:
        return [find_rule(name, own) for name in names]

    added = [] if only else [rule for rule in own if rule.default]
    return select_rules(only and named(only), added + named(extra), named(exclude), target)


@app.command()
def optimize(
    model: ModelPath,
    output: OutputPath,
    only: Annotated[Names, typer.Option(metavar="RULE", help="Run just these rules.")] = None,
    extra: Annotated[Names, typer.Option(metavar="RULE", help="Run these rules too.")] = None,
    exclude: Annotated[Names, typer.Option(metavar="RULE", help="Leave these rules out.")] = None,
    rule_files: Annotated[
        list[Path] | None,
        typer.Option("--rules", metavar="FILE.py", help="Run this file, and use its rules too."),
    ] = None,
    no_fold: Annotated[
        Names, typer.Option(metavar="OP", help="Never fold these operators.")
    ] = None,
    max_growth: Annotated[
        int, typer.Option(help="Bytes of constants that one edit may add.")
    ] = 1024,
    opset: Annotated[int | None, typer.Option(help="Convert to this opset first.")] = None,
    target: Annotated[
        str | None, typer.Option(help="onnxruntime: use opset 23 and the forms that suit it.")
    ] = None,
    verify: Verify = None,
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
    from graphwright._passes.optimize.catalogue import misspelt_operator

    options = checks(verify, feed, dim)
    chosen = _choose_rules(rule_files or [], only, extra or [], exclude or [], target)
    builder = gw.load(model)
    if mistake := misspelt_operator(no_fold or (), builder._model):
        raise GraphError(f"--no-fold: {mistake}")
    with progress_bar("Optimising") as progress, blaming(rule_files or []):
        report = builder.optimize(
            chosen,
            max_growth=max_growth,
            no_fold=no_fold or (),
            progress=progress,
            opset=opset,
            target=target,
            **options,
        )
    builder.save(output, annotate=False, all_types=all_types)
    typer.echo(report)
