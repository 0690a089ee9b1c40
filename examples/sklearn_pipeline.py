"""A fitted scikit-learn pipeline as a model with a dynamic batch, traced through its own code."""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # before SciPy is imported

import numpy as np
import sklearn
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.utils._array_api import move_estimator_to

import graphwright as gw


def convert(pipeline: Pipeline) -> gw.GraphBuilder:
    def predict(x: gw.TensorHolder) -> dict[str, gw.TensorHolder]:
        moved = move_estimator_to(pipeline, x.__array_namespace__(), x.device)
        return {"label": moved.predict(x), "probabilities": moved.predict_proba(x)}

    # scikit-learn's checks want a number of rows, and would look at the values for NaN.
    with sklearn.config_context(array_api_dispatch=True, assume_finite=True):
        b = gw.trace(predict, {"x": (np.float32, [1, pipeline.n_features_in_])})
    b.optimize()
    b.make_dynamic({"x": {0: "batch"}})
    return b


def main() -> None:
    features, classes = load_wine(return_X_y=True)
    features = features.astype(np.float32)
    pipeline = make_pipeline(StandardScaler(), PCA(6), Normalizer(), LogisticRegression())
    pipeline.fit(features, classes)

    convert(pipeline).save("wine.onnx")
    print(model := gw.load("wine.onnx"))
    results = model.run({"x": features})
    np.testing.assert_array_equal(results["label"], pipeline.predict(features))
    np.testing.assert_allclose(
        results["probabilities"], pipeline.predict_proba(features), atol=1e-5
    )


if __name__ == "__main__":
    main()
