"""The three ways to take a real Fourier transform in onnxruntime, of which `np.fft` uses two."""

from functools import partial

import numpy as np
import onnxruntime

import graphwright as gw
from benchmarks.timing import best_seconds


def by_product(x):
    matrix = np.fft.rfft(np.eye(x.shape[1])).view(float).astype(np.float32)
    return x @ matrix


def by_dft(dtype, x):
    return gw.op.DFT(x.astype(dtype)[..., None], None, 1, onesided=1).astype(np.float32)


def measured(transform, x):
    b = gw.trace(lambda x: transform(x), {"x": (np.float32, x.shape)})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(b.to_onnx().SerializeToString(), options)
    run, wanted = partial(session.run, None, {"x": x}), np.fft.rfft(x.astype(float)).view(float)
    error = np.linalg.norm(run()[0].reshape(wanted.shape) - wanted) / np.linalg.norm(wanted)
    seconds = best_seconds({"run": run}, 9)["run"]
    return f"{seconds * 1e3:.2f} ms, {error:.0e}"


if __name__ == "__main__":
    print("| Length | MatMul | DFT in float32 | DFT in float64 |\n|---|---|---|---|")
    for n in (64, 400, 512, 1000, 1024, 2048, 16000):
        x = np.random.default_rng(0).standard_normal((200_000 // n, n), np.float32)
        by_matrix = measured(by_product, x) if n <= 2048 else ""
        others = (measured(partial(by_dft, dtype), x) for dtype in (np.float32, np.float64))
        print(f"| {n} | {by_matrix} | {' | '.join(others)} |")
