# All that is installed besides the program and the plugins. The build tree gets the same files in the same places,
# since the program finds them relative to itself.

# Ships the files below `folder` that match the patterns, each at the same path below `destination`.
function(ship folder destination)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/${folder}/ OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${patterns})
  foreach(file IN LISTS files)
    # A link into the checkout is shipped as the file that it names.
    file(REAL_PATH ${PROJECT_SOURCE_DIR}/${folder}/${file} source)
    set(copy ${PROJECT_BINARY_DIR}/${destination}/${file})
    cmake_path(GET file PARENT_PATH parent)
    add_custom_command(OUTPUT ${copy} COMMAND ${CMAKE_COMMAND} -E copy ${source} ${copy} DEPENDS ${source} VERBATIM)
    install(FILES ${source} DESTINATION ${destination}/${parent})
    list(APPEND copies ${copy})
  endforeach()
  set(copies ${copies} PARENT_SCOPE)
endfunction()

ship(abi include perfhost/*.h perfhost/*/*.h)
ship(sdk/c/include include perfhost/*.h perfhost/*/*.h)
ship(sdk/rust share/perfhost/rust Cargo.toml Cargo.lock README.md LICENSE* src/*.rs src/*/*.rs)
ship(sdk/spark share/perfhost/spark *.py)
ship(templates share/perfhost/templates */README.md */.gitignore */tests/test.* c/*.c c/Makefile rust/Cargo.toml rust/src/*.rs)
ship(examples share/perfhost/examples *.c */*.c */*.h */*.rs cookbook/tests/*)
ship(examples share/perfhost/examples reader/rust/Cargo.lock reader/rust/*.rs reader/rust/src/*.rs)
ship(sdk/packaging lib/cmake/perfhost perfhost-config.cmake)
ship(sdk/packaging/bash share/bash-completion/completions perfhost)
add_custom_target(perfhost_files ALL DEPENDS ${copies})

# The crate lies elsewhere in an installed tree than in the checkout.
set(manifest examples/reader/rust/Cargo.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${manifest})
file(READ ${PROJECT_SOURCE_DIR}/${manifest} text)
string(REPLACE ../sdk/rust ../rust text "${text}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/share/perfhost/${manifest} CONTENT "${text}" @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/share/perfhost/${manifest} DESTINATION share/perfhost/examples/reader/rust)

include(CMakePackageConfigHelpers)
set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/perfhost/perfhost-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(FILES ${version_file} DESTINATION lib/cmake/perfhost)

configure_file(packaging/perfhost.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/perfhost.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/perfhost.pc DESTINATION lib/pkgconfig)

# zsh looks in the first under /usr/local, and on Debian in the second under /usr.
install(FILES packaging/zsh/_perfhost DESTINATION share/zsh/site-functions)
install(FILES packaging/zsh/_perfhost DESTINATION share/zsh/vendor-completions)

install(FILES ../LICENSE-APACHE ../LICENSE-MIT packaging/copyright DESTINATION share/doc/perfhost)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/perfhost OPTIONAL)
install(DIRECTORY ../docs DESTINATION share/doc/perfhost OPTIONAL)

configure_file(packaging/install-manual.cmake.in install-manual.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install-manual.cmake)

include(packaging/debian/package.cmake)
