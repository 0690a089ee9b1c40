"""From an export to the fastest checked model for a target: the passes, in their order."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from graphwright._analysis.weights import weight_bytes
from graphwright._builder.builder import GraphBuilder, builder_of
from graphwright._builder.comparison import Comparable, opened
from graphwright._builder.feeds import FeedsLike, each_set
from graphwright._errors import GraphError
from graphwright._files import PathLike, filling, is_among, require_folder
from graphwright._ir import Model
from graphwright._ir.copies import copy_model
from graphwright._passes.frame import Check, count_operators, run_pass
from graphwright._passes.lowering import LoweringError
from graphwright._passes.optimize.catalogue import TARGET_OPSET
from graphwright._passes.precision.conversion import find_scheme
from graphwright._passes.shipping.decoder import MASK_SLOT, Decoder, find_decoder, sampled_feeds
from graphwright._passes.shipping.genai import Genai
from graphwright._passes.shipping.report import ShipReport
from graphwright._passes.shipping.transformers_js import TransformersJs
from graphwright._passes.targets import read_target
from graphwright._runtime.input_roles import role_of
from graphwright._runtime.runner import Feeds, Results
from graphwright._runtime.trials import TrialRunner, latencies, trials
from graphwright._serde import mode_for
from graphwright._verify import summary
from graphwright._verify.feed_plan import FeedSets
from graphwright._verify.judge import Judge
from graphwright._verify.rounding import Rounding
from graphwright._verify.sources import Sources

_GENAI, _JS = "onnxruntime-genai", "transformers.js"
_FRONT_ENDS: dict[str, type[Genai | TransformersJs]] = {_GENAI: Genai, _JS: TransformersJs}
_ON_ONNXRUNTIME = ("onnxruntime", *_FRONT_ENDS)
# A relative error of logits is mostly that of their common offset, which sampling ignores.
_DIVERGENCES = {"int8": 0.03, "int4": 0.2}  # about what their default tolerances come to
_CHECKED = 3  # sets of feeds, for the steps that keep the results
_TIMED = 9  # sets, of which the one of middle size is
_STAGES = 4


def ship(
    model: Comparable,
    out: PathLike,
    *,
    target: PathLike = "onnxruntime",
    to: str | None = None,
    feeds: FeedsLike = None,
    checkpoint: PathLike | None = None,
    tolerance: float | Mapping[str, float] | None = None,
    metric: Callable[[dict[str, Any], dict[str, Any], dict[str, Any]], float] | None = None,
    sizes: Mapping[str, int] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ShipReport:
    """Writes the fastest checked model for a target, or raises and writes nothing.

    It converts the opset, optimizes, skips padding where no output shows it, lowers the precision
    and the operators, and runs the result beside the source. A builder is left as it is.

    Args:
        model: A builder, a `Graph`, a `ModelProto` or a path.
        out: A file, or the folder that onnxruntime-genai or transformers.js is to load.
        target: "onnxruntime", "onnxruntime-genai", "transformers.js", or one that `lower` takes.
        to: A precision, as in `convert_precision`. Without one the results are kept.
        feeds: Real inputs, as in `convert_precision`. The one of middle size is timed.
        checkpoint: The Hugging Face folder with the configuration and tokenizer, for a folder.
        tolerance: For `to`, as in `convert_precision`.
        metric: The same. Without either, a decoder's integers are judged by KL divergence.
        sizes: The sizes of symbols in made-up feeds.
        progress: Called with the work done, out of 100.
    """
    start, out, name = perf_counter(), Path(out), str(target)
    folder = None if checkpoint is None else Path(checkpoint)
    _check_request(name, out, to, folder, tolerance is not None or metric is not None)
    source = (given := opened(model, strict=True))._settled()
    sets: Any = None if feeds is None else list(each_set(given, feeds))
    builder = builder_of(result := copy_model(source))
    result.examples = source.examples and source.examples.for_copy(result)
    report = ShipReport(name, out)

    def stage(number: int) -> Callable[[int, int], None] | None:
        share = 100 // _STAGES
        return progress and (lambda n, of: progress(share * number + share * n // max(of, 1), 100))

    check = Check(True, sets and [*map(dict, sets[:_CHECKED])], sizes)
    front: Genai | TransformersJs | None = None

    def speed_up() -> ShipReport:
        nonlocal front
        _optimize(builder, report, stage(0))
        if name in _FRONT_ENDS:
            front = _FRONT_ENDS[name](result, folder, to)
        if name in ("onnxruntime", _JS):
            _skip_padding(builder, report)
        return report

    run_pass(result, "ship the model", speed_up, check)
    if to is not None:
        decoder = _decoder_of(result)
        if decoder and sets is None and source.examples is None:
            report.remarks.append("There were no feeds, so the model wrote its own samples.")
            sets = sampled_feeds(result, decoder)
        if decoder and to in _DIVERGENCES and tolerance is None and metric is None:
            report.remarks.append("The error, or metric, is the next token's KL divergence.")
            metric, tolerance = decoder.divergence, _DIVERGENCES[to]
        is_static = to == "int8" and name not in _ON_ONNXRUNTIME and sets is not None
        report.steps["convert_precision"] = builder.convert_precision(
            to,
            feeds=sets,
            tolerance=tolerance,
            metric=metric,
            activations="static" if is_static else "dynamic",
            sizes=sizes,
            progress=stage(2),
        )
    if name not in _ON_ONNXRUNTIME:
        report.steps["lower"] = builder.lower(
            target=target, verify=True, feeds=check.feeds, sizes=sizes, progress=stage(3)
        )
    elif name == _JS and any(n.attributes.get("softcap") for n in result.graph.nodes):
        # Its older onnxruntime caps the scores after the mask, which lets hidden keys through.
        report.steps["lower"] = builder.lower(without=["Attention"], verify=True, feeds=check.feeds)

    needed = [value.name for value in source.graph.inputs]
    samples = FeedSets(source.graph, sets and [*map(dict, sets[:_TIMED])], sizes, needed).sets
    if isinstance(front, Genai):
        samples = [row for sample in samples for row in front.rows(sample)]
        with trials():
            _adapt_checked(builder, front, samples[:_CHECKED])
    elif front is not None:
        front.adapt(result)
    timed = sorted(samples, key=lambda fed: sum(getattr(x, "size", 1) for x in fed.values()))
    with trials():
        runners = _Deployed(source, dict), _Deployed(result, front.feeds if front else dict)
        report.latency_before, report.latency_after = latencies(runners, timed[len(timed) // 2])
    if front is None:
        builder.save(out, annotate=False, all_types=False)
    else:
        sources = [*filter(None, [source.source]), *source.data_files]
        with filling(out, sources, mode_for(result)) as staged:
            front.write(result, staged, out)
    report.remarks += [remark for step in report.steps.values() for remark in step.remarks]
    report.bytes_before, report.bytes_after = map(weight_bytes, (source, result))
    report.after, report.seconds = count_operators(result), perf_counter() - start
    return report


def _check_request(
    target: str, out: Path, to: str | None, checkpoint: Path | None, has_aim: bool
) -> None:
    """Before minutes of work."""
    require_folder(out)
    if target not in _ON_ONNXRUNTIME:
        try:
            read_target(target)
        except GraphError as error:
            raise GraphError(error.message, hint=f"ship also takes {_GENAI} and {_JS}.") from None
    if to is not None:
        find_scheme(to)
    elif has_aim:
        raise GraphError("A tolerance or a metric is for a lower precision, but `to` names none.")
    is_folder = target in _FRONT_ENDS
    if out.exists() and out.is_dir() != is_folder:
        raise GraphError(f"The result is a {'folder' if is_folder else 'file'}, and {out} is not.")
    if is_folder != (checkpoint is not None) or (checkpoint and not checkpoint.is_dir()):
        raise GraphError(
            f"{_GENAI} and {_JS}, and no other target, need a checkpoint: the model's Hugging Face "
            "folder, with its configuration and tokenizer."
        )
    if checkpoint is not None and is_among(out, [checkpoint]):
        raise GraphError(f"Writing {out} would overwrite the checkpoint: choose another output.")


def _optimize(
    builder: GraphBuilder, report: ShipReport, progress: Callable[[int, int], None] | None
) -> None:
    # The front ends tell a decoder by its Attention nodes. Neither runs one that has a soft cap.
    extra = ["fuse_capped_attention"] * (report.target in _FRONT_ENDS)
    optimize = partial(builder.optimize, extra=extra, progress=progress)
    if report.target not in _ON_ONNXRUNTIME:
        report.steps["optimize"] = optimize()
        return
    try:
        opset = TARGET_OPSET if report.target == _JS else None
        report.steps["optimize"] = optimize(target="onnxruntime", opset=opset)
    except LoweringError as error:
        own = builder._graph.opsets[""]
        report.remarks.append(f"It stays at opset {own}. {error.message}")
        report.steps["optimize"] = optimize(target="onnxruntime", opset=own)


def _skip_padding(builder: GraphBuilder, report: ShipReport) -> None:
    graph = builder._graph
    masks = (node.input(MASK_SLOT) for node in graph.nodes if node.op_type == "Attention")
    masking = Sources(graph.model).of(filter(None, masks))
    for value in graph.inputs:
        if len(value.shape or ()) == 2 and (value.name in masking or role_of(value).is_mask):
            try:
                report.steps["skip_padding"] = builder.skip_padding(value.name, exact=True)
                return
            except GraphError as refusal:
                report.remarks.append(refusal.message)


def _decoder_of(model: Model) -> Decoder | None:
    """If all that it gives is logits and a cache."""
    try:
        decoder = find_decoder(model)
    except GraphError:
        return None
    return decoder if len(model.graph.outputs) == 1 + 2 * len(decoder.layers) else None


def _adapt_checked(builder: GraphBuilder, front: Genai, rows: Sequence[Feeds]) -> None:
    """Beside the model as it was, with the last token's logits and the new names for outputs."""
    before = builder_of(reference := copy_model(builder._model))
    decoder = find_decoder(reference)
    logits, outputs = decoder.logits, [value.name for value in reference.graph.outputs]
    before.rename({logits: (every := before.unique_name("all_logits"))})
    before.set_output(before.value(every)[:, -1:], name=logits)
    before.cut(outputs=outputs)
    before.rename({old: new for old, new in decoder.cache_names().items() if old in outputs})
    front.adapt(builder._model)
    # Both as they are written: onnxruntime's fusion of int4 also rounds the activations.
    load = partial(TrialRunner, frugal=True)
    runners = load(reference), _Deployed(builder._model, front.feeds, is_timed=False)
    judge = Judge(reference, *runners, are_given=True)
    judge.rounding = Rounding(reference, load, {v.name for v in judge.sources.fed})  # no weights
    for row in rows:
        judge.run(row)
    if judge.difference is not None:
        raise GraphError(f"Cannot adapt the model to {_GENAI}. {summary(judge.verdict())}")


class _Deployed(TrialRunner):
    """As its file would run, on feeds that are meant for the source."""

    def __init__(
        self, model: Model, translate: Callable[[Feeds], Feeds], is_timed: bool = True
    ) -> None:
        super().__init__(model, all_types=False, optimize=is_timed, frugal=not is_timed)
        self._translate = translate

    def taken(self, feeds: Feeds) -> Results:
        return super().taken(self._translate(feeds))
