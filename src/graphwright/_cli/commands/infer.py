import graphwright as gw
from graphwright._cli.app import ModelPath, OutputPath, app


@app.command()
def infer(model: ModelPath, output: OutputPath) -> None:
    """Write a model with every type and symbolic shape that can be inferred."""
    gw.load(model).save(output, annotate=False)
