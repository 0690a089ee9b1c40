// Two inputs, one operator, one output.
#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("plain_inputs");
    auto x = builder.CreateInput("x", {2, 3});
    auto y = builder.CreateInput("y", {3});
    builder.SetOutput(Add(x, y), 0, "sum");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "plain_inputs.onnx");
}
