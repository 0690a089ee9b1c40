/* The functions of esb_funcs.h. Each names a method of `Functions` in functions.py. */
#include "channel.h"

#define REQUEST(method, gives, result, ...)                          \
    es_request(method, gives, (const EsValue[]){__VA_ARGS__},        \
               sizeof((const EsValue[]){__VA_ARGS__}) / sizeof(EsValue), result)

#define RETURN_STATUS(method, ...) \
    EsValue result;                \
    return REQUEST(method, ES_VALUE_NONE, &result, __VA_ARGS__)

#define RETURN_POINTER(gives, method, ...)        \
    EsValue result;                               \
    REQUEST(method, gives, &result, __VA_ARGS__); \
    return (void *)result.pointer

#define RETURN_HOLDER(...) RETURN_POINTER(ES_VALUE_HOLDER, __VA_ARGS__)
#define RETURN_BUILDER(...) RETURN_POINTER(ES_VALUE_BUILDER, __VA_ARGS__)
#define RETURN_TEXT(...) RETURN_POINTER(ES_VALUE_NONE, __VA_ARGS__)

/* Leaves the answer in `result`, or returns the failure. */
#define FETCH(has_room, method, ...)                                                     \
    if (!(has_room)) return es_fail(ES_ERROR_ARGUMENT, ES_VALUE_NONE, NO_ROOM);          \
    EsValue result;                                                                      \
    if (REQUEST(method, ES_VALUE_NONE, &result, __VA_ARGS__) != ES_OK) return EsLastStatus()

#define NO_ROOM "ValueError: The pointer that the answer is written to is NULL."

/* Arguments, under their own names for the sake of messages. */
#define TAGGED(kind, x, count) EsNamed(#x, EsMakeValue(ES_VALUE_##kind, x, count))
#define BUILDER(x) TAGGED(BUILDER, x, 0)
#define HOLDER(x) TAGGED(HOLDER, x, 0)
#define GRAPH(x) TAGGED(GRAPH, x, 0)
#define TEXT(x) TAGGED(STRING, x, 0)
#define REQUIRED_TEXT(x) TAGGED(REQUIRED_STRING, x, 0)
#define PATH(x) TAGGED(PATH, x, 0)
#define DATA_TYPE(x) EsMakeValue(ES_VALUE_DATA_TYPE, NULL, (int)x)
#define FORMAT(x) EsMakeValue(ES_VALUE_FORMAT, NULL, (int)x)
#define MEMBER(name) EsStringValue(name)
#define INT(x) EsIntValue(x)
#define OPTIONAL(x) EsIntOrDefault(x)

static void destroy(EsValue handle) {
    EsValue result;
    if (handle.pointer) es_request("destroy", ES_VALUE_NONE, &handle, 1, &result);
}

EsCGraphBuilder *EsCreateGraphBuilder(const char *name) {
    return EsCreateGraphBuilderWithOpset(name, ES_DEFAULT_INT);
}

EsCGraphBuilder *EsCreateGraphBuilderWithOpset(const char *name, int64_t opset) {
    RETURN_BUILDER("create_builder", TEXT(name), OPTIONAL(opset));
}

EsCGraphBuilder *EsLoadGraphBuilder(const char *path) { RETURN_BUILDER("load", PATH(path)); }

EsCGraphBuilder *EsCreateSubgraphBuilder(EsCGraphBuilder *parent, const char *name) {
    RETURN_BUILDER("get", MEMBER("make_subgraph"), BUILDER(parent), TEXT(name));
}

void EsDestroyGraphBuilder(EsCGraphBuilder *builder) { destroy(BUILDER(builder)); }

EsCTensorHolder *EsCreateGraphInput(EsCGraphBuilder *graph, int64_t index) {
    return EsCreateGraphInputWithDetails(graph, index, NULL, NULL, C_DT_FLOAT, C_FORMAT_ND, NULL, 0);
}

EsCTensorHolder *EsCreateInput(EsCGraphBuilder *graph, int64_t index) {
    return EsCreateGraphInput(graph, index);
}

