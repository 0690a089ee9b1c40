// Graphwright's builder for C++17, header-only over esb_funcs.h. Failures throw ge::es::Error.
#ifndef GRAPHWRIGHT_ES_GRAPH_BUILDER_H
#define GRAPHWRIGHT_ES_GRAPH_BUILDER_H

#include <array>
#include <map>

#include "es_tensor_holder.h"

namespace ge {

// A finished graph. It outlives its builder.
class Graph {
public:
    explicit Graph(EsGraph *graph) : graph_(graph, EsDestroyGraph) {}
    EsGraph *GetCGraph() const { return graph_.get(); }

    void Optimize() { es::detail::Check(EsOptimizeGraph(graph_.get())); }

    void Save(const std::string &path) const {
        es::detail::Check(EsSaveGraph(graph_.get(), es::detail::Text(path)));
    }

    // The bytes of an onnx.ModelProto.
    std::string Serialize() const {
        const void *data = nullptr;
        size_t size = 0;
        es::detail::Check(EsSerializeGraph(graph_.get(), &data, &size));
        return std::string(static_cast<const char *>(data), size);
    }

    // The bytes of an onnx.GraphProto.
    std::string SerializeAsGraph() const {
        const void *data = nullptr;
        size_t size = 0;
        es::detail::Check(EsSerializeAsGraph(graph_.get(), &data, &size));
        return std::string(static_cast<const char *>(data), size);
    }

    // The bytes of an onnx.FunctionProto.
    std::string SerializeAsFunction(const std::string &domain = "local") const {
        using namespace es::detail;
        const void *data = nullptr;
        size_t size = 0;
        Check(EsSerializeAsFunction(graph_.get(), Text(domain), &data, &size));
        return std::string(static_cast<const char *>(data), size);
    }

    // The most bytes that computed values take at once: `GetPeakMemory({{"batch", 8}})`.
    int64_t GetPeakMemory(const es::EsAttributes &sizes = {}) const {
        using namespace es::detail;
        const auto named = Named(sizes);
        int64_t bytes = 0;
        Check(EsGetPeakMemory(graph_.get(), named.data(), Count(named), &bytes));
        return bytes;
    }

    // The same as an expression, such as "512 * batch".
    std::string GetPeakMemoryText() const {
        return es::detail::Check(EsGetPeakMemoryText(graph_.get()));
    }

    std::string GetText() const { return es::detail::Check(EsGetGraphText(graph_.get())); }

    std::map<std::string, Tensor> Run(const std::map<std::string, Tensor> &feeds) const {
        using namespace es::detail;
        std::vector<EsTensor> views;
        for (const auto &[name, tensor] : feeds) views.push_back(tensor.View(Text(name)));
        const std::unique_ptr<EsRunResult, void (*)(EsRunResult *)> result(
            Check(EsRunGraph(graph_.get(), views.data(), Count(views))), EsDestroyResult);
        int64_t count = 0;
        Check(EsGetResultCount(result.get(), &count));
        std::map<std::string, Tensor> outputs;
        for (int64_t index = 0; index < count; ++index) {
            EsTensor view;
            Check(EsGetResult(result.get(), index, &view));
            outputs.emplace(view.name, Tensor(view));
        }
        return outputs;
    }

private:
    std::unique_ptr<EsGraph, void (*)(EsGraph *)> graph_;
};

namespace es {

// A size in an input's shape: a number, -1 for an unknown one, or text such as "past + seq".
struct EsDim {
    template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
    EsDim(T size) : text(std::to_string(size)) {}
    EsDim(const char *expression) : text(expression ? expression : "-1") {}
    EsDim(std::string expression) : text(std::move(expression)) {}
    std::string text;
};

struct EsDims : std::vector<EsDim> {
    EsDims() = default;
    EsDims(std::initializer_list<EsDim> dims) : std::vector<EsDim>(dims) {}

    template <class T>
    EsDims(const std::vector<T> &dims) : std::vector<EsDim>(dims.begin(), dims.end()) {}
};

// An open block of a builder, which ends with this object.
class [[nodiscard]] EsBlock {
public:
    EsBlock(const EsBlock &) = delete;
    EsBlock &operator=(const EsBlock &) = delete;
    // After BuildAndReset the block has ended already, and this call fails without effect.
    ~EsBlock() { EsEndBlock(builder_); }

private:
    friend class EsGraphBuilder;
    EsBlock(EsCGraphBuilder *builder, int status) : builder_(builder) { detail::Check(status); }
    EsCGraphBuilder *builder_;
};

class EsGraphBuilder {
public:
    explicit EsGraphBuilder(const std::string &name = "graph", int64_t opset = ES_DEFAULT_INT)
        : builder_(detail::Check(EsCreateGraphBuilderWithOpset(detail::Text(name), opset)),
                   EsDestroyGraphBuilder) {}

    static EsGraphBuilder Load(const std::string &path) {
        return EsGraphBuilder(EsLoadGraphBuilder(detail::Text(path)), EsDestroyGraphBuilder);
    }

    // A body for If, Loop, Scan or SequenceMap. It may read this builder's values.
    EsGraphBuilder CreateSubgraph(const std::string &name = "body") {
        return EsGraphBuilder(EsCreateSubgraphBuilder(GetCBuilder(), detail::Text(name)),
                              [](EsCGraphBuilder *) {});
    }

