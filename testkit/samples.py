"""For each operator, probes of as many forms as a runtime might tell apart, with right results."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnx

import graphwright as gw
from graphwright._inference.descriptions import Role, Trait
from graphwright._passes.targets.forms import Form, form_of
from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime
from testkit import changes, probes, variants
from testkit.chosen_changes import Change, aimed_changes, changed, random_change, type_changes
from testkit.described_calls import STANDARD
from testkit.domain_calls import FUSED
from testkit.probes import Probe
from testkit.random_calls import ODD_CALLS, as_node
from testkit.single_calls import call_model
from testkit.support import NEWEST_RUNNABLE, judge
from testkit.target_calls import MICROSOFT, feeds_at, microsoft_model
from testkit.variants import Call, call_of

_FLAGS = "keepdims ceil_mode channels_last transA transB interleaved".split()  # noqa: SIM905
_POSITIVE = "epsilon p clip spatial_scale bias".split()  # noqa: SIM905
_SCALARS = ("Clip", "NonMaxSuppression", "Dropout")
_TRIES = 6  # for a change that is aimed at a feature


@dataclass(frozen=True, eq=False)
class Sample:
    probe: Probe
    call: Call | None  # None if it cannot be varied
    kind: str  # "case" for one of onnx's, "grid" for a type at an older opset, or "variant"
    by_reference: bool = False  # onnxruntime does not run it


def is_sound(sample: Sample) -> bool:
    """Not if it is a call that no exporter writes, and that onnxruntime merely lets pass."""
    if (call := sample.call) is None or sample.kind == "case":
        return True
    operator, rank = call.operator, next((x.ndim for x in call.given.values()), 0)
    lists = {operator.signature.input(slot).name: x for slot, x in call.given.items()}
    rank += np.size(lists.get("axes", call.settings.get("axes"))) * (call.op_type == "Unsqueeze")
    axes = np.ravel(lists.get("axes", call.settings.get("axes", []))).tolist()
    if len({axis % rank for axis in axes if -rank <= axis < rank}) < len(axes):
        return False
    if operator.signature.is_partial and call.settings.keys() - _known_settings(call.name):
        return False
    for slot, x in call.given.items():
        role = operator.use(slot).role
        if role in (Role.SIZE, Role.BOUND, Role.AXES) and x.ndim > 1:
            return False
        if (
            role is Role.SCALE
            and x.dtype.kind == "f"
            and not (abs(x) if call.domain else x).min(initial=1) > 0
        ):
            return False
        if role in (Role.LIMIT, Role.SETTING) and slot and call.op_type in _SCALARS and x.size != 1:
            return False
    if call.op_type == "Mod" and call.operands[0].dtype.kind in "fV" and call.opset < 28:
        return bool(call.settings.get("fmod"))
    if call.op_type == "Gemm" and rank != 2:
        return False
    flags = [call.settings.get(name, 0) for name in _FLAGS]
    positive = [call.settings.get(name, 1) for name in _POSITIVE]
    return {*flags} <= {0, 1} and min(positive) > 0


def _known_settings(name: str) -> set[str]:
    """onnxruntime's own operators share one list of attributes."""
    return {key for call in seeds()[name][1] for key in call.settings}


def forms_in(builder: gw.GraphBuilder) -> Iterator[tuple[str, Form]]:
    for graph in builder._model.graphs():
        for node in graph.nodes:
            if node not in graph.faults and node.op_type != "Constant":
                yield f"{node.domain}.{node.op_type}".lstrip("."), form_of(node)


def form_in(probe: Probe) -> Form:
    """Of the node that it tries."""
    forms = forms_in(gw.GraphBuilder(probe.model))
    return [form for name, form in forms if name == probe.operator][-1]


def _typed(model: onnx.ModelProto, results: list[np.ndarray], is_fixed: bool) -> onnx.ModelProto:
    for output, y in zip(model.graph.output, results, strict=True):
        dtype = onnx.helper.np_dtype_to_tensor_dtype(y.dtype)
        shape = y.shape if is_fixed else [None] * y.ndim
        output.type.CopyFrom(onnx.helper.make_tensor_type_proto(dtype, shape))
    return model


