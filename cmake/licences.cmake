# Writes `licences_file`, with the licence of everything that a self-contained program holds.
set(licences_file "${PROJECT_BINARY_DIR}/share/THIRD-PARTY-LICENSES.txt")
file(WRITE "${licences_file}" "ccgs-pack holds these libraries. Each is under the licence that follows its name.\n")

function(ccgs_add_licence title file)
  file(READ "${file}" text)
  string(REPEAT "=" 80 rule)
  file(APPEND "${licences_file}" "\n${rule}\n${title}\n${rule}\n\n${text}")
endfunction()

foreach(file cpp-httplib/LICENSE libarchive/COPYING libdeflate/COPYING libyaml/License libzstd/LICENSE md4c/LICENSE.md
             openssl/LICENSE.txt utf8proc/LICENSE.md zlib/LICENSE)
  get_filename_component(package ${file} DIRECTORY)
  file(STRINGS "${CCGS_SOURCES}/${package}.version" version)
  string(STRIP "${version}" version)
  ccgs_add_licence("${package} ${version}" "${CCGS_SOURCES}/${file}")
endforeach()

foreach(package libcli11-dev libfmt-dev libkainjow-mustache-dev libtomlplusplus-dev nlohmann-json3-dev)
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package} \${source:Version}" ${package}
                  OUTPUT_VARIABLE title COMMAND_ERROR_IS_FATAL ANY)
  ccgs_add_licence("${title}" "/usr/share/doc/${package}/copyright")
endforeach()

# Every program holds the runners of all platforms, and so each of these.
ccgs_add_licence("libc++, libc++abi and libunwind" "${zig_library}/libcxx/LICENSE.TXT")
ccgs_add_licence(musl "${zig_library}/libc/musl/COPYRIGHT")
ccgs_add_licence(mingw-w64 "${zig_library}/libc/mingw/COPYING")
# zig's own code has the same terms as ours, and its package has no copy of them.
file(READ "${PROJECT_SOURCE_DIR}/LICENSE" terms)
string(REGEX REPLACE "Copyright \\(c\\)[^\n]*" "Copyright (c) Zig contributors" terms "${terms}")
file(WRITE "${PROJECT_BINARY_DIR}/zig-licence" "${terms}")
ccgs_add_licence("zig's compiler runtime" "${PROJECT_BINARY_DIR}/zig-licence")
