"""onnx's operator cases taken to other opsets, beside its converter: python -m benchmarks.opsets

The cases are those of one node that the opset lacks or spells otherwise, on float32, int32, int64
and bool, with nothing random. Scalars and short vectors are constants. A result is right if it is
valid and gives the case's outputs, on onnxruntime or, where that lacks a kernel or fails the case
before conversion too, on onnx's reference evaluator. Arguments are the opsets, and `-v` names the
cases that are not right.
"""

import sys
import warnings
from collections import Counter

import onnx
from onnx import version_converter

from testkit.opset_cases import cases_for, judge, ours, prepared

OPSETS = (7, 9, 11, 13, 17, onnx.defs.onnx_opset_version())


def theirs(model, opset):
    try:
        return version_converter.convert_version(model, opset)
    except (RuntimeError, version_converter.ConvertError, onnx.shape_inference.InferenceError):
        return "refused"


def measure(cases, convert, opset):
    """The cells of a row, and what is not right."""
    counts, remarks = Counter(), []
    for case in cases:
        verdict, why = judge(case, convert(prepared(case), opset))
        counts[verdict] += 1
        if why:
            remarks.append(f"{verdict} at {opset}: {case.name}: {why}")
    share = int(1000 * counts["right"] / len(cases)) / 10
    return f"{share:g}% | {counts['refused']} | {counts['wrong']}", remarks


def main():
    warnings.simplefilter("ignore")
    print("| Opset | Cases | Right | Refused | Wrong | onnx: right | Refused | Wrong |")
    print("|---" * 8 + "|")
    remarks = []
    for opset in [int(word) for word in sys.argv[1:] if word.isdecimal()] or OPSETS:
        cases = cases_for(opset)
        (own, missed), (other, _) = (measure(cases, convert, opset) for convert in (ours, theirs))
        print(f"| {opset} | {len(cases):,} | {own} | {other} |", flush=True)
        remarks += sorted(missed)
    if "-v" in sys.argv:
        print(*remarks, sep="\n")


if __name__ == "__main__":
    main()
