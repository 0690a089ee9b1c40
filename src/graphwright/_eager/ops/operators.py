# Generated from onnx's schemas by `make generate`. Do not edit.
# ruff: noqa
# mypy: no-warn-return-any
"""The standard, ai.onnx.ml and com.microsoft operators as typed methods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, overload

from onnx import GraphProto, SparseTensorProto, TensorProto, TypeProto

from graphwright._eager.holder import TensorHolder, TensorLike
from graphwright._eager.ops.namespace import Namespace, Outputs
from graphwright._ir import DTypeLike

TensorAttribute: TypeAlias = "TensorProto | TensorLike"
GraphAttribute: TypeAlias = "Callable[..., Any] | GraphProto | object"


class AttentionOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    present_key: TensorHolder
    present_value: TensorHolder
    qk_matmul_output: TensorHolder


class BatchNormalizationOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    running_mean: TensorHolder
    running_var: TensorHolder


class CausalConvWithStateOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_state: TensorHolder


class DropoutOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    mask: TensorHolder


class DynamicQuantizeLinearOutputs(Outputs):
    __slots__ = ()
    y: TensorHolder
    y_scale: TensorHolder
    y_zero_point: TensorHolder


class GRUOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Y_h: TensorHolder


class LSTMOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Y_h: TensorHolder
    Y_c: TensorHolder


class LayerNormalizationOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Mean: TensorHolder
    InvStdDev: TensorHolder


class LinearAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_state: TensorHolder
    states: TensorHolder


class MaxPoolOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Indices: TensorHolder


class RNNOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Y_h: TensorHolder


class SoftmaxCrossEntropyLossOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    log_prob: TensorHolder


class StringSplitOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Z: TensorHolder


class TopKOutputs(Outputs):
    __slots__ = ()
    Values: TensorHolder
    Indices: TensorHolder


class UniqueOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    indices: TensorHolder
    inverse_indices: TensorHolder
    counts: TensorHolder


class LinearClassifierOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Z: TensorHolder


class SVMClassifierOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Z: TensorHolder


class TreeEnsembleClassifierOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Z: TensorHolder


class MsAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present: TensorHolder


class MsAttnLSTMOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Y_h: TensorHolder
    Y_c: TensorHolder


class MsBeamSearchOutputs(Outputs):
    __slots__ = ()
    sequences: TensorHolder
    sequences_scores: TensorHolder
    scores: TensorHolder


class MsBiasDropoutOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    mask: TensorHolder


class MsBifurcationDetectorOutputs(Outputs):
    __slots__ = ()
    tokens: TensorHolder
    suffix_match_idx: TensorHolder


class MsBitmaskBiasDropoutOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    mask: TensorHolder


class MsBitmaskDropoutOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    mask: TensorHolder


class MsCausalConvWithStateOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_state: TensorHolder
    state_update: TensorHolder


class MsDecoderAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    new_key_cache: TensorHolder
    new_value_cache: TensorHolder


class MsDecoderMaskedMultiHeadAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_key: TensorHolder
    present_value: TensorHolder
    qk: TensorHolder


class MsDecoderMaskedSelfAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present: TensorHolder


class MsDynamicQuantizeLSTMOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    Y_h: TensorHolder
    Y_c: TensorHolder


class MsDynamicSparseAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_key: TensorHolder
    present_value: TensorHolder
    validation_status: TensorHolder


class MsEmbedLayerNormalizationOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    mask_index: TensorHolder
    embedding_sum: TensorHolder


class MsEngramGateOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    gated_value_normed: TensorHolder


class MsGatedDeltaNetOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    final_state: TensorHolder
    state_update: TensorHolder


class MsGemmaRotaryEmbeddingOutputs(Outputs):
    __slots__ = ()
    output1: TensorHolder
    output2: TensorHolder


class MsGroupQueryAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_key: TensorHolder
    present_value: TensorHolder
    output_qk: TensorHolder


class MsHyperConnectionLowRankMixOutputs(Outputs):
    __slots__ = ()
    pre_output: TensorHolder
    post_gate: TensorHolder
    streams_out: TensorHolder


class MsLinearAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_state: TensorHolder


class MsLinearAttentionGateOutputs(Outputs):
    __slots__ = ()
    decay: TensorHolder
    beta: TensorHolder


class MsMamba2VerifyOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    conv_snapshots: TensorHolder
    ssm_snapshots: TensorHolder
    xbc: TensorHolder
    readout: TensorHolder


class MsMatMulNBitsMlpOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    input_skip_bias_sum: TensorHolder


class MsMatMulNBitsQkvOutputs(Outputs):
    __slots__ = ()
    Q: TensorHolder
    K: TensorHolder
    V: TensorHolder
    input_skip_bias_sum: TensorHolder


class MsMoEGroupRouterOutputs(Outputs):
    __slots__ = ()
    router_probs: TensorHolder
    selection_scores: TensorHolder
    router_weights: TensorHolder


class MsMultiHeadAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_key: TensorHolder
    present_value: TensorHolder
    qk: TensorHolder


class MsNGramHashMappingOutputs(Outputs):
    __slots__ = ()
    hash_ids: TensorHolder
    present_ids: TensorHolder


class MsPackedSparseAttentionIndexerOutputs(Outputs):
    __slots__ = ()
    selected_indices: TensorHolder
    selected_counts: TensorHolder
    present_key_state: TensorHolder
    present_kv_buffer: TensorHolder
    present_gate_buffer: TensorHolder
    present_state_lengths: TensorHolder
    state_update: TensorHolder
    indexshare_status: TensorHolder
    state_status: TensorHolder


class MsPackedSparseAttentionIndexerMergeOutputs(Outputs):
    __slots__ = ()
    selected_indices: TensorHolder
    selected_counts: TensorHolder
    status: TensorHolder


class MsPagedAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    key_cache_out: TensorHolder
    value_cache_out: TensorHolder


class MsQAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present: TensorHolder


class MsQEmbedLayerNormalizationOutputs(Outputs):
    __slots__ = ()
    layernorm_out: TensorHolder
    mask_index_out: TensorHolder


class MsQuantizeBFPOutputs(Outputs):
    __slots__ = ()
    y: TensorHolder
    shape: TensorHolder
    strides: TensorHolder


class MsRMSNormRotaryOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    normalized_fp32: TensorHolder


class MsRemovePaddingOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    token_offset: TensorHolder
    cumulated_seq_len: TensorHolder
    max_seq_len: TensorHolder


class MsRouterGateUpProjOutputs(Outputs):
    __slots__ = ()
    router: TensorHolder
    activated: TensorHolder


class MsSamplingOutputs(Outputs):
    __slots__ = ()
    sequences: TensorHolder
    filtered_logits: TensorHolder


class MsSkipGroupNormOutputs(Outputs):
    __slots__ = ()
    Y: TensorHolder
    S: TensorHolder


class MsSkipLayerNormalizationOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    mean: TensorHolder
    inv_std_var: TensorHolder
    input_skip_bias_sum: TensorHolder


class MsSkipSimplifiedLayerNormalizationOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    mean: TensorHolder
    inv_std_var: TensorHolder
    input_skip_bias_sum: TensorHolder


class MsSparseAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    present_key: TensorHolder
    present_value: TensorHolder


class MsSparseAttentionIndexerOutputs(Outputs):
    __slots__ = ()
    selected_indices: TensorHolder
    present_key: TensorHolder
    present_proj_buffer: TensorHolder


class MsSparsePagedAttentionOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    key_cache_out: TensorHolder
    value_cache_out: TensorHolder


class MsSpeculativePrefixCommitOutputs(Outputs):
    __slots__ = ()
    head_c: TensorHolder
    updated_ctl: TensorHolder
    updated_ctx_commit: TensorHolder


class MsUniqueOutputs(Outputs):
    __slots__ = ()
    y: TensorHolder
    idx: TensorHolder
    counts: TensorHolder


class MsVarlenCausalConvWithStateOutputs(Outputs):
    __slots__ = ()
    output: TensorHolder
    final_state: TensorHolder
    state_update: TensorHolder


class MsVarlenNGramHashMappingOutputs(Outputs):
    __slots__ = ()
    hash_ids: TensorHolder
    present_ids: TensorHolder
    present_segment_ids: TensorHolder
    state_update: TensorHolder


class MsWhisperBeamSearchOutputs(Outputs):
    __slots__ = ()
    sequences: TensorHolder
    sequences_scores: TensorHolder
    scores: TensorHolder
    cross_qk: TensorHolder
    non_speech_probs: TensorHolder


class MlOperators(Namespace):
    __slots__ = ()
    _domain = "ai.onnx.ml"

    def ArrayFeatureExtractor(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """Select elements of the input tensor based on the indices passed.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be selected.
            Y: The indices, based on 0 as the first index of any dimension.

        Returns:
            Z: Selected output data as an array.
        """
        return self._call('ArrayFeatureExtractor', (X, Y,), None, name)

    def Binarizer(self, X: TensorLike, *, threshold: float | None = None, name: str = "") -> TensorHolder:
        """Maps the values of the input tensor to either 0 or 1, element-wise, based on the outcome
        of a comparison against a threshold value.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be binarized.
            threshold: Values greater than this are mapped to 1, others to 0. Default: 0.

        Returns:
            Y: Binarized output data.
        """
        return self._call('Binarizer', (X,), {'threshold': threshold}, name)

    def CastMap(self, X: TensorLike, *, cast_to: str | None = None, map_form: str | None = None, max_map: int | None = None, name: str = "") -> TensorHolder:
        """Converts a map to a tensor.The map key must be an int64 and the values will be ordered
        in ascending order based on this key.The operator supports dense packing or sparse
        packing.

        Since ai.onnx.ml 1.

        Args:
            X: The input map that is to be cast to a tensor.
            cast_to: A string indicating the desired element type of the output tensor, one of
                'TO_FLOAT', 'TO_STRING', 'TO_INT64'. Default: 'TO_FLOAT'.
            map_form: Indicates whether to only output as many values as are in the input
                (dense), or position the input based on using the key of the map as the index of
                the output (sparse).One of 'DENSE', 'SPARSE'. Default: 'DENSE'.
            max_map: If the value of map_form is 'SPARSE,' this attribute indicates the total
                length of the output tensor. Default: 1.

        Returns:
            Y: A tensor representing the same data as the input map, ordered by their keys.
        """
        return self._call('CastMap', (X,), {'cast_to': cast_to, 'map_form': map_form, 'max_map': max_map}, name)

    def CategoryMapper(self, X: TensorLike, *, cats_int64s: Sequence[int] | None = None, cats_strings: Sequence[str] | None = None, default_int64: int | None = None, default_string: str | None = None, name: str = "") -> TensorHolder:
        """Converts strings to integers and vice versa.

        Since ai.onnx.ml 1.

        Args:
            X: Input data.
            cats_int64s: The integers of the map.
            cats_strings: The strings of the map.
            default_int64: An integer to use when an input string value is not found in the
                map.One and only one of the 'default_*' attributes must be defined. Default: -1.
            default_string: A string to use when an input integer value is not found in the
                map.One and only one of the 'default_*' attributes must be defined. Default:
                '_Unused'.

        Returns:
            Y: Output data.
        """
        return self._call('CategoryMapper', (X,), {'cats_int64s': cats_int64s, 'cats_strings': cats_strings, 'default_int64': default_int64, 'default_string': default_string}, name)

    def DictVectorizer(self, X: TensorLike, *, int64_vocabulary: Sequence[int] | None = None, string_vocabulary: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """Uses an index mapping to convert a dictionary to an array.

        Since ai.onnx.ml 1.

        Args:
            X: A dictionary.
            int64_vocabulary: An integer vocabulary array.One and only one of the vocabularies
                must be defined.
            string_vocabulary: A string vocabulary array.One and only one of the vocabularies
                must be defined.

        Returns:
            Y: A 1-D tensor holding values from the input dictionary.
        """
        return self._call('DictVectorizer', (X,), {'int64_vocabulary': int64_vocabulary, 'string_vocabulary': string_vocabulary}, name)

    def FeatureVectorizer(self, *X: TensorLike, inputdimensions: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Concatenates input tensors into one continuous output.

        Since ai.onnx.ml 1.

        Args:
            X: An ordered collection of tensors, all with the same element type.
            inputdimensions: The size of each input in the input list.

        Returns:
            Y: The output array, elements ordered as the inputs.
        """
        return self._call('FeatureVectorizer', (*X,), {'inputdimensions': inputdimensions}, name)

    def Imputer(self, X: TensorLike, *, imputed_value_floats: Sequence[float] | None = None, imputed_value_int64s: Sequence[int] | None = None, replaced_value_float: float | None = None, replaced_value_int64: int | None = None, name: str = "") -> TensorHolder:
        """Replaces inputs that equal one value with another, leaving all other elements alone.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be processed.
            imputed_value_floats: Value(s) to change to.
            imputed_value_int64s: Value(s) to change to.
            replaced_value_float: A value that needs replacing. Default: 0.
            replaced_value_int64: A value that needs replacing. Default: 0.

        Returns:
            Y: Imputed output data.
        """
        return self._call('Imputer', (X,), {'imputed_value_floats': imputed_value_floats, 'imputed_value_int64s': imputed_value_int64s, 'replaced_value_float': replaced_value_float, 'replaced_value_int64': replaced_value_int64}, name)

    def LabelEncoder(self, X: TensorLike, *, classes_strings: Sequence[str] | None = None, default_float: float | None = None, default_int64: int | None = None, default_string: str | None = None, default_tensor: TensorAttribute | None = None, keys_floats: Sequence[float] | None = None, keys_int64s: Sequence[int] | None = None, keys_strings: Sequence[str] | None = None, keys_tensor: TensorAttribute | None = None, values_floats: Sequence[float] | None = None, values_int64s: Sequence[int] | None = None, values_strings: Sequence[str] | None = None, values_tensor: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """Maps each element in the input tensor to another value.

        Since ai.onnx.ml 1.

        Args:
            X: Input data.
            classes_strings: A list of labels.
            default_float: A float. Default: -0.
            default_int64: An integer. Default: -1.
            default_string: A string. Default: '_Unused'.
            default_tensor: A default tensor.
            keys_floats: A list of floats.
            keys_int64s: A list of ints.
            keys_strings: A list of strings.
            keys_tensor: Keys encoded as a 1D tensor.
            values_floats: A list of floats.
            values_int64s: A list of ints.
            values_strings: A list of strings.
            values_tensor: Values encoded as a 1D tensor.

        Returns:
            Y: Output data.
        """
        return self._call('LabelEncoder', (X,), {'classes_strings': classes_strings, 'default_float': default_float, 'default_int64': default_int64, 'default_string': default_string, 'default_tensor': default_tensor, 'keys_floats': keys_floats, 'keys_int64s': keys_int64s, 'keys_strings': keys_strings, 'keys_tensor': keys_tensor, 'values_floats': values_floats, 'values_int64s': values_int64s, 'values_strings': values_strings, 'values_tensor': values_tensor}, name)

    def LinearClassifier(self, X: TensorLike, *, classlabels_ints: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, coefficients: Sequence[float], intercepts: Sequence[float] | None = None, multi_class: int | None = None, post_transform: str | None = None, name: str = "") -> LinearClassifierOutputs:
        """Linear classifier.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be classified.
            classlabels_ints: Class labels when using integer labels.
            classlabels_strings: Class labels when using string labels.
            coefficients: A collection of weights of the model(s).
            intercepts: A collection of intercepts.
            multi_class: Indicates whether to do OvR or multinomial (0=OvR is the default).
                Default: 0.
            post_transform: Indicates the transform to apply to the scores vector.One of 'NONE,'
                'SOFTMAX,' 'LOGISTIC,' 'SOFTMAX_ZERO,' or 'PROBIT'. Default: 'NONE'.

        Returns:
            Y: Classification outputs (one class per example).
            Z: Classification scores ([N,E] - one score for each class and example.
        """
        return self._call('LinearClassifier', (X,), {'classlabels_ints': classlabels_ints, 'classlabels_strings': classlabels_strings, 'coefficients': coefficients, 'intercepts': intercepts, 'multi_class': multi_class, 'post_transform': post_transform}, name, 2, LinearClassifierOutputs)

    def LinearRegressor(self, X: TensorLike, *, coefficients: Sequence[float] | None = None, intercepts: Sequence[float] | None = None, post_transform: str | None = None, targets: int | None = None, name: str = "") -> TensorHolder:
        """Generalized linear regression evaluation.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be regressed.
            coefficients: Weights of the model(s).
            intercepts: Weights of the intercepts, if used.
            post_transform: Indicates the transform to apply to the regression output vector.One
                of 'NONE,' 'SOFTMAX,' 'LOGISTIC,' 'SOFTMAX_ZERO,' or 'PROBIT'. Default: 'NONE'.
            targets: The total number of regression targets, 1 if not defined. Default: 1.

        Returns:
            Y: Regression outputs (one per target, per example).
        """
        return self._call('LinearRegressor', (X,), {'coefficients': coefficients, 'intercepts': intercepts, 'post_transform': post_transform, 'targets': targets}, name)

    def Normalizer(self, X: TensorLike, *, norm: str | None = None, name: str = "") -> TensorHolder:
        """Normalize the input. There are three normalization modes, which have the corresponding
        formulas.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be encoded, a tensor of shape [N,C] or [C].
            norm: One of 'MAX,' 'L1,' 'L2'. Default: 'MAX'.

        Returns:
            Y: Encoded output data.
        """
        return self._call('Normalizer', (X,), {'norm': norm}, name)

    def OneHotEncoder(self, X: TensorLike, *, cats_int64s: Sequence[int] | None = None, cats_strings: Sequence[str] | None = None, zeros: int | None = None, name: str = "") -> TensorHolder:
        """Replace each input element with an array of ones and zeros, where a single one is placed
        at the index of the category that was passed in.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be encoded.
            cats_int64s: List of categories, ints.One and only one of the 'cats_*' attributes
                must be defined.
            cats_strings: List of categories, strings.One and only one of the 'cats_*'
                attributes must be defined.
            zeros: If true and category is not present, will return all zeros; if false and a
                category if not found, the operator will fail. Default: 1.

        Returns:
            Y: Encoded output data, having one more dimension than X.
        """
        return self._call('OneHotEncoder', (X,), {'cats_int64s': cats_int64s, 'cats_strings': cats_strings, 'zeros': zeros}, name)

    def SVMClassifier(self, X: TensorLike, *, classlabels_ints: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, coefficients: Sequence[float] | None = None, kernel_params: Sequence[float] | None = None, kernel_type: str | None = None, post_transform: str | None = None, prob_a: Sequence[float] | None = None, prob_b: Sequence[float] | None = None, rho: Sequence[float] | None = None, support_vectors: Sequence[float] | None = None, vectors_per_class: Sequence[int] | None = None, name: str = "") -> SVMClassifierOutputs:
        """Support Vector Machine classifier.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be classified.
            classlabels_ints: Class labels if using integer labels.One and only one of the
                'classlabels_*' attributes must be defined.
            classlabels_strings: Class labels if using string labels.One and only one of the
                'classlabels_*' attributes must be defined.
            kernel_params: List of 3 elements containing gamma, coef0, and degree, in that
                order.
            kernel_type: The kernel type, one of 'LINEAR,' 'POLY,' 'RBF,' 'SIGMOID'. Default:
                'LINEAR'.
            post_transform: Indicates the transform to apply to the score. Default: 'NONE'.
            prob_a: First set of probability coefficients.
            prob_b: Second set of probability coefficients.

        Returns:
            Y: Classification outputs (one class per example).
            Z: Class scores (one per class per example), if prob_a and prob_b are provided they
                are probabilities for each class, otherwise they are raw scores.
        """
        return self._call('SVMClassifier', (X,), {'classlabels_ints': classlabels_ints, 'classlabels_strings': classlabels_strings, 'coefficients': coefficients, 'kernel_params': kernel_params, 'kernel_type': kernel_type, 'post_transform': post_transform, 'prob_a': prob_a, 'prob_b': prob_b, 'rho': rho, 'support_vectors': support_vectors, 'vectors_per_class': vectors_per_class}, name, 2, SVMClassifierOutputs)

    def SVMRegressor(self, X: TensorLike, *, coefficients: Sequence[float] | None = None, kernel_params: Sequence[float] | None = None, kernel_type: str | None = None, n_supports: int | None = None, one_class: int | None = None, post_transform: str | None = None, rho: Sequence[float] | None = None, support_vectors: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """Support Vector Machine regression prediction and one-class SVM anomaly detection.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be regressed.
            coefficients: Support vector coefficients.
            kernel_params: List of 3 elements containing gamma, coef0, and degree, in that
                order.
            kernel_type: The kernel type, one of 'LINEAR,' 'POLY,' 'RBF,' 'SIGMOID'. Default:
                'LINEAR'.
            n_supports: The number of support vectors. Default: 0.
            one_class: Flag indicating whether the regression is a one-class SVM or not.
                Default: 0.
            post_transform: Indicates the transform to apply to the score. Default: 'NONE'.
            support_vectors: Chosen support vectors.

        Returns:
            Y: Regression outputs (one score per target per example).
        """
        return self._call('SVMRegressor', (X,), {'coefficients': coefficients, 'kernel_params': kernel_params, 'kernel_type': kernel_type, 'n_supports': n_supports, 'one_class': one_class, 'post_transform': post_transform, 'rho': rho, 'support_vectors': support_vectors}, name)

    def Scaler(self, X: TensorLike, *, offset: Sequence[float] | None = None, scale: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """Rescale input data, for example to standardize features by removing the mean and scaling
        to unit variance.

        Since ai.onnx.ml 1.

        Args:
            X: Data to be scaled.
            offset: First, offset by this.Can be length of features in an [N,F] tensor or length
                1, in which case it applies to all features, regardless of dimension count.
            scale: Second, multiply by this.Can be length of features in an [N,F] tensor or
                length 1, in which case it applies to all features, regardless of dimension
                count.Must be same length as 'offset'.

        Returns:
            Y: Scaled output data.
        """
        return self._call('Scaler', (X,), {'offset': offset, 'scale': scale}, name)

    def TreeEnsemble(self, X: TensorLike, *, aggregate_function: int | None = None, leaf_targetids: Sequence[int], leaf_weights: TensorAttribute, membership_values: TensorAttribute | None = None, n_targets: int | None = None, nodes_falseleafs: Sequence[int], nodes_falsenodeids: Sequence[int], nodes_featureids: Sequence[int], nodes_hitrates: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: TensorAttribute, nodes_splits: TensorAttribute, nodes_trueleafs: Sequence[int], nodes_truenodeids: Sequence[int], post_transform: int | None = None, tree_roots: Sequence[int], name: str = "") -> TensorHolder:
        """Tree Ensemble operator. Returns the regressed values for each input in a batch.

        Since ai.onnx.ml 5.

        Args:
            X: Input of shape [Batch Size, Number of Features].
            aggregate_function: Defines how to aggregate leaf values within a target. Default:
                1.
            leaf_targetids: The index of the target that this leaf contributes to (this must be
                in range `[0, n_targets)`).
            leaf_weights: The weight for each leaf.
            membership_values: Members to test membership of for each set membership node.
            n_targets: The total number of targets.
            nodes_falseleafs: 1 if false branch is leaf for each node and 0 if an interior node.
            nodes_falsenodeids: If `nodes_falseleafs` is false at an entry, this represents the
                position of the false branch node.
            nodes_featureids: Feature id for each node.
            nodes_hitrates: Popularity of each node, used for performance and may be omitted.
            nodes_missing_value_tracks_true: For each node, define whether to follow the true
                branch (if attribute value is 1) or false branch (if attribute value is 0) in
                the presence of a NaN input feature.
            nodes_modes: The comparison operation performed by the node.
            nodes_splits: Thresholds to do the splitting on for each node with mode that is not
                'BRANCH_MEMBER'.
            nodes_trueleafs: 1 if true branch is leaf for each node and 0 an interior node.
            nodes_truenodeids: If `nodes_trueleafs` is false at an entry, this represents the
                position of the true branch node.
            post_transform: Indicates the transform to apply to the score. Default: 0.
            tree_roots: Index into `nodes_*` for the root of each tree.

        Returns:
            Y: Output of shape [Batch Size, Number of targets].
        """
        return self._call('TreeEnsemble', (X,), {'aggregate_function': aggregate_function, 'leaf_targetids': leaf_targetids, 'leaf_weights': leaf_weights, 'membership_values': membership_values, 'n_targets': n_targets, 'nodes_falseleafs': nodes_falseleafs, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_splits': nodes_splits, 'nodes_trueleafs': nodes_trueleafs, 'nodes_truenodeids': nodes_truenodeids, 'post_transform': post_transform, 'tree_roots': tree_roots}, name)

    def TreeEnsembleClassifier(self, X: TensorLike, *, base_values: Sequence[float] | None = None, base_values_as_tensor: TensorAttribute | None = None, class_ids: Sequence[int] | None = None, class_nodeids: Sequence[int] | None = None, class_treeids: Sequence[int] | None = None, class_weights: Sequence[float] | None = None, class_weights_as_tensor: TensorAttribute | None = None, classlabels_int64s: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, nodes_falsenodeids: Sequence[int] | None = None, nodes_featureids: Sequence[int] | None = None, nodes_hitrates: Sequence[float] | None = None, nodes_hitrates_as_tensor: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: Sequence[str] | None = None, nodes_nodeids: Sequence[int] | None = None, nodes_treeids: Sequence[int] | None = None, nodes_truenodeids: Sequence[int] | None = None, nodes_values: Sequence[float] | None = None, nodes_values_as_tensor: TensorAttribute | None = None, post_transform: str | None = None, name: str = "") -> TreeEnsembleClassifierOutputs:
        """Tree Ensemble classifier. Returns the top class for each of N inputs.

        Since ai.onnx.ml 1.

        Args:
            X: Input of shape [N,F].
            base_values: Base values for classification, added to final class score; the size
                must be the same as the classes or can be left unassigned (assumed 0).
            base_values_as_tensor: Base values for classification, added to final class score;
                the size must be the same as the classes or can be left unassigned (assumed 0).
            class_ids: The index of the class list that each weight is for.
            class_nodeids: node id that this weight is for.
            class_treeids: The id of the tree that this node is in.
            class_weights: The weight for the class in class_id.
            class_weights_as_tensor: The weight for the class in class_id.
            classlabels_int64s: Class labels if using integer labels.One and only one of the
                'classlabels_*' attributes must be defined.
            classlabels_strings: Class labels if using string labels.One and only one of the
                'classlabels_*' attributes must be defined.
            nodes_falsenodeids: Child node if expression is false.
            nodes_featureids: Feature id for each node.
            nodes_hitrates: Popularity of each node, used for performance and may be omitted.
            nodes_hitrates_as_tensor: Popularity of each node, used for performance and may be
                omitted.
            nodes_missing_value_tracks_true: For each node, define what to do in the presence of
                a missing value: if a value is missing (NaN), use the 'true' or 'false' branch
                based on the value in this array.This attribute may be left undefined, and the
                default value is false (0) for all nodes.
            nodes_modes: The node kind, that is, the comparison to make at the node.
            nodes_nodeids: Node id for each node.
            nodes_treeids: Tree id for each node.
            nodes_truenodeids: Child node if expression is true.
            nodes_values: Thresholds to do the splitting on for each node.
            nodes_values_as_tensor: Thresholds to do the splitting on for each node.
            post_transform: Indicates the transform to apply to the score. Default: 'NONE'.

        Returns:
            Y: N, Top class for each point.
            Z: The class score for each class, for each point, a tensor of shape [N,E].
        """
        return self._call('TreeEnsembleClassifier', (X,), {'base_values': base_values, 'base_values_as_tensor': base_values_as_tensor, 'class_ids': class_ids, 'class_nodeids': class_nodeids, 'class_treeids': class_treeids, 'class_weights': class_weights, 'class_weights_as_tensor': class_weights_as_tensor, 'classlabels_int64s': classlabels_int64s, 'classlabels_strings': classlabels_strings, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_hitrates_as_tensor': nodes_hitrates_as_tensor, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_nodeids': nodes_nodeids, 'nodes_treeids': nodes_treeids, 'nodes_truenodeids': nodes_truenodeids, 'nodes_values': nodes_values, 'nodes_values_as_tensor': nodes_values_as_tensor, 'post_transform': post_transform}, name, 2, TreeEnsembleClassifierOutputs)

    def TreeEnsembleRegressor(self, X: TensorLike, *, aggregate_function: str | None = None, base_values: Sequence[float] | None = None, base_values_as_tensor: TensorAttribute | None = None, n_targets: int | None = None, nodes_falsenodeids: Sequence[int] | None = None, nodes_featureids: Sequence[int] | None = None, nodes_hitrates: Sequence[float] | None = None, nodes_hitrates_as_tensor: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: Sequence[str] | None = None, nodes_nodeids: Sequence[int] | None = None, nodes_treeids: Sequence[int] | None = None, nodes_truenodeids: Sequence[int] | None = None, nodes_values: Sequence[float] | None = None, nodes_values_as_tensor: TensorAttribute | None = None, post_transform: str | None = None, target_ids: Sequence[int] | None = None, target_nodeids: Sequence[int] | None = None, target_treeids: Sequence[int] | None = None, target_weights: Sequence[float] | None = None, target_weights_as_tensor: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """Tree Ensemble regressor. Returns the regressed values for each input in N.

        Since ai.onnx.ml 1.

        Args:
            X: Input of shape [N,F].
            aggregate_function: Defines how to aggregate leaf values within a target. Default:
                'SUM'.
            base_values: Base values for regression, added to final prediction after applying
                aggregate_function; the size must be the same as the classes or can be left
                unassigned (assumed 0).
            base_values_as_tensor: Base values for regression, added to final prediction after
                applying aggregate_function; the size must be the same as the classes or can be
                left unassigned (assumed 0).
            n_targets: The total number of targets.
            nodes_falsenodeids: Child node if expression is false.
            nodes_featureids: Feature id for each node.
            nodes_hitrates: Popularity of each node, used for performance and may be omitted.
            nodes_hitrates_as_tensor: Popularity of each node, used for performance and may be
                omitted.
            nodes_missing_value_tracks_true: For each node, define what to do in the presence of
                a NaN: use the 'true' (if the attribute value is 1) or 'false' (if the attribute
                value is 0) branch based on the value in this array.This attribute may be left
                undefined and the default value is false (0) for all nodes.
            nodes_modes: The node kind, that is, the comparison to make at the node.
            nodes_nodeids: Node id for each node.
            nodes_treeids: Tree id for each node.
            nodes_truenodeids: Child node if expression is true.
            nodes_values: Thresholds to do the splitting on for each node.
            nodes_values_as_tensor: Thresholds to do the splitting on for each node.
            post_transform: Indicates the transform to apply to the score. Default: 'NONE'.
            target_ids: The index of the target that each weight is for.
            target_nodeids: The node id of each weight.
            target_treeids: The id of the tree that each node is in.
            target_weights: The weight for each target.
            target_weights_as_tensor: The weight for each target.

        Returns:
            Y: N classes.
        """
        return self._call('TreeEnsembleRegressor', (X,), {'aggregate_function': aggregate_function, 'base_values': base_values, 'base_values_as_tensor': base_values_as_tensor, 'n_targets': n_targets, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_hitrates_as_tensor': nodes_hitrates_as_tensor, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_nodeids': nodes_nodeids, 'nodes_treeids': nodes_treeids, 'nodes_truenodeids': nodes_truenodeids, 'nodes_values': nodes_values, 'nodes_values_as_tensor': nodes_values_as_tensor, 'post_transform': post_transform, 'target_ids': target_ids, 'target_nodeids': target_nodeids, 'target_treeids': target_treeids, 'target_weights': target_weights, 'target_weights_as_tensor': target_weights_as_tensor}, name)

    def ZipMap(self, X: TensorLike, *, classlabels_int64s: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """Creates a map from the input and the attributes.

        Since ai.onnx.ml 1.

        Args:
            X: The input values.
            classlabels_int64s: The keys when using int keys.One and only one of the
                'classlabels_*' attributes must be defined.
            classlabels_strings: The keys when using string keys.One and only one of the
                'classlabels_*' attributes must be defined.

        Returns:
            Z: The output map.
        """
        return self._call('ZipMap', (X,), {'classlabels_int64s': classlabels_int64s, 'classlabels_strings': classlabels_strings}, name)


class MsOperators(Namespace):
    __slots__ = ()
    _domain = "com.microsoft"

    @overload
    def Attention(self, input: TensorLike, weights: TensorLike, bias: TensorLike | None = None, mask_index: TensorLike | None = None, past: TensorLike | None = None, attention_bias: TensorLike | None = None, past_sequence_length: TensorLike | None = None, *, do_rotary: int | None = None, mask_filter_value: float | None = None, num_heads: int, past_present_share_buffer: int | None = None, qkv_hidden_sizes: Sequence[int] | None = None, rotary_embedding_dim: int | None = None, scale: float | None = None, unidirectional: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Attention(self, input: TensorLike, weights: TensorLike, bias: TensorLike | None = None, mask_index: TensorLike | None = None, past: TensorLike | None = None, attention_bias: TensorLike | None = None, past_sequence_length: TensorLike | None = None, *, do_rotary: int | None = None, mask_filter_value: float | None = None, num_heads: int, past_present_share_buffer: int | None = None, qkv_hidden_sizes: Sequence[int] | None = None, rotary_embedding_dim: int | None = None, scale: float | None = None, unidirectional: int | None = None, name: str = "", outputs: int) -> MsAttentionOutputs: ...
    def Attention(self, input: TensorLike, weights: TensorLike, bias: TensorLike | None = None, mask_index: TensorLike | None = None, past: TensorLike | None = None, attention_bias: TensorLike | None = None, past_sequence_length: TensorLike | None = None, *, do_rotary: int | None = None, mask_filter_value: float | None = None, num_heads: int, past_present_share_buffer: int | None = None, qkv_hidden_sizes: Sequence[int] | None = None, rotary_embedding_dim: int | None = None, scale: float | None = None, unidirectional: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsAttentionOutputs:
        """The Attention operator.

        Since com.microsoft 1.

        Args:
            unidirectional: Default: 0.
        """
        return self._call('Attention', (input, weights, bias, mask_index, past, attention_bias, past_sequence_length,), {'do_rotary': do_rotary, 'mask_filter_value': mask_filter_value, 'num_heads': num_heads, 'past_present_share_buffer': past_present_share_buffer, 'qkv_hidden_sizes': qkv_hidden_sizes, 'rotary_embedding_dim': rotary_embedding_dim, 'scale': scale, 'unidirectional': unidirectional}, name, 1 if outputs is None else outputs, None if outputs is None else MsAttentionOutputs)

    @overload
    def AttnLSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, QW: TensorLike | None = None, MW: TensorLike | None = None, V: TensorLike | None = None, M: TensorLike | None = None, memory_seq_lens: TensorLike | None = None, AW: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def AttnLSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, QW: TensorLike | None = None, MW: TensorLike | None = None, V: TensorLike | None = None, M: TensorLike | None = None, memory_seq_lens: TensorLike | None = None, AW: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, name: str = "", outputs: int) -> MsAttnLSTMOutputs: ...
    def AttnLSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, QW: TensorLike | None = None, MW: TensorLike | None = None, V: TensorLike | None = None, M: TensorLike | None = None, memory_seq_lens: TensorLike | None = None, AW: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsAttnLSTMOutputs:
        """The AttnLSTM operator.

        Since com.microsoft 1.

        Args:
            direction: Default: 'forward'.
            input_forget: Default: 0.
        """
        return self._call('AttnLSTM', (X, W, R, B, sequence_lens, initial_h, initial_c, P, QW, MW, V, M, memory_seq_lens, AW,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'input_forget': input_forget}, name, 1 if outputs is None else outputs, None if outputs is None else MsAttnLSTMOutputs)

    @overload
    def BeamSearch(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None, num_beams: TensorLike, num_return_sequences: TensorLike, length_penalty: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, decoder_input_ids: TensorLike | None = None, logits_processor: TensorLike | None = None, *, decoder: GraphAttribute, decoder_start_token_id: int | None = None, early_stopping: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, init_decoder: GraphAttribute | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, pad_token_id: int, vocab_size: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def BeamSearch(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None, num_beams: TensorLike, num_return_sequences: TensorLike, length_penalty: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, decoder_input_ids: TensorLike | None = None, logits_processor: TensorLike | None = None, *, decoder: GraphAttribute, decoder_start_token_id: int | None = None, early_stopping: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, init_decoder: GraphAttribute | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, pad_token_id: int, vocab_size: int | None = None, name: str = "", outputs: int) -> MsBeamSearchOutputs: ...
    def BeamSearch(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None, num_beams: TensorLike, num_return_sequences: TensorLike, length_penalty: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, decoder_input_ids: TensorLike | None = None, logits_processor: TensorLike | None = None, *, decoder: GraphAttribute, decoder_start_token_id: int | None = None, early_stopping: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, init_decoder: GraphAttribute | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, pad_token_id: int, vocab_size: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsBeamSearchOutputs:
        """The BeamSearch operator.

        Since com.microsoft 1.

        Args:
            decoder_start_token_id: Default: -1.
            early_stopping: Default: 0.
            model_type: Default: 0.
            no_repeat_ngram_size: Default: 0.
            vocab_size: Default: -1.
        """
        return self._call('BeamSearch', (input_ids, max_length, min_length, num_beams, num_return_sequences, length_penalty, repetition_penalty, vocab_mask, prefix_vocab_mask, attention_mask, decoder_input_ids, logits_processor,), {'decoder': decoder, 'decoder_start_token_id': decoder_start_token_id, 'early_stopping': early_stopping, 'encoder': encoder, 'eos_token_id': eos_token_id, 'init_decoder': init_decoder, 'model_type': model_type, 'no_repeat_ngram_size': no_repeat_ngram_size, 'pad_token_id': pad_token_id, 'vocab_size': vocab_size}, name, 1 if outputs is None else outputs, None if outputs is None else MsBeamSearchOutputs)

    def BiasAdd(self, X: TensorLike, bias: TensorLike, skip: TensorLike, *, name: str = "") -> TensorHolder:
        """The BiasAdd operator.

        Since com.microsoft 1.
        """
        return self._call('BiasAdd', (X, bias, skip,), None, name)

    @overload
    def BiasDropout(self, data: TensorLike, bias: TensorLike, residual: TensorLike | None = None, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def BiasDropout(self, data: TensorLike, bias: TensorLike, residual: TensorLike | None = None, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int) -> MsBiasDropoutOutputs: ...
    def BiasDropout(self, data: TensorLike, bias: TensorLike, residual: TensorLike | None = None, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsBiasDropoutOutputs:
        """The BiasDropout operator.

        Since com.microsoft 1.
        """
        return self._call('BiasDropout', (data, bias, residual, ratio, training_mode,), {'seed': seed}, name, 1 if outputs is None else outputs, None if outputs is None else MsBiasDropoutOutputs)

    def BiasGelu(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The BiasGelu operator.

        Since com.microsoft 1.
        """
        return self._call('BiasGelu', (A, B,), None, name)

    def BiasSoftmax(self, data: TensorLike, bias: TensorLike, *, axis: int | None = None, is_inner_broadcast: int, name: str = "") -> TensorHolder:
        """The BiasSoftmax operator.

        Since com.microsoft 1.

        Args:
            axis: Default: 1.
        """
        return self._call('BiasSoftmax', (data, bias,), {'axis': axis, 'is_inner_broadcast': is_inner_broadcast}, name)

    def BiasSplitGelu(self, X: TensorLike, bias: TensorLike, *, name: str = "") -> TensorHolder:
        """The BiasSplitGelu operator.

        Since com.microsoft 1.
        """
        return self._call('BiasSplitGelu', (X, bias,), None, name)

    def BifurcationDetector(self, src_tokens: TensorLike, cur_tokens: TensorLike, prev_suffix_match_idx: TensorLike, pred_tokens: TensorLike | None = None, *, max_ngram_size: int | None = None, min_ngram_size: int | None = None, name: str = "") -> MsBifurcationDetectorOutputs:
        """The BifurcationDetector operator.

        Since com.microsoft 1.

        Args:
            max_ngram_size: Default: 3.
            min_ngram_size: Default: 1.
        """
        return self._call('BifurcationDetector', (src_tokens, cur_tokens, prev_suffix_match_idx, pred_tokens,), {'max_ngram_size': max_ngram_size, 'min_ngram_size': min_ngram_size}, name, 2, MsBifurcationDetectorOutputs)

    @overload
    def BitmaskBiasDropout(self, data: TensorLike, bias: TensorLike, residual: TensorLike | None = None, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def BitmaskBiasDropout(self, data: TensorLike, bias: TensorLike, residual: TensorLike | None = None, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int) -> MsBitmaskBiasDropoutOutputs: ...
    def BitmaskBiasDropout(self, data: TensorLike, bias: TensorLike, residual: TensorLike | None = None, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsBitmaskBiasDropoutOutputs:
        """The BitmaskBiasDropout operator.

        Since com.microsoft 1.
        """
        return self._call('BitmaskBiasDropout', (data, bias, residual, ratio, training_mode,), {'seed': seed}, name, 1 if outputs is None else outputs, None if outputs is None else MsBitmaskBiasDropoutOutputs)

    @overload
    def BitmaskDropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def BitmaskDropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int) -> MsBitmaskDropoutOutputs: ...
    def BitmaskDropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsBitmaskDropoutOutputs:
        """The BitmaskDropout operator.

        Since com.microsoft 1.
        """
        return self._call('BitmaskDropout', (data, ratio, training_mode,), {'seed': seed}, name, 1 if outputs is None else outputs, None if outputs is None else MsBitmaskDropoutOutputs)

    def BranchwiseRMSNorm(self, X: TensorLike, scale: TensorLike | None = None, *, epsilon: float | None = None, num_branches: int | None = None, name: str = "") -> TensorHolder:
        """The BranchwiseRMSNorm operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-05.
            num_branches: Default: 0.
        """
        return self._call('BranchwiseRMSNorm', (X, scale,), {'epsilon': epsilon, 'num_branches': num_branches}, name)

    def CDist(self, A: TensorLike, B: TensorLike, *, metric: str | None = None, name: str = "") -> TensorHolder:
        """The CDist operator.

        Since com.microsoft 1.

        Args:
            metric: Default: 'sqeuclidean'.
        """
        return self._call('CDist', (A, B,), {'metric': metric}, name)

    def CausalConvWithState(self, input: TensorLike, weight: TensorLike, bias: TensorLike | None = None, past_state: TensorLike | None = None, *, activation: str | None = None, channels_last: int | None = None, dilation: int | None = None, input_channel_offset: int | None = None, input_channels: int | None = None, ndim: int | None = None, state_channels_last: int | None = None, state_length: int | None = None, state_update_capacity: int | None = None, state_window: int | None = None, name: str = "", outputs: int = 2) -> MsCausalConvWithStateOutputs:
        """The CausalConvWithState operator.

        Since com.microsoft 1.

        Args:
            activation: Default: 'none'.
            channels_last: Default: 0.
            dilation: Default: 1.
            input_channel_offset: Default: 0.
            input_channels: Default: 0.
            ndim: Default: 1.
            state_channels_last: Default: -1.
            state_length: Default: 0.
            state_update_capacity: Default: 0.
            state_window: Default: 0.
        """
        return self._call('CausalConvWithState', (input, weight, bias, past_state,), {'activation': activation, 'channels_last': channels_last, 'dilation': dilation, 'input_channel_offset': input_channel_offset, 'input_channels': input_channels, 'ndim': ndim, 'state_channels_last': state_channels_last, 'state_length': state_length, 'state_update_capacity': state_update_capacity, 'state_window': state_window}, name, outputs, MsCausalConvWithStateOutputs)

    def ComplexMul(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The ComplexMul operator.

        Since com.microsoft 1.
        """
        return self._call('ComplexMul', (A, B,), None, name)

    def ComplexMulConj(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The ComplexMulConj operator.

        Since com.microsoft 1.
        """
        return self._call('ComplexMulConj', (A, B,), None, name)

    def ConvStateReplay(self, source_backing: TensorLike, capture_backing: TensorLike, destination_backing: TensorLike, metadata: TensorLike, *, name: str = "") -> TensorHolder:
        """The ConvStateReplay operator.

        Since com.microsoft 1.
        """
        return self._call('ConvStateReplay', (source_backing, capture_backing, destination_backing, metadata,), None, name)

    def ConvTransposeWithDynamicPads(self, X: TensorLike, W: TensorLike, Pads: TensorLike | None = None, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, output_padding: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The ConvTransposeWithDynamicPads operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('ConvTransposeWithDynamicPads', (X, W, Pads, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'output_padding': output_padding, 'strides': strides}, name)

    def CropAndResize(self, X: TensorLike, rois: TensorLike, batch_indices: TensorLike, crop_size: TensorLike, *, extrapolation_value: float | None = None, mode: str | None = None, name: str = "") -> TensorHolder:
        """The CropAndResize operator.

        Since com.microsoft 1.

        Args:
            extrapolation_value: Default: 0.
            mode: Default: 'bilinear'.
        """
        return self._call('CropAndResize', (X, rois, batch_indices, crop_size,), {'extrapolation_value': extrapolation_value, 'mode': mode}, name)

    @overload
    def DecoderAttention(self, query: TensorLike, key: TensorLike, q_weight: TensorLike, kv_weight: TensorLike, bias: TensorLike, key_padding_mask: TensorLike | None, key_cache: TensorLike | None, value_cache: TensorLike | None, static_kv: TensorLike, use_past: TensorLike, has_layer_state: TensorLike, has_key_padding_mask: TensorLike, *, mask_filter_value: float | None = None, num_heads: int, name: str = "") -> TensorHolder: ...
    @overload
    def DecoderAttention(self, query: TensorLike, key: TensorLike, q_weight: TensorLike, kv_weight: TensorLike, bias: TensorLike, key_padding_mask: TensorLike | None, key_cache: TensorLike | None, value_cache: TensorLike | None, static_kv: TensorLike, use_past: TensorLike, has_layer_state: TensorLike, has_key_padding_mask: TensorLike, *, mask_filter_value: float | None = None, num_heads: int, name: str = "", outputs: int) -> MsDecoderAttentionOutputs: ...
    def DecoderAttention(self, query: TensorLike, key: TensorLike, q_weight: TensorLike, kv_weight: TensorLike, bias: TensorLike, key_padding_mask: TensorLike | None, key_cache: TensorLike | None, value_cache: TensorLike | None, static_kv: TensorLike, use_past: TensorLike, has_layer_state: TensorLike, has_key_padding_mask: TensorLike, *, mask_filter_value: float | None = None, num_heads: int, name: str = "", outputs: int | None = None) -> TensorHolder | MsDecoderAttentionOutputs:
        """The DecoderAttention operator.

        Since com.microsoft 1.
        """
        return self._call('DecoderAttention', (query, key, q_weight, kv_weight, bias, key_padding_mask, key_cache, value_cache, static_kv, use_past, has_layer_state, has_key_padding_mask,), {'mask_filter_value': mask_filter_value, 'num_heads': num_heads}, name, 1 if outputs is None else outputs, None if outputs is None else MsDecoderAttentionOutputs)

    @overload
    def DecoderMaskedMultiHeadAttention(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, mask_index: TensorLike | None = None, attention_bias: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, past_sequence_length: TensorLike | None = None, beam_width: TensorLike | None = None, cache_indirection: TensorLike | None = None, bias: TensorLike | None = None, *, mask_filter_value: float | None = None, num_heads: int, output_qk: int | None = None, past_present_share_buffer: int | None = None, scale: float | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def DecoderMaskedMultiHeadAttention(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, mask_index: TensorLike | None = None, attention_bias: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, past_sequence_length: TensorLike | None = None, beam_width: TensorLike | None = None, cache_indirection: TensorLike | None = None, bias: TensorLike | None = None, *, mask_filter_value: float | None = None, num_heads: int, output_qk: int | None = None, past_present_share_buffer: int | None = None, scale: float | None = None, name: str = "", outputs: int) -> MsDecoderMaskedMultiHeadAttentionOutputs: ...
    def DecoderMaskedMultiHeadAttention(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, mask_index: TensorLike | None = None, attention_bias: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, past_sequence_length: TensorLike | None = None, beam_width: TensorLike | None = None, cache_indirection: TensorLike | None = None, bias: TensorLike | None = None, *, mask_filter_value: float | None = None, num_heads: int, output_qk: int | None = None, past_present_share_buffer: int | None = None, scale: float | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsDecoderMaskedMultiHeadAttentionOutputs:
        """The DecoderMaskedMultiHeadAttention operator.

        Since com.microsoft 1.
        """
        return self._call('DecoderMaskedMultiHeadAttention', (query, key, value, mask_index, attention_bias, past_key, past_value, past_sequence_length, beam_width, cache_indirection, bias,), {'mask_filter_value': mask_filter_value, 'num_heads': num_heads, 'output_qk': output_qk, 'past_present_share_buffer': past_present_share_buffer, 'scale': scale}, name, 1 if outputs is None else outputs, None if outputs is None else MsDecoderMaskedMultiHeadAttentionOutputs)

    def DecoderMaskedSelfAttention(self, input: TensorLike, weights: TensorLike, bias: TensorLike, mask_index: TensorLike | None, past: TensorLike, attention_bias: TensorLike | None, past_sequence_length: TensorLike, beam_width: TensorLike | None = None, cache_indirection: TensorLike | None = None, *, do_rotary: int | None = None, mask_filter_value: float | None = None, num_heads: int, past_present_share_buffer: int | None = None, scale: float | None = None, name: str = "") -> MsDecoderMaskedSelfAttentionOutputs:
        """The DecoderMaskedSelfAttention operator.

        Since com.microsoft 1.
        """
        return self._call('DecoderMaskedSelfAttention', (input, weights, bias, mask_index, past, attention_bias, past_sequence_length, beam_width, cache_indirection,), {'do_rotary': do_rotary, 'mask_filter_value': mask_filter_value, 'num_heads': num_heads, 'past_present_share_buffer': past_present_share_buffer, 'scale': scale}, name, 2, MsDecoderMaskedSelfAttentionOutputs)

    def DequantizeBFP(self, x: TensorLike, shape: TensorLike, strides: TensorLike, *, bfp_type: int, block_dim: int | None = None, dtype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """The DequantizeBFP operator.

        Since com.microsoft 1.

        Args:
            block_dim: Default: -1.
            dtype: Default: 1.
        """
        return self._call('DequantizeBFP', (x, shape, strides,), {'bfp_type': bfp_type, 'block_dim': block_dim, 'dtype': dtype}, name)

    def DequantizeLinear(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike | None = None, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The DequantizeLinear operator.

        Since com.microsoft 1.
        """
        return self._call('DequantizeLinear', (x, x_scale, x_zero_point,), {'axis': axis}, name)

    def DequantizeWithOrder(self, input: TensorLike, scale_input: TensorLike, *, order_input: int, order_output: int, to: DTypeLike, name: str = "") -> TensorHolder:
        """The DequantizeWithOrder operator.

        Since com.microsoft 1.
        """
        return self._call('DequantizeWithOrder', (input, scale_input,), {'order_input': order_input, 'order_output': order_output, 'to': to}, name)

    @overload
    def DynamicQuantizeLSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None, sequence_lens: TensorLike | None, initial_h: TensorLike | None, initial_c: TensorLike | None, P: TensorLike | None, W_scale: TensorLike, W_zero_point: TensorLike, R_scale: TensorLike, R_zero_point: TensorLike, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def DynamicQuantizeLSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None, sequence_lens: TensorLike | None, initial_h: TensorLike | None, initial_c: TensorLike | None, P: TensorLike | None, W_scale: TensorLike, W_zero_point: TensorLike, R_scale: TensorLike, R_zero_point: TensorLike, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, name: str = "", outputs: int) -> MsDynamicQuantizeLSTMOutputs: ...
    def DynamicQuantizeLSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None, sequence_lens: TensorLike | None, initial_h: TensorLike | None, initial_c: TensorLike | None, P: TensorLike | None, W_scale: TensorLike, W_zero_point: TensorLike, R_scale: TensorLike, R_zero_point: TensorLike, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsDynamicQuantizeLSTMOutputs:
        """The DynamicQuantizeLSTM operator.

        Since com.microsoft 1.

        Args:
            direction: Default: 'forward'.
            input_forget: Default: 0.
        """
        return self._call('DynamicQuantizeLSTM', (X, W, R, B, sequence_lens, initial_h, initial_c, P, W_scale, W_zero_point, R_scale, R_zero_point,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'input_forget': input_forget}, name, 1 if outputs is None else outputs, None if outputs is None else MsDynamicQuantizeLSTMOutputs)

    def DynamicQuantizeMatMul(self, A: TensorLike, B: TensorLike, b_scale: TensorLike, b_zero_point: TensorLike | None = None, bias: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The DynamicQuantizeMatMul operator.

        Since com.microsoft 1.
        """
        return self._call('DynamicQuantizeMatMul', (A, B, b_scale, b_zero_point, bias,), None, name)

    @overload
    def DynamicSparseAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, past_key: TensorLike | None, past_value: TensorLike | None, auxiliary_key: TensorLike | None, auxiliary_value: TensorLike | None, selected_indices: TensorLike, selected_counts: TensorLike, seqlens_k: TensorLike, total_sequence_length: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, position_ids: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, head_sink: TensorLike | None = None, committed_length: TensorLike | None = None, key_scale: TensorLike | None = None, value_scale: TensorLike | None = None, *, attention_mode: str | None = None, auxiliary_kv_shared: int | None = None, do_rotary: int | None = None, is_causal: int | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, output_bf16: int | None = None, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, selected_kv_source: str | None = None, smooth_softmax: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def DynamicSparseAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, past_key: TensorLike | None, past_value: TensorLike | None, auxiliary_key: TensorLike | None, auxiliary_value: TensorLike | None, selected_indices: TensorLike, selected_counts: TensorLike, seqlens_k: TensorLike, total_sequence_length: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, position_ids: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, head_sink: TensorLike | None = None, committed_length: TensorLike | None = None, key_scale: TensorLike | None = None, value_scale: TensorLike | None = None, *, attention_mode: str | None = None, auxiliary_kv_shared: int | None = None, do_rotary: int | None = None, is_causal: int | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, output_bf16: int | None = None, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, selected_kv_source: str | None = None, smooth_softmax: int | None = None, name: str = "", outputs: int) -> MsDynamicSparseAttentionOutputs: ...
    def DynamicSparseAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, past_key: TensorLike | None, past_value: TensorLike | None, auxiliary_key: TensorLike | None, auxiliary_value: TensorLike | None, selected_indices: TensorLike, selected_counts: TensorLike, seqlens_k: TensorLike, total_sequence_length: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, position_ids: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, head_sink: TensorLike | None = None, committed_length: TensorLike | None = None, key_scale: TensorLike | None = None, value_scale: TensorLike | None = None, *, attention_mode: str | None = None, auxiliary_kv_shared: int | None = None, do_rotary: int | None = None, is_causal: int | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, output_bf16: int | None = None, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, selected_kv_source: str | None = None, smooth_softmax: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsDynamicSparseAttentionOutputs:
        """The DynamicSparseAttention operator.

        Since com.microsoft 1.

        Args:
            attention_mode: Default: 'selected_only'.
            auxiliary_kv_shared: Default: 0.
            do_rotary: Default: 0.
            is_causal: Default: 1.
            local_window_size: Default: -1.
            output_bf16: Default: 0.
            qk_norm_epsilon: Default: 1e-06.
            rotary_interleaved: Default: 0.
            rotary_offset: Default: 0.
            selected_kv_source: Default: 'main'.
            smooth_softmax: Default: 0.
        """
        return self._call('DynamicSparseAttention', (query, key, value, past_key, past_value, auxiliary_key, auxiliary_value, selected_indices, selected_counts, seqlens_k, total_sequence_length, cos_cache, sin_cache, position_ids, q_norm_weight, k_norm_weight, head_sink, committed_length, key_scale, value_scale,), {'attention_mode': attention_mode, 'auxiliary_kv_shared': auxiliary_kv_shared, 'do_rotary': do_rotary, 'is_causal': is_causal, 'kv_num_heads': kv_num_heads, 'local_window_size': local_window_size, 'num_heads': num_heads, 'output_bf16': output_bf16, 'qk_norm_epsilon': qk_norm_epsilon, 'rotary_interleaved': rotary_interleaved, 'rotary_offset': rotary_offset, 'scale': scale, 'selected_kv_source': selected_kv_source, 'smooth_softmax': smooth_softmax}, name, 1 if outputs is None else outputs, None if outputs is None else MsDynamicSparseAttentionOutputs)

    def DynamicTimeWarping(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The DynamicTimeWarping operator.

        Since com.microsoft 1.
        """
        return self._call('DynamicTimeWarping', (input,), None, name)

    def EPContext(self, *inputs: TensorLike, embed_mode: int | None = None, ep_cache_context: str | None = None, ep_sdk_version: str | None = None, hardware_architecture: str | None = None, main_context: int | None = None, max_size: int | None = None, notes: str | None = None, onnx_model_filename: str | None = None, partition_name: str | None = None, source: str | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """The EPContext operator.

        Since com.microsoft 1.

        Args:
            embed_mode: Default: 1.
            main_context: Default: 1.
            max_size: Default: 0.
        """
        return self._call('EPContext', (*inputs,), {'embed_mode': embed_mode, 'ep_cache_context': ep_cache_context, 'ep_sdk_version': ep_sdk_version, 'hardware_architecture': hardware_architecture, 'main_context': main_context, 'max_size': max_size, 'notes': notes, 'onnx_model_filename': onnx_model_filename, 'partition_name': partition_name, 'source': source}, name, outputs, Outputs)

    @overload
    def EmbedLayerNormalization(self, input_ids: TensorLike, segment_ids: TensorLike | None, word_embedding: TensorLike, position_embedding: TensorLike, segment_embedding: TensorLike | None, gamma: TensorLike, beta: TensorLike, mask: TensorLike | None = None, position_ids: TensorLike | None = None, *, epsilon: float | None = None, mask_index_type: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def EmbedLayerNormalization(self, input_ids: TensorLike, segment_ids: TensorLike | None, word_embedding: TensorLike, position_embedding: TensorLike, segment_embedding: TensorLike | None, gamma: TensorLike, beta: TensorLike, mask: TensorLike | None = None, position_ids: TensorLike | None = None, *, epsilon: float | None = None, mask_index_type: int | None = None, name: str = "", outputs: int) -> MsEmbedLayerNormalizationOutputs: ...
    def EmbedLayerNormalization(self, input_ids: TensorLike, segment_ids: TensorLike | None, word_embedding: TensorLike, position_embedding: TensorLike, segment_embedding: TensorLike | None, gamma: TensorLike, beta: TensorLike, mask: TensorLike | None = None, position_ids: TensorLike | None = None, *, epsilon: float | None = None, mask_index_type: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsEmbedLayerNormalizationOutputs:
        """The EmbedLayerNormalization operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-12.
        """
        return self._call('EmbedLayerNormalization', (input_ids, segment_ids, word_embedding, position_embedding, segment_embedding, gamma, beta, mask, position_ids,), {'epsilon': epsilon, 'mask_index_type': mask_index_type}, name, 1 if outputs is None else outputs, None if outputs is None else MsEmbedLayerNormalizationOutputs)

    @overload
    def EngramGate(self, key: TensorLike, query: TensorLike, value: TensorLike, key_norm_scale: TensorLike, query_norm_scale: TensorLike, conv_norm_scale: TensorLike | None = None, *, epsilon: float | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def EngramGate(self, key: TensorLike, query: TensorLike, value: TensorLike, key_norm_scale: TensorLike, query_norm_scale: TensorLike, conv_norm_scale: TensorLike | None = None, *, epsilon: float | None = None, name: str = "", outputs: int) -> MsEngramGateOutputs: ...
    def EngramGate(self, key: TensorLike, query: TensorLike, value: TensorLike, key_norm_scale: TensorLike, query_norm_scale: TensorLike, conv_norm_scale: TensorLike | None = None, *, epsilon: float | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsEngramGateOutputs:
        """The EngramGate operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-05.
        """
        return self._call('EngramGate', (key, query, value, key_norm_scale, query_norm_scale, conv_norm_scale,), {'epsilon': epsilon}, name, 1 if outputs is None else outputs, None if outputs is None else MsEngramGateOutputs)

    def ExpandDims(self, X: TensorLike, axis: TensorLike, *, name: str = "") -> TensorHolder:
        """The ExpandDims operator.

        Since com.microsoft 1.
        """
        return self._call('ExpandDims', (X, axis,), None, name)

    def FastGelu(self, X: TensorLike, bias: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The FastGelu operator.

        Since com.microsoft 1.
        """
        return self._call('FastGelu', (X, bias,), None, name)

    def FusedConv(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, Z: TensorLike | None = None, *, activation: str | None = None, activation_params: Sequence[float] | None = None, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The FusedConv operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('FusedConv', (X, W, B, Z,), {'activation': activation, 'activation_params': activation_params, 'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def FusedGemm(self, A: TensorLike, B: TensorLike, C: TensorLike | None = None, *, activation: str | None = None, activation_alpha: float | None = None, activation_beta: float | None = None, activation_gamma: float | None = None, alpha: float | None = None, beta: float | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """The FusedGemm operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
            beta: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
        """
        return self._call('FusedGemm', (A, B, C,), {'activation': activation, 'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activation_gamma': activation_gamma, 'alpha': alpha, 'beta': beta, 'transA': transA, 'transB': transB}, name)

    def FusedMatMul(self, A: TensorLike, B: TensorLike, *, alpha: float | None = None, transA: int | None = None, transB: int | None = None, transBatchA: int | None = None, transBatchB: int | None = None, name: str = "") -> TensorHolder:
        """The FusedMatMul operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
            transBatchA: Default: 0.
            transBatchB: Default: 0.
        """
        return self._call('FusedMatMul', (A, B,), {'alpha': alpha, 'transA': transA, 'transB': transB, 'transBatchA': transBatchA, 'transBatchB': transBatchB}, name)

    def FusedMatMulActivation(self, A: TensorLike, B: TensorLike, *, activation: str, activation_alpha: float | None = None, activation_axis: int | None = None, activation_beta: float | None = None, activation_gamma: float | None = None, alpha: float | None = None, transA: int | None = None, transB: int | None = None, transBatchA: int | None = None, transBatchB: int | None = None, name: str = "") -> TensorHolder:
        """The FusedMatMulActivation operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
            transBatchA: Default: 0.
            transBatchB: Default: 0.
        """
        return self._call('FusedMatMulActivation', (A, B,), {'activation': activation, 'activation_alpha': activation_alpha, 'activation_axis': activation_axis, 'activation_beta': activation_beta, 'activation_gamma': activation_gamma, 'alpha': alpha, 'transA': transA, 'transB': transB, 'transBatchA': transBatchA, 'transBatchB': transBatchB}, name)

    def GatedAdd(self, X: TensorLike, Y: TensorLike, gate: TensorLike, gate_weight: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The GatedAdd operator.

        Since com.microsoft 1.
        """
        return self._call('GatedAdd', (X, Y, gate, gate_weight,), None, name)

    @overload
    def GatedDeltaNet(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, cu_seqlens: TensorLike | None = None, decay: TensorLike | None = None, beta: TensorLike | None = None, initial_state: TensorLike | None = None, a_log: TensorLike | None = None, dt_bias: TensorLike | None = None, capture_count: TensorLike | None = None, state_update_active: TensorLike | None = None, *, beta_activation: str | None = None, chunk_size: int | None = None, gate_activation: str | None = None, gate_lower_bound: float | None = None, qk_l2_norm: int | None = None, scale: float | None = None, state_update_capacity: int | None = None, update_rule: str | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def GatedDeltaNet(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, cu_seqlens: TensorLike | None = None, decay: TensorLike | None = None, beta: TensorLike | None = None, initial_state: TensorLike | None = None, a_log: TensorLike | None = None, dt_bias: TensorLike | None = None, capture_count: TensorLike | None = None, state_update_active: TensorLike | None = None, *, beta_activation: str | None = None, chunk_size: int | None = None, gate_activation: str | None = None, gate_lower_bound: float | None = None, qk_l2_norm: int | None = None, scale: float | None = None, state_update_capacity: int | None = None, update_rule: str | None = None, name: str = "", outputs: int) -> MsGatedDeltaNetOutputs: ...
    def GatedDeltaNet(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, cu_seqlens: TensorLike | None = None, decay: TensorLike | None = None, beta: TensorLike | None = None, initial_state: TensorLike | None = None, a_log: TensorLike | None = None, dt_bias: TensorLike | None = None, capture_count: TensorLike | None = None, state_update_active: TensorLike | None = None, *, beta_activation: str | None = None, chunk_size: int | None = None, gate_activation: str | None = None, gate_lower_bound: float | None = None, qk_l2_norm: int | None = None, scale: float | None = None, state_update_capacity: int | None = None, update_rule: str | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsGatedDeltaNetOutputs:
        """The GatedDeltaNet operator.

        Since com.microsoft 1.

        Args:
            beta_activation: Default: 'none'.
            chunk_size: Default: 64.
            gate_activation: Default: 'none'.
            gate_lower_bound: Default: -5.
            qk_l2_norm: Default: 0.
            scale: Default: 0.
            state_update_capacity: Default: 0.
            update_rule: Default: 'gated_delta'.
        """
        return self._call('GatedDeltaNet', (query, key, value, cu_seqlens, decay, beta, initial_state, a_log, dt_bias, capture_count, state_update_active,), {'beta_activation': beta_activation, 'chunk_size': chunk_size, 'gate_activation': gate_activation, 'gate_lower_bound': gate_lower_bound, 'qk_l2_norm': qk_l2_norm, 'scale': scale, 'state_update_capacity': state_update_capacity, 'update_rule': update_rule}, name, 1 if outputs is None else outputs, None if outputs is None else MsGatedDeltaNetOutputs)

    def GatedDeltaNetStateReplay(self, source_backing: TensorLike, capsule_backing: TensorLike, destination_backing: TensorLike, metadata: TensorLike, *, name: str = "") -> TensorHolder:
        """The GatedDeltaNetStateReplay operator.

        Since com.microsoft 1.
        """
        return self._call('GatedDeltaNetStateReplay', (source_backing, capsule_backing, destination_backing, metadata,), None, name)

    def GatedRMSNorm(self, X: TensorLike, scale: TensorLike, gate: TensorLike, *, activation: str | None = None, epsilon: float | None = None, name: str = "") -> TensorHolder:
        """The GatedRMSNorm operator.

        Since com.microsoft 1.

        Args:
            activation: Default: 'silu'.
            epsilon: Default: 1e-05.
        """
        return self._call('GatedRMSNorm', (X, scale, gate,), {'activation': activation, 'epsilon': epsilon}, name)

    def GatedRelativePositionBias(self, query_layer: TensorLike, query_bias: TensorLike, rel_pos: TensorLike, weight: TensorLike, bias: TensorLike, eco_a: TensorLike, token_offset: TensorLike | None = None, *, num_heads: int, name: str = "") -> TensorHolder:
        """The GatedRelativePositionBias operator.

        Since com.microsoft 1.
        """
        return self._call('GatedRelativePositionBias', (query_layer, query_bias, rel_pos, weight, bias, eco_a, token_offset,), {'num_heads': num_heads}, name)

    def GatherBlockQuantized(self, data: TensorLike, indices: TensorLike, scales: TensorLike, zero_points: TensorLike | None = None, *, bits: int | None = None, block_size: int | None = None, gather_axis: int | None = None, quantize_axis: int | None = None, name: str = "") -> TensorHolder:
        """The GatherBlockQuantized operator.

        Since com.microsoft 1.

        Args:
            bits: Default: 4.
            block_size: Default: 128.
            gather_axis: Default: 0.
            quantize_axis: Default: 1.
        """
        return self._call('GatherBlockQuantized', (data, indices, scales, zero_points,), {'bits': bits, 'block_size': block_size, 'gather_axis': gather_axis, 'quantize_axis': quantize_axis}, name)

    def GatherND(self, data: TensorLike, indices: TensorLike, *, name: str = "") -> TensorHolder:
        """The GatherND operator.

        Since com.microsoft 1.
        """
        return self._call('GatherND', (data, indices,), None, name)

    def GatherPacked(self, data: TensorLike, indices: TensorLike, *, K: int, output_dtype: DTypeLike | None = None, packed_type: int, name: str = "") -> TensorHolder:
        """The GatherPacked operator.

        Since com.microsoft 1.

        Args:
            output_dtype: Default: 16.
        """
        return self._call('GatherPacked', (data, indices,), {'K': K, 'output_dtype': output_dtype, 'packed_type': packed_type}, name)

    def Gelu(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Gelu operator.

        Since com.microsoft 1.
        """
        return self._call('Gelu', (X,), None, name)

    def GemmFastGelu(self, X: TensorLike, W: TensorLike, bias: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The GemmFastGelu operator.

        Since com.microsoft 1.
        """
        return self._call('GemmFastGelu', (X, W, bias,), None, name)

    def GemmFloat8(self, A: TensorLike, B: TensorLike, C: TensorLike | None = None, scaleA: TensorLike | None = None, scaleB: TensorLike | None = None, scaleY: TensorLike | None = None, *, activation: str | None = None, alpha: float | None = None, beta: float | None = None, dtype: DTypeLike | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """The GemmFloat8 operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
            beta: Default: 0.
            dtype: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
        """
        return self._call('GemmFloat8', (A, B, C, scaleA, scaleB, scaleY,), {'activation': activation, 'alpha': alpha, 'beta': beta, 'dtype': dtype, 'transA': transA, 'transB': transB}, name)

    def GemmaRotaryEmbedding(self, emb: TensorLike, q: TensorLike, q_rot: TensorLike, k: TensorLike, k_rot: TensorLike, *, name: str = "") -> MsGemmaRotaryEmbeddingOutputs:
        """The GemmaRotaryEmbedding operator.

        Since com.microsoft 1.
        """
        return self._call('GemmaRotaryEmbedding', (emb, q, q_rot, k, k_rot,), None, name, 2, MsGemmaRotaryEmbeddingOutputs)

    def GreedySearch(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, *, decoder: GraphAttribute, decoder_start_token_id: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, init_decoder: GraphAttribute | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, pad_token_id: int, vocab_size: int | None = None, name: str = "") -> TensorHolder:
        """The GreedySearch operator.

        Since com.microsoft 1.

        Args:
            decoder_start_token_id: Default: -1.
            model_type: Default: 0.
            no_repeat_ngram_size: Default: 0.
            vocab_size: Default: -1.
        """
        return self._call('GreedySearch', (input_ids, max_length, min_length, repetition_penalty, vocab_mask, prefix_vocab_mask, attention_mask,), {'decoder': decoder, 'decoder_start_token_id': decoder_start_token_id, 'encoder': encoder, 'eos_token_id': eos_token_id, 'init_decoder': init_decoder, 'model_type': model_type, 'no_repeat_ngram_size': no_repeat_ngram_size, 'pad_token_id': pad_token_id, 'vocab_size': vocab_size}, name)

    def GridSample(self, X: TensorLike, Grid: TensorLike, *, align_corners: int | None = None, mode: str | None = None, padding_mode: str | None = None, name: str = "") -> TensorHolder:
        """The GridSample operator.

        Since com.microsoft 1.

        Args:
            align_corners: Default: 0.
            mode: Default: 'bilinear'.
            padding_mode: Default: 'zeros'.
        """
        return self._call('GridSample', (X, Grid,), {'align_corners': align_corners, 'mode': mode, 'padding_mode': padding_mode}, name)

    def GroupNorm(self, X: TensorLike, gamma: TensorLike, beta: TensorLike, *, activation: int, channels_last: int | None = None, epsilon: float | None = None, groups: int, name: str = "") -> TensorHolder:
        """The GroupNorm operator.

        Since com.microsoft 1.

        Args:
            channels_last: Default: 1.
            epsilon: Default: 1e-05.
        """
        return self._call('GroupNorm', (X, gamma, beta,), {'activation': activation, 'channels_last': channels_last, 'epsilon': epsilon, 'groups': groups}, name)

    @overload
    def GroupQueryAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, past_key: TensorLike | None, past_value: TensorLike | None, seqlens_k: TensorLike, total_sequence_length: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, position_ids: TensorLike | None = None, attention_bias: TensorLike | None = None, head_sink: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, query_seqlens: TensorLike | None = None, *, causal: int | None = None, do_rotary: int | None = None, k_norm_epsilon: float | None = None, k_quant_type: str | None = None, kv_cache_bit_width: int | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, q_norm_epsilon: float | None = None, qk_norm_epsilon: float | None = None, qk_output: int | None = None, rotary_interleaved: int | None = None, scale: float | None = None, sliding_window_cache: int | None = None, smooth_softmax: int | None = None, softcap: float | None = None, v_quant_type: str | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def GroupQueryAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, past_key: TensorLike | None, past_value: TensorLike | None, seqlens_k: TensorLike, total_sequence_length: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, position_ids: TensorLike | None = None, attention_bias: TensorLike | None = None, head_sink: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, query_seqlens: TensorLike | None = None, *, causal: int | None = None, do_rotary: int | None = None, k_norm_epsilon: float | None = None, k_quant_type: str | None = None, kv_cache_bit_width: int | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, q_norm_epsilon: float | None = None, qk_norm_epsilon: float | None = None, qk_output: int | None = None, rotary_interleaved: int | None = None, scale: float | None = None, sliding_window_cache: int | None = None, smooth_softmax: int | None = None, softcap: float | None = None, v_quant_type: str | None = None, name: str = "", outputs: int) -> MsGroupQueryAttentionOutputs: ...
    def GroupQueryAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, past_key: TensorLike | None, past_value: TensorLike | None, seqlens_k: TensorLike, total_sequence_length: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, position_ids: TensorLike | None = None, attention_bias: TensorLike | None = None, head_sink: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, query_seqlens: TensorLike | None = None, *, causal: int | None = None, do_rotary: int | None = None, k_norm_epsilon: float | None = None, k_quant_type: str | None = None, kv_cache_bit_width: int | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, q_norm_epsilon: float | None = None, qk_norm_epsilon: float | None = None, qk_output: int | None = None, rotary_interleaved: int | None = None, scale: float | None = None, sliding_window_cache: int | None = None, smooth_softmax: int | None = None, softcap: float | None = None, v_quant_type: str | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsGroupQueryAttentionOutputs:
        """The GroupQueryAttention operator.

        Since com.microsoft 1.

        Args:
            causal: Default: 1.
            k_quant_type: Default: 'NONE'.
            local_window_size: Default: -1.
            qk_norm_epsilon: Default: 1e-06.
            qk_output: Default: 0.
            sliding_window_cache: Default: 0.
            smooth_softmax: Default: -1.
            v_quant_type: Default: 'NONE'.
        """
        return self._call('GroupQueryAttention', (query, key, value, past_key, past_value, seqlens_k, total_sequence_length, cos_cache, sin_cache, position_ids, attention_bias, head_sink, k_scale, v_scale, q_norm_weight, k_norm_weight, query_seqlens,), {'causal': causal, 'do_rotary': do_rotary, 'k_norm_epsilon': k_norm_epsilon, 'k_quant_type': k_quant_type, 'kv_cache_bit_width': kv_cache_bit_width, 'kv_num_heads': kv_num_heads, 'local_window_size': local_window_size, 'num_heads': num_heads, 'q_norm_epsilon': q_norm_epsilon, 'qk_norm_epsilon': qk_norm_epsilon, 'qk_output': qk_output, 'rotary_interleaved': rotary_interleaved, 'scale': scale, 'sliding_window_cache': sliding_window_cache, 'smooth_softmax': smooth_softmax, 'softcap': softcap, 'v_quant_type': v_quant_type}, name, 1 if outputs is None else outputs, None if outputs is None else MsGroupQueryAttentionOutputs)

    def HyperConnectionLowRankMix(self, streams: TensorLike, norm_scale: TensorLike, down_weight: TensorLike, up_weight: TensorLike, inject_weight: TensorLike, prev_block_output: TensorLike | None = None, prev_post_gate: TensorLike | None = None, *, epsilon: float | None = None, gate_div: float | None = None, gate_mul: float | None = None, num_branches: int, reduction_scale: float | None = None, silu_alpha: float | None = None, name: str = "", outputs: int = 2) -> MsHyperConnectionLowRankMixOutputs:
        """The HyperConnectionLowRankMix operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-05.
            gate_div: Default: 1.
            gate_mul: Default: 1.
            reduction_scale: Default: 1.
            silu_alpha: Default: 1.
        """
        return self._call('HyperConnectionLowRankMix', (streams, norm_scale, down_weight, up_weight, inject_weight, prev_block_output, prev_post_gate,), {'epsilon': epsilon, 'gate_div': gate_div, 'gate_mul': gate_mul, 'num_branches': num_branches, 'reduction_scale': reduction_scale, 'silu_alpha': silu_alpha}, name, outputs, MsHyperConnectionLowRankMixOutputs)

    def HyperConnectionPostMix(self, streams: TensorLike, block_output: TensorLike, post_mix: TensorLike, stream_mix: TensorLike | None = None, *, num_branches: int | None = None, name: str = "") -> TensorHolder:
        """The HyperConnectionPostMix operator.

        Since com.microsoft 1.

        Args:
            num_branches: Default: 0.
        """
        return self._call('HyperConnectionPostMix', (streams, block_output, post_mix, stream_mix,), {'num_branches': num_branches}, name)

    def HyperConnectionPreMix(self, streams: TensorLike, pre_mix: TensorLike, *, num_branches: int | None = None, reduction_scale: float | None = None, name: str = "") -> TensorHolder:
        """The HyperConnectionPreMix operator.

        Since com.microsoft 1.

        Args:
            num_branches: Default: 0.
            reduction_scale: Default: 1.
        """
        return self._call('HyperConnectionPreMix', (streams, pre_mix,), {'num_branches': num_branches, 'reduction_scale': reduction_scale}, name)

    def Inverse(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Inverse operator.

        Since com.microsoft 1.
        """
        return self._call('Inverse', (X,), None, name)

    def Irfft(self, X: TensorLike, *, normalized: int | None = None, onesided: int | None = None, signal_ndim: int, name: str = "") -> TensorHolder:
        """The Irfft operator.

        Since com.microsoft 1.

        Args:
            normalized: Default: 0.
            onesided: Default: 1.
        """
        return self._call('Irfft', (X,), {'normalized': normalized, 'onesided': onesided, 'signal_ndim': signal_ndim}, name)

    def IsAllFinite(self, *input: TensorLike, isinf_only: int | None = None, isnan_only: int | None = None, name: str = "") -> TensorHolder:
        """The IsAllFinite operator.

        Since com.microsoft 1.

        Args:
            isinf_only: Default: 0.
            isnan_only: Default: 0.
        """
        return self._call('IsAllFinite', (*input,), {'isinf_only': isinf_only, 'isnan_only': isnan_only}, name)

    def LinearAttention(self, query: TensorLike, key: TensorLike, value: TensorLike, past_state: TensorLike | None = None, decay: TensorLike | None = None, beta: TensorLike | None = None, *, chunk_size: int | None = None, kv_num_heads: int, q_num_heads: int, scale: float | None = None, state_window: int | None = None, update_rule: str | None = None, name: str = "") -> MsLinearAttentionOutputs:
        """The LinearAttention operator.

        Since com.microsoft 1.

        Args:
            chunk_size: Default: 64.
            scale: Default: 0.
            state_window: Default: 0.
            update_rule: Default: 'gated_delta'.
        """
        return self._call('LinearAttention', (query, key, value, past_state, decay, beta,), {'chunk_size': chunk_size, 'kv_num_heads': kv_num_heads, 'q_num_heads': q_num_heads, 'scale': scale, 'state_window': state_window, 'update_rule': update_rule}, name, 2, MsLinearAttentionOutputs)

    @overload
    def LinearAttentionGate(self, a: TensorLike, dt_bias: TensorLike, decay_scale: TensorLike, b: TensorLike | None = None, *, name: str = "") -> TensorHolder: ...
    @overload
    def LinearAttentionGate(self, a: TensorLike, dt_bias: TensorLike, decay_scale: TensorLike, b: TensorLike | None = None, *, name: str = "", outputs: int) -> MsLinearAttentionGateOutputs: ...
    def LinearAttentionGate(self, a: TensorLike, dt_bias: TensorLike, decay_scale: TensorLike, b: TensorLike | None = None, *, name: str = "", outputs: int | None = None) -> TensorHolder | MsLinearAttentionGateOutputs:
        """The LinearAttentionGate operator.

        Since com.microsoft 1.
        """
        return self._call('LinearAttentionGate', (a, dt_bias, decay_scale, b,), None, name, 1 if outputs is None else outputs, None if outputs is None else MsLinearAttentionGateOutputs)

    def LongformerAttention(self, input: TensorLike, weight: TensorLike, bias: TensorLike, mask: TensorLike, global_weight: TensorLike, global_bias: TensorLike, global_: TensorLike, *, num_heads: int, window: int, name: str = "") -> TensorHolder:
        """The LongformerAttention operator.

        Since com.microsoft 1.
        """
        return self._call('LongformerAttention', (input, weight, bias, mask, global_weight, global_bias, global_,), {'num_heads': num_heads, 'window': window}, name)

    def MRotaryEmbedding(self, input: TensorLike, position_ids: TensorLike, cos_cache: TensorLike, sin_cache: TensorLike, *, interleaved: int | None = None, is_packed_batching: int | None = None, mrope_layout: int | None = None, mrope_section: Sequence[int], num_heads: int | None = None, rotary_embedding_dim: int | None = None, scale: float | None = None, name: str = "") -> TensorHolder:
        """The MRotaryEmbedding operator.

        Since com.microsoft 1.
        """
        return self._call('MRotaryEmbedding', (input, position_ids, cos_cache, sin_cache,), {'interleaved': interleaved, 'is_packed_batching': is_packed_batching, 'mrope_layout': mrope_layout, 'mrope_section': mrope_section, 'num_heads': num_heads, 'rotary_embedding_dim': rotary_embedding_dim, 'scale': scale}, name)

    def Mamba2Verify(self, projection: TensorLike, conv_state: TensorLike, ssm_state: TensorLike, conv_weight: TensorLike, conv_bias: TensorLike, dt_bias: TensorLike, A_negative: TensorLike, D: TensorLike, norm_weight: TensorLike, state_row: TensorLike, *, d_state: int | None = None, epsilon: float | None = None, head_dim: int | None = None, heads: int, n_groups: int, time_step_min: float | None = None, name: str = "", outputs: int = 3) -> MsMamba2VerifyOutputs:
        """The Mamba2Verify operator.

        Since com.microsoft 1.

        Args:
            d_state: Default: 128.
            epsilon: Default: 1e-05.
            head_dim: Default: 64.
            time_step_min: Default: 0.001.
        """
        return self._call('Mamba2Verify', (projection, conv_state, ssm_state, conv_weight, conv_bias, dt_bias, A_negative, D, norm_weight, state_row,), {'d_state': d_state, 'epsilon': epsilon, 'head_dim': head_dim, 'heads': heads, 'n_groups': n_groups, 'time_step_min': time_step_min}, name, outputs, MsMamba2VerifyOutputs)

    def MatMulBlockQuantizedFp4Weight(self, A: TensorLike, B: TensorLike, weight_scale: TensorLike, weight_scale_2: TensorLike, input_scale: TensorLike | None = None, bias: TensorLike | None = None, *, block_size: int | None = None, name: str = "") -> TensorHolder:
        """The MatMulBlockQuantizedFp4Weight operator.

        Since com.microsoft 1.

        Args:
            block_size: Default: 16.
        """
        return self._call('MatMulBlockQuantizedFp4Weight', (A, B, weight_scale, weight_scale_2, input_scale, bias,), {'block_size': block_size}, name)

    def MatMulBlockQuantizedFp8Weight(self, A: TensorLike, B: TensorLike, b_scale: TensorLike, a_scale: TensorLike | None = None, bias: TensorLike | None = None, *, block_size: int | None = None, name: str = "") -> TensorHolder:
        """The MatMulBlockQuantizedFp8Weight operator.

        Since com.microsoft 1.

        Args:
            block_size: Default: 128.
        """
        return self._call('MatMulBlockQuantizedFp8Weight', (A, B, b_scale, a_scale, bias,), {'block_size': block_size}, name)

    def MatMulBnb4(self, A: TensorLike, B: TensorLike, absmax: TensorLike, *, K: int, N: int, block_size: int, quant_type: int, training_mode: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """The MatMulBnb4 operator.

        Since com.microsoft 1.

        Args:
            training_mode: Default: 0.
            transB: Default: 1.
        """
        return self._call('MatMulBnb4', (A, B, absmax,), {'K': K, 'N': N, 'block_size': block_size, 'quant_type': quant_type, 'training_mode': training_mode, 'transB': transB}, name)

    def MatMulFpQ4(self, A: TensorLike, B: TensorLike, B_shape: TensorLike, *, blk_quant_type: int | None = None, name: str = "") -> TensorHolder:
        """The MatMulFpQ4 operator.

        Since com.microsoft 1.

        Args:
            blk_quant_type: Default: 1.
        """
        return self._call('MatMulFpQ4', (A, B, B_shape,), {'blk_quant_type': blk_quant_type}, name)

    def MatMulInteger16(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The MatMulInteger16 operator.

        Since com.microsoft 1.
        """
        return self._call('MatMulInteger16', (A, B,), None, name)

    def MatMulIntegerToFloat(self, A: TensorLike, B: TensorLike, a_scale: TensorLike, b_scale: TensorLike, a_zero_point: TensorLike | None = None, b_zero_point: TensorLike | None = None, bias: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The MatMulIntegerToFloat operator.

        Since com.microsoft 1.
        """
        return self._call('MatMulIntegerToFloat', (A, B, a_scale, b_scale, a_zero_point, b_zero_point, bias,), None, name)

    def MatMulNBits(self, A: TensorLike, B: TensorLike, scales: TensorLike, zero_points: TensorLike | None = None, g_idx: TensorLike | None = None, bias: TensorLike | None = None, *, K: int, N: int, accuracy_level: int | None = None, bits: int | None = None, block_size: int, weight_prepacked: int | None = None, name: str = "") -> TensorHolder:
        """The MatMulNBits operator.

        Since com.microsoft 1.

        Args:
            accuracy_level: Default: 0.
            bits: Default: 4.
            weight_prepacked: Default: 0.
        """
        return self._call('MatMulNBits', (A, B, scales, zero_points, g_idx, bias,), {'K': K, 'N': N, 'accuracy_level': accuracy_level, 'bits': bits, 'block_size': block_size, 'weight_prepacked': weight_prepacked}, name)

    @overload
    def MatMulNBitsMlp(self, A: TensorLike, skip: TensorLike | None, norm_scale: TensorLike | None, gate_B: TensorLike, gate_scales: TensorLike, gate_bias: TensorLike | None, up_B: TensorLike, up_scales: TensorLike, up_bias: TensorLike | None = None, *, K: int, N: int, accuracy_level: int | None = None, activation: str, bits: int | None = None, block_size: int, epsilon: float | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def MatMulNBitsMlp(self, A: TensorLike, skip: TensorLike | None, norm_scale: TensorLike | None, gate_B: TensorLike, gate_scales: TensorLike, gate_bias: TensorLike | None, up_B: TensorLike, up_scales: TensorLike, up_bias: TensorLike | None = None, *, K: int, N: int, accuracy_level: int | None = None, activation: str, bits: int | None = None, block_size: int, epsilon: float | None = None, name: str = "", outputs: int) -> MsMatMulNBitsMlpOutputs: ...
    def MatMulNBitsMlp(self, A: TensorLike, skip: TensorLike | None, norm_scale: TensorLike | None, gate_B: TensorLike, gate_scales: TensorLike, gate_bias: TensorLike | None, up_B: TensorLike, up_scales: TensorLike, up_bias: TensorLike | None = None, *, K: int, N: int, accuracy_level: int | None = None, activation: str, bits: int | None = None, block_size: int, epsilon: float | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsMatMulNBitsMlpOutputs:
        """The MatMulNBitsMlp operator.

        Since com.microsoft 1.

        Args:
            accuracy_level: Default: 0.
            bits: Default: 4.
            epsilon: Default: 1e-05.
        """
        return self._call('MatMulNBitsMlp', (A, skip, norm_scale, gate_B, gate_scales, gate_bias, up_B, up_scales, up_bias,), {'K': K, 'N': N, 'accuracy_level': accuracy_level, 'activation': activation, 'bits': bits, 'block_size': block_size, 'epsilon': epsilon}, name, 1 if outputs is None else outputs, None if outputs is None else MsMatMulNBitsMlpOutputs)

    def MatMulNBitsQLoRA(self, X: TensorLike, W: TensorLike, scales: TensorLike, lora_A: TensorLike, lora_A_scales: TensorLike, lora_B: TensorLike, lora_B_scales: TensorLike, *, K: int, N: int, accuracy_level: int | None = None, bits: int | None = None, block_size: int | None = None, lora_bits: int | None = None, lora_block_size: int | None = None, name: str = "") -> TensorHolder:
        """The MatMulNBitsQLoRA operator.

        Since com.microsoft 1.

        Args:
            accuracy_level: Default: 0.
            bits: Default: 4.
            block_size: Default: 32.
            lora_bits: Default: 8.
            lora_block_size: Default: 32.
        """
        return self._call('MatMulNBitsQLoRA', (X, W, scales, lora_A, lora_A_scales, lora_B, lora_B_scales,), {'K': K, 'N': N, 'accuracy_level': accuracy_level, 'bits': bits, 'block_size': block_size, 'lora_bits': lora_bits, 'lora_block_size': lora_block_size}, name)

    def MatMulNBitsQkv(self, A: TensorLike, skip: TensorLike | None, norm_scale: TensorLike, q_B: TensorLike, q_scales: TensorLike, q_bias: TensorLike | None, k_B: TensorLike, k_scales: TensorLike, k_bias: TensorLike | None, v_B: TensorLike, v_scales: TensorLike, v_bias: TensorLike | None = None, *, K: int, Nkv: int, Nq: int, accuracy_level: int | None = None, bits: int | None = None, block_size: int, epsilon: float | None = None, name: str = "", outputs: int = 3) -> MsMatMulNBitsQkvOutputs:
        """The MatMulNBitsQkv operator.

        Since com.microsoft 1.

        Args:
            accuracy_level: Default: 0.
            bits: Default: 4.
            epsilon: Default: 1e-06.
        """
        return self._call('MatMulNBitsQkv', (A, skip, norm_scale, q_B, q_scales, q_bias, k_B, k_scales, k_bias, v_B, v_scales, v_bias,), {'K': K, 'Nkv': Nkv, 'Nq': Nq, 'accuracy_level': accuracy_level, 'bits': bits, 'block_size': block_size, 'epsilon': epsilon}, name, outputs, MsMatMulNBitsQkvOutputs)

    def MatMulPacked(self, A: TensorLike, B: TensorLike, global_scale: TensorLike | None = None, *, K: int, N: int, activation_type: str | None = None, packed_type: int, name: str = "") -> TensorHolder:
        """The MatMulPacked operator.

        Since com.microsoft 1.

        Args:
            activation_type: Default: 'none'.
        """
        return self._call('MatMulPacked', (A, B, global_scale,), {'K': K, 'N': N, 'activation_type': activation_type, 'packed_type': packed_type}, name)

    def MaxpoolWithMask(self, X: TensorLike, M: TensorLike, *, auto_pad: str | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The MaxpoolWithMask operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            storage_order: Default: 0.
        """
        return self._call('MaxpoolWithMask', (X, M,), {'auto_pad': auto_pad, 'kernel_shape': kernel_shape, 'pads': pads, 'storage_order': storage_order, 'strides': strides}, name)

    def MoE(self, input: TensorLike, router_probs: TensorLike, fc1_experts_weights: TensorLike, fc1_experts_bias: TensorLike | None, fc2_experts_weights: TensorLike, fc2_experts_bias: TensorLike | None = None, fc3_experts_weights: TensorLike | None = None, fc3_experts_bias: TensorLike | None = None, *, activation_alpha: float | None = None, activation_beta: float | None = None, activation_type: str | None = None, k: int | None = None, normalize_routing_weights: int | None = None, swiglu_fusion: int | None = None, swiglu_limit: float | None = None, swiglu_limit_after_activation: int | None = None, use_sparse_mixer: int | None = None, name: str = "") -> TensorHolder:
        """The MoE operator.

        Since com.microsoft 1.

        Args:
            activation_alpha: Default: 1.
            activation_beta: Default: 0.
            activation_type: Default: 'relu'.
            k: Default: 1.
            normalize_routing_weights: Default: 0.
            swiglu_fusion: Default: 0.
            swiglu_limit_after_activation: Default: 0.
            use_sparse_mixer: Default: 0.
        """
        return self._call('MoE', (input, router_probs, fc1_experts_weights, fc1_experts_bias, fc2_experts_weights, fc2_experts_bias, fc3_experts_weights, fc3_experts_bias,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activation_type': activation_type, 'k': k, 'normalize_routing_weights': normalize_routing_weights, 'swiglu_fusion': swiglu_fusion, 'swiglu_limit': swiglu_limit, 'swiglu_limit_after_activation': swiglu_limit_after_activation, 'use_sparse_mixer': use_sparse_mixer}, name)

    @overload
    def MoEGroupRouter(self, logits: TensorLike, expert_bias: TensorLike, projection_weight: TensorLike | None = None, *, group_topk: int | None = None, n_group: int | None = None, router_sentinel: float | None = None, top_k: int, topk_group: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def MoEGroupRouter(self, logits: TensorLike, expert_bias: TensorLike, projection_weight: TensorLike | None = None, *, group_topk: int | None = None, n_group: int | None = None, router_sentinel: float | None = None, top_k: int, topk_group: int | None = None, name: str = "", outputs: int) -> MsMoEGroupRouterOutputs: ...
    def MoEGroupRouter(self, logits: TensorLike, expert_bias: TensorLike, projection_weight: TensorLike | None = None, *, group_topk: int | None = None, n_group: int | None = None, router_sentinel: float | None = None, top_k: int, topk_group: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsMoEGroupRouterOutputs:
        """The MoEGroupRouter operator.

        Since com.microsoft 1.

        Args:
            group_topk: Default: 2.
            n_group: Default: 1.
            router_sentinel: Default: -10000.
            topk_group: Default: 1.
        """
        return self._call('MoEGroupRouter', (logits, expert_bias, projection_weight,), {'group_topk': group_topk, 'n_group': n_group, 'router_sentinel': router_sentinel, 'top_k': top_k, 'topk_group': topk_group}, name, 1 if outputs is None else outputs, None if outputs is None else MsMoEGroupRouterOutputs)

    def MoEPacked(self, input: TensorLike, router_probs: TensorLike, gate_experts_weights: TensorLike, up_experts_weights: TensorLike | None, down_experts_weights: TensorLike, router_weights: TensorLike | None = None, *, activation_type: str | None = None, down_type: int, gate_type: int, k: int | None = None, normalize_routing_weights: int | None = None, routed_scaling_factor: float | None = None, routing_epsilon: float | None = None, up_type: int | None = None, name: str = "") -> TensorHolder:
        """The MoEPacked operator.

        Since com.microsoft 1.

        Args:
            activation_type: Default: 'swiglu'.
            k: Default: 1.
            normalize_routing_weights: Default: 1.
            routed_scaling_factor: Default: 1.
            routing_epsilon: Default: 0.
            up_type: Default: -1.
        """
        return self._call('MoEPacked', (input, router_probs, gate_experts_weights, up_experts_weights, down_experts_weights, router_weights,), {'activation_type': activation_type, 'down_type': down_type, 'gate_type': gate_type, 'k': k, 'normalize_routing_weights': normalize_routing_weights, 'routed_scaling_factor': routed_scaling_factor, 'routing_epsilon': routing_epsilon, 'up_type': up_type}, name)

    def MulInteger(self, A: TensorLike, A_zero_point: TensorLike | None, B: TensorLike, B_zero_point: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The MulInteger operator.

        Since com.microsoft 1.
        """
        return self._call('MulInteger', (A, A_zero_point, B, B_zero_point,), None, name)

    @overload
    def MultiHeadAttention(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, bias: TensorLike | None = None, key_padding_mask: TensorLike | None = None, attention_bias: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, past_sequence_length: TensorLike | None = None, cache_indirection: TensorLike | None = None, *, mask_filter_value: float | None = None, num_heads: int, scale: float | None = None, unidirectional: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def MultiHeadAttention(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, bias: TensorLike | None = None, key_padding_mask: TensorLike | None = None, attention_bias: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, past_sequence_length: TensorLike | None = None, cache_indirection: TensorLike | None = None, *, mask_filter_value: float | None = None, num_heads: int, scale: float | None = None, unidirectional: int | None = None, name: str = "", outputs: int) -> MsMultiHeadAttentionOutputs: ...
    def MultiHeadAttention(self, query: TensorLike, key: TensorLike | None = None, value: TensorLike | None = None, bias: TensorLike | None = None, key_padding_mask: TensorLike | None = None, attention_bias: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, past_sequence_length: TensorLike | None = None, cache_indirection: TensorLike | None = None, *, mask_filter_value: float | None = None, num_heads: int, scale: float | None = None, unidirectional: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsMultiHeadAttentionOutputs:
        """The MultiHeadAttention operator.

        Since com.microsoft 1.

        Args:
            unidirectional: Default: 0.
        """
        return self._call('MultiHeadAttention', (query, key, value, bias, key_padding_mask, attention_bias, past_key, past_value, past_sequence_length, cache_indirection,), {'mask_filter_value': mask_filter_value, 'num_heads': num_heads, 'scale': scale, 'unidirectional': unidirectional}, name, 1 if outputs is None else outputs, None if outputs is None else MsMultiHeadAttentionOutputs)

    def MurmurHash3(self, X: TensorLike, *, positive: int | None = None, seed: int | None = None, name: str = "") -> TensorHolder:
        """The MurmurHash3 operator.

        Since com.microsoft 1.

        Args:
            positive: Default: 1.
            seed: Default: 0.
        """
        return self._call('MurmurHash3', (X,), {'positive': positive, 'seed': seed}, name)

    @overload
    def NGramHashMapping(self, input_ids: TensorLike, multipliers: TensorLike, vocab_sizes: TensorLike, past_ids: TensorLike | None = None, head_offsets: TensorLike | None = None, eos_token_id: TensorLike | None = None, segment_ids: TensorLike | None = None, *, max_ngram_size: int, n_head_per_ngram: int, pad_id: int, reset_on_eos: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def NGramHashMapping(self, input_ids: TensorLike, multipliers: TensorLike, vocab_sizes: TensorLike, past_ids: TensorLike | None = None, head_offsets: TensorLike | None = None, eos_token_id: TensorLike | None = None, segment_ids: TensorLike | None = None, *, max_ngram_size: int, n_head_per_ngram: int, pad_id: int, reset_on_eos: int | None = None, name: str = "", outputs: int) -> MsNGramHashMappingOutputs: ...
    def NGramHashMapping(self, input_ids: TensorLike, multipliers: TensorLike, vocab_sizes: TensorLike, past_ids: TensorLike | None = None, head_offsets: TensorLike | None = None, eos_token_id: TensorLike | None = None, segment_ids: TensorLike | None = None, *, max_ngram_size: int, n_head_per_ngram: int, pad_id: int, reset_on_eos: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsNGramHashMappingOutputs:
        """The NGramHashMapping operator.

        Since com.microsoft 1.

        Args:
            reset_on_eos: Default: 0.
        """
        return self._call('NGramHashMapping', (input_ids, multipliers, vocab_sizes, past_ids, head_offsets, eos_token_id, segment_ids,), {'max_ngram_size': max_ngram_size, 'n_head_per_ngram': n_head_per_ngram, 'pad_id': pad_id, 'reset_on_eos': reset_on_eos}, name, 1 if outputs is None else outputs, None if outputs is None else MsNGramHashMappingOutputs)

    def NGramRepeatBlock(self, input_ids: TensorLike, scores: TensorLike, *, ngram_size: int, name: str = "") -> TensorHolder:
        """The NGramRepeatBlock operator.

        Since com.microsoft 1.
        """
        return self._call('NGramRepeatBlock', (input_ids, scores,), {'ngram_size': ngram_size}, name)

    def NhwcConv(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The NhwcConv operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('NhwcConv', (X, W, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def NhwcFusedConv(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, Z: TensorLike | None = None, *, activation: str | None = None, activation_params: Sequence[float] | None = None, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The NhwcFusedConv operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('NhwcFusedConv', (X, W, B, Z,), {'activation': activation, 'activation_params': activation_params, 'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def NhwcMaxPool(self, x: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The NhwcMaxPool operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            ceil_mode: Default: 0.
        """
        return self._call('NhwcMaxPool', (x,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'dilations': dilations, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def PackedAttention(self, input: TensorLike, weights: TensorLike, bias: TensorLike, token_offset: TensorLike, cumulative_sequence_length: TensorLike, attention_bias: TensorLike | None = None, *, num_heads: int, qkv_hidden_sizes: Sequence[int] | None = None, scale: float | None = None, name: str = "") -> TensorHolder:
        """The PackedAttention operator.

        Since com.microsoft 1.
        """
        return self._call('PackedAttention', (input, weights, bias, token_offset, cumulative_sequence_length, attention_bias,), {'num_heads': num_heads, 'qkv_hidden_sizes': qkv_hidden_sizes, 'scale': scale}, name)

    def PackedMultiHeadAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, bias: TensorLike | None, token_offset: TensorLike, cumulative_sequence_length: TensorLike, attention_bias: TensorLike | None = None, *, mask_filter_value: float | None = None, num_heads: int, scale: float | None = None, name: str = "") -> TensorHolder:
        """The PackedMultiHeadAttention operator.

        Since com.microsoft 1.
        """
        return self._call('PackedMultiHeadAttention', (query, key, value, bias, token_offset, cumulative_sequence_length, attention_bias,), {'mask_filter_value': mask_filter_value, 'num_heads': num_heads, 'scale': scale}, name)

    def PackedSparseAttentionIndexer(self, query: TensorLike, key: TensorLike | None, query_norm_weight: TensorLike, key_norm_weight: TensorLike, cos_cache: TensorLike, sin_cache: TensorLike, cumulative_sequence_lengths: TensorLike, past_sequence_lengths: TensorLike, gate: TensorLike | None, position_bias: TensorLike | None, head_weights: TensorLike | None, position_ids: TensorLike | None, past_key_state: TensorLike, past_kv_buffer: TensorLike, past_gate_buffer: TensorLike | None, past_state_lengths: TensorLike, state_update_capture_count: TensorLike | None = None, state_update_active: TensorLike | None = None, indexshare_mode: TensorLike | None = None, merged_indices: TensorLike | None = None, merged_counts: TensorLike | None = None, merged_status: TensorLike | None = None, *, compress_ratio: int, epsilon: float | None = None, head_weight_scale: float | None = None, index_topk: int | None = None, indexshare_state_policy: str | None = None, max_output_entries: int | None = None, policy_mode: str, scale: float | None = None, state_capacity: int, state_update_capacity: int | None = None, token_budget: int | None = None, name: str = "", outputs: int = 5) -> MsPackedSparseAttentionIndexerOutputs:
        """The PackedSparseAttentionIndexer operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-06.
            indexshare_state_policy: Default: 'default'.
            max_output_entries: Default: 0.
            state_update_capacity: Default: 0.
        """
        return self._call('PackedSparseAttentionIndexer', (query, key, query_norm_weight, key_norm_weight, cos_cache, sin_cache, cumulative_sequence_lengths, past_sequence_lengths, gate, position_bias, head_weights, position_ids, past_key_state, past_kv_buffer, past_gate_buffer, past_state_lengths, state_update_capture_count, state_update_active, indexshare_mode, merged_indices, merged_counts, merged_status,), {'compress_ratio': compress_ratio, 'epsilon': epsilon, 'head_weight_scale': head_weight_scale, 'index_topk': index_topk, 'indexshare_state_policy': indexshare_state_policy, 'max_output_entries': max_output_entries, 'policy_mode': policy_mode, 'scale': scale, 'state_capacity': state_capacity, 'state_update_capacity': state_update_capacity, 'token_budget': token_budget}, name, outputs, MsPackedSparseAttentionIndexerOutputs)

    def PackedSparseAttentionIndexerMerge(self, base_indices: TensorLike, base_counts: TensorLike, base_row_indices: TensorLike, range_starts: TensorLike | None = None, range_ends: TensorLike | None = None, additional_indices: TensorLike | None = None, additional_counts: TensorLike | None = None, *, max_output_entries: int, policy_mode: str, name: str = "") -> MsPackedSparseAttentionIndexerMergeOutputs:
        """The PackedSparseAttentionIndexerMerge operator.

        Since com.microsoft 1.
        """
        return self._call('PackedSparseAttentionIndexerMerge', (base_indices, base_counts, base_row_indices, range_starts, range_ends, additional_indices, additional_counts,), {'max_output_entries': max_output_entries, 'policy_mode': policy_mode}, name, 3, MsPackedSparseAttentionIndexerMergeOutputs)

    def Pad(self, data: TensorLike, pads: TensorLike, value: TensorLike | None = None, *, mode: str | None = None, name: str = "") -> TensorHolder:
        """The Pad operator.

        Since com.microsoft 1.

        Args:
            mode: Default: 'constant'.
        """
        return self._call('Pad', (data, pads, value,), {'mode': mode}, name)

    @overload
    def PagedAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, key_cache: TensorLike, value_cache: TensorLike | None, cumulative_sequence_length: TensorLike, past_seqlens: TensorLike, block_table: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, slot_mapping: TensorLike | None = None, head_sink: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, attention_metadata: TensorLike | None = None, *, do_rotary: int | None = None, is_causal: int | None = None, k_cache_dtype: str | None = None, k_quant_type: str | None = None, kv_cache_layout: str | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, softcap: float | None = None, v_cache_dtype: str | None = None, v_head_size: int | None = None, v_quant_type: str | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def PagedAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, key_cache: TensorLike, value_cache: TensorLike | None, cumulative_sequence_length: TensorLike, past_seqlens: TensorLike, block_table: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, slot_mapping: TensorLike | None = None, head_sink: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, attention_metadata: TensorLike | None = None, *, do_rotary: int | None = None, is_causal: int | None = None, k_cache_dtype: str | None = None, k_quant_type: str | None = None, kv_cache_layout: str | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, softcap: float | None = None, v_cache_dtype: str | None = None, v_head_size: int | None = None, v_quant_type: str | None = None, name: str = "", outputs: int) -> MsPagedAttentionOutputs: ...
    def PagedAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, key_cache: TensorLike, value_cache: TensorLike | None, cumulative_sequence_length: TensorLike, past_seqlens: TensorLike, block_table: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, slot_mapping: TensorLike | None = None, head_sink: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, attention_metadata: TensorLike | None = None, *, do_rotary: int | None = None, is_causal: int | None = None, k_cache_dtype: str | None = None, k_quant_type: str | None = None, kv_cache_layout: str | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, softcap: float | None = None, v_cache_dtype: str | None = None, v_head_size: int | None = None, v_quant_type: str | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsPagedAttentionOutputs:
        """The PagedAttention operator.

        Since com.microsoft 1.

        Args:
            is_causal: Default: 1.
            k_cache_dtype: Default: ''.
            k_quant_type: Default: 'NONE'.
            kv_cache_layout: Default: 'SEPARATE'.
            local_window_size: Default: -1.
            v_cache_dtype: Default: ''.
            v_quant_type: Default: 'NONE'.
        """
        return self._call('PagedAttention', (query, key, value, key_cache, value_cache, cumulative_sequence_length, past_seqlens, block_table, cos_cache, sin_cache, slot_mapping, head_sink, q_norm_weight, k_norm_weight, k_scale, v_scale, attention_metadata,), {'do_rotary': do_rotary, 'is_causal': is_causal, 'k_cache_dtype': k_cache_dtype, 'k_quant_type': k_quant_type, 'kv_cache_layout': kv_cache_layout, 'kv_num_heads': kv_num_heads, 'local_window_size': local_window_size, 'num_heads': num_heads, 'qk_norm_epsilon': qk_norm_epsilon, 'rotary_interleaved': rotary_interleaved, 'rotary_offset': rotary_offset, 'scale': scale, 'softcap': softcap, 'v_cache_dtype': v_cache_dtype, 'v_head_size': v_head_size, 'v_quant_type': v_quant_type}, name, 1 if outputs is None else outputs, None if outputs is None else MsPagedAttentionOutputs)

    @overload
    def QAttention(self, input: TensorLike, weight: TensorLike, bias: TensorLike, input_scale: TensorLike, weight_scale: TensorLike, mask_index: TensorLike | None = None, input_zero_point: TensorLike | None = None, weight_zero_point: TensorLike | None = None, past: TensorLike | None = None, *, do_rotary: int | None = None, mask_filter_value: float | None = None, num_heads: int, past_present_share_buffer: int | None = None, scale: float | None = None, unidirectional: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def QAttention(self, input: TensorLike, weight: TensorLike, bias: TensorLike, input_scale: TensorLike, weight_scale: TensorLike, mask_index: TensorLike | None = None, input_zero_point: TensorLike | None = None, weight_zero_point: TensorLike | None = None, past: TensorLike | None = None, *, do_rotary: int | None = None, mask_filter_value: float | None = None, num_heads: int, past_present_share_buffer: int | None = None, scale: float | None = None, unidirectional: int | None = None, name: str = "", outputs: int) -> MsQAttentionOutputs: ...
    def QAttention(self, input: TensorLike, weight: TensorLike, bias: TensorLike, input_scale: TensorLike, weight_scale: TensorLike, mask_index: TensorLike | None = None, input_zero_point: TensorLike | None = None, weight_zero_point: TensorLike | None = None, past: TensorLike | None = None, *, do_rotary: int | None = None, mask_filter_value: float | None = None, num_heads: int, past_present_share_buffer: int | None = None, scale: float | None = None, unidirectional: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsQAttentionOutputs:
        """The QAttention operator.

        Since com.microsoft 1.

        Args:
            unidirectional: Default: 0.
        """
        return self._call('QAttention', (input, weight, bias, input_scale, weight_scale, mask_index, input_zero_point, weight_zero_point, past,), {'do_rotary': do_rotary, 'mask_filter_value': mask_filter_value, 'num_heads': num_heads, 'past_present_share_buffer': past_present_share_buffer, 'scale': scale, 'unidirectional': unidirectional}, name, 1 if outputs is None else outputs, None if outputs is None else MsQAttentionOutputs)

    def QEmbedLayerNormalization(self, input_ids: TensorLike, segment_ids: TensorLike | None, word_embedding_quant: TensorLike, position_embedding_quant: TensorLike, segment_embedding: TensorLike | None, gamma_quant: TensorLike, beta_quant: TensorLike, mask: TensorLike | None, word_embedding_scale: TensorLike, position_embedding_scale: TensorLike, segment_embedding_scale: TensorLike | None, gamma_scale: TensorLike, beta_scale: TensorLike, word_embedding_zero_point: TensorLike, position_embedding_zero_point: TensorLike, segment_embedding_zero_point: TensorLike | None, gamma_zero_point: TensorLike, beta_zero_point: TensorLike, *, epsilon: float | None = None, name: str = "") -> MsQEmbedLayerNormalizationOutputs:
        """The QEmbedLayerNormalization operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-12.
        """
        return self._call('QEmbedLayerNormalization', (input_ids, segment_ids, word_embedding_quant, position_embedding_quant, segment_embedding, gamma_quant, beta_quant, mask, word_embedding_scale, position_embedding_scale, segment_embedding_scale, gamma_scale, beta_scale, word_embedding_zero_point, position_embedding_zero_point, segment_embedding_zero_point, gamma_zero_point, beta_zero_point,), {'epsilon': epsilon}, name, 2, MsQEmbedLayerNormalizationOutputs)

    def QGemm(self, A: TensorLike, a_scale: TensorLike, a_zero_point: TensorLike, B: TensorLike, b_scale: TensorLike, b_zero_point: TensorLike, C: TensorLike | None = None, y_scale: TensorLike | None = None, y_zero_point: TensorLike | None = None, *, alpha: float | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """The QGemm operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
        """
        return self._call('QGemm', (A, a_scale, a_zero_point, B, b_scale, b_zero_point, C, y_scale, y_zero_point,), {'alpha': alpha, 'transA': transA, 'transB': transB}, name)

    def QLinearAdd(self, A: TensorLike, A_scale: TensorLike, A_zero_point: TensorLike | None, B: TensorLike, B_scale: TensorLike, B_zero_point: TensorLike | None, C_scale: TensorLike, C_zero_point: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The QLinearAdd operator.

        Since com.microsoft 1.
        """
        return self._call('QLinearAdd', (A, A_scale, A_zero_point, B, B_scale, B_zero_point, C_scale, C_zero_point,), None, name)

    def QLinearAveragePool(self, X: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike | None, y_scale: TensorLike, y_zero_point: TensorLike | None = None, *, auto_pad: str | None = None, ceil_mode: int | None = None, channels_last: int | None = None, count_include_pad: int | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The QLinearAveragePool operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            ceil_mode: Default: 0.
            channels_last: Default: 0.
            count_include_pad: Default: 0.
        """
        return self._call('QLinearAveragePool', (X, x_scale, x_zero_point, y_scale, y_zero_point,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'channels_last': channels_last, 'count_include_pad': count_include_pad, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def QLinearConcat(self, Y_scale: TensorLike, Y_zero_point: TensorLike, *inputs: TensorLike, axis: int, name: str = "") -> TensorHolder:
        """The QLinearConcat operator.

        Since com.microsoft 1.
        """
        return self._call('QLinearConcat', (Y_scale, Y_zero_point, *inputs,), {'axis': axis}, name)

    def QLinearConv(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike, w: TensorLike, w_scale: TensorLike, w_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, channels_last: int | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The QLinearConv operator.

        Since com.microsoft 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            channels_last: Default: 0.
            group: Default: 1.
        """
        return self._call('QLinearConv', (x, x_scale, x_zero_point, w, w_scale, w_zero_point, y_scale, y_zero_point, B,), {'auto_pad': auto_pad, 'channels_last': channels_last, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def QLinearGlobalAveragePool(self, X: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, *, channels_last: int | None = None, name: str = "") -> TensorHolder:
        """The QLinearGlobalAveragePool operator.

        Since com.microsoft 1.

        Args:
            channels_last: Default: 0.
        """
        return self._call('QLinearGlobalAveragePool', (X, x_scale, x_zero_point, y_scale, y_zero_point,), {'channels_last': channels_last}, name)

    def QLinearLeakyRelu(self, X: TensorLike, X_scale: TensorLike, X_zero_point: TensorLike | None, Y_scale: TensorLike, Y_zero_point: TensorLike | None = None, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The QLinearLeakyRelu operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 0.01.
        """
        return self._call('QLinearLeakyRelu', (X, X_scale, X_zero_point, Y_scale, Y_zero_point,), {'alpha': alpha}, name)

    def QLinearMul(self, A: TensorLike, A_scale: TensorLike, A_zero_point: TensorLike | None, B: TensorLike, B_scale: TensorLike, B_zero_point: TensorLike | None, C_scale: TensorLike, C_zero_point: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The QLinearMul operator.

        Since com.microsoft 1.
        """
        return self._call('QLinearMul', (A, A_scale, A_zero_point, B, B_scale, B_zero_point, C_scale, C_zero_point,), None, name)

    def QLinearReduceMean(self, data: TensorLike, data_scale: TensorLike, data_zero_point: TensorLike | None, reduced_scale: TensorLike, reduced_zero_point: TensorLike | None = None, *, axes: Sequence[int], keepdims: int, name: str = "") -> TensorHolder:
        """The QLinearReduceMean operator.

        Since com.microsoft 1.
        """
        return self._call('QLinearReduceMean', (data, data_scale, data_zero_point, reduced_scale, reduced_zero_point,), {'axes': axes, 'keepdims': keepdims}, name)

    def QLinearSigmoid(self, X: TensorLike, X_scale: TensorLike, X_zero_point: TensorLike | None, Y_scale: TensorLike, Y_zero_point: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The QLinearSigmoid operator.

        Since com.microsoft 1.
        """
        return self._call('QLinearSigmoid', (X, X_scale, X_zero_point, Y_scale, Y_zero_point,), None, name)

    def QLinearSoftmax(self, X: TensorLike, X_scale: TensorLike, x_zero_point: TensorLike | None, y_scale: TensorLike, y_zero_point: TensorLike, *, axis: int | None = None, opset: int, name: str = "") -> TensorHolder:
        """The QLinearSoftmax operator.

        Since com.microsoft 1.

        Args:
            axis: Default: -1.
        """
        return self._call('QLinearSoftmax', (X, X_scale, x_zero_point, y_scale, y_zero_point,), {'axis': axis, 'opset': opset}, name)

    def QLinearWhere(self, condition: TensorLike, X: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike, Y: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, z_scale: TensorLike, z_zero_point: TensorLike, *, name: str = "") -> TensorHolder:
        """The QLinearWhere operator.

        Since com.microsoft 1.
        """
        return self._call('QLinearWhere', (condition, X, x_scale, x_zero_point, Y, y_scale, y_zero_point, z_scale, z_zero_point,), None, name)

    def QMoE(self, input: TensorLike, router_probs: TensorLike, fc1_experts_weights: TensorLike, fc1_scales: TensorLike | None, fc1_experts_bias: TensorLike | None, fc2_experts_weights: TensorLike, fc2_scales: TensorLike | None = None, fc2_experts_bias: TensorLike | None = None, fc3_experts_weights: TensorLike | None = None, fc3_scales: TensorLike | None = None, fc3_experts_bias: TensorLike | None = None, fc1_zero_points: TensorLike | None = None, fc2_zero_points: TensorLike | None = None, fc3_zero_points: TensorLike | None = None, router_weights: TensorLike | None = None, fc1_global_scale: TensorLike | None = None, fc2_global_scale: TensorLike | None = None, fc1_act_scale: TensorLike | None = None, fc2_act_scale: TensorLike | None = None, fc1_act_block_scale: TensorLike | None = None, fc2_act_block_scale: TensorLike | None = None, *, accuracy_level: int | None = None, activation_alpha: float | None = None, activation_beta: float | None = None, activation_type: str | None = None, block_size: int | None = None, expert_weight_bits: int | None = None, fc1_expert_weight_bits: int | None = None, fc2_expert_weight_bits: int | None = None, fc3_expert_weight_bits: int | None = None, k: int | None = None, normalize_routing_weights: int | None = None, quant_type: str | None = None, swiglu_fusion: int | None = None, swiglu_limit: float | None = None, swiglu_limit_after_activation: int | None = None, use_sparse_mixer: int | None = None, weights_prepacked: int | None = None, name: str = "") -> TensorHolder:
        """The QMoE operator.

        Since com.microsoft 1.

        Args:
            accuracy_level: Default: 0.
            activation_alpha: Default: 1.
            activation_beta: Default: 0.
            activation_type: Default: 'relu'.
            expert_weight_bits: Default: 4.
            k: Default: 1.
            normalize_routing_weights: Default: 0.
            quant_type: Default: 'int'.
            swiglu_fusion: Default: 0.
            swiglu_limit_after_activation: Default: 0.
            use_sparse_mixer: Default: 0.
            weights_prepacked: Default: -1.
        """
        return self._call('QMoE', (input, router_probs, fc1_experts_weights, fc1_scales, fc1_experts_bias, fc2_experts_weights, fc2_scales, fc2_experts_bias, fc3_experts_weights, fc3_scales, fc3_experts_bias, fc1_zero_points, fc2_zero_points, fc3_zero_points, router_weights, fc1_global_scale, fc2_global_scale, fc1_act_scale, fc2_act_scale, fc1_act_block_scale, fc2_act_block_scale,), {'accuracy_level': accuracy_level, 'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activation_type': activation_type, 'block_size': block_size, 'expert_weight_bits': expert_weight_bits, 'fc1_expert_weight_bits': fc1_expert_weight_bits, 'fc2_expert_weight_bits': fc2_expert_weight_bits, 'fc3_expert_weight_bits': fc3_expert_weight_bits, 'k': k, 'normalize_routing_weights': normalize_routing_weights, 'quant_type': quant_type, 'swiglu_fusion': swiglu_fusion, 'swiglu_limit': swiglu_limit, 'swiglu_limit_after_activation': swiglu_limit_after_activation, 'use_sparse_mixer': use_sparse_mixer, 'weights_prepacked': weights_prepacked}, name)

    def QOrderedAttention(self, input: TensorLike, scale_input: TensorLike, scale_Q_gemm: TensorLike, scale_K_gemm: TensorLike, scale_V_gemm: TensorLike, Q_weight: TensorLike, K_weight: TensorLike, V_weight: TensorLike, scale_Q_weight: TensorLike, scale_K_weight: TensorLike, scale_V_weight: TensorLike, Q_bias: TensorLike, K_bias: TensorLike, V_bias: TensorLike, scale_QKT_gemm: TensorLike | None, scale_QKT_softmax: TensorLike | None, scale_values_gemm: TensorLike, mask_index: TensorLike | None = None, past: TensorLike | None = None, attention_bias: TensorLike | None = None, *, num_heads: int, order_input: int, order_output: int, order_weight: int, qkv_hidden_sizes: Sequence[int] | None = None, unidirectional: int | None = None, name: str = "") -> TensorHolder:
        """The QOrderedAttention operator.

        Since com.microsoft 1.

        Args:
            unidirectional: Default: 0.
        """
        return self._call('QOrderedAttention', (input, scale_input, scale_Q_gemm, scale_K_gemm, scale_V_gemm, Q_weight, K_weight, V_weight, scale_Q_weight, scale_K_weight, scale_V_weight, Q_bias, K_bias, V_bias, scale_QKT_gemm, scale_QKT_softmax, scale_values_gemm, mask_index, past, attention_bias,), {'num_heads': num_heads, 'order_input': order_input, 'order_output': order_output, 'order_weight': order_weight, 'qkv_hidden_sizes': qkv_hidden_sizes, 'unidirectional': unidirectional}, name)

    def QOrderedGelu(self, X: TensorLike, scale_X: TensorLike, scale_Y: TensorLike, *, order_X: int | None = None, order_Y: int | None = None, name: str = "") -> TensorHolder:
        """The QOrderedGelu operator.

        Since com.microsoft 1.
        """
        return self._call('QOrderedGelu', (X, scale_X, scale_Y,), {'order_X': order_X, 'order_Y': order_Y}, name)

    def QOrderedLayerNormalization(self, X: TensorLike, scale_X: TensorLike, scale: TensorLike, B: TensorLike | None, scale_Y: TensorLike, *, axis: int | None = None, epsilon: float | None = None, order_X: int | None = None, order_Y: int | None = None, name: str = "") -> TensorHolder:
        """The QOrderedLayerNormalization operator.

        Since com.microsoft 1.

        Args:
            axis: Default: -1.
            epsilon: Default: 1e-05.
            order_X: Default: 1.
            order_Y: Default: 1.
        """
        return self._call('QOrderedLayerNormalization', (X, scale_X, scale, B, scale_Y,), {'axis': axis, 'epsilon': epsilon, 'order_X': order_X, 'order_Y': order_Y}, name)

    def QOrderedLongformerAttention(self, input: TensorLike, scale_input: TensorLike, weight: TensorLike, scale_weight: TensorLike, bias: TensorLike, scale_bias: TensorLike, scale_qkv_gemm: TensorLike, mask: TensorLike, global_weight: TensorLike, scale_global_weight: TensorLike, global_bias: TensorLike, scale_global_gemm: TensorLike, global_: TensorLike, scale_output: TensorLike, *, num_heads: int, order_global_weight: int, order_input: int, order_output: int, order_weight: int, window: int, name: str = "") -> TensorHolder:
        """The QOrderedLongformerAttention operator.

        Since com.microsoft 1.
        """
        return self._call('QOrderedLongformerAttention', (input, scale_input, weight, scale_weight, bias, scale_bias, scale_qkv_gemm, mask, global_weight, scale_global_weight, global_bias, scale_global_gemm, global_, scale_output,), {'num_heads': num_heads, 'order_global_weight': order_global_weight, 'order_input': order_input, 'order_output': order_output, 'order_weight': order_weight, 'window': window}, name)

    def QOrderedMatMul(self, A: TensorLike, scale_A: TensorLike, B: TensorLike, scale_B: TensorLike, scale_Y: TensorLike, bias: TensorLike | None = None, C: TensorLike | None = None, scale_C: TensorLike | None = None, *, order_A: int, order_B: int, order_Y: int, name: str = "") -> TensorHolder:
        """The QOrderedMatMul operator.

        Since com.microsoft 1.
        """
        return self._call('QOrderedMatMul', (A, scale_A, B, scale_B, scale_Y, bias, C, scale_C,), {'order_A': order_A, 'order_B': order_B, 'order_Y': order_Y}, name)

    def QuantizeBFP(self, x: TensorLike, *, bfp_type: int, block_dim: int | None = None, name: str = "") -> MsQuantizeBFPOutputs:
        """The QuantizeBFP operator.

        Since com.microsoft 1.

        Args:
            block_dim: Default: -1.
        """
        return self._call('QuantizeBFP', (x,), {'bfp_type': bfp_type, 'block_dim': block_dim}, name, 3, MsQuantizeBFPOutputs)

    def QuantizeLinear(self, x: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike | None = None, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The QuantizeLinear operator.

        Since com.microsoft 1.
        """
        return self._call('QuantizeLinear', (x, y_scale, y_zero_point,), {'axis': axis}, name)

    def QuantizeWithOrder(self, input: TensorLike, scale_input: TensorLike, *, order_input: int, order_output: int, name: str = "") -> TensorHolder:
        """The QuantizeWithOrder operator.

        Since com.microsoft 1.
        """
        return self._call('QuantizeWithOrder', (input, scale_input,), {'order_input': order_input, 'order_output': order_output}, name)

    def QuickGelu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The QuickGelu operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.702.
        """
        return self._call('QuickGelu', (X,), {'alpha': alpha}, name)

    @overload
    def RMSNormRotary(self, X: TensorLike, scale: TensorLike, position_ids: TensorLike, cosine: TensorLike, sine: TensorLike, prefill_numerics: TensorLike | None = None, *, epsilon: float | None = None, flatten_batch: int | None = None, input_start: int | None = None, input_width: int | None = None, output_fp16: int | None = None, rotary_embedding_dim: int, use_fp32_arithmetic: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def RMSNormRotary(self, X: TensorLike, scale: TensorLike, position_ids: TensorLike, cosine: TensorLike, sine: TensorLike, prefill_numerics: TensorLike | None = None, *, epsilon: float | None = None, flatten_batch: int | None = None, input_start: int | None = None, input_width: int | None = None, output_fp16: int | None = None, rotary_embedding_dim: int, use_fp32_arithmetic: int | None = None, name: str = "", outputs: int) -> MsRMSNormRotaryOutputs: ...
    def RMSNormRotary(self, X: TensorLike, scale: TensorLike, position_ids: TensorLike, cosine: TensorLike, sine: TensorLike, prefill_numerics: TensorLike | None = None, *, epsilon: float | None = None, flatten_batch: int | None = None, input_start: int | None = None, input_width: int | None = None, output_fp16: int | None = None, rotary_embedding_dim: int, use_fp32_arithmetic: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsRMSNormRotaryOutputs:
        """The RMSNormRotary operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-06.
            flatten_batch: Default: 0.
            input_start: Default: 0.
            input_width: Default: 0.
            output_fp16: Default: 0.
            use_fp32_arithmetic: Default: 1.
        """
        return self._call('RMSNormRotary', (X, scale, position_ids, cosine, sine, prefill_numerics,), {'epsilon': epsilon, 'flatten_batch': flatten_batch, 'input_start': input_start, 'input_width': input_width, 'output_fp16': output_fp16, 'rotary_embedding_dim': rotary_embedding_dim, 'use_fp32_arithmetic': use_fp32_arithmetic}, name, 1 if outputs is None else outputs, None if outputs is None else MsRMSNormRotaryOutputs)

    def Range(self, start: TensorLike, limit: TensorLike, delta: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The Range operator.

        Since com.microsoft 1.
        """
        return self._call('Range', (start, limit, delta,), None, name)

    def ReduceSumInteger(self, data: TensorLike, *, axes: Sequence[int], keepdims: int, name: str = "") -> TensorHolder:
        """The ReduceSumInteger operator.

        Since com.microsoft 1.
        """
        return self._call('ReduceSumInteger', (data,), {'axes': axes, 'keepdims': keepdims}, name)

    def RelativePositionBias(self, bias_table: TensorLike, query_length: TensorLike, key_length: TensorLike, *, is_bidirectional: int | None = None, max_distance: int, name: str = "") -> TensorHolder:
        """The RelativePositionBias operator.

        Since com.microsoft 1.

        Args:
            is_bidirectional: Default: 0.
        """
        return self._call('RelativePositionBias', (bias_table, query_length, key_length,), {'is_bidirectional': is_bidirectional, 'max_distance': max_distance}, name)

    def RemovePadding(self, input: TensorLike, sequence_token_count: TensorLike, *, name: str = "") -> MsRemovePaddingOutputs:
        """The RemovePadding operator.

        Since com.microsoft 1.
        """
        return self._call('RemovePadding', (input, sequence_token_count,), None, name, 4, MsRemovePaddingOutputs)

    def RestorePadding(self, input: TensorLike, token_offset: TensorLike, *, name: str = "") -> TensorHolder:
        """The RestorePadding operator.

        Since com.microsoft 1.
        """
        return self._call('RestorePadding', (input, token_offset,), None, name)

    def Rfft(self, X: TensorLike, *, normalized: int | None = None, onesided: int | None = None, signal_ndim: int | None = None, name: str = "") -> TensorHolder:
        """The Rfft operator.

        Since com.microsoft 1.

        Args:
            normalized: Default: 0.
            onesided: Default: 1.
            signal_ndim: Default: 1.
        """
        return self._call('Rfft', (X,), {'normalized': normalized, 'onesided': onesided, 'signal_ndim': signal_ndim}, name)

    def RotaryEmbedding(self, input: TensorLike, position_ids: TensorLike, cos_cache: TensorLike, sin_cache: TensorLike, *, interleaved: int | None = None, is_packed_batching: int | None = None, num_heads: int | None = None, rotary_embedding_dim: int | None = None, scale: float | None = None, name: str = "") -> TensorHolder:
        """The RotaryEmbedding operator.

        Since com.microsoft 1.
        """
        return self._call('RotaryEmbedding', (input, position_ids, cos_cache, sin_cache,), {'interleaved': interleaved, 'is_packed_batching': is_packed_batching, 'num_heads': num_heads, 'rotary_embedding_dim': rotary_embedding_dim, 'scale': scale}, name)

    def RouterGateUpProj(self, X: TensorLike, W: TensorLike, *, activation: str | None = None, activation_alpha: float | None = None, activation_beta: float | None = None, limit: float | None = None, router_size: int, name: str = "") -> MsRouterGateUpProjOutputs:
        """The RouterGateUpProj operator.

        Since com.microsoft 1.

        Args:
            activation: Default: 'swiglu'.
            activation_alpha: Default: 1.
            activation_beta: Default: 0.
            limit: Default: 0.
        """
        return self._call('RouterGateUpProj', (X, W,), {'activation': activation, 'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'limit': limit, 'router_size': router_size}, name, 2, MsRouterGateUpProjOutputs)

    def SampleOp(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The SampleOp operator.

        Since com.microsoft 1.
        """
        return self._call('SampleOp', (X,), None, name)

    @overload
    def Sampling(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, presence_mask: TensorLike | None = None, seed: TensorLike | None = None, *, custom: int | None = None, decoder: GraphAttribute, decoder_start_token_id: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, filter_value: float | None = None, init_decoder: GraphAttribute | None = None, min_tokens_to_keep: int | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, pad_token_id: int, presence_penalty: float | None = None, temperature: float | None = None, top_p: float | None = None, vocab_size: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Sampling(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, presence_mask: TensorLike | None = None, seed: TensorLike | None = None, *, custom: int | None = None, decoder: GraphAttribute, decoder_start_token_id: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, filter_value: float | None = None, init_decoder: GraphAttribute | None = None, min_tokens_to_keep: int | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, pad_token_id: int, presence_penalty: float | None = None, temperature: float | None = None, top_p: float | None = None, vocab_size: int | None = None, name: str = "", outputs: int) -> MsSamplingOutputs: ...
    def Sampling(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, presence_mask: TensorLike | None = None, seed: TensorLike | None = None, *, custom: int | None = None, decoder: GraphAttribute, decoder_start_token_id: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, filter_value: float | None = None, init_decoder: GraphAttribute | None = None, min_tokens_to_keep: int | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, pad_token_id: int, presence_penalty: float | None = None, temperature: float | None = None, top_p: float | None = None, vocab_size: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsSamplingOutputs:
        """The Sampling operator.

        Since com.microsoft 1.

        Args:
            custom: Default: 0.
            decoder_start_token_id: Default: -1.
            filter_value: Default: -1e+20.
            min_tokens_to_keep: Default: 0.
            model_type: Default: 0.
            no_repeat_ngram_size: Default: 0.
            presence_penalty: Default: 0.
            temperature: Default: 1.
            top_p: Default: 0.
            vocab_size: Default: -1.
        """
        return self._call('Sampling', (input_ids, max_length, min_length, repetition_penalty, vocab_mask, prefix_vocab_mask, attention_mask, presence_mask, seed,), {'custom': custom, 'decoder': decoder, 'decoder_start_token_id': decoder_start_token_id, 'encoder': encoder, 'eos_token_id': eos_token_id, 'filter_value': filter_value, 'init_decoder': init_decoder, 'min_tokens_to_keep': min_tokens_to_keep, 'model_type': model_type, 'no_repeat_ngram_size': no_repeat_ngram_size, 'pad_token_id': pad_token_id, 'presence_penalty': presence_penalty, 'temperature': temperature, 'top_p': top_p, 'vocab_size': vocab_size}, name, 1 if outputs is None else outputs, None if outputs is None else MsSamplingOutputs)

    def ScaledSiLU(self, X: TensorLike, scale: TensorLike | None = None, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The ScaledSiLU operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
        """
        return self._call('ScaledSiLU', (X, scale,), {'alpha': alpha}, name)

    @overload
    def SkipGroupNorm(self, X: TensorLike, gamma: TensorLike, beta: TensorLike, skip: TensorLike, bias: TensorLike | None = None, *, activation: int, channels_last: int | None = None, epsilon: float | None = None, groups: int, name: str = "") -> TensorHolder: ...
    @overload
    def SkipGroupNorm(self, X: TensorLike, gamma: TensorLike, beta: TensorLike, skip: TensorLike, bias: TensorLike | None = None, *, activation: int, channels_last: int | None = None, epsilon: float | None = None, groups: int, name: str = "", outputs: int) -> MsSkipGroupNormOutputs: ...
    def SkipGroupNorm(self, X: TensorLike, gamma: TensorLike, beta: TensorLike, skip: TensorLike, bias: TensorLike | None = None, *, activation: int, channels_last: int | None = None, epsilon: float | None = None, groups: int, name: str = "", outputs: int | None = None) -> TensorHolder | MsSkipGroupNormOutputs:
        """The SkipGroupNorm operator.

        Since com.microsoft 1.

        Args:
            channels_last: Default: 1.
            epsilon: Default: 1e-05.
        """
        return self._call('SkipGroupNorm', (X, gamma, beta, skip, bias,), {'activation': activation, 'channels_last': channels_last, 'epsilon': epsilon, 'groups': groups}, name, 1 if outputs is None else outputs, None if outputs is None else MsSkipGroupNormOutputs)

    @overload
    def SkipLayerNormalization(self, input: TensorLike, skip: TensorLike, gamma: TensorLike, beta: TensorLike | None = None, bias: TensorLike | None = None, *, epsilon: float | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def SkipLayerNormalization(self, input: TensorLike, skip: TensorLike, gamma: TensorLike, beta: TensorLike | None = None, bias: TensorLike | None = None, *, epsilon: float | None = None, name: str = "", outputs: int) -> MsSkipLayerNormalizationOutputs: ...
    def SkipLayerNormalization(self, input: TensorLike, skip: TensorLike, gamma: TensorLike, beta: TensorLike | None = None, bias: TensorLike | None = None, *, epsilon: float | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsSkipLayerNormalizationOutputs:
        """The SkipLayerNormalization operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-12.
        """
        return self._call('SkipLayerNormalization', (input, skip, gamma, beta, bias,), {'epsilon': epsilon}, name, 1 if outputs is None else outputs, None if outputs is None else MsSkipLayerNormalizationOutputs)

    @overload
    def SkipSimplifiedLayerNormalization(self, input: TensorLike, skip: TensorLike, gamma: TensorLike, bias: TensorLike | None = None, *, epsilon: float | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def SkipSimplifiedLayerNormalization(self, input: TensorLike, skip: TensorLike, gamma: TensorLike, bias: TensorLike | None = None, *, epsilon: float | None = None, name: str = "", outputs: int) -> MsSkipSimplifiedLayerNormalizationOutputs: ...
    def SkipSimplifiedLayerNormalization(self, input: TensorLike, skip: TensorLike, gamma: TensorLike, bias: TensorLike | None = None, *, epsilon: float | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsSkipSimplifiedLayerNormalizationOutputs:
        """The SkipSimplifiedLayerNormalization operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-12.
        """
        return self._call('SkipSimplifiedLayerNormalization', (input, skip, gamma, bias,), {'epsilon': epsilon}, name, 1 if outputs is None else outputs, None if outputs is None else MsSkipSimplifiedLayerNormalizationOutputs)

    def Snpe(self, *inputs: TensorLike, DLC: str, notes: str | None = None, snpe_version: str | None = None, target_device: str | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """The Snpe operator.

        Since com.microsoft 1.
        """
        return self._call('Snpe', (*inputs,), {'DLC': DLC, 'notes': notes, 'snpe_version': snpe_version, 'target_device': target_device}, name, outputs, Outputs)

    def SparseAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, past_key: TensorLike, past_value: TensorLike, block_row_indices: TensorLike, block_col_indices: TensorLike, total_sequence_length: TensorLike, key_total_sequence_lengths: TensorLike, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, *, do_rotary: int | None = None, kv_num_heads: int, num_heads: int, rotary_interleaved: int | None = None, scale: float | None = None, sparse_block_size: int, name: str = "") -> MsSparseAttentionOutputs:
        """The SparseAttention operator.

        Since com.microsoft 1.
        """
        return self._call('SparseAttention', (query, key, value, past_key, past_value, block_row_indices, block_col_indices, total_sequence_length, key_total_sequence_lengths, cos_cache, sin_cache,), {'do_rotary': do_rotary, 'kv_num_heads': kv_num_heads, 'num_heads': num_heads, 'rotary_interleaved': rotary_interleaved, 'scale': scale, 'sparse_block_size': sparse_block_size}, name, 3, MsSparseAttentionOutputs)

    def SparseAttentionIndexer(self, query: TensorLike, key: TensorLike | None, query_norm_weight: TensorLike, key_norm_weight: TensorLike, cos_cache: TensorLike, sin_cache: TensorLike, mask: TensorLike | None, past_key: TensorLike, gate: TensorLike | None = None, position_bias: TensorLike | None = None, head_weights: TensorLike | None = None, position_ids: TensorLike | None = None, past_sequence_length: TensorLike | None = None, past_proj_buffer: TensorLike | None = None, *, compress_ratio: int, epsilon: float | None = None, head_weight_scale: float | None = None, index_topk: int | None = None, policy_mode: str, scale: float | None = None, token_budget: int | None = None, name: str = "", outputs: int = 2) -> MsSparseAttentionIndexerOutputs:
        """The SparseAttentionIndexer operator.

        Since com.microsoft 1.

        Args:
            epsilon: Default: 1e-06.
        """
        return self._call('SparseAttentionIndexer', (query, key, query_norm_weight, key_norm_weight, cos_cache, sin_cache, mask, past_key, gate, position_bias, head_weights, position_ids, past_sequence_length, past_proj_buffer,), {'compress_ratio': compress_ratio, 'epsilon': epsilon, 'head_weight_scale': head_weight_scale, 'index_topk': index_topk, 'policy_mode': policy_mode, 'scale': scale, 'token_budget': token_budget}, name, outputs, MsSparseAttentionIndexerOutputs)

    @overload
    def SparsePagedAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, key_cache: TensorLike, value_cache: TensorLike, cumulative_sequence_length: TensorLike, past_seqlens: TensorLike, block_table: TensorLike, slot_mapping: TensorLike | None, selected_indices: TensorLike, selected_counts: TensorLike, auxiliary_key: TensorLike | None = None, auxiliary_value: TensorLike | None = None, auxiliary_lengths: TensorLike | None = None, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, head_sink: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, attention_metadata: TensorLike | None = None, *, attention_mode: str | None = None, auxiliary_cache_layout: str | None = None, auxiliary_kv_shared: int | None = None, do_rotary: int | None = None, is_causal: int | None = None, k_quant_type: str | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, selected_kv_source: str | None = None, softcap: float | None = None, v_quant_type: str | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def SparsePagedAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, key_cache: TensorLike, value_cache: TensorLike, cumulative_sequence_length: TensorLike, past_seqlens: TensorLike, block_table: TensorLike, slot_mapping: TensorLike | None, selected_indices: TensorLike, selected_counts: TensorLike, auxiliary_key: TensorLike | None = None, auxiliary_value: TensorLike | None = None, auxiliary_lengths: TensorLike | None = None, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, head_sink: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, attention_metadata: TensorLike | None = None, *, attention_mode: str | None = None, auxiliary_cache_layout: str | None = None, auxiliary_kv_shared: int | None = None, do_rotary: int | None = None, is_causal: int | None = None, k_quant_type: str | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, selected_kv_source: str | None = None, softcap: float | None = None, v_quant_type: str | None = None, name: str = "", outputs: int) -> MsSparsePagedAttentionOutputs: ...
    def SparsePagedAttention(self, query: TensorLike, key: TensorLike | None, value: TensorLike | None, key_cache: TensorLike, value_cache: TensorLike, cumulative_sequence_length: TensorLike, past_seqlens: TensorLike, block_table: TensorLike, slot_mapping: TensorLike | None, selected_indices: TensorLike, selected_counts: TensorLike, auxiliary_key: TensorLike | None = None, auxiliary_value: TensorLike | None = None, auxiliary_lengths: TensorLike | None = None, cos_cache: TensorLike | None = None, sin_cache: TensorLike | None = None, head_sink: TensorLike | None = None, q_norm_weight: TensorLike | None = None, k_norm_weight: TensorLike | None = None, k_scale: TensorLike | None = None, v_scale: TensorLike | None = None, attention_metadata: TensorLike | None = None, *, attention_mode: str | None = None, auxiliary_cache_layout: str | None = None, auxiliary_kv_shared: int | None = None, do_rotary: int | None = None, is_causal: int | None = None, k_quant_type: str | None = None, kv_num_heads: int, local_window_size: int | None = None, num_heads: int, qk_norm_epsilon: float | None = None, rotary_interleaved: int | None = None, rotary_offset: int | None = None, scale: float | None = None, selected_kv_source: str | None = None, softcap: float | None = None, v_quant_type: str | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsSparsePagedAttentionOutputs:
        """The SparsePagedAttention operator.

        Since com.microsoft 1.

        Args:
            attention_mode: Default: 'selected_only'.
            auxiliary_cache_layout: Default: 'contiguous'.
            auxiliary_kv_shared: Default: 0.
            do_rotary: Default: 0.
            is_causal: Default: 1.
            k_quant_type: Default: 'NONE'.
            local_window_size: Default: -1.
            qk_norm_epsilon: Default: 1e-06.
            rotary_interleaved: Default: 0.
            rotary_offset: Default: 0.
            selected_kv_source: Default: 'main'.
            v_quant_type: Default: 'NONE'.
        """
        return self._call('SparsePagedAttention', (query, key, value, key_cache, value_cache, cumulative_sequence_length, past_seqlens, block_table, slot_mapping, selected_indices, selected_counts, auxiliary_key, auxiliary_value, auxiliary_lengths, cos_cache, sin_cache, head_sink, q_norm_weight, k_norm_weight, k_scale, v_scale, attention_metadata,), {'attention_mode': attention_mode, 'auxiliary_cache_layout': auxiliary_cache_layout, 'auxiliary_kv_shared': auxiliary_kv_shared, 'do_rotary': do_rotary, 'is_causal': is_causal, 'k_quant_type': k_quant_type, 'kv_num_heads': kv_num_heads, 'local_window_size': local_window_size, 'num_heads': num_heads, 'qk_norm_epsilon': qk_norm_epsilon, 'rotary_interleaved': rotary_interleaved, 'rotary_offset': rotary_offset, 'scale': scale, 'selected_kv_source': selected_kv_source, 'softcap': softcap, 'v_quant_type': v_quant_type}, name, 1 if outputs is None else outputs, None if outputs is None else MsSparsePagedAttentionOutputs)

    def SparseToDenseMatMul(self, A: TensorLike, B: TensorLike, *, alpha: float | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """The SparseToDenseMatMul operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
        """
        return self._call('SparseToDenseMatMul', (A, B,), {'alpha': alpha, 'transA': transA, 'transB': transB}, name)

    def SpeculativePrefixCommit(self, next_tokens: TensorLike, input_ids: TensorLike, status: TensorLike, ctl: TensorLike, ctx_commit: TensorLike, prefixes: TensorLike, ptrs: TensorLike, *, head_rows: int | None = None, name: str = "") -> MsSpeculativePrefixCommitOutputs:
        """The SpeculativePrefixCommit operator.

        Since com.microsoft 1.

        Args:
            head_rows: Default: 8.
        """
        return self._call('SpeculativePrefixCommit', (next_tokens, input_ids, status, ctl, ctx_commit, prefixes, ptrs,), {'head_rows': head_rows}, name, 3, MsSpeculativePrefixCommitOutputs)

    def SwiGLU(self, gate: TensorLike, up: TensorLike | None = None, *, activation_alpha: float | None = None, activation_beta: float | None = None, limit: float | None = None, round_activation: int | None = None, name: str = "") -> TensorHolder:
        """The SwiGLU operator.

        Since com.microsoft 1.

        Args:
            activation_alpha: Default: 1.
            activation_beta: Default: 0.
            limit: Default: 0.
            round_activation: Default: 0.
        """
        return self._call('SwiGLU', (gate, up,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'limit': limit, 'round_activation': round_activation}, name)

    def Tokenizer(self, X: TensorLike, *, mark: int, mincharnum: int, pad_value: str, separators: Sequence[str] | None = None, tokenexp: str | None = None, name: str = "") -> TensorHolder:
        """The Tokenizer operator.

        Since com.microsoft 1.
        """
        return self._call('Tokenizer', (X,), {'mark': mark, 'mincharnum': mincharnum, 'pad_value': pad_value, 'separators': separators, 'tokenexp': tokenexp}, name)

    def TorchEmbedding(self, weight: TensorLike, indices: TensorLike, padding_idx: TensorLike | None = None, scale_grad_by_freq: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The TorchEmbedding operator.

        Since com.microsoft 1.
        """
        return self._call('TorchEmbedding', (weight, indices, padding_idx, scale_grad_by_freq,), None, name)

    def TransposeMatMul(self, A: TensorLike, B: TensorLike, *, alpha: float | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """The TransposeMatMul operator.

        Since com.microsoft 1.

        Args:
            alpha: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
        """
        return self._call('TransposeMatMul', (A, B,), {'alpha': alpha, 'transA': transA, 'transB': transB}, name)

    def Trilu(self, X: TensorLike, k: TensorLike | None = None, *, upper: int | None = None, name: str = "") -> TensorHolder:
        """The Trilu operator.

        Since com.microsoft 1.

        Args:
            upper: Default: 1.
        """
        return self._call('Trilu', (X, k,), {'upper': upper}, name)

    def UnfoldTensor(self, input: TensorLike, *, dim: int | None = None, size: int, step: int | None = None, name: str = "") -> TensorHolder:
        """The UnfoldTensor operator.

        Since com.microsoft 1.

        Args:
            dim: Default: -1.
            step: Default: 1.
        """
        return self._call('UnfoldTensor', (input,), {'dim': dim, 'size': size, 'step': step}, name)

    def Unique(self, x: TensorLike, *, name: str = "") -> MsUniqueOutputs:
        """The Unique operator.

        Since com.microsoft 1.
        """
        return self._call('Unique', (x,), None, name, 3, MsUniqueOutputs)

    def VarlenCausalConvWithState(self, input: TensorLike, weight: TensorLike, cumulative_sequence_length: TensorLike, bias: TensorLike | None, initial_state: TensorLike, capture_count: TensorLike | None = None, kernel_delta: TensorLike | None = None, previous_mask: TensorLike | None = None, *, activation: str | None = None, delta_offset: int | None = None, dilation: int | None = None, group_size: int | None = None, state_update_capacity: int | None = None, name: str = "", outputs: int = 2) -> MsVarlenCausalConvWithStateOutputs:
        """The VarlenCausalConvWithState operator.

        Since com.microsoft 1.

        Args:
            activation: Default: 'none'.
            delta_offset: Default: 0.
            dilation: Default: 1.
            group_size: Default: 1.
            state_update_capacity: Default: 0.
        """
        return self._call('VarlenCausalConvWithState', (input, weight, cumulative_sequence_length, bias, initial_state, capture_count, kernel_delta, previous_mask,), {'activation': activation, 'delta_offset': delta_offset, 'dilation': dilation, 'group_size': group_size, 'state_update_capacity': state_update_capacity}, name, outputs, MsVarlenCausalConvWithStateOutputs)

    @overload
    def VarlenNGramHashMapping(self, input_ids: TensorLike, multipliers: TensorLike, vocab_sizes: TensorLike, cumulative_sequence_length: TensorLike, past_ids: TensorLike | None = None, head_offsets: TensorLike | None = None, eos_token_id: TensorLike | None = None, segment_ids: TensorLike | None = None, past_segment_ids: TensorLike | None = None, capture_count: TensorLike | None = None, *, max_ngram_size: int, n_head_per_ngram: int, pad_id: int, reset_on_eos: int | None = None, state_update_capacity: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def VarlenNGramHashMapping(self, input_ids: TensorLike, multipliers: TensorLike, vocab_sizes: TensorLike, cumulative_sequence_length: TensorLike, past_ids: TensorLike | None = None, head_offsets: TensorLike | None = None, eos_token_id: TensorLike | None = None, segment_ids: TensorLike | None = None, past_segment_ids: TensorLike | None = None, capture_count: TensorLike | None = None, *, max_ngram_size: int, n_head_per_ngram: int, pad_id: int, reset_on_eos: int | None = None, state_update_capacity: int | None = None, name: str = "", outputs: int) -> MsVarlenNGramHashMappingOutputs: ...
    def VarlenNGramHashMapping(self, input_ids: TensorLike, multipliers: TensorLike, vocab_sizes: TensorLike, cumulative_sequence_length: TensorLike, past_ids: TensorLike | None = None, head_offsets: TensorLike | None = None, eos_token_id: TensorLike | None = None, segment_ids: TensorLike | None = None, past_segment_ids: TensorLike | None = None, capture_count: TensorLike | None = None, *, max_ngram_size: int, n_head_per_ngram: int, pad_id: int, reset_on_eos: int | None = None, state_update_capacity: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsVarlenNGramHashMappingOutputs:
        """The VarlenNGramHashMapping operator.

        Since com.microsoft 1.

        Args:
            reset_on_eos: Default: 0.
            state_update_capacity: Default: 0.
        """
        return self._call('VarlenNGramHashMapping', (input_ids, multipliers, vocab_sizes, cumulative_sequence_length, past_ids, head_offsets, eos_token_id, segment_ids, past_segment_ids, capture_count,), {'max_ngram_size': max_ngram_size, 'n_head_per_ngram': n_head_per_ngram, 'pad_id': pad_id, 'reset_on_eos': reset_on_eos, 'state_update_capacity': state_update_capacity}, name, 1 if outputs is None else outputs, None if outputs is None else MsVarlenNGramHashMappingOutputs)

    @overload
    def WhisperBeamSearch(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None, num_beams: TensorLike, num_return_sequences: TensorLike, length_penalty: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, decoder_input_ids: TensorLike | None = None, logits_processor: TensorLike | None = None, cross_qk_layer_head: TensorLike | None = None, extra_decoding_ids: TensorLike | None = None, temperature: TensorLike | None = None, *, beginning_timestamp_token_id: int | None = None, decoder: GraphAttribute, decoder_output_cross_qk: int | None = None, decoder_start_token_id: int | None = None, early_stopping: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, init_decoder: GraphAttribute | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, no_speech_token_id: int | None = None, no_timestamps_token_id: int | None = None, pad_token_id: int, start_of_lm_token_id: int | None = None, transcribe_token_id: int | None = None, translate_token_id: int | None = None, vocab_size: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def WhisperBeamSearch(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None, num_beams: TensorLike, num_return_sequences: TensorLike, length_penalty: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, decoder_input_ids: TensorLike | None = None, logits_processor: TensorLike | None = None, cross_qk_layer_head: TensorLike | None = None, extra_decoding_ids: TensorLike | None = None, temperature: TensorLike | None = None, *, beginning_timestamp_token_id: int | None = None, decoder: GraphAttribute, decoder_output_cross_qk: int | None = None, decoder_start_token_id: int | None = None, early_stopping: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, init_decoder: GraphAttribute | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, no_speech_token_id: int | None = None, no_timestamps_token_id: int | None = None, pad_token_id: int, start_of_lm_token_id: int | None = None, transcribe_token_id: int | None = None, translate_token_id: int | None = None, vocab_size: int | None = None, name: str = "", outputs: int) -> MsWhisperBeamSearchOutputs: ...
    def WhisperBeamSearch(self, input_ids: TensorLike, max_length: TensorLike, min_length: TensorLike | None, num_beams: TensorLike, num_return_sequences: TensorLike, length_penalty: TensorLike | None = None, repetition_penalty: TensorLike | None = None, vocab_mask: TensorLike | None = None, prefix_vocab_mask: TensorLike | None = None, attention_mask: TensorLike | None = None, decoder_input_ids: TensorLike | None = None, logits_processor: TensorLike | None = None, cross_qk_layer_head: TensorLike | None = None, extra_decoding_ids: TensorLike | None = None, temperature: TensorLike | None = None, *, beginning_timestamp_token_id: int | None = None, decoder: GraphAttribute, decoder_output_cross_qk: int | None = None, decoder_start_token_id: int | None = None, early_stopping: int | None = None, encoder: GraphAttribute | None = None, eos_token_id: int, init_decoder: GraphAttribute | None = None, model_type: int | None = None, no_repeat_ngram_size: int | None = None, no_speech_token_id: int | None = None, no_timestamps_token_id: int | None = None, pad_token_id: int, start_of_lm_token_id: int | None = None, transcribe_token_id: int | None = None, translate_token_id: int | None = None, vocab_size: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MsWhisperBeamSearchOutputs:
        """The WhisperBeamSearch operator.

        Since com.microsoft 1.

        Args:
            decoder_start_token_id: Default: -1.
            early_stopping: Default: 0.
            model_type: Default: 2.
            no_repeat_ngram_size: Default: 0.
            vocab_size: Default: -1.
        """
        return self._call('WhisperBeamSearch', (input_ids, max_length, min_length, num_beams, num_return_sequences, length_penalty, repetition_penalty, vocab_mask, prefix_vocab_mask, attention_mask, decoder_input_ids, logits_processor, cross_qk_layer_head, extra_decoding_ids, temperature,), {'beginning_timestamp_token_id': beginning_timestamp_token_id, 'decoder': decoder, 'decoder_output_cross_qk': decoder_output_cross_qk, 'decoder_start_token_id': decoder_start_token_id, 'early_stopping': early_stopping, 'encoder': encoder, 'eos_token_id': eos_token_id, 'init_decoder': init_decoder, 'model_type': model_type, 'no_repeat_ngram_size': no_repeat_ngram_size, 'no_speech_token_id': no_speech_token_id, 'no_timestamps_token_id': no_timestamps_token_id, 'pad_token_id': pad_token_id, 'start_of_lm_token_id': start_of_lm_token_id, 'transcribe_token_id': transcribe_token_id, 'translate_token_id': translate_token_id, 'vocab_size': vocab_size}, name, 1 if outputs is None else outputs, None if outputs is None else MsWhisperBeamSearchOutputs)

    def WordConvEmbedding(self, Sequence: TensorLike, W: TensorLike, B: TensorLike, C: TensorLike, *, char_embedding_size: int | None = None, conv_window_size: int | None = None, embedding_size: int | None = None, name: str = "") -> TensorHolder:
        """The WordConvEmbedding operator.

        Since com.microsoft 1.
        """
        return self._call('WordConvEmbedding', (Sequence, W, B, C,), {'char_embedding_size': char_embedding_size, 'conv_window_size': conv_window_size, 'embedding_size': embedding_size}, name)


class Operators(Namespace):
    __slots__ = ()

    @property
    def ml(self) -> MlOperators:
        return MlOperators(self._space)

    @property
    def ms(self) -> MsOperators:
        return MsOperators(self._space)

    def Abs(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Absolute takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        absolute value, y = abs(x), is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Abs', (X,), None, name)

    def Acos(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the arccosine (inverse of cosine) of the given input tensor, element-wise.

        Since opset 7.

        Args:
            input: Input tensor.

        Returns:
            output: The arccosine of the input tensor computed element-wise.
        """
        return self._call('Acos', (input,), None, name)

    def Acosh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic arccosine of the given input tensor element-wise.

        Since opset 9.

        Args:
            input: Input tensor.

        Returns:
            output: The hyperbolic arccosine values of the input tensor computed element-wise.
        """
        return self._call('Acosh', (input,), None, name)

    def Add(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary addition (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First operand.
            B: Second operand.

        Returns:
            C: Result, has same element type as two inputs.
        """
        return self._call('Add', (A, B,), None, name)

    def AffineGrid(self, theta: TensorLike, size: TensorLike, *, align_corners: int | None = None, name: str = "") -> TensorHolder:
        """Generates a 2D or 3D flow field (sampling grid), given a batch of affine matrices theta
        (https://pytorch.org/docs/stable/generated/torch.nn.functional.affine_grid.html).

        Since opset 20.

        Args:
            theta: input batch of affine matrices with shape (N, 2, 3) for 2D or (N, 3, 4) for
                3D.
            size: the target output image size (N, C, H, W) for 2D or (N, C, D, H, W) for 3D.
            align_corners: if align_corners=1, consider -1 and 1 to refer to the centers of the
                corner pixels. Default: 0.

        Returns:
            grid: output tensor of shape (N, H, W, 2) of 2D sample coordinates or (N, D, H, W,
                3) of 3D sample coordinates.
        """
        return self._call('AffineGrid', (theta, size,), {'align_corners': align_corners}, name)

    def And(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `and` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('And', (A, B,), None, name)

    def ArgMax(self, data: TensorLike, *, axis: int | None = None, keepdims: int | None = None, select_last_index: int | None = None, name: str = "") -> TensorHolder:
        """Computes the indices of the max elements of the input tensor's element along the
        provided axis.

        Since opset 1.

        Args:
            data: An input tensor.
            axis: The axis in which to compute the arg indices. Default: 0.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            select_last_index: Whether to select the last index or the first index if the {name}
                appears in multiple indices, default is False (first index). Default: 0.

        Returns:
            reduced: Reduced output tensor with integer data type.
        """
        return self._call('ArgMax', (data,), {'axis': axis, 'keepdims': keepdims, 'select_last_index': select_last_index}, name)

    def ArgMin(self, data: TensorLike, *, axis: int | None = None, keepdims: int | None = None, select_last_index: int | None = None, name: str = "") -> TensorHolder:
        """Computes the indices of the min elements of the input tensor's element along the
        provided axis.

        Since opset 1.

        Args:
            data: An input tensor.
            axis: The axis in which to compute the arg indices. Default: 0.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            select_last_index: Whether to select the last index or the first index if the {name}
                appears in multiple indices, default is False (first index). Default: 0.

        Returns:
            reduced: Reduced output tensor with integer data type.
        """
        return self._call('ArgMin', (data,), {'axis': axis, 'keepdims': keepdims, 'select_last_index': select_last_index}, name)

    def Asin(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the arcsine (inverse of sine) of the given input tensor, element-wise.

        Since opset 7.

        Args:
            input: Input tensor.

        Returns:
            output: The arcsine of the input tensor computed element-wise.
        """
        return self._call('Asin', (input,), None, name)

    def Asinh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic arcsine of the given input tensor element-wise.

        Since opset 9.

        Args:
            input: Input tensor.

        Returns:
            output: The hyperbolic arcsine values of the input tensor computed element-wise.
        """
        return self._call('Asinh', (input,), None, name)

    def Atan(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the arctangent (inverse of tangent) of the given input tensor, element-wise.

        Since opset 7.

        Args:
            input: Input tensor.

        Returns:
            output: The arctangent of the input tensor computed element-wise.
        """
        return self._call('Atan', (input,), None, name)

    def Atanh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic arctangent of the given input tensor element-wise.

        Since opset 9.

        Args:
            input: Input tensor.

        Returns:
            output: The hyperbolic arctangent values of the input tensor computed element-wise.
        """
        return self._call('Atanh', (input,), None, name)

    @overload
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "", outputs: int) -> AttentionOutputs: ...
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | AttentionOutputs:
        """Computes scaled dot product attention on query, key and value tensors, using an optional
        attention mask if passed.

        Since opset 23.

        Args:
            Q: Query tensor.
            K: Key tensor.
            V: Value tensor.
            attn_mask: Attention mask.
            past_key: Past state for key with shape `(batch_size, kv_num_heads,
                past_sequence_length, head_size)`.
            past_value: Past state for value with shape `(batch_size, kv_num_heads,
                past_sequence_length, v_head_size)`.
            nonpad_kv_seqlen: A vector of integers of shape `(batch_size,)` that indicates the
                number of valid (i.e., non-padding) tokens in each sample.
            is_causal: If set to `1`, causal masking is applied. Default: 0.
            kv_num_heads: Number of heads of key and value.
            left_window_size: Maximum number of positions to the left of the current absolute
                query position that may be attended. Default: -1.
            q_num_heads: Number of heads of query.
            qk_matmul_output_mode: Determines what the optional 4th output contains: `0`
                (default): raw QK matmul result; `1`: after softcap (before bias addition); `2`:
                QK + softcap + bias; `3`: post-softmax probabilities (after fully-masked-row
                guard). Default: 0.
            right_window_size: Maximum number of positions to the right of the current absolute
                query position that may be attended. Default: -1.
            scale: Scaling factor applied to $Q*K^T$.
            softcap: Soft cap for attention logits, applied as `softcap * tanh(logits /
                softcap)`. Default: 0.
            softmax_precision: Specifies the precision for softmax computation.

        Returns:
            Y: The output tensor.
            present_key (on request): Updated key cache with shape `(batch_size, kv_num_heads,
                total_sequence_length, head_size)` where `total_sequence_length =
                past_sequence_length + kv_sequence_length`.
            present_value (on request): Updated value cache with shape `(batch_size,
                kv_num_heads, total_sequence_length, v_head_size)` where `total_sequence_length
                = past_sequence_length + kv_sequence_length`.
            qk_matmul_output (on request): The output of QK matmul.
        """
        return self._call('Attention', (Q, K, V, attn_mask, past_key, past_value, nonpad_kv_seqlen,), {'is_causal': is_causal, 'kv_num_heads': kv_num_heads, 'left_window_size': left_window_size, 'q_num_heads': q_num_heads, 'qk_matmul_output_mode': qk_matmul_output_mode, 'right_window_size': right_window_size, 'scale': scale, 'softcap': softcap, 'softmax_precision': softmax_precision}, name, 1 if outputs is None else outputs, None if outputs is None else AttentionOutputs)

    def AveragePool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, count_include_pad: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """AveragePool consumes an input tensor X and applies average pooling across the tensor
        according to kernel sizes, stride sizes, and pad lengths.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.
            auto_pad: auto_pad must be either NOTSET, SAME_UPPER, SAME_LOWER or VALID. Default:
                'NOTSET'.
            ceil_mode: Whether to use ceil or floor (default) to compute the output shape.
                Default: 0.
            count_include_pad: Whether include pad pixels when calculating values for the edges.
                Default: 0.
            dilations: Dilation value along each spatial axis of filter.
            kernel_shape: The size of the kernel along each axis.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.
            strides: Stride along each spatial axis.

        Returns:
            Y: Output data tensor from average or max pooling across the input tensor.
        """
        return self._call('AveragePool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'count_include_pad': count_include_pad, 'dilations': dilations, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    @overload
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "", outputs: int) -> BatchNormalizationOutputs: ...
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | BatchNormalizationOutputs:
        """Carries out batch normalization as described in the paper
        https://arxiv.org/abs/1502.03167.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions are in the form of (N x
                C x D1 x D2.
            scale: Scale tensor of shape (C).
            B: Bias tensor of shape (C).
            input_mean: running (training) or estimated (testing) mean tensor of shape (C).
            input_var: running (training) or estimated (testing) variance tensor of shape (C).
            epsilon: The epsilon value to use to avoid division by zero. Default: 1e-05.
            momentum: Factor used in computing the running mean and variance.e.g., running_mean
                = running_mean * momentum + mean * (1 - momentum). Default: 0.9.
            spatial: If true, compute the mean and variance across per activation. Default: 1.
            training_mode: If set to true, it indicates BatchNormalization is being used for
                training, and outputs 1 and 2 are to be computed. Default: 0.

        Returns:
            Y: The output tensor of the same shape as X.
            running_mean (on request): The running mean after the BatchNormalization operator.
            running_var (on request): The running variance after the BatchNormalization
                operator.
        """
        return self._call('BatchNormalization', (X, scale, B, input_mean, input_var,), {'epsilon': epsilon, 'momentum': momentum, 'spatial': spatial, 'training_mode': training_mode}, name, 1 if outputs is None else outputs, None if outputs is None else BatchNormalizationOutputs)

    def Bernoulli(self, input: TensorLike, *, dtype: DTypeLike | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Draws binary random numbers (0 or 1) from a Bernoulli distribution.

        Since opset 15.

        Args:
            input: All values in input have to be in the range:[0, 1].
            dtype: The data type for the elements of the output tensor.
            seed: (Optional) Seed to the random generator, if not specified we will auto
                generate one.

        Returns:
            output: The returned output tensor only has values 0 or 1, same shape as input
                tensor.
        """
        return self._call('Bernoulli', (input,), {'dtype': dtype, 'seed': seed}, name)

    def BitCast(self, input: TensorLike, *, to: DTypeLike, name: str = "") -> TensorHolder:
        """Reinterprets the binary representation of a tensor as a different data type, specified
        by the 'to' attribute.

        Since opset 26.

        Args:
            input: Input tensor to be bitcast.
            to: The data type to which the input tensor is bitwise reinterpreted.

        Returns:
            output: Output tensor with the same shape as the input.
        """
        return self._call('BitCast', (input,), {'to': to}, name)

    def BitShift(self, X: TensorLike, Y: TensorLike, *, direction: str, name: str = "") -> TensorHolder:
        """Bitwise shift operator performs element-wise operation.

        Since opset 11.

        Args:
            X: First operand, input to be shifted.
            Y: Second operand, amounts of shift.
            direction: Direction of moving bits.

        Returns:
            Z: Output tensor.
        """
        return self._call('BitShift', (X, Y,), {'direction': direction}, name)

    def BitwiseAnd(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulting from performing the bitwise `and` operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 18.

        Args:
            A: First input operand for the bitwise operator.
            B: Second input operand for the bitwise operator.

        Returns:
            C: Result tensor.
        """
        return self._call('BitwiseAnd', (A, B,), None, name)

    def BitwiseNot(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the bitwise not of the input tensor element-wise.

        Since opset 18.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('BitwiseNot', (X,), None, name)

    def BitwiseOr(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulting from performing the bitwise `or` operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 18.

        Args:
            A: First input operand for the bitwise operator.
            B: Second input operand for the bitwise operator.

        Returns:
            C: Result tensor.
        """
        return self._call('BitwiseOr', (A, B,), None, name)

    def BitwiseXor(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulting from performing the bitwise `xor` operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 18.

        Args:
            A: First input operand for the bitwise operator.
            B: Second input operand for the bitwise operator.

        Returns:
            C: Result tensor.
        """
        return self._call('BitwiseXor', (A, B,), None, name)

    def BlackmanWindow(self, size: TensorLike, *, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """Generates a Blackman window as described in the paper
        https://ieeexplore.ieee.org/document/1455106.

        Since opset 17.

        Args:
            size: A scalar value indicating the length of the window.
            output_datatype: The data type of the output tensor. Default: 1.
            periodic: If 1, returns a periodic window of length size, equivalent to the first
                size elements of a symmetric window of length size + 1. Default: 1.

        Returns:
            output: A Blackman window with length: size.
        """
        return self._call('BlackmanWindow', (size,), {'output_datatype': output_datatype, 'periodic': periodic}, name)

    def Cast(self, input: TensorLike, *, round_mode: str | None = None, saturate: int | None = None, to: DTypeLike, name: str = "") -> TensorHolder:
        """The operator casts the elements of a given input tensor to a data type specified by the
        'to' argument and returns an output tensor of the same size in the converted type.

        Since opset 1.

        Args:
            input: Input tensor to be cast.
            round_mode: Rounding mode for conversion to float8e8m0. Default: 'up'.
            saturate: The parameter defines how the conversion behaves if an input value is out
                of range of the destination type. Default: 1.
            to: The data type to which the elements of the input tensor are cast.

        Returns:
            output: Output tensor with the same shape as input with type specified by the 'to'
                argument.
        """
        return self._call('Cast', (input,), {'round_mode': round_mode, 'saturate': saturate, 'to': to}, name)

    def CastLike(self, input: TensorLike, target_type: TensorLike, *, round_mode: str | None = None, saturate: int | None = None, name: str = "") -> TensorHolder:
        """The operator casts the elements of a given input tensor (the first input) to the same
        data type as the elements of the second input tensor.

        Since opset 15.

        Args:
            input: Input tensor to be cast.
            target_type: The (first) input tensor will be cast to produce a tensor of the same
                type as this (second input) tensor.
            round_mode: Rounding mode for conversion to float8e8m0. Default: 'up'.
            saturate: The parameter defines how the conversion behaves if an input value is out
                of range of the destination type. Default: 1.

        Returns:
            output: Output tensor produced by casting the first input tensor to have the same
                type as the second input tensor.
        """
        return self._call('CastLike', (input, target_type,), {'round_mode': round_mode, 'saturate': saturate}, name)

    def CausalConvWithState(self, input: TensorLike, weight: TensorLike, bias: TensorLike | None = None, past_state: TensorLike | None = None, *, activation: str | None = None, dilation: int | None = None, name: str = "") -> CausalConvWithStateOutputs:
        """Stateful causal one-dimensional depthwise convolution.

        Since opset 27.

        Args:
            input: Input tensor with shape (batch_size, channels, length).
            weight: Depthwise convolution kernel with shape (channels, 1, k), where k must be >=
                1.
            bias: Optional per-channel bias with shape (channels).
            past_state: Raw chronological history with shape (batch_size, channels, (k - 1) *
                dilation).
            activation: Fused activation function. Default: 'none'.
            dilation: Spacing between kernel samples. Default: 1.

        Returns:
            output: Convolution output with same shape as input.
            present_state: The last (k - 1) * dilation raw samples of the concatenated history
                and input, with shape (batch_size, channels, (k - 1) * dilation).
        """
        return self._call('CausalConvWithState', (input, weight, bias, past_state,), {'activation': activation, 'dilation': dilation}, name, 2, CausalConvWithStateOutputs)

    def Ceil(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Ceil takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        ceil is, y = ceil(x), is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Ceil', (X,), None, name)

    def Celu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """Continuously Differentiable Exponential Linear Units: Perform the linear unit element-
        wise on the input tensor X using formula.

        Since opset 12.

        Args:
            X: Input tensor.
            alpha: The Alpha value in Celu formula which control the shape of the unit. Default:
                1.

        Returns:
            Y: Output tensor.
        """
        return self._call('Celu', (X,), {'alpha': alpha}, name)

    def CenterCropPad(self, input_data: TensorLike, shape: TensorLike, *, axes: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Center crop or pad an input to given dimensions.

        Since opset 18.

        Args:
            input_data: Input to extract the centered crop from.
            shape: 1-D tensor representing the cropping window dimensions.
            axes: If provided, it specifies a subset of axes that 'shape' refer to.

        Returns:
            output_data: Output data.
        """
        return self._call('CenterCropPad', (input_data, shape,), {'axes': axes}, name)

    def Clip(self, input: TensorLike, min: TensorLike | None = None, max: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Clip operator limits the given input within an interval.

        Since opset 1.

        Args:
            input: Input tensor whose elements to be clipped.
            min: Minimum value, under which element is replaced by min.
            max: Maximum value, above which element is replaced by max.

        Returns:
            output: Output tensor with clipped input elements.
        """
        return self._call('Clip', (input, min, max,), None, name)

    def Col2Im(self, input: TensorLike, image_shape: TensorLike, block_shape: TensorLike, *, dilations: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The operator rearranges column blocks back into a multidimensional image.

        Since opset 18.

        Args:
            input: Input data tensor to be rearranged from column blocks back into an image.
            image_shape: The shape of the spatial dimensions of the image after rearranging the
                column blocks.This is a 1-dimensional tensor with size of at least 2, containing
                the value [H_img, W_img] for a 2-D image or [dim_i1, dim_i2, ..., dim_iN] for a
                N-D image.
            block_shape: The shape of the block to apply on the input.This is a 1-dimensional
                tensor of size of at least 2, containing the value [H_block, W_block] for a 2-D
                image or [dim_b1, dim_b2, ..., dim_bN] for a N-D block.This is the block-shape
                before dilation is applied to it.
            dilations: 1-dimensional tensor with dilation value along each spatial axis of the
                image.
            pads: 1-dimensional tensor with padding value for the beginning and ending along
                each spatial axis, it can take any value greater than or equal to 0.
            strides: 1-dimensional tensor with stride value along each spatial axis.

        Returns:
            output: Output tensor produced by rearranging blocks into an image.
        """
        return self._call('Col2Im', (input, image_shape, block_shape,), {'dilations': dilations, 'pads': pads, 'strides': strides}, name)

    def Compress(self, input: TensorLike, condition: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Selects slices from an input tensor along a given axis where condition evaluates to True
        for each axis index.

        Since opset 9.

        Args:
            input: Tensor of rank r >= 1.
            condition: Rank 1 tensor of booleans to indicate which slices or data elements to be
                selected.
            axis: (Optional) Axis along which to take slices.

        Returns:
            output: Tensor of rank r if axis is specified.
        """
        return self._call('Compress', (input, condition,), {'axis': axis}, name)

    def Concat(self, *inputs: TensorLike, axis: int, name: str = "") -> TensorHolder:
        """Concatenate a list of tensors into a single tensor.

        Since opset 1.

        Args:
            inputs: List of tensors for concatenation.
            axis: Which axis to concat on.

        Returns:
            concat_result: Concatenated tensor.
        """
        return self._call('Concat', (*inputs,), {'axis': axis}, name)

    def ConcatFromSequence(self, input_sequence: TensorLike, *, axis: int, new_axis: int | None = None, name: str = "") -> TensorHolder:
        """Concatenate a sequence of tensors into a single tensor.

        Since opset 11.

        Args:
            input_sequence: Sequence of tensors for concatenation.
            axis: Which axis to concat on.
            new_axis: Insert and concatenate on a new axis or not, default 0 means do not insert
                new axis. Default: 0.

        Returns:
            concat_result: Concatenated tensor.
        """
        return self._call('ConcatFromSequence', (input_sequence,), {'axis': axis, 'new_axis': new_axis}, name)

    def Constant(self, *, sparse_value: SparseTensorProto | None = None, value: TensorAttribute | None = None, value_float: float | None = None, value_floats: Sequence[float] | None = None, value_int: int | None = None, value_ints: Sequence[int] | None = None, value_string: str | None = None, value_strings: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """This operator produces a constant tensor.

        Since opset 1.

        Args:
            sparse_value: The value for the elements of the output tensor in sparse format.
            value: The value for the elements of the output tensor.
            value_float: The value for the sole element for the scalar, float32, output tensor.
            value_floats: The values for the elements for the 1D, float32, output tensor.
            value_int: The value for the sole element for the scalar, int64, output tensor.
            value_ints: The values for the elements for the 1D, int64, output tensor.
            value_string: The value for the sole element for the scalar, UTF-8 string, output
                tensor.
            value_strings: The values for the elements for the 1D, UTF-8 string, output tensor.

        Returns:
            output: Output tensor containing the same value of the provided tensor.
        """
        return self._call('Constant', (), {'sparse_value': sparse_value, 'value': value, 'value_float': value_float, 'value_floats': value_floats, 'value_int': value_int, 'value_ints': value_ints, 'value_string': value_string, 'value_strings': value_strings}, name)

    def ConstantOfShape(self, input: TensorLike, *, value: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor with given value and shape.

        Since opset 9.

        Args:
            input: 1D tensor.
            value: (Optional) The value of the output elements.Should be a one-element tensor.

        Returns:
            output: Output tensor of shape specified by 'input'.If attribute 'value' is
                specified, the value and datatype of the output tensor is taken from 'value'.If
                attribute 'value' is not specified, the value in the output defaults to 0, and
                the datatype defaults to float32.
        """
        return self._call('ConstantOfShape', (input,), {'value': value}, name)

    def Conv(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The convolution operator consumes an input tensor and a filter, and computes the output.

        Since opset 1.

        Args:
            X: Input data tensor from previous layer; has size (N x C x H x W), where N is the
                batch size, C is the number of channels, and H and W are the height and width.
            W: The weight tensor that will be used in the convolutions; has size (M x C/group x
                kH x kW), where C is the number of channels, and kH and kW are the height and
                width of the kernel, and M is the number of feature maps.
            B: Optional 1D bias to be added to the convolution, has size of M.
            auto_pad: auto_pad must be either NOTSET, SAME_UPPER, SAME_LOWER or VALID. Default:
                'NOTSET'.
            dilations: dilation value along each spatial axis of the filter.
            group: number of groups input channels and output channels are divided into.
                Default: 1.
            kernel_shape: The shape of the convolution kernel.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.
            strides: Stride along each spatial axis.

        Returns:
            Y: Output data tensor that contains the result of the convolution.
        """
        return self._call('Conv', (X, W, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def ConvInteger(self, x: TensorLike, w: TensorLike, x_zero_point: TensorLike | None = None, w_zero_point: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The integer convolution operator consumes an input tensor, its zero-point, a filter, and
        its zero-point, and computes the output.

        Since opset 10.

        Args:
            x: Input data tensor from previous layer; has size (N x C x H x W), where N is the
                batch size, C is the number of channels, and H and W are the height and width.
            w: The weight tensor that will be used in the convolutions; has size (M x C/group x
                kH x kW), where C is the number of channels, and kH and kW are the height and
                width of the kernel, and M is the number of feature maps.
            x_zero_point: Zero point tensor for input 'x'.
            w_zero_point: Zero point tensor for input 'w'.
            auto_pad: auto_pad must be either NOTSET, SAME_UPPER, SAME_LOWER or VALID. Default:
                'NOTSET'.
            dilations: dilation value along each spatial axis of the filter.
            group: number of groups input channels and output channels are divided into.
                Default: 1.
            kernel_shape: The shape of the convolution kernel.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.The value represent the number of pixels added
                to the beginning and end part of the corresponding axis.`pads` format should be
                as follow [x1_begin, ...
            strides: Stride along each spatial axis.

        Returns:
            y: Output data tensor that contains the result of the convolution.
        """
        return self._call('ConvInteger', (x, w, x_zero_point, w_zero_point,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def ConvTranspose(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, output_padding: Sequence[int] | None = None, output_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The convolution transpose operator consumes an input tensor and a filter, and computes
        the output.

        Since opset 1.

        Args:
            X: Input data tensor from previous layer; has size (N x C x H x W), where N is the
                batch size, C is the number of channels, and H and W are the height and width.
            W: The weight tensor that will be used in the convolutions; has size (C x M/group x
                kH x kW), where C is the number of channels, and kH and kW are the height and
                width of the kernel, and M is the number of feature maps.
            B: Optional 1D bias to be added to the convolution, has size of M.
            auto_pad: auto_pad must be either NOTSET, SAME_UPPER, SAME_LOWER or VALID. Default:
                'NOTSET'.
            dilations: dilation value along each spatial axis of the filter.
            group: number of groups input channels and output channels are divided into.
                Default: 1.
            kernel_shape: The shape of the convolution kernel.
            output_padding: Additional elements added to the side with higher coordinate indices
                in the output.
            output_shape: The shape of the output can be explicitly set which will cause pads
                values to be auto generated.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.
            strides: Stride along each spatial axis.

        Returns:
            Y: Output data tensor that contains the result of the convolution.
        """
        return self._call('ConvTranspose', (X, W, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'output_padding': output_padding, 'output_shape': output_shape, 'pads': pads, 'strides': strides}, name)

    def Cos(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the cosine of the given input tensor, element-wise.

        Since opset 7.

        Args:
            input: Input tensor.

        Returns:
            output: The cosine of the input tensor computed element-wise.
        """
        return self._call('Cos', (input,), None, name)

    def Cosh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic cosine of the given input tensor element-wise.

        Since opset 9.

        Args:
            input: Input tensor.

        Returns:
            output: The hyperbolic cosine values of the input tensor computed element-wise.
        """
        return self._call('Cosh', (input,), None, name)

    def CumProd(self, x: TensorLike, axis: TensorLike, *, exclusive: int | None = None, reverse: int | None = None, name: str = "") -> TensorHolder:
        """Performs cumulative product of the input elements along the given axis.

        Since opset 26.

        Args:
            x: An input tensor that is to be processed.
            axis: A 0-D tensor.
            exclusive: If set to 1 will return exclusive product in which the top element is not
                included. Default: 0.
            reverse: If set to 1 will perform the products in reverse direction. Default: 0.

        Returns:
            y: Output tensor of the same type as 'x' with cumulative products of the x's
                elements.
        """
        return self._call('CumProd', (x, axis,), {'exclusive': exclusive, 'reverse': reverse}, name)

    def CumSum(self, x: TensorLike, axis: TensorLike, *, exclusive: int | None = None, reverse: int | None = None, name: str = "") -> TensorHolder:
        """Performs cumulative sum of the input elements along the given axis.

        Since opset 11.

        Args:
            x: An input tensor that is to be processed.
            axis: A 0-D tensor.
            exclusive: If set to 1 will return exclusive sum in which the top element is not
                included. Default: 0.
            reverse: If set to 1 will perform the sums in reverse direction. Default: 0.

        Returns:
            y: Output tensor of the same type as 'x' with cumulative sums of the x's elements.
        """
        return self._call('CumSum', (x, axis,), {'exclusive': exclusive, 'reverse': reverse}, name)

    def DFT(self, input: TensorLike, dft_length: TensorLike | None = None, axis: TensorLike | None = None, *, inverse: int | None = None, onesided: int | None = None, name: str = "") -> TensorHolder:
        """Computes the discrete Fourier Transform (DFT) of the input.

        Since opset 17.

        Args:
            input: For real input, the following shape is expected:
                `[signal_dim0][signal_dim1][signal_dim2]...[signal_dimN][1]`.
            dft_length: The length of the signal as a scalar.
            axis: The axis as a scalar on which to perform the DFT.
            inverse: Whether to perform the inverse discrete Fourier Transform. Default: 0.
            onesided: If `onesided` is `1`, only values for `k` in `[0, 1, 2, ...,
                floor(n_fft/2) + 1]` are used or returned because the real-to-complex Fourier
                transform satisfies the conjugate symmetry, i.e., `X[m, k] = X[m, n_fft-k]*`,
                where `m` denotes \"all other dimensions\" DFT was not applied on. Default: 0.

        Returns:
            output: The Fourier Transform of the input vector.
        """
        return self._call('DFT', (input, dft_length, axis,), {'inverse': inverse, 'onesided': onesided}, name)

    def DeformConv(self, X: TensorLike, W: TensorLike, offset: TensorLike, B: TensorLike | None = None, mask: TensorLike | None = None, *, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, offset_group: int | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Performs deformable convolution as described in https://arxiv.org/abs/1703.06211 and
        https://arxiv.org/abs/1811.11168.

        Since opset 19.

        Args:
            X: Input data tensor.
            W: Weight tensor that will be used in the convolutions.
            offset: Offset tensor denoting the offset for the sampling locations in the
                convolution kernel.
            B: Optional 1D bias of length oC to be added to the convolution.
            mask: The mask tensor to be applied to each position in the convolution kernel.
            dilations: Dilation value along each spatial axis of the kernel.
            group: Number of groups the input and output channels, C and oC, are divided into.
                Default: 1.
            kernel_shape: Shape of the convolution kernel.
            offset_group: Number of groups of offset. Default: 1.
            pads: Padding for the beginning and end along each spatial axis.
            strides: Stride along each spatial axis.

        Returns:
            Y: Output data tensor that contains the result of convolution.
        """
        return self._call('DeformConv', (X, W, offset, B, mask,), {'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'offset_group': offset_group, 'pads': pads, 'strides': strides}, name)

    def DepthToSpace(self, input: TensorLike, *, blocksize: int, mode: str | None = None, name: str = "") -> TensorHolder:
        """DepthToSpace rearranges (permutes) data from depth into blocks of spatial data.

        Since opset 1.

        Args:
            input: Input tensor of [N,C,H,W], where N is the batch axis, C is the channel or
                depth, H is the height and W is the width.
            blocksize: Blocks of [blocksize, blocksize] are moved.
            mode: DCR (default) for depth-column-row order re-arrangement. Default: 'DCR'.

        Returns:
            output: Output tensor of [N, C/(blocksize * blocksize), H * blocksize, W *
                blocksize].
        """
        return self._call('DepthToSpace', (input,), {'blocksize': blocksize, 'mode': mode}, name)

    def DequantizeLinear(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike | None = None, *, axis: int | None = None, block_size: int | None = None, output_dtype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """The linear dequantization operator.

        Since opset 10.

        Args:
            x: N-D quantized input tensor to be de-quantized.
            x_scale: Scale for input `x`.
            x_zero_point: Zero point for input `x`.
            axis: (Optional) The axis of the dequantizing dimension of the input tensor.
                Default: 1.
            block_size: (Optional) The size of the quantization block (number of times every
                scale is replicated). Default: 0.
            output_dtype: (Optional) The output data type. Default: 0.

        Returns:
            y: N-D full precision output tensor.
        """
        return self._call('DequantizeLinear', (x, x_scale, x_zero_point,), {'axis': axis, 'block_size': block_size, 'output_dtype': output_dtype}, name)

    def DequantizePacked(self, x: TensorLike, *, format: str, output_dtype: DTypeLike | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """Dequantizes the packed payload of one quantized tensor.

        Since opset 29.

        Args:
            x: Consecutive quantization blocks with little-endian fields.
            format: ONNX-defined, case-sensitive fixed quantization format identifier.
            output_dtype: ONNX TensorProto data type of the output: FLOAT, FLOAT16, BFLOAT16, or
                DOUBLE. Default: 1.
            shape: Logical output dimensions in ONNX order; rank at least one.

        Returns:
            y: Dequantized tensor with the specified shape and output_dtype.
        """
        return self._call('DequantizePacked', (x,), {'format': format, 'output_dtype': output_dtype, 'shape': shape}, name)

    def Det(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Det calculates determinant of a square matrix or batches of square matrices.

        Since opset 11.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Det', (X,), None, name)

    def Div(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary division (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First operand.
            B: Second operand.

        Returns:
            C: Result, has same element type as two inputs.
        """
        return self._call('Div', (A, B,), None, name)

    @overload
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int) -> DropoutOutputs: ...
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | DropoutOutputs:
        """Dropout takes an input floating-point tensor, an optional input ratio (floating-point
        scalar) and an optional input training_mode (boolean scalar).

        Since opset 1.

        Args:
            data: The input data as Tensor.
            ratio: The ratio of random dropout, with value in [0, 1).
            training_mode: If set to true then it indicates dropout is being used for training.
            seed: (Optional) Seed to the random generator, if not specified we will auto
                generate one.

        Returns:
            output: The output.
            mask (on request): The output mask.
        """
        return self._call('Dropout', (data, ratio, training_mode,), {'seed': seed}, name, 1 if outputs is None else outputs, None if outputs is None else DropoutOutputs)

    def DynamicQuantizeLinear(self, x: TensorLike, *, name: str = "") -> DynamicQuantizeLinearOutputs:
        """A Function to fuse calculation for Scale, Zero Point and FP32->8Bit conversion of FP32
        Input data.

        Since opset 11.

        Args:
            x: Input tensor.

        Returns:
            y: Quantized output tensor.
            y_scale: Output scale.
            y_zero_point: Output zero point.
        """
        return self._call('DynamicQuantizeLinear', (x,), None, name, 3, DynamicQuantizeLinearOutputs)

    def Einsum(self, *Inputs: TensorLike, equation: str, name: str = "") -> TensorHolder:
        """An einsum of the form `term1, term2 -> output-term` produces an output tensor using the
        following equation.

        Since opset 12.

        Args:
            Inputs: Operands.
            equation: Einsum expression string.

        Returns:
            Output: Output tensor.
        """
        return self._call('Einsum', (*Inputs,), {'equation': equation}, name)

    def Elu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """Elu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        function `f(x) = alpha * (exp(x) - 1.) for x < 0`, `f(x) = x for x >= 0`., is applied to
        the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.
            alpha: Coefficient of ELU. Default: 1.

        Returns:
            Y: Output tensor.
        """
        return self._call('Elu', (X,), {'alpha': alpha}, name)

    def Equal(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `equal` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('Equal', (A, B,), None, name)

    def Erf(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Computes the error function of the given input tensor element-wise.

        Since opset 9.

        Args:
            input: Input tensor.

        Returns:
            output: The error function of the input tensor computed element-wise.
        """
        return self._call('Erf', (input,), None, name)

    def Exp(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the exponential of the given input tensor, element-wise.

        Since opset 1.

        Args:
            input: Input tensor.

        Returns:
            output: The exponential of the input tensor computed element-wise.
        """
        return self._call('Exp', (input,), None, name)

    def Expand(self, input: TensorLike, shape: TensorLike, *, name: str = "") -> TensorHolder:
        """Broadcast the input tensor following the given shape and the broadcast rule.

        Since opset 8.

        Args:
            input: Input tensor.
            shape: A 1-D tensor indicates the shape you want to expand to, following the
                broadcast rule.

        Returns:
            output: Output tensor.
        """
        return self._call('Expand', (input, shape,), None, name)

    def Expm1(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Computes `exp(x) - 1` element-wise, where `exp` is the exponential to base `e`.

        Since opset 29.

        Args:
            input: Input tensor.

        Returns:
            output: The exponential of the input minus one, computed element-wise.
        """
        return self._call('Expm1', (input,), None, name)

    def EyeLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, k: int | None = None, name: str = "") -> TensorHolder:
        """Generate a 2D tensor (matrix) with ones on the diagonal and zeros everywhere else.

        Since opset 9.

        Args:
            input: 2D input tensor to copy shape, and optionally, type information from.
            dtype: (Optional) The data type for the elements of the output tensor.
            k: (Optional) Index of the diagonal to be populated with ones. Default: 0.

        Returns:
            output: Output tensor, same shape as input tensor T1.
        """
        return self._call('EyeLike', (input,), {'dtype': dtype, 'k': k}, name)

    def Flatten(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Flattens the input tensor into a 2D matrix.

        Since opset 1.

        Args:
            input: A tensor of rank >= axis.
            axis: Indicate up to which input dimensions (exclusive) should be flattened to the
                outer dimension of the output. Default: 1.

        Returns:
            output: A 2D tensor with the contents of the input tensor, with input dimensions up
                to axis flattened to the outer dimension of the output and remaining input
                dimensions flattened into the inner dimension of the output.
        """
        return self._call('Flatten', (input,), {'axis': axis}, name)

    def Floor(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Floor takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        the floor is, y = floor(x), is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Floor', (X,), None, name)

    @overload
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "", outputs: int) -> GRUOutputs: ...
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | GRUOutputs:
        """Computes an one-layer GRU. This operator is usually supported via some custom
        implementation such as CuDNN.

        Since opset 1.

        Args:
            X: The input sequences packed (and potentially padded) into one 3-D tensor with the
                shape of `[seq_length, batch_size, input_size]`.
            W: The weight tensor for the gates.
            R: The recurrence weight tensor.
            B: The bias tensor for the gates.
            sequence_lens: Optional tensor specifying lengths of the sequences in a batch.
            initial_h: Optional initial value of the hidden.
            activation_alpha: Optional scaling values used by some activation functions.
            activation_beta: Optional scaling values used by some activation functions.
            activations: A list of 2 (or 4 if bidirectional) activation functions for update,
                reset, and hidden gates.
            clip: Cell clip threshold.
            direction: Specify if the RNN is forward, reverse, or bidirectional. Default:
                'forward'.
            hidden_size: Number of neurons in the hidden layer.
            layout: The shape format of inputs X, initial_h and outputs Y, Y_h. Default: 0.
            linear_before_reset: When computing the output of the hidden gate, apply the linear
                transformation before multiplying by the output of the reset gate. Default: 0.

        Returns:
            Y (on request): A tensor that concats all the intermediate output values of the
                hidden.
            Y_h (on request): The last output value of the hidden.
        """
        return self._call('GRU', (X, W, R, B, sequence_lens, initial_h,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'layout': layout, 'linear_before_reset': linear_before_reset}, name, 1 if outputs is None else outputs, None if outputs is None else GRUOutputs)

    def Gather(self, data: TensorLike, indices: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Given `data` tensor of rank r >= 1, and `indices` tensor of rank q, gather entries of
        the axis dimension of `data` (by default outer-most one as axis=0) indexed by `indices`,
        and concatenates them in an output tensor of rank q + (r - 1).

        Since opset 1.

        Args:
            data: Tensor of rank r >= 1.
            indices: Tensor of int32/int64 indices, of any rank q.
            axis: Which axis to gather on. Default: 0.

        Returns:
            output: Tensor of rank q + (r - 1).
        """
        return self._call('Gather', (data, indices,), {'axis': axis}, name)

    def GatherElements(self, data: TensorLike, indices: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """GatherElements takes two inputs `data` and `indices` of the same rank r >= 1 and an
        optional attribute `axis` that identifies an axis of `data` (by default, the outer-most
        axis, that is axis 0).

        Since opset 11.

        Args:
            data: Tensor of rank r >= 1.
            indices: Tensor of int32/int64 indices, with the same rank r as the input.
            axis: Which axis to gather on. Default: 0.

        Returns:
            output: Tensor of the same shape as indices.
        """
        return self._call('GatherElements', (data, indices,), {'axis': axis}, name)

    def GatherND(self, data: TensorLike, indices: TensorLike, *, batch_dims: int | None = None, name: str = "") -> TensorHolder:
        """Given `data` tensor of rank `r` >= 1, `indices` tensor of rank `q` >= 1, and
        `batch_dims` integer `b`, this operator gathers slices of `data` into an output tensor
        of rank `q + r - indices_shape[-1] - 1 - b`.

        Since opset 11.

        Args:
            data: Tensor of rank r >= 1.
            indices: Tensor of rank q >= 1.
            batch_dims: The number of leading batch dimensions shared by data and indices.
                Default: 0.

        Returns:
            output: Tensor of rank q + r - indices_shape[-1] - 1 - batch_dims.
        """
        return self._call('GatherND', (data, indices,), {'batch_dims': batch_dims}, name)

    def GeGLU(self, A: TensorLike, B: TensorLike, *, approximate: str | None = None, name: str = "") -> TensorHolder:
        """GeGLU is a gated activation that takes two inputs, a gate `A` and a linear (value) input
        `B`, and produces one output `Y`.

        Since opset 29.

        Args:
            A: Gate input tensor.
            B: Linear (value) input tensor.
            approximate: Gelu approximation algorithm used for the gate: `\"none\"` (default) or
                `\"tanh\"`. Default: 'none'.

        Returns:
            Y: Output tensor.
        """
        return self._call('GeGLU', (A, B,), {'approximate': approximate}, name)

    def Gelu(self, X: TensorLike, *, approximate: str | None = None, name: str = "") -> TensorHolder:
        """Gelu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        gaussian error linear units function, $y = 0.5 * x * (1 + erf(x/sqrt(2)))$ is applied to
        the tensor elementwise.

        Since opset 20.

        Args:
            X: Input tensor.
            approximate: Gelu approximation algorithm: `\"tanh\"`, `\"none\"`(default).`\"none\"`: do
                not use approximation.`\"tanh\"`: use tanh approximation. Default: 'none'.

        Returns:
            Y: Output tensor.
        """
        return self._call('Gelu', (X,), {'approximate': approximate}, name)

    def Gemm(self, A: TensorLike, B: TensorLike, C: TensorLike | None = None, *, alpha: float | None = None, beta: float | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """Generalized matrix multiplication: `Y = alpha * A' * B' + beta * C`.

        Since opset 1.

        Args:
            A: Input tensor A.
            B: Input tensor B.
            C: Optional input tensor C.
            alpha: Scalar multiplier for the product of input tensors A * B. Default: 1.
            beta: Scalar multiplier for input tensor C. Default: 1.
            transA: Whether to swap the last two axes of A. Default: 0.
            transB: Whether B should be transposed. Default: 0.

        Returns:
            Y: Output tensor of shape (..., N).
        """
        return self._call('Gemm', (A, B, C,), {'alpha': alpha, 'beta': beta, 'transA': transA, 'transB': transB}, name)

    def GlobalAveragePool(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """GlobalAveragePool consumes an input tensor X and applies average pooling across the
        values in the same channel.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.

        Returns:
            Y: Output data tensor from pooling across the input tensor.
        """
        return self._call('GlobalAveragePool', (X,), None, name)

    def GlobalLpPool(self, X: TensorLike, *, p: int | None = None, name: str = "") -> TensorHolder:
        """GlobalLpPool consumes an input tensor X and applies lp pool pooling across the values in
        the same channel.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.
            p: p value of the Lp norm used to pool over the input data. Default: 2.

        Returns:
            Y: Output data tensor from pooling across the input tensor.
        """
        return self._call('GlobalLpPool', (X,), {'p': p}, name)

    def GlobalMaxPool(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """GlobalMaxPool consumes an input tensor X and applies max pooling across the values in
        the same channel.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.

        Returns:
            Y: Output data tensor from pooling across the input tensor.
        """
        return self._call('GlobalMaxPool', (X,), None, name)

    def Greater(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `greater` logical operation elementwise
        on the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('Greater', (A, B,), None, name)

    def GreaterOrEqual(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `greater_equal` logical operation
        elementwise on the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 12.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('GreaterOrEqual', (A, B,), None, name)

    def GridSample(self, X: TensorLike, grid: TensorLike, *, align_corners: int | None = None, mode: str | None = None, padding_mode: str | None = None, name: str = "") -> TensorHolder:
        """Given an input `X` and a flow-field `grid`, computes the output `Y` using `X` values and
        pixel locations from the `grid`.

        Since opset 16.

        Args:
            X: Input tensor of rank r+2 that has shape (N, C, D1, D2, ..., Dr), where N is the
                batch size, C is the number of channels, D1, D2, ..., Dr are the spatial
                dimensions.
            grid: Input offset of shape (N, D1_out, D2_out, ..., Dr_out, r), where D1_out,
                D2_out, ..., Dr_out are the spatial dimensions of the grid and output, and r is
                the number of spatial dimensions.
            align_corners: If align_corners=1, the extrema (-1 and 1) are considered as
                referring to the center points of the input's corner pixels (voxels, etc.).
                Default: 0.
            mode: Three interpolation modes: linear (default), nearest and cubic. Default:
                'linear'.
            padding_mode: Support padding modes for outside grid values: `zeros`(default),
                `border`, `reflection`. Default: 'zeros'.

        Returns:
            Y: Output tensor of rank r+2 that has shape (N, C, D1_out, D2_out, ..., Dr_out) of
                the sampled values.
        """
        return self._call('GridSample', (X, grid,), {'align_corners': align_corners, 'mode': mode, 'padding_mode': padding_mode}, name)

    def GroupNormalization(self, X: TensorLike, scale: TensorLike, bias: TensorLike, *, epsilon: float | None = None, num_groups: int, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """A GroupNormalization function. Carries out group normalization as described in the paper
        https://arxiv.org/abs/1803.08494.

        Since opset 21.

        Args:
            X: Input data tensor.
            scale: Scale tensor of shape `(C)`.
            bias: Bias tensor of shape `(C)`.
            epsilon: The epsilon value to use to avoid division by zero. Default: 1e-05.
            num_groups: The number of groups of channels.
            stash_type: The floating-point precision used in stage one of the computation.
                Default: 1.

        Returns:
            Y: The output tensor of the same shape as `X`.
        """
        return self._call('GroupNormalization', (X, scale, bias,), {'epsilon': epsilon, 'num_groups': num_groups, 'stash_type': stash_type}, name)

    def GroupedMatMul(self, input: TensorLike, weights: TensorLike, group_indices: TensorLike, bias: TensorLike | None = None, *, transB: int | None = None, name: str = "") -> TensorHolder:
        """GroupedMatMul multiplies each row of a token matrix by one or more selected group
        (expert) weight matrices.

        Since opset 29.

        Args:
            input: Token matrix with shape [M, K].
            weights: Stack of G group weight matrices with shape [G, K, N] if transB is zero, or
                [G, N, K] if transB is non-zero.
            group_indices: Group index for each token and selection, with shape [M, S].
            bias: Optional per-group bias with shape [G, N].
            transB: Whether to transpose the last two axes of weights before multiplication.
                Default: 0.

        Returns:
            output: Per-group matrix multiplication results with shape [M, S, N].
        """
        return self._call('GroupedMatMul', (input, weights, group_indices, bias,), {'transB': transB}, name)

    def HammingWindow(self, size: TensorLike, *, alpha: float | None = None, beta: float | None = None, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """Generates a one-dimensional Hamming window of length `N`, where `N` is the positive
        integer specified by the scalar input `size`.

        Since opset 17.

        Args:
            size: A scalar value indicating the length of the window.
            alpha: The constant coefficient `alpha` of the window. Default: 0.54.
            beta: The cosine coefficient `beta` of the window. Default: 0.46.
            output_datatype: The data type of the output tensor. Default: 1.
            periodic: If 1, returns a periodic window of length size, equivalent to the first
                size elements of a symmetric window of length size + 1. Default: 1.

        Returns:
            output: A Hamming window with length: size.
        """
        return self._call('HammingWindow', (size,), {'alpha': alpha, 'beta': beta, 'output_datatype': output_datatype, 'periodic': periodic}, name)

    def HannWindow(self, size: TensorLike, *, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """Generates a Hann window as described in the paper
        https://ieeexplore.ieee.org/document/1455106.

        Since opset 17.

        Args:
            size: A scalar value indicating the length of the window.
            output_datatype: The data type of the output tensor. Default: 1.
            periodic: If 1, returns a periodic window of length size, equivalent to the first
                size elements of a symmetric window of length size + 1. Default: 1.

        Returns:
            output: A Hann window with length: size.
        """
        return self._call('HannWindow', (size,), {'output_datatype': output_datatype, 'periodic': periodic}, name)

    def HardSigmoid(self, X: TensorLike, *, alpha: float | None = None, beta: float | None = None, name: str = "") -> TensorHolder:
        """HardSigmoid takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the HardSigmoid function, y = max(0, min(1, alpha * x + beta)), is applied to the
        tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.
            alpha: Value of alpha. Default: 0.2.
            beta: Value of beta. Default: 0.5.

        Returns:
            Y: Output tensor.
        """
        return self._call('HardSigmoid', (X,), {'alpha': alpha, 'beta': beta}, name)

    def HardSwish(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """HardSwish takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the HardSwish function, y = x * max(0, min(1, alpha * x + beta)) = x *
        HardSigmoid<alpha, beta>(x), where alpha = 1/6 and beta = 0.5, is applied to the tensor
        elementwise.

        Since opset 14.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('HardSwish', (X,), None, name)

    def Hardmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The operator computes the hardmax values for the given input.

        Since opset 1.

        Args:
            input: The input tensor of rank >= axis.
            axis: Describes the dimension Hardmax will be performed on. Default: -1.

        Returns:
            output: The output values with the same shape as the input tensor.
        """
        return self._call('Hardmax', (input,), {'axis': axis}, name)

    def Identity(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Identity operator.

        Since opset 1.

        Args:
            input: Input tensor.

        Returns:
            output: Tensor to copy input into.
        """
        return self._call('Identity', (input,), None, name)

    def If(self, cond: TensorLike, *, else_branch: GraphAttribute, then_branch: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """If conditional.

        Since opset 1.

        Args:
            cond: Condition for the if.
            else_branch: Graph to run if condition is false.
            then_branch: Graph to run if condition is true.

        Returns:
            outputs: Values that are live-out to the enclosing scope.
        """
        return self._call('If', (cond,), {'else_branch': else_branch, 'then_branch': then_branch}, name, outputs, Outputs)

    def ImageDecoder(self, encoded_stream: TensorLike, *, pixel_format: str | None = None, name: str = "") -> TensorHolder:
        """Loads and decodes and image from a file.

        Since opset 20.

        Args:
            encoded_stream: Encoded stream.
            pixel_format: Pixel format. Default: 'RGB'.

        Returns:
            image: Decoded image.
        """
        return self._call('ImageDecoder', (encoded_stream,), {'pixel_format': pixel_format}, name)

    def InstanceNormalization(self, input: TensorLike, scale: TensorLike, B: TensorLike, *, epsilon: float | None = None, name: str = "") -> TensorHolder:
        """Carries out instance normalization as described in the paper
        https://arxiv.org/abs/1607.08022.

        Since opset 1.

        Args:
            input: Input data tensor from the previous operator; dimensions for image case are
                (N x C x H x W), where N is the batch size, C is the number of channels, and H
                and W are the height and the width of the data.
            scale: The input 1-dimensional scale tensor of size C.
            B: The input 1-dimensional bias tensor of size C.
            epsilon: The epsilon value to use to avoid division by zero. Default: 1e-05.

        Returns:
            output: The output tensor of the same shape as input.
        """
        return self._call('InstanceNormalization', (input, scale, B,), {'epsilon': epsilon}, name)

    def IsInf(self, X: TensorLike, *, detect_negative: int | None = None, detect_positive: int | None = None, name: str = "") -> TensorHolder:
        """Map infinity to true and other values to false.

        Since opset 10.

        Args:
            X: input.
            detect_negative: (Optional) Whether map negative infinity to true. Default: 1.
            detect_positive: (Optional) Whether map positive infinity to true. Default: 1.

        Returns:
            Y: output.
        """
        return self._call('IsInf', (X,), {'detect_negative': detect_negative, 'detect_positive': detect_positive}, name)

    def IsNaN(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns which elements of the input are NaN.

        Since opset 9.

        Args:
            X: input.

        Returns:
            Y: output.
        """
        return self._call('IsNaN', (X,), None, name)

    def LRN(self, X: TensorLike, *, alpha: float | None = None, beta: float | None = None, bias: float | None = None, size: int, name: str = "") -> TensorHolder:
        """Local Response Normalization proposed in the AlexNet paper.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.
            alpha: Scaling parameter. Default: 0.0001.
            beta: The exponent. Default: 0.75.
            bias: Default: 1.
            size: The number of channels to sum over.

        Returns:
            Y: Output tensor, which has the shape and type as input tensor.
        """
        return self._call('LRN', (X,), {'alpha': alpha, 'beta': beta, 'bias': bias, 'size': size}, name)

    @overload
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "", outputs: int) -> LSTMOutputs: ...
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | LSTMOutputs:
        """Computes an one-layer LSTM. This operator is usually supported via some custom
        implementation such as CuDNN.

        Since opset 1.

        Args:
            X: The input sequences packed (and potentially padded) into one 3-D tensor with the
                shape of `[seq_length, batch_size, input_size]`.
            W: The weight tensor for the gates.
            R: The recurrence weight tensor.
            B: The bias tensor for input gate.
            sequence_lens: Optional tensor specifying lengths of the sequences in a batch.
            initial_h: Optional initial value of the hidden.
            initial_c: Optional initial value of the cell.
            P: The weight tensor for peepholes.
            activation_alpha: Optional scaling values used by some activation functions.
            activation_beta: Optional scaling values used by some activation functions.
            activations: A list of 3 (or 6 if bidirectional) activation functions for input,
                output, forget, cell, and hidden.
            clip: Cell clip threshold.
            direction: Specify if the RNN is forward, reverse, or bidirectional. Default:
                'forward'.
            hidden_size: Number of neurons in the hidden layer.
            input_forget: Couple the input and forget gates if 1. Default: 0.
            layout: The shape format of inputs X, initial_h, initial_c and outputs Y, Y_h, Y_c.
                Default: 0.

        Returns:
            Y (on request): A tensor that concats all the intermediate output values of the
                hidden.
            Y_h (on request): The last output value of the hidden.
            Y_c (on request): The last output value of the cell.
        """
        return self._call('LSTM', (X, W, R, B, sequence_lens, initial_h, initial_c, P,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'input_forget': input_forget, 'layout': layout}, name, 1 if outputs is None else outputs, None if outputs is None else LSTMOutputs)

    @overload
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "", outputs: int) -> LayerNormalizationOutputs: ...
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | LayerNormalizationOutputs:
        """This is layer normalization defined in ONNX as function.

        Since opset 17.

        Args:
            X: Tensor to be normalized.
            Scale: Scale tensor.
            B: Bias tensor.
            axis: The first normalization dimension. Default: -1.
            epsilon: The epsilon value to use to avoid division by zero. Default: 1e-05.
            stash_type: Type of Mean and InvStdDev. Default: 1.

        Returns:
            Y: Normalized tensor.
            Mean (on request): Saved mean used during training to speed up gradient computation.
            InvStdDev (on request): Saved inverse standard deviation used during training to
                speed up gradient computation.
        """
        return self._call('LayerNormalization', (X, Scale, B,), {'axis': axis, 'epsilon': epsilon, 'stash_type': stash_type}, name, 1 if outputs is None else outputs, None if outputs is None else LayerNormalizationOutputs)

    def LeakyRelu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """LeakyRelu takes input data (Tensor<T>) and an argument alpha, and produces one output
        data (Tensor<T>) where the function `f(x) = alpha * x for x < 0`, `f(x) = x for x >= 0`,
        is applied to the data tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.
            alpha: Coefficient of leakage. Default: 0.01.

        Returns:
            Y: Output tensor.
        """
        return self._call('LeakyRelu', (X,), {'alpha': alpha}, name)

    def Less(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `less` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('Less', (A, B,), None, name)

    def LessOrEqual(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `less_equal` logical operation
        elementwise on the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 12.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('LessOrEqual', (A, B,), None, name)

    def LinearAttention(self, query: TensorLike, key: TensorLike, value: TensorLike, past_state: TensorLike | None = None, decay: TensorLike | None = None, beta: TensorLike | None = None, *, chunk_size: int | None = None, kv_num_heads: int, q_num_heads: int, scale: float | None = None, update_rule: str | None = None, v_num_heads: int | None = None, name: str = "", outputs: int = 2) -> LinearAttentionOutputs:
        """Unified recurrent linear attention for prefill and autoregressive decoding.

        Since opset 27.

        Args:
            query: Query vectors with 3D packed shape (B, T, H_q * d_k).
            key: Key vectors with 3D packed shape (B, T, H_kv * d_k).
            value: Value vectors with 3D packed shape (B, T, H_v * d_v), where H_v is
                kv_num_heads unless a positive v_num_heads is specified.
            past_state: Recurrent state from previous step with shape (B, H_v, d_k, d_v).
            decay: Exponential decay gate in log-space, with shape (B, T, H_v * d_k) or (B, T,
                H_v).
            beta: Update rate with shape (B, T, H_v) or (B, T, 1).
            chunk_size: Implementation hint for processing sequence chunks. Default: 64.
            kv_num_heads: Number of compact key heads.
            q_num_heads: Number of query heads.
            scale: Output scaling factor. Default: 0.
            update_rule: The update rule for the linear attention recurrence. Default:
                'gated_delta'.
            v_num_heads: Value/state head count. Default: 0.

        Returns:
            output: Attention output with 3D packed shape (B, T, H_o * d_v), where H_o is
                q_num_heads unless a positive v_num_heads is specified.
            present_state: Updated recurrent state with shape (B, H_v, d_k, d_v).
            states (on request): Optional recurrent state trajectory with shape (B, T, H_v, d_k,
                d_v), in the same type as present_state.
        """
        return self._call('LinearAttention', (query, key, value, past_state, decay, beta,), {'chunk_size': chunk_size, 'kv_num_heads': kv_num_heads, 'q_num_heads': q_num_heads, 'scale': scale, 'update_rule': update_rule, 'v_num_heads': v_num_heads}, name, outputs, LinearAttentionOutputs)

    def Log(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the natural log of the given input tensor, element-wise.

        Since opset 1.

        Args:
            input: Input tensor.

        Returns:
            output: The natural log of the input tensor computed element-wise.
        """
        return self._call('Log', (input,), None, name)

    def Log1p(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Computes `y = ln(1 + x)` element-wise, where `ln` is the natural logarithm.

        Since opset 29.

        Args:
            input: Input tensor.

        Returns:
            output: The natural logarithm of one plus the input, computed element-wise.
        """
        return self._call('Log1p', (input,), None, name)

    def LogCumSumExp(self, X: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Computes the inclusive, forward cumulative log-sum-exp of `X` along `axis`.

        Since opset 29.

        Args:
            X: Floating-point input tensor of rank at least one.
            axis: Axis along which to compute inclusive prefixes, defaulting to 0. Default: 0.

        Returns:
            Y: Tensor with the same shape and element type as X, containing inclusive cumulative
                log-sum-exp values.
        """
        return self._call('LogCumSumExp', (X,), {'axis': axis}, name)

    def LogSoftmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The operator computes the log of softmax values for the given input.

        Since opset 1.

        Args:
            input: The input tensor of rank >= axis.
            axis: Describes the dimension LogSoftmax will be performed on. Default: -1.

        Returns:
            output: The output values with the same shape as the input tensor.
        """
        return self._call('LogSoftmax', (input,), {'axis': axis}, name)

    def Loop(self, M: TensorLike | None, cond: TensorLike | None, *v_initial: TensorLike, body: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Generic Looping construct. This loop has multiple termination conditions.

        Since opset 1.

        Args:
            M: A maximum trip-count for the loop specified at runtime.
            cond: A boolean termination condition.
            v_initial: The initial values of any loop-carried dependencies (values that change
                across loop iterations).
            body: The graph run each iteration.

        Returns:
            v_final_and_scan_outputs: Final N loop carried dependency values then K
                scan_outputs.
        """
        return self._call('Loop', (M, cond, *v_initial,), {'body': body}, name, outputs, Outputs)

    def LpNormalization(self, input: TensorLike, *, axis: int | None = None, p: int | None = None, name: str = "") -> TensorHolder:
        """Given a matrix, apply Lp-normalization along the provided axis.

        Since opset 1.

        Args:
            input: Input matrix.
            axis: The axis on which to apply normalization, -1 mean last axis. Default: -1.
            p: The order of the normalization, only 1 or 2 are supported. Default: 2.

        Returns:
            output: Matrix after normalization.
        """
        return self._call('LpNormalization', (input,), {'axis': axis, 'p': p}, name)

    def LpPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], p: int | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """LpPool consumes an input tensor X and applies Lp pooling across the tensor according to
        kernel sizes, stride sizes, and pad lengths.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.
            auto_pad: auto_pad must be either NOTSET, SAME_UPPER, SAME_LOWER or VALID. Default:
                'NOTSET'.
            ceil_mode: Whether to use ceil or floor (default) to compute the output shape.
                Default: 0.
            dilations: dilation value along each spatial axis of the filter.
            kernel_shape: The size of the kernel along each axis.
            p: p value of the Lp norm used to pool over the input data. Default: 2.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.
            strides: Stride along each spatial axis.

        Returns:
            Y: Output data tensor from Lp pooling across the input tensor.
        """
        return self._call('LpPool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'dilations': dilations, 'kernel_shape': kernel_shape, 'p': p, 'pads': pads, 'strides': strides}, name)

    def MatMul(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Matrix product that behaves like numpy.matmul.

        Since opset 1.

        Args:
            A: N-dimensional matrix A.
            B: N-dimensional matrix B.

        Returns:
            Y: Matrix multiply results from A * B.
        """
        return self._call('MatMul', (A, B,), None, name)

    def MatMulInteger(self, A: TensorLike, B: TensorLike, a_zero_point: TensorLike | None = None, b_zero_point: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Matrix product that behaves like numpy.matmul.

        Since opset 10.

        Args:
            A: N-dimensional matrix A.
            B: N-dimensional matrix B.
            a_zero_point: Zero point tensor for input 'A'.
            b_zero_point: Zero point tensor for input 'B'.

        Returns:
            Y: Matrix multiply results from A * B.
        """
        return self._call('MatMulInteger', (A, B, a_zero_point, b_zero_point,), None, name)

    def Max(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise max of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            data_0: List of tensors for max.

        Returns:
            max: Output tensor.
        """
        return self._call('Max', (*data_0,), None, name)

    @overload
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "", outputs: int) -> MaxPoolOutputs: ...
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MaxPoolOutputs:
        """MaxPool consumes an input tensor X and applies max pooling across the tensor according
        to kernel sizes, stride sizes, and pad lengths.

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.
            auto_pad: auto_pad must be either NOTSET, SAME_UPPER, SAME_LOWER or VALID. Default:
                'NOTSET'.
            ceil_mode: Whether to use ceil or floor (default) to compute the output shape.
                Default: 0.
            dilations: Dilation value along each spatial axis of filter.
            kernel_shape: The size of the kernel along each axis.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.
            storage_order: The storage order of the tensor. Default: 0.
            strides: Stride along each spatial axis.

        Returns:
            Y: Output data tensor from average or max pooling across the input tensor.
            Indices (on request): Indices tensor from max pooling across the input tensor.
        """
        return self._call('MaxPool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'dilations': dilations, 'kernel_shape': kernel_shape, 'pads': pads, 'storage_order': storage_order, 'strides': strides}, name, 1 if outputs is None else outputs, None if outputs is None else MaxPoolOutputs)

    def MaxRoiPool(self, X: TensorLike, rois: TensorLike, *, pooled_shape: Sequence[int], spatial_scale: float | None = None, name: str = "") -> TensorHolder:
        """ROI max pool consumes an input tensor X and region of interests (RoIs) to apply max
        pooling across each RoI, to produce output 4-D tensor of shape (num_rois, channels,
        pooled_shape[0], pooled_shape[1]).

        Since opset 1.

        Args:
            X: Input data tensor from the previous operator; dimensions for image case are (N x
                C x H x W), where N is the batch size, C is the number of channels, and H and W
                are the height and the width of the data.
            rois: RoIs (Regions of Interest) to pool over.
            pooled_shape: ROI pool output shape (height, width).
            spatial_scale: Multiplicative spatial scale factor to translate ROI coordinates from
                their input scale to the scale used when pooling. Default: 1.

        Returns:
            Y: RoI pooled output 4-D tensor of shape (num_rois, channels, pooled_shape[0],
                pooled_shape[1]).
        """
        return self._call('MaxRoiPool', (X, rois,), {'pooled_shape': pooled_shape, 'spatial_scale': spatial_scale}, name)

    def MaxUnpool(self, X: TensorLike, I: TensorLike, output_shape: TensorLike | None = None, *, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """MaxUnpool essentially computes the partial inverse of the MaxPool op.

        Since opset 9.

        Args:
            X: Input data tensor that has to be unpooled.
            I: Input data tensor containing the indices corresponding to elements in the first
                input tensor X.This tensor is typically the second output of the MaxPool
                op.Dimensions must be the same as input tensor X.
            output_shape: The shape of the output can be explicitly set which will cause pads
                values to be auto generated.
            kernel_shape: The size of the kernel along each axis.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.
            strides: Stride along each spatial axis.

        Returns:
            output: Output data tensor that contains the result of the unpooling.
        """
        return self._call('MaxUnpool', (X, I, output_shape,), {'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def Mean(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise mean of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            data_0: List of tensors for mean.

        Returns:
            mean: Output tensor.
        """
        return self._call('Mean', (*data_0,), None, name)

    def MeanVarianceNormalization(self, X: TensorLike, *, axes: Sequence[int] | None = None, epsilon: float | None = None, name: str = "") -> TensorHolder:
        """Computes mean-variance normalization of `X`: `Y = (X - mean) / (sqrt(variance) +
        epsilon)`, where `mean = ReduceMean(X, axes)` and `variance = ReduceMean((X - mean)^2,
        axes)`.

        Since opset 9.

        Args:
            X: Input tensor.
            axes: Axes over which to compute mean and variance. Default: (0, 2, 3).
            epsilon: Value added to the standard deviation in the denominator. Default: 1e-09.

        Returns:
            Y: Output tensor.
        """
        return self._call('MeanVarianceNormalization', (X,), {'axes': axes, 'epsilon': epsilon}, name)

    def MelWeightMatrix(self, num_mel_bins: TensorLike, dft_length: TensorLike, sample_rate: TensorLike, lower_edge_hertz: TensorLike, upper_edge_hertz: TensorLike, *, output_datatype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """Generate a MelWeightMatrix that can be used to re-weight a Tensor containing a linearly
        sampled frequency spectra (from DFT or STFT) into num_mel_bins frequency information
        based on the [lower_edge_hertz, upper_edge_hertz] range on the mel scale.

        Since opset 17.

        Args:
            num_mel_bins: The number of bands in the mel spectrum.
            dft_length: The size of the original DFT.
            sample_rate: Samples per second of the input signal used to create the spectrogram.
            lower_edge_hertz: Lower bound on the frequencies to be included in the mel spectrum.
            upper_edge_hertz: The desired top edge of the highest frequency band.
            output_datatype: The data type of the output tensor. Default: 1.

        Returns:
            output: The Mel Weight Matrix.
        """
        return self._call('MelWeightMatrix', (num_mel_bins, dft_length, sample_rate, lower_edge_hertz, upper_edge_hertz,), {'output_datatype': output_datatype}, name)

    def Min(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise min of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            data_0: List of tensors for min.

        Returns:
            min: Output tensor.
        """
        return self._call('Min', (*data_0,), None, name)

    def Mish(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Mish: A Self Regularized Non-Monotonic Neural Activation Function.

        Since opset 18.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Mish', (X,), None, name)

    def Mod(self, A: TensorLike, B: TensorLike, *, fmod: int | None = None, name: str = "") -> TensorHolder:
        """Performs an element-wise binary modulo operation.

        Since opset 10.

        Args:
            A: Dividend tensor.
            B: Divisor tensor.
            fmod: Whether the operator should use floor (0) or truncation (1) to calculate the
                quotient. Default: 0.

        Returns:
            C: Remainder tensor.
        """
        return self._call('Mod', (A, B,), {'fmod': fmod}, name)

    def Mul(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary multiplication (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First operand.
            B: Second operand.

        Returns:
            C: Result, has same element type as two inputs.
        """
        return self._call('Mul', (A, B,), None, name)

    def Multinomial(self, input: TensorLike, *, dtype: DTypeLike | None = None, sample_size: int | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor of samples from a multinomial distribution according to the
        probabilities of each of the possible outcomes.

        Since opset 7.

        Args:
            input: Input tensor with shape [batch_size, class_size], where class_size is the
                number of all possible outcomes.
            dtype: (Optional) The data type for the elements of the output tensor, if not
                specified, we will use int32. Default: 6.
            sample_size: Number of times to sample. Default: 1.
            seed: (Optional) Seed to the random generator, if not specified we will auto
                generate one.

        Returns:
            output: Output tensor with shape [batch_size, sample_size], where sample_size is the
                number of times to sample.
        """
        return self._call('Multinomial', (input,), {'dtype': dtype, 'sample_size': sample_size, 'seed': seed}, name)

    def Neg(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Neg takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where each
        element flipped sign, y = -x, is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Neg', (X,), None, name)

    def NegativeLogLikelihoodLoss(self, input: TensorLike, target: TensorLike, weight: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder:
        """A NegativeLogLikelihoodLoss operator computes (weighted) negative log likelihood loss.

        Since opset 12.

        Args:
            input: Input tensor of shape (N, C) or (N, C, d1, d2, ..., dk).
            target: Target tensor of shape (N) or (N, d1, d2, ..., dk).
            weight: Optional rescaling weight tensor.
            ignore_index: Specifies a target value that is ignored and does not contribute to
                the input gradient.
            reduction: Type of reduction to apply to loss: none, sum, mean (default). Default:
                'mean'.

        Returns:
            loss: The negative log likelihood loss.
        """
        return self._call('NegativeLogLikelihoodLoss', (input, target, weight,), {'ignore_index': ignore_index, 'reduction': reduction}, name)

    def NonMaxSuppression(self, boxes: TensorLike, scores: TensorLike, max_output_boxes_per_class: TensorLike | None = None, iou_threshold: TensorLike | None = None, score_threshold: TensorLike | None = None, *, center_point_box: int | None = None, name: str = "") -> TensorHolder:
        """Filter out boxes that have high intersection-over-union (IOU) overlap with previously
        selected boxes.

        Since opset 10.

        Args:
            boxes: An input tensor with shape [num_batches, spatial_dimension, 4].
            scores: An input tensor with shape [num_batches, num_classes, spatial_dimension].
            max_output_boxes_per_class: Integer representing the maximum number of boxes to be
                selected per batch per class.
            iou_threshold: Float representing the threshold for deciding whether boxes overlap
                too much with respect to IOU.
            score_threshold: Float representing the threshold for deciding when to remove boxes
                based on score.
            center_point_box: Integer indicate the format of the box data. Default: 0.

        Returns:
            selected_indices: selected indices from the boxes tensor.
        """
        return self._call('NonMaxSuppression', (boxes, scores, max_output_boxes_per_class, iou_threshold, score_threshold,), {'center_point_box': center_point_box}, name)

    def NonZero(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the indices of the elements that are non-zero (in row-major order - by
        dimension).

        Since opset 9.

        Args:
            X: input.

        Returns:
            Y: output.
        """
        return self._call('NonZero', (X,), None, name)

    def Not(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the negation of the input tensor element-wise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Not', (X,), None, name)

    def OneHot(self, indices: TensorLike, depth: TensorLike, values: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Produces a one-hot tensor based on inputs.

        Since opset 9.

        Args:
            indices: Input tensor containing indices.
            depth: Scalar or Rank 1 tensor containing exactly one element, specifying the number
                of classes in one-hot tensor.
            values: Rank 1 tensor containing exactly two elements, in the format [off_value,
                on_value], where 'on_value' is the value used for filling locations specified in
                'indices' input tensor, and 'off_value' is the value used for filling locations
                other than those specified in 'indices' ...
            axis: (Optional) Axis along which one-hot representation in added. Default: -1.

        Returns:
            output: Tensor of rank one greater than input tensor 'indices', i.e. rank(output) =
                rank(indices) + 1.
        """
        return self._call('OneHot', (indices, depth, values,), {'axis': axis}, name)

    def Optional(self, input: TensorLike | None = None, *, type: TypeProto | None = None, name: str = "") -> TensorHolder:
        """Constructs an optional-type value containing either an empty optional of a certain type
        specified by the attribute, or a non-empty value containing the input element.

        Since opset 15.

        Args:
            input: The input element.
            type: Type of the element in the optional output.

        Returns:
            output: The optional output enclosing the input element.
        """
        return self._call('Optional', (input,), {'type': type}, name)

    def OptionalGetElement(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """If the input is a tensor or sequence type, it returns the input.

        Since opset 15.

        Args:
            input: The optional input.

        Returns:
            output: Output element in the optional input.
        """
        return self._call('OptionalGetElement', (input,), None, name)

    def OptionalHasElement(self, input: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Returns true if (1) the input is an optional-type and contains an element, or, (2) the
        input is a tensor or sequence type.

        Since opset 15.

        Args:
            input: The optional input.

        Returns:
            output: A scalar boolean tensor.
        """
        return self._call('OptionalHasElement', (input,), None, name)

    def Or(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `or` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('Or', (A, B,), None, name)

    def PRelu(self, X: TensorLike, slope: TensorLike, *, name: str = "") -> TensorHolder:
        """PRelu takes input data (Tensor<T>) and slope tensor as input, and produces one output
        data (Tensor<T>) where the function `f(x) = slope * x for x < 0`, `f(x) = x for x >=
        0`., is applied to the data tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.
            slope: Slope tensor.

        Returns:
            Y: Output tensor (same size as X).
        """
        return self._call('PRelu', (X, slope,), None, name)

    def Pack(self, X: TensorLike, *, axis: int | None = None, bits: int | None = None, group_size: int | None = None, output_type: int | None = None, radix: int | None = None, name: str = "") -> TensorHolder:
        """Packs UINT8 codes into UINT8 (default) or UINT32 words along `axis` (default -1).

        Since opset 29.

        Args:
            X: UINT8 tensor of rank at least 1, with codes below the selected radix.
            axis: Axis along which independent sequences are packed. Default: -1.
            bits: Number of bits per unsigned code.
            group_size: Codes per group.
            output_type: Packed storage type: TensorProto UINT8 (2) or UINT32 (12). Default: 2.
            radix: Base of grouped codes, in [2, 256].

        Returns:
            Y: Packed tensor preserving every dimension except axis, which becomes ceil(ceil(N /
                group_size) * group_width / word_bits); bits implies group_size=1.
        """
        return self._call('Pack', (X,), {'axis': axis, 'bits': bits, 'group_size': group_size, 'output_type': output_type, 'radix': radix}, name)

    def Pad(self, data: TensorLike, pads: TensorLike, constant_value: TensorLike | None = None, axes: TensorLike | None = None, *, mode: str | None = None, name: str = "") -> TensorHolder:
        """Given a tensor containing the data to be padded (`data`), a tensor containing the number
        of start and end pad values for axis (`pads`), (optionally) a `mode`, and (optionally)
        `constant_value`, a padded tensor (`output`) is generated.

        Since opset 1.

        Args:
            data: Input tensor.
            pads: Tensor of integers indicating the number of padding elements to add or remove
                (if negative) at the beginning and end of each axis.
            constant_value: (Optional) A scalar value to be used if the mode chosen is
                `constant` (by default it is 0, empty string or False).
            axes: 1-D tensor of axes that `pads` apply to.
            mode: Supported modes: `constant`(default), `reflect`, `edge`, `wrap`. Default:
                'constant'.

        Returns:
            output: Tensor after padding.
        """
        return self._call('Pad', (data, pads, constant_value, axes,), {'mode': mode}, name)

    def Pow(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """Pow takes input data (Tensor<T>) and exponent Tensor, and produces one output data
        (Tensor<T>) where the function `f(x) = x^exponent`, is applied to the data tensor
        elementwise.

        Since opset 1.

        Args:
            X: First operand, base of the exponent.
            Y: Second operand, power of the exponent.

        Returns:
            Z: Output tensor.
        """
        return self._call('Pow', (X, Y,), None, name)

    def QLinearConv(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike, w: TensorLike, w_scale: TensorLike, w_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The convolution operator consumes a quantized input tensor, its scale and zero point, a
        quantized filter, its scale and zero point, and output's scale and zero point, and
        computes the quantized output.

        Since opset 10.

        Args:
            x: Input data tensor from previous layer; has size (N x C x H x W), where N is the
                batch size, C is the number of channels, and H and W are the height and width.
            x_scale: Scale tensor for input 'x'.
            x_zero_point: Zero point tensor for input 'x'.
            w: The weight tensor that will be used in the convolutions; has size (M x C/group x
                kH x kW), where C is the number of channels, and kH and kW are the height and
                width of the kernel, and M is the number of feature maps.
            w_scale: Scale tensor for input 'w'.
            w_zero_point: Zero point tensor for input 'w'.
            y_scale: Scale tensor for output 'y'.
            y_zero_point: Zero point tensor for output 'y'.
            B: Optional 1D bias to be added to the convolution, has size of M.
            auto_pad: auto_pad must be either NOTSET, SAME_UPPER, SAME_LOWER or VALID. Default:
                'NOTSET'.
            dilations: dilation value along each spatial axis of the filter.
            group: number of groups input channels and output channels are divided into.
                Default: 1.
            kernel_shape: The shape of the convolution kernel.
            pads: Padding for the beginning and ending along each spatial axis, it can take any
                value greater than or equal to 0.The value represent the number of pixels added
                to the beginning and end part of the corresponding axis.`pads` format should be
                as follow [x1_begin, ...
            strides: Stride along each spatial axis.

        Returns:
            y: Output data tensor that contains the result of the convolution.
        """
        return self._call('QLinearConv', (x, x_scale, x_zero_point, w, w_scale, w_zero_point, y_scale, y_zero_point, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def QLinearMatMul(self, a: TensorLike, a_scale: TensorLike, a_zero_point: TensorLike, b: TensorLike, b_scale: TensorLike, b_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, *, name: str = "") -> TensorHolder:
        """Matrix product that behaves like numpy.matmul.

        Since opset 10.

        Args:
            a: N-dimensional quantized matrix a.
            a_scale: scale of quantized input a.
            a_zero_point: zero point of quantized input a.
            b: N-dimensional quantized matrix b.
            b_scale: scale of quantized input b.
            b_zero_point: zero point of quantized input b.
            y_scale: scale of quantized output y.
            y_zero_point: zero point of quantized output y.

        Returns:
            y: Quantized matrix multiply results from a * b.
        """
        return self._call('QLinearMatMul', (a, a_scale, a_zero_point, b, b_scale, b_zero_point, y_scale, y_zero_point,), None, name)

    def QuantizeLinear(self, x: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike | None = None, *, axis: int | None = None, block_size: int | None = None, output_dtype: DTypeLike | None = None, precision: int | None = None, saturate: int | None = None, name: str = "") -> TensorHolder:
        """The linear quantization operator consumes a high-precision tensor, a scale, and a zero
        point to compute the low-precision/quantized tensor.

        Since opset 10.

        Args:
            x: N-D full precision Input tensor to be quantized.
            y_scale: Scale for doing quantization to get `y`.
            y_zero_point: Zero point for doing quantization to get `y`.
            axis: (Optional) The axis of the dequantizing dimension of the input tensor.
                Default: 1.
            block_size: (Optional) The size of the quantization block (number of times every
                scale is replicated). Default: 0.
            output_dtype: (Optional) The output data type. Default: 0.
            precision: (Optional) The precision of the division operation between `x` and
                `y_scale`. Default: 0.
            saturate: The parameter defines how the conversion behaves if an input value is out
                of range of the destination type. Default: 1.

        Returns:
            y: N-D quantized output tensor.
        """
        return self._call('QuantizeLinear', (x, y_scale, y_zero_point,), {'axis': axis, 'block_size': block_size, 'output_dtype': output_dtype, 'precision': precision, 'saturate': saturate}, name)

    def RMSNormalization(self, X: TensorLike, scale: TensorLike, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """This is RMS normalization defined in ONNX as function as described in the paper
        https://arxiv.org/pdf/1910.07467.

        Since opset 23.

        Args:
            X: The input tensor to be normalized.
            scale: Scale tensor.
            axis: The first normalization dimension. Default: -1.
            epsilon: The epsilon value to use to avoid division by zero. Default: 1e-05.
            stash_type: The floating-point precision used in stage one of the computation.
                Default: 1.

        Returns:
            Y: Output data tensor.
        """
        return self._call('RMSNormalization', (X, scale,), {'axis': axis, 'epsilon': epsilon, 'stash_type': stash_type}, name)

    @overload
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "", outputs: int) -> RNNOutputs: ...
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | RNNOutputs:
        """Computes an one-layer simple RNN.

        Since opset 1.

        Args:
            X: The input sequences packed (and potentially padded) into one 3-D tensor with the
                shape of `[seq_length, batch_size, input_size]`.
            W: The weight tensor for input gate.
            R: The recurrence weight tensor.
            B: The bias tensor for input gate.
            sequence_lens: Optional tensor specifying lengths of the sequences in a batch.
            initial_h: Optional initial value of the hidden.
            activation_alpha: Optional scaling values used by some activation functions.
            activation_beta: Optional scaling values used by some activation functions.
            activations: One (or two if bidirectional) activation function for input gate.
                Default: ('Tanh', 'Tanh').
            clip: Cell clip threshold.
            direction: Specify if the RNN is forward, reverse, or bidirectional. Default:
                'forward'.
            hidden_size: Number of neurons in the hidden layer.
            layout: The shape format of inputs X, initial_h and outputs Y, Y_h. Default: 0.

        Returns:
            Y (on request): A tensor that concats all the intermediate output values of the
                hidden.
            Y_h (on request): The last output value of the hidden.
        """
        return self._call('RNN', (X, W, R, B, sequence_lens, initial_h,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'layout': layout}, name, 1 if outputs is None else outputs, None if outputs is None else RNNOutputs)

    def RandomNormal(self, *, dtype: DTypeLike | None = None, mean: float | None = None, scale: float | None = None, seed: float | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a normal distribution.

        Since opset 1.

        Args:
            dtype: The data type for the elements of the output tensor. Default: 1.
            mean: The mean of the normal distribution. Default: 0.
            scale: The standard deviation of the normal distribution. Default: 1.
            seed: (Optional) Seed to the random generator, if not specified we will auto
                generate one.
            shape: The shape of the output tensor.

        Returns:
            output: Output tensor of random values drawn from normal distribution.
        """
        return self._call('RandomNormal', (), {'dtype': dtype, 'mean': mean, 'scale': scale, 'seed': seed, 'shape': shape}, name)

    def RandomNormalLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, mean: float | None = None, scale: float | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a normal distribution.

        Since opset 1.

        Args:
            input: Input tensor to copy shape and optionally type information from.
            dtype: (Optional) The data type for the elements of the output tensor, if not
                specified, we will use the data type of the input tensor.
            mean: The mean of the normal distribution. Default: 0.
            scale: The standard deviation of the normal distribution. Default: 1.
            seed: (Optional) Seed to the random generator, if not specified we will auto
                generate one.

        Returns:
            output: Output tensor of random values drawn from normal distribution.
        """
        return self._call('RandomNormalLike', (input,), {'dtype': dtype, 'mean': mean, 'scale': scale, 'seed': seed}, name)

    def RandomUniform(self, *, dtype: DTypeLike | None = None, high: float | None = None, low: float | None = None, seed: float | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a uniform distribution.

        Since opset 1.

        Args:
            dtype: The data type for the elements of the output tensor. Default: 1.
            high: Upper boundary of the output values. Default: 1.
            low: Lower boundary of the output values. Default: 0.
            seed: (Optional) Seed to the random generator, if not specified we will auto
                generate one.
            shape: The shape of the output tensor.

        Returns:
            output: Output tensor of random values drawn from uniform distribution.
        """
        return self._call('RandomUniform', (), {'dtype': dtype, 'high': high, 'low': low, 'seed': seed, 'shape': shape}, name)

    def RandomUniformLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, high: float | None = None, low: float | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a uniform distribution.

        Since opset 1.

        Args:
            input: Input tensor to copy shape and optionally type information from.
            dtype: (Optional) The data type for the elements of the output tensor, if not
                specified, we will use the data type of the input tensor.
            high: Upper boundary of the output values. Default: 1.
            low: Lower boundary of the output values. Default: 0.
            seed: (Optional) Seed to the random generator, if not specified we will auto
                generate one.

        Returns:
            output: Output tensor of random values drawn from uniform distribution.
        """
        return self._call('RandomUniformLike', (input,), {'dtype': dtype, 'high': high, 'low': low, 'seed': seed}, name)

    def Range(self, start: TensorLike, limit: TensorLike, delta: TensorLike, *, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor containing a sequence of numbers that begin at `start` and extends by
        increments of `delta` up to `limit` (exclusive).

        Since opset 11.

        Args:
            start: Scalar.
            limit: Scalar.
            delta: Scalar.
            stash_type: The data type used for intermediate computation when T is float16 or
                bfloat16. Default: 1.

        Returns:
            output: A 1-D tensor with same type as the inputs containing generated range of
                values.
        """
        return self._call('Range', (start, limit, delta,), {'stash_type': stash_type}, name)

    def Reciprocal(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Reciprocal takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the reciprocal is, y = 1/x, is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Reciprocal', (X,), None, name)

    def ReduceL1(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the L1 norm of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceL1', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceL2(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the L2 norm of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceL2', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceLogSum(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the log sum of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceLogSum', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceLogSumExp(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the log sum exponent of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceLogSumExp', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMax(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the max of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceMax', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMean(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the mean of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceMean', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMin(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the min of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceMin', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceProd(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the product of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceProd', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceSum(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the sum of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceSum', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceSumSquare(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the sum square of the input tensor's elements along the provided axes.

        Since opset 1.

        Args:
            data: An input tensor.
            axes: Optional input list of integers, along which to reduce.
            keepdims: Keep the reduced dimension or not, default 1 means keep reduced dimension.
                Default: 1.
            noop_with_empty_axes: Defines behavior when axes is not provided or is empty.
                Default: 0.

        Returns:
            reduced: Reduced output tensor.
        """
        return self._call('ReduceSumSquare', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def RegexFullMatch(self, X: TensorLike, *, pattern: str | None = None, name: str = "") -> TensorHolder:
        """RegexFullMatch performs a full regex match on each element of the input tensor.

        Since opset 20.

        Args:
            X: Tensor with strings to match on.
            pattern: Regex pattern to match on.

        Returns:
            Y: Tensor of bools indicating if each input string fully matches the regex pattern
                specified.
        """
        return self._call('RegexFullMatch', (X,), {'pattern': pattern}, name)

    def Relu(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Relu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        rectified linear function, y = max(0, x), is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Relu', (X,), None, name)

    def Reshape(self, data: TensorLike, shape: TensorLike, *, allowzero: int | None = None, name: str = "") -> TensorHolder:
        """Reshape the input tensor similar to numpy.reshape.

        Since opset 1.

        Args:
            data: An input tensor.
            shape: Specified shape for output.
            allowzero: (Optional) By default, when any value in the 'shape' input is equal to
                zero the corresponding dimension value is copied from the input tensor
                dynamically. Default: 0.

        Returns:
            reshaped: Reshaped data.
        """
        return self._call('Reshape', (data, shape,), {'allowzero': allowzero}, name)

    def Resize(self, X: TensorLike, roi: TensorLike | None = None, scales: TensorLike | None = None, sizes: TensorLike | None = None, *, antialias: int | None = None, axes: Sequence[int] | None = None, coordinate_transformation_mode: str | None = None, cubic_coeff_a: float | None = None, exclude_outside: int | None = None, extrapolation_value: float | None = None, keep_aspect_ratio_policy: str | None = None, mode: str | None = None, nearest_mode: str | None = None, name: str = "") -> TensorHolder:
        """Resize the input tensor. In general, it calculates every value in the output tensor as a
        weighted average of neighborhood (a.k.a.

        Since opset 10.

        Args:
            X: N-D tensor.
            roi: 1-D tensor given as [start1, ..., startN, end1, ..., endN], where N is the rank
                of X or the length of axes, if provided.
            scales: The scale array along each dimension.
            sizes: Target size of the output tensor.
            antialias: If set to 1, \"linear\" and \"cubic\" interpolation modes will use an
                antialiasing filter when downscaling. Default: 0.
            axes: If provided, it specifies a subset of axes that 'roi', 'scales' and 'sizes'
                refer to.
            coordinate_transformation_mode: This attribute describes how to transform the
                coordinate in the resized tensor to the coordinate in the original tensor.
                Default: 'half_pixel'.
            cubic_coeff_a: The coefficient 'a' used in cubic interpolation. Default: -0.75.
            exclude_outside: If set to 1, the weight of sampling locations outside the tensor
                will be set to 0 and the weight will be renormalized so that their sum is 1.0.
                Default: 0.
            extrapolation_value: When coordinate_transformation_mode is \"tf_crop_and_resize\" and
                x_original is outside the range [0, length_original - 1], this value is used as
                the corresponding output value. Default: 0.
            keep_aspect_ratio_policy: This attribute describes how to interpret the `sizes`
                input with regard to keeping the original aspect ratio of the input, and it is
                not applicable when the `scales` input is used. Default: 'stretch'.
            mode: Three interpolation modes: \"nearest\" (default), \"linear\" and \"cubic\". Default:
                'nearest'.
            nearest_mode: Four modes: \"round_prefer_floor\" (default, as known as round half
                down), \"round_prefer_ceil\" (as known as round half up), \"floor\", \"ceil\".
                Default: 'round_prefer_floor'.

        Returns:
            Y: N-D tensor after resizing.
        """
        return self._call('Resize', (X, roi, scales, sizes,), {'antialias': antialias, 'axes': axes, 'coordinate_transformation_mode': coordinate_transformation_mode, 'cubic_coeff_a': cubic_coeff_a, 'exclude_outside': exclude_outside, 'extrapolation_value': extrapolation_value, 'keep_aspect_ratio_policy': keep_aspect_ratio_policy, 'mode': mode, 'nearest_mode': nearest_mode}, name)

    def ReverseSequence(self, input: TensorLike, sequence_lens: TensorLike, *, batch_axis: int | None = None, time_axis: int | None = None, name: str = "") -> TensorHolder:
        """Reverse batch of sequences having different lengths specified by `sequence_lens`.

        Since opset 10.

        Args:
            input: Tensor of rank r >= 2.
            sequence_lens: Tensor specifying lengths of the sequences in a batch.
            batch_axis: (Optional) Specify which axis is batch axis. Default: 1.
            time_axis: (Optional) Specify which axis is time axis. Default: 0.

        Returns:
            Y: Tensor with same shape of input.
        """
        return self._call('ReverseSequence', (input, sequence_lens,), {'batch_axis': batch_axis, 'time_axis': time_axis}, name)

    def RoiAlign(self, X: TensorLike, rois: TensorLike, batch_indices: TensorLike, *, coordinate_transformation_mode: str | None = None, mode: str | None = None, output_height: int | None = None, output_width: int | None = None, sampling_ratio: int | None = None, spatial_scale: float | None = None, name: str = "") -> TensorHolder:
        """Region of Interest (RoI) align operation described in the Mask R-CNN paper.

        Since opset 10.

        Args:
            X: Input data tensor from the previous operator; 4-D feature map of shape (N, C, H,
                W), where N is the batch size, C is the number of channels, and H and W are the
                height and the width of the data.
            rois: RoIs (Regions of Interest) to pool over; rois is 2-D input of shape (num_rois,
                4) given as [[x1, y1, x2, y2], ...].
            batch_indices: 1-D tensor of shape (num_rois,) with each element denoting the index
                of the corresponding image in the batch.
            coordinate_transformation_mode: Allowed values are 'half_pixel' and
                'output_half_pixel'. Default: 'half_pixel'.
            mode: The pooling method. Default: 'avg'.
            output_height: default 1; Pooled output Y's height. Default: 1.
            output_width: default 1; Pooled output Y's width. Default: 1.
            sampling_ratio: Number of sampling points in the interpolation grid used to compute
                the output value of each pooled output bin. Default: 0.
            spatial_scale: Multiplicative spatial scale factor to translate ROI coordinates from
                their input spatial scale to the scale used when pooling, i.e., spatial scale of
                the input feature map X relative to the input image. Default: 1.

        Returns:
            Y: RoI pooled output, 4-D tensor of shape (num_rois, C, output_height,
                output_width).
        """
        return self._call('RoiAlign', (X, rois, batch_indices,), {'coordinate_transformation_mode': coordinate_transformation_mode, 'mode': mode, 'output_height': output_height, 'output_width': output_width, 'sampling_ratio': sampling_ratio, 'spatial_scale': spatial_scale}, name)

    def RotaryEmbedding(self, X: TensorLike, cos_cache: TensorLike, sin_cache: TensorLike, position_ids: TensorLike | None = None, *, interleaved: int | None = None, num_heads: int | None = None, rotary_embedding_dim: int | None = None, name: str = "") -> TensorHolder:
        """RotaryEmbedding is the implementation of rotary positional embeddings (RoPE) based on
        the paper https://arxiv.org/pdf/2104.09864.

        Since opset 23.

        Args:
            X: The input tensor representing the token embeddings.
            cos_cache: The cosine values for the rotation.
            sin_cache: The sine values for the rotation.
            position_ids: The position indices for the tokens.
            interleaved: Rotate using interleaved pattern. Default: 0.
            num_heads: Number of attention heads.
            rotary_embedding_dim: Rotary embedding dimension used to apply partial rotary
                embeddings. Default: 0.

        Returns:
            Y: Tensor with same shape as input.
        """
        return self._call('RotaryEmbedding', (X, cos_cache, sin_cache, position_ids,), {'interleaved': interleaved, 'num_heads': num_heads, 'rotary_embedding_dim': rotary_embedding_dim}, name)

    def Round(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Round takes one input Tensor and rounds the values, element-wise, meaning it finds the
        nearest integer for each value.

        Since opset 11.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Round', (X,), None, name)

    def STFT(self, signal: TensorLike, frame_step: TensorLike, window: TensorLike | None = None, frame_length: TensorLike | None = None, *, onesided: int | None = None, name: str = "") -> TensorHolder:
        """Computes the Short-time Fourier Transform of the signal.

        Since opset 17.

        Args:
            signal: Input tensor representing a real or complex valued signal.
            frame_step: A scalar representing the number of samples to step between successive
                DFTs.
            window: An optional 1-D tensor representing the window function to be applied to
                each frame of the signal before computing the DFT.
            frame_length: An optional scalar representing the length of each frame (i.e., the
                DFT size).
            onesided: If onesided is 1, only values for w in [0, 1, 2, ..., floor(n_fft/2) + 1]
                are returned because the real-to-complex Fourier transform satisfies the
                conjugate symmetry, i.e., X[m, w] = X[m, n_fft-w]*. Default: 1.

        Returns:
            output: The Short-time Fourier Transform of the signal.
        """
        return self._call('STFT', (signal, frame_step, window, frame_length,), {'onesided': onesided}, name)

    def Scan(self, *initial_state_and_scan_inputs: TensorLike, body: GraphAttribute, directions: Sequence[int] | None = None, num_scan_inputs: int, scan_input_axes: Sequence[int] | None = None, scan_input_directions: Sequence[int] | None = None, scan_output_axes: Sequence[int] | None = None, scan_output_directions: Sequence[int] | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Scan can be used to iterate over one or more scan_input tensors, constructing zero or
        more scan_output tensors.

        Since opset 8.

        Args:
            initial_state_and_scan_inputs: Initial values of the loop's N state variables
                followed by M scan_inputs.
            body: The graph run each iteration.
            directions: An optional list of M flags.
            num_scan_inputs: An attribute specifying the number of scan_inputs M.
            scan_input_axes: An optional list of M flags.
            scan_input_directions: An optional list of M flags.
            scan_output_axes: An optional list of K flags.
            scan_output_directions: An optional list of K flags, one for each scan_output.

        Returns:
            final_state_and_scan_outputs: Final values of the loop's N state variables followed
                by K scan_outputs.
        """
        return self._call('Scan', (*initial_state_and_scan_inputs,), {'body': body, 'directions': directions, 'num_scan_inputs': num_scan_inputs, 'scan_input_axes': scan_input_axes, 'scan_input_directions': scan_input_directions, 'scan_output_axes': scan_output_axes, 'scan_output_directions': scan_output_directions}, name, outputs, Outputs)

    def Scatter(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Given `data`, `updates` and `indices` input tensors of rank r >= 1, write the values
        provided by `updates` into the first input, `data`, along `axis` dimension of `data` (by
        default outer-most one as axis=0) at corresponding `indices`.

        Since opset 9.

        Args:
            data: Tensor of rank r >= 1.
            indices: Tensor of int32/int64 indices, of r >= 1 (same rank as input).
            updates: Tensor of rank r >=1 (same rank and shape as indices).
            axis: Which axis to scatter on. Default: 0.

        Returns:
            output: Tensor of rank r >= 1 (same rank as input).
        """
        return self._call('Scatter', (data, indices, updates,), {'axis': axis}, name)

    def ScatterElements(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, axis: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder:
        """ScatterElements takes three inputs `data`, `indices`, and `updates` of the same rank r
        >= 1.

        Since opset 11.

        Args:
            data: Tensor of rank r >= 1.
            indices: Tensor of int32/int64 indices, of r >= 1 (same rank as input).
            updates: Tensor of rank r >=1 (same rank and shape as indices).
            axis: Which axis to scatter on. Default: 0.
            reduction: Type of reduction to apply: none (default), add, mul, max, min, mean.
                Default: 'none'.

        Returns:
            output: Tensor of rank r >= 1 (same rank as input).
        """
        return self._call('ScatterElements', (data, indices, updates,), {'axis': axis, 'reduction': reduction}, name)

    def ScatterND(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, reduction: str | None = None, name: str = "") -> TensorHolder:
        """ScatterND takes `data` of rank r >= 1, `indices` of rank q >= 1, and `updates` of rank q
        + r - k - 1, where k = indices.shape[-1] and 0 <= k <= r.

        Since opset 11.

        Args:
            data: Tensor of rank r >= 1.
            indices: Tensor of rank q >= 1.
            updates: Tensor of rank q + r - indices_shape[-1] - 1.
            reduction: Type of reduction to apply: none (default), add, mul, max, min, mean.
                Default: 'none'.

        Returns:
            output: Tensor of rank r >= 1.
        """
        return self._call('ScatterND', (data, indices, updates,), {'reduction': reduction}, name)

    def Selu(self, X: TensorLike, *, alpha: float | None = None, gamma: float | None = None, name: str = "") -> TensorHolder:
        """Selu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        scaled exponential linear unit function, `y = gamma * (alpha * e^x - alpha) for x <= 0`,
        `y = gamma * x for x > 0`, is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.
            alpha: Coefficient of SELU default to 1.67326319217681884765625 (i.e., float32
                approximation of 1.6732632423543772848170429916717). Default: 1.67326.
            gamma: Coefficient of SELU default to 1.05070102214813232421875 (i.e., float32
                approximation of 1.0507009873554804934193349852946). Default: 1.0507.

        Returns:
            Y: Output tensor.
        """
        return self._call('Selu', (X,), {'alpha': alpha, 'gamma': gamma}, name)

    def SequenceAt(self, input_sequence: TensorLike, position: TensorLike, *, name: str = "") -> TensorHolder:
        """Outputs a tensor copy from the tensor at 'position' in 'input_sequence'.

        Since opset 11.

        Args:
            input_sequence: Input sequence.
            position: Position of the tensor in the sequence.

        Returns:
            tensor: Output tensor at the specified position in the input sequence.
        """
        return self._call('SequenceAt', (input_sequence, position,), None, name)

    def SequenceConstruct(self, *inputs: TensorLike, name: str = "") -> TensorHolder:
        """Construct a tensor sequence containing 'inputs' tensors.

        Since opset 11.

        Args:
            inputs: Tensors.

        Returns:
            output_sequence: Sequence enclosing the input tensors.
        """
        return self._call('SequenceConstruct', (*inputs,), None, name)

    def SequenceEmpty(self, *, dtype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """Construct an empty tensor sequence, with given data type.

        Since opset 11.

        Args:
            dtype: (Optional) The data type of the tensors in the output sequence.

        Returns:
            output: Empty sequence.
        """
        return self._call('SequenceEmpty', (), {'dtype': dtype}, name)

    def SequenceErase(self, input_sequence: TensorLike, position: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Outputs a tensor sequence that removes the tensor at 'position' from 'input_sequence'.

        Since opset 11.

        Args:
            input_sequence: Input sequence.
            position: Position of the tensor in the sequence.

        Returns:
            output_sequence: Output sequence that has the tensor at the specified position
                removed.
        """
        return self._call('SequenceErase', (input_sequence, position,), None, name)

    def SequenceInsert(self, input_sequence: TensorLike, tensor: TensorLike, position: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Outputs a tensor sequence that inserts 'tensor' into 'input_sequence' at 'position'.

        Since opset 11.

        Args:
            input_sequence: Input sequence.
            tensor: Input tensor to be inserted into the input sequence.
            position: Position in the sequence where the new tensor is inserted.

        Returns:
            output_sequence: Output sequence that contains the inserted tensor at given
                position.
        """
        return self._call('SequenceInsert', (input_sequence, tensor, position,), None, name)

    def SequenceLength(self, input_sequence: TensorLike, *, name: str = "") -> TensorHolder:
        """Produces a scalar(tensor of empty shape) containing the number of tensors in
        'input_sequence'.

        Since opset 11.

        Args:
            input_sequence: Input sequence.

        Returns:
            length: Length of input sequence.
        """
        return self._call('SequenceLength', (input_sequence,), None, name)

    def SequenceMap(self, input_sequence: TensorLike, *additional_inputs: TensorLike, body: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Applies a sub-graph to each sample in the input sequence(s).

        Since opset 17.

        Args:
            input_sequence: Input sequence.
            additional_inputs: Additional inputs to the graph.
            body: The graph to be run for each sample in the sequence(s).

        Returns:
            out_sequence: Output sequence(s).
        """
        return self._call('SequenceMap', (input_sequence, *additional_inputs,), {'body': body}, name, outputs, Outputs)

    def Shape(self, data: TensorLike, *, end: int | None = None, start: int | None = None, name: str = "") -> TensorHolder:
        """Takes a tensor as input and outputs an 1D int64 tensor containing the shape of the input
        tensor.

        Since opset 1.

        Args:
            data: An input tensor.
            end: (Optional) Ending axis for slicing the shape.
            start: (Optional) Starting axis for slicing the shape. Default: 0.

        Returns:
            shape: Shape of the input tensor.
        """
        return self._call('Shape', (data,), {'end': end, 'start': start}, name)

    def Shrink(self, input: TensorLike, *, bias: float | None = None, lambd: float | None = None, name: str = "") -> TensorHolder:
        """Shrink takes one input data (Tensor<numeric>) and produces one Tensor output, having
        same datatype and shape with input.

        Since opset 9.

        Args:
            input: The input data as Tensor.
            bias: The bias value added to output. Default: 0.
            lambd: The lambd value for the Shrink formulation. Default: 0.5.

        Returns:
            output: The output.
        """
        return self._call('Shrink', (input,), {'bias': bias, 'lambd': lambd}, name)

    def Sigmoid(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Sigmoid takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        the sigmoid function, y = 1 / (1 + exp(-x)), is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Sigmoid', (X,), None, name)

    def Sign(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculate the sign of the given input tensor element-wise.

        Since opset 9.

        Args:
            input: Input tensor.

        Returns:
            output: The sign of the input tensor computed element-wise.
        """
        return self._call('Sign', (input,), None, name)

    def Sin(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the sine of the given input tensor, element-wise.

        Since opset 7.

        Args:
            input: Input tensor.

        Returns:
            output: The sine of the input tensor computed element-wise.
        """
        return self._call('Sin', (input,), None, name)

    def Sinh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic sine of the given input tensor element-wise.

        Since opset 9.

        Args:
            input: Input tensor.

        Returns:
            output: The hyperbolic sine values of the input tensor computed element-wise.
        """
        return self._call('Sinh', (input,), None, name)

    def Size(self, data: TensorLike, *, name: str = "") -> TensorHolder:
        """Takes a tensor as input and outputs a int64 scalar that equals to the total number of
        elements of the input tensor.

        Since opset 1.

        Args:
            data: An input tensor.

        Returns:
            size: Total number of elements of the input tensor.
        """
        return self._call('Size', (data,), None, name)

    def Slice(self, data: TensorLike, starts: TensorLike, ends: TensorLike, axes: TensorLike | None = None, steps: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Produces a slice of the input tensor along multiple axes.

        Since opset 1.

        Args:
            data: Tensor of data to extract slices from.
            starts: 1-D tensor of starting indices of corresponding axis in `axes`.
            ends: 1-D tensor of ending indices (exclusive) of corresponding axis in `axes`.
            axes: 1-D tensor of axes that `starts` and `ends` apply to.
            steps: 1-D tensor of slice step of corresponding axis in `axes`.

        Returns:
            output: Sliced data tensor.
        """
        return self._call('Slice', (data, starts, ends, axes, steps,), None, name)

    def Softmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The operator computes the normalized exponential values for the given input.

        Since opset 1.

        Args:
            input: The input tensor of rank >= axis.
            axis: Describes the dimension Softmax will be performed on. Default: -1.

        Returns:
            output: The output values with the same shape as the input tensor.
        """
        return self._call('Softmax', (input,), {'axis': axis}, name)

    @overload
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "", outputs: int) -> SoftmaxCrossEntropyLossOutputs: ...
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | SoftmaxCrossEntropyLossOutputs:
        """Loss function that measures the softmax cross entropy between 'scores' and 'labels'.

        Since opset 12.

        Args:
            scores: The predicted outputs with shape [batch_size, class_size], or [batch_size,
                class_size, D1, D2 , ..., Dk], where K is the number of dimensions.
            labels: The ground truth output tensor, with shape [batch_size], or [batch_size, D1,
                D2, ..., Dk], where K is the number of dimensions.
            weights: A manual rescaling weight given to each class.
            ignore_index: Specifies a target value that is ignored and does not contribute to
                the input gradient.
            reduction: Type of reduction to apply to loss: none, sum, mean(default). Default:
                'mean'.

        Returns:
            output: Weighted loss float Tensor.
            log_prob (on request): Log probability tensor.
        """
        return self._call('SoftmaxCrossEntropyLoss', (scores, labels, weights,), {'ignore_index': ignore_index, 'reduction': reduction}, name, 1 if outputs is None else outputs, None if outputs is None else SoftmaxCrossEntropyLossOutputs)

    def Softplus(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Softplus takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        the softplus function, y = ln(exp(x) + 1), is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Softplus', (X,), None, name)

    def Softsign(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the softsign (x/(1+|x|)) of the given input tensor element-wise.

        Since opset 1.

        Args:
            input: Input tensor.

        Returns:
            output: The softsign (x/(1+|x|)) values of the input tensor computed element-wise.
        """
        return self._call('Softsign', (input,), None, name)

    def SpaceToDepth(self, input: TensorLike, *, blocksize: int, mode: str | None = None, name: str = "") -> TensorHolder:
        """SpaceToDepth rearranges blocks of spatial data into depth.

        Since opset 1.

        Args:
            input: Input tensor of [N,C,H,W], where N is the batch axis, C is the channel or
                depth, H is the height and W is the width.
            blocksize: Blocks of [blocksize, blocksize] are moved.
            mode: DCR (default) for depth-column-row order re-arrangement. Default: 'DCR'.

        Returns:
            output: Output tensor of [N, C * blocksize * blocksize, H/blocksize, W/blocksize].
        """
        return self._call('SpaceToDepth', (input,), {'blocksize': blocksize, 'mode': mode}, name)

    def Split(self, input: TensorLike, split: TensorLike | None = None, *, axis: int | None = None, num_outputs: int | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Split a tensor into a list of tensors, along the specified 'axis'.

        Since opset 1.

        Args:
            input: The tensor to split.
            split: Optional length of each output.
            axis: Which axis to split on. Default: 0.
            num_outputs: Number of outputs to split parts of the tensor into.

        Returns:
            outputs: One or more outputs forming list of tensors after splitting.
        """
        return self._call('Split', (input, split,), {'axis': axis, 'num_outputs': num_outputs}, name, outputs, Outputs)

    def SplitToSequence(self, input: TensorLike, split: TensorLike | None = None, *, axis: int | None = None, keepdims: int | None = None, name: str = "") -> TensorHolder:
        """Split a tensor into a sequence of tensors, along the specified 'axis'.

        Since opset 11.

        Args:
            input: The tensor to split.
            split: Length of each output.
            axis: Which axis to split on. Default: 0.
            keepdims: Keep the split dimension or not. Default: 1.

        Returns:
            output_sequence: One or more outputs forming a sequence of tensors after splitting.
        """
        return self._call('SplitToSequence', (input, split,), {'axis': axis, 'keepdims': keepdims}, name)

    def Sqrt(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Square root takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the square root is, y = x^0.5, is applied to the tensor elementwise.

        Since opset 1.

        Args:
            X: Input tensor.

        Returns:
            Y: Output tensor.
        """
        return self._call('Sqrt', (X,), None, name)

    def Squeeze(self, data: TensorLike, axes: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Remove single-dimensional entries from the shape of a tensor.

        Since opset 1.

        Args:
            data: Tensors with at least max(dims) dimensions.
            axes: 1D tensor of integers indicating the dimensions to squeeze.

        Returns:
            squeezed: Reshaped tensor with same data as input.
        """
        return self._call('Squeeze', (data, axes,), None, name)

    def StringConcat(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """StringConcat concatenates string tensors elementwise (with NumPy-style broadcasting
        support).

        Since opset 20.

        Args:
            X: Tensor to prepend in concatenation.
            Y: Tensor to append in concatenation.

        Returns:
            Z: Concatenated string tensor.
        """
        return self._call('StringConcat', (X, Y,), None, name)

    def StringNormalizer(self, X: TensorLike, *, case_change_action: str | None = None, is_case_sensitive: int | None = None, locale: str | None = None, stopwords: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """StringNormalization performs string operations for basic cleaning.

        Since opset 10.

        Args:
            X: UTF-8 strings to normalize.
            case_change_action: string enum that cases output to be
                lowercased/uppercases/unchanged. Default: 'NONE'.
            is_case_sensitive: Boolean. Default: 0.
            locale: Environment dependent string that denotes the locale according to which
                output strings needs to be upper/lowercased.Default en_US or platform specific
                equivalent as decided by the implementation.
            stopwords: List of stop words.

        Returns:
            Y: UTF-8 Normalized strings.
        """
        return self._call('StringNormalizer', (X,), {'case_change_action': case_change_action, 'is_case_sensitive': is_case_sensitive, 'locale': locale, 'stopwords': stopwords}, name)

    def StringSplit(self, X: TensorLike, *, delimiter: str | None = None, maxsplit: int | None = None, name: str = "") -> StringSplitOutputs:
        """StringSplit splits a string tensor's elements into substrings based on a delimiter
        attribute and a maxsplit attribute.

        Since opset 20.

        Args:
            X: Tensor of strings to split.
            delimiter: Delimiter to split on.
            maxsplit: Maximum number of splits (from left to right).

        Returns:
            Y: Tensor of substrings representing the outcome of splitting the strings in the
                input on the delimiter.
            Z: The number of substrings generated for each input element.
        """
        return self._call('StringSplit', (X,), {'delimiter': delimiter, 'maxsplit': maxsplit}, name, 2, StringSplitOutputs)

    def Sub(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary subtraction (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First operand.
            B: Second operand.

        Returns:
            C: Result, has same element type as two inputs.
        """
        return self._call('Sub', (A, B,), None, name)

    def Sum(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise sum of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            data_0: List of tensors for sum.

        Returns:
            sum: Output tensor.
        """
        return self._call('Sum', (*data_0,), None, name)

    def SwiGLU(self, A: TensorLike, B: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """SwiGLU is a gated activation that takes two inputs, a gate `A` and a linear (value)
        input `B`, and produces one output `Y`.

        Since opset 28.

        Args:
            A: Gate input tensor.
            B: Linear (value) input tensor.
            alpha: Coefficient that scales the gate input inside the sigmoid of the Swish
                activation. Default: 1.

        Returns:
            Y: Output tensor.
        """
        return self._call('SwiGLU', (A, B,), {'alpha': alpha}, name)

    def Swish(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """Swish function takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        of the same shape, where $Swish(x) = x * sigmoid(alpha * x)$.

        Since opset 24.

        Args:
            X: Input tensor.
            alpha: Coefficient to multiply with input before sigmoid. Default: 1.

        Returns:
            Y: Output tensor.
        """
        return self._call('Swish', (X,), {'alpha': alpha}, name)

    def Tan(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the tangent of the given input tensor, element-wise.

        Since opset 7.

        Args:
            input: Input tensor.

        Returns:
            output: The tangent of the input tensor computed element-wise.
        """
        return self._call('Tan', (input,), None, name)

    def Tanh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic tangent of the given input tensor element-wise.

        Since opset 1.

        Args:
            input: Input tensor.

        Returns:
            output: The hyperbolic tangent values of the input tensor computed element-wise.
        """
        return self._call('Tanh', (input,), None, name)

    def TensorScatter(self, past_cache: TensorLike, update: TensorLike, write_indices: TensorLike | None = None, *, axis: int | None = None, mode: str | None = None, name: str = "") -> TensorHolder:
        """TensorScatter is a generic tensor update operation, motivated by the requirements for KV
        cache updates for Attention ops commonly found in LLMs.

        Since opset 24.

        Args:
            past_cache: Past state cache for key or value with shape `(batch_size, D1, D2, ...,
                max_sequence_length, ..., Dn)`.
            update: New update tensor with shape `(batch_size, D1, D2, ..., sequence_length,
                ..., Dn)`.
            write_indices: Write indices for the incoming update tensor in the cache.
            axis: Sequence dimension of the `past_cache` and `update` tensors. Default: -2.
            mode: Write mode of cache update. Default: 'linear'.

        Returns:
            present_cache: Updated cache.
        """
        return self._call('TensorScatter', (past_cache, update, write_indices,), {'axis': axis, 'mode': mode}, name)

    def TfIdfVectorizer(self, X: TensorLike, *, max_gram_length: int, max_skip_count: int, min_gram_length: int, mode: str, ngram_counts: Sequence[int], ngram_indexes: Sequence[int], pool_int64s: Sequence[int] | None = None, pool_strings: Sequence[str] | None = None, weights: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """This transform extracts n-grams from the input sequence and save them as a vector.

        Since opset 9.

        Args:
            X: Input for n-gram extraction.
            max_gram_length: Maximum n-gram length.
            max_skip_count: Maximum number of items (integers/strings) to be skipped when
                constructing an n-gram from X.
            min_gram_length: Minimum n-gram length.
            mode: The weighting criteria.
            ngram_counts: The starting indexes of 1-grams, 2-grams, and so on in pool.
            ngram_indexes: list of int64s (type: AttributeProto::INTS).
            pool_int64s: List of int64 n-grams learned from the training set.
            pool_strings: List of strings n-grams learned from the training set.
            weights: list of floats.

        Returns:
            Y: Ngram results.
        """
        return self._call('TfIdfVectorizer', (X,), {'max_gram_length': max_gram_length, 'max_skip_count': max_skip_count, 'min_gram_length': min_gram_length, 'mode': mode, 'ngram_counts': ngram_counts, 'ngram_indexes': ngram_indexes, 'pool_int64s': pool_int64s, 'pool_strings': pool_strings, 'weights': weights}, name)

    def ThresholdedRelu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """ThresholdedRelu takes one input data (Tensor<T>) and produces one output data
        (Tensor<T>) where the rectified linear function, y = x for x > alpha, y = 0 otherwise,
        is applied to the tensor elementwise.

        Since opset 10.

        Args:
            X: Input tensor.
            alpha: Threshold value. Default: 1.

        Returns:
            Y: Output tensor.
        """
        return self._call('ThresholdedRelu', (X,), {'alpha': alpha}, name)

    def Tile(self, input: TensorLike, repeats: TensorLike, *, name: str = "") -> TensorHolder:
        """Constructs a tensor by tiling a given tensor.

        Since opset 1.

        Args:
            input: Input tensor of any shape.
            repeats: 1D int64 tensor of the same length as input's dimension number, includes
                numbers of repeated copies along input's dimensions.

        Returns:
            output: Output tensor of the same dimensions and type as tensor input.
        """
        return self._call('Tile', (input, repeats,), None, name)

    def TopK(self, X: TensorLike, K: TensorLike, *, axis: int | None = None, largest: int | None = None, sorted: int | None = None, name: str = "") -> TopKOutputs:
        """Retrieve the top-K largest or smallest elements along a specified axis.

        Since opset 1.

        Args:
            X: Tensor of shape [a_0, a_1, ..., a_{n-1}].
            K: A 1-D tensor containing a single positive value corresponding to the number of
                top elements to retrieve.
            axis: Dimension on which to do the sort. Default: -1.
            largest: Whether to return the top-K largest or smallest elements. Default: 1.
            sorted: Whether to return the elements in sorted order. Default: 1.

        Returns:
            Values: Tensor of shape [a_0, a_1, ..., a_{axis-1}, k, a_{axis+1}.
            Indices: Tensor of shape [a_0, a_1, ..., a_{axis-1}, k, a_{axis+1}.
        """
        return self._call('TopK', (X, K,), {'axis': axis, 'largest': largest, 'sorted': sorted}, name, 2, TopKOutputs)

    def Transpose(self, data: TensorLike, *, perm: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Returns a transpose of the input tensor.

        Since opset 1.

        Args:
            data: An input tensor.
            perm: A list of integers.

        Returns:
            transposed: Transposed output.
        """
        return self._call('Transpose', (data,), {'perm': perm}, name)

    def Trilu(self, input: TensorLike, k: TensorLike | None = None, *, upper: int | None = None, name: str = "") -> TensorHolder:
        """Given a 2-D matrix or batches of 2-D matrices, returns the upper or lower triangular
        part of the tensor(s).

        Since opset 14.

        Args:
            input: Input tensor of rank 2 or higher.
            k: A 0-D tensor containing a single value corresponding to the number diagonals
                above or below the main diagonal to exclude or include.
            upper: Boolean. Default: 1.

        Returns:
            output: Output tensor of the same type and shape as the input tensor.
        """
        return self._call('Trilu', (input, k,), {'upper': upper}, name)

    @overload
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "", outputs: int) -> UniqueOutputs: ...
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | UniqueOutputs:
        """Find the unique elements of a tensor.

        Since opset 11.

        Args:
            X: A N-D input tensor that is to be processed.
            axis: (Optional) The dimension to apply unique.
            sorted: (Optional) Whether to sort the unique elements in ascending order before
                returning as output. Default: 1.

        Returns:
            Y: A tensor of the same type as 'X' containing all the unique values or subtensors
                sliced along a provided 'axis' in 'X', either sorted or maintained in the same
                order they occur in input 'X'.
            indices (on request): A 1-D INT64 tensor containing indices of 'Y' elements' first
                occurrence in 'X'.
            inverse_indices (on request): A 1-D INT64 tensor containing, for elements of 'X',
                its corresponding indices in 'Y'.
            counts (on request): A 1-D INT64 tensor containing the count of each element of 'Y'
                in input 'X'.
        """
        return self._call('Unique', (X,), {'axis': axis, 'sorted': sorted}, name, 1 if outputs is None else outputs, None if outputs is None else UniqueOutputs)

    def Unpack(self, X: TensorLike, count: TensorLike, *, axis: int | None = None, bits: int | None = None, group_size: int | None = None, radix: int | None = None, name: str = "") -> TensorHolder:
        """Unpacks UINT8 or UINT32 storage words into UINT8 unsigned integer codes independently
        along `axis` (default -1).

        Since opset 29.

        Args:
            X: UINT8 or UINT32 tensor of rank at least 1, with the exact packed word count along
                axis.
            count: Scalar INT64 tensor giving the logical output length along axis.
            axis: Axis along which independent sequences are unpacked. Default: -1.
            bits: Number of bits per unsigned code.
            group_size: Codes per group.
            radix: Base of grouped codes, in [2, 256].

        Returns:
            Y: UINT8 tensor preserving every dimension except axis, which becomes count.
        """
        return self._call('Unpack', (X, count,), {'axis': axis, 'bits': bits, 'group_size': group_size, 'radix': radix}, name)

    def Unsqueeze(self, data: TensorLike, axes: TensorLike, *, name: str = "") -> TensorHolder:
        """Insert single-dimensional entries to the shape of an input tensor (`data`).

        Since opset 1.

        Args:
            data: Original tensor.
            axes: 1D tensor of integers indicating the dimensions to be inserted.

        Returns:
            expanded: Reshaped tensor with same data as input.
        """
        return self._call('Unsqueeze', (data, axes,), None, name)

    def Upsample(self, X: TensorLike, scales: TensorLike, *, mode: str | None = None, name: str = "") -> TensorHolder:
        """Upsample the input tensor. Each dimension value of the output tensor is:
        output_dimension = floor(input_dimension * scale).

        Since opset 1.

        Args:
            X: N-D tensor.
            scales: The scale array along each dimension.
            mode: Two interpolation modes: nearest (default), and linear (including bilinear,
                trilinear, etc). Default: 'nearest'.

        Returns:
            Y: N-D tensor after resizing.
        """
        return self._call('Upsample', (X, scales,), {'mode': mode}, name)

    def Where(self, condition: TensorLike, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """Return elements, either from X or Y, depending on condition.

        Since opset 9.

        Args:
            condition: When True (nonzero), yield X, otherwise yield Y.
            X: values selected at indices where condition is True.
            Y: values selected at indices where condition is False.

        Returns:
            output: Tensor of shape equal to the broadcasted shape of condition, X, and Y.
        """
        return self._call('Where', (condition, X, Y,), None, name)

    def Xor(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `xor` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.

        Args:
            A: First input operand for the logical operator.
            B: Second input operand for the logical operator.

        Returns:
            C: Result tensor.
        """
        return self._call('Xor', (A, B,), None, name)
