"""Inference on onnx's own operator cases, judged by the outputs that they come with."""

import pytest

from testkit.onnx_cases import Verdict, survey


# A few bodies declare the sizes that have been made symbols here.
@pytest.mark.filterwarnings("ignore:.*it is corrected:graphwright.GraphWarning")
@pytest.mark.parametrize(("symbolic", "least"), [(False, 0.97), (True, 0.95), ("apart", 0.95)])
def test_cases_are_exact_and_never_wrong(symbolic, least):
    names = survey(symbolic)
    assert names[Verdict.WRONG] == []
    assert names[Verdict.RAISES] == []
    assert len(names[Verdict.EXACT]) / sum(map(len, names.values())) >= least
