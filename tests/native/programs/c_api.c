/* Runs each case with a new builder, and prints the name of each that passes. */
#define _POSIX_C_SOURCE 200809L
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "checks.h"
#include "es_all_ops_c.h"

static EsCGraphBuilder *b;

static EsCTensorHolder *matrix(EsCGraphBuilder *builder, int64_t rows, int64_t columns) {
    const int64_t shape[] = {rows, columns};
    return EsCreateGraphInputWithDetails(builder, ES_NEXT_INDEX, NULL, NULL, C_DT_FLOAT,
                                         C_FORMAT_ND, shape, 2);
}

static EsCTensorHolder *detailed(int data_type, int format, const int64_t *shape, int64_t dim_num) {
    return EsCreateGraphInputWithDetails(b, 0, "", "", (C_DataType)data_type, (C_Format)format,
                                         shape, dim_num);
}

static void input_details(void) {
    EsValue label;
    EsCTensorHolder *x = detailed(C_DT_INT32, C_FORMAT_ND, NULL, 3);
    SAME(EsGetName(x), "input_0");
    SAME(EsGetTypeText(x), "int32[]");
    CHECK(EsGetValueAttr(x, "type", &label) == ES_OK && label.kind == ES_VALUE_NONE);
    x = EsCreateGraphInputWithDetails(b, 1, "gr\303\266\303\237e", "RefData", C_DT_FLOAT,
                                      C_FORMAT_ND, NULL, 0);
    SAME(EsGetName(x), "gr\303\266\303\237e");
    CHECK(EsGetValueAttr(x, "type", &label) == ES_OK);
    SAME(label.pointer, "RefData");
    SAME(EsGetName(EsCreateInput(b, 2)), "input_2");
    REFUSED(!EsCreateInput(b, 2), "already");
    REFUSED(!EsCreateInput(b, -1), "from 0 up");
    REFUSED(!EsCreateGraphBuilder("\377"), "UTF-8");
}

static void bad_numbers(void) {
    const int64_t shape[] = {2, -7}, huge[] = {(int64_t)1 << 40}, two[] = {2};
    const float values[] = {1, 2};
    REFUSED(!detailed(C_DT_FLOAT, C_FORMAT_ND, shape, -1), "dim_num");
    REFUSED(!detailed(C_DT_FLOAT, C_FORMAT_ND, NULL, -1), "dim_num");
    REFUSED(!detailed(C_DT_FLOAT, C_FORMAT_ND, shape, INT64_MAX), "dim_num");
    REFUSED(!detailed(C_DT_FLOAT, C_FORMAT_ND, shape, 2), "-7");
    REFUSED(!detailed(999, C_FORMAT_ND, NULL, 0), "999 is out of range for C_DataType");
    REFUSED(!detailed(C_DT_FLOAT, -1, NULL, 0), "-1 is out of range for C_Format");
    REFUSED(!EsCreateConstFloat(b, values, huge, 1), "does not point to");
    REFUSED(!EsCreateConstFloat(b, NULL, two, 1), "NULL");
    REFUSED(!EsCreateGraphBuilderWithOpset("g", 0), "opsets 1 to");
    EsCTensorHolder *x = EsCreateInput(b, 0); /* none of the above has taken the index */
    CHECK(x);
    REFUSED(!EsSum(&x, -1), "negative");
    REFUSED(!EsSum(&x, INT64_MAX), "does not point to");
    REFUSED(EsSetDataType(x, C_DT_MAX), "out of range");
    REFUSED(EsSetNodeAttr(EsAbs(x), "a", EsMakeValue((EsValueKind)50, NULL, 0)), "EsValueKind");
    EsValue endless = EsListValue(&endless, 1);
    REFUSED(EsSetGraphAttr(b, "a", endless), "nested");
}

static void null_arguments(void) {
    EsCTensorHolder *x = EsCreateInput(b, 0);
    REFUSED(!EsCreateGraphInput(NULL, 0), "'builder' is NULL");
    REFUSED(!EsAdd(x, NULL), "'B' is NULL");
    REFUSED(EsSetOutput(NULL, 0), "'holder' is NULL");
    REFUSED(!EsBuildGraphAndReset(NULL), "NULL");
    REFUSED(EsSaveGraph(NULL, "never.onnx"), "'graph' is NULL");
    REFUSED(EsGetShape(x, NULL, NULL), "NULL");
    REFUSED(!EsCreateConst(b, NULL), "NULL");
    CHECK(EsSetOutput(x, 0) == ES_OK);
    EsGraph *graph = EsBuildGraphAndReset(b);
    REFUSED(EsSaveGraph(graph, NULL), "'path' is NULL");
    REFUSED(EsSaveGraph(graph, "no/such/folder/g.onnx") == ES_ERROR_FILE, "no/such/folder");
    EsClearError();
    EsDestroyGraph(graph);
    EsDestroyGraph(NULL);
    EsDestroyGraphBuilder(NULL);
    SAME(EsLastError(), "");
}

