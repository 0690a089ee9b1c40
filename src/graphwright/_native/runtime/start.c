/* Starts Python for cffi's embedding, which on its own would take whichever Python is on the PATH
 * and report a failure only on stderr. Compiled as part of the module that cffi writes. */
#include <sys/mman.h>
#include <unistd.h>

#include "chosen_python.h"
#include "ge/esb_funcs.h"

static char start_failure[1024];

/* Whether all of the range exists: a count that is far too large must not end the process. */
static int is_mapped(const void *start, size_t size) {
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return msync((char *)start - offset, size + offset, MS_ASYNC) == 0 || errno != ENOMEM;
}

/* Isolated: PYTHON* variables are ignored, and the program keeps its locale and signals. */
static PyStatus initialize(const char *python) {
    PyPreConfig early;
    PyPreConfig_InitIsolatedConfig(&early);
    early.utf8_mode = 1;
    PyStatus status = Py_PreInitialize(&early);
    if (PyStatus_Exception(status)) return status;

    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    status = PyConfig_SetBytesString(&config, &config.executable, python);
    if (!PyStatus_Exception(status)) status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (!PyStatus_Exception(status)) PyEval_SaveThread();
    return status;
}

static const char *describe_exception(void) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyObject *text = PyUnicode_FromFormat("%S", error);
    const char *utf8 = text ? PyUnicode_AsUTF8(text) : NULL;
    snprintf(start_failure, sizeof start_failure, "%s", utf8 ? utf8 : "an import failed");
    PyErr_Clear();
    Py_XDECREF(text);
    Py_XDECREF(type);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
    return start_failure;
}

const char *graphwright_start(void) {
    char python[PATH_MAX];
    int is_named = chosen_python(python), is_ours = !Py_IsInitialized();
    if (is_ours) {
        /* Python would go on with the packages of the system. */
        if (is_named && access(python, X_OK) != 0) return strerror(errno);
        PyStatus status = initialize(python);
        if (PyStatus_Exception(status)) return status.err_msg ? status.err_msg : "Python exited";
    }
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *names = Py_BuildValue("{s:i,s:i}", "is_ours", is_ours, "is_named", is_named);
    PyObject *done = names ? PyRun_String(ES_START_SCRIPT, Py_file_input, names, names) : NULL;
    const char *failure = done ? NULL : describe_exception();
    Py_XDECREF(done);
    Py_XDECREF(names);
    PyGILState_Release(gil);
    if (!failure && cffi_start_python() != 0) return "cffi could not load the bridge";
    return failure;
}
