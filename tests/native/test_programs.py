"""The C and C++ interfaces, through the programs in programs/."""

import re
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import ROOT

PROGRAMS = Path(__file__).parent / "programs"


def test_c(sdk, tmp_path):
    source = PROGRAMS / "c_api.c"
    passed = sdk.execute(sdk.compile(source, tmp_path)).split()
    assert passed == re.findall(r"^    RUN\((\w+)\)", source.read_text(), re.MULTILINE)


def test_cpp(sdk, tmp_path):
    program = sdk.compile(PROGRAMS / "cpp_api.cpp", tmp_path)
    assert sdk.execute(program) == "passed\n"


def test_every_operator_has_a_function_and_all_refuse_bad_handles(sdk):
    called = sdk.run(sys.executable, PROGRAMS / "every_function.py", sdk.folder).split()
    assert {f"Es{name}" for name in {*op.__all__, *op.ml.__all__} - {"ml", "ms"}} <= set(called)


def test_the_message_is_pythons(sdk, tmp_path):
    source = tmp_path / "message.c"
    source.write_text("""
        #include <stdio.h>
        #include "es_math_ops_c.h"
        int main(void) {
            EsCGraphBuilder *b = EsCreateGraphBuilder("g");
            EsCTensorHolder *x = EsCreateInput(b, 0);
            EsAdd(x, EsCreateScalarInt64(b, 1));
            return fputs(EsLastError(), stdout) < 0;
        }
    """)
    b = gw.GraphBuilder("g")
    with pytest.raises(gw.DTypeError) as caught:
        gw.op.Add(b.create_input(0), b.create_const(np.int64(1)))
    assert sdk.execute(sdk.compile(source, tmp_path)) == f"DTypeError: {caught.value}"


def test_the_types_header_alone_gives_the_builder(sdk, tmp_path):
    source = tmp_path / "exports.c"
    source.write_text("""
        #include <stdio.h>
        #include "c_types.h"
        static const void *data;
        static size_t size;
        static int write_to(const char *path) {
            FILE *file = fopen(path, "wb");
            return fwrite(data, 1, size, file) != size || fclose(file);
        }
        int main(void) {
            const char *dims[] = {"n", "4"};
            EsCGraphBuilder *b = EsCreateGraphBuilder("g");
            EsValue x = EsHolderValue(
                EsCreateSymbolicInput(b, 0, "x", C_DT_FLOAT, C_FORMAT_ND, dims, 2));
            EsOperatorCall call = {EsNoValue(), NULL, "Relu", &x, 1, NULL, 0, 0, NULL, NULL};
            EsSetOutput(EsCallOperator(&call), 0);
            EsGraph *graph = EsBuildGraphAndReset(b);
            EsValue n = EsNamed("n", EsIntValue(10));
            int64_t peak = 0;
            if (!EsGetPeakMemory(graph, NULL, 0, &peak) || EsGetPeakMemory(graph, &n, 1, &peak))
                return 1;
            printf("%d, %s, %s", (int)peak, EsGetPeakMemoryText(graph), EsLastError());
            return EsSerializeAsGraph(graph, &data, &size) || write_to("graph.pb") ||
                   EsSerializeAsFunction(graph, NULL, &data, &size) || write_to("function.pb");
        }
    """)
    printed = sdk.execute(sdk.compile(source, tmp_path))
    assert printed == "160, 16 * n, GraphError: A size is needed for n."
    graph = onnx.GraphProto.FromString((tmp_path / "graph.pb").read_bytes())
    function = onnx.FunctionProto.FromString((tmp_path / "function.pb").read_bytes())
    assert (function.domain, function.name, graph.name) == ("local", "g", "g")
    assert [proto.node[0].op_type for proto in (graph, function)] == ["Relu", "Relu"]
    values = sdk.folder / "include/ge/es_values.h"  # which is itself among what c_types.h brings
    sdk.run("cc", "-std=c99", "-fsyntax-only", "-xc", "-include", values, "/dev/null")


def test_a_package_named_like_a_family_adds_to_it(sdk, tmp_path):
    definitions = ROOT / "examples/custom_operator.py"
    done = sdk.command("generate", definitions, "--name", "math", "-o", tmp_path)
    assert done.returncode == 0 and not done.stderr
    source = tmp_path / "both.c"
    source.write_text("""
        #include "es_all_ops_c.h"
        #include "es_math_ops_c.h"
        int main(void) {
            EsCGraphBuilder *b = EsCreateGraphBuilder("g");
            EsCTensorHolder *x = EsCreateInput(b, 0);
            return EsSetOutput(EsScaledAdd(EsAbs(x), EsRelu(EsNeg(x)), 0.5f), 0) ||
                   EsSaveGraph(EsBuildGraphAndReset(b), "both.onnx");
        }
    """)
    library = tmp_path / "lib"
    flags = [f"-I{tmp_path}/include", f"-L{library}", f"-Wl,-rpath,{library}"]
    sdk.execute(sdk.compile(source, tmp_path, *flags))
    assert list(gw.load(tmp_path / "both.onnx").run({"input_0": np.float32(-4)}).values()) == [6]


def test_generated_names_that_c_cannot_take_as_they_are(sdk, tmp_path):
    definitions = tmp_path / "definitions.py"
    definitions.write_text(
        """import graphwright as gw
from graphwright.op import Abs

Relu = gw.define_operator(
    "Relu", domain='my"domain', inputs=["int", "*rest"], outputs=["double", "new?"],
    attributes={"switch": [2], "switch_num": 1.0}, doc="Ends */ here??/ \\\\ é",
    body=lambda x, *rest, switch, switch_num: (x * switch[0] + rest[0], x * switch_num),
)
""",
        encoding="utf-8",
    )
    done = sdk.command("generate", definitions, "--name", "mine", "-o", tmp_path)
    assert done.returncode == 0 and not done.stderr
    definitions.unlink()  # the library has them
    source = tmp_path / "own.c"
    source.write_text("""
        #include "es_all_ops_c.h"
        #include "es_mine_ops_c.h"
        int main(void) {
            EsCGraphBuilder *b = EsCreateGraphBuilder("g");
            EsCTensorHolder *x = EsCreateInput(b, 0), *rest[] = {EsRelu(EsAbs(x))};
            EsMineReluOutputs made = EsMineReluWithOutputs(x, rest, 1, NULL, 0, 10, 2);
            return EsSetOutput(made.double_, 0) || EsSetOutput(made.new_, 1) ||
                   EsSaveGraph(EsBuildGraphAndReset(b), "own.onnx");
        }
    """)
    library = tmp_path / "lib"
    flags = [f"-I{tmp_path}/include", f"-L{library}", f"-Wl,-rpath,{library}", "-les_mine"]
    sdk.execute(sdk.compile(source, tmp_path, *flags))
    results = gw.load(tmp_path / "own.onnx").run({"input_0": np.array(-3, np.float32)})
    assert list(results.values()) == [-3, -30]
    header = tmp_path / "include/es_mine_ops.h"
    sdk.run("c++", "-std=c++17", "-fsyntax-only", f"-I{sdk.folder}/include", "-xc++", header)
