/* Graphwright's builder for C99. The library embeds Python, which the first call starts.
 *
 * A call that fails returns NULL or a status other than ES_OK, changes nothing, and leaves its
 * message in EsLastError(). Given the NULL of a failed call, a function fails with the message of
 * that call, so a chain of calls needs one check, at its end.
 *
 * Text and arrays that a getter hands out belong to the handle's builder, graph or result, and
 * last until that is reset or destroyed. */
#ifndef GRAPHWRIGHT_ESB_FUNCS_H
#define GRAPHWRIGHT_ESB_FUNCS_H

#include "es_values.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

/* This thread's latest failure, or "". A call that succeeds leaves it as it is. */
const char *EsLastError(void);
int EsLastStatus(void);
/* Forgets this thread's failures, so that a later NULL is reported as what it is. */
void EsClearError(void);

/* Builders */

/* A NULL or empty name means "graph". */
EsCGraphBuilder *EsCreateGraphBuilder(const char *name);
EsCGraphBuilder *EsCreateGraphBuilderWithOpset(const char *name, int64_t opset);
EsCGraphBuilder *EsLoadGraphBuilder(const char *path);
/* A body for If, Loop, Scan or SequenceMap. It may read `parent`'s values, and belongs to it. */
EsCGraphBuilder *EsCreateSubgraphBuilder(EsCGraphBuilder *parent, const char *name);
/* Frees the builder with its holders and subgraphs. NULL and subgraphs are ignored. */
void EsDestroyGraphBuilder(EsCGraphBuilder *builder);

/* Inputs and outputs */

/* A float scalar named input_{index}. */
EsCTensorHolder *EsCreateGraphInput(EsCGraphBuilder *graph, int64_t index);
EsCTensorHolder *EsCreateInput(EsCGraphBuilder *graph, int64_t index);
/* A NULL or empty name means input_{index}. A type other than NULL, "" and "Data" is kept as the
 * input's private attribute "type". A NULL shape means a scalar; a size of -1 is unknown. */
EsCTensorHolder *EsCreateGraphInputWithDetails(EsCGraphBuilder *graph, int64_t index,
                                               const char *name, const char *type,
                                               C_DataType data_type, C_Format format,
                                               const int64_t *shape, int64_t dim_num);
/* Each dim is text, such as "64", "batch" or "past + seq", or NULL for an unknown size.
 * NULL for `dims` itself leaves the rank unknown. */
EsCTensorHolder *EsCreateSymbolicInput(EsCGraphBuilder *graph, int64_t index, const char *name,
                                       C_DataType data_type, C_Format format,
                                       const char *const *dims, int64_t dim_num);
/* Bounds a symbolic size. ES_DEFAULT_INT leaves a side open. */
int EsDeclareDim(EsCGraphBuilder *builder, const char *name, int64_t min, int64_t max);
EsCTensorHolder *EsFindValue(EsCGraphBuilder *builder, const char *name);
int EsSetOutput(EsCTensorHolder *holder, int64_t index);
/* The output of a given builder, such as a subgraph that returns an outer value. `name` may be
 * NULL, and so may `builder`, for the holder's own. */
int EsSetGraphOutput(EsCGraphBuilder *builder, EsCTensorHolder *holder, int64_t index,
                     const char *name);

/* Constants. The data is copied. */

EsCTensorHolder *EsCreateConst(EsCGraphBuilder *builder, const EsTensor *tensor);
EsCTensorHolder *EsCreateConstFloat(EsCGraphBuilder *builder, const float *values,
                                    const int64_t *shape, int64_t dim_num);
EsCTensorHolder *EsCreateConstDouble(EsCGraphBuilder *builder, const double *values,
                                     const int64_t *shape, int64_t dim_num);
EsCTensorHolder *EsCreateConstInt32(EsCGraphBuilder *builder, const int32_t *values,
                                    const int64_t *shape, int64_t dim_num);
EsCTensorHolder *EsCreateConstInt64(EsCGraphBuilder *builder, const int64_t *values,
                                    const int64_t *shape, int64_t dim_num);
EsCTensorHolder *EsCreateVectorInt64(EsCGraphBuilder *builder, const int64_t *values,
                                     int64_t count);
EsCTensorHolder *EsCreateScalarFloat(EsCGraphBuilder *builder, float value);
EsCTensorHolder *EsCreateScalarDouble(EsCGraphBuilder *builder, double value);
EsCTensorHolder *EsCreateScalarInt32(EsCGraphBuilder *builder, int32_t value);
EsCTensorHolder *EsCreateScalarInt64(EsCGraphBuilder *builder, int64_t value);
EsCTensorHolder *EsCreateScalarBool(EsCGraphBuilder *builder, int value);

/* Holders. On an input a setter retypes all that follows; on a computed value it declares.
 * A constant keeps its elements, in the new type or shape. */

int EsSetDataType(EsCTensorHolder *holder, C_DataType data_type);
int EsSetFormat(EsCTensorHolder *holder, C_Format format);
int EsSetShape(EsCTensorHolder *holder, const int64_t *shape, int64_t dim_num);
/* The same value in another layout, through a Transpose. */
EsCTensorHolder *EsToFormat(EsCTensorHolder *holder, C_Format format);

