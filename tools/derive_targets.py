"""Writes shipped targets from what their runtimes run rightly.

    python -m tools.derive_targets [-v] NAME=RUNTIME ...

RUNTIME is as `compare --runtime` takes it, such as openvino=openvino@/path/to/venv.
With -v it says why each operator is left out. The runtimes' answers are kept in
~/.cache/graphwright. docs/targets.md describes the method.
"""

import json
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import onnx
from onnx import defs

import graphwright as gw
from graphwright._passes.targets.reading import SHIPPED
from graphwright._runtime.runtimes import Runtime
from graphwright._schemas import history, signature_at
from testkit import probes
from testkit.probes import Probe

_NUMBERS = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool"
_TRIED = [t for t in gw.DataType if t.label in (*_NUMBERS.split(), "string")]
_OLDEST = 7
_SIMPLE = """float[2,3] x) => (y) <int64[1] s = {6}> {
    a = Relu(x) b = Transpose(a) c = Add(b, b) y = Reshape(c, s)"""
_NO_FLAGS = ("axis", "batch_dims", "group", "k", "p", "equation", "ignore_index")


class Survey:
    def __init__(self, runtime: Runtime, folder: Path) -> None:
        self._runtime, self._folder = runtime, folder
        self.faults: dict[str, str] = {}  # by the digest of a probe
        self.left_out: dict[str, str] = {}

    def fault(self, probe: Probe) -> str:
        if probe.digest not in self.faults:
            self.faults[probe.digest] = probe.fault(self._runtime, self._folder)[:300]
        return self.faults[probe.digest]

    def working(self, probe: Probe | None) -> Probe | None:
        """As it is or, since a runtime may want its weights constant, with those."""
        if probe is None or not self.fault(probe):
            return probe
        fixed = probe.with_weights()
        return None if self.fault(fixed) else fixed

    def header(self) -> dict:
        simple = probes.from_text("Relu", _SIMPLE)
        newest = defs.onnx_opset_version()
        opsets = [n for n in range(_OLDEST, newest + 1) if self.working(simple.at(n))]
        versions = []
        for version in range(4, onnx.IR_VERSION + 1):
            probe = simple.at(13).changed(lambda _: None)
            probe.model.ir_version = version
            versions += [version] * (not self.fault(probe))
        found = {"ir_version": versions[-1], "opset": {"ai.onnx": [opsets[0], opsets[-1]]}}
        for version in range(1, defs.C.schema_version_map()["ai.onnx.ml"][1] + 1):
            if not any(map(self.fault, probes.classical_probes(version))):
                found["opset"]["ai.onnx.ml"] = version
        call = probes.from_text("F", "float[2] x) => (y) { y = Neg(x)").changed(_as_call)
        found["functions"] = not self.fault(call)
        bare = probes.from_text("", probes.COMPUTED_SHAPE)
        if self.fault(bare.changed(lambda _: None)) and not self.fault(bare):
            found["inner_shapes"] = False
        found["rules"] = [rule for rule, text in probes.FORMS.items() if self._needs(rule, text)]
        return found

    def _needs(self, rule: str, text: str) -> bool:
        probe = probes.from_text("", text).changed(lambda b: b.convert_opset(15))
        mended = probe.changed(lambda b: b.lower(target={"opset": 15, "rules": [rule]}))
        return bool(self.fault(probe)) and not self.fault(mended)

    def operator(self, name: str, cases: list[Probe], top: int) -> dict | None:
        """Its entry, or None if no case of it runs."""
        plain = [case for case in cases if case.is_plain]
        if history("", name) and (last := history("", name)[-1]).deprecated:
            top = last.since - 1
        opset = self._best_opset(name, plain, top)
        tried = [*filter(None, (case.at(opset) for case in plain))]
        verdicts = [(case, self.working(case)) for case in tried]
        if not (good := [probe for _, probe in verdicts if probe]):
            self.left_out[name] = self.fault(tried[0]) if tried else "it has no case at that opset"
            return None
        bad = [case for case, probe in verdicts if not probe]
        if "." in name or not history("", name):  # it is kept only where it is known to be right
            if bad:
                self.left_out[name] = self.fault(bad[0])
            return None if bad else {"types": sorted({t for p in good for t in _types_in(p)})}
        others = (probes.portable(case) for case in cases if not case.is_plain)
        exotic = [self.working(case.at(opset)) for case in others if case]
        entry = self._types(name, opset, good, [*filter(None, exotic)])
        return entry | _forms(name, opset, good, bad) | ({"until": opset} if opset < top else {})

    def _best_opset(self, name: str, cases: list[Probe], top: int) -> int:
        """The newest, unless an older one runs more of the cases that are one node in both."""
        ends = [s.since - 1 for s in history("", name)[1:] if 13 <= s.since <= top]
        opsets = [top, *reversed(ends)]
        if len(opsets) == 1 or all(self.working(c) for c in (case.at(top) for case in cases) if c):
            return top
        rows = [[case.at(opset) for opset in opsets] for case in cases]
        best = 0
        for older in range(1, len(opsets)):
            pairs = [(row[best], row[older]) for row in rows if _is_alike(row[best], row[older])]
            gains = [bool(self.working(old)) - bool(self.working(new)) for new, old in pairs]
            best = (
                older
                if (sum(gains) > 0 and min(gains) == 0) or (gains and min(gains) > 0)
                else best
            )
        return opsets[best]

    def _types(self, name: str, opset: int, good: list[Probe], exotic: list[Probe]) -> dict:
        signature, entry = signature_at("", name, opset), {}
        formals = {f.variable: f for f in reversed(signature.inputs) if len(f.dtypes) > 1}
        formals |= {"T2": signature.outputs[0]} if name == "Cast" else {}
        formals.pop("", None)
        for variable, formal in formals.items():
            works = {t for probe in good + exotic for t in _types_in(probe, signature, variable)}
            candidates = [t for t in _TRIED if t in formal.dtypes]
            lacked = set()
            for dtype in (t for t in candidates if t.label not in works):
                for probe in filter(None, _variants(good, signature, variable, dtype)):
                    (lacked if self.fault(probe) else works).add(dtype.label)
                    if dtype.label in works:
                        break
            if lacked - works - {"string"} or (exotic and name in _CONVERTING):
                entry[formal.name] = [t.label for t in _ORDER if t.label in works]
        return entry

    def lowering_gain(self, name: str, cases: list[Probe]) -> set[str] | None:
        """The operators that stand in for it, if they run all that it runs, and more."""
        failing = [case for case in cases if not self.working(case)]
        used, is_better = set(), False
        for case in failing + [case for case in cases if case not in failing] * bool(failing):
            if case not in failing and not is_better:
                break
            lowered = probes.lowered(case, name)
            if self.working(lowered):
                is_better = True
                used.update(node.op_type for node in lowered.model.graph.node)
            elif case not in failing:
                return None
        return used if is_better else None


