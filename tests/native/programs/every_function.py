"""Calls every function of the C headers with zeros, then with numbers that are no handles.

As a script, since it must survive them; and in a process whose Python is already running.
"""

import re
import sys
from pathlib import Path

from cffi import FFI

sdk = Path(sys.argv[1])
text = "".join(p.read_text() for p in [sdk / "include/ge/esb_funcs.h", *sdk.glob("include/*_c.h")])
text = re.sub(r'/\*.*?\*/|^#[^\n]*|^extern "C" {|^}$', "", text, flags=re.S | re.M)
ffi = FFI()
ffi.cdef("""
    typedef int C_DataType, C_Format;
    typedef struct { int kind; char *name; int64_t integer; double real; void *pointer; } EsValue;
    typedef struct EsTensor EsTensor; typedef struct EsGraph EsGraph;
    typedef struct EsCGraphBuilder EsCGraphBuilder; typedef struct EsRunResult EsRunResult;
    typedef struct EsCTensorHolder EsCTensorHolder;
""")
ffi.cdef(text)
libraries = [ffi.dlopen(str(path)) for path in sdk.glob("lib/libes_*.so")]
base = libraries[0]
HANDLES = {"EsCGraphBuilder *", "EsCTensorHolder *", "EsGraph *", "EsRunResult *"}
NEVER_FAIL = re.compile(r"Es(Last|Clear|Destroy|CreateGraphBuilder$|OptionalHolder)")


def argument(c_type, number):
    if c_type.kind == "struct":
        return ffi.new(ffi.getctype(c_type, "*"))[0]
    if c_type.kind == "pointer":
        return ffi.cast(c_type, number if c_type.cname in HANDLES else 0)
    return 0


names = set(re.findall(r"\b(Es\w+)\(", text))
for name in sorted(names):
    function = next(getattr(lib, name) for lib in libraries if hasattr(lib, name))
    for number in (0, 8, 2**62 + 12345, 2**64 - 2):
        base.EsClearError()
        function(*(argument(c_type, number) for c_type in ffi.typeof(function).args))
        message = ffi.string(base.EsLastError()).decode()
        if not NEVER_FAIL.match(name):
            assert re.match("(Value|Type|Runtime|Schema)Error: ", message), (name, message)
print(*sorted(names))
