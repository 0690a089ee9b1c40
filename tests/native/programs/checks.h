#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                              \
    do {                                                                              \
        if (!(condition)) {                                                           \
            fprintf(stderr, "line %d: %s\n%s\n", __LINE__, #condition, EsLastError()); \
            exit(1);                                                                  \
        }                                                                             \
    } while (0)

#define SAME(text, wanted) CHECK(strcmp(text, wanted) == 0)

/* `failed` says that the call gave NULL or a bad status; its message has `words`. */
#define REFUSED(failed, words)               \
    do {                                     \
        EsClearError();                      \
        CHECK(failed);                       \
        CHECK(strstr(EsLastError(), words)); \
        CHECK(EsLastStatus() != ES_OK);      \
    } while (0)
