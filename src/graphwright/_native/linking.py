"""The files from which pkg-config and CMake learn how to link the SDK."""

from __future__ import annotations

import graphwright

BASE = "eager_style_graph_builder_base"

_CMAKE = """\
# Graphwright's targets: graphwright::graphwright (shared) and graphwright::static.
if(TARGET graphwright::graphwright)
  return()
endif()
get_filename_component(_graphwright "${{CMAKE_CURRENT_LIST_DIR}}/../../.." ABSOLUTE)

add_library(graphwright::graphwright INTERFACE IMPORTED)
foreach(_name {libraries})
  add_library(graphwright::${{_name}} SHARED IMPORTED)
  set_target_properties(graphwright::${{_name}} PROPERTIES
    IMPORTED_LOCATION "${{_graphwright}}/lib/lib${{_name}}.so"
    INTERFACE_INCLUDE_DIRECTORIES "${{_graphwright}}/include")
  if(NOT _name STREQUAL "{base}")
    target_link_libraries(graphwright::${{_name}} INTERFACE graphwright::{base})
  endif()
  target_link_libraries(graphwright::graphwright INTERFACE graphwright::${{_name}})
endforeach()

add_library(graphwright::static STATIC IMPORTED)
set_target_properties(graphwright::static PROPERTIES
  IMPORTED_LOCATION "${{_graphwright}}/lib/lib{base}_static.a"
  INTERFACE_INCLUDE_DIRECTORIES "${{_graphwright}}/include"
  INTERFACE_LINK_LIBRARIES "${{CMAKE_DL_LIBS}};-pthread"
  INTERFACE_LINK_OPTIONS "LINKER:-rpath,${{_graphwright}}/lib")

if(CMAKE_CXX_COMPILER_LOADED)
  set_target_properties(graphwright::graphwright graphwright::static PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()
unset(_graphwright)
"""
_CMAKE_VERSION = """\
set(PACKAGE_VERSION "{version}")
if(NOT PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
"""


def cmake_files(families: list[str]) -> dict[str, str]:
    libraries = " ".join([*(f"es_{family}" for family in families), BASE])
    stem = "lib/cmake/graphwright/graphwright-config"
    return {
        f"{stem}.cmake": _CMAKE.format(libraries=libraries, base=BASE),
        f"{stem}-version.cmake": _CMAKE_VERSION.format(version=graphwright.__version__),
    }


def pkg_config_files(families: list[str]) -> dict[str, str]:
    operators = " ".join(f"-les_{family}" for family in families)
    flags = {
        "graphwright": f"{operators} -l{BASE} -pthread",
        "graphwright-static": f"-l{BASE}_static -ldl -pthread",
    }
    return {
        f"lib/pkgconfig/{name}.pc": (
            "prefix=${pcfiledir}/../..\nlibdir=${prefix}/lib\nincludedir=${prefix}/include\n\n"
            f"Name: {name}\nDescription: Build ONNX graphs from C and C++\n"
            f"Version: {graphwright.__version__}\n"
            f"Cflags: -I${{includedir}}\nLibs: -L${{libdir}} -Wl,-rpath,${{libdir}} {libraries}\n"
        )
        for name, libraries in flags.items()
    }