static void first_error_is_carried(void) {
    EsCTensorHolder *x = matrix(b, 2, 3), *bad = EsMatMul(x, x);
    CHECK(!bad);
    /* Unread, the failure is not taken for a bound that was left out. */
    CHECK(!EsClip(x, bad, NULL) && EsClip(x, ES_NONE, ES_NONE));
    char *first = strdup(EsLastError());
    CHECK(strstr(first, "ShapeError: MatMul (opset 23) needs equal inner dimensions"));
    CHECK(EsClip(x, NULL, NULL));
    CHECK(EsSetOutput(x, -5) == ES_ERROR_GRAPH);
    CHECK(EsSetOutput(EsAdd(EsRelu(bad), EsAbs(x)), 0) == ES_ERROR_SHAPE);
    SAME(EsLastError(), first);
    CHECK(!EsTopK(bad, x, -1, 1, 1).Indices);
    SAME(EsLastError(), first);
    free(first);
}

static void two_builders(void) {
    EsCGraphBuilder *other = EsCreateGraphBuilder(NULL);
    EsCTensorHolder *x = EsCreateInput(b, 0), *y = EsCreateInput(other, 0);
    REFUSED(!EsAdd(x, y), "another builder");
    REFUSED(EsSetGraphOutput(b, y, 0, NULL), "another builder");
    CHECK(EsGetOwnerBuilder(EsAbs(y)) == other && EsGetOwnerBuilder(x) == b);
    EsDestroyGraphBuilder(other);
}

static void stale_handles(void) {
    EsCGraphBuilder *gone = EsCreateGraphBuilder("gone");
    EsCTensorHolder *x = EsCreateInput(gone, 0);
    CHECK(EsSetOutput(EsAbs(x), 0) == ES_OK);
    EsGraph *graph = EsBuildGraphAndReset(gone);
    EsCTensorHolder *fresh = EsCreateInput(gone, 0);
    CHECK(fresh && fresh != x);
    REFUSED(!EsAdd(fresh, x), "has been reset");
    REFUSED(EsSetOutput(x, 0) == ES_ERROR_STATE, "has been reset");
    REFUSED(EsSetDataType(x, C_DT_INT32), "has been reset");
    EsDestroyGraphBuilder(gone);
    REFUSED(!EsAbs(fresh), "destroyed");
    REFUSED((EsDestroyGraphBuilder(gone), 1), "destroyed");
    CHECK(strstr(EsGetGraphText(graph), "Abs"));
    REFUSED(!EsAbs((EsCTensorHolder *)graph), "not an EsCTensorHolder");
    REFUSED(!EsAbs((EsCTensorHolder *)&graph), "not an EsCTensorHolder");
    REFUSED((EsDestroyGraph((EsGraph *)b), 1), "not an EsGraph");
    EsDestroyGraph(graph);
    REFUSED(EsSaveGraph(graph, "never.onnx"), "destroyed");
}

