/* Loads the bridge on first use, and keeps each thread's errors.
 *
 * Only the bridge is linked to libpython. So the static library needs no Python flags, a lost
 * Python is an error like any other, and Python's extension modules find its symbols. */
#define _GNU_SOURCE
#include "channel.h"

#include <dlfcn.h>
#include <libgen.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chosen_python.h"

typedef struct {
    int status;
    char *message;
} Failure;

/* At ES_VALUE_NONE the latest failure; at a kind of handle, the latest that gave such a NULL. */
static __thread Failure failures[ES_VALUE_KIND_COUNT];
static __thread int null_holder_is_unread;

static pthread_key_t cleanup_key;
static pthread_once_t cleanup_once = PTHREAD_ONCE_INIT, start_once = PTHREAD_ONCE_INIT;
static EsDispatch *dispatch;
static char start_failure[3 * PATH_MAX];

static void forget_failures(void *unused) {
    (void)unused;
    for (int kind = 0; kind < ES_VALUE_KIND_COUNT; ++kind) {
        free(failures[kind].message);
        failures[kind] = (Failure){ES_OK, NULL};
    }
    null_holder_is_unread = 0;
}

static void create_cleanup_key(void) { pthread_key_create(&cleanup_key, forget_failures); }

static void record(Failure *failure, int status, const char *message) {
    failure->status = status;
    /* The same text keeps its address, so a pointer from EsLastError survives a chain. */
    if (failure->message && strcmp(failure->message, message) == 0) return;
    free(failure->message);
    failure->message = strdup(message);
}

int es_fail(int status, EsValueKind gives, const char *message) {
    pthread_once(&cleanup_once, create_cleanup_key);
    pthread_setspecific(cleanup_key, failures);
    record(&failures[ES_VALUE_NONE], status, message);
    record(&failures[gives], status, message);
    null_holder_is_unread |= gives == ES_VALUE_HOLDER;
    return status;
}

int es_has_unread_null_holder(void) { return null_holder_is_unread; }

const char *EsLastError(void) {
    const Failure *latest = &failures[ES_VALUE_NONE];
    null_holder_is_unread = 0;
    if (latest->message) return latest->message;
    return latest->status == ES_OK ? "" : "MemoryError: there is no room for the message.";
}

int EsLastStatus(void) { return failures[ES_VALUE_NONE].status; }

void EsClearError(void) { forget_failures(NULL); }

/* An environment that brings its own libpython, as conda's do, must run on that one. */
static void load_own_libpython(const char *python) {
    char real[PATH_MAX], library[PATH_MAX + sizeof "/../lib/" ES_PYTHON_LIBRARY];
    if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") || !realpath(python, real)) return;
    snprintf(library, sizeof library, "%s/../lib/" ES_PYTHON_LIBRARY, dirname(real));
    dlopen(library, RTLD_NOW | RTLD_GLOBAL); /* without one, the bridge's own search serves */
}

static void start(void) {
    char python[PATH_MAX], unfound[PATH_MAX] = "";
    if (chosen_python(python)) load_own_libpython(python);
    /* By the loader's search, so that the SDK can be moved. A program that has the static library
     * and no search path knows only where the SDK was built. */
    void *bridge = dlopen(ES_BRIDGE_NAME, RTLD_NOW | RTLD_GLOBAL);
    if (!bridge) {
        snprintf(unfound, sizeof unfound, "%s", dlerror());
        bridge = dlopen(ES_BUILT_LIBDIR "/" ES_BRIDGE_NAME, RTLD_NOW | RTLD_GLOBAL);
    }
    EsStart *start_python = bridge ? (EsStart *)dlsym(bridge, "graphwright_start") : NULL;
    const char *reason = start_python ? start_python() : bridge ? dlerror() : unfound;
    if (start_python && !reason) {
        dispatch = (EsDispatch *)dlsym(bridge, "graphwright_dispatch");
        return;
    }
    snprintf(start_failure, sizeof start_failure,
             "Graphwright could not start the Python environment of %s: %s\n"
             "  hint: LD_LIBRARY_PATH names a moved SDK's lib folder, and GRAPHWRIGHT_PYTHON an "
             "environment with " ES_NEEDS ". For other versions, run `graphwright sdk` again.",
             python, reason);
}

int es_request(const char *method, EsValueKind gives, const EsValue *arguments, int count,
               EsValue *result) {
    *result = EsNoValue();
    pthread_once(&start_once, start);
    if (!dispatch) return es_fail(ES_ERROR_STARTUP, gives, start_failure);
    int status = dispatch(method, arguments, count, result);
    if (status == ES_OK) return ES_OK;

    Failure failure = {status, result->pointer ? (char *)result->pointer : "The bridge failed."};
    if (result->integer != ES_VALUE_NONE && failures[result->integer].message) {
        failure = failures[result->integer];
    }
    *result = EsNoValue();
    return es_fail(failure.status, gives, failure.message);
}
