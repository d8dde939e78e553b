find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
# Fedora, RHEL and many modules ship no openblas.pc. Another BLAS's cblas.h must not be taken.
if(NOT OPENBLAS_FOUND)
  find_library(OPENBLAS_LIBRARY openblas HINTS ENV OPENBLAS_ROOT PATH_SUFFIXES lib REQUIRED)
  find_path(OPENBLAS_INCLUDE_DIR openblas_config.h HINTS ENV OPENBLAS_ROOT
            PATH_SUFFIXES include openblas include/openblas REQUIRED)
  add_library(PkgConfig::OPENBLAS INTERFACE IMPORTED)
  target_link_libraries(PkgConfig::OPENBLAS INTERFACE ${OPENBLAS_LIBRARY})
  target_include_directories(PkgConfig::OPENBLAS INTERFACE ${OPENBLAS_INCLUDE_DIR})
endif()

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
# The header of GNU's libiconv, as in conda and Spack, hides the C library's and renames its calls.
find_file(iconv_header iconv.h REQUIRED NO_CACHE)
file(STRINGS ${iconv_header} separate_iconv REGEX "define _LIBICONV_VERSION")
if(separate_iconv)
  set(Iconv_IS_BUILT_IN OFF)
endif()
find_package(Iconv REQUIRED)
find_package(BZip2 REQUIRED)
pkg_check_modules(UNPACKERS REQUIRED IMPORTED_TARGET libzstd>=1.4 liblzma libzip>=1.0)
set(text_libraries ZLIB::ZLIB BZip2::BZip2 PkgConfig::UNPACKERS Iconv::Iconv)

# Both are optional. DuckDB is loaded at run time, so it can also be installed later.
find_library(GRIDSIFT_DUCKDB duckdb HINTS ${PROJECT_SOURCE_DIR}/.duckdb/lib
             DOC "DuckDB's library, for Parquet")
set(table_definitions GS_DUCKDB_LIBRARY="$<$<BOOL:${GRIDSIFT_DUCKDB}>:${GRIDSIFT_DUCKDB}>")
list(APPEND text_libraries ${CMAKE_DL_LIBS})
pkg_check_modules(XLSXWRITER IMPORTED_TARGET xlsxwriter)
if(XLSXWRITER_FOUND)
  list(APPEND text_libraries PkgConfig::XLSXWRITER)
  list(APPEND table_definitions GS_HAVE_XLSXWRITER)
endif()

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
set(debian_scalapack scalapack-openmpi)
if(MPI_C_LIBRARIES MATCHES "libmpich")
  set(debian_scalapack scalapack-mpich)
endif()
find_library(SCALAPACK_LIBRARY NAMES ${debian_scalapack} scalapack NAMES_PER_DIR REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/stack_checks.cmake)
require_parallel_hdf5("${HDF5_INCLUDE_DIRS}")
require_same_mpi("${SCALAPACK_LIBRARY}" "${MPI_C_LIBRARIES}")
