if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
  message(WARNING "gridsift's loops get AVX2 and AVX-512 only from GCC 12 or later, so this build "
                  "will be slower. Set CC to such a compiler, and delete the build folder.")
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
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
