"""What all commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

import typer

from graphwright import __version__
from graphwright._errors import GraphError, printable
from graphwright._files import require_folder, require_other_file
from graphwright._user_files import run_file

Command = TypeVar("Command", bound=Callable[..., Any])

# By the names of commands' parameters. A result may take a model's place, but no other input's.
_MODELS = ("model", "first", "second")
_FEEDS = ("feed", "feeds")
_LARGEST_SIZE = 2**63 - 1


class _App(typer.Typer):
    """Checks the paths of every command before it does any work."""

    def command(self, *arguments: Any, **options: Any) -> Callable[[Command], Command]:
        register = super().command(*arguments, **options)

        def decorate(function: Command) -> Command:
            @wraps(function)
            def checked(**given: Any) -> Any:
                _check_paths(given)
                return function(**given)

            return register(cast(Command, checked))

        return decorate


app = _App(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

ModelPath = Annotated[Path, typer.Argument(help="The model file.", show_default=False)]
OutputPath = Annotated[Path, typer.Option("--output", "-o", help="Where to write the result.")]
FeedOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--feed",
        "--input",
        "-i",
        metavar="[NAME=]PATH",
        help="A .npz, .npy or .pb file, or a folder of them. Repeat it for more inputs or sets.",
    ),
]
MetricFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE.py", help="A file that defines metric(expected, found, feed)."),
]
Verify = Annotated[
    bool | None,
    typer.Option(
        help="Run the result beside the source; write nothing if they differ. --feed implies it."
    ),
]
DimOptions = Annotated[
    list[str] | None, typer.Option("--dim", metavar="NAME=SIZE", help="A symbol's size.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"graphwright {__version__}")
        raise typer.Exit


@app.callback()
def graphwright(
    version: Annotated[
        bool,
        typer.Option(
            "--version", "-V", callback=_print_version, is_eager=True, help="Show the version."
        ),
    ] = False,
) -> None:
    """Write, change and understand ONNX models."""


def _check_paths(given: dict[str, Any]) -> None:
    paths = [(name, path) for name, value in given.items() for path in _paths_in(name, value)]
    if any(str(path) == "-" for _, path in paths):
        raise GraphError("'-' for standard input or output is not supported: name a file.")
    if (output := given.get("output")) is not None and "model" in given:
        require_folder(output)
        inputs = [path for name, path in paths if name not in (*_MODELS, "output")]
        within = [file for path in inputs if path.is_dir() for file in path.rglob("*")]
        require_other_file(output, inputs + within)


def _paths_in(name: str, value: Any) -> Iterator[Path]:
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, Path):
            yield item
        elif item and name in _FEEDS:  # FILE or NAME=FILE
            yield from map(Path, filter(None, [item, item.partition("=")[2]]))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """On a terminal. It gives a pass's `progress`."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        title, *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total=None: bar.update(task, completed=done, total=total)


def complain(level: str, message: str) -> None:
    typer.echo(f"{level}: " + "\n".join(map(printable, message.split("\n"))), err=True)


def read_pairs(options: list[str] | None) -> dict[str, str]:
    """Options of the form NAME=VALUE."""
    pairs: dict[str, str] = {}
    for name, sign, value in (option.rpartition("=") for option in options or ()):
        if not name or not value:
            raise GraphError(f"{name + sign + value!r} is not of the form NAME=VALUE.")
        if pairs.setdefault(name, value) != value:
            raise GraphError(f"{name!r} is given twice: as {pairs[name]!r} and as {value!r}.")
    return pairs


def checks(verify: bool | None, feed: list[str] | None, dim: list[str] | None) -> dict[str, Any]:
    """The arguments of a pass for --verify, --feed and --dim."""
    if dim and not (verify or feed):
        raise GraphError("--dim is for --verify.", hint="`graphwright edit --dim` fixes a size.")
    return {"verify": verify, "feeds": feed or None, "sizes": read_sizes(dim)}


def read_metric(file: Path | None) -> Any:
    metric = run_file(file).get("metric") if file and file.is_file() else None
    if file and not callable(metric):
        raise GraphError(f"{file} is no file with a function metric(expected, found, feed).")
    return metric


def read_sizes(options: list[str] | None) -> dict[str, int]:
    pairs = read_pairs(options)
    for name, value in pairs.items():
        if not value.isdecimal():
            raise GraphError(f"The size of {name} must be a whole number, not {value!r:.80}.")
        if len(value) > 40 or int(value) > _LARGEST_SIZE:
            raise GraphError(f"The size of {name} is too large: the limit is 2**63 - 1.")
    return {name: int(value) for name, value in pairs.items()}
