"""Runs a shipped folder in the real transformers.js, which `make node-packages` installs."""

import json
import os
import subprocess

from testkit.support import ROOT, need_program, unavailable

PACKAGES = os.environ.get("GRAPHWRIGHT_NODE_PACKAGES", ROOT / ".venv-node")
_PROGRAM = """
const { AutoModel, AutoModelForCausalLM, Tensor, env, pipeline } = require("@huggingface/transformers");
env.allowRemoteModels = false;
const { folder, task, rows, count, text, settings } = JSON.parse(process.argv[1]);
const options = { session_options: { intraOpNumThreads: 1 } };
const tensor = (x) => new Tensor("int64", x.flat().map(BigInt), [x.length, x[0].length]);
async function main() {
  if (text) {
    const made = await (await pipeline(task, folder, options))(text, settings);
    return made.tolist ? made.tolist() : made;
  }
  const inputs = Object.fromEntries(Object.entries(rows).map(([name, x]) => [name, tensor(x)]));
  if (task === "generate") {
    const model = await AutoModelForCausalLM.from_pretrained(folder, options);
    return (await model.generate({ ...inputs, max_new_tokens: count, do_sample: false })).tolist();
  }
  const outputs = await (await AutoModel.from_pretrained(folder, options))(inputs);
  return Object.fromEntries(Object.entries(outputs).map(([name, x]) => [name, x.tolist()]));
}
main().then((x) => console.log(JSON.stringify(x, (_, v) => (typeof v === "bigint" ? Number(v) : v))));
"""  # noqa: E501


def run(folder, task, **request):
    """`rows` go to the model, and `text` through the pipeline for the task."""
    if not os.path.isdir(f"{PACKAGES}/node_modules"):
        unavailable("transformers.js is not installed: run `make node-packages`")
    request = json.dumps({"folder": str(folder), "task": task, **request})
    command = [need_program("node"), "-e", _PROGRAM, request]
    done = subprocess.run(command, cwd=PACKAGES, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])
