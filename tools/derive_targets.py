"""Writes shipped targets from what their runtimes run rightly.

    python -m tools.derive_targets [-v] NAME=RUNTIME ...

RUNTIME is as `compare --runtime` takes it, such as openvino=openvino@/path/to/venv. A name
that is given twice gets what both run: onnxruntime=onnxruntime onnxruntime=onnxruntime:unoptimized.
With -v it says what is left out, and what still fails. The probes and the runtimes' answers are
kept in ~/.cache/graphwright/targets: remove that after a change to testkit's variants or samples.

1. It runs each operator alone: onnx's cases, and calls that vary its attributes, element types,
   ranks, sizes and opset, and whether each operand is a constant. What ran is listed.
2. Failures within those lists become forms that the runtime never gets. A form may take in some
   calls that do run, but none that one of the benchmarks' real models needs.
3. It lowers and runs whole models: onnx's cases, results of `convert_precision`, and random graphs.
   Where one fails, the form of the node to blame is added.

The current onnxruntime is the judge of the others. Its operators in com.microsoft and ai.onnx.ml
are listed from its registry of kernels. `make runtimes` installs the other runtimes.
"""

import json
import re
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from itertools import chain
from pathlib import Path

import graphwright as gw
from graphwright._passes.targets import read_target
from graphwright._passes.targets.forms import ABSENT
from graphwright._runtime.runtimes import Runtime
from graphwright._schemas import history, runtime_signature
from graphwright._targets import SHIPPED
from testkit import probes, samples, target_runs, variants
from testkit.probes import Probe
from testkit.samples import Sample, Sampler
from tools.conditions import Finding, Rule, rules_for
from tools.survey import Survey

_NUMBERS = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool"
_COMMON = [t for label in [*_NUMBERS.split(), "string"] for t in gw.DataType if t.label == label]
_TYPES = _COMMON + [t for t in gw.DataType if t and t not in _COMMON and "complex" not in t.label]
_NO_KERNEL = re.compile(
    "find an implementation|Type Error|find kernel|NOT_IMPLEMENTED|support double"
)
_LOSS = 0.5  # of refusing a call that runs, where taking one that fails loses 1
_MOST_ALIKE = 4  # failures traced in a round: the rules from these may well take in the rest
_PASSES, _ROUNDS = 3, 9  # of lowering whole models, and learning from those that then fail
RANDOM_SEEDS = range(400)  # benchmarks/targets.py holds out later ones


