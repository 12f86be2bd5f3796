ccgs_module(embedded PURE USES ccgs_util)

file(GLOB_RECURSE data CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     catalogue/* pages/* profiles/* runtime/* studio-kit/* tables/*)
set(generated "${CMAKE_CURRENT_BINARY_DIR}/embedded_data.cpp")
add_custom_command(
  OUTPUT "${generated}"
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${data}" "-DOUTPUT=${generated}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS ${data} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  COMMENT "Embedding plugin-template"
  VERBATIM)
target_sources(ccgs_embedded PRIVATE "${generated}")
set_source_files_properties("${generated}" PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
