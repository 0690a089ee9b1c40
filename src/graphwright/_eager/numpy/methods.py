"""The members that a holder has because an ndarray has them. Each calls NumPy's function."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, Self, TypeVar

from graphwright._dims import Size, UndecidedError, product
from graphwright._eager.aliases import Link, is_just_written
from graphwright._eager.handle import Handle, HolderTuple
from graphwright._eager.numpy import dispatch

_H = TypeVar("_H")

# NumPy's shuffle swaps the rows of what is no ndarray, which repeats views. It shows only by this.
warnings.filterwarnings(
    "error", "you are shuffling a '(TensorHolder|ComplexHolder|_Alias|LazyComp)"
)


class _Method(Protocol):
    def __get__(self, holder: _H, owner: Any = None) -> Callable[..., _H]: ...


def _method(name: str, function: str = "") -> _Method:
    def method(self: Handle, *arguments: Any, **keywords: Any) -> Any:
        return dispatch.call_named(self._space, function or name, (self, *arguments), keywords)

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"`np.{function or name}` of this holder, with the same arguments."
    return method


class ArrayMethods(Handle):
    __slots__ = ("__weakref__", "_layout", "_link")
    _layout: int  # one of those in sharing.py
    _link: Link  # set once it has a view, is one, or is written to

    @property
    def ndim(self) -> int | None:
        """The rank; None where it is not known."""
        return self.rank

    @property
    def size(self) -> Size | None:
        """The number of elements, an int or a dim; None where the rank is not known."""
        return None if (shape := self.shape) is None else product(shape)

    @property
    def device(self) -> str:
        """Always "cpu", as in NumPy. The runtime chooses where a model runs."""
        return "cpu"

    def to_device(self, device: str, /, *, stream: None = None) -> Self:
        """This holder, for the one device that there is."""
        if device != "cpu" or stream is not None:
            raise ValueError(f'The only device is "cpu", without streams, not {device!r:.80}.')
        return self

    @property
    def mT(self) -> Self:
        """With the last two axes swapped."""
        return self.swapaxes(-1, -2)

    @property
    def real(self) -> Self:
        """This holder."""
        return self

    def conj(self) -> Self:
        """This holder, as a real array gives itself."""
        return self

    imag = property(_method("imag"), doc="Zeros.")  # type: ignore[arg-type]
    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argpartition = _method("argpartition")
    argsort = _method("argsort")
    clip = _method("clip")
    copy = _method("copy", "ndarray.copy")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = _method("dot")
    flatten = _method("flatten", "ndarray.flatten")
    max = _method("max")
    min = _method("min")
    prod = _method("prod")
    ravel = _method("ravel")
    repeat = _method("repeat")
    round = _method("round")
    searchsorted = _method("searchsorted")
    squeeze = _method("squeeze")
    std = _method("std")
    swapaxes = _method("swapaxes")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")

    def nonzero(self) -> tuple[Self, ...]:
        """For each axis, the indices of the elements that are not 0."""
        return HolderTuple(dispatch.call_named(self._space, "nonzero", [self], {}))

    def sort(self, *arguments: Any, **keywords: Any) -> None:
        """Sorts it in place."""
        dispatch.call_named(self._space, "sort", (self, *arguments), {**keywords, "out": self})

    def fill(self, value: Any) -> None:
        """`x[...] = value`."""
        self[...] = value

    def __setitem__(self, key: Any, value: Any) -> None:
        """Seen through every other name and view. What was computed from it is unchanged."""
        if not is_just_written(value, self, key):
            dispatch.call_named(self._space, "ndarray.__setitem__", (self, key, value), {})

    def __len__(self) -> int:
        if not (shape := self.shape):
            raise TypeError(f"{self!r} has no first axis, or none that is known.")
        if not isinstance(shape[0], int):
            raise UndecidedError(f"len needs an int, but the size is {shape[0]}: use x.shape[0].")
        return shape[0]

    def __array__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError(
            "A holder is no array: it has no elements until the model runs. x.astype(dtype) "
            "converts it, op.Gather(array, x) is array[x], np.asarray(array, like=x) makes a "
            "holder, np.stack and np.concatenate join holders, builder.run gives elements, and "
            "x.constant has those of a constant."
        )

    if TYPE_CHECKING:

        def __array_ufunc__(
            self, ufunc: Any, method: Any, /, *operands: Any, **keywords: Any
        ) -> Any: ...

    else:
        __array_ufunc__ = dispatch.UfuncHook()

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Iterable[type],
        arguments: Sequence[Any],
        keywords: Mapping[str, Any],
    ) -> Any:
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        return dispatch.call_named(self._space, name, arguments, keywords)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        """The Python array API, whose creators add to this holder's builder."""
        from graphwright._eager.numpy.array_api import namespace

        return namespace(self._space, api_version)
