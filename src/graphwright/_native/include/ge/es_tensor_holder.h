// Holders, and all that may stand for an operand or an attribute. C++17.
#ifndef GRAPHWRIGHT_ES_TENSOR_HOLDER_H
#define GRAPHWRIGHT_ES_TENSOR_HOLDER_H

#include <initializer_list>
#include <optional>

#include "es_tensor.h"

namespace ge::es {

class EsGraphBuilder;
class EsTensorHolder;

// A list of strings. std::vector would take {"a", "b"} for two iterators.
struct EsStrings : std::vector<std::string> {
    EsStrings() = default;
    EsStrings(std::initializer_list<std::string> texts) : std::vector<std::string>(texts) {}
    EsStrings(std::vector<std::string> texts) : std::vector<std::string>(std::move(texts)) {}
};

// A holder, a Tensor, a subgraph, a number, text, a nested list, or nothing (`{}`, nullptr).
// As in Python, a number or list takes the element type that the other operands fix.
class EsTensorLike {
    template <class T>
    using IfNumber = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int>;

public:
    EsTensorLike() = default;
    EsTensorLike(std::nullptr_t) {}
    EsTensorLike(std::nullopt_t) {}
    EsTensorLike(const EsValue &value) : value_(value) {}
    EsTensorLike(const EsTensorHolder &holder);
    EsTensorLike(const EsGraphBuilder &subgraph);
    EsTensorLike(const char *text) : EsTensorLike(text ? EsTensorLike(std::string(text)) : nullptr) {}

    template <class T, IfNumber<T> = 0>
    EsTensorLike(T number) {
        if constexpr (std::is_same_v<T, bool>) {
            value_ = EsBoolValue(number);
        } else if constexpr (std::is_floating_point_v<T>) {
            value_ = EsFloatValue(static_cast<double>(number));
        } else {
            value_ = EsIntValue(static_cast<int64_t>(number));
            if (std::is_unsigned_v<T> && value_.integer < 0) {
                throw Error(ES_ERROR_DTYPE, "DTypeError: A literal must fit int64: use a Tensor.");
            }
        }
    }

    EsTensorLike(std::string text) { value_ = EsStringValue(detail::Text(Keep(std::move(text)))); }

    EsTensorLike(const Tensor &tensor) {
        auto &kept = Keep(std::make_pair(tensor, EsTensor{}));
        kept.second = kept.first.View();
        value_ = EsTensorValue(&kept.second);
    }

    EsTensorLike(std::initializer_list<EsTensorLike> items) { KeepList(items); }
    EsTensorLike(const EsStrings &items) { KeepList(items); }

    template <class T>
    EsTensorLike(const std::vector<T> &items) {
        KeepList(items);
    }

    template <class T>
    EsTensorLike(const std::optional<T> &maybe) {
        if (maybe) *this = EsTensorLike(*maybe);
    }

    // Valid while this is.
    const EsValue &GetCValue() const { return value_; }

private:
    template <class T>
    T &Keep(T content) {
        auto kept = std::make_shared<T>(std::move(content));
        storage_ = kept;
        return *kept;
    }

    template <class Items>
    void KeepList(const Items &items) {
        auto &kept = Keep(std::pair<std::vector<EsTensorLike>, std::vector<EsValue>>());
        for (const auto &item : items) kept.second.push_back(kept.first.emplace_back(item).value_);
        value_ = EsListValue(detail::Items(kept.second), detail::Count(kept.second));
    }

    EsValue value_ = EsNoValue();
    std::shared_ptr<const void> storage_;
};

// The operands of a variadic input: `{a, b, 1}`, or a vector of holders.
struct EsOperands : std::vector<EsTensorLike> {
    EsOperands() = default;
    EsOperands(std::initializer_list<EsTensorLike> items) : std::vector<EsTensorLike>(items) {}

    template <class T>
    EsOperands(const std::vector<T> &items) : std::vector<EsTensorLike>(items.begin(), items.end()) {}

