# One driver, built for SimGrid by the simgrid preset and for real MPI beside the other tests.
add_executable(fit_synthetic fit_synthetic.c link_load.c steady_clock.c ../support/synthetic.c)
target_link_libraries(fit_synthetic PRIVATE
                      -Wl,--whole-archive gridsift_learners -Wl,--no-whole-archive gridsift_core)
if(GRIDSIFT_SIMGRID)
  target_compile_definitions(fit_synthetic PRIVATE GS_SIMULATED)
  # SimGrid would otherwise keep a list of all ranks' allocations, and that would be timed.
  set_source_files_properties(steady_clock.c ${PROJECT_SOURCE_DIR}/src/base/pool.c
                              TARGET_DIRECTORY fit_synthetic gridsift_core
                              PROPERTIES COMPILE_DEFINITIONS SMPI_NO_OVERRIDE_MALLOC)
  file(STRINGS steady_clock.c calls REGEX "^TIMED")
  list(TRANSFORM calls REPLACE "TIMED\\(([^,]*).*" "-Wl,--wrap=\\1")
  target_link_options(fit_synthetic PRIVATE ${calls})
endif()