/* The name of the node that produces it; for an input or a constant, its own. */
const char *EsGetName(const EsCTensorHolder *holder);
const char *EsGetValueName(const EsCTensorHolder *holder);
int EsGetDataType(const EsCTensorHolder *holder, C_DataType *data_type);
int EsGetFormat(const EsCTensorHolder *holder, C_Format *format);
/* A symbolic size is -1. An unknown rank gives a NULL shape and a dim_num of -1. */
int EsGetShape(const EsCTensorHolder *holder, const int64_t **shape, int64_t *dim_num);
/* Such as "past + seq". A negative axis counts from the end. */
const char *EsGetDimText(const EsCTensorHolder *holder, int64_t axis);
/* Such as "float32[batch, 64]". */
const char *EsGetTypeText(const EsCTensorHolder *holder);
EsCGraphBuilder *EsGetOwnerBuilder(const EsCTensorHolder *holder);
/* The outputs of the node that produces `holder`. */
int EsGetNodeOutputCount(const EsCTensorHolder *holder, int64_t *count);
EsCTensorHolder *EsGetNodeOutput(const EsCTensorHolder *holder, int64_t index);

/* Control edges and private attributes */

/* Orders the node of `holder` after the nodes of `earlier`. */
int EsAddControlEdge(EsCTensorHolder *holder, EsCTensorHolder *const *earlier, int64_t count);

/* A bool, int, float, string or list. A getter gives a list as ES_VALUE_LIST, and an attribute
 * that is not set as ES_VALUE_NONE. */
int EsSetGraphAttr(EsCGraphBuilder *builder, const char *name, EsValue value);
int EsSetNodeAttr(EsCTensorHolder *holder, const char *name, EsValue value);
int EsSetValueAttr(EsCTensorHolder *holder, const char *name, EsValue value);
int EsGetGraphAttr(const EsCGraphBuilder *builder, const char *name, EsValue *value);
int EsGetNodeAttr(const EsCTensorHolder *holder, const char *name, EsValue *value);
int EsGetValueAttr(const EsCTensorHolder *holder, const char *name, EsValue *value);

/* Blocks nest. Until EsEndBlock, new nodes get a prefix to their names, control edges, or the
 * named values as private attributes. */
int EsBeginScope(EsCGraphBuilder *builder, const char *name);
int EsBeginAfter(EsCGraphBuilder *builder, EsCTensorHolder *const *earlier, int64_t count);
int EsBeginAttrs(EsCGraphBuilder *builder, const EsValue *attributes, int64_t count);
int EsEndBlock(EsCGraphBuilder *builder);

/* Any operator by name. The Es<Op> functions of the es_*_ops_c.h headers are calls of this. */

typedef struct EsOperatorCall {
    EsValue builder;    /* EsBuilderValue(...), or EsNoValue() to take it from the operands */
    const char *domain; /* NULL for the standard operators */
    const char *op_type; /* or a sign such as "/", for Python's operator on holders */
    const EsValue *inputs; /* holders, tensors, or literals, which take the type that fits */
    int64_t input_num;
    const EsValue *attributes; /* each from EsNamed */
    int64_t attribute_num;
    int64_t output_num;      /* 0 for as many as the operator and its arguments imply */
    const char *name;        /* the node's; may be NULL */
    const char *definitions; /* NULL, or Python source that calls define_operator; run once */
} EsOperatorCall;

/* Returns the first output; EsGetNodeOutput gives the others. */
EsCTensorHolder *EsCallOperator(const EsOperatorCall *call);
/* Writes `call->output_num` holders, which are NULL after a failure. */
int EsCallOperatorInto(const EsOperatorCall *call, EsCTensorHolder **outputs);
/* An optional input. NULL leaves it out, unless a call on this thread has returned a NULL holder
 * whose error has not been read or cleared: then it carries that error. */
EsValue EsOptionalHolderValue(const EsCTensorHolder *holder);

/* Finished graphs */

/* The builder is empty again, and its holders and subgraphs are no longer valid. */
EsGraph *EsBuildGraphAndReset(EsCGraphBuilder *builder);
int EsOptimizeGraph(EsGraph *graph);
int EsSaveGraph(const EsGraph *graph, const char *path);
/* An onnx.ModelProto. The bytes belong to the graph, until it is serialised again. */
int EsSerializeGraph(const EsGraph *graph, const void **data, size_t *size);
/* Likewise an onnx.GraphProto, and an onnx.FunctionProto in `domain`, where NULL means "local". */
int EsSerializeAsGraph(const EsGraph *graph, const void **data, size_t *size);
int EsSerializeAsFunction(const EsGraph *graph, const char *domain, const void **data,
                          size_t *size);
/* The most bytes that computed values take at once, without weights and inputs. Each symbol needs
 * a size, such as EsNamed("batch", EsIntValue(8)). It fails if a value's size depends on data. */
int EsGetPeakMemory(const EsGraph *graph, const EsValue *sizes, int64_t count, int64_t *bytes);
/* The same as an expression, such as "512 * batch". */
const char *EsGetPeakMemoryText(const EsGraph *graph);
/* The graph as a listing, one node a line. */
const char *EsGetGraphText(const EsGraph *graph);
void EsDestroyGraph(EsGraph *graph);

/* Each feed has its input's name. The results are in the order of the graph's outputs. */
EsRunResult *EsRunGraph(const EsGraph *graph, const EsTensor *feeds, int64_t feed_num);
int EsGetResultCount(const EsRunResult *result, int64_t *count);
int EsGetResult(const EsRunResult *result, int64_t index, EsTensor *tensor);
void EsDestroyResult(EsRunResult *result);

#ifdef __cplusplus
}
#endif
#endif
