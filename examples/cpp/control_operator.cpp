// Control flow. A body is a subgraph, which may read the values around it.
#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("control_operator");
    auto x = builder.CreateInput("x", {2, 3});
    auto flag = builder.CreateInput("flag", {}, ge::DT_BOOL);

    // A node goes to the innermost builder among its operands', so a branch needs one of its own.
    auto yes = builder.CreateSubgraph("yes"), no = builder.CreateSubgraph("no");
    yes.SetOutput(x + yes.CreateScalar(1.0f));
    no.SetOutput(no.Call("Mul", {x, 2}));
    builder.SetOutput(If(flag, yes, no)[0], 0, "chosen");

    auto step = builder.CreateSubgraph("step");
    step.CreateInput("iteration", {}, ge::DT_INT64);
    step.SetOutput(step.CreateInput("go_on", {}, ge::DT_BOOL));
    step.SetOutput(step.CreateInput("product", {2, 3}) * x);
    builder.SetOutput(Loop(3, true, {x}, step)[0], 1, "power");

    auto add_row = builder.CreateSubgraph("add_row");
    auto before = add_row.CreateInput("total", {3});
    auto total = before + add_row.CreateInput("row", {3});
    add_row.SetOutput(total);
    add_row.SetOutput(total);
    ge::Tensor zeros(std::vector<float>(3));
    builder.SetOutput(Scan({zeros, x}, add_row, /* num_scan_inputs */ 1)[1], 2, "sums");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "control_operator.onnx");
}
