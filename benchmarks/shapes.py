"""Shape inference on real models, beside the peers: python -m benchmarks.shapes [MODEL ...]

All declared shapes are removed first. A cell gives the share of computed values (constants aside)
whose every dim is an int or an expression over the inputs' symbols, the symbols invented, the
values that are wrong at either of two sizes in onnxruntime, and CPU seconds from proto to proto.
"""

import argparse
import contextlib
import io
import logging
import tempfile
import warnings

import onnx

import graphwright as gw
from benchmarks.timing import cpu_seconds
from testkit import models
from testkit.shape_truth import judge_shapes, real_shapes, without_declared_shapes


def peers() -> dict:
    import onnx_ir
    import onnx_shape_inference
    from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

    def through_onnx_ir(model: onnx.ModelProto) -> onnx.ModelProto:
        opened = onnx_ir.from_proto(model)
        return onnx_ir.to_proto(onnx_shape_inference.infer_symbolic_shapes(opened))

    return {
        "onnx": lambda model: onnx.shape_inference.infer_shapes(model, data_prop=True),
        "onnx-shape-inference": through_onnx_ir,
        "onnxruntime's tool": lambda m: SymbolicShapeInference.infer_shapes(m, auto_merge=True),
    }


def measure(infer, model: onnx.ModelProto, truths: list) -> str:
    inferred = infer(without_declared_shapes(model))  # also loads what a first call loads
    given = without_declared_shapes(model)
    seconds = cpu_seconds(lambda: infer(given))
    verdict = judge_shapes(inferred, truths)
    share = int(1000 * verdict.resolved / verdict.values) / 10  # never rounded up to 100
    return f"{share:g}% ({len(verdict.invented)}), {len(verdict.wrong)} wrong, {seconds:.2f} s"


def measure_peer(infer, model: onnx.ModelProto, truths: list) -> str:
    # onnxruntime's tool leaves a file in the current folder when it fails.
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            return measure(infer, model, truths)
        except Exception as error:
            return f"fails ({type(error).__name__})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=models.PEER_MODELS + models.OTHER_MODELS)
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    arguments = parser.parse_args()
    logging.disable()
    others = {} if arguments.alone else peers()
    print(" | ".join(["| Model", "Graphwright", *others]) + " |")
    print("|---" * (len(others) + 2) + "|")
    for name in arguments.models:
        model = onnx.load(models.path(name))
        truths = real_shapes(model, [models.feeds(name, size) for size in (0, 1)])
        cells = [measure(gw.infer_shapes, model, truths)]
        cells += [measure_peer(infer, model, truths) for infer in others.values()]
        print(" | ".join([f"| {name}", *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
