// Control edges order nodes that share no data, and are saved with the model.
#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("control_edge");
    auto x = builder.CreateInput("x", {2, 3});
    auto negated = -x;
    auto squared = x * x;
    negated.After({squared});  // written first, but runs second
    builder.SetOutput(negated, 0, "negated");
    builder.SetOutput(squared, 1, "squared");
    {
        auto block = builder.After({negated});
        builder.SetOutput(x + x, 2, "doubled");
    }
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "control_edge.onnx");
}
