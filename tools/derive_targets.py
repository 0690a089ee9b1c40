"""Writes shipped targets from what their runtimes run rightly.

    python -m tools.derive_targets [-v] NAME=RUNTIME ...

RUNTIME is as `compare --runtime` takes it, such as openvino=openvino@/path/to/venv. A name
that is given twice gets what both run: onnxruntime=onnxruntime onnxruntime=onnxruntime:unoptimized.
With -v it says why each operator is left out. The runtimes' answers are kept in
~/.cache/graphwright. docs/targets.md describes the method.
"""

import json
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import onnx
from onnx import defs

import graphwright as gw
from graphwright._runtime.runtimes import Runtime
from graphwright._schemas import history, runtime_signature, signature_at
from graphwright._targets import SHIPPED
from testkit import probes
from testkit.probes import Probe

_NUMBERS = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool"
_COMMON = [t for label in [*_NUMBERS.split(), "string"] for t in gw.DataType if t.label == label]
_RARE = [t for t in gw.DataType if t and t not in _COMMON]
_OLDEST = 7
_SIMPLE = """float[2,3] x) => (y) <int64[1] s = {6}> {
    a = Relu(x) b = Transpose(a) c = Add(b, b) y = Reshape(c, s)"""
_NO_FLAGS = ("axis", "batch_dims", "group", "k", "p", "equation", "ignore_index")


