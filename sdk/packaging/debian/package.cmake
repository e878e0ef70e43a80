# `cpack` in the build folder makes a .deb. dpkg-shlibdeps works out its dependencies from the binaries.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The perfhost maintainers <maintainers@users.noreply.perfhost.example>" CACHE STRING
    "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
    "perfhost reads the recordings of Linux perf, and runs analyses written in
C or Rust on them. It comes with plugins for perf script's text, flame graphs
and profile viewers, with the SDKs for writing your own, and with a library
that reads recordings in other programs.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
configure_file(${CMAKE_CURRENT_LIST_DIR}/shlibs.in shlibs @ONLY)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/follow-policy.cmake)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "linux-perf | linux-tools-generic, gcc | c-compiler, libc6-dev | libc-dev, make")
# The program loads capstone itself, and only to probe arm64 code.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  string(REGEX MATCH "^[0-9]+" capstone_major "${CAPSTONE_VERSION}")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libcapstone${capstone_major})
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cargo, libdebuginfod1")
include(CPack)