EsCTensorHolder *EsCreateGraphInputWithDetails(EsCGraphBuilder *builder, int64_t index,
                                               const char *name, const char *type,
                                               C_DataType data_type, C_Format format,
                                               const int64_t *shape, int64_t dim_num) {
    RETURN_HOLDER("create_input", BUILDER(builder), OPTIONAL(index), TEXT(name), TEXT(type),
                  DATA_TYPE(data_type), FORMAT(format), TAGGED(SHAPE, shape, dim_num));
}

EsCTensorHolder *EsCreateSymbolicInput(EsCGraphBuilder *builder, int64_t index, const char *name,
                                       C_DataType data_type, C_Format format,
                                       const char *const *dims, int64_t dim_num) {
    RETURN_HOLDER("create_input", BUILDER(builder), OPTIONAL(index), TEXT(name), EsNoValue(),
                  DATA_TYPE(data_type), FORMAT(format), TAGGED(SYMBOLIC_SHAPE, dims, dim_num));
}

int EsDeclareDim(EsCGraphBuilder *builder, const char *name, int64_t min, int64_t max) {
    RETURN_STATUS("declare_dim", BUILDER(builder), REQUIRED_TEXT(name), OPTIONAL(min), OPTIONAL(max));
}

EsCTensorHolder *EsFindValue(EsCGraphBuilder *builder, const char *name) {
    RETURN_HOLDER("get", MEMBER("value"), BUILDER(builder), REQUIRED_TEXT(name));
}

int EsSetOutput(EsCTensorHolder *holder, int64_t index) {
    return EsSetGraphOutput(NULL, holder, index, NULL);
}

int EsSetGraphOutput(EsCGraphBuilder *builder, EsCTensorHolder *holder, int64_t index,
                     const char *name) {
    RETURN_STATUS("set_output", builder ? BUILDER(builder) : EsNoValue(), HOLDER(holder),
                  OPTIONAL(index), TEXT(name));
}

EsCTensorHolder *EsCreateConst(EsCGraphBuilder *builder, const EsTensor *tensor) {
    RETURN_HOLDER("create_const", BUILDER(builder), TAGGED(NAMED_TENSORS, tensor, 1));
}

#define DEFINE_CONSTANTS(Name, type, data_type)                                          \
    EsCTensorHolder *EsCreateConst##Name(EsCGraphBuilder *builder, const type *values,   \
                                         const int64_t *shape, int64_t dim_num) {        \
        return EsCreateConst(builder, &(EsTensor){NULL, data_type, shape, dim_num, values}); \
    }                                                                                    \
    EsCTensorHolder *EsCreateScalar##Name(EsCGraphBuilder *builder, type value) {        \
        return EsCreateConst##Name(builder, &value, NULL, 0);                            \
    }

DEFINE_CONSTANTS(Float, float, C_DT_FLOAT)
DEFINE_CONSTANTS(Double, double, C_DT_DOUBLE)
DEFINE_CONSTANTS(Int32, int32_t, C_DT_INT32)
DEFINE_CONSTANTS(Int64, int64_t, C_DT_INT64)

EsCTensorHolder *EsCreateVectorInt64(EsCGraphBuilder *builder, const int64_t *values,
                                     int64_t count) {
    return EsCreateConstInt64(builder, values, &count, 1);
}

EsCTensorHolder *EsCreateScalarBool(EsCGraphBuilder *builder, int value) {
    uint8_t flag = value != 0;
    return EsCreateConst(builder, &(EsTensor){NULL, C_DT_BOOL, NULL, 0, &flag});
}

int EsSetDataType(EsCTensorHolder *holder, C_DataType data_type) {
    RETURN_STATUS("do", MEMBER("set_data_type"), HOLDER(holder), DATA_TYPE(data_type));
}

int EsSetFormat(EsCTensorHolder *holder, C_Format format) {
    RETURN_STATUS("do", MEMBER("set_format"), HOLDER(holder), FORMAT(format));
}

int EsSetShape(EsCTensorHolder *holder, const int64_t *shape, int64_t dim_num) {
    RETURN_STATUS("do", MEMBER("set_shape"), HOLDER(holder), TAGGED(SHAPE, shape, dim_num));
}

EsCTensorHolder *EsToFormat(EsCTensorHolder *holder, C_Format format) {
    RETURN_HOLDER("get", MEMBER("to_format"), HOLDER(holder), FORMAT(format));
}

const char *EsGetName(const EsCTensorHolder *holder) {
    RETURN_TEXT("get", MEMBER("name"), HOLDER(holder));
}

