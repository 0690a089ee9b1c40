# cmake -S examples/cpp -B build -DCMAKE_PREFIX_PATH=SDK && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(graphwright_example CXX)

find_package(graphwright 0.1 REQUIRED)
add_compile_options(-Wall -Werror)

add_executable(sum sum.cpp)
target_link_libraries(sum PRIVATE graphwright::graphwright)

add_executable(sum_static sum.cpp)
target_link_libraries(sum_static PRIVATE graphwright::static)
