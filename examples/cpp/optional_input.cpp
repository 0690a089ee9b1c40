// An optional input is left off at the end, or skipped with nullptr.
#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("optional_input");
    auto x = builder.CreateInput("x", {2, 3});
    builder.SetOutput(Clip(x, 1), 0, "at_least");
    builder.SetOutput(Clip(x, nullptr, 4), 1, "at_most");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "optional_input.onnx");
}
