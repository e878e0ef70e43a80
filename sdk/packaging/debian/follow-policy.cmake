# cpack runs this on the staged files: Debian wants a changelog and the man page compressed, without time stamps.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
configure_file("${share}/doc/perfhost/CHANGELOG.md" "${share}/doc/perfhost/changelog" COPYONLY NO_SOURCE_PERMISSIONS)
configure_file("${CMAKE_CURRENT_LIST_DIR}/lintian-overrides" "${share}/lintian/overrides/perfhost" COPYONLY
               NO_SOURCE_PERMISSIONS)
execute_process(COMMAND gzip -9n "${share}/doc/perfhost/changelog" "${share}/man/man1/perfhost.1"
                COMMAND_ERROR_IS_FATAL ANY)
