"""The one function that C calls. No exception gets past it."""

from __future__ import annotations

import threading
from typing import Any

from graphwright._errors import DTypeError, GraphError, SchemaError, ShapeError
from graphwright._native.answers import write
from graphwright._native.arguments import Arguments, NullHandle
from graphwright._native.functions import Functions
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
        arguments, functions = Arguments(ffi, lib), Functions()
        try:
            given = [arguments.read(values + position) for position in range(count)]
            if arguments.owner is not None:
                functions.owner = arguments.owner
            answer = getattr(functions, ffi.string(method).decode())(*given)
            write(ffi, arguments.owner, answer, result)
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
