"""The built wheel, away from the checkout, with nothing but what it requires."""

import os
import subprocess
import sys
import venv
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from testkit.support import ROOT


def required_by(distribution, found):
    """The installed distributions that it needs without extras, directly or not."""
    for requirement in map(Requirement, distribution.requires or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            needed = metadata.distribution(requirement.name)
            if found.setdefault(needed.name, needed) is needed:
                required_by(needed, found)
    return found


@pytest.fixture(scope="module")
def graphwright(tmp_path_factory):
    """Runs the installed command, in a folder where the demo has saved attention.onnx."""
    folder = tmp_path_factory.mktemp("wheel")
    plain = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    venv.create(folder / "env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "env/bin/python", "install"]
    subprocess.run([*pip, "--no-deps", "--no-index", "--no-compile", wheel], env=plain, check=True)

    # Links stand in for a download, so that the versions are those under test.
    (packages,) = folder.glob("env/lib/*/site-packages")
    (info,) = packages.glob("graphwright-*.dist-info")
    needed = required_by(metadata.Distribution.at(info), {}).values()
    tops = {file.parts[0]: each for each in needed for file in each.files}
    for top in tops.keys() - {"..", "__pycache__"}:
        (packages / top).symlink_to(tops[top].locate_file(top))

    def run(line):
        command = [folder / "env/bin/graphwright", *line.split()]
        return subprocess.run(command, cwd=folder, env=plain, capture_output=True, text=True)

    demo = run("demo")
    assert (demo.returncode, demo.stderr) == (0, "") and "matches NumPy" in demo.stdout
    return run


@pytest.mark.parametrize(
    "line, printed",
    [
        ("--help", "optimize"),
        ("check attention.onnx", "no faults"),
        ("inspect attention.onnx", "Peak memory"),
        ("optimize attention.onnx -o small.onnx --verify", "results match"),
    ],
)
def test_commands_that_need_no_extra(graphwright, line, printed):
    done = graphwright(line)
    assert (done.returncode, done.stderr.strip()) == (0, "") and printed in done.stdout


@pytest.mark.parametrize(
    "line, extra", [("report attention.onnx -o page.html", "report"), ("sdk out", "sdk")]
)
def test_the_others_name_their_extra(graphwright, line, extra):
    done = graphwright(line)
    assert done.returncode == 1 and f"[{extra}]" in done.stderr and "Traceback" not in done.stderr
