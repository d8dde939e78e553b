# Stacks that would link, and then crash or hang at run time.

# HDF5_IS_PARALLEL is false for some parallel builds, so ask the header.
function(require_parallel_hdf5 include_dirs)
  find_file(config_header H5pubconf.h PATHS ${include_dirs} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(STRINGS "${config_header}" parallel REGEX "^#define H5_HAVE_PARALLEL ")
  if(NOT parallel)
    message(FATAL_ERROR "The HDF5 in ${include_dirs} is serial. gridsift needs parallel HDF5: "
                        "install libhdf5-openmpi-dev, or set HDF5_ROOT.")
  endif()
endfunction()

function(mpi_sonames library field result)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${library}" OUTPUT_VARIABLE headers ERROR_QUIET)
  string(REGEX MATCHALL "${field} +libmpi(ch)?\\.so[.0-9]*" names "${headers}")
  list(TRANSFORM names REPLACE "${field} +" "")
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

function(require_same_mpi scalapack mpi_libraries)
  mpi_sonames("${scalapack}" NEEDED needed)
  foreach(library IN LISTS mpi_libraries)
    mpi_sonames("${library}" SONAME provided)
    if(needed AND provided AND NOT provided IN_LIST needed)
      message(FATAL_ERROR "${scalapack} was built for another MPI: it needs ${needed}, and this "
                          "build uses ${provided}. Set SCALAPACK_LIBRARY to one that matches.")
    endif()
  endforeach()
endfunction()
