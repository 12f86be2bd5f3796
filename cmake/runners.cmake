# Builds ccgs-hook, and puts it into the library ccgs_shipped. With CCGS_ALL_RUNNERS that is for five platforms;
# otherwise the usual compiler makes this machine's alone.
set(CCGS_ZIG "" CACHE FILEPATH "The zig that compiles for other platforms")
get_filename_component(zig_library "${CCGS_ZIG}/../../lib/zig" ABSOLUTE)
option(CCGS_ALL_RUNNERS "Build the runner for every platform, with CCGS_ZIG" OFF)

set(folder "${PROJECT_BINARY_DIR}/runners")
file(MAKE_DIRECTORY "${folder}")
set(packager "${PROJECT_SOURCE_DIR}/packager")
set(windows_resources "${packager}/os/windows/resources.rc")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${packager}"
     "${packager}/calls/*.cpp" "${packager}/runner/*.cpp" "${packager}/runner/program/*.cpp"
     "${packager}/studio/*.cpp")
list(APPEND sources
     util/checked_field.cpp util/diagnostic.cpp util/file_tree.cpp util/glob.cpp util/html.cpp util/json.cpp
     util/parallel.cpp util/rel_path.cpp util/text.cpp util/unicode.cpp edit/block_edit.cpp edit/line_edit.cpp edit/marker_block.cpp bundle/hook_call.cpp
     bundle/hook_table.cpp bundle/manifest.cpp bundle/page_imports.cpp bundle/tool_limits.cpp
     os/folders.cpp os/git.cpp os/interrupt.cpp os/surroundings.cpp)

ccgs_borrow_headers(borrowed fmt/core.h fmt)
ccgs_borrow_headers(borrowed nlohmann/json.hpp nlohmann)
set(common_flags -std=c++20 -DFMT_HEADER_ONLY "-I${packager}" -isystem "${borrowed}")
# No path of this machine may reach the program, so that any checkout gives the same bytes. The definitions keep
# locales and streams out of it.
set(flags ${common_flags} -Os -s -w -DNDEBUG "-DFMT_STATIC_THOUSANDS_SEPARATOR=','" -DJSON_NO_IO -DCCGS_RUNNER
          -ffunction-sections -fdata-sections -Wl,--gc-sections "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=."
          "-ffile-prefix-map=${PROJECT_BINARY_DIR}=.")

# Compiles `inputs`, which are named from `packager`, as one file into `name`, with the command that follows.
function(ccgs_compile_together name inputs)
  list(TRANSFORM inputs REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT "${folder}/all-of-${name}.cpp" CONTENT "${text}")
  list(TRANSFORM inputs PREPEND "${packager}/")
  file(GLOB_RECURSE headers "${packager}/calls/*.h" "${packager}/runner/*.h" "${packager}/os/*.h" "${packager}/util/*.h"
       "${packager}/bundle/*.h" "${packager}/edit/*.h" "${packager}/studio/*.h")
  add_custom_command(OUTPUT "${folder}/${name}" COMMAND ${ARGN} all-of-${name}.cpp -o ${name}
                     WORKING_DIRECTORY "${folder}" DEPENDS "${folder}/all-of-${name}.cpp" ${inputs} ${headers}
                     COMMENT "Building ${name}" VERBATIM)
endfunction()

set(runners "")
function(ccgs_add_runner platform)
  set(name "ccgs-hook-${platform}")
  set(side posix)
  if(platform MATCHES "^win32")
    string(APPEND name .exe)
    set(side windows)
    list(APPEND flags "${windows_resources}")
  endif()
  if(NOT CCGS_HOST_BUILD)
    ccgs_compile_together(${name} "${sources};os/${side}/disk.cpp;os/${side}/environment.cpp;os/${side}/process.cpp"
                          ${ARGN} ${flags})
  endif()
  set(runners ${runners} ${name} PARENT_SCOPE)
endfunction()

if(CCGS_ALL_RUNNERS)
  # zig takes a plain -Oz for -Os. Its linker for macOS has no LTO, and keeps local names unless it gets -x.
  list(APPEND flags -Xclang -Oz -fvisibility=hidden)
  set(smallest_linux -flto)
  # With -flto zig also builds its C++ library that way, and on Windows no exception is then caught.
  set(smallest_win32 -Xclang -flto=full -Xclang -emit-llvm-bc)
  set(smallest_darwin -Wl,-x)
  foreach(platform IN LISTS ccgs_platforms)
    string(REGEX REPLACE "-.*" "" system ${platform})
    ccgs_add_runner(${platform} "${CCGS_ZIG}" c++ -target ${zig_target_${platform}} ${smallest_${system}})
  endforeach()
elseif(NOT CCGS_SANITIZE)  # the unit tests and the fuzzers run no pack
  string(REGEX REPLACE "^(aarch64|arm64)$" "arm64" processor "${CMAKE_SYSTEM_PROCESSOR}")
  string(REPLACE "x86_64" "x64" processor "${processor}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND flags -fwhole-program)
  else()
    list(APPEND flags -Oz)
  endif()
  ccgs_add_runner(${ccgs_system}-${processor} "${CMAKE_CXX_COMPILER}" -static -Wl,--build-id=none)
endif()

ccgs_module(plugin-template/shipped PURE USES ccgs_bundle)
if(CCGS_HOST_BUILD)
  ccgs_embed(ccgs_shipped shipped "${CCGS_HOST_BUILD}/runners" ${runners})
else()
  list(TRANSFORM runners PREPEND "${folder}/" OUTPUT_VARIABLE programs)
  add_custom_target(runners DEPENDS ${programs})
  ccgs_embed(ccgs_shipped shipped "${folder}" ${runners})
  add_dependencies(ccgs_shipped runners)
endif()

if(CCGS_TESTS)
  include(cmake/other_platforms.cmake)
endif()
