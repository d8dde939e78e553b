# Every file named test_* is a test. One that exits with 77 is reported as skipped.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(GRIDSIFT_TEST_PYTHON python3 CACHE STRING "A Python with pytest, NumPy, h5py and scikit-learn")

find_program(GRIDSIFT_PACKAGE_PYTHON python3 PATHS ${PROJECT_SOURCE_DIR}/.python/bin NO_DEFAULT_PATH
             DOC "For tests/python: a Python with the packages that packaging/stack.sh lists")

set(test_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1 OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_odls_base_sigkill_timeout=0
    UCX_MEM_EVENTS=no
    OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1 GRIDSIFT_RANKS=1
    GRIDSIFT=$<TARGET_FILE:gridsift> GRIDSIFT_MPIRUN=${MPIEXEC_EXECUTABLE}
    GRIDSIFT_PROBED=$<TARGET_FILE:gridsift_probed> GRIDSIFT_BUILD=${PROJECT_BINARY_DIR}
    CC=${CMAKE_C_COMPILER} GRIDSIFT_SANITIZED=$<BOOL:${GRIDSIFT_SANITIZE}>)

# Together these take under a minute on two cores.
set(quick_tests "^(unit|ranks|layout)/|^library/host|"
    "^cli/(bad_input|export|input|inspection|nilm|options|released_files|train_and_score)$")
list(JOIN quick_tests "" quick_tests)

function(add_timed_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${test_environment}")
  if(name MATCHES "${quick_tests}")
    set_tests_properties(${name} PROPERTIES LABELS quick)
  endif()
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_compile_definitions(test_support PUBLIC GS_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC gridsift_cluster PkgConfig::CMOCKA)

# unit/ runs in one plain process. Open MPI leaks by itself, so only these look for leaks by default.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name ${source})
  add_executable(unit_${name} ${source})
  target_link_libraries(unit_${name} PRIVATE test_support)
  add_timed_test(unit/${name} unit_${name})
endforeach()
list(APPEND test_environment ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)

# ranks/ starts on 7 ranks, and tries smaller counts within them.
file(GLOB rank_tests CONFIGURE_DEPENDS ranks/test_*.c)
foreach(source IN LISTS rank_tests)
  string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name ${source})
  add_executable(ranks_${name} ${source})
  target_link_libraries(ranks_${name} PRIVATE test_support)
  add_timed_test(ranks/${name} ${MPIEXEC_EXECUTABLE} -n 7 $<TARGET_FILE:ranks_${name}>)
endforeach()

add_executable(library_host library/test_host.c)
target_link_libraries(library_host PRIVATE gridsift_shared PkgConfig::CMOCKA PkgConfig::OPENBLAS
                      HDF5::HDF5 MPI::MPI_C m)
target_include_directories(library_host PRIVATE ${PROJECT_SOURCE_DIR})
add_timed_test(library/host library_host)

# The library's test builds the example against an installed copy. This one is for the linters.
add_library(example OBJECT ../examples/from_arrays.c)
target_include_directories(example PRIVATE ../mpi/api)
target_link_libraries(example PRIVATE MPI::MPI_C)

add_executable(gridsift_probed faults/failures.c faults/hdf5_writes.c faults/host.c
               faults/repeats.c)
target_link_libraries(gridsift_probed PRIVATE gridsift_jobs)
foreach(call malloc calloc realloc rename usleep MPI_Init MPI_Abort MPI_Finalize H5Dwrite
        gs_state_read)
  target_link_options(gridsift_probed PRIVATE -Wl,--wrap=${call})
endforeach()

add_subdirectory(simgrid)

# The rest use the program as a user would.
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(source IN LISTS python_tests)
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${source})
  set(python ${GRIDSIFT_TEST_PYTHON})
  if(name MATCHES "^python/" AND GRIDSIFT_PACKAGE_PYTHON)
    set(python ${GRIDSIFT_PACKAGE_PYTHON})
  endif()
  add_timed_test(${name} ${python} -m pytest -q -rs -p no:cacheprovider
                 ${CMAKE_CURRENT_SOURCE_DIR}/${source})
endforeach()

# Their full sweeps take longer; see faults/README.md.
set_tests_properties(faults/injected_failures faults/damaged_parts PROPERTIES TIMEOUT 3600)
