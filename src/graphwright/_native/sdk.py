"""Compiles and lays out the SDK."""

from __future__ import annotations

import contextlib
import io
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from sysconfig import get_python_version
from tempfile import TemporaryDirectory

import graphwright
from graphwright._codegen.catalogue import entries, entry
from graphwright._codegen.families import FAMILIES
from graphwright._errors import missing_extra
from graphwright._files import write_file
from graphwright._native import toolchain
from graphwright._native.c_source import c_files, settings_header, types_header
from graphwright._native.cpp_source import cpp_header
from graphwright._native.linking import BASE, cmake_files, pkg_config_files
from graphwright._native.parameters import Function, function_of, header
from graphwright._native.protocol import DECLARATIONS, ENTRY_POINT

_HERE = Path(__file__).parent
_BRIDGE = "graphwright_bridge"
_START_SCRIPT = """\
import signal, sys
if is_ours:
    # Importing `signal` takes Ctrl-C from a program that has left it at its default.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not is_named:
        sys.path[:0] = [folder for folder in {path!a} if folder not in sys.path]
import _cffi_backend, graphwright._native.bridge
if graphwright.__version__ != {version!a}:
    raise ImportError("it has Graphwright " + graphwright.__version__ + ", not " + {version!a})
"""


class Workshop:
    """A scratch folder with `include` and `lib`, which are installed only when all has compiled."""

    def __init__(self, folder: Path, compiler: list[str]) -> None:
        self.folder, self._compiler = folder, compiler
        shutil.copytree(_HERE / "include", folder / "include", copy_function=shutil.copyfile)
        (folder / "lib").mkdir()
        self.write({"include/c_types.h": types_header()})

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, "utf-8", "surrogateescape")

    def compile(self, source: str | Path, *flags: str | Path) -> str:
        command = [*self._compiler, "-c", "-fPIC", "-pthread", "-Iinclude", "-I.", *flags, source]
        toolchain.run(*command, folder=self.folder)
        return f"{Path(source).stem}.o"

    def link(self, name: str, *parts: str | Path) -> None:
        flags = ["-shared", "-pthread", f"-Wl,-soname,lib{name}.so", "-o", f"lib/lib{name}.so"]
        toolchain.run(*self._compiler, *flags, *parts, folder=self.folder)

    def add_family(
        self,
        family: str,
        functions: list[Function],
        *libraries: str,
        definitions: str | None = None,
    ) -> str:
        """Writes its headers and library, and returns its object file."""
        c_header, source = c_files(family, functions, definitions)
        self.write(
            {
                f"include/es_{family}_ops_c.h": c_header,
                f"include/es_{family}_ops.h": cpp_header(family, functions),
                f"es_{family}.c": source,
            }
        )
        compiled = self.compile(f"es_{family}.c", "-std=c99")
        self.link(f"es_{family}", compiled, *libraries)
        return compiled

    def install(self, target: Path, *patterns: str) -> None:
        for path in [found for pattern in patterns for found in self.folder.glob(pattern)]:
            if path.is_file():
                destination = target / path.relative_to(self.folder)
                destination.parent.mkdir(parents=True, exist_ok=True)
                write_file(destination, path.read_bytes(), path.stat().st_mode & 0o777)


@contextlib.contextmanager
def workshop() -> Iterator[Workshop]:
    compiler = toolchain.find_compiler()
    with TemporaryDirectory() as folder:
        yield Workshop(Path(folder), compiler)


def standard_families() -> dict[str, list[Function]]:
    families = {name: [entry("", op) for op in ops] for name, ops in FAMILIES.items()}
    families["ml"] = entries("ai.onnx.ml")
    return {name: list(map(function_of, found)) for name, found in families.items()}


def build_sdk(directory: str | os.PathLike[str]) -> None:
    target = Path(directory).resolve()
    if unusable := re.search(r"""[\x00-\x1f"'#$,:;\\]""", str(target)):
        raise toolchain.ToolchainError(
            f"The SDK's path cannot contain {unusable[0]!r}, which means something to linkers, "
            f"pkg-config or CMake: {target}"
        )
    families = standard_families()
    with workshop() as shop:
        _add_bridge(shop, target)
        objects = [
            shop.compile(_HERE / "runtime" / source, "-std=c99", "-O1")
            for source in ("functions.c", "channel.c")
        ]
        shop.link(BASE, *objects, "-ldl", "-Wl,-z,nodelete", "-Wl,-rpath,$ORIGIN")
        for family, functions in families.items():
            objects.append(
                shop.add_family(family, functions, "-Llib", f"-l{BASE}", "-Wl,-rpath,$ORIGIN")
            )
        toolchain.run("ar", "rcsD", f"lib/lib{BASE}_static.a", *objects, folder=shop.folder)
        for name, suffix in (("es_all_ops_c.h", "_c.h"), ("es_all_ops.h", ".h")):
            includes = [f'"es_{family}_ops{suffix}"' for family in families]
            shop.write({f"include/{name}": header(name, "Every family.", includes, [])})
        shop.write(pkg_config_files([*families]) | cmake_files([*families]))
        shop.install(target, "include/**/*", "lib/**/*")


def _add_bridge(shop: Workshop, target: Path) -> None:
    headers, library = toolchain.python_headers(), toolchain.python_library()
    try:
        from cffi import FFI
    except ImportError:
        raise missing_extra("Building the C and C++ SDK", "sdk") from None
    settings = {
        "ES_BRIDGE_NAME": f"lib{_BRIDGE}.so",
        "ES_BUILT_LIBDIR": str(target / "lib"),
        "ES_NEEDS": f"Python {get_python_version()} and graphwright[sdk] {graphwright.__version__}",
        "ES_PYTHON_LIBRARY": library.name,
        "ES_PYTHON_PATH": sys.executable,
        "ES_START_SCRIPT": _START_SCRIPT.format(
            path=_import_path(), version=graphwright.__version__
        ),
    }
    shop.write({"settings.h": settings_header(settings)})
    ffi = FFI()
    ffi.cdef(DECLARATIONS)
    ffi.embedding_api(ENTRY_POINT)
    ffi.set_source(_BRIDGE, (_HERE / "runtime/start.c").read_text("utf-8"))
    ffi.embedding_init_code(
        f"from {_BRIDGE} import ffi, lib\n"
        "from graphwright._native.bridge import connect\n"
        "connect(ffi, lib)\n"
    )
    with contextlib.redirect_stdout(io.StringIO()):  # cffi announces the file
        ffi.emit_c_code(str(shop.folder / "bridge.c"))
    compiled = shop.compile("bridge.c", "-I", headers, "-I", _HERE / "runtime")
    shop.link(_BRIDGE, compiled, library, "-Xlinker", "-rpath", "-Xlinker", library.parent)


def _import_path() -> list[str]:
    """Where this process imports from, PYTHONPATH included, less the folder it was started in."""
    package = str(_HERE.parents[1])
    folders = [os.path.abspath(folder) for folder in sys.path[0 if sys.flags.safe_path else 1 :]]
    return folders if package in folders else [package, *folders]
