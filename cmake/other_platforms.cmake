# Checks the code that this machine's program does not hold. runners.cmake includes it.

# The target `other-platforms` compiles all of `os` and the runner for each platform. It links nothing, which would take
# minutes for each.
if(CCGS_ZIG)
  ccgs_borrow_headers(borrowed httplib.h httplib.h)
  set(objects "")
  foreach(platform IN LISTS ccgs_platforms)
    string(REGEX REPLACE "-.*" "" system ${platform})
    list(TRANSFORM os_sides_${system} REPLACE "(.+)" "${packager}/os/\\1/*.cpp" OUTPUT_VARIABLE sides)
    file(GLOB inputs CONFIGURE_DEPENDS RELATIVE "${packager}" "${packager}/os/*.cpp" ${sides})
    list(PREPEND inputs ${sources})
    list(REMOVE_DUPLICATES inputs)
    ccgs_compile_together(${platform}.o "${inputs}" "${CCGS_ZIG}" c++ -target ${zig_target_${platform}} ${common_flags}
                          -c -O0 -g0 -fno-sanitize=undefined -Wall -Wextra -Wno-missing-field-initializers -Werror)
    list(APPEND objects "${folder}/${platform}.o")
  endforeach()
  add_custom_target(other-platforms DEPENDS ${objects})
endif()

# These are never built. They give clang-tidy a compile command for ccgs-hook's own files, and for the Windows and macOS
# sides against zig's headers.
file(GLOB program CONFIGURE_DEPENDS "${packager}/runner/program/*.cpp")
add_library(ccgs_hook_program OBJECT EXCLUDE_FROM_ALL ${program})
target_link_libraries(ccgs_hook_program PRIVATE ccgs_runner)

function(ccgs_lint_side side triple headers)
  ccgs_borrow_headers(borrowed gtest/gtest.h gtest)
  ccgs_borrow_headers(borrowed gmock/gmock.h gmock)
  file(GLOB files CONFIGURE_DEPENDS "${packager}/os/${side}/*.cpp" "${PROJECT_SOURCE_DIR}/tests/unit/${side}/*.cpp")
  add_library(ccgs_os_${side} OBJECT EXCLUDE_FROM_ALL ${files})
  target_include_directories(ccgs_os_${side} PRIVATE "${packager}" "${PROJECT_SOURCE_DIR}/tests/unit")
  target_include_directories(ccgs_os_${side} SYSTEM PRIVATE "${borrowed}" "${zig_library}/libcxx/include"
                             "${zig_library}/libcxxabi/include")
  target_compile_options(ccgs_os_${side} PRIVATE --target=${triple} -nostdlibinc
                         "-idirafter${zig_library}/libc/include/${headers}")
  # zig passes these itself, in place of the library's configuration file.
  set(settings ABI_VERSION=1 ABI_NAMESPACE=__1 HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE HAS_FILESYSTEM=1
               HAS_LOCALIZATION=1 HAS_MONOTONIC_CLOCK=1 HAS_RANDOM_DEVICE=1 HAS_THREADS=1 HAS_WIDE_CHARACTERS=1
               PSTL_BACKEND_SERIAL)
  list(TRANSFORM settings PREPEND _LIBCPP_)
  target_compile_definitions(ccgs_os_${side} PRIVATE ${settings})
endfunction()

if(CCGS_ZIG)
  ccgs_lint_side(windows x86_64-w64-mingw32 any-windows-any)
  ccgs_lint_side(darwin arm64-apple-macos12 any-macos-any)
endif()
