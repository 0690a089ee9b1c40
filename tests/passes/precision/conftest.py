import pytest

from graphwright._passes.precision.job import Job


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """No test depends on the real one: a result takes half the time, unless a test says otherwise.

    A test may set `clock.seconds` to a function of the result's operators. The source takes 1.
    """

    def latencies(job, change):
        with job.model.journal.scratch():
            change()
            operators = {node.op_type for graph in job.model.graphs() for node in graph.nodes}
            runs = not any(v.dtype.label == "bfloat16" for v in job.model.graph.values.values())
            return [1.0, latencies.seconds(operators)] * runs

    latencies.seconds, latencies.real = lambda operators: 0.5, Job.latencies
    monkeypatch.setattr(Job, "latencies", latencies)
    return latencies
