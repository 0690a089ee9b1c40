"""Each list of each operator whose attributes go together: refused where onnxruntime fails."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import graphwright as gw
from graphwright import op
from testkit.single_calls import call_model, is_refused, runs


def ones(**counts):
    return ", ".join(f"{name}={[1.0] * count}" for name, count in counts.items())


X = "float[2,3] x"
NODES = (
    "nodes_treeids=[0,0,0], nodes_nodeids=[0,1,2], nodes_featureids=[2,0,0], "
    'nodes_modes=["BRANCH_LEQ","LEAF","LEAF"], nodes_truenodeids=[1,0,0], '
    "nodes_falsenodeids=[2,0,0], nodes_missing_value_tracks_true=[0,0,0]"
)
TARGETS = "n_targets=2, target_treeids=[0,0], target_nodeids=[1,2], target_ids=[0,1]"
CLASSES = f"{ones(nodes_values=3, class_weights=2)}, class_treeids=[0,0], class_nodeids=[1,2]"
CLASSICAL = [
    f"{X} | y = Scaler<{ones(scale=3, offset=3)}>(x)",
    f"{X} | y = Scaler<{ones(scale=1, offset=1)}>(x)",
    f"{X} | y = Imputer<{ones(imputed_value_floats=3)}>(x)",
    f"{X} | y = FeatureVectorizer<inputdimensions=[3,3]>(x, x)",
    f"{X} | y = ZipMap<classlabels_int64s=[0,1,2]>(x)",
    'int64[2] x | y = CategoryMapper<cats_int64s=[0,1], cats_strings=["a","b"]>(x)',
    "int64[2] x | y = LabelEncoder<keys_tensor=int64[2]{0,1}, values_int64s=[0,1], "
    "default_tensor=int64[1]{0}>(x)",
    f"{X} | y = LinearRegressor<targets=2, {ones(coefficients=6, intercepts=2)}>(x)",
    f"{X} | y, z = LinearClassifier<{ones(coefficients=9, intercepts=3)}, "
    "classlabels_ints=[0,1,2]>(x)",
    f"{X} | y, z = LinearClassifier<{ones(coefficients=3, intercepts=1)}, "
    "classlabels_ints=[0,1]>(x)",
    f"{X} | y = SVMRegressor<{ones(coefficients=3, rho=1, kernel_params=3)}>(x)",
    f"{X} | y = SVMRegressor<n_supports=2, "
    f"{ones(support_vectors=6, coefficients=2, rho=1, kernel_params=3)}>(x)",
    f"{X} | y, z = SVMClassifier<classlabels_ints=[0,1,2], "
    f"{ones(coefficients=9, rho=3, kernel_params=3)}>(x)",
    f"{X} | y, z = SVMClassifier<classlabels_ints=[0,1,2], vectors_per_class=[1,1,1], "
    f"{ones(support_vectors=9, coefficients=6, rho=3, prob_a=3, prob_b=3, kernel_params=3)}>(x)",
    f"{X} | y = TreeEnsembleRegressor<{NODES}, {TARGETS}, "
    f"{ones(nodes_values=3, nodes_hitrates=3, target_weights=2, base_values=2)}>(x)",
    f"double[2,3] x | y = TreeEnsembleRegressor<{NODES}, {TARGETS}, "
    "nodes_values_as_tensor=double[3]{0,0,0}, target_weights_as_tensor=double[2]{1,1}, "
    "base_values_as_tensor=double[2]{1,1}>(x)",
    f"{X} | y, z = TreeEnsembleClassifier<{NODES}, {CLASSES}, class_ids=[0,1], "
    f"classlabels_int64s=[0,1,2], {ones(base_values=3)}>(x)",
    f"{X} | y, z = TreeEnsembleClassifier<{NODES}, {CLASSES}, class_ids=[0,0], "
    f"classlabels_int64s=[0,1], {ones(base_values=1)}>(x)",
    f"{X} | y = TreeEnsemble<n_targets=2, tree_roots=[0], nodes_modes=uint8[2]{{0,0}}, "
    "nodes_featureids=[0,2], nodes_splits=float[2]{0,0}, nodes_hitrates=float[2]{0,0}, "
    "nodes_missing_value_tracks_true=[0,0], nodes_truenodeids=[1,0], nodes_trueleafs=[0,1], "
    "nodes_falsenodeids=[2,1], nodes_falseleafs=[1,1], leaf_targetids=[0,1,0], "
    "leaf_weights=float[3]{1,1,1}>(x)",
]
CALLS = [
    *[text.replace(" = ", " = ai.onnx.ml.", 1) for text in CLASSICAL],
    'int64[4] x | y = TfIdfVectorizer<mode="TFIDF", min_gram_length=1, max_gram_length=2, '
    f"max_skip_count=0, ngram_counts=[0,2], ngram_indexes=[0,1,2], {ones(weights=3)}, "
    "pool_int64s=[0,1,0,1]>(x)",
    f"{X} | y = Scan<num_scan_inputs=1, scan_input_directions=[0], scan_output_directions=[0], "
    "body = b (float[3] v) => (float[3] w) { w = Neg(v) }>(x)",
    *[
        f'float[3,2,1] x, float[{ways},{gates},1] w | y = {name}<direction="{direction}", '
        f"hidden_size=1, activations={['Tanh'] * count * ways}>(x, w, w)".replace("'", '"')
        for name, gates, count in (("RNN", 1, 1), ("GRU", 3, 2), ("LSTM", 4, 3))
        for ways, direction in ((1, "forward"), (2, "bidirectional"))
    ],
]


def _variants(model):
    """With each list one shorter and one longer, and with a feature less and more."""
    for change in (-1, 1):
        for index, attribute in enumerate(model.graph.node[0].attribute):
            values = helper.get_attribute_value(attribute)
            if isinstance(values, onnx.TensorProto) and values.dims[0] + change:
                array = numpy_helper.to_array(values)
                values = numpy_helper.from_array(np.resize(array, array.size + change))
            elif isinstance(values, list) and len(values) + change:
                values = (values * 2)[: len(values) + change]
            else:
                continue
            changed = onnx.ModelProto.FromString(model.SerializeToString())
            changed.graph.node[0].attribute[index].CopyFrom(
                helper.make_attribute(attribute.name, values)
            )
            yield f"{attribute.name} {change:+}", changed
        changed = onnx.ModelProto.FromString(model.SerializeToString())
        changed.graph.input[0].type.tensor_type.shape.dim[-1].dim_value += change
        if changed.graph.node[0].domain:
            yield f"features {change:+}", changed


@pytest.mark.parametrize("text", CALLS, ids=lambda text: call_model(text).graph.node[0].op_type)
def test_a_length_is_refused_exactly_where_onnxruntime_fails(text):
    model = call_model(text)
    assert runs(model)
    assert not is_refused(model)
    assert [
        name for name, changed in _variants(model) if is_refused(changed) == runs(changed)
    ] == []


def test_the_call_names_both_lists():
    x = gw.GraphBuilder().create_input(shape=["n", 3])
    with pytest.raises(
        gw.ShapeError, match="scale and offset of one length, but they have 3 and 2"
    ):
        op.ml.Scaler(x, scale=[1.0] * 3, offset=[0.0] * 2)


def test_a_symbolic_number_of_features_may_be_right():
    x = gw.GraphBuilder().create_input(shape=["n", "f"])
    assert op.ml.Scaler(x, scale=[1.0] * 3, offset=[0.0] * 3).shape == x.shape
    assert op.ml.LinearRegressor(x, coefficients=[1.0] * 3).shape[1] == 1
