"""For each rule, a graph that it rewrites and a near miss that it must leave alone."""

# ruff: noqa: E501  (a case to a line)
END = 2**63 - 1
W = "float[2,2,2] w = {1,2,3,4,-1,0.5,2,-3}, float[2] b = {0.5,-1}"
NORM = "float[2] g = {2,-3}, float[2] h = {1,2}, float[2] m = {0.5,1}, float[2] v = {4,0.25}"
SWAP = "t = Reshape(x, a) u = Transpose<perm=[0,2,1]>(t) r = Reshape(u, b)"
M = "float[3,2] w = {1,2,3,4,5,6}, float[2] b = {1,-1}"


def g(inputs, output, constants, body):
    return f"g ({inputs}) => ({output} y) <{constants}> {{ {body} }}".replace("<>", "")


def on(x, output, constants, body):
    """A graph of one input, in which the last value `r` is the output."""
    return g(f"{x} x", output, constants, f"{body}  y = Neg(r)")


def unary(constants, body, x="float[N,4]", output="float[N,4]"):
    return on(x, output, constants, body)


def conv(constants, body, output="float[N,2,A]"):
    return on("float[N,2,5]", output, f"{W}, {constants}", body)


def ints(**lists):
    return ", ".join(f"int64[{len(v)}] {k} = {{{','.join(map(str, v))}}}" for k, v in lists.items())


def late_half(half):
    constants = f"float q = {{1.4142135}}, float o = {{1}}, float h = {{{half}}}"
    return unary(constants, "d = Div(x, q) e = Erf(d) a = Add(e, o) m = Mul(h, a) r = Mul(x, m)")


