// Holders take + - * /, and a number takes the element type of the holder beside it.
#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("operator_overloading");
    auto x = builder.CreateInput("x", {"n", 3});
    auto y = builder.CreateInput("y", {3});
    builder.SetOutput((x + y) * (x - 1) / 2, 0, "arithmetic");

    // Python's x[::-1, 1:] % -4.
    auto part = Slice(x, {-1, 1}, {INT64_MIN, INT64_MAX}, {0, 1}, {-1, 1});
    builder.SetOutput(part - Floor(part / -4) * -4, 1, "indexed");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "operator_overloading.onnx");
}
