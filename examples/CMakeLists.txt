# Builds the example against an installed gridsift:
#     cmake -S examples -B build-example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-example
cmake_minimum_required(VERSION 3.22)
project(gridsift_example LANGUAGES C)

find_package(gridsift REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(from_arrays from_arrays.c)
target_link_libraries(from_arrays PRIVATE gridsift::gridsift MPI::MPI_C)
