"""What onnxruntime's kernel gives for a call, and whether another result is the same."""

import ml_dtypes
import numpy as np
import onnx

from graphwright._inference.descriptions import Role, Trait
from testkit.boundary_calls import is_float
from testkit.node_runs import is_half, is_native, run_exactly, widened

# Their kernels crash on an empty operand, or leave their results unwritten.
NOT_FOR_EMPTY = """BatchNormalization GRU GlobalLpPool InstanceNormalization LSTM LinearAttention
    QLinearAveragePool QLinearConv QLinearMatMul RNN RoiAlign Unique""".split()  # noqa: SIM905
WEIGHTED = ("AveragePool", "DFT", "GridSample", "Resize", "STFT")  # as exact as their operand is


def validate(model, is_strict=False):
    typed = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=is_strict)
    del typed.graph.output[:]  # of which the checker would want to know the ranks
    onnx.checker.check_model(typed)


def largest(x):
    return np.abs(x.astype(np.float64)).max(initial=0)


def has_no_answer(call):
    """Where the kernel crashes, or is at odds with the specification, or that leaves it open."""
    tensors, setting = call.tensors, call.attributes.get
    x, is_empty = tensors.get(0), any(not each.size for each in tensors.values())
    is_own_product = call.domain and (call.has(Trait.CONTRACTION) or "Rotary" in call.op_type)
    if is_empty and (call.op_type in NOT_FOR_EMPTY or is_own_product):
        return True
    match call.op_type:
        case "Attention" if not call.domain:
            return is_open_attention(call)
        case "BatchNormalization":
            return setting("training_mode") and call.outputs != [True] * 3
        case "Bernoulli":
            return not ((x >= 0) & (x <= 1)).all()
        case "Celu":
            return setting("alpha") == 0
        case "Clip":  # only a kernel of its own type has that type's range for a missing bound
            is_cast = x.dtype == np.float16 or (x.dtype == np.float64 and call.opset < 12)
            has_infinity = any(np.isinf(each).any() for each in tensors.values())
            has_nan = any(np.isnan(bound) for slot, bound in tensors.items() if slot)
            return has_nan or (is_cast and has_infinity and len(tensors) < 3)
        case "Col2Im" | "ReduceMean":  # only the reference has these, and it wraps round
            kinds = "iu" if call.op_type == "Col2Im" else "u"
            return x.dtype.kind in kinds and largest(x) * x.size >= 2**31
        case "DequantizeLinear" if x.itemsize > 2 or is_float(x.dtype):  # its zero point must be 0
            return 2 in tensors and largest(tensors[2]) != 0
        case "Div" if x.dtype.kind == "i":  # which traps
            return ((x == np.iinfo(x.dtype).min) & (tensors[1] == -1)).any()
        case "Einsum":  # the MatMul that replaces it fails on empty unsigned integers
            return is_empty and x.dtype.kind == "u"
        case "GroupNormalization":  # onnx's body is its kernel, and rounds to that type
            return setting("stash_type") in (10, 16)
        case "LRN":  # its running sum of squares cancels
            return largest(x) > 20 or setting("bias", 1) <= 0 or setting("alpha", 0) < 0
        case "LinearAttention":  # its state overflows, in one place or another
            return any(largest(each) > 20 for each in tensors.values())
        case "Pad" if not is_native(x.dtype):  # the reference pads what is cropped to nothing
            return 1 in tensors and (tensors[1] < 0).any()
        case "MeanVarianceNormalization":  # the kernel leaves out epsilon
            return x.size and widened(x).std(tuple(setting("axes", (0, 2, 3)))).min() < 1e-2
        case "QLinearAveragePool":
            return min(x.shape[1:]) < 2
        case "QLinearLeakyRelu" | "QLinearSigmoid":
            return 4 not in tensors
        case "QuantizeLinear":  # the kernel refuses the first two, and goes through int32
            is_mixed = x.dtype != tensors[1].dtype and (is_half(x) or is_half(tensors[1]))
            is_vast = not (largest(x) < 2**30 * tensors[1].astype(np.float64)).all()
            return setting("precision", 0) > 1 or (is_empty and x.ndim > 1) or is_mixed or is_vast
        case "Range":
            return not all(map(np.isfinite, tensors.values()))
        case "ReduceLogSumExp":  # its kernel passes over an infinity, and halves have none
            return (x == np.inf).any() or (is_half(x) and largest(x) > 700)
        case "Resize" if x.itemsize == 8 and setting("mode", "nearest") == "nearest":
            return True  # only the reference has these types, and it picks wrong elements
        case "Resize" | "Upsample" if call.opset < 11 and 1 in tensors:
            return tensors[1].shape != (x.ndim,)
        case "RoiAlign":  # only the reference counts these from the end
            return (tensors[2] < 0).any()
        case "Shrink":  # its kernel takes doubles through float32
            return largest(x) > np.finfo(np.float32).max
        case "TopK":
            return setting("sorted") == 0 or (1 in tensors and not tensors[1].all())
    return False


