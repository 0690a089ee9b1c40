import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphwright._cli.app import DimOptions, FeedOptions, ModelPath, app, read_sizes
from graphwright._errors import printable

if TYPE_CHECKING:
    from graphwright._ir import Model

_FEEDS = "As for --feed. Other inputs get random feeds."
_MOST_SHOWN = 8


@app.command()
def run(
    model: ModelPath,
    feeds: Annotated[list[str] | None, typer.Argument(help=_FEEDS, show_default=False)] = None,
    feed: FeedOptions = None,
    dim: DimOptions = None,
    seed: Annotated[int, typer.Option(min=0, help="For the random feeds.")] = 0,
    value: Annotated[
        list[str] | None, typer.Option(help="A value to compute, in place of the outputs.")
    ] = None,
    provider: Annotated[list[str] | None, typer.Option(help="An onnxruntime provider.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .npz, .npy or .pb file for the results."),
    ] = None,
    find_nonfinite: Annotated[
        bool,
        typer.Option(
            "--find-nonfinite", help="Name the first node that makes NaN or an infinity, and fail."
        ),
    ] = False,
) -> None:
    """Run a model on feeds from files, or on random ones."""
    from graphwright._builder.builder import builder_of
    from graphwright._builder.comparison import file_of
    from graphwright._runtime import FeedChecker, Session, needed_part, random_feeds
    from graphwright._runtime.array_files import read_feed_sets, require_room, write_results
    from graphwright._runtime.needed import needs_a_faulty_node
    from graphwright._serde import load_model, mode_for, require_other_file

    builder = builder_of(load_model(model, lambda m: needs_a_faulty_node(m, value or None)))
    whole, graph, wanted = builder._settled(), builder._graph, builder._wanted(value or None)
    sets = read_feed_sets(graph, [*(feeds or ()), *(feed or ())])
    if output is not None:
        require_other_file(whole, output)
        require_room(output, [result.name for result in wanted], len(sets))
    part = needed_part(whole, wanted)
    needed = {each.name for each in part.graph.inputs}
    completed = (random_feeds(graph, read_sizes(dim), seed, given, only=needed) for given in sets)
    checked = list(map(FeedChecker(graph, needed).check, completed))
    is_whole = not value and len(needed) == len(graph.inputs)
    is_whole &= len(part.graph.nodes) == len(graph.nodes)
    session = Session(part, providers=provider or None, file=file_of(model) if is_whole else None)
    for number, (given, fed) in enumerate(zip(sets, checked, strict=True), 1):
        if len(sets) > 1:
            typer.echo(f"Feeds {number} of {len(sets)}:")
        with _ending_at_once():
            results = session.run(fed)
        for name in fed:
            if name not in given:
                typer.echo(printable(f"random {name}: {_type_of(fed[name])}"))
        for name, result in results.items():
            typer.echo(printable(f"{name}: {_type_of(result)}  {_elements_of(result)}".rstrip()))
        if output is not None:
            write_results(results, output, mode_for(whole))
        if find_nonfinite:
            _report_nonfinite(part, fed, results)


@contextmanager
def _ending_at_once() -> Iterator[None]:
    """Python's handlers of signals would wait for the runtime, and there is nothing to clean up."""
    handlers = {n: signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _report_nonfinite(model: "Model", feeds: dict[str, Any], results: dict[str, Any]) -> None:
    from graphwright._runtime.nonfinite import find_nonfinite, is_finite

    if (origin := find_nonfinite(model, feeds)) is None:
        typer.echo("No node makes NaN or an infinity from finite operands.")
        if not is_finite(results):
            typer.echo("Those in the results go back to one in a feed or a constant.")
        return
    node, places = origin.node, "".join(f", in {place}" for place in origin.within)
    lines = [f"The first NaN or infinity is made by the {node.label}{places}."]
    for verb, values, data in (
        ("reads", node.inputs, origin.operands),
        ("gives", node.outputs, origin.results),
    ):
        lines += [
            f"  {verb} {value.name}: {_type_of(datum)}  {_elements_of(datum)}".rstrip()
            for value, datum in zip(values, data, strict=True)
            if value is not None
        ]
    typer.echo("\n".join(map(printable, lines)))
    raise typer.Exit(1)


def _type_of(result: Any) -> str:
    if isinstance(result, list):
        return f"sequence of {len(result)}"
    if not hasattr(result, "shape"):
        return f"{result!r:.80}"
    return f"{'string' if result.dtype.kind in 'OU' else result.dtype}{list(result.shape)}"


def _elements_of(result: Any) -> str:
    if not getattr(result, "size", 0):
        return ""
    if result.size <= _MOST_SHOWN or result.dtype.kind in "OUc":
        first = ", ".join(map(str, result.ravel()[:_MOST_SHOWN]))
        return f"[{first}{', ...' * (result.size > _MOST_SHOWN)}]"
    import numpy as np

    numbers = result.astype(float)
    with np.errstate(all="ignore"):  # infinities of both signs have no mean
        return f"min {numbers.min():.6g}, mean {numbers.mean():.6g}, max {numbers.max():.6g}"
