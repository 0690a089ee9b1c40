"""The numbers that C and Python agree on. The headers are written from these."""

from __future__ import annotations

from enum import IntEnum, auto

MOST_DIMS = 64  # as in NumPy
MOST_OUTPUTS = 65536


class Status(IntEnum):
    OK = 0
    ERROR_ARGUMENT = auto()
    ERROR_GRAPH = auto()
    ERROR_SCHEMA = auto()
    ERROR_DTYPE = auto()
    ERROR_SHAPE = auto()
    ERROR_STATE = auto()
    ERROR_FILE = auto()
    ERROR_STARTUP = auto()
    ERROR_OTHER = auto()


class Kind(IntEnum):
    """What an `EsValue` holds."""

    NONE = 0
    BOOL = auto()
    INT = auto()
    FLOAT = auto()
    STRING = auto()
    INTS = auto()
    FLOATS = auto()
    STRINGS = auto()
    LIST = auto()
    TENSOR = auto()
    TYPE_PROTO = auto()
    SPARSE_TENSOR = auto()
    HOLDER = auto()
    HOLDERS = auto()
    DIM = auto()
    BUILDER = auto()
    # Only the library's own functions pass the kinds from here on.
    GRAPH = 64
    RESULT = auto()
    REQUIRED_STRING = auto()
    PATH = auto()
    BYTES = auto()
    SHAPE = auto()
    SYMBOLIC_SHAPE = auto()
    NAMED_TENSORS = auto()
    NAMED_VALUES = auto()
    OPERANDS = auto()
    DATA_TYPE = auto()
    FORMAT = auto()


# For cffi, which checks it against the headers when the SDK is compiled.
DECLARATIONS = """
typedef enum { ... } EsValueKind;
typedef enum { ... } C_DataType;
typedef struct {
    const char *name; C_DataType data_type; const int64_t *shape; int64_t dim_num; const void *data;
} EsTensor;
typedef struct {
    EsValueKind kind; const char *name; int64_t integer; double real; const void *pointer;
} EsValue;
int is_mapped(const void *start, size_t size);
"""
ENTRY_POINT = "int graphwright_dispatch(const char *, const EsValue *, int, EsValue *);"
