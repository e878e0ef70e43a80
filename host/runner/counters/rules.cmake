# This folder is also libperfhost-counters, for programs that count without a host.
file(GLOB counters_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(perfhost-counters SHARED ${counters_sources})
target_include_directories(perfhost-counters PRIVATE ${PROJECT_SOURCE_DIR}/host/reader ${PROJECT_SOURCE_DIR}/host/runner
                                                     ${PROJECT_SOURCE_DIR}/abi)
set_target_properties(perfhost-counters PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                                   LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
configure_file(${CMAKE_CURRENT_LIST_DIR}/perfhost-counters.pc.in
               ${PROJECT_BINARY_DIR}/lib/pkgconfig/perfhost-counters.pc @ONLY)

install(TARGETS perfhost-counters LIBRARY DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/perfhost-counters.pc DESTINATION lib/pkgconfig)
