"""int8 encoders from `graphwright ship`, beside onnxruntime's transformers optimizer and quantiser.

One thread, CPU time, interleaved. An error is a relative L2 against float32, over 72 rows that
neither tool has seen.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import onnx

import graphwright as gw
from benchmarks.quantizing import session
from benchmarks.timing import best_seconds
from graphwright import op
from testkit import held_out

WIDTHS = {"distilbert_reviews": 768, "minilm": 384}
BATCHES = {"6 padded rows": ((96, 12, 20, 31, 17, 44), 2.0), "1 row of 128": ((128,), 1.1)}
MOST_ERROR, ROWS = 0.3, 72  # a row has only two logits, and their errors have a long tail


def batch(name, lengths, first):
    """Real text: each row is made of samples, from the one numbered `first` on."""
    ids = np.zeros((len(lengths), max(lengths)), np.int64)
    for row, length in enumerate(lengths):
        samples = [held_out.sample(name, first + row + n)["input_ids"][0] for n in range(12)]
        words = np.concatenate([sample[1:-1] for sample in samples])[: length - 2]
        ids[row, :length] = [samples[0][0], *words, samples[0][-1]]
    feeds = {"input_ids": ids, "attention_mask": (ids != 0).astype(np.int64)}
    return feeds | ({"token_type_ids": np.zeros_like(ids)} if name == "minilm" else {})


def source_of(name, folder):
    if name != "minilm":
        return held_out.path(name)
    b = gw.load(held_out.path(name))
    mask = op.Unsqueeze(op.Cast(b.value("attention_mask"), to=1), axes=[2])
    sums = [op.ReduceSum(x, axes=[1], keepdims=0) for x in (b.outputs[0] * mask, mask)]
    b.set_output(sums[0] / op.Max(sums[1], 1e-9), name="embedding")
    b.extract(outputs=["embedding"]).save(folder / "pooled.onnx")
    return folder / "pooled.onnx"


def theirs(source, target, width):
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    fused = target.with_suffix(".fused.onnx")
    optimize_model(str(source), "bert", 12, width).save_model_to_file(str(fused))
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(fused, target, per_channel=True, reduce_range=True, extra_options=options)


def ours(source, target, name):
    (feeds := target.parent / "feeds").mkdir(exist_ok=True)
    for number in range(6):
        np.savez(feeds / f"{number}.npz", **batch(name, (40, 12, 25, 18), 2 * number))
    command = ["ship", source, "-o", target, "--to", "int8", "--feed", feeds]
    subprocess.run([sys.executable, "-m", "graphwright", *command], check=True, stdout=sys.stderr)


def rows_of(name, folder, repeats):
    files = {"float32": source_of(name, folder)}
    files |= {tool: folder / f"{tool}.onnx" for tool in ("theirs", "ours")}
    theirs(files["float32"], files["theirs"], WIDTHS[name])
    ours(files["float32"], files["ours"], name)
    runs = {tool: partial(session(file).run, None) for tool, file in files.items()}
    for label, (lengths, least) in BATCHES.items():
        sets = [batch(name, lengths, 1000 + 6 * number) for number in range(ROWS // len(lengths))]
        results = {tool: np.array([run(x)[0] for x in sets]) for tool, run in runs.items()}
        exact = results.pop("float32")
        errors = [np.linalg.norm(x - exact) / np.linalg.norm(exact) for x in results.values()]
        times = best_seconds({tool: partial(run, sets[0]) for tool, run in runs.items()}, repeats)
        speed, error = times["theirs"] / times["ours"], errors[1] / errors[0]
        cells = [name, label, *(f"{seconds * 1e3:.1f}" for seconds in times.values())]
        cells += [f"{speed:.2f}", *(f"{x:.2g}" for x in (*errors, error))]
        yield cells, speed >= least and error <= MOST_ERROR


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", default=WIDTHS, choices=WIDTHS)
    parser.add_argument("--repeats", type=int, default=15)
    options, missed = parser.parse_args(), []
    print("| Model | Batch | float32, ms | Theirs | Ours | Times as fast ", end="")
    print("| Their error | Ours | Ratio |\n" + "|---" * 9 + "|")
    for case in options.cases:
        with tempfile.TemporaryDirectory() as folder:
            for cells, is_met in rows_of(case, Path(folder), options.repeats):
                print(f"| {' | '.join(cells)} |", flush=True)
                missed += [", ".join(cells[:2])] * (not is_met)
    if missed:
        sys.exit(f"Short of the target: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