const char *EsGetValueName(const EsCTensorHolder *holder) {
    RETURN_TEXT("get", MEMBER("value_name"), HOLDER(holder));
}

int EsGetDataType(const EsCTensorHolder *holder, C_DataType *data_type) {
    FETCH(data_type, "data_type", HOLDER(holder));
    *data_type = (C_DataType)result.integer;
    return ES_OK;
}

int EsGetFormat(const EsCTensorHolder *holder, C_Format *format) {
    FETCH(format, "get", MEMBER("format"), HOLDER(holder));
    *format = (C_Format)result.integer;
    return ES_OK;
}

int EsGetShape(const EsCTensorHolder *holder, const int64_t **shape, int64_t *dim_num) {
    FETCH(shape && dim_num, "shape", HOLDER(holder));
    *shape = result.pointer;
    *dim_num = result.kind == ES_VALUE_NONE ? -1 : result.integer;
    return ES_OK;
}

const char *EsGetDimText(const EsCTensorHolder *holder, int64_t axis) {
    RETURN_TEXT("get", MEMBER("__str__"), TAGGED(DIM, holder, axis));
}

const char *EsGetTypeText(const EsCTensorHolder *holder) {
    RETURN_TEXT("type_text", HOLDER(holder));
}

EsCGraphBuilder *EsGetOwnerBuilder(const EsCTensorHolder *holder) {
    RETURN_BUILDER("get", MEMBER("get_owner_builder"), HOLDER(holder));
}

int EsGetNodeOutputCount(const EsCTensorHolder *holder, int64_t *count) {
    FETCH(count, "node_output_count", HOLDER(holder));
    *count = result.integer;
    return ES_OK;
}

EsCTensorHolder *EsGetNodeOutput(const EsCTensorHolder *holder, int64_t index) {
    RETURN_HOLDER("node_output", HOLDER(holder), INT(index));
}

int EsAddControlEdge(EsCTensorHolder *holder, EsCTensorHolder *const *earlier, int64_t count) {
    RETURN_STATUS("add_control_edges", HOLDER(holder), TAGGED(HOLDERS, earlier, count));
}

#define DEFINE_ATTRIBUTES(Place, noun, Handle, TAG, handle)                           \
    int EsSet##Place##Attr(Handle *handle, const char *name, EsValue value) {         \
        RETURN_STATUS("do", MEMBER("set_" noun), TAG, REQUIRED_TEXT(name), value);    \
    }                                                                                 \
    int EsGet##Place##Attr(const Handle *handle, const char *name, EsValue *value) {  \
        FETCH(value, "look_up", MEMBER(noun "s"), TAG, REQUIRED_TEXT(name));          \
        *value = result;                                                              \
        return ES_OK;                                                                 \
    }

DEFINE_ATTRIBUTES(Graph, "private_attribute", EsCGraphBuilder, BUILDER(builder), builder)
DEFINE_ATTRIBUTES(Node, "node_attribute", EsCTensorHolder, HOLDER(holder), holder)
DEFINE_ATTRIBUTES(Value, "private_attribute", EsCTensorHolder, HOLDER(holder), holder)

int EsBeginScope(EsCGraphBuilder *builder, const char *name) {
    RETURN_STATUS("begin", MEMBER("scope"), BUILDER(builder), REQUIRED_TEXT(name));
}

int EsBeginAfter(EsCGraphBuilder *builder, EsCTensorHolder *const *earlier, int64_t count) {
    RETURN_STATUS("begin", MEMBER("after"), BUILDER(builder), TAGGED(HOLDERS, earlier, count));
}

int EsBeginAttrs(EsCGraphBuilder *builder, const EsValue *attributes, int64_t count) {
    RETURN_STATUS("begin", MEMBER("node_attributes"), BUILDER(builder),
                  TAGGED(NAMED_VALUES, attributes, count));
}

int EsEndBlock(EsCGraphBuilder *builder) { RETURN_STATUS("end_block", BUILDER(builder)); }

