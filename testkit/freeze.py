"""Fix a model's input shapes and simplify it with onnxsim: `freeze.py SOURCE TARGET SHAPES`.

SHAPES is JSON, from input name to sizes. Needs the packages in requirements.txt.
"""

import json
import sys
from pathlib import Path

import onnx
import onnxsim


def main() -> None:
    source, target, shapes = sys.argv[1:]
    frozen, _ = onnxsim.simplify(onnx.load(source), overwrite_input_shapes=json.loads(shapes))
    # Renamed into place, so that an interrupted run leaves no half of a file.
    partial = Path(target).with_suffix(".partial")
    partial.write_bytes(frozen.SerializeToString())
    partial.replace(target)


if __name__ == "__main__":
    main()