static void types_and_dims(void) {
    const char *now[] = {"seq", "8"}, *before[] = {"past", "8"};
    EsCTensorHolder *parts[] = {
        EsCreateSymbolicInput(b, 0, "x", C_DT_FLOAT, C_FORMAT_ND, now, 2),
        EsCreateSymbolicInput(b, 1, "past", C_DT_FLOAT, C_FORMAT_ND, before, 2)};
    CHECK(EsDeclareDim(b, "seq", 1, 512) == ES_OK);
    EsCTensorHolder *joined = EsConcat(parts, 2, 0);
    const int64_t *shape, fixed[] = {1, 2, 3, 4};
    int64_t dim_num;
    CHECK(EsGetShape(joined, &shape, &dim_num) == ES_OK);
    CHECK(dim_num == 2 && shape[0] == -1 && shape[1] == 8);
    SAME(EsGetDimText(joined, -2), "past + seq");
    REFUSED(!EsGetDimText(joined, 2), "no axis 2");

    EsCTensorHolder *x = EsCreateSymbolicInput(b, 2, "y", C_DT_FLOAT, C_FORMAT_ND, NULL, 0);
    EsCTensorHolder *y = EsAbs(x);
    CHECK(EsGetShape(y, &shape, &dim_num) == ES_OK && !shape && dim_num == -1);
    CHECK(!EsSetShape(x, fixed, 4) && !EsSetDataType(x, C_DT_INT8) && !EsSetFormat(x, C_FORMAT_NHWC));
    C_DataType data_type;
    C_Format format;
    CHECK(!EsGetDataType(y, &data_type) && data_type == C_DT_INT8);
    CHECK(!EsGetFormat(y, &format) && format == C_FORMAT_NHWC);
    SAME(EsGetTypeText(EsToFormat(y, C_FORMAT_NCHW)), "int8[1, 4, 2, 3]");
}

static void several_outputs(void) {
    EsCTensorHolder *x = matrix(b, 2, 6), *parts[3];
    const int64_t two = 2;
    CHECK(EsSplit(x, ES_NONE, 1, ES_DEFAULT_INT, parts, 3) == ES_OK);
    SAME(EsGetTypeText(parts[2]), "float32[2, 2]");
    REFUSED(EsSplit(x, ES_NONE, 5, 3, parts, 3) && !parts[0] && !parts[2], "axis");
    EsTopKOutputs top = EsTopK(x, EsCreateVectorInt64(b, &two, 1), -1, 1, 1);
    SAME(EsGetTypeText(top.Indices), "int64[2, 2]");
    EsUniqueOutputs unique = EsUniqueWithOutputs(x, ES_DEFAULT_INT, ES_DEFAULT_INT, 2);
    CHECK(unique.Y && unique.indices && !unique.counts);
    REFUSED(!EsUniqueWithOutputs(x, 0, 1, 9).Y, "outputs");
    SAME(EsGetTypeText(EsBinarizer(x, ES_DEFAULT_FLOAT)), "float32[2, 6]");
}

static void subgraphs(void) {
    EsCTensorHolder *x = matrix(b, 2, 3), *chosen;
    EsCGraphBuilder *yes = EsCreateSubgraphBuilder(b, "yes"), *no = EsCreateSubgraphBuilder(b, "no");
    EsCTensorHolder *inner = EsAdd(x, EsCreateScalarFloat(yes, 1));
    CHECK(EsGetOwnerBuilder(inner) == yes);
    CHECK(!EsSetOutput(inner, 0) && !EsSetGraphOutput(no, x, 0, NULL));
    REFUSED(!EsBuildGraphAndReset(yes), "subgraph");
    CHECK(EsIf(EsCreateScalarBool(b, 1), yes, no, &chosen, 1) == ES_OK);
    SAME(EsGetTypeText(chosen), "float32[2, 3]");
    REFUSED(!EsAbs(inner), "outside");
    EsDestroyGraphBuilder(yes);
    CHECK(EsSetOutput(chosen, 0) == ES_OK);
}

static void optimize_serialize_run(void) {
    const int64_t shape[] = {1, 2};
    const float values[] = {-1, 2};
    EsCTensorHolder *x = matrix(b, 1, 2);
    CHECK(EsSetGraphOutput(b, EsRelu(EsIdentity(EsIdentity(x))), 0, "y") == ES_OK);
    EsGraph *graph = EsBuildGraphAndReset(b);
    CHECK(strstr(EsGetGraphText(graph), "Identity("));
    CHECK(EsOptimizeGraph(graph) == ES_OK && !strstr(EsGetGraphText(graph), "Identity("));

    const void *data;
    size_t size;
    CHECK(EsSerializeGraph(graph, &data, &size) == ES_OK);
    FILE *file = fopen("serialized.onnx", "wb");
    CHECK(fwrite(data, 1, size, file) == size && fclose(file) == 0);
    EsCGraphBuilder *opened = EsLoadGraphBuilder("serialized.onnx");
    SAME(EsGetTypeText(EsFindValue(opened, "y")), "float32[1, 2]");
    EsDestroyGraphBuilder(opened);

    EsTensor feeds[] = {{"input_0", C_DT_FLOAT, shape, 2, values}}, y;
    REFUSED(!EsRunGraph(graph, NULL, 0), "input_0");
    EsRunResult *result = EsRunGraph(graph, feeds, 1);
    EsDestroyGraph(graph);
    CHECK(EsGetResult(result, 0, &y) == ES_OK && y.dim_num == 2 && y.shape[1] == 2);
    CHECK(((const float *)y.data)[0] == 0 && ((const float *)y.data)[1] == 2);
    REFUSED(EsGetResult(result, 1, &y), "no result 1");
    EsDestroyResult(result);
}

