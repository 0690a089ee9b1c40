"""SmolLM2 in onnxruntime-genai: from `graphwright ship`, and from genai's own builder.

A request is a prompt of 600 tokens and 96 new ones, on one thread. KL is against the export in
float32, on 510 tokens of Python's reference manual. Arguments: precisions, by default both.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import onnxruntime_genai as og

from testkit import generation, held_out, trained
from testkit.models import run_peers
from testkit.support import session_of

MODEL = "smolkv_dy"
PROMPT, NEW, SCORED, REPEATS, FEEDS = 600, 96, 510, 7, 8


def peer(to):
    """It is kept on disk."""
    folder = Path.home() / ".cache" / "graphwright" / "genai" / to
    if not (folder / "genai_config.json").exists():
        run_peers("genai_builder.py", "genai's builder", trained.checkpoint(MODEL), folder, to)
    return folder


def ship(to, folder, *more):
    options = ["--target", "onnxruntime-genai", "--to", to, *more]
    options += ["--checkpoint", trained.checkpoint(MODEL), "-o", folder]
    command = [sys.executable, "-m", "graphwright", "ship", trained.path(MODEL), *options]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return folder


def feed_options(scratch):
    for number in range(FEEDS):
        np.savez(file := Path(scratch, f"{number}.npz"), **held_out.sample(MODEL, number))
        yield from ("--feed", file)


def request(model, tokens):
    """CPU seconds for the prompt, and for the new tokens."""
    start = time.process_time()
    steps = generation.generator(model, 1, PROMPT + NEW + 1)
    steps.append_tokens(tokens[None, :PROMPT])
    middle = time.process_time()
    for _ in range(NEW):
        steps.generate_next_token()
    return middle - start, time.process_time() - middle


def log_softmax(logits):
    logits = logits.astype(np.float64)
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def divergence(model, tokens, expected):
    steps, found = generation.generator(model, 1, SCORED + 1), []
    for token in tokens[:SCORED]:
        steps.append_tokens(np.array([[token]]))
        found.append(log_softmax(steps.get_logits().ravel()))
    return (np.exp(expected) * (expected - found)).sum(-1).mean()


def table(folders):
    models = {name: generation.genai_model(folder) for name, folder in folders.items()}
    tokenizer = og.Tokenizer(next(iter(models.values())))
    tokens = tokenizer.encode(" ".join(topics["execmodel"].split()))
    session = session_of(trained.path(MODEL))
    feeds = generation.step_feeds(session, tokens[:SCORED], generation.empty_cache(session))
    expected = log_softmax(session.run(["logits"], feeds)[0][0])
    times = [[request(model, tokens) for model in models.values()] for _ in range(REPEATS)]
    rows = {}
    print("| | MB | Prompt, s | Tokens/s | Request, s | KL |\n|---|---|---|---|---|---|")
    for (name, model), (prompt, new) in zip(models.items(), np.min(times, 0), strict=True):
        size = sum(file.stat().st_size for file in folders[name].glob("model.onnx*")) / 1e6
        speed = f"{prompt:.2f} | {NEW / new:.0f} | {prompt + new:.2f}"
        error = divergence(model, tokens, expected)
        print(f"| {name} | {size:.0f} | {speed} | {error:.4f} |")
        rows[name] = np.array([prompt + new, new, 1 / error])
    print("\n| Beside genai's | Request, times as fast | Decoding | KL |\n|---|---|---|---|")
    for name in (name for name in rows if name.startswith("Graphwright")):
        ratios = rows[f"genai's {name.split()[1].rstrip(',')}"] / rows[name]
        print(f"| {name} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folders = {}
        for to in sys.argv[1:] or ("int8", "int4"):
            folders[f"Graphwright {to}"] = ship(to, Path(scratch, to))
            if to == "int4":
                fed = ship(to, Path(scratch, "fed"), *feed_options(scratch))
                folders["Graphwright int4, with feeds"] = fed
            folders[f"genai's {to}"] = peer(to)
        table(folders)


if __name__ == "__main__":
    main()
