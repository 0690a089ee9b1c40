"""`Term`, what NumPy's functions are written in: it promotes as an array does, unlike a holder."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from graphwright._dims import Dim, Size, Symbolic, product
from graphwright._dims.formulas import kind_of
from graphwright._dims.public import inner
from graphwright._eager.numpy import arithmetic
from graphwright._eager.numpy.indices import index, known_shape
from graphwright._eager.numpy.kernels import ORDERING, DType, NotCovered, working_dtype
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.operands import constant_value, operand_values
from graphwright._eager.ops.sizes import leaves, map_nested, tensor_of
from graphwright._eager.ops.versions import fit_call, fit_split, newest
from graphwright._errors import OperandTypeError
from graphwright._ir import Array, DataType, Shape, Value, as_data_type
from graphwright._ir.dtypes import FLOATS, INT64
from graphwright._ir.reachability import reachable

LARGEST_FOLDED = 1024  # elements of a constant that stands in for the nodes that would compute it
_LOWEST = np.int64(-(2**63))
_ON_BOOLS = {"Add": "Or", "Mul": "And", "BitwiseAnd": "And", "BitwiseOr": "Or", "BitwiseXor": "Xor"}


def _operator(
    op_type: str, fold: Callable[[Any, Any], Any], is_reflected: bool = False
) -> Callable[[Term, Any], Term]:
    def method(self: Term, other: Any) -> Term:
        a, b = promoted(self.of(other), self) if is_reflected else promoted(self, self.of(other))
        if a.array is not None and b.array is not None:
            sizes = a.array.size, b.array.size
            if sizes[0] * sizes[1] <= max(*sizes, LARGEST_FOLDED):
                with np.errstate(all="ignore"):
                    return self.of(np.asarray(fold(a.array, b.array)))
        if self.emit.opset < 12 and op_type.endswith("OrEqual"):
            return a.op(op_type.removesuffix("OrEqual"), b) | (a == b)
        if self.emit.opset < 11 and op_type == "Equal":
            return a.of(arithmetic.equal(a.emit, a.value, b.value))
        return a.op(op_type, b)

    return method


class Term:
    """A value, an array, or a Python number or dim, which takes the type of what it meets."""

    __slots__ = ("_dtype", "emit", "source")
    __array_ufunc__ = None

    def __init__(self, emit: Emitter, source: Any, dtype: DType | None = None) -> None:
        """`dtype` is for a dim that stands for a NumPy scalar."""
        self.emit, self.source, self._dtype = emit, source, dtype

    def of(self, given: Any) -> Term:
        """Another operand of the same call."""
        if isinstance(given, Term):
            return given
        if isinstance(given, Symbolic):
            return Term(self.emit, inner(given), given._dtype)
        if type(given) in (bool, int, float) or isinstance(given, Value):
            return Term(self.emit, given)
        if any(isinstance(leaf, (Term, Symbolic)) for leaf in leaves(given)):
            if all(type(item) in (int, Dim) for item in given):
                return self.of(tensor_of(self.emit, given))
            rows = [item.op("Unsqueeze", [0]) for item in common(*map(self.of, given))]
            return rows[0].op("Concat", *rows[1:], axis=0)
        array = np.asarray(given)
        if array.dtype.kind == "O" and not all(isinstance(x, str | bytes) for x in array.ravel()):
            raise OperandTypeError(f"{given!r:.80} is not a holder, an array or numbers.")
        return Term(self.emit, array.astype(as_data_type(array.dtype).numpy, copy=False))

    @property
    def is_weak(self) -> bool:
        return self._dtype is None and not isinstance(self.source, (Value, np.ndarray))

    @property
    def array(self) -> Array | None:
        """The elements, if the call was given them. A constant's may yet be set to others."""
        return None if isinstance(self.source, (Value, Symbolic)) else np.asarray(self.source)

    @property
    def value(self) -> Value:
        if isinstance(self.source, Value):
            return self.source
        if isinstance(self.source, Symbolic):
            return tensor_of(self.emit, self.source, as_data_type(self.dtype))
        return constant_value(self.emit.space, np.asarray(self.source))

    @property
    def dtype(self) -> DType:
        if isinstance(self.source, Value):
            if not (dtype := self.source.dtype):
                raise NotCovered(f" like {self.source}: set_data_type declares its element type")
            return dtype.numpy
        if isinstance(self.source, Symbolic):
            return self._dtype or np.dtype(kind_of(self.source))
        return np.asarray(self.source).dtype

    @property
    def is_float(self) -> bool:
        return as_data_type(self.dtype) in FLOATS

    @property
    def shape(self) -> Shape:
        if isinstance(self.source, Value):
            return known_shape(self.source)
        return getattr(self.source, "shape", ())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Size:
        return product(self.shape)

    def astype(self, dtype: Any) -> Term:
        wanted = as_data_type(dtype)
        if isinstance(self.source, Value):
            return Term(self.emit, self.emit.cast(self.source, wanted))
        if not isinstance(self.source, Symbolic):
            return Term(self.emit, np.asarray(self.source, wanted.numpy))
        if wanted in FLOATS or (wanted is INT64 and kind_of(self.source) is not float):
            return self.of(tensor_of(self.emit, self.source, wanted))
        return self.of(self.emit.cast(self.value, wanted))

    def widened(self) -> Term:
        """In float32 if it is a narrower float, so that a formula rounds only once."""
        return self.astype(np.float32) if self.is_float and self.dtype.itemsize < 4 else self

    def op(self, op_type: str, *others: Any, **attributes: Any) -> Term:
        if op_type == "MatMul" and is_misread(self.source, others[0].source):
            return self.op("MatMul", others[0][:, None])[..., 0]
        return self.ops(op_type, [0], *others, **attributes)[0]

    def ops(
        self, op_type: str, slots: Sequence[int], *others: Any, **attributes: Any
    ) -> list[Term]:
        """These outputs of a node, computed in a type that onnxruntime has a kernel for."""
        space, operands = self.emit.space, [self, *others]
        if op_type in _ON_BOOLS and self.dtype == bool:
            op_type = _ON_BOOLS[op_type]
        called = space.operator("", op_type)
        signature, data = newest(called.signature), int(op_type == "Where")
        variable, dtype = signature.input(data).variable, operands[data].dtype
        working = working_dtype(called, data, dtype)
        is_shifted = op_type in ORDERING and dtype == np.uint64
        for slot, given in enumerate(operands):
            if isinstance(given, Term):
                if working != dtype and signature.input(slot).variable == variable:
                    given = given.astype(working) + _LOWEST if is_shifted else given.astype(working)
                operands[slot] = given.value
            elif given is not None:
                operands[slot] = tensor_of(self.emit, map_nested(_as_size, given))
        attributes = {key: given for key, given in attributes.items() if given is not None}
        count = max(len(slots), called.signature.min_outputs)
        if op_type == "Split":
            fit_split(called, operands, attributes, count)
        inputs = operand_values(space, called, fit_call(called, operands, attributes))
        results = list(map(self.of, space.add_node(called, inputs, attributes, count).outputs))
        if working != dtype and 0 in slots and signature.output(0).variable == variable:
            results[0] = (results[0] + _LOWEST if is_shifted else results[0]).astype(dtype)
        return [results[slot] for slot in slots]

    __add__, __radd__ = _operator("Add", np.add), _operator("Add", np.add, True)
    __sub__, __rsub__ = _operator("Sub", np.subtract), _operator("Sub", np.subtract, True)
    __mul__, __rmul__ = _operator("Mul", np.multiply), _operator("Mul", np.multiply, True)
    # For floats.
    __truediv__, __rtruediv__ = _operator("Div", np.divide), _operator("Div", np.divide, True)
    # For indices: the divisor is positive, and for // the dividend is not negative.
    __floordiv__, __mod__ = _operator("Div", np.floor_divide), _operator("Mod", np.remainder)
    __lt__, __le__ = _operator("Less", np.less), _operator("LessOrEqual", np.less_equal)
    __gt__, __ge__ = _operator("Greater", np.greater), _operator("GreaterOrEqual", np.greater_equal)
    _equal = _operator("Equal", np.equal)
    # For bools.
    __and__, __or__ = _operator("And", np.logical_and), _operator("Or", np.logical_or)
    __xor__ = _operator("Xor", np.logical_xor)

    def __eq__(self, other: object) -> Term:  # type: ignore[override]
        return self._equal(other)

    def __ne__(self, other: object) -> Term:  # type: ignore[override]
        return ~(self == other)

    def __invert__(self) -> Term:
        return self.op("Not") if self.array is None else self.of(~self.array)

    def __neg__(self) -> Term:
        return 0 - self if self.dtype.kind == "u" else self.op("Neg")

    def __abs__(self) -> Term:
        return self if self.dtype.kind in "bu" else self.op("Abs")

    def __getitem__(self, key: Any) -> Term:
        items = key if isinstance(key, tuple) else (key,)
        if self.array is not None and all(map(_is_plain_index, items)):
            return self.of(np.asarray(self.array[key]))
        opened = map_nested(lambda x: x.source if isinstance(x, Term) else x, list(items))
        return self.of(index(self.emit, self.value, opened))

    def __index__(self) -> int:
        if self.array is None:
            self._not_known()
        return operator.index(self.source)

    def _not_known(self, *arguments: object, **keywords: object) -> NoReturn:
        raise NotCovered(f" with {self.source} for an argument that must be known while building")

    __bool__ = __float__ = __iter__ = __array__ = _not_known


