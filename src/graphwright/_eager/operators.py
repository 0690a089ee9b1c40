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
        """The ArrayFeatureExtractor operator.

        Since ai.onnx.ml 1.
        """
        return self._call('ArrayFeatureExtractor', (X, Y,), None, name)

    def Binarizer(self, X: TensorLike, *, threshold: float | None = None, name: str = "") -> TensorHolder:
        """The Binarizer operator.

        Since ai.onnx.ml 1.

        Args:
            threshold: Default: 0.
        """
        return self._call('Binarizer', (X,), {'threshold': threshold}, name)

    def CastMap(self, X: TensorLike, *, cast_to: str | None = None, map_form: str | None = None, max_map: int | None = None, name: str = "") -> TensorHolder:
        """The CastMap operator.

        Since ai.onnx.ml 1.

        Args:
            cast_to: Default: 'TO_FLOAT'.
            map_form: Default: 'DENSE'.
            max_map: Default: 1.
        """
        return self._call('CastMap', (X,), {'cast_to': cast_to, 'map_form': map_form, 'max_map': max_map}, name)

    def CategoryMapper(self, X: TensorLike, *, cats_int64s: Sequence[int] | None = None, cats_strings: Sequence[str] | None = None, default_int64: int | None = None, default_string: str | None = None, name: str = "") -> TensorHolder:
        """The CategoryMapper operator.

        Since ai.onnx.ml 1.

        Args:
            default_int64: Default: -1.
            default_string: Default: '_Unused'.
        """
        return self._call('CategoryMapper', (X,), {'cats_int64s': cats_int64s, 'cats_strings': cats_strings, 'default_int64': default_int64, 'default_string': default_string}, name)

    def DictVectorizer(self, X: TensorLike, *, int64_vocabulary: Sequence[int] | None = None, string_vocabulary: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """The DictVectorizer operator.

        Since ai.onnx.ml 1.
        """
        return self._call('DictVectorizer', (X,), {'int64_vocabulary': int64_vocabulary, 'string_vocabulary': string_vocabulary}, name)

    def FeatureVectorizer(self, *X: TensorLike, inputdimensions: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The FeatureVectorizer operator.

        Since ai.onnx.ml 1.
        """
        return self._call('FeatureVectorizer', (*X,), {'inputdimensions': inputdimensions}, name)

    def Imputer(self, X: TensorLike, *, imputed_value_floats: Sequence[float] | None = None, imputed_value_int64s: Sequence[int] | None = None, replaced_value_float: float | None = None, replaced_value_int64: int | None = None, name: str = "") -> TensorHolder:
        """The Imputer operator.

        Since ai.onnx.ml 1.

        Args:
            replaced_value_float: Default: 0.
            replaced_value_int64: Default: 0.
        """
        return self._call('Imputer', (X,), {'imputed_value_floats': imputed_value_floats, 'imputed_value_int64s': imputed_value_int64s, 'replaced_value_float': replaced_value_float, 'replaced_value_int64': replaced_value_int64}, name)

    def LabelEncoder(self, X: TensorLike, *, classes_strings: Sequence[str] | None = None, default_float: float | None = None, default_int64: int | None = None, default_string: str | None = None, default_tensor: TensorAttribute | None = None, keys_floats: Sequence[float] | None = None, keys_int64s: Sequence[int] | None = None, keys_strings: Sequence[str] | None = None, keys_tensor: TensorAttribute | None = None, values_floats: Sequence[float] | None = None, values_int64s: Sequence[int] | None = None, values_strings: Sequence[str] | None = None, values_tensor: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """The LabelEncoder operator.

        Since ai.onnx.ml 1.

        Args:
            default_float: Default: -0.
            default_int64: Default: -1.
            default_string: Default: '_Unused'.
        """
        return self._call('LabelEncoder', (X,), {'classes_strings': classes_strings, 'default_float': default_float, 'default_int64': default_int64, 'default_string': default_string, 'default_tensor': default_tensor, 'keys_floats': keys_floats, 'keys_int64s': keys_int64s, 'keys_strings': keys_strings, 'keys_tensor': keys_tensor, 'values_floats': values_floats, 'values_int64s': values_int64s, 'values_strings': values_strings, 'values_tensor': values_tensor}, name)

    def LinearClassifier(self, X: TensorLike, *, classlabels_ints: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, coefficients: Sequence[float], intercepts: Sequence[float] | None = None, multi_class: int | None = None, post_transform: str | None = None, name: str = "") -> LinearClassifierOutputs:
        """The LinearClassifier operator.

        Since ai.onnx.ml 1.

        Args:
            multi_class: Default: 0.
            post_transform: Default: 'NONE'.
        """
        return self._call('LinearClassifier', (X,), {'classlabels_ints': classlabels_ints, 'classlabels_strings': classlabels_strings, 'coefficients': coefficients, 'intercepts': intercepts, 'multi_class': multi_class, 'post_transform': post_transform}, name, 2, LinearClassifierOutputs)

    def LinearRegressor(self, X: TensorLike, *, coefficients: Sequence[float] | None = None, intercepts: Sequence[float] | None = None, post_transform: str | None = None, targets: int | None = None, name: str = "") -> TensorHolder:
        """The LinearRegressor operator.

        Since ai.onnx.ml 1.

        Args:
            post_transform: Default: 'NONE'.
            targets: Default: 1.
        """
        return self._call('LinearRegressor', (X,), {'coefficients': coefficients, 'intercepts': intercepts, 'post_transform': post_transform, 'targets': targets}, name)

    def Normalizer(self, X: TensorLike, *, norm: str | None = None, name: str = "") -> TensorHolder:
        """The Normalizer operator.

        Since ai.onnx.ml 1.

        Args:
            norm: Default: 'MAX'.
        """
        return self._call('Normalizer', (X,), {'norm': norm}, name)

    def OneHotEncoder(self, X: TensorLike, *, cats_int64s: Sequence[int] | None = None, cats_strings: Sequence[str] | None = None, zeros: int | None = None, name: str = "") -> TensorHolder:
        """The OneHotEncoder operator.

        Since ai.onnx.ml 1.

        Args:
            zeros: Default: 1.
        """
        return self._call('OneHotEncoder', (X,), {'cats_int64s': cats_int64s, 'cats_strings': cats_strings, 'zeros': zeros}, name)

    def SVMClassifier(self, X: TensorLike, *, classlabels_ints: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, coefficients: Sequence[float] | None = None, kernel_params: Sequence[float] | None = None, kernel_type: str | None = None, post_transform: str | None = None, prob_a: Sequence[float] | None = None, prob_b: Sequence[float] | None = None, rho: Sequence[float] | None = None, support_vectors: Sequence[float] | None = None, vectors_per_class: Sequence[int] | None = None, name: str = "") -> SVMClassifierOutputs:
        """The SVMClassifier operator.

        Since ai.onnx.ml 1.

        Args:
            kernel_type: Default: 'LINEAR'.
            post_transform: Default: 'NONE'.
        """
        return self._call('SVMClassifier', (X,), {'classlabels_ints': classlabels_ints, 'classlabels_strings': classlabels_strings, 'coefficients': coefficients, 'kernel_params': kernel_params, 'kernel_type': kernel_type, 'post_transform': post_transform, 'prob_a': prob_a, 'prob_b': prob_b, 'rho': rho, 'support_vectors': support_vectors, 'vectors_per_class': vectors_per_class}, name, 2, SVMClassifierOutputs)

    def SVMRegressor(self, X: TensorLike, *, coefficients: Sequence[float] | None = None, kernel_params: Sequence[float] | None = None, kernel_type: str | None = None, n_supports: int | None = None, one_class: int | None = None, post_transform: str | None = None, rho: Sequence[float] | None = None, support_vectors: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """The SVMRegressor operator.

        Since ai.onnx.ml 1.

        Args:
            kernel_type: Default: 'LINEAR'.
            n_supports: Default: 0.
            one_class: Default: 0.
            post_transform: Default: 'NONE'.
        """
        return self._call('SVMRegressor', (X,), {'coefficients': coefficients, 'kernel_params': kernel_params, 'kernel_type': kernel_type, 'n_supports': n_supports, 'one_class': one_class, 'post_transform': post_transform, 'rho': rho, 'support_vectors': support_vectors}, name)

    def Scaler(self, X: TensorLike, *, offset: Sequence[float] | None = None, scale: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """The Scaler operator.

        Since ai.onnx.ml 1.
        """
        return self._call('Scaler', (X,), {'offset': offset, 'scale': scale}, name)

    def TreeEnsemble(self, X: TensorLike, *, aggregate_function: int | None = None, leaf_targetids: Sequence[int], leaf_weights: TensorAttribute, membership_values: TensorAttribute | None = None, n_targets: int | None = None, nodes_falseleafs: Sequence[int], nodes_falsenodeids: Sequence[int], nodes_featureids: Sequence[int], nodes_hitrates: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: TensorAttribute, nodes_splits: TensorAttribute, nodes_trueleafs: Sequence[int], nodes_truenodeids: Sequence[int], post_transform: int | None = None, tree_roots: Sequence[int], name: str = "") -> TensorHolder:
        """The TreeEnsemble operator.

        Since ai.onnx.ml 5.

        Args:
            aggregate_function: Default: 1.
            post_transform: Default: 0.
        """
        return self._call('TreeEnsemble', (X,), {'aggregate_function': aggregate_function, 'leaf_targetids': leaf_targetids, 'leaf_weights': leaf_weights, 'membership_values': membership_values, 'n_targets': n_targets, 'nodes_falseleafs': nodes_falseleafs, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_splits': nodes_splits, 'nodes_trueleafs': nodes_trueleafs, 'nodes_truenodeids': nodes_truenodeids, 'post_transform': post_transform, 'tree_roots': tree_roots}, name)

    def TreeEnsembleClassifier(self, X: TensorLike, *, base_values: Sequence[float] | None = None, base_values_as_tensor: TensorAttribute | None = None, class_ids: Sequence[int] | None = None, class_nodeids: Sequence[int] | None = None, class_treeids: Sequence[int] | None = None, class_weights: Sequence[float] | None = None, class_weights_as_tensor: TensorAttribute | None = None, classlabels_int64s: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, nodes_falsenodeids: Sequence[int] | None = None, nodes_featureids: Sequence[int] | None = None, nodes_hitrates: Sequence[float] | None = None, nodes_hitrates_as_tensor: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: Sequence[str] | None = None, nodes_nodeids: Sequence[int] | None = None, nodes_treeids: Sequence[int] | None = None, nodes_truenodeids: Sequence[int] | None = None, nodes_values: Sequence[float] | None = None, nodes_values_as_tensor: TensorAttribute | None = None, post_transform: str | None = None, name: str = "") -> TreeEnsembleClassifierOutputs:
        """The TreeEnsembleClassifier operator.

        Since ai.onnx.ml 1.

        Args:
            post_transform: Default: 'NONE'.
        """
        return self._call('TreeEnsembleClassifier', (X,), {'base_values': base_values, 'base_values_as_tensor': base_values_as_tensor, 'class_ids': class_ids, 'class_nodeids': class_nodeids, 'class_treeids': class_treeids, 'class_weights': class_weights, 'class_weights_as_tensor': class_weights_as_tensor, 'classlabels_int64s': classlabels_int64s, 'classlabels_strings': classlabels_strings, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_hitrates_as_tensor': nodes_hitrates_as_tensor, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_nodeids': nodes_nodeids, 'nodes_treeids': nodes_treeids, 'nodes_truenodeids': nodes_truenodeids, 'nodes_values': nodes_values, 'nodes_values_as_tensor': nodes_values_as_tensor, 'post_transform': post_transform}, name, 2, TreeEnsembleClassifierOutputs)

    def TreeEnsembleRegressor(self, X: TensorLike, *, aggregate_function: str | None = None, base_values: Sequence[float] | None = None, base_values_as_tensor: TensorAttribute | None = None, n_targets: int | None = None, nodes_falsenodeids: Sequence[int] | None = None, nodes_featureids: Sequence[int] | None = None, nodes_hitrates: Sequence[float] | None = None, nodes_hitrates_as_tensor: TensorAttribute | None = None, nodes_missing_value_tracks_true: Sequence[int] | None = None, nodes_modes: Sequence[str] | None = None, nodes_nodeids: Sequence[int] | None = None, nodes_treeids: Sequence[int] | None = None, nodes_truenodeids: Sequence[int] | None = None, nodes_values: Sequence[float] | None = None, nodes_values_as_tensor: TensorAttribute | None = None, post_transform: str | None = None, target_ids: Sequence[int] | None = None, target_nodeids: Sequence[int] | None = None, target_treeids: Sequence[int] | None = None, target_weights: Sequence[float] | None = None, target_weights_as_tensor: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """The TreeEnsembleRegressor operator.

        Since ai.onnx.ml 1.

        Args:
            aggregate_function: Default: 'SUM'.
            post_transform: Default: 'NONE'.
        """
        return self._call('TreeEnsembleRegressor', (X,), {'aggregate_function': aggregate_function, 'base_values': base_values, 'base_values_as_tensor': base_values_as_tensor, 'n_targets': n_targets, 'nodes_falsenodeids': nodes_falsenodeids, 'nodes_featureids': nodes_featureids, 'nodes_hitrates': nodes_hitrates, 'nodes_hitrates_as_tensor': nodes_hitrates_as_tensor, 'nodes_missing_value_tracks_true': nodes_missing_value_tracks_true, 'nodes_modes': nodes_modes, 'nodes_nodeids': nodes_nodeids, 'nodes_treeids': nodes_treeids, 'nodes_truenodeids': nodes_truenodeids, 'nodes_values': nodes_values, 'nodes_values_as_tensor': nodes_values_as_tensor, 'post_transform': post_transform, 'target_ids': target_ids, 'target_nodeids': target_nodeids, 'target_treeids': target_treeids, 'target_weights': target_weights, 'target_weights_as_tensor': target_weights_as_tensor}, name)

    def ZipMap(self, X: TensorLike, *, classlabels_int64s: Sequence[int] | None = None, classlabels_strings: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """The ZipMap operator.

        Since ai.onnx.ml 1.
        """
        return self._call('ZipMap', (X,), {'classlabels_int64s': classlabels_int64s, 'classlabels_strings': classlabels_strings}, name)


class Operators(Namespace):
    __slots__ = ()

    @property
    def ml(self) -> MlOperators:
        return MlOperators(self._space)

    def Abs(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Abs operator.

        Since opset 1.
        """
        return self._call('Abs', (X,), None, name)

    def Acos(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Acos operator.

        Since opset 7.
        """
        return self._call('Acos', (input,), None, name)

    def Acosh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Acosh operator.

        Since opset 9.
        """
        return self._call('Acosh', (input,), None, name)

    def Add(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Add operator.

        Since opset 1.
        """
        return self._call('Add', (A, B,), None, name)

    def AffineGrid(self, theta: TensorLike, size: TensorLike, *, align_corners: int | None = None, name: str = "") -> TensorHolder:
        """The AffineGrid operator.

        Since opset 20.

        Args:
            align_corners: Default: 0.
        """
        return self._call('AffineGrid', (theta, size,), {'align_corners': align_corners}, name)

    def And(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The And operator.

        Since opset 1.
        """
        return self._call('And', (A, B,), None, name)

    def ArgMax(self, data: TensorLike, *, axis: int | None = None, keepdims: int | None = None, select_last_index: int | None = None, name: str = "") -> TensorHolder:
        """The ArgMax operator.

        Since opset 1.

        Args:
            axis: Default: 0.
            keepdims: Default: 1.
            select_last_index: Default: 0.
        """
        return self._call('ArgMax', (data,), {'axis': axis, 'keepdims': keepdims, 'select_last_index': select_last_index}, name)

    def ArgMin(self, data: TensorLike, *, axis: int | None = None, keepdims: int | None = None, select_last_index: int | None = None, name: str = "") -> TensorHolder:
        """The ArgMin operator.

        Since opset 1.

        Args:
            axis: Default: 0.
            keepdims: Default: 1.
            select_last_index: Default: 0.
        """
        return self._call('ArgMin', (data,), {'axis': axis, 'keepdims': keepdims, 'select_last_index': select_last_index}, name)

    def Asin(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Asin operator.

        Since opset 7.
        """
        return self._call('Asin', (input,), None, name)

    def Asinh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Asinh operator.

        Since opset 9.
        """
        return self._call('Asinh', (input,), None, name)

    def Atan(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Atan operator.

        Since opset 7.
        """
        return self._call('Atan', (input,), None, name)

    def Atanh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Atanh operator.

        Since opset 9.
        """
        return self._call('Atanh', (input,), None, name)

    @overload
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "", outputs: int) -> AttentionOutputs: ...
    def Attention(self, Q: TensorLike, K: TensorLike, V: TensorLike, attn_mask: TensorLike | None = None, past_key: TensorLike | None = None, past_value: TensorLike | None = None, nonpad_kv_seqlen: TensorLike | None = None, *, is_causal: int | None = None, kv_num_heads: int | None = None, left_window_size: int | None = None, q_num_heads: int | None = None, qk_matmul_output_mode: int | None = None, right_window_size: int | None = None, scale: float | None = None, softcap: float | None = None, softmax_precision: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | AttentionOutputs:
        """The Attention operator.

        Since opset 23.

        Args:
            is_causal: Default: 0.
            left_window_size: Default: -1.
            qk_matmul_output_mode: Default: 0.
            right_window_size: Default: -1.
            softcap: Default: 0.
        """
        return self._call('Attention', (Q, K, V, attn_mask, past_key, past_value, nonpad_kv_seqlen,), {'is_causal': is_causal, 'kv_num_heads': kv_num_heads, 'left_window_size': left_window_size, 'q_num_heads': q_num_heads, 'qk_matmul_output_mode': qk_matmul_output_mode, 'right_window_size': right_window_size, 'scale': scale, 'softcap': softcap, 'softmax_precision': softmax_precision}, name, 1 if outputs is None else outputs, None if outputs is None else AttentionOutputs)

    def AveragePool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, count_include_pad: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The AveragePool operator.

        Since opset 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            ceil_mode: Default: 0.
            count_include_pad: Default: 0.
        """
        return self._call('AveragePool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'count_include_pad': count_include_pad, 'dilations': dilations, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    @overload
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "", outputs: int) -> BatchNormalizationOutputs: ...
    def BatchNormalization(self, X: TensorLike, scale: TensorLike, B: TensorLike, input_mean: TensorLike, input_var: TensorLike, *, epsilon: float | None = None, momentum: float | None = None, spatial: int | None = None, training_mode: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | BatchNormalizationOutputs:
        """The BatchNormalization operator.

        Since opset 1.

        Args:
            epsilon: Default: 1e-05.
            momentum: Default: 0.9.
            spatial: Default: 1.
            training_mode: Default: 0.
        """
        return self._call('BatchNormalization', (X, scale, B, input_mean, input_var,), {'epsilon': epsilon, 'momentum': momentum, 'spatial': spatial, 'training_mode': training_mode}, name, 1 if outputs is None else outputs, None if outputs is None else BatchNormalizationOutputs)

    def Bernoulli(self, input: TensorLike, *, dtype: DTypeLike | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """The Bernoulli operator.

        Since opset 15.
        """
        return self._call('Bernoulli', (input,), {'dtype': dtype, 'seed': seed}, name)

    def BitCast(self, input: TensorLike, *, to: DTypeLike, name: str = "") -> TensorHolder:
        """The BitCast operator.

        Since opset 26.
        """
        return self._call('BitCast', (input,), {'to': to}, name)

    def BitShift(self, X: TensorLike, Y: TensorLike, *, direction: str, name: str = "") -> TensorHolder:
        """The BitShift operator.

        Since opset 11.
        """
        return self._call('BitShift', (X, Y,), {'direction': direction}, name)

    def BitwiseAnd(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The BitwiseAnd operator.

        Since opset 18.
        """
        return self._call('BitwiseAnd', (A, B,), None, name)

    def BitwiseNot(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The BitwiseNot operator.

        Since opset 18.
        """
        return self._call('BitwiseNot', (X,), None, name)

    def BitwiseOr(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The BitwiseOr operator.

        Since opset 18.
        """
        return self._call('BitwiseOr', (A, B,), None, name)

    def BitwiseXor(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The BitwiseXor operator.

        Since opset 18.
        """
        return self._call('BitwiseXor', (A, B,), None, name)

    def BlackmanWindow(self, size: TensorLike, *, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """The BlackmanWindow operator.

        Since opset 17.

        Args:
            output_datatype: Default: 1.
            periodic: Default: 1.
        """
        return self._call('BlackmanWindow', (size,), {'output_datatype': output_datatype, 'periodic': periodic}, name)

    def Cast(self, input: TensorLike, *, round_mode: str | None = None, saturate: int | None = None, to: DTypeLike, name: str = "") -> TensorHolder:
        """The Cast operator.

        Since opset 1.

        Args:
            round_mode: Default: 'up'.
            saturate: Default: 1.
        """
        return self._call('Cast', (input,), {'round_mode': round_mode, 'saturate': saturate, 'to': to}, name)

    def CastLike(self, input: TensorLike, target_type: TensorLike, *, round_mode: str | None = None, saturate: int | None = None, name: str = "") -> TensorHolder:
        """The CastLike operator.

        Since opset 15.

        Args:
            round_mode: Default: 'up'.
            saturate: Default: 1.
        """
        return self._call('CastLike', (input, target_type,), {'round_mode': round_mode, 'saturate': saturate}, name)

    def CausalConvWithState(self, input: TensorLike, weight: TensorLike, bias: TensorLike | None = None, past_state: TensorLike | None = None, *, activation: str | None = None, dilation: int | None = None, name: str = "") -> CausalConvWithStateOutputs:
        """The CausalConvWithState operator.

        Since opset 27.

        Args:
            activation: Default: 'none'.
            dilation: Default: 1.
        """
        return self._call('CausalConvWithState', (input, weight, bias, past_state,), {'activation': activation, 'dilation': dilation}, name, 2, CausalConvWithStateOutputs)

    def Ceil(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Ceil operator.

        Since opset 1.
        """
        return self._call('Ceil', (X,), None, name)

    def Celu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The Celu operator.

        Since opset 12.

        Args:
            alpha: Default: 1.
        """
        return self._call('Celu', (X,), {'alpha': alpha}, name)

    def CenterCropPad(self, input_data: TensorLike, shape: TensorLike, *, axes: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The CenterCropPad operator.

        Since opset 18.
        """
        return self._call('CenterCropPad', (input_data, shape,), {'axes': axes}, name)

    def Clip(self, input: TensorLike, min: TensorLike | None = None, max: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The Clip operator.

        Since opset 1.
        """
        return self._call('Clip', (input, min, max,), None, name)

    def Col2Im(self, input: TensorLike, image_shape: TensorLike, block_shape: TensorLike, *, dilations: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The Col2Im operator.

        Since opset 18.
        """
        return self._call('Col2Im', (input, image_shape, block_shape,), {'dilations': dilations, 'pads': pads, 'strides': strides}, name)

    def Compress(self, input: TensorLike, condition: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The Compress operator.

        Since opset 9.
        """
        return self._call('Compress', (input, condition,), {'axis': axis}, name)

    def Concat(self, *inputs: TensorLike, axis: int, name: str = "") -> TensorHolder:
        """The Concat operator.

        Since opset 1.
        """
        return self._call('Concat', (*inputs,), {'axis': axis}, name)

    def ConcatFromSequence(self, input_sequence: TensorLike, *, axis: int, new_axis: int | None = None, name: str = "") -> TensorHolder:
        """The ConcatFromSequence operator.

        Since opset 11.

        Args:
            new_axis: Default: 0.
        """
        return self._call('ConcatFromSequence', (input_sequence,), {'axis': axis, 'new_axis': new_axis}, name)

    def Constant(self, *, sparse_value: SparseTensorProto | None = None, value: TensorAttribute | None = None, value_float: float | None = None, value_floats: Sequence[float] | None = None, value_int: int | None = None, value_ints: Sequence[int] | None = None, value_string: str | None = None, value_strings: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """The Constant operator.

        Since opset 1.
        """
        return self._call('Constant', (), {'sparse_value': sparse_value, 'value': value, 'value_float': value_float, 'value_floats': value_floats, 'value_int': value_int, 'value_ints': value_ints, 'value_string': value_string, 'value_strings': value_strings}, name)

    def ConstantOfShape(self, input: TensorLike, *, value: TensorAttribute | None = None, name: str = "") -> TensorHolder:
        """The ConstantOfShape operator.

        Since opset 9.
        """
        return self._call('ConstantOfShape', (input,), {'value': value}, name)

    def Conv(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The Conv operator.

        Since opset 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('Conv', (X, W, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def ConvInteger(self, x: TensorLike, w: TensorLike, x_zero_point: TensorLike | None = None, w_zero_point: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The ConvInteger operator.

        Since opset 10.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('ConvInteger', (x, w, x_zero_point, w_zero_point,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def ConvTranspose(self, X: TensorLike, W: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, output_padding: Sequence[int] | None = None, output_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The ConvTranspose operator.

        Since opset 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('ConvTranspose', (X, W, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'output_padding': output_padding, 'output_shape': output_shape, 'pads': pads, 'strides': strides}, name)

    def Cos(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Cos operator.

        Since opset 7.
        """
        return self._call('Cos', (input,), None, name)

    def Cosh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Cosh operator.

        Since opset 9.
        """
        return self._call('Cosh', (input,), None, name)

    def CumProd(self, x: TensorLike, axis: TensorLike, *, exclusive: int | None = None, reverse: int | None = None, name: str = "") -> TensorHolder:
        """The CumProd operator.

        Since opset 26.

        Args:
            exclusive: Default: 0.
            reverse: Default: 0.
        """
        return self._call('CumProd', (x, axis,), {'exclusive': exclusive, 'reverse': reverse}, name)

    def CumSum(self, x: TensorLike, axis: TensorLike, *, exclusive: int | None = None, reverse: int | None = None, name: str = "") -> TensorHolder:
        """The CumSum operator.

        Since opset 11.

        Args:
            exclusive: Default: 0.
            reverse: Default: 0.
        """
        return self._call('CumSum', (x, axis,), {'exclusive': exclusive, 'reverse': reverse}, name)

    def DFT(self, input: TensorLike, dft_length: TensorLike | None = None, axis: TensorLike | None = None, *, inverse: int | None = None, onesided: int | None = None, name: str = "") -> TensorHolder:
        """The DFT operator.

        Since opset 17.

        Args:
            inverse: Default: 0.
            onesided: Default: 0.
        """
        return self._call('DFT', (input, dft_length, axis,), {'inverse': inverse, 'onesided': onesided}, name)

    def DeformConv(self, X: TensorLike, W: TensorLike, offset: TensorLike, B: TensorLike | None = None, mask: TensorLike | None = None, *, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, offset_group: int | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The DeformConv operator.

        Since opset 19.

        Args:
            group: Default: 1.
            offset_group: Default: 1.
        """
        return self._call('DeformConv', (X, W, offset, B, mask,), {'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'offset_group': offset_group, 'pads': pads, 'strides': strides}, name)

    def DepthToSpace(self, input: TensorLike, *, blocksize: int, mode: str | None = None, name: str = "") -> TensorHolder:
        """The DepthToSpace operator.

        Since opset 1.

        Args:
            mode: Default: 'DCR'.
        """
        return self._call('DepthToSpace', (input,), {'blocksize': blocksize, 'mode': mode}, name)

    def DequantizeLinear(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike | None = None, *, axis: int | None = None, block_size: int | None = None, output_dtype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """The DequantizeLinear operator.

        Since opset 10.

        Args:
            axis: Default: 1.
            block_size: Default: 0.
            output_dtype: Default: 0.
        """
        return self._call('DequantizeLinear', (x, x_scale, x_zero_point,), {'axis': axis, 'block_size': block_size, 'output_dtype': output_dtype}, name)

    def DequantizePacked(self, x: TensorLike, *, format: str, output_dtype: DTypeLike | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """The DequantizePacked operator.

        Since opset 29.

        Args:
            output_dtype: Default: 1.
        """
        return self._call('DequantizePacked', (x,), {'format': format, 'output_dtype': output_dtype, 'shape': shape}, name)

    def Det(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Det operator.

        Since opset 11.
        """
        return self._call('Det', (X,), None, name)

    def Div(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Div operator.

        Since opset 1.
        """
        return self._call('Div', (A, B,), None, name)

    @overload
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int) -> DropoutOutputs: ...
    def Dropout(self, data: TensorLike, ratio: TensorLike | None = None, training_mode: TensorLike | None = None, *, seed: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | DropoutOutputs:
        """The Dropout operator.

        Since opset 1.
        """
        return self._call('Dropout', (data, ratio, training_mode,), {'seed': seed}, name, 1 if outputs is None else outputs, None if outputs is None else DropoutOutputs)

    def DynamicQuantizeLinear(self, x: TensorLike, *, name: str = "") -> DynamicQuantizeLinearOutputs:
        """The DynamicQuantizeLinear operator.

        Since opset 11.
        """
        return self._call('DynamicQuantizeLinear', (x,), None, name, 3, DynamicQuantizeLinearOutputs)

    def Einsum(self, *Inputs: TensorLike, equation: str, name: str = "") -> TensorHolder:
        """The Einsum operator.

        Since opset 12.
        """
        return self._call('Einsum', (*Inputs,), {'equation': equation}, name)

    def Elu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The Elu operator.

        Since opset 1.

        Args:
            alpha: Default: 1.
        """
        return self._call('Elu', (X,), {'alpha': alpha}, name)

    def Equal(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Equal operator.

        Since opset 1.
        """
        return self._call('Equal', (A, B,), None, name)

    def Erf(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Erf operator.

        Since opset 9.
        """
        return self._call('Erf', (input,), None, name)

    def Exp(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Exp operator.

        Since opset 1.
        """
        return self._call('Exp', (input,), None, name)

    def Expand(self, input: TensorLike, shape: TensorLike, *, name: str = "") -> TensorHolder:
        """The Expand operator.

        Since opset 8.
        """
        return self._call('Expand', (input, shape,), None, name)

    def Expm1(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Expm1 operator.

        Since opset 29.
        """
        return self._call('Expm1', (input,), None, name)

    def EyeLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, k: int | None = None, name: str = "") -> TensorHolder:
        """The EyeLike operator.

        Since opset 9.

        Args:
            k: Default: 0.
        """
        return self._call('EyeLike', (input,), {'dtype': dtype, 'k': k}, name)

    def Flatten(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The Flatten operator.

        Since opset 1.

        Args:
            axis: Default: 1.
        """
        return self._call('Flatten', (input,), {'axis': axis}, name)

    def Floor(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Floor operator.

        Since opset 1.
        """
        return self._call('Floor', (X,), None, name)

    @overload
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "", outputs: int) -> GRUOutputs: ...
    def GRU(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, linear_before_reset: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | GRUOutputs:
        """The GRU operator.

        Since opset 1.

        Args:
            direction: Default: 'forward'.
            layout: Default: 0.
            linear_before_reset: Default: 0.
        """
        return self._call('GRU', (X, W, R, B, sequence_lens, initial_h,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'layout': layout, 'linear_before_reset': linear_before_reset}, name, 1 if outputs is None else outputs, None if outputs is None else GRUOutputs)

    def Gather(self, data: TensorLike, indices: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The Gather operator.

        Since opset 1.

        Args:
            axis: Default: 0.
        """
        return self._call('Gather', (data, indices,), {'axis': axis}, name)

    def GatherElements(self, data: TensorLike, indices: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The GatherElements operator.

        Since opset 11.

        Args:
            axis: Default: 0.
        """
        return self._call('GatherElements', (data, indices,), {'axis': axis}, name)

    def GatherND(self, data: TensorLike, indices: TensorLike, *, batch_dims: int | None = None, name: str = "") -> TensorHolder:
        """The GatherND operator.

        Since opset 11.

        Args:
            batch_dims: Default: 0.
        """
        return self._call('GatherND', (data, indices,), {'batch_dims': batch_dims}, name)

    def GeGLU(self, A: TensorLike, B: TensorLike, *, approximate: str | None = None, name: str = "") -> TensorHolder:
        """The GeGLU operator.

        Since opset 29.

        Args:
            approximate: Default: 'none'.
        """
        return self._call('GeGLU', (A, B,), {'approximate': approximate}, name)

    def Gelu(self, X: TensorLike, *, approximate: str | None = None, name: str = "") -> TensorHolder:
        """The Gelu operator.

        Since opset 20.

        Args:
            approximate: Default: 'none'.
        """
        return self._call('Gelu', (X,), {'approximate': approximate}, name)

    def Gemm(self, A: TensorLike, B: TensorLike, C: TensorLike | None = None, *, alpha: float | None = None, beta: float | None = None, transA: int | None = None, transB: int | None = None, name: str = "") -> TensorHolder:
        """The Gemm operator.

        Since opset 1.

        Args:
            alpha: Default: 1.
            beta: Default: 1.
            transA: Default: 0.
            transB: Default: 0.
        """
        return self._call('Gemm', (A, B, C,), {'alpha': alpha, 'beta': beta, 'transA': transA, 'transB': transB}, name)

    def GlobalAveragePool(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The GlobalAveragePool operator.

        Since opset 1.
        """
        return self._call('GlobalAveragePool', (X,), None, name)

    def GlobalLpPool(self, X: TensorLike, *, p: int | None = None, name: str = "") -> TensorHolder:
        """The GlobalLpPool operator.

        Since opset 1.

        Args:
            p: Default: 2.
        """
        return self._call('GlobalLpPool', (X,), {'p': p}, name)

    def GlobalMaxPool(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The GlobalMaxPool operator.

        Since opset 1.
        """
        return self._call('GlobalMaxPool', (X,), None, name)

    def Greater(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Greater operator.

        Since opset 1.
        """
        return self._call('Greater', (A, B,), None, name)

    def GreaterOrEqual(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The GreaterOrEqual operator.

        Since opset 12.
        """
        return self._call('GreaterOrEqual', (A, B,), None, name)

    def GridSample(self, X: TensorLike, grid: TensorLike, *, align_corners: int | None = None, mode: str | None = None, padding_mode: str | None = None, name: str = "") -> TensorHolder:
        """The GridSample operator.

        Since opset 16.

        Args:
            align_corners: Default: 0.
            mode: Default: 'linear'.
            padding_mode: Default: 'zeros'.
        """
        return self._call('GridSample', (X, grid,), {'align_corners': align_corners, 'mode': mode, 'padding_mode': padding_mode}, name)

    def GroupNormalization(self, X: TensorLike, scale: TensorLike, bias: TensorLike, *, epsilon: float | None = None, num_groups: int, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """The GroupNormalization operator.

        Since opset 21.

        Args:
            epsilon: Default: 1e-05.
            stash_type: Default: 1.
        """
        return self._call('GroupNormalization', (X, scale, bias,), {'epsilon': epsilon, 'num_groups': num_groups, 'stash_type': stash_type}, name)

    def GroupedMatMul(self, input: TensorLike, weights: TensorLike, group_indices: TensorLike, bias: TensorLike | None = None, *, transB: int | None = None, name: str = "") -> TensorHolder:
        """The GroupedMatMul operator.

        Since opset 29.

        Args:
            transB: Default: 0.
        """
        return self._call('GroupedMatMul', (input, weights, group_indices, bias,), {'transB': transB}, name)

    def HammingWindow(self, size: TensorLike, *, alpha: float | None = None, beta: float | None = None, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """The HammingWindow operator.

        Since opset 17.

        Args:
            alpha: Default: 0.54.
            beta: Default: 0.46.
            output_datatype: Default: 1.
            periodic: Default: 1.
        """
        return self._call('HammingWindow', (size,), {'alpha': alpha, 'beta': beta, 'output_datatype': output_datatype, 'periodic': periodic}, name)

    def HannWindow(self, size: TensorLike, *, output_datatype: DTypeLike | None = None, periodic: int | None = None, name: str = "") -> TensorHolder:
        """The HannWindow operator.

        Since opset 17.

        Args:
            output_datatype: Default: 1.
            periodic: Default: 1.
        """
        return self._call('HannWindow', (size,), {'output_datatype': output_datatype, 'periodic': periodic}, name)

    def HardSigmoid(self, X: TensorLike, *, alpha: float | None = None, beta: float | None = None, name: str = "") -> TensorHolder:
        """The HardSigmoid operator.

        Since opset 1.

        Args:
            alpha: Default: 0.2.
            beta: Default: 0.5.
        """
        return self._call('HardSigmoid', (X,), {'alpha': alpha, 'beta': beta}, name)

    def HardSwish(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The HardSwish operator.

        Since opset 14.
        """
        return self._call('HardSwish', (X,), None, name)

    def Hardmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The Hardmax operator.

        Since opset 1.

        Args:
            axis: Default: -1.
        """
        return self._call('Hardmax', (input,), {'axis': axis}, name)

    def Identity(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Identity operator.

        Since opset 1.
        """
        return self._call('Identity', (input,), None, name)

    def If(self, cond: TensorLike, *, else_branch: GraphAttribute, then_branch: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """The If operator.

        Since opset 1.
        """
        return self._call_with_bodies('If', (cond,), {'else_branch': else_branch, 'then_branch': then_branch}, name, outputs)

    def ImageDecoder(self, encoded_stream: TensorLike, *, pixel_format: str | None = None, name: str = "") -> TensorHolder:
        """The ImageDecoder operator.

        Since opset 20.

        Args:
            pixel_format: Default: 'RGB'.
        """
        return self._call('ImageDecoder', (encoded_stream,), {'pixel_format': pixel_format}, name)

    def InstanceNormalization(self, input: TensorLike, scale: TensorLike, B: TensorLike, *, epsilon: float | None = None, name: str = "") -> TensorHolder:
        """The InstanceNormalization operator.

        Since opset 1.

        Args:
            epsilon: Default: 1e-05.
        """
        return self._call('InstanceNormalization', (input, scale, B,), {'epsilon': epsilon}, name)

    def IsInf(self, X: TensorLike, *, detect_negative: int | None = None, detect_positive: int | None = None, name: str = "") -> TensorHolder:
        """The IsInf operator.

        Since opset 10.

        Args:
            detect_negative: Default: 1.
            detect_positive: Default: 1.
        """
        return self._call('IsInf', (X,), {'detect_negative': detect_negative, 'detect_positive': detect_positive}, name)

    def IsNaN(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The IsNaN operator.

        Since opset 9.
        """
        return self._call('IsNaN', (X,), None, name)

    def LRN(self, X: TensorLike, *, alpha: float | None = None, beta: float | None = None, bias: float | None = None, size: int, name: str = "") -> TensorHolder:
        """The LRN operator.

        Since opset 1.

        Args:
            alpha: Default: 0.0001.
            beta: Default: 0.75.
            bias: Default: 1.
        """
        return self._call('LRN', (X,), {'alpha': alpha, 'beta': beta, 'bias': bias, 'size': size}, name)

    @overload
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "", outputs: int) -> LSTMOutputs: ...
    def LSTM(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, initial_c: TensorLike | None = None, P: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, input_forget: int | None = None, layout: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | LSTMOutputs:
        """The LSTM operator.

        Since opset 1.

        Args:
            direction: Default: 'forward'.
            input_forget: Default: 0.
            layout: Default: 0.
        """
        return self._call('LSTM', (X, W, R, B, sequence_lens, initial_h, initial_c, P,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'input_forget': input_forget, 'layout': layout}, name, 1 if outputs is None else outputs, None if outputs is None else LSTMOutputs)

    @overload
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "", outputs: int) -> LayerNormalizationOutputs: ...
    def LayerNormalization(self, X: TensorLike, Scale: TensorLike, B: TensorLike | None = None, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | LayerNormalizationOutputs:
        """The LayerNormalization operator.

        Since opset 17.

        Args:
            axis: Default: -1.
            epsilon: Default: 1e-05.
            stash_type: Default: 1.
        """
        return self._call('LayerNormalization', (X, Scale, B,), {'axis': axis, 'epsilon': epsilon, 'stash_type': stash_type}, name, 1 if outputs is None else outputs, None if outputs is None else LayerNormalizationOutputs)

    def LeakyRelu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The LeakyRelu operator.

        Since opset 1.

        Args:
            alpha: Default: 0.01.
        """
        return self._call('LeakyRelu', (X,), {'alpha': alpha}, name)

    def Less(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Less operator.

        Since opset 1.
        """
        return self._call('Less', (A, B,), None, name)

    def LessOrEqual(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The LessOrEqual operator.

        Since opset 12.
        """
        return self._call('LessOrEqual', (A, B,), None, name)

    def LinearAttention(self, query: TensorLike, key: TensorLike, value: TensorLike, past_state: TensorLike | None = None, decay: TensorLike | None = None, beta: TensorLike | None = None, *, chunk_size: int | None = None, kv_num_heads: int, q_num_heads: int, scale: float | None = None, update_rule: str | None = None, v_num_heads: int | None = None, name: str = "", outputs: int = 2) -> LinearAttentionOutputs:
        """The LinearAttention operator.

        Since opset 27.

        Args:
            chunk_size: Default: 64.
            scale: Default: 0.
            update_rule: Default: 'gated_delta'.
            v_num_heads: Default: 0.
        """
        return self._call('LinearAttention', (query, key, value, past_state, decay, beta,), {'chunk_size': chunk_size, 'kv_num_heads': kv_num_heads, 'q_num_heads': q_num_heads, 'scale': scale, 'update_rule': update_rule, 'v_num_heads': v_num_heads}, name, outputs, LinearAttentionOutputs)

    def Log(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Log operator.

        Since opset 1.
        """
        return self._call('Log', (input,), None, name)

    def Log1p(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Log1p operator.

        Since opset 29.
        """
        return self._call('Log1p', (input,), None, name)

    def LogCumSumExp(self, X: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The LogCumSumExp operator.

        Since opset 29.

        Args:
            axis: Default: 0.
        """
        return self._call('LogCumSumExp', (X,), {'axis': axis}, name)

    def LogSoftmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The LogSoftmax operator.

        Since opset 1.

        Args:
            axis: Default: -1.
        """
        return self._call('LogSoftmax', (input,), {'axis': axis}, name)

    def Loop(self, M: TensorLike | None, cond: TensorLike | None, *v_initial: TensorLike, body: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """The Loop operator.

        Since opset 1.
        """
        return self._call_with_bodies('Loop', (M, cond, *v_initial,), {'body': body}, name, outputs)

    def LpNormalization(self, input: TensorLike, *, axis: int | None = None, p: int | None = None, name: str = "") -> TensorHolder:
        """The LpNormalization operator.

        Since opset 1.

        Args:
            axis: Default: -1.
            p: Default: 2.
        """
        return self._call('LpNormalization', (input,), {'axis': axis, 'p': p}, name)

    def LpPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], p: int | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The LpPool operator.

        Since opset 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            ceil_mode: Default: 0.
            p: Default: 2.
        """
        return self._call('LpPool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'dilations': dilations, 'kernel_shape': kernel_shape, 'p': p, 'pads': pads, 'strides': strides}, name)

    def MatMul(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The MatMul operator.

        Since opset 1.
        """
        return self._call('MatMul', (A, B,), None, name)

    def MatMulInteger(self, A: TensorLike, B: TensorLike, a_zero_point: TensorLike | None = None, b_zero_point: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The MatMulInteger operator.

        Since opset 10.
        """
        return self._call('MatMulInteger', (A, B, a_zero_point, b_zero_point,), None, name)

    def Max(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """The Max operator.

        Since opset 1.
        """
        return self._call('Max', (*data_0,), None, name)

    @overload
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "", outputs: int) -> MaxPoolOutputs: ...
    def MaxPool(self, X: TensorLike, *, auto_pad: str | None = None, ceil_mode: int | None = None, dilations: Sequence[int] | None = None, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, storage_order: int | None = None, strides: Sequence[int] | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | MaxPoolOutputs:
        """The MaxPool operator.

        Since opset 1.

        Args:
            auto_pad: Default: 'NOTSET'.
            ceil_mode: Default: 0.
            storage_order: Default: 0.
        """
        return self._call('MaxPool', (X,), {'auto_pad': auto_pad, 'ceil_mode': ceil_mode, 'dilations': dilations, 'kernel_shape': kernel_shape, 'pads': pads, 'storage_order': storage_order, 'strides': strides}, name, 1 if outputs is None else outputs, None if outputs is None else MaxPoolOutputs)

    def MaxRoiPool(self, X: TensorLike, rois: TensorLike, *, pooled_shape: Sequence[int], spatial_scale: float | None = None, name: str = "") -> TensorHolder:
        """The MaxRoiPool operator.

        Since opset 1.

        Args:
            spatial_scale: Default: 1.
        """
        return self._call('MaxRoiPool', (X, rois,), {'pooled_shape': pooled_shape, 'spatial_scale': spatial_scale}, name)

    def MaxUnpool(self, X: TensorLike, I: TensorLike, output_shape: TensorLike | None = None, *, kernel_shape: Sequence[int], pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The MaxUnpool operator.

        Since opset 9.
        """
        return self._call('MaxUnpool', (X, I, output_shape,), {'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def Mean(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """The Mean operator.

        Since opset 1.
        """
        return self._call('Mean', (*data_0,), None, name)

    def MeanVarianceNormalization(self, X: TensorLike, *, axes: Sequence[int] | None = None, epsilon: float | None = None, name: str = "") -> TensorHolder:
        """The MeanVarianceNormalization operator.

        Since opset 9.

        Args:
            axes: Default: (0, 2, 3).
            epsilon: Default: 1e-09.
        """
        return self._call('MeanVarianceNormalization', (X,), {'axes': axes, 'epsilon': epsilon}, name)

    def MelWeightMatrix(self, num_mel_bins: TensorLike, dft_length: TensorLike, sample_rate: TensorLike, lower_edge_hertz: TensorLike, upper_edge_hertz: TensorLike, *, output_datatype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """The MelWeightMatrix operator.

        Since opset 17.

        Args:
            output_datatype: Default: 1.
        """
        return self._call('MelWeightMatrix', (num_mel_bins, dft_length, sample_rate, lower_edge_hertz, upper_edge_hertz,), {'output_datatype': output_datatype}, name)

    def Min(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """The Min operator.

        Since opset 1.
        """
        return self._call('Min', (*data_0,), None, name)

    def Mish(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Mish operator.

        Since opset 18.
        """
        return self._call('Mish', (X,), None, name)

    def Mod(self, A: TensorLike, B: TensorLike, *, fmod: int | None = None, name: str = "") -> TensorHolder:
        """The Mod operator.

        Since opset 10.

        Args:
            fmod: Default: 0.
        """
        return self._call('Mod', (A, B,), {'fmod': fmod}, name)

    def Mul(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Mul operator.

        Since opset 1.
        """
        return self._call('Mul', (A, B,), None, name)

    def Multinomial(self, input: TensorLike, *, dtype: DTypeLike | None = None, sample_size: int | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """The Multinomial operator.

        Since opset 7.

        Args:
            dtype: Default: 6.
            sample_size: Default: 1.
        """
        return self._call('Multinomial', (input,), {'dtype': dtype, 'sample_size': sample_size, 'seed': seed}, name)

    def Neg(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Neg operator.

        Since opset 1.
        """
        return self._call('Neg', (X,), None, name)

    def NegativeLogLikelihoodLoss(self, input: TensorLike, target: TensorLike, weight: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder:
        """The NegativeLogLikelihoodLoss operator.

        Since opset 12.

        Args:
            reduction: Default: 'mean'.
        """
        return self._call('NegativeLogLikelihoodLoss', (input, target, weight,), {'ignore_index': ignore_index, 'reduction': reduction}, name)

    def NonMaxSuppression(self, boxes: TensorLike, scores: TensorLike, max_output_boxes_per_class: TensorLike | None = None, iou_threshold: TensorLike | None = None, score_threshold: TensorLike | None = None, *, center_point_box: int | None = None, name: str = "") -> TensorHolder:
        """The NonMaxSuppression operator.

        Since opset 10.

        Args:
            center_point_box: Default: 0.
        """
        return self._call('NonMaxSuppression', (boxes, scores, max_output_boxes_per_class, iou_threshold, score_threshold,), {'center_point_box': center_point_box}, name)

    def NonZero(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The NonZero operator.

        Since opset 9.
        """
        return self._call('NonZero', (X,), None, name)

    def Not(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Not operator.

        Since opset 1.
        """
        return self._call('Not', (X,), None, name)

    def OneHot(self, indices: TensorLike, depth: TensorLike, values: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The OneHot operator.

        Since opset 9.

        Args:
            axis: Default: -1.
        """
        return self._call('OneHot', (indices, depth, values,), {'axis': axis}, name)

    def Optional(self, input: TensorLike | None = None, *, type: TypeProto | None = None, name: str = "") -> TensorHolder:
        """The Optional operator.

        Since opset 15.
        """
        return self._call('Optional', (input,), {'type': type}, name)

    def OptionalGetElement(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The OptionalGetElement operator.

        Since opset 15.
        """
        return self._call('OptionalGetElement', (input,), None, name)

    def OptionalHasElement(self, input: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The OptionalHasElement operator.

        Since opset 15.
        """
        return self._call('OptionalHasElement', (input,), None, name)

    def Or(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Or operator.

        Since opset 1.
        """
        return self._call('Or', (A, B,), None, name)

    def PRelu(self, X: TensorLike, slope: TensorLike, *, name: str = "") -> TensorHolder:
        """The PRelu operator.

        Since opset 1.
        """
        return self._call('PRelu', (X, slope,), None, name)

    def Pack(self, X: TensorLike, *, axis: int | None = None, bits: int | None = None, group_size: int | None = None, output_type: int | None = None, radix: int | None = None, name: str = "") -> TensorHolder:
        """The Pack operator.

        Since opset 29.

        Args:
            axis: Default: -1.
            output_type: Default: 2.
        """
        return self._call('Pack', (X,), {'axis': axis, 'bits': bits, 'group_size': group_size, 'output_type': output_type, 'radix': radix}, name)

    def Pad(self, data: TensorLike, pads: TensorLike, constant_value: TensorLike | None = None, axes: TensorLike | None = None, *, mode: str | None = None, name: str = "") -> TensorHolder:
        """The Pad operator.

        Since opset 1.

        Args:
            mode: Default: 'constant'.
        """
        return self._call('Pad', (data, pads, constant_value, axes,), {'mode': mode}, name)

    def Pow(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """The Pow operator.

        Since opset 1.
        """
        return self._call('Pow', (X, Y,), None, name)

    def QLinearConv(self, x: TensorLike, x_scale: TensorLike, x_zero_point: TensorLike, w: TensorLike, w_scale: TensorLike, w_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, B: TensorLike | None = None, *, auto_pad: str | None = None, dilations: Sequence[int] | None = None, group: int | None = None, kernel_shape: Sequence[int] | None = None, pads: Sequence[int] | None = None, strides: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The QLinearConv operator.

        Since opset 10.

        Args:
            auto_pad: Default: 'NOTSET'.
            group: Default: 1.
        """
        return self._call('QLinearConv', (x, x_scale, x_zero_point, w, w_scale, w_zero_point, y_scale, y_zero_point, B,), {'auto_pad': auto_pad, 'dilations': dilations, 'group': group, 'kernel_shape': kernel_shape, 'pads': pads, 'strides': strides}, name)

    def QLinearMatMul(self, a: TensorLike, a_scale: TensorLike, a_zero_point: TensorLike, b: TensorLike, b_scale: TensorLike, b_zero_point: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike, *, name: str = "") -> TensorHolder:
        """The QLinearMatMul operator.

        Since opset 10.
        """
        return self._call('QLinearMatMul', (a, a_scale, a_zero_point, b, b_scale, b_zero_point, y_scale, y_zero_point,), None, name)

    def QuantizeLinear(self, x: TensorLike, y_scale: TensorLike, y_zero_point: TensorLike | None = None, *, axis: int | None = None, block_size: int | None = None, output_dtype: DTypeLike | None = None, precision: int | None = None, saturate: int | None = None, name: str = "") -> TensorHolder:
        """The QuantizeLinear operator.

        Since opset 10.

        Args:
            axis: Default: 1.
            block_size: Default: 0.
            output_dtype: Default: 0.
            precision: Default: 0.
            saturate: Default: 1.
        """
        return self._call('QuantizeLinear', (x, y_scale, y_zero_point,), {'axis': axis, 'block_size': block_size, 'output_dtype': output_dtype, 'precision': precision, 'saturate': saturate}, name)

    def RMSNormalization(self, X: TensorLike, scale: TensorLike, *, axis: int | None = None, epsilon: float | None = None, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """The RMSNormalization operator.

        Since opset 23.

        Args:
            axis: Default: -1.
            epsilon: Default: 1e-05.
            stash_type: Default: 1.
        """
        return self._call('RMSNormalization', (X, scale,), {'axis': axis, 'epsilon': epsilon, 'stash_type': stash_type}, name)

    @overload
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "", outputs: int) -> RNNOutputs: ...
    def RNN(self, X: TensorLike, W: TensorLike, R: TensorLike, B: TensorLike | None = None, sequence_lens: TensorLike | None = None, initial_h: TensorLike | None = None, *, activation_alpha: Sequence[float] | None = None, activation_beta: Sequence[float] | None = None, activations: Sequence[str] | None = None, clip: float | None = None, direction: str | None = None, hidden_size: int | None = None, layout: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | RNNOutputs:
        """The RNN operator.

        Since opset 1.

        Args:
            activations: Default: ('Tanh', 'Tanh').
            direction: Default: 'forward'.
            layout: Default: 0.
        """
        return self._call('RNN', (X, W, R, B, sequence_lens, initial_h,), {'activation_alpha': activation_alpha, 'activation_beta': activation_beta, 'activations': activations, 'clip': clip, 'direction': direction, 'hidden_size': hidden_size, 'layout': layout}, name, 1 if outputs is None else outputs, None if outputs is None else RNNOutputs)

    def RandomNormal(self, *, dtype: DTypeLike | None = None, mean: float | None = None, scale: float | None = None, seed: float | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """The RandomNormal operator.

        Since opset 1.

        Args:
            dtype: Default: 1.
            mean: Default: 0.
            scale: Default: 1.
        """
        return self._call('RandomNormal', (), {'dtype': dtype, 'mean': mean, 'scale': scale, 'seed': seed, 'shape': shape}, name)

    def RandomNormalLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, mean: float | None = None, scale: float | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """The RandomNormalLike operator.

        Since opset 1.

        Args:
            mean: Default: 0.
            scale: Default: 1.
        """
        return self._call('RandomNormalLike', (input,), {'dtype': dtype, 'mean': mean, 'scale': scale, 'seed': seed}, name)

    def RandomUniform(self, *, dtype: DTypeLike | None = None, high: float | None = None, low: float | None = None, seed: float | None = None, shape: Sequence[int], name: str = "") -> TensorHolder:
        """The RandomUniform operator.

        Since opset 1.

        Args:
            dtype: Default: 1.
            high: Default: 1.
            low: Default: 0.
        """
        return self._call('RandomUniform', (), {'dtype': dtype, 'high': high, 'low': low, 'seed': seed, 'shape': shape}, name)

    def RandomUniformLike(self, input: TensorLike, *, dtype: DTypeLike | None = None, high: float | None = None, low: float | None = None, seed: float | None = None, name: str = "") -> TensorHolder:
        """The RandomUniformLike operator.

        Since opset 1.

        Args:
            high: Default: 1.
            low: Default: 0.
        """
        return self._call('RandomUniformLike', (input,), {'dtype': dtype, 'high': high, 'low': low, 'seed': seed}, name)

    def Range(self, start: TensorLike, limit: TensorLike, delta: TensorLike, *, stash_type: int | None = None, name: str = "") -> TensorHolder:
        """The Range operator.

        Since opset 11.

        Args:
            stash_type: Default: 1.
        """
        return self._call('Range', (start, limit, delta,), {'stash_type': stash_type}, name)

    def Reciprocal(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Reciprocal operator.

        Since opset 1.
        """
        return self._call('Reciprocal', (X,), None, name)

    def ReduceL1(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceL1 operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceL1', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceL2(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceL2 operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceL2', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceLogSum(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceLogSum operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceLogSum', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceLogSumExp(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceLogSumExp operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceLogSumExp', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMax(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceMax operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceMax', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMean(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceMean operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceMean', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceMin(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceMin operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceMin', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceProd(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceProd operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceProd', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceSum(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceSum operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceSum', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def ReduceSumSquare(self, data: TensorLike, axes: TensorLike | None = None, *, keepdims: int | None = None, noop_with_empty_axes: int | None = None, name: str = "") -> TensorHolder:
        """The ReduceSumSquare operator.

        Since opset 1.

        Args:
            keepdims: Default: 1.
            noop_with_empty_axes: Default: 0.
        """
        return self._call('ReduceSumSquare', (data, axes,), {'keepdims': keepdims, 'noop_with_empty_axes': noop_with_empty_axes}, name)

    def RegexFullMatch(self, X: TensorLike, *, pattern: str | None = None, name: str = "") -> TensorHolder:
        """The RegexFullMatch operator.

        Since opset 20.
        """
        return self._call('RegexFullMatch', (X,), {'pattern': pattern}, name)

    def Relu(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Relu operator.

        Since opset 1.
        """
        return self._call('Relu', (X,), None, name)

    def Reshape(self, data: TensorLike, shape: TensorLike, *, allowzero: int | None = None, name: str = "") -> TensorHolder:
        """The Reshape operator.

        Since opset 1.

        Args:
            allowzero: Default: 0.
        """
        return self._call('Reshape', (data, shape,), {'allowzero': allowzero}, name)

    def Resize(self, X: TensorLike, roi: TensorLike | None = None, scales: TensorLike | None = None, sizes: TensorLike | None = None, *, antialias: int | None = None, axes: Sequence[int] | None = None, coordinate_transformation_mode: str | None = None, cubic_coeff_a: float | None = None, exclude_outside: int | None = None, extrapolation_value: float | None = None, keep_aspect_ratio_policy: str | None = None, mode: str | None = None, nearest_mode: str | None = None, name: str = "") -> TensorHolder:
        """The Resize operator.

        Since opset 10.

        Args:
            antialias: Default: 0.
            coordinate_transformation_mode: Default: 'half_pixel'.
            cubic_coeff_a: Default: -0.75.
            exclude_outside: Default: 0.
            extrapolation_value: Default: 0.
            keep_aspect_ratio_policy: Default: 'stretch'.
            mode: Default: 'nearest'.
            nearest_mode: Default: 'round_prefer_floor'.
        """
        return self._call('Resize', (X, roi, scales, sizes,), {'antialias': antialias, 'axes': axes, 'coordinate_transformation_mode': coordinate_transformation_mode, 'cubic_coeff_a': cubic_coeff_a, 'exclude_outside': exclude_outside, 'extrapolation_value': extrapolation_value, 'keep_aspect_ratio_policy': keep_aspect_ratio_policy, 'mode': mode, 'nearest_mode': nearest_mode}, name)

    def ReverseSequence(self, input: TensorLike, sequence_lens: TensorLike, *, batch_axis: int | None = None, time_axis: int | None = None, name: str = "") -> TensorHolder:
        """The ReverseSequence operator.

        Since opset 10.

        Args:
            batch_axis: Default: 1.
            time_axis: Default: 0.
        """
        return self._call('ReverseSequence', (input, sequence_lens,), {'batch_axis': batch_axis, 'time_axis': time_axis}, name)

    def RoiAlign(self, X: TensorLike, rois: TensorLike, batch_indices: TensorLike, *, coordinate_transformation_mode: str | None = None, mode: str | None = None, output_height: int | None = None, output_width: int | None = None, sampling_ratio: int | None = None, spatial_scale: float | None = None, name: str = "") -> TensorHolder:
        """The RoiAlign operator.

        Since opset 10.

        Args:
            coordinate_transformation_mode: Default: 'half_pixel'.
            mode: Default: 'avg'.
            output_height: Default: 1.
            output_width: Default: 1.
            sampling_ratio: Default: 0.
            spatial_scale: Default: 1.
        """
        return self._call('RoiAlign', (X, rois, batch_indices,), {'coordinate_transformation_mode': coordinate_transformation_mode, 'mode': mode, 'output_height': output_height, 'output_width': output_width, 'sampling_ratio': sampling_ratio, 'spatial_scale': spatial_scale}, name)

    def RotaryEmbedding(self, X: TensorLike, cos_cache: TensorLike, sin_cache: TensorLike, position_ids: TensorLike | None = None, *, interleaved: int | None = None, num_heads: int | None = None, rotary_embedding_dim: int | None = None, name: str = "") -> TensorHolder:
        """The RotaryEmbedding operator.

        Since opset 23.

        Args:
            interleaved: Default: 0.
            rotary_embedding_dim: Default: 0.
        """
        return self._call('RotaryEmbedding', (X, cos_cache, sin_cache, position_ids,), {'interleaved': interleaved, 'num_heads': num_heads, 'rotary_embedding_dim': rotary_embedding_dim}, name)

    def Round(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Round operator.

        Since opset 11.
        """
        return self._call('Round', (X,), None, name)

    def STFT(self, signal: TensorLike, frame_step: TensorLike, window: TensorLike | None = None, frame_length: TensorLike | None = None, *, onesided: int | None = None, name: str = "") -> TensorHolder:
        """The STFT operator.

        Since opset 17.

        Args:
            onesided: Default: 1.
        """
        return self._call('STFT', (signal, frame_step, window, frame_length,), {'onesided': onesided}, name)

    def Scan(self, *initial_state_and_scan_inputs: TensorLike, body: GraphAttribute, directions: Sequence[int] | None = None, num_scan_inputs: int, scan_input_axes: Sequence[int] | None = None, scan_input_directions: Sequence[int] | None = None, scan_output_axes: Sequence[int] | None = None, scan_output_directions: Sequence[int] | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """The Scan operator.

        Since opset 8.
        """
        return self._call_with_bodies('Scan', (*initial_state_and_scan_inputs,), {'body': body, 'directions': directions, 'num_scan_inputs': num_scan_inputs, 'scan_input_axes': scan_input_axes, 'scan_input_directions': scan_input_directions, 'scan_output_axes': scan_output_axes, 'scan_output_directions': scan_output_directions}, name, outputs)

    def Scatter(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The Scatter operator.

        Since opset 9.

        Args:
            axis: Default: 0.
        """
        return self._call('Scatter', (data, indices, updates,), {'axis': axis}, name)

    def ScatterElements(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, axis: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder:
        """The ScatterElements operator.

        Since opset 11.

        Args:
            axis: Default: 0.
            reduction: Default: 'none'.
        """
        return self._call('ScatterElements', (data, indices, updates,), {'axis': axis, 'reduction': reduction}, name)

    def ScatterND(self, data: TensorLike, indices: TensorLike, updates: TensorLike, *, reduction: str | None = None, name: str = "") -> TensorHolder:
        """The ScatterND operator.

        Since opset 11.

        Args:
            reduction: Default: 'none'.
        """
        return self._call('ScatterND', (data, indices, updates,), {'reduction': reduction}, name)

    def Selu(self, X: TensorLike, *, alpha: float | None = None, gamma: float | None = None, name: str = "") -> TensorHolder:
        """The Selu operator.

        Since opset 1.

        Args:
            alpha: Default: 1.67326.
            gamma: Default: 1.0507.
        """
        return self._call('Selu', (X,), {'alpha': alpha, 'gamma': gamma}, name)

    def SequenceAt(self, input_sequence: TensorLike, position: TensorLike, *, name: str = "") -> TensorHolder:
        """The SequenceAt operator.

        Since opset 11.
        """
        return self._call('SequenceAt', (input_sequence, position,), None, name)

    def SequenceConstruct(self, *inputs: TensorLike, name: str = "") -> TensorHolder:
        """The SequenceConstruct operator.

        Since opset 11.
        """
        return self._call('SequenceConstruct', (*inputs,), None, name)

    def SequenceEmpty(self, *, dtype: DTypeLike | None = None, name: str = "") -> TensorHolder:
        """The SequenceEmpty operator.

        Since opset 11.
        """
        return self._call('SequenceEmpty', (), {'dtype': dtype}, name)

    def SequenceErase(self, input_sequence: TensorLike, position: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The SequenceErase operator.

        Since opset 11.
        """
        return self._call('SequenceErase', (input_sequence, position,), None, name)

    def SequenceInsert(self, input_sequence: TensorLike, tensor: TensorLike, position: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The SequenceInsert operator.

        Since opset 11.
        """
        return self._call('SequenceInsert', (input_sequence, tensor, position,), None, name)

    def SequenceLength(self, input_sequence: TensorLike, *, name: str = "") -> TensorHolder:
        """The SequenceLength operator.

        Since opset 11.
        """
        return self._call('SequenceLength', (input_sequence,), None, name)

    def SequenceMap(self, input_sequence: TensorLike, *additional_inputs: TensorLike, body: GraphAttribute, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """The SequenceMap operator.

        Since opset 17.
        """
        return self._call_with_bodies('SequenceMap', (input_sequence, *additional_inputs,), {'body': body}, name, outputs)

    def Shape(self, data: TensorLike, *, end: int | None = None, start: int | None = None, name: str = "") -> TensorHolder:
        """The Shape operator.

        Since opset 1.

        Args:
            start: Default: 0.
        """
        return self._call('Shape', (data,), {'end': end, 'start': start}, name)

    def Shrink(self, input: TensorLike, *, bias: float | None = None, lambd: float | None = None, name: str = "") -> TensorHolder:
        """The Shrink operator.

        Since opset 9.

        Args:
            bias: Default: 0.
            lambd: Default: 0.5.
        """
        return self._call('Shrink', (input,), {'bias': bias, 'lambd': lambd}, name)

    def Sigmoid(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Sigmoid operator.

        Since opset 1.
        """
        return self._call('Sigmoid', (X,), None, name)

    def Sign(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Sign operator.

        Since opset 9.
        """
        return self._call('Sign', (input,), None, name)

    def Sin(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Sin operator.

        Since opset 7.
        """
        return self._call('Sin', (input,), None, name)

    def Sinh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Sinh operator.

        Since opset 9.
        """
        return self._call('Sinh', (input,), None, name)

    def Size(self, data: TensorLike, *, name: str = "") -> TensorHolder:
        """The Size operator.

        Since opset 1.
        """
        return self._call('Size', (data,), None, name)

    def Slice(self, data: TensorLike, starts: TensorLike, ends: TensorLike, axes: TensorLike | None = None, steps: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The Slice operator.

        Since opset 1.
        """
        return self._call('Slice', (data, starts, ends, axes, steps,), None, name)

    def Softmax(self, input: TensorLike, *, axis: int | None = None, name: str = "") -> TensorHolder:
        """The Softmax operator.

        Since opset 1.

        Args:
            axis: Default: -1.
        """
        return self._call('Softmax', (input,), {'axis': axis}, name)

    @overload
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "", outputs: int) -> SoftmaxCrossEntropyLossOutputs: ...
    def SoftmaxCrossEntropyLoss(self, scores: TensorLike, labels: TensorLike, weights: TensorLike | None = None, *, ignore_index: int | None = None, reduction: str | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | SoftmaxCrossEntropyLossOutputs:
        """The SoftmaxCrossEntropyLoss operator.

        Since opset 12.

        Args:
            reduction: Default: 'mean'.
        """
        return self._call('SoftmaxCrossEntropyLoss', (scores, labels, weights,), {'ignore_index': ignore_index, 'reduction': reduction}, name, 1 if outputs is None else outputs, None if outputs is None else SoftmaxCrossEntropyLossOutputs)

    def Softplus(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Softplus operator.

        Since opset 1.
        """
        return self._call('Softplus', (X,), None, name)

    def Softsign(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Softsign operator.

        Since opset 1.
        """
        return self._call('Softsign', (input,), None, name)

    def SpaceToDepth(self, input: TensorLike, *, blocksize: int, mode: str | None = None, name: str = "") -> TensorHolder:
        """The SpaceToDepth operator.

        Since opset 1.

        Args:
            mode: Default: 'DCR'.
        """
        return self._call('SpaceToDepth', (input,), {'blocksize': blocksize, 'mode': mode}, name)

    def Split(self, input: TensorLike, split: TensorLike | None = None, *, axis: int | None = None, num_outputs: int | None = None, name: str = "", outputs: int | None = None) -> tuple[TensorHolder, ...]:
        """The Split operator.

        Since opset 1.

        Args:
            axis: Default: 0.
        """
        return self._call('Split', (input, split,), {'axis': axis, 'num_outputs': num_outputs}, name, outputs, Outputs)

    def SplitToSequence(self, input: TensorLike, split: TensorLike | None = None, *, axis: int | None = None, keepdims: int | None = None, name: str = "") -> TensorHolder:
        """The SplitToSequence operator.

        Since opset 11.

        Args:
            axis: Default: 0.
            keepdims: Default: 1.
        """
        return self._call('SplitToSequence', (input, split,), {'axis': axis, 'keepdims': keepdims}, name)

    def Sqrt(self, X: TensorLike, *, name: str = "") -> TensorHolder:
        """The Sqrt operator.

        Since opset 1.
        """
        return self._call('Sqrt', (X,), None, name)

    def Squeeze(self, data: TensorLike, axes: TensorLike | None = None, *, name: str = "") -> TensorHolder:
        """The Squeeze operator.

        Since opset 1.
        """
        return self._call('Squeeze', (data, axes,), None, name)

    def StringConcat(self, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """The StringConcat operator.

        Since opset 20.
        """
        return self._call('StringConcat', (X, Y,), None, name)

    def StringNormalizer(self, X: TensorLike, *, case_change_action: str | None = None, is_case_sensitive: int | None = None, locale: str | None = None, stopwords: Sequence[str] | None = None, name: str = "") -> TensorHolder:
        """The StringNormalizer operator.

        Since opset 10.

        Args:
            case_change_action: Default: 'NONE'.
            is_case_sensitive: Default: 0.
        """
        return self._call('StringNormalizer', (X,), {'case_change_action': case_change_action, 'is_case_sensitive': is_case_sensitive, 'locale': locale, 'stopwords': stopwords}, name)

    def StringSplit(self, X: TensorLike, *, delimiter: str | None = None, maxsplit: int | None = None, name: str = "") -> StringSplitOutputs:
        """The StringSplit operator.

        Since opset 20.
        """
        return self._call('StringSplit', (X,), {'delimiter': delimiter, 'maxsplit': maxsplit}, name, 2, StringSplitOutputs)

    def Sub(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Sub operator.

        Since opset 1.
        """
        return self._call('Sub', (A, B,), None, name)

    def Sum(self, *data_0: TensorLike, name: str = "") -> TensorHolder:
        """The Sum operator.

        Since opset 1.
        """
        return self._call('Sum', (*data_0,), None, name)

    def SwiGLU(self, A: TensorLike, B: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The SwiGLU operator.

        Since opset 28.

        Args:
            alpha: Default: 1.
        """
        return self._call('SwiGLU', (A, B,), {'alpha': alpha}, name)

    def Swish(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The Swish operator.

        Since opset 24.

        Args:
            alpha: Default: 1.
        """
        return self._call('Swish', (X,), {'alpha': alpha}, name)

    def Tan(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Tan operator.

        Since opset 7.
        """
        return self._call('Tan', (input,), None, name)

    def Tanh(self, input: TensorLike, *, name: str = "") -> TensorHolder:
        """The Tanh operator.

        Since opset 1.
        """
        return self._call('Tanh', (input,), None, name)

    def TensorScatter(self, past_cache: TensorLike, update: TensorLike, write_indices: TensorLike | None = None, *, axis: int | None = None, mode: str | None = None, name: str = "") -> TensorHolder:
        """The TensorScatter operator.

        Since opset 24.

        Args:
            axis: Default: -2.
            mode: Default: 'linear'.
        """
        return self._call('TensorScatter', (past_cache, update, write_indices,), {'axis': axis, 'mode': mode}, name)

    def TfIdfVectorizer(self, X: TensorLike, *, max_gram_length: int, max_skip_count: int, min_gram_length: int, mode: str, ngram_counts: Sequence[int], ngram_indexes: Sequence[int], pool_int64s: Sequence[int] | None = None, pool_strings: Sequence[str] | None = None, weights: Sequence[float] | None = None, name: str = "") -> TensorHolder:
        """The TfIdfVectorizer operator.

        Since opset 9.
        """
        return self._call('TfIdfVectorizer', (X,), {'max_gram_length': max_gram_length, 'max_skip_count': max_skip_count, 'min_gram_length': min_gram_length, 'mode': mode, 'ngram_counts': ngram_counts, 'ngram_indexes': ngram_indexes, 'pool_int64s': pool_int64s, 'pool_strings': pool_strings, 'weights': weights}, name)

    def ThresholdedRelu(self, X: TensorLike, *, alpha: float | None = None, name: str = "") -> TensorHolder:
        """The ThresholdedRelu operator.

        Since opset 10.

        Args:
            alpha: Default: 1.
        """
        return self._call('ThresholdedRelu', (X,), {'alpha': alpha}, name)

    def Tile(self, input: TensorLike, repeats: TensorLike, *, name: str = "") -> TensorHolder:
        """The Tile operator.

        Since opset 1.
        """
        return self._call('Tile', (input, repeats,), None, name)

    def TopK(self, X: TensorLike, K: TensorLike, *, axis: int | None = None, largest: int | None = None, sorted: int | None = None, name: str = "") -> TopKOutputs:
        """The TopK operator.

        Since opset 1.

        Args:
            axis: Default: -1.
            largest: Default: 1.
            sorted: Default: 1.
        """
        return self._call('TopK', (X, K,), {'axis': axis, 'largest': largest, 'sorted': sorted}, name, 2, TopKOutputs)

    def Transpose(self, data: TensorLike, *, perm: Sequence[int] | None = None, name: str = "") -> TensorHolder:
        """The Transpose operator.

        Since opset 1.
        """
        return self._call('Transpose', (data,), {'perm': perm}, name)

    def Trilu(self, input: TensorLike, k: TensorLike | None = None, *, upper: int | None = None, name: str = "") -> TensorHolder:
        """The Trilu operator.

        Since opset 14.

        Args:
            upper: Default: 1.
        """
        return self._call('Trilu', (input, k,), {'upper': upper}, name)

    @overload
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "") -> TensorHolder: ...
    @overload
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "", outputs: int) -> UniqueOutputs: ...
    def Unique(self, X: TensorLike, *, axis: int | None = None, sorted: int | None = None, name: str = "", outputs: int | None = None) -> TensorHolder | UniqueOutputs:
        """The Unique operator.

        Since opset 11.

        Args:
            sorted: Default: 1.
        """
        return self._call('Unique', (X,), {'axis': axis, 'sorted': sorted}, name, 1 if outputs is None else outputs, None if outputs is None else UniqueOutputs)

    def Unpack(self, X: TensorLike, count: TensorLike, *, axis: int | None = None, bits: int | None = None, group_size: int | None = None, radix: int | None = None, name: str = "") -> TensorHolder:
        """The Unpack operator.

        Since opset 29.

        Args:
            axis: Default: -1.
        """
        return self._call('Unpack', (X, count,), {'axis': axis, 'bits': bits, 'group_size': group_size, 'radix': radix}, name)

    def Unsqueeze(self, data: TensorLike, axes: TensorLike, *, name: str = "") -> TensorHolder:
        """The Unsqueeze operator.

        Since opset 1.
        """
        return self._call('Unsqueeze', (data, axes,), None, name)

    def Upsample(self, X: TensorLike, scales: TensorLike, *, mode: str | None = None, name: str = "") -> TensorHolder:
        """The Upsample operator.

        Since opset 1.

        Args:
            mode: Default: 'nearest'.
        """
        return self._call('Upsample', (X, scales,), {'mode': mode}, name)

    def Where(self, condition: TensorLike, X: TensorLike, Y: TensorLike, *, name: str = "") -> TensorHolder:
        """The Where operator.

        Since opset 9.
        """
        return self._call('Where', (condition, X, Y,), None, name)

    def Xor(self, A: TensorLike, B: TensorLike, *, name: str = "") -> TensorHolder:
        """The Xor operator.

        Since opset 1.
        """
        return self._call('Xor', (A, B,), None, name)
