# libperfhost is the program's own reader, and so needs no second compilation.
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_library(perfhost-reader SHARED $<TARGET_OBJECTS:perfhost_reader>)
target_link_libraries(perfhost-reader PRIVATE perfhost_reader)
# It is never unloaded, as a signal handler or a thread's destructor may point into it.
target_link_options(perfhost-reader PRIVATE LINKER:--version-script=${exports},-Bsymbolic-functions,--as-needed,-z,nodelete)
if(NOT PERFHOST_SANITIZE AND NOT PERFHOST_FUZZ)
  target_link_options(perfhost-reader PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(perfhost-reader PROPERTIES OUTPUT_NAME perfhost LINK_DEPENDS ${exports}
                                                 VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                                 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
configure_file(${CMAKE_CURRENT_LIST_DIR}/perfhost-reader.pc.in
               ${PROJECT_BINARY_DIR}/lib/pkgconfig/perfhost-reader.pc @ONLY)

install(TARGETS perfhost-reader LIBRARY DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/perfhost-reader.pc DESTINATION lib/pkgconfig)
