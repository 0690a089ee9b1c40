"""Asks a runtime about probes, and keeps the probes and its answers."""

import hashlib
import json
import os
import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import onnx

import graphwright as gw
from graphwright._ir import Node
from graphwright._ir.reachability import reachable
from graphwright._passes.lowering.registry import lowerings_of
from graphwright._passes.targets import forms
from graphwright._passes.targets.forms import Form
from graphwright._runtime.runner import RuntimeFailure
from graphwright._runtime.runtimes import Runtime, WorkerRunner
from testkit import probes, samples, target_runs, variants
from testkit.probes import Probe
from testkit.samples import Sample, Sampler

KEPT = Path.home() / ".cache" / "graphwright" / "targets"
_FORMS = hashlib.sha256(Path(forms.__file__).read_bytes()).hexdigest()[:8]
_BATCH = 16
_SIMPLE = """float[2,3] x) => (y) <int64[1] s = {6}> {
    a = Relu(x) b = Transpose(a) c = Add(b, b) y = Reshape(c, s)"""


def kept(folder: str, name: str, make: Callable[[], Any]) -> Any:
    if not (path := KEPT / folder / f"{name}.pickle").exists():
        _write(path, make())
    return pickle.loads(path.read_bytes())


def _write(path: Path, content: Any) -> None:
    """Whole or not at all, since several targets may be derived at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (part := path.with_suffix(f".{os.getpid()}")).write_bytes(pickle.dumps(content))
    part.replace(path)


class Survey:
    """A probe runs rightly if it does on all the runtimes."""

    def __init__(self, runtimes: list[Runtime], sampler: Sampler, folder: Path) -> None:
        self._runtimes, self._sampler, self._folder = runtimes, sampler, folder
        self._name = " and ".join(runtime.description for runtime in runtimes)
        self._runners = [*map(_batch_runner, runtimes)]
        self._has_kernels = runtimes[0].name == "onnxruntime"
        self._interface: list[str] = []
        self._file = KEPT / self._name / "faults.json"
        self.faults: dict[str, str] = {}  # by the digest of a probe

    def __enter__(self) -> "Survey":
        if self._file.exists():
            self.faults = json.loads(self._file.read_text("utf-8"))
        return self

    def __exit__(self, *_: object) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_text(json.dumps(self.faults), "utf-8")

    def fault(self, probe: Probe, as_it_is: bool = False) -> str:
        return self.faults_of([probe], as_it_is)[0]

    def faults_of(self, given: list[Probe], as_it_is: bool = False) -> list[str]:
        """Unless `as_it_is`, types that the runtime cannot be fed are cast."""
        keys = [probe.digest + " cast" * (not as_it_is) for probe in given]
        new = [pair for pair in zip(keys, given, strict=True) if pair[0] not in self.faults]
        for batch in (new[at : at + _BATCH] for at in range(0, len(new), _BATCH)):
            ready = [p if as_it_is else p.between_casts(self._interface) for _, p in batch]
            rows = zip(*(self._run(ready, runner) for runner in self._runners), strict=True)
            for (key, _), faults in zip(batch, rows, strict=True):
                self.faults[key] = next(filter(None, faults), "")[-300:]
        return [self.faults[key] for key in keys]

    def _run(self, batch: list[Probe], runner: WorkerRunner) -> list[str]:
        jobs = []
        for at, probe in enumerate(batch):
            (path := self._folder / f"{at}.onnx").write_bytes(probe.model.SerializeToString())
            jobs.append([str(path), probe.fed])
        try:
            answers = runner.run({"jobs": jobs})["answers"]
        except RuntimeFailure as failure:
            if len(batch) == 1:
                return [f"{failure.kind}: {failure.why}"]
            size = -(-len(batch) // 4)
            parts = (batch[at : at + size] for at in range(0, len(batch), size))
            return [fault for part in parts for fault in self._run(part, runner)]
        faults = [*map(_fault_in, answers, batch)]
        for at, fault in enumerate(faults):  # one model may spoil the results of the next
            if len(batch) > 1 and fault.startswith("wrong"):
                faults[at] = self._run([batch[at]], runner)[0]
        return faults

    def header(self) -> dict:
        def runs(probe: Probe | None) -> bool:
            return probe is not None and not self.fault(probe, as_it_is=True)

        simple = probes.from_text("Relu", _SIMPLE)
        every = range(variants.OLDEST, onnx.defs.onnx_opset_version() + 1)
        at = {n: simple.changed(lambda b, n=n: b.convert_opset(n)).with_least_ir() for n in every}
        opsets = [opset for opset in every if runs(at[opset])]
        versions = []
        for version in range(4, onnx.IR_VERSION + 1):
            probe = at[13].with_least_ir()
            probe.model.ir_version = version
            versions += [version] * runs(probe)
        found = {"ir_version": versions[-1], "opset": {"ai.onnx": [opsets[0], opsets[-1]]}}
        for version in range(1, onnx.defs.C.schema_version_map()["ai.onnx.ml"][1] + 1):
            if all(map(runs, probes.classical_probes(version))):
                found["opset"]["ai.onnx.ml"] = version
        call = probes.from_text("F", "float[2] x) => (y) { y = Neg(x)").changed(_as_call)
        found["functions"] = runs(call)
        bare = probes.from_text("", probes.COMPUTED_SHAPE)
        if not runs(bare.changed(lambda _: None)) and runs(bare):
            found["inner_shapes"] = False
        found["rules"] = [rule for rule, text in probes.FORMS.items() if self._needs(rule, text)]
        edges = [
            (kind, runs(probe.with_least_ir())) for kind, probe in probes.edge_probes(opsets[-1])
        ]
        self._interface = [kind for kind in dict(edges) if (kind, False) not in edges]
        found["interface"] = self._interface + ["map"] * ("ai.onnx.ml" in found["opset"])
        return found

    def _needs(self, rule: str, text: str) -> bool:
        probe = probes.from_text("", text).changed(lambda b: b.convert_opset(15))
        mended = probe.changed(lambda b: b.lower(target={"opset": 15, "rules": [rule]}))
        return bool(self.fault(probe, True)) and not self.fault(mended, True)

    def samples(self, name: str, top: int) -> list[Sample]:
        """Those that all runtimes get, at an opset that this one has, and then its own."""
        first = kept("samples", name, partial(self._sampler.first_samples, name))
        first = [each for each in first if self._has_kernels or each.kind != "grid"]
        first = [*filter(samples.is_sound, first)]
        late = [each for each in first if each.probe.model.opset_import[0].version > top]
        first = [each for each in first if each not in late]
        if self._has_kernels:  # the grid has the older versions
            late = [each for each in late if each.kind == "case" or not each.call]
        if late:
            moved = kept(f"samples at {top}", name, partial(self._sampler.moved, late, top))
            first += filter(samples.is_sound, moved)
        self.faults_of([each.probe for each in first])
        if self._has_kernels:  # the calls were chosen by what onnxruntime runs
            return first
        right = [each for each in first if not self.fault(each.probe)]
        wrong = [each for each in first if self.fault(each.probe)]
        further = partial(self._sampler.further_samples, name, right, wrong)
        return first + [
            each
            for each in kept(self._name, name, further)
            if each.probe.model.opset_import[0].version <= top and samples.is_sound(each)
        ]

    def last_opset(self, right: list[Sample], top: int) -> int | None:
        """Where an operator runs no more: later versions may have no kernel and no oracle."""

        def at(probe: Probe, opset: int) -> Probe:
            probe = probe.with_least_ir()
            probe.model.opset_import[0].version = opset
            return probe.with_least_ir()

        plain = (each.probe for each in right if "." not in each.probe.operator)
        newest = sorted(plain, key=lambda probe: -probe.model.opset_import[0].version)[:3]
        if not newest or not self.fault(at(newest[0], top)):
            return None
        for opset in range(newest[0].model.opset_import[0].version, top):
            moved = [
                p for p in (at(probe, opset + 1) for probe in newest) if variants.opened(p.model)
            ]
            if moved and all(self.faults_of(moved)):
                return opset
        return None

    def forms(self, name: str, tried: list[Sample]) -> list[Form]:
        path = KEPT / f"forms {_FORMS}" / f"{name}.pickle"
        known = kept(path.parent.name, name, dict)
        if new := [each.probe for each in tried if each.probe.digest not in known]:
            known |= {probe.digest: samples.form_in(probe) for probe in new}
            _write(path, known)
        return [known[each.probe.digest] for each in tried]

    def needs_of(self, name: str, header: dict, without: str = "") -> list[tuple[str, Form]]:
        """The forms in a real model, if it runs.

        If it does once an operator that the runtime blames is written out, the header says so.
        """
        key = f"{name} {without}".strip()

        def lowered() -> gw.GraphBuilder:
            builder = gw.load(target_runs.path_of(name))
            builder.lower(target=header, without=without.split())
            return builder

        def distinct() -> list[tuple[str, Form]]:
            found = {(op, *form.items()): (op, form) for op, form in samples.forms_in(lowered())}
            return [*found.values()]

        if key not in self.faults:
            lowered().save(path := self._folder / "real.onnx")
            with Runtime(self._runtimes[0].spec, timeout=600) as runtime:
                self.faults[key] = target_runs.fault(runtime, path, name)
        if not self.faults[key]:
            if without:
                header["without"] = sorted({*header.get("without", ()), without})
            return kept(f"forms {_FORMS}/{self._name}", key, distinct)
        blamed = [word for word in self.faults[key].split() if lowerings_of("", word)]
        return self.needs_of(name, header, blamed[0]) if blamed and not without else []

    def verdicts(self, probe: Probe) -> Iterator[tuple[str, Form]]:
        """All its nodes if it runs. Else one that fails though all that it reads is right."""
        builder = gw.GraphBuilder(probe.model)
        if not self.fault(probe, as_it_is=True):
            yield from samples.forms_in(builder)
            return
        graph = builder._model.graph
        loops = [n for g in graph.walk() for n in g.nodes if n.op_type in ("Loop", "Scan")]
        if named := [n for n in loops if n.op_type in self.fault(probe, as_it_is=True)]:
            yield named[0].op_type, forms.form_of(named[0])  # it may lie within a branch
            return
        suspects = [node for node in graph.nodes if node.op_type != "Constant"]
        culprit = None
        while suspects:  # by halves
            node = suspects[len(suspects) // 2]
            cone = reachable([node], lambda n: (x.producer for x in n.inputs if x and x.producer))
            if self._fails_at(probe, node):
                culprit, suspects = node, [n for n in suspects if n in cone and n is not node]
            else:
                suspects = [
                    n for n in suspects if n not in cone or (_is_size(node) and n is not node)
                ]
        if culprit is None and len(graph.nodes) == 1:
            (culprit,) = graph.nodes
        if culprit is not None and culprit.op_type != "Constant":
            yield f"{culprit.domain}.{culprit.op_type}".lstrip("."), forms.form_of(culprit)

    def _fails_at(self, probe: Probe, node: Node) -> bool:
        outputs = [value for value in node.outputs if value]
        if _is_size(node):
            return False
        part = probe.changed(lambda b: b.cut(outputs=[value.name for value in outputs]))
        if part is None:
            return False
        known = dict(zip((y.name for y in probe.model.graph.output), probe.expected, strict=True))
        if all(value.name in known for value in outputs):
            expected = [known[value.name] for value in outputs]
        else:
            expected = self._sampler.results(part) or self._sampler.results(part, by_reference=True)
        return bool(expected and self.fault(replace(part, expected=expected)))


def _is_size(node: Node) -> bool:
    """A runtime may not hand out a size that it has folded, so that is not tried."""
    return all(value.content and not value.is_output for value in node.outputs if value)


def _batch_runner(runtime: Runtime) -> WorkerRunner:
    options = ",".join([str(runtime.driver), *runtime.options])
    python = "".join(runtime.spec.partition("@")[1:])
    batched = Runtime(f"{Path(__file__).with_name('batch_driver.py')}:{options}{python}", 90)
    jobs, answers = (SimpleNamespace(name=name) for name in ("jobs", "answers"))
    return WorkerRunner(batched, SimpleNamespace(inputs=[jobs], outputs=[answers]), Path(__file__))


def _fault_in(answer: str | list | dict, probe: Probe) -> str:
    if isinstance(answer, dict):
        answer = [answer.get(output.name) for output in probe.model.graph.output]
    return (
        " ".join(answer.split())
        if isinstance(answer, str)
        else probe.mismatch(answer, probe.expected)
    )


def _as_call(builder: gw.GraphBuilder) -> None:
    builder.replace_node(builder.nodes[0], builder.call_model(builder.copy(), builder.inputs))
    builder.convert_opset(15)