class Survey:
    def __init__(self, runtimes: list[Runtime], folder: Path) -> None:
        self._runtimes, self._folder = runtimes, folder
        self._tried = _COMMON
        self.faults: dict[str, str] = {}  # by the digest of a probe
        self.left_out: dict[str, str] = {}

    def fault(self, probe: Probe) -> str:
        if probe.digest not in self.faults:
            faults = (probe.fault(runtime, self._folder) for runtime in self._runtimes)
            self.faults[probe.digest] = next(filter(None, faults), "")[:300]
        return self.faults[probe.digest]

    def working(self, probe: Probe | None) -> Probe | None:
        """As it is or, since a runtime may want its weights constant, with those."""
        if probe is None or not self.fault(probe):
            return probe
        fixed = probe.with_weights()
        return None if self.fault(fixed) else fixed

    def try_rare_types(self, opset: int) -> None:
        """From now on each operator is tried in those that a Cast can make."""
        casts = {dtype: probes.round_trip(dtype, opset) for dtype in _RARE}
        self._tried = _COMMON + [t for t, cast in casts.items() if cast and not self.fault(cast)]

    def header(self) -> dict:
        simple = probes.from_text("Relu", _SIMPLE)
        newest = defs.onnx_opset_version()
        opsets = [n for n in range(_OLDEST, newest + 1) if self.working(simple.at(n))]
        self.try_rare_types(opsets[-1])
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
        """The newest, unless an older one runs all, or several more, of the cases in both.

        A runtime may have an operator only at the opset of its function body.
        """
        starts = [s.since for s in history("", name) if 13 <= s.since <= top]
        ends = {since - 1 for since in starts if signature_at("", name, since - 1)}
        has_body = bool(starts) and history("", name)[-1].schema.has_function
        opsets = sorted({top, *ends, *starts[-1:] * has_body}, reverse=True)
        if len(opsets) == 1 or all(self.working(c) for c in (case.at(top) for case in cases) if c):
            return top
        rows = [[case.at(opset) for opset in opsets] for case in cases]
        best = 0
        for older in range(1, len(opsets)):
            pairs = [(row[best], row[older]) for row in rows if _is_alike(row[best], row[older])]
            gains = [bool(self.working(old)) - bool(self.working(new)) for new, old in pairs]
            best = (
                older
                if (sum(gains) > 1 and min(gains) == 0) or (gains and min(gains) > 0)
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
            candidates = [t for t in self._tried if t in formal.dtypes]
            lacked = set()
            for dtype in (t for t in candidates if t.label not in works):
                for probe in filter(None, _variants(good, signature, variable, dtype)):
                    (lacked if self.fault(probe) else works).add(dtype.label)
                    if dtype.label in works:
                        break
            if lacked - works - {"string"} or (exotic and name in _CONVERTING):
                entry[formal.name] = [t.label for t in _COMMON + _RARE if t.label in works]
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
    plainest = sorted(fit, key=lambda probe: len(probe.node.attribute))[:3]
    for probe in fit[:: max(len(fit) - 1, 1)] + plainest:  # the first and the last too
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


def registered() -> dict[str, dict]:
    """The installed onnxruntime's kernels for operators that are not standard ones.

    Most of them have no probe. Each gets all the types that any of its operands may have.
    """
    from onnxruntime.capi._pybind_state import get_all_operator_schema, get_all_opkernel_def

    schemas = {(schema.domain, schema.name): schema for schema in get_all_operator_schema()}
    found = defaultdict(set)
    for kernel in get_all_opkernel_def():
        key = domain, op_type = kernel.domain, kernel.op_name
        is_own = domain or (runtime_signature(*key) and not history(*key))
        if kernel.provider == "CPUExecutionProvider" and is_own:
            for formal in (*schemas[key].inputs, *schemas[key].outputs):
                types = kernel.type_constraints.get(formal.typeStr, formal.types)
                found[f"{domain}.{op_type}".lstrip(".")].update(types)
    for types in found.values():  # it computes float16 between Casts of its own
        types.update(["tensor(float16)"] * ("tensor(float)" in types))
    spelt = {f"tensor({t.name[3:].lower()})": t.label for t in _COMMON + _RARE}
    return {name: {"types": [spelt[t] for t in spelt if t in found[name]]} for name in found}


def derive(survey: Survey, kernels: dict[str, dict]) -> dict:
    """`kernels` are entries that stand unless a run refutes them."""
    target = survey.header()
    top = target["opset"]["ai.onnx"][1]
    static, symbolic = defaultdict(list), defaultdict(list)
    for cases, is_symbolic in ((static, False), (symbolic, True)):
        for probe in probes.operator_probes(is_symbolic):
            cases[probe.operator].append(probe)
    entries = {name: survey.operator(name, cases, top) for name, cases in sorted(static.items())}
    entries |= {name: entry for name, entry in kernels.items() if name not in survey.left_out}
    entries = {name: entry for name, entry in sorted(entries.items()) if entry is not None}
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
    for domain in sorted({name.rpartition(".")[0] for name in entries} - {""}):
        target["opset"].setdefault(domain, 1)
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


def write_target(name: str, specs: list[str]) -> None:
    with ExitStack() as stack, tempfile.TemporaryDirectory() as folder:
        runtimes = [stack.enter_context(Runtime(spec, timeout=20)) for spec in specs]
        survey, description = Survey(runtimes, Path(folder)), runtimes[0].description
        every = " and ".join(runtime.description for runtime in runtimes)
        kept = Path.home() / ".cache" / "graphwright" / f"probes of {every}.json"
        survey.faults = json.loads(kept.read_text("utf-8")) if kept.exists() else {}
        try:
            target = derive(survey, registered() if "onnxruntime" in specs else {})
        finally:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(survey.faults), "utf-8")
        (SHIPPED / f"{name}.toml").write_text(as_toml(target, description), "utf-8")
    lines = [f"{name}: {len(target['operators'])} operators; {len(survey.left_out)} left out."]
    if "-v" in sys.argv:
        lines += [f"  {operator}: {why}" for operator, why in sorted(survey.left_out.items())]
    print(*lines, sep="\n", flush=True)


def main() -> None:
    if not (pairs := [word.split("=", 1) for word in sys.argv[1:] if "=" in word]):
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    for name in dict(pairs):
        write_target(name, [spec for each, spec in pairs if each == name])


if __name__ == "__main__":
    main()
