"""`graphwright sdk` in other surroundings than a working checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import graphwright as gw
from graphwright._native.sdk import build_sdk

ROOT = Path(__file__).parents[2]


def test_a_wheel_in_another_environment(sdk, tmp_path):
    sdk.run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("*-py3-none-any.whl")
    venv = tmp_path / "vénv"
    env = {"PATH": os.environ["PATH"]}
    sdk.run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    sdk.run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, env=env)
    # It borrows the dependencies. A folder named here has no say in where Graphwright is found.
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    sdk.run(venv / "bin/graphwright", "sdk", "sdk", cwd=tmp_path, env=env)
    built = type(sdk)(tmp_path / "sdk")
    program = built.compile(ROOT / "examples/c/sum.c", tmp_path)
    sdk.run(program, cwd=tmp_path, env={"PYTHONHOME": "/nowhere", "PYTHONPATH": "/nowhere"})
    assert len(gw.load(tmp_path / "sum.onnx").inputs) == 2

    venv = venv.rename(tmp_path / "deployed")
    (packages,) = venv.glob("lib/*/site-packages")
    for named in (venv, "deployed/bin/python"):
        sdk.run(program, cwd=tmp_path, env={"GRAPHWRIGHT_PYTHON": str(named)})
    env = {"GRAPHWRIGHT_PYTHON": "/nowhere"}
    done = subprocess.run([program], capture_output=True, text=True, cwd=tmp_path, env=env)
    assert done.returncode > 0 and "environment of /nowhere: No such file" in done.stderr

    venv = venv.rename(tmp_path / "vénv")
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "graphwright/__init__.py").write_text("raise ImportError('out of order')")
    done = subprocess.run([program], capture_output=True, text=True, cwd=tmp_path, env={})
    assert done.returncode > 0
    assert "out of order" in done.stderr and "run `graphwright sdk` again" in done.stderr

    shutil.rmtree(venv)
    done = subprocess.run([program], capture_output=True, text=True, cwd=tmp_path, env={})
    assert done.returncode > 0 and "could not start the Python environment" in done.stderr


@pytest.mark.parametrize("package", ["graphwright", "graphwright-static"])
def test_an_sdk_is_moved_before_and_after_a_program_is_built(sdk, tmp_path, package):
    moved = type(sdk)(shutil.copytree(sdk.folder, tmp_path / "first place/sdk"))
    flags = [*moved.flags(package), "-Wl,-rpath,$ORIGIN/sdk/lib"]
    assert str(sdk.folder) not in " ".join(flags)
    moved.compile(ROOT / "examples/c/sum.c", moved.folder.parent, flags=flags)
    second = moved.folder.parent.rename(tmp_path / "second")

    def bridge_of(program, **env):
        env |= {"LD_DEBUG": "files"}
        done = subprocess.run([program], capture_output=True, text=True, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr[-2000:]
        return re.search(r"calling init: (.*)/libgraphwright_bridge", done.stderr)[1]

    assert bridge_of(second / "sum") == str(second / "sdk/lib")
    third = (second / "sdk").rename(tmp_path / "third")
    assert bridge_of(second / "sum", LD_LIBRARY_PATH=str(third / "lib")) == str(third / "lib")


def test_no_compiler(sdk, tmp_path):
    done = sdk.command("sdk", tmp_path / "sdk", PATH=str(tmp_path), CC="")
    assert done.returncode == 1 and "No C compiler" in done.stderr and "install gcc" in done.stderr
    assert not (tmp_path / "sdk").exists()


def test_generate_with_no_compiler_still_writes_the_wheel(sdk, tmp_path):
    done = sdk.command("generate", "Abs", "--name", "few", "-o", tmp_path, CC="no-such-compiler")
    assert done.returncode == 0 and "no-such-compiler" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["whl"]


@pytest.mark.usefixtures("sdk")  # all else is there
def test_no_libpython(tmp_path, monkeypatch):
    monkeypatch.setitem(sysconfig.get_config_vars(), "LDVERSION", "0.0")
    with pytest.raises(gw.GraphError, match=r"(?s)libpython0\.0\.so.*python3-dev"):
        build_sdk(tmp_path / "sdk")
    assert not (tmp_path / "sdk").exists()


def test_a_path_that_linkers_would_misread(tmp_path):
    with pytest.raises(gw.GraphError, match="cannot contain ':'"):
        build_sdk(tmp_path / "a:b")
