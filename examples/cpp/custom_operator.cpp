// An operator of your own, from the definitions in ../custom_operator.py:
//
//     graphwright generate examples/custom_operator.py --name demo -o out
//     c++ -std=c++17 examples/cpp/custom_operator.cpp -Iout/include -Lout/lib -les_demo
//         -Wl,-rpath,$PWD/out/lib $(pkg-config --cflags --libs graphwright)
#include "es_demo_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("custom_operator");
    auto x = builder.CreateInput("x", {2, 3});
    auto y = builder.CreateInput("y", {2, 3});
    builder.SetOutput(ScaledAdd(x, y, /* alpha */ 0.5f), 0, "z");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "custom_operator.onnx");
}
