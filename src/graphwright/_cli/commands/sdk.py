from pathlib import Path
from typing import Annotated

import typer

from graphwright._cli.app import app
from graphwright._errors import printable


@app.command()
def sdk(directory: Annotated[Path, typer.Argument(help="Where to put include/ and lib/.")]) -> None:
    """Compile the C and C++ headers and libraries, for this Python environment."""
    from graphwright._native.sdk import build_sdk

    build_sdk(directory)
    typer.echo(printable(f"Wrote the SDK to {directory.resolve()}."))
    typer.echo("Give its lib/pkgconfig to PKG_CONFIG_PATH, or the folder to CMAKE_PREFIX_PATH.")
