"""The C compiler, and what a program needs in order to embed this Python."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from graphwright._errors import GraphError

_PYTHON_HINT = (
    "install this Python's development files: `apt install python3-dev`, `dnf install "
    "python3-devel`, or a Python that was configured with --enable-shared."
)


class ToolchainError(GraphError):
    """Something that the SDK is built with is missing, or has failed."""


def find_compiler() -> list[str]:
    if sys.platform != "linux" or sys.maxsize < 2**32:
        raise ToolchainError("The C and C++ SDK is for 64-bit Linux.")
    chosen = shlex.split(os.environ.get("CC", ""))
    for command in [chosen] if chosen else [["cc"], ["gcc"], ["clang"]]:
        if shutil.which(command[0]):
            return command
    raise ToolchainError(
        f"The C compiler {chosen[0]!r}, named by CC, was not found."
        if chosen
        else "No C compiler was found.",
        hint="install gcc (`apt install build-essential`, `dnf install gcc`), or name one in CC.",
    )


def python_headers() -> Path:
    folder = Path(sysconfig.get_path("include"))
    if not (folder / "Python.h").is_file():
        raise ToolchainError(f"Python.h is not in {folder}.", hint=_PYTHON_HINT)
    return folder


def python_library() -> Path:
    """The shared libpython. conda has one beside a Python that was built without."""
    name = f"libpython{sysconfig.get_config_var('LDVERSION')}.so"
    folders = [Path(sysconfig.get_config_var("LIBDIR") or ""), Path(sys.base_prefix, "lib")]
    for folder in folders:
        if found := sorted(folder.glob(f"{name}*")):
            return found[0].resolve()  # with its version: the plain name is only for development
    raise ToolchainError(f"The shared library {name} is not in {folders[0]}.", hint=_PYTHON_HINT)


def run(*command: str | Path, folder: Path) -> None:
    words = list(map(str, command))
    if not shutil.which(words[0]):
        raise ToolchainError(f"{words[0]} was not found.", hint="install binutils.")
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ToolchainError(f"`{shlex.join(words)}` failed:\n{done.stderr[-4000:]}")