def promoted(*terms: Term) -> list[Term]:
    """In one type, by the rules of NumPy's operators."""
    dtype = np.result_type(*(kind_of(x.source)() if x.is_weak else x.dtype for x in terms))
    return [x.astype(dtype) for x in terms]


def common(*terms: Term) -> list[Term]:
    """In one type, as if each had been made an array first."""
    dtype = np.result_type(*(x.dtype for x in terms))
    return [x.astype(dtype) for x in terms]


def is_computable(dtype: DataType) -> bool:
    """Not complex, and not one of the types of 8 bits or less that serve only for storage."""
    return not dtype or dtype.numpy.char in "?bBhHiIlLqQefdO" or dtype is DataType.DT_BFLOAT16


def is_misread(matrix: Any, vector: Any) -> bool:
    """onnxruntime fuses a Transpose into a MatMul, and beside a vector then leaves it out."""

    def sources(value: Value) -> list[Value]:
        node = value.producer
        inputs = node.inputs if node and node.op_type != "MatMul" else ()
        return [x for x in inputs if x is not None and _rank(x) > 1]

    def may_be_transposed(value: Value) -> bool:
        if (node := value.producer) is None:  # a function is inlined, and so may a branch be
            return value.graph is not None and value.graph is not value.graph.model.graph
        return node.op_type in ("Transpose", "If") or bool(node.domain)

    is_product = isinstance(matrix, Value) and _rank(matrix) > 1 and _rank(vector) == 1
    return is_product and any(map(may_be_transposed, reachable([matrix], sources)))


def _rank(given: Any) -> int:
    """Taken as 2 where it is not known."""
    return 2 if (shape := getattr(given, "shape", ())) is None else len(shape)


def _as_size(given: Any) -> Any:
    if isinstance(given, Term):
        return given.astype(np.int64).value
    return int(given) if isinstance(given, np.integer) else given


def _is_plain_index(item: Any) -> bool:
    parts = (item.start, item.stop, item.step) if isinstance(item, slice) else (item,)
    return all(part is None or part is ... or type(part) is int for part in parts)
