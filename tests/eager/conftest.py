from contextlib import contextmanager

import pytest

import graphwright as gw


@pytest.fixture
def b():
    return gw.GraphBuilder("g")


@pytest.fixture
def refused():
    """Like `pytest.raises`, and the builder must give the same bytes afterwards."""

    @contextmanager
    def check(builder, error, match=None):
        before = builder.to_onnx(annotate=False).SerializeToString()
        with pytest.raises(error, match=match) as caught:
            yield caught
        assert builder.to_onnx(annotate=False).SerializeToString() == before

    return check
