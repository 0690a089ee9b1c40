/* The Python environment to start: the one that GRAPHWRIGHT_PYTHON names, or else the SDK's own. */
#ifndef GRAPHWRIGHT_CHOSEN_PYTHON_H
#define GRAPHWRIGHT_CHOSEN_PYTHON_H

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "settings.h"

/* Writes the path of its executable, and returns whether the variable chose it. */
static inline int chosen_python(char path[PATH_MAX]) {
    const char *named = secure_getenv("GRAPHWRIGHT_PYTHON");
    int is_named = named && *named;
    struct stat entry;
    int is_folder = is_named && stat(named, &entry) == 0 && S_ISDIR(entry.st_mode);
    const char *within = is_folder ? "/bin/python3" : "";
    snprintf(path, PATH_MAX, "%s%s", is_named ? named : ES_PYTHON_PATH, within);
    return is_named;
}

#endif
