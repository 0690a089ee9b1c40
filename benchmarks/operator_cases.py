"""Shape inference on onnx's operator cases, beside the peers: python -m benchmarks.operator_cases

A case is exact when every output has its element type, and dims that give the real sizes.
"""

import logging
import warnings

import graphwright as gw
from benchmarks.shapes import peers
from testkit.onnx_cases import Verdict, survey, tensor_cases

COLUMNS = {"Static sizes": False, "A symbol per number": True, "A symbol per axis": "apart"}


def measure(infer, symbolic) -> str:
    counts = {verdict: len(names) for verdict, names in survey(symbolic, infer).items()}
    share = int(1000 * counts[Verdict.EXACT] / len(tensor_cases())) / 10
    return f"{share:g}% exact, {counts[Verdict.WRONG]} wrong, {counts[Verdict.RAISES]} raise"


def main() -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    others = peers()
    tools = {"Graphwright": gw.infer_shapes}
    tools |= {name: others[name] for name in ("onnx", "onnx-shape-inference")}
    print(f"| {len(tensor_cases()):,} cases | {' | '.join(COLUMNS)} |")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for name, infer in tools.items():
        cells = [measure(infer, symbolic) for symbolic in COLUMNS.values()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
