// A pre-norm transformer block with symbolic batch and sequence sizes.
#include <cassert>
#include <cmath>

#include "es_math_ops.h"
#include "es_nn_ops.h"

using namespace ge::es;

constexpr int64_t kHeads = 4, kHead = 4, kWidth = kHeads * kHead;

static EsTensorHolder SelfAttention(EsTensorHolder x, EsTensorHolder qkv) {
    auto batch = x.GetDim(0), seq = x.GetDim(1);
    auto parts = Split(MatMul(x, qkv), {}, /* axis */ -1, /* num_outputs */ 3);
    for (auto &part : parts) {
        part = Transpose(Reshape(part, {batch, seq, kHeads, kHead}), {0, 2, 1, 3});
    }
    auto scores = MatMul(parts[0], Transpose(parts[1], {0, 1, 3, 2})) / std::sqrt(kHead);
    auto mixed = MatMul(Softmax(scores, -1), parts[2]);
    return Reshape(Transpose(mixed, {0, 2, 1, 3}), {batch, seq, kWidth});
}

int main(int argc, char **argv) {
    EsGraphBuilder builder("transformer_block");
    auto x = builder.CreateInput("x", {"batch", "seq", kWidth});
    auto gain = builder.CreateInput("gain", {kWidth});
    auto qkv = builder.CreateInput("qkv", {kWidth, 3 * kWidth});
    auto out = builder.CreateInput("out", {kWidth, kWidth});
    auto up = builder.CreateInput("up", {kWidth, 4 * kWidth});
    auto down = builder.CreateInput("down", {4 * kWidth, kWidth});
    {
        auto block = builder.Scope("attention");
        x += MatMul(SelfAttention(LayerNormalization(x, gain), qkv), out);
    }
    {
        auto block = builder.Scope("mlp");
        x += MatMul(Relu(MatMul(LayerNormalization(x, gain), up)), down);
    }
    assert(x.GetTypeText() == "float32[batch, seq, 16]");
    builder.SetOutput(x, 0, "y");
    builder.BuildAndReset()->Save(argc > 1 ? argv[1] : "transformer_block.onnx");
}
