"""Which of NumPy's results are views, and what is known of how they lie in memory.

The layout serves one purpose: `reshape` and `ravel` give a view of a dense array, and of another
either a view or a copy.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright._dims import Size
from graphwright._eager.aliases import as_array, is_scalar, link_of, make_suspect, make_view
from graphwright._eager.handle import Handle
from graphwright._eager.numpy.indices import index
from graphwright._eager.ops.sizes import leaves
from graphwright._ir import Shape, Value
from graphwright._ir.dtypes import BOOL

if TYPE_CHECKING:
    from graphwright._eager.holder import TensorHolder

# Row-major without gaps; row-major with gaps or steps back; with the axes in any order.
DENSE, STRIDED, UNORDERED = range(3)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READ_ONLY = _names("""broadcast_arrays broadcast_to diag diagonal linalg.diagonal
    lib.stride_tricks.sliding_window_view""")
_PERMUTING = _names("""linalg.matrix_transpose matrix_transpose moveaxis rollaxis rot90 swapaxes
    transpose""")
_CUTTING = _names("array_split dsplit flip fliplr flipud hsplit split unstack vsplit")
_CONVERTING = _names("array asanyarray asarray ascontiguousarray astype")
_WHOLE = _names("atleast_1d atleast_2d atleast_3d expand_dims ravel real reshape squeeze")
ONE_FOR_EACH = _names("atleast_1d atleast_2d atleast_3d broadcast_arrays meshgrid")
_VIEWS = _READ_ONLY | _PERMUTING | _CUTTING | _CONVERTING | _WHOLE
# These give their operand back where there is nothing to do, in some versions of NumPy.
_IDLE = _names("around diff linalg.matrix_power round")
# Whatever their operands' layouts, these give a dense array, or may put the axes in any order.
_DENSE = _names("ascontiguousarray ndarray.copy ndarray.flatten ravel")
_REORDERING = _names("""argwhere einsum linspace logspace nanpercentile nanquantile nonzero unique
    unravel_index""")
_UNORDERED = _READ_ONLY | _PERMUTING | _REORDERING
# Without axes these give an array, which can be written to. The others give a scalar.
_ARRAYS = _names("""array asanyarray asarray block broadcast_arrays broadcast_to copy cov empty
    empty_like expand_dims full full_like isin linalg.tensordot ones ones_like pad resize roll
    select tensordot tile unique unique_all unique_inverse where zeros zeros_like""")
_KIND_KEEPING = _names("astype imag ndarray.copy")


def layout_of(result: Value | None, operands: Iterable[Any], name: str = "") -> int:
    """NumPy gives a new array the order that its operands' axes have."""
    for given in operands:
        if isinstance(given, (list, tuple)):
            layout = layout_of(result, given)
        elif isinstance(given, np.ndarray):
            layout = UNORDERED if given.ndim > 1 and not given.flags.c_contiguous else DENSE
        else:
            layout = getattr(given, "_layout", DENSE)
        if layout == UNORDERED:
            return UNORDERED if _has_axes(result, 4 if name == "matmul" else 2) else DENSE
    return DENSE


def _has_axes(value: Value | None, count: int) -> bool:
    return value is None or (shape := value.shape) is None or len(shape) >= count