def is_open_attention(call):
    tensors, setting = call.tensors, call.attributes.get
    is_vast = tensors[0].dtype == np.float16 and largest(tensors[0]) * largest(tensors[1]) > 2e3
    is_beyond_kernel = is_vast or (4 in tensors and not any(call.outputs[1:3]))
    has_more = len(tensors) > 4 or call.attributes.keys() - {"scale", "softcap"}
    return (
        (3 in tensors and tensors[3].dtype.kind in "iu" and has_more)  # -inf as an integer
        or setting("softmax_precision") in (10, 16)  # the reference rounds to it, and no kernel
        or setting("scale", 1) <= 0
        or (6 in tensors and largest(tensors[6]) > tensors[1].shape[-2])
        or (call.opset > 24 and is_beyond_kernel)  # from then on onnxruntime runs onnx's body
        or sum(call.outputs[1:3]) == 1
        or not tensors[0].shape[1]
    )


def truth_of(call):
    """None for a call that is not valid, or has no answer."""
    model, feeds = call.model()
    try:
        if has_no_answer(call):
            return None
        if call.signature.schema and not onnx.defs.get_schema(call.op_type, call.opset).deprecated:
            validate(model, is_strict=True)
        return run_exactly(model, feeds)
    except Exception:  # the errors of onnx and onnxruntime share no other base class
        return None


def flat(results):
    if isinstance(results, list):
        return [x for each in results for x in flat(each)]
    return [] if results is None else [results]


def eps(dtype):
    return float(ml_dtypes.finfo(dtype).eps)


def nudged_runs(call, place, rng):
    """An output in float32 at least: as it is, and from operands that are a few roundings off."""
    wide = {slot: widened(x) for slot, x in call.tensors.items() if is_float(x.dtype)}
    for size in (0, 4, 4, 4, 4):
        nudged = {
            slot: np.asarray(x * (1 + size * eps(x.dtype) * rng.uniform(-1, 1, x.shape)), x.dtype)
            for slot, x in wide.items()
            if call.role(slot) in (Role.DATA, Role.MASK)
        }
        if (results := truth_of(call.with_operands(wide | nudged))) is not None:
            yield flat(results)[place].astype(np.float64)


def is_within_rounding(call, found, expected, runs, is_kept):
    """By element. A half may be one rounding from the kernel's, or from that of float32."""
    a, b, dtype = found.astype(np.float64), expected.astype(np.float64), expected.dtype
    runs, size = np.array(runs or [b]), np.nan_to_num(np.abs(b), posinf=0)
    noise = np.nan_to_num(np.abs(runs - runs[0])).max(0)
    if is_each := call.has(Trait.ELEMENTWISE):
        scale = np.maximum(size, 1)
    else:
        reach = largest(call.operands[0]) if call.op_type in WEIGHTED else 0
        scale, noise = max(size.max(), reach, 1e-3), noise.max()
    unit = max(eps(np.float32), 0 if is_half(expected) and not is_kept else eps(dtype))
    room = 16 * unit * scale + 4 * noise + size * eps(dtype) + float(ml_dtypes.finfo(dtype).tiny)
    rounded = runs[0].astype(dtype).astype(np.float64)
    is_near = (np.abs(a - b) <= room) | (np.abs(a - rounded) <= room) | (a == rounded)
    return is_near | (np.isnan(b) & (not is_each))  # the order of a sum decides on inf - inf


def difference(call, found, expected, rng, is_kept):
    """Empty if they agree. An operator that `is_kept` may go to a kernel that rounds more."""
    found, expected = flat(found), flat(expected)
    if len(found) != len(expected):
        return f"{len(found)} tensors, not {len(expected)}"
    for place, (x, y) in enumerate(zip(found, expected, strict=True)):
        if (x.dtype, x.shape) != (y.dtype, y.shape):
            return f"{x.dtype}{x.shape}, not {y.dtype}{y.shape}"
        if call.has(Trait.RANDOM) and (call.op_type != "Dropout" or call.tensors.get(2)):
            continue
        is_right = (x == y) | ((x != x) & (y != y))
        if not is_float(y.dtype):
            if call.is_quantized:
                is_right = np.abs(x.astype(int) - y) <= 1
        elif not is_right.all() and not call.has(Trait.MOVES | Trait.COMPARES):
            is_right |= is_within_rounding(call, x, y, [*nudged_runs(call, place, rng)], is_kept)
        if not np.all(is_right):
            at = tuple(map(int, np.argwhere(~np.asarray(is_right))[0]))
            return f"output {place} has {x[at]!r} at {at}, not {y[at]!r}"
    return ""