class Sampler:
    """The installed onnxruntime says what is right, or else onnx's reference evaluator."""

    def __init__(self, oracle: Runtime, reference: Runtime, folder: Path) -> None:
        self._oracle, self._reference, self._folder = oracle, reference, folder

    def results(self, probe: Probe, by_reference: bool = False) -> list[np.ndarray] | None:
        try:
            found = probe.results(self._reference if by_reference else self._oracle, self._folder)
        except RuntimeFailure:
            return None
        return found if all(isinstance(y, np.ndarray) for y in found) else None

    def sample(self, call: Call, kind: str = "variant", may_refer: bool = True) -> Sample | None:
        """None if it is invalid, or its results would tell little."""
        if (model := _valid_model(call)) is None:
            return None
        (runnable := call.model()).opset_import[0].version = min(call.opset, NEWEST_RUNNABLE)
        runnable = Probe("", runnable, call.feeds, []).with_least_ir()
        results = self.results(runnable)
        if by_reference := results is None:
            results = self.results(Probe("", model, call.feeds, []), True) if may_refer else None
        if results is None or any(y.size > 20 * variants.LARGEST for y in results):
            return None
        if not all(np.isfinite(y.astype(float)).all() for y in results if y.dtype.kind != "O"):
            return None
        if variants.opened(_typed(model, results, not call.symbols)) is None:
            return None
        described = call.operator.description
        rounds = any(use.role is Role.SCALE for use in described.roles.values())
        is_random = call.op_type.startswith(probes.RANDOM) or _drops(call)
        tolerance = np.inf if is_random else probes.tolerance_for([*call.operands, *results])
        steps = int(rounds or Trait.SHARED_SCALE in described.traits)
        probe = Probe(call.name, model, call.feeds, results, tolerance, steps)
        return Sample(probe, call, kind, by_reference)

    def first_samples(self, name: str) -> list[Sample]:
        """Its seeds, each type at each opset, the aimed changes, and then random ones."""
        fixed, calls = seeds()[name]
        calls = [made for call in calls for made in (call, changes.with_weights(call))]
        growth = Growth(self, name, [*fixed, *filter(None, map(self.sample, calls))])
        if not growth.parents:
            return growth.samples
        growth.aim(1 if "." in name else 2)
        growth.fill_grid()
        signature = growth.parents[0].call.operator.signature
        breadth = len(signature.inputs) + len(signature.attributes or ())
        growth.wander(min(5 + 16 * breadth, 15 if "." in name else 250))
        return growth.samples

    def moved(self, samples: list[Sample], opset: int) -> list[Sample]:
        move = partial(changes.at_opset, opset=opset)
        calls = (changed(each.call, move, None) for each in samples if each.call)
        found = [*filter(None, (self.sample(call) for call in calls if call))]
        for each in (each for each in samples if not each.call):
            if probe := each.probe.changed(lambda builder: builder.convert_opset(opset)):
                found += [replace(each, probe=probe.with_least_ir())] * bool(probe.node)
        return found

    def further_samples(self, name: str, right: list[Sample], wrong: list[Sample]) -> list[Sample]:
        """For one runtime: what it was not yet seen to run, and the neighbours of its failures."""
        growth = Growth(self, name, right)
        if growth.parents and wrong and "." not in name:
            growth.aim(1, keeps_parents=True)
            growth.parents = [each for each in wrong if each.call and not each.by_reference]
            growth.wander(min(2 * len(growth.parents), 50), keeps_parents=True)
        return growth.samples[len(right) :]


def _drops(call: Call) -> bool:
    return call.op_type == "Dropout" and 2 in call.given and bool(call.operands[2].any())


def _valid_model(call: Call) -> onnx.ModelProto | None:
    try:
        model = call.model()
        onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    except (onnx.shape_inference.InferenceError, gw.GraphError, TypeError, ValueError):
        return None
    return model if variants.opened(model) else None


