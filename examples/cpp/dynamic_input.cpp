// An operator with any number of inputs takes a vector, or a list in braces.
#include <cassert>

#include "es_math_ops.h"

using namespace ge::es;

int main(int argc, char **argv) {
    EsGraphBuilder builder("dynamic_input");
    std::vector<EsTensorHolder> parts;
    for (const std::string number : {"0", "1", "2"}) {
        parts.push_back(builder.CreateInput("x" + number, {"n" + number, 3}));
    }
    auto joined = Concat(parts, /* axis */ 0);
    assert(joined.GetDimText(0) == "n0 + n1 + n2");
    builder.SetOutput(joined, 0, "joined");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "dynamic_input.onnx");
}
