// Errors, and tensors that own their elements. C++17.
#ifndef GRAPHWRIGHT_ES_TENSOR_H
#define GRAPHWRIGHT_ES_TENSOR_H

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "esb_funcs.h"

namespace ge {
namespace es {

// What every failed call throws. `status()` is one of the ES_ERROR_* constants.
class Error : public std::runtime_error {
public:
    Error(int status, const std::string &message) : std::runtime_error(message), status_(status) {}
    int status() const noexcept { return status_; }

private:
    int status_;
};

namespace detail {

inline void Check(int status) {
    if (status == ES_OK) return;
    Error error(status, EsLastError());
    EsClearError();  // no NULL is left for a later call to trace back to it
    throw error;
}

template <class T>
T *Check(T *pointer) {
    if (!pointer) Check(EsLastStatus());
    return pointer;
}

template <class Container>
int64_t Count(const Container &items) {
    return static_cast<int64_t>(items.size());
}

// Never NULL, which to C means that there is no list.
template <class T>
const T *Items(const std::vector<T> &items) {
    static const T nothing{};
    return items.empty() ? &nothing : items.data();
}

inline const char *Text(const std::string &text) {
    if (text.find('\0') == std::string::npos) return text.c_str();
    throw Error(ES_ERROR_ARGUMENT, "ValueError: Text cannot contain a NUL character.");
}

template <class T>
constexpr DataType DataTypeOf() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "not an ONNX element type");
    constexpr bool is_signed = std::is_signed_v<T>;
    if (std::is_same_v<T, bool>) return DT_BOOL;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DT_FLOAT : DT_DOUBLE;
    if (sizeof(T) == 1) return is_signed ? DT_INT8 : DT_UINT8;
    if (sizeof(T) == 2) return is_signed ? DT_INT16 : DT_UINT16;
    if (sizeof(T) == 4) return is_signed ? DT_INT32 : DT_UINT32;
    return is_signed ? DT_INT64 : DT_UINT64;
}

}  // namespace detail
}  // namespace es

// A constant, a feed or a result. It never changes, so copies share the elements.
class Tensor {
public:
    template <class T>
    Tensor(const std::vector<T> &values, std::vector<int64_t> shape) : shape_(std::move(shape)) {
        if (ElementCount() != values.size()) {
            throw es::Error(ES_ERROR_SHAPE, "ShapeError: The shape does not fit the " +
                                                std::to_string(values.size()) + " values given.");
        }
        if constexpr (std::is_same_v<T, std::string>) {
            KeepStrings(values);
        } else {
            using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
            data_type_ = es::detail::DataTypeOf<T>();
            Keep(std::vector<Stored>(values.begin(), values.end()));
        }
    }

    // One dimension.
    template <class T>
    explicit Tensor(const std::vector<T> &values) : Tensor(values, {es::detail::Count(values)}) {}

    // Copies a C tensor: for element types that C++ lacks, such as float16.
    explicit Tensor(const EsTensor &view) : shape_(ShapeOf(view)) {
        data_type_ = view.data_type;
        const size_t count = ElementCount();
        if (count && !view.data) throw es::Error(ES_ERROR_ARGUMENT, "ValueError: data is NULL.");
        if (data_type_ == DT_STRING) {
            const auto *texts = static_cast<const char *const *>(view.data);
            KeepStrings(std::vector<std::string>(texts, texts + count));
        } else {
            const auto *bytes = static_cast<const uint8_t *>(view.data);
            Keep(std::vector<uint8_t>(bytes, bytes + count * EsElementSize(data_type_)));
        }
    }

    DataType GetDataType() const { return data_type_; }
    const std::vector<int64_t> &GetShape() const { return shape_; }

    template <class T>
    std::vector<T> GetValues() const {
        using Stored = std::conditional_t<std::is_same_v<T, std::string>, const char *, T>;
        DataType wanted = DT_STRING;
        if constexpr (!std::is_same_v<T, std::string>) wanted = es::detail::DataTypeOf<T>();
        if (wanted != data_type_) {
            throw es::Error(ES_ERROR_DTYPE, "DTypeError: The tensor has another element type.");
        }
        const auto *first = static_cast<const Stored *>(data_.get());
        return std::vector<T>(first, first + ElementCount());
    }

    // Valid while this tensor and `name` are.
    EsTensor View(const char *name = nullptr) const {
        return {name, data_type_, shape_.data(), es::detail::Count(shape_), data_.get()};
    }

private:
    static std::vector<int64_t> ShapeOf(const EsTensor &view) {
        if (view.dim_num < 0 || view.dim_num > ES_MOST_DIMS) {
            throw es::Error(ES_ERROR_ARGUMENT, "ValueError: dim_num is from 0 to 64.");
        }
        return std::vector<int64_t>(view.shape, view.shape + (view.shape ? view.dim_num : 0));
    }

    size_t ElementCount() const {
        int64_t count = 1;
        for (int64_t size : shape_) {
            if (size < 0 || (size && count > INT64_MAX / 16 / size)) {
                throw es::Error(ES_ERROR_SHAPE, "ShapeError: A size is negative or too large.");
            }
            count *= size;
        }
        return static_cast<size_t>(count);
    }

    template <class T>
    void Keep(std::vector<T> items) {
        auto kept = std::make_shared<std::vector<T>>(std::move(items));
        data_ = std::shared_ptr<const void>(kept, kept->data());
    }

    void KeepStrings(std::vector<std::string> texts) {
        auto kept = std::make_shared<std::pair<std::vector<std::string>, std::vector<const char *>>>();
        kept->first = std::move(texts);
        for (const std::string &text : kept->first) kept->second.push_back(es::detail::Text(text));
        data_type_ = DT_STRING;
        data_ = std::shared_ptr<const void>(kept, kept->second.data());
    }

    DataType data_type_ = DT_UNDEFINED;
    std::vector<int64_t> shape_;
    std::shared_ptr<const void> data_;
};

}  // namespace ge
#endif
