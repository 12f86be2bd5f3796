# A toolchain file: CCGS_ZIG compiles for CCGS_PLATFORM.
include("${CMAKE_CURRENT_LIST_DIR}/platforms.cmake")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CCGS_ZIG CCGS_PLATFORM)
# A trial link would first build the C++ library, which takes minutes.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

string(REGEX MATCH "^(.+)-(.+)$" matched "${CCGS_PLATFORM}")
set(CMAKE_SYSTEM_NAME "${cmake_system_${CMAKE_MATCH_1}}")
set(CMAKE_SYSTEM_PROCESSOR "${CMAKE_MATCH_2}")

# CMake and OpenSSL's makefile each want a tool to be one word.
function(ccgs_zig_tool variable name)
  set(script "${CMAKE_BINARY_DIR}/tools/zig-${name}")
  string(JOIN " " arguments ${name} ${ARGN})
  file(CONFIGURE OUTPUT "${script}" CONTENT "#!/bin/sh\nexec '@CCGS_ZIG@' @arguments@ \"$@\"\n" @ONLY)
  file(CHMOD "${script}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(${variable} "${script}" CACHE FILEPATH "")
endfunction()

# zig writes debug information unless it is told not to.
ccgs_zig_tool(CMAKE_C_COMPILER cc -target ${zig_target_${CCGS_PLATFORM}} -g0)
ccgs_zig_tool(CMAKE_CXX_COMPILER c++ -target ${zig_target_${CCGS_PLATFORM}} -g0)
ccgs_zig_tool(CMAKE_AR ar)
ccgs_zig_tool(CMAKE_RANLIB ranlib)
set(CMAKE_INSTALL_NAME_TOOL /bin/false CACHE FILEPATH "Nothing here is a shared library")
set(CMAKE_RC_COMPILER /bin/false CACHE FILEPATH "The link step compiles the resources")
