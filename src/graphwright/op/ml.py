# Generated from onnx's schemas by `make generate`. Do not edit.
# ruff: noqa
"""ai.onnx.ml operators, taking the builder from their operands."""

import typing as _typing

from graphwright._eager.ops import namespace as _namespace, operators as _operators

_unbound = _operators.MlOperators()

ArrayFeatureExtractor = _unbound.ArrayFeatureExtractor
Binarizer = _unbound.Binarizer
CastMap = _unbound.CastMap
CategoryMapper = _unbound.CategoryMapper
DictVectorizer = _unbound.DictVectorizer
FeatureVectorizer = _unbound.FeatureVectorizer
Imputer = _unbound.Imputer
LabelEncoder = _unbound.LabelEncoder
LinearClassifier = _unbound.LinearClassifier
LinearRegressor = _unbound.LinearRegressor
Normalizer = _unbound.Normalizer
OneHotEncoder = _unbound.OneHotEncoder
SVMClassifier = _unbound.SVMClassifier
SVMRegressor = _unbound.SVMRegressor
Scaler = _unbound.Scaler
TreeEnsemble = _unbound.TreeEnsemble
TreeEnsembleClassifier = _unbound.TreeEnsembleClassifier
TreeEnsembleRegressor = _unbound.TreeEnsembleRegressor
ZipMap = _unbound.ZipMap

__all__ = ['ArrayFeatureExtractor', 'Binarizer', 'CastMap', 'CategoryMapper', 'DictVectorizer', 'FeatureVectorizer', 'Imputer', 'LabelEncoder', 'LinearClassifier', 'LinearRegressor', 'Normalizer', 'OneHotEncoder', 'SVMClassifier', 'SVMRegressor', 'Scaler', 'TreeEnsemble', 'TreeEnsembleClassifier', 'TreeEnsembleRegressor', 'ZipMap']

if not _typing.TYPE_CHECKING:
    def __getattr__(name):
        raise _namespace.no_such_operator(name, globals().get('__all__', ()))
