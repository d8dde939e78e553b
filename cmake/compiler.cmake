if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
  message(WARNING "Only GCC compiles gridsift's plain loops for each kind of CPU. Add "
                  "-march=x86-64-v3 to CFLAGS for AVX2, or they will be slower.")
elseif(CMAKE_C_COMPILER_VERSION VERSION_LESS 9)
  message(FATAL_ERROR "GCC ${CMAKE_C_COMPILER_VERSION} lacks intrinsics that gridsift needs. Set CC "
                      "to GCC 11 or later, and delete the build folder.")
endif()
# Intel's compiler takes liberties with floats unless it is told not to.
if(CMAKE_C_COMPILER_ID STREQUAL "IntelLLVM")
  string(PREPEND CMAKE_C_FLAGS "-fp-model=precise ")
endif()
if(NOT CMAKE_CROSSCOMPILING AND NOT GRIDSIFT_SIMGRID)
  set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
  try_run(inexact compiled ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_LIST_DIR}/exact_floats.c)
  if(compiled AND NOT inexact EQUAL 0)
    message(FATAL_ERROR "With these options gridsift would compute wrongly: a missing reading is a "
                        "NaN, and sums depend on their order. Take -ffast-math, -Ofast, "
                        "-ffp-model=fast and their parts out of CFLAGS and LDFLAGS, and delete the "
                        "build folder.")
  endif()
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE $<$<NOT:$<BOOL:${GRIDSIFT_AVX512}>>:GS_NO_AVX512>)
# A fused multiply-add in a loop's body but not in its tail would tie a row's result to its place.
# The other two flags let loops with sqrt and comparisons vectorise, and change no result.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
# Nothing replaces a function of the shared library, so its code may be inlined as a program's is.
add_compile_options(-fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers)
if(GRIDSIFT_WERROR)
  add_compile_options(-Werror)
endif()
if(GRIDSIFT_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
