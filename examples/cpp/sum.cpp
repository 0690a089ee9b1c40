// The sum of two inputs. Like every example here, it saves to the path that it is given.
#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("sum");
    auto [a, b] = builder.CreateInputs<2>();
    builder.SetOutput(a + b, 0);
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "sum.onnx");
}
