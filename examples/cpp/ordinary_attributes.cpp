// Attributes follow the inputs, with {} for a default; or go by name through Call.
#include "es_math_ops.h"
#include "es_nn_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("ordinary_attributes");
    auto x = builder.CreateInput("x", {2, 3});
    auto w = builder.CreateInput("w", {4, 3});
    auto product = builder.Call("Gemm", {x, w}, {{"alpha", 0.5}, {"transB", 1}});
    builder.SetOutput(Transpose(LeakyRelu(product, /* alpha */ 0.25f), {1, 0}), 0, "y");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "ordinary_attributes.onnx");
}