    EsOperands(std::initializer_list<EsTensorLike> first, const EsOperands &rest) : EsOperands(first) {
        insert(end(), rest.begin(), rest.end());
    }
};

// `{{"axis", 1}, {"pads", {1, 1}}}`
struct EsAttribute {
    std::string name;
    EsTensorLike value;
};
using EsAttributes = std::vector<EsAttribute>;

namespace detail {

EsTensorHolder Call(EsCGraphBuilder *builder, const char *domain, const char *op_type,
                    const EsOperands &operands, const EsAttributes &attributes = {},
                    int64_t output_num = 1, const char *definitions = nullptr,
                    const char *name = nullptr);

template <class List>
EsTensorLike UnlessEmpty(const List &items) {
    return items.empty() ? EsTensorLike() : EsTensorLike(items);
}

inline std::vector<EsValue> Named(const EsAttributes &attributes) {
    std::vector<EsValue> values;
    for (const auto &[name, value] : attributes) {
        values.push_back(EsNamed(Text(name), value.GetCValue()));
    }
    return values;
}

template <class T>
T ValueAs(const EsValue &value) {
    if constexpr (std::is_same_v<T, bool>) {
        if (value.kind == ES_VALUE_BOOL) return value.integer != 0;
    } else if constexpr (std::is_arithmetic_v<T>) {
        const T number = static_cast<T>(value.integer);
        if (value.kind == ES_VALUE_FLOAT && !std::is_integral_v<T>) return static_cast<T>(value.real);
        if (value.kind == ES_VALUE_INT && (value.integer >= 0 || std::is_signed_v<T>) &&
            (!std::is_integral_v<T> || static_cast<int64_t>(number) == value.integer)) {
            return number;
        }
    } else if constexpr (std::is_same_v<T, std::string>) {
        if (value.kind == ES_VALUE_STRING) return static_cast<const char *>(value.pointer);
    } else if (value.kind == ES_VALUE_LIST) {
        T list;
        for (int64_t index = 0; index < value.integer; ++index) {
            const EsValue &item = static_cast<const EsValue *>(value.pointer)[index];
            list.push_back(ValueAs<typename T::value_type>(item));
        }
        return list;
    }
    throw Error(ES_ERROR_ARGUMENT, "TypeError: The attribute's value does not fit that type.");
}

template <class T, class Getter, class Handle>
std::optional<T> ReadAttr(Getter get, Handle *handle, const std::string &name) {
    EsValue value;
    Check(get(handle, Text(name), &value));
    return value.kind == ES_VALUE_NONE ? std::nullopt : std::optional<T>(ValueAs<T>(value));
}

}  // namespace detail

// A value in a builder's graph; cheap to copy. Once its builder is reset or gone, calls throw.
class EsTensorHolder {
public:
    EsTensorHolder() = default;
    explicit EsTensorHolder(EsCTensorHolder *holder) : holder_(holder) {}
    EsCTensorHolder *GetCTensorHolder() const { return holder_; }

    std::string GetName() const { return detail::Check(EsGetName(holder_)); }
    std::string GetValueName() const { return detail::Check(EsGetValueName(holder_)); }
    std::string GetTypeText() const { return detail::Check(EsGetTypeText(holder_)); }
    std::string GetDimText(int64_t axis) const { return detail::Check(EsGetDimText(holder_, axis)); }

    // One of its sizes, fixed or symbolic, as an operand: `Reshape(x, {x.GetDim(0), -1})`.
    EsTensorLike GetDim(int64_t axis) const { return EsDimValue(holder_, axis); }

    DataType GetDataType() const {
        DataType data_type = DT_UNDEFINED;
        detail::Check(EsGetDataType(holder_, &data_type));
        return data_type;
    }

    Format GetFormat() const {
        Format format = FORMAT_ND;
        detail::Check(EsGetFormat(holder_, &format));
        return format;
    }

    // Nothing for an unknown rank; -1 for a symbolic size.
    std::optional<std::vector<int64_t>> GetShape() const {
        const int64_t *shape = nullptr;
        int64_t dim_num = 0;
        detail::Check(EsGetShape(holder_, &shape, &dim_num));
        if (dim_num < 0) return std::nullopt;
        return std::vector<int64_t>(shape, shape + dim_num);
    }

    // All outputs of the node that produces it.
    std::vector<EsTensorHolder> GetNodeOutputs() const {
        int64_t count = 0;
        detail::Check(EsGetNodeOutputCount(holder_, &count));
        std::vector<EsTensorHolder> outputs;
        for (int64_t index = 0; index < count; ++index) {
            outputs.emplace_back(detail::Check(EsGetNodeOutput(holder_, index)));
        }
        return outputs;
    }