static void *build_alone(void *argument) {
    const int64_t width = *(int64_t *)argument;
    char wanted[32];
    SAME(EsLastError(), "");
    EsCGraphBuilder *builder = EsCreateGraphBuilder("thread");
    EsCTensorHolder *x = matrix(builder, 1, width), *y = x;
    sprintf(wanted, "float32[1, %d]", (int)width);
    for (int step = 0; step < 500; ++step) {
        CHECK(!EsMatMul(x, x));
        y = EsAdd(y, x);
        CHECK(strstr(EsLastError(), wanted));
    }
    SAME(EsGetTypeText(y), wanted);
    SAME(EsGetName(y), "Add_499");
    CHECK(EsSetOutput(y, 0) == ES_OK);
    EsGraph *graph = EsBuildGraphAndReset(builder);
    EsDestroyGraphBuilder(builder);
    return graph;
}

static void threads(void) {
    int64_t widths[] = {5, 7};
    pthread_t started[2];
    for (int i = 0; i < 2; ++i) CHECK(!pthread_create(&started[i], NULL, build_alone, &widths[i]));
    for (int i = 0; i < 2; ++i) {
        void *graph;
        CHECK(!pthread_join(started[i], &graph) && EsGetGraphText(graph));
        EsDestroyGraph(graph);
    }
    SAME(EsLastError(), "");
}

static long resident_after(int builders) {
    for (int i = 0; i < builders; ++i) {
        EsCGraphBuilder *builder = EsCreateGraphBuilder("short-lived");
        EsCTensorHolder *sum = EsAdd(EsCreateInput(builder, 0), EsCreateInput(builder, 1));
        CHECK(EsGetName(sum) && EsSetOutput(sum, 0) == ES_OK);
        if (i % 2) EsDestroyGraph(EsBuildGraphAndReset(builder));
        EsDestroyGraphBuilder(builder);
        CHECK(!EsAbs(sum));
    }
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(fscanf(file, "%*d %ld", &pages) == 1 && fclose(file) == 0);
    return pages * sysconf(_SC_PAGESIZE);
}

static void flat_memory(void) {
    const long before = resident_after(2000);
    CHECK(resident_after(10000) - before < 1 << 20);
}

static void weights_are_freed(void) {
    const int64_t count = 10 << 20;
    float *weights = calloc(count, sizeof(float));
    const long before = resident_after(0);
    for (int round = 0; round < 4; ++round) {
        EsCGraphBuilder *builder = EsCreateGraphBuilder("heavy");
        CHECK(EsSetOutput(EsAbs(EsCreateConstFloat(builder, weights, &count, 1)), 0) == ES_OK);
        if (round % 2) EsDestroyGraph(EsBuildGraphAndReset(builder));
        EsDestroyGraphBuilder(builder);
        CHECK(resident_after(0) - before < 20 << 20);
    }
    free(weights);
}

static void process_is_left_alone(void) {
    struct sigaction action;
    CHECK(!sigaction(SIGINT, NULL, &action) && action.sa_handler == SIG_DFL);
    SAME(setlocale(LC_ALL, NULL), "C");
    CHECK(!getenv("LC_CTYPE"));
}

#define RUN(name)                              \
    EsClearError();                            \
    b = EsCreateGraphBuilder(#name);           \
    name();                                    \
    EsDestroyGraphBuilder(b);                  \
    puts(#name)

int main(void) {
    signal(SIGINT, SIG_DFL);
    threads(); /* first, so that two threads start Python at once and the starter ends */
    RUN(threads);
    RUN(input_details);
    RUN(bad_numbers);
    RUN(null_arguments);
    RUN(first_error_is_carried);
    RUN(two_builders);
    RUN(stale_handles);
    RUN(types_and_dims);
    RUN(several_outputs);
    RUN(subgraphs);
    RUN(optimize_serialize_run);
    RUN(flat_memory);
    RUN(weights_are_freed);
    RUN(process_is_left_alone);
    return 0;
}