# rule, graph, the operators left before the final Neg
FIRES = [
    ("respell_gelu", late_half(0.5), ["Div", "Erf", "Add", "Mul", "Mul"]),
    ("remove_identity", unary("", "r = Identity(x)"), []),
    ("remove_same_shape", unary(ints(s=[0, 4]), "r = Reshape(x, s)"), []),
    ("remove_same_shape", unary(ints(s=[1, 4]), "r = Expand(x, s)"), []),
    ("remove_whole_slice", unary(ints(a=[0], b=[END]), "r = Slice(x, a, b)"), []),
    ("remove_empty_pad", unary(ints(p=[0, 0, 0, 0]), "r = Pad(x, p)"), []),
    ("remove_whole_gather", unary(ints(i=[0, 1, 2, 3]), "r = Gather<axis=1>(x, i)"), []),
    ("remove_single_part", unary("", "r = Concat<axis=0>(x)"), []),
    ("remove_dropout", unary("float q = {0.5}", "r, mask = Dropout(x, q)"), []),
    ("remove_same_cast", unary("", "r = Cast<to=1>(x)"), []),
    ("cast_like_known_type", unary("double d = {1}", "r = CastLike(x, d)", output="double[N,4]"), ["Cast"]),
    ("merge_casts", unary("", "t = Cast<to=11>(x) r = Cast<to=1>(t)"), []),
    ("merge_casts", unary("", "t = Cast<to=7>(x) r = Cast<to=1>(t)", x="int32[N,4]"), ["Cast"]),
    ("transpose_without_reshapes", on("float[N,2,3,4]", "float[N,2,4,3]", ints(a=[-1, 3, 4], b=[-1, 2, 4, 3]), SWAP), ["Transpose"]),
    ("transpose_without_reshapes", on("float[B,2,N,4]", "float[B,2,4,N]", ints(m=[-1], f=[4]), f"n = Shape<start=2,end=3>(x) l = Shape<end=2>(x) a = Concat<axis=0>(m, n, f) b = Concat<axis=0>(l, f, n) {SWAP}"), ["Transpose"]),
    ("merge_transposes", on("float[N,N,N]", "float[N,N,N]", "", "t = Transpose<perm=[0,2,1]>(x) r = Transpose<perm=[1,0,2]>(t)"), ["Transpose"]),
    ("remove_idle_transpose", unary("", "r = Transpose<perm=[0,1]>(x)"), []),
    ("merge_views", unary(ints(a=[0], b=[3]), "t = Unsqueeze(x, a) r = Unsqueeze(t, b)", output="float[1,N,4,1]"), ["Unsqueeze"]),
    ("merge_views", unary(ints(a=[0], s=[-1, 2]), "t = Unsqueeze(x, a) r = Reshape(t, s)", output="float[A,2]"), ["Reshape"]),
    ("merge_expands", unary(ints(a=[2, 1, 1], b=[2, 1, 4]), "t = Expand(x, a) r = Expand(t, b)", output="float[2,N,4]"), ["Expand"]),
    ("broadcast_without_expand", unary("float[4] c = {1,2,3,4}", "s = Shape(x) t = Expand(c, s) r = Add(x, t)"), ["Add"]),
    ("cancel_transposes", on("float[N,2,3]", "float[N,2,3]", "float[2] c = {1,2}", "t = Transpose<perm=[2,0,1]>(x) u = Mul(t, c) r = Transpose<perm=[1,2,0]>(u)"), ["Mul"]),
    ("constant_reshape_target", unary(ints(c=[2, 2]), "n = Shape<end=1>(x) s = Concat<axis=0>(n, c) r = Reshape(x, s)", output="float[N,2,2]"), ["Reshape"]),
    ("constant_reshape_target", unary(ints(c=[4]), "n = Shape<end=1>(x) s = Concat<axis=0>(c, n) r = Reshape<allowzero=1>(x, s)", output="float[4,N]"), ["Reshape"]),
    ("constant_expand_target", on("float[N,1]", "float[N,3]", ints(c=[3]), "n = Shape<end=1>(x) s = Concat<axis=0>(n, c) r = Expand(x, s)"), ["Expand"]),
    ("ranged_shape", unary(ints(i=[0]), "s = Shape(x) r = Gather(s, i)", output="int64[1]"), ["Shape"]),
    ("gather_with_axis", unary("int64 i = {2}, " + ints(a=[1]), "t = Gather<axis=1>(x, i) r = Unsqueeze(t, a)", output="float[N,1]"), ["Gather"]),
    ("concat_sizes_directly", unary(ints(c=[1, 2, 3], s=[2, 2], f=[-1]), "n = Shape<end=1>(x) a = Concat<axis=0>(n, c) b = Reshape(a, s) d = Transpose(b) r = Reshape(d, f)", output="int64[4]"), ["Shape", "Concat"]),
    ("merge_slices", unary(ints(a=[1], b=[9], d=[2]), "t = Slice(x, a, b, a) r = Slice(t, a, d, a)", output="float[N,1]"), ["Slice"]),
    ("merge_slices", unary(ints(a=[1], b=[9], d=[2]), "t = Slice(x, a, b) r = Slice(t, a, d, a)", output="float[A,1]"), ["Slice"]),
    ("slices_to_split", unary(ints(a=[0], b=[2], c=[END], k=[1]), "t = Slice(x, b, c, k) u = Slice(x, a, b, k) r = Sub(t, u)", output="float[N,2]"), ["Split", "Sub"]),
    ("slice_of_concat", unary(ints(a=[4], b=[8], k=[1]), "t = Exp(x) u = Concat<axis=1>(x, t) r = Slice(u, a, b, k)"), ["Exp"]),
    ("flatten_concat", unary("", "t = Concat<axis=1>(x, x) r = Concat<axis=-1>(t, x)", output="float[N,12]"), ["Concat"]),
    ("concat_of_split", unary("", "a, b = Split<axis=1, num_outputs=2>(x) r = Concat<axis=1>(a, b)"), []),
    ("merge_gathers", unary(ints(i=[3, 0, 2], j=[-1, 0]), "t = Gather<axis=1>(x, i) r = Gather<axis=1>(t, j)", output="float[N,2]"), ["Gather"]),
    ("merge_pads", unary(ints(p=[0, 1, 0, 2]), "t = Pad(x, p) r = Pad(t, p)", output="float[N,10]"), ["Pad"]),
    ("item_of_sequence", unary("int64 i = {-1}", "t = Exp(x) s = SequenceConstruct(x, t) r = SequenceAt(s, i)"), ["Exp"]),
    ("item_of_split", unary("int64 i = {1}, int64 n = {3}", "s = SplitToSequence<axis=1>(x, n) r = SequenceAt(s, i)", output="float[N,1]"), ["Slice"]),
    ("remove_neutral", unary("float[4] c = {1,1,1,1}", "r = Mul(c, x)"), []),
    ("remove_added_zero", unary("float c = {0}", "r = Add(x, c)"), []),
    ("cancel_negations", unary("", "t = Neg(x) u = Neg(t) r = Exp(u)"), ["Exp"]),
    ("remove_repeat", unary("", "t = Relu(x) r = Relu(t)"), ["Relu"]),
    ("absorb_negation", unary("", "t = Exp(x) u = Neg(t) r = Add(u, x)"), ["Exp", "Sub"]),
    ("multiply_by_reciprocal", unary("", "t = Exp(x) u = Reciprocal(t) r = Mul(u, x)"), ["Exp", "Div"]),
    ("merge_factors", unary("float a = {3}, float b = {4}", "t = Mul(a, x) r = Div(t, b)"), ["Mul"]),
    ("merge_terms", unary("float a = {3}, float b = {-4}", "t = Add(a, x) r = Sub(t, b)"), ["Add"]),
    ("decided_where", unary("bool[1] c = {0}", "t = Exp(x) r = Where(c, t, x)"), []),
    ("swap_where", unary("float c = {0}", "t = Less(x, c) u = Not(t) r = Where(u, c, x)"), ["Less", "Where"]),
    ("merge_clips", unary("float c = {0.75}", 't = Clip(x, "", c) r = Relu(t)'), ["Clip"]),
    ("fold_batch_normalization", conv(NORM, "t = Conv(x, w, b) r = BatchNormalization(t, g, h, m, v)"), ["Conv"]),
    ("fold_batch_normalization", conv(NORM, "t = ConvTranspose(x, w) r = BatchNormalization(t, g, h, m, v)"), ["ConvTranspose"]),
    ("fold_batch_normalization", on("float[N,3]", "float[N,2]", f"{M}, {NORM}", "t = Gemm<alpha=2.0, beta=0.5>(x, w, b) r = BatchNormalization(t, g, h, m, v)"), ["Gemm"]),
    ("fold_scale", conv("float[4,1] c = {2,3,4,5}", "t = ConvTranspose<group=2>(x, w) r = Mul(t, c)", "float[N,4,A]"), ["ConvTranspose"]),
    ("fold_bias", conv("float[2,1] c = {2,3}", "t = Conv(x, w, b) r = Sub(t, c)"), ["Conv"]),
    ("fold_padding", conv(ints(p=[0, 0, 1, 0, 0, 2]), "t = Pad(x, p) r = Conv<pads=[1,0]>(t, w)"), ["Conv"]),
    ("fold_batch_normalization", on("float[N,3]", "float[N,2]", f"{M}, {NORM}", "t = MatMul(x, w) r = BatchNormalization(t, g, h, m, v)"), ["Gemm"]),
    ("remove_zero_bias", conv("float[2] z = {0,0}", "r = Conv(x, w, z)"), ["Conv"]),
    ("fold_pool_padding", conv(ints(p=[0, 0, 1, 0, 0, 2]), "t = Pad(x, p) r = AveragePool<kernel_shape=[3]>(t)"), ["AveragePool"]),
    ("gathers_to_split", unary(ints(i=[0, 1], j=[-2, 3]), "t = Gather<axis=1>(x, j) u = Gather<axis=1>(x, i) r = Sub(t, u)", output="float[N,2]"), ["Split", "Sub"]),
    ("cancel_transposes", on("float[N,2,3]", "float[N,4,4]", ints(p=[1, 0, 0, 0, 0, 0]), "t = Transpose<perm=[2,0,1]>(x) a = Relu(t) b = Concat<axis=-1>(a, t) c = Pad(b, p) r = Transpose<perm=[1,2,0]>(c)"), ["Relu", "Concat", "Pad"]),
    ("cancel_transposes", on("float[N,N]", "float[N,N]", "", "t = Transpose(x) a = Relu(t) b = Transpose(a) r = MatMul(a, b)"), ["Relu", "Transpose", "MatMul"]),
    ("matmul_add_to_gemm", on("float[N,3]", "float[N,2]", M, "t = MatMul(x, w) r = Add(b, t)"), ["Gemm"]),
    ("multiply_vector_first", on("float[2,N]", "float[N]", M, "t = Transpose(x) r = MatMul(t, b)"), ["MatMul"]),
    ("transpose_into_gemm", on("float[3,N]", "float[N,2]", M, "t = Transpose(x) r = Gemm(t, w, b)"), ["Gemm"]),
    ("inline_known_branch", unary("bool c = {0}", "r = If(c) <then_branch = a () => (float[N,4] u) { u = Exp(x) }, else_branch = b () => (float[N,4] u) { u = Sin(x) }>"), ["Sin"]),
    ("merge_duplicates", unary("", "a = Exp(x) b = Exp(x) r = Add(a, b)"), ["Exp", "Add"]),
    ("share_shapes", unary("", "t = Exp(x) a = Shape(x) b = Shape(t) r = Mul(a, b)", output="int64[2]"), ["Shape", "Mul"]),
    ("fold_shapes", unary("", "s = Shape<start=1>(x) c = Cast<to=1>(s) r = Mul(x, c)"), ["Mul"]),
    ("fold_constants", unary("float c = {2}", "s = Sqrt(c) r = Mul(x, s)"), ["Mul"]),
    ("merge_initializers", unary("float a = {2}, float b = {2}", "t = Pow(x, a) r = Mul(t, b)"), ["Pow", "Mul"]),
    ("remove_dead", unary("", "t = Exp(x) r = Sin(x)"), ["Sin"]),
]  # fmt: skip

