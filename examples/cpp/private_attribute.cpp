// Typed notes on a graph, a node and a value. The model stays valid, and they come back.
#include <cassert>

#include "es_nn_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("private_attribute");
    builder.SetAttr("revision", 3);
    auto x = builder.CreateInput("x", {2, 3}).SetAttr("range", {-3.0, 2.0});
    {
        auto block = builder.NodeAttrs({{"device", "cpu"}});
        builder.SetOutput(Relu(x).SetNodeAttr("fusible", true), 0, "y");
    }
    assert(builder.GetAttr<int>("revision") == 3);
    assert(builder.FindValue("y").GetNodeAttr<std::string>("device") == "cpu");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "private_attribute.onnx");
}
