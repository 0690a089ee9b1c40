"""Each example checks its own values, and each page's Python blocks run as one program."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from graphwright._cli import load_commands
from testkit.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
DOWNLOAD = re.compile(r"^ *(from huggingface_hub import|import gpt2)", re.MULTILINE)


def run(program, folder):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    done = subprocess.run(
        [sys.executable, program], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def case(path):
    downloads = DOWNLOAD.search(path.read_text(encoding="utf-8"))
    return pytest.param(path, id=path.stem, marks=[pytest.mark.models] if downloads else [])


@pytest.mark.parametrize("example", [case(path) for path in sorted(ROOT.glob("examples/*.py"))])
def test_example(example, tmp_path):
    run(example, tmp_path)


@pytest.mark.parametrize(
    "page", [case(page) for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]
)
def test_page(page, tmp_path):
    program = tmp_path / "page.py"
    program.write_text("\n".join(BLOCK.findall(page.read_text(encoding="utf-8"))), encoding="utf-8")
    run(program, tmp_path)


def test_the_commands_of_the_tasks_page(tmp_path, monkeypatch):
    """After its Python blocks, which write the models. A comment gives a status other than 0."""
    text = (ROOT / "docs/tasks.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(BLOCK.findall(text)), {})
    lines = re.findall(r"^graphwright (.*)", text, re.MULTILINE)
    assert lines
    for line in lines:
        done = CliRunner().invoke(load_commands(), shlex.split(line, comments=True))
        assert done.exit_code == line.endswith("# status 1"), (line, done.output, done.exception)
        assert isinstance(done.exception, SystemExit | None), line