class Derivation:
    """One runtime's findings by operator, and the target that follows from them.

    onnxruntime, the `judge` of what is right, `is_judge` of itself too: nothing that it was seen
    to run is refused, unless a case of onnx's shows it to be wrong.
    """

    def __init__(self, survey: Survey, is_judge: bool) -> None:
        self._survey, self._is_judge = survey, is_judge
        self.header = survey.header()
        if is_judge:  # it takes in each type that one of its kernels has
            del self.header["interface"]
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        self._tried: dict[str, list[Sample]] = {}
        self._alone = Counter[str]()  # the first findings: a node in a model may never be run
        self._learned: set[str] = set()  # from these models, by digest
        self._rules: dict[str, list[Rule]] = defaultdict(list)  # none is taken back
        self._last_opsets: dict[str, int | None] = {}
        self._entries: dict[str, dict | None] = {}
        self.remarks: dict[str, str] = {}

    def try_operator(self, name: str) -> None:
        tried = self._survey.samples(name, top := self.header["opset"]["ai.onnx"][1])
        self._survey.faults_of([each.probe for each in tried])
        self._tried[name] = [each for each in tried if not self._survey.fault(each.probe)]
        for each, form in zip(tried, self._survey.forms(name, tried), strict=True):
            fault, is_case = self._survey.fault(each.probe), each.kind == "case"
            if self._is_judge and not is_case and not _NO_KERNEL.search(fault):
                if fault and not fault.startswith("wrong"):
                    continue  # it loads, and refuses these operands
                fault = ""
            self.add(
                name,
                Finding(form, _cause(fault), bool(fault) and is_case, is_case or _is_plain(form)),
            )
        self._alone[name] = len(self.findings[name])
        self._last_opsets[name] = self._survey.last_opset(self._tried[name], top)
        if tried and not self._tried[name]:
            self.remarks[name] = self._survey.fault(tried[0].probe)

    def add(self, name: str, finding: Finding) -> None:
        self.findings[name].append(finding)
        if not finding.is_right:
            self._entries.pop(name, None)

    def try_real_model(self, name: str) -> None:
        """What it needs stays, if it runs with no limit on operators."""
        for operator, form in self._survey.needs_of(name, self.header):
            self.add(operator, Finding(form, "", True))

    def try_models(self, models: list[tuple[Probe, bool]]) -> None:
        """A new rule may change what becomes of any model, so all are tried once more."""
        for _ in range(_PASSES):
            before, failing = self.target(), models
            for _ in range(_ROUNDS):
                failing = failing and self._failing(failing)
            if self.target() == before:
                break
            models = [(probe, is_binding) for probe, is_binding in models if is_binding]

    def _failing(self, models: list[tuple[Probe, bool]]) -> list[tuple[Probe, bool]]:
        """Each is lowered and run. Where one fails, the node to blame is a finding."""
        target, failing, causes = read_target(self.target()), [], Counter[str]()
        rows = [(probe, probes.lowered(probe, target), binds) for probe, binds in models]
        self._survey.faults_of([row[1] for row in rows if row[1]], as_it_is=True)
        accepted = sum(is_binding for _, lowered, is_binding in rows if lowered)
        for probe, lowered, is_binding in rows:
            self.remarks.pop(probe.model.graph.name, None)
            if lowered is None:
                continue
            if fault := self._survey.fault(lowered, as_it_is=True):
                self.remarks[probe.model.graph.name] = fault
                failing.append((probe, is_binding))
            kind = probe.model.graph.name[:12] + _cause(fault)
            causes[kind] += bool(fault) and lowered.digest not in self._learned
            if lowered.digest not in self._learned and causes[kind] <= _MOST_ALIKE:
                self._learned.add(lowered.digest)
                for operator, form in self._survey.verdicts(lowered):
                    self.add(
                        operator, Finding(form, _cause(fault), is_binding and bool(fault), True)
                    )
        wrong = sum(is_binding for _, is_binding in failing)
        print(f"{len(models):,} models: {accepted:,} cases accepted, of which {wrong:,} fail.")
        return failing

    def target(self) -> dict:
        for name in self.findings.keys() - self._entries.keys():
            self._entries[name] = self._entry(name)
        entries = {name: entry for name, entry in self._entries.items() if entry is not None}
        if self._is_judge:
            for name, types in registered().items():
                entries[name] = types | {
                    k: v for k, v in entries.get(name, {}).items() if k == "never"
                }
        else:  # with none of its operators listed, a domain is taken whole
            entries = {k: v for k, v in entries.items() if not k.startswith("ai.onnx.ml.")}
        domains = sorted({name.rpartition(".")[0] for name in entries} - {""})
        opsets = dict.fromkeys(domains, 1) | self.header["opset"]
        return self.header | {
            "opset": dict(sorted(opsets.items())),
            "operators": dict(sorted(entries.items())),
        }

    def _entry(self, name: str) -> dict | None:
        """None if it is not seen to run."""
        findings = self.findings[name]
        right = [each.form for each in findings[: self._alone[name]] if each.is_right]
        right += [each.form for each in findings if each.is_right and each.is_binding]
        if not self._tried.get(name):
            return None
        entry = {}
        if calls := [each.call for each in self._tried.get(name, ()) if each.call]:
            entry = _seen_operands(calls, right) | _seen_settings(calls, right, self._is_judge)
        if until := self._last_opsets.get(name):
            entry["until"] = until
        rules = self._rules[name]
        left = [each for each in findings if each.is_right or _is_within(each.form, entry)]
        left = [e for e in left if not any(all(c.holds(e.form) for c in rule) for rule in rules)]
        more, unexplained = rules_for(left, _LOSS / (5 if "." in name else 1), self._is_judge)
        rules += more
        self.remarks.pop(name, None)
        if unexplained:
            self.remarks[name] = f"{unexplained} failures have the form of a real model's node"
        if () in rules:
            return None
        return entry | ({"never": [*map(_table, rules)]} if rules else {})


def _is_plain(form: dict) -> bool:
    types = {value for feature, value in form.items() if feature.endswith(".type")}
    return types <= {"float32", "int64", "bool", ABSENT} and not {"empty", "6"} & {*form.values()}


def _cause(fault: str) -> str:
    """Alike for failures that differ in sizes and names alone."""
    return re.sub(r'[^a-z]+|"[^"]*"', "", fault)[-60:]


def _seen_operands(calls: list[variants.Call], right: list[dict]) -> dict:
    """The types of each that ran. A later one of the same type variable needs no list."""
    signatures = {call.operator.signature.since: call.operator.signature for call in calls}
    entry, allowed, needed = {}, defaultdict(set), set()
    for signature in signatures.values():
        bound = set()
        for formal in (*signature.inputs, *signature.outputs):
            allowed[formal.name].update(t.label for t in formal.dtypes if t in _TYPES)
            if formal.variable not in bound or not formal.variable:
                needed.add(formal.name)
            if not formal.optional:
                bound.add(formal.variable)
    for name, labels in allowed.items():
        seen = {form.get(f"{name}.type", ABSENT) for form in right} - {ABSENT}
        is_partial = not labels or signature.is_partial  # onnxruntime's own state no types
        if name != "further" and (
            not seen or (name in needed and (is_partial or not labels <= seen))
        ):
            entry[name] = [t.label for t in _TYPES if t.label in seen]
    return entry


