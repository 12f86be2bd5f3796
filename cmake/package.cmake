# What `cmake --install` installs, and the .deb and the tarball that `cpack` makes of it.
include(GNUInstallDirs)

# The program describes itself, so that the page and the completions cannot drift from its commands.
function(ccgs_generate kind name destination)
  set(file "${PROJECT_BINARY_DIR}/share/${name}")
  add_custom_command(TARGET ccgs-pack POST_BUILD COMMAND ccgs-pack generate ${kind} > "${file}" BYPRODUCTS "${file}"
                     VERBATIM)
  install(FILES "${file}" DESTINATION "${destination}")
endfunction()

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
ccgs_generate(man ccgs-pack.1 "${CMAKE_INSTALL_MANDIR}/man1")
ccgs_generate(bash ccgs-pack "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
ccgs_generate(zsh _ccgs-pack "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
ccgs_generate(fish ccgs-pack.fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
install(TARGETS ccgs-pack)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "ccgs-pack-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The ccgs-pack authors" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Convert Claude Code projects and plugins for Codex")
set(CPACK_PACKAGE_DESCRIPTION "It makes a Codex plugin, a marketplace, signed archives and loose project files,
and reports whatever Codex cannot carry.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/stage_package.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# git fetches sources and merges edits, and the studio kit needs jq. Hooks need bash, which every Debian has.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git, jq")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates")
include(CPack)
