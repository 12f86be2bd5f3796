# One set of objects serves the unit tests and the fuzzers. They run briefly, so compile time counts most.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "CCGS_SANITIZE needs clang, for libFuzzer")
endif()
# libstdc++ 12 calls a function that it has deprecated itself.
add_compile_options(-O0 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                    -Wno-deprecated-declarations)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)
