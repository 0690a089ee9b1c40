"""Write, change and understand ONNX models with one eager, checked builder."""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from graphwright._public import *  # noqa: F403
    from graphwright._public import __all__ as __all__
else:
    # Loaded at first use, so that `graphwright --help` does not wait for onnx.
    def __getattr__(name):
        from importlib import import_module

        if name == "__all__" or not name.startswith("_"):
            source = import_module("graphwright._essentials")
            if name not in source.__all__:
                source = import_module("graphwright._public")
                globals()["__all__"] = source.__all__
            globals().update({key: getattr(source, key) for key in source.__all__})
        if name not in globals():
            raise AttributeError(f"module 'graphwright' has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        return sorted(__getattr__("__all__"))
