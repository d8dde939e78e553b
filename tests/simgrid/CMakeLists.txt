# One driver, built for SimGrid by the simgrid preset and for real MPI beside the other tests.
add_executable(fit_synthetic fit_synthetic.c link_load.c ../support/synthetic.c)
target_link_libraries(fit_synthetic PRIVATE
                      -Wl,--whole-archive gridsift_learners -Wl,--no-whole-archive gridsift_core)
target_compile_definitions(fit_synthetic PRIVATE $<$<BOOL:${GRIDSIFT_SIMGRID}>:GS_SIMULATED>)
