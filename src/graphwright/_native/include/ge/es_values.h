/* The handles, and the tagged values that operands and attributes are passed as. C99. */
#ifndef GRAPHWRIGHT_ES_VALUES_H
#define GRAPHWRIGHT_ES_VALUES_H

#include <stddef.h>
#include <stdint.h>

#include "../c_types.h"

/* A handle is a number that is looked up at every call and never used again. */
typedef struct EsCGraphBuilder EsCGraphBuilder;
typedef struct EsCTensorHolder EsCTensorHolder; /* owned by its builder */
typedef struct EsGraph EsGraph;                 /* outlives its builder */
typedef struct EsRunResult EsRunResult;         /* outlives its graph */

/* These leave an attribute at its default; so does NULL, for a string, list or tensor. */
#define ES_DEFAULT_INT INT64_MIN
#define ES_DEFAULT_FLOAT (-0x1.fedcbap+126f)

/* In place of an input's or output's index: the lowest one that is free. */
#define ES_NEXT_INDEX ES_DEFAULT_INT

/* An optional input that is left out. Unlike NULL, it is never taken for a failed call. */
#define ES_NONE ((EsCTensorHolder *)(uintptr_t)UINTPTR_MAX)

/* Elements in row-major order. Types under 8 bits take a byte each, strings a `const char *`. */
typedef struct EsTensor {
    const char *name; /* may be NULL, except in a feed */
    C_DataType data_type;
    const int64_t *shape; /* NULL for a scalar */
    int64_t dim_num;
    const void *data;
} EsTensor;

/* Made by the functions below. What it points to is copied by the call that takes it. */
typedef struct EsValue {
    EsValueKind kind;
    const char *name; /* an attribute's */
    int64_t integer;  /* a bool, an int, an axis, or the length of what `pointer` points to */
    double real;
    const void *pointer;
} EsValue;

static inline EsValue EsMakeValue(EsValueKind kind, const void *pointer, int64_t integer) {
    EsValue value = {kind, NULL, integer, 0, pointer};
    return value;
}

static inline EsValue EsNamed(const char *name, EsValue value) {
    value.name = name;
    return value;
}

static inline EsValue EsNoValue(void) { return EsMakeValue(ES_VALUE_NONE, NULL, 0); }

static inline EsValue EsBoolValue(int flag) { return EsMakeValue(ES_VALUE_BOOL, NULL, flag != 0); }

static inline EsValue EsIntValue(int64_t number) { return EsMakeValue(ES_VALUE_INT, NULL, number); }

static inline EsValue EsFloatValue(double number) {
    EsValue value = EsMakeValue(ES_VALUE_FLOAT, NULL, 0);
    value.real = number;
    return value;
}

static inline EsValue EsIntOrDefault(int64_t number) {
    return number == ES_DEFAULT_INT ? EsNoValue() : EsIntValue(number);
}

static inline EsValue EsFloatOrDefault(float number) {
    return number >= ES_DEFAULT_FLOAT && number <= ES_DEFAULT_FLOAT ? EsNoValue()
                                                                    : EsFloatValue(number);
}

/* UTF-8. For this and the lists and tensors below, NULL is the same as EsNoValue(). */
static inline EsValue EsStringValue(const char *text) {
    return EsMakeValue(ES_VALUE_STRING, text, 0);
}

static inline EsValue EsIntsValue(const int64_t *items, int64_t count) {
    return EsMakeValue(ES_VALUE_INTS, items, count);
}

static inline EsValue EsFloatsValue(const float *items, int64_t count) {
    return EsMakeValue(ES_VALUE_FLOATS, items, count);
}

static inline EsValue EsStringsValue(const char *const *items, int64_t count) {
    return EsMakeValue(ES_VALUE_STRINGS, items, count);
}

static inline EsValue EsListValue(const EsValue *items, int64_t count) {
    return EsMakeValue(ES_VALUE_LIST, items, count);
}

static inline EsValue EsTensorValue(const EsTensor *tensor) {
    return EsMakeValue(ES_VALUE_TENSOR, tensor, 0);
}

/* A serialised onnx.TypeProto. */
static inline EsValue EsTypeProtoValue(const void *bytes, int64_t size) {
    return EsMakeValue(ES_VALUE_TYPE_PROTO, bytes, size);
}

/* A serialised onnx.SparseTensorProto. */
static inline EsValue EsSparseTensorValue(const void *bytes, int64_t size) {
    return EsMakeValue(ES_VALUE_SPARSE_TENSOR, bytes, size);
}

static inline EsValue EsHolderValue(const EsCTensorHolder *holder) {
    return EsMakeValue(ES_VALUE_HOLDER, holder, 0);
}

/* The operands of a variadic input. */
static inline EsValue EsHoldersValue(EsCTensorHolder *const *holders, int64_t count) {
    return EsMakeValue(ES_VALUE_HOLDERS, holders, count);
}

/* One of a holder's sizes, fixed or symbolic, as an operand or an item of one. */
static inline EsValue EsDimValue(const EsCTensorHolder *holder, int64_t axis) {
    return EsMakeValue(ES_VALUE_DIM, holder, axis);
}

/* A subgraph, as an attribute. */
static inline EsValue EsBuilderValue(const EsCGraphBuilder *builder) {
    return EsMakeValue(ES_VALUE_BUILDER, builder, 0);
}

#endif