STAYS = [
    ("respell_gelu", late_half(0.25)),
    ("remove_identity", g("float[N] x", "float[N]", "", "y = Identity(x)")),
    ("remove_same_shape", unary(ints(s=[4, -1]), "r = Reshape(x, s)", output="float[4,N]")),
    ("remove_whole_slice", unary(ints(a=[0], b=[10**9]), "r = Slice(x, a, b)", output="float[A,4]")),
    ("remove_whole_slice", unary(ints(a=[-1], b=[-END], k=[1], s=[-1]), "r = Slice(x, a, b, k, s)")),
    ("remove_empty_pad", unary(ints(p=[0, 1, 0, -1]), "r = Pad(x, p)")),
    ("remove_whole_gather", unary(ints(i=[0, 2, 1, 3]), "r = Gather<axis=1>(x, i)")),
    ("remove_single_part", unary("", "r = Sum(x, x)")),
    ("remove_dropout", unary("float q = {0.5}, bool on = {1}", "r = Dropout(x, q, on)")),
    ("remove_dropout", unary("", "t, mask = Dropout(x) r = Where(mask, t, x)")),
    ("remove_same_cast", unary("", "r = Cast<to=11>(x)", output="double[N,4]")),
    ("cast_like_known_type", '<ir_version: 10, opset_import: ["" : 21, "x" : 1]> ' + unary("", "t = x.Odd(x) r = CastLike(x, t)")),
    ("merge_casts", unary("", "t = Cast<to=10>(x) r = Cast<to=1>(t)")),
    ("merge_casts", on("int64[N]", "int64[N]", "", "t = Cast<to=11>(x) r = Cast<to=7>(t)")),
    ("transpose_without_reshapes", on("float[N,2,3,4]", "float[N,2,4,3]", ints(a=[-1, 6, 4], b=[-1, 2, 4, 3]), SWAP)),
    ("transpose_without_reshapes", on("float[N,2,3,4]", "float[N,2,3,4]", ints(a=[-1, 3, 4], b=[-1, 2, 3, 4]), SWAP)),
    ("merge_transposes", unary("", "t = Transpose(x) u = Exp(t) r = Transpose(u)")),
    ("remove_idle_transpose", on("float[N,N]", "float[N,N]", "", "r = Transpose(x)")),
    ("merge_views", unary(ints(s=[-1]), "t = Transpose(x) r = Reshape(t, s)", output="float[A]")),
    ("merge_expands", unary(ints(a=[2, 1, 1], b=[1, 4]), "t = Expand(x, a) r = Expand(t, b)", output="float[2,N,4]")),
    ("broadcast_without_expand", unary("float c = {2}, " + ints(s=[3, 1, 1]), "t = Expand(x, s) r = Add(t, c)", output="float[3,N,4]")),
    ("cancel_transposes", on("float[N,N,N]", "float[N,N,N]", "", "t = Transpose<perm=[2,0,1]>(x) u = Exp(t) r = Transpose<perm=[2,0,1]>(u)")),
    ("constant_reshape_target", on("float[N,M,4]", "float[N,A]", ints(c=[4]), "n = Shape<end=1>(x) m = Shape<start=1, end=2>(x) k = Mul(m, c) s = Concat<axis=0>(n, k) r = Reshape<allowzero=1>(x, s)")),
    ("constant_expand_target", on("float[N]", "float[N,N]", "", "n = Shape(x) s = Concat<axis=0>(n, n) r = Expand(x, s)")),
    ("ranged_shape", unary(ints(i=[1, 0]), "s = Shape(x) r = Gather(s, i)", output="int64[2]")),
    ("gather_with_axis", unary("int64 i = {2}, " + ints(a=[0]), "t = Gather<axis=1>(x, i) r = Unsqueeze(t, a)", output="float[1,N]")),
    ("concat_sizes_directly", unary(ints(c=[1], i=[2, 0]), "n = Shape(x) a = Concat<axis=0>(n, c) r = Gather(a, i)", output="int64[2]")),
    ("merge_slices", unary(ints(a=[-3], b=[9], c=[1], d=[3]), "t = Slice(x, a, b) r = Slice(t, c, d)", output="float[A,4]")),
    ("slices_to_split", unary(ints(a=[0], b=[3], c=[1], d=[4], k=[1]), "t = Slice(x, a, b, k) u = Slice(x, c, d, k) r = Sub(t, u)", output="float[N,3]")),
    ("slice_of_concat", unary(ints(a=[3], b=[7], k=[1]), "t = Exp(x) u = Concat<axis=1>(x, t) r = Slice(u, a, b, k)")),
    ("flatten_concat", unary("", "t = Concat<axis=1>(x, x) r = Concat<axis=0>(t, t)", output="float[A,8]")),
    ("concat_of_split", unary("", "a, b = Split<axis=1, num_outputs=2>(x) r = Concat<axis=1>(b, a)")),
    ("merge_gathers", on("float[4,4]", "float[2,3]", ints(i=[3, 0, 2], j=[1, 0]), "t = Gather<axis=1>(x, i) r = Gather<axis=0>(t, j)")),
    ("merge_pads", unary("float c = {1}, " + ints(p=[0, 1, 0, 2]), "t = Pad(x, p, c) r = Pad(t, p)", output="float[N,10]")),
    ("item_of_sequence", g("float[N] x, int64 i", "float[N]", "", "s = SequenceConstruct(x, x) y = SequenceAt(s, i)")),
    ("item_of_split", unary("int64 i = {-1}, int64 n = {3}", "s = SplitToSequence(x, n) r = SequenceAt(s, i)", output="float[A,4]")),
    ("remove_neutral", on("float[N]", "float[4]", "float[4] c = {1,1,1,1}", "r = Mul(c, x)")),
    ("remove_neutral", unary("float c = {1.0000001}", "r = Mul(c, x)")),
    ("remove_added_zero", unary("float c = {1e-30}", "r = Add(x, c)")),
    ("remove_added_zero", unary("float c = {0}", "t = Add(x, c) r = Reciprocal(t)")),
    ("cancel_negations", unary("", "t = Neg(x) r = Abs(t)")),
    ("remove_repeat", unary("", "t = Floor(x) r = Relu(t)")),
    ("absorb_negation", unary("", "t = Neg(x) r = Sub(t, x)")),
    ("multiply_by_reciprocal", on("int64[N]", "int64[N]", "int64 c = {1}", "t = Div(c, x) r = Mul(x, t)")),
    ("merge_factors", on("int64[N]", "int64[N]", "int64 c = {2}", "t = Div(x, c) r = Mul(t, c)")),
    ("merge_factors", unary("float a = {1e30}, float b = {1e-30}", "t = Mul(x, a) r = Mul(t, b)")),
    ("merge_terms", unary("float a = {12582912}", "t = Add(x, a) r = Sub(t, a)")),
    ("decided_where", unary("bool[4] c = {0,1,0,0}", "t = Exp(x) r = Where(c, t, x)")),
    ("swap_where", unary("float c = {0}", "t = Less(x, c) r = Where(t, c, x)")),
    ("merge_clips", unary("float c = {-1}", 't = Clip(x, "", c) r = Relu(t)')),
    ("fold_batch_normalization", conv(NORM, "t = Conv(x, w) u = BatchNormalization(t, g, h, m, v) r = Add(t, u)")),
    ("fold_scale", conv("float[4] c = {2,3,4,5}", "t = Conv(x, w) r = Mul(t, c)")),
    ("fold_bias", conv("float[2,1] c = {2,3}", "t = Conv(x, w) r = Sub(c, t)")),
    ("fold_padding", conv("float c = {1}, " + ints(p=[0, 0, 1, 0, 0, 2]), "t = Pad(x, p, c) r = Conv(t, w)")),
    ("fold_batch_normalization", on("float[N,2,3]", "float[N,2,2]", f"{M}, {NORM}", "t = MatMul(x, w) r = BatchNormalization(t, g, h, m, v)")),
    ("remove_zero_bias", conv("float[2] z = {0,1e-30}", "r = Conv(x, w, z)")),
    ("fold_pool_padding", conv(ints(p=[0, 0, 1, 0, 0, 0]), "t = Pad(x, p) r = AveragePool<kernel_shape=[3], pads=[1,0]>(t)")),
    ("fold_pool_padding", on("float[1,2,N]", "float[1,2,N]", ints(p=[0, 0, 1, 0, 0, 1]), "t = Pad(x, p) r = AveragePool<kernel_shape=[3]>(t)")),
    ("gathers_to_split", unary(ints(i=[1, 0], j=[2, 3]), "t = Gather<axis=1>(x, j) u = Gather<axis=1>(x, i) r = Sub(t, u)", output="float[N,2]")),
    ("matmul_add_to_gemm", on("float[N,1,3]", "float[N,1,2]", M, "t = MatMul(x, w) r = Add(b, t)")),
    ("multiply_vector_first", on("float[3,N]", "float[N,2]", M, "t = Transpose(x) r = MatMul(t, w)")),
    ("transpose_into_gemm", on("float[N,3]", "float[N,2]", M, "t = Transpose<perm=[0,1]>(x) r = Gemm(t, w, b)")),
    ("inline_known_branch", g("float[N] x, bool c", "float[N]", "bool c = {1}", "y = If(c) <then_branch = a () => (float[N] u) { u = Exp(x) }, else_branch = b () => (float[N] u) { u = Sin(x) }>")),
    ("merge_duplicates", unary("", "a = RandomNormalLike(x) b = RandomNormalLike(x) r = Sub(a, b)")),
    ("merge_duplicates", unary("", "a = Softmax<axis=0>(x) b = Softmax(x) r = Sub(a, b)")),
    ("share_shapes", g("float[N] x, float[M] z", "int64[1]", "", "a = Shape(x) b = Shape(z) y = Mul(a, b)")),
    ("fold_shapes", unary("", "r = Shape(x)", output="int64[2]")),
    ("fold_constants", unary(ints(s=[1000, 1, 4]), "c = ConstantOfShape(s) r = Add(x, c)", output="float[1000,N,4]")),
    ("fold_constants", unary("int8[4] q = {1,2,3,4}, float s = {0.5}", "c = DequantizeLinear(q, s) r = Add(x, c)")),
    ("merge_initializers", unary("float a = {0.0}, float b = {-0.0}", "t = Div(x, a) r = Div(t, b)")),
    ("remove_dead", unary("", "r = Sin(x)")),
]  # fmt: skip
