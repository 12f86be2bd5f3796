ccgs_module(embedded PURE USES ccgs_util)

file(GLOB_RECURSE data CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     catalogue/* pages/* profiles/* runtime/* studio-kit/* tables/* test-page/*)
ccgs_embed(ccgs_embedded embedded "${CMAKE_CURRENT_SOURCE_DIR}" ${data})
