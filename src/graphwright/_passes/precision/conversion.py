"""A change of precision from start to end: feeds, the scheme's study, the search, the report."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Real
from pkgutil import resolve_name
from typing import cast

import numpy as np

from graphwright._analysis.weights import all_weights, weight_bytes
from graphwright._collector import collector_paused
from graphwright._errors import GraphError, did_you_mean, some_of
from graphwright._ir import Model, Node
from graphwright._ir.copies import copy_model
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.frame import Check, run_pass
from graphwright._passes.precision.job import Feeds, Job, made_up_feeds
from graphwright._passes.precision.keeping import all_nodes, inline_keeping, kept_nodes
from graphwright._passes.precision.report import PrecisionReport
from graphwright._passes.precision.scheme import Scheme
from graphwright._passes.precision.search import Search
from graphwright._render.words import bytes_text
from graphwright._rewrite import Progress
from graphwright._runtime import FeedChecker, needed_inputs
from graphwright._runtime.runner import Recorded
from graphwright._runtime.spool import Spool
from graphwright._verify import Tolerance
from graphwright._verify.caches import Caches
from graphwright._verify.evidence import Evidence
from graphwright._verify.measures import Measures
from graphwright._verify.samples import METRIC, Aim, Metric

# The class of each, which is imported when it is needed.
SCHEMES = {
    "float16": "halves:Float16",
    "bfloat16": "halves:BFloat16",
    "int8": "integers:Int8",
    "int4": "integers:Int4",
}
_NOTABLE_SHARE = 0.1  # of the weights
_WIDE_MARGIN = 6


def find_scheme(to: str) -> type[Scheme]:
    if not isinstance(to, str) or to not in SCHEMES:
        offer = did_you_mean(str(to), SCHEMES)
        raise GraphError(f"A precision is one of {', '.join(SCHEMES)}, not {to!r:.80}.{offer}")
    return cast(type[Scheme], resolve_name(f"{__package__}.{SCHEMES[to]}"))


def convert_precision(
    model: Model,
    to: str,
    feeds: Iterable[Feeds] | None,
    check: Check,
    *,
    tolerance: float | Mapping[str, float] | None = None,
    metric: Metric | None = None,
    activations: str = "dynamic",
    keep: Iterable[Node | str] = (),
    keep_io: bool = True,
    weights_only: bool = False,
    progress: Progress | None = None,
) -> PrecisionReport:
    kind, graph = find_scheme(to), model.graph
    if not graph.outputs:
        raise GraphError("There is no output yet, so there is no error to measure.")
    if activations not in ("dynamic", "static"):
        raise GraphError(f"`activations` is 'dynamic' or 'static', not {activations!r:.80}.")
    if (is_static := activations == "static") and (weights_only or to != "int8"):
        raise GraphError("Static activations are for int8, without `weights_only`.")
    allowed = _tolerances(model, tolerance, kind.tolerance, metric)
    size, examples = weight_bytes(model), _examples(model) if feeds is None else {}
    stated = allowed if isinstance(tolerance, Mapping) else next(iter(allowed.values()))
    report = PrecisionReport(to, stated, size, size, made_up_feeds=feeds is None and not examples)
    given = [examples] if examples else feeds
    sets = made_up_feeds(model, check.sizes) if given is None else _checked(model, given)
    job = Job(
        model,
        copy_model(model),
        Aim(allowed, metric, Measures(graph), Caches(graph)),
        is_tolerance_given=tolerance is not None,
        keep_io=keep_io,
        weights_only=weights_only,
        is_static=is_static,
        keep=kept_nodes(model, keep, report.remarks),
        is_made_up=report.made_up_feeds,
        is_real=feeds is not None and any(map(_varies, sets)),
        feeds=sets,
    )
    if is_static and not job.is_real:
        hint = "give some as `feeds`: examples, made-up feeds and blank ones do not show a range."
        raise GraphError("Static activations need real inputs.", hint=hint)

    def change() -> PrecisionReport:
        if not _convert(kind(job), report, progress or (lambda *_: None), check.verify):
            model.journal.undo()
        elif feeds is None:
            which = "the inputs' examples" if examples else "made up"
            report.remarks.append(
                f"The feeds were {which}. Real inputs may have other ranges and errors: give some."
            )
        report.bytes_after = weight_bytes(model)
        report.remarks += _remarks_on_floats(model, report)
        return report

    with collector_paused():
        return run_pass(model, f"convert to {to}", change, check, has_own_judge=True)


def _tolerances(
    model: Model, given: float | Mapping[str, float] | None, default: float, metric: Metric | None
) -> dict[str, float]:
    if metric is not None and (not callable(metric) or isinstance(given, Mapping)):
        raise GraphError("A metric is a function of (expected, found, feed), with one tolerance.")
    names = [METRIC] if metric else [value.name for value in model.graph.outputs]
    if not isinstance(given, Mapping):
        given = dict.fromkeys(names, default if given is None else given)
    for name, each in given.items():
        if name not in names:
            offer = did_you_mean(str(name), names)
            raise GraphError(f"tolerance: there is no output named {name!r}.{offer}")
        if not isinstance(each, Real) or not each >= 0:
            raise GraphError(f"A tolerance is a number that is 0 or more, not {each!r:.80}.")
    return {name: float(given.get(name, default)) for name in names}


def _varies(feeds: Feeds) -> bool:
    """A dummy, such as an image of zeros, does not."""
    arrays = (np.asarray(feed) for feed in feeds.values() if not isinstance(feed, list))
    return any(x.size and (x != x.flat[0]).any() for x in arrays)


def _examples(model: Model) -> Feeds:
    """Those of the inputs, if none is missing."""
    given: Feeds = model.examples.by_name() if model.examples else {}
    required = {value.name for value in model.graph.inputs if value not in model.graph.initializers}
    return given if given and required & needed_inputs(model) <= given.keys() else {}


def _checked(model: Model, given: Iterable[Feeds]) -> list[Feeds]:
    checker, checked, spool = FeedChecker(model.graph, needed_inputs(model)), list[Feeds](), Spool()
    for index, feeds in enumerate(given):
        try:
            checked.append(spool.store(checker.check(dict(feeds))))
        except GraphError as error:
            raise type(error)(f"feeds[{index}]: {error.message}", hint=error.hint) from None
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

    search = Search(scheme, {node: estimates[node] for node in free if node in estimates}, progress)
    guilty = set(_searched(search, job, report) if verify else ())
    choice = search.choice(guilty)
    wanted = [node for node in choice if node not in guilty]
    scheme.build(choice)
    if report.latency_after is None:  # or else it has just run
        scheme.require_running()
    report.converted = scheme.conclude(choice, wanted)
    report.kept |= {node.handle: scheme.kept[node] for node in wanted if node in scheme.kept}
    model.edits += 1
    if inlined:
        report.remarks.append(f"Local functions were inlined: {some_of(inlined)}.")
    report.remarks += scheme.remarks
    if opset < (raised := model.opsets.get("", 0)):
        report.remarks.append(f"The opset was raised from {opset} to {raised}.")
    return True


def _searched(search: Search, job: Job, report: PrecisionReport) -> list[Node]:
    """Gives the nodes that the tolerance needs."""
    guilty, outcome = search.run()
    report.kept |= {node.handle: "needed to meet the tolerance" for node in guilty}
    if guilty and search.fallback:
        report.remarks.append(f"The nodes that the tolerance needs have {search.fallback!s}.")
    if guilty and search.margin > _WIDE_MARGIN:
        report.remarks.append(
            "A few samples have far larger errors than the rest, as where an output is near 0, and "
            "the tolerance has to cover them. A `metric` could say what matters instead."
        )
    report.comparison, report.trials = outcome.comparison, search.trials
    report.metric = outcome.errors.get(METRIC)
    report.samples, report.held_out = outcome.samples, bool(job.held_out)
    for name, figures in outcome.agreements.items():
        report.top1[name], report.kl[name] = map(float, np.mean(figures, axis=0))
    if times := search.latencies(search.choice(guilty)):
        report.latency_before, report.latency_after = times
    return guilty


def _run_source(job: Job) -> None:
    """It may refuse the sizes of a made-up feed, unless that is the first."""
    source, spool, expected = job.load(), Spool(), list[Feeds]()
    evidence = {value.name: Evidence(Tolerance()) for value in job.model.graph.outputs}
    try:
        for feeds in job.feeds:
            expected.append(spool.store(results := job.aim.expected(source, feeds)))
            for name, seen in evidence.items():
                if seen.flaw(should_vary=False):
                    seen.note(results[name])
    except GraphError as error:
        if not (job.is_made_up and expected):
            hint = "give real ones as `feeds`." if job.is_made_up else error.hint
            which = "made-up feeds" if job.is_made_up else f"feeds[{len(expected)}]"
            raise GraphError(f"The source fails on {which}: {error.message}", hint=hint) from None
    job.expected = Recorded(job.feeds, expected)
    job.share_out(job.feeds[: len(expected)])
    if all(seen.flaw(should_vary=False) for seen in evidence.values()):
        raise GraphError(
            f"No error can be measured: on these feeds, the source gives no finite number at "
            f"{some_of(list(map(repr, evidence)))}.",
            hint="give feeds that are like real inputs.",
        )


def _remarks_on_floats(model: Model, report: PrecisionReport) -> list[str]:
    """Says why the model has not shrunk as much as expected."""
    wide = {v: t.nbytes for v, t in all_weights(model) if t.dtype is FLOAT}
    wide = {v: size for v, size in wide.items() if size > report.bytes_before / 100}
    if (size := sum(wide.values())) <= _NOTABLE_SHARE * report.bytes_before:
        return []
    places = {n.op_type if v.tensor else "the defaults of inputs" for v in wide for n in v.users}
    return [f"{bytes_text(size)} of weights stay float32, in {some_of(sorted(places))}."]