class Growth:
    """One operator's samples. A new one is kept if its form is new."""

    def __init__(self, sampler: Sampler, name: str, samples: list[Sample]) -> None:
        self._sampler, self._dice = sampler, random.Random(f"{name} {len(samples)}")
        self.samples, self._forms, self._seen = list(samples), set(), Counter()
        for each in samples:
            self._note(form_in(each.probe))
        varied = [each for each in samples if each.call and _is_small(each.call)]
        self.parents = [each for each in varied if not each.by_reference] or varied

    def _note(self, form: Form) -> bool:
        if (key := frozenset(form.items())) in self._forms:
            return False
        self._forms.add(key)
        self._seen.update(key)
        return True

    def _parent(self) -> Sample:
        """Mostly a plain one, since a runtime may lack all others."""
        drawn = self._dice.choices(self.parents, k=self._dice.choice([1, 2, 3, 3]))
        return min(drawn, key=lambda each: _oddness(each.call))

    def _attempt(
        self, parent: Sample, steps: Iterable[Change], kind: str, may_refer: bool, keeps: bool
    ) -> Form | None:
        call = parent.call
        for change in [changes.with_values] * (self._dice.random() < 0.4) + [*steps]:
            call = call and changed(call, change, self._dice)
        made = call and self._sampler.sample(call, kind, may_refer or parent.by_reference)
        if made is None or not self._note(form := form_in(made.probe)):
            return None
        self.samples.append(made)
        is_odd = any(not x.size or x.ndim > 5 for x in [*call.given.values(), *made.probe.expected])
        if not (keeps or made.by_reference or is_odd) and _is_small(call):
            self.parents.append(made)
        return form

    def aim(self, times: int, keeps_parents: bool = False) -> None:
        newest = max((each.call for each in self.parents), key=lambda call: call.opset)
        if not newest.domain and (opsets := variants.opsets_of(newest)):
            newest = changed(newest, partial(changes.at_opset, opset=opsets[-1]), None) or newest
        aims = [*aimed_changes(newest)]
        signature = newest.operator.signature
        names = {f.variable: f.name for f in (*signature.outputs[:1], *signature.inputs[::-1])}
        aims += [(f"{names[v]}.type", t.label, c) for v, t, c in type_changes(newest)]
        for feature, value, change in aims:
            may_refer = feature == "version" or feature.endswith(".type")
            wanted = (
                1 if feature.endswith(".type") and value[-2:] not in ("16", "32", "64") else times
            )
            for _ in range(_TRIES):
                if value and self._seen[feature, value] >= wanted:
                    break
                found = self._attempt(self._parent(), [change], "variant", may_refer, keeps_parents)
                if found and not value:
                    break

    def fill_grid(self) -> None:
        """onnxruntime has a kernel for each version and type."""
        for opset in variants.opsets_of(self.parents[0].call):
            move = partial(changes.at_opset, opset=opset)
            moved = (changed(each.call, move, self._dice) for each in self.parents[:20])
            if (call := next(filter(None, moved), None)) is None:
                continue
            signature = call.operator.signature
            names = {f.variable: f.name for f in (*signature.outputs[:1], *signature.inputs[::-1])}
            for variable, dtype, change in type_changes(call):
                pair = {("version", str(signature.since)), (f"{names[variable]}.type", dtype.label)}
                for _ in range(3):
                    if any(pair <= form for form in self._forms):
                        break
                    self._attempt(self._parent(), [move, change], "grid", True, True)

    def wander(self, count: int, keeps_parents: bool = False) -> None:
        goal = len(self.samples) + count
        for _ in range(4 * count * bool(self.parents)):
            if len(self.samples) >= goal:
                break
            change = random_change((parent := self._parent()).call, self._dice)
            may_refer = getattr(change, "func", None) is changes.with_type
            self._attempt(parent, [change], "variant", may_refer, keeps_parents)


def _is_small(call: Call) -> bool:
    return sum(x.size for x in call.given.values()) <= variants.LARGEST


def _oddness(call: Call) -> int:
    plain = ("float32", "int64", "bool", "uint8")
    arrays = call.given.values()
    odd = [
        any(x.dtype.name not in plain for x in arrays),
        any(not x.size or x.ndim > 4 for x in arrays),
    ]
    return 2 * sum(odd) + bool(call.symbols) + (len(call.feeds) > 1) + ("folded" in call.sources)


