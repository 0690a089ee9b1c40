/* The sum of two inputs. Usage: sum MODEL.onnx */
#include <stdio.h>

#include "es_math_ops_c.h"

int main(int argc, char **argv) {
    EsCGraphBuilder *builder = EsCreateGraphBuilder("sum");
    EsCTensorHolder *a = EsCreateGraphInput(builder, 0);
    EsCTensorHolder *b = EsCreateGraphInput(builder, 1);

    /* A NULL carries its error along, so one check serves all the calls above. */
    int status = EsSetOutput(EsAdd(a, b), 0);
    if (status == ES_OK) {
        EsGraph *graph = EsBuildGraphAndReset(builder);
        status = EsSaveGraph(graph, argc > 1 ? argv[1] : "sum.onnx");
        EsDestroyGraph(graph);
    }
    if (status != ES_OK) fprintf(stderr, "%s\n", EsLastError());
    EsDestroyGraphBuilder(builder);
    return status;
}