    EsCGraphBuilder *GetCBuilder() const { return builder_.get(); }

    // With no shape, a scalar; with no name, input_{index}.
    EsTensorHolder CreateInput(int64_t index = ES_NEXT_INDEX, const std::string &name = "",
                               DataType data_type = DT_FLOAT, Format format = FORMAT_ND,
                               const EsDims &shape = {}) {
        std::vector<const char *> dims;
        for (const auto &dim : shape) dims.push_back(detail::Text(dim.text));
        return Hold(EsCreateSymbolicInput(GetCBuilder(), index, detail::Text(name), data_type,
                                          format, detail::Items(dims), detail::Count(dims)));
    }

    // At the next free index.
    EsTensorHolder CreateInput(const std::string &name, const EsDims &shape = {},
                               DataType data_type = DT_FLOAT, Format format = FORMAT_ND) {
        return CreateInput(ES_NEXT_INDEX, name, data_type, format, shape);
    }

    template <size_t count>
    std::array<EsTensorHolder, count> CreateInputs() {
        std::array<EsTensorHolder, count> inputs;
        for (auto &input : inputs) input = CreateInput();
        return inputs;
    }

    std::vector<EsTensorHolder> CreateInputs(size_t count) {
        std::vector<EsTensorHolder> inputs(count);
        for (auto &input : inputs) input = CreateInput();
        return inputs;
    }

    void DeclareDim(const std::string &name, int64_t min, int64_t max = ES_DEFAULT_INT) {
        detail::Check(EsDeclareDim(GetCBuilder(), detail::Text(name), min, max));
    }

    EsTensorHolder CreateConst(const Tensor &tensor, const std::string &name = "") {
        const EsTensor view = tensor.View(detail::Text(name));
        return Hold(EsCreateConst(GetCBuilder(), &view));
    }

    template <class T>
    EsTensorHolder CreateConst(const std::vector<T> &values, std::vector<int64_t> shape,
                               const std::string &name = "") {
        return CreateConst(Tensor(values, std::move(shape)), name);
    }

    template <class T>
    EsTensorHolder CreateScalar(T value, const std::string &name = "") {
        return CreateConst(std::vector<T>(1, value), {}, name);
    }

    EsTensorHolder FindValue(const std::string &name) const {
        return Hold(EsFindValue(GetCBuilder(), detail::Text(name)));
    }

    // Any operator, with its attributes by name. Gives the first output; see GetNodeOutputs.
    EsTensorHolder Call(const std::string &op_type, const EsOperands &inputs,
                        const EsAttributes &attributes = {}, int64_t output_num = 0,
                        const std::string &domain = "", const std::string &name = "") {
        return detail::Call(GetCBuilder(), detail::Text(domain), detail::Text(op_type), inputs,
                            attributes, output_num, nullptr, detail::Text(name));
    }

    void SetOutput(const EsTensorHolder &holder, int64_t index = ES_NEXT_INDEX,
                   const std::string &name = "") {
        detail::Check(
            EsSetGraphOutput(GetCBuilder(), holder.GetCTensorHolder(), index, detail::Text(name)));
    }

    // Private attributes of the graph.
    void SetAttr(const std::string &name, const EsTensorLike &value) {
        detail::Check(EsSetGraphAttr(GetCBuilder(), detail::Text(name), value.GetCValue()));
    }

    template <class T>
    std::optional<T> GetAttr(const std::string &name) const {
        return detail::ReadAttr<T>(EsGetGraphAttr, GetCBuilder(), name);
    }

    // While the result lives, new nodes get a prefix, control edges or private attributes.
    EsBlock Scope(const std::string &name) {
        return EsBlock(GetCBuilder(), EsBeginScope(GetCBuilder(), detail::Text(name)));
    }

    EsBlock After(const std::vector<EsTensorHolder> &earlier) {
        const auto handles = EsTensorHolder::Handles(earlier);
        const int status = EsBeginAfter(GetCBuilder(), handles.data(), detail::Count(handles));
        return EsBlock(GetCBuilder(), status);
    }

    EsBlock NodeAttrs(const EsAttributes &attributes) {
        const auto named = detail::Named(attributes);
        const int status = EsBeginAttrs(GetCBuilder(), named.data(), detail::Count(named));
        return EsBlock(GetCBuilder(), status);
    }

    // The builder is empty again, and its holders and subgraphs are no longer valid.
    std::unique_ptr<Graph> BuildAndReset() {
        return std::make_unique<Graph>(detail::Check(EsBuildGraphAndReset(GetCBuilder())));
    }

private:
    using Deleter = void (*)(EsCGraphBuilder *);

    EsGraphBuilder(EsCGraphBuilder *builder, Deleter deleter)
        : builder_(detail::Check(builder), deleter) {}

    static EsTensorHolder Hold(EsCTensorHolder *holder) {
        return EsTensorHolder(detail::Check(holder));
    }

    std::unique_ptr<EsCGraphBuilder, Deleter> builder_;
};

inline EsTensorLike::EsTensorLike(const EsGraphBuilder &subgraph)
    : value_(EsBuilderValue(subgraph.GetCBuilder())) {}

}  // namespace es
}  // namespace ge
#endif
