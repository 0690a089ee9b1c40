// An operator with any number of outputs gives a vector.
#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("dynamic_output");
    auto x = builder.CreateInput("x", {"n", 6});
    int64_t index = 0;
    for (const auto &part : Split(x, /* split */ {}, /* axis */ 1, /* num_outputs */ 3)) {
        builder.SetOutput(part, index, "part" + std::to_string(index));
        ++index;
    }
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "dynamic_output.onnx");
}