def _seen_settings(calls: list[variants.Call], right: list[dict], is_judge: bool) -> dict:
    """The words and flags that ran, and the attributes that ran only where left out."""
    entry, choices, specs, formals = {}, defaultdict(set), {}, set()
    for signature in sorted(
        {id(s): s for s in (c.operator.signature for c in calls)}.values(), key=lambda s: s.since
    ):
        specs |= signature.attributes or {}
        formals.update(formal.name for formal in (*signature.inputs, *signature.outputs))
        for name, values in variants.enumerated(signature).items():
            choices[name].update(values)
    for name, spec in specs.items():
        seen = {form[name] for form in right if name in form}
        if name in formals or name == "activations" or (signature.is_partial and seen == {ABSENT}):
            continue
        if name in choices:
            given = [
                call.settings.get(name, call.operator.signature.attributes.get(name, spec).default)
                for call in calls
            ]
            ran = {x.decode() if isinstance(x, bytes) else x for x in given} - {None}
            ran |= {x for x in choices[name] if str(x) in seen}
            if not choices[name] <= ran and not (is_judge and name != "layout"):
                entry[name] = sorted(ran)
        elif seen == {ABSENT} and not is_judge:
            entry[name] = [] if spec.default is None else [spec.default]
    return entry


def _is_within(form: dict, entry: dict) -> bool:
    """Whether the lists take it, so that a further rule is needed to refuse it."""
    for name, listed in entry.items():
        if name == "until":
            is_taken = int(form["version"]) <= listed
        elif f"{name}.type" in form:
            is_taken = form[f"{name}.type"] in (ABSENT, *listed)
        else:
            words = {str(x) or "empty" for x in listed}
            is_taken = form.get(name, ABSENT) in (ABSENT, "default", *words) or not all(
                type(x) is str or x in (0, 1, 2) for x in listed
            )
        if not is_taken:
            return False
    return True


def _table(rule: Rule) -> dict:
    return {
        c.feature: {"not": sorted(c.values)} if c.is_negated else sorted(c.values) for c in rule
    }


@cache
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
    spelt = {f"tensor({t.name[3:].lower()})": t.label for t in _TYPES}
    return {name: {"types": [spelt[t] for t in spelt if t in found[name]]} for name in found}


def whole_models(is_judge: bool) -> Iterator[tuple[Probe, bool]]:
    """With whether each must run."""
    yield from ((probe, True) for probe in chain(probes.case_probes(), samples.precision_probes()))
    seeds = range(0) if is_judge else RANDOM_SEEDS
    yield from ((probe, False) for probe in target_runs.random_probes(seeds))


def derive(survey: Survey, is_judge: bool) -> Derivation:
    derivation = Derivation(survey, is_judge)
    for name in samples.seeds():
        derivation.try_operator(name)
    for name in (*target_runs.trained.NAMES, *target_runs.OTHERS):
        derivation.try_real_model(name)
    derivation.try_models([*whole_models(is_judge)])
    return derivation


def as_toml(target: dict, description: str) -> str:
    def text(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[" + "".join(f"\n    {text(table)}," for table in value) + "\n]"
        if not isinstance(value, dict):
            return json.dumps(value)
        pairs = ", ".join(f"{key(name)} = {text(item)}" for name, item in value.items())
        return f"{{ {pairs} }}" if value else "true"

    def key(name: str) -> str:
        return json.dumps(name) if "." in name else name

    lines = [f"# What {description} runs rightly, as found by tools/derive_targets.py."]
    lines += [f"{name} = {text(value)}" for name, value in target.items() if name != "operators"]
    lines += ["", "[operators]"]
    lines += [f"{key(name)} = {text(entry)}" for name, entry in target["operators"].items()]
    return "\n".join([*lines, ""])


def write_target(name: str, specs: list[str]) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        oracle, reference, *runtimes = (
            stack.enter_context(Runtime(spec, timeout=30))
            for spec in ("onnxruntime:unoptimized", "reference", *specs)
        )
        survey = stack.enter_context(Survey(runtimes, Sampler(oracle, reference, folder), folder))
        derivation = derive(survey, "onnxruntime" in specs)
        target = derivation.target()
        (SHIPPED / f"{name}.toml").write_text(as_toml(target, runtimes[0].description), "utf-8")
    print(f"{name}: {len(target['operators'])} operators, from {len(survey.faults):,} probes.")
    for what, why in sorted(derivation.remarks.items()) if "-v" in sys.argv else ():
        print(f"  {what}: {why}", flush=True)


def main() -> None:
    if not (pairs := [word.split("=", 1) for word in sys.argv[1:] if "=" in word]):
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    for name in dict(pairs):
        write_target(name, [spec for each, spec in pairs if each == name])


if __name__ == "__main__":
    main()
