import fcntl
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from graphwright._native.toolchain import ToolchainError, python_headers, python_library
from testkit.support import ROOT, need_program, unavailable

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, f"{command} gave {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


@dataclass
class Sdk:
    folder: Path
    run = staticmethod(run)

    def flags(self, package="graphwright"):
        env = os.environ | {"PKG_CONFIG_PATH": str(self.folder / "lib/pkgconfig")}
        return shlex.split(run(need_program("pkg-config"), "--cflags", "--libs", package, env=env))

    def compile(self, source, folder, *more, flags=None):
        compiler = ["cc", "-std=c99"] if source.suffix == ".c" else ["c++", "-std=c++17"]
        program = folder / source.stem
        need_program(compiler[0])
        run(*compiler, *WARNINGS, source, "-o", program, *more, *(flags or self.flags()))
        return program

    @staticmethod
    def execute(program, *arguments):
        """With no environment at all, and away from the checkout."""
        return run(program, *arguments, env={}, cwd=program.parent)

    @staticmethod
    def command(*arguments, **env):
        return subprocess.run(
            [sys.executable, "-m", "graphwright", *map(str, arguments)],
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": str(ROOT / "src")} | env,
        )


@pytest.fixture(scope="session")
def sdk(tmp_path_factory):
    """Built once for all of xdist's workers, in a folder whose name needs quoting."""
    need_program("cc")
    try:
        python_headers()
        python_library()
    except ToolchainError as error:
        unavailable(error.message)
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = base / "the sdk"
    with open(base / "sdk.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            done = Sdk.command("sdk", folder)
            assert done.returncode == 0, done.stderr
    return Sdk(folder)