EsCTensorHolder *EsCallOperator(const EsOperatorCall *call) {
    if (!call) {
        es_fail(ES_ERROR_ARGUMENT, ES_VALUE_HOLDER, "ValueError: The argument 'call' is NULL.");
        return NULL;
    }
    RETURN_HOLDER("call_operator", call->builder, TEXT(call->domain), REQUIRED_TEXT(call->op_type),
                  TAGGED(OPERANDS, call->inputs, call->input_num),
                  TAGGED(NAMED_VALUES, call->attributes, call->attribute_num),
                  INT(call->output_num), TEXT(call->name), TEXT(call->definitions));
}

int EsCallOperatorInto(const EsOperatorCall *call, EsCTensorHolder **outputs) {
    if (!call || !outputs || call->output_num < 1 || call->output_num > ES_MOST_OUTPUTS) {
        return es_fail(ES_ERROR_ARGUMENT, ES_VALUE_HOLDER,
                       "ValueError: A call needs an array for its outputs that is not NULL, and "
                       "an output_num from 1 to 65536.");
    }
    outputs[0] = EsCallOperator(call);
    for (int64_t index = 1; index < call->output_num; ++index) {
        outputs[index] = outputs[0] ? EsGetNodeOutput(outputs[0], index) : NULL;
    }
    return outputs[0] ? ES_OK : EsLastStatus();
}

EsValue EsOptionalHolderValue(const EsCTensorHolder *holder) {
    int is_left_out = holder == ES_NONE || (!holder && !es_has_unread_null_holder());
    return is_left_out ? EsNoValue() : EsHolderValue(holder);
}

EsGraph *EsBuildGraphAndReset(EsCGraphBuilder *builder) {
    RETURN_POINTER(ES_VALUE_GRAPH, "build_and_reset", BUILDER(builder));
}

int EsOptimizeGraph(EsGraph *graph) { RETURN_STATUS("do", MEMBER("optimize"), GRAPH(graph)); }

int EsSaveGraph(const EsGraph *graph, const char *path) {
    RETURN_STATUS("do", MEMBER("save"), GRAPH(graph), PATH(path));
}

#define RETURN_BYTES(...)              \
    FETCH(data && size, __VA_ARGS__);  \
    *data = result.pointer;            \
    *size = (size_t)result.integer;    \
    return ES_OK

int EsSerializeGraph(const EsGraph *graph, const void **data, size_t *size) {
    RETURN_BYTES("serialize", GRAPH(graph), EsStringValue("model"), EsNoValue());
}

int EsSerializeAsGraph(const EsGraph *graph, const void **data, size_t *size) {
    RETURN_BYTES("serialize", GRAPH(graph), EsStringValue("graph"), EsNoValue());
}

int EsSerializeAsFunction(const EsGraph *graph, const char *domain, const void **data,
                          size_t *size) {
    RETURN_BYTES("serialize", GRAPH(graph), EsStringValue("function"), TEXT(domain));
}

int EsGetPeakMemory(const EsGraph *graph, const EsValue *sizes, int64_t count, int64_t *bytes) {
    FETCH(bytes, "peak_memory", GRAPH(graph), TAGGED(NAMED_VALUES, sizes, count));
    *bytes = result.integer;
    return ES_OK;
}

const char *EsGetPeakMemoryText(const EsGraph *graph) {
    RETURN_TEXT("peak_memory_text", GRAPH(graph));
}

const char *EsGetGraphText(const EsGraph *graph) {
    RETURN_TEXT("get", MEMBER("__str__"), GRAPH(graph));
}

void EsDestroyGraph(EsGraph *graph) { destroy(GRAPH(graph)); }

EsRunResult *EsRunGraph(const EsGraph *graph, const EsTensor *feeds, int64_t feed_num) {
    RETURN_POINTER(ES_VALUE_RESULT, "run", GRAPH(graph), TAGGED(NAMED_TENSORS, feeds, feed_num));
}

int EsGetResultCount(const EsRunResult *results, int64_t *count) {
    FETCH(count, "get", MEMBER("__len__"), TAGGED(RESULT, results, 0));
    *count = result.integer;
    return ES_OK;
}

int EsGetResult(const EsRunResult *results, int64_t index, EsTensor *tensor) {
    FETCH(tensor, "result", TAGGED(RESULT, results, 0), INT(index));
    *tensor = *(const EsTensor *)result.pointer;
    return ES_OK;
}

void EsDestroyResult(EsRunResult *results) { destroy(TAGGED(RESULT, results, 0)); }
