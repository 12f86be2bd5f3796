# Builds ccgs-hook, and puts it into the library ccgs_shipped. With CCGS_ZIG that is for five platforms; otherwise the
# usual compiler makes this machine's alone.
set(CCGS_ZIG "" CACHE FILEPATH "The zig that builds the runner for every platform")

set(folder "${PROJECT_BINARY_DIR}/runners")
set(packager "${PROJECT_SOURCE_DIR}/packager")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${packager}"
     "${packager}/calls/*.cpp" "${packager}/runner/*.cpp" "${packager}/runner/program/*.cpp")
list(APPEND sources
     util/checked_field.cpp util/diagnostic.cpp util/file_tree.cpp util/glob.cpp util/json.cpp util/rel_path.cpp
     util/text.cpp util/unicode.cpp edit/block_edit.cpp edit/line_edit.cpp edit/marker_block.cpp bundle/hook_call.cpp
     bundle/manifest.cpp os/folders.cpp os/git.cpp os/surroundings.cpp)
set(posix_sources os/disk.cpp os/environment.cpp os/interrupt.cpp os/process.cpp)
set(windows_sources os/windows/disk.cpp os/windows/environment.cpp os/windows/process.cpp)
foreach(side posix windows)
  set(lines ${sources} ${${side}_sources})
  list(TRANSFORM lines REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT "${folder}/${side}.cpp" CONTENT "${text}")
endforeach()

# A cross-compiler must not see the system's other headers.
find_path(fmt_headers fmt/core.h REQUIRED)
find_path(json_headers nlohmann/json.hpp REQUIRED)
file(MAKE_DIRECTORY "${folder}/include")
file(CREATE_LINK "${fmt_headers}/fmt" "${folder}/include/fmt" SYMBOLIC)
file(CREATE_LINK "${json_headers}/nlohmann" "${folder}/include/nlohmann" SYMBOLIC)

# No path of this machine may reach the program, so that any checkout gives the same bytes. The definitions keep
# locales and streams out of it.
set(flags -std=c++20 -Os -s -w -DNDEBUG -DFMT_HEADER_ONLY "-DFMT_STATIC_THOUSANDS_SEPARATOR=','" -DJSON_NO_IO -DCCGS_RUNNER
          -ffunction-sections -fdata-sections -Wl,--gc-sections
          "-I${packager}" -isystem "${folder}/include" "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=."
          "-ffile-prefix-map=${folder}=.")

set(runners "")
function(ccgs_build_runner platform side)
  set(name "ccgs-hook-${platform}")
  set(inputs ${sources} ${${side}_sources})
  list(TRANSFORM inputs PREPEND "${packager}/")
  file(GLOB headers "${packager}/calls/*.h" "${packager}/runner/*.h" "${packager}/os/*.h" "${packager}/util/*.h"
       "${packager}/bundle/*.h" "${packager}/edit/*.h")
  add_custom_command(OUTPUT "${folder}/${name}" COMMAND ${ARGN} ${flags} ${side}.cpp -o ${name}
                     WORKING_DIRECTORY "${folder}" DEPENDS "${folder}/${side}.cpp" ${inputs} ${headers}
                     COMMENT "Building ${name}" VERBATIM)
  set(runners ${runners} ${name} PARENT_SCOPE)
endfunction()

if(CCGS_ZIG)
  set(zig "${CCGS_ZIG}" c++ -target)
  list(APPEND flags -Oz -fvisibility=hidden)
  ccgs_build_runner(linux-x64 posix ${zig} x86_64-linux-musl)
  ccgs_build_runner(linux-arm64 posix ${zig} aarch64-linux-musl)
  ccgs_build_runner(darwin-arm64 posix ${zig} aarch64-macos.12.0)
  ccgs_build_runner(darwin-x64 posix ${zig} x86_64-macos.12.0)
  ccgs_build_runner(win32-x64.exe windows ${zig} x86_64-windows-gnu "${packager}/runner/program/windows.rc")
elseif(NOT CCGS_SANITIZE)  # the unit tests and the fuzzers run no pack
  string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
  string(REGEX REPLACE "^(aarch64|arm64)$" "arm64" processor "${CMAKE_SYSTEM_PROCESSOR}")
  string(REPLACE "x86_64" "x64" processor "${processor}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND flags -fwhole-program)
  else()
    list(APPEND flags -Oz)
  endif()
  ccgs_build_runner(${system}-${processor} posix "${CMAKE_CXX_COMPILER}" -static -Wl,--build-id=none)
endif()

list(TRANSFORM runners PREPEND "${folder}/" OUTPUT_VARIABLE programs)
add_custom_target(runners DEPENDS ${programs})

ccgs_module(plugin-template/shipped PURE USES ccgs_bundle)
ccgs_embed(ccgs_shipped shipped "${folder}" ${runners})
add_dependencies(ccgs_shipped runners)

# Never built: it gives clang-tidy the compile command for what only ccgs-hook holds.
file(GLOB program CONFIGURE_DEPENDS "${packager}/runner/program/*.cpp")
add_library(ccgs_hook_program OBJECT EXCLUDE_FROM_ALL ${program})
target_link_libraries(ccgs_hook_program PRIVATE ccgs_runner)

# Never built either: with this command clang-tidy reads the Windows side, against the headers of MinGW.
list(TRANSFORM windows_sources PREPEND "${packager}/" OUTPUT_VARIABLE windows_side)
add_library(ccgs_os_windows OBJECT EXCLUDE_FROM_ALL ${windows_side})
target_include_directories(ccgs_os_windows PRIVATE "${packager}")
target_include_directories(ccgs_os_windows SYSTEM PRIVATE "${folder}/include")
target_compile_options(ccgs_os_windows PRIVATE --target=x86_64-w64-mingw32)