    EsTensorHolder SetDataType(DataType type) const { return Then(EsSetDataType(holder_, type)); }
    EsTensorHolder SetFormat(Format format) const { return Then(EsSetFormat(holder_, format)); }

    EsTensorHolder SetShape(const std::vector<int64_t> &shape) const {
        return Then(EsSetShape(holder_, shape.data(), detail::Count(shape)));
    }

    EsTensorHolder ToFormat(Format format) const {
        return EsTensorHolder(detail::Check(EsToFormat(holder_, format)));
    }

    // Orders its node after the nodes of `earlier`.
    EsTensorHolder After(const std::vector<EsTensorHolder> &earlier) const {
        const auto handles = Handles(earlier);
        return Then(EsAddControlEdge(holder_, handles.data(), detail::Count(handles)));
    }

    // Private attributes of the value, and of the node that produces it.
    EsTensorHolder SetAttr(const std::string &name, const EsTensorLike &value) const {
        return Then(EsSetValueAttr(holder_, detail::Text(name), value.GetCValue()));
    }

    EsTensorHolder SetNodeAttr(const std::string &name, const EsTensorLike &value) const {
        return Then(EsSetNodeAttr(holder_, detail::Text(name), value.GetCValue()));
    }

    template <class T>
    std::optional<T> GetAttr(const std::string &name) const {
        return detail::ReadAttr<T>(EsGetValueAttr, holder_, name);
    }

    template <class T>
    std::optional<T> GetNodeAttr(const std::string &name) const {
        return detail::ReadAttr<T>(EsGetNodeAttr, holder_, name);
    }

private:
    friend class EsGraphBuilder;

    static std::vector<EsCTensorHolder *> Handles(const std::vector<EsTensorHolder> &holders) {
        std::vector<EsCTensorHolder *> handles;
        for (const auto &holder : holders) handles.push_back(holder.holder_);
        return handles;
    }

    EsTensorHolder Then(int status) const {
        detail::Check(status);
        return *this;
    }

    EsCTensorHolder *holder_ = nullptr;
};

inline EsTensorLike::EsTensorLike(const EsTensorHolder &holder)
    : value_(EsHolderValue(holder.GetCTensorHolder())) {}

inline EsTensorHolder detail::Call(EsCGraphBuilder *builder, const char *domain,
                                   const char *op_type, const EsOperands &operands,
                                   const EsAttributes &attributes, int64_t output_num,
                                   const char *definitions, const char *name) {
    std::vector<EsValue> inputs;
    for (const auto &operand : operands) inputs.push_back(operand.GetCValue());
    const auto named = Named(attributes);
    const EsOperatorCall call = {builder ? EsBuilderValue(builder) : EsNoValue(),
                                 domain, op_type, inputs.data(), Count(inputs), named.data(),
                                 Count(named), output_num, name, definitions};
    return EsTensorHolder(Check(EsCallOperator(&call)));
}

// They are Python's: they promote, `/` is a true division, and a copy of `a` sees `a += b`.
// One side is always a holder, so that these never capture arithmetic on other types.
#define ES_DEFINE_OPERATOR(sign)                                                         \
    inline EsTensorHolder operator sign(const EsTensorHolder &a, const EsTensorHolder &b) { \
        return detail::Call(nullptr, "", #sign, {a, b});                                 \
    }                                                                                    \
    inline EsTensorHolder operator sign(const EsTensorHolder &a, const EsTensorLike &b) { \
        return detail::Call(nullptr, "", #sign, {a, b});                                 \
    }                                                                                    \
    inline EsTensorHolder operator sign(const EsTensorLike &a, const EsTensorHolder &b) { \
        return detail::Call(nullptr, "", #sign, {a, b});                                 \
    }                                                                                    \
    inline EsTensorHolder &operator sign##=(EsTensorHolder &a, const EsTensorLike &b) {  \
        return a = detail::Call(nullptr, "", #sign "=", {a, b});                         \
    }

ES_DEFINE_OPERATOR(+)
ES_DEFINE_OPERATOR(-)
ES_DEFINE_OPERATOR(*)
ES_DEFINE_OPERATOR(/)
#undef ES_DEFINE_OPERATOR

inline EsTensorHolder operator-(const EsTensorHolder &x) {
    return detail::Call(nullptr, "", "-", {x});
}

}  // namespace ge::es
#endif
