from pathlib import Path
from typing import Annotated

import typer

from graphwright._cli.app import app, complain
from graphwright._errors import GraphError


@app.command()
def generate(
    definitions: Annotated[
        str,
        typer.Argument(
            help="A Python file that calls define_operator; or standard operators' names, "
            "with commas between them or in a text file.",
            show_default=False,
        ),
    ],
    name: Annotated[str, typer.Option(help="The package is imported as ge.es.NAME.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
) -> None:
    """Turn a set of operators into an installable, typed package, and a C and C++ library."""
    from graphwright._codegen.package import read_package
    from graphwright._codegen.wheel import write_wheel
    from graphwright._native.packages import write_native_package

    package = read_package(definitions, name)
    typer.echo(write_wheel(package, output))
    try:
        written = write_native_package(package, output)
    except GraphError as error:  # the wheel is of use on a machine with no compiler too
        complain("warning", f"The C and C++ library was not written. {error}")
    else:
        typer.echo("\n".join(map(str, written)))
