"""A change of precision from start to end: feeds, the scheme's study, the search, the report."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real

from graphwright._analysis.weights import weight_bytes
from graphwright._errors import GraphError, counted, some_of
from graphwright._ir import Model, Node
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.frame import Check, run_pass
from graphwright._passes.precision.catalogue import find_scheme
from graphwright._passes.precision.feed_sets import made_up_feeds
from graphwright._passes.precision.keeping import all_nodes, inline_keeping, kept_nodes
from graphwright._passes.precision.report import PrecisionReport
from graphwright._passes.precision.scheme import Feeds, Job, Scheme
from graphwright._passes.precision.search import Search
from graphwright._render.words import bytes_text
from graphwright._rewrite import Progress
from graphwright._runtime import FeedChecker, needed_inputs
from graphwright._verify import Tolerance
from graphwright._verify.evidence import Evidence

_NOTABLE_SHARE = 0.1  # of the weights


def convert_precision(
    model: Model,
    to: str,
    check: Check,
    *,
    tolerance: float | None = None,
    keep: Iterable[Node | str] = (),
    keep_io: bool = True,
    weights_only: bool = False,
    progress: Progress | None = None,
) -> PrecisionReport:
    kind, feeds = find_scheme(to), check.feeds
    if not model.graph.outputs:
        raise GraphError("There is no output yet, so there is no error to measure.")
    is_given, tolerance = tolerance is not None, kind.tolerance if tolerance is None else tolerance
    if not isinstance(tolerance, Real) or not tolerance >= 0:
        raise GraphError(f"A tolerance is a number that is 0 or more, not {tolerance!r:.80}.")
    if weights_only and not kind.has_weights_only:
        raise GraphError(f"`weights_only` is for float16 and bfloat16, not for {to}.")
    size = weight_bytes(model)
    if feeds is None and (examples := _examples(model)):
        feeds = [examples]
    report = PrecisionReport(to, float(tolerance), size, size, made_up_feeds=feeds is None)
    kept = kept_nodes(model, keep, report.remarks)
    sets = _feeds(model, feeds, check.sizes)
    job = Job(model, sets, feeds is None, report.tolerance, is_given, keep_io, weights_only, kept)

    def change() -> PrecisionReport:
        if not _convert(kind(job), report, progress or (lambda *_: None), check.verify):
            model.journal.undo()
        report.remarks += _remarks_on_defaults(model)
        report.bytes_after = weight_bytes(model)
        return report

    return run_pass(model, f"convert to {to}", change, check, has_own_judge=True)


def _examples(model: Model) -> Feeds:
    """Those of the inputs, if none is missing."""
    given: Feeds = model.examples.by_name() if model.examples else {}
    required = {value.name for value in model.graph.inputs if value not in model.graph.initializers}
    return given if given and required & needed_inputs(model) <= given.keys() else {}


def _feeds(
    model: Model, given: Sequence[Feeds] | None, sizes: Mapping[str, int] | None
) -> list[Feeds]:
    needed = needed_inputs(model)
    if given is None:
        return [*made_up_feeds(model.graph, needed, sizes)]
    checker, checked = FeedChecker(model.graph, needed), list[Feeds]()
    for index, feeds in enumerate(given):
        try:
            checked.append(checker.check(feeds))
        except GraphError as error:
            place = f"feeds[{index}]: " * (len(given) > 1)
            raise type(error)(place + error.message, hint=error.hint) from None
    return checked


def _convert(scheme: Scheme, report: PrecisionReport, progress: Progress, verify: bool) -> bool:
    """Whether there was anything to convert."""
    job, model = scheme.job, scheme.job.model
    inlined = [function.name for function in model.functions.values() if scheme.inlines]
    if inlined:
        job.keep = inline_keeping(model, job.keep)
    kept, opset = job.keep, model.opsets.get("", 0)
    names, before = {node.handle for node in kept}, set(all_nodes(model))
    scheme.prepare()
    kept |= {node for node in all_nodes(model) if node not in before and node.handle in names}
    candidates = scheme.candidates()
    free = [node for node in candidates if node not in kept]
    report.kept = {node.handle: "named in `keep`" for node in candidates if node in kept}
    if free:
        _run_source(job)
    estimates = scheme.study(free) if free else {}
    report.kept |= {node.handle: why for node, why in scheme.kept.items()}
    if not estimates:
        why = "Every node that could be converted is kept"
        if not candidates:
            why = f"The model is already converted, or has no float32 node that {report.to} suits"
        report.remarks += [f"{why}, so nothing was changed.", *scheme.remarks]
        return False

    chosen = {node: estimates[node] for node in free if node in estimates}
    if verify:
        guilty, outcome = (search := Search(scheme, dict(chosen), progress)).run()
        report.comparison, report.trials = outcome.comparison, search.trials
        for node in guilty:
            report.kept[node.handle] = "needed to meet the tolerance"
            del chosen[node]
    scheme.apply(list(chosen))
    report.converted = scheme.conclude(list(chosen))
    report.kept |= {node.handle: scheme.kept[node] for node in chosen if node in scheme.kept}
    model.edits += 1
    if job.is_made_up:
        report.remarks.append(
            "The feeds were made up. Real inputs may have other ranges and errors: give some."
        )
    if inlined:
        report.remarks.append(f"Local functions were inlined: {some_of(inlined)}.")
    report.remarks += scheme.remarks
    if opset < (raised := model.opsets.get("", 0)):
        report.remarks.append(f"The opset was raised from {opset} to {raised}.")
    return True


def _run_source(job: Job) -> None:
    """It may refuse the sizes of a made-up feed, unless that is the first."""
    source, expected = job.load(), job.expected
    try:
        expected.extend(map(source.run, job.feeds))
    except GraphError as error:
        if not (job.is_made_up and expected):
            which = f"feeds[{len(expected)}]" if len(job.feeds) > 1 else "the feeds"
            hint = "give real ones as `feeds`." if job.is_made_up else error.hint
            which = "made-up feeds" if job.is_made_up else which
            raise GraphError(f"The source fails on {which}: {error.message}", hint=hint) from None
        del job.feeds[len(expected) :]
    evidence = {name: Evidence(Tolerance()) for name in expected[0]}
    for results in expected:
        for name, result in results.items():
            evidence[name].note(result)
    if all(seen.flaw(should_vary=False) for seen in evidence.values()):
        raise GraphError(
            f"No error can be measured: on these feeds, the source gives no finite number at "
            f"{some_of(list(map(repr, evidence)))}.",
            hint="give feeds that are like real inputs.",
        )


def _remarks_on_defaults(model: Model) -> list[str]:
    graph = model.graph
    defaults = [t for v, t in graph.initializers.items() if v.tensor is None and t.dtype is FLOAT]
    size = sum(tensor.nbytes for tensor in defaults)
    if size <= _NOTABLE_SHARE * weight_bytes(model):
        return []
    return [
        f"{bytes_text(size)} of float32 weights are the defaults of "
        f"{counted(len(defaults), 'input')}, and so were not converted."
    ]
