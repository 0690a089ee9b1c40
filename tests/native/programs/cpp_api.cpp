#include <filesystem>

#include "checks.h"
#include "es_all_ops.h"

using namespace ge;
using namespace ge::es;

#define THROWS(call, words)                      \
    try {                                        \
        call;                                    \
        CHECK(!"an exception");                  \
    } catch (const std::runtime_error &error) {  \
        if (!strstr(error.what(), words)) throw; \
    }

static EsGraphBuilder lives_past_main("global");

static void literals() {
    EsGraphBuilder b;
    auto x = b.CreateInput("x", {2}, DT_UINT8);
    CHECK((2 * x + 1 - -x).GetDataType() == DT_UINT8);
    CHECK((x - 128.0).GetDataType() == DT_FLOAT && (x / size_t{2}).GetDataType() == DT_FLOAT);
    CHECK((x / 255.0).GetDataType() == DT_FLOAT && (0.5f / x).GetDataType() == DT_FLOAT);
    CHECK((x + Tensor(std::vector<float>{1, 2})).GetDataType() == DT_FLOAT);
    THROWS(x + 300, "300 out of bounds for uint8");
    THROWS(Add(x, 0.5), "cannot hold 0.5");
    THROWS(x + UINT64_MAX, "must fit int64");
    THROWS(Add(x, Tensor(std::vector<float>{1, 2})), "one element type");
    auto sum = x + 1;
    const auto alias = sum;
    sum += x;
    CHECK(alias.GetName() == sum.GetName());
    THROWS(sum /= 2, "cannot be stored");
    THROWS(Add(1, 2), "which builder");
    CHECK(Add(x, {{1, 2}, {3, 4}}).GetTypeText() == "uint8[2, 2]");
    CHECK(Add(x, std::vector<int>{1, 2}).GetShape() == std::vector<int64_t>{2});
    CHECK(Sum({b.CreateInput(), 1, 2.5}).GetTypeText() == "float32[]");
    CHECK(Cast(x, DT_INT64).GetDataType() == DT_INT64);
    CHECK(RandomNormal(b, {}).GetTypeText() == "float32[]");
    CHECK(b.CreateInput("open", {-1, 0}).GetShape() == (std::vector<int64_t>{-1, 0}));
    THROWS(b.CreateInput("negative", {-2}), "-2");
    THROWS(b.Call("Matmul", {x, x}), "Did you mean 'MatMul'");
    THROWS(b.Call("Flatten", {x}, {{"axes", 1}}), "Did you mean 'axis'");
    THROWS(b.CreateInput(std::string("a\0b", 3)), "NUL");
    THROWS(Tensor(std::vector<float>(5), {2, 3}), "does not fit");
}

static void lifetimes() {
    EsTensorHolder x;
    THROWS(x + 1, "NULL");
    std::unique_ptr<Graph> graph;
    {
        EsGraphBuilder first("first");
        x = first.CreateInput(0).SetShape({2}).SetDataType(DT_INT32);
        EsGraphBuilder moved = std::move(first);
        THROWS(first.CreateInput(), "NULL");
        THROWS(x + lives_past_main.CreateInput(), "another builder");
        auto block = moved.Scope("open");
        moved.SetOutput(x * x, 0, "y");
        graph = moved.BuildAndReset();
        THROWS(x + 1, "has been reset");
    }
    THROWS(x.GetName(), "destroyed");
    auto y = graph->Run({{"input_0", Tensor(std::vector<int32_t>{3, -4})}}).at("y");
    CHECK(y.GetValues<int32_t>() == (std::vector<int32_t>{9, 16}));
    THROWS(y.GetValues<float>(), "another element type");
    graph->Save(std::filesystem::path("square.onnx"));
    CHECK(std::filesystem::file_size("square.onnx") == graph->Serialize().size());
    CHECK(graph->GetPeakMemory() == 8 && graph->GetPeakMemory({{"n", 3}}) == 8);
    CHECK(graph->GetPeakMemoryText() == "8");
    CHECK(graph->Serialize().find(graph->SerializeAsGraph()) != std::string::npos);
    CHECK(graph->SerializeAsFunction("my.domain").find("my.domain") != std::string::npos);
    CHECK(EsGraphBuilder::Load("square.onnx").FindValue("y").GetTypeText() == "int32[2]");
}

