find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
# XXH3 gave other hashes before 0.8, and files hold them.
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8)

if(GRIDSIFT_SIMGRID)
  # smpicc supplies MPI itself.
  add_library(MPI::MPI_C INTERFACE IMPORTED)
  return()
endif()

pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(BZip2 REQUIRED)
pkg_check_modules(UNPACKERS REQUIRED IMPORTED_TARGET libzstd>=1.4 liblzma libzip>=1.0)
set(text_libraries ZLIB::ZLIB BZip2::BZip2 PkgConfig::UNPACKERS Iconv::Iconv)
find_package(MPI REQUIRED COMPONENTS C)
# Only some builds of Open MPI 4 can run under `srun --mpi=pmi2`.
cmake_path(REPLACE_FILENAME MPIEXEC_EXECUTABLE ompi_info OUTPUT_VARIABLE ompi_info)
execute_process(COMMAND ${ompi_info} --parsable OUTPUT_VARIABLE components ERROR_QUIET)
if(components MATCHES "mca:pmix:(s2|cray):")
  add_compile_definitions(GS_OPEN_MPI_HAS_PMI2)
endif()

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(HDF5_VERSION AND HDF5_VERSION VERSION_LESS 1.10.7)
  message(FATAL_ERROR "gridsift needs HDF5 1.10.7 or later, and found ${HDF5_VERSION}. Set HDF5_ROOT.")
endif()

# ScaLAPACK's own CMake package is broken on Debian. Without NAMES_PER_DIR, a conda build would
# take Debian's library.
find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack NAMES_PER_DIR REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/stack_checks.cmake)
require_parallel_hdf5("${HDF5_INCLUDE_DIRS}")
require_same_mpi("${SCALAPACK_LIBRARY}" "${MPI_C_LIBRARIES}")