def calls_in(model: onnx.ModelProto, feeds: dict[str, np.ndarray]) -> Iterator[Call]:
    """Each node on the operands that it gets in a run."""
    arrays = {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
    constants, whole = set(arrays), onnx.ModelProto()
    whole.CopyFrom(model)
    del whole.graph.output[:]
    read = {name for node in model.graph.node for name in node.input if name}
    whole.graph.output.extend(
        onnx.ValueInfoProto(name=n) for n in sorted(read - constants - {*feeds})
    )
    arrays |= feeds | (judge(whole, feeds) if whole.graph.output else {})
    opset = next(each.version for each in model.opset_import if not each.domain)
    for node in model.graph.node:
        if all(isinstance(arrays[name], np.ndarray) for name in node.input if name):
            yield call_of(node, opset, arrays, constants)


def precision_probes() -> Iterator[Probe]:
    """What `convert_precision` makes of a small network."""
    rng = np.random.default_rng(0)

    def weights(*shape: int) -> np.ndarray:
        return (rng.normal(size=shape) / shape[-1] ** 0.5).astype(np.float32)

    for to, weights_only in (
        ("float16", False),
        ("float16", True),
        ("int8", False),
        ("int4", False),
    ):
        b = gw.GraphBuilder(opset=21)
        x = b.create_input(name="x", shape=["n", 32, 3, 3])
        ids = b.create_input(name="ids", shape=["n", 1], data_type=np.int64)
        h = gw.op.Relu(gw.op.Conv(x, weights(128, 32, 3, 3) / 8, weights(128)))
        h = gw.op.Reshape(h, [0, 1, 128]) + gw.op.Gather(weights(64, 128), ids)
        h = gw.op.LayerNormalization(h @ weights(128, 128) + weights(128), weights(128) + 1)
        b.set_output(gw.op.Tanh(h) @ weights(128, 64), name="y")
        feeds = {"x": weights(4, 32, 3, 3), "ids": rng.integers(0, 64, (4, 1))}
        b.convert_precision(to, feeds=feeds, weights_only=weights_only, tolerance=1.0)
        model = b.to_onnx()
        model.graph.name = f"{to} weights" if weights_only else to
        yield Probe("", model, feeds, [*judge(model, feeds).values()], 0.5)


@cache
def seeds() -> dict[str, tuple[list[Sample], list[Call]]]:
    """By operator: samples whose results are known, and calls whose results are not."""
    found = defaultdict(lambda: ([], []))
    for probe in probes.case_probes():
        node, graph = probe.model.graph.node[0], probe.model.graph
        if not probe.operator or node.domain or "_expanded" in graph.name:
            continue
        if not all(isinstance(x, np.ndarray) for x in [*probe.feeds.values(), *probe.expected]):
            continue
        constants = [tensor.name for tensor in graph.initializer]
        arrays = {t.name: onnx.numpy_helper.to_array(t) for t in graph.initializer} | probe.feeds
        call = call_of(node, probe.model.opset_import[0].version, arrays, constants)
        is_fixed = any(each.HasField("g") for each in node.attribute)
        sample = Sample(probe.with_least_ir(), None if is_fixed else call, "case")
        found[probe.operator][0].append(sample)
    for probe in probes.further_probes():
        found[probe.operator][0].append(Sample(probe.with_least_ir(), None, "variant"))
    models = [call_model(text, opset) for opset, text in STANDARD if "items" not in text]
    models += [*map(microsoft_model, (*MICROSOFT, *FUSED))]
    models += [p.model for p in probes.further_probes() if len(p.model.graph.node) < 3]
    calls = [call for p in precision_probes() for call in calls_in(p.model, p.feeds)]
    for model in models:
        calls += calls_in(model, feeds_at(model, probes.SIZES))
    for name, arrays, settings in ODD_CALLS:
        node = as_node(name, arrays, settings)
        if not any(
            x.dtype.kind == "f" and not (abs(x) < 50).all() for x in map(np.asarray, arrays)
        ):
            calls.append(call_of(node, 21, dict(zip(node.input, arrays, strict=True))))
    for call in calls:
        if call.domain != "ai.onnx.ml":
            found[call.name][1].append(call)
    found.pop("Constant")
    return dict(sorted(found.items()))