_CONVERTING = ("Cast", "CastLike", "QuantizeLinear", "DequantizeLinear")
_ORDER = [*sorted(_TRIED, key=lambda t: f"{_NUMBERS} string".split().index(t.label))]
_ORDER += [t for t in gw.DataType if t and t not in _TRIED]


def _as_call(builder: gw.GraphBuilder) -> None:
    builder.replace_node(builder.nodes[0], builder.call_model(builder.copy(), builder.inputs))
    builder.convert_opset(15)


def _is_alike(new: Probe | None, old: Probe | None) -> bool:
    return bool(new and old) and len(new.model.graph.node) >= len(old.model.graph.node)


def _slots(probe: Probe, signature, variable: str) -> list[int]:
    given = enumerate(probe.node.input)
    return [slot for slot, name in given if name and signature.input(slot).variable == variable]


def _types_in(probe: Probe, signature=None, variable: str = "") -> set[str]:
    """Of its node's operands: all, or those of one type variable."""
    return {
        name.replace("object", "string")
        for side, names in zip(("input", "output"), probe.dtypes, strict=True)
        for slot, name in enumerate(names)
        if name and (signature is None or getattr(signature, side)(slot).variable == variable)
    }


def _variants(good: list[Probe], signature, variable: str, dtype: gw.DataType) -> Iterator:
    is_output = signature.op_type == "Cast" and variable == "T2"
    fit = [probe for probe in good if is_output or _slots(probe, signature, variable)]
    fit = [
        probe for probe in fit if probe.node.output[0] and not probe.node.op_type.startswith("Seq")
    ]
    for probe in fit[:: max(len(fit) - 1, 1)]:  # the first and the last
        # A runtime may have a type only where the operands that were alike stay alike.
        types, together = _types_in(probe, signature, variable), set()
        for other in {f.variable for f in signature.inputs if dtype in f.dtypes}:
            if _types_in(probe, signature, other) == types and not is_output:
                together.update(_slots(probe, signature, other))
        for slots in (tuple(_slots(probe, signature, variable)), tuple(sorted(together))):
            yield probes.retyped(probe, slots, dtype.numpy)


