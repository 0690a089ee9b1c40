"""The versions that need no rule: a node that is valid on both sides means the same on both."""

from graphwright._passes.lowering.versions import extended, idle, new_choices

idle(8, "MaxPool", "storage_order")  # of the indices
idle(19, "Cast CastLike", "saturate")  # for the float8 types
idle(24, "Cast CastLike", "round_mode")  # for float8e8m0
idle(27, "Range", "stash_type")  # for the 16-bit floats, which are then widened

new_choices(18, "ScatterElements ScatterND", "reduction", "max", "min")
new_choices(19, "Pad", "mode", "wrap")
new_choices(19, "Resize", "coordinate_transformation_mode", "half_pixel_symmetric")

extended(3, "GRU")
extended(
    6,
    """Abs Add BatchNormalization Ceil Clip Div Dropout Elu Exp Floor Gemm HardSigmoid
    InstanceNormalization LeakyRelu Log Max Mean Min Mul Neg PRelu Reciprocal Relu Selu
    Sigmoid Sqrt Sub Sum Tanh""",
)
extended(7, "AveragePool")
extended(9, "Cast Constant Flatten Gemm Greater Less MatMul PRelu")
extended(
    11,
    """AveragePool Conv ConvTranspose DepthToSpace Equal Loop LpPool MaxPool MaxUnpool
    NonMaxSuppression""",
)
extended(12, "Clip GatherND Max MaxPool Min ReduceMax ReduceMin")
extended(
    13,
    """Abs Add ArgMax ArgMin Cast Ceil Clip Concat Constant DepthToSpace Div Dropout Equal Erf
    Exp Expand Flatten Floor Gather GatherElements GatherND Gemm Greater Identity If IsNaN LRN
    Less Log Loop MatMul Max Mean MeanVarianceNormalization Min Mod Mul Neg
    NegativeLogLikelihoodLoss NonZero Pad Pow Reciprocal ReduceL1 ReduceL2 ReduceLogSum
    ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare Relu Reshape
    ScatterElements ScatterND Shape Sigmoid Sign Size Slice SoftmaxCrossEntropyLoss
    SpaceToDepth Sqrt Sub Sum Tanh Tile Transpose""",
)
extended(14, "Add CumSum Div Identity Mul Relu Sub")
extended(15, "BatchNormalization Pow")
extended(
    16,
    """GreaterOrEqual Identity If LeakyRelu LessOrEqual Loop PRelu Scan ScatterElements ScatterND
    Where""",
)
extended(18, "OptionalGetElement OptionalHasElement")
extended(19, "Constant Equal Identity If Loop Reshape Scan Shape Size")
extended(20, "ConstantOfShape IsInf IsNaN ReduceMax ReduceMin")
extended(
    21,
    """Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad
    QLinearMatMul Reshape Scan Shape Size Squeeze Transpose Unsqueeze""",
)
extended(
    22,
    """Acos Acosh Asin Asinh Atan Atanh Bernoulli Conv ConvTranspose Cos Cosh DeformConv Det
    Dropout Elu EyeLike GRU GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample
    HardSigmoid HardSwish InstanceNormalization LSTM LpNormalization LpPool MaxRoiPool
    MaxUnpool Mish Multinomial NegativeLogLikelihoodLoss RNN RandomNormal RandomNormalLike
    RandomUniform RandomUniformLike RoiAlign Round Selu Sin Sinh Softplus Softsign Tan
    ThresholdedRelu""",
)
extended(
    23,
    """Cast CastLike Constant ConstantOfShape Flatten Identity If Loop Pad Reshape Scan Shape
    Size Squeeze Transpose Unsqueeze""",
)
extended(
    24,
    """Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad QuantizeLinear
    Reshape Scan Shape Size SplitToSequence Squeeze TopK Transpose Unsqueeze""",
)
extended(
    25,
    """Attention Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop
    Pad QuantizeLinear Reshape Scan Shape Size Squeeze Transpose Unsqueeze""",
)
extended(
    28,
    """Cast Celu Compress DepthToSpace DequantizeLinear Einsum OneHot Optional OptionalGetElement
    OptionalHasElement QuantizeLinear ReduceLogSum ReduceLogSumExp ReverseSequence
    SpaceToDepth Unique""",
)
extended(29, "CausalConvWithState LinearAttention")
