/* An input with every detail given, a convolution, and a run. Usage: image_input MODEL.onnx */
#include <stdio.h>

#include "es_nn_ops_c.h"

static float pixels[3 * 224 * 224];

int main(int argc, char **argv) {
    const int64_t shape[] = {1, 3, 224, 224}, kernel[] = {1, 3, 1, 1}, strides[] = {2, 2};
    const float gray[] = {0.25f, 0.5f, 0.25f};

    EsCGraphBuilder *builder = EsCreateGraphBuilder("image_input");
    EsCTensorHolder *image = EsCreateGraphInputWithDetails(builder, 0, "image", "Data", C_DT_FLOAT,
                                                           C_FORMAT_NCHW, shape, 4);
    EsCTensorHolder *small = EsConv(image, EsCreateConstFloat(builder, gray, kernel, 4), ES_NONE,
                                    /* auto_pad */ NULL, /* dilations */ NULL, 0,
                                    /* group */ ES_DEFAULT_INT, /* kernel_shape */ NULL, 0,
                                    /* pads */ NULL, 0, strides, 2);
    int status = EsSetGraphOutput(builder, small, 0, "small");
    if (status == ES_OK) puts(EsGetTypeText(small));

    EsGraph *graph = status == ES_OK ? EsBuildGraphAndReset(builder) : NULL;
    if (status == ES_OK) status = EsSaveGraph(graph, argc > 1 ? argv[1] : "image_input.onnx");

    pixels[0] = 8;
    const EsTensor feed = {"image", C_DT_FLOAT, shape, 4, pixels};
    EsRunResult *result = status == ES_OK ? EsRunGraph(graph, &feed, 1) : NULL;
    EsTensor output;
    if (status == ES_OK) status = EsGetResult(result, 0, &output);
    if (status == ES_OK) printf("%s starts with %g\n", output.name, *(const float *)output.data);

    if (status != ES_OK) fprintf(stderr, "%s\n", EsLastError());
    EsDestroyResult(result);
    EsDestroyGraph(graph);
    EsDestroyGraphBuilder(builder);
    return status;
}
