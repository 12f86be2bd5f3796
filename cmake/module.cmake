# Designated initialisers leave fields at their defaults on purpose, and GCC 12's -Wrestrict misfires on std::string.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(CCGS_WERROR)
  add_compile_options(-Werror)
endif()

# A target compiles as one file, because the library headers cost more than the code that uses them. So a file-local name
# must be unique in its folder.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Makes `folder` the library ccgs_NAME. Its headers are reached through an include root of its own, so
# `#include "NAME/x.h"` compiles only in a target that USES it. A PURE one may use no folder that is not. WITH names
# the subfolders that belong to it.
function(ccgs_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 module "PURE" "" "WITH;USES;LIBRARIES")
  get_filename_component(name "${folder}" NAME)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${path}" "${root}/${name}" SYMBOLIC)
  list(TRANSFORM module_WITH REPLACE "(.+)" "${path}/\\1/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS "${path}/*.cpp" "${path}/*.h" ${module_WITH})
  add_library(ccgs_${name} STATIC ${sources})
  set_target_properties(ccgs_${name} PROPERTIES LINKER_LANGUAGE CXX CCGS_PURE ${module_PURE})
  foreach(used IN LISTS module_USES)
    get_target_property(is_pure ${used} CCGS_PURE)
    if(module_PURE AND used MATCHES "^ccgs_" AND NOT is_pure)
      message(FATAL_ERROR "${folder} is pure, so it cannot use ${used}")
    endif()
  endforeach()
  target_include_directories(ccgs_${name} PUBLIC "${root}")
  target_link_libraries(ccgs_${name} PUBLIC ${module_USES} PRIVATE ${module_LIBRARIES})
endfunction()

# Links the installed `folder` that holds `header` into an include root, since a cross-compiler must not see the system's
# other headers. Sets `variable` to that root.
function(ccgs_borrow_headers variable header folder)
  find_path(${folder}_headers ${header} PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(root "${PROJECT_BINARY_DIR}/borrowed")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${${folder}_headers}/${folder}" "${root}/${folder}" SYMBOLIC)
  set(${variable} "${root}" PARENT_SCOPE)
endfunction()

# Adds to `target` the function ccgs::NAME::entries(), with the files in `folder` that follow.
function(ccgs_embed target name folder)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}_data.cpp")
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE inputs)
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${ARGN}" "-DNAME=${name}" "-DOUTPUT=${generated}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    WORKING_DIRECTORY "${folder}"
    DEPENDS ${inputs} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    COMMENT "Embedding the files of ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE "${generated}")
  set_source_files_properties("${generated}" PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
