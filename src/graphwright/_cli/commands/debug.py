from pathlib import Path
from typing import Annotated, Any

import typer

import graphwright as gw
from graphwright._cli.app import (
    DimOptions,
    FeedOptions,
    ModelPath,
    app,
    complain,
    progress_bar,
    read_sizes,
)
from graphwright._errors import GraphError, printable

_RUNTIMES = (
    "onnxruntime, reference, openvino, opencv, tract or FILE.py; then :OPTION for a provider or "
    "device, and @PYTHON for another environment."
)
_SEARCHING = "Nodes that are being tried"
Runtimes = Annotated[list[str] | None, typer.Option(metavar="NAME", help=_RUNTIMES)]
Against = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The runtime that is right. By default, onnxruntime:unoptimized."
    ),
]
Rtol = Annotated[float, typer.Option(min=0, help="The relative tolerance.")]
Atol = Annotated[float, typer.Option(min=0, help="The absolute tolerance.")]
Timeout = Annotated[
    float | None,
    typer.Option(help="Seconds to load a model, or to run it. With --runtime, 120 by default."),
]


@app.command()
def compare(
    first: ModelPath,
    second: Annotated[
        Path | None, typer.Argument(help="Another model, unless --runtime is given.")
    ] = None,
    runtime: Runtimes = None,
    against: Against = None,
    feed: FeedOptions = None,
    dim: DimOptions = None,
    rtol: Rtol = 1e-3,
    atol: Atol = 1e-4,
    timeout: Timeout = None,
) -> None:
    """Run two models, or one on two runtimes: each output's error, and where they first differ."""
    if (second is None) == (not runtime) or (against and not runtime):
        raise typer.BadParameter("give two models, or one model and --runtime.")
    options = _options(feed, dim, rtol, atol, timeout)
    if second is not None:
        comparison = gw.compare(first, second, **options)
    else:
        tested, against = _two_runtimes(runtime, against)
        with progress_bar(_SEARCHING) as progress:
            comparison = gw.compare_runtimes(
                first, tested, against=against, progress=progress, **options
            )
    typer.echo(comparison)
    raise typer.Exit(0 if comparison else 1)


@app.command()
def reduce(
    model: ModelPath,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A new folder for the bug report.")
    ],
    runtime: Runtimes = None,
    against: Against = None,
    feed: FeedOptions = None,
    dim: DimOptions = None,
    rtol: Rtol = 1e-3,
    atol: Atol = 1e-4,
    timeout: Timeout = None,
) -> None:
    """Shrink a model that fails, crashes or differs on a runtime to a bug report."""
    from graphwright._debug.reduce.report import require_vacant

    tested, against = _two_runtimes(runtime, against)
    require_vacant(output)
    options = _options(feed, dim, rtol, atol, timeout)
    with progress_bar(_SEARCHING) as progress:
        reduction = gw.reduce(model, tested, against=against, progress=progress, **options)
    reduction.save(output)
    typer.echo(reduction)
    typer.echo("\n" + printable(f"The report is in {output}."))


def _two_runtimes(runtimes: list[str] | None, against: str | None) -> tuple[str, str | None]:
    """Of two, the first is the one that is right, as of two models."""
    *earlier, tested = ([against] if against else []) + (runtimes or ["onnxruntime"])
    if len(earlier) > 1:
        raise typer.BadParameter("two runtimes are compared at a time.")
    return tested, next(iter(earlier), None)


def _options(
    feed: list[str] | None, dim: list[str] | None, rtol: float, atol: float, timeout: float | None
) -> dict[str, Any]:
    options = {"feeds": feed or None, "sizes": read_sizes(dim), "rtol": rtol, "atol": atol}
    return options if timeout is None else options | {"timeout": timeout}


@app.command()
def diff(
    first: Annotated[str, typer.Argument(help="The older model file.", show_default=False)],
    second: Annotated[str, typer.Argument(help="The newer one.", show_default=False)],
) -> None:
    """List what has changed. The exit status is 0 for nothing, 1 for changes, 2 for trouble."""
    try:
        found = gw.diff(first, second)
    except (GraphError, OSError, MemoryError) as error:
        complain("error", str(error) or "There is not enough memory.")
        raise typer.Exit(2) from None
    if found:
        typer.echo(found)
    raise typer.Exit(1 if found else 0)