def relate(
    name: str, result: TensorHolder, operands: Sequence[Any], settings: Mapping[str, Any], read: Any
) -> None:
    """Ties a result of NumPy's function to the first operand, if it is a view of that."""
    base: Any = operands[-1 if name == "einsum" else 0] if operands else None
    is_array, order = isinstance(base, Handle) and not is_scalar(base), settings.get("order")
    if name in _UNORDERED or order == "F" or (name == "where" and len(operands) == 1):
        result._layout = UNORDERED if _has_axes(result._value, 2) else STRIDED
    elif name in _DENSE and order != "K":
        result._layout = DENSE
    if not is_array:
        pass
    elif _may_share(name, result, operands, settings):
        make_suspect(result, link_of(base))
    elif _shares(name, result, base, settings):
        needs_dense = name in _DENSE or (name in _CONVERTING and order == "C")
        if order == "F" or (needs_dense and base._layout != DENSE):
            make_suspect(result, link_of(base))
        elif name == "reshape":
            relate_reshaped(result, base, read)
        else:
            is_whole = name in _WHOLE or name in _CONVERTING
            relate_view(result, base, DENSE if is_whole else max(result._layout, STRIDED), read)
            result._link.is_read_only |= name in _READ_ONLY
    if name in _ARRAYS or (name in _KIND_KEEPING and is_array):
        as_array(result)


def _may_share(name: str, result: TensorHolder, operands: Sequence[Any], settings: Any) -> bool:
    if name == "einsum" and len(operands) == 2:  # a view, unless it sums
        return np.einsum(operands[0], np.ones([1] * operands[1].ndim)).base is not None
    if name == "meshgrid":
        return not settings.get("copy", True)
    return name in _IDLE and result._value is operands[0]._value and result.rank != 0


def _shares(name: str, result: TensorHolder, base: TensorHolder, settings: Any) -> bool:
    if name in _CONVERTING or name == "reshape":
        is_copied = settings.get("copy", name in ("array", "astype"))
        return not is_copied and result.dtype == base.dtype
    if name in _CUTTING or name == "diag":
        return result.shape != () if name != "diag" else base.rank == 2
    return name in _VIEWS


def relate_view(view: TensorHolder, base: TensorHolder, layout: int, *read: Any) -> None:
    layout = max(layout, base._layout)
    view._layout = layout if layout < UNORDERED or _has_axes(view._value, 2) else STRIDED
    make_view(view, base, *read)


def relate_reshaped(view: TensorHolder, base: TensorHolder, *read: Any) -> None:
    """Strides can always split one axis, and add or drop those of size 1."""
    old, new = base._value.shape, view._value.shape
    if base._layout == DENSE or (
        old is not None and (len(long := _long(old)) < 2 or (new and long == _long(new)))
    ):
        relate_view(view, base, DENSE, *read)
    else:
        view._layout = base._layout if _has_axes(view._value, 2) else STRIDED
        make_suspect(view, link_of(base))


def _long(shape: Shape) -> list[Size]:
    return [size for size in shape if size != 1]


def relate_item(item: TensorHolder, base: TensorHolder, key: Any, opened: list[Any]) -> None:
    """For `base[key]`. `opened` has the key's items, with values for holders."""
    if not all(map(_is_basic, opened)):
        is_turned = len(opened) > 1 and _has_axes(item._value, 2)  # index arrays' axes come first
        item._layout = UNORDERED if is_turned else layout_of(item._value, (base, key))
        return
    cuts = [x for x in opened if x is not None]
    if item._value.shape == () and not any(x is ... for x in cuts):
        return
    while cuts and is_whole(cuts[-1]):
        cuts.pop()
    is_block = not any(x is ... or type(x) is slice for x in cuts[:-1]) and not (
        cuts and type(cuts[-1]) is slice and cuts[-1].step is not None
    )
    if any(isinstance(x, Handle) and not is_scalar(x) for x in leaves(key)):
        make_suspect(item, link_of(base))  # an int gives a view, and an array without axes a copy
        item._layout = max(base._layout, STRIDED)
    elif is_scalar(base):
        as_array(item)
    else:
        relate_view(item, base, DENSE if is_block else STRIDED, index, opened)
        item._link.key = key


def is_whole(item: Any) -> bool:
    return item is ... or (type(item) is slice and item.start is item.stop is item.step is None)


def _is_basic(item: Any) -> bool:
    if type(item) is Value:
        return item.shape == () and item.dtype is not BOOL
    return not isinstance(item, (bool, np.bool_, list, tuple, range, np.ndarray))
