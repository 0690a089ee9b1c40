# Generated from onnx's schemas by `make generate`. Do not edit.
# ruff: noqa
# mypy: no-warn-return-any
"""The standard and ai.onnx.ml operators as typed methods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, overload

from onnx import GraphProto, SparseTensorProto, TensorProto, TypeProto

from graphwright._eager.holder import TensorHolder, TensorLike
from graphwright._eager.namespace import Namespace, Outputs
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


class MlOperators(Namespace):
    __slots__ = ()
    _domain = "ai.onnx.ml"

    def ArrayFeatureExtractor(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """Select elements of the input tensor based on the indices passed.<br> The indices are
        applied to the last axes of the tensor.

        Since opset 1.
        """
        return self._call('ArrayFeatureExtractor', (X, Y,), None, name)

    def Binarizer(self, X: TensorLike, *, threshold: float | None = None, name: str = "") -> TensorHolder:
        """Maps the values of the input tensor to either 0 or 1, element-wise, based on the outcome
        of a comparison against a threshold value.

        Since opset 1. Defaults in opset 1: threshold=0.
        """
        return self._call('Binarizer', (X,), {'threshold': threshold}, name)

    def CastMap(self, X: TensorLike, *, cast_to: str | None = None, map_form: str | None = None, max_map: int | None = None, name: str = "") -> TensorHolder:
        """Converts a map to a tensor.<br>The map key must be an int64 and the values will be
        ordered in ascending order based on this key.<br>The operator supports dense packing or
        sparse packing.

        Since opset 1. Defaults in opset 1: cast_to='TO_FLOAT', map_form='DENSE', max_map=1.
        """
        return self._call('CastMap', (X,), {'cast_to': cast_to, 'map_form': map_form, 'max_map': max_map}, name)

    def CategoryMapper(self, X: TensorLike, *, cats_int64s: Sequence[int] | None = None, cats_strings: Sequence[str] | None = None, default_int64: int | None = None, default_string: str | None = None, name: str = "") -> TensorHolder:
        """Converts strings to integers and vice versa.<br> Two sequences of equal length are used
        to map between integers and strings, with strings and integers at the same index
        detailing the mapping.<br> Each operator converts either integers to strings or strings
        to integers, depending.

        Since opset 1. Defaults in opset 1: default_int64=-1, default_string='_Unused'.
        """
        return self._call('CategoryMapper', (X,), {'cats_int64s': cats_int64s, 'cats_strings': cats_strings, 'default_int64': default_int64, 'default_string': default_string}, name)

    def DictVectorizer(self, X: TensorLike, *, int64_vocabulary: Sequence[int] | None = None, string_vocabulary: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """Uses an index mapping to convert a dictionary to an array.<br> Given a dictionary, each
        key is looked up in the vocabulary attribute corresponding to the key type.

        Since opset 1.
        """
        return self._call('DictVectorizer', (X,), {'int64_vocabulary': int64_vocabulary, 'string_vocabulary': string_vocabulary}, name)

    def FeatureVectorizer(self, *X: TensorLike, inputdimensions: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Concatenates input tensors into one continuous output.<br> All input shapes are 2-D and
        are concatenated along the second dimension.

        Since opset 1.
        """
        return self._call('FeatureVectorizer', (*X,), {'inputdimensions': inputdimensions}, name)

    def Imputer(self, X: TensorLike, *, imputed_value_floats: Sequence[float] | None = None, imputed_value_int64s: Sequence[int] | None = None, replaced_value_float: float | None = None, replaced_value_int64: int | None = None, name: str = "") -> TensorHolder:
        """Replaces inputs that equal one value with another, leaving all other elements alone.<br>
        This operator is typically used to replace missing values in situations where they have
        a canonical representation, such as -1, 0, NaN, or some extreme value.<br> One and only
        one of imputed_.

        Since opset 1. Defaults in opset 1: replaced_value_float=0, replaced_value_int64=0.
        """
        return self._call('Imputer', (X,), {'imputed_value_floats': imputed_value_floats, 'imputed_value_int64s': imputed_value_int64s, 'replaced_value_float': replaced_value_float, 'replaced_value_int64': replaced_value_int64}, name)

    def LabelEncoder(self, X: TensorLike, *, classes_strings: Sequence[str] | None = None, default_float: float | None = None, default_int64: int | None = None, default_string: str | None = None, default_tensor: TensorAttribute | None = None, keys_floats: Sequence[float] | None = None, keys_int64s: Sequence[int] | None = None, keys_strings: Sequence[str] | None = None, keys_tensor: TensorAttribute | None = None, values_floats: Sequence[float] | None = None, values_int64s: Sequence[int] | None = None, values_strings: Sequence[str] | None = None, values_tensor: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """Maps each element in the input tensor to another value.<br> The mapping is determined by
        the two parallel attributes, 'keys_*' and 'values_*' attribute.

        Since opset 1. Defaults in opset 4: default_float=-0, default_int64=-1,
        default_string='_Unused'.
        """
        return self._call('LabelEncoder', (X,), {'classes_strings': classes_strings, 'default_float': default_float, 'default_int64': default_int64, 'default_string': default_string, 'default_tensor': default_tensor, 'keys_floats': keys_floats, 'keys_int64s': keys_int64s, 'keys_strings': keys_strings, 'keys_tensor': keys_tensor, 'values_floats': values_floats, 'values_int64s': values_int64s, 'values_strings': values_strings, 'values_tensor': values_tensor}, name)

    def LinearClassifier(self, X: TensorLike, *, classlabels_ints: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, coefficients: Sequence[float], intercepts: Sequence[float] | None = None, multi_class: int | None = None, post_transform: str | None = None, name: str = "") -> LinearClassifierOutputs:
        """Linear classifier.

        Since opset 1. Defaults in opset 1: multi_class=0, post_transform='NONE'. Outputs: Y, Z.
        """
        return self._call('LinearClassifier', (X,), {'classlabels_ints': classlabels_ints, 'classlabels_strings': classlabels_strings, 'coefficients': coefficients, 'intercepts': intercepts, 'multi_class': multi_class, 'post_transform': post_transform}, name, 2, LinearClassifierOutputs)

    def LinearRegressor(self, X: TensorLike, *, coefficients: Sequence[float] | None = None, intercepts: Sequence[float] | None = None, post_transform: str | None = None, targets: int | None = None, name: str = "") -> TensorHolder:
        """Generalized linear regression evaluation.<br> If targets is set to 1 (default) then
        univariate regression is performed.<br> If targets is set to M then M sets of
        coefficients must be passed in as a sequence and M results will be output for each input
        n in N.<br> The coefficients.

        Since opset 1. Defaults in opset 1: post_transform='NONE', targets=1.
        """
        return self._call('LinearRegressor', (X,), {'coefficients': coefficients, 'intercepts': intercepts, 'post_transform': post_transform, 'targets': targets}, name)

    def Normalizer(self, X: TensorLike, *, norm: str | None = None, name: str = "") -> TensorHolder:
        """Normalize the input.

        Since opset 1. Defaults in opset 1: norm='MAX'.
        """
        return self._call('Normalizer', (X,), {'norm': norm}, name)

    def OneHotEncoder(self, X: TensorLike, *, cats_int64s: Sequence[int] | None = None, cats_strings: Sequence[str] | None = None, zeros: int | None = None, name: str = "") -> TensorHolder:
        """Replace each input element with an array of ones and zeros, where a single one is placed
        at the index of the category that was passed in.

        Since opset 1. Defaults in opset 1: zeros=1.
        """
        return self._call('OneHotEncoder', (X,), {'cats_int64s': cats_int64s, 'cats_strings': cats_strings, 'zeros': zeros}, name)

    def SVMClassifier(self, X: TensorLike, *, classlabels_ints: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, coefficients: Sequence[float] | None = None, kernel_params: Sequence[float] | None = None, kernel_type: str | None = None, post_transform: str | None = None, prob_a: Sequence[float] | None = None, prob_b: Sequence[float] | None = None, rho: Sequence[float] | None = None, support_vectors: Sequence[float] | None = None, vectors_per_class: Sequence[int] | None = None, name: str = "") -> SVMClassifierOutputs:
        """Support Vector Machine classifier.

        Since opset 1. Defaults in opset 1: kernel_type='LINEAR', post_transform='NONE'.
        Outputs: Y, Z.
        """
        return self._call('SVMClassifier', (X,), {'classlabels_ints': classlabels_ints, 'classlabels_strings': classlabels_strings, 'coefficients': coefficients, 'kernel_params': kernel_params, 'kernel_type': kernel_type, 'post_transform': post_transform, 'prob_a': prob_a, 'prob_b': prob_b, 'rho': rho, 'support_vectors': support_vectors, 'vectors_per_class': vectors_per_class}, name, 2, SVMClassifierOutputs)

    def SVMRegressor(self, X: TensorLike, *, coefficients: Sequence[float] | None = None, kernel_params: Sequence[float] | None = None, kernel_type: str | None = None, n_supports: int | None = None, one_class: int | None = None, post_transform: str | None = None, rho: Sequence[float] | None = None, support_vectors: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """Support Vector Machine regression prediction and one-class SVM anomaly detection.

        Since opset 1. Defaults in opset 1: kernel_type='LINEAR', n_supports=0, one_class=0,
        post_transform='NONE'.
        """
        return self._call('SVMRegressor', (X,), {'coefficients': coefficients, 'kernel_params': kernel_params, 'kernel_type': kernel_type, 'n_supports': n_supports, 'one_class': one_class, 'post_transform': post_transform, 'rho': rho, 'support_vectors': support_vectors}, name)

    def Scaler(self, X: TensorLike, *, offset: Sequence[float] | None = None, scale: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """Rescale input data, for example to standardize features by removing the mean and scaling
        to unit variance.

        Since opset 1.
        """
        return self._call('Scaler', (X,), {'offset': offset, 'scale': scale}, name)

    def TreeEnsemble(self, X: TensorLike, *, aggregate_function: int | None = None, leaf_targetids: Sequence[int], leaf_weights: TensorAttribute, membership_values: TensorAttribute | None = None, n_targets: int | None = None, nodes_falseleafs: Sequence[int], nodes_falsenodeids: Sequence[int], nodes_featureids: Sequence[int], nodes_hitrates: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: TensorAttribute, nodes_splits: TensorAttribute, nodes_trueleafs: Sequence[int], nodes_truenodeids: Sequence[int], post_transform: int | None = None, tree_roots: Sequence[int], name: str = "") -> TensorHolder:
        """Tree Ensemble operator.

        Since opset 5. Defaults in opset 5: aggregate_function=1, post_transform=0.
        """
        return self._call('TreeEnsemble', (X,), {'aggregate_function': aggregate_function, 'leaf_targetids': leaf_targetids, 'leaf_weights': leaf_weights, 'membership_values': membership_values, 'n_targets': n_targets, 'nodes_falseleafs': nodes_falseleafs, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_splits': nodes_splits, 'nodes_trueleafs': nodes_trueleafs, 'nodes_truenodeids': nodes_truenodeids, 'post_transform': post_transform, 'tree_roots': tree_roots}, name)

    def TreeEnsembleClassifier(self, X: TensorLike, *, base_values: Sequence[float] | None = None, base_values_as_tensor: TensorAttribute | None = None, class_ids: Sequence[int] | None = None, class_nodeids: Sequence[int] | None = None, class_treeids: Sequence[int] | None = None, class_weights: Sequence[float] | None = None, class_weights_as_tensor: TensorAttribute | None = None, classlabels_int64s: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, nodes_falsenodeids: Sequence[int] | None = None, nodes_featureids: Sequence[int] | None = None, nodes_hitrates: Sequence[float] | None = None, nodes_hitrates_as_tensor: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: Sequence[str] | None = None, nodes_nodeids: Sequence[int] | None = None, nodes_treeids: Sequence[int] | None = None, nodes_truenodeids: Sequence[int] | None = None, nodes_values: Sequence[float] | None = None, nodes_values_as_tensor: TensorAttribute | None = None, post_transform: str | None = None, name: str = "") -> TreeEnsembleClassifierOutputs:
        """Tree Ensemble classifier.

        Since opset 1. Defaults in opset 3: post_transform='NONE'. Outputs: Y, Z.
        """
        return self._call('TreeEnsembleClassifier', (X,), {'base_values': base_values, 'base_values_as_tensor': base_values_as_tensor, 'class_ids': class_ids, 'class_nodeids': class_nodeids, 'class_treeids': class_treeids, 'class_weights': class_weights, 'class_weights_as_tensor': class_weights_as_tensor, 'classlabels_int64s': classlabels_int64s, 'classlabels_strings': classlabels_strings, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_hitrates_as_tensor': nodes_hitrates_as_tensor, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_nodeids': nodes_nodeids, 'nodes_treeids': nodes_treeids, 'nodes_truenodeids': nodes_truenodeids, 'nodes_values': nodes_values, 'nodes_values_as_tensor': nodes_values_as_tensor, 'post_transform': post_transform}, name, 2, TreeEnsembleClassifierOutputs)

    def TreeEnsembleRegressor(self, X: TensorLike, *, aggregate_function: str | None = None, base_values: Sequence[float] | None = None, base_values_as_tensor: TensorAttribute | None = None, n_targets: int | None = None, nodes_falsenodeids: Sequence[int] | None = None, nodes_featureids: Sequence[int] | None = None, nodes_hitrates: Sequence[float] | None = None, nodes_hitrates_as_tensor: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: Sequence[str] | None = None, nodes_nodeids: Sequence[int] | None = None, nodes_treeids: Sequence[int] | None = None, nodes_truenodeids: Sequence[int] | None = None, nodes_values: Sequence[float] | None = None, nodes_values_as_tensor: TensorAttribute | None = None, post_transform: str | None = None, target_ids: Sequence[int] | None = None, target_nodeids: Sequence[int] | None = None, target_treeids: Sequence[int] | None = None, target_weights: Sequence[float] | None = None, target_weights_as_tensor: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """Tree Ensemble regressor.

        Since opset 1. Defaults in opset 3: aggregate_function='SUM', post_transform='NONE'.
        """
        return self._call('TreeEnsembleRegressor', (X,), {'aggregate_function': aggregate_function, 'base_values': base_values, 'base_values_as_tensor': base_values_as_tensor, 'n_targets': n_targets, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_hitrates_as_tensor': nodes_hitrates_as_tensor, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_nodeids': nodes_nodeids, 'nodes_treeids': nodes_treeids, 'nodes_truenodeids': nodes_truenodeids, 'nodes_values': nodes_values, 'nodes_values_as_tensor': nodes_values_as_tensor, 'post_transform': post_transform, 'target_ids': target_ids, 'target_nodeids': target_nodeids, 'target_treeids': target_treeids, 'target_weights': target_weights, 'target_weights_as_tensor': target_weights_as_tensor}, name)

    def ZipMap(self, X: TensorLike, *, classlabels_int64s: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """Creates a map from the input and the attributes.<br> The values are provided by the
        input tensor, while the keys are specified by the attributes.

        Since opset 1.
        """
        return self._call('ZipMap', (X,), {'classlabels_int64s': classlabels_int64s, 'classlabels_strings': classlabels_strings}, name)


class Operators(Namespace):
    __slots__ = ()

    @property
    def ml(self) -> MlOperators:
        return MlOperators(self._space)

    def Abs(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Absolute takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        absolute value, y = abs(x), is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Abs', (X,), None, name)

    def Acos(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the arccosine (inverse of cosine) of the given input tensor, element-wise.

        Since opset 7.
        """
        return self._call('Acos', (input,), None, name)

    def Acosh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic arccosine of the given input tensor element-wise.

        Since opset 9.
        """
        return self._call('Acosh', (input,), None, name)

    def Add(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary addition (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Add', (A, B,), None, name)

    def AffineGrid(self, theta: TensorLike, size: TensorLike, *, align_corners: int | None = None, name: str = "") -> TensorHolder:
        """Generates a 2D or 3D flow field (sampling grid), given a batch of affine matrices theta
        (https://pytorch.org/docs/stable/generated/torch.nn.functional.affine_grid.html).

        Since opset 20. Defaults in opset 20: align_corners=0.
        """
        return self._call('AffineGrid', (theta, size,), {'align_corners': align_corners}, name)

    def And(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `and` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('And', (A, B,), None, name)

    def ArgMax(self, data: TensorLike, *, axis: int | None = None, keepdims: int | None = None, select_last_index: int | None = None, name: str = "") -> TensorHolder:
        """Computes the indices of the max elements of the input tensor's element along the
        provided axis.

        Since opset 1. Defaults in opset 13: axis=0, keepdims=1, select_last_index=0.
        """
        return self._call('ArgMax', (data,), {'axis': axis, 'keepdims': keepdims, 'select_last_index': select_last_index}, name)

    def ArgMin(self, data: TensorLike, *, axis: int | None = None, keepdims: int | None = None, select_last_index: int | None = None, name: str = "") -> TensorHolder:
        """Computes the indices of the min elements of the input tensor's element along the
        provided axis.

        Since opset 1. Defaults in opset 13: axis=0, keepdims=1, select_last_index=0.
        """
        return self._call('ArgMin', (data,), {'axis': axis, 'keepdims': keepdims, 'select_last_index': select_last_index}, name)

    def Asin(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the arcsine (inverse of sine) of the given input tensor, element-wise.

        Since opset 7.
        """
        return self._call('Asin', (input,), None, name)

    def Asinh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic arcsine of the given input tensor element-wise.

        Since opset 9.
        """
        return self._call('Asinh', (input,), None, name)

    def Atan(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the arctangent (inverse of tangent) of the given input tensor, element-wise.

        Since opset 7.
        """
        return self._call('Atan', (input,), None, name)

    def Atanh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic arctangent of the given input tensor element-wise.

        Since opset 9.
        """
        return self._call('Atanh', (input,), None, name)

    @overload
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "", outputs: int) -> AttentionOutputs: ...
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | AttentionOutputs:
        """Computes scaled dot product attention on query, key and value tensors, using an optional
        attention mask if passed.

        Since opset 23. Defaults in opset 25: is_causal=0, left_window_size=-1,
        qk_matmul_output_mode=0, right_window_size=-1, softcap=0. Outputs: Y, present_key?,
        present_value?, qk_matmul_output?.
        """
        return self._call('Attention', (Q, K, V, attn_mask, past_key, past_value, nonpad_kv_seqlen,), {'is_causal': is_causal, 'kv_num_heads': kv_num_heads, 'left_window_size': left_window_size, 'q_num_heads': q_num_heads, 'qk_matmul_output_mode': qk_matmul_output_mode, 'right_window_size': right_window_size, 'scale': scale, 'softcap': softcap, 'softmax_precision': softmax_precision}, name, 1 if outputs is None else outputs, None if outputs is None else AttentionOutputs)

    def AveragePool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, count_include_pad: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """AveragePool consumes an input tensor X and applies average pooling across the tensor
        according to kernel sizes, stride sizes, and pad lengths.

        Since opset 1. Defaults in opset 22: auto_pad='NOTSET', ceil_mode=0,
        count_include_pad=0.
        """
        return self._call('AveragePool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'count_include_pad': count_include_pad, 'dilations': dilations, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    @overload
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "", outputs: int) -> BatchNormalizationOutputs: ...
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | BatchNormalizationOutputs:
        """Carries out batch normalization as described in the paper
        https://arxiv.org/abs/1502.03167.

        Since opset 1. Defaults in opset 15: epsilon=1e-05, momentum=0.9, spatial=1,
        training_mode=0. Outputs: Y, running_mean?, running_var?.
        """
        return self._call('BatchNormalization', (X, scale, B, input_mean, input_var,), {'epsilon': epsilon, 'momentum': momentum, 'spatial': spatial, 'training_mode': training_mode}, name, 1 if outputs is None else outputs, None if outputs is None else BatchNormalizationOutputs)

    def Bernoulli(self, input: TensorLike, *, dtype: DTypeLike | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Draws binary random numbers (0 or 1) from a Bernoulli distribution.

        Since opset 15.
        """
        return self._call('Bernoulli', (input,), {'dtype': dtype, 'seed': seed}, name)

    def BitCast(self, input: TensorLike, *, to: DTypeLike, name: str = "") -> TensorHolder:
        """Reinterprets the binary representation of a tensor as a different data type, specified
        by the 'to' attribute.

        Since opset 26.
        """
        return self._call('BitCast', (input,), {'to': to}, name)

    def BitShift(self, X: TensorLike, Y: TensorLike, *, direction: str, name: str = "") -> TensorHolder:
        """Bitwise shift operator performs element-wise operation.

        Since opset 11.
        """
        return self._call('BitShift', (X, Y,), {'direction': direction}, name)

    def BitwiseAnd(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulting from performing the bitwise `and` operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 18.
        """
        return self._call('BitwiseAnd', (A, B,), None, name)

    def BitwiseNot(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the bitwise not of the input tensor element-wise.

        Since opset 18.
        """
        return self._call('BitwiseNot', (X,), None, name)

    def BitwiseOr(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulting from performing the bitwise `or` operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 18.
        """
        return self._call('BitwiseOr', (A, B,), None, name)

    def BitwiseXor(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulting from performing the bitwise `xor` operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 18.
        """
        return self._call('BitwiseXor', (A, B,), None, name)

    def BlackmanWindow(self, size: TensorLike, *, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """Generates a Blackman window as described in the paper
        https://ieeexplore.ieee.org/document/1455106.

        Since opset 17. Defaults in opset 17: output_datatype=1, periodic=1.
        """
        return self._call('BlackmanWindow', (size,), {'output_datatype': output_datatype, 'periodic': periodic}, name)

    def Cast(self, input: TensorLike, *, round_mode: str | None = None, saturate: int | None = None, to: DTypeLike, name: str = "") -> TensorHolder:
        """The operator casts the elements of a given input tensor to a data type specified by the
        'to' argument and returns an output tensor of the same size in the converted type.

        Since opset 1. Defaults in opset 28: round_mode='up', saturate=1.
        """
        return self._call('Cast', (input,), {'round_mode': round_mode, 'saturate': saturate, 'to': to}, name)

    def CastLike(self, input: TensorLike, target_type: TensorLike, *, round_mode: str | None = None, saturate: int | None = None, name: str = "") -> TensorHolder:
        """The operator casts the elements of a given input tensor (the first input) to the same
        data type as the elements of the second input tensor.

        Since opset 15. Defaults in opset 25: round_mode='up', saturate=1.
        """
        return self._call('CastLike', (input, target_type,), {'round_mode': round_mode, 'saturate': saturate}, name)

    def CausalConvWithState(self, input: TensorLike, weight: TensorLike, bias: TensorLike | None = None, past_state: TensorLike | None = None, *, activation: str | None = None, dilation: int | None = None, name: str = "") -> CausalConvWithStateOutputs:
        """Stateful causal one-dimensional depthwise convolution.

        Since opset 27. Defaults in opset 29: activation='none', dilation=1. Outputs: output,
        present_state.
        """
        return self._call('CausalConvWithState', (input, weight, bias, past_state,), {'activation': activation, 'dilation': dilation}, name, 2, CausalConvWithStateOutputs)

    def Ceil(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Ceil takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        ceil is, y = ceil(x), is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Ceil', (X,), None, name)

    def Celu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """Continuously Differentiable Exponential Linear Units.

        Since opset 12. Defaults in opset 28: alpha=1.
        """
        return self._call('Celu', (X,), {'alpha': alpha}, name)

    def CenterCropPad(self, input_data: TensorLike, shape: TensorLike, *, axes: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Center crop or pad an input to given dimensions.

        Since opset 18.
        """
        return self._call('CenterCropPad', (input_data, shape,), {'axes': axes}, name)

    def Clip(self, input: TensorLike, min: TensorLike | None = None, max: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Clip operator limits the given input within an interval.

        Since opset 1.
        """
        return self._call('Clip', (input, min, max,), None, name)

    def Col2Im(self, input: TensorLike, image_shape: TensorLike, block_shape: TensorLike, *, dilations: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The operator rearranges column blocks back into a multidimensional image Col2Im behaves
        similarly to PyTorch's fold
        https://pytorch.org/docs/stable/generated/torch.nn.Fold.html, but it only supports
        *batched* multi-dimensional image tensors.

        Since opset 18.
        """
        return self._call('Col2Im', (input, image_shape, block_shape,), {'dilations': dilations, 'pads': pads, 'strides': strides}, name)

    def Compress(self, input: TensorLike, condition: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Selects slices from an input tensor along a given axis where condition evaluates to True
        for each axis index.

        Since opset 9.
        """
        return self._call('Compress', (input, condition,), {'axis': axis}, name)

    def Concat(self, *inputs: TensorLike, axis: int, name: str = "") -> TensorHolder:
        """Concatenate a list of tensors into a single tensor.

        Since opset 1.
        """
        return self._call('Concat', (*inputs,), {'axis': axis}, name)

    def ConcatFromSequence(self, input_sequence: TensorLike, *, axis: int, new_axis: int | None = None, name: str = "") -> TensorHolder:
        """Concatenate a sequence of tensors into a single tensor.

        Since opset 11. Defaults in opset 11: new_axis=0.
        """
        return self._call('ConcatFromSequence', (input_sequence,), {'axis': axis, 'new_axis': new_axis}, name)

    def Constant(self, *, sparse_value: SparseTensorProto | None = None, value: TensorAttribute | None = None, value_float: float | None = None, value_floats: Sequence[float] | None = None, value_int: int | None = None, value_ints: Sequence[int] | None = None, value_string: str | None = None, value_strings: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """This operator produces a constant tensor.

        Since opset 1.
        """
        return self._call('Constant', (), {'sparse_value': sparse_value, 'value': value, 'value_float': value_float, 'value_floats': value_floats, 'value_int': value_int, 'value_ints': value_ints, 'value_string': value_string, 'value_strings': value_strings}, name)

    def ConstantOfShape(self, input: TensorLike, *, value: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor with given value and shape.

        Since opset 9.
        """
        return self._call('ConstantOfShape', (input,), {'value': value}, name)

    def Conv(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The convolution operator consumes an input tensor and a filter, and computes the output.

        Since opset 1. Defaults in opset 22: auto_pad='NOTSET', group=1.
        """
        return self._call('Conv', (X, W, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def ConvInteger(self, x: TensorLike, w: TensorLike, x_zero_point: TensorLike | None = None, w_zero_point: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The integer convolution operator consumes an input tensor, its zero-point, a filter, and
        its zero-point, and computes the output.

        Since opset 10. Defaults in opset 10: auto_pad='NOTSET', group=1.
        """
        return self._call('ConvInteger', (x, w, x_zero_point, w_zero_point,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def ConvTranspose(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, output_padding: Sequence[int] | None = None, output_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The convolution transpose operator consumes an input tensor and a filter, and computes
        the output.

        Since opset 1. Defaults in opset 22: auto_pad='NOTSET', group=1.
        """
        return self._call('ConvTranspose', (X, W, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'output_padding': output_padding, 'output_shape': output_shape, 'pads': pads, 'strides': strides}, name)

    def Cos(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the cosine of the given input tensor, element-wise.

        Since opset 7.
        """
        return self._call('Cos', (input,), None, name)

    def Cosh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic cosine of the given input tensor element-wise.

        Since opset 9.
        """
        return self._call('Cosh', (input,), None, name)

    def CumProd(self, x: TensorLike, axis: TensorLike, *, exclusive: int | None = None, reverse: int | None = None, name: str = "") -> TensorHolder:
        """Performs cumulative product of the input elements along the given axis.

        Since opset 26. Defaults in opset 26: exclusive=0, reverse=0.
        """
        return self._call('CumProd', (x, axis,), {'exclusive': exclusive, 'reverse': reverse}, name)

    def CumSum(self, x: TensorLike, axis: TensorLike, *, exclusive: int | None = None, reverse: int | None = None, name: str = "") -> TensorHolder:
        """Performs cumulative sum of the input elements along the given axis.

        Since opset 11. Defaults in opset 14: exclusive=0, reverse=0.
        """
        return self._call('CumSum', (x, axis,), {'exclusive': exclusive, 'reverse': reverse}, name)

    def DFT(self, input: TensorLike, dft_length: TensorLike | None = None, axis: TensorLike | None = None, *, inverse: int | None = None, onesided: int | None = None, name: str = "") -> TensorHolder:
        """Computes the discrete Fourier Transform (DFT) of the input.

        Since opset 17. Defaults in opset 20: inverse=0, onesided=0.
        """
        return self._call('DFT', (input, dft_length, axis,), {'inverse': inverse, 'onesided': onesided}, name)

    def DeformConv(self, X: TensorLike, W: TensorLike, offset: TensorLike, B: TensorLike | None = None, mask: TensorLike | None = None, *, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, offset_group: int | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Performs deformable convolution as described in https://arxiv.org/abs/1703.06211 and
        https://arxiv.org/abs/1811.11168.

        Since opset 19. Defaults in opset 22: group=1, offset_group=1.
        """
        return self._call('DeformConv', (X, W, offset, B, mask,), {'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'offset_group': offset_group, 'pads': pads, 'strides': strides}, name)

    def DepthToSpace(self, input: TensorLike, *, blocksize: int, mode: str | None = None, name: str = "") -> TensorHolder:
        """DepthToSpace rearranges (permutes) data from depth into blocks of spatial data.

        Since opset 1. Defaults in opset 28: mode='DCR'.
        """
        return self._call('DepthToSpace', (input,), {'blocksize': blocksize, 'mode': mode}, name)

    def DequantizeLinear(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike | None = None, *, axis: int | None = None, block_size: int | None = None, output_dtype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """The linear dequantization operator.

        Since opset 10. Defaults in opset 28: axis=1, block_size=0, output_dtype=0.
        """
        return self._call('DequantizeLinear', (x, x_scale, x_zero_point,), {'axis': axis, 'block_size': block_size, 'output_dtype': output_dtype}, name)

    def DequantizePacked(self, x: TensorLike, *, format: str, output_dtype: DTypeLike | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """Dequantizes the packed payload of one quantized tensor.

        Since opset 29. Defaults in opset 29: output_dtype=1.
        """
        return self._call('DequantizePacked', (x,), {'format': format, 'output_dtype': output_dtype, 'shape': shape}, name)

    def Det(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Det calculates determinant of a square matrix or batches of square matrices.

        Since opset 11.
        """
        return self._call('Det', (X,), None, name)

    def Div(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary division (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Div', (A, B,), None, name)

    @overload
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int) -> DropoutOutputs: ...
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | DropoutOutputs:
        """Dropout takes an input floating-point tensor, an optional input ratio (floating-point
        scalar) and an optional input training_mode (boolean scalar).

        Since opset 1. Outputs: output, mask?.
        """
        return self._call('Dropout', (data, ratio, training_mode,), {'seed': seed}, name, 1 if outputs is None else outputs, None if outputs is None else DropoutOutputs)

    def DynamicQuantizeLinear(self, x: TensorLike, *, name: str = "") -> DynamicQuantizeLinearOutputs:
        """A Function to fuse calculation for Scale, Zero Point and FP32->8Bit conversion of FP32
        Input data.

        Since opset 11. Outputs: y, y_scale, y_zero_point.
        """
        return self._call('DynamicQuantizeLinear', (x,), None, name, 3, DynamicQuantizeLinearOutputs)

    def Einsum(self, *Inputs: TensorLike, equation: str, name: str = "") -> TensorHolder:
        """An einsum of the form `term1, term2 -> output-term` produces an output tensor using the
        following equation.

        Since opset 12.
        """
        return self._call('Einsum', (*Inputs,), {'equation': equation}, name)

    def Elu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """Elu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        function `f(x) = alpha * (exp(x) - 1.) for x < 0`, `f(x) = x for x >= 0`., is applied to
        the tensor elementwise.

        Since opset 1. Defaults in opset 22: alpha=1.
        """
        return self._call('Elu', (X,), {'alpha': alpha}, name)

    def Equal(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `equal` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Equal', (A, B,), None, name)

    def Erf(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Computes the error function of the given input tensor element-wise.

        Since opset 9.
        """
        return self._call('Erf', (input,), None, name)

    def Exp(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the exponential of the given input tensor, element-wise.

        Since opset 1.
        """
        return self._call('Exp', (input,), None, name)

    def Expand(self, input: TensorLike, shape: TensorLike, *, name: str = "") -> TensorHolder:
        """Broadcast the input tensor following the given shape and the broadcast rule.

        Since opset 8.
        """
        return self._call('Expand', (input, shape,), None, name)

    def Expm1(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Computes `exp(x) - 1` element-wise, where `exp` is the exponential to base `e`.

        Since opset 29.
        """
        return self._call('Expm1', (input,), None, name)

    def EyeLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, k: int | None = None, name: str = "") -> TensorHolder:
        """Generate a 2D tensor (matrix) with ones on the diagonal and zeros everywhere else.

        Since opset 9. Defaults in opset 22: k=0.
        """
        return self._call('EyeLike', (input,), {'dtype': dtype, 'k': k}, name)

    def Flatten(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Flattens the input tensor into a 2D matrix.

        Since opset 1. Defaults in opset 25: axis=1.
        """
        return self._call('Flatten', (input,), {'axis': axis}, name)

    def Floor(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Floor takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        the floor is, y = floor(x), is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Floor', (X,), None, name)

    @overload
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "", outputs: int) -> GRUOutputs: ...
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | GRUOutputs:
        """Computes an one-layer GRU.

        Since opset 1. Defaults in opset 22: direction='forward', layout=0,
        linear_before_reset=0. Outputs: Y?, Y_h?.
        """
        return self._call('GRU', (X, W, R, B, sequence_lens, initial_h,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'layout': layout, 'linear_before_reset': linear_before_reset}, name, 1 if outputs is None else outputs, None if outputs is None else GRUOutputs)

    def Gather(self, data: TensorLike, indices: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Given `data` tensor of rank r >= 1, and `indices` tensor of rank q, gather entries of
        the axis dimension of `data` (by default outer-most one as axis=0) indexed by `indices`,
        and concatenates them in an output tensor of rank q + (r - 1).

        Since opset 1. Defaults in opset 13: axis=0.
        """
        return self._call('Gather', (data, indices,), {'axis': axis}, name)

    def GatherElements(self, data: TensorLike, indices: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """GatherElements takes two inputs `data` and `indices` of the same rank r >= 1 and an
        optional attribute `axis` that identifies an axis of `data` (by default, the outer-most
        axis, that is axis 0).

        Since opset 11. Defaults in opset 13: axis=0.
        """
        return self._call('GatherElements', (data, indices,), {'axis': axis}, name)

    def GatherND(self, data: TensorLike, indices: TensorLike, *, batch_dims: int | None = None, name: str = "") -> TensorHolder:
        """Given `data` tensor of rank `r` >= 1, `indices` tensor of rank `q` >= 1, and
        `batch_dims` integer `b`, this operator gathers slices of `data` into an output tensor
        of rank `q + r - indices_shape[-1] - 1 - b`.

        Since opset 11. Defaults in opset 29: batch_dims=0.
        """
        return self._call('GatherND', (data, indices,), {'batch_dims': batch_dims}, name)

    def GeGLU(self, A: TensorLike, B: TensorLike, *, approximate: str | None = None, name: str = "") -> TensorHolder:
        """GeGLU is a gated activation that takes two inputs, a gate `A` and a linear (value) input
        `B`, and produces one output `Y`.

        Since opset 29. Defaults in opset 29: approximate='none'.
        """
        return self._call('GeGLU', (A, B,), {'approximate': approximate}, name)

    def Gelu(self, X: TensorLike, *, approximate: str | None = None, name: str = "") -> TensorHolder:
        """Gelu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        gaussian error linear units function, $y = 0.5 * x * (1 + erf(x/sqrt(2)))$ is applied to
        the tensor elementwise.

        Since opset 20. Defaults in opset 20: approximate='none'.
        """
        return self._call('Gelu', (X,), {'approximate': approximate}, name)

    def Gemm(self, A: TensorLike, B: TensorLike, C: TensorLike | None = None, *, alpha: float | None = None, beta: float | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """Generalized matrix multiplication.

        Since opset 1. Defaults in opset 29: alpha=1, beta=1, transA=0, transB=0.
        """
        return self._call('Gemm', (A, B, C,), {'alpha': alpha, 'beta': beta, 'transA': transA, 'transB': transB}, name)

    def GlobalAveragePool(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """GlobalAveragePool consumes an input tensor X and applies average pooling across the
        values in the same channel.

        Since opset 1.
        """
        return self._call('GlobalAveragePool', (X,), None, name)

    def GlobalLpPool(self, X: TensorLike, *, p: int | None = None, name: str = "") -> TensorHolder:
        """GlobalLpPool consumes an input tensor X and applies lp pool pooling across the values in
        the same channel.

        Since opset 1. Defaults in opset 22: p=2.
        """
        return self._call('GlobalLpPool', (X,), {'p': p}, name)

    def GlobalMaxPool(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """GlobalMaxPool consumes an input tensor X and applies max pooling across the values in
        the same channel.

        Since opset 1.
        """
        return self._call('GlobalMaxPool', (X,), None, name)

    def Greater(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `greater` logical operation elementwise
        on the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Greater', (A, B,), None, name)

    def GreaterOrEqual(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `greater_equal` logical operation
        elementwise on the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 12.
        """
        return self._call('GreaterOrEqual', (A, B,), None, name)

    def GridSample(self, X: TensorLike, grid: TensorLike, *, align_corners: int | None = None, mode: str | None = None, padding_mode: str | None = None, name: str = "") -> TensorHolder:
        """Given an input `X` and a flow-field `grid`, computes the output `Y` using `X` values and
        pixel locations from the `grid`.

        Since opset 16. Defaults in opset 22: align_corners=0, mode='linear',
        padding_mode='zeros'.
        """
        return self._call('GridSample', (X, grid,), {'align_corners': align_corners, 'mode': mode, 'padding_mode': padding_mode}, name)

    def GroupNormalization(self, X: TensorLike, scale: TensorLike, bias: TensorLike, *, epsilon: float | None = None, num_groups: int, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """A GroupNormalization function.

        Since opset 21. Defaults in opset 21: epsilon=1e-05, stash_type=1.
        """
        return self._call('GroupNormalization', (X, scale, bias,), {'epsilon': epsilon, 'num_groups': num_groups, 'stash_type': stash_type}, name)

    def GroupedMatMul(self, input: TensorLike, weights: TensorLike, group_indices: TensorLike, bias: TensorLike | None = None, *, transB: int | None = None, name: str = "") -> TensorHolder:
        """GroupedMatMul multiplies each row of a token matrix by one or more selected group
        (expert) weight matrices.

        Since opset 29. Defaults in opset 29: transB=0.
        """
        return self._call('GroupedMatMul', (input, weights, group_indices, bias,), {'transB': transB}, name)

    def HammingWindow(self, size: TensorLike, *, alpha: float | None = None, beta: float | None = None, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """Generates a one-dimensional Hamming window of length `N`, where `N` is the positive
        integer specified by the scalar input `size`.

        Since opset 17. Defaults in opset 29: alpha=0.54, beta=0.46, output_datatype=1,
        periodic=1.
        """
        return self._call('HammingWindow', (size,), {'alpha': alpha, 'beta': beta, 'output_datatype': output_datatype, 'periodic': periodic}, name)

    def HannWindow(self, size: TensorLike, *, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """Generates a Hann window as described in the paper
        https://ieeexplore.ieee.org/document/1455106.

        Since opset 17. Defaults in opset 17: output_datatype=1, periodic=1.
        """
        return self._call('HannWindow', (size,), {'output_datatype': output_datatype, 'periodic': periodic}, name)

    def HardSigmoid(self, X: TensorLike, *, alpha: float | None = None, beta: float | None = None, name: str = "") -> TensorHolder:
        """HardSigmoid takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the HardSigmoid function, y = max(0, min(1, alpha * x + beta)), is applied to the
        tensor elementwise.

        Since opset 1. Defaults in opset 22: alpha=0.2, beta=0.5.
        """
        return self._call('HardSigmoid', (X,), {'alpha': alpha, 'beta': beta}, name)

    def HardSwish(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """HardSwish takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the HardSwish function, y = x * max(0, min(1, alpha * x + beta)) = x *
        HardSigmoid<alpha, beta>(x), where alpha = 1/6 and beta = 0.5, is applied to the tensor
        elementwise.

        Since opset 14.
        """
        return self._call('HardSwish', (X,), None, name)

    def Hardmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The operator computes the hardmax values for the given input.

        Since opset 1. Defaults in opset 13: axis=-1.
        """
        return self._call('Hardmax', (input,), {'axis': axis}, name)

    def Identity(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Identity operator.

        Since opset 1.
        """
        return self._call('Identity', (input,), None, name)

    def If(self, cond: TensorLike, *, else_branch: GraphAttribute, then_branch: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """If conditional.

        Since opset 1.
        """
        return self._call_with_bodies('If', (cond,), {'else_branch': else_branch, 'then_branch': then_branch}, name, outputs)

    def ImageDecoder(self, encoded_stream: TensorLike, *, pixel_format: str | None = None, name: str = "") -> TensorHolder:
        """Loads and decodes and image from a file.

        Since opset 20. Defaults in opset 20: pixel_format='RGB'.
        """
        return self._call('ImageDecoder', (encoded_stream,), {'pixel_format': pixel_format}, name)

    def InstanceNormalization(self, input: TensorLike, scale: TensorLike, B: TensorLike, *, epsilon: float | None = None, name: str = "") -> TensorHolder:
        """Carries out instance normalization as described in the paper
        https://arxiv.org/abs/1607.08022.

        Since opset 1. Defaults in opset 22: epsilon=1e-05.
        """
        return self._call('InstanceNormalization', (input, scale, B,), {'epsilon': epsilon}, name)

    def IsInf(self, X: TensorLike, *, detect_negative: int | None = None, detect_positive: int | None = None, name: str = "") -> TensorHolder:
        """Map infinity to true and other values to false.

        Since opset 10. Defaults in opset 20: detect_negative=1, detect_positive=1.
        """
        return self._call('IsInf', (X,), {'detect_negative': detect_negative, 'detect_positive': detect_positive}, name)

    def IsNaN(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns which elements of the input are NaN.

        Since opset 9.
        """
        return self._call('IsNaN', (X,), None, name)

    def LRN(self, X: TensorLike, *, alpha: float | None = None, beta: float | None = None, bias: float | None = None, size: int, name: str = "") -> TensorHolder:
        """Local Response Normalization proposed in the [AlexNet
        paper](https://papers.nips.cc/paper/4824-imagenet-classification-with-deep-
        convolutional-neural-networks.pdf).

        Since opset 1. Defaults in opset 13: alpha=0.0001, beta=0.75, bias=1.
        """
        return self._call('LRN', (X,), {'alpha': alpha, 'beta': beta, 'bias': bias, 'size': size}, name)

    @overload
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "", outputs: int) -> LSTMOutputs: ...
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | LSTMOutputs:
        """Computes an one-layer LSTM.

        Since opset 1. Defaults in opset 22: direction='forward', input_forget=0, layout=0.
        Outputs: Y?, Y_h?, Y_c?.
        """
        return self._call('LSTM', (X, W, R, B, sequence_lens, initial_h, initial_c, P,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'input_forget': input_forget, 'layout': layout}, name, 1 if outputs is None else outputs, None if outputs is None else LSTMOutputs)

    @overload
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "", outputs: int) -> LayerNormalizationOutputs: ...
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | LayerNormalizationOutputs:
        """This is layer normalization defined in ONNX as function.

        Since opset 17. Defaults in opset 17: axis=-1, epsilon=1e-05, stash_type=1. Outputs: Y,
        Mean?, InvStdDev?.
        """
        return self._call('LayerNormalization', (X, Scale, B,), {'axis': axis, 'epsilon': epsilon, 'stash_type': stash_type}, name, 1 if outputs is None else outputs, None if outputs is None else LayerNormalizationOutputs)

    def LeakyRelu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """LeakyRelu takes input data (Tensor<T>) and an argument alpha, and produces one output
        data (Tensor<T>) where the function `f(x) = alpha * x for x < 0`, `f(x) = x for x >= 0`,
        is applied to the data tensor elementwise.

        Since opset 1. Defaults in opset 16: alpha=0.01.
        """
        return self._call('LeakyRelu', (X,), {'alpha': alpha}, name)

    def Less(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `less` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Less', (A, B,), None, name)

    def LessOrEqual(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `less_equal` logical operation
        elementwise on the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 12.
        """
        return self._call('LessOrEqual', (A, B,), None, name)

    def LinearAttention(self, query: TensorLike, key: TensorLike, value: TensorLike, past_state: TensorLike | None = None, decay: TensorLike | None = None, beta: TensorLike | None = None, *, chunk_size: int | None = None, kv_num_heads: int, q_num_heads: int, scale: float | None = None, update_rule: str | None = None, v_num_heads: int | None = None, name: str = "", outputs: int = 2) -> LinearAttentionOutputs:
        """Unified recurrent linear attention for prefill and autoregressive decoding.

        Since opset 27. Defaults in opset 29: chunk_size=64, scale=0, update_rule='gated_delta',
        v_num_heads=0. Outputs: output, present_state, states?.
        """
        return self._call('LinearAttention', (query, key, value, past_state, decay, beta,), {'chunk_size': chunk_size, 'kv_num_heads': kv_num_heads, 'q_num_heads': q_num_heads, 'scale': scale, 'update_rule': update_rule, 'v_num_heads': v_num_heads}, name, outputs, LinearAttentionOutputs)

    def Log(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the natural log of the given input tensor, element-wise.

        Since opset 1.
        """
        return self._call('Log', (input,), None, name)

    def Log1p(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Computes `y = ln(1 + x)` element-wise, where `ln` is the natural logarithm.

        Since opset 29.
        """
        return self._call('Log1p', (input,), None, name)

    def LogCumSumExp(self, X: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Computes the inclusive, forward cumulative log-sum-exp of `X` along `axis`.

        Since opset 29. Defaults in opset 29: axis=0.
        """
        return self._call('LogCumSumExp', (X,), {'axis': axis}, name)

    def LogSoftmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The operator computes the log of softmax values for the given input.

        Since opset 1. Defaults in opset 13: axis=-1.
        """
        return self._call('LogSoftmax', (input,), {'axis': axis}, name)

    def Loop(self, M: TensorLike | None, cond: TensorLike | None, *v_initial: TensorLike, body: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Generic Looping construct.

        Since opset 1.
        """
        return self._call_with_bodies('Loop', (M, cond, *v_initial,), {'body': body}, name, outputs)

    def LpNormalization(self, input: TensorLike, *, axis: int | None = None, p: int | None = None, name: str = "") -> TensorHolder:
        """Given a matrix, apply Lp-normalization along the provided axis.

        Since opset 1. Defaults in opset 22: axis=-1, p=2.
        """
        return self._call('LpNormalization', (input,), {'axis': axis, 'p': p}, name)

    def LpPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], p: int | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """LpPool consumes an input tensor X and applies Lp pooling across the tensor according to
        kernel sizes, stride sizes, and pad lengths.

        Since opset 1. Defaults in opset 22: auto_pad='NOTSET', ceil_mode=0, p=2.
        """
        return self._call('LpPool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'dilations': dilations, 'kernel_shape': kernel_shape, 'p': p, 'pads': pads, 'strides': strides}, name)

    def MatMul(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Matrix product that behaves like
        [numpy.matmul](https://numpy.org/doc/stable/reference/generated/numpy.matmul.html).

        Since opset 1.
        """
        return self._call('MatMul', (A, B,), None, name)

    def MatMulInteger(self, A: TensorLike, B: TensorLike, a_zero_point: TensorLike | None = None, b_zero_point: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Matrix product that behaves like
        [numpy.matmul](https://numpy.org/doc/stable/reference/generated/numpy.matmul.html).

        Since opset 10.
        """
        return self._call('MatMulInteger', (A, B, a_zero_point, b_zero_point,), None, name)

    def Max(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise max of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Max', (*data_0,), None, name)

    @overload
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "", outputs: int) -> MaxPoolOutputs: ...
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MaxPoolOutputs:
        """MaxPool consumes an input tensor X and applies max pooling across the tensor according
        to kernel sizes, stride sizes, and pad lengths.

        Since opset 1. Defaults in opset 22: auto_pad='NOTSET', ceil_mode=0, storage_order=0.
        Outputs: Y, Indices?.
        """
        return self._call('MaxPool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'dilations': dilations, 'kernel_shape': kernel_shape, 'pads': pads, 'storage_order': storage_order, 'strides': strides}, name, 1 if outputs is None else outputs, None if outputs is None else MaxPoolOutputs)

    def MaxRoiPool(self, X: TensorLike, rois: TensorLike, *, pooled_shape: Sequence[int], spatial_scale: float | None = None, name: str = "") -> TensorHolder:
        """ROI max pool consumes an input tensor X and region of interests (RoIs) to apply max
        pooling across each RoI, to produce output 4-D tensor of shape (num_rois, channels,
        pooled_shape[0], pooled_shape[1]).

        Since opset 1. Defaults in opset 22: spatial_scale=1.
        """
        return self._call('MaxRoiPool', (X, rois,), {'pooled_shape': pooled_shape, 'spatial_scale': spatial_scale}, name)

    def MaxUnpool(self, X: TensorLike, I: TensorLike, output_shape: TensorLike | None = None, *, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """MaxUnpool essentially computes the partial inverse of the MaxPool op.

        Since opset 9.
        """
        return self._call('MaxUnpool', (X, I, output_shape,), {'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def Mean(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise mean of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Mean', (*data_0,), None, name)

    def MeanVarianceNormalization(self, X: TensorLike, *, axes: Sequence[int] | None = None, epsilon: float | None = None, name: str = "") -> TensorHolder:
        """Computes mean-variance normalization of `X`.

        Since opset 9. Defaults in opset 29: axes=(0, 2, 3), epsilon=1e-09.
        """
        return self._call('MeanVarianceNormalization', (X,), {'axes': axes, 'epsilon': epsilon}, name)

    def MelWeightMatrix(self, num_mel_bins: TensorLike, dft_length: TensorLike, sample_rate: TensorLike, lower_edge_hertz: TensorLike, upper_edge_hertz: TensorLike, *, output_datatype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """Generate a MelWeightMatrix that can be used to re-weight a Tensor containing a linearly
        sampled frequency spectra (from DFT or STFT) into num_mel_bins frequency information
        based on the [lower_edge_hertz, upper_edge_hertz] range on the mel scale.

        Since opset 17. Defaults in opset 17: output_datatype=1.
        """
        return self._call('MelWeightMatrix', (num_mel_bins, dft_length, sample_rate, lower_edge_hertz, upper_edge_hertz,), {'output_datatype': output_datatype}, name)

    def Min(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise min of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Min', (*data_0,), None, name)

    def Mish(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Mish.

        Since opset 18.
        """
        return self._call('Mish', (X,), None, name)

    def Mod(self, A: TensorLike, B: TensorLike, *, fmod: int | None = None, name: str = "") -> TensorHolder:
        """Performs an element-wise binary modulo operation.

        Since opset 10. Defaults in opset 28: fmod=0.
        """
        return self._call('Mod', (A, B,), {'fmod': fmod}, name)

    def Mul(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary multiplication (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Mul', (A, B,), None, name)

    def Multinomial(self, input: TensorLike, *, dtype: DTypeLike | None = None, sample_size: int | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor of samples from a multinomial distribution according to the
        probabilities of each of the possible outcomes.

        Since opset 7. Defaults in opset 22: dtype=6, sample_size=1.
        """
        return self._call('Multinomial', (input,), {'dtype': dtype, 'sample_size': sample_size, 'seed': seed}, name)

    def Neg(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Neg takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where each
        element flipped sign, y = -x, is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Neg', (X,), None, name)

    def NegativeLogLikelihoodLoss(self, input: TensorLike, target: TensorLike, weight: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder:
        """A NegativeLogLikelihoodLoss operator computes (weighted) negative log likelihood loss.

        Since opset 12. Defaults in opset 22: reduction='mean'.
        """
        return self._call('NegativeLogLikelihoodLoss', (input, target, weight,), {'ignore_index': ignore_index, 'reduction': reduction}, name)

    def NonMaxSuppression(self, boxes: TensorLike, scores: TensorLike, max_output_boxes_per_class: TensorLike | None = None, iou_threshold: TensorLike | None = None, score_threshold: TensorLike | None = None, *, center_point_box: int | None = None, name: str = "") -> TensorHolder:
        """Filter out boxes that have high intersection-over-union (IOU) overlap with previously
        selected boxes.

        Since opset 10. Defaults in opset 11: center_point_box=0.
        """
        return self._call('NonMaxSuppression', (boxes, scores, max_output_boxes_per_class, iou_threshold, score_threshold,), {'center_point_box': center_point_box}, name)

    def NonZero(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the indices of the elements that are non-zero (in row-major order - by
        dimension).

        Since opset 9.
        """
        return self._call('NonZero', (X,), None, name)

    def Not(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the negation of the input tensor element-wise.

        Since opset 1.
        """
        return self._call('Not', (X,), None, name)

    def OneHot(self, indices: TensorLike, depth: TensorLike, values: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Produces a one-hot tensor based on inputs.

        Since opset 9. Defaults in opset 28: axis=-1.
        """
        return self._call('OneHot', (indices, depth, values,), {'axis': axis}, name)

    def Optional(self, input: TensorLike | None = None, *, type: TypeProto | None = None, name: str = "") -> TensorHolder:
        """Constructs an optional-type value containing either an empty optional of a certain type
        specified by the attribute, or a non-empty value containing the input element.

        Since opset 15.
        """
        return self._call('Optional', (input,), {'type': type}, name)

    def OptionalGetElement(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """If the input is a tensor or sequence type, it returns the input.

        Since opset 15.
        """
        return self._call('OptionalGetElement', (input,), None, name)

    def OptionalHasElement(self, input: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Returns true if (1) the input is an optional-type and contains an element, or, (2) the
        input is a tensor or sequence type.

        Since opset 15.
        """
        return self._call('OptionalHasElement', (input,), None, name)

    def Or(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `or` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Or', (A, B,), None, name)

    def PRelu(self, X: TensorLike, slope: TensorLike, *, name: str = "") -> TensorHolder:
        """PRelu takes input data (Tensor<T>) and slope tensor as input, and produces one output
        data (Tensor<T>) where the function `f(x) = slope * x for x < 0`, `f(x) = x for x >=
        0`., is applied to the data tensor elementwise.

        Since opset 1.
        """
        return self._call('PRelu', (X, slope,), None, name)

    def Pack(self, X: TensorLike, *, axis: int | None = None, bits: int | None = None, group_size: int | None = None, output_type: int | None = None, radix: int | None = None, name: str = "") -> TensorHolder:
        """Packs UINT8 codes into UINT8 (default) or UINT32 words along `axis` (default -1).

        Since opset 29. Defaults in opset 29: axis=-1, output_type=2.
        """
        return self._call('Pack', (X,), {'axis': axis, 'bits': bits, 'group_size': group_size, 'output_type': output_type, 'radix': radix}, name)

    def Pad(self, data: TensorLike, pads: TensorLike, constant_value: TensorLike | None = None, axes: TensorLike | None = None, *, mode: str | None = None, name: str = "") -> TensorHolder:
        """Given a tensor containing the data to be padded (`data`), a tensor containing the number
        of start and end pad values for axis (`pads`), (optionally) a `mode`, and (optionally)
        `constant_value`, a padded tensor (`output`) is generated.

        Since opset 1. Defaults in opset 25: mode='constant'.
        """
        return self._call('Pad', (data, pads, constant_value, axes,), {'mode': mode}, name)

    def Pow(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """Pow takes input data (Tensor<T>) and exponent Tensor, and produces one output data
        (Tensor<T>) where the function `f(x) = x^exponent`, is applied to the data tensor
        elementwise.

        Since opset 1.
        """
        return self._call('Pow', (X, Y,), None, name)

    def QLinearConv(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike, w: TensorLike, w_scale: TensorLike, w_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The convolution operator consumes a quantized input tensor, its scale and zero point, a
        quantized filter, its scale and zero point, and output's scale and zero point, and
        computes the quantized output.

        Since opset 10. Defaults in opset 10: auto_pad='NOTSET', group=1.
        """
        return self._call('QLinearConv', (x, x_scale, x_zero_point, w, w_scale, w_zero_point, y_scale, y_zero_point, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def QLinearMatMul(self, a: TensorLike, a_scale: TensorLike, a_zero_point: TensorLike, b: TensorLike, b_scale: TensorLike, b_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, *, name: str = "") -> TensorHolder:
        """Matrix product that behaves like
        [numpy.matmul](https://numpy.org/doc/stable/reference/generated/numpy.matmul.html).

        Since opset 10.
        """
        return self._call('QLinearMatMul', (a, a_scale, a_zero_point, b, b_scale, b_zero_point, y_scale, y_zero_point,), None, name)

    def QuantizeLinear(self, x: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike | None = None, *, axis: int | None = None, block_size: int | None = None, output_dtype: DTypeLike | None = None, precision: int | None = None, saturate: int | None = None, name: str = "") -> TensorHolder:
        """The linear quantization operator consumes a high-precision tensor, a scale, and a zero
        point to compute the low-precision/quantized tensor.

        Since opset 10. Defaults in opset 28: axis=1, block_size=0, output_dtype=0, precision=0,
        saturate=1.
        """
        return self._call('QuantizeLinear', (x, y_scale, y_zero_point,), {'axis': axis, 'block_size': block_size, 'output_dtype': output_dtype, 'precision': precision, 'saturate': saturate}, name)

    def RMSNormalization(self, X: TensorLike, scale: TensorLike, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """This is RMS normalization defined in ONNX as function as described in the paper
        https://arxiv.org/pdf/1910.07467.

        Since opset 23. Defaults in opset 23: axis=-1, epsilon=1e-05, stash_type=1.
        """
        return self._call('RMSNormalization', (X, scale,), {'axis': axis, 'epsilon': epsilon, 'stash_type': stash_type}, name)

    @overload
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "", outputs: int) -> RNNOutputs: ...
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | RNNOutputs:
        """Computes an one-layer simple RNN.

        Since opset 1. Defaults in opset 22: activations=('Tanh', 'Tanh'), direction='forward',
        layout=0. Outputs: Y?, Y_h?.
        """
        return self._call('RNN', (X, W, R, B, sequence_lens, initial_h,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'layout': layout}, name, 1 if outputs is None else outputs, None if outputs is None else RNNOutputs)

    def RandomNormal(self, *, dtype: DTypeLike | None = None, mean: float | None = None, scale: float | None = None, seed: float | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a normal distribution.

        Since opset 1. Defaults in opset 22: dtype=1, mean=0, scale=1.
        """
        return self._call('RandomNormal', (), {'dtype': dtype, 'mean': mean, 'scale': scale, 'seed': seed, 'shape': shape}, name)

    def RandomNormalLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, mean: float | None = None, scale: float | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a normal distribution.

        Since opset 1. Defaults in opset 22: mean=0, scale=1.
        """
        return self._call('RandomNormalLike', (input,), {'dtype': dtype, 'mean': mean, 'scale': scale, 'seed': seed}, name)

    def RandomUniform(self, *, dtype: DTypeLike | None = None, high: float | None = None, low: float | None = None, seed: float | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a uniform distribution.

        Since opset 1. Defaults in opset 22: dtype=1, high=1, low=0.
        """
        return self._call('RandomUniform', (), {'dtype': dtype, 'high': high, 'low': low, 'seed': seed, 'shape': shape}, name)

    def RandomUniformLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, high: float | None = None, low: float | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor with random values drawn from a uniform distribution.

        Since opset 1. Defaults in opset 22: high=1, low=0.
        """
        return self._call('RandomUniformLike', (input,), {'dtype': dtype, 'high': high, 'low': low, 'seed': seed}, name)

    def Range(self, start: TensorLike, limit: TensorLike, delta: TensorLike, *, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """Generate a tensor containing a sequence of numbers that begin at `start` and extends by
        increments of `delta` up to `limit` (exclusive).

        Since opset 11. Defaults in opset 27: stash_type=1.
        """
        return self._call('Range', (start, limit, delta,), {'stash_type': stash_type}, name)

    def Reciprocal(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Reciprocal takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the reciprocal is, y = 1/x, is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Reciprocal', (X,), None, name)

    def ReduceL1(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the L1 norm of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 18: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceL1', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceL2(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the L2 norm of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 18: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceL2', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceLogSum(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the log sum of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 28: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceLogSum', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceLogSumExp(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the log sum exponent of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 28: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceLogSumExp', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMax(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the max of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 20: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceMax', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMean(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the mean of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 18: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceMean', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMin(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the min of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 20: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceMin', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceProd(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the product of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 18: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceProd', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceSum(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the sum of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 13: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceSum', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceSumSquare(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """Computes the sum square of the input tensor's elements along the provided axes.

        Since opset 1. Defaults in opset 18: keepdims=1, noop_with_empty_axes=0.
        """
        return self._call('ReduceSumSquare', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def RegexFullMatch(self, X: TensorLike, *, pattern: str | None = None, name: str = "") -> TensorHolder:
        """RegexFullMatch performs a full regex match on each element of the input tensor.

        Since opset 20.
        """
        return self._call('RegexFullMatch', (X,), {'pattern': pattern}, name)

    def Relu(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Relu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        rectified linear function, y = max(0, x), is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Relu', (X,), None, name)

    def Reshape(self, data: TensorLike, shape: TensorLike, *, allowzero: int | None = None, name: str = "") -> TensorHolder:
        """Reshape the input tensor similar to numpy.reshape.

        Since opset 1. Defaults in opset 25: allowzero=0.
        """
        return self._call('Reshape', (data, shape,), {'allowzero': allowzero}, name)

    def Resize(self, X: TensorLike, roi: TensorLike | None = None, scales: TensorLike | None = None, sizes: TensorLike | None = None, *, antialias: int | None = None, axes: Sequence[int] | None = None, coordinate_transformation_mode: str | None = None, cubic_coeff_a: float | None = None, exclude_outside: int | None = None, extrapolation_value: float | None = None, keep_aspect_ratio_policy: str | None = None, mode: str | None = None, nearest_mode: str | None = None, name: str = "") -> TensorHolder:
        """Resize the input tensor.

        Since opset 10. Defaults in opset 19: antialias=0,
        coordinate_transformation_mode='half_pixel', cubic_coeff_a=-0.75, exclude_outside=0,
        extrapolation_value=0, keep_aspect_ratio_policy='stretch', mode='nearest',
        nearest_mode='round_prefer_floor'.
        """
        return self._call('Resize', (X, roi, scales, sizes,), {'antialias': antialias, 'axes': axes, 'coordinate_transformation_mode': coordinate_transformation_mode, 'cubic_coeff_a': cubic_coeff_a, 'exclude_outside': exclude_outside, 'extrapolation_value': extrapolation_value, 'keep_aspect_ratio_policy': keep_aspect_ratio_policy, 'mode': mode, 'nearest_mode': nearest_mode}, name)

    def ReverseSequence(self, input: TensorLike, sequence_lens: TensorLike, *, batch_axis: int | None = None, time_axis: int | None = None, name: str = "") -> TensorHolder:
        """Reverse batch of sequences having different lengths specified by `sequence_lens`.

        Since opset 10. Defaults in opset 28: batch_axis=1, time_axis=0.
        """
        return self._call('ReverseSequence', (input, sequence_lens,), {'batch_axis': batch_axis, 'time_axis': time_axis}, name)

    def RoiAlign(self, X: TensorLike, rois: TensorLike, batch_indices: TensorLike, *, coordinate_transformation_mode: str | None = None, mode: str | None = None, output_height: int | None = None, output_width: int | None = None, sampling_ratio: int | None = None, spatial_scale: float | None = None, name: str = "") -> TensorHolder:
        """Region of Interest (RoI) align operation described in the [Mask R-CNN
        paper](https://arxiv.org/abs/1703.06870).

        Since opset 10. Defaults in opset 22: coordinate_transformation_mode='half_pixel',
        mode='avg', output_height=1, output_width=1, sampling_ratio=0, spatial_scale=1.
        """
        return self._call('RoiAlign', (X, rois, batch_indices,), {'coordinate_transformation_mode': coordinate_transformation_mode, 'mode': mode, 'output_height': output_height, 'output_width': output_width, 'sampling_ratio': sampling_ratio, 'spatial_scale': spatial_scale}, name)

    def RotaryEmbedding(self, X: TensorLike, cos_cache: TensorLike, sin_cache: TensorLike, position_ids: TensorLike | None = None, *, interleaved: int | None = None, num_heads: int | None = None, rotary_embedding_dim: int | None = None, name: str = "") -> TensorHolder:
        """RotaryEmbedding is the implementation of rotary positional embeddings (RoPE) based on
        the paper https://arxiv.org/pdf/2104.09864.

        Since opset 23. Defaults in opset 23: interleaved=0, rotary_embedding_dim=0.
        """
        return self._call('RotaryEmbedding', (X, cos_cache, sin_cache, position_ids,), {'interleaved': interleaved, 'num_heads': num_heads, 'rotary_embedding_dim': rotary_embedding_dim}, name)

    def Round(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Round takes one input Tensor and rounds the values, element-wise, meaning it finds the
        nearest integer for each value.

        Since opset 11.
        """
        return self._call('Round', (X,), None, name)

    def STFT(self, signal: TensorLike, frame_step: TensorLike, window: TensorLike | None = None, frame_length: TensorLike | None = None, *, onesided: int | None = None, name: str = "") -> TensorHolder:
        """Computes the Short-time Fourier Transform of the signal.

        Since opset 17. Defaults in opset 17: onesided=1.
        """
        return self._call('STFT', (signal, frame_step, window, frame_length,), {'onesided': onesided}, name)

    def Scan(self, *initial_state_and_scan_inputs: TensorLike, body: GraphAttribute, directions: Sequence[int] | None = None, num_scan_inputs: int, scan_input_axes: Sequence[int] | None = None, scan_input_directions: Sequence[int] | None = None, scan_output_axes: Sequence[int] | None = None, scan_output_directions: Sequence[int] | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Scan can be used to iterate over one or more scan_input tensors, constructing zero or
        more scan_output tensors.

        Since opset 8.
        """
        return self._call_with_bodies('Scan', (*initial_state_and_scan_inputs,), {'body': body, 'directions': directions, 'num_scan_inputs': num_scan_inputs, 'scan_input_axes': scan_input_axes, 'scan_input_directions': scan_input_directions, 'scan_output_axes': scan_output_axes, 'scan_output_directions': scan_output_directions}, name, outputs)

    def Scatter(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """Given `data`, `updates` and `indices` input tensors of rank r >= 1, write the values
        provided by `updates` into the first input, `data`, along `axis` dimension of `data` (by
        default outer-most one as axis=0) at corresponding `indices`.

        Since opset 9. Defaults in opset 9: axis=0.
        """
        return self._call('Scatter', (data, indices, updates,), {'axis': axis}, name)

    def ScatterElements(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, axis: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder:
        """ScatterElements takes three inputs `data`, `indices`, and `updates` of the same rank r
        >= 1.

        Since opset 11. Defaults in opset 29: axis=0, reduction='none'.
        """
        return self._call('ScatterElements', (data, indices, updates,), {'axis': axis, 'reduction': reduction}, name)

    def ScatterND(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, reduction: str | None = None, name: str = "") -> TensorHolder:
        """ScatterND takes `data` of rank r >= 1, `indices` of rank q >= 1, and `updates` of rank q
        + r - k - 1, where k = indices.shape[-1] and 0 <= k <= r.

        Since opset 11. Defaults in opset 29: reduction='none'.
        """
        return self._call('ScatterND', (data, indices, updates,), {'reduction': reduction}, name)

    def Selu(self, X: TensorLike, *, alpha: float | None = None, gamma: float | None = None, name: str = "") -> TensorHolder:
        """Selu takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where the
        scaled exponential linear unit function, `y = gamma * (alpha * e^x - alpha) for x <= 0`,
        `y = gamma * x for x > 0`, is applied to the tensor elementwise.

        Since opset 1. Defaults in opset 22: alpha=1.67326, gamma=1.0507.
        """
        return self._call('Selu', (X,), {'alpha': alpha, 'gamma': gamma}, name)

    def SequenceAt(self, input_sequence: TensorLike, position: TensorLike, *, name: str = "") -> TensorHolder:
        """Outputs a tensor copy from the tensor at 'position' in 'input_sequence'.

        Since opset 11.
        """
        return self._call('SequenceAt', (input_sequence, position,), None, name)

    def SequenceConstruct(self, *inputs: TensorLike, name: str = "") -> TensorHolder:
        """Construct a tensor sequence containing 'inputs' tensors.

        Since opset 11.
        """
        return self._call('SequenceConstruct', (*inputs,), None, name)

    def SequenceEmpty(self, *, dtype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """Construct an empty tensor sequence, with given data type.

        Since opset 11.
        """
        return self._call('SequenceEmpty', (), {'dtype': dtype}, name)

    def SequenceErase(self, input_sequence: TensorLike, position: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Outputs a tensor sequence that removes the tensor at 'position' from 'input_sequence'.

        Since opset 11.
        """
        return self._call('SequenceErase', (input_sequence, position,), None, name)

    def SequenceInsert(self, input_sequence: TensorLike, tensor: TensorLike, position: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Outputs a tensor sequence that inserts 'tensor' into 'input_sequence' at 'position'.

        Since opset 11.
        """
        return self._call('SequenceInsert', (input_sequence, tensor, position,), None, name)

    def SequenceLength(self, input_sequence: TensorLike, *, name: str = "") -> TensorHolder:
        """Produces a scalar(tensor of empty shape) containing the number of tensors in
        'input_sequence'.

        Since opset 11.
        """
        return self._call('SequenceLength', (input_sequence,), None, name)

    def SequenceMap(self, input_sequence: TensorLike, *additional_inputs: TensorLike, body: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Applies a sub-graph to each sample in the input sequence(s).

        Since opset 17.
        """
        return self._call_with_bodies('SequenceMap', (input_sequence, *additional_inputs,), {'body': body}, name, outputs)

    def Shape(self, data: TensorLike, *, end: int | None = None, start: int | None = None, name: str = "") -> TensorHolder:
        """Takes a tensor as input and outputs an 1D int64 tensor containing the shape of the input
        tensor.

        Since opset 1. Defaults in opset 25: start=0.
        """
        return self._call('Shape', (data,), {'end': end, 'start': start}, name)

    def Shrink(self, input: TensorLike, *, bias: float | None = None, lambd: float | None = None, name: str = "") -> TensorHolder:
        """Shrink takes one input data (Tensor<numeric>) and produces one Tensor output, having
        same datatype and shape with input.

        Since opset 9. Defaults in opset 9: bias=0, lambd=0.5.
        """
        return self._call('Shrink', (input,), {'bias': bias, 'lambd': lambd}, name)

    def Sigmoid(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Sigmoid takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        the sigmoid function, y = 1 / (1 + exp(-x)), is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Sigmoid', (X,), None, name)

    def Sign(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculate the sign of the given input tensor element-wise.

        Since opset 9.
        """
        return self._call('Sign', (input,), None, name)

    def Sin(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the sine of the given input tensor, element-wise.

        Since opset 7.
        """
        return self._call('Sin', (input,), None, name)

    def Sinh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic sine of the given input tensor element-wise.

        Since opset 9.
        """
        return self._call('Sinh', (input,), None, name)

    def Size(self, data: TensorLike, *, name: str = "") -> TensorHolder:
        """Takes a tensor as input and outputs a int64 scalar that equals to the total number of
        elements of the input tensor.

        Since opset 1.
        """
        return self._call('Size', (data,), None, name)

    def Slice(self, data: TensorLike, starts: TensorLike, ends: TensorLike, axes: TensorLike | None = None, steps: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Produces a slice of the input tensor along multiple axes.

        Since opset 1.
        """
        return self._call('Slice', (data, starts, ends, axes, steps,), None, name)

    def Softmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The operator computes the normalized exponential values for the given input.

        Since opset 1. Defaults in opset 13: axis=-1.
        """
        return self._call('Softmax', (input,), {'axis': axis}, name)

    @overload
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "", outputs: int) -> SoftmaxCrossEntropyLossOutputs: ...
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | SoftmaxCrossEntropyLossOutputs:
        """Loss function that measures the softmax cross entropy between 'scores' and 'labels'.

        Since opset 12. Defaults in opset 13: reduction='mean'. Outputs: output, log_prob?.
        """
        return self._call('SoftmaxCrossEntropyLoss', (scores, labels, weights,), {'ignore_index': ignore_index, 'reduction': reduction}, name, 1 if outputs is None else outputs, None if outputs is None else SoftmaxCrossEntropyLossOutputs)

    def Softplus(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Softplus takes one input data (Tensor<T>) and produces one output data (Tensor<T>) where
        the softplus function, y = ln(exp(x) + 1), is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Softplus', (X,), None, name)

    def Softsign(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the softsign (x/(1+|x|)) of the given input tensor element-wise.

        Since opset 1.
        """
        return self._call('Softsign', (input,), None, name)

    def SpaceToDepth(self, input: TensorLike, *, blocksize: int, mode: str | None = None, name: str = "") -> TensorHolder:
        """SpaceToDepth rearranges blocks of spatial data into depth.

        Since opset 1. Defaults in opset 28: mode='DCR'.
        """
        return self._call('SpaceToDepth', (input,), {'blocksize': blocksize, 'mode': mode}, name)

    def Split(self, input: TensorLike, split: TensorLike | None = None, *, axis: int | None = None, num_outputs: int | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """Split a tensor into a list of tensors, along the specified 'axis'.

        Since opset 1. Defaults in opset 18: axis=0.
        """
        return self._call('Split', (input, split,), {'axis': axis, 'num_outputs': num_outputs}, name, outputs, Outputs)

    def SplitToSequence(self, input: TensorLike, split: TensorLike | None = None, *, axis: int | None = None, keepdims: int | None = None, name: str = "") -> TensorHolder:
        """Split a tensor into a sequence of tensors, along the specified 'axis'.

        Since opset 11. Defaults in opset 24: axis=0, keepdims=1.
        """
        return self._call('SplitToSequence', (input, split,), {'axis': axis, 'keepdims': keepdims}, name)

    def Sqrt(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """Square root takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        where the square root is, y = x^0.5, is applied to the tensor elementwise.

        Since opset 1.
        """
        return self._call('Sqrt', (X,), None, name)

    def Squeeze(self, data: TensorLike, axes: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """Remove single-dimensional entries from the shape of a tensor.

        Since opset 1.
        """
        return self._call('Squeeze', (data, axes,), None, name)

    def StringConcat(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """StringConcat concatenates string tensors elementwise (with NumPy-style broadcasting
        support).

        Since opset 20.
        """
        return self._call('StringConcat', (X, Y,), None, name)

    def StringNormalizer(self, X: TensorLike, *, case_change_action: str | None = None, is_case_sensitive: int | None = None, locale: str | None = None, stopwords: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """StringNormalization performs string operations for basic cleaning.

        Since opset 10. Defaults in opset 10: case_change_action='NONE', is_case_sensitive=0.
        """
        return self._call('StringNormalizer', (X,), {'case_change_action': case_change_action, 'is_case_sensitive': is_case_sensitive, 'locale': locale, 'stopwords': stopwords}, name)

    def StringSplit(self, X: TensorLike, *, delimiter: str | None = None, maxsplit: int | None = None, name: str = "") -> StringSplitOutputs:
        """StringSplit splits a string tensor's elements into substrings based on a delimiter
        attribute and a maxsplit attribute.

        Since opset 20. Outputs: Y, Z.
        """
        return self._call('StringSplit', (X,), {'delimiter': delimiter, 'maxsplit': maxsplit}, name, 2, StringSplitOutputs)

    def Sub(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Performs element-wise binary subtraction (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Sub', (A, B,), None, name)

    def Sum(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """Element-wise sum of each of the input tensors (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Sum', (*data_0,), None, name)

    def SwiGLU(self, A: TensorLike, B: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """SwiGLU is a gated activation that takes two inputs, a gate `A` and a linear (value)
        input `B`, and produces one output `Y`.

        Since opset 28. Defaults in opset 28: alpha=1.
        """
        return self._call('SwiGLU', (A, B,), {'alpha': alpha}, name)

    def Swish(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """Swish function takes one input data (Tensor<T>) and produces one output data (Tensor<T>)
        of the same shape, where $Swish(x) = x * sigmoid(alpha * x)$.

        Since opset 24. Defaults in opset 24: alpha=1.
        """
        return self._call('Swish', (X,), {'alpha': alpha}, name)

    def Tan(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the tangent of the given input tensor, element-wise.

        Since opset 7.
        """
        return self._call('Tan', (input,), None, name)

    def Tanh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """Calculates the hyperbolic tangent of the given input tensor element-wise.

        Since opset 1.
        """
        return self._call('Tanh', (input,), None, name)

    def TensorScatter(self, past_cache: TensorLike, update: TensorLike, write_indices: TensorLike | None = None, *, axis: int | None = None, mode: str | None = None, name: str = "") -> TensorHolder:
        """TensorScatter is a generic tensor update operation, motivated by the requirements for KV
        cache updates for Attention ops commonly found in LLMs.

        Since opset 24. Defaults in opset 24: axis=-2, mode='linear'.
        """
        return self._call('TensorScatter', (past_cache, update, write_indices,), {'axis': axis, 'mode': mode}, name)

    def TfIdfVectorizer(self, X: TensorLike, *, max_gram_length: int, max_skip_count: int, min_gram_length: int, mode: str, ngram_counts: Sequence[int], ngram_indexes: Sequence[int], pool_int64s: Sequence[int] | None = None, pool_strings: Sequence[str] | None = None, weights: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """This transform extracts n-grams from the input sequence and save them as a vector.

        Since opset 9.
        """
        return self._call('TfIdfVectorizer', (X,), {'max_gram_length': max_gram_length, 'max_skip_count': max_skip_count, 'min_gram_length': min_gram_length, 'mode': mode, 'ngram_counts': ngram_counts, 'ngram_indexes': ngram_indexes, 'pool_int64s': pool_int64s, 'pool_strings': pool_strings, 'weights': weights}, name)

    def ThresholdedRelu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """ThresholdedRelu takes one input data (Tensor<T>) and produces one output data
        (Tensor<T>) where the rectified linear function, y = x for x > alpha, y = 0 otherwise,
        is applied to the tensor elementwise.

        Since opset 10. Defaults in opset 22: alpha=1.
        """
        return self._call('ThresholdedRelu', (X,), {'alpha': alpha}, name)

    def Tile(self, input: TensorLike, repeats: TensorLike, *, name: str = "") -> TensorHolder:
        """Constructs a tensor by tiling a given tensor.

        Since opset 1.
        """
        return self._call('Tile', (input, repeats,), None, name)

    def TopK(self, X: TensorLike, K: TensorLike, *, axis: int | None = None, largest: int | None = None, sorted: int | None = None, name: str = "") -> TopKOutputs:
        """Retrieve the top-K largest or smallest elements along a specified axis.

        Since opset 1. Defaults in opset 24: axis=-1, largest=1, sorted=1. Outputs: Values,
        Indices.
        """
        return self._call('TopK', (X, K,), {'axis': axis, 'largest': largest, 'sorted': sorted}, name, 2, TopKOutputs)

    def Transpose(self, data: TensorLike, *, perm: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """Returns a transpose of the input tensor.

        Since opset 1.
        """
        return self._call('Transpose', (data,), {'perm': perm}, name)

    def Trilu(self, input: TensorLike, k: TensorLike | None = None, *, upper: int | None = None, name: str = "") -> TensorHolder:
        """Given a 2-D matrix or batches of 2-D matrices, returns the upper or lower triangular
        part of the tensor(s).

        Since opset 14. Defaults in opset 14: upper=1.
        """
        return self._call('Trilu', (input, k,), {'upper': upper}, name)

    @overload
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "", outputs: int) -> UniqueOutputs: ...
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | UniqueOutputs:
        """Find the unique elements of a tensor.

        Since opset 11. Defaults in opset 28: sorted=1. Outputs: Y, indices?, inverse_indices?,
        counts?.
        """
        return self._call('Unique', (X,), {'axis': axis, 'sorted': sorted}, name, 1 if outputs is None else outputs, None if outputs is None else UniqueOutputs)

    def Unpack(self, X: TensorLike, count: TensorLike, *, axis: int | None = None, bits: int | None = None, group_size: int | None = None, radix: int | None = None, name: str = "") -> TensorHolder:
        """Unpacks UINT8 or UINT32 storage words into UINT8 unsigned integer codes independently
        along `axis` (default -1).

        Since opset 29. Defaults in opset 29: axis=-1.
        """
        return self._call('Unpack', (X, count,), {'axis': axis, 'bits': bits, 'group_size': group_size, 'radix': radix}, name)

    def Unsqueeze(self, data: TensorLike, axes: TensorLike, *, name: str = "") -> TensorHolder:
        """Insert single-dimensional entries to the shape of an input tensor (`data`).

        Since opset 1.
        """
        return self._call('Unsqueeze', (data, axes,), None, name)

    def Upsample(self, X: TensorLike, scales: TensorLike, *, mode: str | None = None, name: str = "") -> TensorHolder:
        """Upsample the input tensor.

        Since opset 1. Defaults in opset 9: mode='nearest'.
        """
        return self._call('Upsample', (X, scales,), {'mode': mode}, name)

    def Where(self, condition: TensorLike, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """Return elements, either from X or Y, depending on condition.

        Since opset 9.
        """
        return self._call('Where', (condition, X, Y,), None, name)

    def Xor(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """Returns the tensor resulted from performing the `xor` logical operation elementwise on
        the input tensors `A` and `B` (with Numpy-style broadcasting support).

        Since opset 1.
        """
        return self._call('Xor', (A, B,), None, name)
