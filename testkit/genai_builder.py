"""Run onnxruntime-genai's own builder: `genai_builder.py CHECKPOINT FOLDER PRECISION`."""

import runpy
import sys
import tempfile

checkpoint, folder, precision = sys.argv[1:]
with tempfile.TemporaryDirectory() as scratch:
    sys.argv[1:] = ["-i", checkpoint, "-o", folder, "-p", precision, "-e", "cpu", "-c", scratch]
    runpy.run_module("onnxruntime_genai.models.builder", run_name="__main__", alter_sys=True)