static void results_of_every_kind() {
    EsGraphBuilder b;
    auto words = b.CreateInput("words", {"n"}, DT_STRING);
    auto flags = b.CreateConst(std::vector<bool>{true, false}, {2});
    b.SetOutput(StringConcat(words, "!"), 0, "loud");
    b.SetOutput(Not(flags), 1, "flags");
    b.SetOutput(Size(words), 2, "count");
    b.SetOutput(Cast(flags, DT_FLOAT16), 3, "halves");
    b.SetOutput(b.Call("LabelEncoder", {words}, {{"keys_strings", {"a", "b"}}, {"values_int64s", {7, 8}}},
                       0, "ai.onnx.ml"), 4, "codes");
    auto graph = b.BuildAndReset();
    auto got = graph->Run({{"words", Tensor(std::vector<std::string>{"b", "\303\251"})}});
    CHECK(got.at("loud").GetValues<std::string>() == (std::vector<std::string>{"b!", "\303\251!"}));
    CHECK(got.at("flags").GetValues<bool>() == (std::vector<bool>{false, true}));
    CHECK(got.at("count").GetShape().empty() && got.at("count").GetValues<int64_t>()[0] == 2);
    CHECK(*static_cast<const uint16_t *>(got.at("halves").View().data) == 0x3c00);
    CHECK(got.at("codes").GetValues<int64_t>() == (std::vector<int64_t>{8, -1}));
    got = graph->Run({{"words", Tensor(std::vector<std::string>{})}});
    CHECK(got.at("codes").GetValues<int64_t>().empty());
}

static void outputs_and_attributes() {
    EsGraphBuilder b("old", 11);
    auto x = b.CreateInput("x", {"n", 6});
    auto [values, indices] = TopK(x, {2});
    CHECK(indices.GetTypeText() == "int64[n, 2]" && values.GetName() == indices.GetName());
    CHECK(Split(x, {1, 5}, 1).at(1).GetTypeText() == "float32[n, 5]");
    CHECK(Unsqueeze(x, {0}).GetTypeText() == "float32[1, n, 6]");
    CHECK(DropoutWithOutputs(x).mask.GetDataType() == DT_BOOL);
    THROWS(Gelu(x), "the first opset that has it is 20");

    x.SetAttr("names", {"a", "b"}).SetAttr("nested", {{1}, {2, 3}}).SetAttr("large", 300);
    CHECK(x.GetAttr<std::vector<std::string>>("names")->at(1) == "b");
    CHECK(x.GetAttr<std::vector<std::vector<int>>>("nested")->at(1).at(1) == 3);
    CHECK(!x.GetAttr<bool>("absent"));
    THROWS(x.GetAttr<int8_t>("large"), "does not fit");
}

static void nested_bodies() {
    EsGraphBuilder b;
    auto flag = b.CreateInput("flag", {}, DT_BOOL);
    auto outer = b.CreateSubgraph(), other = b.CreateSubgraph();
    auto yes = outer.CreateSubgraph(), no = outer.CreateSubgraph();
    yes.SetOutput(yes.CreateScalar(1));
    no.SetOutput(no.CreateScalar(2));
    other.SetOutput(other.CreateScalar(3));
    outer.SetOutput(If(flag, yes, no)[0]);
    b.SetOutput(If(flag, outer, other)[0], 0, "y");
    auto graph = b.BuildAndReset();
    for (bool given : {true, false}) {
        auto y = graph->Run({{"flag", Tensor(std::vector<bool>{given}, {})}}).at("y");
        CHECK(y.GetValues<int>()[0] == (given ? 1 : 3));
    }
}

int main() {
    literals();
    lifetimes();
    results_of_every_kind();
    outputs_and_attributes();
    nested_bodies();
    puts("passed");
}