def _forms(name: str, opset: int, good: list[Probe], bad: list[Probe]) -> dict:
    """Leaves out each choice that no case runs with, if it is all that is new in one that fails."""
    signature = signature_at("", name, opset)

    def choices(probe: Probe) -> set[tuple[str, object]]:
        settings = {key: spec.default for key, spec in signature.attributes.items()}
        for attribute in probe.node.attribute:
            value = onnx.helper.get_attribute_value(attribute)
            settings[attribute.name] = value.decode() if isinstance(value, bytes) else value
        found = {
            (key, value)
            for key, value in settings.items()
            if key not in _NO_FLAGS and signature.attributes[key].default is not None
            if isinstance(value, str)
            or (type(value) is int and {value, signature.attributes[key].default} <= {0, 1})
        }
        given = (signature.input(slot) for slot, each in enumerate(probe.node.input) if each)
        return found | {(formal.name, None) for formal in given if formal.optional}

    seen = set().union(*map(choices, good))
    novel = [choices(probe) - seen for probe in bad]
    guilty = set().union(*(new for new in novel if len(new) == 1))
    innocent = seen.union(*novel) - guilty
    forms = {key: sorted(v for k, v in innocent if k == key) for key, _ in sorted(guilty, key=str)}
    # Where -1 means off, as for a window, the values of those that fail are too many to list.
    for key in sorted(_switched_on(bad, signature) - _switched_on(good, signature)):
        forms[key] = [-1]
    return forms


def _switched_on(cases: list[Probe], signature) -> set[str]:
    return {
        given.name
        for case in cases
        for given in case.node.attribute
        if given.name not in _NO_FLAGS and signature.attributes[given.name].default == -1 != given.i
    }


def derive(survey: Survey) -> dict:
    target = survey.header()
    top = target["opset"]["ai.onnx"][1]
    static, symbolic = defaultdict(list), defaultdict(list)
    for cases, is_symbolic in ((static, False), (symbolic, True)):
        for probe in probes.operator_probes(is_symbolic):
            cases[probe.operator].append(probe)
    entries = {name: survey.operator(name, cases, top) for name, cases in sorted(static.items())}
    entries = {name: entry for name, entry in entries.items() if entry is not None}
    entries.pop("Constant", None)
    needed: set[str] = set()
    for name, entry in list(entries.items()):
        if name in needed or not history("", name):
            continue
        cases = [case for case in static[name] + symbolic[name][:4] if case.is_plain]
        cases = [*filter(None, (case.at(entry.get("until", top)) for case in cases))]
        if (used := survey.lowering_gain(name, cases)) is not None:
            needed |= used
            target.setdefault("without", []).append(name)
            del entries[name]
    if any(name.startswith("com.microsoft.") for name in entries):
        target["opset"]["com.microsoft"] = 1
    return target | {"operators": entries}


def as_toml(target: dict, description: str) -> str:
    def text(value: object) -> str:
        if not isinstance(value, dict):
            return json.dumps(value)
        pairs = ", ".join(f"{key(name)} = {text(item)}" for name, item in value.items())
        return f"{{ {pairs} }}" if value else "true"

    def key(name: str) -> str:
        return json.dumps(name) if "." in name else name

    lines = [f"# What {description} runs rightly, as found by tools/derive_targets.py."]
    for name, value in target.items():
        lines += ["# It runs these only in part, and more where they are written out."] * (
            name == "without"
        )
        lines += [f"{name} = {text(value)}"] * (name != "operators")
    lines += ["", "[operators]"]
    lines += [f"{key(name)} = {text(entry)}" for name, entry in target["operators"].items()]
    return "\n".join([*lines, ""])


def write_target(name: str, spec: str) -> None:
    with Runtime(spec, timeout=20) as runtime, tempfile.TemporaryDirectory() as folder:
        survey = Survey(runtime, Path(folder))
        kept = Path.home() / ".cache" / "graphwright" / f"probes of {runtime.description}.json"
        survey.faults = json.loads(kept.read_text("utf-8")) if kept.exists() else {}
        try:
            target = derive(survey)
        finally:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(survey.faults), "utf-8")
        (SHIPPED / f"{name}.toml").write_text(as_toml(target, runtime.description), "utf-8")
    lines = [f"{name}: {len(target['operators'])} operators; {len(survey.left_out)} left out."]
    if "-v" in sys.argv:
        lines += [f"  {operator}: {why}" for operator, why in sorted(survey.left_out.items())]
    print(*lines, sep="\n", flush=True)


def main() -> None:
    if not (pairs := [word.split("=", 1) for word in sys.argv[1:] if "=" in word]):
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    for name, spec in pairs:
        write_target(name, spec)


if __name__ == "__main__":
    main()
