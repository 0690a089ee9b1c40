"""The standard operators in families, for `ge.es.math`, `ge.es.nn` and the C and C++ headers."""

from __future__ import annotations

from graphwright._codegen.catalogue import entries

# Layers, activations and losses, and the operators on images, text and quantised values.
_NN = """
    AffineGrid Attention AveragePool BatchNormalization CausalConvWithState Celu CenterCropPad
    Col2Im Conv ConvInteger ConvTranspose DeformConv DepthToSpace DequantizeLinear DequantizePacked
    Dropout DynamicQuantizeLinear Elu GRU GeGLU Gelu GlobalAveragePool GlobalLpPool GlobalMaxPool
    GridSample GroupNormalization HardSigmoid HardSwish Hardmax ImageDecoder InstanceNormalization
    LRN LSTM LayerNormalization LeakyRelu LinearAttention LogSoftmax LpNormalization LpPool MaxPool
    MaxRoiPool MaxUnpool MeanVarianceNormalization Mish NegativeLogLikelihoodLoss NonMaxSuppression
    PRelu QLinearConv QuantizeLinear RMSNormalization RNN RegexFullMatch Relu Resize RoiAlign
    RotaryEmbedding Selu Shrink Sigmoid Softmax SoftmaxCrossEntropyLoss Softplus Softsign
    SpaceToDepth StringConcat StringNormalizer StringSplit SwiGLU Swish TensorScatter
    TfIdfVectorizer ThresholdedRelu Upsample
"""


# Each standard operator is in one family. Whatever is not in "nn" is in "math": arithmetic,
# comparisons, reductions, matrices, arrays, sequences and control flow.
FAMILIES: dict[str, list[str]] = {"math": [], "nn": []}
for _name in (entry.signature.op_type for entry in entries("")):
    FAMILIES["nn" if _name in _NN.split() else "math"].append(_name)
