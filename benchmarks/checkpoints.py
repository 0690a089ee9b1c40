"""SmolLM2's checkpoint to a float32 model: by examples/llama.py, and by genai's own builder.

Each is a process of its own, imports included; least of three runs. With `ship`, the model
also goes through `gw.ship`, and onnxruntime-genai runs the folder.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
PEERS = os.environ.get("GRAPHWRIGHT_PEERS_PYTHON") or ROOT / ".venv-peers" / "bin" / "python"
FIND = "from testkit import trained; print(trained.checkpoint('smolkv_dy'))"
SHIP = """
import sys, graphwright as gw
from examples import llama
gw.ship(llama.build(sys.argv[1]), "out", target="onnxruntime-genai", checkpoint=sys.argv[1])
assert "torch" not in sys.modules
"""
RUN = """
from testkit import generation
steps = generation.generator(model := generation.genai_model("out"), 1, 16)
steps.append_tokens((tokens := generation.og.Tokenizer(model)).encode("The capital of France is"))
steps.generate_next_token()
assert tokens.decode(steps.get_next_tokens()) == " Paris"
"""


def measure(command, folder):
    """Peak MiB, CPU seconds and seconds. This process imports little: a peak starts from its."""
    environment = os.environ | {"PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, env=environment, stdout=sys.stderr)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed.")
    return usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, time.perf_counter() - start


def trial(command):
    """The same, and the model's MB."""
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(command, folder)
        if SHIP in command:
            measure([sys.executable, "-c", RUN], folder)
        return *figures, sum(file.stat().st_size for file in Path(folder).rglob("*.onnx*")) / 1e6


def main():
    checkpoint = subprocess.check_output([sys.executable, "-c", FIND], cwd=ROOT, text=True).strip()
    commands = {
        "genai's builder": [PEERS, ROOT / "testkit/genai_builder.py", checkpoint, "out", "fp32"],
        "examples/llama.py": [sys.executable, ROOT / "examples/llama.py", checkpoint],
    }
    runs = [[trial(command) for command in commands.values()] for _ in range(3)]
    rows = {name: map(min, *each) for name, *each in zip(commands, *runs, strict=True)}
    if "ship" in sys.argv:
        rows["The same with `gw.ship`"] = trial([sys.executable, "-c", SHIP, checkpoint])
    print("| | Peak MiB | CPU s | Wall s | Model, MB |\n|---|---|---|---|---|")
    for name, (peak, cpu, wall, size) in rows.items():
        print(f"| {name} | {peak:,.0f} | {cpu:.2f} | {wall:.1f} | {size:.0f} |")


if __name__ == "__main__":
    main()
