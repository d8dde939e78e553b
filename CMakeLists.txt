cmake_minimum_required(VERSION 3.22)
project(gridsift VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Finds electricity theft in smart-meter data, on any number of MPI ranks")

option(GRIDSIFT_WERROR "Treat compiler warnings as errors" OFF)
option(GRIDSIFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GRIDSIFT_AVX512 "Use AVX-512 where the CPU has it; off, to time the AVX2 code there" ON)
option(GRIDSIFT_SIMGRID "Build the learners alone, for SimGrid's simulated MPI" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)

# Each layer sees only the layers below it.
function(add_layer name)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# What one rank computes. It knows neither MPI nor HDF5.
add_layer(gridsift_core src)
target_include_directories(gridsift_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gridsift_core PUBLIC PkgConfig::OPENBLAS PkgConfig::XXHASH m)

# The learners need MPI alone, so that they also build under SimGrid.
add_layer(gridsift_learners mpi/comm mpi/job mpi/stats mpi/train)
target_link_libraries(gridsift_learners PUBLIC gridsift_core MPI::MPI_C)

if(GRIDSIFT_SIMGRID)
  add_subdirectory(tests/simgrid)
  return()
endif()

# Files, linear algebra and the pipeline.
file(GLOB cluster_folders RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS mpi/*)
list(REMOVE_ITEM cluster_folders mpi/comm mpi/job mpi/stats mpi/train)
add_layer(gridsift_cluster ${cluster_folders})
target_link_libraries(gridsift_cluster PUBLIC gridsift_learners HDF5::HDF5 ${SCALAPACK_LIBRARY}
                      ${text_libraries} PkgConfig::JANSSON)
target_compile_definitions(gridsift_cluster PUBLIC GS_VERSION="${PROJECT_VERSION}")
set_property(SOURCE mpi/api/local_mpirun.c jobs/cli/launch.c
             PROPERTY COMPILE_DEFINITIONS GS_MPIRUN="${MPIEXEC_EXECUTABLE}")
set_source_files_properties(mpi/files/duckdb.c mpi/files/workbook_writer.c
                            PROPERTIES COMPILE_DEFINITIONS "${table_definitions}")
include(cmake/library.cmake)

# The commands. The tests link them a second time, with probes.
file(GLOB_RECURSE job_sources CONFIGURE_DEPENDS jobs/*.c)
add_library(gridsift_jobs OBJECT ${job_sources})
target_link_libraries(gridsift_jobs PUBLIC gridsift_cluster PkgConfig::POPT)

add_executable(gridsift)
target_link_libraries(gridsift PRIVATE gridsift_jobs)
include(cmake/install.cmake)
if(SKBUILD)
  include(cmake/wheel.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
