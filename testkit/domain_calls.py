"""Calls of ai.onnx.ml and com.microsoft, as `single_calls.call_model` reads them."""

ROWS = "float[n,2] x"
HIDDEN = "float[n,h,8] x"
BYTES = "uint8[n,4,h,w] x, float s, uint8 z"
TREE = (
    'nodes_treeids=[0], nodes_nodeids=[0], nodes_featureids=[0], nodes_modes=["LEAF"], '
    "nodes_values=[0.0], nodes_truenodeids=[0], nodes_falsenodeids=[0]"
)


def floats(count):
    return str([1.0] * count)


def machine(classes):
    return (
        f"classlabels_ints={[*range(classes)]}, vectors_per_class={[1] * classes}, "
        f"support_vectors={floats(2 * classes)}, coefficients={floats(classes * (classes - 1))}, "
        f"rho={floats(classes * (classes - 1) // 2)}, kernel_params={floats(3)}"
    )


def in_domain(domain, text):
    inputs, node = text.split("|")
    return f"{inputs}|{node.replace(' = ', f' = {domain}.', 1)}"


CLASSICAL = [
    "float[n,h] x, int64[w] i | y = ArrayFeatureExtractor(x, i)",
    "float[h] x, int64[n,w] i | y = ArrayFeatureExtractor(x, i)",
    "int64[n,h] x | y = Scaler<scale=[1.0], offset=[0.0]>(x)",
    'double[n,h] x | y = Normalizer<norm="L1">(x)',
    *(f'float[n,h] x | y = Normalizer<norm="{norm}">(x)' for norm in ("MAX", "L1", "L2")),
    'int64[n] x | y = CategoryMapper<cats_int64s=[0], cats_strings=["a"]>(x)',
    'string[n] x | y = LabelEncoder<keys_strings=["a"], values_floats=[1.0]>(x)',
    "int64[n,h] x | y = OneHotEncoder<cats_int64s=[0,1,2]>(x)",
    f"{ROWS} | y = FeatureVectorizer<inputdimensions=[2,3]>(x, x)",
    f"{ROWS} | y = LinearRegressor<targets=3, coefficients={floats(6)}>(x)",
    f"float[2] x | y = LinearRegressor<coefficients={floats(2)}>(x)",
    f"{ROWS} | y, z = LinearClassifier<coefficients={floats(2)}, intercepts=[0.0], "
    'classlabels_strings=["a","b"]>(x)',
    f"{ROWS} | y, z = LinearClassifier<coefficients={floats(6)}, intercepts={floats(3)}, "
    "classlabels_ints=[1,2,3]>(x)",
    f"{ROWS} | y, z = SVMClassifier<{machine(2)}>(x)",
    f"{ROWS} | y, z = SVMClassifier<{machine(4)}>(x)",
    f"{ROWS} | y, z = SVMClassifier<{machine(4)}, prob_a={floats(6)}, prob_b={floats(6)}>(x)",
    f"{ROWS} | y = SVMRegressor<coefficients={floats(2)}, rho=[0.0], kernel_params={floats(3)}>(x)",
    f"{ROWS} | y = TreeEnsembleRegressor<{TREE}, n_targets=3, target_treeids=[0], "
    "target_nodeids=[0], target_ids=[0], target_weights=[1.0]>(x)",
    f'{ROWS} | y, z = TreeEnsembleClassifier<{TREE}, classlabels_strings=["a","b"], '
    "class_treeids=[0], class_nodeids=[0], class_ids=[0], class_weights=[1.0]>(x)",
]
FUSED = [
    f"{HIDDEN}, float[8] b | y = BiasGelu(x, b)",
    f"{HIDDEN} | y = FastGelu(x)",
    f"{HIDDEN} | y = QuickGelu<alpha=1.0>(x)",
    f'{HIDDEN}, float[8] g | y, "", "", t = SkipLayerNormalization(x, x, g)',
    f'{HIDDEN}, float[8] g | y, "", "", t = SkipSimplifiedLayerNormalization(x, x, g)',
    'int32[n,h] i, float[30,8] e, float[8] g | y, m, t = EmbedLayerNormalization(i, "", e, e, '
    '"", g, g)',
    f"{HIDDEN}, float[8,20] k, float[20] b"
    "| y = Attention<num_heads=2, qkv_hidden_sizes=[4,4,12]>(x, k, b)",
    f"{HIDDEN}, float[8,24] k, float[24] b, float[2,n,2,w,4] p"
    '| y, q = Attention<num_heads=2>(x, k, b, "", p)',
    "uint8[n,h,8] x, uint8[8,24] k, float[24] b, float s"
    "| y = QAttention<num_heads=2>(x, k, b, s, s)",
    f"{HIDDEN}, float[n,w,8] k, float[n,w,6] v | y = MultiHeadAttention<num_heads=2>(x, k, v)",
    f"{HIDDEN}, float[n,2,w,4] k | y = MultiHeadAttention<num_heads=2>(x, k, k)",
    f"{HIDDEN}, float[n,2,w,4] p"
    '| y, k, v = MultiHeadAttention<num_heads=2>(x, x, x, "", "", "", p, p)',
    "float[1,3,32] x, float[1,3,16] k, float[1,2,w,8] p, int32[1] l = {2}, int32 t = {3}"
    "| y, pk, pv = GroupQueryAttention<num_heads=4, kv_num_heads=2>(x, k, k, p, p, l, t)",
    "float[1,3,64] x, int32[1] l = {2}, int32 t = {3}"
    '| y, pk, pv = GroupQueryAttention<num_heads=4, kv_num_heads=2>(x, "", "", "", "", l, t)',
    f"{HIDDEN}, int64[n,h] p, float[30,2] c | y = RotaryEmbedding(x, p, c, c)",
    "float[n,h,32] a, uint8[5,1,16] b, float[5] s"
    "| y = MatMulNBits<K=32, N=5, bits=4, block_size=32>(a, b, s)",
    "uint8[30,16] d, int64[n,h] i, float[30,1] s| y = GatherBlockQuantized<block_size=32>(d, i, s)",
    "float[n,w,h] a, float[3,w] b | y = FusedMatMul<transA=1, transB=1>(a, b)",
    "float[h,n,2,w] a, float[w,n,2,3] b | y = FusedMatMul<transBatchA=1, transBatchB=1>(a, b)",
    'float[n,h] a, float[w,h] b | y = FusedGemm<transB=1, activation="Relu">(a, b)',
    'float[n,2,h,w] x, float[3,2,2,2] k | y = FusedConv<activation="Relu">(x, k)',
    f"{HIDDEN}, int8[8,3] b, float s | y = DynamicQuantizeMatMul(x, b, s)",
    "uint8[n,h] a, int8[h,w] b, float s | y = MatMulIntegerToFloat(a, b, s, s)",
    "uint8[n,h] a, uint8[h,w] b, float s, uint8 z | y = QGemm(a, s, z, b, s, z)",
    'uint8[n,h] a, uint8[h,w] b, float s, uint8 z | y = QGemm(a, s, z, b, s, z, "", s, z)',
    f"{BYTES}, uint8[w] b | y = QLinearAdd(b, s, z, x, s, z, s, z)",
    f"{BYTES} | y = QLinearConcat<axis=2>(s, z, x, s, z, x, s, z)",
    f"{BYTES} | y = QLinearGlobalAveragePool<channels_last=1>(x, s, z, s, z)",
    f"{BYTES} | y = QLinearAveragePool<kernel_shape=[2,1], channels_last=1>(x, s, z, s, z)",
    f"{BYTES} | y = NhwcMaxPool<kernel_shape=[2,1], strides=[2,2]>(x)",
    f"{BYTES} | y = DequantizeLinear(x, s, z)",
    f"{HIDDEN}, float s, int16 z | y = QuantizeLinear(x, s, z)",
    f"{HIDDEN}, uint8[1,8,12] k, uint8[1,3,12] r, float[1] s, uint8[1] z"
    '| y, a, c = DynamicQuantizeLSTM<hidden_size=3>(x, k, r, "", "", "", "", "", s, z, s, z)',
]
