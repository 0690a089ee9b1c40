"""How this layer has its changes taken back, without knowing who does it."""

from collections.abc import Callable
from typing import TypeAlias

# Is told of each change as a function that undoes it, and that function's arguments.
Recorder: TypeAlias = Callable[..., None]


def unrecorded(*_: object) -> None:
    pass
