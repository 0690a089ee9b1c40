from pathlib import Path
from typing import Annotated

import typer

from graphwright._cli.app import app


@app.command()
def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to save it.")] = Path(
        "attention.onnx"
    ),
) -> None:
    """Build a small attention block; print, optimise, plan, save and run it. Needs no download."""
    from graphwright._cli.tour import tour

    tour(output)
