# Builds the libraries from the source packages in CCGS_SOURCES, for a program that needs none installed.
enable_language(C)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
# No path of this machine may reach the program, so that any checkout gives the same bytes.
add_compile_options(-ffunction-sections -fdata-sections -fvisibility=hidden "-ffile-prefix-map=${CCGS_SOURCES}=."
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=." "-ffile-prefix-map=${PROJECT_BINARY_DIR}=.")
add_link_options(-s -Wl,--gc-sections)

function(ccgs_header_library name alias header folder)
  ccgs_borrow_headers(root ${header} ${folder})
  add_library(${name} INTERFACE)
  add_library(${alias} ALIAS ${name})
  target_include_directories(${name} SYSTEM INTERFACE "${root}")
  target_compile_definitions(${name} INTERFACE ${ARGN})
endfunction()

ccgs_header_library(cli11 CLI11::CLI11 CLI/CLI.hpp CLI)
ccgs_header_library(fmt fmt::fmt fmt/core.h fmt FMT_HEADER_ONLY)
ccgs_header_library(json nlohmann_json::nlohmann_json nlohmann/json.hpp nlohmann)
ccgs_header_library(toml tomlplusplus::tomlplusplus toml++/toml.h toml++)
ccgs_borrow_headers(root kainjow/mustache.hpp kainjow)

add_library(httplib INTERFACE)
target_include_directories(httplib SYSTEM INTERFACE "${CCGS_SOURCES}/cpp-httplib")

# The C files of `package` that match FILES, with its headers in the folder HEADERS.
function(ccgs_c_library name package)
  cmake_parse_arguments(PARSE_ARGV 2 library "" "HEADERS" "FILES;DEFINES")
  list(TRANSFORM library_FILES PREPEND "${CCGS_SOURCES}/${package}/")
  file(GLOB sources ${library_FILES})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC "${CCGS_SOURCES}/${package}/${library_HEADERS}")
  target_compile_definitions(${name} PUBLIC ${library_DEFINES})
  target_compile_options(${name} PRIVATE -w)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()

ccgs_c_library(deflate libdeflate FILES lib/*.c lib/*/*.c)
ccgs_c_library(md4c md4c HEADERS src FILES src/md4c.c)
ccgs_c_library(utf8proc utf8proc FILES utf8proc.c DEFINES UTF8PROC_STATIC)
ccgs_c_library(yaml libyaml HEADERS include FILES src/*.c DEFINES YAML_DECLARE_STATIC)
# libyaml wants a version to report, and nothing asks it for one.
target_compile_definitions(yaml PRIVATE YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=0 YAML_VERSION_PATCH=0
                           YAML_VERSION_STRING="")
ccgs_c_library(zlib zlib FILES adler32.c crc32.c deflate.c inf*.c trees.c zutil.c)
# This zlib takes today's macOS for the classic one, and would define `fdopen` away.
target_compile_definitions(zlib PRIVATE $<$<PLATFORM_ID:Darwin>:fdopen=fdopen>)
ccgs_c_library(zstd libzstd HEADERS lib FILES lib/common/*.c lib/compress/*.c lib/decompress/*.c)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0)

set(parts acl check_magic cmdline cryptor digest entry* hmac options ppmd* random rb read read_add_passphrase
          read_open_memory read_set_options read_support_filter_gzip read_support_filter_program
          read_support_filter_zstd read_support_format_raw read_support_format_tar read_support_format_zip string* util
          virtual windows write write_add_filter_zstd write_set_format* write_set_options write_set_passphrase)
list(TRANSFORM parts REPLACE "(.+)" "libarchive/archive_\\1.c")
ccgs_c_library(archive libarchive HEADERS libarchive FILES ${parts} libarchive/filter_fork_*.c DEFINES LIBARCHIVE_STATIC)
target_compile_definitions(archive PRIVATE "PLATFORM_CONFIG_H=\"${CMAKE_CURRENT_LIST_DIR}/libarchive_config.inc\"")
target_link_libraries(archive PRIVATE zlib zstd)
add_library(LibArchive::LibArchive ALIAS archive)

# We use SHA-256, BLAKE2, Ed25519, scrypt and PKCS #8. The program reads no configuration and loads no module.
set(unused aria async autoload-config bf camellia cast chacha cmac cmp cms comp ct dgram dh dsa dso ec2m engine err
           filenames idea legacy md4 mdc2 module ocb ocsp poly1305 rc2 rc4 rmd160 seed shared siphash siv sm2 sm3 sm4
           sock srp tests ts ui-console whirlpool)
list(TRANSFORM unused PREPEND no-)
set(openssl_flags "-Os -w -ffunction-sections -fdata-sections")
if(APPLE)
  string(APPEND openssl_flags " -DOPENSSL_NO_APPLE_CRYPTO_RANDOM")  # that needs Apple's SDK
endif()
set(openssl "${PROJECT_BINARY_DIR}/openssl")
file(MAKE_DIRECTORY "${openssl}/include")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
# The library keeps its compiler's name and its date, so neither may differ between builds.
set(with_tools "${CMAKE_COMMAND}" -E env "PATH=${PROJECT_BINARY_DIR}/tools:/usr/bin:/bin" SOURCE_DATE_EPOCH=1)
add_custom_command(
  OUTPUT "${openssl}/libcrypto.a"
  COMMAND ${with_tools} perl "${CCGS_SOURCES}/openssl/Configure" ${openssl_target_${CCGS_PLATFORM}} ${unused} CC=zig-cc
          AR=zig-ar RANLIB=zig-ranlib "CFLAGS=${openssl_flags}" > configure.log
  COMMAND ${with_tools} make --silent --jobs=${cores} build_generated
  COMMAND ${with_tools} make --silent --jobs=${cores} libcrypto.a
  WORKING_DIRECTORY "${openssl}"
  DEPENDS "${CCGS_SOURCES}/openssl/Configure"
  COMMENT "Building OpenSSL"
  VERBATIM)
add_custom_target(openssl DEPENDS "${openssl}/libcrypto.a")
add_library(OpenSSL::Crypto STATIC IMPORTED)
add_dependencies(OpenSSL::Crypto openssl)
set_target_properties(OpenSSL::Crypto PROPERTIES IMPORTED_LOCATION "${openssl}/libcrypto.a")
target_include_directories(OpenSSL::Crypto INTERFACE "${openssl}/include" "${CCGS_SOURCES}/openssl/include")
