"""The one function that C calls. No exception gets past it."""

from __future__ import annotations

import threading
from typing import Any

from graphwright._errors import DTypeError, GraphError, SchemaError, ShapeError
from graphwright._native.answers import write
from graphwright._native.arguments import Arguments, NullHandle
from graphwright._native.functions import Functions
from graphwright._native.handles import collect_garbage
from graphwright._native.protocol import Kind, Status

_STATUSES: list[tuple[type[BaseException] | tuple[type[BaseException], ...], Status]] = [
    (SchemaError, Status.ERROR_SCHEMA),
    (DTypeError, Status.ERROR_DTYPE),
    (ShapeError, Status.ERROR_SHAPE),
    (GraphError, Status.ERROR_GRAPH),
    ((TypeError, ValueError), Status.ERROR_ARGUMENT),
    (RuntimeError, Status.ERROR_STATE),
    (OSError, Status.ERROR_FILE),
    (BaseException, Status.ERROR_OTHER),
]


def connect(ffi: Any, lib: Any) -> None:
    """Called once, by the module that cffi has embedded."""
    thread = threading.local()

    def graphwright_dispatch(method: Any, values: Any, count: int, result: Any) -> Status:
        arguments = Arguments(ffi, lib)
        try:
            answer = _call(ffi.string(method).decode(), arguments, values[0:count])
            write(ffi, arguments.owner, answer, result)
            collect_garbage()
        except BaseException as error:
            is_null = isinstance(error, NullHandle)
            message = f"{'ValueError' if is_null else type(error).__name__}: {error}"
            raw = message.replace("\0", "\\0").encode(errors="backslashreplace")
            thread.message = result.pointer = ffi.new("char[]", raw)  # until C has copied it
            result.integer = error.kind if isinstance(error, NullHandle) else Kind.NONE
            return next(status for kinds, status in _STATUSES if isinstance(error, kinds))
        finally:
            arguments.release()
        return Status.OK

    ffi.def_extern(error=Status.ERROR_OTHER)(graphwright_dispatch)


def _call(method: str, arguments: Arguments, values: Any) -> object:
    given, functions = list(map(arguments.read, values)), Functions()
    if arguments.owner is not None:
        functions.owner = arguments.owner
    return getattr(functions, method)(*given)
